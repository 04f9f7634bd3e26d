#include "base/name_list.h"

#include <string.h>

const char *sxl_name_at(struct sxl_name_list list, int64_t index) {
  return *(const char *const *)((const char *)list.items + (size_t)index * list.stride +
                                list.offset);
}

int64_t sxl_index_of(struct sxl_name_list list, const char *name) {
  int64_t index = 0;
  while (index < list.count && strcmp(sxl_name_at(list, index), name) != 0) {
    ++index;
  }
  return index;
}

void sxl_error_append_names(struct sxl_name_list list) {
  sxl_error_append(list.count > 0 ? sxl_name_at(list, 0) : "none");
  for (int64_t i = 1; i < list.count; ++i) {
    sxl_error_append(", ");
    sxl_error_append(sxl_name_at(list, i));
  }
}
