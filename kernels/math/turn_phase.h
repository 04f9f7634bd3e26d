/* The phase of an oscillation that is sampled once a turn. */
#ifndef SXL_KERNELS_MATH_TURN_PHASE_H
#define SXL_KERNELS_MATH_TURN_PHASE_H

#include "kernels/math/maths.h"

/* The sine of 2 pi (tune turn + lag). The product is kept exact, so late turns lose no digit. */
INLINE real sine_on_turn(scalar tune, double turn, scalar lag) {
  const real cycles = SPLAT(tune * turn);
  const real fraction = (cycles - nearest(cycles)) + FMA(tune, turn, -cycles);
  return sxl_phasor_of_cycles(fraction + lag).sin;
}

#endif
