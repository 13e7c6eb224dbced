/* AVX-512 with int8 dot products: Intel since Cascade Lake and Ice Lake. */
#include "kernels.h"
#ifdef __x86_64__
#include <immintrin.h>

static bool supported(void) {
    return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512dq");
}

BEGIN_TARGET("fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#define NAME "avx512vnni"
#include "avx512vnni.h"

#include "algorithms.h"
END_TARGET
const Kernels avx512vnni_kernels = KERNELS;
#endif
