#include "optics/magnet_field.h"

#include "compiler/elements/body_split.h"
#include "compiler/elements/cartesian_bend.h"
#include "compiler/elements/edges.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/misalignment.h"
#include "lattice/at_alignment.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

static double tangent(double angle) {
  const struct phasor phasor = sxl_phasor(angle);
  return phasor.sin / phasor.cos;
}

static void align(struct sxl_magnet_field *field, const struct sxl_misalignment *m) {
  field->slope[0] = m->yaw;
  field->slope[1] = m->pitch;
  for (int plane = 0; plane < 2; ++plane) {
    field->offset[plane] = m->shift[plane] - field->slope[plane] * m->before;
  }
  field->roll = sxl_phasor(m->tilt + m->roll);
}

/* Vectors and matrices that are no rigid displacement count as none. */
static double at_alignment(const struct sxl_element *element, enum sxl_attribute_id id) {
  const double value = sxl_at_alignment(element, id);
  return isnan(value) ? 0.0 : value;
}

static double at_number(const struct sxl_element *element, enum sxl_attribute_id id) {
  return sxl_at_reads(element, id) ? sxl_number(element, id) : 0.0;
}

static void read_at_body(struct sxl_magnet_field *field, const struct sxl_element *element,
                         double taper) {
  const double length = field->length = sxl_number(element, ATTR_LENGTH);
  const double scaling = taper * sxl_number(element, ATTR_AT_SCALING);
  const struct sxl_array normal = sxl_array(element, ATTR_AT_POLYNOM_B);
  const struct sxl_array skew = sxl_array(element, ATTR_AT_POLYNOM_A);
  if (length == 0.0 || sxl_is_at_map(element)) {
    return;
  }
  if (sxl_at_reads(element, ATTR_AT_MAX_ORDER)) {
    for (int n = 0; n <= sxl_choice(element, ATTR_AT_MAX_ORDER); ++n) {
      const double factor = scaling * sxl_factorial(n);
      sxl_add_strength(&field->strengths, n, factor * sxl_entry(normal, n),
                       factor * sxl_entry(skew, n));
    }
  } else if (sxl_is_at_gradient(element, ATTR_AT_K)) {
    sxl_add_strength(&field->strengths, 1, scaling * sxl_entry(normal, 1), 0.0);
  } else {
    field->solenoid = scaling * at_number(element, ATTR_AT_K);
  }
  const struct sxl_array kicks = sxl_array(element, ATTR_AT_KICK_ANGLE);
  field->curvature = at_number(element, ATTR_AT_ANGLE) / length;
  sxl_add_strength(&field->strengths, 0,
                   scaling * (field->curvature - sxl_entry(kicks, 0) / length),
                   scaling * sxl_entry(kicks, 1) / length);
  field->faces[SIDE_ENTRY] = tangent(at_number(element, ATTR_AT_ENTRY_ANGLE));
  field->faces[SIDE_EXIT] = tangent(at_number(element, ATTR_AT_EXIT_ANGLE));
}

static void read_at_element(struct sxl_magnet_field *field, const struct sxl_element *element,
                            double taper) {
  const struct sxl_element *whole = sxl_whole(element);
  read_at_body(field, whole, taper);
  struct sxl_misalignment m = {
      .shift = {at_alignment(whole, ATTR_AT_SHIFT_X), at_alignment(whole, ATTR_AT_SHIFT_Y)},
      .yaw = at_alignment(whole, ATTR_AT_ROT_Y),
      .pitch = at_alignment(whole, ATTR_AT_ROT_X),
      .roll = at_alignment(whole, ATTR_AT_ROT_S_NO_FRAME),
      .tilt = at_alignment(whole, ATTR_AT_ROT_S)};
  if (whole == element) {
    align(field, &m);
    return;
  }
  const bool enters = sxl_is_edge_slice(element, SIDE_ENTRY);
  const bool leaves = sxl_is_edge_slice(element, SIDE_EXIT);
  field->faces[SIDE_ENTRY] *= enters;
  field->faces[SIDE_EXIT] *= leaves;
  m.before = leaves ? -field->length : 0.0;
  field->length *= enters || leaves ? 0.0 : sxl_number(element, ATTR_WEIGHT);
  /* Between the edges, the coordinates are already those of the displaced element. */
  align(field, enters || leaves ? &m : &(struct sxl_misalignment){0});
  field->roll_of_rows = sxl_phasor(enters || leaves ? 0.0 : m.tilt + m.roll);
}

static void read_magnet(struct sxl_magnet_field *field, const struct sxl_element *element,
                        double taper) {
  const bool is_slice = element->type->traits & SLICE;
  const struct sxl_element *whole = sxl_whole(element);
  struct sxl_body body;
  sxl_split_body(&body, whole, MODEL_THIN, 1.0, taper);
  if (body.length == 0.0) {
    return;
  }
  const struct sxl_strengths *integrated = &body.strengths;
  sxl_add_strengths(&field->strengths, (struct sxl_array){integrated->normal, integrated->terms},
                    (struct sxl_array){integrated->skew, integrated->terms}, 1.0 / body.length);
  field->solenoid = body.ks;
  field->curvature = body.curving.angle / body.length;
  field->length = body.length * (is_slice ? sxl_number(element, ATTR_WEIGHT) : 1.0);
  for (enum sxl_side side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    const bool is_edge = sxl_is_edge_slice(element, side);
    field->length = is_edge ? 0.0 : field->length;
    if (sxl_has_pole_faces(whole) && (is_edge || !is_slice)) {
      field->faces[side] = sxl_face_tangent(whole, side);
    }
  }
}

/* In the frame of its body, the faces are square to the axis. */
static int32_t read_straight_body(struct sxl_magnet_field *field, const struct sxl_element *element,
                                  double taper) {
  struct sxl_strengths body;
  SXL_TRY(sxl_straight_body(element, taper, &body, &field->length));
  if (field->length != 0.0) {
    sxl_add_strengths(&field->strengths, (struct sxl_array){body.normal, body.terms},
                      (struct sxl_array){body.skew, body.terms}, 1.0 / field->length);
  }
  return SXL_OK;
}

int32_t sxl_find_magnet_field(const sxl_elements *line, const struct sxl_element *element,
                              struct sxl_magnet_field *field) {
  field->strengths.terms = 0;
  field->solenoid = field->length = field->curvature = 0.0;
  field->faces[SIDE_ENTRY] = field->faces[SIDE_EXIT] = 0.0;
  field->roll_of_rows = (struct phasor){.cos = 1.0};
  struct sxl_misalignment misalignment;
  SXL_TRY(sxl_find_misalignment(element, &misalignment));
  align(field, &misalignment);
  const double taper = 1.0 + (sxl_radiates(line) ? sxl_number(element, ATTR_DELTA_TAPER) : 0.0);
  const enum sxl_type_id type = element->type->id;
  if (sxl_whole(element)->type->id == TYPE_ATElement) {
    read_at_element(field, element, taper);
  } else if (type == TYPE_CartesianBend) {
    SXL_TRY(read_straight_body(field, element, taper));
  } else if (type == TYPE_DipoleEdge &&
             sxl_choice(element, ATTR_DIPOLE_EDGE_MODEL) != EDGE_SUPPRESSED) {
    sxl_add_strength(&field->strengths, 0, taper * sxl_number(element, ATTR_EDGE_K), 0.0);
    field->faces[SIDE_ENTRY] = tangent(sxl_number(element, ATTR_E1));
  } else if (type == TYPE_MagnetEdge &&
             sxl_choice(element, ATTR_MAGNET_EDGE_MODEL) != EDGE_SUPPRESSED) {
    sxl_add_strength(&field->strengths, 0, sxl_entry(sxl_array(element, ATTR_EDGE_KN), 0), 0.0);
    field->faces[SIDE_ENTRY] = tangent(sxl_number(element, ATTR_FACE_ANGLE));
  } else if (sxl_can_radiate(element) || type == TYPE_SimpleThinBend) {
    read_magnet(field, element, taper);
  }
  return SXL_OK;
}

/* By + i Bx is the sum of (normal + i skew) (x + i y)^n / n!. */
struct sxl_local_field sxl_field_at(const struct sxl_magnet_field *field, double x, double y) {
  double sums[2][2] = {{0}}; /* The field and its derivative, each as By and Bx. */
  for (int order = 0; order < 2; ++order) {
    double *sum = sums[order];
    for (int n = field->strengths.terms - 1; n >= order; --n) {
      const double divisor = n - order + 1;
      const double normal = (sum[0] * x - sum[1] * y) / divisor;
      sum[1] = (sum[0] * y + sum[1] * x) / divisor + field->strengths.skew[n];
      sum[0] = normal + field->strengths.normal[n];
    }
  }
  return (struct sxl_local_field){{sums[0][0], -sums[0][1]},
                                  {{sums[1][0], -sums[1][1]}, {-sums[1][1], -sums[1][0]}}};
}
