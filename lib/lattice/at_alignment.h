/* The shifts and rotations of an ATElement, which stand for its T1, R1, R2 and T2. */
#ifndef SXL_LATTICE_AT_ALIGNMENT_H
#define SXL_LATTICE_AT_ALIGNMENT_H

#include "lattice/element.h"

static inline bool sxl_is_at_alignment(enum sxl_attribute_id id) {
  return id >= ATTR_AT_SHIFT_X && id <= ATTR_AT_ROT_S_NO_FRAME;
}

/* NaN if the vectors and matrices are not those of a rigid displacement. */
double sxl_at_alignment(const struct sxl_element *element, enum sxl_attribute_id id);

/* The roll of the plane in which the reference bends. For a straight element that is not a rigid
 * body, `twist` is the roll that its exit does not undo; otherwise it is 0. */
double sxl_at_tilt(const struct sxl_element *element, double *twist);

/* Keeps the other shifts and rotations. */
int32_t sxl_set_at_alignment(struct sxl_element *element, enum sxl_attribute_id id, double value);

/* Gives a copy that has been shortened the exit that undoes its original's displacement there. It
 * keeps vectors and matrices that are no rigid displacement. */
int32_t sxl_align_at_part(struct sxl_element *part, const struct sxl_element *original);

#endif
