#define SXL_WAYS 4
#include "cpu/instance.h"

const struct sxl_cpu_kernel FOR_THIS_SET(sxl_wide) = {SXL_LANES * SXL_WAYS, track_one_team};
