#include "matching/kinds.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* The optics come last, and their table reports a name that no kind has. */
static bool is_any(const char *column) {
  (void)column;
  return true;
}

/* These also weigh the targets against each other: a miss of 0.01 in a tune counts as much as one
 * of 10 in a chromaticity, of 10% in beta, or of 1 mm in the orbit. */
static double optics_tolerance(const char *column, double goal) {
  static const struct {
    double tolerance;
    const char *columns[20];
  } absolute[] = {{1e-11, {"px", "py", "delta", "ptau", "pzeta"}},
                  {1e-10, {"x", "y"}},
                  {1e-9,
                   {"qx", "qy", "qs", "mux", "muy", "muzeta", "zeta", "dpx", "dpy", "dpx_zeta",
                    "dpy_zeta", "c_minus", "R_matrix"}},
                  {1e-8,
                   {"alfx", "alfy", "alfx2", "alfy1", "alfx_edw_teng", "alfy_edw_teng", "dx", "dy",
                    "dx_zeta", "dy_zeta", "dx_max", "dy_max", "betx2", "bety1"}},
                  {1e-6,
                   {"dqx", "dqy", "dmux", "dmuy", "ax_chrom", "bx_chrom", "wx_chrom", "ay_chrom",
                    "by_chrom", "wy_chrom", "ddx", "ddpx", "ddy", "ddpy"}},
                  {1e-3, {"ddqx", "ddqy"}}};
  for (int64_t row = 0; row < SXL_COUNT_OF(absolute); ++row) {
    for (const char *const *name = absolute[row].columns; *name != NULL; ++name) {
      if (strcmp(*name, column) == 0) {
        return absolute[row].tolerance;
      }
    }
  }
  return (strncmp(column, "bet", strlen("bet")) == 0 ? 1e-8 : 1e-7) * fabs(goal);
}

const struct sxl_value_kind sxl_value_kinds[] = {
    [KIND_OPTICS] = {is_any, sxl_optics_compute, sxl_differentiate_optics, optics_tolerance}};
