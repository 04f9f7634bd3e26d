/* Tunes from a monitor's record, by the numerical analysis of fundamental frequencies: J. Laskar,
 * Icarus 88 (1990) 266. A tune is where the windowed Fourier sum of a mode's complex amplitude
 * peaks. A fast transform finds the highest peak, and Newton's method its top. That peak is passed
 * over where it is a sideband, or a line that the other mode drives. A lane is one particle. */
#ifndef SXL_KERNELS_AUXILIARY_NAFF_H
#define SXL_KERNELS_AUXILIARY_NAFF_H

#include "kernels/auxiliary/pass.h"
#include "kernels/math/maths.h"

enum { NAFF_RECORD, NAFF_TABLES, NAFF_SCRATCH, NAFF_TUNES };
enum { NAFF_MODES = 2, NAFF_WINDOWS = 2, NAFF_TUNES_EACH = NAFF_MODES * NAFF_WINDOWS };

/* The scratch array holds this many particles more, to fill the last vector. */
enum { NAFF_PADDING = 8 };

/* A regular orbit's tune converges to rounding in four steps. The number is fixed, so lanes do not
 * interact. */
enum { NAFF_NEWTON_STEPS = 6 };

/* A mode drives lines in the other mode at up to NAFF_DRIVEN_ORDER times its tune. Such a line is
 * passed over only for a peak with at least NAFF_LEAST_POWER times its power. */
enum { NAFF_DRIVEN_ORDER = 4 };
#define NAFF_LEAST_POWER 1e-5

/* The windows are the first and the last `length` rows of the record. The tables are the weights of
 * a window, which sum to 1, and then the cosine and sine of k / bins of a cycle, for k < bins / 2.
 * Each particle gets a fraction of a cycle, or NaN, for each window and mode. */
struct sxl_naff_pass {
  double normalizer[2 * NAFF_MODES][SXL_PHASE_SPACE];
  double linear_tunes[NAFF_MODES];
  double cycles_per_zeta[NAFF_MODES]; /* The chromatic phase that goes with an offset in zeta. */
  double drift;                       /* What zeta gains in a turn on the closed orbit. */
  int64_t has_sidebands;
  struct sxl_sampler sampler;
  int64_t first, count; /* Of the record's columns. */
  int64_t length, bins; /* `bins` is a power of two, and bins >= length. */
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
                                pass->sampler.offset + pass->first +
                                (field * pass->sampler.rows + row) * pass->sampler.columns;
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

/* Reads each mode's amplitude X - i P, which turns forwards, for the rows from `first_row` on.
 * The series after those of the modes gets zeta, as plain numbers. */
INLINE void read_modes(const struct sxl_naff_pass *pass, const struct worker *worker,
                       int64_t first_row, int64_t particle, const struct series *modes) {
  for (int64_t n = 0; n < pass->length; ++n) {
    real normalized[2 * NAFF_MODES];
    UNROLLED for (int i = 0; i < 2 * NAFF_MODES; ++i) {
      normalized[i] = SPLAT(0.0);
    }
    real zeta = SPLAT(0.0);
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      real value = recorded(pass, worker, field, first_row + n, particle);
      if (field == FIELD_ZETA) {
        value = zeta = value - pass->drift * (double)(first_row + n);
      }
      UNROLLED for (int i = 0; i < 2 * NAFF_MODES; ++i) {
        normalized[i] = FMA(pass->normalizer[i][field], value, normalized[i]);
      }
    }
    put_wave(modes[0], n, normalized[0], -normalized[1]);
    put_wave(modes[1], n, normalized[2], -normalized[3]);
    modes[NAFF_MODES].values[n * modes->stride] = zeta;
  }
}

/* Takes out the mean, which holds the closed orbit and its shift with amplitude. */
INLINE void remove_mean(const struct sxl_naff_pass *pass, GLOBAL const double *weights,
                        struct series signal) {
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
    put_wave(signal, n, (sample.re - start.re) - mean.re, (sample.im - start.im) - mean.im);
  }
}

/* Removes the sidebands of linear chromaticity, however few periods the window holds. */
INLINE void remove_chromatic_phase(const struct sxl_naff_pass *pass, int mode, struct series signal,
                                   struct series zetas) {
  for (int64_t n = 0; n < pass->length; ++n) {
    const real zeta = zetas.values[n * zetas.stride] - zetas.values[0];
    const struct phasor phasor = sxl_phasor_of_cycles(pass->cycles_per_zeta[mode] * zeta);
    const struct wave back = {phasor.cos, -phasor.sin};
    const struct wave turned = wave_product(wave_at(signal, n), back);
    put_wave(signal, n, turned.re, turned.im);
  }
}

/* The mean advance of the phase, which lies at the middle of any sidebands that are left. The
 * result is NaN unless the amplitude is steady enough for the phase to mean something. */
INLINE real mean_advance(const struct sxl_naff_pass *pass, int mode, GLOBAL const double *weights,
                         struct series signal) {
  const struct phasor linear = sxl_phasor_of_cycles(SPLAT(pass->linear_tunes[mode]));
  real least = wave_power(wave_at(signal, 0));
  real greatest = least;
  real sum = SPLAT(0.0);
  for (int64_t n = 1; n < pass->length; ++n) {
    const struct wave now = wave_at(signal, n);
    const struct wave ahead = {linear.cos, linear.sin};
    const struct wave expected = wave_product(wave_at(signal, n - 1), ahead);
    const real angle = sxl_atan2(FMA(now.im, expected.re, -(now.re * expected.im)),
                                 FMA(now.re, expected.re, now.im * expected.im));
    sum = FMA(0.5 * (weights[n - 1] + weights[n]), angle, sum);
    least = -larger(-least, -wave_power(now));
    greatest = larger(greatest, wave_power(now));
  }
  return CHOOSE(LESS(0.25 * greatest, least), pass->linear_tunes[mode] + sum / TWO_PI, (double)NAN);
}

INLINE void apply_window(const struct sxl_naff_pass *pass, GLOBAL const double *weights,
                         struct series signal) {
  for (int64_t n = 0; n < pass->length; ++n) {
    const struct wave sample = wave_at(signal, n);
    put_wave(signal, n, weights[n] * sample.re, weights[n] * sample.im);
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

INLINE void find_spectrum_of(const struct sxl_naff_pass *pass, GLOBAL const double *tables,
                             struct series signal, struct series spectrum) {
  for (int64_t n = 0; n < pass->length; ++n) {
    put_wave(spectrum, n, wave_at(signal, n).re, wave_at(signal, n).im);
  }
  for (int64_t n = pass->length; n < pass->bins; ++n) {
    put_wave(spectrum, n, SPLAT(0.0), SPLAT(0.0));
  }
  transform_series(spectrum, tables + pass->length, pass->bins);
}

/* The distance of two frequencies, which repeat with each whole cycle. */
INLINE real cycles_apart(real a, real b) {
  return magnitude((a - b) - nearest(a - b));
}

/* Whether a frequency lies within `width` of a multiple of another mode's tune. */
INLINE mask is_driven(real frequency, real other, double width) {
  real least = SPLAT(1.0);
  for (int order = 1; order <= NAFF_DRIVEN_ORDER; ++order) {
    least = -larger(-least, -cycles_apart(frequency, (double)order * other));
    least = -larger(-least, -cycles_apart(frequency, -(double)order * other));
  }
  return LESS(least, width);
}

struct peak {
  real frequency, power; /* NaN and 0 where there is no signal. */
};

/* The highest bin. If width > 0, only bins count that are not driven by `other`. */
INLINE struct peak highest_bin(struct series spectrum, int64_t bins, real other, double width) {
  struct peak peak = {SPLAT((double)NAN), SPLAT(0.0)};
  int64_t bin = 0;
  for (int64_t n = 0; n < bins; ++n) {
    const double frequency = (double)bin / (double)bins;
    real power = wave_power(wave_at(spectrum, n));
    if (width > 0.0) {
      power = CHOOSE(is_driven(SPLAT(frequency), other, width), 0.0, power);
    }
    peak.frequency = CHOOSE(LESS(peak.power, power), frequency, peak.frequency);
    peak.power = larger(peak.power, power);
    /* Adds 1, with the carry running from the top bit down. */
    int64_t bit = bins / 2;
    for (; (bin & bit) != 0; bit /= 2) {
      bin ^= bit;
    }
    bin |= bit;
  }
  return peak;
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

OUTLINE real top_of_peak(const struct sxl_naff_pass *pass, struct series signal, real tune) {
  for (int step = 0; step < NAFF_NEWTON_STEPS; ++step) {
    tune = climb_peak(pass, signal, tune);
  }
  return tune;
}

/* Finds a mode's tune, and leaves its signal windowed. `power` is that of the highest bin. */
INLINE struct peak find_tune(const struct sxl_naff_pass *pass, GLOBAL const double *tables,
                             int mode, const struct series *modes, struct series spectrum) {
  const struct series signal = modes[mode];
  real advance = SPLAT((double)NAN);
  remove_mean(pass, tables, signal);
  if (pass->has_sidebands) {
    remove_chromatic_phase(pass, mode, signal, modes[NAFF_MODES]);
    advance = mean_advance(pass, mode, tables, signal);
  }
  apply_window(pass, tables, signal);
  find_spectrum_of(pass, tables, signal, spectrum);
  struct peak peak = highest_bin(spectrum, pass->bins, SPLAT(0.0), 0.0);
  peak.frequency = top_of_peak(pass, signal, peak.frequency);
  const mask is_sideband = LESS(1.0 / (double)pass->length, cycles_apart(advance, peak.frequency));
  peak.frequency = CHOOSE(is_sideband, advance, peak.frequency);
  return peak;
}

/* Replaces a peak that lies on a line driven by the other mode. A particle in a resonance has its
 * true tune on such a line too. In that case the next peak lies close beside the line, whereas the
 * peak of a free oscillation lies much nearer to the linear tune. */
INLINE real pass_over_driven_line(const struct sxl_naff_pass *pass, GLOBAL const double *tables,
                                  int mode, struct series signal, struct series spectrum,
                                  struct peak own, struct peak other) {
  const double bin = 1.0 / (double)pass->length;
  const mask is_suspect =
      is_driven(own.frequency, other.frequency, 0.5 * bin) & LESS(own.power, other.power);
  if (!ANY_LANE(is_suspect)) {
    return own.frequency;
  }
  find_spectrum_of(pass, tables, signal, spectrum);
  const struct peak next = highest_bin(spectrum, pass->bins, other.frequency, 5.0 * bin);
  const real tune = top_of_peak(pass, signal, next.frequency);
  const real linear = SPLAT(pass->linear_tunes[mode]);
  const mask is_free = LESS(2.0 * cycles_apart(tune, linear), cycles_apart(own.frequency, linear)) &
                       LESS(NAFF_LEAST_POWER * own.power, next.power);
  return CHOOSE(is_suspect & is_free, tune, own.frequency);
}

/* The doubles of scratch that a particle needs: each mode's signal, zeta, and one spectrum. */
INLINE int64_t naff_scratch(int64_t length, int64_t bins) {
  return 2 * (NAFF_MODES * length + bins) + length;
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
  const struct series modes[NAFF_MODES + 1] = {
      {scratch, stride}, {scratch + signal, stride}, {scratch + NAFF_MODES * signal, stride}};
  const struct series spectrum = {scratch + NAFF_MODES * signal + signal / 2, stride};
  GLOBAL const double *tables = (GLOBAL const double *)worker->arrays[NAFF_TABLES];
  GLOBAL double *tunes = (GLOBAL double *)worker->arrays[NAFF_TUNES];

  EACH_ITEM (item, share) {
    const int64_t particle = item * SXL_LANES;
    const int any_alive =
        ANY_LANE(is_finite(recorded(pass, worker, 0, pass->sampler.rows - 1, particle)));
    struct peak peaks[NAFF_MODES];
    for (int which = 0; which < NAFF_TUNES_EACH; ++which) {
      const int mode = which % NAFF_MODES;
      union lanes tune = {SPLAT((double)NAN)};
      if (any_alive && mode == 0) {
        read_modes(pass, worker, which == 0 ? 0 : pass->sampler.rows - pass->length, particle,
                   modes);
        for (int each = 0; each < NAFF_MODES; ++each) {
          peaks[each] = find_tune(pass, tables, each, modes, spectrum);
        }
      }
      if (any_alive) {
        tune.all = pass_over_driven_line(pass, tables, mode, modes[mode], spectrum, peaks[mode],
                                         peaks[1 - mode]);
      }
      for (int lane = 0; lane < SXL_LANES && particle + lane < pass->count; ++lane) {
        tunes[(particle + lane) * NAFF_TUNES_EACH + which] = tune.lane[lane];
      }
    }
  }
}

#endif
