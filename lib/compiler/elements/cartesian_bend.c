/* A dipole with straight poles, tracked in the frame of its body. With a gradient its orbit is no
 * circle, so the strength and the position that close the orbit are fitted, on the very steps that
 * are tracked. */
#include "compiler/elements/cartesian_bend.h"

#include "compiler/elements/frames.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/radiation.h"
#include "compiler/elements/straight_fringes.h"
#include "lattice/geometry.h"

/* The fit's unknowns: a relative change of the strength, and a shift of the orbit in metres. */
enum { STRENGTH, OFFSET, UNKNOWNS };

enum { MOST_ITERATIONS = 30 };
#define PROBE_STEP 1e-7
/* After a step of Newton's method this small, the next is below rounding. */
#define LAST_STEP 1e-13

struct bend {
  const struct sxl_element *element;
  enum sxl_integrator integrator;
  int64_t slices;
  double length, incidence[2], offset[2];
  struct sxl_strengths body, ends[2];
  struct sxl_straight_fringe fringes[2];
};

static void shape(struct bend *bend, const struct sxl_element *element) {
  const double half = 0.5 * sxl_number(element, ATTR_ANGLE);
  const double order = sxl_number(element, ATTR_CARTESIAN_ORDER);
  const double given = sxl_number(element, ATTR_BODY_LENGTH);
  const double half_arc = 0.5 * sxl_body_length(element);
  bend->element = element;
  bend->integrator = order == 2.0   ? INTEGRATOR_UNIFORM
                     : order == 4.0 ? INTEGRATOR_YOSHIDA_4
                                    : INTEGRATOR_YOSHIDA_6;
  bend->slices = (int64_t)sxl_number(element, ATTR_CARTESIAN_SLICES);
  bend->length = given != 0.0 ? given : 2.0 * sxl_arc_of(half_arc, sxl_curvature(element)).advance;
  bend->incidence[SIDE_ENTRY] = half + sxl_number(element, ATTR_ENTRY_INCIDENCE);
  bend->incidence[SIDE_EXIT] = half + sxl_number(element, ATTR_EXIT_INCIDENCE);
  bend->offset[SIDE_ENTRY] = sxl_number(element, ATTR_ENTRY_OFFSET);
  bend->offset[SIDE_EXIT] = sxl_number(element, ATTR_EXIT_OFFSET);
}

/* Relative errors of the whole field, and further ones of its dipole and its gradient. */
struct errors {
  double field, dipole, gradient, taper;
};

static void power(struct bend *bend, double fitted, struct errors errors) {
  const struct sxl_element *element = bend->element;
  const double h = sxl_curvature(element);
  const double scale = 1.0 + fitted + errors.field;
  const double kept = sxl_number(element, ATTR_FIT_KEEPS_MULTIPOLES) != 0.0 ? 1.0 + fitted : 1.0;
  const double k1 = sxl_number(element, ATTR_K1) * (scale + errors.gradient) / kept;
  const double k2 = sxl_number(element, ATTR_K2) * scale / kept;
  const double others = errors.taper * scale / kept;
  const double length = errors.taper * bend->length;
  bend->body.terms = 0;
  sxl_add_strength(&bend->body, 0, h * (scale + errors.dipole) * length, 0.0);
  sxl_add_strength(&bend->body, 1, k1 * length, 0.0);
  sxl_add_strength(&bend->body, 2, k2 * length, 0.0);
  sxl_add_strengths(&bend->body, sxl_array(element, ATTR_DESIGN_KN),
                    sxl_array(element, ATTR_DESIGN_KS), others * bend->length);
  for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    const bool enters = side == SIDE_ENTRY;
    bend->ends[side].terms = 0;
    sxl_add_strengths(
        &bend->ends[side], sxl_array(element, enters ? ATTR_EDGE_ENTRY_KNL : ATTR_EDGE_EXIT_KNL),
        sxl_array(element, enters ? ATTR_EDGE_ENTRY_KSL : ATTR_EDGE_EXIT_KSL), others);
    bend->fringes[side] = sxl_straight_fringe_of(
        element, (struct sxl_straight_face){side, bend->incidence[side], h, k1, k2, errors.taper});
  }
}

static void kick_in_plane(struct ray *ray, const struct sxl_strengths *strengths, double weight) {
  double field = 0.0;
  for (int n = strengths->terms - 1; n >= 0; --n) {
    field = strengths->normal[n] + field * ray->x / (n + 1.0);
  }
  ray->u -= weight * field;
}

static void drift_in_plane(struct ray *ray, double length) {
  const double forward = sqrt(1.0 - ray->u * ray->u);
  ray->x += length * ray->u / forward;
  ray->excess_path += 2.0 * length * ray->u * ray->u / (forward * (1.0 + forward));
}

/* The reference particle's passage in the plane y = 0, and how far that is from the one wanted. */
struct passage {
  struct ray inside, end; /* Before the exit's fringe, and behind it. */
  double misses[UNKNOWNS];
};

static struct passage pass(struct bend *bend, const double *unknowns) {
  power(bend, unknowns[STRENGTH], (struct errors){.taper = 1.0});
  struct ray ray = {.x = bend->offset[SIDE_ENTRY] + unknowns[OFFSET],
                    .u = sxl_phasor(bend->incidence[SIDE_ENTRY]).sin,
                    .response = 1.0};
  sxl_cross_straight_fringe(&bend->fringes[SIDE_ENTRY], &ray);
  kick_in_plane(&ray, &bend->ends[SIDE_ENTRY], 1.0);
  const struct sxl_step_weights step = sxl_step_weights(bend->integrator);
  const double share = 1.0 / (double)bend->slices;
  double least = INFINITY;
  double most = -INFINITY;
  for (int64_t slice = 0; slice < bend->slices; ++slice) {
    for (int stage = 0; stage < step.kicks; ++stage) {
      drift_in_plane(&ray, step.flow[stage] * share * bend->length);
      kick_in_plane(&ray, &bend->body, step.kick[stage] * share);
    }
    drift_in_plane(&ray, step.flow[step.kicks] * share * bend->length);
    least = fmin(least, ray.x);
    most = fmax(most, ray.x);
  }
  const struct ray inside = ray;
  kick_in_plane(&ray, &bend->ends[SIDE_EXIT], 1.0);
  sxl_cross_straight_fringe(&bend->fringes[SIDE_EXIT], &ray);

  /* An unknown that is not fitted is its own miss, and so stays 0. */
  const bool fits_strength = sxl_number(bend->element, ATTR_FIT_STRENGTH) != 0.0;
  const int centring = sxl_choice(bend->element, ATTR_FIT_OFFSET);
  return (struct passage){
      inside,
      ray,
      {fits_strength ? ray.u + sxl_phasor(bend->incidence[SIDE_EXIT]).sin : unknowns[STRENGTH],
       centring == FIT_SAGITTA ? least + most
       : centring == FIT_EXIT  ? ray.x - bend->offset[SIDE_EXIT]
                               : unknowns[OFFSET]}};
}

/* Finds the unknowns by Newton's method. */
static int32_t fit(struct bend *bend, double *unknowns) {
  double change = INFINITY;
  for (int i = 0; i < MOST_ITERATIONS && change > LAST_STEP; ++i) {
    const struct passage here = pass(bend, unknowns);
    double slopes[UNKNOWNS][UNKNOWNS];
    for (int varied = 0; varied < UNKNOWNS; ++varied) {
      double nearby[UNKNOWNS] = {unknowns[STRENGTH], unknowns[OFFSET]};
      nearby[varied] += PROBE_STEP;
      const struct passage there = pass(bend, nearby);
      for (int miss = 0; miss < UNKNOWNS; ++miss) {
        slopes[miss][varied] = (there.misses[miss] - here.misses[miss]) / PROBE_STEP;
      }
    }
    const double determinant = slopes[0][0] * slopes[1][1] - slopes[0][1] * slopes[1][0];
    const double steps[UNKNOWNS] = {
        (slopes[0][1] * here.misses[1] - slopes[1][1] * here.misses[0]) / determinant,
        (slopes[1][0] * here.misses[0] - slopes[0][0] * here.misses[1]) / determinant};
    unknowns[STRENGTH] += steps[STRENGTH];
    unknowns[OFFSET] += steps[OFFSET];
    change = fabs(steps[STRENGTH]) + fabs(steps[OFFSET]);
  }
  SXL_CHECK(change <= LAST_STEP && fabs(unknowns[STRENGTH]) < 1.0, SXL_ERROR_ARGUMENT,
            "no strength and offset take the orbit through its angle; check its strengths");
  return SXL_OK;
}

static void flow(struct sxl_emitter *out, const void *context, double length) {
  (void)context;
  sxl_emit_drift(out, OP_EXACT_DRIFT, length);
}

static void kick(struct sxl_emitter *out, const void *context, double weight) {
  sxl_emit_kick(out, context, (struct sxl_curving){0}, weight);
}

static void emit_fringe(struct sxl_emitter *out, const struct sxl_straight_fringe *fringe) {
  if (fringe->kind != OP_END) {
    sxl_emit(out, fringe->kind, 0, (struct sxl_operands){fringe->operands, fringe->count});
  }
}

static void emit_body(struct sxl_emitter *out, const struct bend *bend) {
  struct sxl_radiator radiator = {.form = FORM_CONTINUOUS, .energy_factor = 1.0};
  sxl_add_strengths(&radiator.field, (struct sxl_array){bend->body.normal, bend->body.terms},
                    (struct sxl_array){bend->body.skew, bend->body.terms}, 1.0 / bend->length);
  const struct sxl_splitting splitting = {&bend->body, flow, kick, true};
  sxl_integrate_radiating(out, &splitting, bend->integrator,
                          bend->slices * sxl_step_weights(bend->integrator).kicks, bend->length,
                          sxl_begin_radiation(out, &radiator));
}

static void emit_bend(struct sxl_emitter *out, const struct bend *bend) {
  sxl_emit_horizontal_turn(out, sxl_phasor(bend->incidence[SIDE_ENTRY]));
  sxl_emit_shift(out, -bend->offset[SIDE_ENTRY], 0.0);
  emit_fringe(out, &bend->fringes[SIDE_ENTRY]);
  kick(out, &bend->ends[SIDE_ENTRY], 1.0);
  emit_body(out, bend);
  kick(out, &bend->ends[SIDE_EXIT], 1.0);
  emit_fringe(out, &bend->fringes[SIDE_EXIT]);
  sxl_emit_shift(out, bend->offset[SIDE_EXIT], 0.0);
  sxl_emit_horizontal_turn(out, sxl_phasor(bend->incidence[SIDE_EXIT]));
}

static int32_t check(const struct bend *bend) {
  const double order = sxl_number(bend->element, ATTR_CARTESIAN_ORDER);
  SXL_CHECK(order == 2.0 || order == 4.0 || order == 6.0, SXL_ERROR_ARGUMENT,
            "integrator_order is %g, but must be 2, 4 or 6", order);
  SXL_CHECK(fmax(fabs(bend->incidence[SIDE_ENTRY]), fabs(bend->incidence[SIDE_EXIT])) < 1.5,
            SXL_ERROR_ARGUMENT, "the orbit must meet its faces at less than 1.5 rad");
  return sxl_check_straight_fringes(bend->element);
}

/* Shapes a bend, and moves its offsets to where the fitted orbit has them. */
static int32_t adjust(struct bend *bend, const struct sxl_element *element, double *unknowns,
                      double *path) {
  shape(bend, element);
  SXL_TRY(check(bend));
  *path = sxl_body_length(element);
  const bool fits = sxl_number(element, ATTR_FIT_STRENGTH) != 0.0 ||
                    sxl_choice(element, ATTR_FIT_OFFSET) != FIT_NONE;
  if (fits && sxl_curvature(element) != 0.0) {
    SXL_TRY(fit(bend, unknowns));
    const struct ray end = pass(bend, unknowns).end;
    bend->offset[SIDE_ENTRY] += unknowns[OFFSET];
    bend->offset[SIDE_EXIT] = end.x;
    if (sxl_number(element, ATTR_FIT_PATH) != 0.0) {
      *path = bend->length + 0.5 * end.excess_path;
    }
  }
  return SXL_OK;
}

static void power_with_errors(struct bend *bend, double fitted, double taper) {
  const struct sxl_element *element = bend->element;
  power(bend, fitted,
        (struct errors){sxl_number(element, ATTR_FIELD_ERROR),
                        sxl_number(element, ATTR_DIPOLE_ERROR),
                        sxl_number(element, ATTR_GRADIENT_ERROR), taper});
  sxl_add_strengths(&bend->body, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL), taper);
}

int32_t sxl_fit_orbit(const struct sxl_element *element, double fraction,
                      struct sxl_fitted_orbit *orbit) {
  struct bend bend;
  double unknowns[UNKNOWNS] = {0.0, 0.0};
  double path = 0.0;
  SXL_TRY(adjust(&bend, element, unknowns, &path));
  *orbit = (struct sxl_fitted_orbit){.change = unknowns[STRENGTH],
                                     .depth = bend.length,
                                     .offsets = {bend.offset[SIDE_ENTRY], bend.offset[SIDE_EXIT]}};
  bend.length *= fraction;
  unknowns[OFFSET] = 0.0;
  const struct ray inside = pass(&bend, unknowns).inside;
  orbit->x = inside.x;
  orbit->sine = inside.u;
  struct ray probe = {.x = inside.x};
  kick_in_plane(&probe, &bend.body, 1.0);
  orbit->curvature = bend.length != 0.0 ? -probe.u / bend.length : 0.0;
  return SXL_OK;
}

int32_t sxl_straight_body(const struct sxl_element *element, double taper,
                          struct sxl_strengths *strengths, double *depth) {
  struct bend bend;
  double unknowns[UNKNOWNS] = {0.0, 0.0};
  double path = 0.0;
  SXL_TRY(adjust(&bend, element, unknowns, &path));
  power_with_errors(&bend, unknowns[STRENGTH], taper);
  *strengths = bend.body;
  *depth = bend.length;
  return SXL_OK;
}

int32_t sxl_lower_cartesian_bend(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_body_length(element) == 0.0) {
    SXL_CHECK(sxl_number(element, ATTR_ANGLE) == 0.0, SXL_ERROR_ARGUMENT,
              "it has an angle, but no length");
    return SXL_OK;
  }
  struct bend bend;
  double unknowns[UNKNOWNS] = {0.0, 0.0};
  double path = 0.0;
  SXL_TRY(adjust(&bend, element, unknowns, &path));
  power_with_errors(&bend, unknowns[STRENGTH], out->taper);
  emit_bend(out, &bend);
  sxl_shift_zeta(out, path - bend.length);
  return SXL_OK;
}
