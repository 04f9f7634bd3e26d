/* Saving replaces a file, so the lock is on another, NAME.lock. The system drops it if its process
 * dies. The command takes the same lock, in Python. */
#include "config.h"

#include "io/claims.h"

#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

int32_t sxl_claim_file(const char *path, struct sxl_claim *claim) {
  SXL_TRY(sxl_follow_links(path, &claim->lock, NULL));
  sxl_text_append(&claim->lock, ".lock");
  SXL_TRY(claim->lock.status);
  while (!claim->is_held) {
    claim->descriptor = open(claim->lock.data, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (claim->descriptor < 0) {
      return SXL_OK; /* Where no file can be made, none can be replaced either. */
    }
    /* Some network file systems have no locks, and must still serve. */
    if (flock(claim->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(claim->descriptor);
      return SXL_FAIL(SXL_ERROR_BUSY, "%s: another run is using it", path);
    }
    /* The last holder may have removed the file since it was opened. */
    claim->is_held = sxl_is_file_of(claim->lock.data, claim->descriptor);
    if (!claim->is_held) {
      close(claim->descriptor);
    }
  }
  return SXL_OK;
}

void sxl_end_claim(struct sxl_claim *claim) {
  if (claim->is_held) {
    /* A file with content is the user's own, and only shares the name. */
    if (lseek(claim->descriptor, 0, SEEK_END) == 0) {
      unlink(claim->lock.data);
    }
    close(claim->descriptor);
  }
  free(claim->lock.data);
}
