/* Sizes a study, and divides its items into pieces. */
#ifndef SXL_STUDIES_PLAN_H
#define SXL_STUDIES_PLAN_H

#include "studies/work.h"

/* Sizes the study and its words, and sets its position to the start of this rank's share. */
int32_t sxl_plan_study(struct sxl_study_work *work);

/* The end of the piece that begins at the present position. */
int64_t sxl_end_of_piece(const struct sxl_study_work *work);

#endif
