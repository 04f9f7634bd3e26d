/* Host memory that may have a twin on one device, copied only when the other side is newer. */
#ifndef SXL_BASE_BUFFER_H
#define SXL_BASE_BUFFER_H

#include "base/object.h"

struct sxl_buffer;

/* A device's memory. A NULL space is the host's own. */
struct sxl_space {
  struct sxl_object object;
  int32_t (*attach)(struct sxl_space *space, struct sxl_buffer *buffer); /* Sets its handle. */
  void (*detach)(struct sxl_space *space, struct sxl_buffer *buffer);
  int32_t (*push)(struct sxl_space *space, const struct sxl_buffer *buffer);
  int32_t (*pull)(struct sxl_space *space, const struct sxl_buffer *buffer, size_t bytes);
};

/* A zeroed buffer is empty. */
struct sxl_buffer {
  void *host;
  size_t bytes;
  struct sxl_space *space;
  void *handle;
  bool defined; /* Something has been written, so a new twin needs a copy. */
  bool host_stale, device_stale;
};

/* Makes room for `count` items. If the buffer has to grow, its contents are lost. */
int32_t sxl_buffer_reserve(struct sxl_buffer *buffer, int64_t count, size_t item_size);
void sxl_buffer_free(struct sxl_buffer *buffer);

/* Makes the contents current in `space`. */
int32_t sxl_buffer_fetch(struct sxl_buffer *buffer, struct sxl_space *space);

/* Makes only the first `bytes` current on the host. */
int32_t sxl_buffer_peek(struct sxl_buffer *buffer, size_t bytes);

/* Notes that the copy in `space` has changed. */
static inline void sxl_buffer_wrote(struct sxl_buffer *buffer, const struct sxl_space *space) {
  buffer->defined = true;
  buffer->host_stale = space != NULL;
  buffer->device_stale = space == NULL;
}

#endif
