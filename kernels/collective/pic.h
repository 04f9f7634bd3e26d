/* Deposits the particles' charge on the grid, and gathers their kicks from it. Both use the same
 * weights, linear along each axis. */
#ifndef SXL_KERNELS_COLLECTIVE_PIC_H
#define SXL_KERNELS_COLLECTIVE_PIC_H

#include "kernels/collective/totals.h"
#include "kernels/electrostatics/mesh.h"

enum { PIC_NODES = BARRIER_ARRAYS };
enum { PIC_OUTSIDE, PIC_SUMS };

struct sxl_pic_pass {
  struct sxl_entry_range range;
  struct sxl_mesh mesh;
  double low[3], high[3], inverse_spacing[3];
  double charge_scale;
  double kick_per_field[3];
  int32_t kicks, padding; /* If `kicks` is 0, the pass deposits. */
};

/* The lowest of the eight nodes around a particle, and how far the particle is towards the next. */
struct cell {
  int64_t node;
  int64_t plane_step; /* From there to the node above. */
  double fraction[3];
};

INLINE int find_cell(const struct sxl_pic_pass *pass, const struct worker *worker, int32_t index,
                     struct cell *cell) {
  int32_t at[3];
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const double position = real_field(worker, FIELD_X + 2 * axis)[index];
    const int wraps = axis == 2 && pass->mesh.wraps;
    const int32_t nodes = pass->mesh.nodes[axis];
    double cells = (position - pass->low[axis]) * pass->inverse_spacing[axis];
    if (wraps) {
      cells -= nodes * floor(cells / nodes);
    }
    if (wraps ? !(fabs(cells) <= 2.0 * nodes)
              : !(position >= pass->low[axis] && position <= pass->high[axis])) {
      return 0;
    }
    const int32_t last = wraps ? nodes - 1 : nodes - 2;
    at[axis] = cells < 0.0 ? 0 : (int32_t)cells < last ? (int32_t)cells : last;
    cell->fraction[axis] = cells - at[axis];
  }
  cell->node = node_index(&pass->mesh, at[0], at[1], at[2]);
  cell->plane_step = node_index(&pass->mesh, 0, 0, at[2] + 1 < pass->mesh.nodes[2] ? 1 : -at[2]);
  return 1;
}

INLINE int64_t corner_node(const struct sxl_mesh *mesh, const struct cell *cell, int corner) {
  return cell->node + node_index(mesh, corner & 1, corner >> 1 & 1, 0) +
         (corner >> 2) * cell->plane_step;
}

INLINE double corner_weight(const struct cell *cell, int corner) {
  double weight = 1.0;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    weight *= corner >> axis & 1 ? cell->fraction[axis] : 1.0 - cell->fraction[axis];
  }
  return weight;
}

INLINE void deposit_particle(const struct sxl_pic_pass *pass, const struct worker *worker,
                             int32_t index, const struct cell *cell) {
  const double charge = pass->charge_scale * charge_of(worker, index);
  UNROLLED for (int corner = 0; corner < 8; ++corner) {
    add_to_deposit(worker, corner_node(&pass->mesh, cell, corner),
                   (int64_t)(charge * corner_weight(cell, corner)));
  }
}

INLINE void gather_kick(const struct sxl_pic_pass *pass, const struct worker *worker,
                        const struct cell *cell, double *kick) {
  GLOBAL const double *fields = (GLOBAL const double *)worker->arrays[PIC_NODES] + NODE_FIELD;
  double field[3] = {0.0, 0.0, 0.0};
  UNROLLED for (int corner = 0; corner < 8; ++corner) {
    GLOBAL const double *node = fields + NODE_VALUES * corner_node(&pass->mesh, cell, corner);
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
      field[axis] += corner_weight(cell, corner) * node[axis];
    }
  }
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    kick[axis] = pass->kick_per_field[axis] * field[axis];
  }
}

/* A CPU would wait for each particle's nodes in turn, so it prefetches those of PIC_GROUP particles
 * at once. */
#ifdef __OPENCL_VERSION__
enum { PIC_GROUP = 1 };
#define fetch_nodes(pass, worker, cell)
#else
enum { PIC_GROUP = 32 };
INLINE void fetch_nodes(const struct sxl_pic_pass *pass, const struct worker *worker,
                        const struct cell *cell) {
  UNROLLED for (int corner = 0; corner < 8; corner += 2) {
    const int64_t node = corner_node(&pass->mesh, cell, corner);
    if (pass->kicks) {
      const double *values = (const double *)worker->arrays[PIC_NODES] + NODE_VALUES * node;
      __builtin_prefetch(values);
      __builtin_prefetch(values + NODE_VALUES);
    } else {
      __builtin_prefetch((const int64_t *)worker->arrays[BARRIER_DEPOSIT] + node);
    }
  }
}
#endif

INLINE void pass_pic(const struct sxl_pic_pass *pass, const struct worker *worker) {
  int64_t outside = 0;
  const int64_t count = pass->range.count;
  const struct share share = share_of(worker, (count + PIC_GROUP - 1) / PIC_GROUP);
  EACH_ITEM (group, share) {
    int32_t indices[PIC_GROUP];
    struct cell cells[PIC_GROUP];
    double kicks[PIC_GROUP][3];
    for (int i = 0; i < PIC_GROUP; ++i) {
      const int64_t entry = group * PIC_GROUP + i;
      indices[i] = entry < count ? live_particle(&pass->range, worker, entry) : SXL_NONE;
      if (indices[i] == SXL_NONE) {
        continue;
      }
      if (find_cell(pass, worker, indices[i], &cells[i])) {
        fetch_nodes(pass, worker, &cells[i]);
      } else {
        indices[i] = SXL_NONE;
        ++outside;
      }
    }
    for (int i = 0; i < PIC_GROUP; ++i) {
      if (indices[i] != SXL_NONE && pass->kicks) {
        gather_kick(pass, worker, &cells[i], kicks[i]);
      } else if (indices[i] != SXL_NONE) {
        deposit_particle(pass, worker, indices[i], &cells[i]);
      }
    }
    for (int i = 0; i < PIC_GROUP; ++i) {
      if (indices[i] != SXL_NONE && pass->kicks) {
        kick_particle(&pass->range, worker, indices[i], kicks[i][0], kicks[i][1], kicks[i][2]);
      }
    }
  }
  /* When the pass deposits, its range asks for no sum. */
  submit_tally(&pass->range, worker, &outside, PIC_SUMS);
}

#endif
