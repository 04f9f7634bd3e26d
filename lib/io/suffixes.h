/* Checks that a file's suffix does not name another format. */
#ifndef SXL_IO_SUFFIXES_H
#define SXL_IO_SUFFIXES_H

#include "base/error.h"

/* Fails if the suffix, before any ".gz", is that of a well-known format other than `own`. */
int32_t sxl_check_suffix(const char *path, const char *own);

#endif
