/* A line in Xsuite's JSON. Both functions put the path before any error message. */
#ifndef SXL_IO_XSUITE_LATTICE_FILE_H
#define SXL_IO_XSUITE_LATTICE_FILE_H

#include "lattice/elements.h"

/* `line` picks one line of an Environment, and may be NULL. */
int32_t sxl_load_xsuite_file(const char *path, const char *line, sxl_elements **elements);

int32_t sxl_save_xsuite_file(const sxl_elements *elements, const char *path);

#endif
