/* Collective elements emit no op. Their lowering copies their attributes, for a job to act on when
 * all particles have reached the barrier behind the element (collective/kind.h). */
#ifndef SXL_COMPILER_OPS_COLLECTIVES_H
#define SXL_COMPILER_OPS_COLLECTIVES_H

#include "kernels/interface/collectives.h"
#include "kernels/interface/wakes.h"

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
/* X(kind, name): the job calls sxl_NAME_kind, with the member NAME of struct sxl_collective. */
#define SXL_COLLECTIVES(X) \
  X(WAKE, wake) \
  X(PIC, pic) \
  X(ADAPTIVE, adaptive) \
  X(SCATTERING, scattering) \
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

/* The optics at one point of a ring, which stands for `length` of it. */
struct sxl_ring_sample {
  double length, dispersion[2];
  /* The change of each normalised transverse coordinate with px, py and delta. */
  double response[FIELD_ZETA][3];
};

enum { SXL_RING_SAMPLE_WORDS = sizeof(struct sxl_ring_sample) / sizeof(double) };

struct sxl_scattering {
  double strength, coulomb_log, slice_width, bets, bucket_length;
  double normalizer[FIELD_ZETA][FIELD_ZETA], dispersion[FIELD_ZETA];
  int64_t table, samples, revision; /* Its samples among the shared tables. */
};

struct sxl_collective {
  enum sxl_collective_id kind;
  double length; /* Of the stretch of line whose force it stands for. */
  union {
    struct sxl_wake wake;
    struct sxl_pic pic;
    struct sxl_adaptive adaptive;
    struct sxl_scattering scattering;
    struct sxl_centroid centroid;
    struct {
      double softening;
      bool kicks_z;
    } direct;
  };
};

#endif
