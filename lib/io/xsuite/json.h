/* json-c, with our errors. */
#ifndef SXL_IO_XSUITE_JSON_H
#define SXL_IO_XSUITE_JSON_H

#include "base/error.h"

#include <json-c/json.h>
#include <stdbool.h>

static inline int32_t sxl_json_fail_memory(void) {
  return SXL_FAIL(SXL_ERROR_MEMORY, "out of memory while working on JSON");
}

/* NULL if `object` is not an object, or the member is absent or null. */
json_object *sxl_json_get(json_object *object, const char *key);

/* The member, if it has that type; otherwise NULL. */
json_object *sxl_json_get_typed(json_object *object, const char *key, json_type type);

/* Accepts a number or a boolean, alone or as the one entry of an array, as NumPy leaves them. */
int32_t sxl_json_number(json_object *value, const char *name, double *number);

/* Whether the value is null, false, 0, or an array of those. */
bool sxl_json_is_zero(json_object *value);

bool sxl_json_is_text(json_object *value, const char *text);

/* A real in the fewest digits that read back exactly. */
json_object *sxl_json_real(double value);

/* The whole of `root` as indented text, which lasts as long as `root`. */
int32_t sxl_json_print(json_object *root, const char **text, size_t *length);

/* Both functions take over `value`, even when they fail. NULL stands for a failed allocation. */
int32_t sxl_json_set(json_object *object, const char *key, json_object *value);
int32_t sxl_json_push(json_object *array, json_object *value);

/* Finds the member that is an object, or makes it one. */
int32_t sxl_json_branch(json_object *object, const char *key, json_object **member);

#endif
