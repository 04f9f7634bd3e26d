/* Assignments as users type them: to families and patterns too, and relative ones. The rules of
 * knobs.h hold. */
#ifndef SXL_LATTICE_ASSIGNMENTS_H
#define SXL_LATTICE_ASSIGNMENTS_H

#include "lattice/elements.h"

/* Gives each parameter the expression `text`. One that starts with +=, -=, *= or /= is applied to
 * each parameter's own expression or number. */
int32_t sxl_assign_to_nodes(sxl_elements *line, int64_t count, const int32_t *nodes,
                            const char *text);

/* Assigns `text`, or `value` if that is NULL, to a parameter; or else to the attribute of each
 * element of a family or a pattern; or else to each knob that a pattern matches. With `defines`, a
 * name that is none of these makes a knob. */
int32_t sxl_assign(sxl_elements *line, const char *name, const char *text, double value,
                   bool defines);

#endif
