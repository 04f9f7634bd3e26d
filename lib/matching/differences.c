/* Derivatives of the optics by central differences. */
#include "matching/differences.h"

#include "base/memory.h"
#include "kernels/interface/stream.h"
#include "lattice/knobs.h"
#include "optics/optics.h"

#include <math.h>

struct request {
  const sxl_optics *optics;
  sxl_elements *line;
  int64_t count, columns;
  const struct sxl_quantity *quantities;
};

static int32_t add_side(struct request request, int32_t node, double value, double factor,
                        double *column) {
  sxl_elements_lock(request.line);
  SXL_TRY(sxl_elements_unlock(request.line, sxl_knobs_set(request.line, 1, &node, &value)));
  sxl_table *twiss = NULL;
  int32_t status = sxl_optics_compute(request.optics, &twiss);
  for (int64_t i = 0; status == SXL_OK && i < request.count; ++i) {
    const struct sxl_quantity quantity = request.quantities[i];
    const double *values = NULL;
    int64_t rows = 0;
    status = sxl_table_get_reals(twiss, quantity.name, &values, &rows);
    column[i * request.columns] +=
        status == SXL_OK ? factor * values[quantity.row == SXL_NONE ? 0 : quantity.row] : 0.0;
  }
  sxl_table_release(twiss);
  return status;
}

static int32_t find_column(struct request request, const char *parameter, double *column) {
  int32_t node = 0;
  struct sxl_knob_state saved = {0};
  sxl_elements_lock(request.line);
  int32_t status = sxl_knobs_resolve(request.line, parameter, &node);
  status = status == SXL_OK ? sxl_knobs_save(request.line, 1, &node, &saved) : status;
  const double value = status == SXL_OK ? sxl_knobs_get(request.line, node) : 0.0;
  if (sxl_elements_unlock(request.line, status) == SXL_OK) {
    const double step = 0x1p-20 * fmax(fabs(value), 1.0);
    status = add_side(request, node, value + step, 0.5 / step, column);
    status = status == SXL_OK ? add_side(request, node, value - step, -0.5 / step, column) : status;
    sxl_elements_lock(request.line);
    sxl_knobs_restore(request.line, &saved);
    sxl_elements_unlock(request.line, SXL_OK);
  }
  sxl_knob_state_free(&saved);
  return status;
}

int32_t sxl_differentiate_optics(const sxl_optics *optics, const sxl_table *twiss,
                                 int64_t parameter_count, const char *const *parameters,
                                 int64_t count, const struct sxl_quantity *quantities,
                                 double *jacobian) {
  (void)twiss;
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  const struct request request = {optics, (sxl_elements *)order.line, count, parameter_count,
                                  quantities};
  for (int64_t i = 0; i < count * parameter_count; ++i) {
    jacobian[i] = 0.0;
  }
  for (int64_t j = 0; j < parameter_count; ++j) {
    SXL_TRY(find_column(request, parameters[j], jacobian + j));
  }
  return SXL_OK;
}
