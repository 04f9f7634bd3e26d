/* Reads the file that sxl_program_save() writes. */
#ifndef SXL_PROGRAMS_BINARIES_H
#define SXL_PROGRAMS_BINARIES_H

#include "programs/program.h"

/* Fills in the empty executable from a file. After a failure, it may be partly filled. */
int32_t sxl_program_read_binary(sxl_program *program, const char *path);

#endif
