/* Saves and resumes a study. */
#ifndef SXL_STUDIES_CHECKPOINT_H
#define SXL_STUDIES_CHECKPOINT_H

#include "studies/work.h"

/* Resumes the study from its checkpoint. If there is none, plans the study and writes the first. */
int32_t sxl_open_study_checkpoint(struct sxl_study_work *work);
int32_t sxl_save_study_checkpoint(struct sxl_study_work *work);

#endif
