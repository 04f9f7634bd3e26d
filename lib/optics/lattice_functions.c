#include "config.h"

#include "optics/lattice_functions.h"

#include "base/processor.h"
#include "kernels/math/maths.h"
#include "optics/normal_form.h"

#include <string.h>

/* Below this length, in metres, the sign of an element's phase advance may be that of rounding. */
#define SHORT_LENGTH 1e-4

/* The phase of a mode, which is the argument of a + i b, its position in its own plane. */
struct phase {
  double a, b;
  double cos, sin;
  double angle; /* In turns, less the windings. */
};

/* The optics at one place. */
struct place {
  double momentum;           /* 1 + delta. */
  struct sxl_matrix carried; /* The first normalising matrix, mapped to this place. */
  struct phase phases[SXL_PLANES];
  double windings[SXL_PLANES];
};

static struct phase phase_of(struct sxl_block own) {
  const double size = sqrt(sxl_beta_of(own));
  const double cos = size > 0.0 ? own.a / size : 1.0;
  const double sin = size > 0.0 ? own.b / size : 0.0;
  return (struct phase){own.a, own.b, cos, sin, sxl_atan2(sin, cos) / TWO_PI};
}

/* Scales a mode to unit area, which a change of reference energy does not keep, and rotates it so
 * that its phase is counted from here. */
static void rephase(const struct place *here, int mode, int planes, struct sxl_matrix *normalizer) {
  const double area = sxl_area_of_mode(&here->carried, mode, planes);
  const double cos = here->phases[mode].cos;
  const double sin = here->phases[mode].sin;
  const struct sxl_block turn =
      sxl_block_scaled((struct sxl_block){cos, -sin, sin, cos}, 1.0 / sqrt(fabs(area)));
  for (int plane = 0; plane < planes; ++plane) {
    struct sxl_block block = sxl_block_product(sxl_get_block(&here->carried, plane, mode), turn);
    block.b = plane == mode ? 0.0 : block.b;
    sxl_set_block(normalizer, plane, mode, block);
  }
}

void sxl_remove_third_mode(struct sxl_matrix *normalizer) {
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    sxl_set_block(normalizer, plane, PLANE_ZETA, sxl_dispersion_of(normalizer, plane));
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
  const double turns = ks * length / (TWO_PI * entrance->momentum);
  const double whole = nearest(turns);
  return whole * advance_on_helix(entrance, mode, ks, TWO_PI) +
         advance_on_helix(entrance, mode, ks, TWO_PI * (turns - whole));
}

/* The whole turns to add to a change of angle. In a long element the phase advance has the sign of
 * the length and is up to a turn, so an apparent decrease is an advance of more than half a turn.
 * Coupling can truly decrease the phase, but only a little, and only in an element that does not
 * focus through a node. */
static double windings_of(const struct sxl_linear_body *body, const struct place *entrance,
                          const struct place *exit, int mode) {
  const double change = exit->phases[mode].angle - entrance->phases[mode].angle;
  if (mode != PLANE_ZETA && !isnan(body->tunes[mode])) {
    /* A segment map states its own tune, which may be many turns. A mismatch changes the advance by
     * less than half a turn. */
    return nearest(body->tunes[mode] - change);
  }
  const double windings = -nearest(change);
  const double length = body->length;
  if (mode == PLANE_ZETA || fabs(length) < SHORT_LENGTH) {
    return windings;
  }
  const double ks = body->solenoid;
  if (fabs(ks * length) > 1.0) {
    return nearest(advance_in_solenoid(entrance, mode, ks, length) - change);
  }
  /* The phase lies in the same half of a turn as sqrt(k) L, since sines of both vanish together. */
  const double focusing = body->focusing[mode] / exit->momentum;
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

/* A thin element leaves the positions as they were, and so the phases. `last` may be NULL. */
static void find_phases(struct place *here, const struct place *last, int planes) {
  for (int mode = 0; mode < planes; ++mode) {
    const struct sxl_block own = sxl_get_block(&here->carried, mode, mode);
    const struct phase *known = last != NULL ? &last->phases[mode] : NULL;
    const bool is_known = known != NULL && own.a == known->a && own.b == known->b;
    here->phases[mode] = is_known ? *known : phase_of(own);
  }
}

static void store_modes(struct sxl_rows *rows, int64_t row, const struct place *here,
                        const struct phase origins[SXL_PLANES]) {
  struct sxl_matrix *normalizer = (struct sxl_matrix *)rows->normalizers + row;
  *normalizer = here->carried;
  for (int mode = 0; mode < rows->planes; ++mode) {
    rows->phases[mode][row] =
        here->windings[mode] + (here->phases[mode].angle - origins[mode].angle);
    rephase(here, mode, rows->planes, normalizer);
  }
  if (rows->planes < SXL_PLANES) {
    sxl_remove_third_mode(normalizer);
  }
}

struct walk {
  struct sxl_rows *rows;
  struct phase first_phases[SXL_PLANES];
  struct place places[2]; /* This row's and the last, in turn. */
};

static void visit(void *context, int64_t row, const struct sxl_transfer *map) {
  struct walk *walk = context;
  struct sxl_rows *rows = walk->rows;
  const struct sxl_linear_body *body =
      row > 0 ? &rows->bodies->at[sxl_place_at(rows, row - 1)] : NULL;
  sxl_store_orbit(rows, row, map);
  if (body != NULL) {
    rows->s[row] = rows->s[row - 1] + body->length;
  }
  if (rows->normalizers == NULL) {
    return;
  }
  const struct place *last = &walk->places[(row + 1) % 2];
  struct place *here = &walk->places[row % 2];
  here->momentum = 1.0 + map->point.at[FIELD_DELTA];
  here->carried = map->matrix;
  find_phases(here, body != NULL ? last : NULL, rows->planes);
  if (body == NULL) {
    memcpy(walk->first_phases, here->phases, sizeof here->phases);
  }
  for (int mode = 0; body != NULL && mode < rows->planes; ++mode) {
    here->windings[mode] = last->windings[mode] + windings_of(body, last, here, mode);
  }
  store_modes(rows, row, here, walk->first_phases);
}

#ifdef HAVE_X86_KERNELS
/* Plain x86-64 calls a function for each fused multiply-add and each rounding. The bits are the
 * same. */
__attribute__((target("avx2,fma"), flatten)) static void
visit_with_fma(void *context, int64_t row, const struct sxl_transfer *map) {
  visit(context, row, map);
}
#endif

static sxl_transfer_visitor *fastest_visitor(void) {
#ifdef HAVE_X86_KERNELS
  if (sxl_has_avx2()) {
    return visit_with_fma;
  }
#endif
  return visit;
}

int32_t sxl_fill_rows(struct sxl_rows *rows, const struct sxl_passage *passage,
                      struct sxl_vector start, const struct sxl_matrix *normalizer) {
  for (int64_t row = 0; rows->places != NULL && row < rows->count; ++row) {
    rows->places[row] = row < passage->count ? sxl_place_of_row(passage, row)
                                             : sxl_place_of_row(passage, row - 1) + 1;
  }
  rows->s[0] = passage->code->positions[passage->first];
  return sxl_trace_passage(passage, start, normalizer, fastest_visitor(),
                           &(struct walk){.rows = rows});
}

void sxl_continue_row(struct sxl_rows *rows, int64_t row, const struct sxl_rows *from,
                      int64_t entrance, const struct sxl_linear_body *body,
                      const struct sxl_transfer *map) {
  struct place last = {.momentum = 1.0 + from->orbit[FIELD_DELTA][entrance],
                       .carried = *sxl_normalizer_in(from, entrance)};
  struct place here = {.momentum = 1.0 + map->point.at[FIELD_DELTA],
                       .carried = sxl_product(&map->matrix, &last.carried)};
  find_phases(&here, NULL, rows->planes);
  for (int mode = 0; mode < rows->planes; ++mode) {
    here.windings[mode] = from->phases[mode][entrance] + windings_of(body, &last, &here, mode);
  }
  store_modes(rows, row, &here, last.phases);
}

/* The closest approach of the tunes, over their distance. */
static double coupling_of(const struct sxl_matrix *normalizer) {
  const double shared = sqrt(sxl_beta_of(sxl_get_block(normalizer, PLANE_X, PLANE_Y)) *
                             sxl_beta_of(sxl_get_block(normalizer, PLANE_Y, PLANE_X)));
  const double own = normalizer->at[FIELD_X][FIELD_X] * normalizer->at[FIELD_Y][FIELD_Y];
  return 2.0 * sqrt(shared * own) / (shared + own);
}

static int32_t fill_closest_approach(const void *source, int64_t key, void *const *values) {
  (void)key;
  const struct sxl_rows *rows = source;
  double integral = 0.0;
  double last = coupling_of(sxl_normalizer_in(rows, 0));
  double sum = last;
  for (int64_t row = 1; row < rows->count; ++row) {
    const double here = coupling_of(sxl_normalizer_in(rows, row));
    integral += 0.5 * (last + here) * rows->bodies->at[sxl_place_at(rows, row - 1)].length;
    sum += here;
    last = here;
  }
  const double length = sxl_length_of_rows(rows);
  const double apart = sxl_advance_of(rows, PLANE_X) - sxl_advance_of(rows, PLANE_Y);
  *(double *)values[0] = fabs(apart - nearest(apart)) *
                         (length != 0.0 ? integral / length : sum / (double)rows->count);
  return SXL_OK;
}

void sxl_add_closest_approach(struct sxl_table_builder *table, struct sxl_rows *rows) {
  sxl_table_defer(table, (struct sxl_deferral){rows, fill_closest_approach, 0},
                  &(struct sxl_heading){"c_minus", SXL_REAL, SXL_SINGLE}, 1);
}

double sxl_mean_delta(const struct sxl_rows *rows) {
  const double *delta = rows->orbit[FIELD_DELTA];
  double sum = 0.0;
  for (int64_t row = 1; row < rows->count; ++row) {
    sum += 0.5 * (delta[row - 1] + delta[row]) * (rows->s[row] - rows->s[row - 1]);
  }
  return sum != 0.0 ? sum / sxl_length_of_rows(rows) : delta[0];
}
