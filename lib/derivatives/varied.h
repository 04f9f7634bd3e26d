/* The attributes that derivatives can be taken by. */
#ifndef SXL_DERIVATIVES_VARIED_H
#define SXL_DERIVATIVES_VARIED_H

#include "lattice/elements.h"

/* One number of an element of the flow's line. */
struct sxl_varied {
  const struct sxl_element *element;
  enum sxl_attribute_id id; /* It may be an alias. */
  int64_t entry; /* 0, unless the attribute is an array. It may lie beyond the array's end. */
};

double sxl_varied_value(struct sxl_varied varied);

/* Whether the element at a place is this one, or a replica or a slice of it. */
bool sxl_place_follows(const sxl_elements *line, int64_t place, const struct sxl_element *element);

/* False for a length, an integer, a table, the reference momentum and the parameters of users'
 * code. Others may still lack a derivative at their present values, which only recording finds. */
bool sxl_has_derivative(const sxl_elements *line, struct sxl_varied varied);

/* Fails with SXL_ERROR_UNSUPPORTED, and a message that names the attribute. */
int32_t sxl_refuse_derivative(struct sxl_varied varied, const char *reason);

/* Fails unless sxl_has_derivative(). */
int32_t sxl_check_derivative(struct sxl_varied varied);

/* Fails unless the step that varies an attribute has taken a point to where tracking does. */
int32_t sxl_check_jump(struct sxl_varied varied, const double *found, const double *tracked);

#endif
