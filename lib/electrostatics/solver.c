#include "electrostatics/solver.h"

#include "base/memory_limit.h"
#include "kernels/electrostatics/green.h"

#include <stdio.h>

enum { INSTRUCTIONS_PER_INTEGRAL = 400 };

static bool transforms_well(int32_t size) {
  for (int32_t prime = 2; prime <= 7; ++prime) {
    while (size % prime == 0) {
      size /= prime;
    }
  }
  return size == 1;
}

struct sxl_mesh sxl_mesh_for(const int32_t nodes[3], int axes) {
  struct sxl_mesh mesh = {.axes = axes};
  for (int axis = 0; axis < 3; ++axis) {
    int32_t corner = mesh.nodes[axis] = nodes[axis];
    /* The size must be even, because VkFFT transforms real rows in pairs. */
    while (axis < axes && (corner % 2 != 0 || !transforms_well(corner))) {
      ++corner;
    }
    mesh.corner[axis] = corner;
  }
  return mesh;
}

static int64_t work_numbers(const struct sxl_mesh *mesh) {
  return work_index(mesh, 0, 0, planes_of(mesh));
}

int64_t sxl_solver_bytes(const struct sxl_solver *solver) {
  const struct sxl_mesh *mesh = &solver->convolution.mesh;
  const int64_t nodes = (NODE_VALUES + 1) * volume_of(mesh->nodes);
  return (work_numbers(mesh) + nodes + solver->most_greens * spectrum_size(mesh)) *
         (int64_t)sizeof(double);
}

static int32_t check_size(const struct sxl_solver *solver) {
  const struct sxl_mesh *mesh = &solver->convolution.mesh;
  char grid[64];
  (void)snprintf(grid, sizeof grid, "a grid of %d by %d by %d nodes", mesh->nodes[0],
                 mesh->nodes[1], mesh->nodes[2]);
  SXL_CHECK(work_numbers(mesh) <= INT32_MAX, SXL_ERROR_MEMORY,
            "%s needs an array of %" PRId64 " numbers, but the limit is 2^31", grid,
            work_numbers(mesh));
  return sxl_check_memory(grid, (double)sxl_solver_bytes(solver),
                          solver->convolution.device->info.memory);
}

int32_t sxl_solver_open(struct sxl_solver *solver, struct sxl_device *device,
                        struct sxl_engine *engine, const struct sxl_mesh *mesh) {
  solver->convolution = (struct sxl_convolution){.device = device, .engine = engine, .mesh = *mesh};
  solver->most_greens = 1;
  SXL_TRY(check_size(solver));
  SXL_TRY(device->backend->convolver->create(&solver->convolution));
  return sxl_mirror_reserve(&solver->nodes, NODE_VALUES * volume_of(mesh->nodes), sizeof(double));
}

void sxl_solver_close(struct sxl_solver *solver) {
  struct sxl_convolution *convolution = &solver->convolution;
  if (convolution->plan != NULL) {
    convolution->device->backend->convolver->destroy(convolution->plan);
  }
  sxl_mirror_free(&convolution->work);
  sxl_mirror_free(&solver->nodes);
  for (int64_t i = 0; i < solver->green_count; ++i) {
    sxl_mirror_free(&solver->greens[i].spectrum);
  }
  free(solver->greens);
  *solver = (struct sxl_solver){0};
}

static int32_t load(struct sxl_solver *solver, enum sxl_grid_step step, double scale,
                    struct sxl_mirror *values) {
  const struct sxl_grid_pass settings = {
      .step = step, .scale = scale, .items = volume_of(solver->convolution.mesh.corner)};
  return sxl_run_grid_step(&solver->convolution, settings, values);
}

/* A cell's integral is twice its positive part at 0, and elsewhere it stands for its mirror image
 * too. That factor of 2 for each axis, divided by the period that normalises the transforms, leaves
 * 1 / corner. */
static int32_t compute_spectrum(struct sxl_solver *solver, const double spacing[3],
                                struct sxl_mirror *spectrum) {
  struct sxl_convolution *convolution = &solver->convolution;
  const struct sxl_mesh *mesh = &convolution->mesh;
  const struct sxl_green_pass settings = {*mesh,
                                          {spacing[0], spacing[1], spacing[2]},
                                          mesh->axes == 3 ? volume_of(mesh->nodes)
                                                          : node_index(mesh, 0, 0, 1)};
  struct sxl_pass pass = {.kind = SXL_PASS_GREEN,
                          SXL_SETTINGS(settings),
                          .arrays = {&solver->nodes},
                          .written = ARRAY_BIT(0),
                          .items = settings.count,
                          .cost = INSTRUCTIONS_PER_INTEGRAL};
  SXL_TRY(sxl_run_pass(convolution->device, convolution->engine, &pass));
  const double area = mesh->corner[0] * spacing[0] * mesh->corner[1] * spacing[1];
  const double depth = mesh->axes == 3 ? mesh->corner[2] * spacing[2] : 1.0;
  const double scale = COULOMB_CONSTANT / (area * depth);
  SXL_TRY(load(solver, GRID_LOAD_CELLS, scale, &solver->nodes));
  SXL_TRY(sxl_mirror_reserve(spectrum, spectrum_size(mesh), sizeof(double)));
  return convolution->device->backend->convolver->find_spectrum(convolution, spectrum);
}

static int32_t find_green(struct sxl_solver *solver, const double spacing[3],
                          struct sxl_green **green) {
  const bool wraps = solver->convolution.mesh.wraps != 0;
  int64_t oldest = 0;
  for (int64_t i = 0; i < solver->green_count; ++i) {
    *green = &solver->greens[i];
    const double *own = (*green)->spacing;
    if (own[0] == spacing[0] && own[1] == spacing[1] && own[2] == spacing[2] &&
        (*green)->wraps == wraps) {
      return SXL_OK;
    }
    oldest = (*green)->last_use < solver->greens[oldest].last_use ? i : oldest;
  }
  if (solver->green_count == 0 || solver->green_count < solver->most_greens) {
    SXL_RESERVE(solver->greens, solver->green_capacity, solver->green_count + 1);
    oldest = solver->green_count++;
    solver->greens[oldest].spectrum = (struct sxl_mirror){0};
  }
  *green = &solver->greens[oldest];
  **green = (struct sxl_green){.wraps = wraps, .spectrum = (*green)->spectrum};
  SXL_TRY(compute_spectrum(solver, spacing, &(*green)->spectrum));
  for (int axis = 0; axis < 3; ++axis) {
    (*green)->spacing[axis] = spacing[axis];
  }
  return SXL_OK;
}

/* In 3-D the equation is solved in the rest frame, where z is gamma times longer and the potential
 * gamma times lower. In 2-D a plane's charges are lines, whose density does not enter the Green
 * function. */
int32_t sxl_solver_solve(struct sxl_solver *solver, const struct sxl_charge_grid *charge_grid) {
  struct sxl_convolution *convolution = &solver->convolution;
  const double *spacing = charge_grid->spacing;
  const bool deep = convolution->mesh.axes == 3;
  convolution->mesh.wraps = charge_grid->wraps;
  struct sxl_green *green = NULL;
  SXL_TRY(find_green(
      solver,
      (const double[]){spacing[0], spacing[1], deep ? charge_grid->gamma * spacing[2] : 0.0},
      &green));
  green->last_use = ++solver->uses;
  SXL_TRY(load(solver, charge_grid->integers ? GRID_LOAD_INTEGERS : GRID_LOAD_REALS,
               charge_grid->unit * (deep ? charge_grid->gamma : 1.0 / spacing[2]),
               charge_grid->charges));
  SXL_TRY(convolution->device->backend->convolver->convolve(convolution, &green->spectrum));
  const struct sxl_grid_pass settings = {
      .step = GRID_FIELD,
      .inverse_spacing = {1.0 / spacing[0], 1.0 / spacing[1], 1.0 / spacing[2]},
      .items = volume_of(convolution->mesh.nodes)};
  return sxl_run_grid_step(convolution, settings, &solver->nodes);
}
