#include "backends/multi/sublaunch.h"

#include "backends/multi/share_records.h"

#include <string.h>

void sxl_sublaunch_free(struct sxl_sublaunch *sublaunch) {
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    sxl_mirror_free(&sublaunch->buffers[buffer]);
  }
}

static int32_t take_groups(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole,
                           const struct sxl_share_list *list, int32_t team_size) {
  const struct sxl_group *groups = whole->buffers[BUFFER_GROUPS]->host;
  struct sxl_mirror *own = &sublaunch->buffers[BUFFER_GROUPS];
  struct sxl_launch *launch = &sublaunch->launch;
  SXL_TRY(sxl_mirror_reserve(own, whole->settings.group_count, sizeof *groups));
  launch->settings.group_count = 0;
  launch->teams = 0;
  int32_t taken = 0;
  for (int32_t i = 0; i < whole->settings.group_count; ++i) {
    if (list->counts[i] > 0) {
      struct sxl_group group = groups[i];
      group.first = taken;
      group.count = list->counts[i];
      group.first_team = (int32_t)launch->teams;
      ((struct sxl_group *)own->host)[launch->settings.group_count++] = group;
      launch->teams += (group.count + team_size - 1) / team_size;
      taken += group.count;
    }
  }
  sxl_mirror_wrote(own, NULL);
  return SXL_OK;
}

static int32_t take_code(struct sxl_sublaunch *sublaunch, const struct sxl_mirror *original,
                         int buffer) {
  struct sxl_mirror *copy = &sublaunch->buffers[buffer];
  SXL_TRY(sxl_mirror_reserve(copy, (int64_t)original->bytes, 1));
  if (original->defined && sublaunch->stamps[buffer] != original->stamp) {
    memcpy(copy->host, original->host, original->bytes);
    sxl_mirror_wrote(copy, NULL);
    sublaunch->stamps[buffer] = original->stamp;
  }
  return SXL_OK;
}

/* Points the launch at its own buffers. It copies the code, and starts empty lists. */
static int32_t take_buffers(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole) {
  struct sxl_share *share = sublaunch->share;
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    const struct sxl_mirror *original = whole->buffers[buffer];
    struct sxl_mirror *own =
        buffer < SXL_FIELDS ? &share->fields[buffer] : &sublaunch->buffers[buffer];
    sublaunch->launch.buffers[buffer] = original != NULL ? own : NULL;
    if (original != NULL && sxl_buffers[buffer].use == USE_CODE) {
      SXL_TRY(take_code(sublaunch, original, buffer));
    } else if (buffer == BUFFER_LOSSES) {
      SXL_TRY(sxl_mirror_reserve(own, share->capacity, sizeof(struct sxl_loss)));
    } else if (original != NULL && sxl_buffers[buffer].use == USE_APPENDED) {
      SXL_TRY(sxl_mirror_reserve(own, (int64_t)original->bytes, 1));
    }
  }
  sublaunch->launch.buffers[BUFFER_ORDER] = &share->lists[sxl_list_of(whole)].order;
  struct sxl_mirror *counts = &sublaunch->buffers[BUFFER_COUNTS];
  SXL_TRY(sxl_mirror_reserve(counts, SXL_COUNTS, sizeof(int32_t)));
  memset(counts->host, 0, counts->bytes);
  sxl_mirror_wrote(counts, NULL);
  return SXL_OK;
}

/* The items that the kernel has appended to a buffer. The counts must be current on the host. */
static int32_t appended_to(const struct sxl_sublaunch *sublaunch, int buffer) {
  const int32_t *counts = sublaunch->buffers[BUFFER_COUNTS].host;
  return sxl_buffers[buffer].use == USE_APPENDED ? counts[sxl_buffers[buffer].counter] : 0;
}

static size_t bytes_written(const struct sxl_sublaunch *sublaunch, int buffer) {
  return sxl_buffers[buffer].use == USE_UPDATED
             ? sublaunch->buffers[buffer].bytes
             : (size_t)appended_to(sublaunch, buffer) * sxl_buffers[buffer].item_bytes;
}

static int32_t fetch_results(struct sxl_sublaunch *sublaunch) {
  SXL_TRY(sxl_mirror_fetch(&sublaunch->buffers[BUFFER_COUNTS], NULL));
  for (int buffer = SXL_FIELDS; buffer < LAUNCH_BUFFERS; ++buffer) {
    const size_t bytes = bytes_written(sublaunch, buffer);
    SXL_TRY(bytes > 0 ? sxl_mirror_peek(&sublaunch->buffers[buffer], bytes) : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_sublaunch_stage(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole,
                            struct sxl_workload workload, struct sxl_share *share,
                            const struct sxl_balancer_member *member) {
  const struct sxl_share_list *list = &share->lists[sxl_list_of(whole)];
  struct sxl_device *device = member->device;
  struct sxl_launch *launch = &sublaunch->launch;
  sublaunch->share = share;
  *launch = *whole;
  launch->keeps_fields = false;
  launch->instructions *= (double)list->count / (double)whole->teams;
  int32_t team_size = 0;
  SXL_TRY(device->backend->prepare(member->engine, sxl_workload_part(workload, list->count),
                                   &team_size));
  SXL_TRY(take_groups(sublaunch, whole, list, team_size));
  launch->teams_per_slice =
      sxl_slice_for(device, launch->teams * whole->teams_per_slice / whole->teams);
  SXL_TRY(take_buffers(sublaunch, whole));
  SXL_TRY(sxl_share_begin_records(sublaunch, whole));
  SXL_TRY(sxl_share_send(share, device->space));
  return sxl_launch_fetch(launch, device->space);
}

int32_t sxl_sublaunch_run(struct sxl_sublaunch *sublaunch,
                          const struct sxl_balancer_member *member) {
  SXL_TRY(member->device->backend->track(member->engine, &sublaunch->launch));
  sxl_launch_note_writes(&sublaunch->launch, member->device->space);
  sublaunch->share->is_ahead = true;
  return fetch_results(sublaunch);
}

void sxl_sublaunch_append(const struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole) {
  const int32_t *own = sublaunch->buffers[BUFFER_COUNTS].host;
  int32_t *counts = whole->buffers[BUFFER_COUNTS]->host;
  struct sxl_loss *losses = sublaunch->buffers[BUFFER_LOSSES].host;
  for (int32_t i = 0; i < own[COUNT_LOSSES]; ++i) {
    losses[i].index = sublaunch->share->indices[losses[i].index];
  }
  for (int buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    const struct sxl_buffer_info *info = &sxl_buffers[buffer];
    if (appended_to(sublaunch, buffer) > 0) {
      memcpy((char *)whole->buffers[buffer]->host +
                 (size_t)counts[info->counter] * info->item_bytes,
             sublaunch->buffers[buffer].host, bytes_written(sublaunch, buffer));
      counts[info->counter] += own[info->counter];
    }
  }
  counts[COUNT_EXCESS] = own[COUNT_EXCESS] != 0 ? own[COUNT_EXCESS] : counts[COUNT_EXCESS];
}
