/* Private copies of some of a buffer's elements. They can be read and changed without its lock. */
#ifndef SXL_LATTICE_SNAPSHOT_H
#define SXL_LATTICE_SNAPSHOT_H

#include "lattice/elements.h"

/* A zeroed snapshot is empty. */
struct sxl_snapshot {
  struct sxl_element **of;              /* The copy of each element, by its number, or NULL. */
  const struct sxl_element **originals; /* The elements that have a copy. */
  int64_t count;
};

/* Finds or makes the copy of an element of a locked buffer. The copy's links lead to copies too. */
int32_t sxl_snapshot_element(struct sxl_snapshot *snapshot, const sxl_elements *elements,
                             const struct sxl_element *original, struct sxl_element **copy);

/* Whether any original has changed since a revision of its locked buffer. */
bool sxl_snapshot_is_stale(const struct sxl_snapshot *snapshot, int64_t revision);

void sxl_snapshot_free(struct sxl_snapshot *snapshot);

#endif
