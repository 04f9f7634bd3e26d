/* What the parts of the study "instability" share.
 *
 * The whole scan is one item, since each round chooses its points from all those of the round
 * before. A point is one variant of the round's job, with a bunch of its own. */
#ifndef SXL_STUDIES_INSTABILITY_H
#define SXL_STUDIES_INSTABILITY_H

#include "studies/kind.h"
#include "studies/oscillation.h"

enum {
  SCAN_POINTS = STUDY_OPTIONS,
  SCAN_THRESHOLD_POINTS,
  SCAN_POPULATION,
  SCAN_POPULATION_MIN,
  SCAN_CHROMATICITY,
  SCAN_CHROMATICITY_MIN,
  SCAN_CHROMATICITY_MAX,
  SCAN_DQ, /* This and the emittances are for x, and then for y. */
  SCAN_ONE_TURN_MAP = SCAN_DQ + 2,
  SCAN_PARTICLES,
  SCAN_NEMITT,
  SCAN_GEMITT = SCAN_NEMITT + 2,
  SCAN_SIGMA_ZETA = SCAN_GEMITT + 2,
  SCAN_SIGMA_DELTA,
  SCAN_OPTIONS
};

enum { MOST_POINTS = 1000 };

/* The search tracks small bunches whose populations double, from about a million on. */
enum { SEARCH_POINTS = 28, SEARCH_PARTICLES = 2000 };
#define LEAST_SEARCHED_POPULATION 0x1p20

/* The element whose dqx and dqy change the ring's. */
#define CHROMATIC_MAP "instability:chromaticity"

/* The run's state. */
struct sxl_scan {
  struct sxl_linear_ring ring;
  double chromaticities[2]; /* The ring's own. */
  double detuning[3];       /* As sxl_reduce_ring() gives it. */
  double revolution_time;
  bool is_driven[SXL_PLANES];     /* A dipolar or longitudinal wake kicks in that plane. */
  bool searches;                  /* A first round finds the range of the populations. */
  struct sxl_primaries primaries; /* Of the bunch at no current, unless its particles are given. */

  /* Each point's bunch is matched to its own longitudinal wakes, where it has an equilibrium. */
  bool settles;
  struct sxl_beam_description bunch;
  bool has_settled[MOST_POINTS]; /* For the points of the round under way. */

  int64_t particles;
};

enum { HISTORY_SAMPLES = 100, FAULT_BYTES = 512 };

struct sxl_scan_plane {
  double rate, error, tune_shift, action;
  double history[HISTORY_SAMPLES], spectrum[SPECTRUM_LINES];
};

/* All that is known of one point. It lies in the run's words. */
struct sxl_scan_point {
  double value;  /* The population or the chromaticity. */
  double lasted; /* The turns until the beam counted as lost. */
  double is_lost, has_settled;
  double sizes[2]; /* The last sigma_zeta and sigma_delta. */
  struct sxl_scan_plane planes[2];
};

/* The item's words. */
struct sxl_scan_findings {
  double greatest_population;     /* The search's result. */
  double refined;                 /* 1 once the points about the threshold are tracked. */
  char fault[FAULT_BYTES];        /* Why an element first refused a beam. */
  struct sxl_scan_point points[]; /* Those of the scan, and then those about the threshold. */
};

static inline struct sxl_scan_findings *sxl_findings_of(const struct sxl_study_run *run) {
  return (struct sxl_scan_findings *)sxl_item_words(run, 0, 0);
}

static inline double sxl_rate_at(const struct sxl_scan_point *point) {
  return fmax(point->planes[PLANE_X].rate, point->planes[PLANE_Y].rate);
}

/* A point that is lost without growth is neither stable nor unstable. */
static inline bool sxl_is_stable(const struct sxl_scan_point *point) {
  return point->is_lost == 0.0 && !(sxl_rate_at(point) > 0.0);
}

/* A part of a given beam need not be like the whole. */
static inline int64_t sxl_particles_in_search(const struct sxl_study_run *run) {
  const struct sxl_scan *scan = run->state;
  return run->beam.count > 0 || scan->particles < SEARCH_PARTICLES ? scan->particles
                                                                   : SEARCH_PARTICLES;
}

int32_t sxl_plan_scan(struct sxl_study_run *run);

/* Describes the bunch of one point. `has_settled` says whether it is matched to the wakes. */
int32_t sxl_describe_scan_bunch(const struct sxl_study_run *run, double population,
                                struct sxl_primaries *primaries, bool *has_settled);

/* Makes the first `count` of those, or copies the given particles. They are current on the host,
 * and to be released even after a failure. */
int32_t sxl_make_scan_bunch(const struct sxl_study_run *run, struct sxl_primaries primaries,
                            int64_t count, sxl_particles **bunch);

int32_t sxl_tabulate_scan(struct sxl_study_run *run, struct sxl_table_builder *table);

#endif
