/* Keeps a second run from a file that one is using, in this process or in any other. */
#ifndef SXL_IO_FILE_LOCK_H
#define SXL_IO_FILE_LOCK_H

#include "base/text.h"

/* A zeroed lock holds nothing. */
struct sxl_file_lock {
  struct sxl_text path; /* The name of the file that is locked. */
  int descriptor;
  bool is_held;
};

/* Fails with SXL_ERROR_BUSY if another run holds the lock. Call sxl_unlock_file() even after a
 * failure. */
int32_t sxl_lock_file(const char *path, struct sxl_file_lock *lock);
void sxl_unlock_file(struct sxl_file_lock *lock);

#endif
