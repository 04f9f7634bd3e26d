#include "io/checkpoint/slots.h"

#include "base/memory.h"
#include "io/checkpoint/fields.h"
#include "tracking/slots/queue.h"

#include <string.h>

/* ---- Tracks --------------------------------------------------------------------------------- */

static int32_t count_tracks(struct sxl_container *file, const char *name, int64_t *count) {
  sxl_container_enter(file, name, SXL_NONE);
  sxl_container_count(file, "x", count);
  sxl_container_leave(file);
  return sxl_container_status(file);
}

static int32_t walk_tracks(struct sxl_container *file, const char *name, struct sxl_track *tracks,
                           int64_t count) {
  void *fields[SXL_FIELDS] = {0};
  for (int field = 0; count > 0 && field < SXL_FIELDS; ++field) {
    fields[field] = &tracks->fields[field];
  }
  sxl_container_enter(file, name, SXL_NONE);
  sxl_walk_fields(file, fields, count, sizeof *tracks);
  sxl_container_leave(file);
  return sxl_container_status(file);
}

static int32_t walk_list(struct sxl_container *file, const char *name,
                         struct sxl_track_list *list) {
  if (sxl_container_is_reading(file)) {
    SXL_TRY(count_tracks(file, name, &list->count));
    SXL_NEW(list->items, list->count);
    list->capacity = list->count;
  }
  return walk_tracks(file, name, list->items, list->count);
}

/* A queued track is not checked when it enters its slot, so it is checked here. */
static int32_t check_waiting(const struct sxl_track *tracks, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const union sxl_word *fields = tracks[i].fields;
    SXL_CHECK(fields[FIELD_STATE].integer > 0 && fields[FIELD_AT_TURN].integer >= 0 &&
                  fields[FIELD_AT_TURN].integer <= SXL_LAST_TURN,
              SXL_ERROR_FORMAT, "a queued track is not alive on a valid turn");
  }
  return SXL_OK;
}

static int32_t walk_secondaries(struct sxl_container *file, struct sxl_queue *queue,
                                int64_t capacity) {
  SXL_TRY(walk_list(file, "spilled", &queue->spilled));
  if (!sxl_container_is_reading(file)) {
    const size_t bytes = (size_t)queue->count * sizeof(struct sxl_track);
    SXL_TRY(bytes > 0 ? sxl_mirror_peek(&queue->tracks, bytes) : SXL_OK);
    return walk_tracks(file, "queued", queue->tracks.host, queue->count);
  }
  SXL_TRY(count_tracks(file, "queued", &queue->count));
  if (queue->count + queue->spilled.count > 0) {
    /* Spilled tracks return through this buffer, up to one for each slot at once. */
    SXL_TRY(sxl_mirror_reserve(&queue->tracks, queue->count > capacity ? queue->count : capacity,
                               sizeof(struct sxl_track)));
    memset(queue->tracks.host, 0, queue->tracks.bytes);
    sxl_mirror_wrote(&queue->tracks, NULL);
  }
  SXL_TRY(walk_tracks(file, "queued", queue->tracks.host, queue->count));
  SXL_TRY(check_waiting(queue->tracks.host, queue->count));
  return check_waiting(queue->spilled.items, queue->spilled.count);
}

/* ---- Primaries ------------------------------------------------------------------------------ */

_Static_assert(sizeof(struct sxl_primaries) / sizeof(double) ==
                   SXL_PHASE_SPACE * SXL_PHASE_SPACE + SXL_REAL_FIELDS + BUCKET_NODES + 26,
               "a new member needs a section in sxl_walk_primaries()");

/* A single bunch has no sections. */
static void walk_filling(struct sxl_container *file, struct sxl_filling *filling) {
  if (sxl_container_is_reading(file) ? sxl_container_has(file, "filling") : filling->bunches > 0) {
    sxl_container_integer(file, "filling/bunches", &filling->bunches, 1, INT32_MAX);
    sxl_container_integer(file, "filling/per_train", &filling->per_train, 1, INT32_MAX);
    sxl_container_integer(file, "filling/gap", &filling->gap, 0, INT32_MAX);
    sxl_container_reals(file, "filling/spacing", &filling->spacing, 1);
  }
}

int32_t sxl_walk_primaries(struct sxl_container *file, struct sxl_primaries *primaries) {
  struct sxl_primaries_pass *pass = &primaries->pass;
  sxl_container_words(file, "matrix", SXL_REAL, pass->matrix, sizeof pass->matrix / sizeof(double),
                      sizeof(double));
  for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
    sxl_container_reals(file, sxl_fields[field].name, &pass->centre[field], 1);
  }
  sxl_container_reals(file, "mass0", &pass->mass0, 1);
  sxl_container_reals(file, "q0", &primaries->q0, 1);
  sxl_container_reals(file, "length", &pass->length, 1);
  sxl_container_integer(file, "shape", &pass->shape, 0, SXL_BEAM_SHAPES - 1);
  const bool is_grid = pass->shape == SHAPE_POLAR || pass->shape == SHAPE_CARTESIAN;
  for (int plane = 0; plane < 2; ++plane) {
    sxl_container_enter(file, "span", plane);
    sxl_container_reals(file, "least", &pass->spans[plane].least, 1);
    sxl_container_reals(file, "greatest", &pass->spans[plane].greatest, 1);
    sxl_container_integer(file, "count", &pass->spans[plane].count, is_grid, INT64_MAX);
    sxl_container_leave(file);
  }
  sxl_container_reals(file, "bucket/left", &pass->bucket.left, 1);
  sxl_container_reals(file, "bucket/right", &pass->bucket.right, 1);
  sxl_container_reals(file, "bucket/separatrix", &pass->bucket.separatrix, 1);
  sxl_container_reals(file, "bucket/envelope", &pass->bucket.envelope, 1);
  sxl_container_reals(file, "bucket/ratios", primaries->ratios, BUCKET_NODES);
  walk_filling(file, &pass->filling);
  sxl_container_integer(file, "at_turn", &pass->position.turn, 0, SXL_LAST_TURN);
  sxl_container_integer(file, "at_element", &pass->position.element, 0, INT64_MAX);
  sxl_container_integer(file, "variant", &pass->variant, 0, INT32_MAX);
  sxl_container_integers(file, "seed", &pass->seed, 1);
  sxl_container_integer(file, "first_id", &pass->first_id, 0, SXL_PRIMARY_IDS);
  return sxl_container_integer(file, "count", &pass->count, 1, SXL_PRIMARY_IDS - pass->first_id);
}

/* Reading gives the injection new rows, which the caller frees. */
static int32_t walk_listed(struct sxl_container *file, struct sxl_injection *injection) {
  struct sxl_primaries_pass *pass = &injection->primaries.pass;
  if (sxl_container_is_reading(file) && sxl_container_has(file, "particles")) {
    int64_t count = 0;
    SXL_TRY(sxl_container_count(file, "particles/x", &count));
    SXL_CHECK(count == pass->count, SXL_ERROR_FORMAT,
              "it queues %" PRId64 " particles, but holds %" PRId64, pass->count, count);
    SXL_NEW(injection->rows, count * SXL_REAL_FIELDS);
    pass->is_listed = 1;
  }
  sxl_container_enter(file, "particles", SXL_NONE);
  for (int field = 0; pass->is_listed && field < SXL_REAL_FIELDS; ++field) {
    sxl_container_words(file, sxl_fields[field].name, SXL_REAL, sxl_waiting_rows(injection) + field,
                        pass->count, SXL_REAL_FIELDS * sizeof(double));
  }
  sxl_container_leave(file);
  return sxl_container_status(file);
}

static int32_t walk_injection(struct sxl_container *file, struct sxl_injections *injections,
                              struct sxl_injection *injection, int64_t *ids_left) {
  SXL_TRY(sxl_walk_primaries(file, &injection->primaries));
  SXL_TRY(walk_listed(file, injection));
  *ids_left -= injection->primaries.pass.count;
  SXL_CHECK(*ids_left >= 0, SXL_ERROR_FORMAT, "it queues more primaries than there are ids");
  return sxl_container_is_reading(file)
             ? sxl_injections_restore(injections, &injection->primaries, injection->rows)
             : SXL_OK;
}

static int32_t walk_injections(struct sxl_container *file, struct sxl_injections *injections) {
  const bool reading = sxl_container_is_reading(file);
  int64_t count = injections->end - injections->first;
  SXL_TRY(sxl_container_integer(file, "injections", &count, 0, INT64_MAX));
  int64_t ids_left = SXL_PRIMARY_IDS;
  for (int64_t i = 0; i < count; ++i) {
    struct sxl_injection read = {0};
    sxl_container_enter(file, "injection", i);
    const int32_t status = walk_injection(
        file, injections, reading ? &read : &injections->items[injections->first + i], &ids_left);
    free(read.rows);
    SXL_TRY(status);
    sxl_container_leave(file);
  }
  return SXL_OK;
}

static int32_t walk_injected(struct sxl_container *file, struct sxl_injections *injections) {
  if (sxl_container_is_reading(file)) {
    SXL_TRY(sxl_container_count(file, "injected/begin", &injections->range_count));
  }
  const int64_t count = injections->range_count;
  SXL_RESERVE(injections->ranges, injections->range_capacity, count);
  struct sxl_id_range *ranges = injections->ranges;
  sxl_container_words(file, "injected/begin", SXL_INTEGER, &ranges->begin, count, sizeof *ranges);
  SXL_TRY(
      sxl_container_words(file, "injected/end", SXL_INTEGER, &ranges->end, count, sizeof *ranges));
  sxl_injections_sort_ranges(injections);
  return SXL_OK;
}

/* ---- Finished tracks ------------------------------------------------------------------------ */

static int32_t walk_axis(struct sxl_container *file, struct sxl_histogram *histogram, int64_t i,
                         int64_t most_bins) {
  struct sxl_axis axis = histogram->binning.axes[i];
  sxl_container_reals(file, "low", &axis.low, 1);
  sxl_container_reals(file, "high", &axis.high, 1);
  sxl_container_integer(file, "bins", &axis.bins, 1, most_bins);
  if (!sxl_container_is_reading(file)) {
    return sxl_container_put_string(file, "field", sxl_fields[axis.field].name);
  }
  struct sxl_text field = {0};
  int32_t status = sxl_container_text(file, "field", &field);
  status = status == SXL_OK ? sxl_histogram_add_axis(histogram, field.data, axis) : status;
  free(field.data);
  return status;
}

static int32_t walk_weights(struct sxl_container *file, struct sxl_sums *weights) {
  double range[] = {weights->range[0], weights->range[1]};
  SXL_TRY(sxl_container_reals(file, "weight_range", range, SXL_COUNT_OF(range)));
  for (int i = 0; i < SXL_COUNT_OF(range); ++i) {
    SXL_CHECK(range[i] >= 0.0 && range[i] <= DBL_MAX, SXL_ERROR_FORMAT,
              "a histogram holds the weight %g", range[i]);
    SXL_TRY(sxl_sums_admit(weights, range[i]));
  }
  return sxl_container_integers(file, "weight_digits", weights->words,
                                weights->count * weights->format.words);
}

static int32_t walk_histogram(struct sxl_container *file, struct sxl_histogram *histogram) {
  int64_t count = histogram->binning.axis_count;
  SXL_TRY(sxl_container_integer(file, "axes", &count, 0, SXL_HISTOGRAM_AXES));
  /* Each axis reallocates the histogram, which must not grow larger than the file's. */
  int64_t most_bins = 0;
  if (count > 0 && sxl_container_is_reading(file)) {
    SXL_TRY(sxl_container_count(file, "bins", &most_bins));
  }
  for (int64_t i = 0; i < count; ++i) {
    sxl_container_enter(file, "axis", i);
    SXL_TRY(walk_axis(file, histogram, i, i > 0 ? most_bins / histogram->bin_count : most_bins));
    sxl_container_leave(file);
  }
  if (count == 0) {
    return SXL_OK;
  }
  sxl_container_tallies(file, "bins", histogram->counts, histogram->bin_count + 1);
  return walk_weights(file, &histogram->weights);
}

static int32_t check_census(const struct sxl_slots *slots) {
  const int64_t held = slots->occupied + sxl_queue_count(&slots->queue, sxl_never);
  SXL_CHECK(held <= slots->born, SXL_ERROR_FORMAT,
            "a set holds or queues %" PRId64 " tracks, but only %" PRId64 " were born", held,
            slots->born);
  return SXL_OK;
}

int32_t sxl_walk_slots(struct sxl_container *file, struct sxl_beam *beam) {
  struct sxl_slots *slots = beam->slots;
  sxl_container_enter(file, "slots", SXL_NONE);
  sxl_container_integer(file, "born", &slots->born, 0, SXL_PRIMARY_IDS + SXL_PRIMARY_IDS / 2);
  sxl_container_integer(file, "occupied", &slots->occupied, 0, beam->particles->count);
  sxl_container_tallies(file, "finished", &slots->finished.count, 1);
  sxl_container_integer(file, "turn", &slots->reached, 0, SXL_LAST_TURN);
  SXL_TRY(walk_secondaries(file, &slots->queue, beam->particles->count));
  SXL_TRY(walk_injections(file, &slots->queue.injections));
  SXL_TRY(check_census(slots));
  SXL_TRY(walk_injected(file, &slots->queue.injections));
  SXL_TRY(walk_list(file, "kept", &slots->finished.kept));
  SXL_TRY(walk_histogram(file, &slots->finished.histogram));
  sxl_container_leave(file);
  return sxl_container_status(file);
}
