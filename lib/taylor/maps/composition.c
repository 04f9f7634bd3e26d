/* Composes and inverts Taylor maps. */
#include "base/memory.h"
#include "taylor/maps/map.h"
#include "taylor/series/substitution.h"

#include <math.h>
#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* Three sets of coordinates, and the powers of a substitution. */
static double working_series(struct sxl_orders orders) {
  return 3 * N + orders.order + 2;
}

/* Makes a map with the knobs and the frame of `model`, and 2 N series to work in. */
static int32_t begin_like(const sxl_taylor_map *model, struct sxl_orders orders,
                          sxl_taylor_map **map, struct sxl_series **work) {
  SXL_TRY(sxl_check_map_orders(orders, working_series(orders)));
  SXL_TRY(sxl_map_create(orders, (const char *const *)model->knobs, map));
  (*map)->frame = model->frame;
  memcpy((*map)->knob_values, model->knob_values, (size_t)orders.knobs * sizeof(double));
  return sxl_series_create(&(*map)->algebra, (int64_t)2 * N, work);
}

/* A monomial has the same number at any order. */
static void truncate_to(const struct sxl_algebra *algebra, struct sxl_series *out,
                        const sxl_taylor_map *map) {
  for (int field = 0; field < N; ++field) {
    for (int32_t i = 0; i < algebra->coordinates.count; ++i) {
      for (int32_t k = 0; k < algebra->knobs.count; ++k) {
        sxl_series_add_term(algebra, &out[field], i, k,
                            sxl_series_term(&map->algebra, &map->coordinates[field], i, k));
      }
    }
  }
}

/* Whether a shift of zeta at the entrance only shifts zeta at the exit. */
static bool ignores_zeta(const sxl_taylor_map *map) {
  const struct sxl_algebra *algebra = &map->algebra;
  bool ignores = true;
  for (int32_t i = 1; ignores && i < algebra->coordinates.count; ++i) {
    int powers[N];
    sxl_monomial_powers(&algebra->coordinates, i, powers);
    for (int field = 0; powers[FIELD_ZETA] > 0 && field < N; ++field) {
      const bool is_diagonal = field == FIELD_ZETA && i == 1 + FIELD_ZETA;
      for (int32_t k = is_diagonal; k < algebra->knobs.count; ++k) {
        ignores &= sxl_series_term(algebra, &map->coordinates[field], i, k) == 0.0;
      }
    }
  }
  return ignores;
}

/* About another point, each term of the second map would need the terms beyond its order. */
static int32_t check_gap(const sxl_taylor_map *first, const sxl_taylor_map *second) {
  for (int field = 0; field < N; ++field) {
    const double gap = first->coordinates[field].terms[0] - second->frame.origin.at[field];
    SXL_CHECK(fabs(gap) <= SXL_MOST_GAP || (field == FIELD_ZETA && ignores_zeta(second)),
              SXL_ERROR_ARGUMENT,
              "the first map ends %.3g in %s from the origin of the second; take ranges that "
              "adjoin, or expand the second about the image of the first",
              gap, sxl_map_coordinates[field]);
  }
  return SXL_OK;
}

static int32_t check_joint(const sxl_taylor_map *first, const sxl_taylor_map *second) {
  const struct sxl_map_frame *a = &first->frame;
  const struct sxl_map_frame *b = &second->frame;
  SXL_CHECK(sxl_is_same_value(a->mass0, b->mass0) && a->q0 == b->q0, SXL_ERROR_ARGUMENT,
            "the maps are of different species");
  SXL_CHECK(sxl_is_same_value(a->exit_p0c, b->entrance_p0c), SXL_ERROR_ARGUMENT,
            "the first map ends at p0c = %.12g eV, but the second starts at %.12g eV", a->exit_p0c,
            b->entrance_p0c);
  SXL_CHECK(a->planes == b->planes, SXL_ERROR_ARGUMENT,
            "the first map is in %d-D and the second in %d-D; give both the same method",
            2 * a->planes, 2 * b->planes);
  const int knobs = first->algebra.knobs.variables;
  SXL_CHECK(knobs == second->algebra.knobs.variables, SXL_ERROR_ARGUMENT,
            "the maps must have the same knobs, but have %d and %d", knobs,
            second->algebra.knobs.variables);
  for (int knob = 0; knob < knobs; ++knob) {
    SXL_CHECK(strcmp(first->knobs[knob], second->knobs[knob]) == 0 &&
                  first->knob_values[knob] == second->knob_values[knob],
              SXL_ERROR_ARGUMENT,
              "the maps must have the same knobs, but one has '%.200s' = %.17g where the other has "
              "'%.200s' = %.17g",
              first->knobs[knob], first->knob_values[knob], second->knobs[knob],
              second->knob_values[knob]);
  }
  return check_gap(first, second);
}

static int32_t compose(const sxl_taylor_map *first, const sxl_taylor_map *second,
                       sxl_taylor_map *map, struct sxl_series *work) {
  struct sxl_series *offsets = work;
  struct sxl_series *outer = work + N;
  truncate_to(&map->algebra, offsets, first);
  truncate_to(&map->algebra, outer, second);
  for (int field = 0; field < N; ++field) {
    offsets[field].terms[0] -= second->frame.origin.at[field];
  }
  map->frame.exit_p0c = second->frame.exit_p0c;
  map->frame.length += second->frame.length;
  return sxl_series_substitute(&map->algebra, N, outer, &map->algebra, offsets, map->coordinates);
}

static int32_t invert_linear_part(const sxl_taylor_map *map, struct sxl_matrix *inverse) {
  struct sxl_matrix linear;
  for (int i = 0; i < N; ++i) {
    memcpy(linear.at[i], map->coordinates[i].terms + 1, sizeof linear.at[i]);
  }
  *inverse = sxl_inverse(linear);
  for (int entry = 0; entry < N * N; ++entry) {
    SXL_CHECK(isfinite(inverse->at[entry / N][entry % N]), SXL_ERROR_NO_SOLUTION,
              "the map has no inverse, since its linear part is singular");
  }
  return SXL_OK;
}

/* With the map w = L z + R(z), each round of z = L^-1 (w - R(z)) gains a degree. */
static int32_t invert(const sxl_taylor_map *original, sxl_taylor_map *map,
                      struct sxl_series *work) {
  const struct sxl_algebra *algebra = &map->algebra;
  struct sxl_watch *watch = algebra->watch;
  struct sxl_series *nonlinear = work;
  struct sxl_series *excess = work + N;
  struct sxl_matrix inverse;
  SXL_TRY(invert_linear_part(original, &inverse));
  truncate_to(algebra, nonlinear, original);
  for (int field = 0; field < N; ++field) {
    map->frame.origin.at[field] = nonlinear[field].terms[0];
    memset(nonlinear[field].terms, 0, (1 + N) * sizeof(double));
  }
  for (watch->total = algebra->coordinates.order + algebra->knobs.order; watch->done < watch->total;
       ++watch->done) {
    SXL_TRY(sxl_series_substitute(algebra, N, nonlinear, algebra, map->coordinates, excess));
    for (int i = 0; i < N; ++i) {
      struct sxl_series *z = &map->coordinates[i];
      sxl_series_set(algebra, z, 0.0);
      for (int j = 0; j < N; ++j) {
        sxl_series_add_term(algebra, z, 1 + j, 0, inverse.at[i][j]);
        sxl_series_combine(algebra, z, 1.0, z, -inverse.at[i][j], &excess[j]);
      }
    }
  }
  for (int field = 0; field < N; ++field) {
    map->coordinates[field].terms[0] = original->frame.origin.at[field];
  }
  map->frame.entrance_p0c = original->frame.exit_p0c;
  map->frame.exit_p0c = original->frame.entrance_p0c;
  map->frame.length = -original->frame.length;
  return SXL_OK;
}

/* Makes the composition of two maps or, if `second` is NULL, the inverse of the first. */
static int32_t derive(const sxl_taylor_map *first, const sxl_taylor_map *second,
                      struct sxl_orders orders, struct sxl_watch *watch, sxl_taylor_map **map) {
  sxl_taylor_map *made = NULL;
  struct sxl_series *work = NULL;
  int32_t status = begin_like(first, orders, &made, &work);
  if (status == SXL_OK) {
    made->algebra.watch = watch;
    status = second != NULL ? compose(first, second, made, work) : invert(first, made, work);
    made->algebra.watch = NULL;
  }
  free(work);
  status = status == SXL_OK ? sxl_check_map_finite(made, SXL_ERROR_NO_SOLUTION) : status;
  watch->done = watch->total;
  return sxl_map_finish(made, status == SXL_OK ? sxl_watch_report(watch) : status, map);
}

static int lesser(int a, int b) {
  return a < b ? a : b;
}

SXL_EXPORT int32_t sxl_taylor_map_compose(const sxl_taylor_map *first, const sxl_taylor_map *second,
                                          sxl_progress_callback progress, void *user,
                                          sxl_taylor_map **map) {
  SXL_CHECK_HANDLE(first, sxl_taylor_map_class);
  SXL_CHECK_HANDLE(second, sxl_taylor_map_class);
  SXL_CHECK_POINTER(map);
  struct sxl_orders orders = sxl_map_orders(first);
  orders.order = lesser(orders.order, second->algebra.coordinates.order);
  orders.knob_order = lesser(orders.knob_order, second->algebra.knobs.order);
  struct sxl_watch watch = {.progress = progress, .user = user, .total = 1};
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = check_joint(first, second);
  status = status == SXL_OK ? derive(first, second, orders, &watch, map) : status;
  sxl_arithmetic_leave(&callers);
  return status;
}

SXL_EXPORT int32_t sxl_taylor_map_invert(const sxl_taylor_map *map, sxl_progress_callback progress,
                                         void *user, sxl_taylor_map **inverse) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(inverse);
  struct sxl_watch watch = {.progress = progress, .user = user};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = derive(map, NULL, sxl_map_orders(map), &watch, inverse);
  sxl_arithmetic_leave(&callers);
  return status;
}
