/* The terms that a wake's attributes describe, and the table in which its passes find them. */
#ifndef SXL_COMPILER_ELEMENTS_WAKE_TERMS_H
#define SXL_COMPILER_ELEMENTS_WAKE_TERMS_H

#include "compiler/ops/shared_tables.h"
#include "kernels/interface/wakes.h"

struct sxl_wake_term {
  int source_field; /* FIELD_WEIGHT for the charge, or else FIELD_X or FIELD_Y. */
  int output;
  int shape; /* Of a curve, or SXL_NONE for a resonator. */
  double factor;
  double q, frequency;      /* Of a resonator. */
  double radius, rise_time; /* Of a wall. Its formulas hold only for later times. */

  /* A table's times in `unit` seconds and its values, or an impedance's frequencies and parts. */
  struct sxl_array abscissae, values, imaginary;
  double unit;
};

/* A zeroed list is empty. Terms that are 0 are left out. */
struct sxl_wake_terms {
  struct sxl_wake_term *items;
  int64_t count, capacity;
};

/* Checks the attributes. The caller frees the items, even after a failure. They borrow the
 * element's arrays. */
int32_t sxl_find_wake_terms(const struct sxl_element *element, struct sxl_wake_terms *terms);

/* Fills in the sources, the outputs, and the counts of resonators and curves. */
void sxl_count_wake_terms(const struct sxl_wake_terms *terms, struct sxl_wake *wake);

enum { SXL_MOST_SLOTS = 10000000 };

int32_t sxl_check_filled_slots(const struct sxl_element *element);

extern const struct sxl_table_format sxl_wake_format;

#endif
