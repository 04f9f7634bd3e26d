/* Splitting schemes: a thick element as a flow that can be solved, interleaved with kicks. */
#ifndef SXL_COMPILER_ELEMENTS_INTEGRATORS_H
#define SXL_COMPILER_ELEMENTS_INTEGRATORS_H

#include "compiler/ops/emitter.h"
#include "lattice/catalogue.h"

struct sxl_splitting {
  const void *context;
  void (*flow)(struct sxl_emitter *out, const void *context, double length);
  void (*kick)(struct sxl_emitter *out, const void *context, double weight); /* May be NULL. */
  bool flow_is_exact; /* Two flows in a row may be merged into one. */
};

/* Yoshida's schemes round `kicks` up to a whole number of their steps. */
void sxl_integrate(struct sxl_emitter *out, const struct sxl_splitting *splitting,
                   enum sxl_integrator integrator, int64_t kicks, double length);

/* As sxl_integrate(), for a body that has begun to radiate, unless `radiator` is NULL. Each step is
 * a slice; the teapot scheme is one step. */
struct sxl_radiator;
void sxl_integrate_radiating(struct sxl_emitter *out, const struct sxl_splitting *splitting,
                             enum sxl_integrator integrator, int64_t kicks, double length,
                             const struct sxl_radiator *radiator);

/* The kicks of a slice that is the fraction `weight` of an element with `kicks`; 0 stays 0. */
int64_t sxl_share_of_kicks(double kicks, double weight);

/* One step of a symmetric scheme has `kicks` kicks, and one flow more. */
enum { SXL_MOST_STEP_KICKS = 15 };
struct sxl_step_weights {
  int kicks;
  double kick[SXL_MOST_STEP_KICKS], flow[SXL_MOST_STEP_KICKS + 1];
};

struct sxl_step_weights sxl_step_weights(enum sxl_integrator integrator);

#endif
