/* From logits to a probability, or to a drawn id. drawing.py does the same in NumPy.
 *
 * Logits are filled to a whole number of vectors with -INFINITY. `next` points just past a row's
 * ids, of which `rules->memory` may be read.
 */

/* SplitMix64, as in randomness.py: a row's whole random state is one integer. */
INLINE uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}
INLINE uint64_t next_random(uint64_t *seed) { return scramble(*seed += 0x9E3779B97F4A7C15); }

INLINE float sum_of_lanes(vec x) {
    float sums[4] = {0};
    for (int lane = 0; lane < LANES; lane++) sums[lane % 4] += x[lane];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static float largest(const float *logits, count size) {
    vec most = AT(logits);
    for (count i = LANES; i < size; i += LANES)
        most = where(AT(logits + i) > most, AT(logits + i), most);
    float top = most[0];
    for (int lane = 1; lane < LANES; lane++) top = most[lane] > top ? most[lane] : top;
    return top;
}

/* weights = e^((logits - top) / temperature), so that the largest is 1. Returns their sum. */
static float exponentiate(float *weights, const float *logits, count size, float top,
                          float temperature) {
    vec sum = {0};
    for (count i = 0; i < size; i += LANES) {
        vec x = (AT(logits + i) - top) / temperature;
        sum += AT(weights + i) = where(x < -80.0f, splat(0), vexp(x));
    }
    return sum_of_lanes(sum);
}

static float log_probability(float *logits, count size, int32_t id) {
    float logit = logits[id], top = largest(logits, size);
    return logit - top - logf(exponentiate(logits, logits, size, top, 1));
}

/* Zeroes the weights below `floor`, and returns the sum of the rest. */
static float keep_from(float *weights, count size, float floor) {
    vec sum = {0};
    for (count i = 0; i < size; i += LANES)
        sum += AT(weights + i) = where(AT(weights + i) >= floor, AT(weights + i), splat(0));
    return sum_of_lanes(sum);
}

/* The highest floor that keeps `enough` weights, or that much weight. Positive floats are ordered
 * as their bits are, so it is found a bit at a time, with no sorting. */
INLINE float floor_for(const float *weights, count size, float enough, bool by_number) {
    union {
        uint32_t bits;
        float value;
    } floor = {0};
    for (uint32_t bit = 1u << 29; bit; bit >>= 1) {
        floor.bits |= bit;
        vec kept = {0};
        for (count i = 0; i < size; i += LANES) {
            vec x = AT(weights + i);
            kept += where(x >= floor.value, by_number ? splat(1) : x, splat(0));
        }
        floor.bits ^= sum_of_lanes(kept) < enough ? bit : 0;
    }
    return floor.value;
}

/* An id that would carry a repeat on loses in proportion to the longest such repeat's length. */
static void penalize_repeats(float *logits, float *longest, count size, const Rules *rules,
                             const int32_t *next) {
    enum { SHORTEST = 8, LONGEST = 64, BLOCK = 128 }; /* the first two as in drawing.py */
    const int32_t *text = next - rules->memory, *last = next - 1;
    memset(longest, 0, divide_up(size, LANES) * sizeof(vec));
    for (count block = SHORTEST - 1; block < rules->memory - 1; block += BLOCK) {
        count end = least(block + BLOCK, rules->memory - 1);
        int32_t any = 0; /* few blocks have a match, and this test vectorises */
        for (count j = block; j < end; j++)
            any |= (text[j] == last[0]) & (text[j - 3] == last[-3]) & (text[j - 7] == last[-7]);
        for (count j = block; any && j < end; j++) {
            count length = 0;
            while (length < LONGEST && length <= j && text[j - length] == last[-length]) length++;
            float excess = length - (SHORTEST - 1);
            if (excess > longest[text[j + 1]]) longest[text[j + 1]] = excess;
        }
    }
    for (count i = 0; i < size; i += LANES)
        AT(logits + i) -= AT(longest + i) * (rules->repeat_penalty / 4);
}

/* Whether `id` would complete a tile of the corpus; see bloom.py. */
static bool is_copy(const Filter *filter, const int32_t *next, int32_t id) {
    uint64_t hash = (uint64_t)id * scramble(filter->tile);
    for (count i = 1; i < filter->tile; i++) hash += (uint64_t)next[i - filter->tile] * scramble(i);
    for (count probe = 0; probe < filter->probes; probe++) {
        uint64_t bit = next_random(&hash) % (8 * (uint64_t)filter->bytes);
        if (!(filter->bits[bit / 8] >> bit % 8 & 1)) return false;
    }
    return true;
}

static int32_t pick(const float *logits, float *weights, count size, float top, const Rules *rules,
                    uint64_t *seed) {
    int32_t chosen = rules->first_character;
    if (rules->temperature < 1e-30f) {
        for (int32_t id = size - 1; id >= 0; id--) chosen = logits[id] == top ? id : chosen;
        return chosen;
    }
    float total = exponentiate(weights, logits, size, top, rules->temperature);
    if (rules->top_k)
        total = keep_from(weights, size, floor_for(weights, size, rules->top_k, true));
    if (rules->top_p < 1) {
        float enough = rules->top_p * total + 1e-30f;
        total = keep_from(weights, size, floor_for(weights, size, enough, false));
    }
    if (rules->min_p) total = keep_from(weights, size, rules->min_p);

    double left = (double)(next_random(seed) >> 11) * 0x1p-53 * total;
    for (int32_t id = 0; id < size && left >= 0; id++)
        if (weights[id] > 0) chosen = id, left -= weights[id];
    return chosen;
}

/* Returns UNKNOWN_ID if the filter forbids every id. `spare` is as large as `logits`. */
static int32_t draw(float *logits, float *spare, count size, const Sampling *sampling, count row,
                    const int32_t *next) {
    const Rules *rules = &sampling->rules;
    bool just_started = next[-1] != UNKNOWN_ID && next[-1] < rules->first_character;
    for (int32_t id = 0; id < rules->first_character; id++)
        if (id != END_ID || !rules->may_end || just_started) logits[id] = -INFINITY;
    if (rules->repeat_penalty) penalize_repeats(logits, spare, size, rules, next);

    for (count tries = 0; tries < size; tries++) {
        float top = largest(logits, size);
        if (top == -INFINITY) break;
        int32_t id = pick(logits, spare, size, top, rules, sampling->seeds + row);
        if (!sampling->filter.tile || !is_copy(&sampling->filter, next, id)) return id;
        logits[id] = -INFINITY;
    }
    return UNKNOWN_ID;
}
