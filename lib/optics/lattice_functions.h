/* The optics along the line, in the form of Mais and Ripken (DESY M-82-05). */
#ifndef SXL_OPTICS_LATTICE_FUNCTIONS_H
#define SXL_OPTICS_LATTICE_FUNCTIONS_H

#include "optics/rows.h"

/* Carries the orbit and a normalising matrix from the first row to all others. */
int32_t sxl_fill_rows(struct sxl_rows *rows, const struct sxl_passage *passage,
                      struct sxl_vector start, const struct sxl_matrix *normalizer);

/* Fills the modes of a row from those of another table, by the map through a part of an element. */
void sxl_continue_row(struct sxl_rows *rows, int64_t row, const struct sxl_rows *from,
                      int64_t entrance, const struct sxl_linear_body *body,
                      const struct sxl_transfer *map);

/* Adds c_minus. */
void sxl_add_closest_approach(struct sxl_table_builder *table, struct sxl_rows *rows);

static inline double sxl_length_of_rows(const struct sxl_rows *rows) {
  return rows->s[rows->count - 1] - rows->s[0];
}

/* The mean of the orbit's delta along the rows. */
double sxl_mean_delta(const struct sxl_rows *rows);

/* The phase advance from the first row to the last, in turns. */
static inline double sxl_advance_of(const struct sxl_rows *rows, int mode) {
  return rows->phases[mode][rows->count - 1] - rows->phases[mode][0];
}

/* Replaces the third mode by the dispersion, and leaves zeta and pzeta unnormalised, as a coasting
 * beam needs. */
void sxl_remove_third_mode(struct sxl_matrix *normalizer);

#endif
