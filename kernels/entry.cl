/* The kernels that the OpenCL back end launches. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;

#include "moments.h"
#include "track.h"

/* In the order of enum sxl_field, followed by the index list. */
#define PARTICLE_PARAMETERS \
  GLOBAL double *x, GLOBAL double *px, GLOBAL double *y, GLOBAL double *py, GLOBAL double *zeta, \
      GLOBAL double *delta, GLOBAL double *p0c, GLOBAL double *mass_ratio, \
      GLOBAL double *charge_ratio, GLOBAL double *weight, GLOBAL int64_t *particle_id, \
      GLOBAL int64_t *state, GLOBAL int64_t *at_turn, GLOBAL int64_t *at_element, \
      GLOBAL const int32_t *order

#define PARTICLE_MEMORY \
  {x, px, y, py, zeta, delta, p0c, mass_ratio, charge_ratio, weight}, particle_id, state, at_turn, \
      at_element, order

#ifdef SXL_USED_OPS
__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
track(PARTICLE_PARAMETERS, GLOBAL const struct sxl_group *groups,
      GLOBAL const union sxl_word *stream, GLOBAL const struct sxl_step *steps,
      GLOBAL const struct sxl_probe *probes, GLOBAL double *records, GLOBAL double *trace,
      GLOBAL struct sxl_loss *losses, GLOBAL int32_t *loss_count, GLOBAL const double *tables,
      const struct sxl_settings settings, const int32_t first_team) {
  const struct memory memory = {PARTICLE_MEMORY, groups, stream, steps,      probes,
                                records,         trace,  losses, loss_count, tables};
  struct seat seat = {first_team + (int32_t)get_group_id(0), (int32_t)get_local_id(0), SXL_THREADS,
                      0};
#if SXL_STAGED
  __local union sxl_word stage[SXL_RUN_WORDS];
  seat.stage = stage;
#endif
  track_team(&settings, &memory, &seat);
}
#else
__kernel void moments(PARTICLE_PARAMETERS, GLOBAL union sxl_word *partials,
                      const struct sxl_moment_pass pass) {
  const struct memory memory = {PARTICLE_MEMORY};
  const int64_t worker = get_global_id(0);
  reduce_moments(&pass, &memory, pass.first + worker, pass.workers,
                 (int64_t)pass.first + pass.count, partials + worker * SXL_PARTIAL_WORDS);
}
#endif
