/* A line by itself in the format of a checkpoint. Unlike Xsuite's JSON, such a file holds all of
 * the line. */
#ifndef SXL_IO_CHECKPOINT_LINE_FILE_H
#define SXL_IO_CHECKPOINT_LINE_FILE_H

#include "lattice/elements.h"

/* Whether the path has the suffix of such a file. */
bool sxl_names_line_file(const char *path);

int32_t sxl_save_line_file(const sxl_elements *elements, const char *path);
int32_t sxl_load_line_file(const char *path, sxl_elements **elements);

#endif
