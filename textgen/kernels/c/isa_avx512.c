/* AVX-512 without dot products: Intel's Skylake servers. */
#include "kernels.h"
#ifdef __x86_64__
#include <immintrin.h>

static bool supported(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
}

BEGIN_TARGET("fma,avx512f,avx512bw,avx512dq,avx512vl")
#define NAME "avx512"
#define LANES 16
#define TILE_ROWS 8
#define FAST_INT8 1
#define INT8_OFFSET 64
#include "vector.h"

/* States of seven bits keep each sum of two products within int16. */
INLINE ivec dot_int8(ivec sum, ivec a, ivec b) {
    __m512i pairs = _mm512_maddubs_epi16((__m512i)a, (__m512i)b);
    return sum + (ivec)_mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
}

#include "algorithms.h"
END_TARGET
const Kernels avx512_kernels = KERNELS;
#endif
