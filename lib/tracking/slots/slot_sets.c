/* What the queue, the finished tracks and the exchange of a set of slots have in common. */
#include "tracking/slots/slot_sets.h"

#include "base/memory.h"

void sxl_slots_free(struct sxl_slots *slots) {
  if (slots == NULL) {
    return;
  }
  sxl_mirror_free(&slots->queue.tracks);
  free(slots->queue.spilled.items);
  sxl_injections_free(&slots->queue.injections);
  sxl_mirror_free(&slots->finished.tracks);
  sxl_histogram_free(&slots->finished.histogram);
  free(slots->finished.kept.items);
  sxl_mirror_free(&slots->chunks);
  sxl_mirror_free(&slots->vacancies);
  sxl_mirror_free(&slots->buckets);
  sxl_mirror_free(&slots->summaries);
  sxl_mirror_free(&slots->ratios);
  sxl_mirror_free(&slots->listed);
  free(slots);
}

int32_t sxl_find_slots(sxl_job *job, int64_t set, struct sxl_beam **beam) {
  SXL_TRY(sxl_find_beam(job, set, beam));
  SXL_CHECK((*beam)->slots != NULL, SXL_ERROR_ARGUMENT,
            "set %" PRId64 " has no capacity: it is not a set of slots", set);
  return SXL_OK;
}

int32_t sxl_count_occupants(sxl_particles *particles, struct sxl_occupancy *occupancy) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_STATE), NULL));
  const int64_t *states = sxl_integers(particles, FIELD_STATE);
  for (int64_t i = 0; i < particles->count; ++i) {
    const bool alive = states[i] > 0 || states[i] == SXL_STATE_EMITTING;
    occupancy->alive += alive;
    occupancy->any_suspended |= states[i] == SXL_STATE_EMITTING;
    occupancy->lost += !alive && states[i] != SXL_STATE_ABSENT;
  }
  return SXL_OK;
}

int32_t sxl_slots_recount(struct sxl_beam *beam) {
  struct sxl_occupancy occupancy = {0};
  SXL_TRY(sxl_count_occupants(beam->particles, &occupancy));
  beam->slots->born += occupancy.alive + occupancy.lost - beam->slots->occupied;
  beam->slots->occupied = occupancy.alive + occupancy.lost;
  beam->slots->found_suspended = occupancy.any_suspended;
  return SXL_OK;
}

int32_t sxl_slots_reserve(const sxl_job *job, struct sxl_slots *slots, struct sxl_track_list *list,
                          int64_t more) {
  const double bytes = (double)(slots->queue.spilled.count + slots->finished.kept.count + more) *
                       sizeof(struct sxl_track);
  SXL_CHECK(
      more == 0 || bytes <= job->options[JOB_HOST_LIMIT], SXL_ERROR_MEMORY,
      "the spilled queue and the record of finished tracks need %.0f bytes, but host_limit is "
      "%.0f; no track is lost: raise it or clear the records, and track on",
      bytes, job->options[JOB_HOST_LIMIT]);
  SXL_RESERVE(list->items, list->capacity, list->count + more + 1);
  return SXL_OK;
}

int64_t sxl_chunk_count(const sxl_particles *particles) {
  enum { SLOTS_PER_CHUNK = 16, MOST_CHUNKS = MOST_BLOCKS_OF_CHUNKS * CHUNKS_PER_BLOCK };
  const int64_t wanted = 1 + particles->count / SLOTS_PER_CHUNK;
  return wanted < MOST_CHUNKS ? wanted : MOST_CHUNKS;
}

int32_t sxl_run_slots_stage(sxl_job *job, struct sxl_beam *beam, enum sxl_slots_stage stage,
                            int64_t items) {
  static const unsigned written[] = {[STAGE_COUNT] = ARRAY_BIT(SLOTS_CHUNKS),
                                     [STAGE_SUM_CHUNKS] = ARRAY_BIT(SLOTS_CHUNKS),
                                     [STAGE_SUM_BLOCKS] = ARRAY_BIT(SLOTS_CHUNKS),
                                     [STAGE_COLLECT] =
                                         ARRAY_BIT(SLOTS_CHUNKS) | ARRAY_BIT(SLOTS_VACANCIES) |
                                         ARRAY_BIT(SLOTS_FINISHED) | FIELD_BIT(FIELD_STATE) |
                                         FIELD_BIT(FIELD_PARTICLE_ID),
                                     [STAGE_ADMIT] = ALL_FIELDS,
                                     [STAGE_BIN] = ARRAY_BIT(SLOTS_BINS)};
  struct sxl_slots *slots = beam->slots;
  struct sxl_slots_pass settings = {.stage = stage,
                                    .items = items,
                                    .capacity = beam->particles->count,
                                    .chunks = sxl_chunk_count(beam->particles),
                                    .queued = slots->queue.count,
                                    .last_turn = slots->finishing ? slots->turn : INT64_MAX,
                                    .binning = slots->finished.histogram.binning};
  const double tracks_per_item = stage == STAGE_COUNT || stage == STAGE_COLLECT
                                     ? (double)settings.capacity / (double)items
                                     : 1.0;
  struct sxl_pass pass = {
      .kind = SXL_PASS_SLOTS,
      SXL_SETTINGS(settings),
      .arrays = {[SLOTS_CHUNKS] = &slots->chunks,
                 [SLOTS_VACANCIES] = &slots->vacancies,
                 [SLOTS_QUEUE] = stage == STAGE_ADMIT ? &slots->queue.tracks : NULL,
                 [SLOTS_FINISHED] =
                     stage == STAGE_COLLECT || stage == STAGE_BIN ? &slots->finished.tracks : NULL,
                 [SLOTS_BINS] = stage == STAGE_BIN ? &slots->finished.histogram.fresh : NULL},
      .written = written[stage],
      .is_followed = true,
      .items = items,
      .cost = SXL_FIELDS * tracks_per_item};
  SXL_TRY(sxl_pass_fields(job->device, beam->particles, ALL_FIELDS, &pass));
  return sxl_run_pass(job->device, job->engine, &pass);
}
