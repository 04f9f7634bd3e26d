/* Xsuite's rules look at the bending angle alone. Ours bound the error of the linear map, which for
 * a scheme of order p, in n steps, is
 *
 *   (a + b B / K) B K^(p/2 - 1) / n^p.
 *
 * Here B is the focusing in the kicks and K that in the whole magnet, each times the length
 * squared. A ring's tunes are off by about this error times its natural chromaticity. */
#include "compiler/elements/discretisation.h"

#include "base/memory.h"
#include "compiler/elements/body_split.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/magnet_fields.h"
#include "lattice/geometry.h"

#include <math.h>

/* This error holds the tunes to 1e-6 up to a natural chromaticity of some hundreds. */
#define TOLERANCE 2e-9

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
  double a, b;
} schemes[] = {{INTEGRATOR_UNIFORM, 2, 1, 0.085, 0.09},
               {INTEGRATOR_YOSHIDA_4, 4, 3, 3.7e-3, 0.1},
               {INTEGRATOR_YOSHIDA_6, 6, 7, 2.6e-5, 6e-3},
               {INTEGRATOR_YOSHIDA_8, 8, 15, 2.1e-5, 6e-4},
               {INTEGRATOR_TEAPOT, 2, 1, 0.085, 0.09}};

/* The focusing and the deflection of a magnet, all without units. */
struct focusing {
  double kicked, whole; /* B and K. */
  double deflection;    /* The angle of the kicks, whose error moves the orbit. */
  bool is_dipole;
};

bool sxl_converges(const struct sxl_element *element) {
  return sxl_choice(element, ATTR_DISCRETISATION) == DISCRETISATION_CONVERGED &&
         (element->type->id != TYPE_Multipole || sxl_number(element, ATTR_ISTHICK) != 0.0);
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

static struct focusing focusing_of(const struct sxl_element *element, enum sxl_body_model model) {
  struct sxl_body body;
  sxl_split_body(&body, element, model, 1.0, 1.0);
  const double length = fabs(body.length);
  const double offset = REFERENCE_OFFSET + modulus(sxl_number(element, ATTR_SHIFT_X),
                                                   sxl_number(element, ATTR_SHIFT_Y));
  const double nested = sxl_nests_dipole(model) ? body.k0 * body.length : 0.0;
  const double dipole = modulus(sxl_normal(&body.strengths, 0) + nested,
                                body.strengths.terms > 0 ? body.strengths.skew[0] : 0.0);
  const double bending = fmax(fabs(body.h), fabs(body.k0)) * length;
  const double turn = fmax(dipole, fabs(body.curving.angle));
  struct focusing focusing = {.kicked = gradient_at(&body, offset) * length + turn * turn,
                              .deflection = turn,
                              .is_dipole = bending != 0.0 || body.curving.angle != 0.0};
  focusing.whole =
      focusing.kicked + bending * bending + (fabs(body.k1) + body.ks * body.ks) * length * length;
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
  while (high <= most && !(error_of(scheme, focusing, high) <= TOLERANCE)) {
    low = high;
    high *= 2.0;
  }
  while (low < most && high - low > 1.0) {
    const double middle = floor(0.5 * (low + high));
    *(error_of(scheme, focusing, middle) <= TOLERANCE ? &high : &low) = middle;
  }
  return high * scheme->kicks;
}

static int32_t converge(const struct sxl_element *element, enum sxl_sampled_by radiation,
                        struct sxl_discretisation *chosen) {
  const struct focusing focusing = focusing_of(element, chosen->model);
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
  int model = sxl_choice(element, bends ? ATTR_CURVED_MODEL : ATTR_STRAIGHT_MODEL);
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

int32_t sxl_discretise(const struct sxl_element *element, double weight,
                       enum sxl_sampled_by radiation, struct sxl_discretisation *chosen) {
  const double h = sxl_frame_curvature(element);
  *chosen = (struct sxl_discretisation){model_of(element, h), sxl_choice(element, ATTR_INTEGRATOR),
                                        (int64_t)sxl_number(element, ATTR_NUM_MULTIPOLE_KICKS)};
  if (sxl_chooses_kicks(element)) {
    SXL_TRY(converge(element, radiation, chosen));
  } else if (chosen->integrator == INTEGRATOR_ADAPTIVE) {
    chosen->integrator =
        sxl_type_has(element->type, ATTR_ANGLE) ? INTEGRATOR_YOSHIDA_6 : INTEGRATOR_UNIFORM;
  }
  chosen->kicks = chosen->kicks > 0 ? sxl_share_of_kicks((double)chosen->kicks, weight)
                                    : kicks_by_angle(weight * sxl_field_length(element), h);
  return SXL_OK;
}

int32_t sxl_fix_discretisation(struct sxl_element *element, enum sxl_sampled_by radiation) {
  struct sxl_discretisation chosen;
  SXL_TRY(sxl_element_prefix_error(element, sxl_discretise(element, 1.0, radiation, &chosen)));
  if (sxl_type_has(element->type, ATTR_CURVED_MODEL) &&
      sxl_choice(element, ATTR_CURVED_MODEL) == MODEL_ADAPTIVE) {
    SXL_TRY(sxl_element_set_number(element, ATTR_CURVED_MODEL, chosen.model));
  }
  SXL_TRY(sxl_element_set_number(element, ATTR_INTEGRATOR, chosen.integrator));
  return sxl_element_set_number(element, ATTR_NUM_MULTIPOLE_KICKS, (double)chosen.kicks);
}

int32_t sxl_fix_at_peak(struct sxl_element *element, enum sxl_sampled_by radiation,
                        int64_t last_turn) {
  enum { FEW_KICKS = 60 };
  struct sxl_discretisation needed;
  const bool is_final =
      last_turn <= SXL_NEAR_TURN ||
      (sxl_discretise(element, 1.0, radiation, &needed) == SXL_OK && needed.kicks <= FEW_KICKS);
  return is_final ? sxl_fix_discretisation(element, radiation) : SXL_OK;
}
