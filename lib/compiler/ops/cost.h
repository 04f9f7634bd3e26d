/* What ops cost. */
#ifndef SXL_COMPILER_OPS_COST_H
#define SXL_COMPILER_OPS_COST_H

#include "kernels/interface/stream.h"

/* The fp64 instructions that one particle spends in an op. */
int sxl_op_cost(const union sxl_word *op);

#endif
