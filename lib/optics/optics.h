/* The library's own access to an sxl_optics. */
#ifndef SXL_OPTICS_OPTICS_H
#define SXL_OPTICS_OPTICS_H

#include "optics/ring_optics.h"

struct sxl_optics_order {
  const sxl_elements *line; /* Borrowed from the handle. */
  struct sxl_optics_request request;
  bool is_method_open; /* No option that the caller has set implies 4-D or 6-D. */
};

int32_t sxl_optics_describe(const sxl_optics *optics, struct sxl_optics_order *order);

#endif
