/* The bins of Xsuite's monitors of position, size, profile and statistics, and what each holds. */
#ifndef SXL_COMPILER_ELEMENTS_BINNING_H
#define SXL_COMPILER_ELEMENTS_BINNING_H

#include "compiler/elements/statistics.h"
#include "lattice/element.h"

/* One sum or profile, under Xsuite's name. A record holds it for all bins, and then the next. */
struct sxl_bin_array {
  char name[32];
  int64_t first, per_bin; /* Its place among a bin's values, and its share of them. */
};

struct sxl_monitor_binning {
  struct sxl_bin_rule rule;
  int64_t bins;
  struct sxl_bin_array arrays[SXL_MOST_TERMS + READ_COORDINATES]; /* The terms come first. */
  int array_count;
  struct sxl_statistics statistics;
  uint64_t digest;         /* Equal for monitors that record the same. */
  int32_t bunch_in_slot[]; /* For each of the rule's slots, its bunch or SXL_NONE. */
};

/* The turns on which such a monitor must see the particles. */
int32_t sxl_find_binned_turns(const struct sxl_element *monitor, struct sxl_sampler *turns);

/* The caller frees the binning with free(), even after a failure. */
int32_t sxl_find_binning(const struct sxl_element *monitor, double circumference,
                         struct sxl_monitor_binning **binning);

/* The place of the sum of weight * a * b among a bin's values, or SXL_NONE. */
int sxl_find_term(const struct sxl_bin_rule *rule, int a, int b);

#endif
