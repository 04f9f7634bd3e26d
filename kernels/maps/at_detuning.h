/* The Accelerator Toolbox's lumped change of the tunes with momentum and amplitude. */
#ifndef SXL_KERNELS_MAPS_AT_DETUNING_H
#define SXL_KERNELS_MAPS_AT_DETUNING_H

#include "kernels/maps/transfer.h"

/* The operands end with the path's coefficients in delta, from the highest down to that of
 * delta^2, and then with those of the betatron op. */
enum {
  AT_DETUNING_DISPERSION, /* Of x, px, y and py. */
  AT_DETUNING_PATH_TERMS = AT_DETUNING_DISPERSION + 4,
  AT_DETUNING_PATH
};

/* The rotation is that of positions and slopes about the dispersive orbit. */
INLINE void map_at_detuning(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real delta = p->now[FIELD_DELTA];
  UNROLLED for (int i = 0; i < FIELD_ZETA; ++i) {
    const real centred = FMA(-k[AT_DETUNING_DISPERSION + i].number, delta, p->now[i]);
    p->now[i] = i % 2 ? centred / p->momentum : centred;
  }
  const int betatron = AT_DETUNING_PATH + (int)k[AT_DETUNING_PATH_TERMS].number;
  struct call rotation = *call;
  rotation.operands += betatron;
  rotation.count -= betatron;
  map_betatron(p, &rotation);
  UNROLLED for (int i = 0; i < FIELD_ZETA; ++i) {
    const real centred = i % 2 ? p->now[i] * p->momentum : p->now[i];
    p->now[i] = FMA(k[AT_DETUNING_DISPERSION + i].number, delta, centred);
  }
  real path = SPLAT(0.0);
  for (int term = AT_DETUNING_PATH; term < betatron; ++term) {
    path = FMA(path, delta, k[term].number);
  }
  p->now[FIELD_ZETA] = FMA(-path, delta * delta, p->now[FIELD_ZETA]);
}

#endif
