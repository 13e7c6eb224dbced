/* Training: a GRU layer's forward and backward scan over a window.
 *
 * Rows of the batch never meet, so each thread takes its own through the whole window. The weights'
 * gradients are left for afterwards, when they are one large product.
 */

/* Four vectors of operands a step, row and vector of units, laid out so that gather_gradients()
 * reads them in order. */
INLINE operand *gates_at(Scan scan, void *gates, count unit, count step, count row) {
    return (operand *)gates +
           4 * (unit * scan.length * scan.batch + (step * scan.batch + row) * LANES);
}

INLINE float *state_at(Scan scan, count step, count row) {
    return scan.states + (step * scan.batch + row) * scan.units;
}

/* Rows [first, last). `bias` is the recurrent one; the input's is part of `table`. */
static bool scan_forward(Scan scan, const float *table, const word *kernel, const float *bias,
                         float *outputs, count first, count last) {
    count units = scan.units, rows = last - first;
    count depth = words_in(units), row_step = row_step_for(units);
    vec *sums = scratch(rows * (PANEL + row_step) * sizeof(word));
    if (!sums) return false;
    word *previous = (word *)(sums + 3 * rows);

    for (count step = 0; step < scan.length; step++) {
        for (count row = first; row < last; row++) {
            float *state = state_at(scan, step, row);
            if (scan.restarts[row * scan.length + step]) memset(state, 0, units * sizeof(float));
            convert_row(previous + (row - first) * row_step, state, units);
        }
        for (count done = 0; done < units; done += LANES) {
            count unit = to_and_fro(step, done, units);
            for (count i = 0; i < 3 * rows; i++) sums[i] = AT(bias + i % 3 * units + unit);
            add_operands(sums, (Left){previous, row_step, 1}, rows, kernel + 3 * unit * depth,
                         depth);
            for (count row = first; row < last; row++) {
                count position = row * scan.length + step;
                const vec *h = sums + 3 * (row - first);
                Cell cell = gru_cell(table + scan.ids[position] * 3 * units + unit, units, h[0],
                                     h[1], h[2], AT(state_at(scan, step, row) + unit));
                AT(state_at(scan, step + 1, row) + unit) = cell.state;
                AT(outputs + position * units + unit) =
                    cell.state * AT(scan.dropout + row * units + unit);
                operand *kept = gates_at(scan, scan.gates, unit, step, row);
                store_operands(kept, cell.z);
                store_operands(kept + LANES, cell.r);
                store_operands(kept + 2 * LANES, cell.n);
                store_operands(kept + 3 * LANES, h[2]);
            }
        }
    }
    free(sums);
    return true;
}

/* Rows [first, last). `kernel` is the recurrent kernel, transposed. `d_state` comes in as the final
 * state's gradient and leaves as the first's. `d_gates` gets the gradients before the activations:
 * of z, of r, of n's recurrent part and of n's input part. */
static bool scan_backward(Scan scan, const word *kernel, const float *d_outputs, float *d_state,
                          void *d_gates, count first, count last) {
    count units = scan.units, rows = last - first, third = panels_in(units) * LANES;
    count depth = words_in(3 * units), row_step = row_step_for(3 * units);
    vec *sums = scratch(rows * (PANEL + row_step) * sizeof(word));
    if (!sums) return false;
    word *d_recurrent = (word *)(sums + 3 * rows);

    for (count step = scan.length - 1; step >= 0; step--) {
        for (count row = first; row < last; row++)
            for (count unit = 0; unit < units; unit += LANES) {
                count at = row * units + unit;
                AT(d_state + at) += AT(scan.dropout + at) *
                                    AT(d_outputs + (row * scan.length + step) * units + unit);
            }
        for (count unit = 0; unit < units; unit += LANES)
            for (count row = first; row < last; row++) {
                const operand *kept = gates_at(scan, scan.gates, unit, step, row);
                vec z = load_operands(kept), r = load_operands(kept + LANES);
                vec n = load_operands(kept + 2 * LANES), hn = load_operands(kept + 3 * LANES);
                vec dh = AT(d_state + row * units + unit);
                vec dn = dh * (1.0f - z) * (1.0f - n * n);
                vec dz = dh * (AT(state_at(scan, step, row) + unit) - n) * z * (1.0f - z);
                vec d[4] = {dz, dn * hn * r * (1.0f - r), dn * r, dn};
                AT(d_state + row * units + unit) = dh * z;

                operand *left = (operand *)(d_recurrent + (row - first) * row_step) + unit;
                operand *saved = gates_at(scan, d_gates, unit, step, row);
                for (count j = 0; j < 3; j++) store_operands(left + j * units, d[j]);
                for (count j = 0; j < 4; j++) store_operands(saved + j * LANES, d[j]);
            }
        for (count done = 0; done < third; done += LANES) {
            count column = to_and_fro(step, done, third);
            memset(sums, 0, 3 * rows * sizeof(vec));
            add_operands(sums, (Left){d_recurrent, row_step, 1}, rows, kernel + 3 * column * depth,
                         depth);
            for (count row = first; row < last; row++)
                for (count j = 0, unit = column; j < 3 && unit < units; j++, unit += third)
                    AT(d_state + row * units + unit) += sums[3 * (row - first) + j];
        }
        for (count row = first; row < last; row++)
            if (scan.restarts[row * scan.length + step])
                memset(d_state + row * units, 0, units * sizeof(float));
    }
    free(sums);
    return true;
}

/* For panels [first, last) of units: adds `d_gates` up into the zeroed `d_table` and into `d_bias`,
 * and packs them as the right operand of the recurrent kernel's gradient. */
static bool gather_gradients(Scan scan, void *d_gates, word *panels, float *d_table, float *d_bias,
                             count first, count last) {
    count units = scan.units, positions = scan.length * scan.batch;
    for (count unit = first * LANES; unit < last * LANES; unit += LANES) {
        const operand *d = gates_at(scan, d_gates, unit, 0, 0);
        word *panel = panels + 3 * unit * words_in(positions);
        vec total[3] = {0};
        for (count position = 0, step = 0, row = 0; position < positions; position += PER_WORD) {
            vec recurrent[3][PER_WORD] = {0};
            for (count i = 0; i < PER_WORD && position + i < positions; i++, d += 4 * LANES) {
                float *input = d_table + scan.ids[row * scan.length + step] * 3 * units + unit;
                for (count j = 0; j < 3; j++)
                    total[j] += recurrent[j][i] = load_operands(d + j * LANES);
                AT(input) += recurrent[0][i];
                AT(input + units) += recurrent[1][i];
                AT(input + 2 * units) += load_operands(d + 3 * LANES);
                if (++row == scan.batch) row = 0, step++;
            }
            for (count j = 0; j < 3; j++, panel += LANES) AT(panel) = words_of(recurrent[j]);
        }
        for (count j = 0; j < 3; j++) AT(d_bias + j * units + unit) = total[j];
    }
    return true;
}
