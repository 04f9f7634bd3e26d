/* AVX2's 16 registers cannot hold four ways. With six, more work hides each wait for memory. */
#ifdef SXL_AVX2
#define SXL_WAYS 6
#else
#define SXL_WAYS 4
#endif
#include "backends/cpu/instance.h"

const struct sxl_cpu_kernel FOR_THIS_SET(sxl_wide) = {SXL_LANES * SXL_WAYS, track_one_team};
