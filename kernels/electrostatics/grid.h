/* The steps of the Poisson solver before and after its convolution. They are one pass, so that a
 * GPU builds one program for both. */
#ifndef SXL_KERNELS_ELECTROSTATICS_GRID_H
#define SXL_KERNELS_ELECTROSTATICS_GRID_H

#include "kernels/auxiliary/pass.h"
#include "kernels/electrostatics/mesh.h"

enum sxl_grid_step {
  GRID_CELLS, /* Gives half the Green function, from the integrals of pass_green(). */
  GRID_FIELD  /* Gives NODE_VALUES for each node, from the potential. */
};

enum { GRID_SOURCE, GRID_TARGET };

struct sxl_grid_pass {
  struct sxl_mesh mesh;
  double scale;                     /* Of the Green function. */
  double inverse_spacing[3];        /* For the field. */
  int64_t row_stride, plane_stride; /* Of the potential. */
  int64_t items;
  int32_t step, padding;
};

/* The integral over the part of a node's cell that has positive coordinates. */
INLINE double cell_integral(const struct sxl_mesh *mesh, GLOBAL const double *integrals,
                            struct triple at) {
  double sum = 0.0;
  for (int corner = 0; corner < 8; ++corner) {
    const int32_t x = at.x - (corner & 1);
    const int32_t y = at.y - (corner >> 1 & 1);
    const int32_t z = at.z - (corner >> 2);
    if (x >= 0 && y >= 0 && z >= 0) {
      const double integral = integrals[node_index(mesh, x, y, z)];
      sum += (corner ^ corner >> 1 ^ corner >> 2) & 1 ? -integral : integral;
    }
  }
  return sum;
}

/* Round a ring, two planes are as far apart as the shorter way. */
INLINE struct triple separation(const struct sxl_mesh *mesh, struct triple at) {
  const int32_t back = mesh->nodes[2] - at.z;
  at.z = mesh->wraps && back < at.z ? back : at.z;
  return at;
}

/* Per cell, at node `at` of `count`: to second order, and one-sided at the ends. */
INLINE double slope_at(GLOBAL const double *value, int64_t stride, int32_t at, int32_t count) {
  if (at > 0 && at < count - 1) {
    return 0.5 * (value[stride] - value[-stride]);
  }
  if (count == 1) {
    return 0.0;
  }
  const int64_t inward = at == 0 ? stride : -stride;
  const double near = value[inward] - value[0];
  const double slope = count > 2 ? 2.0 * near - 0.5 * (value[2 * inward] - value[0]) : near;
  return at == 0 ? slope : -slope;
}

INLINE double slope_along_z(const struct sxl_mesh *mesh, GLOBAL const double *value, int64_t stride,
                            int32_t at) {
  const int32_t last = mesh->nodes[2] - 1;
  if (!mesh->wraps) {
    return slope_at(value, stride, at, last + 1);
  }
  return 0.5 * (value[(at < last ? 1 : -last) * stride] - value[(at > 0 ? -1 : last) * stride]);
}

INLINE void find_field(const struct sxl_grid_pass *pass, GLOBAL const double *potentials,
                       GLOBAL double *values, struct triple at) {
  const struct sxl_mesh *mesh = &pass->mesh;
  GLOBAL const double *potential =
      potentials + at.x + at.y * pass->row_stride + at.z * pass->plane_stride;
  const double slopes[3] = {slope_at(potential, 1, at.x, mesh->nodes[0]),
                            slope_at(potential, pass->row_stride, at.y, mesh->nodes[1]),
                            slope_along_z(mesh, potential, pass->plane_stride, at.z)};
  values[NODE_POTENTIAL] = *potential;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    values[NODE_FIELD + axis] = -slopes[axis] * pass->inverse_spacing[axis];
  }
}

/* For the nodes of a row, from `at` to before `end`. */
INLINE void find_fields(const struct sxl_grid_pass *pass, GLOBAL const double *potentials,
                        GLOBAL double *values, struct triple at, int32_t end) {
  const struct sxl_grid_pass own = *pass; /* No store can change a copy. */
  for (; at.x < end; ++at.x, values += NODE_VALUES) {
    find_field(&own, potentials, values, at);
  }
}

INLINE void pass_grid(const struct sxl_grid_pass *pass, const struct worker *worker) {
  const struct sxl_mesh *mesh = &pass->mesh;
  GLOBAL const double *source = (GLOBAL const double *)worker->arrays[GRID_SOURCE];
  GLOBAL double *target = (GLOBAL double *)worker->arrays[GRID_TARGET];
  /* A CPU takes a row at a time. */
  const int32_t run = SXL_STAGED ? 1 : mesh->nodes[0];
  const struct share share = share_of(worker, pass->items / run);
  EACH_ITEM (item, share) {
    const int64_t first = item * run;
    struct triple at = triple_of(first, mesh->nodes[0], mesh->nodes[1]);
    if (pass->step == GRID_FIELD) {
      find_fields(pass, source, target + NODE_VALUES * first, at, at.x + run);
    } else {
      for (int64_t node = first; node < first + run; ++node, ++at.x) {
        target[node] = pass->scale * cell_integral(mesh, source, separation(mesh, at));
      }
    }
  }
}

#endif
