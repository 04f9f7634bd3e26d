/* The places of the line. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/near_names.h"
#include "base/table.h"
#include "base/text.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"
#include "lattice/kinds.h"
#include "lattice/parents.h"

#include <stdio.h>
#include <string.h>

int32_t sxl_check_place(const sxl_elements *elements, int64_t index) {
  SXL_CHECK(index >= 0 && index < elements->count, SXL_ERROR_ARGUMENT,
            "index %" PRId64 " is outside the line, which has %" PRId64 " elements", index,
            elements->count);
  return SXL_OK;
}

int32_t sxl_reserve_place(sxl_elements *elements, int64_t index) {
  if (index != elements->count) {
    SXL_TRY(sxl_check_place(elements, index));
  }
  SXL_CHECK(elements->count < SXL_MAX_PLACES, SXL_ERROR_UNSUPPORTED,
            "a line holds at most %d elements", SXL_MAX_PLACES);
  SXL_RESERVE(elements->places, elements->capacity, elements->count + 1);
  SXL_RESERVE(elements->serials, elements->serial_capacity, elements->count + 1);
  return SXL_OK;
}

/* Moves the places from `from` on so that they start at `to`. */
static void move_tail(sxl_elements *elements, int64_t from, int64_t to) {
  memmove(elements->places + to, elements->places + from,
          (size_t)(elements->count - from) * sizeof(struct sxl_element *));
  memmove(elements->serials + to, elements->serials + from,
          (size_t)(elements->count - from) * sizeof *elements->serials);
  elements->count += to - from;
  elements->layout_revision = ++elements->revision;
}

void sxl_place(sxl_elements *elements, int64_t index, struct sxl_element *element) {
  move_tail(elements, index, index + 1);
  elements->places[index] = element;
  elements->serials[index] = ++elements->last_serial;
  ++element->uses;
}

int32_t sxl_replace_places(sxl_elements *elements, struct sxl_element **places, int64_t count) {
  int64_t *serials = sxl_allocate(count, sizeof *serials);
  if (serials == NULL) {
    free(places);
    return SXL_ERROR_MEMORY;
  }
  for (int64_t i = 0, old = 0; i < count; ++i) {
    while (old < elements->count && !sxl_stands_alone(elements->places[old])) {
      ++old;
    }
    const bool is_kept = old < elements->count && places[i] == elements->places[old];
    serials[i] = is_kept ? elements->serials[old++] : ++elements->last_serial;
  }
  free(elements->serials);
  elements->serials = serials;
  for (int64_t i = 0; i < elements->count; ++i) {
    --elements->places[i]->uses;
  }
  for (int64_t i = 0; i < count; ++i) {
    ++places[i]->uses;
  }
  free(elements->places);
  elements->places = places;
  elements->count = elements->capacity = elements->serial_capacity = count;
  elements->layout_revision = ++elements->revision;
  return SXL_OK;
}

static int32_t insert(sxl_elements *elements, int64_t index, const char *type_name,
                      const char *name) {
  const struct sxl_type *type = NULL;
  SXL_TRY(sxl_type_find(type_name, &type));
  SXL_TRY(sxl_reserve_place(elements, index));
  char made_up[80];
  for (int64_t number = elements->defined_count; name == NULL; ++number) {
    (void)snprintf(made_up, sizeof made_up, "%s_%" PRId64, type->name, number);
    name = sxl_element_named(elements, made_up) == NULL ? made_up : NULL;
  }
  struct sxl_element *element = NULL;
  SXL_TRY(sxl_element_create(elements, type, name, &element));
  sxl_place(elements, index, element);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_insert(sxl_elements *elements, int64_t index, const char *type,
                                       const char *name) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(type);
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, insert(elements, index, type, name));
}

SXL_EXPORT int32_t sxl_elements_append(sxl_elements *elements, const char *type, const char *name,
                                       int64_t *index) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(type);
  sxl_elements_lock(elements);
  const int32_t status = insert(elements, elements->count, type, name);
  if (status == SXL_OK && index != NULL) {
    *index = elements->count - 1;
  }
  return sxl_elements_unlock(elements, status);
}

static int32_t repeat(sxl_elements *elements, int64_t index, const char *name) {
  struct sxl_element *element = NULL;
  SXL_TRY(sxl_element_find(elements, name, &element));
  SXL_TRY(sxl_reserve_place(elements, index));
  sxl_place(elements, index, element);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_repeat(sxl_elements *elements, int64_t index, const char *name) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, repeat(elements, index, name));
}

static int32_t remove_places(sxl_elements *elements, int64_t begin, int64_t end) {
  SXL_CHECK(0 <= begin && begin <= end && end <= elements->count, SXL_ERROR_ARGUMENT,
            "[%" PRId64 ", %" PRId64 ") is not a range of the line's %" PRId64 " elements", begin,
            end, elements->count);
  for (int64_t i = begin; i < end; ++i) {
    --elements->places[i]->uses;
  }
  if (begin < end) {
    move_tail(elements, end, begin);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_remove(sxl_elements *elements, int64_t begin, int64_t end) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, remove_places(elements, begin, end));
}

SXL_EXPORT int32_t sxl_elements_count(const sxl_elements *elements, int64_t *count) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(count);
  sxl_elements_lock(elements);
  *count = elements->count;
  return sxl_elements_unlock(elements, SXL_OK);
}

static int32_t find_place(const sxl_elements *elements, const char *name, int64_t begin,
                          int64_t *index) {
  SXL_CHECK(begin >= 0, SXL_ERROR_ARGUMENT, "the search cannot begin at %" PRId64, begin);
  struct sxl_element *element = sxl_element_named(elements, name);
  for (int64_t i = begin; i < elements->count; ++i) {
    if (element != NULL ? elements->places[i] == element
                        : sxl_is_of_family(elements->places[i], name)) {
      *index = i;
      return SXL_OK;
    }
  }
  /* An element that has been sliced stands where its first slice does. */
  for (int64_t i = begin; element != NULL && i < elements->count; ++i) {
    const struct sxl_element *here = elements->places[i];
    if ((here->type->traits & SLICE) && sxl_parent(here) == element &&
        sxl_number(here, ATTR_SLICE_OFFSET) == 0.0) {
      *index = i;
      return SXL_OK;
    }
  }
  if (sxl_family_member(elements, name) == NULL &&
      sxl_element_find(elements, name, &element) != SXL_OK) {
    struct sxl_near_names near = sxl_near_names_of(name);
    for (int64_t i = 0; i < elements->defined_count; ++i) {
      sxl_consider_element(&near, elements->defined[i]->name);
    }
    sxl_suggest_names(&near, "");
    return SXL_ERROR_NOT_FOUND;
  }
  return SXL_FAIL(SXL_ERROR_NOT_FOUND, "'%s' has no place at or after index %" PRId64, name, begin);
}

SXL_EXPORT int32_t sxl_elements_find(const sxl_elements *elements, const char *name, int64_t begin,
                                     int64_t *index) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(index);
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, find_place(elements, name, begin, index));
}

SXL_EXPORT int32_t sxl_elements_identify(const sxl_elements *elements, int64_t index,
                                         const char **name, const char **type) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(type);
  sxl_elements_lock(elements);
  const int32_t status = sxl_check_place(elements, index);
  if (status == SXL_OK) {
    *name = elements->places[index]->name;
    *type = elements->places[index]->type->name;
  }
  return sxl_elements_unlock(elements, status);
}

static void add_kinds_and_families(struct sxl_table_builder *table, const sxl_elements *elements) {
  const int64_t kinds = sxl_table_add_texts(table, "kind", elements->count);
  const int64_t families = sxl_table_add_texts(table, "family", elements->count);
  for (int64_t row = 0; table->status == SXL_OK && row < elements->count; ++row) {
    const char *name = elements->places[row]->name;
    struct sxl_text family = {0};
    sxl_text_append_bytes(&family, name, sxl_family_length(name));
    table->status = family.status;
    sxl_table_set_text(table, families, row, sxl_text_string(&family));
    free(family.data);
    sxl_table_set_text(table, kinds, row, sxl_kind_of(elements->places[row]));
  }
}

SXL_EXPORT int32_t sxl_elements_describe(const sxl_elements *elements, sxl_table **places) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(places);
  sxl_elements_lock(elements);
  const fenv_t callers = sxl_arithmetic_enter();
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", elements->count);
  const int64_t types = sxl_table_add_texts(&table, "type", elements->count);
  double *positions = sxl_table_add_reals(&table, "s", SXL_SHAPE(elements->count));
  double *lengths = sxl_table_add_reals(&table, "length", SXL_SHAPE(elements->count));
  for (int64_t row = 0; table.status == SXL_OK && row < elements->count; ++row) {
    const struct sxl_element *element = elements->places[row];
    positions[row] = row > 0 ? positions[row - 1] + lengths[row - 1] : 0.0;
    lengths[row] = sxl_element_length(element);
    sxl_table_set_text(&table, names, row, element->name);
    sxl_table_set_text(&table, types, row, element->type->name);
  }
  add_kinds_and_families(&table, elements);
  sxl_arithmetic_leave(&callers);
  return sxl_elements_unlock(elements, sxl_table_finish(&table, places));
}
