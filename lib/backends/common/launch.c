#include "backends/common/launch.h"

#define INFO(NAME, name, type, use, counter) [BUFFER_##NAME] = {USE_##use, counter, sizeof(type)},
const struct sxl_buffer_info sxl_buffers[LAUNCH_BUFFERS] = {SXL_LAUNCH_BUFFERS(INFO)};

static int first_buffer(const struct sxl_launch *launch) {
  return launch->keeps_fields ? SXL_FIELDS : 0;
}

int32_t sxl_launch_fetch(const struct sxl_launch *launch, struct sxl_space *space) {
  for (int buffer = first_buffer(launch); buffer < LAUNCH_BUFFERS; ++buffer) {
    if (launch->buffers[buffer] != NULL && (space != NULL || launch->buffers[buffer]->host_stale)) {
      SXL_TRY(sxl_mirror_fetch(launch->buffers[buffer], space));
    }
  }
  return SXL_OK;
}

static bool is_written(int buffer) {
  const enum sxl_buffer_use use = sxl_buffers[buffer].use;
  return use == USE_FIELD ? (TRACKED_FIELDS & FIELD_BIT(buffer)) != 0
                          : use == USE_UPDATED || use == USE_APPENDED;
}

void sxl_launch_note_writes(const struct sxl_launch *launch, const struct sxl_space *space) {
  for (int buffer = first_buffer(launch); buffer < LAUNCH_BUFFERS; ++buffer) {
    if (launch->buffers[buffer] != NULL && is_written(buffer)) {
      sxl_mirror_wrote(launch->buffers[buffer], space);
    }
  }
}
