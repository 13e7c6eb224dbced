/* Intel since Haswell, and AMD since Zen. */
#include "kernels.h"
#ifdef __x86_64__
#include <immintrin.h>

static bool supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

BEGIN_TARGET("avx2,fma")
#define NAME "avx2"
#define LANES 8
#define TILE_ROWS 4
#define FAST_INT8 1
#define INT8_OFFSET 64
#include "vector.h"

/* States of seven bits keep each sum of two products within int16. */
INLINE ivec dot_int8(ivec sum, ivec a, ivec b) {
    __m256i pairs = _mm256_maddubs_epi16((__m256i)a, (__m256i)b);
    return sum + (ivec)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

#include "algorithms.h"
END_TARGET
const Kernels avx2_kernels = KERNELS;
#endif
