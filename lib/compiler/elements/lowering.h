/* From elements to ops. Each row of lattice/types.def names a lowering function. That function
 * returns only its own failures; those of emitting stay in the emitter's `status`. */
#ifndef SXL_COMPILER_ELEMENTS_LOWERING_H
#define SXL_COMPILER_ELEMENTS_LOWERING_H

#include "compiler/ops/emitter.h"
#include "lattice/element.h"

typedef int32_t sxl_lowering(struct sxl_emitter *out, const struct sxl_element *element);

/* Types may share a function. NOLINTBEGIN(readability-redundant-declaration) */
#define TYPE(name, lowering, ...) sxl_lowering sxl_lower_##lowering;
#include "lattice/types.def"
#undef TYPE
/* NOLINTEND(readability-redundant-declaration) */

/* What lowering may know of the line around an element. */
struct sxl_line_context {
  const sxl_elements *elements;
  const double *positions; /* The s of each entrance, and then of the end of the line. */
  const struct sxl_users *users;
};

/* Tells the emitter the surroundings of `place`, before the element there is lowered. */
void sxl_enter_place(struct sxl_emitter *out, struct sxl_line_context line, int64_t place);

/* Lowers any element, inside its misalignment. A failure names the element. */
sxl_lowering sxl_lower;

#endif
