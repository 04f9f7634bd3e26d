#include "lattice/timed_knobs.h"

#include "expressions/evaluation.h"
#include "expressions/printer.h"
#include "kernels/math/constants.h"
#include "kernels/math/maths.h"
#include "lattice/geometry.h"
#include "lattice/knob_change.h"
#include "lattice/parents.h"

#include <stdlib.h>

bool sxl_follows_time(const sxl_elements *line) {
  return line->options[LINE_FREEZE_TIME] == 0.0 && sxl_time_node(line) != SXL_NO_NODE;
}

void sxl_timed_knobs_free(struct sxl_timed_knobs *timed) {
  sxl_knobs_free(&timed->knobs);
  free(timed->reach.items);
  sxl_energy_program_free(&timed->program);
  *timed = (struct sxl_timed_knobs){0};
}

static bool changes_reference(const sxl_elements *line) {
  bool changes = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const struct sxl_type *type = cursor.element->type;
    changes |= sxl_type_has(type, ATTR_P0C) || sxl_type_has(type, ATTR_DELTA_P0C) ||
               sxl_number(cursor.element, ATTR_ENERGY_REF_INCREMENT) != 0.0;
  }
  return changes;
}

static double period_of(const struct sxl_timed_knobs *timed, double p0c, double mass0) {
  return timed->circumference / (p0c / sqrt(p0c * p0c + mass0 * mass0) * SPEED_OF_LIGHT);
}

int32_t sxl_timed_knobs_collect(struct sxl_timed_knobs *timed, const sxl_elements *line) {
  if (!sxl_follows_time(line)) {
    return SXL_OK;
  }
  /* A search leaves the line as it was. */
  const int32_t time = sxl_time_node(line);
  SXL_TRY(sxl_node_prefix_error(line->knobs.graph, time,
                                sxl_knobs_reach((sxl_elements *)line, 1, &time, &timed->reach)));
  SXL_TRY(sxl_knobs_share(&line->knobs, &timed->knobs));
  SXL_TRY(sxl_energy_program_copy(&line->program, &timed->program));
  const double p0c = line->reference.p0c;
  timed->mass0 = sxl_kinematic_mass(line);
  timed->circumference = sxl_line_length(line);
  timed->period = NAN;
  if (p0c > 0.0 && timed->circumference > 0.0 && !changes_reference(line)) {
    timed->period = period_of(timed, p0c, timed->mass0);
  }
  return SXL_OK;
}

int32_t sxl_time_of_turn(const struct sxl_timed_knobs *timed, int64_t turn, double *time) {
  if (timed->program.count > 0) {
    SXL_TRY(sxl_energy_program_check(&timed->program, timed->circumference, turn));
    *time = sxl_energy_program_time(&timed->program, (double)turn * timed->circumference);
    return SXL_OK;
  }
  SXL_CHECK(turn == 0 || isfinite(timed->period), SXL_ERROR_UNSUPPORTED,
            "knobs follow " SXL_TIME_KNOB
            ", but the time of a turn is not known: that needs a line "
            "with a length, and a reference particle that no element changes");
  *time = turn != 0 ? (double)turn * timed->period : 0.0;
  return SXL_OK;
}

int32_t sxl_check_timed_reference(const struct sxl_timed_knobs *timed, double p0c, double mass0) {
  const double period = period_of(timed, p0c, timed->mass0 != 0.0 ? mass0 : 0.0);
  SXL_CHECK(
      timed->program.count > 0 || !(fabs(period / timed->period - 1.0) > 1e-6), SXL_ERROR_ARGUMENT,
      "knobs follow " SXL_TIME_KNOB ", for which a turn of the line's reference takes %.9g s, "
      "but one of the particles' takes %.9g s; give both the same reference",
      timed->period, period);
  return SXL_OK;
}

static int32_t evaluate(const struct sxl_knobs *knobs, struct sxl_reached *item) {
  const struct sxl_evaluation evaluation = {knobs->graph, knobs->values, NULL};
  struct sxl_dual result = {0};
  SXL_TRY(sxl_evaluate(&evaluation, item->terms, item->term_count, &result));
  SXL_TRY(sxl_check_not_fixed(&knobs->graph->nodes[item->node], item->value, result.value));
  item->value = knobs->values[item->node] = result.value;
  return SXL_OK;
}

int32_t sxl_timed_knobs_evaluate(const struct sxl_timed_knobs *timed, double time) {
  struct sxl_reached *items = timed->reach.items;
  items[0].value = timed->knobs.values[items[0].node] = time;
  for (int64_t i = 1; i < timed->reach.count; ++i) {
    SXL_TRY(sxl_node_prefix_error(timed->knobs.graph, items[i].node,
                                  evaluate(&timed->knobs, &items[i])));
  }
  return SXL_OK;
}

int32_t sxl_hold_time(sxl_elements *line, int64_t turn) {
  if (!sxl_follows_time(line)) {
    return SXL_OK;
  }
  struct sxl_timed_knobs timed = {0};
  double time = 0.0;
  int32_t status = sxl_timed_knobs_collect(&timed, line);
  status = status == SXL_OK ? sxl_time_of_turn(&timed, turn, &time) : status;
  sxl_timed_knobs_free(&timed);
  SXL_TRY(status);
  const int32_t node = sxl_time_node(line);
  line->options[LINE_FREEZE_TIME] = 1.0;
  line->layout_revision = ++line->revision;
  return sxl_knobs_set(line, 1, &node, &time);
}
