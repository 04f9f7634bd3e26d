/* Looks a name up among those of an array, and says which there are if it is not one of them. */
#ifndef SXL_BASE_NAME_LIST_H
#define SXL_BASE_NAME_LIST_H

#include "base/error.h"

#include <stddef.h>

/* Each of `count` items, of `stride` bytes, has the pointer to its name at `offset`. */
struct sxl_name_list {
  const void *items;
  int64_t count;
  size_t stride, offset;
};

/* The list of an array of strings, and the list of an array of structs with a member `name`. */
#define SXL_STRINGS(items, count) ((struct sxl_name_list){items, count, sizeof(char *), 0})
#define SXL_NAMES_OF(items, count) \
  ((struct sxl_name_list){items, count, sizeof *(items), offsetof(__typeof__(*(items)), name)})

const char *sxl_name_at(struct sxl_name_list list, int64_t index);

/* The index of the name, or the list's count if the name is not in it. */
int64_t sxl_index_of(struct sxl_name_list list, const char *name);

void sxl_error_append_names(struct sxl_name_list list);

/* As SXL_CHECK, with the message followed by the names, or by "none". */
#define SXL_CHECK_LISTING(condition, list, status, ...) \
  do { \
    if (!(condition)) { \
      sxl_error_set(__VA_ARGS__); \
      sxl_error_append_names(list); \
      return status; \
    } \
  } while (0)

#endif
