/* The primitives that the two AVX-512 paths share. */
#define LANES 16
#define TILE_ROWS 8
#define FAST_INT8 1
#define INT8_OFFSET 128
#include "vector.h"

INLINE ivec dot_int8(ivec sum, ivec a, ivec b) {
    return (ivec)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}
