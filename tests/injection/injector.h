/* Intercepts calls to the C library and the OpenCL driver, and fails those that it is told to. */
#ifndef SXL_TESTS_INJECTOR_H
#define SXL_TESTS_INJECTOR_H

#include <stdatomic.h>
#include <stdbool.h>

enum resource {
  MEMORY, /* Allocations, and threads. */
  DEVICE, /* OpenCL calls. */
  DISK    /* Writing, syncing and renaming. */
};

struct injector {
  /* Settings. */
  enum resource resource;
  atomic_long countdown; /* To the call that fails; 0 lets all succeed. */
  bool lasts;            /* Later ones fail too. */

  /* Observations. */
  atomic_bool has_failed;
  atomic_long live_blocks; /* Counts only blocks that were allocated on a watched thread. */
  /* json-c's parser does not survive a failed allocation, so it gets none. This says that
   * it has used more memory than the same call had shown to be there. */
  atomic_bool is_overdrawn;
};

extern struct injector injector;

/* The injector acts only on a watched thread, and on the threads which that one starts. */
void watch_this_thread(bool watches);

/* Stops counting the blocks that are live now. */
void forget_blocks(void);

#endif
