#include "lattice/selection.h"

#include "base/memory.h"
#include "base/near_names.h"
#include "base/pattern.h"
#include "base/table.h"
#include "base/text.h"
#include "lattice/kinds.h"
#include "lattice/parameter_names.h"
#include "lattice/parents.h"

#include <string.h>

enum aspect { BY_NAME, BY_TYPE, BY_FAMILY, ASPECTS };

struct criterion {
  enum aspect aspect;
  const char *text;
  bool is_literal, ignores_case;
  bool takes_families; /* A name that is no element's may be a family's. */
  struct sxl_pattern pattern;
};

static bool accepts(struct criterion *criterion, const char *word, size_t length) {
  if (!criterion->is_literal) {
    return sxl_pattern_matches(&criterion->pattern, word, (int64_t)length);
  }
  return criterion->ignores_case
             ? sxl_is_same_word(criterion->text, word, length)
             : strncmp(criterion->text, word, length) == 0 && criterion->text[length] == '\0';
}

static bool meets(struct criterion *criterion, const struct sxl_element *element) {
  if (criterion->text == NULL) {
    return true;
  }
  if (criterion->aspect == BY_TYPE) {
    const char *type = element->type->name;
    const char *kind = sxl_kind_of(element);
    return accepts(criterion, type, strlen(type)) || accepts(criterion, kind, strlen(kind));
  }
  const char *name = element->name;
  return (criterion->aspect == BY_NAME && accepts(criterion, name, strlen(name))) ||
         (criterion->takes_families && accepts(criterion, name, sxl_family_length(name)));
}

static bool place_meets(struct criterion *criterion, const struct sxl_element *element) {
  const struct sxl_element *whole = sxl_whole(element);
  return meets(criterion, element) || (whole != element && meets(criterion, whole));
}

static int32_t prepare(struct criterion *criterion, const sxl_elements *line) {
  criterion->is_literal = true;
  for (int round = criterion->aspect != BY_NAME; round < 2; ++round) {
    criterion->takes_families = round > 0;
    for (int64_t place = 0; place < line->count; ++place) {
      if (place_meets(criterion, line->places[place])) {
        return SXL_OK;
      }
    }
  }
  criterion->is_literal = false;
  return criterion->text != NULL ? sxl_pattern_compile(&criterion->pattern, criterion->text)
                                 : SXL_OK;
}

static int32_t refuse_empty(const struct criterion *criteria) {
  static const char *const words[ASPECTS] = {"name", "type", "family"};
  struct sxl_text text = {0};
  for (int aspect = 0; aspect < ASPECTS; ++aspect) {
    if (criteria[aspect].text != NULL) {
      sxl_text_append(&text, " %s the %s '%.100s'", text.length > 0 ? "and" : "with", words[aspect],
                      criteria[aspect].text);
    }
  }
  if (criteria[BY_TYPE].text != NULL && sxl_text_contains(criteria[BY_TYPE].text, "monitor")) {
    sxl_text_append(&text,
                    "; a position monitor from pyAT, MAD-X or elegant is a Marker or a Drift "
                    "here, so select it by its name or family, such as 'BPM.*'");
  }
  return SXL_FAIL_WITH(&text, SXL_ERROR_NOT_FOUND, "the line has no element");
}

static int32_t collect(const sxl_elements *line, struct criterion *criteria,
                       struct sxl_selection *selection) {
  SXL_NEW(selection->elements, line->count);
  SXL_NEW(selection->places, line->count);
  bool *is_taken = NULL;
  SXL_NEW(is_taken, line->defined_count);
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = line->places[place];
    const struct sxl_element *whole = sxl_whole(element);
    const struct sxl_element *chosen = meets(&criteria[BY_TYPE], whole)     ? whole
                                       : meets(&criteria[BY_TYPE], element) ? element
                                                                            : NULL;
    if (chosen != NULL && !is_taken[chosen->number] && place_meets(&criteria[BY_NAME], element) &&
        place_meets(&criteria[BY_FAMILY], element)) {
      is_taken[chosen->number] = true;
      selection->places[selection->count] = place;
      selection->elements[selection->count++] = line->defined[chosen->number];
    }
  }
  free(is_taken);
  return selection->count > 0 ? SXL_OK : refuse_empty(criteria);
}

int32_t sxl_select(const sxl_elements *line, struct sxl_criteria criteria,
                   struct sxl_selection *selection) {
  *selection = (struct sxl_selection){0};
  struct criterion each[ASPECTS] = {{.aspect = BY_NAME, .text = criteria.name},
                                    {.aspect = BY_TYPE, .text = criteria.type},
                                    {.aspect = BY_FAMILY, .text = criteria.family}};
  int32_t status = SXL_OK;
  for (int aspect = 0; status == SXL_OK && aspect < ASPECTS; ++aspect) {
    status = prepare(&each[aspect], line);
  }
  status = status == SXL_OK ? collect(line, each, selection) : status;
  for (int aspect = 0; aspect < ASPECTS; ++aspect) {
    sxl_pattern_free(&each[aspect].pattern);
  }
  return status;
}

/* The length of ELEMENTS in ELEMENTS.ATTRIBUTE, or 0 if the text has not that form. */
static size_t length_of_elements(const char *text) {
  const char *dot = strrchr(text, '.');
  if (dot == NULL || dot == text || dot[-1] == '\\') {
    return 0;
  }
  const char *end = dot + 1;
  while (sxl_is_word_letter(*end)) {
    ++end;
  }
  const bool is_attribute =
      end > dot + 1 &&
      (*end == '\0' || (*end == '[' && strcmp(end + 1 + strspn(end + 1, "0123456789"), "]") == 0));
  return is_attribute ? (size_t)(dot - text) : 0;
}

bool sxl_is_pattern(const char *text) {
  return strpbrk(text, "*+?[(|{\\") != NULL;
}

/* The defined elements that have a text as their name or their family's. */
struct namesakes {
  int64_t exact, in_either_case;
};

/* Most names differ in their first letters, so this is much faster than a selection. */
static struct namesakes count_namesakes(const sxl_elements *line, const char *text) {
  const size_t length = strlen(text);
  struct namesakes found = {0};
  for (int64_t i = 0; i < line->defined_count; ++i) {
    const char *name = line->defined[i]->name;
    if (sxl_is_same_word(text, name, length) &&
        (name[length] == '\0' || sxl_family_length(name) == length)) {
      ++found.in_either_case;
      found.exact += strncmp(name, text, length) == 0;
    }
  }
  return found;
}

static int32_t select_named(const sxl_elements *line, const char *name, bool takes_dots,
                            struct sxl_selected_numbers *numbers) {
  struct sxl_selection *selection = &numbers->selection;
  const struct namesakes found = count_namesakes(line, name);
  numbers->named = sxl_element_named(line, name);
  if (numbers->named != NULL && found.exact == 1) {
    SXL_NEW(selection->elements, 1);
    selection->elements[selection->count++] = line->defined[sxl_whole(numbers->named)->number];
    return SXL_OK;
  }
  if (found.in_either_case == 0) {
    return takes_dots || sxl_is_pattern(name)
               ? sxl_select(line, (struct sxl_criteria){.name = name}, selection)
               : SXL_OK;
  }
  struct criterion each[ASPECTS] = {{.aspect = BY_NAME,
                                     .text = name,
                                     .is_literal = true,
                                     .ignores_case = found.exact == 0,
                                     .takes_families = true}};
  SXL_TRY(collect(line, each, selection));
  for (int64_t i = 0; i < selection->count; ++i) {
    const char *own = selection->elements[i]->name;
    numbers->is_family |= !sxl_is_same_word(name, own, strlen(own));
  }
  return SXL_OK;
}

int32_t sxl_select_numbers(const sxl_elements *line, const char *text, bool takes_dots,
                           struct sxl_selected_numbers *numbers) {
  const size_t length = length_of_elements(text);
  *numbers = (struct sxl_selected_numbers){.attribute = text + length + (length > 0)};
  if (length == 0) {
    return SXL_OK;
  }
  struct sxl_text name = {0};
  sxl_text_append_bytes(&name, text, length);
  SXL_TRY(name.status);
  const int32_t status = select_named(line, name.data, takes_dots, numbers);
  free(name.data);
  return status == SXL_ERROR_NOT_FOUND ? SXL_OK : status;
}

int32_t sxl_read_selection(const sxl_elements *line, const sxl_table *table,
                           struct sxl_selection *selection) {
  *selection = (struct sxl_selection){0};
  const int64_t *places = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_integers(table, "place", &places, &count));
  SXL_NEW(selection->elements, count);
  for (; selection->count < count; ++selection->count) {
    const char *name = NULL;
    SXL_TRY(sxl_table_get_text(table, "name", selection->count, &name));
    SXL_TRY(sxl_element_find(line, name, &selection->elements[selection->count]));
  }
  return SXL_OK;
}

void sxl_selection_free(struct sxl_selection *selection) {
  free(selection->elements);
  free(selection->places);
}

static int32_t tabulate(const struct sxl_selection *selection, sxl_table **selected) {
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", selection->count);
  const int64_t types = sxl_table_add_texts(&table, "type", selection->count);
  int64_t *places = sxl_table_add_integers(&table, "place", SXL_SHAPE(selection->count));
  for (int64_t row = 0; table.status == SXL_OK && row < selection->count; ++row) {
    places[row] = selection->places[row];
    sxl_table_set_text(&table, names, row, selection->elements[row]->name);
    sxl_table_set_text(&table, types, row, selection->elements[row]->type->name);
  }
  return sxl_table_finish(&table, selected);
}

SXL_EXPORT int32_t sxl_elements_select(const sxl_elements *elements, const char *name,
                                       const char *type, const char *family,
                                       sxl_table **selection) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(selection);
  struct sxl_selection found;
  sxl_elements_lock(elements);
  int32_t status = sxl_select(elements, (struct sxl_criteria){name, type, family}, &found);
  status = status == SXL_OK ? tabulate(&found, selection) : status;
  sxl_selection_free(&found);
  return sxl_elements_unlock(elements, status);
}
