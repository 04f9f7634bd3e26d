/* Where finished tracks go: a record, a histogram, both or neither. */
#include "job/slot_sets.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/table.h"

#include <string.h>

_Static_assert((int)SXL_HISTOGRAM_AXES == SXL_MAX_RANK, "a histogram is one column of a table");

enum { MOST_BINS = 100000000 };

int32_t sxl_finished_make_room(const sxl_job *job, struct sxl_slots *slots, int64_t count) {
  struct sxl_finished *finished = &slots->finished;
  if (job->options[JOB_KEEP_FINISHED] != 0.0) {
    SXL_TRY(sxl_slots_reserve(job, slots, &finished->kept, count));
  }
  return sxl_mirror_reserve(&finished->tracks, count, sizeof(struct sxl_track));
}

static int32_t add_to_histogram(sxl_job *job, struct sxl_beam *beam, int64_t count) {
  struct sxl_finished *finished = &beam->slots->finished;
  int32_t *fresh = finished->fresh_bins.host;
  memset(fresh, 0, finished->fresh_bins.bytes);
  sxl_mirror_wrote(&finished->fresh_bins, NULL);
  SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_BIN, count));
  SXL_TRY(sxl_mirror_fetch(&finished->fresh_bins, NULL));
  for (int64_t bin = 0; bin <= finished->bin_count; ++bin) {
    finished->bins[bin] += fresh[bin];
  }
  return SXL_OK;
}

int32_t sxl_finished_take_up(sxl_job *job, struct sxl_beam *beam, int64_t count) {
  struct sxl_finished *finished = &beam->slots->finished;
  if (count > 0 && finished->bins != NULL) {
    SXL_TRY(add_to_histogram(job, beam, count));
  }
  if (count > 0 && job->options[JOB_KEEP_FINISHED] != 0.0) {
    const size_t bytes = (size_t)count * sizeof(struct sxl_track);
    SXL_TRY(sxl_mirror_peek(&finished->tracks, bytes));
    memcpy(finished->kept.items + finished->kept.count, finished->tracks.host, bytes);
    finished->kept.count += count;
  }
  finished->count += count;
  return SXL_OK;
}

void sxl_finished_clear(struct sxl_finished *finished) {
  finished->kept.count = 0;
  if (finished->bins != NULL) {
    memset(finished->bins, 0, (size_t)(finished->bin_count + 1) * sizeof *finished->bins);
  }
}

static int compare_identities(const void *left, const void *right) {
  const union sxl_word *a = ((const struct sxl_track *)left)->fields;
  const union sxl_word *b = ((const struct sxl_track *)right)->fields;
  /* Users may give two particles one id, so all else breaks the tie. */
  for (int i = 0; i < SXL_FIELDS; ++i) {
    const int field = (FIELD_PARTICLE_ID + i) % SXL_FIELDS;
    if (a[field].integer != b[field].integer) {
      return a[field].integer < b[field].integer ? -1 : 1;
    }
  }
  return 0;
}

static int32_t get_finished(sxl_job *job, int64_t set, sxl_particles **particles) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  const struct sxl_track_list *kept = &beam->slots->finished.kept;
  SXL_TRY(sxl_particles_create(kept->count, 1.0, beam->particles->mass0, beam->particles->q0,
                               particles));
  if (kept->count > 0) {
    qsort(kept->items, (size_t)kept->count, sizeof *kept->items, compare_identities);
  }
  for (int64_t i = 0; i < kept->count; ++i) {
    for (int field = 0; field < SXL_FIELDS; ++field) {
      ((union sxl_word *)(*particles)->fields[field].host)[i] = kept->items[i].fields[field];
    }
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_job_get_finished(sxl_job *job, int64_t set, sxl_particles **particles) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(particles);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_finished(job, set, particles));
}

int32_t sxl_finished_add_axis(struct sxl_finished *finished, const char *name,
                              struct sxl_axis axis) {
  enum sxl_field field = SXL_FIELDS;
  SXL_TRY(sxl_field_find(name, &field));
  axis.field = field;
  SXL_CHECK(finished->axis_count < SXL_HISTOGRAM_AXES, SXL_ERROR_ARGUMENT,
            "a histogram has at most %d axes", SXL_HISTOGRAM_AXES);
  SXL_CHECK(axis.low < axis.high && axis.high - axis.low < 1e200, SXL_ERROR_ARGUMENT,
            "[%g, %g) is not a finite range of %s", axis.low, axis.high, name);
  SXL_TRY(sxl_check_range("the number of bins", (double)axis.bins, 1, MOST_BINS, true));
  const int64_t bin_count = axis.bins * (finished->axis_count > 0 ? finished->bin_count : 1);
  SXL_TRY(sxl_check_range("the number of bins in all", (double)bin_count, 1, MOST_BINS, true));
  SXL_TRY(sxl_mirror_reserve(&finished->fresh_bins, bin_count + 1, sizeof(int32_t)));
  int64_t *bins = NULL;
  SXL_NEW(bins, bin_count + 1);
  free(finished->bins);
  finished->bins = bins;
  finished->bin_count = bin_count;
  finished->axes[finished->axis_count++] = axis;
  return SXL_OK;
}

static int32_t add_axis(sxl_job *job, int64_t set, const char *name, struct sxl_axis axis) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  return sxl_finished_add_axis(&beam->slots->finished, name, axis);
}

SXL_EXPORT int32_t sxl_job_add_histogram_axis(sxl_job *job, int64_t set, const char *field,
                                              double low, double high, int64_t bins) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(field);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, add_axis(job, set, field, (struct sxl_axis){low, high, 0, bins}));
}

static int32_t get_histogram(sxl_job *job, int64_t set, sxl_table **histogram) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  const struct sxl_finished *finished = &beam->slots->finished;
  SXL_CHECK(finished->bins != NULL, SXL_ERROR_NOT_FOUND, "set %" PRId64 " has no histogram", set);
  struct sxl_shape shape = {(int32_t)finished->axis_count, {0}};
  for (int axis = 0; axis < shape.rank; ++axis) {
    shape.extents[axis] = finished->axes[axis].bins;
  }
  struct sxl_table_builder table = {0};
  int64_t *counts = sxl_table_add_integers(&table, "counts", shape);
  sxl_table_add_integer(&table, "outside", finished->bins[0]);
  if (counts != NULL) {
    memcpy(counts, finished->bins + 1, (size_t)finished->bin_count * sizeof *counts);
  }
  return sxl_table_finish(&table, histogram);
}

SXL_EXPORT int32_t sxl_job_get_histogram(sxl_job *job, int64_t set, sxl_table **histogram) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(histogram);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_histogram(job, set, histogram));
}
