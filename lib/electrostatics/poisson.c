/* The Poisson solver, as users call it by itself. */
#include "backends/common/controller.h"
#include "base/arithmetic.h"
#include "base/locks.h"
#include "base/options.h"
#include "base/table.h"
#include "compiler/ops/collectives.h"
#include "electrostatics/solver.h"
#include "lattice/catalogue.h"

#include <string.h>

struct sxl_poisson {
  struct sxl_object object;
  pthread_mutex_t mutex;
  sxl_controller *controller;
  struct sxl_engine *engine;
  struct sxl_solver solver;
  struct sxl_mirror charges;
};

static void finalize(struct sxl_object *object) {
  sxl_poisson *poisson = (sxl_poisson *)object;
  sxl_solver_close(&poisson->solver);
  sxl_mirror_free(&poisson->charges);
  if (poisson->engine != NULL) {
    poisson->controller->devices[0]->backend->destroy_engine(poisson->engine);
  }
  sxl_controller_release(poisson->controller);
  pthread_mutex_destroy(&poisson->mutex);
}

static const struct sxl_class poisson_class = {"sxl_poisson", finalize};

static int32_t set_up(sxl_poisson *poisson, const int32_t nodes[3], int axes) {
  struct sxl_device *device = poisson->controller->devices[0];
  SXL_TRY(device->backend->create_engine(device, &poisson->engine));
  SXL_TRY(sxl_solver_open(&poisson->solver, device, poisson->engine, nodes, axes));
  return sxl_mirror_reserve(&poisson->charges, volume_of(nodes), sizeof(double));
}

SXL_EXPORT int32_t sxl_poisson_create(sxl_controller *controller, int32_t dimensions, int64_t nx,
                                      int64_t ny, int64_t nz, sxl_poisson **poisson) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(poisson);
  SXL_CHECK(controller->count == 1, SXL_ERROR_UNSUPPORTED,
            "a solver runs on one device, but %" PRId64 " are selected", controller->count);
  SXL_TRY(sxl_check_range("dimensions", dimensions, 2, 3, true));
  SXL_TRY(sxl_check_range("nx", (double)nx, 2, SXL_MAX_NODES, true));
  SXL_TRY(sxl_check_range("ny", (double)ny, 2, SXL_MAX_NODES, true));
  SXL_TRY(sxl_check_range("nz", (double)nz, dimensions - 1, SXL_MAX_NODES, true));
  const int32_t nodes[3] = {(int32_t)nx, (int32_t)ny, (int32_t)nz};
  sxl_poisson *created = sxl_object_create(&poisson_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->controller = sxl_object_retain(controller, &sxl_controller_class);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = set_up(created, nodes, dimensions);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(sxl_release_if_failed(created, status));
  *poisson = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_poisson_retain(sxl_poisson *poisson) {
  sxl_object_retain(poisson, &poisson_class);
}

SXL_EXPORT void sxl_poisson_release(sxl_poisson *poisson) {
  sxl_object_release(poisson, &poisson_class);
}

static int32_t tabulate(struct sxl_solver *solver, sxl_table **solution) {
  static const char *const names[NODE_VALUES] = {"potential", "ex", "ey", "ez"};
  const int32_t *nodes = solver->mesh.nodes;
  SXL_TRY(sxl_mirror_fetch(&solver->nodes, NULL));
  const double *values = solver->nodes.host;
  struct sxl_table_builder table = {0};
  for (int value = 0; value < NODE_VALUES; ++value) {
    double *column =
        sxl_table_add_reals(&table, names[value], SXL_SHAPE(nodes[2], nodes[1], nodes[0]));
    for (int64_t node = 0; column != NULL && node < volume_of(nodes); ++node) {
      column[node] = values[NODE_VALUES * node + value];
    }
  }
  return sxl_table_finish(&table, solution);
}

static int32_t solve(sxl_poisson *poisson, const double *spacing, int64_t count,
                     const double *charges, sxl_table **solution) {
  static const char *const spacing_names[] = {"dx", "dy", "dz"};
  struct sxl_charge_grid charge_grid = {.charges = &poisson->charges, .unit = 1.0, .gamma = 1.0};
  for (int axis = 0; axis < 3; ++axis) {
    charge_grid.spacing[axis] = spacing[axis];
    SXL_TRY(sxl_check_range(spacing_names[axis], spacing[axis], SXL_LEAST_SPACING,
                            1.0 / SXL_LEAST_SPACING, false));
  }
  const int64_t nodes = volume_of(poisson->solver.mesh.nodes);
  SXL_CHECK(count == nodes, SXL_ERROR_ARGUMENT,
            "there are %" PRId64 " charges, but the grid has %" PRId64 " nodes", count, nodes);
  for (int64_t node = 0; node < count; ++node) {
    SXL_CHECK(fabs(charges[node]) <= 1e100, SXL_ERROR_ARGUMENT,
              "charge %" PRId64 " is %g, but must be from -1e100 to 1e100", node, charges[node]);
  }
  memcpy(poisson->charges.host, charges, (size_t)count * sizeof *charges);
  sxl_mirror_wrote(&poisson->charges, NULL);
  const struct sxl_device *device = poisson->controller->devices[0];
  sxl_keep_threads(device, poisson->engine, true);
  const int32_t status = sxl_solver_solve(&poisson->solver, &charge_grid);
  sxl_keep_threads(device, poisson->engine, false);
  SXL_TRY(status);
  return tabulate(&poisson->solver, solution);
}

SXL_EXPORT int32_t sxl_poisson_solve(sxl_poisson *poisson, double dx, double dy, double dz,
                                     int64_t count, const double *charges, sxl_table **solution) {
  SXL_CHECK_HANDLE(poisson, poisson_class);
  SXL_CHECK_POINTER(charges);
  SXL_CHECK_POINTER(solution);
  sxl_lock(&poisson->mutex);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = solve(poisson, (const double[]){dx, dy, dz}, count, charges, solution);
  sxl_arithmetic_leave(&callers);
  sxl_unlock(&poisson->mutex);
  return status;
}
