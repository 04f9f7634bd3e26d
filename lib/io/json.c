#include "io/json.h"

#include "base/locks.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_NESTING = 128 };

static int32_t fail_memory(void) {
  return SXL_FAIL(SXL_ERROR_MEMORY, "out of memory while working on JSON");
}

static int32_t fail_at(const char *text, size_t offset, const char *problem) {
  int64_t line = 1;
  size_t line_start = 0;
  for (size_t i = 0; i < offset; ++i) {
    line += text[i] == '\n';
    line_start = text[i] == '\n' ? i + 1 : line_start;
  }
  return SXL_FAIL(SXL_ERROR_FORMAT, "it is not valid JSON: %s at line %" PRId64 ", column %zu",
                  problem, line, offset - line_start + 1);
}

/* Names the members that the parser was inside, such as an element and its attribute. */
static void append_open_keys(const json_tokener *tokener) {
  const char *separator = ", in ";
  for (int depth = 0; depth <= tokener->depth; ++depth) {
    if (tokener->stack[depth].obj_field_name != NULL) {
      sxl_error_append(separator);
      sxl_error_append(tokener->stack[depth].obj_field_name);
      separator = " > ";
    }
  }
}

int32_t sxl_json_parse(const char *text, json_object **root) {
  static const char blanks[] = " \t\r\n";
  const size_t length = strlen(text);
  SXL_CHECK(length < INT32_MAX, SXL_ERROR_UNSUPPORTED, "it holds more than 2 GiB of JSON");
  SXL_CHECK(strspn(text, blanks) < length, SXL_ERROR_FORMAT, "it is empty");
  json_tokener *tokener = json_tokener_new_ex(MOST_NESTING);
  if (tokener == NULL) {
    return fail_memory();
  }
  sxl_delay_forks(); /* It takes the C library's lock of locales. */
  *root = json_tokener_parse_ex(tokener, text, (int)length);
  sxl_allow_forks();
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  const size_t end = json_tokener_get_parse_end(tokener);
  int32_t status = SXL_OK;
  if (error != json_tokener_success) {
    status = error == json_tokener_continue ? fail_at(text, length, "it is truncated, and ends")
                                            : fail_at(text, end, json_tokener_error_desc(error));
    append_open_keys(tokener);
  }
  json_tokener_free(tokener);
  SXL_TRY(status);
  if (end + strspn(text + end, blanks) < length) {
    json_object_put(*root);
    *root = NULL;
    return fail_at(text, end, "more follows its end");
  }
  return SXL_OK;
}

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
            json_object_to_json_string(value));
  *number = json_object_get_double(value);
  /* json-c clamps longer integers without a word. */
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

int32_t sxl_json_set(json_object *object, const char *key, json_object *value) {
  if (value == NULL || json_object_object_add(object, key, value) != 0) {
    json_object_put(value);
    return fail_memory();
  }
  return SXL_OK;
}

int32_t sxl_json_push(json_object *array, json_object *value) {
  if (value == NULL || json_object_array_add(array, value) != 0) {
    json_object_put(value);
    return fail_memory();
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
