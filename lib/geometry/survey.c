/* The reference frame in space. Its axes are those of the angles theta, phi and psi: a turn from Z
 * towards X, then from s towards y, then from x towards y. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "compiler/elements/edges.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/magnet_fields.h"
#include "lattice/at_alignment.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "lattice/poses.h"
#include "lattice/strengths.h"

#include <math.h>
#include <string.h>

enum { X, Y, S };
enum { THETA = 3, PHI, PSI, FREEDOMS };

/* Below this cos(phi) the line is vertical, and theta is not told from psi. */
#define LEAST_COSINE 1e-12

static const char *const freedom_names[FREEDOMS] = {"X", "Y", "Z", "theta", "phi", "psi"};

static struct pose shifted(double x, double y, double s) {
  return (struct pose){{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {x, y, s}};
}

static struct pose turned(int from, int to, double angle) {
  return (struct pose){turning(from, to, angle), {0}};
}

/* The frame that `second` is, when it is seen from `first`. */
static struct pose composed(struct pose first, struct pose second) {
  const struct rotation rows = inverse(first.axes);
  for (int i = 0; i < 3; ++i) {
    first.origin[i] += along(rows, i, second.origin);
  }
  return (struct pose){product(first.axes, second.axes),
                       {first.origin[X], first.origin[Y], first.origin[S]}};
}

static struct pose undone(struct pose pose) {
  return composed((struct pose){inverse(pose.axes), {0}},
                  shifted(-pose.origin[X], -pose.origin[Y], -pose.origin[S]));
}

static struct pose arc_of(double length, double angle) {
  const struct sxl_arc unit = sxl_arc_of(1.0, angle);
  return (struct pose){turning(X, S, angle), {-length * unit.sagitta, 0.0, length * unit.advance}};
}

/* The angle has the sign that Xsuite's and MAD-X's rotations have. */
static struct pose rotation_about(char axis, double angle) {
  return axis == 'x'   ? turned(Y, S, angle)
         : axis == 'y' ? turned(S, X, angle)
                       : turned(X, Y, angle);
}

static struct pose rotation_of(const struct sxl_element *element) {
  struct pose pose = shifted(0.0, 0.0, 0.0);
  for (const char *axis = sxl_choice_name(ATTR_SEQ, sxl_number(element, ATTR_SEQ)); *axis; ++axis) {
    const enum sxl_attribute_id transverse = *axis == 'x' ? ATTR_FRAME_ROT_X : ATTR_FRAME_ROT_Y;
    const double angle = sxl_number(element, *axis == 's' ? ATTR_FRAME_ROT_S : transverse);
    pose = composed(pose, rotation_about(*axis, angle));
  }
  return pose;
}

/* The slices of a straight body lie in its own frame, as they do in tracking. */
static struct pose straight_slice_of(const struct sxl_element *slice) {
  const struct sxl_element *parent = sxl_parent(slice);
  const bool enters = sxl_is_edge_slice(slice, SIDE_ENTRY);
  if (!enters && !sxl_is_edge_slice(slice, SIDE_EXIT)) {
    const double share = slice->type->traits & THICK ? sxl_number(slice, ATTR_WEIGHT) : 0.0;
    return shifted(0.0, 0.0, share * sxl_field_length(parent));
  }
  struct sxl_face_terms face;
  (void)sxl_find_face_terms(parent, enters ? SIDE_ENTRY : SIDE_EXIT, &face);
  const struct pose inwards = composed(turned(S, X, face.yaw), shifted(face.dx, 0.0, 0.0));
  return enters ? inwards : undone(inwards);
}

static double tilt_of(const struct sxl_element *element) {
  const struct sxl_element *whole = sxl_whole(element);
  double twist = 0.0;
  return whole->type->id == TYPE_ATElement ? sxl_at_tilt(whole, &twist)
                                           : sxl_number(whole, ATTR_ROT_S_RAD);
}

/* AT rolls the frame by an R1 that no R2 undoes. */
static double twist_of(const struct sxl_element *element) {
  const struct sxl_element *whole = sxl_whole(element);
  double twist = 0.0;
  if (whole->type->id == TYPE_ATElement &&
      (whole == element || sxl_is_edge_slice(element, SIDE_EXIT))) {
    (void)sxl_at_tilt(whole, &twist);
  }
  return twist;
}

/* The frame at the exit, seen from the entrance, before any tilt. */
static struct pose passage_of(const struct sxl_element *element) {
  switch (element->type->id) {
  case TYPE_Translation:
    return shifted(sxl_number(element, ATTR_FRAME_SHIFT_X), sxl_number(element, ATTR_FRAME_SHIFT_Y),
                   sxl_number(element, ATTR_FRAME_SHIFT_S));
  case TYPE_XYShift:
    return shifted(sxl_number(element, ATTR_DX), sxl_number(element, ATTR_DY), 0.0);
  case TYPE_Rotation:
    return rotation_of(element);
  case TYPE_XRotation:
  case TYPE_YRotation:
  case TYPE_SRotation:
    return rotation_about((char)(element->type->name[0] - 'A' + 'a'),
                          sxl_number(element, ATTR_ANGLE_DEGREES) / 360.0 * TWO_PI);
  case TYPE_Wedge:
    return arc_of(0.0, sxl_number(element, ATTR_WEDGE_ANGLE));
  case TYPE_Misalignment: {
    const double tilt = sxl_number(element, ATTR_MISALIGNMENT_TILT);
    return turned(X, Y, sxl_number(element, ATTR_MISALIGNMENT_IS_EXIT) != 0.0 ? -tilt : tilt);
  }
  default:
    return (element->type->traits & SLICE) && sxl_is_straightened(sxl_whole(element))
               ? straight_slice_of(element)
               : arc_of(sxl_element_length(element),
                        sxl_integrated_strength(element, STRENGTH_ANGLE));
  }
}

static struct pose tilted_passage_of(const struct sxl_element *element) {
  element = sxl_resolve(element);
  const struct pose passage = passage_of(element);
  const bool turns = passage.axes.at[X][S] != 0.0 || passage.origin[X] != 0.0;
  const double tilt = turns ? tilt_of(element) : 0.0;
  const double twist = twist_of(element);
  if (twist != 0.0) {
    return composed(passage, turned(X, Y, twist));
  }
  return tilt != 0.0 ? composed(composed(turned(X, Y, tilt), passage), turned(X, Y, -tilt))
                     : passage;
}

struct columns {
  double *freedoms[FREEDOMS], *axes;
};

static double nearest_turn(double angle, double expected) {
  return angle + TWO_PI * round((expected - angle) / TWO_PI);
}

/* theta and psi run on past a whole turn, so each is taken near the value that is expected. */
static void write_row(const struct columns *columns, int64_t row, const struct pose *pose,
                      double theta, double psi) {
  const double(*a)[3] = pose->axes.at;
  const double cosine = sqrt(a[X][S] * a[X][S] + a[S][S] * a[S][S]);
  if (cosine > LEAST_COSINE) {
    theta = nearest_turn(sxl_atan2(a[X][S], a[S][S]), theta);
  }
  const struct rotation level = product(turning(S, X, -theta), pose->axes);
  for (int i = 0; i < 3; ++i) {
    columns->freedoms[i][row] = pose->origin[i] + 0.0;
  }
  columns->freedoms[THETA][row] = theta + 0.0;
  columns->freedoms[PHI][row] = sxl_atan2(a[Y][S], cosine) + 0.0;
  columns->freedoms[PSI][row] = nearest_turn(sxl_atan2(-level.at[X][Y], level.at[X][X]), psi) + 0.0;
  memcpy(columns->axes + 9 * row, a, sizeof pose->axes.at);
}

/* Goes from the row `first`, which is written, to one end of the line, and gives the frame there.
 */
static struct pose walk(const sxl_elements *line, const struct columns *columns, int64_t first,
                        struct pose pose, int step) {
  for (int64_t row = first; row != (step > 0 ? line->count : 0); row += step) {
    const struct sxl_element *element = line->places[step > 0 ? row : row - 1];
    const struct pose passage = tilted_passage_of(element);
    pose = composed(pose, step > 0 ? passage : undone(passage));
    const double psi = columns->freedoms[PSI][row];
    const double angle = sxl_integrated_strength(element, STRENGTH_ANGLE);
    const double in_plan = angle != 0.0 ? angle * sxl_phasor(psi + tilt_of(element)).cos : 0.0;
    write_row(columns, row + step, &pose, columns->freedoms[THETA][row] - step * in_plan, psi);
  }
  return pose;
}

static void add_closure(struct sxl_table_builder *table, struct pose start, struct pose end) {
  const struct rotation miss = product(inverse(start.axes), end.axes);
  double squares = 0.0;
  double sines = 0.0;
  double trace = 0.0;
  for (int i = 0; i < 3; ++i) {
    const double sine = miss.at[i][(i + 1) % 3] - miss.at[(i + 1) % 3][i];
    squares += (end.origin[i] - start.origin[i]) * (end.origin[i] - start.origin[i]);
    sines += sine * sine;
    trace += miss.at[i][i];
  }
  sxl_table_add_real(table, "gap", sqrt(squares));
  sxl_table_add_real(table, "gap_angle", sxl_atan2(sqrt(sines), trace - 1.0));
}

static int32_t add_elements(struct sxl_table_builder *table, const sxl_elements *line,
                            int64_t names, double *s, double *lengths) {
  double *tilts = sxl_table_add_reals(table, "rot_s_rad", SXL_SHAPE(line->count + 1));
  SXL_TRY(table->status);
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = line->places[place];
    SXL_TRY(sxl_check_parent(element));
    sxl_table_set_text(table, names, place, element->name);
    lengths[place] = sxl_element_length(element);
    s[place + 1] = s[place] + lengths[place];
    tilts[place] = tilt_of(element);
  }
  sxl_table_set_text(table, names, line->count, "_end_point");
  sxl_add_strength_columns(table, line);
  return table->status;
}

static int32_t add_columns(struct sxl_table_builder *table, const sxl_elements *line, int64_t place,
                           const double *initial) {
  SXL_TRY(place != line->count ? sxl_check_place(line, place) : SXL_OK);
  const int64_t rows = line->count + 1;
  const int64_t names = sxl_table_add_texts(table, "name", rows);
  double *s = sxl_table_add_reals(table, "s", SXL_SHAPE(rows));
  double *lengths = sxl_table_add_reals(table, "length", SXL_SHAPE(rows));
  struct columns columns;
  for (int i = 0; i < FREEDOMS; ++i) {
    columns.freedoms[i] = sxl_table_add_reals(table, freedom_names[i], SXL_SHAPE(rows));
  }
  columns.axes = sxl_table_add_reals(table, "E_matrix", SXL_SHAPE(rows, 3, 3));
  SXL_TRY(add_elements(table, line, names, s, lengths));

  const struct pose given = {
      product(product(turning(S, X, initial[THETA]), turning(S, Y, initial[PHI])),
              turning(X, Y, initial[PSI])),
      {initial[X], initial[Y], initial[S]}};
  write_row(&columns, place, &given, initial[THETA], initial[PSI]);
  const struct pose start = walk(line, &columns, place, given, -1);
  add_closure(table, start, walk(line, &columns, place, given, 1));
  sxl_table_add_integer(table, "is_ring", sxl_is_ring(line));
  return table->status;
}

SXL_EXPORT int32_t sxl_elements_survey(const sxl_elements *elements, int64_t place, double x0,
                                       double y0, double z0, double theta0, double phi0,
                                       double psi0, sxl_table **survey) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(survey);
  static const char *const names[FREEDOMS] = {"X0", "Y0", "Z0", "theta0", "phi0", "psi0"};
  const double initial[FREEDOMS] = {x0, y0, z0, theta0, phi0, psi0};
  for (int i = 0; i < FREEDOMS; ++i) {
    const double limit = i < THETA ? 1e30 : 1e6;
    SXL_TRY(sxl_check_range(names[i], initial[i], -limit, limit, false));
  }
  struct sxl_table_builder table = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(elements);
  table.status = sxl_elements_unlock(elements, add_columns(&table, elements, place, initial));
  sxl_arithmetic_leave(&callers);
  return sxl_table_finish(&table, survey);
}
