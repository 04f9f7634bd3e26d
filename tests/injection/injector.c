#include "config.h"

#include "injection/injector.h"
#include "injection/layer.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A sanitizer allocates before it is ready for the code that it has instrumented. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

enum { BUCKETS = 4096, BUCKET_ENTRIES = 16 };
enum { OUT_OF_DEVICE_MEMORY = -4, OUT_OF_RESOURCES = -5 };

struct injector injector;

static _Thread_local bool is_watched, is_parsing;
static _Atomic(void *) blocks[BUCKETS][BUCKET_ENTRIES];
static atomic_long live_bytes, most_bytes;

void watch_this_thread(bool watches) {
  is_watched = watches;
  most_bytes = live_bytes;
}

EARLY static bool is_ours(void) {
  return is_watched && !is_in_driver();
}

EARLY static bool fails(enum resource resource, int error) {
  if (!is_ours() || resource != injector.resource) {
    return false;
  }
  const bool now = atomic_fetch_sub(&injector.countdown, 1) == 1;
  if (now) {
    injector.has_failed = true;
  }
  const bool failing = now || (injector.lasts && injector.has_failed && injector.countdown < 0);
  errno = failing ? error : errno;
  return failing;
}

/* ---- The table of live blocks --------------------------------------------------------------- */

EARLY static bool replace_entry(void *block, void *from, void *to) {
  _Atomic(void *) *bucket =
      blocks[((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 40) % BUCKETS];
  for (int entry = 0; entry < BUCKET_ENTRIES; ++entry) {
    void *expected = from;
    if (bucket[entry] == from && atomic_compare_exchange_strong(&bucket[entry], &expected, to)) {
      return true;
    }
  }
  return false;
}

EARLY static void *enter(void *block, bool is_counted, bool is_fragile) {
  if (block == NULL || !is_counted) {
    return block;
  }
  if (!replace_entry(block, NULL, block)) {
    abort();
  }
  ++injector.live_blocks;
  const long size = (long)malloc_usable_size(block);
  const long bytes = atomic_fetch_add(&live_bytes, size) + size;
  if (bytes > most_bytes) {
    most_bytes = bytes;
    injector.is_overdrawn = injector.is_overdrawn || is_fragile;
  }
  return block;
}

EARLY static bool forget_block(void *block) {
  const bool found = block != NULL && injector.live_blocks > 0 && replace_entry(block, block, NULL);
  if (found) {
    --injector.live_blocks;
    live_bytes -= (long)malloc_usable_size(block);
  }
  return found;
}

void forget_blocks(void) {
  for (int i = 0; injector.live_blocks > 0 && i < BUCKETS * BUCKET_ENTRIES; ++i) {
    forget_block(blocks[i / BUCKET_ENTRIES][i % BUCKET_ENTRIES]);
  }
}

/* ---- Stand-ins, for the whole program ------------------------------------------------------- */

#define NEXT(name) \
  static __typeof__(name) *next; \
  if (next == NULL) { \
    next = __extension__(__typeof__(next)) dlsym(RTLD_NEXT, #name); \
  }

EARLY static bool allocation_fails(void) {
  return !is_parsing && fails(MEMORY, ENOMEM);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EARLY void *malloc(size_t size) {
  NEXT(malloc)
  return allocation_fails() ? NULL : enter(next(size), is_ours(), is_parsing);
}

EARLY void *calloc(size_t count, size_t size) {
  NEXT(calloc)
  return allocation_fails() ? NULL : enter(next(count, size), is_ours(), is_parsing);
}

EARLY void *aligned_alloc(size_t alignment, size_t size) {
  NEXT(aligned_alloc)
  return allocation_fails() ? NULL : enter(next(alignment, size), is_ours(), is_parsing);
}

EARLY void *realloc(void *block, size_t size) {
  NEXT(realloc)
  if (allocation_fails()) {
    return NULL;
  }
  const bool was_counted = forget_block(block);
  return enter(next(block, size), was_counted || is_ours(), is_parsing);
}

EARLY void free(void *block) {
  /* dlsym() itself may free its last message. */
  static volatile bool is_sought;
  static __typeof__(free) *volatile next;
  if (next == NULL && !is_sought) {
    is_sought = true;
    next = __extension__(__typeof__(next)) dlsym(RTLD_NEXT, "free");
  }
  if (next != NULL) {
    forget_block(block);
    next(block);
  }
}

void *json_tokener_parse_ex(void *tokener, const char *text, int length);
void *json_tokener_parse_ex(void *tokener, const char *text, int length) {
  NEXT(json_tokener_parse_ex)
  is_parsing = true;
  void *root = next(tokener, text, length);
  is_parsing = false;
  return root;
}

struct start {
  void *(*run)(void *);
  void *argument;
};

static void *run_watched(void *pointer) {
  const struct start start = *(struct start *)pointer;
  free(pointer);
  is_watched = true;
  void *result = start.run(start.argument);
  is_watched = false;
  return result;
}

/* The C library keeps what it allocates for a thread, so that is not watched. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
  NEXT(pthread_create)
  if (!is_ours()) {
    return next(thread, attributes, run, argument);
  }
  struct start *start = malloc(sizeof *start);
  if (start == NULL) {
    return EAGAIN;
  }
  *start = (struct start){run, argument};
  is_watched = false;
  const int error = next(thread, attributes, run_watched, start);
  is_watched = true;
  return error;
}

EARLY ssize_t write(int descriptor, const void *bytes, size_t count) {
  NEXT(write)
  return fails(DISK, ENOSPC) ? -1 : next(descriptor, bytes, count);
}

int rename(const char *from, const char *to) {
  NEXT(rename)
  return fails(DISK, ENOSPC) ? -1 : next(from, to);
}

/* No test waits for the disk. */
int fsync(int descriptor) {
  (void)descriptor;
  return fails(DISK, ENOSPC) ? -1 : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A device that is short of memory may have some later, but one that is broken stays so. */
static int32_t choose_error(const char *call) {
  (void)call;
  if (!fails(DEVICE, 0)) {
    return 0;
  }
  return injector.lasts ? OUT_OF_RESOURCES : OUT_OF_DEVICE_MEMORY;
}

__attribute__((constructor)) static void insert_layer(void) {
  Dl_info found;
  layer.injected_error = choose_error;
  if (dladdr(dlsym(RTLD_NEXT, "clInitLayer"), &found) != 0) {
    /* No other thread runs yet. NOLINTNEXTLINE(concurrency-mt-unsafe) */
    setenv("OPENCL_LAYERS", found.dli_fname, 1);
  }
}
