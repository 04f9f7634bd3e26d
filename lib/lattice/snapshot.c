#include "lattice/snapshot.h"

#include "base/memory.h"

static int32_t copy_once(struct sxl_shadows *shadows, const struct sxl_element *original) {
  if (shadows->of[original->number] != NULL) {
    return SXL_OK;
  }
  struct sxl_element *shadow = NULL;
  SXL_NEW(shadow, 1);
  *shadow = *original;
  shadow->values = NULL;
  shadow->value_count = shadow->value_capacity = 0;
  shadows->of[original->number] = shadow;
  shadows->originals[shadows->count++] = original;
  return sxl_element_copy(original, shadow);
}

static int32_t follow_links(struct sxl_shadows *shadows, const struct sxl_element *original) {
  for (int64_t i = 0; i < original->value_count; ++i) {
    const struct sxl_element *target = original->values[i].element;
    if (target != NULL) {
      SXL_TRY(copy_once(shadows, target));
      shadows->of[original->number]->values[i].element = shadows->of[target->number];
    }
  }
  return SXL_OK;
}

int32_t sxl_shadow(struct sxl_shadows *shadows, const sxl_elements *elements,
                   const struct sxl_element *original, struct sxl_element **shadow) {
  if (shadows->of == NULL) {
    SXL_NEW(shadows->of, elements->defined_count);
    SXL_NEW(shadows->originals, elements->defined_count);
  }
  int64_t unlinked = shadows->count;
  SXL_TRY(copy_once(shadows, original));
  for (; unlinked < shadows->count; ++unlinked) {
    SXL_TRY(follow_links(shadows, shadows->originals[unlinked]));
  }
  *shadow = shadows->of[original->number];
  return SXL_OK;
}

bool sxl_shadows_are_stale(const struct sxl_shadows *shadows, int64_t revision) {
  bool stale = false;
  for (int64_t i = 0; i < shadows->count; ++i) {
    const struct sxl_element *original = shadows->originals[i];
    stale |= original->revision > revision || original->table_revision > revision;
  }
  return stale;
}

void sxl_shadows_free(struct sxl_shadows *shadows) {
  /* Clearing an element touches those that it refers to. */
  for (int64_t i = 0; i < shadows->count; ++i) {
    sxl_element_clear(shadows->of[shadows->originals[i]->number]);
  }
  for (int64_t i = 0; i < shadows->count; ++i) {
    free(shadows->of[shadows->originals[i]->number]);
  }
  free(shadows->of);
  free(shadows->originals);
  *shadows = (struct sxl_shadows){0};
}
