/* Assignments as users type them: to families and patterns too, and relative ones. The rules of
 * knobs.h hold. */
#ifndef SXL_LATTICE_ASSIGNMENTS_H
#define SXL_LATTICE_ASSIGNMENTS_H

#include "lattice/selection.h"

/* Finds the one parameter that a name stands for, or else gives SXL_NO_NODE, and the `numbers` of a
 * family or a pattern. The first member of a family may have the family's own name: then "qf.k1"
 * stands for all of them, as in MAD-X, and "qf->k1" for that one. See sxl_select_numbers(). */
int32_t sxl_look_up_numbers(sxl_elements *line, const char *name, bool takes_dots, int32_t *node,
                            struct sxl_selected_numbers *numbers);

/* Gives each parameter the expression `text`. One that starts with +=, -=, *= or /= is applied to
 * each parameter's own expression or number, and fails if one of them follows from another. */
int32_t sxl_assign_to_nodes(sxl_elements *line, int64_t count, const int32_t *nodes,
                            const char *text);

/* Assigns `text`, or `value` if that is NULL, to a parameter; or else to the attribute of each
 * element of a family or a pattern; or else to each knob that a pattern matches. With `defines`, a
 * name that is none of these makes a knob. */
int32_t sxl_assign(sxl_elements *line, const char *name, const char *text, double value,
                   bool defines);

/* Reads a parameter, or else the attribute of a family whose members agree in it. */
int32_t sxl_read_parameter(sxl_elements *line, const char *name, double *value);

#endif
