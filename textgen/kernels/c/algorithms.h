/* The kernels, written once. An instruction set's file includes vector.h, defines its primitives,
 * and then includes this:
 *
 *   NAME, supported()            what it is called, and whether this CPU has it
 *   LANES, TILE_ROWS             floats in a vector; rows of three vectors that fit the registers
 *   dot_int8()                   adds four int8 products to each lane
 *   FAST_INT8, INT8_OFFSET       see Kernels
 *   BFLOAT16                     optional, with to_bfloat16() and dot_bfloat16()
 */

#include "product.h"
#include "scan.h"
#include "draw.h"
#include "run.h"
#include "loss.h"

#define KERNELS                                                                                 \
    {NAME,     supported,    LANES,         PER_WORD,         FAST_INT8,     INT8_OFFSET, pack, \
     multiply, scan_forward, scan_backward, gather_gradients, cross_entropy, run}
