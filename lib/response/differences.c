/* A parameter may have any scale. So a first step is made smaller while the optics have no solution
 * on either side, and larger while its effect is lost in rounding. */
#include "response/differences.h"

#include "base/memory.h"
#include "kernels/interface/stream.h"
#include "lattice/knobs.h"

#include <math.h>

#define FIRST_STEP 0x1p-20
#define LEAST_SCALE 0x1p-6
#define STEP_RATIO 0x1p10
#define LEAST_EFFECT 0x1p-27
enum { MOST_RESCALINGS = 2 };

struct probe {
  const sxl_optics *optics;
  sxl_elements *line;
  int32_t node;
  double value;
  int64_t count;
  const struct sxl_quantity *quantities;
  double *centre, *near, *far;
};

static int32_t read_values(const struct probe *probe, const sxl_table *twiss, double *values) {
  for (int64_t i = 0; i < probe->count; ++i) {
    const struct sxl_quantity quantity = probe->quantities[i];
    const double *column = NULL;
    int64_t rows = 0;
    SXL_TRY(sxl_table_get_reals(twiss, quantity.name, &column, &rows));
    values[i] = column[quantity.row == SXL_NONE ? 0 : quantity.row];
  }
  return SXL_OK;
}

static int32_t solve_at(const struct probe *probe, double value, double *values) {
  SXL_TRY(sxl_knobs_set(probe->line, 1, &probe->node, &value));
  sxl_table *twiss = NULL;
  int32_t status = sxl_optics_compute(probe->optics, &twiss);
  status = status == SXL_OK ? read_values(probe, twiss, values) : status;
  sxl_table_release(twiss);
  return status;
}

/* The slope of the parabola through the centre, `step` and `far` steps; and the largest relative
 * change of a quantity. */
static int32_t fit_parabola(const struct probe *probe, double step, double far, double *slopes,
                            double *effect) {
  const double a = (probe->value + step) - probe->value;
  const double b = (probe->value + far * step) - probe->value;
  SXL_TRY(solve_at(probe, probe->value + a, probe->near));
  SXL_TRY(solve_at(probe, probe->value + b, probe->far));
  for (int64_t i = 0; i < probe->count; ++i) {
    const double to_near = probe->near[i] - probe->centre[i];
    const double to_far = probe->far[i] - probe->centre[i];
    slopes[i] = (to_near * (b / a) - to_far * (a / b)) / (b - a);
    *effect = fmax(*effect, fabs(to_near) / (fabs(probe->near[i]) + fabs(probe->centre[i])));
  }
  return SXL_OK;
}

/* At the end of its range, a parameter can be moved to one side only. */
static int32_t take_step(const struct probe *probe, double step, double *slopes, double *effect) {
  *effect = 0.0;
  int32_t status = fit_parabola(probe, step, -1.0, slopes, effect);
  for (int side = 1; side >= -1 && status == SXL_ERROR_ARGUMENT; side -= 2) {
    status = fit_parabola(probe, side * step, 2.0, slopes, effect);
  }
  return status;
}

static int32_t find_slopes(const struct probe *probe, double *slopes) {
  double step = FIRST_STEP * fmax(fabs(probe->value), LEAST_SCALE);
  double effect = 0.0;
  int32_t status = take_step(probe, step, slopes, &effect);
  const bool shrinks = status == SXL_ERROR_NO_SOLUTION;
  for (int i = 0; i < MOST_RESCALINGS && status == SXL_ERROR_NO_SOLUTION; ++i) {
    status = take_step(probe, step /= STEP_RATIO, slopes, &effect);
  }
  SXL_TRY(status);
  for (int i = 0; i < MOST_RESCALINGS && !shrinks && status == SXL_OK && effect < LEAST_EFFECT;
       ++i) {
    status = take_step(probe, step *= STEP_RATIO, slopes, &effect);
  }
  /* A larger step that fails leaves the slopes of the last one. */
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

int32_t sxl_difference_optics(const sxl_optics *optics, sxl_elements *line, const sxl_table *twiss,
                              int32_t node, int64_t count, const struct sxl_quantity *quantities,
                              double *slopes) {
  struct probe probe = {optics, line, node, sxl_knobs_get(line, node), count, quantities,
                        NULL,   NULL, NULL};
  SXL_NEW(probe.centre, 3 * count);
  probe.near = probe.centre + count;
  probe.far = probe.near + count;
  int32_t status = read_values(&probe, twiss, probe.centre);
  struct sxl_knob_state saved = {0};
  status = status == SXL_OK ? sxl_knobs_save(line, 1, &node, &saved) : status;
  if (status == SXL_OK) {
    status = find_slopes(&probe, slopes);
    sxl_knobs_restore(line, &saved);
  }
  sxl_knob_state_free(&saved);
  free(probe.centre);
  return status;
}
