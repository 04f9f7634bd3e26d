#include "lattice/signals.h"

#include "base/hash.h"
#include "kernels/math/random.h"
#include "kernels/math/turn_phase.h"

static int32_t check_count(const struct sxl_element *drive, enum sxl_attribute_id id,
                           enum sxl_attribute_id leader, bool may_be_empty) {
  const int64_t count = sxl_array(drive, id).count;
  const int64_t wanted = sxl_array(drive, leader).count;
  SXL_CHECK(count == wanted || (count == 0 && may_be_empty), SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but %s has %" PRId64, sxl_attributes[id].name, count,
            sxl_attributes[leader].name, wanted);
  return SXL_OK;
}

int32_t sxl_check_signal(const struct sxl_element *drive) {
  SXL_TRY(check_count(drive, ATTR_DRIVE_TURNS, ATTR_DRIVE_VALUES, true));
  SXL_TRY(check_count(drive, ATTR_DRIVE_TUNES, ATTR_DRIVE_AMPLITUDES, false));
  SXL_TRY(check_count(drive, ATTR_DRIVE_PHASES, ATTR_DRIVE_AMPLITUDES, true));
  const struct sxl_array turns = sxl_array(drive, ATTR_DRIVE_TURNS);
  for (int64_t i = 1; i < turns.count; ++i) {
    SXL_CHECK(turns.values[i] >= turns.values[i - 1], SXL_ERROR_ARGUMENT,
              "turns must not decrease, but %g follows %g", turns.values[i], turns.values[i - 1]);
  }
  return SXL_OK;
}

int64_t sxl_knot_before(struct sxl_array knots, double x) {
  int64_t low = 0;
  for (int64_t high = knots.count; high - low > 1;) {
    const int64_t middle = low + (high - low) / 2;
    if (knots.values[middle] <= x) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

static double table_on(const struct sxl_element *drive, int64_t turn) {
  const struct sxl_array values = sxl_array(drive, ATTR_DRIVE_VALUES);
  if (values.count == 0) {
    return 0.0;
  }
  const int64_t period = (int64_t)sxl_number(drive, ATTR_DRIVE_PERIOD);
  turn = period > 0 ? turn % period : turn;
  const struct sxl_array turns = sxl_array(drive, ATTR_DRIVE_TURNS);
  if (turns.count == 0) {
    return values.values[turn < values.count ? turn : values.count - 1];
  }
  const int64_t i = sxl_knot_before(turns, (double)turn);
  const double elapsed = (double)turn - turns.values[i];
  if (elapsed <= 0.0 || i == turns.count - 1) {
    return values.values[i];
  }
  return fma(elapsed / (turns.values[i + 1] - turns.values[i]),
             values.values[i + 1] - values.values[i], values.values[i]);
}

static double noise_on(const struct sxl_element *drive, int64_t turn) {
  const int64_t seed = (int64_t)sxl_number(drive, ATTR_DRIVE_SEED);
  const struct random_key random_key =
      random_key_of(seed, seed == 0 ? sxl_hash_text(SXL_EMPTY_HASH, drive->name) : 0, 0);
  const int64_t sample = turn / (int64_t)sxl_number(drive, ATTR_DRIVE_NOISE_TURNS);
  return gaussian_pair(random_block(random_key, sample, PLACE_OF_SIGNALS, 0)).first;
}

double sxl_signal_on(const struct sxl_element *drive, int64_t turn) {
  const struct sxl_array amplitudes = sxl_array(drive, ATTR_DRIVE_AMPLITUDES);
  const struct sxl_array tunes = sxl_array(drive, ATTR_DRIVE_TUNES);
  const struct sxl_array phases = sxl_array(drive, ATTR_DRIVE_PHASES);
  double sum = table_on(drive, turn);
  for (int64_t i = 0; i < amplitudes.count; ++i) {
    const double sine = sine_on_turn(tunes.values[i], (double)turn, sxl_entry(phases, i) / TWO_PI);
    sum = fma(amplitudes.values[i], sine, sum);
  }
  const double noise = sxl_number(drive, ATTR_DRIVE_NOISE);
  return noise != 0.0 ? fma(noise, noise_on(drive, turn), sum) : sum;
}

struct sxl_interval sxl_signal_range(const struct sxl_element *drive) {
  const struct sxl_array table = sxl_array(drive, ATTR_DRIVE_VALUES);
  const struct sxl_array amplitudes = sxl_array(drive, ATTR_DRIVE_AMPLITUDES);
  struct sxl_interval range = {sxl_entry(table, 0), sxl_entry(table, 0)};
  for (int64_t i = 1; i < table.count; ++i) {
    range = sxl_interval_with(range, table.values[i]);
  }
  double swing = 6.0 * sxl_number(drive, ATTR_DRIVE_NOISE);
  for (int64_t i = 0; i < amplitudes.count; ++i) {
    swing += fabs(amplitudes.values[i]);
  }
  return (struct sxl_interval){range.least - swing, range.greatest + swing};
}
