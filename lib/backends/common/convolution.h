/* The part of the Poisson solver that a back end takes from its library of Fourier transforms. */
#ifndef SXL_BACKENDS_COMMON_CONVOLUTION_H
#define SXL_BACKENDS_COMMON_CONVOLUTION_H

#include "backends/common/pass.h"
#include "kernels/electrostatics/grid.h"

/* The caller fills in `device`, `engine` and `mesh`. */
struct sxl_convolution {
  struct sxl_device *device;
  struct sxl_engine *engine;
  struct sxl_mesh mesh;
  struct sxl_mirror work;
  struct sxl_transform_plan *plan;
};

/* Only the corner of the work array is read, and only the corner holds a result. */
struct sxl_convolver {
  /* Makes the work array and the plan. Even after a failure, `destroy` must free the plan. */
  int32_t (*create)(struct sxl_convolution *convolution);
  void (*destroy)(struct sxl_transform_plan *plan);

  /* Gives the sum of the corner times cos(kx x) cos(ky y) cos(kz z), for each mode. */
  int32_t (*find_spectrum)(struct sxl_convolution *convolution, struct sxl_mirror *spectrum);

  /* Transforms, multiplies by a spectrum and transforms back, with no normalisation. */
  int32_t (*convolve)(struct sxl_convolution *convolution, struct sxl_mirror *spectrum);
};

/* Runs a step between the work array and `data`. It fills in the mesh. */
static inline int32_t sxl_run_grid_step(struct sxl_convolution *convolution,
                                        struct sxl_grid_pass settings, struct sxl_mirror *data) {
  const bool gives_data = settings.step == GRID_FOLD || settings.step == GRID_FIELD;
  settings.mesh = convolution->mesh;
  struct sxl_pass pass = {.kind = SXL_PASS_GRID,
                          SXL_SETTINGS(settings),
                          .arrays = {[GRID_WORK] = &convolution->work, [GRID_DATA] = data},
                          .written = ARRAY_BIT(gives_data ? GRID_DATA : GRID_WORK),
                          .is_followed = true,
                          .items = settings.items};
  return sxl_run_pass(convolution->device, convolution->engine, &pass);
}

#endif
