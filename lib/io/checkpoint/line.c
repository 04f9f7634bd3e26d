/* A line, exactly as it is held: in a few long lists, so that a large ring is saved quickly. */
#include "io/checkpoint/line.h"

#include "base/memory.h"
#include "io/xsuite/knob_reader.h"
#include "io/xsuite/knob_writer.h"
#include "kernels/interface/stream.h"
#include "lattice/timed_knobs.h"

#include <stdio.h>
#include <string.h>

/* Words, or strings that each end in a zero. */
struct list {
  struct sxl_text bytes;
  int64_t taken;
};

enum list_id {
  NAMES, /* NAMES, TYPES and ATTRIBUTE_COUNTS have an entry for each element. */
  TYPES,
  ATTRIBUTE_COUNTS,
  ATTRIBUTES, /* One for each attribute that is set. Its kind says which list holds its value. */
  NUMBERS,
  ARRAY_LENGTHS,
  TEXTS,
  PLACES,
  FROM_FILE, /* FROM_FILE and EDITED tell the writer of JSON what to leave as it is. */
  EDITED,
  LISTS
};

static const struct {
  const char *name;
  int32_t type;
} sections[LISTS] = {[NAMES] = {"names", SXL_TEXT},
                     [TYPES] = {"types", SXL_TEXT},
                     [ATTRIBUTE_COUNTS] = {"attribute_counts", SXL_INTEGER},
                     [ATTRIBUTES] = {"attributes", SXL_TEXT},
                     [NUMBERS] = {"numbers", SXL_REAL},
                     [ARRAY_LENGTHS] = {"array_lengths", SXL_INTEGER},
                     [TEXTS] = {"texts", SXL_TEXT},
                     [PLACES] = {"places", SXL_INTEGER},
                     [FROM_FILE] = {"from_file", SXL_INTEGER},
                     [EDITED] = {"edited", SXL_INTEGER}};

/* ---- From a line to lists ------------------------------------------------------------------- */

static void add_string(struct list *list, const char *string) {
  sxl_text_append_bytes(&list->bytes, string, strlen(string) + 1);
}

static void add_integer(struct list *list, int64_t value) {
  sxl_text_append_bytes(&list->bytes, (const char *)&value, sizeof value);
}

static void add_reals(struct list *list, const double *values, int64_t count) {
  if (count > 0) {
    sxl_text_append_bytes(&list->bytes, (const char *)values, (size_t)count * sizeof *values);
  }
}

static void add_value(struct list *lists, const struct sxl_value *value) {
  add_string(&lists[ATTRIBUTES], sxl_attributes[value->id].name);
  add_integer(&lists[EDITED], value->edited);
  switch (sxl_attributes[value->id].kind) {
  case KIND_ARRAY:
    add_integer(&lists[ARRAY_LENGTHS], value->array.count);
    add_reals(&lists[NUMBERS], value->array.values, value->array.count);
    break;
  case KIND_CHOICE:
    add_string(&lists[TEXTS], sxl_choice_name(value->id, value->number));
    break;
  case KIND_NAME:
    add_string(&lists[TEXTS], value->element->name);
    break;
  case KIND_TEXT:
    add_string(&lists[TEXTS], value->text);
    break;
  default:
    add_reals(&lists[NUMBERS], &value->number, 1);
  }
}

static void fill_lists(struct list *lists, const sxl_elements *elements) {
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    const struct sxl_element *element = elements->defined[i];
    add_string(&lists[NAMES], element->name);
    add_string(&lists[TYPES], element->type->name);
    add_integer(&lists[ATTRIBUTE_COUNTS], element->value_count);
    add_integer(&lists[FROM_FILE], element->from_file);
    for (int64_t j = 0; j < element->value_count; ++j) {
      add_value(lists, &element->values[j]);
    }
  }
  for (int64_t place = 0; place < elements->count; ++place) {
    add_integer(&lists[PLACES], elements->places[place]->number);
  }
}

/* ---- From lists to a line ------------------------------------------------------------------- */

static bool has_more(const struct list *list) {
  return list->taken < list->bytes.length;
}

static int32_t take(struct list *lists, enum list_id id, int64_t count, size_t size,
                    const void **items) {
  struct list *list = &lists[id];
  SXL_CHECK(count >= 0 && count <= (list->bytes.length - list->taken) / (int64_t)size,
            SXL_ERROR_FORMAT, "the line's list of %s is too short", sections[id].name);
  *items = list->bytes.data + list->taken;
  list->taken += count * (int64_t)size;
  return SXL_OK;
}

/* A text has a zero past its end, so measuring a string is safe. */
static int32_t take_string(struct list *lists, enum list_id id, const char **string) {
  const void *start = NULL;
  const size_t length = strlen(sxl_text_string(&lists[id].bytes) + lists[id].taken);
  SXL_TRY(take(lists, id, (int64_t)length + 1, 1, &start));
  *string = start;
  return SXL_OK;
}

static int32_t take_integer(struct list *lists, enum list_id id, int64_t *value) {
  const void *word = NULL;
  SXL_TRY(take(lists, id, 1, sizeof *value, &word));
  memcpy(value, word, sizeof *value);
  return SXL_OK;
}

static int32_t take_numbers(struct list *lists, struct sxl_element *element,
                            enum sxl_attribute_id id) {
  const bool is_array = sxl_attributes[id].kind == KIND_ARRAY;
  int64_t count = 1;
  SXL_TRY(is_array ? take_integer(lists, ARRAY_LENGTHS, &count) : SXL_OK);
  const void *values = NULL;
  SXL_TRY(take(lists, NUMBERS, count, sizeof(double), &values));
  if (is_array) {
    return sxl_element_set_array(element, id, (struct sxl_array){values, count});
  }
  /* Setting k0 clears this flag, which comes before it in the list. */
  const double from_h = sxl_number(element, ATTR_K0_FROM_H);
  SXL_TRY(sxl_element_set_number(element, id, *(const double *)values));
  return id == ATTR_K0 ? sxl_element_set_number(element, ATTR_K0_FROM_H, from_h) : SXL_OK;
}

static int32_t take_value(struct list *lists, const sxl_elements *elements,
                          struct sxl_element *element) {
  const char *text = NULL;
  enum sxl_attribute_id id = ATTR_END;
  SXL_TRY(take_string(lists, ATTRIBUTES, &text));
  SXL_TRY(sxl_attribute_find(element->type, text, &id));
  const enum sxl_kind kind = sxl_attributes[id].kind;
  if (kind != KIND_CHOICE && kind != KIND_NAME && kind != KIND_TEXT) {
    return take_numbers(lists, element, id);
  }
  SXL_TRY(take_string(lists, TEXTS, &text));
  return sxl_set_from_text(elements, element, id, text);
}

static int32_t take_element(struct list *lists, const sxl_elements *elements,
                            struct sxl_element *element) {
  int64_t count = 0;
  SXL_TRY(take_integer(lists, ATTRIBUTE_COUNTS, &count));
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(take_value(lists, elements, element));
  }
  int64_t flag = 0;
  for (int64_t i = 0; i < element->value_count; ++i) {
    SXL_TRY(take_integer(lists, EDITED, &flag));
    element->values[i].edited = flag != 0;
    element->values[i].restored = true;
  }
  SXL_TRY(take_integer(lists, FROM_FILE, &flag));
  element->from_file = flag != 0;
  return SXL_OK;
}

static int32_t take_definition(struct list *lists, sxl_elements *elements) {
  const char *name = NULL;
  const char *type_name = NULL;
  const struct sxl_type *type = NULL;
  struct sxl_element *element = NULL;
  SXL_TRY(take_string(lists, NAMES, &name));
  SXL_TRY(take_string(lists, TYPES, &type_name));
  SXL_TRY(sxl_type_find(type_name, &type));
  return sxl_element_define(elements, type, name, &element);
}

static int32_t take_place(struct list *lists, sxl_elements *elements) {
  int64_t number = 0;
  SXL_TRY(take_integer(lists, PLACES, &number));
  SXL_CHECK(number >= 0 && number < elements->defined_count, SXL_ERROR_FORMAT,
            "place %" PRId64 " of the line holds no element", elements->count);
  SXL_TRY(sxl_reserve_place(elements, elements->count));
  sxl_place(elements, elements->count, elements->defined[number]);
  return SXL_OK;
}

static int32_t build_line(struct list *lists, sxl_elements *elements) {
  while (has_more(&lists[NAMES])) {
    SXL_TRY(take_definition(lists, elements));
  }
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    struct sxl_element *element = elements->defined[i];
    SXL_TRY(sxl_element_prefix_error(element, take_element(lists, elements, element)));
  }
  while (has_more(&lists[PLACES])) {
    SXL_TRY(take_place(lists, elements));
  }
  for (int id = 0; id < LISTS; ++id) {
    SXL_CHECK(!has_more(&lists[id]), SXL_ERROR_FORMAT, "the line's list of %s is too long",
              sections[id].name);
  }
  return SXL_OK;
}

/* ---- Both ways ------------------------------------------------------------------------------ */

static int32_t walk_list(struct sxl_container *file, enum list_id id, struct sxl_text *bytes) {
  if (sections[id].type == SXL_TEXT) {
    return sxl_container_text(file, sections[id].name, bytes);
  }
  SXL_TRY(bytes->status);
  int64_t count = bytes->length / (int64_t)sizeof(int64_t);
  if (sxl_container_is_reading(file)) {
    SXL_TRY(sxl_container_count(file, sections[id].name, &count));
    bytes->length = count * (int64_t)sizeof(int64_t);
    SXL_NEW(bytes->data, bytes->length);
  }
  return sxl_container_words(file, sections[id].name, sections[id].type, bytes->data, count,
                             sizeof(int64_t));
}

static int32_t walk_elements(struct sxl_container *file, sxl_elements *elements) {
  struct list lists[LISTS] = {0};
  const bool reading = sxl_container_is_reading(file);
  if (!reading) {
    fill_lists(lists, elements);
  }
  int32_t status = SXL_OK;
  for (int id = 0; status == SXL_OK && id < LISTS; ++id) {
    sxl_container_mark_optional(file, id >= FROM_FILE);
    status = walk_list(file, id, &lists[id].bytes);
  }
  sxl_container_mark_optional(file, false);
  if (status == SXL_OK && reading) {
    status = build_line(lists, elements);
  }
  for (int id = 0; id < LISTS; ++id) {
    free(lists[id].bytes.data);
  }
  return status;
}

int32_t sxl_walk_options(struct sxl_container *file, const struct sxl_option *options,
                         double *values, unsigned left_out) {
  const bool reading = sxl_container_is_reading(file);
  sxl_container_enter(file, "options", SXL_NONE);
  for (int i = 0; options[i].name != NULL; ++i) {
    if (!(left_out >> i & 1U) && (!reading || sxl_container_has(file, options[i].name))) {
      int found = 0;
      SXL_TRY(sxl_container_reals(file, options[i].name, &values[i], 1));
      SXL_TRY(sxl_option_accept(options, options[i].name, values[i], &found));
    }
  }
  sxl_container_leave(file);
  return sxl_container_status(file);
}

static int32_t walk_reference(struct sxl_container *file, struct sxl_reference *reference) {
  sxl_container_reals(file, "p0c", &reference->p0c, 1);
  sxl_container_reals(file, "mass0", &reference->mass0, 1);
  SXL_TRY(sxl_container_reals(file, "q0", &reference->q0, 1));
  return reference->p0c != 0.0 ? sxl_check_reference(*reference) : SXL_OK;
}

static int32_t walk_knots(struct sxl_container *file, struct sxl_energy_program *program) {
  sxl_container_enter(file, "energy_program", SXL_NONE);
  struct sxl_knot *knots = program->knots;
  sxl_container_words(file, "time", SXL_REAL, &knots->time, program->count, sizeof *knots);
  sxl_container_words(file, "p0c", SXL_REAL, &knots->p0c, program->count, sizeof *knots);
  SXL_TRY(sxl_container_reals(file, "mass0", &program->mass0, 1));
  sxl_container_leave(file);
  return sxl_check_reference((struct sxl_reference){1.0, program->mass0, 1.0});
}

static int32_t walk_program(struct sxl_container *file, struct sxl_energy_program *program) {
  if (!sxl_container_is_reading(file)) {
    return program->count > 0 ? walk_knots(file, program) : SXL_OK;
  }
  if (!sxl_container_has(file, "energy_program")) {
    return SXL_OK;
  }
  struct sxl_energy_program saved = {0};
  SXL_TRY(sxl_container_count(file, "energy_program/time", &saved.count));
  SXL_NEW(saved.knots, saved.count);
  int32_t status = walk_knots(file, &saved);
  status = status == SXL_OK ? sxl_energy_program_copy(&saved, program) : status;
  sxl_energy_program_free(&saved);
  return status;
}

/* A string that may be NULL. */
static int32_t walk_string(struct sxl_container *file, const char *name, char **string) {
  if (!sxl_container_is_reading(file)) {
    return *string != NULL ? sxl_container_put_string(file, name, *string) : SXL_OK;
  }
  struct sxl_text text = {0};
  const int32_t status =
      sxl_container_has(file, name) ? sxl_container_text(file, name, &text) : SXL_OK;
  *string = text.data;
  return status;
}

/* What sxl_elements_save() needs, to keep the rest of the file that the line came from. */
static int32_t walk_origin(struct sxl_container *file, sxl_elements *elements,
                           const char *first_json) {
  int64_t edited = elements->reference_edited;
  int64_t shared =
      first_json != NULL && elements->json != NULL && strcmp(first_json, elements->json) == 0;
  sxl_container_integer(file, "reference_edited", &edited, 0, 1);
  SXL_TRY(sxl_container_integer(file, "json_is_shared", &shared, 0, first_json != NULL));
  elements->reference_edited = edited != 0;
  if (shared == 0) {
    SXL_TRY(walk_string(file, "json", &elements->json));
  } else if (elements->json == NULL && first_json != NULL) {
    elements->json = sxl_duplicate(first_json);
    SXL_TRY(elements->json != NULL ? SXL_OK : SXL_ERROR_MEMORY);
  }
  return walk_string(file, "json_line", &elements->json_line);
}

static int32_t walk_unsupported(struct sxl_container *file, const char *name, char *names,
                                size_t size) {
  if (!sxl_container_is_reading(file)) {
    return *names != '\0' ? sxl_container_put_string(file, name, names) : SXL_OK;
  }
  char *text = NULL;
  const int32_t status = walk_string(file, name, &text);
  (void)snprintf(names, size, "%s", text != NULL ? text : "");
  free(text);
  return status;
}

static int32_t walk_presets(struct sxl_container *file, sxl_elements *elements) {
  static const char *const uses[USES] = {"unsupported_in_tracking", "unsupported_in_optics",
                                         "unsupported_in_6d_optics"};
  if (sxl_container_is_reading(file) && !sxl_container_has(file, "presets")) {
    return SXL_OK;
  }
  struct sxl_presets *presets = &elements->presets;
  int64_t ignored = elements->options[LINE_IGNORE_UNSUPPORTED] != 0.0;
  sxl_container_enter(file, "presets", SXL_NONE);
  sxl_container_reals(file, "orbit", presets->orbit, SXL_COUNT_OF(presets->orbit));
  sxl_container_integer(file, "synchrotron_motion", &presets->synchrotron_motion, 0, 1);
  sxl_container_integer(file, "reverse", &presets->reverse, 0, 1);
  sxl_container_integer(file, "ignore_unsupported", &ignored, 0, 1);
  if (sxl_container_is_reading(file)) {
    elements->options[LINE_IGNORE_UNSUPPORTED] = (double)ignored;
  }
  for (int use = 0; use < USES; ++use) {
    SXL_TRY(walk_unsupported(file, uses[use], presets->unsupported[use],
                             sizeof presets->unsupported[use]));
  }
  sxl_container_leave(file);
  return sxl_container_status(file);
}

/* Release 0.1 kept the knobs only in the text of the line's file. */
static int32_t read_old_knobs(sxl_elements *elements) {
  const bool has_any = elements->json != NULL && strstr(elements->json, "\"_var_man") != NULL;
  return has_any ? sxl_parse_knobs(elements->json, elements->json_line, elements, true) : SXL_OK;
}

static int32_t walk_knob_text(struct sxl_container *file, sxl_elements *elements,
                              struct sxl_text *text) {
  const bool reading = sxl_container_is_reading(file);
  int64_t is_frozen = elements->options[LINE_FREEZE_TIME] != 0.0;
  SXL_TRY(reading ? SXL_OK : sxl_print_knobs(elements, text));
  sxl_container_text(file, "knobs", text);
  SXL_TRY(sxl_container_integer(file, "freeze_time", &is_frozen, 0, 1));
  if (reading) {
    SXL_TRY(text->length > 0 ? sxl_parse_knobs(text->data, NULL, elements, false) : SXL_OK);
    elements->options[LINE_FREEZE_TIME] = (double)is_frozen;
  }
  return SXL_OK;
}

/* The elements hold all that knobs give them, so knobs change a result only if they follow the
 * time. */
static int32_t walk_knobs(struct sxl_container *file, sxl_elements *elements) {
  if (sxl_container_is_reading(file) && !sxl_container_has(file, "knobs")) {
    return read_old_knobs(elements);
  }
  sxl_container_mark_optional(file, !sxl_follows_time(elements));
  struct sxl_text text = {0};
  const int32_t status = sxl_container_skips(file) ? SXL_OK : walk_knob_text(file, elements, &text);
  free(text.data);
  return status;
}

int32_t sxl_walk_line(struct sxl_container *file, sxl_elements *elements, const char *first_json) {
  SXL_TRY(walk_elements(file, elements));
  /* A study identifies its line by a digest of these sections, which an unused option must not
   * change. */
  static const int added[] = {LINE_SPEED_OF_LIGHT, LINE_CONVERGED_OPTICS, LINE_FREEZE_ZETA,
                              LINE_FREEZE_ENERGY};
  unsigned left_out =
      1U << LINE_TRUST_SOURCE | 1U << LINE_IGNORE_UNSUPPORTED | 1U << LINE_FREEZE_TIME;
  for (int i = 0; !sxl_container_is_reading(file) && i < SXL_COUNT_OF(added); ++i) {
    left_out |= (unsigned)(elements->options[added[i]] == 0.0) << added[i];
  }
  SXL_TRY(sxl_walk_options(file, sxl_line_options, elements->options, left_out));
  SXL_TRY(walk_reference(file, &elements->reference));
  SXL_TRY(walk_program(file, &elements->program));
  sxl_container_mark_optional(file, true);
  int32_t status = walk_origin(file, elements, first_json);
  status = status == SXL_OK ? walk_presets(file, elements) : status;
  status = status == SXL_OK ? walk_knobs(file, elements) : status;
  sxl_container_mark_optional(file, false);
  return status;
}
