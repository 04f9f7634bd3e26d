/* The Green function of free space, averaged over each cell of the grid, which keeps it accurate
 * for cells of any shape: J. Qiang et al., Phys. Rev. ST Accel. Beams 9, 044204 (2006). */
#ifndef SXL_KERNELS_ELECTROSTATICS_GREEN_H
#define SXL_KERNELS_ELECTROSTATICS_GREEN_H

#include "kernels/auxiliary/pass.h"
#include "kernels/electrostatics/mesh.h"
#include "kernels/math/maths.h"

/* asinh(a / sqrt(b^2 + c^2)), for positive a, accurate where it is tiny. */
INLINE real rapidity(real a, real b, real c, real radius) {
  const real across = root(FMA(b, b, c * c));
  const real excess = a / across * (1.0 + a / (across + radius));
  const real sum = 1.0 + excess;
  return CHOOSE(EQUAL(sum, 1.0), excess, sxl_log(sum) * (excess / (sum - 1.0)));
}

/* The terms that belong to one axis, of the integral of 1 / r over a box from the origin. The usual
 * form has log(a + r), whose terms nearly cancel in the long cells of a fast bunch. */
INLINE real box_terms(real a, real b, real c, real radius) {
  return b * c * rapidity(a, b, c, radius) - 0.5 * a * a * sxl_atan2(b * c, a * radius);
}

INLINE real box_integral(real x, real y, real z) {
  const real radius = root(FMA(x, x, FMA(y, y, z * z)));
  return box_terms(x, y, z, radius) + box_terms(y, z, x, radius) + box_terms(z, x, y, radius);
}

/* The integral of -log(r^2) over a rectangle from the origin. */
INLINE real rectangle_integral(real x, real y) {
  return x * y * (3.0 - sxl_log(FMA(x, x, y * y))) - x * x * sxl_atan2(y, x) -
         y * y * sxl_atan2(x, y);
}

struct sxl_green_pass {
  struct sxl_mesh mesh;
  double spacing[3];
  int64_t count;
};

/* Gives the integral from the origin to the far corner of each of the first `count` nodes' cells.
 */
INLINE void pass_green(const struct sxl_green_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, (pass->count + SXL_LANES - 1) / SXL_LANES);
  EACH_ITEM (item, share) {
    union lanes x;
    union lanes y;
    union lanes z;
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const struct triple at =
          triple_of(item * SXL_LANES + lane, pass->mesh.nodes[0], pass->mesh.nodes[1]);
      x.lane[lane] = (at.x + 0.5) * pass->spacing[0];
      y.lane[lane] = (at.y + 0.5) * pass->spacing[1];
      z.lane[lane] = (at.z + 0.5) * pass->spacing[2];
    }
    union lanes integral;
    integral.all =
        pass->mesh.axes == 3 ? box_integral(x.all, y.all, z.all) : rectangle_integral(x.all, y.all);
    for (int lane = 0; lane < SXL_LANES && item * SXL_LANES + lane < pass->count; ++lane) {
      ((GLOBAL double *)worker->arrays[0])[item * SXL_LANES + lane] = integral.lane[lane];
    }
  }
}

#endif
