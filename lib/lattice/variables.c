#include "lattice/variables.h"

#include "base/memory.h"
#include "base/near_names.h"
#include "base/pattern.h"
#include "base/text.h"
#include "lattice/assignments.h"
#include "lattice/knob_names.h"

#include <math.h>
#include <string.h>

/* Two lines may have reached the value of one knob by different arithmetic. */
#define SAME_VALUE 1e-13

/* The look-up of one variation in one line. */
struct lookup {
  struct sxl_variables *variables;
  const struct sxl_variation *variation;
  struct sxl_varied_line *varied;
  int prefix;    /* The length of any LINE: that the name starts with. */
  int64_t first; /* The first variable of this variation. */
  int64_t found;
};

struct sxl_varied_line *sxl_varied_in(const struct sxl_variables *variables,
                                      const sxl_elements *line) {
  struct sxl_varied_line *varied = variables->lines;
  while (varied < variables->lines + variables->line_count && varied->line != line) {
    ++varied;
  }
  return varied;
}

int32_t sxl_variables_open(struct sxl_variables *variables, struct sxl_lines lines) {
  SXL_NEW(variables->lines, lines.count);
  for (int64_t i = 0; i < lines.count; ++i) {
    struct sxl_varied_line *varied = sxl_varied_in(variables, lines.items[i].elements);
    variables->line_count += varied->line == NULL;
    varied->line = lines.items[i].elements;
  }
  return SXL_OK;
}

void sxl_variables_free(struct sxl_variables *variables) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    struct sxl_varied_line *varied = &variables->lines[line];
    for (int64_t i = 0; i < varied->count; ++i) {
      free(varied->parameters[i].name);
      free(varied->parameters[i].expression);
    }
    sxl_knob_state_free(&varied->saved);
    free(varied->parameters);
    free(varied->nodes);
    free(varied->numbers);
  }
  for (int64_t j = 0; j < variables->count; ++j) {
    free(variables->items[j].name);
  }
  free(variables->lines);
  free(variables->items);
}

/* Finds the variable that an earlier line has given this name, or makes it. */
static int32_t share_variable(struct lookup *lookup, const char *name, double start,
                              int64_t *index) {
  struct sxl_variables *variables = lookup->variables;
  const struct sxl_variation *variation = lookup->variation;
  for (*index = lookup->first; *index < variables->count; ++*index) {
    const struct sxl_variable *other = &variables->items[*index];
    if (strcmp(other->name + lookup->prefix, name) == 0) {
      SXL_CHECK(fabs(other->start - start) <= SAME_VALUE * fabs(start), SXL_ERROR_ARGUMENT,
                "%s is %s in one line and %s in another; give it one value, or vary each LINE:%s",
                name, sxl_format_real(other->start).text, sxl_format_real(start).text, name);
      return SXL_OK;
    }
  }
  SXL_CHECK(variables->count < SXL_MAX_VARIABLES, SXL_ERROR_ARGUMENT,
            "there may be at most %d variables", SXL_MAX_VARIABLES);
  SXL_RESERVE(variables->items, variables->capacity, variables->count + 1);
  struct sxl_text text = {0};
  sxl_text_append(&text, "%.*s%s", lookup->prefix, variation->name, name);
  SXL_TRY(text.status);
  variables->items[variables->count++] = (struct sxl_variable){
      text.data, start, variation->minimum, variation->maximum, variation->scale};
  return SXL_OK;
}

/* Appends a parameter, if the line has it. It belongs to no variable yet. */
static int32_t append_parameter(struct lookup *lookup, const char *name, const char *parameter,
                                double sign) {
  struct sxl_varied_line *varied = lookup->varied;
  struct sxl_parameter added = {.sign = sign};
  sxl_elements_lock(varied->line);
  const int32_t status = sxl_knobs_look_up(varied->line, parameter, &added.node);
  const bool exists = status == SXL_OK && added.node != SXL_NO_NODE;
  added.start = exists ? sxl_knobs_get(varied->line, added.node) : 0.0;
  sxl_elements_unlock(varied->line, status);
  if (!exists) {
    return status;
  }
  for (int64_t i = 0; i < varied->count; ++i) {
    SXL_CHECK(varied->parameters[i].node != added.node, SXL_ERROR_ARGUMENT,
              "%s is listed twice, first as %s", name,
              lookup->variables->items[varied->parameters[i].variable].name);
  }
  SXL_RESERVE(varied->parameters, varied->capacity, varied->count + 1);
  added.name = sxl_duplicate(parameter);
  SXL_TRY(added.name != NULL ? SXL_OK : SXL_ERROR_MEMORY);
  varied->parameters[varied->count++] = added;
  ++lookup->found;
  return SXL_OK;
}

/* Makes the variable `name` stand for the line's parameters from `first` on, if there are any. */
static int32_t join_parameters(struct lookup *lookup, const char *name, int64_t first) {
  const int64_t count = lookup->varied->count - first;
  if (count == 0) {
    return SXL_OK;
  }
  struct sxl_parameter *members = lookup->varied->parameters + first;
  /* Offsets from the first member make the mean of equal members exact. */
  double offsets = 0.0;
  for (int64_t i = 1; i < count; ++i) {
    offsets += members[i].start - members->start;
  }
  const double mean = members->start + offsets / (double)count;
  int64_t variable = 0;
  SXL_TRY(share_variable(lookup, name, 0.0 + members->sign * mean, &variable));
  for (int64_t i = 0; i < count; ++i) {
    members[i].variable = variable;
  }
  return SXL_OK;
}

static int32_t add_parameter(struct lookup *lookup, const char *name) {
  const int64_t first = lookup->varied->count;
  SXL_TRY(append_parameter(lookup, name, name, 1.0));
  return join_parameters(lookup, name, first);
}

/* The attributes hkick and vkick are the angles that a magnet adds to px and py. */
static bool is_kick(const char *attribute, const char *kick) {
  return sxl_is_same_word(attribute, kick, strlen(kick));
}

static int32_t add_attribute(struct lookup *lookup, const struct sxl_element *element,
                             const char *attribute, bool is_alone) {
  const char *stored = attribute;
  double sign = 1.0;
  const bool is_horizontal = is_kick(attribute, "hkick");
  if (is_horizontal || is_kick(attribute, "vkick")) {
    if (sxl_type_has(element->type, ATTR_AT_KICK_ANGLE)) {
      stored = is_horizontal ? "KickAngle[0]" : "KickAngle[1]";
    } else if (sxl_type_has(element->type, ATTR_KSL)) {
      stored = is_horizontal ? "knl[0]" : "ksl[0]";
      sign = is_horizontal ? -1.0 : 1.0;
    }
  }
  struct sxl_text name = {0};
  struct sxl_text parameter = {0};
  sxl_text_append(&name, "%s.%s", element->name, attribute);
  sxl_text_append(&parameter, "%s.%s", element->name, stored);
  const int64_t first = lookup->varied->count;
  int32_t status = name.status == SXL_OK && parameter.status == SXL_OK
                       ? append_parameter(lookup, name.data, parameter.data, sign)
                       : SXL_ERROR_MEMORY;
  status = status == SXL_OK && is_alone ? join_parameters(lookup, name.data, first) : status;
  free(name.data);
  free(parameter.data);
  return status;
}

/* Passes over the elements that lack the attribute. */
static int32_t add_attributes(struct lookup *lookup, const char *name,
                              const struct sxl_selected_numbers *numbers) {
  /* Each corrector of a family has its own power supply. */
  const bool steers = is_kick(numbers->attribute, "hkick") || is_kick(numbers->attribute, "vkick");
  if (steers && numbers->is_family && numbers->named != NULL) {
    return add_attribute(lookup, numbers->named, numbers->attribute, true);
  }
  const bool is_common = numbers->is_family && !steers;
  const int64_t first = lookup->varied->count;
  for (int64_t i = 0; i < numbers->selection.count; ++i) {
    SXL_TRY(add_attribute(lookup, numbers->selection.elements[i], numbers->attribute, !is_common));
  }
  return is_common ? join_parameters(lookup, name, first) : SXL_OK;
}

static int32_t add_matching_knobs(struct lookup *lookup, struct sxl_pattern *pattern,
                                  const sxl_table *knobs) {
  const double *values = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_reals(knobs, "value", &values, &count));
  for (int64_t row = 0; row < count; ++row) {
    const char *name = NULL;
    SXL_TRY(sxl_table_get_text(knobs, "name", row, &name));
    if (sxl_pattern_matches(pattern, name, (int64_t)strlen(name))) {
      SXL_TRY(add_parameter(lookup, name));
    }
  }
  return SXL_OK;
}

static int32_t add_knobs(struct lookup *lookup, const char *text) {
  struct sxl_pattern pattern = {0};
  sxl_table *knobs = NULL;
  int32_t status = sxl_pattern_compile(&pattern, text);
  status =
      status == SXL_OK ? sxl_elements_describe_knobs(lookup->varied->line, NULL, &knobs) : status;
  status = status == SXL_OK ? add_matching_knobs(lookup, &pattern, knobs) : status;
  sxl_table_release(knobs);
  sxl_pattern_free(&pattern);
  return status;
}

static int32_t add_in_line(struct lookup *lookup) {
  const char *name = lookup->variation->name + lookup->prefix;
  const int64_t before = lookup->found;
  sxl_elements *line = lookup->varied->line;
  struct sxl_selected_numbers numbers;
  int32_t node = SXL_NO_NODE;
  sxl_elements_lock(line);
  int32_t status =
      sxl_elements_unlock(line, sxl_look_up_numbers(line, name, true, &node, &numbers));
  if (status == SXL_OK) {
    status =
        node != SXL_NO_NODE ? add_parameter(lookup, name) : add_attributes(lookup, name, &numbers);
  }
  sxl_selection_free(&numbers.selection);
  SXL_TRY(status);
  /* A plain name is no pattern here, or a slip of typing could match through its dots. */
  return lookup->found == before && sxl_is_pattern(name) ? add_knobs(lookup, name) : SXL_OK;
}

/* Reading a name that no line has fails with a message that suggests near ones. */
static int32_t refuse_name(sxl_elements *line, const char *name) {
  double value = 0.0;
  const int32_t status = sxl_elements_get_knob(line, name, &value);
  if (status == SXL_ERROR_NOT_FOUND && sxl_is_pattern(name)) {
    sxl_error_prefix("the pattern '%.200s' matches no knob or attribute; as a name, ", name);
  }
  return status;
}

int32_t sxl_variables_add(struct sxl_variables *variables, struct sxl_lines lines,
                          const struct sxl_variation *variation) {
  struct lookup lookup = {variables, variation, .first = variables->count};
  struct sxl_varied_line *begin = variables->lines;
  struct sxl_varied_line *end = begin + variables->line_count;
  for (int64_t i = 0; i < lines.count; ++i) {
    const size_t length = strlen(lines.items[i].name);
    if (length > 0 && strncmp(variation->name, lines.items[i].name, length) == 0 &&
        variation->name[length] == ':') {
      lookup.prefix = (int)length + 1;
      begin = sxl_varied_in(variables, lines.items[i].elements);
      end = begin + 1;
    }
  }
  for (lookup.varied = begin; lookup.varied < end; ++lookup.varied) {
    SXL_TRY(add_in_line(&lookup));
  }
  return lookup.found > 0 ? SXL_OK : refuse_name(begin->line, variation->name + lookup.prefix);
}
