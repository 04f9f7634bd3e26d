/* Lines of the field of point charges. */
#ifndef SXL_ELECTROSTATICS_FIELD_LINES_H
#define SXL_ELECTROSTATICS_FIELD_LINES_H

#include "backends/multi/balancer.h"
#include "electrostatics/direct_sum.h"

/* The options of sxl_charges_trace_lines(). */
struct sxl_tracing {
  const double *bounds;
  double charge_radius, max_angle, max_step;
  int32_t max_points;
  bool backward;
};

/* Adds the columns of sxl_charges_trace_lines(). `sums` holds the charges for each member of the
 * load balancer, and `labels` the user's index of each charge. */
int32_t sxl_trace_field_lines(struct sxl_balancer *balancer, struct sxl_direct_sum *sums,
                              const int64_t *labels, const struct sxl_tracing *tracing,
                              const double *seeds, int64_t count, struct sxl_table_builder *table);

#endif
