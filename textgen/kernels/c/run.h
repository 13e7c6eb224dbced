/* Sampling and scoring: a trained network, one character at a time, for many rows at once. */

enum { STATE_SCALE = INT8_OFFSET ? INT8_OFFSET - 1 : 127 }; /* as in paths.py */
enum { GROUP = 32 }; /* rows that share each pass over the weights */

typedef struct {
    Network network;
    count active, rows[GROUP];
    count row_step, width; /* between rows of `left`, and of `input` and `result` */
    word *left;
    float *input, *result;
    count steps;
} Group;

INLINE float *layer_state(const Group *group, Rows rows, count slot, count layer) {
    return rows.states + (group->rows[slot] * group->network.layers + layer) * group->network.units;
}

/* Makes one layer's states the left operand. They lie within [-1, 1], so int8 needs one scale. */
static void load_states(Group *group, Rows rows, count layer) {
    count units = group->network.units;
    for (count slot = 0; slot < group->active; slot++) {
        const float *restrict state = layer_state(group, rows, slot, layer);
        uint8_t *restrict left = (uint8_t *)(group->left + slot * group->row_step);
        if (!group->network.int8) memcpy(left, state, units * sizeof(float));
        else
            for (count i = 0; i < units; i++) {
                union {
                    float real;
                    uint32_t bits;
                } rounded = {state[i] * STATE_SCALE + ROUNDER};
                left[i] = (uint8_t)(rounded.bits + INT8_OFFSET);
            }
    }
}

static void project(const Group *group, Projection projection, float *out) {
    bool int8 = group->network.int8;
    count depth = group->network.units / (int8 ? 4 : 1), third = projection.columns / 3;
    Left left = {group->left, group->row_step, 1};
    for (count i = 0; i < third; i += LANES) {
        count column = to_and_fro(group->steps, i, third);
        const word *panel = projection.panels + 3 * column * depth;
        vec sums[GROUP * 3] __attribute__((aligned(64)));
        for (count slot = 0; slot < group->active; slot++)
            sums[3 * slot] = sums[3 * slot + 1] = sums[3 * slot + 2] = splat(0);
        if (int8) add_product(BYTES, sums, left, group->active, panel, depth);
        else add_product(FLOATS, sums, left, group->active, panel, depth);

        for (count slot = 0; slot < group->active; slot++)
            for (count j = 0, at = column; j < 3; j++, at += third) {
                vec sum = sums[3 * slot + j];
                if (int8) sum = __builtin_convertvector((ivec)sum, vec) * AT(projection.scale + at);
                AT(out + slot * group->width + at) = sum + AT(projection.bias + at);
            }
    }
}

/* Reads each active row's id into its state, and leaves the next id's logits in `result`. */
static void step(Group *group, Rows rows) {
    Network network = group->network;
    const Projection *next = network.projections;
    count units = network.units;
    for (count layer = 0; layer < network.layers; layer++) {
        if (layer > 0) project(group, *next++, group->input);
        load_states(group, rows, layer);
        project(group, *next++, group->result);
        for (count slot = 0; slot < group->active; slot++) {
            int32_t id = rows.ids[rows.cursors[group->rows[slot]]];
            const float *x =
                layer ? group->input + slot * group->width : network.table + id * 3 * units;
            const float *h = group->result + slot * group->width;
            float *state = layer_state(group, rows, slot, layer);
            for (count i = 0; i < units; i += LANES)
                AT(state + i) = gru_cell(x + i, units, AT(h + i), AT(h + units + i),
                                         AT(h + 2 * units + i), AT(state + i))
                                    .state;
        }
        load_states(group, rows, layer);
    }
    project(group, *next, group->result);
    group->steps++;
}

/* Takes rows [first, last) to their stops. With `sampling`, each next id is drawn, and one that is
 * no character stops a row early. Otherwise the ids are given, and `log_probabilities` gets theirs.
 * `logits`, if it is given, gets each row's last. */
static bool run(Network network, Rows rows, const Sampling *sampling, float *log_probabilities,
                float *logits, count first, count last) {
    count size = network.vocabulary, most = least(GROUP, last - first);
    Group group = {.network = network, .row_step = network.units + 16};
    group.width = network.projections[2 * network.layers - 1].columns;
    if (group.width < 3 * network.units) group.width = 3 * network.units;
    group.input = scratch(most * (2 * group.width + group.row_step) * sizeof(float));
    if (!group.input) return false;
    group.result = group.input + most * group.width;
    group.left = (word *)(group.result + most * group.width);

    for (count waiting = first;;) {
        for (; group.active < most && waiting < last; waiting++)
            if (rows.cursors[waiting] < rows.stops[waiting]) group.rows[group.active++] = waiting;
        if (!group.active) break;
        step(&group, rows);

        count going_on = 0;
        for (count slot = 0; slot < group.active; slot++) {
            count row = group.rows[slot], at = ++rows.cursors[row];
            float *result = group.result + slot * group.width;
            if (logits) memcpy(logits + row * size, result, size * sizeof(float));
            if (sampling)
                rows.ids[at] = draw(result, group.input, size, sampling, row, rows.ids + at);
            else log_probabilities[at] = log_probability(result, size, rows.ids[at]);
            bool ended = sampling && rows.ids[at] < sampling->rules.first_character;
            if (at < rows.stops[row] && !ended) group.rows[going_on++] = row;
        }
        group.active = going_on;
    }
    free(group.input);
    return true;
}
