/* The kernels that a GPU back end launches. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;
typedef ulong uint64_t;

#include "kernels/tracker/track.h"

#define REAL_PARAMETER(NAME, name) GLOBAL double *name,
#define INTEGER_PARAMETER(NAME, name) GLOBAL int64_t *name,
#define FIELD_PARAMETERS \
  SXL_REAL_FIELD_LIST(REAL_PARAMETER) SXL_INTEGER_FIELD_LIST(INTEGER_PARAMETER)
#define BUFFER_PARAMETER(NAME, name, type, use, counter) GLOBAL type *name,
#define FIELD_ARGUMENT(NAME, name) name,
#define BUFFER_ARGUMENT(NAME, name, type, use, counter) name,

#ifndef SXL_PASS
/* clang-format off */
__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
track(FIELD_PARAMETERS SXL_LAUNCH_BUFFERS(BUFFER_PARAMETER)
      const struct sxl_settings settings, const int32_t first_team) {
  const struct memory memory = {{SXL_REAL_FIELD_LIST(FIELD_ARGUMENT)},
                                SXL_INTEGER_FIELD_LIST(FIELD_ARGUMENT)
                                SXL_LAUNCH_BUFFERS(BUFFER_ARGUMENT)};
  /* clang-format on */
  struct thread thread = {first_team + (int32_t)get_group_id(0), (int32_t)get_local_id(0),
                          SXL_THREADS, 0};
#if SXL_STAGED || SXL_PATCHED
  TEAM_MEMORY union sxl_word stage[SXL_RUN_WORDS];
  thread.stage = stage;
#endif
  track_team(&settings, &memory, &thread);
}
#else
#include "kernels/passes.h"

#define SETTINGS_OF(name) SETTINGS_NAMED(name)
#define SETTINGS_NAMED(name) struct sxl_##name##_pass
#define FUNCTION_OF(name) PASTE(pass_, name)
#define ARRAY_PARAMETER(NAME, name) GLOBAL char *name,
#define ARRAY_ARGUMENT(NAME, name) (GLOBAL void *)name,

__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
run_pass(SXL_PASS_ARRAY_LIST(ARRAY_PARAMETER) const SETTINGS_OF(SXL_PASS) pass) {
  struct worker worker = {{SXL_PASS_ARRAY_LIST(ARRAY_ARGUMENT)},
                          get_global_id(0),
                          get_global_size(0),
                          (int32_t)get_local_id(0),
                          SXL_THREADS,
                          0};
  TEAM_MEMORY union sxl_word stage[SXL_STAGE_WORDS];
  worker.stage = stage;
  FUNCTION_OF(SXL_PASS)(&pass, &worker);
}
#endif
