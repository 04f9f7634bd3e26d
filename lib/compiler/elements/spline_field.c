/* A SplineBoris. Its field is the gradient of a potential, sum phi_j(x, s) y^j. The attributes give
 * the midplane: phi_1 is By there, and phi_0 has Bx and Bs for its derivatives. Laplace's equation
 * gives the rest,
 *
 *   (j + 1) (j + 2) phi_(j+2) = -(d^2/dx^2 + d^2/ds^2) phi_j,
 *
 * and the series ends, since all are polynomials. */
#include "compiler/elements/insertion_devices.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/radiation.h"
#include "kernels/maps/varying_fields.h"

/* The numbers of powers in the potential, where t = s / length. */
enum {
  T_POWERS = SXL_SPLINE_VALUES + 1,
  X_POWERS = SXL_SPLINE_ORDERS + 1,
  Y_POWERS = SXL_SPLINE_ORDERS + SXL_SPLINE_VALUES
};

/* The coefficient of y^j x^i t^k is at[j][i][k]. */
struct potential {
  double at[Y_POWERS][X_POWERS][T_POWERS];
};

/* Each quartic in t has 1 for one of these and 0 for the others: the value and the slope at t = 0,
 * those at t = 1, and the mean. */
static const double basis[SXL_SPLINE_VALUES][SXL_SPLINE_VALUES] = {{1, 0, -18, 32, -15},
                                                                   {0, 1, -4.5, 6, -2.5},
                                                                   {0, 0, -12, 28, -15},
                                                                   {0, 0, 1.5, -4, 2.5},
                                                                   {0, 0, 30, -60, 30}};

/* The coefficient of t^power, in the quartic of one order. */
static double coefficient_of(struct sxl_array splines, int order, int power, double length) {
  double sum = 0.0;
  for (int i = 0; i < SXL_SPLINE_VALUES; ++i) {
    const double value = sxl_entry(splines, (int64_t)order * SXL_SPLINE_VALUES + i);
    sum += basis[i][power] * (i % 2 == 1 ? value * length : value);
  }
  return sum;
}

double sxl_spline_squared_field(const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_SPLINE_LENGTH);
  const double scale = sxl_number(element, ATTR_SCALE_B);
  double mean = 0.0;
  for (int plane = 0; plane < 2; ++plane) {
    const struct sxl_array field = sxl_array(element, plane == 0 ? ATTR_SPLINE_BX : ATTR_SPLINE_BY);
    for (int i = 0; i < SXL_SPLINE_VALUES; ++i) {
      for (int j = 0; j < SXL_SPLINE_VALUES; ++j) {
        mean +=
            coefficient_of(field, 0, i, length) * coefficient_of(field, 0, j, length) / (i + j + 1);
      }
    }
  }
  return scale * scale * mean * length;
}

struct sxl_axis_field sxl_spline_field(const struct sxl_element *element, double s) {
  const double length = sxl_number(element, ATTR_SPLINE_LENGTH);
  struct sxl_axis_field field = {0};
  for (int plane = 0; plane < 2; ++plane) {
    const struct sxl_array given = sxl_array(element, plane == 0 ? ATTR_SPLINE_BY : ATTR_SPLINE_BX);
    double factor = (plane == 0 ? 1.0 : -1.0) * sxl_number(element, ATTR_SCALE_B);
    for (int power = 0; power < SXL_SPLINE_VALUES; ++power) {
      const double term = factor * coefficient_of(given, 0, power, length);
      field.curvature[plane] += term;
      field.potential[plane] += term * s / (power + 1);
      factor *= s / length;
    }
  }
  return field;
}

static void set_midplane(struct potential *phi, const struct sxl_element *element, double length) {
  const struct sxl_array bs = sxl_array(element, ATTR_SPLINE_BS);
  const struct sxl_array bx = sxl_array(element, ATTR_SPLINE_BX);
  const struct sxl_array by = sxl_array(element, ATTR_SPLINE_BY);
  for (int k = 0; k < SXL_SPLINE_VALUES; ++k) {
    phi->at[0][0][k + 1] = coefficient_of(bs, 0, k, length) * length / (k + 1);
    for (int n = 0; n < SXL_SPLINE_ORDERS; ++n) {
      phi->at[0][n + 1][k] = coefficient_of(bx, n, k, length) / sxl_factorial(n + 1);
      phi->at[1][n][k] = coefficient_of(by, n, k, length) / sxl_factorial(n);
    }
  }
}

static void continue_from_midplane(struct potential *phi, double length) {
  for (int j = 0; j + 2 < Y_POWERS; ++j) {
    for (int i = 0; i < X_POWERS; ++i) {
      for (int k = 0; k < T_POWERS; ++k) {
        const double by_x = i + 2 < X_POWERS ? (i + 1) * (i + 2) * phi->at[j][i + 2][k] : 0.0;
        const double by_t = k + 2 < T_POWERS ? (k + 1) * (k + 2) * phi->at[j][i][k + 2] : 0.0;
        phi->at[j + 2][i][k] = -(by_x + by_t / (length * length)) / ((j + 1) * (j + 2));
      }
    }
  }
}

/* The gradient of the potential. Row j has terms[j] powers of x, and rows beyond `rows` are 0. */
struct field {
  double at[Y_POWERS][X_POWERS][FIELD_TERM_WORDS][T_POWERS];
  int terms[Y_POWERS], rows;
};

static void differentiate(struct field *field, const struct potential *phi, double length) {
  for (int j = 0; j < Y_POWERS; ++j) {
    for (int i = 0; i < X_POWERS; ++i) {
      for (int k = 0; k < T_POWERS; ++k) {
        const double bx = i + 1 < X_POWERS ? (i + 1) * phi->at[j][i + 1][k] : 0.0;
        const double by = j + 1 < Y_POWERS ? (j + 1) * phi->at[j + 1][i][k] : 0.0;
        const double bs = k + 1 < T_POWERS ? (k + 1) * phi->at[j][i][k + 1] / length : 0.0;
        field->at[j][i][FIELD_TERM_X][k] = bx;
        field->at[j][i][FIELD_TERM_Y][k] = by;
        field->at[j][i][FIELD_TERM_S][k] = bs;
        if (bx != 0.0 || by != 0.0 || bs != 0.0) {
          field->terms[j] = i + 1;
          field->rows = j + 1;
        }
      }
    }
  }
}

/* Writes the field at t as the kernel reads it, and returns the number of operands. */
static int write_field(double *operands, const struct field *field, double t) {
  int count = 0;
  for (int j = field->rows - 1; j >= 0; --j) {
    operands[count++] = field->terms[j];
    for (int i = field->terms[j] - 1; i >= 0; --i) {
      for (int axis = 0; axis < FIELD_TERM_WORDS; ++axis) {
        double value = 0.0;
        for (int k = T_POWERS - 1; k >= 0; --k) {
          value = value * t + field->at[j][i][axis][k];
        }
        operands[count++] = value;
      }
    }
  }
  return count;
}

enum {
  MOST_OPERANDS = BORIS_TERMS + 2 * SXL_MAX_TERMS + Y_POWERS * (1 + X_POWERS * FIELD_TERM_WORDS)
};
_Static_assert(MOST_OPERANDS + 3 < SXL_RUN_WORDS, "a kick must fit in a run");

int32_t sxl_lower_spline_field(struct sxl_emitter *out, const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_SPLINE_LENGTH);
  struct potential phi = {0};
  set_midplane(&phi, element, length);
  continue_from_midplane(&phi, length);
  struct field field = {0};
  differentiate(&field, &phi, length);
  struct sxl_strengths multipoles;
  multipoles.terms = 0;
  sxl_add_strengths(&multipoles, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL), 1.0);
  if (field.rows == 0 && multipoles.terms == 0) {
    sxl_emit_drift(out, OP_EXACT_DRIFT, length);
    return SXL_OK;
  }

  static const struct sxl_radiator slices = {.form = FORM_GIVEN, .energy_factor = 1.0};
  const struct sxl_radiator *radiator = sxl_begin_radiation(out, &slices);
  const int64_t steps = (int64_t)sxl_number(element, ATTR_SPLINE_STEPS);
  const double step = length / (double)steps;
  const int orders = multipoles.terms > 0 ? multipoles.terms : 1;
  double words[MOST_OPERANDS] = {[BORIS_HALF_STEP] = 0.5 * step,
                                 [BORIS_SCALE] = SPEED_OF_LIGHT * sxl_number(element, ATTR_SCALE_B),
                                 [BORIS_RADIATES] = radiator != NULL,
                                 [BORIS_ORDERS] = orders};
  sxl_write_polynomial(words + BORIS_TERMS, &multipoles, 1.0 / length);
  const int start = BORIS_TERMS + 2 * orders;
  for (int64_t i = 0; i < steps && out->status == SXL_OK; ++i) {
    const int count = start + write_field(words + start, &field, ((double)i + 0.5) / (double)steps);
    sxl_emit_drift(out, OP_EXACT_DRIFT, 0.5 * step);
    sxl_emit(out, OP_BORIS_KICK, count, (struct sxl_operands){words, count});
    sxl_emit_drift(out, OP_EXACT_DRIFT, 0.5 * step);
    sxl_emit_radiation(out, radiator, step);
  }
  out->deflection = INFINITY; /* It depends on the particles' reference, which is not known here. */
  return SXL_OK;
}
