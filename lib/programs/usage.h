/* The profile of a kernel or a buffer. */
#ifndef SXL_PROGRAMS_USAGE_H
#define SXL_PROGRAMS_USAGE_H

#include "base/profile.h"

struct sxl_usage {
  double compile_seconds, run_seconds;
  int64_t launches;
  struct sxl_traffic traffic;
};

static inline int32_t sxl_usage_report(const struct sxl_usage *usage, sxl_table **profile) {
  struct sxl_table_builder table = {0};
  sxl_table_add_real(&table, "compile_seconds", usage->compile_seconds);
  sxl_table_add_real(&table, "run_seconds", usage->run_seconds);
  sxl_table_add_integer(&table, "launches", usage->launches);
  sxl_table_add_traffic(&table, &usage->traffic);
  return sxl_table_finish(&table, profile);
}

#endif
