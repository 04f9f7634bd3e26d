/* Carries a point along a line together with its derivatives. */
#ifndef SXL_DERIVATIVES_JETS_H
#define SXL_DERIVATIVES_JETS_H

#include "derivatives/flow.h"

/* Takes the jet from the entrance of the place `begin` to that of `end`, through fused steps where
 * they fit. The point gets the bits that tracking gives it.
 *
 * A lost particle, or a derivative that is not finite, is SXL_ERROR_NO_SOLUTION. The message names
 * the element, and the jet is left as it was at that element's entrance. */
int32_t sxl_jet_advance(const struct sxl_flow *flow, int64_t begin, int64_t end,
                        struct sxl_jet *jet);

/* As sxl_jet_advance(), through each element's own step, as in a trace. It calls `visit` at the
 * entrance of each place from `begin` to `end`, both included. */
typedef void sxl_jet_visitor(void *context, int64_t place, const struct sxl_jet *jet);
int32_t sxl_jet_trace(const struct sxl_flow *flow, int64_t begin, int64_t end, struct sxl_jet *jet,
                      sxl_jet_visitor *visit, void *context);

#endif
