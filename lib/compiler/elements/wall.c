#include "compiler/elements/wall.h"

#include "compiler/elements/body_split.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/misalignment.h"
#include "kernels/maps/apertures.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <math.h>

/* The most that a path may bulge between two tests, in metres. The manual's 20 micrometres leave
 * room for the error of the one kick that stands for a piece. */
#define TOLERANCE 1.5e-5

/* The bounds hold for a rigidity of at least 0.9 times the reference's, and likewise above it. */
#define RESPONSE (1.0 / 0.9)

enum { MOST_PIECES = 64, MOST_HALVINGS = 6 };

/* An aperture's origin and roll, in the frame of the magnet's body. */
struct pose {
  double x, y, roll;
};

static bool find_aperture(const sxl_elements *line, int64_t place, int step, int64_t *found) {
  const struct sxl_element *magnet = sxl_whole(line->places[place]);
  for (*found = place + step; *found >= 0 && *found < line->count; *found += step) {
    const struct sxl_element *element = sxl_resolve(line->places[*found]);
    if (sxl_is_transverse_aperture(element)) {
      return true;
    }
    const bool is_own_slice = element != magnet && sxl_whole(element) == magnet;
    if (!is_own_slice && sxl_element_length(element) != 0.0) {
      break;
    }
  }
  return false;
}

bool sxl_find_wall_apertures(const sxl_elements *line, int64_t place, int64_t apertures[2]) {
  return sxl_number(sxl_whole(line->places[place]), ATTR_APERTURE_ALONG) != 0.0 &&
         find_aperture(line, place, -1, &apertures[SIDE_ENTRY]) &&
         find_aperture(line, place, 1, &apertures[SIDE_EXIT]);
}

/* The attributes of an aperture's shape come before those of its alignment. */
static bool have_one_shape(const struct sxl_element *a, const struct sxl_element *b) {
  bool same = a->type == b->type;
  for (const enum sxl_attribute_id *id = a->type->attributes; same && *id != ATTR_SHIFT_X; ++id) {
    const struct sxl_array first = sxl_array(a, *id);
    const struct sxl_array second = sxl_array(b, *id);
    same = sxl_number(a, *id) == sxl_number(b, *id) && first.count == second.count;
    for (int64_t i = 0; same && i < first.count; ++i) {
      same = first.values[i] == second.values[i];
    }
  }
  return same;
}

static double modulus(double x, double y) {
  return sqrt(x * x + y * y);
}

/* A shift below this is only the rounding of two ways to one place. */
static double unless_rounding(double value) {
  return fabs(value) < 1e-12 ? 0.0 : value;
}

/* Yaw and pitch shorten the aperture only by half their squares, which is left out. */
static struct pose end_of(const struct sxl_misalignment *magnet, enum sxl_side side,
                          const struct sxl_element *aperture) {
  const struct sxl_misalignment end = sxl_misalignment_at_end(magnet, side, 0.0, 0.0);
  const double dx = sxl_number(aperture, ATTR_SHIFT_X) - end.shift[0];
  const double dy = sxl_number(aperture, ATTR_SHIFT_Y) - end.shift[1];
  const double roll =
      sxl_number(aperture, ATTR_ROT_S_RAD) + sxl_number(aperture, ATTR_ROT_S_RAD_NO_FRAME);
  const struct phasor axes = sxl_phasor(end.roll + end.tilt);
  return (struct pose){unless_rounding(axes.cos * dx + axes.sin * dy),
                       unless_rounding(axes.cos * dy - axes.sin * dx),
                       unless_rounding(roll - (end.roll + end.tilt))};
}

static struct pose between(const struct pose ends[2], double part) {
  return (struct pose){ends[0].x + part * (ends[1].x - ends[0].x),
                       ends[0].y + part * (ends[1].y - ends[0].y),
                       ends[0].roll + part * (ends[1].roll - ends[0].roll)};
}

/* The wall's poses at the entrance and the exit of its place. */
static int32_t find_poses(const struct sxl_wall *wall, struct pose poses[2]) {
  struct sxl_misalignment magnet;
  SXL_TRY(sxl_find_misalignment(sxl_whole(wall->element), &magnet));
  const struct pose ends[] = {end_of(&magnet, SIDE_ENTRY, wall->apertures[SIDE_ENTRY]),
                              end_of(&magnet, SIDE_EXIT, wall->apertures[SIDE_EXIT])};
  for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    poses[side] = between(ends, wall->parts[side]);
  }
  return SXL_OK;
}

bool sxl_begin_wall(struct sxl_line_context line, int64_t place, const int64_t apertures[2],
                    struct sxl_wall *wall) {
  const double start = line.positions[apertures[SIDE_ENTRY]];
  const double span = line.positions[apertures[SIDE_EXIT]] - start;
  *wall = (struct sxl_wall){.element = sxl_resolve(line.elements->places[place])};
  for (int side = SIDE_ENTRY; span != 0.0 && side <= SIDE_EXIT; ++side) {
    wall->apertures[side] = sxl_resolve(line.elements->places[apertures[side]]);
    wall->parts[side] = (line.positions[place + side] - start) / span;
  }
  return span != 0.0 && have_one_shape(wall->apertures[SIDE_ENTRY], wall->apertures[SIDE_EXIT]);
}

static void widen(double *bound, double value) {
  *bound = fmax(*bound, fabs(value));
}

/* The body's model must leave all but the dipole field to the kicks. */
static void bound_body(const struct sxl_body *body, struct sxl_wall_bounds *bounds) {
  const struct sxl_strengths *kicks = &body->strengths;
  const double h = body->h + body->curving.angle / body->length;
  const double k0 = body->k0 + sxl_normal(kicks, 0) / body->length;
  widen(&bounds->length, body->length);
  widen(&bounds->h, h);
  widen(&bounds->k0, k0);
  widen(&bounds->h_minus_k0, h - k0);
  widen(&bounds->ks, body->ks);
  for (int order = 0; order < kicks->terms; ++order) {
    widen(&bounds->strengths[order],
          modulus(order > 0 ? kicks->normal[order] : 0.0, kicks->skew[order]));
  }
  bounds->terms = kicks->terms > bounds->terms ? kicks->terms : bounds->terms;
}

int32_t sxl_bound_wall(const struct sxl_wall *wall, const sxl_elements *line,
                       struct sxl_wall_bounds *bounds) {
  struct pose poses[2];
  SXL_TRY(find_poses(wall, poses));
  for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    widen(&bounds->offset, modulus(poses[side].x, poses[side].y));
    widen(&bounds->roll, poses[side].roll);
  }
  const struct sxl_element *element = wall->element;
  const struct sxl_element *magnet = sxl_whole(element);
  if (sxl_element_length(element) != 0.0) {
    const double taper = sxl_radiates(line) ? sxl_number(element, ATTR_DELTA_TAPER) : 0.0;
    struct sxl_body body;
    sxl_split_body(&body, magnet, MODEL_BEND_KICK_BEND,
                   element != magnet ? sxl_number(element, ATTR_WEIGHT) : 1.0, 1.0 + taper);
    bound_body(&body, bounds);
  }
  return SXL_OK;
}

/* The most that a path within `radius` of the axis leaves its chord: L^2 / 8 times a bound on its
 * second derivative. The slope, which a curved frame and a solenoid act on, is below 4 radius / L.
 */
static double bulge_of(const struct sxl_wall_bounds *bounds, double radius) {
  const double length = bounds->length;
  double field = bounds->strengths[0] / length;
  double power = 1.0 / length;
  for (int order = 1; order < bounds->terms; ++order) {
    power *= radius / order;
    field += power * bounds->strengths[order];
  }
  const double slope = 4.0 * radius / length;
  const double widening = 1.0 + bounds->h * radius;
  field += bounds->ks * (slope + bounds->ks * radius);
  const double dipole = bounds->h_minus_k0 + (RESPONSE * widening - 1.0) * bounds->k0;
  const double curving = widening * (dipole + RESPONSE * widening * field);
  return (curving + 2.0 * bounds->h * slope * slope) * length * length / 8.0;
}

/* Non-linear fields may be huge at a wide wall, so the window is narrowed until they are not. */
static struct sxl_window window_of(const struct sxl_element *aperture,
                                   const struct sxl_wall_bounds *bounds) {
  struct sxl_window w = sxl_inner_window(aperture);
  double offset = bounds->offset;
  if (bounds->roll * modulus(w.a, w.b) > 0.1 * fmin(w.a, w.b)) {
    w = (struct sxl_window){true, fmin(w.a, w.b), fmin(w.a, w.b)};
  } else {
    offset += bounds->roll * modulus(w.a, w.b);
  }
  for (int i = 0; fmin(w.a, w.b) > offset && i <= MOST_HALVINGS; ++i) {
    const double least = fmin(w.a, w.b);
    const double margin =
        offset + bulge_of(bounds, w.is_ellipse ? fmax(w.a, w.b) : modulus(w.a, w.b));
    if (margin <= 0.25 * least) {
      return w.is_ellipse ? (struct sxl_window){true, w.a * (1.0 - margin / least),
                                                w.b * (1.0 - margin / least)}
                          : (struct sxl_window){false, w.a - margin, w.b - margin};
    }
    const double half = 0.5 * fmax(w.a, w.b);
    w = (struct sxl_window){w.is_ellipse, fmin(w.a, half), fmin(w.b, half)};
    if (half < 0.05) { /* A beam might fill a narrower window, and then be rechecked all along. */
      break;
    }
  }
  return (struct sxl_window){0};
}

bool sxl_plan_wall(struct sxl_wall *wall, const struct sxl_wall_bounds *bounds, bool is_fused) {
  const struct sxl_element *aperture = wall->apertures[SIDE_ENTRY];
  const bool is_slice = wall->element != sxl_whole(wall->element);
  if (sxl_element_length(wall->element) == 0.0) {
    /* The path is straight between thin slices, so one test at each is exact. */
    wall->pieces = wall->tests = 1;
    return is_slice;
  }
  const double bulge = bulge_of(bounds, bounds->offset + sxl_outer_radius(aperture));
  wall->pieces = (int)fmax(fmin(ceil(sqrt(bulge / TOLERANCE)), MOST_PIECES), 1.0);
  wall->tests = wall->pieces - !is_slice;
  wall->window = is_fused ? window_of(aperture, bounds) : (struct sxl_window){0};
  return wall->tests > 0;
}

void sxl_emit_wall_window(struct sxl_emitter *out) {
  if (out->wall != NULL && sxl_has_window(out->wall)) {
    /* It is not counted, so that it moves no end of a segment, which would change the rounding. */
    sxl_emit_window(out, out->wall->window, LOSS_CODE_RECHECK);
    out->ops -= out->tape == NULL;
    sxl_op_set_insert(&out->used_ops, OP_LIMIT_MARGIN); /* A GPU rechecks only with that op. */
  }
}

int32_t sxl_emit_wall_test(struct sxl_emitter *out, int piece) {
  const struct sxl_wall *wall = out->wall;
  const struct sxl_element *aperture = wall->apertures[SIDE_ENTRY];
  struct pose poses[2];
  SXL_TRY(find_poses(wall, poses));
  const struct pose at = between(poses, (piece + 1.0) / wall->pieces);
  const bool keeps_frames = out->keeps_frames;
  out->keeps_frames |= wall->moves;
  sxl_emit_shift(out, at.x, at.y);
  sxl_emit_roll(out, sxl_phasor(at.roll));
  const int32_t status = sxl_emit_aperture(out, aperture);
  sxl_emit_roll(out, sxl_phasor(-at.roll));
  sxl_emit_shift(out, -at.x, -at.y);
  out->keeps_frames = keeps_frames;
  return sxl_element_prefix_error(aperture, status);
}
