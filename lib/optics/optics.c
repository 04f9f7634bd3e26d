/* The sxl_optics handle. */
#include "optics/optics.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "optics/positions.h"
#include "optics/reversal.h"
#include "optics/settings.h"

#include <string.h>

enum { MOST_POSITIONS = 1000000 };

struct sxl_optics {
  struct sxl_object object;
  sxl_elements *elements;
  pthread_mutex_t mutex; /* Guards what follows. */
  struct sxl_optics_settings settings;
  double *positions;
  int64_t position_count;
};

static void finalize(struct sxl_object *object) {
  sxl_optics *optics = (sxl_optics *)object;
  sxl_elements_release(optics->elements);
  free(optics->positions);
  pthread_mutex_destroy(&optics->mutex);
}

static const struct sxl_class optics_class = {"sxl_optics", finalize};

SXL_EXPORT int32_t sxl_optics_create(sxl_elements *elements, sxl_optics **optics) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(optics);
  sxl_optics *created = sxl_object_create(&optics_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->elements = sxl_object_retain(elements, &sxl_elements_class);
  pthread_mutex_init(&created->mutex, NULL);
  double *options = created->settings.options;
  SXL_RESET_OPTIONS(options, sxl_optics_options);
  sxl_elements_lock(elements);
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    options[field] = elements->presets.orbit[field];
  }
  options[OPTICS_SYNCHROTRON_MOTION] = (double)elements->presets.synchrotron_motion;
  options[OPTICS_REVERSE] = (double)elements->presets.reverse;
  sxl_elements_unlock(elements, SXL_OK);
  *optics = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_optics_retain(sxl_optics *optics) {
  sxl_object_retain(optics, &optics_class);
}

SXL_EXPORT void sxl_optics_release(sxl_optics *optics) {
  sxl_object_release(optics, &optics_class);
}

SXL_EXPORT int32_t sxl_optics_set_option(sxl_optics *optics, const char *name, double value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(sxl_optics_options, name, value, &option));
  sxl_lock(&optics->mutex);
  optics->settings.options[option] = value;
  optics->settings.is_set[option] = true;
  sxl_unlock(&optics->mutex);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_get_option(const sxl_optics *optics, const char *name,
                                         double *value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(sxl_optics_options, name, &option));
  sxl_lock(&optics->mutex);
  *value = optics->settings.options[option];
  sxl_unlock(&optics->mutex);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_set_initial(sxl_optics *optics, const sxl_table *twiss, int64_t row) {
  SXL_CHECK_HANDLE(optics, optics_class);
  struct sxl_initial_row initial;
  SXL_TRY(sxl_read_initial_row(twiss, row, &initial));
  sxl_lock(&optics->mutex);
  optics->settings.row = initial;
  sxl_unlock(&optics->mutex);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_set_positions(sxl_optics *optics, int64_t count, const double *s) {
  SXL_CHECK_HANDLE(optics, optics_class);
  SXL_TRY(sxl_check_range("the number of positions", (double)count, 0.0, MOST_POSITIONS, true));
  double *copy = NULL;
  if (count > 0) {
    SXL_CHECK_POINTER(s);
    for (int64_t i = 0; i < count; ++i) {
      SXL_TRY(sxl_check_range("a position", s[i], -DBL_MAX, DBL_MAX, false));
    }
    SXL_NEW(copy, count);
    memcpy(copy, s, (size_t)count * sizeof *s);
  }
  sxl_lock(&optics->mutex);
  free(optics->positions);
  optics->positions = copy;
  optics->position_count = count;
  sxl_unlock(&optics->mutex);
  return SXL_OK;
}

int32_t sxl_optics_for_line(const sxl_optics *optics, sxl_elements *line, sxl_optics **same) {
  SXL_TRY(sxl_optics_create(line, same));
  sxl_lock(&optics->mutex);
  (*same)->settings = optics->settings;
  const int32_t status = sxl_optics_set_positions(*same, optics->position_count, optics->positions);
  sxl_unlock(&optics->mutex);
  return status;
}

bool sxl_optics_has_positions(const sxl_optics *optics) {
  sxl_lock(&optics->mutex);
  const bool has_positions = optics->position_count > 0;
  sxl_unlock(&optics->mutex);
  return has_positions;
}

int32_t sxl_optics_describe(const sxl_optics *optics, struct sxl_optics_order *order) {
  SXL_CHECK_HANDLE(optics, optics_class);
  sxl_lock(&optics->mutex);
  const struct sxl_optics_settings settings = optics->settings;
  sxl_unlock(&optics->mutex);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_make_order(&settings, optics->elements, order);
  sxl_arithmetic_leave(&callers);
  return status;
}

int32_t sxl_present_solution(const struct sxl_solution *solution, bool reverse, sxl_table **twiss) {
  if (!reverse) {
    sxl_table_retain(*twiss = solution->table);
    return SXL_OK;
  }
  const struct sxl_origins origins =
      sxl_origins_of(solution->rows, &solution->passage, solution->is_open);
  return sxl_reverse_optics(solution->table, origins, true, twiss);
}

/* Copies the positions, in the beam's own direction and order. The handle is locked. */
static int32_t copy_positions(const sxl_optics *optics, bool reverse, double origin, double **copy,
                              int64_t *count) {
  *count = optics->position_count;
  SXL_NEW(*copy, *count);
  for (int64_t i = 0; i < *count; ++i) {
    (*copy)[i] = reverse ? origin - optics->positions[*count - 1 - i] : optics->positions[i];
  }
  return SXL_OK;
}

static int32_t present_at_positions(const sxl_optics *optics, const struct sxl_solution *solution,
                                    bool reverse, sxl_table **twiss) {
  const struct sxl_origins origins =
      sxl_origins_of(solution->rows, &solution->passage, solution->is_open);
  double *s = NULL;
  int64_t count = 0;
  sxl_lock(&optics->mutex);
  int32_t status = copy_positions(optics, reverse, origins.s, &s, &count);
  sxl_unlock(&optics->mutex);
  sxl_table *proper = NULL;
  if (status == SXL_OK) {
    status =
        sxl_optics_at_positions(solution, (struct sxl_array){s, count}, reverse ? &proper : twiss);
  }
  status = status == SXL_OK && reverse ? sxl_reverse_optics(proper, origins, false, twiss) : status;
  sxl_table_release(proper);
  free(s);
  return status;
}

SXL_EXPORT int32_t sxl_optics_compute(const sxl_optics *optics, sxl_table **twiss) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_CHECK_POINTER(twiss);
  const fenv_t callers = sxl_arithmetic_enter();
  struct sxl_solution solution = {0};
  int32_t status = sxl_solve(&order, &solution);
  if (status == SXL_OK) {
    status = sxl_optics_has_positions(optics)
                 ? present_at_positions(optics, &solution, order.request.reverse, twiss)
                 : sxl_present_solution(&solution, order.request.reverse, twiss);
  }
  sxl_solution_free(&solution);
  sxl_arithmetic_leave(&callers);
  return status;
}
