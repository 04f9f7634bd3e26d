#include "derivatives/operands.h"

#include "base/memory.h"
#include "derivatives/fitting.h"

#include <math.h>
#include <string.h>

struct work {
  const struct sxl_flow *flow;
  struct sxl_trials trials;
  struct sxl_fit fit;
  struct sxl_step_tape tape;
};

static void begin_tape(struct sxl_step_tape *tape) {
  tape->count = 0;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    sxl_add_leaf(tape, NODE_INPUT, 0.0);
  }
}

/* Records a step about a point that is near the axis, but special in no way. It does not matter
 * whether an aperture would stop that point. */
static int32_t probe(struct work *work, struct sxl_taped_step *step) {
  const struct sxl_reference reference = work->flow->line->reference;
  const bool has_reference = reference.p0c > 0.0;
  const struct sxl_conditions conditions = sxl_code_conditions(
      work->flow->code, has_reference ? reference.mass0 : 1e6, has_reference ? reference.q0 : 1.0);
  const double point[SXL_COORDINATES] = {
      1.1e-6, -2.3e-7, 7.0e-7, 1.3e-7, 1.7e-6, 3.1e-7, has_reference ? reference.p0c : 1e9};
  memcpy(step->point, point, sizeof point);
  work->tape.inputs = (int32_t)work->tape.count;
  SXL_TRY(work->tape.status);
  sxl_tape_step(&conditions, step, &work->tape);
  return work->tape.status;
}

static int32_t check_jump(struct work *work, int64_t place) {
  struct sxl_taped_step steps[] = {
      {.run = work->trials.count > 0 ? work->trials.present : NULL},
      {.run = sxl_stride_at(work->flow->code, place, place + 1, false).run}};
  for (int i = 0; i < SXL_COUNT_OF(steps); ++i) {
    begin_tape(&work->tape);
    SXL_TRY(probe(work, &steps[i]));
  }
  return sxl_check_jump(work->trials.numbers[0].varied, steps[0].point, steps[1].point);
}

/* Some operands only choose a branch, and need not be smooth. Those that the probe does not use get
 * NaN, so that a particle on another branch cannot get a wrong derivative from them. */
static int32_t drop_idle_operands(struct work *work, double *slopes) {
  struct sxl_fit *fit = &work->fit;
  begin_tape(&work->tape);
  for (int64_t i = 0; i < fit->count; ++i) {
    const int64_t word = fit->operands[i].word;
    fit->nodes[word] = sxl_add_leaf(&work->tape, NODE_INPUT, work->trials.present[word].number);
  }
  SXL_TRY(
      probe(work, &(struct sxl_taped_step){.run = work->trials.present, .operands = fit->nodes}));
  sxl_prune_tape(&work->tape);
  int64_t kept = 0;
  for (int64_t i = 0; i < fit->count; ++i) {
    const int64_t word = fit->operands[i].word;
    if (work->tape.nodes[fit->nodes[word]].last_use != SXL_NONE) {
      fit->operands[kept++] = fit->operands[i];
    } else {
      slopes[word] = NAN;
    }
  }
  fit->count = kept;
  return SXL_OK;
}

static int32_t fit_curves(struct work *work, double *slopes) {
  struct sxl_trials *trials = &work->trials;
  struct sxl_trial_number numbers[SXL_MOST_VARIED];
  memcpy(numbers, trials->numbers, sizeof numbers);
  const int32_t status = sxl_fit_find_radii(&work->fit);
  if (status != SXL_ERROR_UNSUPPORTED) {
    return status;
  }
  memcpy(trials->numbers, numbers, sizeof numbers);
  SXL_TRY(drop_idle_operands(work, slopes));
  return sxl_fit_find_radii(&work->fit);
}

static int32_t append(struct work *work, int64_t place, const struct sxl_changes *changes,
                      struct sxl_varied_stream *stream, int32_t *offset) {
  struct sxl_trials *trials = &work->trials;
  SXL_TRY(sxl_trials_open(trials, work->flow, place, changes->attributes, changes->count));
  SXL_TRY(check_jump(work, place));
  *offset = trials->count > 0 ? (int32_t)stream->count : SXL_NONE;
  if (trials->count == 0) {
    return SXL_OK;
  }
  const int64_t end = stream->count + trials->count;
  SXL_TRY(sxl_check_stream_bytes(end * (int64_t)sizeof *stream->words));
  SXL_RESERVE(stream->words, stream->word_capacity, end);
  SXL_RESERVE(stream->slopes, stream->slope_capacity, end);
  memcpy(stream->words + *offset, trials->present, (size_t)trials->count * sizeof *stream->words);
  double *slopes = memset(stream->slopes + *offset, 0, (size_t)trials->count * sizeof *slopes);
  stream->count = end;
  bool is_linear = false;
  SXL_TRY(sxl_fit_begin(&work->fit, trials, &is_linear));
  SXL_TRY(is_linear ? SXL_OK : fit_curves(work, slopes));
  return sxl_fit_differentiate(&work->fit, changes->rates, slopes);
}

int32_t sxl_append_varied_step(const struct sxl_flow *flow, int64_t place,
                               const struct sxl_changes *changes, struct sxl_varied_stream *stream,
                               int32_t *offset) {
  struct work work = {.flow = flow};
  const int32_t status = append(&work, place, changes, stream, offset);
  sxl_step_tape_free(&work.tape);
  sxl_fit_free(&work.fit);
  sxl_trials_close(&work.trials);
  return status;
}
