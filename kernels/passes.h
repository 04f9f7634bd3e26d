/* The code of each pass that pass_list.h names. */
#ifndef SXL_KERNELS_PASSES_H
#define SXL_KERNELS_PASSES_H

#include "moments.h"
#include "totals.h"

#endif
