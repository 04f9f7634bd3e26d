#include "optics/lattice_functions.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "optics/coasting.h"
#include "optics/interior.h"
#include "optics/normal_form.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* Below this length, in metres, the sign of an element's phase advance may be that of rounding. */
#define SHORT_LENGTH 1e-4

enum quantity {
  POSITION,
  ORBIT,
  PTAU,
  PZETA,
  REFERENCE_MOMENTUM,
  BETA,
  ALPHA,
  GAMMA,
  PHASE,
  DISPERSION,
  UNCOUPLED_BETA,
  UNCOUPLED_ALPHA
};

/* `of` is a plane or a coordinate, and `by` the mode or the coordinate that drives it. */
static const struct column {
  const char *name;
  enum quantity quantity;
  int of, by;
} columns[] = {
    {"s", POSITION, 0, 0},
    {"x", ORBIT, FIELD_X, 0},
    {"px", ORBIT, FIELD_PX, 0},
    {"y", ORBIT, FIELD_Y, 0},
    {"py", ORBIT, FIELD_PY, 0},
    {"zeta", ORBIT, FIELD_ZETA, 0},
    {"delta", ORBIT, FIELD_DELTA, 0},
    {"ptau", PTAU, 0, 0},
    {"pzeta", PZETA, 0, 0},
    {"local_p0c", REFERENCE_MOMENTUM, 0, 0},
    {"betx", BETA, PLANE_X, PLANE_X},
    {"bety", BETA, PLANE_Y, PLANE_Y},
    {"alfx", ALPHA, PLANE_X, PLANE_X},
    {"alfy", ALPHA, PLANE_Y, PLANE_Y},
    {"gamx", GAMMA, PLANE_X, PLANE_X},
    {"gamy", GAMMA, PLANE_Y, PLANE_Y},
    {"mux", PHASE, PLANE_X, 0},
    {"muy", PHASE, PLANE_Y, 0},
    {"muzeta", PHASE, PLANE_ZETA, 0},
    {"dx", DISPERSION, FIELD_X, FIELD_DELTA},
    {"dpx", DISPERSION, FIELD_PX, FIELD_DELTA},
    {"dy", DISPERSION, FIELD_Y, FIELD_DELTA},
    {"dpy", DISPERSION, FIELD_PY, FIELD_DELTA},
    {"dx_zeta", DISPERSION, FIELD_X, FIELD_ZETA},
    {"dpx_zeta", DISPERSION, FIELD_PX, FIELD_ZETA},
    {"dy_zeta", DISPERSION, FIELD_Y, FIELD_ZETA},
    {"dpy_zeta", DISPERSION, FIELD_PY, FIELD_ZETA},
    {"betx2", BETA, PLANE_X, PLANE_Y},
    {"bety1", BETA, PLANE_Y, PLANE_X},
    {"alfx2", ALPHA, PLANE_X, PLANE_Y},
    {"alfy1", ALPHA, PLANE_Y, PLANE_X},
    {"gamx2", GAMMA, PLANE_X, PLANE_Y},
    {"gamy1", GAMMA, PLANE_Y, PLANE_X},
    {"betx_edw_teng", UNCOUPLED_BETA, PLANE_X, PLANE_X},
    {"bety_edw_teng", UNCOUPLED_BETA, PLANE_Y, PLANE_Y},
    {"alfx_edw_teng", UNCOUPLED_ALPHA, PLANE_X, PLANE_X},
    {"alfy_edw_teng", UNCOUPLED_ALPHA, PLANE_Y, PLANE_Y},
};

/* The optics at one place. */
struct place {
  double position;
  const struct sxl_transfer *map;
  struct particle kinematics;
  struct sxl_matrix carried; /* The first normalising matrix, mapped to this place. */
  struct sxl_matrix normalizer;
  double angles[SXL_PLANES]; /* The phases in turns, less `windings`. */
  double windings[SXL_PLANES];
  double coupling; /* The closest tune approach, per distance of the tunes. */
};

struct walk {
  const struct sxl_probes *probes;
  struct sxl_matrix first_normalizer;
  double first_angles[SXL_PLANES];
  struct place last;
  double coupling_integral, coupling_sum;
  double *values[SXL_COUNT_OF(columns)];
  double *normalizers;
};

static double beta_of(struct sxl_block block) {
  return block.a * block.a + block.b * block.b;
}

static double alpha_of(struct sxl_block block) {
  return 0.0 - (block.a * block.c + block.b * block.d);
}

/* The response of one plane to zeta and pzeta, each with the other fixed. */
static struct sxl_block dispersion_of(const struct sxl_matrix *normalizer, int plane) {
  const struct sxl_block own = sxl_get_block(normalizer, PLANE_ZETA, PLANE_ZETA);
  return sxl_block_product(sxl_get_block(normalizer, plane, PLANE_ZETA),
                           sxl_block_scaled(sxl_adjugate(own), 1.0 / sxl_determinant(own)));
}

/* Scales a mode to unit area, which a change of reference energy does not keep, and rotates it so
 * that its phase is counted from here. Returns the angle of that rotation, in turns. */
static double rephase(struct sxl_matrix *normalizer, int mode, int planes) {
  const double area = sxl_area_of_mode(normalizer, mode, planes);
  const struct sxl_block own = sxl_get_block(normalizer, mode, mode);
  const double size = sqrt(beta_of(own));
  const double cos = size > 0.0 ? own.a / size : 1.0;
  const double sin = size > 0.0 ? own.b / size : 0.0;
  const struct sxl_block turn =
      sxl_block_scaled((struct sxl_block){cos, -sin, sin, cos}, 1.0 / sqrt(fabs(area)));
  for (int plane = 0; plane < planes; ++plane) {
    struct sxl_block block = sxl_block_product(sxl_get_block(normalizer, plane, mode), turn);
    block.b = plane == mode ? 0.0 : block.b;
    sxl_set_block(normalizer, plane, mode, block);
  }
  return sxl_atan2(sin, cos) / TWO_PI;
}

void sxl_remove_third_mode(struct sxl_matrix *normalizer) {
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    sxl_set_block(normalizer, plane, PLANE_ZETA, dispersion_of(normalizer, plane));
    sxl_set_block(normalizer, PLANE_ZETA, plane, (struct sxl_block){0});
  }
  sxl_set_block(normalizer, PLANE_ZETA, PLANE_ZETA, (struct sxl_block){1.0, 0.0, 0.0, 1.0});
}

/* The element's R12 or R34, up to a positive factor. */
static double r12_of(const struct place *entrance, const struct place *exit, int plane) {
  double r12 = 0.0;
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const struct sxl_block before = sxl_get_block(&entrance->carried, plane, mode);
    const struct sxl_block after = sxl_get_block(&exit->carried, plane, mode);
    r12 += before.a * after.b - before.b * after.a;
  }
  return r12;
}

/* The phase, in turns, that a mode gains while the particles go `angle` round their helices in a
 * solenoid of the strength ks. The mode's position in its own plane is a complex number,
 *
 *   z(a) = z(0) + (z'(0) sin a + w'(0) (1 - cos a)) / ks,
 *
 * with z' its slope and w' that in the other plane, and the phase is its argument. */
static double advance_on_helix(const struct place *entrance, int mode, double ks, double angle) {
  enum { STEPS = 256 };
  const struct sxl_block own = sxl_get_block(&entrance->carried, mode, mode);
  const struct sxl_block other = sxl_get_block(&entrance->carried, 1 - mode, mode);
  const double sign = mode == PLANE_X ? 1.0 : -1.0;
  const double along[] = {own.c / ks + 0.5 * sign * other.a, own.d / ks + 0.5 * sign * other.b};
  const double across[] = {sign * other.c / ks - 0.5 * own.a, sign * other.d / ks - 0.5 * own.b};
  double advance = 0.0;
  double last = sxl_atan2(own.b, own.a) / TWO_PI;
  for (int step = 1; step <= STEPS; ++step) {
    const struct phasor a = sxl_phasor(angle * step / STEPS);
    const double phase = sxl_atan2(own.b + along[1] * a.sin + across[1] * (1.0 - a.cos),
                                   own.a + along[0] * a.sin + across[0] * (1.0 - a.cos)) /
                         TWO_PI;
    advance += phase - last - nearest(phase - last);
    last = phase;
  }
  return advance;
}

static double advance_in_solenoid(const struct place *entrance, int mode, double ks,
                                  double length) {
  const double turns = ks * length / (TWO_PI * entrance->kinematics.momentum);
  const double whole = nearest(turns);
  return whole * advance_on_helix(entrance, mode, ks, TWO_PI) +
         advance_on_helix(entrance, mode, ks, TWO_PI * (turns - whole));
}

/* The whole turns to add to a change of angle. In a long element the phase advance has the sign of
 * the length and is up to a turn, so an apparent decrease is an advance of more than half a turn.
 * Coupling can truly decrease the phase, but only a little, and only in an element that does not
 * focus through a node. */
static double windings_of(const struct sxl_element *element, const struct place *entrance,
                          const struct place *exit, int mode) {
  const double change = exit->angles[mode] - entrance->angles[mode];
  if (mode != PLANE_ZETA && sxl_type_has(element->type, ATTR_QX)) {
    /* A segment map states its own tune, which may be many turns. A mismatch changes the advance by
     * less than half a turn. */
    return nearest(sxl_number(element, mode == PLANE_X ? ATTR_QX : ATTR_QY) - change);
  }
  const double windings = -nearest(change);
  const double length = exit->position - entrance->position;
  if (mode == PLANE_ZETA || fabs(length) < SHORT_LENGTH) {
    return windings;
  }
  const double ks = sxl_solenoid_of(element);
  if (fabs(ks * length) > 1.0) {
    return nearest(advance_in_solenoid(entrance, mode, ks, length) - change);
  }
  /* The phase lies in the same half of a turn as sqrt(k) L, since sines of both vanish together. */
  const double focusing = sxl_focusing_of(element, mode) / exit->kinematics.momentum;
  const double estimate = focusing > 0.0 ? sqrt(focusing) * length / TWO_PI : 0.0;
  if (fabs(estimate) > 0.75) {
    const double middle = 0.5 * floor(2.0 * estimate) + 0.25;
    return nearest(middle - change);
  }
  const double way = length < 0.0 ? -1.0 : 1.0;
  const double advance = way * (change + windings);
  const bool runs_forward = sxl_determinant(sxl_get_block(&entrance->carried, mode, mode)) > 0.0;
  const bool passed_node =
      way * r12_of(entrance, exit, mode) < 0.0 || (runs_forward && advance < -0.25);
  return advance < 0.0 && passed_node ? windings + way : windings;
}

static double coupling_of(const struct sxl_matrix *normalizer) {
  const double shared = sqrt(beta_of(sxl_get_block(normalizer, PLANE_X, PLANE_Y)) *
                             beta_of(sxl_get_block(normalizer, PLANE_Y, PLANE_X)));
  const double own = normalizer->at[FIELD_X][FIELD_X] * normalizer->at[FIELD_Y][FIELD_Y];
  return 2.0 * sqrt(shared * own) / (shared + own);
}

static double phase_of(const struct walk *walk, const struct place *here, int mode) {
  return here->windings[mode] + (here->angles[mode] - walk->first_angles[mode]);
}

static double dispersion_at(const struct place *here, int coordinate, int drive) {
  const struct sxl_block block = dispersion_of(&here->normalizer, coordinate / 2);
  const double entries[2][2] = {{block.a, block.b}, {block.c, block.d}};
  return entries[coordinate % 2][drive % 2];
}

static double optical_function(const struct column *column, const struct sxl_matrix *normalizer) {
  const struct sxl_block block = sxl_get_block(normalizer, column->of, column->by);
  const double own_share = fabs(sxl_determinant(sxl_get_block(normalizer, PLANE_X, PLANE_X)));
  switch (column->quantity) {
  case BETA:
    return beta_of(block);
  case ALPHA:
    return alpha_of(block);
  case GAMMA:
    return block.c * block.c + block.d * block.d;
  case UNCOUPLED_BETA:
    return beta_of(block) / own_share;
  default:
    return alpha_of(block) / own_share;
  }
}

static double value_of(const struct column *column, const struct walk *walk,
                       const struct place *here) {
  switch (column->quantity) {
  case POSITION:
    return here->position;
  case ORBIT:
    return here->map->point.at[column->of];
  case PTAU:
    return ptau_of(&here->kinematics);
  case PZETA:
    return ptau_of(&here->kinematics) / here->kinematics.beta0;
  case REFERENCE_MOMENTUM:
    return here->map->p0c;
  case PHASE:
    return phase_of(walk, here, column->of);
  case DISPERSION:
    return dispersion_at(here, column->of, column->by);
  default:
    return optical_function(column, &here->normalizer);
  }
}

static void visit(void *context, int64_t row, const struct sxl_transfer *map) {
  struct walk *walk = context;
  const sxl_elements *line = walk->probes->line;
  const int planes = walk->probes->planes;
  struct place here = {
      .map = map,
      .kinematics = sxl_kinematics(map->point.at[FIELD_DELTA], map->p0c, sxl_kinematic_mass(line)),
      .carried = sxl_product(&map->matrix, &walk->first_normalizer)};
  here.normalizer = here.carried;
  for (int mode = 0; mode < planes; ++mode) {
    here.angles[mode] = rephase(&here.normalizer, mode, planes);
  }
  if (planes < SXL_PLANES) {
    sxl_remove_third_mode(&here.normalizer);
  }
  here.coupling = coupling_of(&here.normalizer);
  walk->coupling_sum += here.coupling;

  if (row == 0) {
    memcpy(walk->first_angles, here.angles, sizeof here.angles);
  } else {
    const struct sxl_element *element = sxl_resolve(line->places[row - 1]);
    const double length = sxl_element_length(element);
    here.position = walk->last.position + length;
    walk->coupling_integral += 0.5 * (walk->last.coupling + here.coupling) * length;
    for (int mode = 0; mode < planes; ++mode) {
      here.windings[mode] =
          walk->last.windings[mode] + windings_of(element, &walk->last, &here, mode);
    }
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(columns); ++i) {
    walk->values[i][row] = value_of(&columns[i], walk, &here);
  }
  memcpy(walk->normalizers + row * N * N, here.normalizer.at, sizeof here.normalizer.at);
  walk->last = here;
}

static struct sxl_matrix first_normalizer_of(const struct sxl_closed_orbit *orbit, int planes) {
  struct sxl_matrix normalizer = orbit->normalizer;
  for (int field = 2 * planes; field < N; ++field) {
    const struct sxl_vector dispersion = sxl_coasting_dispersion(&orbit->turn, field);
    for (int i = 0; i < N; ++i) {
      normalizer.at[i][field] = dispersion.at[i];
    }
  }
  return normalizer;
}

static struct sxl_ring_totals totals_of(const struct walk *walk, int64_t rows) {
  struct sxl_ring_totals totals = {.length = walk->last.position};
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    totals.tunes[mode] = phase_of(walk, &walk->last, mode);
  }
  const double apart = totals.tunes[PLANE_X] - totals.tunes[PLANE_Y];
  const double mean_coupling = totals.length != 0.0 ? walk->coupling_integral / totals.length
                                                    : walk->coupling_sum / (double)rows;
  totals.closest_approach = fabs(apart - nearest(apart)) * mean_coupling;
  return totals;
}

int32_t sxl_add_lattice_functions(struct sxl_table_builder *table, const struct sxl_probes *probes,
                                  const struct sxl_closed_orbit *orbit,
                                  struct sxl_ring_totals *totals) {
  const int64_t rows = probes->line->count + 1;
  struct walk walk = {.probes = probes,
                      .first_normalizer = first_normalizer_of(orbit, probes->planes)};
  for (int64_t i = 0; i < SXL_COUNT_OF(columns); ++i) {
    walk.values[i] = sxl_table_add_reals(table, columns[i].name, SXL_SHAPE(rows));
  }
  walk.normalizers = sxl_table_add_reals(table, "W_matrix", SXL_SHAPE(rows, N, N));
  SXL_TRY(table->status);
  SXL_TRY(sxl_probe_line(probes, orbit->start, visit, &walk));
  *totals = totals_of(&walk, rows);
  return SXL_OK;
}
