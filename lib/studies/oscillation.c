#include "studies/oscillation.h"

#include "kernels/math/maths.h"

enum { N = SXL_PHASE_SPACE, FEWEST_TURNS = 8 };

/* An amplitude must grow by this factor in the second half of its turns. Two modes that beat, or
 * that just meet, give at most 3. */
#define LEAST_GAIN 3.5

/* It must also end at this multiple of the shot noise, which chance does once in 1e9. */
#define ABOVE_NOISE 3.0

/* Where only the action shows a mode, that must have changed by this part. */
#define LEAST_ACTION_CHANGE 0.25

/* A stable bunch amplifies its noise for a synchrotron period or two. So growth within fewer than
 * these counts only if it has doubled the beam's size, or lost it. */
#define TRANSIENT_PERIODS 4.0
#define BLOWN_UP_ACTION 4.0

/* The first particles to go carry much of a mode's amplitude. */
#define FIRST_LOSSES 0.005

/* A spectrum of so many periods has lines that are a few of its steps wide. */
#define SPECTRUM_PERIODS 32.0

/* ---- The signals ---------------------------------------------------------------------------- */

int64_t sxl_samples_until_loss(const struct sxl_moments *samples, int64_t count, double part) {
  int64_t turn = 0;
  while (turn < count && samples[turn].turn == turn && samples[turn].weight > 0.0 &&
         (double)samples[turn].count >= (1.0 - part) * (double)samples[0].count) {
    ++turn;
  }
  return turn;
}

static double mean_of(const struct sxl_linear_ring *ring, const struct sxl_moments *sample, int a) {
  double sum = 0.0;
  for (int i = 0; i < N; ++i) {
    sum += ring->to_normalized.at[a][i] * (sample->mean[i] - ring->orbit.at[i]);
  }
  return sum;
}

static double covariance_of(const struct sxl_linear_ring *ring, const struct sxl_moments *sample,
                            int a, int b) {
  double sum = 0.0;
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      sum += ring->to_normalized.at[a][i] * ring->to_normalized.at[b][j] * sample->covariance[i][j];
    }
  }
  return sum;
}

double sxl_squared_amplitude(const struct sxl_linear_ring *ring, const struct sxl_moments *sample,
                             int plane) {
  double sum = 0.0;
  for (int a = 2 * plane; a < 2 * plane + 2; ++a) {
    const double mean = mean_of(ring, sample, a);
    sum += covariance_of(ring, sample, a, a) + mean * mean;
  }
  return sum;
}

/* u - i pu turns forward with the tune. */
static struct sxl_oscillation_turn signals_of(const struct sxl_linear_ring *ring,
                                              const struct sxl_moments *sample, int plane,
                                              const double *scales) {
  struct sxl_oscillation_turn turn = {.re = {scales[0] * mean_of(ring, sample, 2 * plane)},
                                      .im = {-scales[0] * mean_of(ring, sample, 2 * plane + 1)}};
  for (int signal = 1; signal < OSCILLATION_SIGNALS; ++signal) {
    const int along = FIELD_ZETA + signal - 1;
    turn.re[signal] = scales[signal] * covariance_of(ring, sample, 2 * plane, along);
    turn.im[signal] = -scales[signal] * covariance_of(ring, sample, 2 * plane + 1, along);
  }
  return turn;
}

/* Differences from turn to turn leave out the shift that a wake gives the closed orbit. */
void sxl_trace_oscillation(const struct sxl_linear_ring *ring, const struct sxl_moments *samples,
                           int64_t count, int plane, struct sxl_oscillation *oscillation) {
  const int64_t usable = sxl_samples_until_loss(samples, count, SXL_MOST_LOSS);
  const double first = usable > 1 ? sxl_squared_amplitude(ring, samples, plane) : 0.0;
  *oscillation = (struct sxl_oscillation){.at = oscillation->at,
                                          .is_lost = usable < count,
                                          .tune = ring->tunes[plane],
                                          .synchrotron_tune = ring->tunes[PLANE_ZETA]};
  if (!(first > 0.0)) {
    return;
  }
  oscillation->turns = usable - 1;
  oscillation->clean_turns = sxl_samples_until_loss(samples, usable, FIRST_LOSSES) - 1;
  oscillation->shot_noise = 2.0 * OSCILLATION_SIGNALS / (double)samples->count;
  const double step = 2.0 * fabs(sxl_phasor_of_cycles(0.5 * ring->tunes[plane]).sin);
  double scales[OSCILLATION_SIGNALS] = {1.0 / (step * sqrt(0.5 * first))};
  const double length = sxl_squared_amplitude(ring, samples, PLANE_ZETA);
  scales[1] = scales[2] = length > 0.0 ? scales[0] / sqrt(0.5 * length) : 0.0;
  struct sxl_oscillation_turn before = signals_of(ring, samples, plane, scales);
  for (int64_t turn = 0; turn < oscillation->turns; ++turn) {
    const struct sxl_oscillation_turn after = signals_of(ring, &samples[turn + 1], plane, scales);
    struct sxl_oscillation_turn *own = &oscillation->at[turn];
    own->power = 0.0;
    for (int signal = 0; signal < OSCILLATION_SIGNALS; ++signal) {
      own->re[signal] = after.re[signal] - before.re[signal];
      own->im[signal] = after.im[signal] - before.im[signal];
      own->power += own->re[signal] * own->re[signal] + own->im[signal] * own->im[signal];
    }
    own->action = sxl_squared_amplitude(ring, &samples[turn + 1], plane) / first;
    before = after;
  }
}

/* ---- Growth --------------------------------------------------------------------------------- */

/* Either grows as the square of a mode's amplitude. */
enum measure { BY_POWER, BY_ACTION, MEASURES };

static double hann_window(int64_t index, int64_t count) {
  return 1.0 - sxl_phasor_of_cycles(((double)index + 0.5) / (double)count).cos;
}

/* The mean over the `width` turns before `end`, in a window that suppresses beats. */
static double level_of(const struct sxl_oscillation *oscillation, enum measure measure, int64_t end,
                       int64_t width) {
  double sum = 0.0;
  for (int64_t i = 0; i < width; ++i) {
    const struct sxl_oscillation_turn *turn = &oscillation->at[end - width + i];
    sum += hann_window(i, width) * (measure == BY_POWER ? turn->power : fabs(turn->action - 1.0));
  }
  return sum / (double)width;
}

/* One range of turns, from the first on. The gain is of the squared amplitude, and 0 unless it
 * counts as growth. */
struct trial {
  double gain;
  struct sxl_growth_fit fit;
};

/* The levels of the last three quarters give the rate twice: as the slope of their logarithm, which
 * a steady background lowers, and from their differences, which saturation lowers more. */
static struct trial try_range(const struct sxl_oscillation *oscillation, enum measure measure,
                              int64_t end) {
  const int64_t width = end / 4;
  const double last = level_of(oscillation, measure, end, width);
  const double third = level_of(oscillation, measure, end - width, width);
  const double second = level_of(oscillation, measure, end - 2 * width, width);
  const double first_half =
      fmax(second, fmax(level_of(oscillation, measure, width, width),
                        level_of(oscillation, measure, width + width / 2, width)));
  const double least = measure == BY_POWER ? ABOVE_NOISE * ABOVE_NOISE * oscillation->shot_noise
                                           : LEAST_ACTION_CHANGE;
  if (!(second > 0.0 && last >= least && last >= LEAST_GAIN * LEAST_GAIN * first_half)) {
    return (struct trial){0};
  }
  const double slope = sxl_log(last / second) / (4.0 * (double)width);
  const double unbiased = second < third && third < last
                              ? sxl_log((last - third) / (third - second)) / (2.0 * (double)width)
                              : 0.0;
  const double late = sxl_log(last / third) / (2.0 * (double)width);
  const bool has_background = unbiased > slope && unbiased < 1.25 * late;
  return (struct trial){
      last / first_half,
      {has_background ? unbiased : slope, fmin(fabs(unbiased - slope), slope), end}};
}

static int64_t shortened(int64_t end) {
  return end - (end + 7) / 8;
}

static bool outlasts_transient(const struct sxl_oscillation *oscillation, int64_t end) {
  return oscillation->is_lost || end == oscillation->turns ||
         (double)end * oscillation->synchrotron_tune >= TRANSIENT_PERIODS ||
         oscillation->at[end - 1].action >= BLOWN_UP_ACTION;
}

/* The range with the greatest gain is the longest, unless the growth saturates. Then it reaches
 * into the saturation, and a shorter one is straighter. */
static struct sxl_growth_fit fit_within(const struct sxl_oscillation *oscillation,
                                        enum measure measure, int64_t turns) {
  struct trial best = {0};
  for (int64_t end = turns; end >= FEWEST_TURNS; end = shortened(end)) {
    const struct trial trial = outlasts_transient(oscillation, end)
                                   ? try_range(oscillation, measure, end)
                                   : (struct trial){0};
    best = trial.gain > best.gain ? trial : best;
  }
  struct sxl_growth_fit fit = best.fit;
  const bool saturates = best.fit.end < shortened(turns);
  for (int64_t end = shortened(best.fit.end);
       saturates && end >= FEWEST_TURNS && 2 * end > best.fit.end; end = shortened(end)) {
    const struct sxl_growth_fit earlier = try_range(oscillation, measure, end).fit;
    fit = earlier.end > 0 && earlier.error * fit.rate < fit.error * earlier.rate ? earlier : fit;
  }
  return fit;
}

struct sxl_growth_fit sxl_fit_growth(const struct sxl_oscillation *oscillation) {
  struct sxl_growth_fit fit = {0};
  for (enum measure measure = BY_POWER; fit.end == 0 && measure < MEASURES; ++measure) {
    fit = fit_within(oscillation, measure, oscillation->clean_turns);
    if (fit.end == 0 && oscillation->clean_turns < oscillation->turns) {
      fit = fit_within(oscillation, measure, oscillation->turns);
    }
  }
  return fit;
}

double sxl_least_growth_rate(int64_t turns) {
  return sxl_log(LEAST_GAIN) / (0.5 * (double)turns);
}

/* ---- Frequencies ---------------------------------------------------------------------------- */

/* The turns [begin, end), divided by a growth, and the tune of a spectrum's first line. */
struct transform {
  int64_t begin, end;
  double rate, first_tune;
};

static double step_of_lines(const struct sxl_oscillation *oscillation) {
  return oscillation->synchrotron_tune / SPECTRUM_STEPS;
}

/* Adds the squared transform of one signal, by Horner's scheme. */
static void add_power(const struct sxl_oscillation *oscillation, int signal,
                      struct transform transform, double *powers) {
  double cosines[SPECTRUM_LINES];
  double sines[SPECTRUM_LINES];
  double re[SPECTRUM_LINES] = {0.0};
  double im[SPECTRUM_LINES] = {0.0};
  for (int line = 0; line < SPECTRUM_LINES; ++line) {
    const struct phasor phasor =
        sxl_phasor_of_cycles(transform.first_tune + line * step_of_lines(oscillation));
    cosines[line] = phasor.cos;
    sines[line] = phasor.sin;
  }
  const int64_t count = transform.end - transform.begin;
  for (int64_t i = 0; i < count; ++i) {
    const struct sxl_oscillation_turn *turn = &oscillation->at[transform.begin + i];
    const double weight = hann_window(i, count) * sxl_exp(-transform.rate * (double)i);
    const double new_re = weight * turn->re[signal];
    const double new_im = weight * turn->im[signal];
    for (int line = 0; line < SPECTRUM_LINES; ++line) {
      const double turned = re[line] * cosines[line] - im[line] * sines[line];
      im[line] = re[line] * sines[line] + im[line] * cosines[line] + new_im;
      re[line] = turned + new_re;
    }
  }
  for (int line = 0; line < SPECTRUM_LINES; ++line) {
    powers[line] += re[line] * re[line] + im[line] * im[line];
  }
}

/* Returns the strongest line. */
static int find_powers(const struct sxl_oscillation *oscillation, struct transform transform,
                       double *powers) {
  const double earliest = (double)transform.end - SPECTRUM_PERIODS / oscillation->synchrotron_tune;
  transform.begin = (int64_t)fmax((double)transform.begin, earliest);
  for (int line = 0; line < SPECTRUM_LINES; ++line) {
    powers[line] = 0.0;
  }
  for (int signal = 0; signal < OSCILLATION_SIGNALS; ++signal) {
    add_power(oscillation, signal, transform, powers);
  }
  int peak = 0;
  for (int line = 1; line < SPECTRUM_LINES; ++line) {
    peak = powers[line] > powers[peak] ? line : peak;
  }
  return peak;
}

/* Dividing by the growth keeps the growing mode's line narrow. */
void sxl_find_mode_spectrum(const struct sxl_oscillation *oscillation, struct sxl_growth_fit fit,
                            double *spectrum) {
  const struct transform transform = {
      fit.end / 4, fit.end > 0 ? fit.end : oscillation->turns, fit.rate,
      oscillation->tune + SPECTRUM_FIRST * oscillation->synchrotron_tune};
  const double greatest = spectrum[find_powers(oscillation, transform, spectrum)];
  const bool is_known = transform.end >= FEWEST_TURNS && greatest > 0.0;
  for (int line = 0; line < SPECTRUM_LINES; ++line) {
    spectrum[line] = is_known ? sqrt(spectrum[line] / greatest) : NAN;
  }
}

/* The tune of all modes together, weighted by their power, from the phase between turns. */
static double mean_tune(const struct sxl_oscillation *oscillation, int64_t begin, int64_t end) {
  double re = 0.0;
  double im = 0.0;
  for (int64_t turn = begin; turn < end; ++turn) {
    const struct sxl_oscillation_turn *now = &oscillation->at[turn];
    const struct sxl_oscillation_turn *last = now - 1;
    for (int i = 0; i < OSCILLATION_SIGNALS; ++i) {
      re += now->re[i] * last->re[i] + now->im[i] * last->im[i];
      im += now->im[i] * last->re[i] - now->re[i] * last->im[i];
    }
  }
  return sxl_atan2(im, re) / TWO_PI;
}

/* The mean finds a mode however far it has moved. But the modes m and -m often grow alike, so the
 * strongest line about the mean decides, with a parabola through its neighbours. */
double sxl_growing_tune_shift(const struct sxl_oscillation *oscillation,
                              struct sxl_growth_fit fit) {
  const double step = step_of_lines(oscillation);
  const double first =
      mean_tune(oscillation, fit.end / 2, fit.end) - 0.5 * (SPECTRUM_LINES - 1) * step;
  double powers[SPECTRUM_LINES];
  const int peak =
      find_powers(oscillation, (struct transform){fit.end / 2, fit.end, 0.0, first}, powers);
  double line = peak;
  if (peak > 0 && peak < SPECTRUM_LINES - 1) {
    const double below = sqrt(powers[peak]) - sqrt(powers[peak - 1]);
    const double above = sqrt(powers[peak]) - sqrt(powers[peak + 1]);
    line += below + above > 0.0 ? 0.5 * (below - above) / (below + above) : 0.0;
  }
  const double shift = first + line * step - oscillation->tune;
  return shift - rint(shift);
}
