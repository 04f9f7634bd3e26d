#include "compiler/driven/schedule.h"

#include "base/memory.h"
#include "compiler/driven/driven_wall.h"
#include "compiler/elements/discretisation.h"
#include "kernels/maps/energy.h"
#include "lattice/parents.h"

#include <string.h>

/* Within these limits, a launch's turn values stay in a CPU's cache, and are quick to compute even
 * if few of them are read. */
enum { WORDS_PER_LAUNCH = 1 << 19, TURNS_PER_LAUNCH = 1 << 14 };

enum { PROGRAM_P0C, PROGRAM_ZETA_SHIFT, PROGRAM_VALUES };

void sxl_schedule_free(struct sxl_schedule *schedule) {
  for (int64_t i = 0; i < schedule->count; ++i) {
    sxl_driven_free(&schedule->items[i]);
  }
  free(schedule->items);
  free(schedule->item_at);
  free(schedule->ranges);
  sxl_tape_free(&schedule->scratch);
  sxl_drives_free(&schedule->drives);
  sxl_energy_program_free(&schedule->program);
  sxl_mirror_free(&schedule->turn_values);
  *schedule = (struct sxl_schedule){0};
}

static int32_t add_channels(struct sxl_driven *driven, const struct sxl_drives *drives,
                            const struct sxl_element *element) {
  for (int64_t channel = drives->first_channel[element->number]; channel != SXL_NO_CHANNEL;
       channel = drives->channels[channel].next) {
    SXL_CHECK(driven->channel_count < SXL_MOST_CHANNELS, SXL_ERROR_UNSUPPORTED,
              "more than %d numbers of '%s' are driven", SXL_MOST_CHANNELS, element->name);
    SXL_RESERVE(driven->channels, driven->channel_capacity, driven->channel_count + 1);
    driven->channels[driven->channel_count++] = channel;
  }
  return SXL_OK;
}

/* A place, and the elements that its ops depend on: itself, its parent, and its wall's apertures.
 */
struct place {
  int64_t index;
  const struct sxl_element *sources[4];
  int source_count;
  struct sxl_wall wall;
};

static void add_source(struct place *place, const struct sxl_element *element) {
  for (int i = 0; i < place->source_count; ++i) {
    if (place->sources[i] == element) {
      return;
    }
  }
  place->sources[place->source_count++] = element;
}

static int32_t add_item(struct sxl_schedule *schedule, struct sxl_line_context line,
                        const struct sxl_emitter *out, const struct place *place, bool is_fused) {
  struct sxl_drives *drives = &schedule->drives;
  SXL_RESERVE(schedule->items, schedule->capacity, schedule->count + 1);
  struct sxl_driven *driven = &schedule->items[schedule->count++];
  *driven = (struct sxl_driven){.element = drives->snapshot.of[place->sources[0]->number],
                                .surroundings = *out};
  line.elements = &schedule->settings;
  sxl_enter_place(&driven->surroundings, line, place->index);
  for (int i = 0; i < place->source_count; ++i) {
    SXL_TRY(add_channels(driven, drives, place->sources[i]));
  }
  if (place->wall.element != NULL) {
    SXL_TRY(schedule->ranges == NULL
                ? sxl_drives_find_ranges(drives, SXL_FAR_TURN, &schedule->ranges)
                : SXL_OK);
    sxl_plan_driven_wall(driven, drives, schedule->ranges, place->wall, is_fused);
  }
  SXL_TRY(sxl_find_dependences(driven, drives, &schedule->scratch, &schedule->values_per_turn));
  schedule->lowered_each_turn += driven->lowered_each_turn;
  return SXL_OK;
}

static int32_t add_place(struct sxl_schedule *schedule, struct sxl_line_context line,
                         const struct sxl_emitter *out, int64_t index) {
  struct sxl_drives *drives = &schedule->drives;
  struct place place = {.index = index};
  add_source(&place, sxl_resolve(line.elements->places[index]));
  add_source(&place, sxl_whole(line.elements->places[index]));
  int64_t ends[2];
  if (sxl_find_wall_apertures(line.elements, index, ends)) {
    add_source(&place, sxl_resolve(line.elements->places[ends[SIDE_ENTRY]]));
    add_source(&place, sxl_resolve(line.elements->places[ends[SIDE_EXIT]]));
    if (!sxl_begin_wall(line, index, ends, &place.wall)) {
      place.wall.element = NULL;
    }
  }
  bool is_driven = false;
  for (int i = 0; i < place.source_count; ++i) {
    is_driven |= drives->first_channel[place.sources[i]->number] != SXL_NO_CHANNEL;
  }
  if (!is_driven) {
    return SXL_OK;
  }
  for (int i = 0; i < place.source_count; ++i) {
    struct sxl_element *copy = NULL;
    SXL_TRY(sxl_snapshot_element(&drives->snapshot, line.elements, place.sources[i], &copy));
  }
  SXL_TRY(add_item(schedule, line, out, &place, true));
  schedule->item_at[index] = (int32_t)schedule->count;
  const bool has_window = sxl_has_window(&schedule->items[schedule->count - 1].wall);
  return has_window ? add_item(schedule, line, out, &place, false) : SXL_OK;
}

static int64_t bytes_of(const struct sxl_driven *driven) {
  const struct sxl_tape *tape = &driven->typical;
  const int64_t words = driven->channel_capacity + tape->operands.capacity + tape->shape.capacity;
  return (int64_t)sizeof *driven + words * (int64_t)sizeof(double) +
         tape->operands.count * (int64_t)sizeof *driven->dependences;
}

static int32_t add_places(struct sxl_schedule *schedule, struct sxl_line_context line,
                          const struct sxl_emitter *out) {
  /* The copy skips the buffer's reference count and its mutex, which come first, since other
   * threads may be using them. */
  const size_t head = offsetof(sxl_elements, defined);
  memcpy((char *)&schedule->settings + head, (const char *)line.elements + head,
         sizeof schedule->settings - head);
  SXL_TRY(sxl_set_typical_values(&schedule->drives));
  SXL_NEW(schedule->item_at, line.elements->count);
  int64_t bytes = 0;
  for (int64_t place = 0; place < line.elements->count; ++place) {
    int64_t item = schedule->count;
    SXL_TRY(add_place(schedule, line, out, place));
    for (; item < schedule->count; ++item) {
      bytes += bytes_of(&schedule->items[item]);
    }
    SXL_TRY(sxl_check_stream_bytes(bytes));
  }
  /* The typical values are not those of turn 0, so this finds most of what cannot be driven. */
  return sxl_schedule_cover(schedule, 0, 1);
}

static bool drives_reference(const struct sxl_drives *drives) {
  bool found = false;
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    const enum sxl_attribute_id id = drives->channels[i].id;
    found |= id == ATTR_P0C || id == ATTR_DELTA_P0C || id == ATTR_ENERGY_REF_INCREMENT;
  }
  return found;
}

/* A phase in absolute time takes every turn to be as long as the present one. */
static int32_t refuse_absolute_time(const struct sxl_element *element) {
  element = sxl_resolve(element);
  const struct sxl_element *parent = element->type->traits & SLICE ? sxl_parent(element) : NULL;
  element = parent != NULL ? parent : element;
  SXL_CHECK(
      sxl_number(element, ATTR_ABSOLUTE_TIME) == 0.0, SXL_ERROR_UNSUPPORTED,
      "element '%s' (%s): absolute_time is not supported under an energy program or a driven ramp",
      element->name, element->type->name);
  return SXL_OK;
}

int32_t sxl_schedule_build(struct sxl_schedule *schedule, struct sxl_line_context line,
                           const struct sxl_emitter *out) {
  const sxl_elements *elements = line.elements;
  SXL_TRY(sxl_mirror_reserve(&schedule->turn_values, 0, sizeof(double)));
  SXL_TRY(sxl_drives_collect(&schedule->drives, elements));
  schedule->values_per_turn = schedule->drives.channel_count;
  schedule->circumference = line.positions[elements->count];
  schedule->ramps = elements->program.count > 0 || drives_reference(&schedule->drives);
  if (elements->program.count > 0) {
    SXL_TRY(sxl_energy_program_copy(&elements->program, &schedule->program));
    schedule->values_per_turn += PROGRAM_VALUES;
  }
  return schedule->drives.channel_count > 0 ? add_places(schedule, line, out) : SXL_OK;
}

int32_t sxl_schedule_lower(const struct sxl_schedule *schedule, const sxl_elements *elements,
                           bool is_fused, struct sxl_emitter *out) {
  const int64_t program = schedule->drives.channel_count;
  const int64_t place = out->place;
  SXL_TRY(schedule->ramps ? refuse_absolute_time(elements->places[place]) : SXL_OK);
  if (schedule->program.count > 0 && place == 0) {
    out->dependences = (const struct sxl_dependence[REFERENCE_WORDS]){
        [REFERENCE_FACTOR] = {SXL_NONE, 0.0},
        [REFERENCE_P0C] = {program + PROGRAM_P0C, 1.0},
        [REFERENCE_ENERGY_GAIN] = {SXL_NONE, 0.0}};
    sxl_emit_canonical(
        out, OP_REFERENCE,
        OPERANDS([REFERENCE_FACTOR] = 0.0, [REFERENCE_P0C] = 0.0, [REFERENCE_ENERGY_GAIN] = 0.0));
    out->dependences = NULL;
  }
  const struct sxl_element *element = elements->places[place];
  if (sxl_is_scheduled(schedule, place)) {
    const struct sxl_driven *driven = &schedule->items[schedule->item_at[place] - 1];
    driven += !is_fused && sxl_has_window(&driven->wall);
    out->wall = sxl_driven_wall(driven);
    element = driven->element;
    out->dependences = driven->dependences;
  }
  const int32_t status = sxl_lower(out, element);
  out->dependences = NULL;
  out->wall = NULL;
  if (schedule->program.count > 0 && place == elements->count - 1) {
    /* The clock is set in the last element's step, which its secondaries would miss. */
    SXL_CHECK(sxl_most_secondaries(element) == 0, SXL_ERROR_UNSUPPORTED,
              "element '%s' (%s) makes secondaries, so under an energy program it cannot be the "
              "last; append a Marker",
              element->name, element->type->name);
    out->dependences = &(const struct sxl_dependence){program + PROGRAM_ZETA_SHIFT, 1.0};
    sxl_emit_canonical(out, OP_ADVANCE, OPERANDS(0.0));
    out->dependences = NULL;
  }
  return status;
}

int64_t sxl_schedule_span(int64_t values_per_turn) {
  const int64_t fitting = 1 + WORDS_PER_LAUNCH / values_per_turn;
  return fitting < TURNS_PER_LAUNCH ? fitting : TURNS_PER_LAUNCH;
}

int32_t sxl_schedule_check_turn(const struct sxl_schedule *schedule, int64_t turn) {
  return schedule->program.count > 0
             ? sxl_energy_program_check(&schedule->program, schedule->circumference, turn)
             : SXL_OK;
}

static int32_t fill_turn_values(struct sxl_schedule *schedule, int64_t turn, double *turn_values) {
  SXL_TRY(sxl_drives_evaluate(&schedule->drives, turn, turn_values));
  double *program = turn_values + schedule->drives.channel_count;
  if (schedule->program.count > 0) {
    SXL_TRY(sxl_energy_program_on(&schedule->program, schedule->circumference, turn,
                                  &program[PROGRAM_P0C], &program[PROGRAM_ZETA_SHIFT]));
  }
  int64_t left = schedule->lowered_each_turn;
  for (const struct sxl_driven *driven = schedule->items; left > 0; ++driven) {
    if (driven->lowered_each_turn) {
      const int32_t status =
          sxl_driven_fill(driven, &schedule->drives, &schedule->scratch, turn_values);
      if (status != SXL_OK) {
        sxl_error_prefix("on turn %" PRId64 ": ", turn);
        return status;
      }
      --left;
    }
  }
  return SXL_OK;
}

int32_t sxl_schedule_cover(struct sxl_schedule *schedule, int64_t first, int64_t end) {
  if (first >= schedule->first_turn && end <= schedule->end_turn) {
    return SXL_OK;
  }
  const int64_t words = (end - first) * schedule->values_per_turn;
  /* A mirror is copied whole, so short launches must not inherit the capacity of a long one. */
  if (schedule->turn_values.bytes / sizeof(double) > (size_t)(4 * words + 4096)) {
    sxl_mirror_free(&schedule->turn_values);
  }
  schedule->first_turn = schedule->end_turn = first;
  SXL_TRY(sxl_mirror_reserve(&schedule->turn_values, words, sizeof(double)));
  double *turn_values = schedule->turn_values.host;
  for (int64_t turn = first; turn < end; ++turn, turn_values += schedule->values_per_turn) {
    SXL_TRY(fill_turn_values(schedule, turn, turn_values));
  }
  sxl_mirror_wrote(&schedule->turn_values, NULL);
  schedule->end_turn = end;
  return SXL_OK;
}
