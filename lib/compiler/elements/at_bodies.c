/* The bodies of the Accelerator Toolbox's elements. */
#include "kernels/maps/at_bodies.h"
#include "compiler/elements/at_parts.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/parts.h"
#include "compiler/elements/radiation.h"
#include "kernels/maps/at_radiation.h"
#include "lattice/elements.h"

#include <string.h>

/* AT's integrator is Forest and Ruth's, which is Yoshida's of the fourth order. */
enum { KICKS_PER_STEP = 3 };

struct body {
  enum sxl_op_kind drift;
  double h, k0; /* The curvature and the field that the flow solves. */
  double span;  /* The length that the strengths and the curving are to be multiplied by. */
  struct sxl_strengths strengths;
  struct sxl_curving curving;
  const struct sxl_radiator *radiator; /* NULL if it does not radiate. */
};

/* The true loss goes as b (1 + b^2), where b is beta gamma. AT's particles move at the speed of
 * light, and theirs goes as gamma^3. This is the factor on b that gives AT's loss at `plain` times
 * the energy. */
static double mean_energy_factor(const sxl_elements *line, double plain) {
  const struct sxl_reference reference = line->reference;
  if (line->options[LINE_SPEED_OF_LIGHT] == 0.0 || reference.p0c <= reference.mass0) {
    return plain;
  }
  const double ratio = reference.mass0 / reference.p0c;
  const double inverse_square = ratio * ratio;
  const double target = plain * plain * plain * (1.0 + inverse_square) * sqrt(1.0 + inverse_square);
  double factor = plain;
  for (int i = 0; i < 4; ++i) {
    const double square = factor * factor;
    factor -= (factor * (square + inverse_square) - target) / (3.0 * square + inverse_square);
  }
  return factor;
}

/* Gives NULL for a body that does not radiate. `curvature` is that of the body's frame. The mean
 * loss is taken at each kick, in the given form, and photons are drawn after each step. */
static const struct sxl_radiator *begin_radiation(struct sxl_emitter *out,
                                                  const struct sxl_at_element *at,
                                                  enum sxl_radiation_form form, double curvature,
                                                  struct sxl_radiator *radiator) {
  const bool mean = out->radiation == RADIATION_MEAN;
  if (out->radiation == RADIATION_NONE || at->length == 0.0) {
    return NULL;
  }
  /* AT radiates with the energy that FieldScaling has left the particle inside the element. */
  const double factor = 1.0 / sxl_at_number(at, ATTR_AT_SCALING);
  *radiator =
      (struct sxl_radiator){.form = mean ? form : FORM_STEP,
                            .field = at->field,
                            .energy_factor = mean ? mean_energy_factor(out->line, factor) : factor,
                            .curvature = curvature};
  sxl_add_strength(&radiator->field, 0, at->scaling * at->h, 0.0);
  return sxl_begin_radiation(out, radiator);
}

static bool radiates_at_kicks(const struct sxl_radiator *radiator) {
  return radiator != NULL && radiator->form != FORM_STEP;
}

static void flow(struct sxl_emitter *out, const void *context, double length) {
  const struct body *body = context;
  if (body->k0 != 0.0) {
    sxl_emit_sector(out, length, body->h, body->k0);
  } else {
    sxl_emit_drift(out, body->drift, length);
  }
}

static void kick(struct sxl_emitter *out, const void *context, double weight) {
  const struct body *body = context;
  if (radiates_at_kicks(body->radiator)) {
    sxl_emit_radiation(out, body->radiator, weight * body->span);
  }
  sxl_emit_kick(out, &body->strengths, body->curving, weight * body->span);
}

static void integrate(struct sxl_emitter *out, const struct body *body, double steps,
                      double length) {
  const bool at_kicks = radiates_at_kicks(body->radiator);
  const bool kicks = at_kicks || (body->span != 0.0 && body->strengths.terms > 0);
  const struct sxl_splitting splitting = {body, flow, kicks ? kick : NULL, true};
  sxl_integrate_radiating(out, &splitting, INTEGRATOR_YOSHIDA_4, KICKS_PER_STEP * (int64_t)steps,
                          length, at_kicks ? NULL : body->radiator);
}

void sxl_at_emit_drift(struct sxl_emitter *out, const struct sxl_at_element *at) {
  sxl_emit_drift(out, at->method == AT_ExactDrift ? OP_EXACT_DRIFT : OP_DRIFT, at->length);
}

/* Under a uniform force the path is a cubic in s, for which one step is exact. */
void sxl_at_emit_corrector(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const struct body body = {.drift = OP_DRIFT, .span = 1.0, .strengths = at->field};
  if (at->length != 0.0) {
    integrate(out, &body, 1.0, at->length);
  } else {
    kick(out, &body, 1.0);
  }
}

void sxl_at_emit_thin_multipole(struct sxl_emitter *out, const struct sxl_at_element *at) {
  sxl_emit_kick(out, &at->field, (struct sxl_curving){0}, 1.0);
}

static void emit_radiating_body(struct sxl_emitter *out, const struct body *body, double steps) {
  const struct sxl_step_weights weights = sxl_step_weights(INTEGRATOR_YOSHIDA_4);
  double words[AT_RADIATING_TERMS + 2 * SXL_MAX_TERMS] = {
      [AT_RADIATING_LENGTH] = body->span,
      [AT_RADIATING_STEPS] = steps,
      [AT_RADIATING_CURVATURE] = body->curving.angle,
      [AT_RADIATING_WEAK_FOCUSING] = body->curving.weak_focusing,
      [AT_RADIATING_ENERGY_FACTOR] = body->radiator->energy_factor};
  for (int i = 0; i < 2; ++i) {
    words[AT_RADIATING_DRIFTS + i] = weights.flow[i] * body->span / steps;
    words[AT_RADIATING_KICKS + i] = weights.kick[i] * body->span / steps;
  }
  const int count = sxl_write_polynomial(words + AT_RADIATING_TERMS, &body->strengths, 1.0);
  out->unsettled_length += body->span;
  out->position += body->span;
  sxl_emit_canonical(out, OP_AT_RADIATING_BODY,
                     (struct sxl_operands){words, AT_RADIATING_TERMS + count});
}

void sxl_at_emit_expanded_body(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const double k0 = at->scaling * at->h;
  struct body body = {.drift = OP_DRIFT,
                      .span = at->length,
                      .strengths = at->field,
                      .curving = {at->h, at->h * k0, 0.0}};
  sxl_add_strength(&body.strengths, 0, k0, 0.0);
  struct sxl_radiator radiator;
  body.radiator = begin_radiation(out, at, FORM_EXPANDED_KICK, at->h, &radiator);
  radiator.turning = radiates_at_kicks(body.radiator) ? at->h : 0.0;
  const double steps = at->steps;
  /* An observer must see the particle at each kick. */
  if (radiates_at_kicks(body.radiator) && out->line->observer == NULL) {
    emit_radiating_body(out, &body, steps);
  } else {
    integrate(out, &body, steps, at->length);
  }
}

void sxl_at_emit_exact_body(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const bool curved = at->method == AT_ExactSectorBend;
  const bool straightened = !curved && at->method != AT_ExactMultipole;
  struct body body = {.drift = OP_EXACT_DRIFT, .span = at->chord, .strengths = at->field};
  if (!curved && at->method != AT_ExactRectBend) {
    sxl_add_strength(&body.strengths, 0, at->scaling * at->h, 0.0);
  } else if (fabs(at->h) >= AT_LEAST_CURVATURE) {
    body.h = curved ? at->h : 0.0;
    body.k0 = at->scaling * at->h;
  }
  const double offset = straightened ? sxl_at_number(at, ATTR_AT_X0REF) : 0.0;
  sxl_emit_shift(out, -offset, 0.0);
  struct sxl_radiator radiator;
  body.radiator = begin_radiation(out, at, FORM_EXACT_KICK, curved ? at->h : 0.0, &radiator);
  integrate(out, &body, at->steps, at->chord);
  sxl_emit_shift(out, offset, 0.0);
  if (straightened) {
    /* One method measures the path against the chord, and the others against the arc. */
    const double arc = at->method == AT_BndStrMPoleSymplectic4 ? at->chord : at->length;
    sxl_shift_zeta(out, arc - at->chord + sxl_at_number(at, ATTR_AT_REF_DZ));
  }
}

/* `words` is a whole op, with `terms` coefficients. */
static void emit_second_order(struct sxl_emitter *out, const double *words, int terms,
                              double length) {
  sxl_emit_body(out, OP_AT_SECOND_ORDER_BEND, terms, length,
                (struct sxl_operands){words + AT_E2_STEPS, AT_E2_TERMS + 2 * terms - AT_E2_STEPS});
}

/* Splits the op of a whole bend, to radiate between its stages. */
static void emit_radiating_second_order(struct sxl_emitter *out, const struct sxl_at_element *at,
                                        double *words, int terms) {
  const struct sxl_step_weights weights = sxl_step_weights(INTEGRATOR_YOSHIDA_4);
  const double steps = words[AT_E2_STEPS];
  const double length = at->length / steps;
  const double extra = at->h * words[AT_E2_GRADIENT] - words[AT_E2_SEXTUPOLE];
  words[AT_E2_CUBIC] += extra / 6.0;
  words[AT_E2_YY] = -0.5 * words[AT_E2_GRADIENT];
  words[AT_E2_XYY] = 0.5 * extra;
  words[AT_E2_STEPS] = words[AT_E2_KICKS] = words[AT_E2_DRIFTS] = 0.0;
  memset(words + AT_E2_EXIT, 0, sizeof(double) * AT_BROWN_WORDS);
  emit_second_order(out, words, terms, 0.0);
  memset(words + AT_E2_ENTRY, 0, sizeof(double) * AT_BROWN_WORDS);

  struct sxl_radiator storage;
  const struct sxl_radiator *radiator =
      begin_radiation(out, at, FORM_EXPANDED_KICK, at->h, &storage);
  memset(storage.field.skew, 0, sizeof storage.field.skew);
  for (int64_t step = 0; step < (int64_t)steps && out->status == SXL_OK; ++step) {
    for (int stage = 0; stage <= KICKS_PER_STEP; ++stage) {
      words[AT_E2_KICKS] = stage > 0 ? weights.kick[stage - 1] * length : 0.0;
      words[AT_E2_DRIFTS] = weights.flow[stage] * length;
      if (stage > 0 && radiates_at_kicks(radiator)) {
        sxl_emit_radiation(out, radiator, words[AT_E2_KICKS]);
      }
      emit_second_order(out, words, terms, words[AT_E2_DRIFTS]);
    }
    sxl_emit_radiation(out, radiates_at_kicks(radiator) ? NULL : radiator, length);
  }
  words[AT_E2_KICKS] = words[AT_E2_DRIFTS] = 0.0;
  sxl_at_second_order_edge(at, SIDE_EXIT, words + AT_E2_EXIT);
  emit_second_order(out, words, terms, 0.0);
}

/* This pass method reads no skew strength. The op applies FieldScaling itself, since its drifts
 * depend on that factor too. */
void sxl_at_emit_second_order_bend(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const struct sxl_step_weights weights = sxl_step_weights(INTEGRATOR_YOSHIDA_4);
  const double steps = at->steps;
  const double b2 = sxl_normal(&at->field, 2) / (2.0 * at->scaling);
  double words[AT_E2_TERMS + 2 * SXL_MAX_TERMS] = {0};
  words[AT_E2_STEPS] = steps;
  for (int i = 0; i < 2; ++i) {
    words[AT_E2_DRIFTS + i] = weights.flow[i] * at->length / steps;
    words[AT_E2_KICKS + i] = weights.kick[i] * at->length / steps;
  }
  words[AT_E2_CURVATURE] = at->h;
  words[AT_E2_SCALING] = at->scaling;
  words[AT_E2_GRADIENT] = at->h * at->gradient;
  words[AT_E2_SEXTUPOLE] = at->h * b2;
  words[AT_E2_CUBIC] = at->h * (at->h * at->gradient / 6.0 - b2 / 3.0);
  sxl_at_second_order_edge(at, SIDE_ENTRY, words + AT_E2_ENTRY);
  sxl_at_second_order_edge(at, SIDE_EXIT, words + AT_E2_EXIT);
  const int terms = at->field.terms > 0 ? at->field.terms : 1;
  int count = AT_E2_TERMS;
  for (int n = terms - 1; n >= 0; --n, count += 2) {
    words[count] = sxl_normal(&at->field, n) / (at->scaling * sxl_factorial(n));
  }
  if (out->radiation == RADIATION_NONE) {
    emit_second_order(out, words, terms, at->length);
  } else {
    emit_radiating_second_order(out, at, words, terms);
  }
}

/* `words` is a whole op. */
static void emit_linear(struct sxl_emitter *out, const struct sxl_at_element *at,
                        const double *words) {
  enum { FIRST = AT_LINEAR_LENGTH + 1 };
  sxl_emit_body(out, OP_AT_LINEAR, 0, at->length,
                (struct sxl_operands){words + FIRST, AT_LINEAR_WORDS - FIRST});
}

void sxl_at_emit_linear_magnet(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const bool bends = at->method == AT_BendLinear;
  const bool negates = !bends && at->gradient < 0.0;
  const double words[AT_LINEAR_WORDS] = {
      [AT_LINEAR_FOCUSING_X] = at->scaling * (at->h * at->h + at->gradient),
      [AT_LINEAR_FOCUSING_Y] = -at->scaling * at->gradient,
      [AT_LINEAR_FORCE] = at->h * (1.0 - sxl_at_number(at, ATTR_AT_BY_ERROR)),
      [AT_LINEAR_DIPOLE] = at->scaling * at->h,
      [AT_LINEAR_CURVATURE] = at->h,
      [AT_LINEAR_NEGATES_X] = negates,
      [AT_LINEAR_NEGATES_Y] = negates,
      [AT_LINEAR_CROSSES] = bends && at->gradient != 0.0};
  emit_linear(out, at, words);
}

void sxl_at_emit_solenoid(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const double rate = 0.5 * at->scaling * sxl_at_number(at, ATTR_AT_K);
  const double words[AT_LINEAR_WORDS] = {[AT_LINEAR_SOLENOID] = rate};
  emit_linear(out, at, words);
}

void sxl_at_emit_wiggler(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const double peak = sxl_at_number(at, ATTR_AT_INV_RHO);
  const double ratio = sxl_at_number(at, ATTR_AT_KX_KZ);
  const double vertical = 0.5 * at->scaling * peak * peak / (1.0 + ratio);
  const double words[AT_LINEAR_WORDS] = {
      [AT_LINEAR_FOCUSING_X] = ratio * vertical,
      [AT_LINEAR_FOCUSING_Y] = vertical,
      [AT_LINEAR_NEGATES_X] = ratio * vertical<0.0, [AT_LINEAR_NEGATES_Y] = vertical> 0.0};
  emit_linear(out, at, words);
}
