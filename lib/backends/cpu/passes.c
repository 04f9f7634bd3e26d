/* Every pass, compiled once for each instruction set. */
#include "kernels/passes.h"
#include "backends/cpu/kernel.h"

#define DEFINE_PASS(kind, name) \
  _Static_assert(sizeof(struct sxl_##name##_pass) <= SXL_PASS_SETTINGS_BYTES, #name); \
  static void run_##name(const void *settings, const struct worker *worker) { \
    pass_##name(settings, worker); \
  }
SXL_PASSES(DEFINE_PASS)

#define LIST_PASS(kind, name) [SXL_PASS_##kind] = run_##name,
const struct sxl_cpu_passes FOR_THIS_SET(sxl_passes) = {SXL_LANES, {SXL_PASSES(LIST_PASS)}};
