/* The grid of the Poisson solver, and the layout of its arrays. x runs fastest in all of them. */
#ifndef SXL_KERNELS_ELECTROSTATICS_MESH_H
#define SXL_KERNELS_ELECTROSTATICS_MESH_H

#include "kernels/dialect/real.h"
#include "kernels/interface/launch.h"

struct sxl_mesh {
  int32_t nodes[3];
  int32_t axes;  /* With 2, each plane of z is solved alone. */
  int32_t wraps; /* The first plane of z follows the last, as round a ring. */
  int32_t padding;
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

#endif
