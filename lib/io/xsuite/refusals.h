/* Collects all that a file holds and we do not support, so that one message lists it. */
#ifndef SXL_IO_XSUITE_REFUSALS_H
#define SXL_IO_XSUITE_REFUSALS_H

#include "base/error.h"

/* Starts zeroed. */
struct sxl_refusals {
  struct sxl_refusal *items;
  int64_t count, capacity;
};

/* Notes "the WHAT NAME", such as the type Foil, as met in `element`, which may be NULL. The strings
 * must last until the list is finished. */
int32_t sxl_refuse(struct sxl_refusals *refusals, const char *what, const char *name,
                   const char *element);

/* Frees the list. Passes on a failed `status`, and otherwise fails if the list holds anything. */
int32_t sxl_refusals_finish(struct sxl_refusals *refusals, int32_t status);

#endif
