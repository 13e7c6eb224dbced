/* Any CPU: the compiler maps 128-bit vectors to what it has, such as SSE2 or NEON. */
#include "kernels.h"

static bool supported(void) { return true; }

#define NAME "portable"
#define LANES 4
#define TILE_ROWS 4
#define FAST_INT8 0
#define INT8_OFFSET 0
#include "vector.h"

INLINE ivec dot_int8(ivec sum, ivec a, ivec b) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += ((ivec)((uvec)a << shift) >> 24) * ((ivec)((uvec)b << shift) >> 24);
    return sum;
}

#include "algorithms.h"
const Kernels portable_kernels = KERNELS;
