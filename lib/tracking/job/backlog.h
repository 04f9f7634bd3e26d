/* The backlog: launches and passes that are queued on a device, and whose results the host has not
 * yet read. They leave their counts, their log of losses and their totals on the device, so the
 * host waits once for many barriers. A backlog belongs to one set, and is empty between rounds.
 *
 * A pass that finds a fault halts all that is behind it. The particles then wait at its barrier,
 * and the host finds the same fault in the totals. Earlier variants are through with that barrier.
 */
#ifndef SXL_TRACKING_JOB_BACKLOG_H
#define SXL_TRACKING_JOB_BACKLOG_H

#include "tracking/job/cohorts.h"
#include "tracking/records/records.h"

struct sxl_beam;

/* A barrier whose passes are in the backlog. */
struct sxl_pending {
  /* Writes the barrier's record from its totals, or fails if they show a fault. */
  int32_t (*conclude)(const struct sxl_pending *pending, sxl_job *job, const struct sxl_beam *beam,
                      const int64_t *totals);
  const struct sxl_record *record;
  struct sxl_position at;
  int64_t variant;         /* SXL_NONE if it is for all at once. */
  int32_t totals;          /* Its first word. */
  int64_t behind, present; /* For a monitor: the entries that have yet to arrive, and that have. */
};

/* A zeroed backlog is empty. */
struct sxl_backlog {
  struct sxl_mirror counts, totals;
  int32_t used_words, dirty_words; /* Of the totals: given out, and yet to be cleared. */
  struct sxl_pending *pending;
  int64_t pending_count, pending_capacity;
  int64_t launches;
  int32_t team_size; /* The launches' groups were formed for it. */
  bool is_open;      /* The counts are in use. */
};

/* The most words of totals that one barrier may take at once. */
enum { SXL_BARRIER_WORDS = 256 };

/* Gives the counts to a launch or a pass. They start as zeros. */
int32_t sxl_backlog_open(struct sxl_backlog *backlog);

/* Gives out `words` zeros among the totals, and makes room for one more pending barrier. */
int32_t sxl_backlog_reserve(sxl_job *job, int words, int32_t *first);

/* Adds a barrier, once its totals are reserved and all its passes are queued. */
void sxl_backlog_add(struct sxl_backlog *backlog, struct sxl_pending pending);

/* Whether a further launch and its barrier must wait for a drain. */
bool sxl_backlog_is_full(const struct sxl_backlog *backlog);

/* Waits for the device, concludes the pending barriers, and empties the backlog even if it fails.
 * `counts` receives the SXL_COUNTS. The totals stay in the host's copy until the next are reserved.
 */
int32_t sxl_backlog_close(sxl_job *job, struct sxl_beam *beam, int32_t *counts);

void sxl_backlog_free(struct sxl_backlog *backlog);

#endif
