/* AVX-512 with int8 and bfloat16 dot products: AMD since Zen 4, Intel since Sapphire Rapids. */
#include "kernels.h"
#ifdef __x86_64__
#include <immintrin.h>

static bool supported(void) {
    return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bf16");
}

BEGIN_TARGET("fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,avx512bf16")
#define NAME "avx512bf16"
#define BFLOAT16
#include "avx512vnni.h"

INLINE halves to_bfloat16(vec x) { return (halves)_mm512_cvtneps_pbh((__m512)x); }

INLINE vec dot_bfloat16(vec sum, vec a, vec b) {
    return (vec)_mm512_dpbf16_ps((__m512)sum, (__m512bh)a, (__m512bh)b);
}

#include "algorithms.h"
END_TARGET
const Kernels avx512bf16_kernels = KERNELS;
#endif
