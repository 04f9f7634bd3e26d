#include "compiler/elements/straight_fringes.h"

/* Lindberg's integrals, in the order of the attribute. */
enum { K0, I0, K2, I1, K4, K5, K6, K7, INTEGRALS };

/* The map's series needs a small I1. Real magnets have some 1e-4. */
#define LARGEST_I1 0.01

static const struct end {
  enum sxl_attribute_id active, fint, hgap, integrals, neighbour;
} ends[] = {[SIDE_ENTRY] = {ATTR_EDGE_ENTRY_ACTIVE, ATTR_EDGE_ENTRY_FINT, ATTR_EDGE_ENTRY_HGAP,
                            ATTR_EDGE_ENTRY_INTEGRALS, ATTR_EDGE_ENTRY_NEIGHBOUR},
            [SIDE_EXIT] = {ATTR_EDGE_EXIT_ACTIVE, ATTR_EDGE_EXIT_FINT, ATTR_EDGE_EXIT_HGAP,
                           ATTR_EDGE_EXIT_INTEGRALS, ATTR_EDGE_EXIT_NEIGHBOUR}};

bool sxl_is_odd_integral(int64_t index) {
  return index == K0 || index == I1 || index == K4 || index == K5;
}

int32_t sxl_check_straight_fringes(const struct sxl_element *element) {
  for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    const struct sxl_array integrals = sxl_array(element, ends[side].integrals);
    SXL_CHECK(fabs(sxl_entry(integrals, I1)) <= LARGEST_I1, SXL_ERROR_ARGUMENT,
              "the integral I1 in %s is %g, but must be at most %g in size",
              sxl_attributes[ends[side].integrals].name, sxl_entry(integrals, I1), LARGEST_I1);
  }
  return SXL_OK;
}

static struct sxl_straight_fringe on_slopes(const struct sxl_element *element,
                                            struct sxl_straight_face face, double order) {
  const struct end *end = &ends[face.side];
  const struct phasor hard = sxl_phasor(face.incidence);
  const double extent = 2.0 * sxl_number(element, end->fint) * sxl_number(element, end->hgap);
  const double softening = extent * face.k0 * (1.0 + hard.sin * hard.sin) / hard.cos;
  const double scale = face.taper * sxl_phasor(face.incidence - softening).sin;
  return (struct sxl_straight_fringe){
      OP_SLOPE_FRINGE,
      SLOPE_FRINGE_SEXTUPOLE + 1,
      {[SLOPE_FRINGE_DIPOLE] = scale * face.k0,
       [SLOPE_FRINGE_QUADRUPOLE] = order > 1.0 ? scale * face.k1 : 0.0,
       [SLOPE_FRINGE_SEXTUPOLE] = order > 2.0 ? 0.5 * scale * face.k2 : 0.0}};
}

static struct sxl_straight_fringe from_integrals(const struct sxl_element *element,
                                                 struct sxl_straight_face face, double order) {
  const struct end *end = &ends[face.side];
  double integral[INTEGRALS];
  for (int i = 0; i < INTEGRALS; ++i) {
    integral[i] = face.taper * sxl_entry(sxl_array(element, end->integrals), i);
  }
  const double sign = face.side == SIDE_ENTRY ? 1.0 : -1.0;
  const struct sxl_array beyond = sxl_array(element, end->neighbour);
  const double step = sign * face.taper * (face.k0 - sxl_entry(beyond, 0));
  const double gradient_step = sign * face.taper * (face.k1 - sxl_entry(beyond, 1));
  const struct phasor orbit = sxl_phasor(sign * face.incidence);
  const double t = orbit.sin / orbit.cos;
  const double secant = 1.0 / orbit.cos;
  const double square = secant * secant;
  const double cubic = order > 1.0 ? 1.0 : 0.0;
  return (struct sxl_straight_fringe){
      OP_SOFT_FRINGE,
      SOFT_WORDS,
      {[SOFT_SINE] = orbit.sin,
       [SOFT_SQUEEZE] = secant * integral[I1],
       [SOFT_SHIFT] = -secant * integral[K0],
       [SOFT_KICK] = -t * (integral[I1] + 0.5 * integral[K4]),
       [SOFT_LENS_X] = -t * integral[K5] - (1.0 - 0.5 * t * t) * integral[I0],
       [SOFT_LENS_Y] = t * (square * integral[K5] - step) + (1.0 + 0.5 * t * t) * integral[I0],
       [SOFT_SOFTENING] = face.taper * secant * square *
                          ((1.0 + orbit.sin * orbit.sin) * integral[K2] - integral[K7]),
       [SOFT_XXX] = cubic * (0.5 * integral[K6] + 0.25 * t * gradient_step),
       [SOFT_XYV] = cubic * secant * integral[K5],
       [SOFT_WYY] = cubic * secant * square * (integral[K5] - step),
       [SOFT_XYY] = cubic * (0.5 * square * integral[K6] - 0.25 * t * gradient_step),
       [SOFT_XXW] = cubic * 0.5 * secant * square * integral[K5]}};
}

struct sxl_straight_fringe sxl_straight_fringe_of(const struct sxl_element *element,
                                                  struct sxl_straight_face face) {
  const double order = sxl_number(element, ATTR_EDGE_ORDER);
  if (sxl_number(element, ends[face.side].active) == 0.0) {
    return (struct sxl_straight_fringe){.kind = OP_END};
  }
  return sxl_choice(element, ATTR_STRAIGHT_EDGE_MODEL) == STRAIGHT_EDGE_SLOPES
             ? on_slopes(element, face, order)
             : from_integrals(element, face, order);
}

void sxl_cross_straight_fringe(const struct sxl_straight_fringe *fringe, struct ray *ray) {
  union sxl_word op[1 + SOFT_WORDS] = {{0}};
  for (int i = 0; i < fringe->count; ++i) {
    op[1 + i].number = fringe->operands[i];
  }
  if (fringe->kind == OP_SOFT_FRINGE) {
    op_soft_fringe(ray, NULL, op);
  } else if (fringe->kind == OP_SLOPE_FRINGE) {
    op_slope_fringe(ray, NULL, op);
  }
}
