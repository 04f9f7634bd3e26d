/* Poisson's equation with open boundaries, on one size of grid and on one device. */
#ifndef SXL_ELECTROSTATICS_SOLVER_H
#define SXL_ELECTROSTATICS_SOLVER_H

#include "fourier/convolution.h"
#include "kernels/electrostatics/mesh.h"

struct sxl_green {
  double spacing[3]; /* All 0 if the spectrum is not valid. */
  bool wraps;
  int64_t last_use;
  struct sxl_mirror spectrum;
};

/* A solver borrows its device and engine. */
struct sxl_solver {
  struct sxl_mesh mesh;
  struct sxl_convolution convolution;
  struct sxl_mirror nodes; /* The last solution: NODE_VALUES for each node. */
  struct sxl_green *greens;
  int64_t green_count, green_capacity, uses;
  int64_t most_greens; /* Beyond this number, the least recently used is replaced. */
};

/* Charges on a grid that moves along z. */
struct sxl_charge_grid {
  struct sxl_mirror *charges;
  bool integers;
  double unit; /* The unit of `charges`, in elementary charges. */
  double spacing[3];
  double gamma;
  bool wraps; /* The first plane of z follows the last. */
};

/* Takes a zeroed solver, which must be closed even if this fails, and from 1 to SXL_MAX_NODES nodes
 * along each axis. */
int32_t sxl_solver_open(struct sxl_solver *solver, struct sxl_device *device,
                        struct sxl_engine *engine, const int32_t nodes[3], int axes);
void sxl_solver_close(struct sxl_solver *solver);

/* The most bytes that the solver takes on its device, with `most_greens` Green functions. */
int64_t sxl_solver_bytes(const struct sxl_solver *solver);

/* Queues the passes that leave the potential in the laboratory, and minus its gradient, in `nodes`,
 * on the device. */
int32_t sxl_solver_solve(struct sxl_solver *solver, const struct sxl_charge_grid *charge_grid);

#endif
