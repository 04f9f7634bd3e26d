/* The study runner, which serves every kind of study. The handle (study.c) copies its inputs to a
 * run. The runner (run.c) divides the items into pieces (plan.c) and among ranks (shares.c), tracks
 * one round of one piece at a time (piece.c), and saves its state (checkpoint.c). */
#ifndef SXL_STUDIES_RUN_H
#define SXL_STUDIES_RUN_H

#include "studies/work.h"

/* Plans, tracks and tabulates. */
int32_t sxl_run_study(struct sxl_study_work *work, sxl_table **result);

#endif
