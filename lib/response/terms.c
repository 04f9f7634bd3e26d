#include "response/terms.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "optics/lattice_functions.h"
#include "optics/reversal.h"

#include <string.h>

struct sum {
  struct sxl_response_terms *terms;
  int64_t quantity;
};

static int32_t add(struct sum sum, const char *formula, int64_t row, double factor) {
  SXL_RESERVE(sum.terms->items, sum.terms->capacity, sum.terms->count + 1);
  sum.terms->items[sum.terms->count++] =
      (struct sxl_response_term){sum.quantity, row, sxl_find_formula(formula), factor};
  return SXL_OK;
}

/* c_minus is the distance of the tunes times the mean of the coupling along the ring. */
static int32_t add_closest_approach(struct sum sum, const struct sxl_solution *solution) {
  const struct sxl_rows *rows = solution->rows;
  const int64_t last = rows->count - 1;
  const double length = sxl_length_of_rows(rows);
  const double whole = sxl_advance_of(rows, PLANE_X) - sxl_advance_of(rows, PLANE_Y);
  const double apart = whole - nearest(whole);
  const double *closest = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_reals(solution->table, "c_minus", &closest, &count));
  SXL_TRY(add(sum, "qx", last, apart != 0.0 ? *closest / apart : 0.0));
  SXL_TRY(add(sum, "qy", last, apart != 0.0 ? -*closest / apart : 0.0));
  for (int64_t row = 0; *closest != 0.0 && row <= last; ++row) {
    const double span = rows->s[row < last ? row + 1 : row] - rows->s[row > 0 ? row - 1 : row];
    const double weight = length != 0.0 ? 0.5 * span / length : 1.0 / (double)rows->count;
    SXL_TRY(weight != 0.0 ? add(sum, "coupling", row, fabs(apart) * weight) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t add_single(struct sum sum, const struct sxl_solution *solution, const char *name) {
  const struct sxl_rows *rows = solution->rows;
  const int64_t last = rows->count - 1;
  if (strcmp(name, "c_minus") == 0) {
    return add_closest_approach(sum, solution);
  }
  if (strcmp(name, "qs") == 0) {
    return add(sum, "muzeta", last, sxl_advance_of(rows, PLANE_ZETA) < 0.0 ? -1.0 : 1.0);
  }
  if (strcmp(name, "slip_factor") == 0 || strcmp(name, "momentum_compaction_factor") == 0) {
    return add(sum, "slip", last, -1.0 / sxl_length_of_rows(rows));
  }
  return sxl_find_formula(name) != NULL ? add(sum, name, last, 1.0) : SXL_OK;
}

int32_t sxl_add_response_terms(struct sxl_response_terms *terms,
                               const struct sxl_solution *solution, bool reverse, int64_t number,
                               struct sxl_quantity quantity) {
  const struct sum sum = {terms, number};
  const char *name = quantity.name;
  const int64_t last = solution->rows->count - 1;
  if (quantity.row == SXL_NONE) {
    return add_single(sum, solution, name);
  }
  if (sxl_find_formula(name) == NULL) {
    return SXL_OK;
  }
  if (!reverse) {
    return add(sum, name, quantity.row, 1.0);
  }
  /* Reversed phases are counted from the end, but for those of an open line's initial values. */
  const bool is_phase = strncmp(name, "mu", strlen("mu")) == 0;
  const bool is_chromatic_phase = strncmp(name, "dmu", strlen("dmu")) == 0;
  SXL_TRY(is_chromatic_phase || (is_phase && !solution->is_open) ? add(sum, name, last, 1.0)
                                                                 : SXL_OK);
  return add(sum, name, last - quantity.row,
             is_phase || is_chromatic_phase || sxl_changes_sign(name) ? -1.0 : 1.0);
}
