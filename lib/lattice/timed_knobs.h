/* What follows from the knob t_turn_s, which is the time at which the reference starts a turn. */
#ifndef SXL_LATTICE_TIMED_KNOBS_H
#define SXL_LATTICE_TIMED_KNOBS_H

#include "lattice/knobs.h"

/* It is empty when zeroed. Once collected, it does not depend on the line. */
struct sxl_timed_knobs {
  struct sxl_knobs knobs;
  struct sxl_reach reach; /* The time comes first. Each item has its value at the last time. */
  struct sxl_energy_program program;
  double circumference;
  double period; /* NaN if the line does not say how long its turns take. */
  double mass0;  /* 0 at the speed of light. */
};

/* Whether the line has knobs that change from turn to turn. */
bool sxl_follows_time(const sxl_elements *line);

/* `timed` must be empty, and is to be freed even after a failure. */
int32_t sxl_timed_knobs_collect(struct sxl_timed_knobs *timed, const sxl_elements *line);

int32_t sxl_time_of_turn(const struct sxl_timed_knobs *timed, int64_t turn, double *time);

/* Fails if the time of a turn would not be that of particles with this reference. */
int32_t sxl_check_timed_reference(const struct sxl_timed_knobs *timed, double p0c, double mass0);

/* Gives each item of the reach its value at a time. */
int32_t sxl_timed_knobs_evaluate(const struct sxl_timed_knobs *timed, double time);

void sxl_timed_knobs_free(struct sxl_timed_knobs *timed);

/* Gives a private line its knobs' values on one turn, and sets its option freeze_time. */
int32_t sxl_hold_time(sxl_elements *line, int64_t turn);

#endif
