/* Starting particles about a variant's closed orbit. */
#ifndef SXL_STUDIES_ORBIT_H
#define SXL_STUDIES_ORBIT_H

#include "optics/twiss.h"
#include "studies/kind.h"

/* A kind that starts particles at amplitudes has these options after the common ones. */
enum {
  STUDY_NEMITT_X = STUDY_OPTIONS,
  STUDY_NEMITT_Y,
  STUDY_DELTA,
  STUDY_GEMITT_X,
  STUDY_GEMITT_Y,
  AMPLITUDE_OPTIONS
};

/* clang-format off */
#define SXL_AMPLITUDE_OPTIONS \
  {"nemitt_x", 0, 0, 1e30, false}, {"nemitt_y", 0, 0, 1e30, false}, \
  {"delta", 0, -0.999, 1e3, false}, \
  {"gemitt_x", 0, 0, 1e30, false}, {"gemitt_y", 0, 0, 1e30, false}
/* clang-format on */

/* For planning. Sets run->synchrotron_motion if the tracking is in 6-D and the first line has RF.
 */
int32_t sxl_study_choose_optics(struct sxl_study_run *run);

/* A variant's optics, which are borrowed until those of another are asked for. In 4-D they are at
 * `delta`, which must be the same in every call. In 6-D they leave their potential in run->well. */
int32_t sxl_study_optics(struct sxl_study_run *run, int64_t variant, double delta,
                         const sxl_table **twiss);

/* Drops the cached optics. Call it after changing a line. */
void sxl_forget_optics(struct sxl_study_run *run);

/* For planning. Chooses the optics, and leaves the unit of amplitudes in the options nemitt_x and
 * nemitt_y. With no emittance, a range that the caller gave is in metres. */
int32_t sxl_plan_amplitudes(struct sxl_study_run *run, bool has_range);

/* Takes fresh particles whose x and y are amplitudes, in sigmas or without emittances in metres,
 * and puts them that far from the closed orbit of the option "delta". */
int32_t sxl_place_at_amplitudes(struct sxl_study_run *run, int64_t variant,
                                sxl_particles *particles);

/* Adds the single values of the emittances, delta and synchrotron_motion. */
void sxl_tabulate_amplitudes(const struct sxl_study_run *run, struct sxl_table_builder *table);

#endif
