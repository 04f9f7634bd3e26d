/* The linear map about a trajectory, from probe particles that the tracking kernels carry. */
#ifndef SXL_OPTICS_PROBES_H
#define SXL_OPTICS_PROBES_H

#include "optics/kinematics.h"
#include "optics/matrix.h"
#include "optics/rf_systems.h"

/* The map from the start of the line to one place. Points hold delta, as particles do; matrices
 * hold pzeta instead, which is conjugate to zeta. */
struct sxl_transfer {
  struct sxl_vector point;
  double p0c;
  struct sxl_matrix matrix;
};

/* The map that is applied after each turn in 6-D, so that the synchronous particle comes back to
 * its start: the steps of the RF's clock and of a ramp, and a kick of delta by
 * focusing * (zeta - centre). */
struct sxl_closure {
  double zeta, delta;
  double focusing, centre;
};

struct sxl_probes {
  sxl_elements *line;       /* A private copy, with no monitors, apertures or noise. */
  int planes;               /* 2 for a coasting beam, which does not radiate, or 3. */
  struct sxl_vector steps;  /* The spacing of the probes in each coordinate. */
  struct sxl_rf_systems rf; /* All 0 for a coasting beam. */
  struct sxl_closure closure;
  bool has_ideal_rf; /* The closure restores the loss, and does all the focusing. */
  /* An unstable orbit at zeta = 0 is no failure if there is a bucket beside it. */
  bool seeks_bucket;
  int64_t more_turns; /* The turns that sxl_probe_turn() adds to the first. */
  sxl_particles *particles;
  sxl_job *job;
};

/* `probes` starts zeroed, and is closed even after a failure. The call changes `copy`, which must
 * be the caller's own and outlive it. */
int32_t sxl_probes_open(struct sxl_probes *probes, sxl_elements *copy, int planes);
void sxl_probes_close(struct sxl_probes *probes);

/* Spaces the probes to suit the beam's shape at the start, which a normalising matrix gives. */
void sxl_probes_set_spacing(struct sxl_probes *probes, const struct sxl_matrix *normalizer);

/* Takes other particles once round the probes' line. */
int32_t sxl_probes_track(const struct sxl_probes *probes, sxl_particles *particles);

/* The map of one turn, with the closure. A lost probe is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_probe_turn(const struct sxl_probes *probes, struct sxl_vector start,
                       struct sxl_transfer *turn);

/* Takes one probe round, with no other beside it. */
int32_t sxl_probe_alone(const struct sxl_probes *probes, struct sxl_vector start);

/* Calls `visit` with the map to the entrance of each element in order, and then with the map to the
 * end. After a loss the maps are NaN, and the calls soon stop. */
typedef void sxl_transfer_visitor(void *context, int64_t place, const struct sxl_transfer *map);
int32_t sxl_probe_line(const struct sxl_probes *probes, struct sxl_vector start,
                       sxl_transfer_visitor *visit, void *context);

/* The central difference of sixth order. Sample k is taken sxl_stencil_offset(k) steps away. */
enum { SXL_STENCIL = 6 };
double sxl_stencil_offset(int sample);
double sxl_stencil_slope(const double samples[SXL_STENCIL], double step);

#endif
