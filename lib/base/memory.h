/* Host allocation. A failure records its message; the memory is freed with free(). */
#ifndef SXL_BASE_MEMORY_H
#define SXL_BASE_MEMORY_H

#include "base/error.h"

#include <stdlib.h>

#define SXL_COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/* Zeroed memory for `count` items, or NULL. */
void *sxl_allocate(int64_t count, size_t item_size);

/* Uninitialised memory on a page boundary, which lets a device share it; or NULL. */
void *sxl_allocate_aligned(int64_t count, size_t item_size);

/* Allocates `bytes` and frees them, before a call to a library that does not survive a failed
 * allocation. That call can then fail only if another thread takes the memory first. */
int32_t sxl_try_memory(int64_t bytes);

char *sxl_duplicate(const char *text);

/* The array, moved if need be, with a capacity of at least `count` items; or NULL, with the array
 * untouched. */
void *sxl_grow(void *items, int64_t *capacity, int64_t count, size_t item_size);

/* Both macros return from the caller on failure. */
#define SXL_NEW(pointer, count) \
  do { \
    (pointer) = sxl_allocate(count, sizeof(__typeof__(*(pointer)))); \
    if ((pointer) == NULL) { \
      return SXL_ERROR_MEMORY; \
    } \
  } while (0)

#define SXL_RESERVE(items, capacity, count) \
  do { \
    void *const grown = sxl_grow(items, &(capacity), count, sizeof(__typeof__(*(items)))); \
    if (grown == NULL) { \
      return SXL_ERROR_MEMORY; \
    } \
    (items) = grown; \
  } while (0)

#endif
