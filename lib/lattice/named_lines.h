/* The lines that share variables, such as those of a match. */
#ifndef SXL_LATTICE_NAMED_LINES_H
#define SXL_LATTICE_NAMED_LINES_H

#include "lattice/elements.h"

/* One buffer may stand in several, with other options of the optics. */
struct sxl_named_line {
  char *name; /* It is empty if the line has none. */
  const sxl_optics *optics;
  sxl_elements *elements; /* Borrowed from the optics. */
};

struct sxl_lines {
  struct sxl_named_line *items;
  int64_t count;
};

#endif
