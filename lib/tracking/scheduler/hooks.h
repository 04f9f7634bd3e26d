/* The scheduler's hooks. The hook NAME is defined in NAME_hook.c. */
#ifndef SXL_TRACKING_SCHEDULER_HOOKS_H
#define SXL_TRACKING_SCHEDULER_HOOKS_H

#include "tracking/scheduler/scheduler.h"

extern const struct sxl_hook sxl_slots_hook, sxl_ranks_hook, sxl_barriers_hook, sxl_drives_hook,
    sxl_recovery_hook;

#endif
