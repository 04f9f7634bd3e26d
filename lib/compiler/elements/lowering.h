/* From elements to ops. Each row of types.def names one of these functions, which returns a failure
 * of its own, if any, and leaves the emitter's in the emitter. */
#ifndef SXL_COMPILER_ELEMENTS_LOWERING_H
#define SXL_COMPILER_ELEMENTS_LOWERING_H

#include "compiler/ops/emitter.h"
#include "lattice/element.h"

typedef int32_t sxl_lowering(struct sxl_emitter *out, const struct sxl_element *element);

/* Several types may share one. NOLINTBEGIN(readability-redundant-declaration) */
#define TYPE(name, lowering, ...) sxl_lowering sxl_lower_##lowering;
#include "lattice/types.def"
#undef TYPE
/* NOLINTEND(readability-redundant-declaration) */

/* Lowers any element, inside its misalignment. A failure names the element. */
sxl_lowering sxl_lower;

#endif
