/* Measures time, and the copies between the host and a device. */
#ifndef SXL_BASE_PROFILE_H
#define SXL_BASE_PROFILE_H

#include "base/table.h"

/* Seconds since some fixed time. */
double sxl_now(void);

struct sxl_transfers {
  double seconds;
  int64_t bytes;
};

/* Copies between the host and a device. Memory that the two share adds no bytes. */
struct sxl_traffic {
  struct sxl_transfers to_device, to_host;
};

/* Adds `sign` times `part`. */
void sxl_traffic_add(struct sxl_traffic *sum, const struct sxl_traffic *part, int sign);

/* Adds the single values to_device_seconds, to_device_bytes, to_host_seconds and to_host_bytes. */
void sxl_table_add_traffic(struct sxl_table_builder *table, const struct sxl_traffic *traffic);

#endif
