/* Records one step on a tape. */
#ifndef SXL_DERIVATIVES_RECORDED_STEP_HPP
#define SXL_DERIVATIVES_RECORDED_STEP_HPP

#include "derivatives/steps.hpp"

/* An operand that varies is not 0 as an integer either. */
static void record_run(struct batch *batch, const union sxl_word *run, const int32_t *operands) {
  struct recorded_word words[SXL_RUN_WORDS];
  for (int i = 0; i < run->run.words; ++i) {
    const real number(run[i].number, operands != nullptr ? operands[i] : SXL_NONE);
    words[i] = {number, is_constant(number) ? run[i].integer : 1, run[i].op};
  }
  run_ops(batch, words + 1);
}

static void record_runs(struct batch *batch, const union sxl_word *first, const int32_t *operands) {
  const union sxl_word *run = first;
  for (bool continues = run != nullptr; continues; run += run->run.words) {
    continues = run->run.continues != 0;
    record_run(batch, run, operands != nullptr ? operands + (run - first) : nullptr);
  }
}

/* Steps on one tape share the functions of the momentum. A short tape stays in the cache. */
static void record_later_steps(struct batch *batch, struct sxl_taped_step *step) {
  enum { SHORT_TAPE = 384 };
  int done = 0;
  for (; done < step->later_count && tape->count < SHORT_TAPE; ++done) {
    if (step->later_runs[done] != nullptr) {
      resume(&batch->rays[0], &batch->particles[0]);
      record_runs(batch, step->later_runs[done], nullptr);
    }
  }
  step->later_count = done;
}

int sxl_tape_step(const struct sxl_conditions *conditions, struct sxl_taped_step *step,
                  struct sxl_step_tape *on) {
  struct sxl_step_tape *outer = tape; /* A user's function may record too. */
  tape = on;
  struct batch batch;
  real *now = batch.particles[0].now;
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    const bool varies = field < SXL_PHASE_SPACE && !(step->constants & FIELD_BIT(field));
    now[field] = real(step->point[field], varies ? field : SXL_NONE);
  }
  begin_batch(&batch, conditions);
  begin_step(&batch);
  record_runs(&batch, step->run, step->operands);
  record_later_steps(&batch, step);
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    step->point[field] = now[field].value;
  }
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    on->outputs[field] = node_of(now[field]);
  }
  step->varies_reference = !is_constant(now[FIELD_P0C]);
  tape = outer;
  return outcome_of(&batch);
}

void sxl_expand_function(enum sxl_node_kind kind, double at, int order, double *coefficients) {
  /* The further term n of a Stumpff function is at most |at|^n / (2 n)! of the first. */
  enum { FEW_TERMS = 10 };
  const bool falls_fast = kind >= NODE_STUMPFF_0 && fabs(at) <= 1.0;
  plain::expand(kind, at, order, coefficients, falls_fast ? FEW_TERMS : +plain::FURTHER_TERMS);
}

#endif
