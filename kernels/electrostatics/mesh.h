/* The grid of the Poisson solver, and the layout of its arrays. x runs fastest in all of them. */
#ifndef SXL_KERNELS_ELECTROSTATICS_MESH_H
#define SXL_KERNELS_ELECTROSTATICS_MESH_H

#include "kernels/dialect/real.h"
#include "kernels/interface/launch.h"

/* Hockney's method: on a periodic grid of twice the size, empty but for one corner, a convolution
 * gives the potential of that corner's charges with open boundaries. */
struct sxl_mesh {
  int32_t nodes[3];
  int32_t corner[3]; /* Half the period: the nodes, rounded up to a size that transforms well. */
  int32_t axes;      /* How many are transformed. With 2, each plane of z is solved alone. */
  int32_t wraps;     /* The first plane of z follows the last, as round a ring. */
};

/* What is known at a node, in volts and V/m. */
enum { NODE_POTENTIAL, NODE_FIELD, NODE_VALUES = NODE_FIELD + 3 };

struct triple {
  int32_t x, y, z;
};

/* Every array has fewer than 2^31 items, and a GPU divides 32-bit numbers much faster. */
INLINE struct triple triple_of(int64_t item, int32_t columns, int32_t rows) {
  const int32_t row = (int32_t)item / columns;
  const struct triple at = {(int32_t)item - row * columns, row % rows, row / rows};
  return at;
}

INLINE int64_t volume_of(const int32_t *sizes) {
  return (int64_t)sizes[0] * sizes[1] * sizes[2];
}

INLINE int64_t node_index(const struct sxl_mesh *mesh, int32_t x, int32_t y, int32_t z) {
  return x + (int64_t)mesh->nodes[0] * (y + mesh->nodes[1] * z);
}

/* The work array holds the periodic grid, with rows long enough to be transformed in place. */
INLINE int32_t modes_in_row(const struct sxl_mesh *mesh) {
  return mesh->corner[0] + 1;
}

INLINE int64_t work_index(const struct sxl_mesh *mesh, int32_t x, int32_t y, int32_t z) {
  return x + 2 * (int64_t)modes_in_row(mesh) * (y + 2 * mesh->corner[1] * z);
}

/* The Green function is even along each axis, so its spectrum is real and even, and only the
 * modes from 0 up are kept. */
INLINE int32_t fold_mode(int32_t mode, int32_t corner) {
  return mode <= corner ? mode : 2 * corner - mode;
}

INLINE int64_t spectrum_index(const struct sxl_mesh *mesh, int32_t x, int32_t y, int32_t z) {
  const int32_t plane = mesh->axes == 3 ? fold_mode(z, mesh->corner[2]) : 0;
  const int32_t row = fold_mode(y, mesh->corner[1]) + (mesh->corner[1] + 1) * plane;
  return x + (int64_t)modes_in_row(mesh) * row;
}

INLINE int64_t spectrum_size(const struct sxl_mesh *mesh) {
  return spectrum_index(mesh, mesh->corner[0], mesh->corner[1], mesh->corner[2]) + 1;
}

/* The planes of z in the periodic grid. */
INLINE int32_t planes_of(const struct sxl_mesh *mesh) {
  return mesh->axes == 3 ? 2 * mesh->corner[2] : mesh->corner[2];
}

#endif
