#include "compiler/elements/users.h"

#include "base/memory.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/misalignment.h"
#include "compiler/ops/shared_tables.h"
#include "kernels/maps/user_calls.h"
#include "lattice/parameters.h"
#include "lattice/parents.h"

#include <string.h>

_Static_assert((int)SXL_VARIABLE_P0C == FIELD_P0C &&
                   (int)SXL_VARIABLE_MASS_RATIO == USER_MASS_RATIO,
               "the header and the kernels must agree on the variables");

void sxl_users_free(struct sxl_users *users) {
  free(users->items);
  free(users->functions);
  free(users->source.data);
  free(users->source_elements.data);
  *users = (struct sxl_users){0};
}

static int compare_numbers(const void *left, const void *right) {
  const int64_t a = ((const struct sxl_user *)left)->element->number;
  const int64_t b = ((const struct sxl_user *)right)->element->number;
  return (a > b) - (a < b);
}

static bool shares_source(const struct sxl_element *a, const struct sxl_element *b) {
  return strcmp(sxl_text_of(a, ATTR_SOURCE), sxl_text_of(b, ATTR_SOURCE)) == 0 &&
         strcmp(sxl_text_of(a, ATTR_PARAMETER_NAMES), sxl_text_of(b, ATTR_PARAMETER_NAMES)) == 0 &&
         sxl_number(a, ATTR_TRANSVERSE) == sxl_number(b, ATTR_TRANSVERSE);
}

/* Elements with the same text share one piece of code, numbered as the first of them. */
static int32_t assign_source(struct sxl_users *users, struct sxl_user *user) {
  const struct sxl_element *element = user->element;
  user->source = user - users->items;
  if (*sxl_text_of(element, ATTR_SOURCE) == '\0') {
    users->lacks_source = element->name;
    return SXL_OK;
  }
  for (const struct sxl_user *earlier = users->items; earlier < user; ++earlier) {
    if (earlier->source == earlier - users->items && shares_source(earlier->element, element)) {
      user->source = earlier->source;
      return SXL_OK;
    }
  }
  if (users->source.length == 0) {
    sxl_write_user_head(&users->source);
  }
  sxl_text_list(&users->source_elements, element->name);
  SXL_TRY(users->source_elements.status);
  return sxl_element_prefix_error(element,
                                  sxl_write_user_case(&users->source, element, user->source));
}

static int32_t add_user(struct sxl_users *users, const sxl_elements *elements,
                        const struct sxl_element *element) {
  struct sxl_user *user = &users->items[users->count];
  *user = (struct sxl_user){element, 0, users->count};
  users->functions[users->count++] = (struct sxl_user_function){element->function, element->user};
  if (element->function == NULL) {
    users->lacks_function = element->name;
  }
  if (sxl_is_as_loaded(element, ATTR_SOURCE) && elements->options[LINE_TRUST_SOURCE] == 0.0) {
    users->untrusted = element->name;
  }
  return assign_source(users, user);
}

static int32_t collect(struct sxl_users *users, const sxl_elements *elements, const bool *in_line) {
  int64_t count = 0;
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    count += in_line[i];
  }
  SXL_NEW(users->items, count);
  SXL_NEW(users->functions, count);
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    if (in_line[i]) {
      SXL_TRY(add_user(users, elements, elements->defined[i]));
    }
  }
  if (users->source.length > 0) {
    sxl_write_user_tail(&users->source);
  }
  return users->source.status;
}

int32_t sxl_users_collect(struct sxl_users *users, const sxl_elements *elements) {
  bool *in_line = NULL;
  SXL_NEW(in_line, elements->defined_count);
  for (int64_t place = 0; place < elements->count; ++place) {
    const struct sxl_element *element = sxl_resolve(elements->places[place]);
    in_line[element->number] = element->type->id == TYPE_UserElement;
  }
  const int32_t status = collect(users, elements, in_line);
  free(in_line);
  return status;
}

bool sxl_users_match(const struct sxl_users *a, const struct sxl_users *b) {
  return a->count == b->count &&
         memcmp(a->items, b->items, (size_t)a->count * sizeof *a->items) == 0;
}

static bool is_transverse(const struct sxl_element *element) {
  const char *source = sxl_text_of(element, ATTR_SOURCE);
  return sxl_number(element, ATTR_TRANSVERSE) != 0.0 ||
         (*source != '\0' && !sxl_source_mentions(source, "zeta") &&
          !sxl_source_mentions(source, "delta"));
}

static int32_t measure_table(const struct sxl_element *element, int64_t *count) {
  *count = sxl_array(element, ATTR_TABLE).count;
  return SXL_OK;
}

static int32_t fill_table(const struct sxl_element *element, double *numbers) {
  const struct sxl_array table = sxl_array(element, ATTR_TABLE);
  memcpy(numbers, table.values, (size_t)table.count * sizeof *numbers);
  return SXL_OK;
}

int32_t sxl_lower_user_element(struct sxl_emitter *out, const struct sxl_element *element) {
  return sxl_emit_user_code(out, element, sxl_array(element, ATTR_PARAMETERS));
}

int32_t sxl_emit_user_code(struct sxl_emitter *out, const struct sxl_element *element,
                           struct sxl_array parameters) {
  const struct sxl_user key = {.element = element};
  const struct sxl_user *user =
      bsearch(&key, out->users->items, (size_t)out->users->count, sizeof key, compare_numbers);
  const int64_t named = sxl_count_parameters(element);
  const int count = (int)(named > parameters.count ? named : parameters.count);
  double operands[USER_PARAMETERS + SXL_MAX_PARAMETERS] = {
      [USER_LOSS_CODE] = sxl_loss_code(out, 0),
      [USER_SOURCE] = (double)user->source,
      [USER_FUNCTION] = (double)user->function,
      [USER_SECONDARIES] = (double)sxl_most_secondaries(element),
      [USER_TABLE_COUNT] = (double)sxl_array(element, ATTR_TABLE).count};
  static const struct sxl_table_format format = {measure_table, fill_table};
  SXL_TRY(sxl_hold_table(out->tables, element, &format, &operands[USER_TABLE]));
  for (int i = 0; i < count; ++i) {
    operands[USER_PARAMETERS + i] = sxl_entry(parameters, i);
  }
  const struct sxl_operands all = {operands, USER_PARAMETERS + count};
  struct sxl_misalignment misalignment;
  SXL_TRY(sxl_find_misalignment(element, &misalignment));
  const bool emits = sxl_most_secondaries(element) > 0;
  SXL_CHECK(!emits || (!misalignment.moved && misalignment.tilt == 0.0), SXL_ERROR_UNSUPPORTED,
            "an element that emits cannot be misaligned");
  if (is_transverse(element) && !emits) {
    sxl_emit_fused(out, OP_USER_KICK, count, all);
  } else {
    sxl_emit_canonical(out, OP_USER_MAP, all);
  }
  return SXL_OK;
}
