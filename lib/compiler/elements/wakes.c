/* Wakes, beam loading and dampers: their bunches, their slices, and how far back they remember. */
#include "base/options.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/rf_systems.h"
#include "compiler/elements/wake_terms.h"
#include "kernels/math/maths.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"

#include <stdlib.h>

/* Slices that follow a Gaussian bunch are then under sigma / 14 long, or sigma / 7 in a train. */
enum { BUNCH_SLICES = 256, TRAIN_SLICES = 128, MOST_CELLS = 1 << 26 };

/* A curve that lasts longer fades out. The growth rate of a wall's coupled-bunch mode is then right
 * to 2%, for a tune that is 0.1 or more from an integer. */
enum { USUAL_TURNS = 33 };

/* A resonator that has decayed by this many e-folds is forgotten. */
#define FORGOTTEN 46.0

/* A wave that is further than this part from a cavity's resonance belongs to another cavity. */
#define MOST_DETUNING 0.05

/* The most products of lags and frequencies for the kernels of impedances: about a minute. */
#define MOST_INTEGRATIONS 2e9

/* ---- Bunches -------------------------------------------------------------------------------- */

static double reference_speed(const struct sxl_emitter *out) {
  const double p0c = out->line->reference.p0c;
  const double mass = sxl_kinematic_mass(out->line);
  return SPEED_OF_LIGHT * (p0c > 0.0 ? p0c / sqrt(p0c * p0c + mass * mass) : 1.0);
}

static int32_t common_divisor(int32_t a, int32_t b) {
  while (b != 0) {
    const int32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static int32_t find_slots(const struct sxl_element *element, struct sxl_wake *wake) {
  const struct sxl_array filled = sxl_array(element, ATTR_WAKE_SLOTS);
  SXL_TRY(sxl_check_filled_slots(element));
  wake->slots = wake->bunches = wake->slot_step = 1;
  if (wake->spacing == 0.0) {
    SXL_CHECK(filled.count == 0 || filled.values[filled.count - 1] == 0.0, SXL_ERROR_ARGUMENT,
              "filled_slots needs bunch_spacing_zeta");
    return SXL_OK;
  }
  if (filled.count == 0) {
    const double slots = floor(wake->circumference / wake->spacing + 0.05);
    SXL_CHECK(slots >= 1.0 && slots <= SXL_MOST_SLOTS, SXL_ERROR_ARGUMENT,
              "without filled_slots the whole ring is filled, but a circumference of %g m has %g "
              "slots of %g m",
              wake->circumference, slots, wake->spacing);
    wake->slots = wake->bunches = (int32_t)slots;
    return SXL_OK;
  }
  wake->bunches = (int32_t)filled.count;
  wake->first_slot = (int32_t)filled.values[0];
  wake->slots = (int32_t)filled.values[filled.count - 1] + 1;
  wake->has_gaps = wake->slots > wake->bunches;
  int32_t step = 0;
  for (int64_t i = 1; i < filled.count; ++i) {
    step = common_divisor((int32_t)filled.values[i] - wake->first_slot, step);
  }
  wake->slot_step = step > 0 ? step : 1;
  return SXL_OK;
}

static int32_t find_bunches(const struct sxl_emitter *out, const struct sxl_element *element,
                            struct sxl_wake *wake) {
  const struct sxl_array range = sxl_array(element, ATTR_WAKE_RANGE);
  const double circumference = sxl_number(element, ATTR_WAKE_CIRCUMFERENCE);
  wake->circumference = circumference > 0.0 ? circumference : fmax(out->circumference, 0.0);
  wake->spacing = sxl_number(element, ATTR_BUNCH_SPACING_ZETA);
  wake->most_outside = sxl_number(element, ATTR_MAX_OUTSIDE);
  wake->is_interleaved = sxl_number(element, ATTR_INTERLEAVED) != 0.0;
  wake->needs_weights = sxl_number(element, ATTR_NEEDS_WEIGHTS) != 0.0;
  /* Slices that follow the beam would be stretched over all that its bunches are out of step. */
  const double bucket = sxl_find_rf_systems(out->line).longest;
  double rounded = 0.0;
  if (wake->spacing > 0.0 && range.count == 0 && !wake->is_interleaved &&
      sxl_round_to_buckets(wake->spacing, bucket, &rounded)) {
    wake->spacing = rounded;
  }
  /* The fitting of slices counts the RF buckets that a bunch spans. */
  if (!wake->is_loading && bucket > 0.0) {
    wake->rf_frequency = reference_speed(out) / bucket;
  }
  wake->low = -INFINITY;
  wake->high = INFINITY;
  wake->edge = -0.5 * wake->spacing;
  if (range.count > 0) {
    SXL_CHECK(range.count == 2 && range.values[1] - range.values[0] >= 1e-15 &&
                  range.values[1] - range.values[0] <= 1e15,
              SXL_ERROR_ARGUMENT, "zeta_range must give a lower end, and then a higher one");
    wake->edge = wake->low = range.values[0];
    wake->high = range.values[1];
    SXL_CHECK(wake->spacing == 0.0 || wake->high - wake->low <= wake->spacing * (1.0 + 1e-9),
              SXL_ERROR_ARGUMENT, "zeta_range spans %g m, which is more than bunch_spacing_zeta",
              wake->high - wake->low);
  }
  return find_slots(element, wake);
}

/* ---- Slices --------------------------------------------------------------------------------- */

/* Samples converge for a wall only as the root of the slices' length, if at all. */
static bool can_be_sampled(const struct sxl_wake_terms *terms, double slice_time) {
  bool can = true;
  for (int64_t i = 0; i < terms->count; ++i) {
    const struct sxl_wake_term *term = &terms->items[i];
    can &= term->shape == CURVE_TABLE ||
           (term->shape == SXL_NONE && term->frequency * slice_time < 0.5);
  }
  return can;
}

static int32_t find_slices(const struct sxl_element *element, const struct sxl_wake_terms *terms,
                           double speed, struct sxl_wake *wake) {
  const int32_t given = (int32_t)sxl_number(element, ATTR_WAKE_SLICES);
  const int method = sxl_choice(element, ATTR_WAKE_METHOD);
  wake->slices = given > 0 ? given : wake->bunches > 1 ? TRAIN_SLICES : BUNCH_SLICES;
  wake->slicing = given > 0 && isfinite(wake->low) ? SLICES_GIVEN : SLICES_FITTED;
  wake->is_smooth = method != WAKE_METHOD_ADAPTIVE
                        ? method == WAKE_METHOD_INTEGRATED
                        : wake->slicing == SLICES_FITTED ||
                              !can_be_sampled(terms, (wake->high - wake->low) / (given * speed));
  SXL_CHECK((int64_t)wake->slices * wake->bunches <= MOST_CELLS, SXL_ERROR_UNSUPPORTED,
            "%d bunches of %d slices are more than %d slices in all", wake->bunches, wake->slices,
            MOST_CELLS);
  return SXL_OK;
}

/* ---- Memory --------------------------------------------------------------------------------- */

static double end_of(const struct sxl_wake_term *term) {
  return term->unit * term->abscissae.values[term->abscissae.count - 1];
}

static double magnitude_at(const struct sxl_wake_term *term, int64_t point) {
  return fabs(sxl_entry(term->values, point)) + fabs(sxl_entry(term->imaginary, point));
}

static double peak_of(const struct sxl_wake_term *term) {
  double peak = 0.0;
  for (int64_t i = 0; i < term->abscissae.count; ++i) {
    peak = fmax(peak, magnitude_at(term, i));
  }
  return peak;
}

/* Whether an impedance changes from one harmonic of the revolution to the next. */
static bool is_narrow(const struct sxl_wake_term *term, double revolution) {
  const double peak = peak_of(term);
  for (int64_t i = 1; i < term->abscissae.count; ++i) {
    const double change = fabs(sxl_entry(term->values, i) - sxl_entry(term->values, i - 1)) +
                          fabs(sxl_entry(term->imaginary, i) - sxl_entry(term->imaginary, i - 1));
    const double step = term->abscissae.values[i] - term->abscissae.values[i - 1];
    if (change * revolution > 0.02 * peak * step) {
      return true;
    }
  }
  return false;
}

/* The earlier turns from which a term is felt. The last bunch of a train is just ahead of the next
 * turn's first. */
static double turns_reached(const struct sxl_wake_term *term, double period, bool is_train) {
  if (term->shape == CURVE_TABLE) {
    return floor(end_of(term) / period) + is_train;
  }
  if (term->shape == CURVE_SPECTRUM) {
    return is_narrow(term, 1.0 / period) ? (double)INFINITY : is_train;
  }
  if (term->shape != SXL_NONE) {
    return INFINITY;
  }
  const double alpha = 0.5 / term->q;
  const double slowest = alpha <= 1.0 ? alpha : 1.0 / (alpha + sqrt(alpha * alpha - 1.0));
  return is_train || slowest * TWO_PI * term->frequency * 0.5 * period < FORGOTTEN ? INFINITY : 0.0;
}

static void choose_memory(const struct sxl_wake_terms *terms, double speed, struct sxl_wake *wake) {
  double earlier = 0.0;
  for (int64_t i = 0; i < terms->count; ++i) {
    const double reached =
        turns_reached(&terms->items[i], wake->circumference / speed, wake->bunches > 1);
    if (terms->items[i].shape != SXL_NONE) {
      earlier = fmax(earlier, reached);
    } else if (reached > 0.0) {
      wake->phasor_turns = 0;
    }
  }
  wake->turns = earlier < USUAL_TURNS ? (int32_t)earlier + 1 : USUAL_TURNS;
  wake->taper_length = earlier < USUAL_TURNS ? 0.0 : (USUAL_TURNS - 1) * wake->circumference;
}

static bool is_ring(const struct sxl_emitter *out, const struct sxl_element *element) {
  return sxl_number(element, ATTR_WAKE_CIRCUMFERENCE) > 0.0 ||
         (out->circumference > 0.0 && sxl_is_ring(out->line));
}

static int32_t find_memory(const struct sxl_emitter *out, const struct sxl_element *element,
                           const struct sxl_wake_terms *terms, struct sxl_wake *wake) {
  const double speed = reference_speed(out);
  const int32_t asked = (int32_t)sxl_number(element, ATTR_WAKE_TURNS);
  const double train = (wake->slots - 1 - wake->first_slot) * wake->spacing +
                       (isfinite(wake->low) ? wake->high - wake->low : 0.0);
  const bool fits = wake->circumference > 0.0 && train <= wake->circumference * (1.0 + 1e-9);
  wake->turns = wake->phasor_turns = 1;
  /* A train may be longer than a transfer line, but not than a ring. */
  const bool needs_ring = asked > 1 || wake->is_loading ||
                          (asked == 0 && wake->bunches > 1 && !fits && is_ring(out, element));
  SXL_CHECK(fits || !needs_ring, SXL_ERROR_ARGUMENT,
            "it remembers earlier turns, but its slices span %g m of a circumference of %g m; the "
            "attribute circumference takes the place of the line's length",
            train, wake->circumference);
  if (wake->is_loading) {
    wake->phasor_turns = 0;
  } else if (asked == 0 && fits) {
    choose_memory(terms, speed, wake);
  } else if (asked > 1) {
    wake->turns = wake->curves > 0 ? asked : 1;
    wake->phasor_turns = wake->resonators > 0 ? asked : 1;
  }
  /* A bunch may be longer than a line that is no ring, or than any line with num_turns=1. */
  if (wake->turns == 1 && wake->phasor_turns == 1 && (asked == 1 || !is_ring(out, element))) {
    wake->circumference = 0.0;
  }
  for (int64_t i = 0; asked > 1 && i < terms->count; ++i) {
    const double needed = (asked - 1) * wake->circumference / speed;
    SXL_CHECK(terms->items[i].shape != CURVE_TABLE || end_of(&terms->items[i]) >= needed,
              SXL_ERROR_ARGUMENT,
              "the table is too short for num_turns=%d: it ends at %g s, but must reach %g s",
              asked, end_of(&terms->items[i]), needed);
  }
  return SXL_OK;
}

/* A table may end only where the impedance has fallen, or where the bunch's spectrum has. Slices
 * span about ten sigma, so five periods in them give omega sigma = 3. */
static int32_t check_spectra(const struct sxl_wake_terms *terms, struct sxl_wake *wake) {
  const int32_t steps = (wake->slots - 1 - wake->first_slot) / wake->slot_step;
  const double lags = (2.0 * steps + 1.0) * (2.0 * wake->slices - 1.0) * wake->turns;
  double integrations = 0.0;
  for (int64_t i = 0; i < terms->count; ++i) {
    const struct sxl_wake_term *term = &terms->items[i];
    if (term->shape == CURVE_SPECTRUM) {
      integrations += lags * ((double)term->abscissae.count + 64.0);
      if (magnitude_at(term, term->abscissae.count - 1) > 0.1 * peak_of(term)) {
        wake->least_window = 5.0 / end_of(term);
      }
    }
  }
  SXL_CHECK(integrations <= MOST_INTEGRATIONS, SXL_ERROR_UNSUPPORTED,
            "its wake would take %.3g products of a frequency and a distance, but the limit is %g; "
            "give fewer frequencies, slices or turns, or use resonators or a wake table",
            integrations, MOST_INTEGRATIONS);
  return SXL_OK;
}

/* ---- The elements --------------------------------------------------------------------------- */

static int32_t emit(struct sxl_emitter *out, const struct sxl_element *element,
                    struct sxl_wake *wake) {
  double table = 0.0;
  SXL_TRY(sxl_hold_table(out->tables, element, &sxl_wake_format, &table));
  wake->table = (int64_t)table;
  sxl_emit_collective(out, (struct sxl_collective){.kind = COLLECTIVE_WAKE, .wake = *wake});
  return SXL_OK;
}

struct nearest_wave {
  double resonance, frequency, distance;
};

static void keep_nearest(void *context, int64_t place, const struct sxl_ring_wave *wave) {
  (void)place;
  struct nearest_wave *found = context;
  const double distance = fabs(wave->frequency - found->resonance);
  if (distance < found->distance) {
    *found = (struct nearest_wave){found->resonance, wave->frequency, distance};
  }
}

/* In a large ring, a cavity is detuned by several harmonics of the revolution. */
static double frequency_of_generator(const sxl_elements *line, double resonance) {
  struct nearest_wave found = {resonance, resonance, MOST_DETUNING * resonance};
  sxl_visit_waves(line, keep_nearest, &found);
  return found.frequency;
}

static int32_t find_loading(const sxl_elements *line, const struct sxl_element *element,
                            struct sxl_wake *wake) {
  const double frequency = sxl_number(element, ATTR_LOADING_FREQUENCY);
  const double resonance = sxl_number(element, ATTR_WAKE_F_R);
  SXL_TRY(sxl_check_range("a cavity's q", sxl_number(element, ATTR_WAKE_Q), 1.0, 1e60, false));
  wake->is_loading = 1;
  wake->is_regulated = sxl_number(element, ATTR_LOADING_ACTIVE) != 0.0;
  wake->gain = sxl_number(element, ATTR_LOADING_GAIN);
  wake->rf_frequency = frequency > 0.0      ? frequency
                       : wake->is_regulated ? frequency_of_generator(line, resonance)
                                            : resonance;
  return SXL_OK;
}

static int32_t lower_terms(struct sxl_emitter *out, const struct sxl_element *element,
                           struct sxl_wake_terms *terms) {
  struct sxl_wake wake = {0};
  SXL_TRY(sxl_find_wake_terms(element, terms));
  sxl_count_wake_terms(terms, &wake);
  SXL_TRY(element->type->id == TYPE_BeamLoading && terms->count > 0
              ? find_loading(out->line, element, &wake)
              : SXL_OK);
  SXL_TRY(find_bunches(out, element, &wake));
  SXL_TRY(find_slices(element, terms, reference_speed(out), &wake));
  SXL_TRY(find_memory(out, element, terms, &wake));
  SXL_TRY(check_spectra(terms, &wake));
  if (terms->count == 0) {
    wake.slicing = SLICES_NONE;
    wake.slices = 1;
    wake.most_outside = 1.0;
  }
  return emit(out, element, &wake);
}

int32_t sxl_lower_wake(struct sxl_emitter *out, const struct sxl_element *element) {
  struct sxl_wake_terms terms = {0};
  const int32_t status = lower_terms(out, element, &terms);
  free(terms.items);
  return status;
}

/* With z = exp(i mu), the filter (1 - 1/z) (a + b/z) z^-delay must be 1. So it gives the present
 * momentum of a betatron oscillation, and nothing for a closed orbit. */
static int32_t find_taps(double tune, int32_t delay, const char *name, double *taps) {
  const struct phasor turn = sxl_phasor_of_cycles(tune);
  SXL_CHECK(
      fabs(turn.sin) > 0.01, SXL_ERROR_ARGUMENT,
      "with a delay, the damper needs the ring's tune as %s; it is %g, but must not be near a "
      "multiple of 1/2",
      name, tune);
  const struct phasor lead = sxl_phasor_of_cycles((delay + 0.5) * tune);
  const double scale = 0.5 / sxl_phasor_of_cycles(0.5 * tune).sin;
  const double b = scale * lead.cos / turn.sin;
  const double a = scale * lead.sin - b * turn.cos;
  taps[0] = a;
  taps[1] = b - a;
  taps[2] = -b;
  return SXL_OK;
}

int32_t sxl_lower_damper(struct sxl_emitter *out, const struct sxl_element *element) {
  static const struct {
    enum sxl_attribute_id gain, noise, reference, tune;
  } planes[] = {{ATTR_GAIN_X, ATTR_DAMPER_NOISE_X, ATTR_DAMPER_PX, ATTR_DAMPER_QX},
                {ATTR_GAIN_Y, ATTR_DAMPER_NOISE_Y, ATTR_DAMPER_PY, ATTR_DAMPER_QY}};
  struct sxl_wake damper = {.slicing = SLICES_NONE,
                            .slices = 1,
                            .sources = 3,
                            .source_fields = {FIELD_WEIGHT, FIELD_PX, FIELD_PY},
                            .outputs = 2,
                            .turns = 1,
                            .phasor_turns = 1,
                            .is_damper = 1,
                            .delay = (int32_t)sxl_number(element, ATTR_DAMPER_DELAY)};
  for (int output = 0; output < WAKE_OUTPUTS; ++output) {
    damper.output_columns[output] = output == WAKE_X ? 0 : output == WAKE_Y ? 1 : SXL_NONE;
  }
  for (int plane = 0; plane < 2; ++plane) {
    const double gain = sxl_number(element, planes[plane].gain);
    double taps[DAMPER_TAPS] = {1.0};
    if (damper.delay > 0 && gain != 0.0) {
      SXL_TRY(find_taps(sxl_number(element, planes[plane].tune), damper.delay,
                        sxl_attributes[planes[plane].tune].name, taps));
    }
    for (int tap = 0; tap < DAMPER_TAPS; ++tap) {
      damper.taps[plane][tap] = gain * taps[tap];
    }
    damper.noise[plane] = sxl_number(element, planes[plane].noise);
    damper.reference[plane] = sxl_number(element, planes[plane].reference);
  }
  SXL_TRY(find_bunches(out, element, &damper));
  return emit(out, element, &damper);
}
