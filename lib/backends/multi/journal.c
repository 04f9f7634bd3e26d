#include "backends/multi/journal.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_ENTRIES = 1024, MOST_SECONDS = 60, BYTES_PER_PARTICLE = 8, FREE_BYTES = 1 << 20 };

/* A buffer's contents at one time. The copy has the stamp of the original. */
struct sxl_snapshot {
  struct sxl_snapshot *next;
  int buffer;
  struct sxl_mirror copy;
};

bool sxl_can_journal(const struct sxl_launch *launch, const struct sxl_workload *workload) {
  return !launch->settings.emitting && *workload->source == '\0' && workload->lacks_source == NULL;
}

static int32_t take_snapshot(struct sxl_journal *journal, int buffer, struct sxl_mirror **mirror) {
  const struct sxl_mirror *original = *mirror;
  for (struct sxl_snapshot *each = journal->snapshots; each != NULL; each = each->next) {
    if (each->buffer == buffer && each->copy.stamp == original->stamp) {
      *mirror = &each->copy;
      return SXL_OK;
    }
  }
  struct sxl_snapshot *taken = NULL;
  SXL_NEW(taken, 1);
  *taken = (struct sxl_snapshot){journal->snapshots, SXL_NONE, {0}};
  journal->snapshots = taken;
  SXL_TRY(sxl_mirror_reserve(&taken->copy, (int64_t)original->bytes, 1));
  if (original->bytes > 0) {
    memcpy(taken->copy.host, original->host, original->bytes);
  }
  taken->buffer = buffer;
  taken->copy.defined = original->defined;
  taken->copy.stamp = original->stamp;
  journal->bytes += journal->count > 0 ? original->bytes : 0;
  *mirror = &taken->copy;
  return SXL_OK;
}

int32_t sxl_journal_draft(struct sxl_journal *journal, const struct sxl_launch *launch,
                          const struct sxl_workload *workload) {
  SXL_RESERVE(journal->entries, journal->capacity, journal->count + 1);
  struct sxl_journal_entry *entry = &journal->entries[journal->count];
  *entry = (struct sxl_journal_entry){*launch, *workload, *workload->used_ops};
  /* The texts are the job's. A kernel without superinstructions gives the same bits. */
  entry->workload.source = entry->workload.superinstructions = "";
  entry->workload.lacks_function = entry->workload.untrusted = NULL;
  entry->launch.functions = NULL;
  for (int buffer = SXL_FIELDS; buffer < LAUNCH_BUFFERS; ++buffer) {
    struct sxl_mirror **mirror = &entry->launch.buffers[buffer];
    const enum sxl_buffer_use use = sxl_buffers[buffer].use;
    if (*mirror != NULL && (use == USE_LAYOUT || use == USE_CODE)) {
      SXL_TRY(take_snapshot(journal, buffer, mirror));
    } else if (*mirror != NULL) {
      *mirror = &journal->unwanted;
    }
  }
  return SXL_OK;
}

struct sxl_workload sxl_journal_workload(const struct sxl_journal_entry *entry) {
  struct sxl_workload workload = entry->workload;
  workload.used_ops = &entry->used_ops;
  return workload;
}

bool sxl_journal_is_full(const struct sxl_journal *journal, int64_t particles) {
  return journal->count >= MOST_ENTRIES || journal->seconds > MOST_SECONDS ||
         journal->bytes > FREE_BYTES + BYTES_PER_PARTICLE * (size_t)particles;
}

/* It keeps the snapshots of `kept`, if that is not NULL. */
static void drop_snapshots(struct sxl_journal *journal, const struct sxl_launch *kept) {
  for (struct sxl_snapshot **link = &journal->snapshots; *link != NULL;) {
    struct sxl_snapshot *snapshot = *link;
    if (kept != NULL && snapshot->buffer != SXL_NONE &&
        kept->buffers[snapshot->buffer] == &snapshot->copy) {
      link = &snapshot->next;
    } else {
      *link = snapshot->next;
      sxl_mirror_free(&snapshot->copy);
      free(snapshot);
    }
  }
}

/* The next launch is likely to have the code and the index list of the last. */
void sxl_journal_clear(struct sxl_journal *journal) {
  if (journal->count > 0) {
    drop_snapshots(journal, &journal->entries[journal->count - 1].launch);
  }
  journal->count = 0;
  journal->bytes = 0;
  journal->seconds = 0.0;
}

void sxl_journal_free(struct sxl_journal *journal) {
  drop_snapshots(journal, NULL);
  free(journal->entries);
}
