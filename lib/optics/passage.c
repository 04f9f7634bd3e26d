/* The jets of lib/derivatives give every derivative. They hold delta, so the last row of a matrix
 * is converted as it goes in and as it comes out. */
#include "optics/passage.h"

#include "derivatives/jets.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

_Static_assert((int)SXL_TERMS == (int)SXL_JET_TERMS, "an expansion is a jet");

struct sxl_passage sxl_one_turn(const sxl_elements *line, const struct sxl_code *code, int planes) {
  struct sxl_passage passage = {.line = line,
                                .code = code,
                                .planes = planes,
                                .count = line->count,
                                .p0c = line->reference.p0c};
  if (planes == SXL_PLANES) {
    passage.rf = sxl_find_rf_systems(line);
    passage.closure.zeta = -passage.rf.drift;
  }
  return passage;
}

/* The end of the places that follow a row, up to the row `rows` or the end of the line. */
static int64_t end_of_stretch(const struct sxl_passage *passage, int64_t row, int64_t rows) {
  const int64_t end = sxl_place_of_row(passage, row) + rows - row;
  return end < passage->line->count ? end : passage->line->count;
}

/* ---- Particles ------------------------------------------------------------------------------ */

static int32_t track_range(const struct sxl_passage *passage, sxl_job *job) {
  for (int64_t row = 0; row < passage->count;) {
    const int64_t begin = sxl_place_of_row(passage, row);
    const int64_t end = end_of_stretch(passage, row, passage->count);
    SXL_TRY(sxl_job_track_range(job, begin, end, end == passage->line->count));
    row += end - begin;
  }
  return SXL_OK;
}

int32_t sxl_track_passage(const struct sxl_passage *passage, sxl_particles *particles) {
  sxl_controller *cpu = NULL;
  sxl_job *job = NULL;
  SXL_TRY(sxl_controller_create("cpu", &cpu));
  int32_t status = sxl_controller_set_option(cpu, "threads", 1);
  if (status == SXL_OK) {
    status = sxl_job_create(cpu, (sxl_elements *)passage->line, particles, &job);
  }
  status = status == SXL_OK ? track_range(passage, job) : status;
  sxl_job_release(job);
  sxl_controller_release(cpu);
  return status;
}

/* ---- Jets ----------------------------------------------------------------------------------- */

struct walk {
  const struct sxl_passage *passage;
  int64_t row, last_row;
  int64_t stretch_end; /* Its place is the first of the next stretch, unless the walk ends there. */
  double delta, p0c, rate; /* d pzeta / d delta, and where it was last found. */
  sxl_transfer_visitor *visit;
  sxl_transfer_observer *observe;
  sxl_expansion_visitor *visit_expansion;
  void *context;
};

/* The series of d pzeta / d delta, which is (1 + delta) E0 / E, along a jet. */
static void expand_rate(const struct sxl_passage *passage, const struct sxl_jet *jet,
                        double rate[SXL_TERMS]) {
  const struct particle p =
      sxl_kinematics(jet->point[0][FIELD_DELTA], jet->p0c, sxl_kinematic_mass(passage->line));
  const double energy = p.momentum * p.slowness;
  const double first = p.inverse_gamma0_squared / (energy * energy * energy);
  const double second = -1.5 * first * p.beta0 * p.beta0 * p.momentum / (energy * energy);
  const double slope = jet->point[1][FIELD_DELTA];
  rate[0] = 1.0 / p.slowness;
  rate[1] = first * slope;
  rate[2] = first * jet->point[2][FIELD_DELTA] + second * slope * slope;
}

static void read_transfer(struct walk *walk, const struct sxl_jet *jet, struct sxl_transfer *map) {
  if (jet->point[0][FIELD_DELTA] != walk->delta || jet->p0c != walk->p0c) {
    walk->delta = jet->point[0][FIELD_DELTA];
    walk->p0c = jet->p0c;
    const double mass = sxl_kinematic_mass(walk->passage->line);
    walk->rate = 1.0 / sxl_kinematics(walk->delta, walk->p0c, mass).slowness;
  }
  memcpy(map->point.at, jet->point[0], sizeof map->point);
  memcpy(map->matrix.at, jet->matrix[0], sizeof map->matrix);
  map->p0c = jet->p0c;
  for (int j = 0; j < N; ++j) {
    map->matrix.at[FIELD_DELTA][j] *= walk->rate;
  }
}

static void cover_planes(struct sxl_expansion *expansion, int planes) {
  for (int term = 0; term < SXL_TERMS; ++term) {
    for (int i = 0; i < N; ++i) {
      for (int j = i < 2 * planes ? 2 * planes : 0; j < N; ++j) {
        expansion->matrix[term].at[i][j] = term == 0 && i == j;
      }
    }
  }
}

static void read_expansion(const struct sxl_passage *passage, const struct sxl_jet *jet,
                           struct sxl_expansion *expansion) {
  memcpy(expansion->point, jet->point, sizeof expansion->point);
  memcpy(expansion->matrix, jet->matrix, sizeof expansion->matrix);
  expansion->is_whole = jet->columns == N;
  if (!expansion->is_whole) {
    cover_planes(expansion, passage->planes);
    return;
  }
  double rate[SXL_TERMS];
  expand_rate(passage, jet, rate);
  for (int term = 0; term < SXL_TERMS; ++term) {
    for (int j = 0; j < N; ++j) {
      double sum = 0.0;
      for (int k = 0; k <= term; ++k) {
        sum += rate[k] * jet->matrix[term - k][FIELD_DELTA][j];
      }
      expansion->matrix[term].at[FIELD_DELTA][j] = sum;
    }
  }
}

static void visit_jet(void *context, int64_t place, const struct sxl_jet *jet) {
  struct walk *walk = context;
  if (place == walk->stretch_end && walk->row < walk->last_row) {
    return;
  }
  if (walk->visit != NULL) {
    struct sxl_transfer map;
    read_transfer(walk, jet, &map);
    walk->visit(walk->context, walk->row++, &map);
  } else {
    struct sxl_expansion here;
    read_expansion(walk->passage, jet, &here);
    walk->visit_expansion(walk->context, walk->row++, &here);
  }
}

static void observe_jet(void *context, const struct sxl_jet *jet, const double *parameters) {
  struct walk *walk = context;
  struct sxl_transfer map;
  read_transfer(walk, jet, &map);
  walk->observe(walk->context, &map, parameters);
}

static int32_t move(struct walk *walk, struct sxl_jet *jet) {
  const struct sxl_passage *passage = walk->passage;
  const struct sxl_flow flow = {.line = passage->line,
                                .code = passage->code,
                                .coasting = passage->planes < SXL_PLANES,
                                .observe = walk->observe != NULL ? observe_jet : NULL,
                                .context = walk};
  const bool visits = walk->visit != NULL || walk->visit_expansion != NULL;
  if (visits && walk->last_row == 0) {
    visit_jet(walk, 0, jet);
  }
  for (int64_t row = 0; row < walk->last_row;) {
    const int64_t begin = sxl_place_of_row(passage, row);
    const int64_t end = walk->stretch_end = end_of_stretch(passage, row, walk->last_row);
    if (row > 0) {
      jet->point[0][FIELD_ZETA] += passage->closure.zeta;
      jet->point[0][FIELD_DELTA] += passage->closure.delta;
    }
    SXL_TRY(visits ? sxl_jet_trace(&flow, begin, end, jet, visit_jet, walk)
                   : sxl_jet_advance(&flow, begin, end, jet));
    row += end - begin;
  }
  return SXL_OK;
}

/* Carries the first columns of a matrix, in place. */
static int32_t carry(struct walk *walk, struct sxl_vector start, int columns,
                     struct sxl_transfer *map) {
  struct sxl_jet jet = {.terms = 1, .columns = columns, .p0c = walk->passage->p0c};
  memcpy(jet.point[0], start.at, sizeof start);
  memcpy(jet.matrix[0], map->matrix.at, sizeof map->matrix);
  const double rate = sxl_starting_rate(walk->passage, start.at[FIELD_DELTA]);
  for (int j = 0; j < N; ++j) {
    jet.matrix[0][FIELD_DELTA][j] /= rate;
  }
  SXL_TRY(move(walk, &jet));
  read_transfer(walk, &jet, map);
  return SXL_OK;
}

int32_t sxl_pass_to(const struct sxl_passage *passage, int64_t rows, struct sxl_vector start,
                    struct sxl_transfer *map) {
  map->matrix = sxl_identity();
  return carry(&(struct walk){.passage = passage, .last_row = rows}, start, N, map);
}

static void add_focusing(const struct sxl_closure *closure, struct sxl_matrix *matrix) {
  for (int j = 0; closure->focusing != 0.0 && j < N; ++j) {
    matrix->at[FIELD_DELTA][j] += closure->focusing * matrix->at[FIELD_ZETA][j];
  }
}

int32_t sxl_pass(const struct sxl_passage *passage, struct sxl_vector start,
                 struct sxl_transfer *turn) {
  turn->matrix = sxl_identity();
  SXL_TRY(carry(&(struct walk){.passage = passage, .last_row = passage->count}, start,
                2 * passage->planes, turn));
  const struct sxl_closure *closure = &passage->closure;
  double *point = turn->point.at;
  if (passage->count == 0 || sxl_place_of_row(passage, passage->count) == 0) {
    point[FIELD_ZETA] += closure->zeta;
    point[FIELD_DELTA] += closure->delta;
  }
  if (closure->focusing != 0.0) {
    point[FIELD_DELTA] += closure->focusing * (point[FIELD_ZETA] - closure->centre);
  }
  add_focusing(closure, &turn->matrix);
  return SXL_OK;
}

int32_t sxl_complete_turn(const struct sxl_passage *passage, struct sxl_vector start,
                          struct sxl_matrix *turn) {
  if (passage->planes == SXL_PLANES) {
    return SXL_OK;
  }
  struct sxl_transfer map = {.matrix.at = {[FIELD_ZETA] = {1.0}, [FIELD_DELTA] = {0.0, 1.0}}};
  SXL_TRY(carry(&(struct walk){.passage = passage, .last_row = passage->count}, start, 2, &map));
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    sxl_set_block(turn, plane, PLANE_ZETA, sxl_get_block(&map.matrix, plane, PLANE_X));
  }
  return SXL_OK;
}

int32_t sxl_trace_passage(const struct sxl_passage *passage, struct sxl_vector start,
                          const struct sxl_matrix *first, sxl_transfer_visitor *visit,
                          void *context) {
  struct walk walk = {
      .passage = passage, .last_row = passage->count, .visit = visit, .context = context};
  return carry(&walk, start, N, &(struct sxl_transfer){.matrix = *first});
}

int32_t sxl_observe_passage(const struct sxl_passage *passage, struct sxl_vector start,
                            const struct sxl_matrix *first, sxl_transfer_observer *observe,
                            void *context) {
  struct walk walk = {
      .passage = passage, .last_row = passage->count, .observe = observe, .context = context};
  return carry(&walk, start, N, &(struct sxl_transfer){.matrix = *first});
}

int32_t sxl_expand(const struct sxl_passage *passage, int64_t rows, struct sxl_expansion *expansion,
                   sxl_expansion_visitor *visit, void *context) {
  const int planes = expansion->is_whole ? SXL_PLANES : passage->planes;
  struct sxl_jet jet = {.terms = SXL_JET_TERMS, .columns = 2 * planes, .p0c = passage->p0c};
  cover_planes(expansion, planes);
  memcpy(jet.point, expansion->point, sizeof jet.point);
  memcpy(jet.matrix, expansion->matrix, sizeof jet.matrix);
  double rate[SXL_TERMS];
  expand_rate(passage, &jet, rate);
  for (int term = 0; term < SXL_TERMS; ++term) {
    double *row = jet.matrix[term][FIELD_DELTA];
    for (int j = 0; j < N; ++j) {
      for (int k = 1; k <= term; ++k) {
        row[j] -= rate[k] * jet.matrix[term - k][FIELD_DELTA][j];
      }
      row[j] /= rate[0];
    }
  }
  struct walk walk = {
      .passage = passage, .last_row = rows, .visit_expansion = visit, .context = context};
  SXL_TRY(move(&walk, &jet));
  read_expansion(passage, &jet, expansion);
  return SXL_OK;
}

void sxl_close_expansion(const struct sxl_passage *passage, struct sxl_expansion *expansion) {
  for (int term = 0; term < SXL_TERMS; ++term) {
    double *point = expansion->point[term].at;
    point[FIELD_DELTA] += term > 0 ? passage->closure.focusing * point[FIELD_ZETA] : 0.0;
    add_focusing(&passage->closure, &expansion->matrix[term]);
  }
}
