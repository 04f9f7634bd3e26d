/* One round of one piece: from the kind's particles to a job, and back. */
#ifndef SXL_STUDIES_PIECE_H
#define SXL_STUDIES_PIECE_H

#include "studies/work.h"

/* Whether two variants can be tracked in one launch. */
bool sxl_can_share_job(const sxl_elements *a, const sxl_elements *b);

/* The error for an element that couples the particles. */
int32_t sxl_refuse_in_study(const struct sxl_element *element);

/* Makes the job of one round of a piece, with its particles at their start. The job is to be
 * released even after a failure. */
int32_t sxl_begin_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job);

/* Calls the kind to collect from the round's job, once the job has tracked. */
int32_t sxl_end_round(struct sxl_study_run *run, const struct sxl_study_position *at, sxl_job *job);

#endif
