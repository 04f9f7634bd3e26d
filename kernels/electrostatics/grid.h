/* The steps of the Poisson solver that lie between its transforms. They are one pass, so that
 * OpenCL builds one program for them all. */
#ifndef SXL_KERNELS_ELECTROSTATICS_GRID_H
#define SXL_KERNELS_ELECTROSTATICS_GRID_H

#include "kernels/auxiliary/pass.h"
#include "kernels/electrostatics/mesh.h"

enum sxl_grid_step {
  /* These three steps fill the corner of the work array, from a value for each node. */
  GRID_LOAD_REALS,
  GRID_LOAD_INTEGERS,
  GRID_LOAD_CELLS, /* From the integrals of pass_green(). */

  GRID_FOLD,     /* Gives the spectrum of the even extension of what was transformed. */
  GRID_MULTIPLY, /* Multiplies the transformed work array by that spectrum. */
  GRID_FIELD     /* Gives NODE_VALUES for each node, from the potential in the work array. */
};

enum { GRID_WORK, GRID_DATA };

struct sxl_grid_pass {
  struct sxl_mesh mesh;
  double scale;              /* Of what is loaded. */
  double inverse_spacing[3]; /* For the field. */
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

INLINE void load_node(const struct sxl_grid_pass *pass, GLOBAL double *work,
                      GLOBAL const double *data, int64_t item) {
  const struct sxl_mesh *mesh = &pass->mesh;
  const struct triple at = triple_of(item, mesh->corner[0], mesh->corner[1]);
  double value = 0.0;
  if (at.x < mesh->nodes[0] && at.y < mesh->nodes[1] && at.z < mesh->nodes[2]) {
    const int64_t node = node_index(mesh, at.x, at.y, at.z);
    if (pass->step == GRID_LOAD_REALS) {
      value = data[node];
    } else if (pass->step == GRID_LOAD_INTEGERS) {
      value = (double)((GLOBAL const int64_t *)data)[node];
    } else if (mesh->axes == 3 || at.z == 0) {
      /* Round a ring, two planes are as far apart as the shorter way. */
      const int32_t back = mesh->nodes[2] - at.z;
      const struct triple apart = {at.x, at.y, mesh->wraps && back < at.z ? back : at.z};
      value = cell_integral(mesh, data, apart);
    }
  }
  work[work_index(mesh, at.x, at.y, at.z)] = pass->scale * value;
}

/* cos(a) cos(b) cos(c) is the mean of cos(a +- b +- c). */
INLINE double even_mode(const struct sxl_mesh *mesh, GLOBAL const double *work, int64_t item) {
  const struct triple at = triple_of(item, modes_in_row(mesh), mesh->corner[1] + 1);
  const int32_t y = at.y > 0 ? 2 * mesh->corner[1] - at.y : 0;
  const int32_t z = at.z > 0 ? 2 * mesh->corner[2] - at.z : 0;
  return 0.25 *
         (work[work_index(mesh, 2 * at.x, at.y, at.z)] + work[work_index(mesh, 2 * at.x, y, at.z)] +
          work[work_index(mesh, 2 * at.x, at.y, z)] + work[work_index(mesh, 2 * at.x, y, z)]);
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

INLINE double slope_along_z(const struct sxl_mesh *mesh, GLOBAL const double *value, int32_t at) {
  const int64_t stride = work_index(mesh, 0, 0, 1);
  const int32_t last = mesh->nodes[2] - 1;
  if (!mesh->wraps) {
    return slope_at(value, stride, at, last + 1);
  }
  return 0.5 * (value[(at < last ? 1 : -last) * stride] - value[(at > 0 ? -1 : last) * stride]);
}

INLINE void find_field(const struct sxl_grid_pass *pass, GLOBAL const double *work,
                       GLOBAL double *values, int64_t item) {
  const struct sxl_mesh *mesh = &pass->mesh;
  const struct triple at = triple_of(item, mesh->nodes[0], mesh->nodes[1]);
  GLOBAL const double *potential = work + work_index(mesh, at.x, at.y, at.z);
  values[NODE_POTENTIAL] = *potential;
  values[NODE_FIELD] = -slope_at(potential, 1, at.x, mesh->nodes[0]) * pass->inverse_spacing[0];
  values[NODE_FIELD + 1] = -slope_at(potential, work_index(mesh, 0, 1, 0), at.y, mesh->nodes[1]) *
                           pass->inverse_spacing[1];
  values[NODE_FIELD + 2] = -slope_along_z(mesh, potential, at.z) * pass->inverse_spacing[2];
}

INLINE void pass_grid(const struct sxl_grid_pass *pass, const struct worker *worker) {
  const struct sxl_mesh *mesh = &pass->mesh;
  GLOBAL double *work = (GLOBAL double *)worker->arrays[GRID_WORK];
  GLOBAL double *data = (GLOBAL double *)worker->arrays[GRID_DATA];
  const struct share share = share_of(worker, pass->items);
  EACH_ITEM (item, share) {
    if (pass->step == GRID_MULTIPLY) {
      const struct triple at = triple_of(item, modes_in_row(mesh), 2 * mesh->corner[1]);
      const double factor = data[spectrum_index(mesh, at.x, at.y, at.z)];
      const double real_part = work[2 * item];
      const double imaginary_part = work[2 * item + 1];
      work[2 * item] = factor * real_part;
      work[2 * item + 1] = factor * imaginary_part;
    } else if (pass->step == GRID_FIELD) {
      find_field(pass, work, data + NODE_VALUES * item, item);
    } else if (pass->step == GRID_FOLD) {
      data[item] = even_mode(mesh, work, item);
    } else {
      load_node(pass, work, data, item);
    }
  }
}

#endif
