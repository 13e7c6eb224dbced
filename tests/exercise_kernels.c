/* Runs every kernel of one path on seeded numbers, and prints the results, a line for each.
 * Paths of four lanes lay their arrays out alike, so their lines can be compared. */
#include <stdio.h>

#include "kernels.h"

extern const Kernels PATH;

enum { BATCH = 13, LENGTH = 5, UNITS = 48, GATES = 3 * UNITS, IDS = 24, STEPS = BATCH * LENGTH };

/* 24 bits. It keeps no state, since compilers work out a call's arguments in different orders. */
static uint32_t noise(uint32_t x) {
    for (int turn = 0; turn < 3; turn++) x = (x ^ x >> 15) * 0x85EBCA6B + 1;
    return x >> 8;
}

static float *floats(count size, float largest) {
    float *values = malloc(size * sizeof(float));
    for (count i = 0; i < size; i++) values[i] = largest * (noise(size + i) / 8388608.0f - 1);
    return values;
}

static void show(const float *values, count size) {
    for (count i = 0; i < size; i++) printf("%.7g ", values[i]);
    putchar('\n');
}

static word *packed(Matrix right) {
    word *panels = (word *)floats(right.rows * right.columns, 0);
    PATH.pack(right, panels, 0, right.columns / 12);
    return panels;
}

static void train(const int32_t *ids, float *table) {
    uint8_t restarts[STEPS] = {[7] = 1, [31] = 1};
    float *kernel = floats(UNITS * GATES, 0.2f), *outputs = floats(STEPS * UNITS, 0);
    Scan scan = {BATCH, LENGTH, UNITS, ids, restarts, NULL, NULL, floats(4 * STEPS * UNITS, 0)};
    scan.dropout = floats(BATCH * UNITS, 1);
    scan.states = floats((STEPS + BATCH) * UNITS, 1);
    PATH.scan_forward(scan, table, packed((Matrix){kernel, UNITS, GATES, 0}), floats(GATES, 1),
                      outputs, 0, BATCH);
    show(outputs, STEPS * UNITS);

    float *d_state = floats(BATCH * UNITS, 1), *d_gates = floats(4 * STEPS * UNITS, 0);
    float *d_table = floats(IDS * GATES, 0), *d_bias = floats(GATES, 0);
    word *panels = (word *)floats(STEPS * GATES, 0);
    PATH.scan_backward(scan, packed((Matrix){kernel, GATES, UNITS, 1}), outputs, d_state, d_gates,
                       0, BATCH);
    PATH.gather_gradients(scan, d_gates, panels, d_table, d_bias, 0, UNITS / 4);
    PATH.multiply((Matrix){scan.states, UNITS, STEPS, 1}, panels, (Matrix){kernel, UNITS, GATES, 0},
                  0, UNITS);
    show(d_state, BATCH * UNITS);
    show(d_table, IDS * GATES);
    show(kernel, UNITS * GATES);

    PATH.cross_entropy((Matrix){table, STEPS, IDS + 1, 0}, ids, outputs, NULL, 0, STEPS);
    PATH.cross_entropy((Matrix){table, STEPS, IDS + 1, 0}, ids, outputs, d_gates, 0, STEPS);
    show(d_gates, STEPS * (IDS + 1));
}

static void run(int32_t *ids, const float *table, bool int8, bool draws) {
    Projection projections[2];
    for (count i = 0; i < 2; i++) {
        count columns = i ? IDS : GATES;
        float *panels = floats(UNITS * columns, 0.2f), *scale = floats(columns, 2e-5f);
        for (count j = 0; int8 && j < UNITS * columns; j++)
            ((int8_t *)panels)[j] = noise(j) % 255 - 127;
        projections[i] = (Projection){(word *)panels, scale, floats(columns, 1), columns};
    }
    int64_t cursors[BATCH], stops[BATCH];
    uint64_t seeds[BATCH];
    for (count row = 0; row < BATCH; row++)
        seeds[row] = cursors[row] = row * LENGTH, stops[row] = row * LENGTH + 1 + row % 4;
    Rows rows = {ids, cursors, stops, floats(BATCH * UNITS, 1)};
    Sampling sampling = {{0.8f, 9, 0.9f, 0.01f, 1, 3, 1, 1}, seeds, {NULL, 0, 0, 0}};
    float *results = floats(STEPS, 0);
    PATH.run((Network){1, UNITS, IDS, int8, table, projections}, rows, draws ? &sampling : NULL,
             results, NULL, 0, BATCH);
    for (count i = 0; draws && i < STEPS; i++) results[i] = ids[i];
    show(results, STEPS);
}

int main(void) {
    if (!PATH.supported()) return 1;
    int32_t ids[STEPS];
    for (count i = 0; i < STEPS; i++) ids[i] = noise(i) % IDS;
    float *table = floats(IDS * GATES, 1);
    train(ids, table);
    for (int variant = 0; variant < 4; variant++) run(ids, table, variant % 2, variant / 2);
}
