/* Transfer maps that stand for a stretch of machine. */
#ifndef SXL_KERNELS_MAPS_TRANSFER_H
#define SXL_KERNELS_MAPS_TRANSFER_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

/* A flag, 6 constants, a matrix, and optionally a tensor of the second order. The last two
 * variables are zeta and pzeta; or, with the flag set, zeta / beta0 and ptau. */
INLINE void map_taylor(struct particle *p, const struct call *call) {
  enum { N = SXL_PHASE_SPACE, MATRIX = 1 + N, TENSOR = MATRIX + N * N };
  const op_pointer k = call->operands;
  const int in_tau = k[0].number != 0.0;
  real in[N];
  for (int i = 0; i < N; ++i) {
    in[i] = p->now[i];
  }
  in[FIELD_ZETA] = in_tau ? in[FIELD_ZETA] / p->beta0 : in[FIELD_ZETA];
  in[FIELD_DELTA] = in_tau ? ptau_of(p) : ptau_of(p) / p->beta0;
  real out[N];
  for (int i = 0; i < N; ++i) {
    out[i] = SPLAT(k[1 + i].number);
    UNROLLED for (int j = 0; j < N; ++j) {
      real factor = SPLAT(k[MATRIX + i * N + j].number);
      if (call->count > TENSOR) {
        UNROLLED for (int l = 0; l < N; ++l) {
          factor = FMA(k[TENSOR + (i * N + j) * N + l].number, in[l], factor);
        }
      }
      out[i] = FMA(factor, in[j], out[i]);
    }
  }
  for (int i = 0; i < FIELD_ZETA; ++i) {
    p->now[i] = out[i];
  }
  const real gain = out[FIELD_DELTA] - in[FIELD_DELTA];
  p->now[FIELD_ZETA] = in_tau ? out[FIELD_ZETA] * p->beta0 : out[FIELD_ZETA];
  add_ptau(p, in_tau ? gain : gain * p->beta0);
}

/* Four offsets added first, four dispersions added, four offsets added last. */
INLINE void map_dispersion(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  real action = SPLAT(0.0);
  UNROLLED for (int i = 0; i < FIELD_ZETA; ++i) {
    const real centred = p->now[i] + k[i].number;
    action = FMA(i % 2 ? k[3 + i].number : -k[5 + i].number, centred, action);
    p->now[i] = FMA(k[4 + i].number, p->now[FIELD_DELTA], centred) + k[8 + i].number;
  }
  p->now[FIELD_ZETA] = FMA(action, p->slowness, p->now[FIELD_ZETA]);
}

/* See stream.h; the two planes have equally many operands. */
INLINE void map_betatron(struct particle *p, const struct call *call) {
  const int words = call->count / 2;
  real position[2];
  real momentum[2];
  real action[2];
  UNROLLED for (int plane = 0; plane < 2; ++plane) {
    const op_pointer k = call->operands + (int)(plane * words);
    const real *pair = &p->now[plane ? FIELD_Y : FIELD_X];
    position[plane] = pair[0] / k[BETATRON_ROOT_BETA_IN].number;
    momentum[plane] = FMA(k[BETATRON_ALPHA_IN].number, position[plane],
                          k[BETATRON_ROOT_BETA_IN].number * pair[1]);
    action[plane] = 0.5 * FMA(position[plane], position[plane], momentum[plane] * momentum[plane]);
  }
  UNROLLED for (int plane = 0; plane < 2; ++plane) {
    const op_pointer k = call->operands + (int)(plane * words);
    real tune = SPLAT(0.0);
    for (int term = BETATRON_TUNE; term < words; ++term) {
      tune = FMA(tune, p->now[FIELD_DELTA], k[term].number);
    }
    tune +=
        FMA(k[BETATRON_DETUNING_X].number, action[0], k[BETATRON_DETUNING_Y].number * action[1]);
    const struct phasor advance = sxl_phasor_of_cycles(tune);
    const real x = FMA(advance.cos, position[plane], advance.sin * momentum[plane]);
    const real px = FMA(advance.cos, momentum[plane], -(advance.sin * position[plane]));
    real *pair = &p->now[plane ? FIELD_Y : FIELD_X];
    pair[0] = k[BETATRON_ROOT_BETA_OUT].number * x;
    pair[1] = FMA(-k[BETATRON_ALPHA_OUT].number, x, px) / k[BETATRON_ROOT_BETA_OUT].number;
  }
}

/* A linear rotation about the centre of the nearest bucket. The operands are the bucket's length in
 * seconds, or 0, and then either the tune and beta; or the momentum compaction, the length, and the
 * voltage times the frequency, from which those follow. */
INLINE void map_synchrotron(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real speed = SPEED_OF_LIGHT * p->beta0;
  real tune = SPLAT(k[1].number);
  real beta = SPLAT(k[2].number);
  if (call->count > 3) {
    const real slip = (k[1].number - p->inverse_gamma0_squared) * k[2].number;
    const real focusing = call->q0 * k[3].number / (TWO_PI * speed * p->beta0 * p->now[FIELD_P0C]);
    tune = root(magnitude(slip * focusing));
    beta = slip / (TWO_PI * tune);
  }
  real centre = SPLAT(0.0);
  if (k[0].number > 0.0) {
    centre = k[0].number * speed * nearest(p->now[FIELD_ZETA] / (k[0].number * speed));
  }
  const struct phasor advance = sxl_phasor_of_cycles(tune);
  const real zeta = p->now[FIELD_ZETA] - centre;
  const real pzeta = ptau_of(p) / p->beta0;
  p->now[FIELD_ZETA] = centre + FMA(advance.cos, zeta, -(beta * advance.sin * pzeta));
  if (!call->coasting) {
    add_ptau(p, p->beta0 * (FMA(advance.cos, pzeta, advance.sin * zeta / beta) - pzeta));
  }
}

/* momentum compaction, length */
INLINE void map_slip(struct particle *p, const struct call *call) {
  const real slip =
      (call->operands[0].number - p->inverse_gamma0_squared) * call->operands[1].number;
  p->now[FIELD_ZETA] = FMA(-slip, p->now[FIELD_DELTA], p->now[FIELD_ZETA]);
}

#endif
