#include "compiler/elements/binning.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/ranks.h"
#include "kernels/math/maths.h"

#include <stdio.h>
#include <string.h>

#define MOST_VALUES 1e15
enum { LAST_SLOT = 999999, MOST_CELLS = 1000000000 };

static int64_t integer(const struct sxl_element *element, enum sxl_attribute_id id) {
  return (int64_t)sxl_number(element, id);
}

static bool has_statistics(const struct sxl_element *monitor) {
  return monitor->type->id == TYPE_BeamStatsMonitor;
}

static int32_t count_rows(const struct sxl_element *monitor, int64_t *rows) {
  const int64_t start = integer(monitor, ATTR_START_AT_TURN);
  if (has_statistics(monitor)) {
    const int64_t stop = integer(monitor, ATTR_STATS_STOP);
    const int64_t stride = integer(monitor, ATTR_EVERY_N_TURNS);
    *rows = stop < 0 ? 1 : stop > start ? (stop - start + stride - 1) / stride : 0;
    return SXL_OK;
  }
  const double samples =
      rint((double)(integer(monitor, ATTR_STOP_AT_TURN) - start) *
           sxl_number(monitor, ATTR_MONITOR_FREQUENCY) / sxl_number(monitor, ATTR_MONITOR_FREV));
  SXL_CHECK(samples >= 0.0, SXL_ERROR_ARGUMENT, "stop_at_turn is before start_at_turn");
  SXL_CHECK(samples <= MOST_VALUES, SXL_ERROR_ARGUMENT, "it asks for more than 1e15 samples");
  *rows = (int64_t)samples;
  return SXL_OK;
}

int32_t sxl_find_binned_turns(const struct sxl_element *monitor, struct sxl_sampler *turns) {
  int64_t rows = 0;
  SXL_TRY(count_rows(monitor, &rows));
  if (has_statistics(monitor) && integer(monitor, ATTR_COASTING) == 0) {
    *turns = (struct sxl_sampler){.start = integer(monitor, ATTR_START_AT_TURN),
                                  .window = 1,
                                  .period = integer(monitor, ATTR_EVERY_N_TURNS),
                                  .rows = rows};
  } else {
    /* A particle that has slipped far enough falls into a bin on any turn. */
    *turns = (struct sxl_sampler){.window = 1, .period = 1, .rows = rows > 0, .rolling = 1};
  }
  return SXL_OK;
}

/* ---- What a bin holds ----------------------------------------------------------------------- */

static void add_array(struct sxl_monitor_binning *binning, const char *name, int64_t per_bin) {
  struct sxl_bin_array *array = &binning->arrays[binning->array_count++];
  *array = (struct sxl_bin_array){.first = binning->rule.values, .per_bin = per_bin};
  (void)snprintf(array->name, sizeof array->name, "%s", name);
  binning->rule.values += per_bin;
}

static void add_term(struct sxl_monitor_binning *binning, const char *name, int a, int b) {
  short *term = binning->rule.terms[binning->rule.term_count++];
  term[0] = (short)a;
  term[1] = (short)b;
  add_array(binning, name, 1);
}

/* Profiles are added after all terms, and in the order of their coordinates. */
static void add_profile(struct sxl_monitor_binning *binning, const char *name, int coordinate,
                        struct sxl_bin_profile profile) {
  profile.first = binning->rule.values;
  binning->rule.profiles[coordinate] = profile;
  add_array(binning, name, profile.cells);
}

int sxl_find_term(const struct sxl_bin_rule *rule, int a, int b) {
  for (int term = 0; term < rule->term_count; ++term) {
    if (rule->terms[term][0] == (a < b ? a : b) && rule->terms[term][1] == (a < b ? b : a)) {
      return term;
    }
  }
  return SXL_NONE;
}

/* ---- Position, size and profile ------------------------------------------------------------- */

static int32_t add_intensity(struct sxl_monitor_binning *binning, const struct sxl_element *monitor,
                             int coordinate) {
  const bool is_x = coordinate == FIELD_X;
  const struct sxl_bin_profile profile = {
      .low = sxl_number(monitor, is_x ? ATTR_RASTER_X_MIN : ATTR_RASTER_Y_MIN),
      .width = sxl_number(monitor, is_x ? ATTR_RASTER_DX : ATTR_RASTER_DY),
      .cells = integer(monitor, is_x ? ATTR_RASTER_NX : ATTR_RASTER_NY)};
  SXL_CHECK(profile.width != 0.0 || binning->rule.rows == 0, SXL_ERROR_ARGUMENT,
            "d%s is 0, but must be the width of a bin", sxl_reading_name(coordinate));
  add_profile(binning, is_x ? "x_intensity" : "y_intensity", coordinate, profile);
  return SXL_OK;
}

static int32_t bin_by_time(struct sxl_monitor_binning *binning, const struct sxl_element *monitor) {
  struct sxl_bin_rule *rule = &binning->rule;
  rule->kind = BINS_OF_TIME;
  rule->revolution_frequency = sxl_number(monitor, ATTR_MONITOR_FREV);
  rule->sampling_frequency = sxl_number(monitor, ATTR_MONITOR_FREQUENCY);
  const int64_t first = integer(monitor, ATTR_PARTICLE_ID_START);
  rule->id_count = integer(monitor, ATTR_MONITORED_PARTICLES);
  SXL_CHECK(rule->id_count >= 0 || first == 0, SXL_ERROR_ARGUMENT,
            "particle_id_start is set, so num_particles must be too");
  rule->first_id = rule->id_count >= 0 ? first : SXL_NONE;
  if (monitor->type->id == TYPE_BeamProfileMonitor) {
    SXL_TRY(add_intensity(binning, monitor, FIELD_X));
    return add_intensity(binning, monitor, FIELD_Y);
  }
  add_term(binning, "count", READ_ONE, READ_ONE);
  add_term(binning, "x_sum", FIELD_X, READ_ONE);
  add_term(binning, "y_sum", FIELD_Y, READ_ONE);
  if (monitor->type->id == TYPE_BeamSizeMonitor) {
    add_term(binning, "x2_sum", FIELD_X, FIELD_X);
    add_term(binning, "y2_sum", FIELD_Y, FIELD_Y);
  }
  return SXL_OK;
}

/* ---- Statistics ----------------------------------------------------------------------------- */

static struct sxl_array selected_slots(const struct sxl_element *monitor) {
  static const double first_slot = 0.0;
  const struct sxl_array selected = sxl_array(monitor, ATTR_SELECTED_SLOTS);
  const struct sxl_array filled = sxl_array(monitor, ATTR_FILLED_SLOTS);
  return selected.count > 0 ? selected
         : filled.count > 0 ? filled
                            : (struct sxl_array){&first_slot, 1};
}

static int32_t count_slots(struct sxl_array slots, int64_t *count) {
  *count = 0;
  for (int64_t i = 0; i < slots.count; ++i) {
    SXL_TRY(sxl_check_range("a slot", slots.values[i], 0, LAST_SLOT, true));
    *count = (int64_t)fmax((double)*count, slots.values[i] + 1.0);
  }
  return SXL_OK;
}

static int32_t select_bunches(struct sxl_monitor_binning *binning,
                              const struct sxl_element *monitor) {
  enum { EMPTY = -2 };
  struct sxl_bin_rule *rule = &binning->rule;
  const struct sxl_array filled = sxl_array(monitor, ATTR_FILLED_SLOTS);
  const struct sxl_array selected = selected_slots(monitor);
  int64_t filled_end = 0;
  SXL_TRY(count_slots(filled, &filled_end));
  SXL_CHECK(rule->spacing > 0.0 || (rule->slots == 1 && filled_end <= 1), SXL_ERROR_ARGUMENT,
            "it has slots other than 0, so it needs bunch_spacing_zeta");
  int32_t *bunches = binning->bunch_in_slot;
  for (int64_t slot = 0; slot < rule->slots; ++slot) {
    bunches[slot] = slot == 0 && filled.count == 0 ? SXL_NONE : EMPTY;
  }
  for (int64_t i = 0; i < filled.count; ++i) {
    if (filled.values[i] < (double)rule->slots) {
      bunches[(int64_t)filled.values[i]] = SXL_NONE;
    }
  }
  for (int64_t i = 0; i < selected.count; ++i) {
    int32_t *bunch = &bunches[(int64_t)selected.values[i]];
    SXL_CHECK(*bunch == SXL_NONE, SXL_ERROR_ARGUMENT, "the slot %g is selected %s",
              selected.values[i], *bunch == EMPTY ? "but is not among filled_slots" : "twice");
    *bunch = (int32_t)i;
  }
  for (int64_t slot = 0; slot < rule->slots; ++slot) {
    bunches[slot] = bunches[slot] == EMPTY ? SXL_NONE : bunches[slot];
  }
  rule->bunches = selected.count;
  return SXL_OK;
}

static int32_t divide_turn(struct sxl_monitor_binning *binning, const struct sxl_element *monitor,
                           double circumference) {
  struct sxl_bin_rule *rule = &binning->rule;
  const struct sxl_array range = sxl_array(monitor, ATTR_ZETA_RANGE);
  const int64_t slices = integer(monitor, ATTR_MONITOR_SLICES);
  rule->spacing = sxl_number(monitor, ATTR_BUNCH_SPACING_ZETA);
  rule->slices = slices > 0 ? slices : 1;
  const bool has_bunches = rule->spacing > 0.0 || sxl_array(monitor, ATTR_FILLED_SLOTS).count > 0 ||
                           sxl_array(monitor, ATTR_SELECTED_SLOTS).count > 0;
  if (integer(monitor, ATTR_COASTING) != 0) {
    SXL_CHECK(slices > 0 && range.count == 0 && !has_bunches, SXL_ERROR_ARGUMENT,
              "coasting needs num_slices, and takes neither zeta_range nor bunches");
    SXL_CHECK(circumference > 0.0, SXL_ERROR_ARGUMENT, "coasting needs a line of some length");
    rule->kind = BINS_OF_ARRIVAL;
    rule->circumference = circumference;
    return SXL_OK;
  }
  if (slices > 0 || range.count > 0) {
    SXL_CHECK(slices > 0 && range.count == 2 && range.values[0] < range.values[1],
              SXL_ERROR_ARGUMENT, "slices need both num_slices and a zeta_range that rises");
    rule->kind = BINS_OF_SLICES;
    rule->low = range.values[0];
    rule->width = (range.values[1] - range.values[0]) / (double)slices;
  } else {
    rule->kind = has_bunches ? BINS_OF_BUNCHES : BINS_OF_TURNS;
    rule->low = -0.5 * rule->spacing;
  }
  return select_bunches(binning, monitor);
}

static int32_t select_ids(struct sxl_bin_rule *rule, struct sxl_array ids) {
  rule->first_id = SXL_NONE;
  if (ids.count == 0) {
    return SXL_OK;
  }
  SXL_CHECK(ids.count == 2, SXL_ERROR_ARGUMENT, "particle_id_range must have two ends");
  SXL_TRY(sxl_check_range("the start of particle_id_range", ids.values[0], 0, 1e15, true));
  SXL_TRY(sxl_check_range("its end", ids.values[1], ids.values[0] + 1.0, 1e18, true));
  rule->first_id = (int64_t)ids.values[0];
  rule->id_count = (int64_t)ids.values[1] - rule->first_id;
  return SXL_OK;
}

static void add_needed_terms(struct sxl_monitor_binning *binning) {
  bool needed[READINGS][READINGS] = {0};
  sxl_find_needed_sums(&binning->statistics, needed);
  add_term(binning, "num_particles", READ_ONE, READ_ONE);
  for (int a = 0; a < READ_ONE; ++a) {
    for (int b = a; b <= READ_ONE; ++b) {
      if (needed[a][b]) {
        char name[sizeof binning->arrays->name];
        (void)snprintf(name, sizeof name, "sum_%s%s%s", sxl_reading_name(a),
                       b < READ_ONE ? "_" : "", b < READ_ONE ? sxl_reading_name(b) : "");
        add_term(binning, name, a, b);
      }
    }
  }
}

static int32_t add_asked_profiles(struct sxl_monitor_binning *binning,
                                  const struct sxl_element *monitor) {
  for (int a = 0; a < READ_COORDINATES; ++a) {
    const struct sxl_array asked = sxl_array(monitor, ATTR_PROFILE_X + a);
    const char *name = sxl_attributes[ATTR_PROFILE_X + a].name;
    if (asked.count == 0) {
      continue;
    }
    SXL_CHECK(asked.count == 3 && asked.values[0] < asked.values[1], SXL_ERROR_ARGUMENT,
              "%s must give a lower end, a higher one and the number of bins", name);
    SXL_TRY(sxl_check_range("a profile's number of bins", asked.values[2], 1, MOST_CELLS, true));
    add_profile(binning, name, a,
                (struct sxl_bin_profile){asked.values[0],
                                         (asked.values[1] - asked.values[0]) / asked.values[2],
                                         (int64_t)asked.values[2], 0});
  }
  return SXL_OK;
}

static int32_t bin_by_turn(struct sxl_monitor_binning *binning, const struct sxl_element *monitor,
                           double circumference) {
  binning->rule.stride = integer(monitor, ATTR_EVERY_N_TURNS);
  SXL_TRY(select_ids(&binning->rule, sxl_array(monitor, ATTR_PARTICLE_ID_RANGE)));
  SXL_TRY(divide_turn(binning, monitor, circumference));
  SXL_TRY(sxl_parse_statistics(sxl_text_of(monitor, ATTR_STATS), &binning->statistics));
  add_needed_terms(binning);
  return add_asked_profiles(binning, monitor);
}

/* ---- Any of them ---------------------------------------------------------------------------- */

static uint64_t digest_of(const struct sxl_monitor_binning *binning) {
  int64_t words[sizeof binning->rule / sizeof(int64_t)];
  memcpy(words, &binning->rule, sizeof words);
  uint64_t digest = 0;
  for (int64_t i = 0; i < SXL_COUNT_OF(words); ++i) {
    digest = sxl_digest_integer(digest, words[i]);
  }
  for (int64_t slot = 0; slot < binning->rule.slots; ++slot) {
    digest = sxl_digest_integer(digest, binning->bunch_in_slot[slot]);
  }
  return digest;
}

int32_t sxl_find_binning(const struct sxl_element *monitor, double circumference,
                         struct sxl_monitor_binning **binning) {
  int64_t slots = 0;
  SXL_TRY(count_slots(selected_slots(monitor), &slots));
  struct sxl_monitor_binning *made = *binning =
      sxl_allocate(1, sizeof *made + (size_t)slots * sizeof *made->bunch_in_slot);
  if (made == NULL) {
    return SXL_ERROR_MEMORY;
  }
  struct sxl_bin_rule *rule = &made->rule;
  rule->start = integer(monitor, ATTR_START_AT_TURN);
  rule->stride = rule->bunches = rule->slices = 1;
  rule->slots = slots;
  rule->shift_x = sxl_number(monitor, ATTR_SHIFT_X);
  rule->shift_y = sxl_number(monitor, ATTR_SHIFT_Y);
  const struct phasor roll = sxl_phasor(sxl_number(monitor, ATTR_ROT_S_RAD));
  rule->roll_cos = roll.cos;
  rule->roll_sin = roll.sin;
  SXL_TRY(count_rows(monitor, &rule->rows));
  SXL_TRY(has_statistics(monitor) ? bin_by_turn(made, monitor, circumference)
                                  : bin_by_time(made, monitor));
  const double bins = (double)rule->rows * (double)rule->bunches * (double)rule->slices;
  SXL_CHECK(bins * (double)rule->values <= MOST_VALUES, SXL_ERROR_ARGUMENT,
            "it asks for more than 1e15 values");
  made->bins = (int64_t)bins;
  made->digest = digest_of(made);
  return SXL_OK;
}
