/* Each element is divided into panels, in which the optics change little, and each panel has the
 * two nodes of Gauss's rule. The nodes do not depend on the beam. */
#include "optics/ring_samples.h"

#include "base/memory.h"
#include "optics/lattice_functions.h"
#include "optics/points.h"

enum { MOST_PANELS = 1024 };

/* The most that the optics may change in a panel, and in an element that has only one node. */
#define PANEL_CHANGE 0.5
#define SMALL_CHANGE 0.05

/* An element is taken for a drift if that gives its exit's beta and H to this fraction. */
#define DRIFT_TOLERANCE 1e-3
#define NEGLIGIBLE_H 1e-14

static const double nodes[] = {0.21132486540518713, 0.7886751345948129};

struct walk {
  const struct sxl_rows *rows;
  struct sxl_parts parts;
  struct sxl_ring_samples *samples;
};

static struct sxl_ring_sample sample_of(const struct sxl_point *point, double length) {
  const struct sxl_matrix inverse = sxl_inverse(point->normalizer);
  struct sxl_ring_sample sample = {.length = length,
                                   .dispersion = {point->normalizer.at[FIELD_X][FIELD_DELTA],
                                                  point->normalizer.at[FIELD_Y][FIELD_DELTA]}};
  for (int row = 0; row < FIELD_ZETA; ++row) {
    for (int axis = 0; axis < SXL_PLANES; ++axis) {
      sample.response[row][axis] = inverse.at[row][2 * axis + 1];
    }
  }
  return sample;
}

static int32_t add_sample(struct sxl_ring_samples *samples, struct sxl_ring_sample sample) {
  SXL_RESERVE(samples->items, samples->capacity, samples->count + 1);
  samples->items[samples->count++] = sample;
  return SXL_OK;
}

/* A mode's beta in x or y, or for the last axis its curly H. */
static double squared_response(const struct sxl_ring_sample *sample, int mode, int axis) {
  const int row = 2 * mode;
  return sample->response[row][axis] * sample->response[row][axis] +
         sample->response[row + 1][axis] * sample->response[row + 1][axis];
}

static bool is_like_drift(struct sxl_point entrance, const struct sxl_point *exit, double length) {
  sxl_drift_point(&entrance, length);
  const struct sxl_ring_sample drifted = sample_of(&entrance, length);
  const struct sxl_ring_sample found = sample_of(exit, length);
  bool agrees = true;
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    for (int axis = 0; axis < SXL_PLANES; ++axis) {
      const double scale = squared_response(&found, mode, axis == PLANE_ZETA ? axis : mode);
      agrees &=
          fabs(squared_response(&drifted, mode, axis) - squared_response(&found, mode, axis)) <=
          DRIFT_TOLERANCE * scale + NEGLIGIBLE_H;
    }
  }
  return agrees;
}

/* sqrt(beta / gamma), the distance over which a drift changes beta by its own size. */
static double scale_at(const struct sxl_point *point) {
  double scale = INFINITY;
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const struct sxl_block own = sxl_get_block(&point->normalizer, plane, plane);
    scale = fmin(scale, sqrt(sxl_beta_of(own) / (own.c * own.c + own.d * own.d)));
  }
  return scale;
}

static int32_t add_drifted(struct walk *walk, struct sxl_point point, double distance,
                           double length) {
  sxl_drift_point(&point, distance);
  return add_sample(walk->samples, sample_of(&point, length));
}

/* The panels shrink towards a waist, which may be far shorter than the drift. */
static int32_t add_drift(struct walk *walk, struct sxl_point point, double length) {
  if (fabs(length) < SMALL_CHANGE * scale_at(&point)) {
    return add_drifted(walk, point, 0.5 * length, length);
  }
  for (double left = fabs(length); left > 0.0;) {
    const double panel =
        fmin(left, fmax(PANEL_CHANGE * scale_at(&point), fabs(length) / MOST_PANELS));
    const double step = copysign(panel, length);
    for (int node = 0; node < SXL_COUNT_OF(nodes); ++node) {
      SXL_TRY(add_drifted(walk, point, nodes[node] * step, 0.5 * step));
    }
    sxl_drift_point(&point, step);
    left -= panel;
  }
  return SXL_OK;
}

/* How much the optics change along a magnet, in units of their own size. */
static double change_along(const struct sxl_linear_body *body, const struct sxl_point *ends) {
  const double focusing = fmax(fabs(body->focusing[PLANE_X]), fabs(body->focusing[PLANE_Y]));
  const double length = fabs(body->length);
  const double advance = length * fmax(1.0 / fmin(scale_at(&ends[0]), scale_at(&ends[1])),
                                       sqrt(focusing) + fabs(body->solenoid));
  const struct sxl_ring_sample entrance = sample_of(&ends[0], 0.0);
  double bending = 0.0;
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    /* A bend moves sqrt(H) by up to this much, and the rates vary fastest where H is small. */
    const double kick =
        fabs(body->curvature[mode]) * length * sqrt(squared_response(&entrance, mode, mode));
    const double before = sqrt(squared_response(&entrance, mode, PLANE_ZETA));
    bending = fmax(bending, kick > 0.0 ? 3.0 * kick / (kick + before) : 0.0);
  }
  return advance + bending;
}

/* The samples wait for their parts, with a dispersion of NaN. */
static int32_t add_magnet(struct walk *walk, int64_t row, double length, double change) {
  const int panels = 1 + (int)fmin(change / PANEL_CHANGE, MOST_PANELS);
  const int count = change < SMALL_CHANGE ? 1 : 2 * panels;
  for (int i = 0; i < count; ++i) {
    const int panel = i / 2;
    SXL_TRY(sxl_add_part(&walk->parts, row, count > 1 ? (panel + nodes[i % 2]) / panels : 0.5));
    SXL_TRY(add_sample(walk->samples,
                       (struct sxl_ring_sample){.length = length / count, .dispersion = {NAN}}));
  }
  return SXL_OK;
}

static int32_t add_element(struct walk *walk, int64_t row) {
  const struct sxl_linear_body *body = &walk->rows->bodies->at[sxl_place_at(walk->rows, row)];
  if (body->length == 0.0) {
    return SXL_OK;
  }
  const struct sxl_point ends[] = {sxl_point_at(walk->rows, row),
                                   sxl_point_at(walk->rows, row + 1)};
  /* A segment map has the optics that it states, whatever its length. */
  if (!isnan(body->tunes[PLANE_X])) {
    SXL_TRY(add_sample(walk->samples, sample_of(&ends[0], 0.5 * body->length)));
    return add_sample(walk->samples, sample_of(&ends[1], 0.5 * body->length));
  }
  const bool is_straight = body->curvature[PLANE_X] == 0.0 && body->curvature[PLANE_Y] == 0.0;
  return is_straight && is_like_drift(ends[0], &ends[1], body->length)
             ? add_drift(walk, ends[0], body->length)
             : add_magnet(walk, row, body->length, change_along(body, ends));
}

/* An element that is only a map has the optics of its nearer end. */
static int32_t fill_magnets(struct walk *walk) {
  int64_t next = 0;
  for (int64_t i = 0; i < walk->samples->count && next < walk->parts.count; ++i) {
    struct sxl_ring_sample *sample = &walk->samples->items[i];
    if (isnan(sample->dispersion[0])) {
      const struct sxl_part *part = &walk->parts.items[next];
      struct sxl_point point = sxl_point_at(walk->rows, part->row + (part->fraction > 0.5));
      SXL_TRY(part->count > 0 ? sxl_point_behind_part(&walk->parts, next, &point) : SXL_OK);
      *sample = sample_of(&point, sample->length);
      ++next;
    }
  }
  return SXL_OK;
}

static int32_t walk_ring(struct walk *walk) {
  SXL_CHECK(sxl_length_of_rows(walk->rows) > 0.0, SXL_ERROR_ARGUMENT,
            "intrabeam scattering needs a ring with a length");
  for (int64_t row = 0; row + 1 < walk->rows->count; ++row) {
    SXL_TRY(add_element(walk, row));
  }
  SXL_TRY(sxl_compile_parts(&walk->parts));
  return fill_magnets(walk);
}

int32_t sxl_sample_ring(const struct sxl_passage *passage, const struct sxl_rows *rows,
                        struct sxl_ring_samples *samples) {
  struct walk walk = {rows, {.passage = passage, .rows = rows}, samples};
  const int32_t status = walk_ring(&walk);
  sxl_parts_free(&walk.parts);
  return status;
}
