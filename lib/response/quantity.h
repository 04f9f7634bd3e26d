/* One number in a table of optics. */
#ifndef SXL_RESPONSE_QUANTITY_H
#define SXL_RESPONSE_QUANTITY_H

#include "base/error.h"

struct sxl_quantity {
  const char *name; /* A column. */
  int64_t row;      /* An index into its values in C order, or SXL_NONE for a single value. */
};

#endif
