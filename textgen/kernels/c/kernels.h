/* What module.c and the instruction-set files agree on.
 *
 * Every kernel is single-threaded and does the share [first, last) of its job. Python divides the
 * work between threads, and checks shapes, types and ids before it calls. A kernel returns false
 * only when it runs out of memory.
 */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Four bytes of one operand of a product: a float32, two bfloat16 or four int8. */
typedef uint32_t __attribute__((may_alias)) word;
typedef ptrdiff_t count;

enum { UNKNOWN_ID, START_ID, END_ID }; /* as in vocabulary.py */

/* A float32 matrix, stored row by row or, if transposed, column by column. */
typedef struct {
    float *values;
    count rows, columns;
    int transposed;
} Matrix;

/* One GRU layer over one window. Units are a multiple of 16; gates are in Keras's order z, r, n. */
typedef struct {
    count batch, length, units;
    const int32_t *ids;      /* (batch, length): each step's row of the table */
    const uint8_t *restarts; /* (batch, length): the state is zeroed before these steps */
    const float *dropout;    /* (batch, units): scales the outputs, not the state */
    float *states;           /* (length + 1, batch, units): the state before each step */
    void *gates;             /* what the backward pass needs; see gates_at() */
} Scan;

/* y = x @ kernel * scale + bias, for a kernel that Python has packed. */
typedef struct {
    const word *panels;
    const float *scale, *bias;
    count columns; /* a whole number of panels */
} Projection;

/* A trained model, ready to run. Units are a multiple of 16. */
typedef struct {
    count layers, units, vocabulary;
    int int8;
    const float *table;            /* (vocabulary, 3 * units): the first layer's input */
    const Projection *projections; /* recurrent, then (input, recurrent) a further layer, output */
} Network;

/* Rows of ids, each with its own state. A row reads ids[cursor], moves on, and repeats until the
 * cursor is at `stop`, so its last id is always left for the next call to read. */
typedef struct {
    int32_t *ids;
    int64_t *cursors;
    const int64_t *stops;
    float *states; /* (rows, layers * units) */
} Rows;

/* These three are as in network.py and ../bloom.py. */
typedef struct {
    float temperature;
    int top_k;
    float top_p, min_p, repeat_penalty;
    int first_character, may_end;
    count memory;
} Rules;

typedef struct {
    const uint8_t *bits;
    count bytes, probes, tile; /* with a tile of 0, there is no filter */
} Filter;

typedef struct {
    Rules rules;
    uint64_t *seeds;
    Filter filter;
} Sampling;

typedef struct {
    const char *name;
    bool (*supported)(void);
    int lanes;       /* floats in a vector; a panel is three vectors wide */
    int per_word;    /* 2 where training multiplies bfloat16, else 1 */
    int fast_int8;   /* whether int8 samples faster than float32 */
    int int8_offset; /* added to int8 states, where the instruction wants them unsigned */

    bool (*pack)(Matrix right, word *panels, count first, count last);
    bool (*multiply)(Matrix left, const word *panels, Matrix out, count first, count last);
    bool (*scan_forward)(Scan scan, const float *table, const word *kernel, const float *bias,
                         float *outputs, count first, count last);
    bool (*scan_backward)(Scan scan, const word *kernel, const float *d_outputs, float *d_state,
                          void *d_gates, count first, count last);
    bool (*gather_gradients)(Scan scan, void *d_gates, word *panels, float *d_table, float *d_bias,
                             count first, count last);
    bool (*cross_entropy)(Matrix logits, const int32_t *targets, float *losses, float *d_logits,
                          count first, count last);
    bool (*run)(Network network, Rows rows, const Sampling *sampling, float *log_probabilities,
                float *logits, count first, count last);
} Kernels;

#define STRINGIFIED_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BEGIN_TARGET(features) \
    STRINGIFIED_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET _Pragma("clang attribute pop")
#else
#define BEGIN_TARGET(features) _Pragma("GCC push_options") STRINGIFIED_PRAGMA(GCC target(features))
#define END_TARGET _Pragma("GCC pop_options")
#endif

#define INLINE static inline __attribute__((always_inline))
