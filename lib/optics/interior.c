/* With S(s) the solution of x'' = -k x that starts at 0 with the slope 1, a trajectory between two
 * ends is
 *
 *   x(s) = (x(0) S(L - s) + x(L) S(s)) / S(L).
 *
 * That needs no angle at either end, so the kicks of the edges do not enter. */
#include "optics/interior.h"

#include "kernels/math/maths.h"

/* The table holds the values at each eighth of an element. Maxima are sought in finer steps. */
enum { PARTS = 8, STEPS_PER_RADIAN = 128, MOST_STEPS = 65536 };

/* The body is not uniform if its ends disagree with S(L) by more than this fraction. */
#define MOST_MISMATCH 0.05

struct body {
  double length, k, h;
  double beta[2], dispersion[2];
  double cos; /* cos(phase advance). */
  bool is_uniform;
};

static double sine_like(double k, double s) {
  const double square = k * s * s;
  if (fabs(square) < 1e-4) {
    return s * (1.0 - square / 6.0 * (1.0 - square / 20.0));
  }
  const double angle = sqrt(fabs(square));
  return s / angle * (k > 0.0 ? sxl_phasor(angle).sin : 0.5 * (sxl_exp(angle) - sxl_exp(-angle)));
}

struct values {
  double beta, dispersion;
};

static struct values values_at(const struct body *body, double part) {
  if (!body->is_uniform) {
    return (struct values){(1.0 - part) * body->beta[0] + part * body->beta[1],
                           (1.0 - part) * body->dispersion[0] + part * body->dispersion[1]};
  }
  const double k = body->k;
  const double s = part * body->length;
  const double whole = sine_like(k, body->length);
  const double first = sine_like(k, body->length - s) / whole;
  const double last = sine_like(k, s) / whole;
  /* The solution of D'' + k D = h that is 0 at both ends, in a form that holds for k = 0. */
  const double driven = -4.0 * body->h * sine_like(k, 0.5 * s) *
                        sine_like(k, 0.5 * (body->length - s)) * sine_like(k, 0.5 * body->length) /
                        whole;
  const double shared = 2.0 * sqrt(body->beta[0] * body->beta[1]) * body->cos;
  return (struct values){body->beta[0] * first * first + body->beta[1] * last * last +
                             shared * first * last,
                         body->dispersion[0] * first + body->dispersion[1] * last + driven};
}

static struct body body_at(const struct sxl_rows *rows, int64_t row, int plane) {
  const int64_t next = row + 1 < rows->count ? row + 1 : row;
  struct body body = {0};
  for (int end = 0; end < 2; ++end) {
    const struct sxl_matrix *normalizer = sxl_normalizer_in(rows, end == 0 ? row : next);
    body.beta[end] = sxl_beta_of(sxl_get_block(normalizer, plane, plane));
    body.dispersion[end] = sxl_dispersion_of(normalizer, plane).b;
  }
  const struct sxl_linear_body *fields =
      next > row ? &rows->bodies->at[sxl_place_at(rows, row)] : NULL;
  if (fields == NULL || fields->length == 0.0) {
    return body;
  }
  const double momentum = 1.0 + rows->orbit[FIELD_DELTA][row];
  const struct phasor advance =
      sxl_phasor_of_cycles(rows->phases[plane][next] - rows->phases[plane][row]);
  body.length = fields->length;
  body.k = fields->focusing[plane] / momentum;
  body.h = fields->curvature[plane];
  body.cos = advance.cos;
  const double whole = sine_like(body.k, body.length);
  const double found = momentum * sqrt(body.beta[0] * body.beta[1]) * advance.sin;
  body.is_uniform = fabs(found - whole) < MOST_MISMATCH * fabs(whole);
  return body;
}

static void raise_to(struct values *greatest, struct values values) {
  greatest->beta = fmax(greatest->beta, values.beta);
  if (fabs(values.dispersion) > fabs(greatest->dispersion)) {
    greatest->dispersion = values.dispersion;
  }
}

static void seek_greatest(const struct body *body, struct values *greatest) {
  raise_to(greatest, (struct values){body->beta[0], body->dispersion[0]});
  /* Only focusing or bending can make a peak. */
  if (body->is_uniform && (body->k > 0.0 || body->h != 0.0)) {
    const double angle = sqrt(fabs(body->k)) * fabs(body->length);
    const int steps = (int)fmin(PARTS + STEPS_PER_RADIAN * angle, MOST_STEPS);
    for (int step = 1; step < steps; ++step) {
      raise_to(greatest, values_at(body, (double)step / steps));
    }
  }
}

static int32_t fill_samples(const void *source, int64_t plane, void *const *values) {
  const struct sxl_rows *rows = source;
  double *betas = values[0];
  double *dispersions = values[1];
  for (int64_t row = 0; row < rows->count; ++row) {
    const struct body body = body_at(rows, row, (int)plane);
    for (int part = 1; part < PARTS; ++part) {
      const struct values sample = values_at(&body, (double)part / PARTS);
      *betas++ = sample.beta;
      *dispersions++ = sample.dispersion;
    }
  }
  return SXL_OK;
}

static int32_t fill_greatest(const void *source, int64_t plane, void *const *values) {
  const struct sxl_rows *rows = source;
  struct values greatest = {0};
  for (int64_t row = 0; row < rows->count; ++row) {
    const struct body body = body_at(rows, row, (int)plane);
    seek_greatest(&body, &greatest);
  }
  *(double *)values[0] = greatest.beta;
  *(double *)values[1] = greatest.dispersion;
  return SXL_OK;
}

void sxl_add_interior(struct sxl_table_builder *table, struct sxl_rows *rows) {
  static const char *const names[][4] = {{"betx_inside", "dx_inside", "betx_max", "dx_max"},
                                         {"bety_inside", "dy_inside", "bety_max", "dy_max"}};
  const struct sxl_shape shape = SXL_SHAPE(rows->count, PARTS - 1);
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const struct sxl_heading headings[] = {{names[plane][0], SXL_REAL, shape},
                                           {names[plane][1], SXL_REAL, shape},
                                           {names[plane][2], SXL_REAL, SXL_SINGLE},
                                           {names[plane][3], SXL_REAL, SXL_SINGLE}};
    sxl_table_defer(table, (struct sxl_deferral){rows, fill_samples, plane}, headings, 2);
    sxl_table_defer(table, (struct sxl_deferral){rows, fill_greatest, plane}, headings + 2, 2);
  }
}
