/* What a line's Drives do, and its knobs that follow the time: which numbers follow the turn, and
 * their values on any turn. A Drive acts on the value that the knobs give. */
#ifndef SXL_LATTICE_DRIVES_H
#define SXL_LATTICE_DRIVES_H

#include "lattice/signals.h"
#include "lattice/snapshot.h"
#include "lattice/timed_knobs.h"

/* One driven number: a real attribute, or an entry of an array. */
struct sxl_channel {
  struct sxl_element *element; /* A copy, in the snapshot. */
  enum sxl_attribute_id id;
  int64_t entry;
  double *value; /* Where that copy holds the number. */
  int64_t next;  /* The element's next channel, or SXL_NO_CHANNEL. */
};

enum { SXL_NO_CHANNEL = -1 };

/* One target of one Drive. */
struct sxl_drive_target {
  const struct sxl_element *drive; /* A copy, in the snapshot. */
  int64_t channel;
  double weight;
};

/* A channel that is a multiple of one item of the timed knobs' reach. */
struct sxl_timed_target {
  int64_t item, channel;
  double divisor;
};

/* Zeroed drives are empty. Once collected, they do not depend on the buffer's values. */
struct sxl_drives {
  struct sxl_snapshot snapshot;
  struct sxl_channel *channels;
  int64_t channel_count, channel_capacity;
  double *undriven;                 /* Each channel's value without any Drive. */
  double least, greatest;           /* A value between these is in the range of every channel. */
  int64_t *first_channel;           /* By the number of the element. NULL if nothing is driven. */
  struct sxl_drive_target *targets; /* In the order of the line. */
  int64_t target_count, target_capacity;
  struct sxl_timed_knobs timed;
  struct sxl_timed_target *timed_targets;
  int64_t timed_count, timed_capacity;
};

/* Collects from a locked buffer. `drives` must be empty, and is to be freed even after a
 * failure. */
int32_t sxl_drives_collect(struct sxl_drives *drives, const sxl_elements *elements);

/* Gives each channel's value, and fails if one is out of its attribute's range. */
int32_t sxl_drives_evaluate(const struct sxl_drives *drives, int64_t turn, double *values);

/* Gives each channel the value that no Drive has changed. Where knobs set it, that is the largest
 * on a sample of the turns up to `last_turn` and at the points of their functions. */
void sxl_drives_find_peaks(const struct sxl_drives *drives, int64_t last_turn);

/* Allocates the range of each channel over all turns. Knobs are sampled as for the peaks. */
int32_t sxl_drives_find_ranges(const struct sxl_drives *drives, int64_t last_turn,
                               struct sxl_interval **ranges);

static inline bool sxl_channel_allows(const struct sxl_channel *channel, double value) {
  const struct sxl_attribute *attribute = &sxl_attributes[channel->id];
  return value >= attribute->minimum && value <= attribute->maximum;
}

/* Gives the driven attributes of a private buffer their values on one turn, permanently. The
 * reference particle follows a driven change of the reference. */
int32_t sxl_drives_freeze(sxl_elements *elements, int64_t turn);

void sxl_drives_free(struct sxl_drives *drives);

#endif
