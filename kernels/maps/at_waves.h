/* The Accelerator Toolbox's transverse kicks that follow the time. */
#ifndef SXL_KERNELS_MAPS_AT_WAVES_H
#define SXL_KERNELS_MAPS_AT_WAVES_H

#include "kernels/maps/exciters.h"
#include "kernels/maps/rf.h"

/* Both ops begin with these operands. */
enum {
  AT_WAVE_WAVENUMBER, /* frequency / c */
  AT_WAVE_PHASE,      /* In cycles. */
  AT_WAVE_CIRCUMFERENCE,
  AT_WAVE_SEED,
  AT_WAVE_SOURCE, /* Tells apart the sources of noise that have the same seed. */
  AT_WAVE_WORDS
};

/* The wave's phase as the particle arrives, in cycles. */
INLINE real at_wave_phase(const struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real cycles_per_metre = k[AT_WAVE_WAVENUMBER].number / p->beta0;
  const real per_turn = fraction_of(cycles_per_metre * k[AT_WAVE_CIRCUMFERENCE].number);
  const real clock = fraction_of(FMA(call->turn, per_turn, k[AT_WAVE_PHASE].number));
  return FMA(-cycles_per_metre, p->now[FIELD_ZETA], clock);
}

/* Two normal numbers that are the same for all particles on a turn. */
INLINE struct pair at_wave_noise(const struct call *call, int draw) {
  const op_pointer k = call->operands;
  const struct random_key key =
      random_key_of((int64_t)k[AT_WAVE_SEED].number, spread_bits((int64_t)k[AT_WAVE_SOURCE].number),
                    spread_bits(0));
  return gaussian_pair(random_block(key, (int64_t)call->turn, PLACE_OF_SIGNALS, 1 + draw));
}

enum {
  AT_CRAB_VOLTAGE_X = AT_WAVE_WORDS,
  AT_CRAB_VOLTAGE_Y,
  AT_CRAB_PHASE_NOISE, /* In cycles. */
  AT_CRAB_VOLTAGE_NOISE,
  AT_CRAB_WORDS
};

/* AT divides the kick in energy by 1 + delta, which the RF op does not. */
INLINE void map_at_crab(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real per_volt =
      p->chi * (call->q0 < 0.0 ? -call->q0 : call->q0) / energy_unit(p, call->batch);
  real peak_x = k[AT_CRAB_VOLTAGE_X].number * per_volt;
  real peak_y = k[AT_CRAB_VOLTAGE_Y].number * per_volt;
  real phase = at_wave_phase(p, call);
  if (k[AT_CRAB_PHASE_NOISE].number != 0.0) {
    phase = FMA(k[AT_CRAB_PHASE_NOISE].number, at_wave_noise(call, 0).first, phase);
  }
  if (k[AT_CRAB_VOLTAGE_NOISE].number != 0.0) {
    const struct pair noise = at_wave_noise(call, 1);
    peak_x *= FMA(k[AT_CRAB_VOLTAGE_NOISE].number, noise.first, 1.0);
    peak_y *= FMA(k[AT_CRAB_VOLTAGE_NOISE].number, noise.second, 1.0);
  }
  const struct phasor wave = sxl_phasor_of_cycles(phase);
  p->now[FIELD_PX] = FMA(peak_x, wave.sin, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(peak_y, wave.sin, p->now[FIELD_PY]);
  if (!call->coasting) {
    const real potential = FMA(peak_x, p->now[FIELD_X], peak_y * p->now[FIELD_Y]);
    add_ptau(p, -TWO_PI * k[AT_WAVE_WAVENUMBER].number * wave.cos * potential / p->momentum);
  }
}

/* These are AT's codes. */
enum at_signal { AT_SINE, AT_WHITE_NOISE, AT_BY_TURN, AT_BY_TIME };

/* The operands of a multipole that follows a signal. They end with B + iA, highest order first. */
enum {
  AT_SIGNAL_KIND = AT_WAVE_WORDS,
  AT_SIGNAL_LEAST, /* The sine is clipped to these two. */
  AT_SIGNAL_GREATEST,
  AT_SIGNAL_VALUES, /* Two offsets into the launch's tables. */
  AT_SIGNAL_TIMES,
  AT_SIGNAL_SAMPLES,
  AT_SIGNAL_REPEATS,
  AT_SIGNAL_RAMP, /* The corners of a trapezoid in -turn, so that a step comes after its turn. */
  AT_SIGNAL_TERMS = AT_SIGNAL_RAMP + 4
};

/* Linear between the samples, and constant beyond them. */
INLINE real at_interpolate(GLOBAL const double *times, GLOBAL const double *values, int64_t count,
                           real time) {
  union lanes at, start, interval, value, rise;
  at.all = VALUE_OF(time);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    int64_t first = 0;
    for (int64_t span = count - 1; span > 1; span -= span / 2) {
      first += times[first + span / 2] <= at.lane[lane] ? span / 2 : 0;
    }
    const int64_t next = first + (count > 1);
    start.lane[lane] = times[first];
    interval.lane[lane] = times[next] - times[first];
    value.lane[lane] = values[first];
    rise.lane[lane] = values[next] - values[first];
  }
  const real inside = FMA((time - start.all) / interval.all, rise.all, value.all);
  return CHOOSE(LESS(times[0], time),
                CHOOSE(LESS(time, times[count - 1]), inside, values[count - 1]), values[0]);
}

INLINE real at_signal_by_time(const struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  GLOBAL const double *times = call->tables + (int64_t)k[AT_SIGNAL_TIMES].number;
  GLOBAL const double *values = call->tables + (int64_t)k[AT_SIGNAL_VALUES].number;
  const int64_t count = (int64_t)k[AT_SIGNAL_SAMPLES].number;
  real time = FMA(call->turn, k[AT_WAVE_CIRCUMFERENCE].number, -p->now[FIELD_ZETA]) /
              (SPEED_OF_LIGHT * p->beta0);
  if (k[AT_SIGNAL_REPEATS].number != 0.0) {
    const double period = times[count - 1] - times[0];
    const real cycles = (time - times[0]) / period;
    const real whole = nearest(cycles);
    time = FMA(-period, CHOOSE(LESS(cycles, whole), whole - 1.0, whole), time);
  }
  return at_interpolate(times, values, count, time);
}

INLINE real at_signal(const struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const int kind = (int)k[AT_SIGNAL_KIND].number;
  if (kind == AT_SINE) {
    const real sine = sxl_phasor_of_cycles(at_wave_phase(p, call)).sin;
    const real raised =
        CHOOSE(LESS(sine, k[AT_SIGNAL_LEAST].number), k[AT_SIGNAL_LEAST].number, sine);
    return CHOOSE(LESS(k[AT_SIGNAL_GREATEST].number, raised), k[AT_SIGNAL_GREATEST].number, raised);
  }
  if (kind == AT_WHITE_NOISE) {
    return at_wave_noise(call, 0).first;
  }
  if (kind == AT_BY_TIME) {
    return at_signal_by_time(p, call);
  }
  const int64_t turn = (int64_t)call->turn;
  const int64_t count = (int64_t)k[AT_SIGNAL_SAMPLES].number;
  const int plays = turn >= 0 && (turn < count || k[AT_SIGNAL_REPEATS].number != 0.0);
  return SPLAT(plays ? call->tables[(int64_t)k[AT_SIGNAL_VALUES].number + turn % count] : 0.0);
}

INLINE void map_at_signal(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real response = trapezoid(k + AT_SIGNAL_RAMP, -call->turn) * p->chi * at_signal(p, call);
  kick_by_polynomial(p, k + AT_SIGNAL_TERMS, k + call->count, response);
}

#endif
