/* A new list of places for a line, in which slices replace some elements. */
#ifndef SXL_GEOMETRY_LAYOUT_H
#define SXL_GEOMETRY_LAYOUT_H

#include "base/text.h"
#include "lattice/elements.h"

/* Starts zeroed, but for the line, which is locked. */
struct sxl_layout {
  sxl_elements *line;
  struct sxl_element **places;
  int64_t count, capacity;
  int64_t *new_places; /* By the old place. */
  int64_t *slices;     /* By the number of an old element: its slices so far, and their drifts. */
  int64_t defined_count;
  struct sxl_text name;
};

/* Why an element cannot be sliced so, or NULL if it can. */
const char *sxl_obstacle_to_slicing(const struct sxl_element *element, bool thin);

/* Fails, with the element's name, if there is an obstacle. */
int32_t sxl_check_slicing(const struct sxl_element *element, bool thin);

bool sxl_is_drift(const struct sxl_element *element);

/* Fails unless a line can have so many places. */
int32_t sxl_check_length_of_line(double places);

int32_t sxl_layout_begin(struct sxl_layout *layout);

int32_t sxl_layout_append(struct sxl_layout *layout, struct sxl_element *element);

/* Appends the element at an old place as it is, if `count` is 0. Otherwise it is divided at `count`
 * rising fractions of its length: into thick slices, or into drifts with a thin slice at each. */
int32_t sxl_layout_divide(struct sxl_layout *layout, int64_t place, const double *fractions,
                          int64_t count, bool thin);

/* Gives the line the new places if `status` is SXL_OK, and otherwise leaves it as it was. Frees the
 * layout. */
int32_t sxl_layout_finish(struct sxl_layout *layout, int32_t status);

#endif
