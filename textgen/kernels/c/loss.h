/* Training: the cross-entropy of rows of logits, or its gradient. */

/* Rows [first, last). Without `d_logits`, `losses` gets each row's. With it, `losses` holds their
 * gradients, and it gets the logits'. */
static bool cross_entropy(Matrix logits, const int32_t *targets, float *losses, float *d_logits,
                          count first, count last) {
    count size = logits.columns, filled = divide_up(size, LANES) * LANES;
    float *weights = scratch(filled * sizeof(float));
    if (!weights) return false;
    for (count row = first; row < last; row++) {
        const float *given = logits.values + row * size;
        AT(weights + filled - LANES) = splat(-INFINITY);
        memcpy(weights, given, size * sizeof(float));
        float top = largest(weights, size), total = exponentiate(weights, weights, size, top, 1);
        if (!d_logits) {
            losses[row] = top - given[targets[row]] + logf(total);
            continue;
        }
        weights[targets[row]] -= total;
        for (count i = 0; i < size; i += LANES)
            store_some(d_logits + row * size, i, size - i, AT(weights + i) * (losses[row] / total));
    }
    free(weights);
    return true;
}
