#include "config.h"

#include "derivatives/jets.h"

#include "base/arithmetic.h"
#include "base/processor.h"

struct walk {
  const struct sxl_flow *flow;
  struct sxl_conditions conditions;
  sxl_jet_step *step;
  struct sxl_held_jet held;
};

static sxl_jet_step *step_for(const struct sxl_flow *flow, int terms) {
#if defined(HAVE_X86_KERNELS) || defined(HAVE_NEON_KERNELS)
  bool has_vectors = !flow->portable;
#ifdef HAVE_X86_KERNELS
  has_vectors = has_vectors && sxl_has_avx2();
#endif
  if (has_vectors) {
    return terms == 1 ? sxl_vector_jet_step_1 : sxl_vector_jet_step_3;
  }
#else
  (void)flow;
#endif
  return terms == 1 ? sxl_portable_jet_step_1 : sxl_portable_jet_step_3;
}

static int32_t report(const struct sxl_flow *flow, const struct sxl_jet *jet, int outcome) {
  const struct sxl_element *element = flow->line->places[jet->place];
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                  "%s in element '%s' (%s) at index %" PRId64
                  ", which it reached at x = %.3g m, y = %.3g m",
                  outcome == STEP_SINGULAR ? "the trajectory has no finite derivative"
                                           : "a probe particle was lost",
                  element->name, element->type->name, jet->place, jet->point[0][FIELD_X],
                  jet->point[0][FIELD_Y]);
}

static int32_t take_single_steps(struct walk *walk, int64_t end, struct sxl_jet *jet,
                                 sxl_jet_visitor *visit, void *context) {
  for (;; ++jet->place) {
    if (visit != NULL) {
      visit(context, jet->place, jet);
    }
    if (jet->place == end) {
      return SXL_OK;
    }
    const union sxl_word *run = sxl_stride_at(walk->flow->code, jet->place, end, false).run;
    const int outcome =
        run != NULL ? walk->step(&walk->conditions, run, jet, &walk->held) : STEP_PASSED;
    if (outcome != STEP_PASSED) {
      return report(walk->flow, jet, outcome);
    }
  }
}

/* As in tracking, the elements' own steps locate a loss, and test the limit where it was near. */
static int32_t take_fused_step(struct walk *walk, struct sxl_stride stride, struct sxl_jet *jet) {
  struct sxl_jet replayed = *jet;
  const int outcome = stride.run != NULL
                          ? walk->step(&walk->conditions, stride.run, jet, &walk->held)
                          : STEP_PASSED;
  jet->place = stride.end;
  if (outcome == STEP_PASSED) {
    return SXL_OK;
  }
  const int64_t observer = walk->conditions.observer;
  walk->conditions.observer = SXL_NONE;
  walk->held.is_current = false;
  const int32_t status = take_single_steps(walk, stride.end, &replayed, NULL, NULL);
  walk->conditions.observer = observer;
  walk->held.is_current = false;
  if (status != SXL_OK || outcome != STEP_NEAR_LIMIT) {
    *jet = replayed;
  }
  return status;
}

static int32_t take_steps(struct walk *walk, int64_t end, struct sxl_jet *jet) {
  while (jet->place < end) {
    const struct sxl_stride stride = sxl_stride_at(walk->flow->code, jet->place, end, true);
    SXL_TRY(stride.is_fused ? take_fused_step(walk, stride, jet)
                            : take_single_steps(walk, stride.end, jet, NULL, NULL));
  }
  return SXL_OK;
}

static int32_t move(const struct sxl_flow *flow, int64_t begin, int64_t end, struct sxl_jet *jet,
                    bool fuses, sxl_jet_visitor *visit, void *context) {
  struct walk walk;
  walk.flow = flow;
  walk.step = step_for(flow, jet->terms);
  walk.held.is_current = false;
  jet->place = begin;
  SXL_TRY(sxl_flow_conditions(flow, &walk.conditions));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status =
      fuses ? take_steps(&walk, end, jet) : take_single_steps(&walk, end, jet, visit, context);
  sxl_arithmetic_leave(&callers);
  return status;
}

int32_t sxl_jet_advance(const struct sxl_flow *flow, int64_t begin, int64_t end,
                        struct sxl_jet *jet) {
  return move(flow, begin, end, jet, true, NULL, NULL);
}

int32_t sxl_jet_trace(const struct sxl_flow *flow, int64_t begin, int64_t end, struct sxl_jet *jet,
                      sxl_jet_visitor *visit, void *context) {
  return move(flow, begin, end, jet, false, visit, context);
}
