/* With S(s) the solution of x'' = -k x that starts at 0 with the slope 1, a trajectory between two
 * ends is
 *
 *   x(s) = (x(0) S(L - s) + x(L) S(s)) / S(L).
 *
 * That needs no angle at either end, so the kicks of the edges do not enter. */
#include "optics/interior.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "optics/twiss.h"

/* The table holds the values at each eighth of an element. Maxima are sought in finer steps. */
enum { PARTS = 8, STEPS_PER_RADIAN = 128, MOST_STEPS = 65536 };

/* The body is not uniform if its ends disagree with S(L) by more than this fraction. */
#define MOST_MISMATCH 0.05

static double gradient_of(const struct sxl_element *magnet) {
  if (magnet->type->id == TYPE_ATElement) {
    const bool reads = sxl_is_at_gradient(magnet, ATTR_AT_K);
    return reads ? sxl_entry(sxl_array(magnet, ATTR_AT_POLYNOM_B), 1) : 0.0;
  }
  const double roll = sxl_number(magnet, ATTR_ROT_S_RAD);
  const double extra = sxl_entry(sxl_array(magnet, ATTR_KNL), 1) / sxl_body_length(magnet);
  return (sxl_number(magnet, ATTR_K1) + extra) * sxl_phasor(2.0 * roll).cos;
}

/* The curvature of the reference in one plane. */
static double curvature_of(const struct sxl_element *magnet, int plane) {
  const struct phasor roll = sxl_phasor(sxl_number(magnet, ATTR_ROT_S_RAD));
  return sxl_bending_angle(magnet) / sxl_body_length(magnet) *
         (plane == PLANE_X ? roll.cos : roll.sin);
}

/* The element whose fields fill this one, or NULL if it has none or no length. */
static const struct sxl_element *magnet_of(const struct sxl_element *element) {
  if (sxl_element_length(element) == 0.0 || (element->type->traits & UNMOVED)) {
    return NULL;
  }
  return element->type->traits & SLICE ? sxl_parent(element) : element;
}

double sxl_focusing_of(const struct sxl_element *element, int plane) {
  const struct sxl_element *magnet = magnet_of(element);
  if (magnet == NULL) {
    return 0.0;
  }
  const double h = curvature_of(magnet, plane);
  return (plane == PLANE_X ? 1.0 : -1.0) * gradient_of(magnet) + h * h;
}

double sxl_solenoid_of(const struct sxl_element *element) {
  const struct sxl_element *magnet = magnet_of(element);
  if (magnet == NULL) {
    return 0.0;
  }
  return sxl_solenoid_strength(magnet) +
         (sxl_at_reads(magnet, ATTR_AT_K) ? sxl_number(magnet, ATTR_AT_K) : 0.0);
}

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

enum { BETA, PHASE, DISPERSION, DELTA, COLUMNS };

static struct body body_at(const sxl_elements *line, const double *const *columns, int64_t row,
                           int plane) {
  const int64_t next = row < line->count ? row + 1 : row;
  struct body body = {.beta = {columns[BETA][row], columns[BETA][next]},
                      .dispersion = {columns[DISPERSION][row], columns[DISPERSION][next]}};
  const struct sxl_element *element = next > row ? sxl_resolve(line->places[row]) : NULL;
  if (element == NULL || sxl_element_length(element) == 0.0) {
    return body;
  }
  const struct sxl_element *magnet = magnet_of(element);
  const double momentum = 1.0 + columns[DELTA][row];
  const struct phasor advance = sxl_phasor_of_cycles(columns[PHASE][next] - columns[PHASE][row]);
  body.length = sxl_element_length(element);
  body.k = sxl_focusing_of(element, plane) / momentum;
  body.h = magnet != NULL ? curvature_of(magnet, plane) : 0.0;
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

static int32_t add_plane(struct sxl_table_builder *table, const sxl_elements *line, int plane) {
  static const char *const given[][COLUMNS] = {{"betx", "mux", "dx", "delta"},
                                               {"bety", "muy", "dy", "delta"}};
  static const char *const added[][4] = {{"betx_inside", "dx_inside", "betx_max", "dx_max"},
                                         {"bety_inside", "dy_inside", "bety_max", "dy_max"}};
  const int64_t rows = line->count + 1;
  double *betas = sxl_table_add_reals(table, added[plane][0], SXL_SHAPE(rows, PARTS - 1));
  double *dispersions = sxl_table_add_reals(table, added[plane][1], SXL_SHAPE(rows, PARTS - 1));
  SXL_TRY(table->status);
  const double *columns[COLUMNS];
  SXL_TRY(sxl_read_columns(table->table, given[plane], COLUMNS, columns));
  struct values greatest = {0};
  for (int64_t row = 0; row < rows; ++row) {
    const struct body body = body_at(line, columns, row, plane);
    for (int part = 1; part < PARTS; ++part) {
      const struct values values = values_at(&body, (double)part / PARTS);
      *betas++ = values.beta;
      *dispersions++ = values.dispersion;
    }
    seek_greatest(&body, &greatest);
  }
  sxl_table_add_real(table, added[plane][2], greatest.beta);
  sxl_table_add_real(table, added[plane][3], greatest.dispersion);
  return table->status;
}

int32_t sxl_add_interior(struct sxl_table_builder *table, const sxl_elements *line) {
  SXL_TRY(add_plane(table, line, PLANE_X));
  return add_plane(table, line, PLANE_Y);
}
