/* A copy of a line with its places in another order, and with the changes of numbers that this
 * needs. */
#ifndef SXL_GEOMETRY_DERIVED_LINE_H
#define SXL_GEOMETRY_DERIVED_LINE_H

#include "lattice/drives.h"
#include "lattice/elements.h"

/* The entry is 0 for a number. */
struct sxl_part {
  enum sxl_attribute_id id;
  int64_t entry;
};

/* `to` becomes factor * from + offset, where `from` is as it was before any change. */
struct sxl_change {
  struct sxl_element *element;
  struct sxl_part from, to;
  double factor, offset;
};

struct sxl_derived_line {
  sxl_elements *line; /* The copy, which no other thread has. */
  struct sxl_drives drives;
  struct sxl_change *changes;
  int64_t count, capacity;
};

typedef int32_t sxl_derivation(struct sxl_derived_line *derived, int64_t argument);

/* Copies a line, lets `derive` work on the copy, and then makes the changes that it has noted. */
int32_t sxl_derive_line(const sxl_elements *original, sxl_derivation *derive, int64_t argument,
                        sxl_elements **result);

/* Whether a Drive or an expression sets the number. */
bool sxl_varies(const struct sxl_derived_line *derived, struct sxl_element *element,
                struct sxl_part part);

int32_t sxl_note_derived(struct sxl_derived_line *derived, struct sxl_change change);

/* Notes that the waves of an element with absolute_time get the phase that they would gain while
 * the reference goes `distance`. Their phases are first multiplied by `factor`. */
int32_t sxl_advance_waves(struct sxl_derived_line *derived, struct sxl_element *element,
                          double factor, double distance);

/* The reference momentum behind an element, from that before it. */
double sxl_momentum_after(const struct sxl_element *element, double p0c);

/* Gives place i what stood at (first + step i) mod count. */
int32_t sxl_reorder_places(sxl_elements *line, int64_t first, int64_t step);

#endif
