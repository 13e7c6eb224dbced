/* Matrix products: the one inner loop that training and sampling share.
 *
 * The right operand is packed into panels of (depth in words, 3 vectors). Its columns are cut into
 * three equal parts, and panel p holds the p-th vector of each. For a GRU's kernel, one panel thus
 * yields all three gates of the same units.
 */

#define PANEL (3 * LANES)

/* An `operand` is the number type that training multiplies and keeps. */
#ifdef BFLOAT16
enum { PER_WORD = 2 };
typedef uint16_t operand;
INLINE uvec widen(halves x) { return __builtin_convertvector(x, uvec); }
INLINE vec load_operands(const operand *from) { return (vec)(widen(*(halves *)from) << 16); }
INLINE void store_operands(operand *to, vec x) { *(halves *)to = to_bfloat16(x); }
INLINE vec words_of(const vec *x) {
    return (vec)(widen(to_bfloat16(x[0])) | widen(to_bfloat16(x[1])) << 16);
}
#else
enum { PER_WORD = 1 };
typedef float operand;
INLINE vec load_operands(const operand *from) { return AT(from); }
INLINE void store_operands(operand *to, vec x) { AT(to) = x; }
INLINE vec words_of(const vec *x) { return x[0]; }
#endif

typedef enum { FLOATS, OPERANDS, BYTES } Precision;

/* Word k of row i is words[i * row_step + k * depth_step]. */
typedef struct {
    const word *words;
    count row_step, depth_step;
} Left;

INLINE vec dot(Precision precision, vec sum, word a, vec b) {
    vec repeated = (vec)(a + (uvec){0});
    if (precision == BYTES) return (vec)dot_int8((ivec)sum, (ivec)repeated, (ivec)b);
#ifdef BFLOAT16
    if (precision == OPERANDS) return dot_bfloat16(sum, repeated, b);
#endif
    return sum + repeated * b;
}

/* `rows` and `precision` are constants wherever this is inlined, so the sums stay in registers. */
INLINE void add_tile(Precision precision, int rows, vec *sums, const word *left, Left steps,
                     const vec *panel, count depth) {
    vec sum[TILE_ROWS * 3];
#pragma GCC unroll 24
    for (int i = 0; i < rows * 3; i++) sum[i] = sums[i];
    for (count k = 0; k < depth; k++, left += steps.depth_step, panel += 3) {
        if (rows == TILE_ROWS)
            for (int line = 0; line < PANEL * 4; line += 64)
                __builtin_prefetch((const void *)((uintptr_t)panel + 2048 + line));
#pragma GCC unroll 8
        for (int i = 0; i < rows; i++) {
            word a = left[i * steps.row_step];
#pragma GCC unroll 3
            for (int j = 0; j < 3; j++)
                sum[3 * i + j] = dot(precision, sum[3 * i + j], a, panel[j]);
        }
    }
#pragma GCC unroll 24
    for (int i = 0; i < rows * 3; i++) sums[i] = sum[i];
}

/* sums (rows, 3 vectors) += left (rows, depth) @ panel */
INLINE void add_product(Precision precision, vec *sums, Left left, count rows, const word *panel,
                        count depth) {
    count row = 0;
#define TILES_OF(size)                                                                \
    for (; row + size <= rows; row += size)                                           \
    add_tile(precision, size, sums + 3 * row, left.words + row * left.row_step, left, \
             (const vec *)panel, depth)
    TILES_OF(TILE_ROWS);
    TILES_OF(TILE_ROWS / 2);
    TILES_OF(2);
    TILES_OF(1);
#undef TILES_OF
}

static __attribute__((noinline)) void add_operands(vec *sums, Left left, count rows,
                                                   const word *panel, count depth) {
    add_product(OPERANDS, sums, left, rows, panel, depth);
}

/* The next panel's column. Turning round at each step starts with the weights still cached. */
INLINE count to_and_fro(count step, count done, count columns) {
    return step % 2 ? columns - LANES - done : done;
}

INLINE count words_in(count depth) { return divide_up(depth, PER_WORD); }
INLINE count panels_in(count columns) { return divide_up(columns, PANEL); }

/* Words between rows of operands. The spare cache line keeps rows out of each other's cache sets.
 */
INLINE count row_step_for(count depth) { return divide_up(words_in(depth), 16) * 16 + 16; }

static void convert_row(word *to, const float *from, count depth) {
    for (count k = 0; k < depth; k += LANES)
        store_operands((operand *)to + k, load_some(from, k, depth - k));
}

/* One panel from `depth` rows of `width` floats; its vectors start at `column`, `apart` apart. */
static void pack_panel(word *panel, const float *values, count depth, count width, count column,
                       count apart) {
    for (count k = 0; k < depth; k += PER_WORD)
        for (count j = column; j < column + 3 * apart; j += apart, panel += LANES) {
            vec x[PER_WORD];
            for (count i = 0; i < PER_WORD; i++) {
                count offset = (k + i) * width + j;
                __builtin_prefetch((const void *)((uintptr_t)values + 4 * (offset + 16 * width)));
                x[i] = load_some(values, offset, k + i < depth ? width - j : 0);
            }
            AT(panel) = words_of(x);
        }
}

/* Packs panels [first, last) of `right`. */
static bool pack(Matrix right, word *panels, count first, count last) {
    count depth = words_in(right.rows), third = panels_in(right.columns) * LANES;
    if (!right.transposed) {
        for (count p = first; p < last; p++)
            pack_panel(panels + p * depth * PANEL, right.values, right.rows, right.columns,
                       p * LANES, third);
        return true;
    }
    count step = row_step_for(right.rows);
    word *columns = scratch(PANEL * step * sizeof(word));
    if (!columns) return false;
    for (count p = first; p < last; p++) {
        for (count j = 0; j < PANEL; j++) {
            count column = j / LANES * third + p * LANES + j % LANES;
            if (column < right.columns)
                convert_row(columns + j * step, right.values + column * right.rows, right.rows);
            else memset(columns + j * step, 0, step * sizeof(word));
        }
        word *to = panels + p * depth * PANEL;
        for (count k = 0; k < depth; k++)
            for (count j = 0; j < PANEL; j++) *to++ = columns[j * step + k];
    }
    free(columns);
    return true;
}

/* Rows [first, last) of out = left @ panels, a block of PANEL rows at a time. */
static bool multiply(Matrix left, const word *panels, Matrix out, count first, count last) {
    enum { SLICE = 256 }; /* words of a panel that the block's tiles reuse while they are cached */
    count depth = words_in(left.columns), step = row_step_for(left.columns);
    count third = panels_in(out.columns) * LANES;
    word *block = scratch(PANEL * step * sizeof(word));
    if (!block) return false;
    for (count row = first; row < last; row += PANEL) {
        count rows = least(PANEL, last - row);
        if (left.transposed) pack_panel(block, left.values, left.columns, left.rows, row, LANES);
        else
            for (count i = 0; i < rows; i++)
                convert_row(block + i * step, left.values + (row + i) * left.columns, left.columns);

        for (count column = 0; column < third; column += LANES) {
            vec sums[PANEL * 3] __attribute__((aligned(64))) = {0};
            for (count k = 0; k < depth; k += SLICE) {
                Left slice = left.transposed ? (Left){block + k * PANEL, 1, PANEL}
                                             : (Left){block + k, step, 1};
                add_operands(sums, slice, rows, panels + 3 * column * depth + k * PANEL,
                             least(SLICE, depth - k));
            }
            for (count i = 0; i < rows; i++)
                for (count j = 0; j < 3; j++) {
                    count at = column + j * third;
                    store_some(out.values + (row + i) * out.columns, at, out.columns - at,
                               sums[3 * i + j]);
                }
        }
    }
    free(block);
    return true;
}
