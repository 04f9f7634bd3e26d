#include "lattice/element.h"

#include "base/memory.h"
#include "base/options.h"
#include "lattice/parameter_names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static size_t word_of(enum sxl_attribute_id id) {
  return (size_t)id / 64 % SXL_STORED_WORDS;
}

static uint64_t bit_of(enum sxl_attribute_id id) {
  return UINT64_C(1) << ((size_t)id % 64);
}

static struct sxl_value *find_value(const struct sxl_element *element, enum sxl_attribute_id id) {
  if ((element->stored[word_of(id)] & bit_of(id)) == 0) {
    return NULL;
  }
  for (int64_t i = 0; i < element->value_count; ++i) {
    if (element->values[i].id == id) {
      return &element->values[i];
    }
  }
  return NULL;
}

static double tabulated_length(const struct sxl_element *kick_map) {
  const struct sxl_element *table = sxl_linked(kick_map, ATTR_KICK_TABLE);
  const struct sxl_value *length = table != NULL ? find_value(table, ATTR_TABULATED_LENGTH) : NULL;
  return length != NULL ? length->number : 0.0;
}

double sxl_number(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_value *value = find_value(element, id);
  if (value != NULL) {
    return value->number;
  }
  if (id == ATTR_LENGTH && element->type->id == TYPE_KickMap) {
    return tabulated_length(element);
  }
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  return attribute->kind == KIND_CHOICE ? attribute->choices[sxl_default_differs_in_files(id)].code
                                        : attribute->initial;
}

bool sxl_is_set(const struct sxl_element *element, enum sxl_attribute_id id) {
  return find_value(element, id) != NULL;
}

struct sxl_array sxl_array(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_value *value = find_value(element, id);
  return value != NULL ? value->array : (struct sxl_array){NULL, 0};
}

struct sxl_element *sxl_linked(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_value *value = find_value(element, id);
  return value != NULL ? value->element : NULL;
}

const char *sxl_text_of(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_value *value = find_value(element, id);
  return value != NULL ? value->text : "";
}

bool sxl_is_as_loaded(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_value *value = find_value(element, id);
  return value != NULL && (!value->edited || value->restored);
}

bool sxl_is_edited(const struct sxl_element *element, enum sxl_attribute_id id) {
  bool edited = !element->from_file;
  for (int64_t i = 0; i < element->value_count; ++i) {
    edited |= element->values[i].edited && (id == ATTR_END || id == element->values[i].id);
  }
  return edited;
}

static void drop_value(const struct sxl_value *value) {
  free((void *)value->array.values);
  free(value->text);
  if (value->element != NULL) {
    --value->element->uses;
  }
}

int32_t sxl_element_reserve(struct sxl_element *element, int count) {
  SXL_RESERVE(element->values, element->value_capacity, element->value_count + count);
  return SXL_OK;
}

/* Takes over what `value` holds, unless it fails. */
static int32_t store(struct sxl_element *element, struct sxl_value value) {
  struct sxl_value *stored = find_value(element, value.id);
  if (stored == NULL) {
    SXL_TRY(sxl_element_reserve(element, 1));
    stored = &element->values[element->value_count++];
    element->stored[word_of(value.id)] |= bit_of(value.id);
  } else {
    drop_value(stored);
  }
  *stored = value;
  stored->edited = true;
  return SXL_OK;
}

int32_t sxl_element_set_number(struct sxl_element *element, enum sxl_attribute_id id,
                               double value) {
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  if (attribute->kind == KIND_CHOICE) {
    SXL_CHECK(sxl_choice_name(id, value) != NULL, SXL_ERROR_ARGUMENT,
              "%s is %g, which is the code of no choice", attribute->name, value);
  } else {
    SXL_TRY(sxl_check_range(attribute->name, value, attribute->minimum, attribute->maximum,
                            attribute->kind != KIND_REAL));
  }
  if (id == ATTR_K0) {
    SXL_TRY(sxl_element_reserve(element, 2));
    SXL_TRY(store(element, (struct sxl_value){.id = ATTR_K0_FROM_H, .number = 0.0}));
  }
  return store(element, (struct sxl_value){.id = id, .number = value});
}

int32_t sxl_element_set_array(struct sxl_element *element, enum sxl_attribute_id id,
                              struct sxl_array array) {
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  SXL_CHECK(array.count >= 0 && array.count <= attribute->longest, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but may have 0 to %" PRId64, attribute->name, array.count,
            attribute->longest);
  SXL_CHECK(attribute->rank == 0 || array.count == 0 || array.count == attribute->longest,
            SXL_ERROR_ARGUMENT, "%s has %" PRId64 " entries, but must have %" PRId64,
            attribute->name, array.count, attribute->longest);
  for (int64_t i = 0; i < array.count; ++i) {
    if (!isfinite(array.values[i])) {
      char label[64];
      (void)snprintf(label, sizeof label, "%s[%" PRId64 "]", attribute->name, i);
      return sxl_check_range(label, array.values[i], attribute->minimum, attribute->maximum, false);
    }
  }
  struct sxl_value *old = find_value(element, id);
  if (old != NULL && array.count > 0 && old->array.count == array.count) {
    memmove((double *)old->array.values, array.values, (size_t)array.count * sizeof *array.values);
    *old = (struct sxl_value){.id = id, .edited = true, .array = old->array};
    return SXL_OK;
  }
  double *copy = NULL;
  if (array.count > 0) {
    SXL_NEW(copy, array.count);
    memcpy(copy, array.values, (size_t)array.count * sizeof *copy);
  }
  const int32_t status = store(element, (struct sxl_value){.id = id, .array = {copy, array.count}});
  if (status != SXL_OK) {
    free(copy);
  }
  return status;
}

int32_t sxl_element_set_entry(struct sxl_element *element, enum sxl_attribute_id id, int64_t index,
                              double value) {
  const struct sxl_array old = sxl_array(element, id);
  const int64_t count = old.count > index ? old.count : index + 1;
  double *values = NULL;
  SXL_NEW(values, count);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = i == index ? value : sxl_entry(old, i);
  }
  const int32_t status = sxl_element_set_array(element, id, (struct sxl_array){values, count});
  free(values);
  return status;
}

double *sxl_element_storage(struct sxl_element *element, enum sxl_attribute_id id) {
  struct sxl_value *value = find_value(element, id);
  return value->array.count > 0 ? (double *)value->array.values : &value->number;
}

int32_t sxl_element_set_text(struct sxl_element *element, enum sxl_attribute_id id,
                             const char *text) {
  if (id == ATTR_PARAMETER_NAMES) {
    SXL_TRY(sxl_check_parameter_names(element->type, text));
  }
  char *copy = sxl_duplicate(text);
  const int32_t status =
      copy != NULL ? store(element, (struct sxl_value){.id = id, .text = copy}) : SXL_ERROR_MEMORY;
  if (status != SXL_OK) {
    free(copy);
  }
  return status;
}

int32_t sxl_element_set_link(struct sxl_element *element, enum sxl_attribute_id id,
                             struct sxl_element *target) {
  SXL_TRY(store(element, (struct sxl_value){.id = id, .element = target}));
  ++target->uses;
  return SXL_OK;
}

int32_t sxl_element_copy(const struct sxl_element *from, struct sxl_element *to) {
  for (int64_t i = 0; i < from->value_count; ++i) {
    const struct sxl_value *value = &from->values[i];
    if (value->array.count > 0) {
      SXL_TRY(sxl_element_set_array(to, value->id, value->array));
    } else if (value->text != NULL) {
      SXL_TRY(sxl_element_set_text(to, value->id, value->text));
    } else {
      SXL_TRY(store(to, (struct sxl_value){.id = value->id, .number = value->number}));
    }
    to->values[i].edited = value->edited;
    to->values[i].restored = value->restored;
  }
  to->from_file = from->from_file;
  to->function = from->function;
  to->callback = from->callback;
  to->user = from->user;
  return SXL_OK;
}

void sxl_element_clear(struct sxl_element *element) {
  for (int64_t i = 0; i < element->value_count; ++i) {
    drop_value(&element->values[i]);
  }
  free(element->values);
  element->values = NULL;
  element->function = NULL;
  element->callback = NULL;
  element->value_count = element->value_capacity = 0;
  memset(element->stored, 0, sizeof element->stored);
}

int32_t sxl_element_overwrite(const struct sxl_element *from, struct sxl_element *to) {
  bool is_alike = from->value_count == to->value_count;
  for (int64_t i = 0; is_alike && i < from->value_count; ++i) {
    is_alike = from->values[i].id == to->values[i].id;
  }
  if (!is_alike) {
    sxl_element_clear(to);
  }
  return sxl_element_copy(from, to);
}

void sxl_element_take_values(struct sxl_element *element, const struct sxl_element *from) {
  sxl_element_clear(element);
  element->values = from->values;
  element->value_count = from->value_count;
  element->value_capacity = from->value_capacity;
  memcpy(element->stored, from->stored, sizeof element->stored);
}

void sxl_element_make_marker(struct sxl_element *element) {
  sxl_element_clear(element);
  element->type = sxl_type_named("Marker");
}
