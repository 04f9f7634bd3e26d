/* Elements that stand for another: replicas, and slices. */
#ifndef SXL_LATTICE_PARENTS_H
#define SXL_LATTICE_PARENTS_H

#include "lattice/element.h"

/* What a replica stands for, through any other replicas. Any other element gives itself, and a
 * replica that leads nowhere, or in a circle, gives a replica. */
const struct sxl_element *sxl_resolve(const struct sxl_element *element);

/* The resolved parent of a slice, or NULL if it has none of the type that its own type names. */
const struct sxl_element *sxl_parent(const struct sxl_element *slice);

/* Fails, with the element's name, for a replica or a slice that lacks a fitting parent. */
int32_t sxl_check_parent(const struct sxl_element *element);

/* The element that holds the attributes: the parent of a slice, and otherwise as sxl_resolve(). */
const struct sxl_element *sxl_whole(const struct sxl_element *element);

/* Whether the element is the slice for that edge of its parent. */
bool sxl_is_edge_slice(const struct sxl_element *element, enum sxl_side side);

/* The type of slice with that name round its parent's, such as "ThinSlice" and "Exit"; or NULL. */
const struct sxl_type *sxl_slice_type(const char *prefix, const struct sxl_element *parent,
                                      const char *suffix);

static inline bool sxl_has_trait(const struct sxl_element *element, enum sxl_trait trait) {
  return (sxl_resolve(element)->type->traits & trait) != 0;
}

static inline bool sxl_is_collective(const struct sxl_element *element) {
  element = sxl_resolve(element);
  return (element->type->traits & COLLECTIVE) ||
         (element->type->id == TYPE_SpaceChargeBiGaussian &&
          (sxl_number(element, ATTR_UPDATE_ON_TRACK) != 0.0 ||
           sxl_number(element, ATTR_UPDATE_PROFILE) != 0.0));
}

/* Whether the element is a monitor, a callback or collective. Such an element has a record, and a
 * segment to itself. */
static inline bool sxl_stands_alone(const struct sxl_element *element) {
  return sxl_has_trait(element, MONITOR) || sxl_is_collective(element);
}

/* The radiation_flag that holds for an element, which a slice may take from its parent. */
int sxl_radiation_model(const struct sxl_element *element);

/* Whether the element is a magnet, or a slice of one with a field. */
bool sxl_can_radiate(const struct sxl_element *element);

/* Whether tapering gives the element a delta_taper. */
bool sxl_takes_taper(const struct sxl_element *element);

/* An iterator, which starts zeroed. It visits the element at each place of a line, and then that
 * element's parents. */
struct sxl_line_cursor {
  struct sxl_element *element;
  int64_t next_place, depth;
};

/* Advances the iterator, and gives false at the end of the line. */
bool sxl_advance_cursor(const sxl_elements *line, struct sxl_line_cursor *cursor);

/* The most secondaries that one particle can emit in one passage. */
int64_t sxl_most_secondaries(const struct sxl_element *element);

static inline bool sxl_has_own_segment(const struct sxl_element *element) {
  return sxl_stands_alone(element) || sxl_most_secondaries(element) > 0;
}

/* The revision of the last change to the element, or to any that it takes values from. */
int64_t sxl_last_change(const struct sxl_element *element);

#endif
