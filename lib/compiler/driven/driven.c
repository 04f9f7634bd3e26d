#include "compiler/driven/driven.h"

#include "base/memory.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/lowering.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The values at which a place is lowered on trial. They have both signs and are far apart, so that
 * no curve is mistaken for a straight line. The first is a power of two, so operand / value is
 * exact there. */
static const double trials[] = {0.5, -7.310585786300049, 3.1622776601683795e-4};
enum { TRIALS = sizeof trials / sizeof *trials };

void sxl_tape_free(struct sxl_tape *tape) {
  free(tape->operands.values);
  free(tape->shape.values);
}

void sxl_driven_free(struct sxl_driven *driven) {
  free(driven->channels);
  sxl_tape_free(&driven->typical);
  free(driven->dependences);
}

static void set_peak_values(const struct sxl_drives *drives, int64_t last_turn) {
  sxl_drives_find_peaks(drives, last_turn);
  for (int64_t i = 0; i < drives->target_count;) {
    const struct sxl_element *drive = drives->targets[i].drive;
    const struct sxl_interval range = sxl_signal_range(drive);
    const double peak = fmax(-range.least, range.greatest);
    const int mode = sxl_choice(drive, ATTR_DRIVE_MODE);
    for (; i < drives->target_count && drives->targets[i].drive == drive; ++i) {
      double *value = drives->channels[drives->targets[i].channel].value;
      const double term = copysign(drives->targets[i].weight * peak, *value);
      *value = mode == DRIVE_SET ? term : *value + (mode == DRIVE_ADD ? term : fabs(*value) * term);
    }
  }
}

/* The ops must be the same on every turn, so a magnet gets the kicks that it needs at its peak. */
static int32_t fix_kicks(const struct sxl_drives *drives) {
  bool is_left = true;
  for (int64_t last = drives->timed_count > 0 ? SXL_FAR_TURN : SXL_NEAR_TURN; is_left; last /= 10) {
    is_left = false;
    set_peak_values(drives, last);
    for (int64_t i = 0; i < drives->channel_count; ++i) {
      struct sxl_channel *channel = &drives->channels[i];
      struct sxl_element *magnet = channel->element;
      if (sxl_chooses_kicks(magnet)) {
        const bool radiates = sxl_number(magnet, ATTR_RADIATION_FLAG) != RADIATION_NONE;
        SXL_TRY(sxl_fix_at_peak(magnet, radiates ? SAMPLED_BY_SIXLANE : NOT_SAMPLED, last));
        is_left |= sxl_chooses_kicks(magnet);
      }
      channel->value = sxl_element_storage(magnet, channel->id) + channel->entry;
    }
  }
  return SXL_OK;
}

int32_t sxl_set_typical_values(const struct sxl_drives *drives) {
  SXL_TRY(fix_kicks(drives));
  double *values = NULL;
  SXL_NEW(values, drives->channel_count);
  const int32_t status = sxl_drives_evaluate(drives, 0, values);
  for (int64_t i = 0; status == SXL_OK && i < drives->channel_count; ++i) {
    const struct sxl_channel *channel = &drives->channels[i];
    const double first = values[i];
    const double offset = (first != 0.0 ? first : 1.0) / (1414.2135623730951 + (double)i);
    *channel->value = sxl_channel_allows(channel, first + offset) ? first + offset : first - offset;
  }
  free(values);
  return status;
}

static int32_t record(const struct sxl_driven *driven, struct sxl_tape *tape) {
  struct sxl_emitter out = driven->surroundings;
  out.tape = tape;
  /* A pointer into `driven` would make the analyser assume that lowering changes all of it. */
  const struct sxl_wall wall = driven->wall;
  out.wall = sxl_driven_wall(driven) != NULL ? &wall : NULL;
  tape->operands.count = tape->shape.count = 0;
  sxl_begin_step(&out);
  SXL_TRY(sxl_lower(&out, driven->element));
  sxl_end_step(&out);
  return out.status;
}

static void swap_values(const struct sxl_driven *driven, const struct sxl_drives *drives,
                        double *values) {
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    double *held = drives->channels[driven->channels[i]].value;
    const double other = *held;
    *held = values[i];
    values[i] = other;
  }
}

/* Lowers with other values, one for each of the place's channels. */
static int32_t record_with(const struct sxl_driven *driven, const struct sxl_drives *drives,
                           struct sxl_tape *tape, double *values) {
  swap_values(driven, drives, values);
  const int32_t status = record(driven, tape);
  swap_values(driven, drives, values);
  return status;
}

static bool has_typical_shape(const struct sxl_driven *driven, const struct sxl_tape *tape) {
  const struct sxl_numbers *shape = &driven->typical.shape;
  bool same = tape->shape.count == shape->count;
  for (int64_t i = 0; same && i < shape->count; ++i) {
    same = tape->shape.values[i] == shape->values[i];
  }
  return same;
}

static int32_t check_shape(const struct sxl_driven *driven, const struct sxl_tape *tape) {
  return has_typical_shape(driven, tape)
             ? SXL_OK
             : sxl_element_prefix_error(
                   driven->element,
                   SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                            "a Drive or a knob changes its length, its time of flight or its "
                            "number of kicks, which must be the same on every turn"));
}

static bool is_multiple(double operand, double gain, double value) {
  return fabs(operand - gain * value) <= 4.0 * DBL_EPSILON * fabs(operand);
}

/* From the first trial, guesses that an operand is constant or a multiple of one channel's value.
 * Gives false if it is neither. */
static bool guess_dependence(const struct sxl_driven *driven, const struct sxl_drives *drives,
                             const double *values, double operand, int64_t index) {
  const double typical = driven->typical.operands.values[index];
  driven->dependences[index] = (struct sxl_dependence){SXL_NONE, 0.0};
  for (int64_t i = 0; operand != typical && i < driven->channel_count; ++i) {
    const int64_t channel = driven->channels[i];
    if (is_multiple(typical, operand / values[i], *drives->channels[channel].value)) {
      driven->dependences[index] = (struct sxl_dependence){channel, operand / values[i]};
      return true;
    }
  }
  return operand == typical;
}

static bool confirm_dependence(const struct sxl_driven *driven, const double *values,
                               double operand, int64_t index) {
  const struct sxl_dependence dependence = driven->dependences[index];
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    if (driven->channels[i] == dependence.turn_value) {
      return is_multiple(operand, dependence.gain, values[i]);
    }
  }
  return operand == driven->typical.operands.values[index];
}

/* Clears `fits` unless the trial agrees with the dependences. */
static int32_t run_trial(const struct sxl_driven *driven, const struct sxl_drives *drives,
                         struct sxl_tape *scratch, int trial, bool *fits) {
  double values[SXL_MOST_CHANNELS];
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    /* No two channels keep their ratio from one trial to the next. */
    values[i] = trials[trial] / (1.0 + 0.37 * (double)i * trial);
    *fits &= sxl_channel_allows(&drives->channels[driven->channels[i]], values[i]);
  }
  const int32_t status = *fits ? record_with(driven, drives, scratch, values) : SXL_OK;
  *fits = *fits && status == SXL_OK && has_typical_shape(driven, scratch);
  for (int64_t i = 0; *fits && i < scratch->operands.count; ++i) {
    const double operand = scratch->operands.values[i];
    *fits = trial == 0 ? guess_dependence(driven, drives, values, operand, i)
                       : confirm_dependence(driven, values, operand, i);
  }
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

int32_t sxl_find_dependences(struct sxl_driven *driven, const struct sxl_drives *drives,
                             struct sxl_tape *scratch, int64_t *values_per_turn) {
  SXL_TRY(record(driven, &driven->typical));
  SXL_NEW(driven->dependences, driven->typical.operands.count);
  bool fits = true;
  for (int trial = 0; fits && trial < TRIALS; ++trial) {
    SXL_TRY(run_trial(driven, drives, scratch, trial, &fits));
  }
  driven->lowered_each_turn = !fits;
  for (int64_t i = 0; !fits && i < driven->typical.operands.count; ++i) {
    driven->dependences[i] = (struct sxl_dependence){(*values_per_turn)++, 1.0};
  }
  return SXL_OK;
}

int32_t sxl_driven_fill(const struct sxl_driven *driven, const struct sxl_drives *drives,
                        struct sxl_tape *scratch, double *turn_values) {
  double values[SXL_MOST_CHANNELS];
  double least = 0.0;
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    const double value = turn_values[driven->channels[i]];
    values[i] = value != 0.0 ? value : SXL_TINY;
    least = value != 0.0 ? least : SXL_NEGLIGIBLE;
  }
  SXL_TRY(record_with(driven, drives, scratch, values));
  if (!has_typical_shape(driven, scratch)) {
    /* Two terms may have cancelled exactly. A change of the size of rounding separates them. */
    for (int64_t i = 0; i < driven->channel_count; ++i) {
      values[i] *= 1.0 + (i % 2 == 0 ? 2.0 : -2.0) * DBL_EPSILON;
    }
    SXL_TRY(record_with(driven, drives, scratch, values));
    SXL_TRY(check_shape(driven, scratch));
  }
  for (int64_t i = 0; i < scratch->operands.count; ++i) {
    const double operand = scratch->operands.values[i];
    turn_values[driven->dependences[i].turn_value] = fabs(operand) < least ? 0.0 : operand;
  }
  return SXL_OK;
}
