#include "backends/multi/share.h"

#include "backends/multi/share_records.h"
#include "base/memory.h"

#include <string.h>

void sxl_share_free(struct sxl_share *share) {
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    sxl_mirror_free(&share->buffers[buffer]);
  }
  free(share->indices);
}

/* Reserves some spare capacity, since shares change from launch to launch. */
static int32_t reserve(struct sxl_share *share, int buffer, int64_t count, size_t item_size) {
  struct sxl_mirror *mirror = &share->buffers[buffer];
  if ((size_t)count * item_size > mirror->bytes || (size_t)count * item_size < mirror->bytes / 2) {
    sxl_mirror_free(mirror);
    count += count / 8;
  }
  return sxl_mirror_reserve(mirror, count, item_size);
}

static int32_t take_groups(struct sxl_share *share, const struct sxl_launch *whole, int64_t begin,
                           int32_t team_size) {
  const struct sxl_group *groups = whole->buffers[BUFFER_GROUPS]->host;
  const int32_t *order = whole->buffers[BUFFER_ORDER]->host;
  struct sxl_launch *launch = &share->launch;
  SXL_TRY(sxl_mirror_reserve(&share->buffers[BUFFER_GROUPS], whole->settings.group_count,
                             sizeof *groups));
  SXL_RESERVE(share->indices, share->capacity, share->count);
  launch->settings.group_count = 0;
  launch->teams = 0;
  int64_t taken = 0;
  for (int32_t i = 0; taken < share->count; ++i) {
    struct sxl_group group = groups[i];
    const int64_t skipped = begin + taken - group.first_team;
    if (skipped >= group.count) {
      continue;
    }
    group.count = (int32_t)(group.count - skipped < share->count - taken ? group.count - skipped
                                                                         : share->count - taken);
    memcpy(share->indices + taken, order + group.first + skipped,
           (size_t)group.count * sizeof *order);
    group.first = (int32_t)taken;
    group.first_team = (int32_t)launch->teams;
    ((struct sxl_group *)share->buffers[BUFFER_GROUPS].host)[launch->settings.group_count++] =
        group;
    launch->teams += (group.count + team_size - 1) / team_size;
    taken += group.count;
  }
  sxl_mirror_wrote(&share->buffers[BUFFER_GROUPS], NULL);
  return SXL_OK;
}

static int32_t take_particles(struct sxl_share *share, const struct sxl_launch *whole) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (whole->buffers[field] == NULL) {
      continue;
    }
    SXL_TRY(reserve(share, field, share->count, sizeof(union sxl_word)));
    const union sxl_word *all = whole->buffers[field]->host;
    union sxl_word *own = share->buffers[field].host;
    for (int64_t i = 0; i < share->count; ++i) {
      own[i] = all[share->indices[i]];
    }
    sxl_mirror_wrote(&share->buffers[field], NULL);
  }
  SXL_TRY(reserve(share, BUFFER_ORDER, share->count, sizeof(int32_t)));
  for (int32_t i = 0; i < share->count; ++i) {
    ((int32_t *)share->buffers[BUFFER_ORDER].host)[i] = i;
  }
  sxl_mirror_wrote(&share->buffers[BUFFER_ORDER], NULL);
  return SXL_OK;
}

static int32_t take_code(struct sxl_share *share, const struct sxl_mirror *original, int buffer) {
  struct sxl_mirror *copy = &share->buffers[buffer];
  SXL_TRY(sxl_mirror_reserve(copy, (int64_t)original->bytes, 1));
  if (original->defined && share->stamps[buffer] != original->stamp) {
    memcpy(copy->host, original->host, original->bytes);
    sxl_mirror_wrote(copy, NULL);
    share->stamps[buffer] = original->stamp;
  }
  return SXL_OK;
}

/* Points the share's launch at its own buffers. It copies the code, and starts empty lists. */
static int32_t take_buffers(struct sxl_share *share, const struct sxl_launch *whole) {
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    const struct sxl_mirror *original = whole->buffers[buffer];
    share->launch.buffers[buffer] = original != NULL ? &share->buffers[buffer] : NULL;
    if (original != NULL && sxl_buffers[buffer].use == USE_CODE) {
      SXL_TRY(take_code(share, original, buffer));
    } else if (original != NULL && sxl_buffers[buffer].use == USE_APPENDED) {
      SXL_TRY(sxl_mirror_reserve(&share->buffers[buffer], (int64_t)original->bytes, 1));
    }
  }
  struct sxl_mirror *counts = &share->buffers[BUFFER_COUNTS];
  SXL_TRY(sxl_mirror_reserve(counts, SXL_COUNTS, sizeof(int32_t)));
  memset(counts->host, 0, counts->bytes);
  sxl_mirror_wrote(counts, NULL);
  return SXL_OK;
}

/* The items that the kernel has appended to a buffer. The counts must be current on the host. */
static int32_t appended_to(const struct sxl_share *share, int buffer) {
  const int32_t *counts = share->buffers[BUFFER_COUNTS].host;
  return sxl_buffers[buffer].use == USE_APPENDED ? counts[sxl_buffers[buffer].counter] : 0;
}

static size_t bytes_written(const struct sxl_share *share, int buffer) {
  switch (sxl_buffers[buffer].use) {
  case USE_FIELD:
    return TRACKED_FIELDS & FIELD_BIT(buffer) ? (size_t)share->count * sizeof(double) : 0;
  case USE_UPDATED:
    return share->buffers[buffer].bytes;
  default:
    return (size_t)appended_to(share, buffer) * sxl_buffers[buffer].item_bytes;
  }
}

static int32_t fetch_results(struct sxl_share *share, struct sxl_space *space) {
  sxl_launch_note_writes(&share->launch, space);
  SXL_TRY(sxl_mirror_fetch(&share->buffers[BUFFER_COUNTS], NULL));
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    const size_t bytes = bytes_written(share, buffer);
    SXL_TRY(bytes > 0 ? sxl_mirror_peek(&share->buffers[buffer], bytes) : SXL_OK);
  }
  return SXL_OK;
}

void sxl_share_copy_back(const struct sxl_share *share, const struct sxl_launch *whole) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (TRACKED_FIELDS & FIELD_BIT(field)) {
      union sxl_word *all = whole->buffers[field]->host;
      const union sxl_word *own = share->buffers[field].host;
      for (int64_t i = 0; i < share->count; ++i) {
        all[share->indices[i]] = own[i];
      }
    }
  }
  sxl_share_merge_records(share, whole);
}

int32_t sxl_share_track(struct sxl_share *share, const struct sxl_launch *whole, int64_t begin,
                        int64_t end, struct sxl_device *device, struct sxl_engine *engine,
                        struct sxl_workload workload) {
  struct sxl_launch *launch = &share->launch;
  share->count = end - begin;
  *launch = *whole;
  launch->instructions *= (double)share->count / (double)whole->teams;
  int32_t team_size = 0;
  SXL_TRY(device->backend->prepare(engine, sxl_workload_part(workload, share->count), &team_size));
  SXL_TRY(take_groups(share, whole, begin, team_size));
  launch->teams_per_slice =
      sxl_slice_for(device, launch->teams * whole->teams_per_slice / whole->teams);
  SXL_TRY(take_particles(share, whole));
  SXL_TRY(take_buffers(share, whole));
  SXL_TRY(sxl_share_begin_records(share, whole));
  SXL_TRY(sxl_launch_fetch(launch, device->space));
  SXL_TRY(device->backend->track(engine, launch));
  return fetch_results(share, device->space);
}

void sxl_share_append(const struct sxl_share *share, const struct sxl_launch *whole) {
  const int32_t *own = share->buffers[BUFFER_COUNTS].host;
  int32_t *counts = whole->buffers[BUFFER_COUNTS]->host;
  struct sxl_loss *losses = share->buffers[BUFFER_LOSSES].host;
  for (int32_t i = 0; i < own[COUNT_LOSSES]; ++i) {
    losses[i].index = share->indices[losses[i].index];
  }
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    const struct sxl_buffer_info *info = &sxl_buffers[buffer];
    if (appended_to(share, buffer) > 0) {
      memcpy((char *)whole->buffers[buffer]->host +
                 (size_t)counts[info->counter] * info->item_bytes,
             share->buffers[buffer].host, bytes_written(share, buffer));
      counts[info->counter] += own[info->counter];
    }
  }
  counts[COUNT_EXCESS] = own[COUNT_EXCESS] != 0 ? own[COUNT_EXCESS] : counts[COUNT_EXCESS];
}
