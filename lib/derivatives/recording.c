#include "derivatives/recording.h"

#include "base/memory.h"
#include "derivatives/fitting.h"
#include "derivatives/jets.h"

#include <math.h>
#include <string.h>

static void begin_tape(struct sxl_step_tape *tape, const struct sxl_recorded_particle *particle) {
  tape->count = 0;
  tape->status = SXL_OK;
  tape->differenced = SXL_NONE;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    sxl_add_leaf(tape, NODE_INPUT, particle->point[field]);
  }
  tape->inputs = SXL_PHASE_SPACE;
}

static struct sxl_jet jet_of(const struct sxl_recorded_particle *particle) {
  struct sxl_jet jet = {.terms = 1, .columns = 1, .p0c = particle->point[FIELD_P0C]};
  memcpy(jet.point[0], particle->point, sizeof jet.point[0]);
  return jet;
}

/* A jet finds the element of a loss, and tells whether a particle near the limit has passed it. */
static int32_t check_survival(const struct sxl_flow *flow,
                              const struct sxl_recorded_particle *particle, int64_t end,
                              int outcome) {
  struct sxl_jet jet = jet_of(particle);
  SXL_TRY(sxl_jet_trace(flow, particle->place, end, &jet, NULL, NULL));
  SXL_CHECK(outcome == STEP_NEAR_LIMIT, SXL_ERROR_NO_SOLUTION,
            "a probe particle was lost between the indices %" PRId64 " and %" PRId64,
            particle->place, end);
  return SXL_OK;
}

/* Completes a tape that has its inputs, and moves the particle to `end`, and on through any later
 * steps that the tape takes. */
static int32_t record(const struct sxl_flow *flow, struct sxl_taped_step *step, int64_t end,
                      struct sxl_recorded_particle *particle, struct sxl_step_tape *tape) {
  struct sxl_conditions conditions;
  SXL_TRY(sxl_flow_conditions(flow, &conditions));
  step->constants = particle->constants;
  memcpy(step->point, particle->point, sizeof step->point);
  const int outcome = sxl_tape_step(&conditions, step, tape);
  end += step->later_count;
  SXL_TRY(sxl_element_prefix_error(flow->line->places[particle->place + step->later_count],
                                   tape->status));
  SXL_TRY(outcome == STEP_PASSED ? SXL_OK : check_survival(flow, particle, end, outcome));
  sxl_prune_tape(tape);
  memcpy(particle->point, step->point, sizeof step->point);
  particle->place = end;
  return SXL_OK;
}

static int32_t lower_and_record(const struct sxl_flow *flow, struct sxl_emitter *out, int64_t end,
                                struct sxl_recorded_particle *particle,
                                struct sxl_step_tape *tape) {
  const struct sxl_line_context line = {flow->line, flow->code->positions, &flow->code->users};
  sxl_begin_step(out);
  for (int64_t place = particle->place; place < end; ++place) {
    sxl_enter_place(out, line, place);
    SXL_TRY(sxl_lower(out, flow->line->places[place]));
  }
  const int32_t offset = sxl_end_step(out);
  SXL_TRY(out->status);
  struct sxl_taped_step step = {.run = offset != SXL_NONE ? out->words : NULL};
  return record(flow, &step, end, particle, tape);
}

/* Settling after each element would take most of the tape, so a part of a segment is fused anew. */
static int32_t record_part(const struct sxl_flow *flow, int64_t limit,
                           struct sxl_recorded_particle *particle, struct sxl_step_tape *tape) {
  const struct sxl_step *steps = flow->code->steps.host;
  int64_t end = particle->place + 1;
  while (end < limit && steps[end].fused_end == 0) {
    ++end;
  }
  struct sxl_shared_tables tables = flow->code->tables;
  tables.is_borrowed = true;
  struct sxl_emitter out = {.tables = &tables};
  const int32_t status = lower_and_record(flow, &out, end, particle, tape);
  sxl_emitter_free(&out);
  return status;
}

/* A code without segments keeps to its single steps, which bound the length of a tape. */
static int32_t record_single_steps(const struct sxl_flow *flow, int64_t limit,
                                   struct sxl_recorded_particle *particle,
                                   struct sxl_step_tape *tape) {
  enum { MOST_STEPS = 16 };
  const union sxl_word *runs[MOST_STEPS] = {NULL};
  int count = 0;
  for (int64_t place = particle->place; place < limit && count < MOST_STEPS; ++place) {
    runs[count++] = sxl_stride_at(flow->code, place, limit, false).run;
  }
  struct sxl_taped_step step = {.run = runs[0], .later_runs = runs + 1, .later_count = count - 1};
  return record(flow, &step, particle->place + 1, particle, tape);
}

int32_t sxl_record_step(const struct sxl_flow *flow, int64_t limit,
                        struct sxl_recorded_particle *particle, struct sxl_step_tape *tape) {
  const struct sxl_stride stride = sxl_stride_at(flow->code, particle->place, limit, true);
  begin_tape(tape, particle);
  if (flow->code->is_unfused) {
    return record_single_steps(flow, limit, particle, tape);
  }
  if (!stride.is_fused && stride.end < limit && !isfinite(flow->line->options[LINE_GLOBAL_LIMIT])) {
    return record_part(flow, limit, particle, tape);
  }
  struct sxl_taped_step step = {.run = stride.run};
  return record(flow, &step, stride.end, particle, tape);
}

/* ---- By attributes -------------------------------------------------------------------------- */

struct recording {
  const struct sxl_flow *flow;
  struct sxl_recorded_particle entrance;
  struct sxl_trials trials;
  struct sxl_fit fit;
  struct sxl_step_tape *tape;
};

static int32_t record_trial(struct recording *recording, struct sxl_recorded_particle *exit) {
  const struct sxl_trials *trials = &recording->trials;
  struct sxl_taped_step step = {.run = trials->count > 0 ? trials->present : NULL,
                                .operands = recording->fit.nodes};
  *exit = recording->entrance;
  SXL_TRY(record(recording->flow, &step, exit->place + 1, exit, recording->tape));
  return step.varies_reference
             ? sxl_refuse_derivative(trials->numbers[0].varied, "changes the reference momentum")
             : SXL_OK;
}

/* Some operands only choose a branch, and need not be smooth. A tape that has each operand for an
 * input shows which those are. */
static int32_t drop_idle_operands(struct recording *recording) {
  struct sxl_fit *fit = &recording->fit;
  struct sxl_step_tape *tape = recording->tape;
  begin_tape(tape, &recording->entrance);
  for (int64_t i = 0; i < fit->count; ++i) {
    const int64_t word = fit->operands[i].word;
    fit->nodes[word] = sxl_add_leaf(tape, NODE_INPUT, recording->trials.present[word].number);
  }
  tape->inputs = (int32_t)tape->count;
  struct sxl_recorded_particle exit;
  SXL_TRY(record_trial(recording, &exit));
  int64_t kept = 0;
  for (int64_t i = 0; i < fit->count; ++i) {
    int32_t *node = &fit->nodes[fit->operands[i].word];
    if (tape->nodes[*node].last_use != SXL_NONE) {
      fit->operands[kept++] = fit->operands[i];
    }
    *node = SXL_NONE;
  }
  fit->count = kept;
  return SXL_OK;
}

static int32_t record_varied(struct recording *recording, const struct sxl_varied *varied,
                             int64_t count, int order, struct sxl_recorded_particle *particle) {
  struct sxl_jet jet = jet_of(particle);
  SXL_TRY(sxl_jet_trace(recording->flow, particle->place, particle->place + 1, &jet, NULL, NULL));
  SXL_TRY(sxl_trials_open(&recording->trials, recording->flow, particle->place, varied, count));
  bool is_linear = false;
  SXL_TRY(sxl_fit_begin(&recording->fit, &recording->trials, &is_linear));
  if (!is_linear) {
    SXL_TRY(drop_idle_operands(recording));
    SXL_TRY(sxl_fit_find_radii(&recording->fit));
  }
  struct sxl_step_tape *tape = recording->tape;
  begin_tape(tape, particle);
  for (int64_t i = 0; i < count; ++i) {
    sxl_add_leaf(tape, NODE_INPUT, sxl_varied_value(varied[i]));
  }
  tape->inputs = (int32_t)tape->count;
  SXL_TRY(tape->status);
  SXL_TRY(sxl_fit_record(&recording->fit, order, tape));
  struct sxl_recorded_particle exit;
  SXL_TRY(record_trial(recording, &exit));
  SXL_TRY(recording->trials.number_count > 0
              ? sxl_check_jump(recording->trials.numbers[0].varied, exit.point, jet.point[0])
              : SXL_OK);
  memcpy(particle->point, jet.point[0], sizeof jet.point[0]);
  particle->point[FIELD_P0C] = jet.p0c;
  particle->place = jet.place;
  return SXL_OK;
}

int32_t sxl_record_varied(const struct sxl_flow *flow, const struct sxl_varied *varied,
                          int64_t count, int order, struct sxl_recorded_particle *particle,
                          struct sxl_step_tape *tape) {
  struct recording recording = {.flow = flow, .entrance = *particle, .tape = tape};
  const int32_t status = record_varied(&recording, varied, count, order, particle);
  sxl_fit_free(&recording.fit);
  sxl_trials_close(&recording.trials);
  return status;
}
