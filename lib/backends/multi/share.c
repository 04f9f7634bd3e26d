#include "backends/multi/share.h"

#include "base/memory.h"

#include <string.h>

static size_t bytes_of(int64_t count) {
  return (size_t)count * sizeof(union sxl_word);
}

void sxl_share_free(struct sxl_share *share) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    sxl_mirror_free(&share->fields[field]);
  }
  for (int list = 0; list < SXL_LISTS; ++list) {
    sxl_mirror_free(&share->lists[list].order);
    free(share->lists[list].counts);
  }
  free(share->indices);
  *share = (struct sxl_share){.traffic = share->traffic};
}

int32_t sxl_share_reset(struct sxl_share *share, int64_t count, int64_t spare) {
  if (count > share->capacity || 2 * (count + spare) < share->capacity) {
    sxl_share_free(share);
    SXL_NEW(share->indices, count + spare);
    share->capacity = count + spare;
  }
  share->count = 0;
  return SXL_OK;
}

int32_t sxl_share_reserve(struct sxl_share *share, unsigned fields) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      share->fields[field].traffic = &share->traffic;
      SXL_TRY(sxl_mirror_reserve(&share->fields[field], share->capacity, sizeof(union sxl_word)));
    }
  }
  return SXL_OK;
}

void sxl_share_gather(struct sxl_share *share, const struct sxl_mirror *whole, unsigned fields) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      const union sxl_word *all = whole[field].host;
      union sxl_word *own = share->fields[field].host;
      for (int64_t i = 0; i < share->count; ++i) {
        own[i] = all[share->indices[i]];
      }
      sxl_mirror_discard(&share->fields[field]);
    }
  }
  share->unsent |= fields;
}

void sxl_share_scatter(const struct sxl_share *share, const struct sxl_mirror *whole,
                       unsigned fields) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      union sxl_word *all = whole[field].host;
      const union sxl_word *own = share->fields[field].host;
      for (int64_t i = 0; i < share->count; ++i) {
        all[share->indices[i]] = own[i];
      }
    }
  }
}

/* The spare capacity is not copied. */
int32_t sxl_share_send(struct sxl_share *share, struct sxl_space *space) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (share->unsent & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_fetch(&share->fields[field], space));
      SXL_TRY(sxl_mirror_wrote_part(&share->fields[field], 0, bytes_of(share->count)));
    }
  }
  share->unsent = 0;
  return SXL_OK;
}

int32_t sxl_share_fetch(const struct sxl_share *share, int64_t first) {
  for (int field = 0; share->is_ahead && first < share->count && field < SXL_FIELDS; ++field) {
    if (TRACKED_FIELDS & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_peek_part(&share->fields[field], bytes_of(first),
                                   bytes_of(share->count - first)));
    }
  }
  return SXL_OK;
}

int32_t sxl_share_take(struct sxl_share *to, struct sxl_share *from, int64_t count,
                       unsigned fields) {
  const int64_t first = from->count - count;
  const size_t offset = bytes_of(to->count);
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      memcpy((char *)to->fields[field].host + offset,
             (const char *)from->fields[field].host + bytes_of(first), bytes_of(count));
    }
    if (fields & ~to->unsent & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_wrote_part(&to->fields[field], offset, bytes_of(count)));
    }
  }
  memcpy(to->indices + to->count, from->indices + first, (size_t)count * sizeof *to->indices);
  to->is_ahead |= from->is_ahead;
  to->count += count;
  from->count = first;
  return SXL_OK;
}
