/* The public calls that report on a set of slots: its census, finished tracks and histogram. */
#include "base/table.h"
#include "tracking/slots/finished.h"
#include "tracking/slots/queue.h"

static int32_t take_census(struct sxl_beam *beam, sxl_table **census) {
  const struct sxl_slots *slots = beam->slots;
  if (beam->epoch != beam->particles->epoch) {
    SXL_TRY(sxl_slots_recount(beam));
  }
  struct sxl_occupancy occupancy = {0};
  SXL_TRY(sxl_count_occupants(beam->particles, &occupancy));
  struct sxl_table_builder table = {0};
  sxl_table_add_integer(&table, "born", slots->born);
  sxl_table_add_integer(&table, "alive", occupancy.alive);
  sxl_table_add_integer(&table, "finished", slots->finished.count + occupancy.lost);
  sxl_table_add_integer(&table, "queued", sxl_queue_count(&slots->queue, sxl_never));
  sxl_table_add_integer(&table, "spilled", slots->queue.spilled.count);
  sxl_table_add_integer(&table, "turn", slots->reached);
  return sxl_table_finish(&table, census);
}

static int32_t get_census(sxl_job *job, int64_t set, sxl_table **census) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(beam->particles, take_census(beam, census));
}

SXL_EXPORT int32_t sxl_job_get_census(sxl_job *job, int64_t set, sxl_table **census) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(census);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_census(job, set, census));
}

static int32_t get_finished(sxl_job *job, int64_t set, sxl_particles **particles) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  return sxl_finished_copy(beam, particles);
}

SXL_EXPORT int32_t sxl_job_get_finished(sxl_job *job, int64_t set, sxl_particles **particles) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(particles);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_finished(job, set, particles));
}

static int32_t add_axis(sxl_job *job, int64_t set, const char *name, struct sxl_axis axis) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  return sxl_histogram_add_axis(&beam->slots->finished.histogram, name, axis);
}

SXL_EXPORT int32_t sxl_job_add_histogram_axis(sxl_job *job, int64_t set, const char *field,
                                              double low, double high, int64_t bins) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(field);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, add_axis(job, set, field, (struct sxl_axis){low, high, 0, bins}));
}

static int32_t get_histogram(sxl_job *job, int64_t set, sxl_table **table) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  const struct sxl_histogram *histogram = &beam->slots->finished.histogram;
  SXL_CHECK(histogram->counts != NULL, SXL_ERROR_NOT_FOUND, "set %" PRId64 " has no histogram",
            set);
  return sxl_histogram_tabulate(histogram, table);
}

SXL_EXPORT int32_t sxl_job_get_histogram(sxl_job *job, int64_t set, sxl_table **histogram) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(histogram);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_histogram(job, set, histogram));
}
