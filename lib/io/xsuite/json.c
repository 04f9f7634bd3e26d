#include "io/xsuite/json.h"

#include "base/text.h"

#include <errno.h>
#include <json-c/linkhash.h>
#include <math.h>
#include <string.h>

json_object *sxl_json_get(json_object *object, const char *key) {
  json_object *member = NULL;
  json_object_object_get_ex(object, key, &member);
  return member;
}

json_object *sxl_json_get_typed(json_object *object, const char *key, json_type type) {
  json_object *member = sxl_json_get(object, key);
  return json_object_is_type(member, type) ? member : NULL;
}

int32_t sxl_json_number(json_object *value, const char *name, double *number) {
  if (json_object_is_type(value, json_type_array) && json_object_array_length(value) == 1) {
    value = json_object_array_get_idx(value, 0);
  }
  const json_type type = json_object_get_type(value);
  SXL_CHECK(type == json_type_double || type == json_type_int || type == json_type_boolean,
            SXL_ERROR_FORMAT, "%s is %.60s, but must be a number", name,
            json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
  *number = json_object_get_double(value);
  /* json-c clamps longer integers silently. */
  SXL_CHECK(type != json_type_int || fabs(*number) < 0x1p63, SXL_ERROR_FORMAT,
            "%s is an integer of more than 63 bits; write it with an exponent", name);
  return SXL_OK;
}

/* The parser bounds the depth. NOLINTNEXTLINE(misc-no-recursion) */
bool sxl_json_is_zero(json_object *value) {
  const json_type type = json_object_get_type(value);
  if (type != json_type_array) {
    return type != json_type_string && type != json_type_object &&
           json_object_get_double(value) == 0.0;
  }
  bool zero = true;
  for (size_t i = 0; zero && i < json_object_array_length(value); ++i) {
    zero = sxl_json_is_zero(json_object_array_get_idx(value, i));
  }
  return zero;
}

bool sxl_json_is_text(json_object *value, const char *text) {
  return json_object_is_type(value, json_type_string) &&
         strcmp(json_object_get_string(value), text) == 0;
}

json_object *sxl_json_real(double value) {
  if (!isfinite(value)) {
    return json_object_new_double(value);
  }
  struct sxl_digits digits = sxl_format_real(value);
  /* Without a point, -0 would read back as the integer 0, and Python would make ints of others. */
  const size_t length = strlen(digits.text);
  if (strpbrk(digits.text, ".e") == NULL) {
    memcpy(digits.text + length, ".0", sizeof ".0");
  }
  return json_object_new_double_s(value, digits.text);
}

/* json-c leaves out a piece of text for which its buffer cannot grow, and only errno tells. But an
 * allocation that succeeds may set that too, so a second try, in the grown buffer, decides. */
int32_t sxl_json_print(json_object *root, const char **text, size_t *length) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    errno = 0;
    *text = json_object_to_json_string_length(
        root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE,
        length);
    if (*text != NULL && errno != ENOMEM && errno != EFBIG) {
      return SXL_OK;
    }
  }
  return sxl_json_fail_memory();
}

/* json-c leaks its copy of a key if the object's table then fails to grow, so that grows first. */
static bool make_room(json_object *object) {
  struct lh_table *table = json_object_get_object(object);
  return table->count < table->size * LH_LOAD_FACTOR ||
         lh_table_resize(table, 2 * table->size) == 0;
}

int32_t sxl_json_set(json_object *object, const char *key, json_object *value) {
  if (value == NULL || !make_room(object) || json_object_object_add(object, key, value) != 0) {
    json_object_put(value);
    return sxl_json_fail_memory();
  }
  return SXL_OK;
}

int32_t sxl_json_push(json_object *array, json_object *value) {
  if (value == NULL || json_object_array_add(array, value) != 0) {
    json_object_put(value);
    return sxl_json_fail_memory();
  }
  return SXL_OK;
}

int32_t sxl_json_branch(json_object *object, const char *key, json_object **member) {
  *member = sxl_json_get_typed(object, key, json_type_object);
  if (*member != NULL) {
    return SXL_OK;
  }
  *member = json_object_new_object();
  return sxl_json_set(object, key, *member);
}
