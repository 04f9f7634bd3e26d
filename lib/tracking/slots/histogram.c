#include "tracking/slots/histogram.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/table.h"
#include "particles/particles.h"

#include <string.h>

_Static_assert((int)SXL_HISTOGRAM_AXES == SXL_MAX_RANK, "a histogram is one column of a table");

enum { MOST_BINS = 100000000 };

void sxl_histogram_free(struct sxl_histogram *histogram) {
  free(histogram->counts);
  free(histogram->weights.words);
  sxl_mirror_free(&histogram->fresh);
}

void sxl_histogram_clear(struct sxl_histogram *histogram) {
  if (histogram->counts != NULL) {
    memset(histogram->counts, 0, (size_t)(histogram->bin_count + 1) * sizeof *histogram->counts);
    sxl_sums_clear(&histogram->weights);
  }
}

int32_t sxl_histogram_add_axis(struct sxl_histogram *histogram, const char *name,
                               struct sxl_axis axis) {
  enum sxl_field field = SXL_FIELDS;
  SXL_TRY(sxl_field_find(name, &field));
  axis.field = field;
  SXL_CHECK(histogram->binning.axis_count < SXL_HISTOGRAM_AXES, SXL_ERROR_ARGUMENT,
            "a histogram has at most %d axes", SXL_HISTOGRAM_AXES);
  SXL_CHECK(axis.low < axis.high && axis.high - axis.low < 1e200, SXL_ERROR_ARGUMENT,
            "[%g, %g) is not a finite range of %s", axis.low, axis.high, name);
  SXL_TRY(sxl_check_range("the number of bins", (double)axis.bins, 1, MOST_BINS, true));
  const int64_t bin_count =
      axis.bins * (histogram->binning.axis_count > 0 ? histogram->bin_count : 1);
  SXL_TRY(sxl_check_range("the number of bins in all", (double)bin_count, 1, MOST_BINS, true));
  SXL_TRY(sxl_mirror_reserve(&histogram->fresh, FRESH_BINS + bin_count + 1, sizeof(int32_t)));
  /* With the range prepared for 1.0, weights near 1 need no allocation in mid-run. */
  struct sxl_sums weights = {.count = bin_count + 1};
  SXL_TRY(sxl_sums_admit(&weights, 1.0));
  int64_t *counts = sxl_allocate(bin_count + 1, sizeof *counts);
  if (counts == NULL) {
    free(weights.words);
    return SXL_ERROR_MEMORY;
  }
  free(histogram->counts);
  free(histogram->weights.words);
  histogram->counts = counts;
  histogram->weights = weights;
  histogram->bin_count = bin_count;
  histogram->binning.axes[histogram->binning.axis_count++] = axis;
  return SXL_OK;
}

void sxl_histogram_begin(struct sxl_histogram *histogram) {
  memset(histogram->fresh.host, 0, histogram->fresh.bytes);
  sxl_mirror_wrote(&histogram->fresh, NULL);
}

static int32_t add_tracks(struct sxl_histogram *histogram, int64_t bin, double weight,
                          int32_t count) {
  /* Only the weights of live particles are checked before tracking. */
  SXL_TRY(sxl_check_range("the weight of a finished track", weight, 0, DBL_MAX, false));
  histogram->counts[bin] += count;
  return sxl_sums_add(&histogram->weights, bin, weight, count);
}

/* Tracks of one weight, as those of one source are, need not leave their device. */
int32_t sxl_histogram_accumulate(struct sxl_histogram *histogram, struct sxl_mirror *tracks,
                                 int64_t count) {
  SXL_TRY(sxl_mirror_fetch(&histogram->fresh, NULL));
  const int32_t *fresh = histogram->fresh.host;
  const bool mixed = fresh[FRESH_MIXED] != 0;
  const union sxl_word *track = tracks->host;
  SXL_TRY(sxl_mirror_peek(tracks, (size_t)(mixed ? count : 1) * SXL_FIELDS * sizeof *track));
  for (int64_t i = 0; mixed && i < count; ++i, track += SXL_FIELDS) {
    SXL_TRY(
        add_tracks(histogram, bin_of(&histogram->binning, track), track[FIELD_WEIGHT].number, 1));
  }
  for (int64_t bin = 0; !mixed && bin <= histogram->bin_count; ++bin) {
    const int32_t found = fresh[FRESH_BINS + bin];
    SXL_TRY(found > 0 ? add_tracks(histogram, bin, track[FIELD_WEIGHT].number, found) : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_histogram_tabulate(const struct sxl_histogram *histogram, sxl_table **table) {
  struct sxl_shape shape = {(int32_t)histogram->binning.axis_count, {0}};
  for (int axis = 0; axis < shape.rank; ++axis) {
    shape.extents[axis] = histogram->binning.axes[axis].bins;
  }
  struct sxl_table_builder builder = {0};
  int64_t *counts = sxl_table_add_integers(&builder, "counts", shape);
  sxl_table_add_integer(&builder, "outside", histogram->counts[0]);
  double *weights = sxl_table_add_reals(&builder, "weights", shape);
  sxl_table_add_real(&builder, "outside_weight", sxl_sums_round(&histogram->weights, 0));
  for (int64_t bin = 0; builder.status == SXL_OK && bin < histogram->bin_count; ++bin) {
    counts[bin] = histogram->counts[1 + bin];
    weights[bin] = counts[bin] > 0 ? sxl_sums_round(&histogram->weights, 1 + bin) : 0.0;
  }
  return sxl_table_finish(&builder, table);
}
