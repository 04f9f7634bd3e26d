/* Kicks that follow the time. */
#ifndef SXL_KERNELS_MAPS_EXCITERS_H
#define SXL_KERNELS_MAPS_EXCITERS_H

#include "kernels/math/turn_phase.h"
#include "kernels/state/particle.h"

/* The operands of an exciter, which end with (knl + i ksl) / n!, highest order first. The time is
 *
 *   (turn - START_TURN) / TURN_RATE - START_TIME + (turn CIRCUMFERENCE + POSITION - zeta) / v0,
 *
 * where v0 is the speed of the reference particle. */
enum {
  EXCITER_TABLE, /* An offset into the launch's tables. */
  EXCITER_SAMPLES,
  EXCITER_DURATION, /* In samples. */
  EXCITER_RATE,
  EXCITER_START_TURN,
  EXCITER_TURN_RATE,
  EXCITER_START_TIME,
  EXCITER_POSITION,
  EXCITER_CIRCUMFERENCE,
  EXCITER_TERMS
};

/* The sample that plays at a time, in units of the sampling period; 0 before and after. */
INLINE real sample_at(real time, op_pointer k, GLOBAL const double *tables) {
  GLOBAL const double *samples = tables + (int64_t)k[EXCITER_TABLE].number;
  union lanes lanes;
  lanes.all = VALUE_OF(time);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const double at = lanes.lane[lane];
    lanes.lane[lane] = at >= 0.0 && at < k[EXCITER_DURATION].number
                           ? samples[(int64_t)at % (int64_t)k[EXCITER_SAMPLES].number]
                           : 0.0;
  }
  return lanes.all;
}

/* The terms are the real and imaginary parts of the field's coefficients, highest order first. */
INLINE void kick_by_polynomial(struct particle *p, op_pointer first, op_pointer end,
                               real response) {
  real re = SPLAT(0.0);
  real im = SPLAT(0.0);
  for (op_pointer term = first; term != end; term += 2) {
    const real old_re = re;
    re = FMA(old_re, p->now[FIELD_X], FMA(-im, p->now[FIELD_Y], term[0].number));
    im = FMA(im, p->now[FIELD_X], FMA(old_re, p->now[FIELD_Y], term[1].number));
  }
  p->now[FIELD_PX] = FMA(-response, re, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(response, im, p->now[FIELD_PY]);
}

INLINE void map_exciter(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const scalar turns = call->turn - k[EXCITER_START_TURN].number;
  const real ahead = p->now[FIELD_ZETA] -
                     FMA(call->turn, k[EXCITER_CIRCUMFERENCE].number, k[EXCITER_POSITION].number);
  const scalar on_time = turns / k[EXCITER_TURN_RATE].number - k[EXCITER_START_TIME].number;
  const real arrival = on_time - ahead / p->beta0 / SPEED_OF_LIGHT;
  const real response = p->chi * sample_at(k[EXCITER_RATE].number * arrival, k, call->tables);
  kick_by_polynomial(p, k + EXCITER_TERMS, k + call->count, response);
}

/* Rises from 0 to 1 between the first two of four turns, and falls between the other two. */
INLINE scalar trapezoid(op_pointer corners, double turn) {
  if (turn < corners[0].number) {
    return 0.0;
  }
  if (turn < corners[1].number) {
    return (turn - corners[0].number) / (corners[1].number - corners[0].number);
  }
  if (turn < corners[2].number) {
    return 1.0;
  }
  return turn < corners[3].number
             ? (corners[3].number - turn) / (corners[3].number - corners[2].number)
             : 0.0;
}

enum {
  AC_DIPOLE_KICK_X, /* The peak kicks of px and py, times p0c. */
  AC_DIPOLE_KICK_Y,
  AC_DIPOLE_TUNE,
  AC_DIPOLE_LAG, /* In cycles. */
  AC_DIPOLE_RAMP /* The four turns of trapezoid(). */
};

INLINE void map_ac_dipole(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real wave = trapezoid(k + AC_DIPOLE_RAMP, call->turn) *
                    sine_on_turn(k[AC_DIPOLE_TUNE].number, call->turn, k[AC_DIPOLE_LAG].number);
  const real response = wave * p->chi / p->now[FIELD_P0C];
  p->now[FIELD_PX] = FMA(k[AC_DIPOLE_KICK_X].number, response, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(k[AC_DIPOLE_KICK_Y].number, response, p->now[FIELD_PY]);
}

#endif
