/* Whole files, plain or gzipped. */
#ifndef SXL_IO_FILES_H
#define SXL_IO_FILES_H

#include "base/text.h"

/* Reads UTF-8, less any byte-order mark. The caller frees the text, even after a failure. After
 * SXL_ERROR_FORMAT the text holds what came before the fault. */
int32_t sxl_read_file(const char *path, int64_t most_bytes, struct sxl_text *text);

/* Opens a file for reading in parts. The caller closes the descriptor. */
int32_t sxl_open_regular_file(const char *path, int *descriptor, int64_t *bytes);
int32_t sxl_read_at(int descriptor, int64_t offset, void *bytes, int64_t count);

bool sxl_is_file_of(const char *path, int descriptor);

/* Finds the file that a path leads to, which need not exist. The caller frees `target`. If the path
 * stands for an open descriptor, as /dev/stdout does, that goes to `descriptor`, unless NULL. */
int32_t sxl_follow_links(const char *path, struct sxl_text *target, int *descriptor);

struct sxl_output;

/* Calls `produce` to write a file in the format of `suffix`, gzipped if `path` ends in ".gz". A
 * regular file is written beside its final place and renamed, so a failure leaves what was there. A
 * stream or a device is written through. */
int32_t sxl_write_file(const char *path, const char *suffix,
                       int32_t (*produce)(struct sxl_output *, void *context), void *context);

/* As sxl_write_file(), but never gzipped, and with any suffix. */
int32_t sxl_write_plain_file(const char *path,
                             int32_t (*produce)(struct sxl_output *, void *context), void *context);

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
