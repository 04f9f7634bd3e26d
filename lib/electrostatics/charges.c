/* The sxl_charges handle. */
#include "backends/common/controller.h"
#include "base/arithmetic.h"
#include "base/locks.h"
#include "base/memory.h"
#include "base/options.h"
#include "electrostatics/field_lines.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ITEMS = 1 << 30 };

enum {
  SOFTENING,
  SINGLE_PRECISION,
  BLOCK_SIZE,
  VECTOR_WIDTH,
  BACKWARD,
  CHARGE_RADIUS,
  MAX_ANGLE,
  MAX_STEP,
  MAX_POINTS,
  CHARGES_OPTIONS
};

static const struct sxl_option charges_options[] = {
    [SOFTENING] = {"softening", 0, 0, SXL_FARTHEST, false},
    [SINGLE_PRECISION] = {"single_precision", 0, 0, 1, true},
    [BLOCK_SIZE] = {"block_size", 0, 0, 1024, true},
    [VECTOR_WIDTH] = {"vector_width", 0, 0, 8, true},
    [BACKWARD] = {"backward", 0, 0, 1, true},
    [CHARGE_RADIUS] = {"charge_radius", 0, 0, SXL_FARTHEST, false},
    [MAX_ANGLE] = {"max_angle", 0.05, 1e-4, 0.5, false},
    [MAX_STEP] = {"max_step", 0, 0, SXL_FARTHEST, false},
    [MAX_POINTS] = {"max_points", 10000, 1, MOST_ITEMS, true},
    [CHARGES_OPTIONS] = {0}};

struct sxl_charges {
  struct sxl_object object;
  sxl_controller *controller;
  _Atomic double options[CHARGES_OPTIONS];
  pthread_mutex_t mutex; /* Held while the devices are in use. */
  struct sxl_balancer balancer;
  struct sxl_direct_sum *sums; /* One for each member of the load balancer. */
  int64_t *labels;             /* The user's index of each charge that is not zero. */
};

static void finalize(struct sxl_object *object) {
  sxl_charges *charges = (sxl_charges *)object;
  for (int64_t i = 0; i < charges->balancer.count; ++i) {
    sxl_direct_sum_free(&charges->sums[i]);
  }
  free(charges->sums);
  sxl_balancer_close(&charges->balancer);
  free(charges->labels);
  pthread_mutex_destroy(&charges->mutex);
  sxl_controller_release(charges->controller);
}

static const struct sxl_class charges_class = {"sxl_charges", finalize};

/* `values` has `width` numbers for each of `count` items. */
static int32_t check_items(const char *name, const double *values, int64_t count, int width) {
  SXL_TRY(sxl_check_range("count", (double)count, 0, MOST_ITEMS, true));
  SXL_CHECK(values != NULL || count == 0, SXL_ERROR_ARGUMENT, "`%s` is NULL", name);
  for (int64_t i = 0; i < count * width; ++i) {
    if (!(fabs(values[i]) <= SXL_FARTHEST)) {
      char label[64];
      (void)snprintf(label, sizeof label, "%s%s[%" PRId64 "]",
                     width > 1 ? (const char *[]){"x of ", "y of ", "z of "}[i % width] : "", name,
                     i / width);
      return sxl_check_range(label, values[i], -SXL_FARTHEST, SXL_FARTHEST, false);
    }
  }
  return SXL_OK;
}

static int32_t take_charges(sxl_charges *charges, int64_t member, int64_t count,
                            const double *positions, const double *values) {
  struct sxl_direct_sum *sum = &charges->sums[member];
  sum->device = charges->balancer.members[member].device;
  sum->engine = charges->balancer.members[member].engine;
  struct sxl_charge *held = NULL;
  SXL_TRY(sxl_direct_sum_reserve(sum, count, &held));
  int64_t kept = 0;
  for (int64_t i = 0; i < count; ++i, positions += SXL_AXES) {
    if (values[i] != 0.0) {
      charges->labels[kept] = i;
      held[kept++] = (struct sxl_charge){{positions[0], positions[1], positions[2]}, values[i]};
    }
  }
  sxl_direct_sum_commit(sum, kept);
  return SXL_OK;
}

static int32_t set_up(sxl_charges *charges, int64_t count, const double *positions,
                      const double *values) {
  const sxl_controller *controller = charges->controller;
  SXL_NEW(charges->labels, count);
  SXL_NEW(charges->sums, controller->count);
  SXL_TRY(sxl_balancer_open(&charges->balancer, sxl_joint_device(controller), controller->devices,
                            controller->count));
  for (int64_t member = 0; member < controller->count; ++member) {
    SXL_TRY(take_charges(charges, member, count, positions, values));
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_charges_create(sxl_controller *controller, int64_t count,
                                      const double *positions, const double *values,
                                      sxl_charges **charges) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(charges);
  SXL_TRY(check_items("positions", positions, count, SXL_AXES));
  SXL_TRY(check_items("values", values, count, 1));
  sxl_charges *created = sxl_object_create(&charges_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->controller = sxl_object_retain(controller, &sxl_controller_class);

  SXL_RESET_OPTIONS(created->options, charges_options);
  SXL_TRY(sxl_release_if_failed(created, set_up(created, count, positions, values)));
  *charges = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_charges_retain(sxl_charges *charges) {
  sxl_object_retain(charges, &charges_class);
}

SXL_EXPORT void sxl_charges_release(sxl_charges *charges) {
  sxl_object_release(charges, &charges_class);
}

SXL_EXPORT int32_t sxl_charges_set_option(sxl_charges *charges, const char *name, double value) {
  SXL_CHECK_HANDLE(charges, charges_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(charges_options, name, value, &option));
  const int whole = option == BLOCK_SIZE || option == VECTOR_WIDTH ? (int)value : 0;
  SXL_CHECK((whole & (whole - 1)) == 0, SXL_ERROR_ARGUMENT, "%s is %d, but must be a power of two",
            name, whole);
  charges->options[option] = value;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_charges_get_option(const sxl_charges *charges, const char *name,
                                          double *value) {
  SXL_CHECK_HANDLE(charges, charges_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(charges_options, name, &option));
  *value = charges->options[option];
  return SXL_OK;
}

/* Takes the lock and the options. Returns the caller's floating-point modes, for finish(). */
static fenv_t begin(sxl_charges *charges) {
  sxl_lock(&charges->mutex);
  for (struct sxl_direct_sum *sum = charges->sums; sum < charges->sums + charges->balancer.count;
       ++sum) {
    sum->softening = charges->options[SOFTENING];
    sum->is_single = charges->options[SINGLE_PRECISION] != 0.0;
    sum->block_size = (int)charges->options[BLOCK_SIZE];
    sum->vector_width = (int)charges->options[VECTOR_WIDTH];
  }
  return sxl_arithmetic_enter();
}

static int32_t finish(sxl_charges *charges, const fenv_t *callers,
                      struct sxl_table_builder *builder, sxl_table **table) {
  sxl_arithmetic_leave(callers);
  sxl_unlock(&charges->mutex);
  return sxl_table_finish(builder, table);
}

static int32_t add_field_columns(struct sxl_direct_sum *sum, const double *places, int64_t count,
                                 struct sxl_table_builder *table) {
  double *field = sxl_table_add_reals(table, "field", SXL_SHAPE(count, SXL_AXES));
  double *potential = sxl_table_add_reals(table, "potential", SXL_SHAPE(count));
  SXL_TRY(table->status);
  if (count == 0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_mirror_reserve(&sum->places, count, SXL_AXES * sizeof *places));
  memcpy(sum->places.host, places, (size_t)count * SXL_AXES * sizeof *places);
  sxl_mirror_wrote(&sum->places, NULL);
  SXL_TRY(sxl_direct_sum_run(sum, count));
  SXL_TRY(sxl_mirror_peek(&sum->sums, (size_t)count * SXL_COULOMB_SUMS * sizeof(double)));
  const double *sums = sum->sums.host;
  for (int64_t i = 0; i < count; ++i, sums += SXL_COULOMB_SUMS) {
    for (int a = 0; a < SXL_AXES; ++a) {
      SXL_CHECK(isfinite(sums[a]), SXL_ERROR_ARGUMENT, "the field at place %" PRId64 " overflows",
                i);
      field[i * SXL_AXES + a] = COULOMB_CONSTANT * sums[a];
    }
    potential[i] = COULOMB_CONSTANT * sums[SXL_AXES];
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_charges_compute_field(sxl_charges *charges, int64_t count,
                                             const double *places, sxl_table **field) {
  SXL_CHECK_HANDLE(charges, charges_class);
  SXL_CHECK_POINTER(field);
  SXL_TRY(check_items("places", places, count, SXL_AXES));
  struct sxl_table_builder table = {0};
  const fenv_t callers = begin(charges);
  table.status = add_field_columns(charges->sums, places, count, &table);
  return finish(charges, &callers, &table, field);
}

SXL_EXPORT int32_t sxl_charges_trace_lines(sxl_charges *charges, int64_t count, const double *seeds,
                                           const double *bounds, sxl_table **lines) {
  SXL_CHECK_HANDLE(charges, charges_class);
  SXL_CHECK_POINTER(lines);
  SXL_TRY(check_items("seeds", seeds, count, SXL_AXES));
  SXL_TRY(check_items("bounds", bounds, 2, SXL_AXES));
  struct sxl_table_builder table = {0};
  const fenv_t callers = begin(charges);
  const struct sxl_tracing tracing = {.bounds = bounds,
                                      .charge_radius = charges->options[CHARGE_RADIUS],
                                      .max_angle = charges->options[MAX_ANGLE],
                                      .max_step = charges->options[MAX_STEP],
                                      .max_points = (int32_t)charges->options[MAX_POINTS],
                                      .backward = charges->options[BACKWARD] != 0.0};
  table.status = sxl_trace_field_lines(&charges->balancer, charges->sums, charges->labels, &tracing,
                                       seeds, count, &table);
  return finish(charges, &callers, &table, lines);
}
