/* The potential in which particles oscillate along a ring. It is found by tracking, so that any
 * cavities, losses and ramps count, and it holds where the synchrotron tune is small. The orbit in
 * 6-D, sources, bunch lengths and the momentum acceptance all take it from here. */
#ifndef SXL_OPTICS_RF_POTENTIAL_H
#define SXL_OPTICS_RF_POTENTIAL_H

#include "optics/passage.h"

enum { WELL_CELLS = 128, WELL_NODES = 2 * WELL_CELLS + 1 };

/* A well reaches from -left to right in zeta, and holds particles up to the potential
 * `separatrix`. */
struct sxl_rim {
  double left, right, separatrix;
};

/* Motion about the orbit conserves p^2 / 2 + u(zeta), with p = beta * pzeta in metres. The scale
 * makes u = zeta^2 / 2 for the slope of the RF that the optics have. */
struct sxl_well {
  struct sxl_rim bucket; /* `left` is 0 if the force is linear without end. */
  struct sxl_rim inner;  /* The orbit's own part, where a hump divides the bucket; or all 0. */
  double bottom;         /* The least potential, which is 0 unless another part is deeper. */
  double beta;
  double slope;                                    /* The change of pzeta in a turn, over u'. */
  double potential[WELL_NODES], force[WELL_NODES]; /* u and u', in equal steps on each side. */
};

/* Moves `start` in zeta to the bottom of its well, or of the deepest in its bucket. `slip` is d
 * zeta / d pzeta over a turn. `stiffness` receives the bucket's mean slope. */
int32_t sxl_find_synchronous_point(const struct sxl_passage *passage, double slip, bool deepest,
                                   struct sxl_vector *start, double *stiffness);

/* Traces the bucket about a closed orbit, whose one-turn matrix is `turn`. */
int32_t sxl_find_well(const struct sxl_passage *passage, struct sxl_vector orbit,
                      const struct sxl_matrix *turn, struct sxl_well *well);

/* The potential u at an offset within the bucket. */
double sxl_potential_at(const struct sxl_well *well, double zeta);

/* The greatest offset of pzeta that the bucket holds; infinite for a linear force. */
double sxl_bucket_height(const struct sxl_well *well);

#endif
