/* Point charges on a device, and the launches that sum their field. */
#ifndef SXL_ELECTROSTATICS_DIRECT_SUM_H
#define SXL_ELECTROSTATICS_DIRECT_SUM_H

#include "backends/common/pass.h"
#include "kernels/electrostatics/coulomb.h"
#include "kernels/math/maths.h"

/* The largest coordinate and softening. It keeps the cube of a distance in range. */
#define SXL_FARTHEST 1e90

enum { SXL_PAIR_INSTRUCTIONS = 26 };

/* A zeroed sum holds no charge. It borrows its device and engine. */
struct sxl_direct_sum {
  struct sxl_device *device;
  struct sxl_engine *engine;
  int block_size, vector_width; /* 0 takes a default. */
  double softening;
  bool is_single;
  int64_t count;
  struct sxl_mirror charges, single_charges, places, sums;
};

struct sxl_charge {
  double position[SXL_AXES], charge;
};

/* Reserves `count` charges. The caller writes them to `*charges`, and then calls
 * sxl_direct_sum_commit(). */
int32_t sxl_direct_sum_reserve(struct sxl_direct_sum *sum, int64_t count,
                               struct sxl_charge **charges);

/* Makes the first `count` reserved charges the charges of the sum. */
void sxl_direct_sum_commit(struct sxl_direct_sum *sum, int64_t count);

void sxl_direct_sum_free(struct sxl_direct_sum *sum);

/* Fills in the range of all the charges, and sets the pass's charge arrays and the form of its
 * kernel. The pass must evaluate the field only within the box around the `count` places. */
int32_t sxl_direct_sum_prepare(struct sxl_direct_sum *sum, const double *places, int64_t count,
                               struct sxl_charge_range *charge_range, struct sxl_pass *pass);

/* Runs a pass that does `*amount` of some work, and sets how much the next launch should do. */
int32_t sxl_direct_sum_launch(const struct sxl_direct_sum *sum, struct sxl_pass *pass,
                              int32_t *amount, int32_t most);

/* Computes the sums, on the device, at the first `count` places, which must be current on the
 * host. */
int32_t sxl_direct_sum_run(struct sxl_direct_sum *sum, int64_t count);

#endif
