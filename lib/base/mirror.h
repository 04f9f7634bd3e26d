/* Host memory that may have a copy on one device. Data moves only when the other side is newer. */
#ifndef SXL_BASE_MIRROR_H
#define SXL_BASE_MIRROR_H

#include "base/object.h"
#include "base/profile.h"

struct sxl_mirror;

/* A device's memory. A NULL space is the host's own. */
struct sxl_space {
  struct sxl_object object;
  const char *name; /* The device's id, for messages. */
  int32_t (*attach)(struct sxl_space *space, struct sxl_mirror *mirror); /* Sets its handle. */
  void (*detach)(struct sxl_space *space, struct sxl_mirror *mirror);
  int32_t (*push)(struct sxl_space *space, const struct sxl_mirror *mirror, size_t offset,
                  size_t bytes);
  int32_t (*pull)(struct sxl_space *space, const struct sxl_mirror *mirror, size_t offset,
                  size_t bytes);

  /* Spaces with the same number other than 0 have the same memory, so a handle serves in each. */
  int32_t memory_id;

  /* Where users work on views in queues of their own, `finish` waits for our work before they get
   * their turn; otherwise it is NULL. `handovers` counts the times that we have taken over from
   * them, and the space waits for their work if it has not yet done so for the last. */
  int32_t (*finish)(struct sxl_space *space);
  _Atomic uint64_t handovers, awaited_handovers;
};

/* A zeroed mirror is empty. */
struct sxl_mirror {
  void *host;
  size_t bytes;
  struct sxl_space *space;
  void *handle;
  bool defined;   /* Something has been written, so a new device copy must be filled. */
  uint64_t stamp; /* Each write gives it a value that no mirror has had. */
  bool host_stale, device_stale;
  bool borrowed;               /* The host memory is the user's. */
  bool borrowed_on_device;     /* So is the device's, which `detach` therefore does not free. */
  bool in_place;               /* The device uses the host memory itself. */
  struct sxl_traffic *traffic; /* Counts its copies. If NULL, the thread's own counter does. */
};

/* Reserves `count` items. If the mirror has to grow, its contents are lost. */
int32_t sxl_mirror_reserve(struct sxl_mirror *mirror, int64_t count, size_t item_size);
void sxl_mirror_free(struct sxl_mirror *mirror);

/* Replaces the host memory, and with it the contents, by the user's array of the same size. */
void sxl_mirror_borrow(struct sxl_mirror *mirror, void *host);

/* Replaces the device's copy, and with it the contents, by the user's array in `space`. A borrowed
 * host array is given back. A failure changes nothing. */
int32_t sxl_mirror_borrow_on_device(struct sxl_mirror *mirror, struct sxl_space *space,
                                    void *handle);

/* Whether what is in one space can be used in the other, without a copy. */
static inline bool sxl_is_same_memory(const struct sxl_space *a, const struct sxl_space *b) {
  return a == b || (a != NULL && b != NULL && a->memory_id != 0 && a->memory_id == b->memory_id);
}

/* Sets where this thread counts the copies of mirrors that have no counter, or NULL. Returns the
 * last such counter. */
struct sxl_traffic *sxl_count_copies_in(struct sxl_traffic *traffic);

/* Makes the contents current in `space`. */
int32_t sxl_mirror_fetch(struct sxl_mirror *mirror, struct sxl_space *space);

/* Notes that the contents are no longer needed, so that no copy of them is made. */
void sxl_mirror_discard(struct sxl_mirror *mirror);

/* Makes only the first `bytes` current on the host. */
int32_t sxl_mirror_peek(struct sxl_mirror *mirror, size_t bytes);

/* Makes only a part current on the host. */
int32_t sxl_mirror_peek_part(const struct sxl_mirror *mirror, size_t offset, size_t bytes);

/* Notes that a part of the host's copy has changed. A device copy that was current gets just that
 * part. */
int32_t sxl_mirror_wrote_part(struct sxl_mirror *mirror, size_t offset, size_t bytes);

/* Notes that the copy in `space` has changed. */
void sxl_mirror_wrote(struct sxl_mirror *mirror, const struct sxl_space *space);

#endif
