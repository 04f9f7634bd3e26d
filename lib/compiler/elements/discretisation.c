/* Xsuite's rules look at the bending angle alone. Ours bound the error of the linear map, which for
 * a scheme of order p, in n steps, is
 *
 *   (a + b B / K) B K^(p/2 - 1) / n^p.
 *
 * Here B is the focusing in the kicks and K that in the whole magnet, each times the length
 * squared. A ring's tunes are off by about this error times its natural chromaticity.
 *
 * A quadrupole's matrix has no such error, but its kicks hold the kinematic term (u^2 + v^2)^2 / 8.
 * They are a quadrature of that term, whose relative error is greatest where the slope passes
 * through 0 in the middle of the magnet, as in a FODO cell. It is then about
 *
 *   c K^max(0, p/2 - 2) (1 + K^2 / 30) / n^p. */
#include "compiler/elements/discretisation.h"

#include "base/memory.h"
#include "compiler/elements/body_split.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/magnet_fields.h"
#include "lattice/geometry.h"

#include <math.h>

/* This error holds the tunes to 1e-6 up to a natural chromaticity of some hundreds. */
#define TOLERANCE 2e-9

/* The relative error of a magnet's kinematic term. */
#define KINEMATIC_TOLERANCE 3e-3

/* A slope is about the offset over beta. So it cannot pass through 0 in a quadrupole whose focal
 * length is well above this one, in metres, and fewer kicks do. */
#define REVERSING_FOCAL_LENGTH 400.0

/* The kicks that converge for this B give the effect of any weaker field to 1e-6 of itself. */
#define PROBING_FOCUSING (TOLERANCE / 1e-6)

/* Non-linear fields focus by their gradient at this distance from the orbit, in metres. */
#define REFERENCE_OFFSET 1e-4

/* The most K of a step that radiates. In a dipole the photons are emitted in the dispersion that
 * the step itself makes, which kernels/maps/synchrotron.h takes for that of a uniform field. */
#define DIPOLE_SLICE_FOCUSING 0.004
#define OTHER_SLICE_FOCUSING 0.5

/* Xsuite radiates at the end of each step, which in n steps gives a relative error of about 1 / (3
 * n). */
enum { XSUITE_DIPOLE_SLICES = 32 };

/* a and b bound the errors of each scheme on a thick lens, for K up to 1. */
static const struct scheme {
  enum sxl_integrator integrator;
  int order, kicks;
  double a, b, c;
} schemes[] = {{INTEGRATOR_UNIFORM, 2, 1, 0.085, 0.09, 3.4},
               {INTEGRATOR_YOSHIDA_4, 4, 3, 3.7e-3, 0.1, 0.8},
               {INTEGRATOR_YOSHIDA_6, 6, 7, 2.6e-5, 6e-3, 0.013},
               {INTEGRATOR_YOSHIDA_8, 8, 15, 2.1e-5, 6e-4, 0.09},
               {INTEGRATOR_TEAPOT, 2, 1, 0.085, 0.09, 3.4}};

/* The focusing and the deflection of a magnet, all without units. */
struct focusing {
  double kicked, whole; /* B and K. */
  double deflection;    /* The angle of the kicks, whose error moves the orbit. */
  double reversal; /* How far a slope can reverse, up to 1; 0 if no kinematic term is sought. */
  bool is_dipole;
};

bool sxl_converges(const struct sxl_element *element) {
  return sxl_choice(element, ATTR_DISCRETISATION) == DISCRETISATION_CONVERGED &&
         (element->type->id != TYPE_Multipole || sxl_number(element, ATTR_ISTHICK) != 0.0);
}

enum sxl_attribute_id sxl_model_attribute(const struct sxl_element *element) {
  return sxl_has_pole_faces(element) ? ATTR_CURVED_MODEL : ATTR_STRAIGHT_MODEL;
}

static double modulus(double re, double im) {
  return sqrt(re * re + im * im);
}

/* The greatest integrated gradient of the kicks, at `offset` from the magnet's axis. */
static double gradient_at(const struct sxl_body *body, double offset) {
  const struct sxl_strengths *kicks = &body->strengths;
  double gradient = fabs(body->curving.weak_focusing) + 2.0 * fabs(body->curving.gradient) * offset;
  double factor = 1.0;
  for (int order = 1; order < kicks->terms; ++order) {
    gradient += factor * modulus(kicks->normal[order], kicks->skew[order]);
    factor *= offset / order;
  }
  return gradient;
}

static bool has_open_model(const struct sxl_element *element) {
  const enum sxl_attribute_id id = sxl_model_attribute(element);
  return sxl_type_has(element->type, id) && sxl_choice(element, id) == MODEL_ADAPTIVE;
}

static struct focusing focusing_of(const struct sxl_element *element,
                                   const struct sxl_discretisation *chosen, double least_kicked) {
  const enum sxl_body_model model = chosen->model;
  struct sxl_body body;
  sxl_split_body(&body, element, model, 1.0, 1.0);
  if (chosen->solves_whole_gradient) {
    sxl_solve_whole_gradient(&body);
  }
  const double length = fabs(body.length);
  const double offset = REFERENCE_OFFSET + modulus(sxl_number(element, ATTR_SHIFT_X),
                                                   sxl_number(element, ATTR_SHIFT_Y));
  const double nested = sxl_nests_dipole(model) ? body.k0 * body.length : 0.0;
  const double dipole = modulus(sxl_normal(&body.strengths, 0) + nested,
                                body.strengths.terms > 0 ? body.strengths.skew[0] : 0.0);
  const double bending = fmax(fabs(body.h), fabs(body.k0)) * length;
  const double turn = fmax(dipole, fabs(body.curving.angle));
  const double kicked = gradient_at(&body, offset) * length + turn * turn;
  struct focusing focusing = {.kicked = fmax(kicked, least_kicked),
                              .deflection = turn,
                              .is_dipole = bending != 0.0 || body.curving.angle != 0.0};
  focusing.whole =
      focusing.kicked + bending * bending + (fabs(body.k1) + body.ks * body.ks) * length * length;
  if (model == MODEL_MAT_KICK_MAT_EXACT && has_open_model(element) && length > 0.0) {
    focusing.reversal = fmin(REVERSING_FOCAL_LENGTH * focusing.whole / length, 1.0);
  }
  return focusing;
}

static double error_of(const struct scheme *scheme, struct focusing focusing, double steps) {
  if (focusing.kicked == 0.0) {
    return 0.0;
  }
  const double per_step = 1.0 / (steps * steps);
  double error = (scheme->a + scheme->b * focusing.kicked / focusing.whole) * per_step *
                 fmax(focusing.kicked, focusing.deflection * focusing.whole);
  for (int order = 2; order < scheme->order; order += 2) {
    error *= focusing.whole * per_step;
  }
  return error;
}

static double kinematic_error_of(const struct scheme *scheme, struct focusing focusing,
                                 double steps) {
  if (focusing.reversal == 0.0) {
    return 0.0;
  }
  const double per_step = focusing.reversal / steps;
  double error = scheme->c * (1.0 + focusing.whole * focusing.whole / 30.0);
  for (int order = 2; order <= scheme->order; order += 2) {
    error *= per_step * per_step * (order > 4 ? focusing.whole : 1.0);
  }
  return error;
}

static bool is_enough(const struct scheme *scheme, struct focusing focusing, double steps) {
  return error_of(scheme, focusing, steps) <= TOLERANCE &&
         kinematic_error_of(scheme, focusing, steps) <= KINEMATIC_TOLERANCE;
}

static double least_steps(struct focusing focusing, enum sxl_sampled_by radiation) {
  if (radiation == NOT_SAMPLED) {
    return 1.0;
  }
  const double most = focusing.is_dipole ? DIPOLE_SLICE_FOCUSING : OTHER_SLICE_FOCUSING;
  const bool coarse = radiation == SAMPLED_BY_XSUITE && focusing.is_dipole;
  return fmax(ceil(sqrt(focusing.whole / most)), coarse ? XSUITE_DIPOLE_SLICES : 1.0);
}

/* The fewest kicks that converge, or more than `most` if those do not. */
static double kicks_for(const struct scheme *scheme, struct focusing focusing, double least,
                        double most) {
  double low = least - 1.0;
  double high = least;
  while (high <= most && !is_enough(scheme, focusing, high)) {
    low = high;
    high *= 2.0;
  }
  while (low < most && high - low > 1.0) {
    const double middle = floor(0.5 * (low + high));
    *(is_enough(scheme, focusing, middle) ? &high : &low) = middle;
  }
  return high * scheme->kicks;
}

static int32_t converge(const struct sxl_element *element, enum sxl_sampled_by radiation,
                        double least_kicked, struct sxl_discretisation *chosen) {
  const struct focusing focusing = focusing_of(element, chosen, least_kicked);
  const double most = sxl_attributes[ATTR_NUM_MULTIPOLE_KICKS].maximum;
  const double least = fmin(least_steps(focusing, radiation), most + 1.0);
  const int named = sxl_choice(element, ATTR_INTEGRATOR);
  double fewest = most + 1.0;
  for (const struct scheme *scheme = schemes; scheme < schemes + SXL_COUNT_OF(schemes); ++scheme) {
    if ((named == INTEGRATOR_ADAPTIVE || named == (int)scheme->integrator) &&
        least * scheme->kicks < fewest) {
      const double kicks = kicks_for(scheme, focusing, least, fewest);
      chosen->integrator = kicks < fewest ? scheme->integrator : chosen->integrator;
      fewest = fmin(kicks, fewest);
    }
  }
  SXL_CHECK(fewest <= most, SXL_ERROR_UNSUPPORTED,
            "its map does not converge in %.0f kicks; check its strengths, or set "
            "num_multipole_kicks",
            most);
  chosen->kicks = (int64_t)fewest;
  return SXL_OK;
}

static enum sxl_body_model model_of(const struct sxl_element *element, double h) {
  const enum sxl_type_id type = element->type->id;
  if (type == TYPE_UniformSolenoid || type == TYPE_Solenoid || type == TYPE_VariableSolenoid) {
    return MODEL_SOLENOID;
  }
  if (type == TYPE_Multipole && sxl_number(element, ATTR_ISTHICK) == 0.0) {
    return MODEL_THIN;
  }
  const bool bends = sxl_has_pole_faces(element);
  int model = sxl_choice(element, sxl_model_attribute(element));
  if (model == MODEL_ADAPTIVE && !bends && sxl_converges(element)) {
    return type == TYPE_Quadrupole ? MODEL_MAT_KICK_MAT_EXACT : MODEL_EXACT_DRIFTS;
  }
  if (model == MODEL_ADAPTIVE && !bends) {
    return type == TYPE_Quadrupole ? MODEL_MAT_KICK_MAT : MODEL_EXPANDED_DRIFTS;
  }
  if (model == MODEL_ADAPTIVE && sxl_chooses_kicks(element)) {
    return MODEL_BEND_KICK_BEND; /* It is exact in the dipole field, and the cheapest that is. */
  }
  model = model == MODEL_ADAPTIVE || model == MODEL_FULL ? MODEL_ROT_KICK_ROT : model;
  const bool rotates = sxl_nests_dipole(model) || sxl_has_polar_flow(model);
  return rotates && fabs(h) < SXL_LEAST_CURVATURE ? MODEL_EXACT_DRIFTS : model;
}

/* Xsuite has a kick for each 1/2000 of a circle, with pi to six digits. */
static int64_t kicks_by_angle(double length, double h) {
  if (fabs(h) < SXL_LEAST_CURVATURE) {
    return 1;
  }
  const double circumference = 2.0 * 3.14159 / fabs(h);
  return (int64_t)fmin(fmax(fabs(length) / circumference / 0.5e-3, 1.0), 1e9);
}

static int32_t discretise(const struct sxl_element *element, double weight,
                          enum sxl_sampled_by radiation, bool stays_open,
                          struct sxl_discretisation *chosen) {
  const double h = sxl_frame_curvature(element);
  const enum sxl_body_model model = model_of(element, h);
  *chosen = (struct sxl_discretisation){
      .model = model,
      .integrator = sxl_choice(element, ATTR_INTEGRATOR),
      .kicks = (int64_t)sxl_number(element, ATTR_NUM_MULTIPOLE_KICKS),
      .solves_whole_gradient = stays_open && element->type->id == TYPE_Quadrupole &&
                               sxl_has_matrix_flow(model) && sxl_chooses_kicks(element)};
  if (sxl_chooses_kicks(element)) {
    SXL_TRY(converge(element, radiation, 0.0, chosen));
  } else if (chosen->integrator == INTEGRATOR_ADAPTIVE) {
    chosen->integrator =
        sxl_type_has(element->type, ATTR_ANGLE) ? INTEGRATOR_YOSHIDA_6 : INTEGRATOR_UNIFORM;
  }
  chosen->kicks = chosen->kicks > 0 ? sxl_share_of_kicks((double)chosen->kicks, weight)
                                    : kicks_by_angle(weight * sxl_field_length(element), h);
  return SXL_OK;
}

int32_t sxl_discretise(const struct sxl_element *element, double weight,
                       enum sxl_sampled_by radiation, struct sxl_discretisation *chosen) {
  return discretise(element, weight, radiation, true, chosen);
}

int32_t sxl_fix_model(struct sxl_element *element) {
  const bool differs =
      sxl_converges(element) && has_open_model(element) && !sxl_has_pole_faces(element);
  return differs ? sxl_element_set_number(element, ATTR_STRAIGHT_MODEL, model_of(element, 0.0))
                 : SXL_OK;
}

static int32_t fix(struct sxl_element *element, struct sxl_discretisation chosen) {
  if (has_open_model(element)) {
    SXL_TRY(sxl_element_set_number(element, sxl_model_attribute(element), chosen.model));
  }
  SXL_TRY(sxl_element_set_number(element, ATTR_INTEGRATOR, chosen.integrator));
  return sxl_element_set_number(element, ATTR_NUM_MULTIPOLE_KICKS, (double)chosen.kicks);
}

int32_t sxl_fix_discretisation(struct sxl_element *element, enum sxl_sampled_by radiation) {
  struct sxl_discretisation chosen;
  SXL_TRY(sxl_element_prefix_error(element, discretise(element, 1.0, radiation, false, &chosen)));
  return fix(element, chosen);
}

int32_t sxl_fix_for_weak_fields(struct sxl_element *element, enum sxl_sampled_by radiation) {
  struct sxl_discretisation chosen = {.model = model_of(element, sxl_frame_curvature(element))};
  SXL_TRY(
      sxl_element_prefix_error(element, converge(element, radiation, PROBING_FOCUSING, &chosen)));
  return fix(element, chosen);
}

int32_t sxl_fix_at_peak(struct sxl_element *element, enum sxl_sampled_by radiation,
                        int64_t last_turn) {
  enum { FEW_KICKS = 60 };
  struct sxl_discretisation needed;
  const bool is_final =
      last_turn <= SXL_NEAR_TURN ||
      (discretise(element, 1.0, radiation, false, &needed) == SXL_OK && needed.kicks <= FEW_KICKS);
  return is_final ? sxl_fix_discretisation(element, radiation) : SXL_OK;
}
