/* A parameter may have any scale: a millionth of an RF frequency is a large change, and a millionth
 * of a thin magnet's length is lost in rounding. So each quantity takes its slope from the size of
 * step at which that agrees best with the slope of the next size. */
#include "response/differences.h"

#include "base/memory.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/radiation.h"
#include "kernels/interface/stream.h"
#include "lattice/knobs.h"

#include <math.h>

/* The sizes rise by a factor of 2^SIZE_BITS, and the last is the parameter's own. */
enum { SIZES = 9, FIRST_SIZE = 4, SIZE_BITS = 5 };
#define LEAST_SCALE 0x1p-6
#define ROUNDING 0x1p-50
#define AGREEMENT 0x1p-20

/* A bend whose kicks are held, with the choices that it had. */
struct held_bend {
  struct sxl_element *bend;
  int model, integrator;
};

struct probe {
  const sxl_optics *optics;
  sxl_elements *line;
  int32_t node;
  double value;
  int64_t count;
  const struct sxl_quantity *quantities;
  double *centre, *near, *far;
  double *slopes; /* By size, and then by quantity. */
  bool is_tried[SIZES];
  int32_t statuses[SIZES];
  struct held_bend *held;
  int64_t held_count, held_capacity;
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

/* The slope of the parabola through the centre, `step` and `far` steps. */
static int32_t fit_parabola(const struct probe *probe, double step, double far, double *slopes) {
  const double a = (probe->value + step) - probe->value;
  const double b = (probe->value + far * step) - probe->value;
  SXL_TRY(solve_at(probe, probe->value + a, probe->near));
  SXL_TRY(solve_at(probe, probe->value + b, probe->far));
  for (int64_t i = 0; i < probe->count; ++i) {
    const double to_near = probe->near[i] - probe->centre[i];
    const double to_far = probe->far[i] - probe->centre[i];
    slopes[i] = (to_near * (b / a) - to_far * (a / b)) / (b - a);
  }
  return SXL_OK;
}

static double step_of(const struct probe *probe, int size) {
  return ldexp(fmax(fabs(probe->value), LEAST_SCALE), SIZE_BITS * (size - (SIZES - 1)));
}

/* At the end of its range, a parameter can be moved to one side only. */
static int32_t try_size(struct probe *probe, int size) {
  if (!probe->is_tried[size]) {
    const double step = step_of(probe, size);
    double *slopes = probe->slopes + size * probe->count;
    int32_t status = fit_parabola(probe, step, -1.0, slopes);
    for (int side = 1; side >= -1 && status == SXL_ERROR_ARGUMENT; side -= 2) {
      status = fit_parabola(probe, side * step, 2.0, slopes);
    }
    probe->is_tried[size] = true;
    probe->statuses[size] = status;
  }
  return probe->statuses[size];
}

static double slope_at(const struct probe *probe, int size, int64_t quantity) {
  return probe->slopes[size * probe->count + quantity];
}

static double rounding_at(const struct probe *probe, int size, int64_t quantity) {
  return ROUNDING * fabs(probe->centre[quantity]) / step_of(probe, size);
}

/* The error of the slopes at this size and the next. It is infinite if either has no optics. */
static int32_t find_error(struct probe *probe, int size, int64_t quantity, double *error) {
  int32_t status = try_size(probe, size);
  status = status == SXL_OK ? try_size(probe, size + 1) : status;
  *error = status != SXL_OK
               ? INFINITY
               : fabs(slope_at(probe, size + 1, quantity) - slope_at(probe, size, quantity)) +
                     rounding_at(probe, size, quantity);
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

/* Moves the size in one direction for as long as the error is too large, and falls. */
static int32_t seek_size(struct probe *probe, int64_t quantity, int direction, int *size) {
  double error = 0.0;
  SXL_TRY(find_error(probe, *size, quantity, &error));
  for (int next = *size + direction; next >= 0 && next < SIZES - 1; next += direction) {
    if (error <= AGREEMENT * fabs(slope_at(probe, *size, quantity)) ||
        error <= rounding_at(probe, next, quantity)) {
      break;
    }
    double next_error = 0.0;
    SXL_TRY(find_error(probe, next, quantity, &next_error));
    if (!(next_error < error || (isinf(error) && direction < 0))) {
      break;
    }
    *size = next;
    error = next_error;
  }
  return SXL_OK;
}

/* A small step of a weak field would get too few kicks for its own effect, and each size of step
 * another number. So the bends that follow the parameter keep one number, which is enough. */
static int32_t hold_kicks(struct probe *probe) {
  sxl_elements *line = probe->line;
  const int64_t revision = line->revision;
  const double moved = probe->value + step_of(probe, FIRST_SIZE);
  const int32_t status = sxl_knobs_set(line, 1, &probe->node, &moved);
  SXL_TRY(status == SXL_ERROR_ARGUMENT ? SXL_OK : status);
  SXL_TRY(sxl_knobs_set(line, 1, &probe->node, &probe->value));
  const enum sxl_sampled_by radiation = sxl_radiates(line) ? SAMPLED_BY_SIXLANE : NOT_SAMPLED;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *bend = line->defined[i];
    if (bend->revision > revision && sxl_has_pole_faces(bend) && sxl_chooses_kicks(bend)) {
      SXL_RESERVE(probe->held, probe->held_capacity, probe->held_count + 1);
      probe->held[probe->held_count++] = (struct held_bend){
          bend, sxl_choice(bend, ATTR_CURVED_MODEL), sxl_choice(bend, ATTR_INTEGRATOR)};
      SXL_TRY(sxl_fix_for_weak_fields(bend, radiation));
    }
  }
  return probe->held_count > 0 ? solve_at(probe, probe->value, probe->centre) : SXL_OK;
}

static int32_t release_kicks(const struct probe *probe) {
  for (int64_t i = 0; i < probe->held_count; ++i) {
    const struct held_bend *held = &probe->held[i];
    SXL_TRY(sxl_element_set_number(held->bend, ATTR_CURVED_MODEL, held->model));
    SXL_TRY(sxl_element_set_number(held->bend, ATTR_INTEGRATOR, held->integrator));
    SXL_TRY(sxl_element_set_number(held->bend, ATTR_NUM_MULTIPOLE_KICKS, 0.0));
  }
  return SXL_OK;
}

static int32_t find_slopes(struct probe *probe, double *slopes) {
  SXL_TRY(hold_kicks(probe));
  const int32_t status = try_size(probe, FIRST_SIZE);
  SXL_TRY(status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status);
  for (int64_t i = 0; i < probe->count; ++i) {
    int size = FIRST_SIZE;
    SXL_TRY(seek_size(probe, i, -1, &size));
    SXL_TRY(size == FIRST_SIZE ? seek_size(probe, i, 1, &size) : SXL_OK);
    /* Larger steps were sought because of rounding, of which the larger of the pair has less. */
    size += size > FIRST_SIZE;
    SXL_TRY(try_size(probe, size));
    slopes[i] = slope_at(probe, size, i);
  }
  return SXL_OK;
}

int32_t sxl_difference_optics(const sxl_optics *optics, sxl_elements *line, const sxl_table *twiss,
                              int32_t node, int64_t count, const struct sxl_quantity *quantities,
                              double *slopes) {
  struct probe probe = {.optics = optics,
                        .line = line,
                        .node = node,
                        .value = sxl_knobs_get(line, node),
                        .count = count,
                        .quantities = quantities};
  SXL_NEW(probe.centre, (3 + SIZES) * count);
  probe.near = probe.centre + count;
  probe.far = probe.near + count;
  probe.slopes = probe.far + count;
  int32_t status = read_values(&probe, twiss, probe.centre);
  struct sxl_knob_state saved = {0};
  status = status == SXL_OK ? sxl_knobs_save(line, 1, &node, &saved) : status;
  if (status == SXL_OK) {
    status = find_slopes(&probe, slopes);
    sxl_knobs_restore(line, &saved);
  }
  status = status == SXL_OK ? release_kicks(&probe) : status;
  sxl_knob_state_free(&saved);
  free(probe.held);
  free(probe.centre);
  return status;
}
