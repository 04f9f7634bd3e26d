/* The launches of a set since its shares were last merged. With the set's arrays on the host, which
 * stay as they were then, it lets any devices redo what a failed one has taken with it. It outlives
 * the job, so it has its own copy of all that the launches read. */
#ifndef SXL_BACKENDS_MULTI_JOURNAL_H
#define SXL_BACKENDS_MULTI_JOURNAL_H

#include "backends/common/backend.h"

struct sxl_journal_entry {
  struct sxl_launch launch; /* Of the buffers that it writes, it has only the particles' fields. */
  struct sxl_workload workload;
  struct sxl_op_set used_ops;
};

/* A zeroed journal is empty. */
struct sxl_journal {
  struct sxl_journal_entry *entries;
  int64_t count, capacity;
  struct sxl_snapshot *snapshots;
  size_t bytes;   /* Of the snapshots that the entries after the first have added. */
  double seconds; /* That the launches took. */
  struct sxl_mirror unwanted;
};

/* Whether a launch can be redone: it has no user's code, and only its particles are needed. */
bool sxl_can_journal(const struct sxl_launch *launch, const struct sxl_workload *workload);

/* Writes a launch behind the last entry. It counts once the caller has raised `count`. */
int32_t sxl_journal_draft(struct sxl_journal *journal, const struct sxl_launch *launch,
                          const struct sxl_workload *workload);

struct sxl_workload sxl_journal_workload(const struct sxl_journal_entry *entry);

/* Whether it takes so much memory, or would take so long to redo, that a merge is due. */
bool sxl_journal_is_full(const struct sxl_journal *journal, int64_t particles);

void sxl_journal_clear(struct sxl_journal *journal);
void sxl_journal_free(struct sxl_journal *journal);

#endif
