/* Point charges in a few words. */
#ifndef SXL_TESTS_CHARGES_H
#define SXL_TESTS_CHARGES_H

#include "support/support.h"

static const double box[6] = {-4, -4, -4, 4, 4, 4};

struct cloud {
  int64_t count;
  const double *positions, *values;
};

static inline const double *noises(int64_t count, uint64_t key, double offset) {
  double *values = scratch(count, sizeof *values);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = offset + noise(key * 1000003 + (uint64_t)i);
  }
  return values;
}

static inline struct cloud random_cloud(int64_t count) {
  return (struct cloud){count, noises(3 * count, 1, 0), noises(count, 2, 0.2)};
}

static inline sxl_charges *charges_on(const struct backend *which, struct cloud cloud) {
  sxl_charges *charges = NULL;
  OK(sxl_charges_create(which->controller, cloud.count, cloud.positions, cloud.values, &charges));
  return KEEP(charges);
}

static inline sxl_table *lines_of(sxl_charges *charges, int64_t count, const double *seeds) {
  sxl_table *lines = NULL;
  OK(sxl_charges_trace_lines(charges, count, seeds, box, &lines));
  return KEEP(lines);
}

/* Charges on the z axis. The one of zero must go unnoticed. */
static inline struct cloud pair_with(double second) {
  static const double positions[] = {0, 0, 0, 0, 0, 1, 0, 0, -1};
  double *values = scratch(3, sizeof *values);
  values[1] = 1;
  values[2] = second;
  return (struct cloud){3, positions, values};
}

#endif
