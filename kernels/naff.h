/* Tunes from a monitor's record, by the numerical analysis of fundamental frequencies: J. Laskar,
 * Icarus 88 (1990) 266. A tune is where the windowed Fourier sum of a mode's complex amplitude
 * peaks. A fast transform finds the highest peak, and Newton's method its top. A lane is one
 * particle. */
#ifndef SXL_KERNELS_NAFF_H
#define SXL_KERNELS_NAFF_H

#include "maths.h"
#include "pass.h"

enum { NAFF_RECORD, NAFF_TABLES, NAFF_SCRATCH, NAFF_TUNES };
enum { NAFF_MODES = 2, NAFF_WINDOWS = 2, NAFF_TUNES_EACH = NAFF_MODES * NAFF_WINDOWS };

/* The scratch array has room for this many particles more, to fill the last vector. */
enum { NAFF_PADDING = 8 };

/* A regular orbit is at rounding after four. The number is fixed, so lanes do not interact. */
enum { NAFF_NEWTON_STEPS = 6 };

/* The windows are the first and the last `length` rows of the record. The tables are the weights of
 * a window, which sum to 1, and then the cosine and sine of k / bins of a cycle, for k < bins / 2.
 * Each particle gets a fraction of a cycle, or NaN, for each window and mode. */
struct sxl_naff_pass {
  double normalizer[2 * NAFF_MODES][SXL_PHASE_SPACE];
  struct sxl_probe probe;
  int64_t first, count; /* Of the record's columns. */
  int64_t length, bins; /* The second is a power of two, and no less than the first. */
};

struct wave {
  real re, im;
};

/* A worker's part of the scratch array: `bins` complex numbers for each lane. */
struct series {
  GLOBAL real *values;
  int64_t stride;
};

INLINE struct wave wave_at(struct series series, int64_t n) {
  const struct wave wave = {series.values[2 * n * series.stride],
                            series.values[(2 * n + 1) * series.stride]};
  return wave;
}

INLINE void put_wave(struct series series, int64_t n, real re, real im) {
  series.values[2 * n * series.stride] = re;
  series.values[(2 * n + 1) * series.stride] = im;
}

/* a b + c */
INLINE struct wave wave_fma(struct wave a, struct wave b, struct wave c) {
  const struct wave result = {FMA(a.re, b.re, FMA(-a.im, b.im, c.re)),
                              FMA(a.re, b.im, FMA(a.im, b.re, c.im))};
  return result;
}

INLINE struct wave wave_product(struct wave a, struct wave b) {
  const struct wave result = {FMA(a.re, b.re, -(a.im * b.im)), FMA(a.re, b.im, a.im * b.re)};
  return result;
}

INLINE real wave_power(struct wave a) {
  return FMA(a.re, a.re, a.im * a.im);
}

/* One coordinate of the particles from `particle` on. Spare lanes repeat the last. */
INLINE real recorded(const struct sxl_naff_pass *pass, const struct worker *worker, int field,
                     int64_t row, int64_t particle) {
  GLOBAL const double *values = (GLOBAL const double *)worker->arrays[NAFF_RECORD] +
                                pass->probe.offset + pass->first +
                                (field * pass->probe.rows + row) * pass->probe.columns;
  union lanes result;
  if (particle + SXL_LANES <= pass->count) {
    UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
      result.lane[lane] = values[particle + lane];
    }
  } else {
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      result.lane[lane] = values[particle + lane < pass->count ? particle + lane : pass->count - 1];
    }
  }
  return result.all;
}

/* Reads each mode's amplitude X - i P, which turns forwards, for the rows from `first_row` on. */
INLINE void read_modes(const struct sxl_naff_pass *pass, const struct worker *worker,
                       int64_t first_row, int64_t particle, const struct series *modes) {
  for (int64_t n = 0; n < pass->length; ++n) {
    real normalized[2 * NAFF_MODES];
    UNROLLED for (int i = 0; i < 2 * NAFF_MODES; ++i) {
      normalized[i] = SPLAT(0.0);
    }
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      const real value = recorded(pass, worker, field, first_row + n, particle);
      UNROLLED for (int i = 0; i < 2 * NAFF_MODES; ++i) {
        normalized[i] = FMA(pass->normalizer[i][field], value, normalized[i]);
      }
    }
    put_wave(modes[0], n, normalized[0], -normalized[1]);
    put_wave(modes[1], n, normalized[2], -normalized[3]);
  }
}

/* Takes out the mean, which holds the closed orbit and its shift with amplitude, and applies the
 * window. `spectrum` gets a copy, padded with zeros. */
INLINE void apply_window(const struct sxl_naff_pass *pass, GLOBAL const double *weights,
                         struct series signal, struct series spectrum) {
  /* Counting from the first sample leaves exactly nothing of a signal that stands still. */
  const struct wave start = wave_at(signal, 0);
  struct wave mean = {SPLAT(0.0), SPLAT(0.0)};
  for (int64_t n = 0; n < pass->length; ++n) {
    const struct wave sample = wave_at(signal, n);
    mean.re = FMA(weights[n], sample.re - start.re, mean.re);
    mean.im = FMA(weights[n], sample.im - start.im, mean.im);
  }
  for (int64_t n = 0; n < pass->length; ++n) {
    const struct wave sample = wave_at(signal, n);
    const real re = weights[n] * ((sample.re - start.re) - mean.re);
    const real im = weights[n] * ((sample.im - start.im) - mean.im);
    put_wave(signal, n, re, im);
    put_wave(spectrum, n, re, im);
  }
  for (int64_t n = pass->length; n < pass->bins; ++n) {
    put_wave(spectrum, n, SPLAT(0.0), SPLAT(0.0));
  }
}

/* Decimation in frequency, which leaves the bins in bit-reversed order. A library's transform would
 * not give the same bits on every device. */
INLINE void transform_series(struct series series, GLOBAL const double *circle, int64_t bins) {
  for (int64_t span = bins / 2, pace = 2; span > 0; span /= 2, pace *= 2) {
    for (int64_t block = 0; block < bins; block += 2 * span) {
      for (int64_t k = 0; k < span; ++k) {
        const struct wave a = wave_at(series, block + k);
        const struct wave b = wave_at(series, block + k + span);
        const struct wave difference = {a.re - b.re, a.im - b.im};
        const struct wave twiddle = {SPLAT(circle[k * pace]), SPLAT(-circle[k * pace + 1])};
        const struct wave turned = wave_product(difference, twiddle);
        put_wave(series, block + k, a.re + b.re, a.im + b.im);
        put_wave(series, block + k + span, turned.re, turned.im);
      }
    }
  }
}

/* The frequency of the highest bin, or NaN where there is no signal. */
INLINE real highest_bin(struct series spectrum, int64_t bins) {
  real highest = SPLAT(0.0);
  real found = SPLAT((double)NAN);
  int64_t bin = 0;
  for (int64_t n = 0; n < bins; ++n) {
    const real power = wave_power(wave_at(spectrum, n));
    found = CHOOSE(LESS(highest, power), (double)bin, found);
    highest = larger(highest, power);
    /* Adds 1, with the carry running from the top bit down. */
    int64_t bit = bins / 2;
    for (; (bin & bit) != 0; bit /= 2) {
      bin ^= bit;
    }
    bin |= bit;
  }
  return found / (double)bins;
}

/* A step of Newton's method on the logarithm of the Fourier sum, whose peak is nearly a parabola.
 * The sum is a polynomial p in w = exp(-2 pi i tune), so Horner's rule gives its derivatives. */
INLINE real climb_peak(const struct sxl_naff_pass *pass, struct series signal, real tune) {
  const struct phasor phasor = sxl_phasor_of_cycles(tune);
  const struct wave w = {phasor.cos, -phasor.sin};
  struct wave p = {SPLAT(0.0), SPLAT(0.0)};
  struct wave slope = p;
  struct wave half_bend = p;
  for (int64_t n = pass->length - 1; n >= 0; --n) {
    half_bend = wave_fma(half_bend, w, slope);
    slope = wave_fma(slope, w, p);
    p = wave_fma(p, w, wave_at(signal, n));
  }
  const struct wave inverse = {p.re / wave_power(p), -p.im / wave_power(p)};
  const struct wave first = wave_product(wave_product(slope, w), inverse);
  const struct wave second = wave_product(wave_product(half_bend, wave_product(w, w)), inverse);
  const real curvature = FMA(2.0, second.re, first.re) - wave_product(first, first).re;

  /* A chaotic orbit's peak has any shape: go uphill, by half a bin at most. */
  const real most = SPLAT(0.5 / (double)pass->bins);
  const mask is_near = LESS(magnitude(first.im), TWO_PI * curvature * most);
  const real uphill = CHOOSE(LESS(first.im, 0.0), -most, most);
  return tune + CHOOSE(is_near, first.im / (TWO_PI * curvature), uphill);
}

INLINE real find_tune(const struct sxl_naff_pass *pass, GLOBAL const double *tables,
                      struct series signal, struct series spectrum) {
  apply_window(pass, tables, signal, spectrum);
  transform_series(spectrum, tables + pass->length, pass->bins);
  real tune = highest_bin(spectrum, pass->bins);
  for (int step = 0; step < NAFF_NEWTON_STEPS; ++step) {
    tune = climb_peak(pass, signal, tune);
  }
  return tune;
}

/* The doubles of scratch that a particle needs: each mode's signal, and one spectrum. */
INLINE int64_t naff_scratch(int64_t length, int64_t bins) {
  return 2 * (NAFF_MODES * length + bins);
}

INLINE void pass_naff(const struct sxl_naff_pass *pass, const struct worker *worker) {
  const int64_t vectors = (pass->count + SXL_LANES - 1) / SXL_LANES;
  const struct share share = share_of(worker, vectors);
  if (share.begin >= share.end) {
    return;
  }
  /* A GPU's neighbouring threads interleave their scratch, and a CPU's keep theirs apart. */
  const int64_t stride = SXL_STAGED ? vectors : 1;
  GLOBAL real *scratch = (GLOBAL real *)worker->arrays[NAFF_SCRATCH] +
                         share.begin * (SXL_STAGED ? 1 : naff_scratch(pass->length, pass->bins));
  const int64_t signal = 2 * pass->length * stride;
  const struct series modes[NAFF_MODES] = {{scratch, stride}, {scratch + signal, stride}};
  const struct series spectrum = {scratch + NAFF_MODES * signal, stride};
  GLOBAL double *tunes = (GLOBAL double *)worker->arrays[NAFF_TUNES];

  EACH_ITEM (item, share) {
    const int64_t particle = item * SXL_LANES;
    const int any_alive =
        ANY_LANE(is_finite(recorded(pass, worker, 0, pass->probe.rows - 1, particle)));
    for (int which = 0; which < NAFF_TUNES_EACH; ++which) {
      union lanes tune = {SPLAT((double)NAN)};
      if (any_alive) {
        if (which % NAFF_MODES == 0) {
          read_modes(pass, worker, which == 0 ? 0 : pass->probe.rows - pass->length, particle,
                     modes);
        }
        tune.all = find_tune(pass, (GLOBAL const double *)worker->arrays[NAFF_TABLES],
                             modes[which % NAFF_MODES], spectrum);
      }
      for (int lane = 0; lane < SXL_LANES && particle + lane < pass->count; ++lane) {
        tunes[(particle + lane) * NAFF_TUNES_EACH + which] = tune.lane[lane];
      }
    }
  }
}

#endif
