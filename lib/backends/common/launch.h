/* One launch of the tracking kernel, as the host holds it. */
#ifndef SXL_BACKENDS_COMMON_LAUNCH_H
#define SXL_BACKENDS_COMMON_LAUNCH_H

#include "base/mirror.h"
#include "kernels/interface/launch.h"

/* The buffers follow the particles' fields, as the kernel's parameters do. */
#define SXL_BUFFER_ID(NAME, ...) BUFFER_##NAME,
enum sxl_launch_buffer {
  BUFFER_LAST_FIELD = SXL_FIELDS - 1,
  SXL_LAUNCH_BUFFERS(SXL_BUFFER_ID) LAUNCH_BUFFERS
};

/* USE_FIELD is for a particle's field. kernels/interface/launch.h explains the other uses. */
enum sxl_buffer_use { USE_FIELD, USE_LAYOUT, USE_CODE, USE_UPDATED, USE_APPENDED };

struct sxl_buffer_info {
  enum sxl_buffer_use use;
  int counter;
  size_t item_bytes;
};

extern const struct sxl_buffer_info sxl_buffers[LAUNCH_BUFFERS];

struct sxl_launch {
  struct sxl_mirror *buffers[LAUNCH_BUFFERS]; /* NULL for a buffer that the launch lacks. */
  struct sxl_settings settings;
  const struct sxl_user_function *functions;
  bool keeps_fields; /* The back end itself fetches the fields, and notes their changes. */
  int64_t sampler_count;
  int64_t teams;
  int64_t teams_per_slice; /* The most teams that the device may be given at once. */
  bool is_followed;        /* A back end that has `finish` need not wait for the launch. */
  double instructions;     /* As the fused steps count them, if no particle is lost. */
};

/* Makes every buffer current in a device's space, as a back end expects. */
int32_t sxl_launch_fetch(const struct sxl_launch *launch, struct sxl_space *space);

/* Notes that the kernel has run, and has changed the buffers that it writes. */
void sxl_launch_note_writes(const struct sxl_launch *launch, const struct sxl_space *space);

#endif
