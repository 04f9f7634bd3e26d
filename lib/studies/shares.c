#include "studies/shares.h"

#include "base/memory.h"
#include "base/profile.h"

#include <stdio.h>
#include <string.h>

/* A rank waits up to one launch for the other ranks, which at this interval is a small part of the
 * time. */
enum { LAUNCHES_PER_EXCHANGE = 25 };

static int64_t first_of_share(int64_t items, int64_t rank, int64_t size) {
  return items / size * rank + items % size * rank / size;
}

static int32_t check_same_study(struct sxl_ranks *ranks, const struct sxl_study_run *run) {
  uint64_t digest = sxl_digest_integer(sxl_digest_integer(0, run->variants), run->plan.items);
  for (int option = STUDY_TURNS; run->kind->options[option].name != NULL; ++option) {
    digest = sxl_digest_real(digest, run->options[option]);
  }
  return sxl_ranks_agree(ranks, digest, "their study, or its options");
}

int32_t sxl_name_checkpoint(struct sxl_study_work *work) {
  if (work->ranks == NULL || work->ranks->rank == 0) {
    return SXL_OK;
  }
  const size_t bytes = strlen(work->checkpoint) + sizeof ".2147483647";
  SXL_NEW(work->peers.checkpoint, (int64_t)bytes);
  (void)snprintf(work->peers.checkpoint, bytes, "%s.%d", work->checkpoint, work->ranks->rank);
  work->checkpoint = work->peers.checkpoint;
  return SXL_OK;
}

int32_t sxl_choose_share(struct sxl_study_work *work) {
  struct sxl_ranks *ranks = work->ranks;
  const int64_t items = work->run->variants * work->run->plan.items;
  work->begin = 0;
  work->end = items;
  if (ranks == NULL) {
    return SXL_OK;
  }
  work->begin = first_of_share(items, ranks->rank, ranks->size);
  work->end = first_of_share(items, ranks->rank + 1, ranks->size);
  SXL_TRY(check_same_study(ranks, work->run));
  work->peers.started_at = work->peers.exchanged_at = sxl_now();
  return SXL_OK;
}

void sxl_report_study_progress(struct sxl_study_work *work) {
  const int64_t *own = work->peers.own;
  const int64_t *others = work->peers.others;
  if (work->progress != NULL && !work->cancelled) {
    work->cancelled = work->progress(work->user, own[PROGRESS_DONE] + others[PROGRESS_DONE],
                                     own[PROGRESS_EXPECTED] + others[PROGRESS_EXPECTED],
                                     own[PROGRESS_ALIVE] + others[PROGRESS_ALIVE]) != 0;
  }
}

/* Exchanges are frequent at first, so that the time remaining is soon known. */
bool sxl_is_time_to_exchange(const struct sxl_study_work *work) {
  const struct sxl_study_peers *peers = &work->peers;
  const double launch = work->run->controller->devices[0]->options[OPTION_LAUNCH_SECONDS];
  const double interval =
      fmin(peers->exchanged_at - peers->started_at, LAUNCHES_PER_EXCHANGE * launch);
  return work->ranks != NULL && sxl_now() - peers->exchanged_at >= interval;
}

int32_t sxl_exchange_progress(struct sxl_study_work *work) {
  struct sxl_study_peers *peers = &work->peers;
  int64_t *own = peers->own;
  own[PROGRESS_BUSY] = work->at.begin < work->end;
  own[PROGRESS_CANCELLED] = work->cancelled;
  if (!own[PROGRESS_BUSY]) {
    own[PROGRESS_DONE] = own[PROGRESS_EXPECTED] = sxl_count_turns(work, work->at.tracked);
    own[PROGRESS_ALIVE] = 0;
  }
  int64_t all[PROGRESS_WORDS];
  memcpy(all, own, sizeof all);
  SXL_TRY(sxl_ranks_sum(work->ranks, all, PROGRESS_WORDS));
  for (int word = 0; word < PROGRESS_WORDS; ++word) {
    peers->others[word] = all[word] - own[word];
  }
  work->cancelled = all[PROGRESS_CANCELLED] > 0;
  peers->are_done = work->cancelled || all[PROGRESS_BUSY] == 0;
  peers->exchanged_at = sxl_now();
  return SXL_OK;
}

int32_t sxl_merge_shares(struct sxl_study_work *work) {
  const struct sxl_study_peers *peers = &work->peers;
  while (work->ranks != NULL && !peers->are_done) {
    SXL_TRY(sxl_exchange_progress(work));
    sxl_report_study_progress(work);
  }
  SXL_CHECK(work->at.begin == work->end && peers->others[PROGRESS_BUSY] == 0, SXL_CANCELLED,
            "the study was cancelled");
  /* The words of an item outside a share are zeros, so a sum merges them, whatever they hold. */
  return sxl_ranks_sum(work->ranks, &work->run->words->integer, work->run->word_count);
}
