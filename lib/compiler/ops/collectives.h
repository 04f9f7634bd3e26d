/* Collective elements emit no op. Their lowering copies their attributes, for a job to act on when
 * all particles have reached the barrier behind the element (collective/kind.h). */
#ifndef SXL_COMPILER_OPS_COLLECTIVES_H
#define SXL_COMPILER_OPS_COLLECTIVES_H

#include "kernels/interface/collectives.h"

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
/* X(kind, name): the job calls sxl_NAME_kind, with the member NAME of struct sxl_collective. */
#define SXL_COLLECTIVES(X) \
  X(PIC, pic) \
  X(ADAPTIVE, adaptive) \
  X(DIRECT, direct) \
  X(CENTROID, centroid) \
  /* End of the list. */

#define SXL_COLLECTIVE_ID(kind, name) COLLECTIVE_##kind,
enum sxl_collective_id { NOT_COLLECTIVE, SXL_COLLECTIVES(SXL_COLLECTIVE_ID) COLLECTIVE_KINDS };
/* clang-format on */

/* Cells from this size to its inverse, in metres, keep the Green function's terms in range. */
#define SXL_LEAST_SPACING 1e-20

struct sxl_pic {
  int32_t nodes[3];
  int axes;
  double low[3], high[3], spacing[3];
  double gamma0; /* Or 0, for the beam's own. */
  bool kicks_delta;
  bool averages; /* Every plane takes the transverse shape of the whole beam. */
  bool fits[3];  /* The axis has no range of its own, and follows the beam. */
  bool wraps;    /* The nodes of zeta are spread over a ring. */
};

struct sxl_collective {
  enum sxl_collective_id kind;
  double length; /* Of the stretch of line whose force it stands for. */
  union {
    struct sxl_pic pic;
    struct sxl_adaptive adaptive;
    struct sxl_centroid centroid;
    struct {
      double softening;
      bool kicks_z;
    } direct;
  };
};

#endif
