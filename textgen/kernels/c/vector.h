/* Vectors of LANES floats, in the compiler's own portable notation. */

typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint16_t halves __attribute__((vector_size(2 * LANES), aligned(2), may_alias));

#define AT(address) (*(vec *)(address))

INLINE count least(count a, count b) { return a < b ? a : b; }
INLINE count divide_up(count a, count b) { return (a + b - 1) / b; }

INLINE vec splat(float x) { return x - (vec){0}; }
INLINE vec where(ivec mask, vec a, vec b) { return (vec)((mask & (ivec)a) | (~mask & (ivec)b)); }

/* The first `available` floats, if there are any, and zeros in the other lanes. */
INLINE vec load_some(const float *from, count offset, count available) {
    if (available >= LANES) return AT(from + offset);
    float some[LANES] = {0};
    if (available > 0) memcpy(some, from + offset, available * sizeof(float));
    return AT(some);
}

INLINE void store_some(float *to, count offset, count available, vec x) {
    if (available >= LANES) AT(to + offset) = x;
    else if (available > 0) memcpy(to + offset, &x, available * sizeof(float));
}

/* Adding this to a small float leaves the nearest integer in the low bits of the sum. */
#define ROUNDER 12582912.0f

/* e^x = 2^k e^f, with a Taylor series for |f| <= ln(2) / 2. NaN stays NaN. */
INLINE vec vexp(vec x) {
    x = where(x < -87.0f, splat(-87.0f), where(x > 87.0f, splat(87.0f), x));
    vec shifted = x * 1.44269504f + ROUNDER, k = shifted - ROUNDER;
    vec f = x - k * 0.693359375f + k * 2.12194440e-4f;
    vec tail = 1.0f / 6 + f * (1.0f / 24 + f * (1.0f / 120 + f * (1.0f / 720)));
    return (1.0f + f * (1.0f + f * (0.5f + f * tail))) * (vec)(((uvec)shifted + 127) << 23);
}

INLINE vec sigmoid(vec x) { return 1.0f / (1.0f + vexp(-x)); }
INLINE vec vtanh(vec x) { return 2.0f * sigmoid(2.0f * x) - 1.0f; }

/* The GRU itself. `input` holds x @ kernel + bias for three gates, `units` apart. */
typedef struct {
    vec z, r, n, state;
} Cell;

INLINE Cell gru_cell(const float *input, count units, vec hz, vec hr, vec hn, vec state) {
    vec z = sigmoid(AT(input) + hz);
    vec r = sigmoid(AT(input + units) + hr);
    vec n = vtanh(AT(input + 2 * units) + r * hn);
    return (Cell){z, r, n, n + z * (state - n)};
}

/* Zeroed memory on a cache line's boundary, for free(); NULL if there is none. */
static void *scratch(count bytes) {
    void *memory;
    return posix_memalign(&memory, 64, bytes + 64) ? NULL : memset(memory, 0, bytes);
}
