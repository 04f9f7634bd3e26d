#include "electrostatics/solver.h"

#include "base/memory_limit.h"
#include "kernels/electrostatics/green.h"
#include "kernels/electrostatics/grid.h"
#include "lattice/catalogue.h"

#include <stdio.h>

enum { INSTRUCTIONS_PER_INTEGRAL = 400 };

_Static_assert((int)SXL_MAX_NODES <= (int)LONGEST_TRANSFORM, "every axis has a transform");

static int64_t node_numbers(const struct sxl_solver *solver) {
  return NODE_VALUES * volume_of(solver->mesh.nodes);
}

/* The charges count too, though they are the caller's. */
int64_t sxl_solver_bytes(const struct sxl_solver *solver) {
  const struct sxl_convolution *convolution = &solver->convolution;
  return (volume_of(solver->mesh.nodes) + convolution->work_numbers + node_numbers(solver) +
          solver->most_greens * convolution->spectrum_numbers) *
         (int64_t)sizeof(double);
}

static int32_t check_size(const struct sxl_solver *solver) {
  const int32_t *nodes = solver->mesh.nodes;
  char grid[64];
  (void)snprintf(grid, sizeof grid, "a grid of %d by %d by %d nodes", nodes[0], nodes[1], nodes[2]);
  const int64_t work = solver->convolution.work_numbers;
  const int64_t most = work > node_numbers(solver) ? work : node_numbers(solver);
  SXL_CHECK(most <= INT32_MAX, SXL_ERROR_MEMORY,
            "%s needs an array of %" PRId64 " numbers, but the limit is 2^31", grid, most);
  return sxl_check_memory(grid, (double)sxl_solver_bytes(solver),
                          solver->convolution.device->info.memory);
}

int32_t sxl_solver_open(struct sxl_solver *solver, struct sxl_device *device,
                        struct sxl_engine *engine, const int32_t nodes[3], int axes) {
  solver->mesh = (struct sxl_mesh){.nodes = {nodes[0], nodes[1], nodes[2]}, .axes = axes};
  solver->convolution = sxl_convolution_for(device, engine, nodes, axes);
  solver->most_greens = 1;
  SXL_TRY(check_size(solver));
  SXL_TRY(sxl_convolution_open(&solver->convolution));
  return sxl_mirror_reserve(&solver->nodes, node_numbers(solver), sizeof(double));
}

void sxl_solver_close(struct sxl_solver *solver) {
  sxl_convolution_close(&solver->convolution);
  sxl_mirror_free(&solver->nodes);
  for (int64_t i = 0; i < solver->green_count; ++i) {
    sxl_mirror_free(&solver->greens[i].spectrum);
  }
  free(solver->greens);
  *solver = (struct sxl_solver){0};
}

/* Runs a step from `source` into the solver's nodes. */
static int32_t run_step(struct sxl_solver *solver, struct sxl_grid_pass settings,
                        struct sxl_mirror *source) {
  settings.mesh = solver->mesh;
  struct sxl_pass pass = {.kind = SXL_PASS_GRID,
                          SXL_SETTINGS(settings),
                          .arrays = {[GRID_SOURCE] = source, [GRID_TARGET] = &solver->nodes},
                          .written = ARRAY_BIT(GRID_TARGET),
                          .is_followed = true,
                          .items = settings.items};
  return sxl_run_pass(solver->convolution.device, solver->convolution.engine, &pass);
}

/* The cells' positive parts and their mirror images make up the Green function. The arrays of the
 * potential and of the nodes are free to hold the steps on the way. */
static int32_t compute_spectrum(struct sxl_solver *solver, const double spacing[3],
                                struct sxl_mirror *spectrum) {
  struct sxl_convolution *convolution = &solver->convolution;
  const struct sxl_mesh *mesh = &solver->mesh;
  const bool deep = mesh->axes == 3;
  const struct sxl_green_pass settings = {*mesh,
                                          {spacing[0], spacing[1], spacing[2]},
                                          node_index(mesh, 0, 0, deep ? mesh->nodes[2] : 1)};
  struct sxl_pass pass = {.kind = SXL_PASS_GREEN,
                          SXL_SETTINGS(settings),
                          .arrays = {&convolution->work},
                          .written = ARRAY_BIT(0),
                          .is_followed = true,
                          .items = settings.count,
                          .cost = INSTRUCTIONS_PER_INTEGRAL};
  SXL_TRY(sxl_run_pass(convolution->device, convolution->engine, &pass));
  const double volume = spacing[0] * spacing[1] * (deep ? spacing[2] : 1.0);
  const struct sxl_grid_pass cells = {
      .step = GRID_CELLS, .scale = COULOMB_CONSTANT / volume, .items = settings.count};
  SXL_TRY(run_step(solver, cells, &convolution->work));
  return sxl_find_even_spectrum(convolution, &solver->nodes, spectrum);
}

static int32_t find_green(struct sxl_solver *solver, const double spacing[3],
                          struct sxl_green **green) {
  const bool wraps = solver->mesh.wraps != 0;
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
  const bool deep = solver->mesh.axes == 3;
  solver->mesh.wraps = charge_grid->wraps;
  struct sxl_green *green = NULL;
  SXL_TRY(find_green(
      solver,
      (const double[]){spacing[0], spacing[1], deep ? charge_grid->gamma * spacing[2] : 0.0},
      &green));
  green->last_use = ++solver->uses;
  const struct sxl_samples charges = {charge_grid->charges, charge_grid->integers,
                                      charge_grid->unit *
                                          (deep ? charge_grid->gamma : 1.0 / spacing[2])};
  SXL_TRY(sxl_convolve(convolution, charges, &green->spectrum));
  const struct sxl_grid_pass field = {
      .step = GRID_FIELD,
      .inverse_spacing = {1.0 / spacing[0], 1.0 / spacing[1], 1.0 / spacing[2]},
      .row_stride = convolution->strides[1],
      .plane_stride = convolution->strides[2],
      .items = volume_of(solver->mesh.nodes)};
  return run_step(solver, field, &convolution->work);
}
