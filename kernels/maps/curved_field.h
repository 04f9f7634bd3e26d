/* The kick of a field that obeys Maxwell's equations in a curved frame. */
#ifndef SXL_KERNELS_MAPS_CURVED_FIELD_H
#define SXL_KERNELS_MAPS_CURVED_FIELD_H

#include "kernels/state/particle.h"

/* The kick is minus the gradient of a polynomial in x and y, of the degree `count`. The operands
 * are its coefficients: by falling powers of y, and for each of those by falling powers of x. */
INLINE void op_potential_kick(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    op_pointer term = op + 1;
    real potential = SPLAT(0.0);
    real along_x = SPLAT(0.0);
    real along_y = SPLAT(0.0);
    for (int degree = 0; degree <= op->op.count; ++degree) {
      real row = SPLAT((term++)->number);
      real derivative = SPLAT(0.0);
      for (int i = 0; i < degree; ++i) {
        derivative = FMA(derivative, r->x, row);
        row = FMA(row, r->x, (term++)->number);
      }
      along_x = FMA(along_x, r->y, derivative);
      along_y = FMA(along_y, r->y, potential);
      potential = FMA(potential, r->y, row);
    }
    r->u = FMA(-r->response, along_x, r->u);
    r->v = FMA(-r->response, along_y, r->v);
  }
}

#endif
