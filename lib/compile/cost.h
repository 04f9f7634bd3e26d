/* What ops cost. */
#ifndef SXL_COMPILE_COST_H
#define SXL_COMPILE_COST_H

#include "stream.h"

/* The fp64 instructions that one particle spends in an op. */
int sxl_op_cost(const union sxl_word *op);

#endif
