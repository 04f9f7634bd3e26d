#include "config.h"

#include "support/fixtures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kind_of(const sxl_elements *line, const char *name, const char *attribute) {
  const char *type = NULL;
  sxl_table *attributes = NULL;
  OK(sxl_elements_get_type(line, name, &type));
  OK(sxl_types_describe(type, &attributes));
  const int64_t row = row_of(KEEP(attributes), "name", attribute);
  if (row < 0) {
    FAIL("%s has no attribute %s", type, attribute);
  }
  return text_in(attributes, "kind", row);
}

static double parse_number(const char *text) {
  char *end = NULL;
  const double number = strtod(text, &end);
  if (end == text || *end != '\0') {
    FAIL("'%s' is not a number", text);
  }
  return number;
}

static void assign(sxl_elements *line, const char *name, char *value) {
  const char *attribute = strsep(&value, "=");
  if (value == NULL) {
    FAIL("'%s' has no value", attribute);
  }
  const char *kind = kind_of(line, name, attribute);
  if (strcmp(kind, "choice") == 0 || strcmp(kind, "name") == 0 || strcmp(kind, "text") == 0) {
    OK(sxl_elements_set_text(line, name, attribute, value));
  } else if (strcmp(kind, "array") == 0) {
    double *entries = scratch((int64_t)strlen(value), sizeof *entries);
    int64_t count = 0;
    while (value != NULL && *value != '\0') {
      entries[count++] = parse_number(strsep(&value, ","));
    }
    OK(sxl_elements_set_array(line, name, attribute, count, entries));
  } else {
    OK(sxl_elements_set_number(line, name, attribute, parse_number(value)));
  }
}

static void apply(sxl_elements *line, char *description, int appends) {
  while (description != NULL) {
    char *rest = NULL;
    const char *name = strtok_r(strsep(&description, ";"), " ", &rest);
    if (name == NULL) {
      continue;
    }
    char *word = strtok_r(NULL, " ", &rest);
    if (appends) {
      const int named = word != NULL && strchr(word, '=') == NULL;
      const char *type = name;
      int64_t place = 0;
      OK(sxl_elements_append(line, type, named ? word : NULL, &place));
      OK(sxl_elements_identify(line, place, &name, &type));
      word = named ? strtok_r(NULL, " ", &rest) : word;
    }
    for (; word != NULL; word = strtok_r(NULL, " ", &rest)) {
      assign(line, name, word);
    }
  }
}

sxl_elements *line_of(const char *format, ...) {
  char *description = NULL;
  FORMAT_INTO(description, format);
  sxl_elements *line = NULL;
  OK(sxl_elements_create(&line));
  apply(KEEP(line), description, 1);
  return line;
}

void add(sxl_elements *line, const char *format, ...) {
  char *description = NULL;
  FORMAT_INTO(description, format);
  apply(line, description, 1);
}

void change(sxl_elements *line, const char *format, ...) {
  char *description = NULL;
  FORMAT_INTO(description, format);
  apply(line, description, 0);
}

char *list_of(const double *values, int count) {
  enum { WIDEST = 32 };
  char *list = scratch(count, WIDEST);
  char *end = list;
  for (int i = 0; i < count; ++i) {
    end += snprintf(end, WIDEST, "%s%a", i > 0 ? "," : "", values[i]);
  }
  return list;
}

sxl_elements *copy_of_line(const sxl_elements *line) {
  sxl_elements *copy = NULL;
  OK(sxl_elements_copy(line, &copy));
  return KEEP(copy);
}

int64_t places_in(const sxl_elements *line) {
  int64_t count = 0;
  OK(sxl_elements_count(line, &count));
  return count;
}

double number_of(const sxl_elements *line, const char *name, const char *attribute) {
  double value = 0.0;
  OK(sxl_elements_get_number(line, name, attribute, &value));
  return value;
}
