/* A photon that takes the fraction u of the momentum leaves the particle at u d from its new orbit,
 * where d is the dispersion less the orbit's own momenta. The share of d in a mode gives that
 * mode's curly H, and the change of the radiated power along that share gives its I4. Both hold
 * with coupling, and on any orbit. */
#include "optics/radiation_integrals.h"

#include "base/memory.h"
#include "compiler/elements/insertion_devices.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "optics/lattice_functions.h"
#include "optics/magnet_field.h"
#include "optics/points.h"

enum { NODES = 4, MOST_PANELS = 1024, STEPS_PER_PERIOD = 128, MOST_PERIODS = 100000 };

/* Gauss's rule of four points is good to 1e-8 over this phase advance, in radians. */
#define PANEL_ADVANCE 0.5

/* A magnet that deflects the orbit by less than this, in radians, is left out. */
#define LEAST_DEFLECTION 1e-12

static const double nodes[NODES] = {0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                                    0.9305681557970263};
static const double weights[NODES] = {0.17392742256872692, 0.32607257743127305, 0.32607257743127305,
                                      0.17392742256872692};

struct walk {
  const struct sxl_passage *passage;
  const struct sxl_rows *rows;
  struct sxl_parts parts;
  int64_t next_part;
  struct sxl_magnet_field field;
  struct sxl_radiation_integrals *sums;
};

/* Turns a vector into the magnet's frame, and makes its momenta kinetic. */
static struct sxl_vector in_magnet(const struct sxl_magnet_field *field, struct sxl_vector vector) {
  struct sxl_vector turned = vector;
  for (int i = 0; i < 2; ++i) {
    turned.at[i] = field->roll.cos * vector.at[i] + field->roll.sin * vector.at[i + 2];
    turned.at[i + 2] = field->roll.cos * vector.at[i + 2] - field->roll.sin * vector.at[i];
  }
  turned.at[FIELD_PX] += 0.5 * field->solenoid * turned.at[FIELD_Y];
  turned.at[FIELD_PY] -= 0.5 * field->solenoid * turned.at[FIELD_X];
  return turned;
}

/* The orbit in the magnet's frame, at the distance `s` from the element's entrance. */
static struct sxl_vector orbit_in_magnet(const struct sxl_magnet_field *field,
                                         struct sxl_vector orbit, double s) {
  for (int position = 0; position < FIELD_ZETA; position += 2) {
    orbit.at[position] -= field->offset[position / 2] + s * field->slope[position / 2];
    orbit.at[position + 1] -= (1.0 + orbit.at[FIELD_DELTA]) * field->slope[position / 2];
  }
  return in_magnet(field, orbit);
}

/* What a photon does to each mode, in the magnet's frame. */
struct recoil {
  struct sxl_vector orbit;
  struct sxl_vector shares[PLANE_ZETA];
  double invariants[PLANE_ZETA]; /* Curly H, in canonical momenta as the emittances are. */
};

static struct recoil recoil_of(const struct sxl_magnet_field *field, const struct sxl_point *sample,
                               double s) {
  struct recoil recoil = {.orbit = orbit_in_magnet(field, sample->orbit, s)};
  const double momentum = 1.0 + sample->orbit.at[FIELD_DELTA];
  const struct sxl_vector *local = &recoil.orbit;
  const double along[] = {
      field->roll.cos * local->at[FIELD_PX] - field->roll.sin * local->at[FIELD_PY],
      field->roll.sin * local->at[FIELD_PX] + field->roll.cos * local->at[FIELD_PY]};
  struct sxl_vector offset = {{0}};
  for (int i = 0; i < FIELD_ZETA; ++i) {
    offset.at[i] = momentum * sample->normalizer.at[i][FIELD_DELTA] -
                   (i % 2 ? along[i / 2] + momentum * field->slope[i / 2] : 0.0);
  }
  const struct sxl_matrix inverse = sxl_inverse(sample->normalizer);
  const struct sxl_vector normalized = sxl_apply(&inverse, offset);
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    struct sxl_vector own = {{0}};
    for (int i = 2 * mode; i < 2 * mode + 2; ++i) {
      own.at[i] = normalized.at[i];
      recoil.invariants[mode] += own.at[i] * own.at[i];
    }
    recoil.shares[mode] = in_magnet(field, sxl_apply(&sample->normalizer, own));
  }
  return recoil;
}

/* Adds `length` of a body whose multipoles have the field `local` on the orbit. */
static void add_slab(struct walk *walk, const struct recoil *recoil, struct sxl_local_field local,
                     double length) {
  const struct sxl_magnet_field *field = &walk->field;
  const double momentum = 1.0 + recoil->orbit.at[FIELD_DELTA];
  const double slope[] = {recoil->orbit.at[FIELD_PX] / momentum,
                          recoil->orbit.at[FIELD_PY] / momentum};
  const double bending[] = {(local.curvature[0] - field->solenoid * slope[1]) / momentum,
                            (local.curvature[1] + field->solenoid * slope[0]) / momentum};
  const double square = bending[0] * bending[0] + bending[1] * bending[1];
  const double path = 1.0 + field->curvature * recoil->orbit.at[FIELD_X] +
                      0.5 * (slope[0] * slope[0] + slope[1] * slope[1]);
  const double cube = square * sqrt(square) * path * length;
  walk->sums->i2 += square * path * length;
  walk->sums->i3 += cube;
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const double *share = recoil->shares[mode].at;
    const double turn[] = {share[FIELD_PX] / momentum, share[FIELD_PY] / momentum};
    double change =
        square * (field->curvature * share[FIELD_X] + slope[0] * turn[0] + slope[1] * turn[1]);
    for (int plane = 0; plane < PLANE_ZETA; ++plane) {
      const double stronger = local.gradient[plane][0] * share[FIELD_X] +
                              local.gradient[plane][1] * share[FIELD_Y] +
                              field->solenoid * (plane == PLANE_X ? -turn[1] : turn[0]);
      change += 2.0 * bending[plane] * stronger / momentum * path;
    }
    walk->sums->i4[mode] += change * length;
    walk->sums->i5[mode] += recoil->invariants[mode] * cube;
  }
}

static void add_magnet_slab(struct walk *walk, const struct sxl_point *sample, double s,
                            double length) {
  const struct sxl_magnet_field *field = &walk->field;
  const struct recoil recoil = recoil_of(field, sample, s);
  add_slab(walk, &recoil, sxl_field_at(field, recoil.orbit.at[FIELD_X], recoil.orbit.at[FIELD_Y]),
           length);
}

/* A pole face takes the length x tan(e) off the field. */
static void add_face(struct walk *walk, int64_t row, double s, double tangent) {
  if (tangent == 0.0) {
    return;
  }
  const struct sxl_point sample = sxl_point_at(walk->rows, row);
  const struct recoil recoil = recoil_of(&walk->field, &sample, s);
  const double *orbit = recoil.orbit.at;
  const struct sxl_local_field local = sxl_field_at(&walk->field, orbit[FIELD_X], orbit[FIELD_Y]);
  const double bending = local.curvature[0] / (1.0 + orbit[FIELD_DELTA]);
  add_slab(walk, &recoil, local, -tangent * orbit[FIELD_X]);
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    walk->sums->i4[mode] -= bending * bending * tangent * recoil.shares[mode].at[FIELD_X];
  }
}

static void add_compaction(struct walk *walk, const struct sxl_point *sample, double angle) {
  const struct phasor own = walk->field.roll;
  const struct phasor rows = walk->field.roll_of_rows;
  const double dx = sample->normalizer.at[FIELD_X][FIELD_DELTA];
  const double dy = sample->normalizer.at[FIELD_Y][FIELD_DELTA];
  walk->sums->i1[PLANE_X] +=
      angle * (own.cos * rows.cos - own.sin * rows.sin) * (rows.cos * dx - rows.sin * dy);
  walk->sums->i1[PLANE_Y] +=
      angle * (own.sin * rows.cos + own.cos * rows.sin) * (rows.sin * dx + rows.cos * dy);
}

/* ---- Magnets -------------------------------------------------------------------------------- */

static bool deflects(const struct walk *walk, int64_t row, double length) {
  const struct sxl_magnet_field *field = &walk->field;
  double greatest = 0.0;
  for (int end = 0; end < 2; ++end) {
    const struct sxl_vector orbit =
        orbit_in_magnet(field, sxl_stored_orbit(walk->rows, row + end), end * length);
    const struct sxl_local_field local = sxl_field_at(field, orbit.at[FIELD_X], orbit.at[FIELD_Y]);
    greatest += fabs(local.curvature[0]) + fabs(local.curvature[1]) +
                fabs(field->solenoid) * (fabs(orbit.at[FIELD_PX]) + fabs(orbit.at[FIELD_PY]));
  }
  return (greatest + fabs(field->curvature)) * fabs(field->length) > LEAST_DEFLECTION;
}

static int panels_of(const struct sxl_linear_body *body) {
  const double focusing = fmax(fabs(body->focusing[PLANE_X]), fabs(body->focusing[PLANE_Y]));
  const double advance = (sqrt(focusing) + fabs(body->solenoid)) * fabs(body->length);
  return 1 + (int)fmin(advance / PANEL_ADVANCE, MOST_PANELS);
}

/* A thin magnet is taken to change the orbit and the optics evenly over its length. */
static struct sxl_point between(const struct sxl_rows *rows, int64_t row, double fraction) {
  struct sxl_point sample = sxl_point_at(rows, row);
  const struct sxl_point exit = sxl_point_at(rows, row + 1);
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    sample.orbit.at[i] += fraction * (exit.orbit.at[i] - sample.orbit.at[i]);
    for (int j = 0; j < SXL_PHASE_SPACE; ++j) {
      sample.normalizer.at[i][j] +=
          fraction * (exit.normalizer.at[i][j] - sample.normalizer.at[i][j]);
    }
  }
  return sample;
}

/* The first walk only asks for the parts that the second one passes. */
static int32_t add_magnet(struct walk *walk, int64_t row, const struct sxl_element *element) {
  const struct sxl_linear_body *body = &walk->rows->bodies->at[sxl_place_at(walk->rows, row)];
  const bool asks = walk->parts.line == NULL;
  const int panels = deflects(walk, row, body->length) ? panels_of(body) : 0;
  for (int i = 0; i < NODES * panels; ++i) {
    const int panel = i / NODES;
    const double fraction = (panel + nodes[i % NODES]) / panels;
    const double weight = weights[i % NODES] / panels;
    if (asks) {
      SXL_TRY(body->length != 0.0 ? sxl_add_part(&walk->parts, row, fraction) : SXL_OK);
      continue;
    }
    struct sxl_point sample = between(walk->rows, row, fraction);
    SXL_TRY(body->length != 0.0 ? sxl_point_behind_part(&walk->parts, walk->next_part++, &sample)
                                : SXL_OK);
    add_magnet_slab(walk, &sample, fraction * body->length, weight * walk->field.length);
    add_compaction(walk, &sample, weight * sxl_bending_angle(element));
  }
  if (!asks) {
    add_face(walk, row, 0.0, walk->field.faces[SIDE_ENTRY]);
    add_face(walk, row + 1, body->length, walk->field.faces[SIDE_EXIT]);
  }
  return SXL_OK;
}

/* ---- Wigglers ------------------------------------------------------------------------------- */

static struct sxl_axis_field
axis_field_of(const struct walk *walk, const struct sxl_element *element, int64_t row, double s) {
  const bool is_wiggler = element->type->id != TYPE_SplineBoris;
  const sxl_elements *line = walk->passage->line;
  struct sxl_axis_field field =
      is_wiggler ? sxl_wiggler_field(element, s) : sxl_spline_field(element, s);
  const double taper = sxl_radiates(line) ? sxl_number(element, ATTR_DELTA_TAPER) : 0.0;
  const double factor =
      is_wiggler ? (1.0 + taper) * sxl_number(element, ATTR_FIELD_FACTOR)
                 : SPEED_OF_LIGHT * line->reference.q0 / walk->rows->orbit[FIELD_P0C][row];
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    field.curvature[plane] *= factor;
    field.potential[plane] *= factor;
  }
  return field;
}

/* The device's own focusing is left out, since it changes no curly H. Its own dispersion arises as
 * the orbit drifts with the momenta that the field gives it. */
static void add_varying_field(struct walk *walk, int64_t row, const struct sxl_element *element,
                              double periods) {
  const double length = walk->rows->bodies->at[sxl_place_at(walk->rows, row)].length;
  const int64_t steps = STEPS_PER_PERIOD * (int64_t)nearest(periods);
  const double step = length / (double)steps;
  const struct phasor roll = walk->field.roll;
  struct sxl_point sample = sxl_point_at(walk->rows, row);
  const struct sxl_vector entering = sample.orbit;
  for (int64_t i = 0; i < steps; ++i) {
    const double s = ((double)i + 0.5) * step;
    const struct sxl_axis_field axis = axis_field_of(walk, element, row, s);
    sample.orbit.at[FIELD_PX] =
        entering.at[FIELD_PX] - roll.cos * axis.potential[0] + roll.sin * axis.potential[1];
    sample.orbit.at[FIELD_PY] =
        entering.at[FIELD_PY] - roll.sin * axis.potential[0] - roll.cos * axis.potential[1];
    sxl_drift_point(&sample, 0.5 * step);
    const struct recoil recoil = recoil_of(&walk->field, &sample, s);
    add_slab(walk, &recoil,
             (struct sxl_local_field){.curvature = {axis.curvature[0], axis.curvature[1]}}, step);
    sxl_drift_point(&sample, 0.5 * step);
  }
}

/* This wiggler has no period. A uniform field with the same I2 and I3 stands for its sinusoid. */
static void add_linear_wiggler(struct walk *walk, int64_t row, const struct sxl_element *element) {
  const double ratio = 16.0 / (3.0 * TWO_PI);
  const double curvature = ratio * sxl_number(element, ATTR_AT_INV_RHO);
  const struct sxl_point sample = sxl_point_at(walk->rows, row);
  const struct recoil recoil = recoil_of(&walk->field, &sample, 0.0);
  add_slab(walk, &recoil, (struct sxl_local_field){.curvature = {curvature, 0.0}},
           0.5 * sxl_number(element, ATTR_LENGTH) / (ratio * ratio));
}

/* Its tables do not hold the field, so a sinusoid with its period and its peak stands for that. */
static int32_t add_kick_map(struct walk *walk, int64_t row, const struct sxl_element *element) {
  if (sxl_number(element, ATTR_PEAK_FIELD) * sxl_number(element, ATTR_FIELD_FACTOR) == 0.0) {
    return SXL_OK;
  }
  const double periods =
      sxl_number(element, ATTR_LENGTH) / sxl_number(element, ATTR_WIGGLER_PERIOD);
  SXL_CHECK(periods > 0.5 && periods <= MOST_PERIODS, SXL_ERROR_ARGUMENT,
            "the KickMap '%.200s' has a peak_field, so its length must be from 1 to %d periods",
            element->name, MOST_PERIODS);
  add_varying_field(walk, row, element, periods);
  return SXL_OK;
}

static int32_t add_insertion_device(struct walk *walk, int64_t row,
                                    const struct sxl_element *element) {
  if (element->type->id == TYPE_KickMap) {
    return add_kick_map(walk, row, element);
  }
  if (element->type->id == TYPE_Wiggler && sxl_wiggler_steps(element, false) > 0.0) {
    add_varying_field(walk, row, element,
                      sxl_number(element, ATTR_LENGTH) / sxl_number(element, ATTR_WIGGLER_PERIOD));
  } else if (element->type->id == TYPE_SplineBoris &&
             sxl_number(element, ATTR_SPLINE_LENGTH) != 0.0) {
    add_varying_field(walk, row, element, 1.0);
  } else if (sxl_at_reads(element, ATTR_AT_INV_RHO)) {
    add_linear_wiggler(walk, row, element);
  }
  return SXL_OK;
}

static int32_t walk_range(struct walk *walk) {
  const sxl_elements *line = walk->passage->line;
  for (int64_t row = 0; row + 1 < walk->rows->count; ++row) {
    const struct sxl_element *element = sxl_resolve(line->places[sxl_place_at(walk->rows, row)]);
    SXL_TRY(sxl_find_magnet_field(line, element, &walk->field));
    if (element->type->id != TYPE_SplineBoris) {
      SXL_TRY(add_magnet(walk, row, element));
    }
    if (walk->parts.line != NULL) {
      SXL_TRY(add_insertion_device(walk, row, element));
    }
  }
  return SXL_OK;
}

int32_t sxl_integrate_radiation(const struct sxl_passage *passage, const struct sxl_rows *rows,
                                struct sxl_radiation_integrals *integrals) {
  *integrals = (struct sxl_radiation_integrals){0};
  struct walk walk = {.passage = passage,
                      .rows = rows,
                      .parts = {.passage = passage, .rows = rows, .keeps_straight_frames = true},
                      .sums = integrals};
  int32_t status = walk_range(&walk);
  status = status == SXL_OK ? sxl_compile_parts(&walk.parts) : status;
  status = status == SXL_OK ? walk_range(&walk) : status;
  sxl_parts_free(&walk.parts);
  return status;
}
