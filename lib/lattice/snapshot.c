#include "lattice/snapshot.h"

#include "base/memory.h"

static int32_t copy_once(struct sxl_snapshot *snapshot, const struct sxl_element *original) {
  if (snapshot->of[original->number] != NULL) {
    return SXL_OK;
  }
  struct sxl_element *copy = NULL;
  SXL_NEW(copy, 1);
  *copy = *original;
  copy->values = NULL;
  copy->value_count = copy->value_capacity = 0;
  snapshot->of[original->number] = copy;
  snapshot->originals[snapshot->count++] = original;
  return sxl_element_copy(original, copy);
}

static int32_t follow_links(struct sxl_snapshot *snapshot, const struct sxl_element *original) {
  for (int64_t i = 0; i < original->value_count; ++i) {
    const struct sxl_element *target = original->values[i].element;
    if (target != NULL) {
      SXL_TRY(copy_once(snapshot, target));
      snapshot->of[original->number]->values[i].element = snapshot->of[target->number];
    }
  }
  return SXL_OK;
}

int32_t sxl_snapshot_element(struct sxl_snapshot *snapshot, const sxl_elements *elements,
                             const struct sxl_element *original, struct sxl_element **copy) {
  if (snapshot->of == NULL) {
    SXL_NEW(snapshot->of, elements->defined_count);
    SXL_NEW(snapshot->originals, elements->defined_count);
  }
  int64_t unlinked = snapshot->count;
  SXL_TRY(copy_once(snapshot, original));
  for (; unlinked < snapshot->count; ++unlinked) {
    SXL_TRY(follow_links(snapshot, snapshot->originals[unlinked]));
  }
  *copy = snapshot->of[original->number];
  return SXL_OK;
}

bool sxl_snapshot_is_stale(const struct sxl_snapshot *snapshot, int64_t revision) {
  bool stale = false;
  for (int64_t i = 0; i < snapshot->count; ++i) {
    const struct sxl_element *original = snapshot->originals[i];
    stale |= original->revision > revision || original->table_revision > revision;
  }
  return stale;
}

void sxl_snapshot_free(struct sxl_snapshot *snapshot) {
  /* Clearing an element touches those that it refers to. */
  for (int64_t i = 0; i < snapshot->count; ++i) {
    sxl_element_clear(snapshot->of[snapshot->originals[i]->number]);
  }
  for (int64_t i = 0; i < snapshot->count; ++i) {
    free(snapshot->of[snapshot->originals[i]->number]);
  }
  free(snapshot->of);
  free(snapshot->originals);
  *snapshot = (struct sxl_snapshot){0};
}
