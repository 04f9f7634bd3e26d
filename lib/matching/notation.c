#include "matching/notation.h"

#include "base/lists.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The limits keep the sum of squared residuals finite. */
#define TINY 1e-50
#define VAST 1e50

enum { TARGET_TOLERANCE, TARGET_WEIGHT, TARGET_SETTINGS };
static const struct sxl_option target_settings[] = {
    [TARGET_TOLERANCE] = {"tol", 0, TINY, VAST, false},
    [TARGET_WEIGHT] = {"weight", 1, 1e-20, 1e20, false},
    [TARGET_SETTINGS] = {0}};

enum { VARIABLE_MINIMUM, VARIABLE_MAXIMUM, VARIABLE_SCALE, VARIABLE_SETTINGS };
static const struct sxl_option variable_settings[] = {
    [VARIABLE_MINIMUM] = {"min", -INFINITY, -INFINITY, DBL_MAX, false},
    [VARIABLE_MAXIMUM] = {"max", INFINITY, -DBL_MAX, INFINITY, false},
    [VARIABLE_SCALE] = {"scale", 0, TINY, VAST, false},
    [VARIABLE_SETTINGS] = {0}};

/* Ends `text` at the first `mark`, and returns what follows that, or NULL. */
static char *cut_at(char *text, char mark) {
  char *found = strchr(text, mark);
  if (found == NULL) {
    return NULL;
  }
  *found = '\0';
  return sxl_trimmed(found + 1);
}

static int32_t parse_number(const char *text, double *value) {
  char *end = NULL;
  *value = sxl_parse_real(text, &end);
  SXL_CHECK(end != text && *end == '\0', SXL_ERROR_ARGUMENT, "'%s' is not a number", text);
  return SXL_OK;
}

static int32_t parse_settings(char *list, const struct sxl_option *settings, double *values) {
  SXL_RESET_OPTIONS(values, settings);
  unsigned given = 0;
  for (char *item = sxl_next_item(&list); item != NULL; item = sxl_next_item(&list)) {
    const char *number = cut_at(item, '=');
    SXL_CHECK(number != NULL, SXL_ERROR_ARGUMENT,
              "a comma leads to a setting, such as %s=1, but '%s' follows it", settings->name,
              item);
    double value = 0.0;
    int index = 0;
    SXL_TRY(parse_number(number, &value));
    SXL_TRY(sxl_option_accept(settings, sxl_trimmed(item), value, &index));
    SXL_CHECK((given & 1U << index) == 0, SXL_ERROR_ARGUMENT, "%s is given twice", item);
    given |= 1U << index;
    values[index] = value;
  }
  return SXL_OK;
}

static int32_t parse_indices(char *text, int *indices) {
  const char *rest = cut_at(text, ']');
  for (int axis = 0; axis < 2; ++axis) {
    const char *index = sxl_next_item(&text);
    SXL_CHECK(rest != NULL && *rest == '\0' && index != NULL && *index >= '0' && *index <= '5' &&
                  index[1] == '\0' && (axis == 0 || text == NULL),
              SXL_ERROR_ARGUMENT, "a matrix takes two indices from 0 to 5, as in R_matrix[0,1]");
    indices[axis] = *index - '0';
  }
  return SXL_OK;
}

int32_t sxl_parse_value_name(char *text, struct sxl_value_name *name) {
  *name = (struct sxl_value_name){.place = cut_at(text, '@')};
  char *indices = cut_at(text, '[');
  name->is_entry = indices != NULL;
  SXL_TRY(name->is_entry ? parse_indices(indices, name->indices) : SXL_OK);
  const char *column = cut_at(text, ':');
  name->line = column != NULL ? sxl_trimmed(text) : NULL;
  name->column = column != NULL ? column : sxl_trimmed(text);
  SXL_CHECK(*name->column != '\0', SXL_ERROR_ARGUMENT,
            "it names no value, such as qx or betx@NAME");
  SXL_CHECK(name->place == NULL || *name->place != '\0', SXL_ERROR_ARGUMENT,
            "no element follows its @");
  return SXL_OK;
}

static int32_t parse_target(struct sxl_target *target) {
  char *list = target->text;
  char *name = sxl_next_item(&list);
  char *mark = strpbrk(name, "=<>");
  SXL_CHECK(mark != NULL, SXL_ERROR_ARGUMENT, "it lacks a goal, such as =1, <1 or >1");
  target->relation = *mark == '='   ? RELATION_EQUAL
                     : *mark == '<' ? RELATION_AT_MOST
                                    : RELATION_AT_LEAST;
  target->is_change = *mark == '=' && mark > name && strchr("+-", mark[-1]) != NULL;
  SXL_TRY(parse_number(sxl_trimmed(mark + 1 + (mark[1] == '=')), &target->goal));
  SXL_TRY(sxl_check_range("the goal", target->goal, -VAST, VAST, false));
  target->goal = target->is_change && mark[-1] == '-' ? -target->goal : target->goal;
  *(target->is_change ? mark - 1 : mark) = '\0';
  SXL_TRY(sxl_parse_value_name(name, &target->value));

  double settings[TARGET_SETTINGS] = {0};
  SXL_TRY(parse_settings(list, target_settings, settings));
  target->tolerance = settings[TARGET_TOLERANCE];
  target->weight = settings[TARGET_WEIGHT];
  return SXL_OK;
}

static int32_t parse_variation(struct sxl_variation *variation) {
  char *list = variation->text;
  variation->name = sxl_next_item(&list);
  SXL_CHECK(*variation->name != '\0', SXL_ERROR_ARGUMENT, "it names no knob or attribute");
  double settings[VARIABLE_SETTINGS] = {0};
  SXL_TRY(parse_settings(list, variable_settings, settings));
  variation->minimum = settings[VARIABLE_MINIMUM];
  variation->maximum = settings[VARIABLE_MAXIMUM];
  variation->scale = settings[VARIABLE_SCALE];
  SXL_CHECK(variation->minimum <= variation->maximum, SXL_ERROR_ARGUMENT, "min is above max");
  return SXL_OK;
}

static int32_t finish(int32_t status, const char *noun, const char *text, char *copy) {
  if (status != SXL_OK) {
    free(copy);
    sxl_error_prefix("the %s '%.200s': ", noun, text);
  }
  return status;
}

int32_t sxl_parse_target(const char *text, struct sxl_target *target) {
  *target = (struct sxl_target){.text = sxl_duplicate(text)};
  return target->text == NULL ? SXL_ERROR_MEMORY
                              : finish(parse_target(target), "target", text, target->text);
}

int32_t sxl_parse_variation(const char *text, struct sxl_variation *variation) {
  *variation = (struct sxl_variation){.text = sxl_duplicate(text)};
  return variation->text == NULL
             ? SXL_ERROR_MEMORY
             : finish(parse_variation(variation), "variable", text, variation->text);
}
