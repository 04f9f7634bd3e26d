#include "compiler/elements/body_split.h"

#include "compiler/elements/magnet_fields.h"
#include "lattice/geometry.h"

#include <math.h>

/* A shorter magnet is a thin lens, and the square of a weaker gradient might underflow. */
#define LEAST_LENGTH 1e-10
#define LEAST_GRADIENT 1e-150

void sxl_split_body(struct sxl_body *body, const struct sxl_element *element,
                    enum sxl_body_model model, double weight, double taper) {
  const double h = sxl_frame_curvature(element);
  body->model = model;
  body->length = weight * sxl_field_length(element);
  body->ks = sxl_solenoid_strength(element);
  body->x0 = sxl_number(element, ATTR_X0);
  body->y0 = sxl_number(element, ATTR_Y0);
  const bool matrix = sxl_has_matrix_flow(model);
  const bool solves_dipole = matrix || model == MODEL_BEND_KICK_BEND;
  const bool nests_dipole = sxl_nests_dipole(model);
  const bool turns_frame = solves_dipole || nests_dipole || sxl_has_polar_flow(model);
  struct sxl_named_strengths named = sxl_named_strengths(element, taper);

  struct sxl_strengths *strengths = &body->strengths;
  strengths->terms = 0;
  sxl_add_strengths(strengths, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL),
                    taper * weight);
  sxl_add_strengths(strengths, sxl_array(element, ATTR_KNL_REL), sxl_array(element, ATTR_KSL_REL),
                    taper * weight * sxl_main_strength(element));

  const double hxl = weight * sxl_number(element, ATTR_HXL);
  const double curvature = h + (body->length != 0.0 ? hxl / body->length : 0.0);
  const double k0l =
      (solves_dipole ? 0.0 : named.normal[0] * body->length) + sxl_normal(strengths, 0);
  const double k1l = named.normal[1] * body->length + sxl_normal(strengths, 1);
  body->curving = (struct sxl_curving){hxl + (turns_frame ? 0.0 : h * body->length),
                                       curvature * k0l, curvature * k1l};

  body->h = turns_frame ? h : 0.0;
  body->k0 = solves_dipole || nests_dipole ? named.normal[0] : 0.0;
  body->k1 = matrix ? named.normal[1] : 0.0;
  named.normal[0] -= body->k0;
  named.normal[1] -= body->k1;
  sxl_add_strengths(strengths, (struct sxl_array){named.normal, SXL_NAMED_ORDERS},
                    (struct sxl_array){named.skew, SXL_NAMED_ORDERS}, body->length);
}

/* In a frame that is rolled by an angle, K_n + i S_n gains (n + 1) times that angle in phase. */
static void roll_strengths(struct sxl_strengths *strengths, struct phasor roll) {
  struct phasor turn = roll;
  for (int order = 0; order < strengths->terms; ++order) {
    const double normal = strengths->normal[order];
    const double skew = strengths->skew[order];
    strengths->normal[order] = normal * turn.cos - skew * turn.sin;
    strengths->skew[order] = normal * turn.sin + skew * turn.cos;
    turn = (struct phasor){turn.cos * roll.cos - turn.sin * roll.sin,
                           turn.cos * roll.sin + turn.sin * roll.cos};
  }
}

struct phasor sxl_solve_whole_gradient(struct sxl_body *body) {
  struct sxl_strengths *kicks = &body->strengths;
  struct phasor roll = {1.0, 0.0};
  if (kicks->terms < 2 || fabs(body->length) < LEAST_LENGTH) {
    return roll;
  }
  const double normal = body->k1 + kicks->normal[1] / body->length;
  const double skew = kicks->skew[1] / body->length;
  kicks->normal[1] = kicks->skew[1] = 0.0;
  if (kicks->terms == 2) {
    kicks->terms = kicks->normal[0] != 0.0 || kicks->skew[0] != 0.0;
  }
  body->k1 = normal;
  if (fabs(skew) > LEAST_GRADIENT) {
    /* The gradient keeps its sign, so that the roll is at most 45 degrees. */
    body->k1 = copysign(sqrt(normal * normal + skew * skew), normal);
    roll.cos = sqrt(0.5 * (1.0 + normal / body->k1));
    roll.sin = -0.5 * skew / body->k1 / roll.cos;
    roll_strengths(kicks, roll);
  }
  return roll;
}
