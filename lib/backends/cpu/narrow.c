#define SXL_WAYS 1
#include "backends/cpu/instance.h"

const struct sxl_cpu_kernel FOR_THIS_SET(sxl_narrow) = {SXL_LANES * SXL_WAYS, track_one_team};
