/* An attribute in which all operands are linear needs two trials. For any other, the operands are
 * interpolated at Chebyshev's points. Coefficients at the level of rounding are dropped, so an
 * operand that is a polynomial comes out as one. */
#include "derivatives/fitting.h"

#include "base/memory.h"
#include "kernels/math/maths.h"

enum { POINTS = 16, IDLE_COEFFICIENTS = 3, MOST_NARROWINGS = 24 };

/* As parts of an operand's greatest size: what rounding usually leaves, and the most that it may.
 */
#define ROUNDING 0x1p-50
#define MOST_ROUNDING 0x1p-45

/* Lengths, cosines and kicks are of the order of 1 at most, and leave at most this if they
 * cancel, or come from an iteration. */
#define CANCELLED_ROUNDING 0x1p-42

/* Trials stay at least this part of a value apart, or their differences would be rounding. */
#define LEAST_RADIUS 0x1p-16

static uint64_t bit(int number) {
  return (uint64_t)1 << number;
}

void sxl_fit_free(struct sxl_fit *fit) {
  free(fit->operands);
  free(fit->nodes);
  free(fit->samples);
}

static double chebyshev_point(int index) {
  return sxl_phasor_of_cycles((2 * index + 1) / (4.0 * POINTS)).cos;
}

/* Gives the Chebyshev coefficients of samples that lie `stride` apart, and returns their size. */
static double transform(const double *samples, int64_t stride, const double *points,
                        double *coefficients) {
  double size = 0.0;
  for (int k = 0; k < POINTS; ++k) {
    coefficients[k] = 0.0;
    size = fmax(size, fabs(samples[k * stride]));
  }
  for (int i = 0; i < POINTS; ++i) {
    const double sample = (samples[i * stride] - samples[POINTS / 2 * stride]) * (2.0 / POINTS);
    for (int k = 1; k < POINTS; ++k) {
      /* cos((2 i + 1) k pi / (2 POINTS)), from the first half of the circle. */
      const int turn = (2 * i + 1) * k % (4 * POINTS);
      coefficients[k] += sample * points[turn > 2 * POINTS ? 4 * POINTS - turn : turn];
    }
  }
  return size;
}

enum { COSINES = 2 * POINTS + 1 };

static void fill_cosines(double cosines[COSINES]) {
  for (int i = 0; i < COSINES; ++i) {
    cosines[i] = sxl_phasor_of_cycles(i / (4.0 * POINTS)).cos;
  }
}

static int32_t sample(struct sxl_fit *fit, double *values, bool *fits) {
  SXL_TRY(sxl_run_trial(fit->trials, fits));
  for (int64_t i = 0; *fits && i < fit->count; ++i) {
    values[i] = fit->trials->out.words[fit->operands[i].word].number;
  }
  return SXL_OK;
}

/* Samples at these parts of a number's radius, and notes which operands follow it. The other
 * numbers are typical, so that none hides a dependence by being 0. */
static int32_t scan(struct sxl_fit *fit, int which, const double *parts, int count, bool *fits) {
  struct sxl_trials *trials = fit->trials;
  for (int i = 0; i < trials->number_count; ++i) {
    trials->numbers[i].trial = trials->numbers[i].typical;
  }
  struct sxl_trial_number *number = &trials->numbers[which];
  *fits = true;
  for (int point = 0; *fits && point < count; ++point) {
    double *values = &fit->samples[point * fit->count];
    number->trial = number->present + parts[point] * number->radius;
    SXL_TRY(sample(fit, values, fits));
    for (int64_t i = 0; *fits && i < fit->count; ++i) {
      const double typical = trials->typical[fit->operands[i].word].number;
      fit->operands[i].follows |= values[i] != typical ? bit(which) : 0;
    }
  }
  return SXL_OK;
}

static int32_t test_linearity(struct sxl_fit *fit, int which, bool *is_linear) {
  static const double parts[] = {1.0, -0.625};
  const struct sxl_trial_number *number = &fit->trials->numbers[which];
  SXL_TRY(scan(fit, which, parts, 2, is_linear));
  const double part =
      ((number->typical - number->present) / number->radius - parts[1]) / (parts[0] - parts[1]);
  for (int64_t i = 0; *is_linear && i < fit->count; ++i) {
    const double high = fit->samples[i];
    const double low = fit->samples[fit->count + i];
    const double typical = fit->trials->typical[fit->operands[i].word].number;
    *is_linear = (typical == high && typical == low) ||
                 fabs(low + part * (high - low) - typical) <=
                     number->noise + 2.0 * ROUNDING * fmax(fabs(high), fabs(low));
  }
  fit->curved = *is_linear ? fit->curved & ~bit(which) : fit->curved | bit(which);
  return SXL_OK;
}

/* Gives the greatest of the last coefficients that is more than an operand's own rounding: 0 if
 * there is none, and infinity if the ops change. */
static int32_t find_rest(struct sxl_fit *fit, int which, double *rest) {
  double cosines[COSINES];
  double parts[POINTS];
  fill_cosines(cosines);
  for (int i = 0; i < POINTS; ++i) {
    parts[i] = chebyshev_point(i);
  }
  bool fits = false;
  SXL_TRY(scan(fit, which, parts, POINTS, &fits));
  *rest = fits ? 0.0 : INFINITY;
  for (int64_t i = 0; fits && i < fit->count; ++i) {
    double coefficients[POINTS];
    const double size = transform(&fit->samples[i], fit->count, cosines, coefficients);
    for (int k = POINTS - IDLE_COEFFICIENTS; k < POINTS; ++k) {
      if (!(fabs(coefficients[k]) <= MOST_ROUNDING * size)) {
        *rest = isnan(coefficients[k]) ? INFINITY : fmax(*rest, fabs(coefficients[k]));
      }
    }
  }
  return SXL_OK;
}

int32_t sxl_fit_begin(struct sxl_fit *fit, struct sxl_trials *trials, bool *is_linear) {
  fit->trials = trials;
  SXL_NEW(fit->operands, trials->count);
  SXL_NEW(fit->nodes, trials->count);
  for (int64_t word = 0; word < trials->count; ++word) {
    const union sxl_word present = trials->present[word];
    const union sxl_word typical = trials->typical[word];
    fit->nodes[word] = SXL_NONE;
    if (present.integer != typical.integer && present.number != typical.number) {
      fit->operands[fit->count++].word = word;
    }
  }
  SXL_NEW(fit->samples, POINTS * fit->count);
  for (int i = 0; fit->count > 0 && i < trials->number_count; ++i) {
    SXL_TRY(test_linearity(fit, i, is_linear));
  }
  *is_linear = fit->curved == 0;
  return SXL_OK;
}

static int32_t find_radius(struct sxl_fit *fit, int which) {
  struct sxl_trial_number *number = &fit->trials->numbers[which];
  bool found = false;
  SXL_TRY(test_linearity(fit, which, &found));
  const double scale = fabs(number->present);
  const double least = LEAST_RADIUS * (scale > 0x1p-40 * number->radius ? scale : number->radius);
  double last_rest = INFINITY;
  for (int narrowings = 0; !found; ++narrowings) {
    if (narrowings == MOST_NARROWINGS || number->radius < least) {
      return sxl_refuse_derivative(number->varied, "does not act smoothly at its present value");
    }
    double rest = 0.0;
    SXL_TRY(find_rest(fit, which, &rest));
    /* An operand whose terms cancel keeps their rounding. Unlike a true remainder, that does not
     * fall with the radius, and narrowing would only magnify it. */
    const bool is_rounding = last_rest <= CANCELLED_ROUNDING && rest > 0.3 * last_rest;
    found = rest == 0.0 || is_rounding;
    number->radius *= is_rounding ? 4.0 : found ? 1.0 : 0.25;
    last_rest = rest;
  }
  return SXL_OK;
}

int32_t sxl_fit_find_radii(struct sxl_fit *fit) {
  for (int i = 0; i < fit->trials->number_count; ++i) {
    SXL_TRY(fit->curved & bit(i) ? find_radius(fit, i) : SXL_OK);
  }
  return SXL_OK;
}

/* ---- Taylor coefficients -------------------------------------------------------------------- */

/* The terms that have each of a set of numbers for a factor, and no other. */
struct terms {
  int count;
  int numbers[SXL_MOST_VARIED];
  uint64_t set;
  int order;
  int32_t changes[SXL_MOST_VARIED]; /* For each of the trials' numbers, the node of its change. */
  struct sxl_step_tape *tape;
};

/* The highest power that one factor may have. */
static int powers_of(const struct sxl_fit *fit, const struct terms *terms, int factor) {
  const int most = terms->order - (terms->count - 1);
  return !(fit->curved & bit(terms->numbers[factor])) ? 1 : most < POINTS ? most : POINTS - 1;
}

/* The number of coefficients in the factors from this one on, for all operands. */
static int64_t width_from(const struct sxl_fit *fit, const struct terms *terms, int factor) {
  int64_t width = fit->count;
  for (; factor < terms->count && width < INT32_MAX; ++factor) {
    width *= powers_of(fit, terms, factor);
  }
  return width;
}

/* Gives the Taylor coefficients from the first to `powers`, `stride` apart like the samples. */
static void expand_samples(const double *samples, int64_t stride, const double *cosines,
                           double radius, int powers, double *taylor) {
  double coefficients[POINTS];
  const double size = transform(samples, stride, cosines, coefficients);
  int degree = POINTS - 1;
  while (degree > 0 && fabs(coefficients[degree]) <= ROUNDING * size) {
    --degree;
  }
  double scale = 0.5; /* Chebyshev's polynomial n begins with 2^(n - 1) t^n. */
  for (int power = 1; power <= powers; ++power) {
    scale *= 2.0 / radius;
    double sum = 0.0;
    double weight = 1.0;
    for (int n = power; n <= degree; n += 2) {
      const int pairs = (n - power) / 2;
      sum += weight * coefficients[n];
      weight *= -(n + 2.0) * (power + pairs) / (n * (pairs + 1.0));
    }
    taylor[(power - 1) * stride] = scale * sum;
  }
}

static int32_t find_coefficients(struct sxl_fit *fit, const struct terms *terms, int factor,
                                 double *found);

static int32_t sample_factor(struct sxl_fit *fit, const struct terms *terms, int factor,
                             double *samples, double *found) {
  struct sxl_trial_number *number = &fit->trials->numbers[terms->numbers[factor]];
  const int64_t width = width_from(fit, terms, factor + 1);
  const bool is_curved = fit->curved & bit(terms->numbers[factor]);
  for (int point = 0; point < (is_curved ? POINTS : 2); ++point) {
    number->trial = number->present + number->radius * (is_curved ? chebyshev_point(point) : point);
    SXL_TRY(find_coefficients(fit, terms, factor + 1, &samples[point * width]));
  }
  const double step = number->trial - number->present;
  number->trial = number->present;
  double cosines[COSINES];
  if (is_curved) {
    fill_cosines(cosines);
  }
  for (int64_t i = 0; i < width; ++i) {
    if (is_curved) {
      expand_samples(&samples[i], width, cosines, number->radius, powers_of(fit, terms, factor),
                     &found[i]);
    } else {
      found[i] = (samples[width + i] - samples[i]) / step;
    }
  }
  return SXL_OK;
}

/* The result is indexed by the power of each factor from this one on, and then by the operand. */
static int32_t find_coefficients(struct sxl_fit *fit, const struct terms *terms, int factor,
                                 double *found) {
  if (factor == terms->count) {
    bool fits = false;
    SXL_TRY(sample(fit, found, &fits));
    return fits ? SXL_OK
                : sxl_refuse_derivative(fit->trials->numbers[terms->numbers[0]].varied,
                                        "changes the kind of map near its present value");
  }
  double *samples = NULL;
  SXL_NEW(samples, POINTS * width_from(fit, terms, factor + 1));
  const int32_t status = sample_factor(fit, terms, factor, samples, found);
  free(samples);
  return status;
}

/* Returns the node of the monomial with this index, or SXL_NONE if its degree is too high. */
static int32_t record_monomial(const struct sxl_fit *fit, const struct terms *terms,
                               int64_t index) {
  int32_t node = SXL_NONE;
  int degree = 0;
  for (int factor = terms->count - 1; factor >= 0; --factor) {
    const int powers = powers_of(fit, terms, factor);
    const int32_t change = terms->changes[terms->numbers[factor]];
    for (int64_t left = index % powers; left >= 0; --left, ++degree) {
      node = node == SXL_NONE
                 ? change
                 : sxl_add_node(terms->tape, NODE_PRODUCT, 0.0, node, change, SXL_NONE);
    }
    index /= powers;
  }
  return degree <= terms->order ? node : SXL_NONE;
}

static void record_coefficients(struct sxl_fit *fit, const struct terms *terms,
                                const double *found) {
  struct sxl_step_tape *tape = terms->tape;
  for (int64_t index = 0; index * fit->count < width_from(fit, terms, 0);
       ++index, found += fit->count) {
    const int32_t monomial = record_monomial(fit, terms, index);
    for (int64_t i = 0; monomial != SXL_NONE && i < fit->count; ++i) {
      if ((fit->operands[i].follows & terms->set) == terms->set &&
          fabs(found[i]) >= SXL_NEGLIGIBLE) {
        const double value = fit->trials->present[fit->operands[i].word].number;
        int32_t *node = &fit->nodes[fit->operands[i].word];
        *node = sxl_add_sum(tape, value, found[i], monomial, 1.0, *node);
      }
    }
  }
}

static int32_t record_terms(struct sxl_fit *fit, const struct terms *terms) {
  double *found = NULL;
  SXL_NEW(found, width_from(fit, terms, 0));
  const int32_t status = find_coefficients(fit, terms, 0, found);
  if (status == SXL_OK) {
    record_coefficients(fit, terms, found);
  }
  free(found);
  return status;
}

static bool is_followed(const struct sxl_fit *fit, uint64_t set) {
  bool found = false;
  for (int64_t i = 0; !found && i < fit->count; ++i) {
    found = (fit->operands[i].follows & set) == set;
  }
  return found;
}

/* Visits each set that adds numbers from `first` on, and that some operand depends on wholly. */
static int32_t record_sets(struct sxl_fit *fit, struct terms *terms, int first) {
  for (int next = first; terms->count < terms->order && next < fit->trials->number_count; ++next) {
    if (is_followed(fit, terms->set | bit(next))) {
      terms->numbers[terms->count++] = next;
      terms->set ^= bit(next);
      SXL_TRY(record_terms(fit, terms));
      SXL_TRY(record_sets(fit, terms, next + 1));
      terms->set ^= bit(next);
      --terms->count;
    }
  }
  return SXL_OK;
}

int32_t sxl_fit_record(struct sxl_fit *fit, int order, struct sxl_step_tape *tape) {
  struct terms terms = {.order = order, .tape = tape};
  for (int i = 0; i < fit->trials->number_count; ++i) {
    struct sxl_trial_number *number = &fit->trials->numbers[i];
    terms.changes[i] = sxl_add_sum(tape, 0.0, 1.0, number->input, 0.0, SXL_NONE);
    number->trial = number->present;
  }
  return record_sets(fit, &terms, 0);
}

int32_t sxl_fit_differentiate(struct sxl_fit *fit, const double *rates, double *slopes) {
  struct sxl_trials *trials = fit->trials;
  for (int i = 0; i < trials->number_count; ++i) {
    trials->numbers[i].trial = trials->numbers[i].present;
  }
  double *found = fit->samples;
  for (int which = 0; which < trials->number_count; ++which) {
    const struct terms terms = {.count = 1, .numbers = {which}, .set = bit(which), .order = 1};
    SXL_TRY(is_followed(fit, terms.set) ? find_coefficients(fit, &terms, 0, found) : SXL_OK);
    const double rate = rates[trials->numbers[which].input - SXL_PHASE_SPACE];
    for (int64_t i = 0; i < fit->count; ++i) {
      if ((fit->operands[i].follows & terms.set) && fabs(found[i]) >= SXL_NEGLIGIBLE) {
        slopes[fit->operands[i].word] += rate * found[i];
      }
    }
  }
  return SXL_OK;
}
