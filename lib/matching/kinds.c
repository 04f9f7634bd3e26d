#include "matching/kinds.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* The optics have the first two chromaticities themselves, in 6-D too. */
static bool is_of_normal_form(const char *column) {
  struct sxl_result result;
  /* The normal form also says why it lacks a term such as f1001. */
  const bool is_term = (*column == 'f' || *column == 'h') && strspn(column + 1, "0123456789") >= 4;
  return is_term ||
         (sxl_parse_result(column, &result) && (strchr(column, 'q') == NULL || result.delta > 2));
}

static bool is_at_start(const char *column, bool has_place) {
  return !has_place && is_of_normal_form(column);
}

static bool is_along_ring(const char *column, bool has_place) {
  return has_place && is_of_normal_form(column);
}

static int32_t compute_at_start(const sxl_optics *optics, struct sxl_name_array asked,
                                sxl_table **table) {
  return sxl_tabulate_results(optics, asked, false, table);
}

static int32_t compute_along_ring(const sxl_optics *optics, struct sxl_name_array asked,
                                  sxl_table **table) {
  return sxl_tabulate_results(optics, asked, true, table);
}

static int32_t differentiate_results(const sxl_optics *optics, const sxl_table *table,
                                     int64_t parameter_count, const char *const *parameters,
                                     int64_t count, const struct sxl_quantity *quantities,
                                     double *jacobian) {
  (void)table;
  return sxl_differentiate_results(optics, count, quantities,
                                   (struct sxl_name_array){parameter_count, parameters}, jacobian);
}

/* It grows with the order as that of the chromaticities does. */
static double result_tolerance(const char *column, double goal) {
  struct sxl_result result;
  sxl_parse_result(column, &result);
  double least = result.kind == RESULT_SLIP ? 1e-10 : 1e-6;
  for (int order = 2; order < sxl_order_of_result(&result); ++order) {
    least *= 1e3;
  }
  return fmax(least, 1e-7 * fabs(goal));
}

/* The optics come last, and their table reports a name that no kind has. */
static bool is_any(const char *column, bool has_place) {
  (void)column;
  (void)has_place;
  return true;
}

static int32_t compute_optics(const sxl_optics *optics, struct sxl_name_array asked,
                              sxl_table **table) {
  (void)asked;
  return sxl_optics_compute(optics, table);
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
    [KIND_NORMAL_FORM] = {is_at_start, compute_at_start, differentiate_results, result_tolerance},
    [KIND_TERMS_ALONG_RING] = {is_along_ring, compute_along_ring, differentiate_results,
                               result_tolerance},
    [KIND_OPTICS] = {is_any, compute_optics, sxl_differentiate_optics, optics_tolerance}};
