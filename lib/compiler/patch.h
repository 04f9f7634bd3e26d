/* Applies changed attributes to a compiled line, by lowering only the steps that they touch. */
#ifndef SXL_COMPILER_PATCH_H
#define SXL_COMPILER_PATCH_H

#include "compiler/code.h"

/* Rewrites the steps of changed elements in place. If a step no longer fits, the result is false
 * and the stream may be partly updated. */
bool sxl_code_patch(struct sxl_code *code, const sxl_elements *elements);

#endif
