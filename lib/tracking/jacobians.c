/* The track call that also gives each particle's Jacobian. */
#include "base/lists.h"
#include "base/memory_limit.h"
#include "base/table.h"
#include "tracking/job/tangents.h"
#include "tracking/track.h"

#include <math.h>
#include <string.h>

enum { N = SXL_PHASE_SPACE, MOST_KNOBS = 100 };

static const enum sxl_field final_fields[] = {FIELD_X,    FIELD_PX,    FIELD_Y,     FIELD_PY,
                                              FIELD_ZETA, FIELD_DELTA, FIELD_STATE, FIELD_AT_TURN};

struct call {
  char *text;
  const char *knobs[MOST_KNOBS];
  int64_t knob_count;
  struct sxl_tangent *vectors;
  struct sxl_table_builder table;
  void *finals[SXL_COUNT_OF(final_fields)];
  double *jacobian, *knob_jacobian;
};

static int32_t split_knobs(struct call *call, const char *list) {
  call->text = sxl_duplicate(list);
  if (call->text == NULL) {
    return SXL_ERROR_MEMORY;
  }
  char *rest = *sxl_trimmed(call->text) != '\0' ? call->text : NULL;
  for (char *name = sxl_next_item(&rest); name != NULL; name = sxl_next_item(&rest)) {
    SXL_CHECK(*name != '\0', SXL_ERROR_ARGUMENT, "the list of knobs has an empty name");
    SXL_CHECK(call->knob_count < MOST_KNOBS, SXL_ERROR_ARGUMENT,
              "tangents may have at most %d knobs", MOST_KNOBS);
    call->knobs[call->knob_count++] = name;
  }
  return SXL_OK;
}

/* The result is allocated first, so that it cannot be lost once the particles have moved. */
static int32_t allocate(struct call *call, int64_t count) {
  const int64_t columns = N + call->knob_count;
  const size_t each = (size_t)columns * (sizeof *call->vectors + N * sizeof(double)) +
                      (N + SXL_COUNT_OF(final_fields)) * sizeof(double);
  SXL_TRY(
      sxl_check_memory("tracking these tangents", (double)count * (double)each, sxl_host_memory()));
  SXL_NEW(call->vectors, count * columns);
  for (int64_t i = 0; i < count; ++i) {
    for (int field = 0; field < N; ++field) {
      call->vectors[i * columns + field].slopes[field] = 1.0;
    }
  }
  struct sxl_table_builder *table = &call->table;
  const int64_t names = sxl_table_add_texts(table, "knobs", call->knob_count);
  for (int64_t knob = 0; knob < call->knob_count; ++knob) {
    sxl_table_set_text(table, names, knob, call->knobs[knob]);
  }
  for (int i = 0; i < SXL_COUNT_OF(final_fields); ++i) {
    const char *name = sxl_fields[final_fields[i]].name;
    call->finals[i] = i < N ? (void *)sxl_table_add_reals(table, name, SXL_SHAPE(count))
                            : (void *)sxl_table_add_integers(table, name, SXL_SHAPE(count));
  }
  call->jacobian = sxl_table_add_reals(table, "jacobian", SXL_SHAPE(count, N, N));
  call->knob_jacobian =
      sxl_table_add_reals(table, "knob_jacobian", SXL_SHAPE(count, N, call->knob_count));
  return table->status;
}

static int32_t fill(const struct call *call, sxl_particles *particles) {
  SXL_TRY(sxl_particles_fetch(particles, TRACKED_FIELDS, NULL));
  for (int i = 0; particles->count > 0 && i < SXL_COUNT_OF(final_fields); ++i) {
    memcpy(call->finals[i], sxl_reals(particles, final_fields[i]),
           (size_t)particles->count * sizeof(union sxl_word));
  }
  const int64_t knobs = call->knob_count;
  for (int64_t row = 0; row < particles->count * N; ++row) {
    const bool is_alive = sxl_integers(particles, FIELD_STATE)[row / N] > 0;
    const struct sxl_tangent *vectors = call->vectors + row / N * (N + knobs);
    for (int64_t column = 0; column < N + knobs; ++column) {
      double *entry = column < N ? &call->jacobian[row * N + column]
                                 : &call->knob_jacobian[row * knobs + column - N];
      *entry = is_alive ? vectors[column].slopes[row % N] : NAN;
    }
  }
  return SXL_OK;
}

static int32_t track(sxl_job *job, int64_t set, int64_t turns, const char *knobs,
                     struct call *call) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  SXL_TRY(split_knobs(call, knobs));
  SXL_TRY(allocate(call, beam->particles->count));
  SXL_TRY(sxl_add_tangents(job));
  *job->tangents = (struct sxl_tangents){
      .set = set,
      .columns = N,
      .knob_count = call->knob_count,
      .knobs = call->knobs,
      .vectors = (double *)call->vectors,
      .stride = (N + call->knob_count) * (int64_t)(sizeof *call->vectors / sizeof(double))};
  /* Rounds that were timed without tangents would take far too long to cancel. */
  beam->seconds_per_turn = 0.0;
  SXL_TRY(sxl_track_entered_job(job, &(struct sxl_request){.kind = FOR_TURNS, .turns = turns}));
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(beam->particles, fill(call, beam->particles));
}

SXL_EXPORT int32_t sxl_job_track_tangents(sxl_job *job, int64_t set, int64_t turns,
                                          const char *knobs, sxl_table **tangents) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(knobs);
  SXL_CHECK_POINTER(tangents);
  SXL_TRY(sxl_job_enter(job));
  struct call call = {0};
  call.table.status = track(job, set, turns, knobs, &call);
  sxl_drop_tangents(job);
  free(call.text);
  free(call.vectors);
  return sxl_job_leave(job, sxl_table_finish(&call.table, tangents));
}
