#include "compiler/code.h"

#include <stdlib.h>

void sxl_code_free(struct sxl_code *code) {
  sxl_mirror_free(&code->stream);
  sxl_mirror_free(&code->steps);
  free(code->positions);
  free(code->instructions);
  sxl_users_free(&code->users);
  sxl_schedule_free(&code->schedule);
  sxl_shared_tables_free(&code->tables);
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    free(code->monitors[i].binning);
  }
  free(code->monitors);
  *code = (struct sxl_code){0};
}

int64_t sxl_monitors_before(const struct sxl_code *code, int64_t place) {
  int64_t low = 0;
  for (int64_t high = code->monitor_count; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (code->monitors[middle].place < place) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

int64_t sxl_monitor_at(const struct sxl_code *code, int64_t place) {
  const int64_t index = sxl_monitors_before(code, place);
  return index < code->monitor_count && code->monitors[index].place == place ? index : SXL_NONE;
}
