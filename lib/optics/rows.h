/* The rows of a table of optics. The orbit, the phases and the normalising matrices are stored, and
 * every other column follows from them when it is first read. */
#ifndef SXL_OPTICS_ROWS_H
#define SXL_OPTICS_ROWS_H

#include "base/table.h"
#include "optics/compiled_line.h"
#include "optics/passage.h"

/* The geometric emittance of each mode where the reference momentum is `p0c`. One that is not
 * known is 0. */
struct sxl_beam_emittances {
  double modes[SXL_PLANES];
  bool is_known[SXL_PLANES];
  double p0c;
};

struct sxl_rows {
  struct sxl_object object;
  int64_t count;
  int planes;
  double kinematic_mass;

  /* These are columns of the table, which holds the only lasting references to its rows. */
  double *s, *orbit[SXL_COORDINATES];
  double *phases[SXL_PLANES], *normalizers; /* NULL in a table of the orbit alone. */
  int64_t *places;                          /* NULL if each row has the number of its place. */

  sxl_table *names;
  struct sxl_bodies *bodies;
  bool has_end; /* The last row is the end of the range, and no element's. */
  struct sxl_beam_emittances beam;
};

struct sxl_row_layout {
  int64_t count;
  bool has_places, has_end, has_modes;
};

/* Adds the columns of the orbit and of the lattice functions. The caller fills the stored ones, and
 * releases `*rows` even after a failure. */
int32_t sxl_add_rows(struct sxl_table_builder *table, const struct sxl_compiled_line *compiled,
                     struct sxl_row_layout layout, struct sxl_rows **rows);
void sxl_release_rows(struct sxl_rows *rows);

static inline int64_t sxl_place_at(const struct sxl_rows *rows, int64_t row) {
  return rows->places != NULL ? rows->places[row] : row;
}

static inline const struct sxl_matrix *sxl_normalizer_in(const struct sxl_rows *rows, int64_t row) {
  return (const struct sxl_matrix *)rows->normalizers + row;
}

void sxl_store_orbit(struct sxl_rows *rows, int64_t row, const struct sxl_transfer *map);
struct sxl_vector sxl_stored_orbit(const struct sxl_rows *rows, int64_t row);

static inline double sxl_beta_of(struct sxl_block block) {
  return block.a * block.a + block.b * block.b;
}

static inline double sxl_alpha_of(struct sxl_block block) {
  return 0.0 - (block.a * block.c + block.b * block.d);
}

/* The response of one plane to zeta and pzeta, each with the other fixed. */
static inline struct sxl_block sxl_dispersion_of(const struct sxl_matrix *normalizer, int plane) {
  const struct sxl_block own = sxl_get_block(normalizer, PLANE_ZETA, PLANE_ZETA);
  return sxl_block_product(sxl_get_block(normalizer, plane, PLANE_ZETA),
                           sxl_block_scaled(sxl_adjugate(own), 1.0 / sxl_determinant(own)));
}

#endif
