/* The optics of a line, with all that they were found from. */
#ifndef SXL_OPTICS_SOLUTION_H
#define SXL_OPTICS_SOLUTION_H

#include "optics/closed_orbit.h"
#include "optics/request.h"
#include "optics/rf_potential.h"
#include "optics/rows.h"

/* A zeroed solution is empty. */
struct sxl_solution {
  sxl_table *table; /* In the beam's direction. */
  struct sxl_rows *rows;
  struct sxl_compiled_line *compiled; /* No other thread uses it until the solution is freed. */
  const sxl_elements *keeper;         /* The line that then keeps it, or NULL. */
  struct sxl_passage passage;
  /* Of an open line: the values at the first row, and the matrix of the range. */
  struct sxl_closed_orbit orbit;
  bool is_open;
  int64_t initial_row; /* Where an open line has its initial values. */
};

/* Solves in the default arithmetic, which the caller sets. The line must not be locked, and must
 * outlive the solution. The solution is to be freed even after a failure. */
int32_t sxl_solve(const struct sxl_optics_order *order, struct sxl_solution *solution);
void sxl_solution_free(struct sxl_solution *solution);

/* Gives only the table, of the very maps that tracking uses, and leaves nothing with the line.
 * `well` may be NULL. Otherwise it receives the RF potential of a ring in 6-D, and a potential that
 * cannot be traced is an error. */
int32_t sxl_solve_optics(const sxl_elements *line, const struct sxl_optics_request *request,
                         sxl_table **twiss, struct sxl_well *well);

/* Whether anything focuses in the longitudinal plane on that turn. */
int32_t sxl_has_rf(const sxl_elements *line, int64_t turn, bool *has_rf);

#endif
