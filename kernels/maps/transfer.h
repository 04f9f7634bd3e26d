/* Transfer maps that stand for a stretch of machine. */
#ifndef SXL_KERNELS_MAPS_TRANSFER_H
#define SXL_KERNELS_MAPS_TRANSFER_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

/* The operands of a Taylor map. One of the first order ends before the tensor. */
enum {
  TAYLOR_IN_TAU, /* Not 0 if the last two variables are zeta / beta0 and ptau, not zeta and pzeta.
                  */
  TAYLOR_CONSTANTS,
  TAYLOR_MATRIX = TAYLOR_CONSTANTS + SXL_PHASE_SPACE,
  TAYLOR_TENSOR = TAYLOR_MATRIX + SXL_PHASE_SPACE * SXL_PHASE_SPACE,
  TAYLOR_WORDS = TAYLOR_TENSOR + SXL_PHASE_SPACE * SXL_PHASE_SPACE * SXL_PHASE_SPACE
};

INLINE void evaluate_taylor(const real *in, const struct call *call, real *out) {
  enum { N = SXL_PHASE_SPACE };
  const op_pointer k = call->operands;
  for (int i = 0; i < N; ++i) {
    out[i] = SPLAT(k[TAYLOR_CONSTANTS + i].number);
    UNROLLED for (int j = 0; j < N; ++j) {
      real factor = SPLAT(k[TAYLOR_MATRIX + i * N + j].number);
      if (call->count > TAYLOR_TENSOR) {
        UNROLLED for (int l = 0; l < N; ++l) {
          factor = FMA(k[TAYLOR_TENSOR + (i * N + j) * N + l].number, in[l], factor);
        }
      }
      out[i] = FMA(factor, in[j], out[i]);
    }
  }
}

INLINE void map_taylor(struct particle *p, const struct call *call) {
  enum { N = SXL_PHASE_SPACE };
  const op_pointer k = call->operands;
  const int in_tau = k[TAYLOR_IN_TAU].number != 0.0;
  real in[N];
  for (int i = 0; i < N; ++i) {
    in[i] = p->now[i];
  }
  in[FIELD_ZETA] = in_tau ? in[FIELD_ZETA] / p->beta0 : in[FIELD_ZETA];
  in[FIELD_DELTA] = in_tau ? ptau_of(p) : ptau_of(p) / p->beta0;
  real out[N];
  evaluate_taylor(in, call, out);
  for (int i = 0; i < FIELD_ZETA; ++i) {
    p->now[i] = out[i];
  }
  const real gain = out[FIELD_DELTA] - in[FIELD_DELTA];
  p->now[FIELD_ZETA] = in_tau ? out[FIELD_ZETA] * p->beta0 : out[FIELD_ZETA];
  add_ptau(p, in_tau ? gain : gain * p->beta0);
}

enum {
  DISPERSION_OFFSET_BEFORE,
  DISPERSION_SLOPE = DISPERSION_OFFSET_BEFORE + 4,
  DISPERSION_OFFSET_AFTER = DISPERSION_SLOPE + 4,
  DISPERSION_WORDS = DISPERSION_OFFSET_AFTER + 4
};

/* For each of x, px, y and py: q -> (q + OFFSET_BEFORE) + SLOPE delta + OFFSET_AFTER. */
INLINE void map_dispersion(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  real action = SPLAT(0.0);
  UNROLLED for (int i = 0; i < FIELD_ZETA; ++i) {
    const real centred = p->now[i] + k[DISPERSION_OFFSET_BEFORE + i].number;
    action = FMA(i % 2 ? k[DISPERSION_SLOPE - 1 + i].number : -k[DISPERSION_SLOPE + 1 + i].number,
                 centred, action);
    p->now[i] = FMA(k[DISPERSION_SLOPE + i].number, p->now[FIELD_DELTA], centred) +
                k[DISPERSION_OFFSET_AFTER + i].number;
  }
  p->now[FIELD_ZETA] = FMA(action, p->slowness, p->now[FIELD_ZETA]);
}

/* The operands of the betatron op for one plane, which are followed by the tune's Taylor
 * coefficients in delta, from the highest down to the constant. */
enum {
  BETATRON_ALPHA_IN,
  BETATRON_ALPHA_OUT,
  BETATRON_ROOT_BETA_IN,
  BETATRON_ROOT_BETA_OUT,
  BETATRON_DETUNING_X, /* The tune's slope with each action. */
  BETATRON_DETUNING_Y,
  BETATRON_TUNE
};

/* The two planes have equally many operands. */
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

/* The operands of synchrotron motion come in two forms, which both begin with the length of a
 * bucket in seconds, or 0. The second form gives the RF system that the tune and beta follow from.
 */
enum { SYNCHROTRON_BUCKET, SYNCHROTRON_TUNE, SYNCHROTRON_BETA, SYNCHROTRON_TUNE_WORDS };
enum {
  SYNCHROTRON_COMPACTION = SYNCHROTRON_BUCKET + 1,
  SYNCHROTRON_LENGTH,
  SYNCHROTRON_RF_SLOPE /* The voltage times the frequency. */
};

/* A linear rotation about the centre of the nearest bucket. */
INLINE void map_synchrotron(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real speed = SPEED_OF_LIGHT * p->beta0;
  real tune = SPLAT(k[SYNCHROTRON_TUNE].number);
  real beta = SPLAT(k[SYNCHROTRON_BETA].number);
  if (call->count > SYNCHROTRON_TUNE_WORDS) {
    const real slip = (k[SYNCHROTRON_COMPACTION].number - p->inverse_gamma0_squared) *
                      k[SYNCHROTRON_LENGTH].number;
    const real focusing =
        call->q0 * k[SYNCHROTRON_RF_SLOPE].number / (TWO_PI * speed * p->beta0 * p->now[FIELD_P0C]);
    tune = root(magnitude(slip * focusing));
    beta = slip / (TWO_PI * tune);
  }
  real centre = SPLAT(0.0);
  if (k[SYNCHROTRON_BUCKET].number > 0.0) {
    centre = k[SYNCHROTRON_BUCKET].number * speed *
             nearest(p->now[FIELD_ZETA] / (k[SYNCHROTRON_BUCKET].number * speed));
  }
  const struct phasor advance = sxl_phasor_of_cycles(tune);
  const real zeta = p->now[FIELD_ZETA] - centre;
  const real pzeta = ptau_of(p) / p->beta0;
  p->now[FIELD_ZETA] = centre + FMA(advance.cos, zeta, -(beta * advance.sin * pzeta));
  if (!call->coasting) {
    add_ptau(p, p->beta0 * (FMA(advance.cos, pzeta, advance.sin * zeta / beta) - pzeta));
  }
}

enum { SLIP_COMPACTION, SLIP_LENGTH };

INLINE void map_slip(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real slip = (k[SLIP_COMPACTION].number - p->inverse_gamma0_squared) * k[SLIP_LENGTH].number;
  p->now[FIELD_ZETA] = FMA(-slip, p->now[FIELD_DELTA], p->now[FIELD_ZETA]);
}

#endif
