/* Each equation here is solved by Newton's method with the matrix of its constant terms, which the
 * optics have solved already. A round of that gains one order, so a known number of them is exact.
 */
#include "response/modes.h"

#include "optics/normal_form.h"
#include "optics/open_line.h"
#include "taylor/expansion/energy.h"
#include "taylor/series/substitution.h"

#include <stdlib.h>

enum { N = SXL_PHASE_SPACE, ENTRIES = SXL_MATRIX_ENTRIES, WORK_MATRICES = 4 };

static bool has_matrices(const struct sxl_modes *modes) {
  return modes->maps->algebra.coordinates.order > 0;
}

static int rounds_of(const struct sxl_modes *modes) {
  return modes->algebra.coordinates.order + modes->algebra.knobs.order;
}

static struct sxl_series *work_matrix(const struct sxl_modes *modes, int64_t number) {
  return modes->work + number * ENTRIES;
}

static int32_t find_orbit(const struct sxl_modes *modes, int64_t row) {
  return sxl_series_substitute(&modes->maps->algebra, N, sxl_map_to(modes->maps, row),
                               &modes->algebra, modes->offsets, modes->orbit);
}

/* A coordinate that is no variable of the maps acts on no other. */
static int32_t find_transfer(const struct sxl_modes *modes, int64_t row) {
  const struct sxl_algebra *algebra = &modes->maps->algebra;
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      struct sxl_series *slope = SXL_ENTRY(modes->slopes, i, j);
      if (sxl_variable_of(j) < algebra->coordinates.variables) {
        sxl_series_differentiate(algebra, slope, &sxl_map_to(modes->maps, row)[i],
                                 sxl_variable_of(j));
      } else {
        sxl_series_set(algebra, slope, i == j ? 1.0 : 0.0);
      }
    }
  }
  return sxl_series_substitute(algebra, ENTRIES, modes->slopes, &modes->algebra, modes->offsets,
                               modes->transfer);
}

static struct sxl_matrix values_of(const struct sxl_series *matrix) {
  struct sxl_matrix values;
  for (int entry = 0; entry < ENTRIES; ++entry) {
    values.at[entry / N][entry % N] = matrix[entry].terms[0];
  }
  return values;
}

/* Takes matrix times `miss`, but for its values, from the offsets. */
static void correct_offsets(const struct sxl_modes *modes, const struct sxl_matrix *matrix,
                            struct sxl_series *miss) {
  for (int j = 0; j < N; ++j) {
    miss[j].terms[0] = 0.0;
    for (int i = 0; i < N; ++i) {
      struct sxl_series *offset = &modes->offsets[sxl_variable_of(i)];
      sxl_series_combine(&modes->algebra, offset, 1.0, offset, -matrix->at[i][j], &miss[j]);
    }
  }
}

/* The inverse of the periodicity's equations. The momentum is given, and zeta may slip. A coasting
 * beam also starts each turn at one zeta, while RF picks the zeta at which the momentum returns. */
static struct sxl_matrix periodic_inverse(const struct sxl_matrix *turn, int planes) {
  static const int equations[] = {FIELD_X, FIELD_PX, FIELD_Y, FIELD_PY, FIELD_DELTA};
  const int size = planes < SXL_PLANES ? FIELD_ZETA : FIELD_DELTA;
  struct sxl_matrix system = sxl_identity();
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      system.at[i][j] = turn->at[equations[i]][j] - (equations[i] == j ? 1.0 : 0.0);
    }
  }
  const struct sxl_matrix solved = sxl_inverse(system);
  struct sxl_matrix inverse = {0};
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      inverse.at[i][equations[j]] = solved.at[i][j];
    }
  }
  return inverse;
}

static int32_t close_off_momentum(const struct sxl_modes *modes) {
  const struct sxl_algebra *algebra = &modes->algebra;
  const int64_t last = sxl_fixed_row(modes->solution);
  SXL_TRY(find_transfer(modes, last));
  const struct sxl_matrix turn = values_of(modes->transfer);
  const struct sxl_matrix inverse = periodic_inverse(&turn, modes->solution->passage.planes);
  struct sxl_series *miss = work_matrix(modes, 1);
  struct sxl_series *pzeta = &modes->offsets[sxl_variable_of(FIELD_DELTA)];
  /* In 6-D the knobs move the momentum of the start, and delta is counted from there. */
  const double beta0 = sxl_beta0_at(modes->maps, 0);
  SXL_TRY(find_orbit(modes, 0));
  sxl_series_copy(algebra, pzeta, &modes->orbit[FIELD_DELTA]);
  sxl_series_to_delta(algebra, pzeta, beta0, modes->work);
  sxl_series_add_term(algebra, pzeta, 1, 0, 1.0);
  sxl_series_to_pzeta(algebra, pzeta, beta0, modes->work);
  sxl_series_combine(algebra, pzeta, 1.0, pzeta, -1.0, &modes->orbit[FIELD_DELTA]);
  pzeta->terms[0] = 0.0;
  for (int round = 0; round < rounds_of(modes); ++round) {
    SXL_TRY(find_orbit(modes, 0));
    for (int i = 0; i < N; ++i) {
      sxl_series_copy(algebra, &miss[i], &modes->orbit[i]);
    }
    SXL_TRY(find_orbit(modes, last));
    for (int i = 0; i < N; ++i) {
      sxl_series_combine(algebra, &miss[i], 1.0, &modes->orbit[i], -1.0, &miss[i]);
    }
    correct_offsets(modes, &inverse, miss);
  }
  return SXL_OK;
}

/* The matrices of the search for the modes of a ring. */
enum { MISS, NORMALIZED_MISS, ROTATION, NUMBERS };

/* In the normalised coordinates, a block of the miss is the sum of a rotation and a reflection.
 * Each is a complex number, which a change of the modes multiplies by a difference of eigenvalues.
 * The rotation within one mode changes that mode's eigenvalue instead. */
static void cancel_part(const struct sxl_modes *modes, const struct sxl_matrix *rotation, int to,
                        int from, double sign) {
  const struct sxl_algebra *algebra = &modes->algebra;
  const struct sxl_series *miss = work_matrix(modes, NORMALIZED_MISS);
  struct sxl_series *re = &modes->orbit[0];
  struct sxl_series *im = &modes->orbit[1];
  struct sxl_series *term = &modes->orbit[2];
  const int i = 2 * to;
  const int j = 2 * from;
  sxl_series_combine(algebra, re, 0.5, SXL_ENTRY(miss, i, j), 0.5 * sign,
                     SXL_ENTRY(miss, i + 1, j + 1));
  sxl_series_combine(algebra, im, 0.5 * sign, SXL_ENTRY(miss, i, j + 1), -0.5,
                     SXL_ENTRY(miss, i + 1, j));
  re->terms[0] = im->terms[0] = 0.0;
  struct sxl_block gain = {1.0, 0.0, 0.0, 1.0};
  struct sxl_series *change = work_matrix(modes, ROTATION);
  if (to != from || sign < 0.0) {
    const double apart_re = rotation->at[i][i] - rotation->at[j][j];
    const double apart_im = rotation->at[i][i + 1] - sign * rotation->at[j][j + 1];
    const double distance = apart_re * apart_re + apart_im * apart_im;
    gain = sxl_block_scaled((struct sxl_block){apart_re, -apart_im, apart_im, apart_re},
                            distance > SXL_MODE_RESOLUTION * SXL_MODE_RESOLUTION ? -1.0 / distance
                                                                                 : 0.0);
    change = work_matrix(modes, MISS);
  }
  /* The part's columns are (re, -im) and sign (im, re). */
  const double factors[4][2] = {{gain.a, -gain.b},
                                {sign * gain.b, sign * gain.a},
                                {gain.c, -gain.d},
                                {sign * gain.d, sign * gain.c}};
  for (int entry = 0; entry < 4; ++entry) {
    struct sxl_series *sum = SXL_ENTRY(change, i + entry / 2, j + entry % 2);
    sxl_series_combine(algebra, term, factors[entry][0], re, factors[entry][1], im);
    sxl_series_combine(algebra, sum, 1.0, sum, 1.0, term);
  }
}

/* Solves turn W = W rotation. The modes' sizes and phases are free, since the lattice functions
 * take them out. */
static void find_modes(const struct sxl_modes *modes) {
  const struct sxl_algebra *algebra = &modes->algebra;
  const int planes = modes->solution->passage.planes;
  const int size = 2 * planes;
  const struct sxl_matrix *normalizer = &modes->solution->orbit.normalizer;
  const struct sxl_matrix inverse = sxl_inverse(*normalizer);
  const struct sxl_matrix turn = values_of(modes->transfer);
  struct sxl_matrix rotation = {0};
  for (int mode = 0; mode < planes; ++mode) {
    sxl_set_block(&rotation, mode, mode, sxl_block_of_mode(&turn, normalizer, mode));
  }
  struct sxl_series *miss = work_matrix(modes, MISS);
  struct sxl_series *normalized = work_matrix(modes, NORMALIZED_MISS);
  struct sxl_series *numbers = work_matrix(modes, NUMBERS);
  sxl_series_matrix_set(algebra, modes->first, *normalizer->at);
  sxl_series_matrix_set(algebra, work_matrix(modes, ROTATION), *rotation.at);
  for (int round = 0; round < rounds_of(modes); ++round) {
    sxl_series_matrix_set(algebra, miss, NULL);
    sxl_series_matrix_add_product(algebra, size, miss, 1.0, modes->transfer, modes->first);
    sxl_series_matrix_add_product(algebra, size, miss, -1.0, modes->first,
                                  work_matrix(modes, ROTATION));
    sxl_series_matrix_set(algebra, numbers, *inverse.at);
    sxl_series_matrix_set(algebra, normalized, NULL);
    sxl_series_matrix_add_product(algebra, size, normalized, 1.0, numbers, miss);
    sxl_series_matrix_set(algebra, miss, NULL);
    for (int part = 0; part < 2 * planes * planes; ++part) {
      cancel_part(modes, &rotation, part / 2 / planes, part / 2 % planes, part % 2 ? -1.0 : 1.0);
    }
    sxl_series_matrix_set(algebra, numbers, *normalizer->at);
    sxl_series_matrix_add_product(algebra, size, modes->first, 1.0, numbers, miss);
  }
}

/* A coasting beam has, in place of a third mode, the periodic responses to zeta and to pzeta. */
static void find_dispersions(const struct sxl_modes *modes) {
  const struct sxl_algebra *algebra = &modes->algebra;
  const struct sxl_matrix turn = values_of(modes->transfer);
  const struct sxl_matrix inverse = periodic_inverse(&turn, PLANE_ZETA);
  struct sxl_series *miss = work_matrix(modes, MISS);
  for (int round = 0; round <= rounds_of(modes); ++round) {
    sxl_series_matrix_set(algebra, miss, NULL);
    sxl_series_matrix_add_product(algebra, N, miss, 1.0, modes->transfer, modes->first);
    for (int column = FIELD_ZETA; column < N; ++column) {
      for (int j = 0; j < FIELD_ZETA; ++j) {
        struct sxl_series *entry = SXL_ENTRY(miss, j, column);
        sxl_series_combine(algebra, entry, 1.0, entry, -1.0, SXL_ENTRY(modes->first, j, column));
      }
      for (int k = 0; k < FIELD_ZETA * FIELD_ZETA; ++k) {
        struct sxl_series *entry = SXL_ENTRY(modes->first, k / FIELD_ZETA, column);
        sxl_series_combine(algebra, entry, 1.0, entry, -inverse.at[k / FIELD_ZETA][k % FIELD_ZETA],
                           SXL_ENTRY(miss, k % FIELD_ZETA, column));
      }
    }
  }
}

static int32_t start_ring(const struct sxl_modes *modes) {
  SXL_TRY(modes->algebra.coordinates.order > 0 ? close_off_momentum(modes) : SXL_OK);
  SXL_TRY(find_transfer(modes, sxl_fixed_row(modes->solution)));
  find_modes(modes);
  if (modes->solution->passage.planes < SXL_PLANES) {
    find_dispersions(modes);
  }
  return SXL_OK;
}

/* Adds a term in delta alone, unless it lies beyond the order. */
static void add_term(const struct sxl_algebra *algebra, struct sxl_series *out, int term,
                     double value) {
  if (term <= algebra->coordinates.order) {
    sxl_series_add_term(algebra, out, term, 0, value);
  }
}

/* The orbit and the matrices at the row of the initial values are given, whatever the knobs. */
static int32_t start_open_line(const struct sxl_modes *modes,
                               const struct sxl_optics_request *request) {
  const struct sxl_algebra *algebra = &modes->algebra;
  const int64_t row = sxl_fixed_row(modes->solution);
  const double beta0 = sxl_beta0_at(modes->maps, row);
  const double pzeta = sxl_map_to(modes->maps, row)[FIELD_DELTA].terms[0];
  const struct sxl_expansion initial = sxl_initial_series(
      request, (1.0 + request->guess.at[FIELD_DELTA]) / (1.0 + beta0 * beta0 * pzeta));
  struct sxl_series *wanted = work_matrix(modes, ROTATION);
  struct sxl_series *miss = work_matrix(modes, MISS);
  struct sxl_series *numbers = work_matrix(modes, NUMBERS);
  SXL_TRY(find_transfer(modes, row));
  const struct sxl_matrix inverse = sxl_inverse(values_of(modes->transfer));
  for (int k = 0; k < SXL_TERMS * N; ++k) {
    add_term(algebra, &wanted[k % N], k / N, initial.point[k / N].at[k % N]);
  }
  sxl_series_to_pzeta(algebra, &wanted[FIELD_DELTA], beta0, miss);
  for (int round = 0; algebra->coordinates.order > 0 && round < rounds_of(modes); ++round) {
    SXL_TRY(find_orbit(modes, row));
    for (int i = 0; i < N; ++i) {
      sxl_series_combine(algebra, &miss[i], 1.0, &modes->orbit[i], -1.0, &wanted[i]);
    }
    correct_offsets(modes, &inverse, miss);
  }
  SXL_TRY(find_transfer(modes, row));
  sxl_series_matrix_set(algebra, numbers, *inverse.at);
  for (int round = 0; round <= rounds_of(modes); ++round) {
    sxl_series_matrix_set(algebra, miss, NULL);
    for (int k = 0; k < SXL_TERMS * ENTRIES; ++k) {
      add_term(algebra, &miss[k % ENTRIES], k / ENTRIES,
               initial.matrix[k / ENTRIES].at[k / N % N][k % N]);
    }
    sxl_series_matrix_add_product(algebra, N, miss, -1.0, modes->transfer, modes->first);
    sxl_series_matrix_add_product(algebra, N, modes->first, 1.0, numbers, miss);
  }
  return SXL_OK;
}

int32_t sxl_modes_open(struct sxl_modes *modes, const struct sxl_solution *solution,
                       const struct sxl_optics_request *request, const struct sxl_row_maps *maps,
                       int order) {
  *modes = (struct sxl_modes){.solution = solution, .maps = maps, .row = SXL_NONE};
  SXL_TRY(sxl_algebra_open(&modes->algebra,
                           (struct sxl_orders){1, order, maps->algebra.knobs.variables, 1}));
  SXL_TRY(sxl_series_create(&maps->algebra, ENTRIES, &modes->slopes));
  SXL_TRY(
      sxl_series_create(&modes->algebra, 2 * N + (3 + WORK_MATRICES) * ENTRIES, &modes->offsets));
  modes->orbit = modes->offsets + N;
  modes->first = modes->orbit + N;
  modes->carried = modes->first + ENTRIES;
  modes->transfer = modes->carried + ENTRIES;
  modes->work = modes->transfer + ENTRIES;
  if (!has_matrices(modes)) {
    return SXL_OK;
  }
  return solution->is_open ? start_open_line(modes, request) : start_ring(modes);
}

void sxl_modes_close(struct sxl_modes *modes) {
  sxl_algebra_close(&modes->algebra);
  free(modes->slopes);
  free(modes->offsets);
}

int32_t sxl_modes_move(struct sxl_modes *modes, int64_t row) {
  if (modes->row == row) {
    return SXL_OK;
  }
  SXL_TRY(find_orbit(modes, row));
  if (has_matrices(modes)) {
    SXL_TRY(find_transfer(modes, row));
    sxl_series_matrix_set(&modes->algebra, modes->carried, NULL);
    sxl_series_matrix_add_product(&modes->algebra, N, modes->carried, 1.0, modes->transfer,
                                  modes->first);
  }
  modes->row = row;
  return SXL_OK;
}
