/* Units of a magnetic field's integral, as the comments of a file spell them. */
#ifndef SXL_IO_TABLES_FIELD_UNITS_H
#define SXL_IO_TABLES_FIELD_UNITS_H

#include "io/substring.h"

/* Finds a product of units of field and length that is not (T m)^power. The result is empty if the
 * text has none. The text must be part of a string that ends in a null character. */
struct sxl_substring sxl_find_other_field_unit(struct sxl_substring text, int power);

#endif
