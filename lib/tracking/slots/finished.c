#include "tracking/slots/finished.h"

#include <stdlib.h>
#include <string.h>

int32_t sxl_finished_reserve(const sxl_job *job, struct sxl_slots *slots, int64_t count) {
  struct sxl_finished *finished = &slots->finished;
  if (job->options[JOB_KEEP_FINISHED] != 0.0) {
    SXL_TRY(sxl_slots_reserve(job, slots, &finished->kept, count));
  }
  return sxl_mirror_reserve(&finished->tracks, count, sizeof(struct sxl_track));
}

int32_t sxl_finished_store(sxl_job *job, struct sxl_beam *beam, int64_t count) {
  struct sxl_finished *finished = &beam->slots->finished;
  if (count > 0 && finished->histogram.counts != NULL) {
    sxl_histogram_begin(&finished->histogram);
    SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_BIN, count));
    const int32_t status = sxl_histogram_accumulate(&finished->histogram, &finished->tracks, count);
    job->is_undefined |= status != SXL_OK; /* The tracks have left their slots. */
    SXL_TRY(status);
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
  sxl_histogram_clear(&finished->histogram);
}

enum { FIRST_INTEGER_ROW = 10 };

static int compare_identities(const void *left, const void *right) {
  const union sxl_word *a = ((const struct sxl_track *)left)->fields;
  const union sxl_word *b = ((const struct sxl_track *)right)->fields;
  if (a[FIELD_PARTICLE_ID].integer != b[FIELD_PARTICLE_ID].integer) {
    return a[FIELD_PARTICLE_ID].integer < b[FIELD_PARTICLE_ID].integer ? -1 : 1;
  }
  /* Users may give two particles one id, so the other fields break the tie, the integers first. */
  for (int i = 0; i < SXL_FIELDS; ++i) {
    const int field = sxl_field_in_row[(FIRST_INTEGER_ROW + i) % SXL_FIELDS];
    if (a[field].integer != b[field].integer) {
      return a[field].integer < b[field].integer ? -1 : 1;
    }
  }
  return 0;
}

int32_t sxl_finished_copy(const struct sxl_beam *beam, sxl_particles **particles) {
  const struct sxl_track_list *kept = &beam->slots->finished.kept;
  sxl_particles *created = NULL;
  SXL_TRY(sxl_particles_create(kept->count, 1.0, beam->particles->mass0, beam->particles->q0,
                               &created));
  SXL_TRY(sxl_release_if_failed(created, sxl_particles_add_fields(created, ALL_FIELDS)));
  if (kept->count > 0) {
    qsort(kept->items, (size_t)kept->count, sizeof *kept->items, compare_identities);
  }
  for (int64_t i = 0; i < kept->count; ++i) {
    for (int field = 0; field < SXL_FIELDS; ++field) {
      ((union sxl_word *)created->fields[field].host)[i] = kept->items[i].fields[field];
    }
  }
  *particles = created;
  return SXL_OK;
}
