/* A study on several ranks. Each rank tracks its own share of the items. The ranks exchange their
 * progress only now and then, to add it up and to learn whether to stop. */
#ifndef SXL_STUDIES_SHARES_H
#define SXL_STUDIES_SHARES_H

#include "studies/work.h"

/* Limits a count of turns so that the sum over all ranks cannot overflow. */
static inline int64_t sxl_count_turns(const struct sxl_study_work *work, double turns) {
  return (int64_t)fmin(turns, 0x1p62 / (work->ranks != NULL ? work->ranks->size : 1));
}

/* Gives each rank but the first a checkpoint of its own. */
int32_t sxl_name_checkpoint(struct sxl_study_work *work);

/* After planning: chooses the items that this process tracks. */
int32_t sxl_choose_share(struct sxl_study_work *work);

/* Reports this rank's progress, added to the last that the other ranks sent. */
void sxl_report_study_progress(struct sxl_study_work *work);

/* Whether an exchange of progress with the other ranks is due. */
bool sxl_is_time_to_exchange(const struct sxl_study_work *work);

/* Exchanges progress with the other ranks. If any rank is cancelled, all are. */
int32_t sxl_exchange_progress(struct sxl_study_work *work);

/* Once this rank has stopped: waits for the other ranks, and merges the words if all are done. */
int32_t sxl_merge_shares(struct sxl_study_work *work);

#endif
