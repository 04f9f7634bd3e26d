#include "derivatives/recording.h"

#include "derivatives/jets.h"

#include <string.h>

static void begin_tape(struct sxl_step_tape *tape, const struct sxl_passage *passage) {
  tape->count = 0;
  tape->status = SXL_OK;
  tape->differenced = SXL_NONE;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    sxl_add_leaf(tape, NODE_INPUT, passage->point[field]);
  }
  tape->inputs = SXL_PHASE_SPACE;
}

/* A jet finds the element of a loss, and tells whether a particle near the limit has passed it. */
static int32_t check_survival(const struct sxl_flow *flow, const struct sxl_passage *passage,
                              int64_t end, int outcome) {
  struct sxl_jet jet = {.terms = 1, .columns = 1, .p0c = passage->point[FIELD_P0C]};
  memcpy(jet.point[0], passage->point, sizeof jet.point[0]);
  SXL_TRY(sxl_jet_trace(flow, passage->place, end, &jet, NULL, NULL));
  SXL_CHECK(outcome == STEP_NEAR_LIMIT, SXL_ERROR_NO_SOLUTION,
            "a probe particle was lost between the indices %" PRId64 " and %" PRId64,
            passage->place, end);
  return SXL_OK;
}

/* Completes a tape that has its inputs, and moves the passage to `end`. */
static int32_t record(const struct sxl_flow *flow, struct sxl_taped_step *step, int64_t end,
                      struct sxl_passage *passage, struct sxl_step_tape *tape) {
  struct sxl_conditions conditions;
  SXL_TRY(sxl_flow_conditions(flow, &conditions));
  step->constants = passage->constants;
  memcpy(step->point, passage->point, sizeof step->point);
  const int outcome = sxl_tape_step(&conditions, step, tape);
  SXL_TRY(sxl_element_prefix_error(flow->line->places[passage->place], tape->status));
  SXL_TRY(outcome == STEP_PASSED ? SXL_OK : check_survival(flow, passage, end, outcome));
  sxl_prune_tape(tape);
  memcpy(passage->point, step->point, sizeof step->point);
  passage->place = end;
  return SXL_OK;
}

int32_t sxl_record_step(const struct sxl_flow *flow, int64_t limit, struct sxl_passage *passage,
                        struct sxl_step_tape *tape) {
  const struct sxl_stride stride = sxl_stride_at(flow->code, passage->place, limit, true);
  struct sxl_taped_step step = {.run = stride.run};
  begin_tape(tape, passage);
  return record(flow, &step, stride.end, passage, tape);
}
