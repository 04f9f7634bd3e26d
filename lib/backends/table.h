/* The back ends of this build. */
#ifndef SXL_BACKENDS_TABLE_H
#define SXL_BACKENDS_TABLE_H

#include "backends/common/backend.h"

/* The table ends with NULL. Where a device string fits several devices equally, the earlier row
 * wins. */
extern const struct sxl_backend *const sxl_backends[];

#endif
