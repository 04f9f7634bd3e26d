/* The values that a normal form gives, their names, and which of them a map fixes. */
#ifndef SXL_TAYLOR_NORMAL_FORM_RESULTS_H
#define SXL_TAYLOR_NORMAL_FORM_RESULTS_H

#include "taylor/normal_form/normalization.h"

enum sxl_result_kind { RESULT_TUNE, RESULT_SLIP, RESULT_F, RESULT_H };

/* PART_WHOLE is a real value, or a complex one whose name asks for no part. */
enum sxl_part { PART_WHOLE, PART_REAL, PART_IMAGINARY, PART_MODULUS };

struct sxl_result {
  enum sxl_result_kind kind;
  int which; /* The plane of a tune, or an enum sxl_slip. */
  /* The powers of the monomial in the resonance basis, with two equal ones for an action. */
  int powers[SXL_PHASE_SPACE];
  int delta; /* The power of delta. */
  enum sxl_part part;
  bool is_derivative; /* Otherwise it is a Taylor coefficient. */
};

static inline bool sxl_is_driving_term(const struct sxl_result *result) {
  return result->kind == RESULT_F || result->kind == RESULT_H;
}

/* The least order of a map that fixes the result. */
int sxl_order_of_result(const struct sxl_result *result);

/* Whether only a form in 6-D has the result. One with a power of delta, or a slip, needs 4-D. */
bool sxl_needs_third_plane(const struct sxl_result *result);

/* Fails, with the reason, unless the form fixes the result's value. */
int32_t sxl_check_result(const struct sxl_normalization *form, const struct sxl_result *result,
                         const char *name);

/* Gives the result as a coefficient, whose terms are NaN where the form does not fix them. A
 * driving term is read from `spectrum`, which is the form's `f` or `h`, or that of another place.
 * A part comes as the real part. */
void sxl_read_result(const struct sxl_normalization *form, const struct sxl_result *result,
                     const struct sxl_complex *spectrum, struct sxl_complex *out);

#endif
