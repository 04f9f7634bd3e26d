/* Collective elements emit no op. Their lowering copies their attributes, for a job to act on when
 * all particles have reached the barrier behind the element (collective/kind.h). */
#ifndef SXL_COMPILER_OPS_COLLECTIVES_H
#define SXL_COMPILER_OPS_COLLECTIVES_H

#include "kernels/interface/fields.h"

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

enum { SXL_ADAPTIVE_OPERANDS = 18 };

struct sxl_adaptive {
  /* The operands of frozen space charge for one particle and one metre, but for those that are
   * taken from the beam. */
  double operands[SXL_ADAPTIVE_OPERANDS];
  int density; /* That op's kind of line density. */
  bool follows_sizes, follows_bunch;
  int64_t points; /* Of the table at which the beam's charge is binned, or 0. */
  double q, round_within;
};

struct sxl_centroid {
  double limits[SXL_PHASE_SPACE]; /* On the distance from the centroid; 0 is none. */
  bool in_sigmas, centres[SXL_PHASE_SPACE];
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
