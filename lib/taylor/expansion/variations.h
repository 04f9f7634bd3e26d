/* How the attributes of the optics' private line follow the parameters of the user's line. */
#ifndef SXL_TAYLOR_EXPANSION_VARIATIONS_H
#define SXL_TAYLOR_EXPANSION_VARIATIONS_H

#include "lattice/variables.h"
#include "optics/compiled_line.h"
#include "taylor/expansion/expander.h"

/* Resolves the parameters to `nodes`, and adds their variations of the first order, with the knob
 * monomial 1 + p for parameter p. Each is varied alone, so one that follows another moves with
 * that. `compiled` is the line's, which must not be locked.
 *
 * A parameter that reaches an attribute with no derivative is SXL_ERROR_UNSUPPORTED; or, if
 * `is_exact` is not NULL, it is only marked there, and adds nothing. */
int32_t sxl_find_variations(const sxl_elements *line, const struct sxl_compiled_line *compiled,
                            int64_t count, const char *const *parameters, int32_t *nodes,
                            bool *is_exact, struct sxl_variations *variations);

/* Adds the variations up to the order of `knobs`, whose variables the parameters follow. They are
 * varied together, so one that follows another is held. `shifts` gets how far each variable is from
 * its start on the turn of the optics. */
int32_t sxl_expand_variations(const sxl_elements *line, const struct sxl_compiled_line *compiled,
                              const struct sxl_monomials *knobs,
                              struct sxl_parameter_array parameters, double *shifts,
                              struct sxl_variations *variations);

#endif
