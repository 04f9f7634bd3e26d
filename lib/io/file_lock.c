/* Saving replaces a file, so the lock is on another, NAME.lock. The system drops the lock if its
 * process dies. The command takes the same lock, in Python. */
#include "config.h"

#include "io/file_lock.h"

#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

int32_t sxl_lock_file(const char *path, struct sxl_file_lock *lock) {
  SXL_TRY(sxl_follow_links(path, &lock->path, NULL));
  sxl_text_append(&lock->path, ".lock");
  SXL_TRY(lock->path.status);
  while (!lock->is_held) {
    lock->descriptor = open(lock->path.data, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (lock->descriptor < 0) {
      return SXL_OK; /* Where no file can be made, none can be replaced either. */
    }
    /* Some network file systems have no locks, and must still work. */
    if (flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(lock->descriptor);
      return SXL_FAIL(SXL_ERROR_BUSY, "%s: another run is using it", path);
    }
    /* The last holder may have removed the file since it was opened. */
    lock->is_held = sxl_is_file_of(lock->path.data, lock->descriptor);
    if (!lock->is_held) {
      close(lock->descriptor);
    }
  }
  return SXL_OK;
}

void sxl_unlock_file(struct sxl_file_lock *lock) {
  if (lock->is_held) {
    /* A file with content is the user's own, which happens to have the same name. */
    if (lseek(lock->descriptor, 0, SEEK_END) == 0) {
      unlink(lock->path.data);
    }
    close(lock->descriptor);
  }
  free(lock->path.data);
}
