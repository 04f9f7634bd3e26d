/* A share's samples. Its records hold only its own particles, and one launch's turns. */
#ifndef SXL_BACKENDS_MULTI_SHARE_RECORDS_H
#define SXL_BACKENDS_MULTI_SHARE_RECORDS_H

#include "backends/multi/sublaunch.h"

/* Makes the share's samplers, and empty records. The share's groups must be in place. */
int32_t sxl_share_begin_records(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole);

/* Puts each sample where an undivided launch would have. Shares write to different columns. */
void sxl_share_merge_records(const struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole);

#endif
