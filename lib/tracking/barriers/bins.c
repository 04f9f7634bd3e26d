/* Adds the particles at a barrier to a monitor's bins. One pass finds the bins that they reach and
 * the sizes of their readings, and a second sums in integers, as for the moments. */
#include "compiler/elements/binning.h"
#include "tracking/barriers/barrier.h"

#include <string.h>

enum { MOST_WORKERS = 16384, ENTRIES_PER_WORKER = 64 };

_Static_assert((int)BINS_MAXIMA <= (int)SXL_MOST_MAXIMA, "the extents must span ranks");
_Static_assert(sizeof(struct sxl_bins_pass) <= SXL_PASS_SETTINGS_BYTES, "the settings must fit");

static int32_t list_slots(struct sxl_bins *bins, const struct sxl_monitor_binning *binning) {
  if (bins->bunch_in_slot.host == NULL) {
    SXL_TRY(sxl_mirror_reserve(&bins->bunch_in_slot, binning->rule.slots, sizeof(int32_t)));
    memcpy(bins->bunch_in_slot.host, binning->bunch_in_slot,
           (size_t)binning->rule.slots * sizeof(int32_t));
    sxl_mirror_wrote(&bins->bunch_in_slot, NULL);
  }
  return SXL_OK;
}

static struct sxl_pass pass_for(const struct sxl_barrier *barrier, struct sxl_bins_pass *settings,
                                struct sxl_bins *bins) {
  const int64_t worthwhile = 1 + sxl_barrier_entries(barrier) / ENTRIES_PER_WORKER;
  return (struct sxl_pass){.kind = SXL_PASS_BINS,
                           SXL_SETTINGS(*settings),
                           .arrays = {[BINS_BUNCH_IN_SLOT] = &bins->bunch_in_slot},
                           .most_workers = worthwhile < MOST_WORKERS ? worthwhile : MOST_WORKERS,
                           .cost = 200,
                           .team = 32};
}

static void add_deposit(struct sxl_bins *bins, const struct sxl_monitor_binning *binning,
                        const struct sxl_bins_pass *pass, int64_t count) {
  const struct sxl_bin_rule *rule = &binning->rule;
  const int64_t *limbs = bins->deposit.host;
  for (int64_t bin = pass->first_bin; bin < pass->first_bin + count; ++bin) {
    for (int i = 0; i < binning->array_count; ++i) {
      const struct sxl_bin_array *array = &binning->arrays[i];
      const int a = i < rule->term_count ? rule->terms[i][0] : READ_ONE;
      const int b = i < rule->term_count ? rule->terms[i][1] : READ_ONE;
      double *sums = bins->values + array->first * binning->bins + bin * array->per_bin;
      for (int64_t cell = 0; cell < array->per_bin; ++cell, limbs += 2) {
        const double scaled = value_of_limbs(limbs);
        sums[cell] += scaled / pass->scale[READ_WEIGHT] / pass->scale[a] / pass->scale[b];
      }
    }
  }
}

int32_t sxl_barrier_bin(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  const struct sxl_monitor_binning *binning = record->monitor.binning;
  struct sxl_bins *bins = record->bins;
  const double mass0 = barrier->beam->particles->mass0;
  struct sxl_bins_pass settings = {.range = {.sums = 1, .maxima = BINS_MAXIMA},
                                   .rule = binning->rule,
                                   .mass0 = mass0,
                                   .kinematic_mass = barrier->job->code.speed_of_light ? 0 : mass0,
                                   .turn = barrier->at.turn,
                                   .first_bin = SXL_NONE};
  SXL_TRY(list_slots(bins, binning));
  int64_t totals[1 + BINS_MAXIMA];
  struct sxl_pass extents = pass_for(barrier, &settings, bins);
  SXL_TRY(sxl_barrier_tally(barrier, &extents, &settings.range, totals));
  if (totals[0] == 0) {
    return SXL_OK;
  }
  SXL_CHECK(totals[0] <= SXL_MAX_PARTICLES, SXL_ERROR_UNSUPPORTED,
            "a monitor sums up to 2e9 particles, but the ranks hold %" PRId64, totals[0]);
  const int64_t *maxima = totals + 1;
  for (int a = 0; a < READINGS; ++a) {
    settings.scale[a] = a == READ_ONE ? 1 : scale_for(number_of_key(maxima[BINS_REACHES + a]));
  }
  settings.first_bin = -maxima[BINS_MINUS_FIRST];
  const int64_t count = maxima[BINS_LAST] - settings.first_bin + 1;
  const int64_t words = 2 * count * binning->rule.values;
  struct sxl_pass sums = pass_for(barrier, &settings, bins);
  SXL_TRY(sxl_barrier_deposit(barrier, &sums, &settings.range, words, &bins->deposit));
  SXL_TRY(sxl_mirror_peek(&bins->deposit, (size_t)words * sizeof(int64_t)));
  add_deposit(bins, binning, &settings, count);
  return SXL_OK;
}
