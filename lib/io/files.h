/* Whole files, plain or gzipped. */
#ifndef SXL_IO_FILES_H
#define SXL_IO_FILES_H

#include "base/text.h"

/* Reads a text file, less any byte-order mark. The caller frees the text, even after a failure. */
int32_t sxl_read_file(const char *path, struct sxl_text *text);

struct sxl_output;

/* Calls `produce` to write a file, gzipped if `path` ends in ".gz". A regular file is written
 * beside its final place and renamed, so a failure leaves what was there. */
int32_t sxl_write_file(const char *path, int32_t (*produce)(struct sxl_output *, void *context),
                       void *context);

int32_t sxl_write(struct sxl_output *output, const char *bytes, size_t count);

/* Puts the path before the current error message, and passes `status` on. */
static inline int32_t sxl_blame_file(const char *path, int32_t status) {
  if (status != SXL_OK) {
    sxl_error_prefix("%s: ", path);
  }
  return status;
}

/* A value that a setter refuses is, in a file, a fault of the file. */
static inline int32_t sxl_as_format_error(int32_t status) {
  return status == SXL_ERROR_ARGUMENT || status == SXL_ERROR_NOT_FOUND ? SXL_ERROR_FORMAT : status;
}

#endif
