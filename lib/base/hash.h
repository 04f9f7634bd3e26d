/* FNV-1a, by Fowler, Noll and Vo. Files hold these hashes, so the function must not change. */
#ifndef SXL_BASE_HASH_H
#define SXL_BASE_HASH_H

#include <stdint.h>
#include <string.h>

#define SXL_EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline uint64_t sxl_hash_bytes(uint64_t hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  }
  return hash;
}

/* The closing zero counts, which keeps chained texts apart. */
static inline uint64_t sxl_hash_text(uint64_t hash, const char *text) {
  return sxl_hash_bytes(hash, text, strlen(text) + 1);
}

#endif
