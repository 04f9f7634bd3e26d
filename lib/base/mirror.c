#include "base/mirror.h"

#include "base/memory.h"

static _Thread_local struct sxl_traffic *threads_traffic;

struct sxl_traffic *sxl_count_copies_in(struct sxl_traffic *traffic) {
  struct sxl_traffic *last = threads_traffic;
  threads_traffic = traffic;
  return last;
}

static int32_t copy(const struct sxl_mirror *mirror, bool to_device, size_t offset, size_t bytes) {
  struct sxl_space *space = mirror->space;
  const double start = sxl_now();
  SXL_TRY(to_device ? space->push(space, mirror, offset, bytes)
                    : space->pull(space, mirror, offset, bytes));
  struct sxl_traffic *traffic = mirror->traffic != NULL ? mirror->traffic : threads_traffic;
  if (traffic != NULL) {
    struct sxl_transfers *flow = to_device ? &traffic->to_device : &traffic->to_host;
    flow->seconds += sxl_now() - start;
    flow->bytes += mirror->in_place ? 0 : (int64_t)bytes;
  }
  return SXL_OK;
}

static void detach(struct sxl_mirror *mirror) {
  struct sxl_space *space = mirror->space;
  if (space != NULL) {
    space->detach(space, mirror);
    mirror->space = NULL;
    mirror->borrowed_on_device = false;
    sxl_object_release(space, space->object.class);
  }
}

void sxl_mirror_free(struct sxl_mirror *mirror) {
  detach(mirror);
  if (!mirror->borrowed) {
    free(mirror->host);
  }
  *mirror = (struct sxl_mirror){.traffic = mirror->traffic};
}

void sxl_mirror_borrow(struct sxl_mirror *mirror, void *host) {
  const size_t bytes = mirror->bytes;
  sxl_mirror_free(mirror);
  mirror->host = host;
  mirror->bytes = bytes;
  mirror->borrowed = mirror->defined = true;
}

int32_t sxl_mirror_borrow_on_device(struct sxl_mirror *mirror, struct sxl_space *space,
                                    void *handle) {
  void *host = mirror->borrowed ? sxl_allocate_aligned((int64_t)mirror->bytes, 1) : mirror->host;
  if (host == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_object_retain(space, space->object.class);
  detach(mirror);
  *mirror = (struct sxl_mirror){.host = host,
                                .bytes = mirror->bytes,
                                .space = space,
                                .handle = handle,
                                .borrowed_on_device = true,
                                .traffic = mirror->traffic};
  sxl_mirror_wrote(mirror, space);
  return SXL_OK;
}

int32_t sxl_mirror_reserve(struct sxl_mirror *mirror, int64_t count, size_t item_size) {
  /* OpenCL has no empty buffers. */
  count = count > 0 ? count : 1;
  if ((uint64_t)count <= mirror->bytes / item_size) {
    return SXL_OK;
  }
  void *host = sxl_allocate_aligned(count, item_size);
  if (host == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_mirror_free(mirror);
  mirror->host = host;
  mirror->bytes = (size_t)count * item_size;
  return SXL_OK;
}

void sxl_mirror_discard(struct sxl_mirror *mirror) {
  mirror->defined = mirror->host_stale = mirror->device_stale = false;
}

int32_t sxl_mirror_peek(struct sxl_mirror *mirror, size_t bytes) {
  if (mirror->host_stale) {
    SXL_TRY(copy(mirror, false, 0, bytes));
    mirror->host_stale = bytes < mirror->bytes;
  }
  return SXL_OK;
}

int32_t sxl_mirror_peek_part(const struct sxl_mirror *mirror, size_t offset, size_t bytes) {
  return mirror->host_stale ? copy(mirror, false, offset, bytes) : SXL_OK;
}

static void note_write(struct sxl_mirror *mirror) {
  static _Atomic uint64_t writes;
  mirror->defined = true;
  mirror->stamp = ++writes;
}

void sxl_mirror_wrote(struct sxl_mirror *mirror, const struct sxl_space *space) {
  note_write(mirror);
  mirror->host_stale = space != NULL;
  mirror->device_stale = space == NULL;
}

int32_t sxl_mirror_wrote_part(struct sxl_mirror *mirror, size_t offset, size_t bytes) {
  note_write(mirror);
  mirror->device_stale |= mirror->space == NULL;
  return mirror->device_stale ? SXL_OK : copy(mirror, true, offset, bytes);
}

/* The new space's work must follow that of the old one, and of the users that it has to wait for.
 */
static int32_t change_space(struct sxl_mirror *mirror, struct sxl_space *space) {
  struct sxl_space *old = mirror->space;
  SXL_TRY(old->finish(old));
  space->handovers += old->awaited_handovers != old->handovers;
  mirror->space = sxl_object_retain(space, space->object.class);
  sxl_object_release(old, old->object.class);
  return SXL_OK;
}

int32_t sxl_mirror_fetch(struct sxl_mirror *mirror, struct sxl_space *space) {
  if (space == NULL) {
    return sxl_mirror_peek(mirror, mirror->bytes);
  }
  if (space != mirror->space && mirror->space != NULL) {
    SXL_TRY(sxl_is_same_memory(space, mirror->space) ? change_space(mirror, space)
                                                     : sxl_mirror_peek(mirror, mirror->bytes));
  }
  if (space != mirror->space) {
    detach(mirror);
    SXL_TRY(space->attach(space, mirror));
    mirror->space = sxl_object_retain(space, space->object.class);
    mirror->device_stale = mirror->defined;
  }
  if (mirror->device_stale) {
    SXL_TRY(copy(mirror, true, 0, mirror->bytes));
    mirror->device_stale = false;
  }
  return SXL_OK;
}
