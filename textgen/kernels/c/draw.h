/* From logits to a probability, or to a drawn id. reference.py does the same in NumPy. */

/* SplitMix64: a row's whole random state is one integer. Returns a number in [0, 1). */
static double uniform(uint64_t *seed) {
    uint64_t x = *seed += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return (double)((x ^ x >> 31) >> 11) * 0x1p-53;
}

/* In these functions `logits` is filled to a whole number of vectors with -INFINITY. */
static float largest(const float *logits, count size) {
    vec most = AT(logits);
    for (count i = LANES; i < size; i += LANES)
        most = where(AT(logits + i) > most, AT(logits + i), most);
    float top = most[0];
    for (int lane = 1; lane < LANES; lane++) top = most[lane] > top ? most[lane] : top;
    return top;
}

/* Replaces the logits by e^((logit - top) / temperature), and returns their sum. */
static float exponentiate(float *logits, count size, float top, float temperature) {
    vec sum = {0};
    for (count i = 0; i < size; i += LANES) {
        vec x = (AT(logits + i) - top) / temperature;
        sum += AT(logits + i) = where(x > -80.0f, vexp(x), splat(0));
    }
    float total = 0;
    for (int lane = 0; lane < LANES; lane++) total += sum[lane];
    return total;
}

static float log_probability(float *logits, count size, int32_t id) {
    float logit = logits[id], top = largest(logits, size);
    return logit - top - logf(exponentiate(logits, size, top, 1));
}

static int32_t draw(float *logits, count size, const Sampling *rules, count row, int32_t previous) {
    bool just_started = previous != UNKNOWN_ID && previous < rules->first_character;
    for (int32_t id = 0; id < rules->first_character; id++)
        if (id != END_ID || !rules->may_end || just_started) logits[id] = -INFINITY;

    float top = largest(logits, size);
    int32_t chosen = rules->first_character;
    if (rules->temperature < 1e-30f) {
        for (int32_t id = size - 1; id >= 0; id--) chosen = logits[id] == top ? id : chosen;
        return chosen;
    }
    double left = uniform(rules->seeds + row) * exponentiate(logits, size, top, rules->temperature);
    for (int32_t id = 0; id < size && left >= 0; id++)
        if (logits[id] > 0) chosen = id, left -= logits[id];
    return chosen;
}
