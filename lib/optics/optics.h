/* What the rest of the analysis may ask of an sxl_optics. */
#ifndef SXL_OPTICS_OPTICS_H
#define SXL_OPTICS_OPTICS_H

#include "optics/ring_optics.h"

struct sxl_optics_order {
  const sxl_elements *line; /* It is borrowed from the optics. */
  struct sxl_optics_request request;
  bool is_method_open; /* Nothing that the caller has set speaks for 4-D or for 6-D. */
};

int32_t sxl_optics_describe(const sxl_optics *optics, struct sxl_optics_order *order);

#endif
