/* Between particles and the grid. Both ways use the same weights, linear along each axis. */
#ifndef SXL_KERNELS_PIC_H
#define SXL_KERNELS_PIC_H

#include "mesh.h"
#include "totals.h"

enum { PIC_NODES = MEETING_ARRAYS };
enum { PIC_OUTSIDE = KICK_SUMS, PIC_SUMS };

struct sxl_pic_pass {
  struct sxl_stretch stretch;
  struct sxl_mesh mesh;
  double low[3], high[3], inverse_spacing[3];
  double charge_scale;
  double kick_per_field[3];
  int32_t kicks, padding; /* If not, it deposits. */
};

/* The lowest of the eight nodes around a particle, and how far the particle is towards the next. */
struct cell {
  int64_t node;
  double fraction[3];
};

INLINE int find_cell(const struct sxl_pic_pass *pass, const struct worker *worker, int32_t index,
                     struct cell *cell) {
  int32_t at[3];
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const double position = real_field(worker, FIELD_X + 2 * axis)[index];
    if (!(position >= pass->low[axis] && position <= pass->high[axis])) {
      return 0;
    }
    const double cells = (position - pass->low[axis]) * pass->inverse_spacing[axis];
    const int32_t last = pass->mesh.nodes[axis] - 2;
    at[axis] = (int32_t)cells < last ? (int32_t)cells : last;
    cell->fraction[axis] = cells - at[axis];
  }
  cell->node = node_index(&pass->mesh, at[0], at[1], at[2]);
  return 1;
}

INLINE int64_t corner_node(const struct sxl_mesh *mesh, const struct cell *cell, int corner) {
  return cell->node + node_index(mesh, corner & 1, corner >> 1 & 1, corner >> 2);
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

INLINE int kick_from_grid(const struct sxl_pic_pass *pass, const struct worker *worker,
                          int32_t index, const struct cell *cell) {
  GLOBAL const double *fields = (GLOBAL const double *)worker->arrays[PIC_NODES] + NODE_FIELD;
  double field[3] = {0.0, 0.0, 0.0};
  UNROLLED for (int corner = 0; corner < 8; ++corner) {
    GLOBAL const double *node = fields + NODE_VALUES * corner_node(&pass->mesh, cell, corner);
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
      field[axis] += corner_weight(cell, corner) * node[axis];
    }
  }
  return kick_attendee(&pass->stretch, worker, index, pass->kick_per_field[0] * field[0],
                       pass->kick_per_field[1] * field[1], pass->kick_per_field[2] * field[2]);
}

/* A CPU would wait for each particle's nodes in turn, so it asks for those of a later one. */
INLINE void fetch_ahead(const struct sxl_pic_pass *pass, const struct worker *worker, int64_t entry,
                        int64_t end) {
#ifndef __OPENCL_VERSION__
  enum { LEAD = 8 };
  const int32_t index =
      entry + LEAD < end ? attendee(&pass->stretch, worker, entry + LEAD) : SXL_NONE;
  struct cell cell;
  if (index != SXL_NONE && find_cell(pass, worker, index, &cell)) {
    const double *nodes = pass->kicks ? worker->arrays[PIC_NODES] : worker->arrays[MEETING_TOTALS];
    UNROLLED for (int corner = 0; corner < 8; ++corner) {
      __builtin_prefetch(nodes +
                         (pass->kicks ? NODE_VALUES : 1) * corner_node(&pass->mesh, &cell, corner));
    }
  }
#endif
}

INLINE void pass_pic(const struct sxl_pic_pass *pass, const struct worker *worker) {
  int64_t sums[PIC_SUMS] = {0, 0};
  const struct share share = share_of(worker, pass->stretch.count);
  EACH_ITEM (entry, share) {
    fetch_ahead(pass, worker, entry, share.end);
    const int32_t index = attendee(&pass->stretch, worker, entry);
    struct cell cell;
    if (index == SXL_NONE) {
      continue;
    }
    if (!find_cell(pass, worker, index, &cell)) {
      ++sums[PIC_OUTSIDE];
    } else if (pass->kicks) {
      sums[KICK_LOST] += kick_from_grid(pass, worker, index, &cell);
    } else {
      deposit_particle(pass, worker, index, &cell);
    }
  }
  /* A deposit has no sums. */
  submit_tally(&pass->stretch, worker, sums);
}

#endif
