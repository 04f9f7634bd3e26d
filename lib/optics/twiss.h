/* Reads a table of optics. The pointers are borrowed from the table. */
#ifndef SXL_OPTICS_TWISS_H
#define SXL_OPTICS_TWISS_H

#include "lattice/elements.h"
#include "optics/matrix.h"

/* The columns that most readers need. */
struct sxl_twiss {
  int64_t rows;
  const double *s, *orbit[SXL_COORDINATES], *pzeta;
  const double *normalizers;
  bool is_at_positions;  /* Its rows may lie inside elements. */
  const int64_t *places; /* NULL if each row has the number of its place. */
  struct sxl_reference reference;
  double kinematic_mass; /* As sxl_kinematic_mass() gives it. */
};

int32_t sxl_read_twiss(const sxl_table *table, struct sxl_twiss *twiss);

/* The row at the entrance of a place, on its first turn; or SXL_NONE. */
int64_t sxl_row_of_place(const struct sxl_twiss *twiss, int64_t place);

/* Finds real columns by name. */
int32_t sxl_read_columns(const sxl_table *table, const char *const *names, int64_t count,
                         const double **columns);

struct sxl_vector sxl_orbit_at(const struct sxl_twiss *twiss, int64_t row);
struct sxl_matrix sxl_normalizer_at(const struct sxl_twiss *twiss, int64_t row);

#endif
