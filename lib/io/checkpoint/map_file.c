/* A Taylor map as a file of sections, with every bit of every term. */
#include "base/memory.h"
#include "io/checkpoint/container.h"
#include "taylor/maps/map.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define KIND_OF_FILE "Taylor map"

enum { N = SXL_PHASE_SPACE };

static int32_t walk_orders(struct sxl_container *file, struct sxl_orders *orders) {
  int64_t order = orders->order;
  int64_t knobs = orders->knobs;
  int64_t knob_order = orders->knob_order;
  sxl_container_integer(file, "order", &order, 1, SXL_MOST_SERIES_ORDER);
  sxl_container_integer(file, "knobs", &knobs, 0, SXL_MOST_MAP_KNOBS);
  SXL_TRY(sxl_container_integer(file, "knob_order", &knob_order, knobs > 0,
                                knobs > 0 ? SXL_MOST_SERIES_ORDER : 0));
  *orders = (struct sxl_orders){N, (int)order, (int)knobs, (int)knob_order};
  return SXL_OK;
}

static int32_t walk_frame(struct sxl_container *file, struct sxl_map_frame *frame) {
  int64_t planes = frame->planes;
  sxl_container_reals(file, "origin", frame->origin.at, N);
  sxl_container_reals(file, "p0c", &frame->entrance_p0c, 1);
  sxl_container_reals(file, "exit_p0c", &frame->exit_p0c, 1);
  sxl_container_reals(file, "mass0", &frame->mass0, 1);
  sxl_container_reals(file, "q0", &frame->q0, 1);
  sxl_container_reals(file, "kinematic_mass", &frame->kinematic_mass, 1);
  sxl_container_reals(file, "length", &frame->length, 1);
  SXL_TRY(sxl_container_integer(file, "planes", &planes, PLANE_ZETA, SXL_PLANES));
  frame->planes = (int)planes;
  return SXL_OK;
}

/* A file has the coordinates' monomials for the knobs' monomial 0, then for 1, and so on. */
static int32_t walk_series(struct sxl_container *file, const struct sxl_algebra *algebra,
                           const char *name, struct sxl_series *series, double *terms) {
  const int64_t count = algebra->coordinates.count;
  const int64_t total = count * algebra->knobs.count;
  for (int64_t i = 0; i < total; ++i) {
    terms[i] = sxl_series_term(algebra, series, (int32_t)(i % count), (int32_t)(i / count));
  }
  SXL_TRY(sxl_container_reals(file, name, terms, total));
  for (int64_t i = 0; sxl_container_is_reading(file) && i < total; ++i) {
    sxl_series_add_term(algebra, series, (int32_t)(i % count), (int32_t)(i / count), terms[i]);
  }
  return SXL_OK;
}

static int32_t walk_numbers(struct sxl_container *file, sxl_taylor_map *map) {
  const struct sxl_algebra *algebra = &map->algebra;
  double *terms = NULL;
  SXL_NEW(terms, (int64_t)algebra->coordinates.count * algebra->knobs.count);
  int32_t status =
      sxl_container_reals(file, "knob_values", map->knob_values, algebra->knobs.variables);
  for (int field = 0; status == SXL_OK && field < N; ++field) {
    status =
        walk_series(file, algebra, sxl_map_coordinates[field], &map->coordinates[field], terms);
  }
  free(terms);
  return status;
}

static int32_t put_map(struct sxl_container *file, void *context) {
  sxl_taylor_map *map = context;
  struct sxl_orders orders = sxl_map_orders(map);
  struct sxl_map_frame frame = map->frame;
  SXL_TRY(walk_orders(file, &orders));
  for (int knob = 0; knob < orders.knobs; ++knob) {
    sxl_container_enter(file, "knob", knob);
    sxl_container_put_string(file, "name", map->knobs[knob]);
    sxl_container_leave(file);
  }
  SXL_TRY(walk_frame(file, &frame));
  return walk_numbers(file, map);
}

static int32_t check_suffix(const char *path) {
  static const char *const others[] = {".json", ".gz",  ".sxl",  ".csv", ".txt", ".tfs",  ".npy",
                                       ".npz",  ".h5",  ".hdf5", ".mat", ".m",   ".madx", ".seq",
                                       ".str",  ".lte", ".sdds", ".png", ".pdf", ".svg"};
  const char *suffix = strrchr(path, '.');
  for (int64_t i = 0; suffix != NULL && i < SXL_COUNT_OF(others); ++i) {
    SXL_CHECK(strcasecmp(suffix, others[i]) != 0, SXL_ERROR_ARGUMENT,
              "cannot write a Taylor map to %.400s, whose suffix names another format: give it the "
              "suffix .map",
              path);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_taylor_map_save(const sxl_taylor_map *map, const char *path) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(path);
  SXL_TRY(check_suffix(path));
  return sxl_container_write(path, KIND_OF_FILE, put_map, (void *)map);
}

/* The file's own size bounds the orders, before anything of their size is made. */
static int32_t check_counts(struct sxl_container *file, struct sxl_orders orders) {
  const double terms =
      sxl_monomials_count(N, orders.order) * sxl_monomials_count(orders.knobs, orders.knob_order);
  for (int field = 0; field < N; ++field) {
    int64_t stored = 0;
    SXL_TRY(sxl_container_count(file, sxl_map_coordinates[field], &stored));
    SXL_CHECK((double)stored == terms, SXL_ERROR_FORMAT,
              "%s has %" PRId64 " terms, but its orders need %.0f", sxl_map_coordinates[field],
              stored, terms);
  }
  return SXL_OK;
}

static int32_t create_with_knobs(struct sxl_container *file, struct sxl_orders orders,
                                 sxl_taylor_map **map) {
  struct sxl_text texts[SXL_MOST_MAP_KNOBS] = {{0}};
  const char *names[SXL_MOST_MAP_KNOBS] = {NULL};
  for (int knob = 0; knob < orders.knobs; ++knob) {
    sxl_container_enter(file, "knob", knob);
    sxl_container_text(file, "name", &texts[knob]);
    sxl_container_leave(file);
    names[knob] = sxl_text_string(&texts[knob]);
  }
  int32_t status = sxl_container_status(file);
  status = status == SXL_OK ? sxl_map_create(orders, names, map) : status;
  for (int knob = 0; knob < orders.knobs; ++knob) {
    free(texts[knob].data);
  }
  return status;
}

static bool are_finite(const double *values, int count) {
  bool finite = true;
  for (int i = 0; i < count; ++i) {
    finite &= isfinite(values[i]) != 0;
  }
  return finite;
}

static int32_t check_values(const sxl_taylor_map *map) {
  const struct sxl_map_frame *frame = &map->frame;
  const double singles[] = {frame->entrance_p0c, frame->exit_p0c,       frame->mass0,
                            frame->q0,           frame->kinematic_mass, frame->length};
  SXL_CHECK(are_finite(singles, SXL_COUNT_OF(singles)) && are_finite(frame->origin.at, N) &&
                are_finite(map->knob_values, map->algebra.knobs.variables),
            SXL_ERROR_FORMAT, "its origin, its reference or a knob is not finite");
  SXL_CHECK(frame->entrance_p0c > 0.0 && frame->exit_p0c > 0.0 && frame->mass0 >= 0.0 &&
                frame->kinematic_mass >= 0.0,
            SXL_ERROR_FORMAT, "its reference has no momentum, or a negative mass");
  return sxl_check_map_finite(map, SXL_ERROR_FORMAT);
}

static int32_t take_map(struct sxl_container *file, void *context) {
  sxl_taylor_map **map = context;
  struct sxl_orders orders = {0};
  SXL_TRY(walk_orders(file, &orders));
  SXL_TRY(check_counts(file, orders));
  SXL_TRY(create_with_knobs(file, orders, map));
  SXL_TRY(walk_frame(file, &(*map)->frame));
  SXL_TRY(walk_numbers(file, *map));
  return check_values(*map);
}

SXL_EXPORT int32_t sxl_taylor_map_load(const char *path, sxl_taylor_map **map) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(map);
  sxl_taylor_map *made = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_container_read(path, KIND_OF_FILE, take_map, (void *)&made);
  sxl_arithmetic_leave(&callers);
  return sxl_map_finish(made, status, map);
}
