/* Arm with int8 dot products: Apple silicon, Graviton 2 and later, and the Raspberry Pi 5. */
#include "kernels.h"
#ifdef __aarch64__
#ifdef __linux__
#include <sys/auxv.h>
static bool supported(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#elif defined(__ARM_FEATURE_DOTPROD)
static bool supported(void) { return true; }
#else
static bool supported(void) { return false; }
#endif

#ifdef __clang__
BEGIN_TARGET("dotprod")
#else
BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif
#define NAME "neon"
#define LANES 4
#define TILE_ROWS 6
#define FAST_INT8 1
#define INT8_OFFSET 0
#include "vector.h"

/* Clang before 16 hides the intrinsic unless the whole file is compiled for it. */
INLINE ivec dot_int8(ivec sum, ivec a, ivec b) {
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
}

#include "algorithms.h"
END_TARGET
const Kernels neon_kernels = KERNELS;
#endif
