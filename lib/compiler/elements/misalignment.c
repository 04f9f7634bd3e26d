#include "compiler/elements/misalignment.h"

#include "compiler/elements/lowering.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "lattice/poses.h"

static const struct rotation identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/* A frame that is moved by `step`, which is given along `axes`, and is not turned. */
static struct pose moved_by(struct rotation axes, const double *step) {
  const struct rotation rows = inverse(axes);
  return (struct pose){identity,
                       {along(rows, 0, step), along(rows, 1, step), along(rows, 2, step)}};
}

static bool is_turned(const struct sxl_misalignment *m) {
  return m->yaw != 0.0 || m->pitch != 0.0 || m->roll != 0.0;
}

static bool is_moved(const struct sxl_misalignment *m) {
  return is_turned(m) || m->shift[0] != 0.0 || m->shift[1] != 0.0 || m->shift[2] != 0.0;
}

static struct pose along_orbit(const struct sxl_misalignment *m, double length) {
  if (m->curvature == 0.0) {
    return (struct pose){identity, {0.0, 0.0, length}};
  }
  const struct sxl_arc arc = sxl_arc_of(length, m->curvature);
  const struct rotation tilt = turning(0, 1, m->tilt);
  struct pose pose = moved_by(tilt, (double[]){-arc.sagitta, 0.0, arc.advance});
  pose.axes = product(product(tilt, turning_by(0, 2, arc.angle)), inverse(tilt));
  return pose;
}

/* Where the displaced element's frame lies, seen from the design frame, `distance` before the
 * anchor. A pure shift stays one exactly. */
static struct pose displacement(const struct sxl_misalignment *m, double distance) {
  const struct pose anchor = along_orbit(m, distance);
  struct pose moved = moved_by(anchor.axes, m->shift);
  if (is_turned(m)) {
    const struct rotation turn =
        product(product(turning(2, 0, m->yaw), turning(2, 1, m->pitch)), turning(0, 1, m->roll));
    moved.axes = product(product(anchor.axes, turn), inverse(anchor.axes));
    const struct pose arm = moved_by(moved.axes, anchor.origin);
    for (int i = 0; i < 3; ++i) {
      moved.origin[i] += anchor.origin[i] - arm.origin[i];
    }
  }
  return moved;
}

static struct phasor direction(double cos, double sin) {
  const double norm = sqrt(cos * cos + sin * sin);
  return (struct phasor){cos / norm, sin / norm};
}

static struct pose pose_at_end(const struct sxl_misalignment *m, enum sxl_side side) {
  return displacement(m, side == SIDE_ENTRY ? m->before : -m->after);
}

struct angles {
  struct phasor yaw, pitch, roll;
};

static struct angles angles_of(struct rotation axes) {
  const double *y = axes.at[1];
  return (struct angles){direction(axes.at[2][2], axes.at[0][2]),
                         direction(sqrt(y[0] * y[0] + y[1] * y[1]), y[2]), direction(y[1], y[0])};
}

struct sxl_misalignment sxl_misalignment_at_end(const struct sxl_misalignment *whole,
                                                enum sxl_side side, double yaw, double dx) {
  struct pose pose = pose_at_end(whole, side);
  const struct rotation tilt = turning(0, 1, whole->tilt);
  if (yaw != 0.0) {
    const struct rotation turn = product(tilt, turning(2, 0, yaw));
    pose.axes = product(pose.axes, product(turn, inverse(tilt)));
  }
  const struct pose step = moved_by(product(pose.axes, tilt), (double[]){dx, 0.0, 0.0});
  const struct angles angles = angles_of(pose.axes);
  struct sxl_misalignment m = {.yaw = sxl_atan2(angles.yaw.sin, angles.yaw.cos),
                               .pitch = sxl_atan2(angles.pitch.sin, angles.pitch.cos),
                               .roll = sxl_atan2(angles.roll.sin, angles.roll.cos),
                               .tilt = whole->tilt};
  for (int i = 0; i < 3; ++i) {
    m.shift[i] = pose.origin[i] + step.origin[i];
  }
  m.moved = is_moved(&m);
  return m;
}

void sxl_emit_misalignment(struct sxl_emitter *out, const struct sxl_misalignment *misalignment,
                           enum sxl_side side) {
  if (side == SIDE_EXIT && misalignment->tilt != 0.0) {
    sxl_emit_roll(out, sxl_phasor(-misalignment->tilt));
  }
  if (misalignment->moved) {
    const struct pose pose = pose_at_end(misalignment, side);
    const double *origin = pose.origin;
    const struct angles angles = angles_of(pose.axes);
    if (side == SIDE_ENTRY) {
      sxl_emit_shift(out, origin[0], origin[1]);
      sxl_emit_advance(out, origin[2]);
      sxl_emit_horizontal_turn(out, sxl_reversed(angles.yaw));
      sxl_emit_vertical_turn(out, sxl_reversed(angles.pitch));
      sxl_emit_roll(out, angles.roll);
    } else {
      sxl_emit_roll(out, sxl_reversed(angles.roll));
      sxl_emit_vertical_turn(out, angles.pitch);
      sxl_emit_horizontal_turn(out, angles.yaw);
      sxl_emit_advance(out, -origin[2]);
      sxl_emit_shift(out, -origin[0], -origin[1]);
    }
  }
  if (side == SIDE_ENTRY && misalignment->tilt != 0.0) {
    sxl_emit_roll(out, sxl_phasor(misalignment->tilt));
  }
}

int32_t sxl_find_misalignment(const struct sxl_element *element, struct sxl_misalignment *found) {
  const bool inherits = (element->type->traits & (SLICE | UNMOVED)) == SLICE;
  const struct sxl_element *whole = inherits ? sxl_parent(element) : element;
  struct sxl_misalignment m = {.shift = {sxl_number(whole, ATTR_SHIFT_X),
                                         sxl_number(whole, ATTR_SHIFT_Y),
                                         sxl_number(whole, ATTR_SHIFT_S)},
                               .yaw = sxl_number(whole, ATTR_ROT_Y_RAD),
                               .pitch = sxl_number(whole, ATTR_ROT_X_RAD),
                               .roll = sxl_number(whole, ATTR_ROT_S_RAD_NO_FRAME),
                               .tilt = sxl_number(whole, ATTR_ROT_S_RAD)};
  m.moved = is_moved(&m);
  if (m.moved) {
    m.curvature = sxl_curvature(whole);
    m.before = sxl_number(whole, ATTR_ROT_SHIFT_ANCHOR) - sxl_number(element, ATTR_SLICE_OFFSET);
    m.after = sxl_element_length(element) - m.before;
  }
  /* A thin slice of a bend turns the frame as its share of the arc would. */
  if (inherits && m.curvature != 0.0 && !(element->type->traits & THICK)) {
    const double weight = sxl_number(element, ATTR_WEIGHT);
    SXL_CHECK(!is_turned(&m) || weight == 0.0, SXL_ERROR_UNSUPPORTED,
              "a bend with rot_x_rad, rot_y_rad or rot_s_rad_no_frame cannot have thin slices");
    m.after += weight * sxl_body_length(whole);
  }
  *found = m;
  return SXL_OK;
}

int32_t sxl_lower_misalignment(struct sxl_emitter *out, const struct sxl_element *element) {
  struct sxl_misalignment m = {.shift = {sxl_number(element, ATTR_MISALIGNMENT_DX),
                                         sxl_number(element, ATTR_MISALIGNMENT_DY),
                                         sxl_number(element, ATTR_MISALIGNMENT_DS)},
                               .yaw = sxl_number(element, ATTR_MISALIGNMENT_THETA),
                               .pitch = sxl_number(element, ATTR_MISALIGNMENT_PHI),
                               .roll = sxl_number(element, ATTR_MISALIGNMENT_PSI),
                               .tilt = sxl_number(element, ATTR_MISALIGNMENT_TILT),
                               .before = sxl_number(element, ATTR_MISALIGNMENT_ANCHOR)};
  m.moved = is_moved(&m);
  const double angle = sxl_number(element, ATTR_MISALIGNMENT_ANGLE);
  double arc = sxl_number(element, ATTR_MISALIGNMENT_LENGTH);
  if (m.moved && angle != 0.0) {
    const double h = sxl_number(element, ATTR_MISALIGNMENT_H);
    SXL_CHECK(arc != 0.0 || h != 0.0, SXL_ERROR_ARGUMENT,
              "angle is set, but neither length nor h is");
    arc = arc != 0.0 ? arc : angle / h;
    m.curvature = angle / arc;
  }
  m.after = arc - m.before;
  const bool is_exit = sxl_number(element, ATTR_MISALIGNMENT_IS_EXIT) != 0.0;
  sxl_emit_misalignment(out, &m, is_exit ? SIDE_EXIT : SIDE_ENTRY);
  return SXL_OK;
}
