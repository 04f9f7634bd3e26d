/* Evaluates the expressions that parameters reach on series in those parameters. */
#ifndef SXL_TAYLOR_EXPANSION_KNOB_SERIES_H
#define SXL_TAYLOR_EXPANSION_KNOB_SERIES_H

#include "lattice/variables.h"
#include "taylor/series/series.h"

/* `reached->derivative` is the coefficient of a monomial of the knobs, other than 1. */
typedef int32_t sxl_knob_term_visitor(void *context, const struct sxl_reached *reached,
                                      int32_t knob_monomial);

/* Visits each term that is not 0, of all that `nodes` reach. They are those of `parameters`,
 * each of which follows one variable of `knobs` and nothing else. At a kink, an expression is that
 * on the right. The line is locked. */
int32_t sxl_visit_knob_terms(sxl_elements *line, const struct sxl_monomials *knobs,
                             struct sxl_parameter_array parameters, const int32_t *nodes,
                             sxl_knob_term_visitor *visit, void *context);

#endif
