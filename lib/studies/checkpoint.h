/* Saves and resumes a study. */
#ifndef SXL_STUDIES_CHECKPOINT_H
#define SXL_STUDIES_CHECKPOINT_H

#include "studies/work.h"

/* Plans the study as its checkpoint has it, and takes that up; or else plans, and makes the first.
 */
int32_t sxl_open_study_checkpoint(struct sxl_study_work *work);
int32_t sxl_save_study_checkpoint(struct sxl_study_work *work);

#endif
