/* Gives each plane of a grid the transverse shape of the whole beam, and leaves it its own charge:
 * q(x, y, z) -> Q(x, y) Q(z) / Q, where Q sums over the axes that it does not name. */
#ifndef SXL_KERNELS_COLLECTIVE_PIC_AVERAGE_H
#define SXL_KERNELS_COLLECTIVE_PIC_AVERAGE_H

#include "kernels/auxiliary/pass.h"

/* The steps, in their order. The last turns the charges from integers into reals. */
enum { AVERAGE_ROWS, AVERAGE_PLANES, AVERAGE_NODES, AVERAGE_STEPS };

/* The sums are Q(x, y), Q(y, z), Q(z) and Q. */
enum { AVERAGE_CHARGES, AVERAGE_SUMS };

struct sxl_average_pass {
  int64_t nx, ny, nz;
  int64_t step, items;
};

INLINE int64_t strided_sum(GLOBAL const int64_t *values, int64_t stride, int64_t count) {
  int64_t sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += values[i * stride];
  }
  return sum;
}

INLINE void pass_average(const struct sxl_average_pass *pass, const struct worker *worker) {
  const int64_t area = pass->nx * pass->ny;
  GLOBAL int64_t *charges = (GLOBAL int64_t *)worker->arrays[AVERAGE_CHARGES];
  GLOBAL int64_t *columns = (GLOBAL int64_t *)worker->arrays[AVERAGE_SUMS];
  GLOBAL int64_t *rows = columns + area;
  GLOBAL int64_t *planes = rows + pass->ny * pass->nz;
  const struct share share = share_of(worker, pass->items);
  EACH_ITEM (item, share) {
    if (pass->step == AVERAGE_ROWS) {
      columns[item] = item < area ? strided_sum(charges + item, area, pass->nz)
                                  : strided_sum(charges + (item - area) * pass->nx, 1, pass->nx);
    } else if (pass->step == AVERAGE_PLANES) {
      planes[item] = item < pass->nz ? strided_sum(rows + item * pass->ny, 1, pass->ny)
                                     : strided_sum(rows, 1, pass->ny * pass->nz);
    } else {
      const int64_t plane = item / area;
      const double total = (double)planes[pass->nz];
      union sxl_word charge;
      charge.number =
          total != 0.0 ? (double)columns[item % area] * (double)planes[plane] / total : 0.0;
      charges[item] = charge.integer;
    }
  }
}

#endif
