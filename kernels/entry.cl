/* The kernels that the OpenCL back end launches. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;
typedef ulong uint64_t;

#include "kernels/tracker/track.h"

#ifndef SXL_PASS
/* In the order of enum sxl_field and enum sxl_launch_buffer. */
__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
track(GLOBAL double *x, GLOBAL double *px, GLOBAL double *y, GLOBAL double *py, GLOBAL double *zeta,
      GLOBAL double *delta, GLOBAL double *p0c, GLOBAL double *mass_ratio,
      GLOBAL double *charge_ratio, GLOBAL double *weight, GLOBAL int64_t *particle_id,
      GLOBAL int64_t *state, GLOBAL int64_t *at_turn, GLOBAL int64_t *at_element,
      GLOBAL int64_t *parent_id, GLOBAL int64_t *lineage, GLOBAL int64_t *variant,
      GLOBAL const int32_t *order, GLOBAL const struct sxl_group *groups,
      GLOBAL const union sxl_word *stream, GLOBAL const struct sxl_step *steps,
      GLOBAL const struct sxl_sampler *samplers, GLOBAL double *records, GLOBAL double *trace,
      GLOBAL struct sxl_loss *losses, GLOBAL int32_t *counts, GLOBAL const double *tables,
      GLOBAL const double *turn_values, GLOBAL union sxl_word *queue,
      GLOBAL union sxl_word *finished, const struct sxl_settings settings,
      const int32_t first_team) {
  const struct memory memory = {{x, px, y, py, zeta, delta, p0c, mass_ratio, charge_ratio, weight},
                                particle_id,
                                state,
                                at_turn,
                                at_element,
                                lineage,
                                variant,
                                order,
                                groups,
                                stream,
                                steps,
                                samplers,
                                records,
                                trace,
                                losses,
                                counts,
                                tables,
                                turn_values,
                                queue,
                                finished};
  struct thread thread = {first_team + (int32_t)get_group_id(0), (int32_t)get_local_id(0),
                          SXL_THREADS, 0};
#if SXL_STAGED || SXL_PATCHED
  __local union sxl_word stage[SXL_RUN_WORDS];
  thread.stage = stage;
#endif
  track_team(&settings, &memory, &thread);
}
#else
#include "kernels/passes.h"

#define SETTINGS_OF(name) SETTINGS_NAMED(name)
#define SETTINGS_NAMED(name) struct sxl_##name##_pass
#define FUNCTION_OF(name) PASTE(pass_, name)
#define EIGHT(prefix, name) \
  prefix name##0, prefix name##1, prefix name##2, prefix name##3, prefix name##4, prefix name##5, \
      prefix name##6, prefix name##7
#define ARRAYS(prefix) EIGHT(prefix, a), EIGHT(prefix, b), EIGHT(prefix, c)

__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
run_pass(ARRAYS(GLOBAL char *), const SETTINGS_OF(SXL_PASS) pass) {
  struct worker worker = {{ARRAYS((GLOBAL void *))}, get_global_id(0), get_global_size(0),
                          (int32_t)get_local_id(0),  SXL_THREADS,      0};
#if SXL_STAGED
  __local union sxl_word stage[SXL_STAGE_WORDS];
  worker.stage = stage;
#endif
  FUNCTION_OF(SXL_PASS)(&pass, &worker);
}
#endif
