/* The integrated strengths at each place of a line, as tables show them. */
#ifndef SXL_LATTICE_STRENGTHS_H
#define SXL_LATTICE_STRENGTHS_H

#include "base/table.h"
#include "lattice/element.h"

enum sxl_strength {
  STRENGTH_ANGLE,
  STRENGTH_K1L,
  STRENGTH_K2L,
  STRENGTH_K3L,
  STRENGTH_K1SL,
  STRENGTH_KSI,
  STRENGTH_VOLTAGE,
  STRENGTHS
};

extern const char *const sxl_strength_names[STRENGTHS];

/* A slice has its share of its parent's. Relative errors and tapers are left out. */
double sxl_integrated_strength(const struct sxl_element *element, enum sxl_strength strength);

/* Adds a column for each strength, with a row for each place and a last one of zeros. */
void sxl_add_strength_columns(struct sxl_table_builder *table, const sxl_elements *line);

#endif
