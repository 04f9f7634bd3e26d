/* The body of a magnet. Its model says which part of the Hamiltonian the flow solves, and the
 * kicks take the rest. The models are Xsuite's. */
#include "compiler/elements/body_split.h"
#include "compiler/elements/curved_field.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/edges.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/parts.h"
#include "compiler/elements/radiation.h"
#include "compiler/elements/wall.h"
#include "kernels/maps/thick.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"

/* Polar drifts with the dipole kick between them, weighted as one step of `scheme`. */
static void emit_polar_step(struct sxl_emitter *out, const struct sxl_body *body, double length,
                            struct sxl_step_weights scheme) {
  double operands[POLAR_STAGES + STAGE_WORDS * (SXL_MOST_STEP_KICKS + 1)];
  int count = POLAR_STAGES;
  /* Both sums are in fractions of the step. `lead` is how far the frame has turned ahead of the
   * dipole kicks, and `kicked` is the sum of those kicks. */
  double lead = 0.0;
  double kicked = 0.0;
  double most_lead = 0.0;
  double most_kicked = 0.0;
  for (int stage = 0; stage <= scheme.kicks; ++stage, count += STAGE_WORDS) {
    const struct sxl_arc arc = sxl_arc_of(scheme.flow[stage] * length, body->h);
    operands[count + ARC_COS] = arc.angle.cos;
    operands[count + ARC_SIN] = arc.angle.sin;
    operands[count + ARC_ADVANCE] = arc.advance;
    operands[count + ARC_SAGITTA] = arc.sagitta;
    const double kick = stage < scheme.kicks ? scheme.kick[stage] : 0.0;
    operands[count + STAGE_K0L] = kick * length * body->k0;

    lead += scheme.flow[stage];
    most_lead = fmax(most_lead, fmax(fabs(lead), fabs(lead - kick)));
    lead -= kick;
    kicked += kick;
    most_kicked = fmax(most_kicked, fabs(kicked));
  }
  operands[POLAR_SWING] = most_lead * fabs(length * body->h);
  operands[POLAR_ANGLE] = most_kicked * length * body->h;
  operands[POLAR_KICK] = most_kicked * length * body->k0;
  sxl_emit_body(out, OP_POLAR_DRIFTS, scheme.kicks + 1, length,
                (struct sxl_operands){operands, count});
}

/* The op needs the particle to head towards the new plane, so one op turns by at most a radian. */
void sxl_emit_sector(struct sxl_emitter *out, double length, double h, double k0) {
  const int pieces = 1 + (int)fmin(fabs(h * length), 1e6);
  const struct sxl_arc arc = sxl_arc_of(length / pieces, h);
  for (int piece = 0; piece < pieces; ++piece) {
    sxl_emit_body(
        out, OP_SECTOR, 0, length / pieces,
        OPERANDS([ARC_COS] = arc.angle.cos, [ARC_SIN] = arc.angle.sin, [ARC_ADVANCE] = arc.advance,
                 [ARC_SAGITTA] = arc.sagitta, [SECTOR_K0] = k0));
  }
}

static void flow(struct sxl_emitter *out, const void *context, double length) {
  const struct sxl_body *body = context;
  const bool matrix = sxl_has_matrix_flow(body->model);
  if (body->h == 0.0 && body->k0 == 0.0 && body->k1 == 0.0 && body->ks == 0.0) {
    sxl_emit_drift(out, matrix || body->model == MODEL_EXPANDED_DRIFTS ? OP_DRIFT : OP_EXACT_DRIFT,
                   length);
  } else if (matrix) {
    sxl_emit_body(
        out, OP_MATRIX, 0, length,
        OPERANDS([MATRIX_K0] = body->k0, [MATRIX_K1] = body->k1, [MATRIX_CURVATURE] = body->h));
  } else if (body->model == MODEL_SOLENOID) {
    sxl_emit_shift(out, body->x0, body->y0);
    sxl_emit_body(out, OP_SOLENOID, 0, length, OPERANDS(0.5 * body->ks));
    sxl_emit_shift(out, -body->x0, -body->y0);
  } else if (body->model == MODEL_BEND_KICK_BEND) {
    sxl_emit_sector(out, length, body->h, body->k0);
  } else if (sxl_has_polar_flow(body->model)) {
    emit_polar_step(out, body, length, (struct sxl_step_weights){.flow = {1.0}});
  } else {
    const bool high = body->model == MODEL_ROT_HIGH_ORDER;
    emit_polar_step(out, body, length,
                    sxl_step_weights(high ? INTEGRATOR_YOSHIDA_6 : INTEGRATOR_YOSHIDA_4));
  }
}

static void kick(struct sxl_emitter *out, const void *context, double weight) {
  const struct sxl_body *body = context;
  const struct sxl_strengths *field = &body->strengths;
  /* An upright dipole needs no further terms. */
  if (body->model == MODEL_ROT_CURVED_FIELD &&
      (field->terms > 1 || (field->terms == 1 && field->skew[0] != 0.0))) {
    sxl_emit_curved_field(out, field, body->h, weight);
    return;
  }
  /* The difference between an exact drift and an expanded one is applied half before the kick, and
   * half after. */
  const double correction =
      body->model == MODEL_MAT_KICK_MAT_EXACT ? 0.5 * weight * body->length : 0.0;
  sxl_emit_drift(out, OP_EXACT_DRIFT, correction);
  sxl_emit_drift(out, OP_DRIFT, -correction);
  sxl_emit_kick(out, &body->strengths, body->curving, weight);
  sxl_emit_drift(out, OP_DRIFT, -correction);
  sxl_emit_drift(out, OP_EXACT_DRIFT, correction);
}

static bool has_kick(const struct sxl_body *body) {
  return body->strengths.terms > 0 || body->curving.angle != 0.0 ||
         body->curving.weak_focusing != 0.0 || body->curving.gradient != 0.0 ||
         body->model == MODEL_MAT_KICK_MAT_EXACT;
}

/* A magnet radiates over its length, even if it is thin. */
static const struct sxl_radiator *begin_radiation(struct sxl_emitter *out,
                                                  const struct sxl_body *body,
                                                  const struct sxl_element *element,
                                                  enum sxl_body_part part,
                                                  struct sxl_radiator *radiator) {
  if (out->radiation == RADIATION_NONE || !(body->length > 0.0)) {
    return NULL;
  }
  const struct sxl_strengths *kicks = &body->strengths;
  const bool thin = body->model == MODEL_THIN;
  const bool is_continuous =
      !thin && (sxl_converges(element) || body->model == MODEL_ROT_CURVED_FIELD);
  *radiator = (struct sxl_radiator){.form = is_continuous ? FORM_CONTINUOUS : FORM_SLICE,
                                    .energy_factor = 1.0,
                                    .curvature = body->h + body->curving.angle / body->length,
                                    .is_thin = thin,
                                    .ks = body->ks,
                                    .x0 = body->x0,
                                    .y0 = body->y0};
  const struct sxl_array profile = sxl_array(element, ATTR_KS_PROFILE);
  if (sxl_entry(profile, 0) != sxl_entry(profile, 1)) {
    radiator->form = FORM_GIVEN;
    radiator->ks_entry = sxl_entry(profile, 0);
    radiator->ks_slope = (sxl_entry(profile, 1) - radiator->ks_entry) / body->length;
  }
  for (int side = SIDE_ENTRY; part == WHOLE_BODY && side <= SIDE_EXIT; ++side) {
    radiator->faces[side] = sxl_face_tangent(element, side);
  }
  sxl_add_strengths(&radiator->field, (struct sxl_array){kicks->normal, kicks->terms},
                    (struct sxl_array){kicks->skew, kicks->terms}, 1.0 / body->length);
  sxl_add_strength(&radiator->field, 0, body->k0, 0.0);
  sxl_add_strength(&radiator->field, 1, body->k1, 0.0);
  return sxl_begin_radiation(out, radiator);
}

static struct sxl_splitting splitting_of(const struct sxl_body *body) {
  return (struct sxl_splitting){body, flow, has_kick(body) ? kick : NULL,
                                !sxl_nests_dipole(body->model)};
}

/* Takes the particle along the wall, and back. The scheme is symmetric, so the way back undoes the
 * way there, whatever the magnet's own steps are. */
static int32_t test_wall(struct sxl_emitter *out, const struct sxl_element *element,
                         enum sxl_body_model model, double weight) {
  const struct sxl_wall *wall = out->wall;
  const double position = out->position;
  const double unsettled_length = out->unsettled_length;
  struct sxl_body body;
  sxl_split_body(&body, element, model, weight / wall->pieces, out->taper);
  const struct sxl_splitting splitting = splitting_of(&body);
  for (int piece = 0; piece < wall->tests; ++piece) {
    sxl_integrate(out, &splitting, INTEGRATOR_UNIFORM, 1, body.length);
    SXL_TRY(sxl_emit_wall_test(out, piece));
  }
  sxl_split_body(&body, element, model, -weight * wall->tests / wall->pieces, out->taper);
  sxl_integrate(out, &splitting, INTEGRATOR_UNIFORM, wall->tests, body.length);
  out->position = position;
  out->unsettled_length = unsettled_length;
  return SXL_OK;
}

int32_t sxl_emit_magnet_body(struct sxl_emitter *out, const struct sxl_element *element,
                             double weight, enum sxl_body_part part) {
  struct sxl_discretisation steps = {.model = MODEL_THIN};
  if (part != THIN_SLICE) {
    SXL_TRY(sxl_discretise(element, weight,
                           sxl_radiates(out->line) ? SAMPLED_BY_SIXLANE : NOT_SAMPLED, &steps));
  }
  sxl_emit_wall_window(out);
  if (out->wall != NULL && !sxl_has_window(out->wall)) {
    SXL_TRY(part == THIN_SLICE ? sxl_emit_wall_test(out, 0)
                               : test_wall(out, element, steps.model, weight));
  }
  struct sxl_body body;
  sxl_split_body(&body, element, steps.model, weight, out->taper);
  const struct phasor roll =
      steps.solves_whole_gradient ? sxl_solve_whole_gradient(&body) : (struct phasor){1.0, 0.0};
  const bool is_rolled = roll.sin != 0.0;
  if (is_rolled) {
    sxl_emit_roll(out, roll);
  }
  struct sxl_radiator storage;
  const struct sxl_radiator *radiator = begin_radiation(out, &body, element, part, &storage);
  if (body.model == MODEL_THIN) {
    kick(out, &body, 1.0);
    sxl_emit_radiation(out, radiator, body.length);
    return SXL_OK;
  }
  const struct sxl_splitting splitting = splitting_of(&body);
  sxl_integrate_radiating(out, &splitting, steps.integrator, steps.kicks, body.length, radiator);
  if (is_rolled) {
    sxl_emit_roll(out, sxl_reversed(roll));
  }
  sxl_shift_zeta(out, weight * sxl_body_length(element) - body.length);
  sxl_emit_wall_window(out);
  return SXL_OK;
}
