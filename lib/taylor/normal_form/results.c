#include "taylor/normal_form/results.h"

#include "base/factorial.h"
#include "kernels/math/maths.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

static int amplitude_degree(const struct sxl_result *result) {
  int degree = 0;
  for (int i = 0; i < N; ++i) {
    degree += result->powers[i];
  }
  return degree;
}

int sxl_order_of_result(const struct sxl_result *result) {
  const int degree = amplitude_degree(result) + result->delta;
  return result->kind == RESULT_SLIP ? degree : degree + (result->kind == RESULT_TUNE ? 1 : -1);
}

bool sxl_needs_third_plane(const struct sxl_result *result) {
  return result->powers[FIELD_ZETA] + result->powers[FIELD_DELTA] > 0 ||
         (result->kind == RESULT_TUNE && result->which == PLANE_ZETA);
}

static bool suits_planes(const struct sxl_basis *basis, const struct sxl_result *result) {
  return basis->planes == SXL_PLANES ? result->delta == 0 && result->kind != RESULT_SLIP
                                     : !sxl_needs_third_plane(result);
}

/* Whether a resonance on which the tunes lie makes the result infinite, and which. A term of degree
 * d changes the other driving terms from the next degree on, and the tunes through its square. */
static bool is_blocked(const struct sxl_normalization *form, const struct sxl_result *result,
                       struct sxl_harmonic *harmonic) {
  const struct sxl_resonances *resonances = &form->resonances;
  const int order = sxl_order_of_result(result);
  const struct sxl_obstacle *obstacle =
      order - result->delta <= 1 ? &resonances->linear : &resonances->any;
  *harmonic = obstacle->harmonic;
  if (obstacle->degree == 0 || result->kind == RESULT_H) {
    return false;
  }
  if (result->kind != RESULT_F) {
    return order > 2 * obstacle->degree - 2;
  }
  if (order != obstacle->degree) {
    return order > obstacle->degree;
  }
  for (int i = 0; i < N; i += 2) {
    harmonic->of[i / 2] = result->powers[i] - result->powers[i + 1];
  }
  return sxl_is_noted(resonances, *harmonic) &&
         TWO_PI * sxl_distance_of(resonances, *harmonic) < SXL_LEAST_DENOMINATOR;
}

int32_t sxl_check_result(const struct sxl_normalization *form, const struct sxl_result *result,
                         const char *name) {
  SXL_CHECK(suits_planes(&form->basis, result), SXL_ERROR_ARGUMENT,
            form->basis.planes == SXL_PLANES
                ? "%s needs optics in 4-D, where delta is a constant"
                : "%s needs optics in 6-D, with the synchrotron motion",
            name);
  struct sxl_harmonic harmonic;
  if (is_blocked(form, result, &harmonic)) {
    const struct sxl_resonance_name resonance = sxl_name_resonance(&form->resonances, harmonic);
    return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                    "%s has no finite value, since the fractional tunes lie on the resonance %s",
                    name, resonance.text);
  }
  return SXL_OK;
}

static int32_t monomial_of(const struct sxl_basis *basis, int *powers, int delta) {
  if (basis->planes < SXL_PLANES) {
    powers[SXL_DELTA_VARIABLE] = delta;
  }
  return sxl_monomial_number(&basis->algebra.coordinates, powers);
}

/* A function F has the field du/dt = -2i dF/dv, with v the conjugate of u. Each component, and its
 * conjugate, gives the term once. Their mean, weighted by the powers, is the part of the field that
 * is Hamiltonian. */
static void read_driving_term(const struct sxl_basis *basis, const struct sxl_result *result,
                              const struct sxl_complex *spectrum, struct sxl_complex *out) {
  const double weight = 0.5 / amplitude_degree(result);
  for (int i = 0; i < 2 * basis->planes; ++i) {
    if (result->powers[i] == 0) {
      continue;
    }
    const int swap = i % 2;
    int powers[N];
    for (int j = 0; j < N; ++j) {
      powers[j ^ swap] = result->powers[j] - (j == i);
    }
    const struct sxl_complex *term =
        spectrum + sxl_spectrum_index(basis, i / 2, monomial_of(basis, powers, result->delta));
    /* The powers of h count u first, which conjugates each term. */
    const double sign = (swap != 0) != (result->kind == RESULT_H) ? -1.0 : 1.0;
    for (int32_t k = 0; k < basis->knobs->count; ++k) {
      out[k].re -= weight * term[k].im;
      out[k].im += sign * weight * term[k].re;
    }
  }
}

/* |u|^2 is twice the action. */
static double scale_of(const struct sxl_result *result) {
  double scale = result->is_derivative ? sxl_factorial(result->delta) : 1.0;
  for (int i = 0; i < N; i += 2) {
    for (int power = 1; power <= result->powers[i]; ++power) {
      scale *= result->is_derivative ? 2.0 * power : 2.0;
    }
  }
  return scale;
}

static void read_tune(const struct sxl_normalization *form, const struct sxl_result *result,
                      struct sxl_complex *out) {
  const struct sxl_basis *basis = &form->basis;
  const int plane = result->which;
  const double tune = form->resonances.tunes[plane];
  const bool is_linear = sxl_order_of_result(result) == 1;
  if (is_linear) {
    sxl_coefficient_log(basis->knobs, out,
                        form->linear.eigenvalues + (int64_t)plane * basis->knobs->count);
  } else {
    int powers[N];
    memcpy(powers, result->powers, sizeof powers);
    ++powers[2 * plane + 1];
    const int32_t monomial = monomial_of(basis, powers, result->delta);
    sxl_coefficient_copy(basis->knobs, out,
                         form->shifts + sxl_spectrum_index(basis, plane, monomial));
  }
  const double scale = (tune < 0.0 ? -1.0 : 1.0) * scale_of(result) / TWO_PI;
  for (int32_t k = 0; k < basis->knobs->count; ++k) {
    out[k] = (struct sxl_complex){scale * out[k].im, 0.0};
  }
  out[0].re = is_linear ? fabs(tune) : out[0].re;
}

static void read_slip(const struct sxl_normalization *form, const struct sxl_result *result,
                      struct sxl_complex *out) {
  const struct sxl_basis *basis = &form->basis;
  int powers[N];
  memcpy(powers, result->powers, sizeof powers);
  const struct sxl_complex *term =
      form->slips +
      sxl_spectrum_index(basis, result->which, monomial_of(basis, powers, result->delta));
  for (int32_t k = 0; k < basis->knobs->count; ++k) {
    out[k].re = form->start.length != 0.0 ? scale_of(result) * term[k].re : NAN;
  }
}

/* A modulus of 0 has no derivative. It gets 0, the mean over all directions. */
static void take_part(const struct sxl_normalization *form, enum sxl_part part,
                      struct sxl_complex *out) {
  const struct sxl_monomials *knobs = form->basis.knobs;
  if (part == PART_MODULUS && sxl_complex_square(out[0]) == 0.0) {
    sxl_coefficient_clear(knobs, out);
  } else if (part == PART_MODULUS) {
    sxl_coefficient_copy(knobs, form->spare, out);
    sxl_coefficient_conjugate(knobs, form->spare);
    sxl_coefficient_multiply(knobs, out, form->spare);
    sxl_coefficient_root(knobs, out);
  }
  for (int32_t k = 0; part != PART_WHOLE && k < knobs->count; ++k) {
    out[k] = (struct sxl_complex){part == PART_IMAGINARY ? out[k].im : out[k].re, 0.0};
  }
}

void sxl_read_result(const struct sxl_normalization *form, const struct sxl_result *result,
                     const struct sxl_complex *spectrum, struct sxl_complex *out) {
  const struct sxl_basis *basis = &form->basis;
  struct sxl_harmonic harmonic;
  const int spare_orders = suits_planes(basis, result) && !is_blocked(form, result, &harmonic)
                               ? basis->order - sxl_order_of_result(result)
                               : -1;
  sxl_coefficient_clear(basis->knobs, out);
  if (spare_orders >= 0 && sxl_is_driving_term(result)) {
    read_driving_term(basis, result, spectrum, out);
    take_part(form, result->part, out);
  } else if (spare_orders >= 0) {
    (result->kind == RESULT_TUNE ? read_tune : read_slip)(form, result, out);
  }
  for (int32_t k = 0; k < basis->knobs->count; ++k) {
    if (form->spent_orders[k] > spare_orders) {
      out[k] = (struct sxl_complex){NAN, NAN};
    }
  }
}
