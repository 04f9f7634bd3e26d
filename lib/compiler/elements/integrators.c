#include "compiler/elements/integrators.h"

#include "compiler/elements/radiation.h"

#include <math.h>

/* The outer weights, outermost first, from Yoshida, Phys. Lett. A 150 (1990) 262: the triple jump,
 * solution A of the sixth order, and solution D of the eighth. The middle one makes the sum 1. */
static const struct {
  int count;
  double weights[SXL_MOST_STEP_KICKS / 2];
} outer_weights[] = {
    [INTEGRATOR_UNIFORM] = {0, {0}},
    [INTEGRATOR_YOSHIDA_4] = {1, {1.3512071919596578}},
    [INTEGRATOR_YOSHIDA_6] = {3, {0.784513610477560, 0.235573213359357, -1.17767998417887}},
    [INTEGRATOR_YOSHIDA_8] = {7,
                              {0.914844246229740, 0.253693336566229, -1.44485223686048,
                               -0.158240635368243, 1.93813913762276, -1.96061023297549,
                               0.102799849391985}}};

struct sxl_step_weights sxl_step_weights(enum sxl_integrator integrator) {
  const int outer = outer_weights[integrator].count;
  struct sxl_step_weights step = {.kicks = 2 * outer + 1};
  step.kick[outer] = 1.0;
  for (int i = 0; i < outer; ++i) {
    step.kick[i] = step.kick[2 * outer - i] = outer_weights[integrator].weights[i];
    step.kick[outer] -= 2.0 * step.kick[i];
  }
  for (int i = 0; i < step.kicks; ++i) {
    step.flow[i] += 0.5 * step.kick[i];
    step.flow[i + 1] += 0.5 * step.kick[i];
  }
  return step;
}

int64_t sxl_share_of_kicks(double kicks, double weight) {
  return kicks > 0.0 ? (int64_t)fmin(fmax(ceil(kicks * weight), 1.0), 1e9) : 0;
}

struct walk {
  struct sxl_emitter *out;
  const struct sxl_splitting *splitting;
  double pending;
};

static void flush(struct walk *walk) {
  if (walk->pending != 0.0) {
    walk->splitting->flow(walk->out, walk->splitting->context, walk->pending);
    walk->pending = 0.0;
  }
}

static void flow(struct walk *walk, double length) {
  walk->pending += length;
  if (!walk->splitting->flow_is_exact) {
    flush(walk);
  }
}

static void kick(struct walk *walk, double weight) {
  if (walk->splitting->kick != NULL) {
    flush(walk);
    walk->splitting->kick(walk->out, walk->splitting->context, weight);
  }
}

static void end_step(struct walk *walk, const struct sxl_radiator *radiator, double length,
                     int64_t step, int64_t steps) {
  if (radiator != NULL) {
    flush(walk);
    sxl_emit_step_radiation(walk->out, radiator, length, step == 0, step == steps - 1);
  }
}

void sxl_integrate(struct sxl_emitter *out, const struct sxl_splitting *splitting,
                   enum sxl_integrator integrator, int64_t kicks, double length) {
  sxl_integrate_radiating(out, splitting, integrator, kicks, length, NULL);
}

void sxl_integrate_radiating(struct sxl_emitter *out, const struct sxl_splitting *splitting,
                             enum sxl_integrator integrator, int64_t kicks, double length,
                             const struct sxl_radiator *radiator) {
  struct walk walk = {out, splitting, 0.0};
  const double n = (double)kicks;
  if (splitting->kick == NULL && splitting->flow_is_exact && radiator == NULL) {
    flow(&walk, length);
  } else if (integrator == INTEGRATOR_TEAPOT && kicks > 1) {
    /* Burkhardt, De Maria, Giovannozzi and Risselada, "Improved TEAPOT method", IPAC 2013. */
    for (int64_t i = 0; i < kicks && out->status == SXL_OK; ++i) {
      flow(&walk, i == 0 ? length / (2.0 * (n + 1.0)) : length * n / (n * n - 1.0));
      kick(&walk, 1.0 / n);
    }
    flow(&walk, length / (2.0 * (n + 1.0)));
    end_step(&walk, radiator, length, 0, 1);
  } else {
    const struct sxl_step_weights step =
        sxl_step_weights(integrator == INTEGRATOR_TEAPOT ? INTEGRATOR_UNIFORM : integrator);
    const int64_t steps = (kicks + step.kicks - 1) / step.kicks;
    for (int64_t i = 0; i < steps && out->status == SXL_OK; ++i) {
      for (int stage = 0; stage < step.kicks; ++stage) {
        flow(&walk, step.flow[stage] * length / (double)steps);
        kick(&walk, step.kick[stage] / (double)steps);
      }
      flow(&walk, step.flow[step.kicks] * length / (double)steps);
      end_step(&walk, radiator, length / (double)steps, i, steps);
    }
  }
  flush(&walk);
}
