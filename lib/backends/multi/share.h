/* The particles of one set that one device holds, from launch to launch. */
#ifndef SXL_BACKENDS_MULTI_SHARE_H
#define SXL_BACKENDS_MULTI_SHARE_H

#include "backends/common/launch.h"

/* Replays alternate with the other launches, so each kind has a list of its own. */
enum { SXL_LISTS = 2 };

static inline int sxl_list_of(const struct sxl_launch *launch) {
  return launch->settings.replay != 0;
}

/* The share's particles in one launch. */
struct sxl_share_list {
  struct sxl_mirror order;
  int32_t *counts; /* For each group of the whole launch. */
  int64_t count, capacity;
};

/* A zeroed share is empty. */
struct sxl_share {
  struct sxl_mirror fields[SXL_FIELDS];
  int32_t *indices; /* Each particle's index in the whole set. */
  int64_t count, capacity;
  unsigned unsent; /* The fields that the device has yet to get. */
  bool is_ahead;   /* It has been tracked since it was last fetched. */
  struct sxl_share_list lists[SXL_LISTS];
  struct sxl_traffic traffic;
};

void sxl_share_free(struct sxl_share *share);

/* Empties the share, and makes room for `count` particles. A new array has room for `spare` more.
 */
int32_t sxl_share_reset(struct sxl_share *share, int64_t count, int64_t spare);

/* Gives some fields their arrays. */
int32_t sxl_share_reserve(struct sxl_share *share, unsigned fields);

/* These copy fields, on the host, from the whole set's and back to them. */
void sxl_share_gather(struct sxl_share *share, const struct sxl_mirror *whole, unsigned fields);
void sxl_share_scatter(const struct sxl_share *share, const struct sxl_mirror *whole,
                       unsigned fields);

/* Copies the unsent fields to the device. */
int32_t sxl_share_send(struct sxl_share *share, struct sxl_space *space);

/* Makes the particles from `first` on current on the host. */
int32_t sxl_share_fetch(const struct sxl_share *share, int64_t first);

/* Moves the last `count` particles of `from`, which are current on the host, to the end of `to`. */
int32_t sxl_share_take(struct sxl_share *to, struct sxl_share *from, int64_t count,
                       unsigned fields);

#endif
