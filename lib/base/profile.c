#include "config.h"

#include "base/profile.h"

#include <time.h>

double sxl_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void sxl_traffic_add(struct sxl_traffic *sum, const struct sxl_traffic *part, int sign) {
  sum->to_device.seconds += sign * part->to_device.seconds;
  sum->to_device.bytes += sign * part->to_device.bytes;
  sum->to_host.seconds += sign * part->to_host.seconds;
  sum->to_host.bytes += sign * part->to_host.bytes;
}

void sxl_table_add_traffic(struct sxl_table_builder *table, const struct sxl_traffic *traffic) {
  sxl_table_add_real(table, "to_device_seconds", traffic->to_device.seconds);
  sxl_table_add_integer(table, "to_device_bytes", traffic->to_device.bytes);
  sxl_table_add_real(table, "to_host_seconds", traffic->to_host.seconds);
  sxl_table_add_integer(table, "to_host_bytes", traffic->to_host.bytes);
}
