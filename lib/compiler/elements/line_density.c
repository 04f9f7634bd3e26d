/* Longitudinal profiles of a beam: the q-Gaussian, and tables. */
#include "compiler/elements/gaussian_beams.h"
#include "kernels/maps/space_charge.h"

/* Gamma(x) / Gamma(x + 1/2), by recurrence and then Stirling's series. */
static double gamma_ratio(double x) {
  double ratio = 1.0;
  while (x < 30.0) {
    ratio *= (x + 0.5) / x;
    x += 1.0;
  }
  static const double series[] = {-17.0 / 14336.0, 1.0 / 640.0, -1.0 / 192.0, 1.0 / 8.0};
  return ratio * sxl_exp(POLYNOMIAL(1.0 / (x * x), series) / x) / sqrt(x);
}

struct sxl_bunch_shape sxl_bunch_shape_of(double q) {
  const double power = 1.0 / fabs(1.0 - q);
  struct sxl_bunch_shape shape = {5.0 - 3.0 * q, sqrt(2.0 * HALF_PI)};
  if (q != 1.0) {
    shape.norm *= sqrt(power) * gamma_ratio(q < 1.0 ? power + 1.0 : power - 0.5);
  }
  return shape;
}

double sxl_bunch_reach(double sigma, double q) {
  return q < 1.0 ? sqrt(1.0 / (1.0 - q) / bunch_decay(sigma, sxl_bunch_shape_of(q))) : INFINITY;
}

static int32_t measure(const struct sxl_element *table, int64_t *count) {
  const struct sxl_array zeta = sxl_array(table, ATTR_DENSITY_ZETA);
  const int64_t values = sxl_array(table, ATTR_DENSITY).count;
  SXL_CHECK(zeta.count >= 2 && values == zeta.count, SXL_ERROR_ARGUMENT,
            "zeta has %" PRId64 " entries and density has %" PRId64
            ", but they need the same number, and at least 2",
            zeta.count, values);
  for (int64_t i = 1; i < zeta.count; ++i) {
    SXL_CHECK(zeta.values[i] > zeta.values[i - 1], SXL_ERROR_ARGUMENT,
              "zeta must be sorted and increasing, but zeta[%" PRId64 "] is %g, after %g", i,
              zeta.values[i], zeta.values[i - 1]);
  }
  *count = DENSITY_HEAD + DENSITY_PIECE_WORDS * (zeta.count - 1);
  return SXL_OK;
}

struct piece {
  double start, cubic, square, linear, constant;
};

_Static_assert(sizeof(struct piece) == DENSITY_PIECE_WORDS * sizeof(double), "as kernels read it");

/* Makes the natural spline of straight pieces. Its tridiagonal system is solved in place, with
 * `cubic` holding each row's upper entry until the back substitution. */
static void bend_pieces(struct piece *pieces, const double *zeta, int64_t count) {
  for (int64_t i = 1; i < count; ++i) {
    const double left = zeta[i] - zeta[i - 1];
    const double right = zeta[i + 1] - zeta[i];
    const double pivot = 2.0 * (left + right) - left * pieces[i - 1].cubic;
    pieces[i].cubic = right / pivot;
    pieces[i].square =
        (3.0 * (pieces[i].linear - pieces[i - 1].linear) - left * pieces[i - 1].square) / pivot;
  }
  double next = 0.0;
  for (int64_t i = count; i-- > 0;) {
    const double step = zeta[i + 1] - zeta[i];
    pieces[i].square -= pieces[i].cubic * next;
    pieces[i].cubic = (next - pieces[i].square) / (3.0 * step);
    pieces[i].linear -= step * (next + 2.0 * pieces[i].square) / 3.0;
    next = pieces[i].square;
  }
}

static int32_t fill(const struct sxl_element *table, double *numbers) {
  const double *zeta = sxl_array(table, ATTR_DENSITY_ZETA).values;
  const double *density = sxl_array(table, ATTR_DENSITY).values;
  const int64_t count = sxl_array(table, ATTR_DENSITY).count - 1;
  const double step = (zeta[count] - zeta[0]) / (double)count;
  struct piece *pieces = (struct piece *)(numbers + DENSITY_HEAD);
  bool even = isfinite(step) && isfinite(1.0 / step);
  for (int64_t i = 0; i < count; ++i) {
    const double slope = (density[i + 1] - density[i]) / (zeta[i + 1] - zeta[i]);
    SXL_CHECK(isfinite(slope), SXL_ERROR_ARGUMENT, "the slope after zeta[%" PRId64 "] overflows",
              i);
    pieces[i] = (struct piece){zeta[i], 0.0, 0.0, slope, density[i]};
    even = even && fabs(zeta[i] - (zeta[0] + (double)i * step)) <= 1e-12 * step;
  }
  if (sxl_choice(table, ATTR_DENSITY_INTERPOLATION) == DENSITY_CUBIC) {
    bend_pieces(pieces, zeta, count);
  }
  numbers[DENSITY_PIECES] = (double)count;
  numbers[DENSITY_END] = zeta[count];
  numbers[DENSITY_INVERSE_STEP] = even ? 1.0 / step : 0.0;
  return SXL_OK;
}

const struct sxl_table_format sxl_line_density_format = {measure, fill};
