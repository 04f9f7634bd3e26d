/* How the particles of one set are divided among the devices. */
#ifndef SXL_BACKENDS_MULTI_DIVISION_H
#define SXL_BACKENDS_MULTI_DIVISION_H

#include "backends/multi/balancer.h"
#include "backends/multi/share.h"

/* A particle's place in a share. The member is SXL_NONE if no device holds it. */
struct sxl_home {
  int32_t member, index;
};

/* The launch that the shares' lists were made for. */
struct sxl_listing {
  uint64_t stamp; /* Of its index list; 0 if there is none. */
  struct sxl_group *groups;
  int64_t count, capacity;
};

struct sxl_division {
  struct sxl_mirror *fields; /* The whole set's. */
  int64_t particles;
  struct sxl_balancer *balancer;
  struct sxl_share *shares; /* One for each of its members. */
  struct sxl_home *homes;   /* NULL until the set is divided. */
  unsigned held;            /* The fields of the shares that the host has not changed since. */
  struct sxl_listing listings[SXL_LISTS];
};

static inline unsigned sxl_fields_of(const struct sxl_launch *launch) {
  unsigned fields = 0;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    fields |= launch->buffers[field] != NULL ? FIELD_BIT(field) : 0;
  }
  return fields;
}

/* Drops all that the devices hold. */
void sxl_division_clear(struct sxl_division *division);

/* Divides the live particles, and those of a replay, anew. The set must be current on the host. */
int32_t sxl_divide(struct sxl_division *division, const struct sxl_launch *launch);

/* Gives the shares those fields of a launch that they do not hold. */
int32_t sxl_division_fill(struct sxl_division *division, const struct sxl_launch *launch);

/* Lists each share's particles in a launch. `fits` becomes false if one of them is in no share. */
int32_t sxl_division_list(struct sxl_division *division, const struct sxl_launch *launch,
                          bool *fits);

/* By how much the listed launch is out of balance: the part of its time that a perfect division
 * would save, and the number of particles that would have to move. */
struct sxl_imbalance {
  double saving;
  int64_t particles;
};

struct sxl_imbalance sxl_division_imbalance(const struct sxl_division *division);

/* Moves particles from device to device until the listed launch is in balance, and lists it again.
 * `fits` becomes false if a share has no room for them. */
int32_t sxl_division_balance(struct sxl_division *division, const struct sxl_launch *launch,
                             bool *fits);

#endif
