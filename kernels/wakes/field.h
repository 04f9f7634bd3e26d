/* The pass that takes a wake from its deposit to its fields, one task at a time. It reads no
 * particle, so every rank computes all of it. */
#ifndef SXL_KERNELS_WAKES_FIELD_H
#define SXL_KERNELS_WAKES_FIELD_H

#include "kernels/wakes/convolution.h"
#include "kernels/wakes/damper.h"
#include "kernels/wakes/fitting.h"
#include "kernels/wakes/resonators.h"

#define sxl_wake_field_pass sxl_wake_pass

enum wake_task {
  TASK_FIT,
  TASK_SHORT_KERNELS,
  TASK_DIRECT_SUMS,
  TASK_LOAD, /* Its `levels` are all the halvings of a row. */
  TASK_FORWARD,
  TASK_MULTIPLY,
  TASK_BACKWARD,
  TASK_GATHER,
  TASK_BUNCH_PHASORS,
  TASK_CARRY_PHASORS,
  TASK_RESONATORS,
  TASK_DAMPER,
  TASK_NONE
};

INLINE void pass_wake_field(const struct sxl_wake_pass *pass, const struct worker *worker) {
  if (pass->task == TASK_FIT) {
    fit_slices(pass, worker);
    return;
  }
  const struct wake_plan plan = plan_wake(pass, worker);
  if (plan.verdict != WAKE_ACTS) {
    if (plan.verdict != WAKE_IDLES && worker->index == 0) {
      totals_of(&pass->range, worker)[WAKE_VERDICT] = plan.verdict;
      halt(worker);
    }
    return;
  }
  switch (pass->task) {
  case TASK_SHORT_KERNELS:
    find_short_kernels(pass, &plan, worker);
    break;
  case TASK_DIRECT_SUMS:
    sum_curves_directly(pass, &plan, worker);
    break;
  case TASK_LOAD:
    load_rows(pass, &plan, worker);
    break;
  case TASK_FORWARD:
    transform_forward(pass, &plan, worker);
    break;
  case TASK_MULTIPLY:
    multiply_spectra(pass, &plan, worker);
    break;
  case TASK_BACKWARD:
    transform_backward(pass, worker);
    break;
  case TASK_GATHER:
    gather_fields(pass, worker);
    break;
  case TASK_BUNCH_PHASORS:
    sum_bunch_phasors(pass, &plan, worker);
    break;
  case TASK_CARRY_PHASORS:
    carry_phasors(pass, &plan, worker);
    break;
  case TASK_RESONATORS:
    add_resonators(pass, &plan, worker);
    break;
  case TASK_DAMPER:
    find_damper_kicks(pass, worker);
    break;
  default:
    break;
  }
}

#endif
