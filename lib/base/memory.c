#include "base/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

static bool is_possible(int64_t count, size_t item_size) {
  return count >= 0 && (uint64_t)count < (PTRDIFF_MAX - PAGE_BYTES) / item_size;
}

static void *reported(void *memory, int64_t count, size_t item_size) {
  if (memory == NULL) {
    sxl_error_set("out of memory: cannot allocate %.0f bytes", (double)count * (double)item_size);
  }
  return memory;
}

void *sxl_allocate(int64_t count, size_t item_size) {
  void *memory = NULL;
  if (is_possible(count, item_size)) {
    memory = calloc(count > 0 ? (size_t)count : 1, item_size);
  }
  return reported(memory, count, item_size);
}

void *sxl_allocate_aligned(int64_t count, size_t item_size) {
  void *memory = NULL;
  if (is_possible(count, item_size)) {
    memory = aligned_alloc(PAGE_BYTES, ((size_t)count * item_size / PAGE_BYTES + 1) * PAGE_BYTES);
  }
  return reported(memory, count, item_size);
}

int32_t sxl_try_memory(int64_t bytes) {
  /* The compiler would drop an allocation that it sees to be unused. */
  void *volatile trial = is_possible(bytes, 1) ? malloc((size_t)bytes + 1) : NULL;
  const bool is_there = reported(trial, bytes, 1) != NULL;
  free(trial);
  return is_there ? SXL_OK : SXL_ERROR_MEMORY;
}

char *sxl_duplicate(const char *text) {
  const size_t bytes = strlen(text) + 1;
  char *copy = sxl_allocate((int64_t)bytes, 1);
  return copy == NULL ? NULL : memcpy(copy, text, bytes);
}

void *sxl_grow(void *items, int64_t *capacity, int64_t count, size_t item_size) {
  if (items != NULL && count <= *capacity) {
    return items;
  }
  int64_t wanted = *capacity + *capacity / 2 + 4;
  wanted = wanted < count ? count : wanted;
  void *grown = is_possible(wanted, item_size) ? realloc(items, (size_t)wanted * item_size) : NULL;
  if (grown != NULL) {
    *capacity = wanted;
  }
  return reported(grown, wanted, item_size);
}
