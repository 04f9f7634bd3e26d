#include "io/xsuite/refusals.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { NAMED_ELEMENTS = 5, MOST_REFUSALS = 1000 };

struct sxl_refusal {
  const char *what, *name;
  const char *elements[NAMED_ELEMENTS];
  int64_t element_count;
};

int32_t sxl_refuse(struct sxl_refusals *refusals, const char *what, const char *name,
                   const char *element) {
  if (refusals->count == MOST_REFUSALS) {
    return SXL_OK; /* The message could not hold more. */
  }
  int64_t i = 0;
  while (i < refusals->count && (strcmp(refusals->items[i].what, what) != 0 ||
                                 strcmp(refusals->items[i].name, name) != 0)) {
    ++i;
  }
  if (i == refusals->count) {
    SXL_RESERVE(refusals->items, refusals->capacity, i + 1);
    refusals->items[refusals->count++] = (struct sxl_refusal){.what = what, .name = name};
  }
  struct sxl_refusal *refusal = &refusals->items[i];
  if (element != NULL && refusal->element_count++ < NAMED_ELEMENTS) {
    refusal->elements[refusal->element_count - 1] = element;
  }
  return SXL_OK;
}

static void describe(const struct sxl_refusal *refusal, struct sxl_text *text) {
  sxl_text_append(text, "\n  the %s %s", refusal->what, refusal->name);
  for (int64_t i = 0; i < refusal->element_count && i < NAMED_ELEMENTS; ++i) {
    sxl_text_append(text, "%s '%s'", i == 0 ? ", in" : ",", refusal->elements[i]);
  }
  if (refusal->element_count > NAMED_ELEMENTS) {
    sxl_text_append(text, " and %" PRId64 " more", refusal->element_count - NAMED_ELEMENTS);
  }
}

int32_t sxl_refusals_finish(struct sxl_refusals *refusals, int32_t status) {
  if (status == SXL_OK && refusals->count > 0) {
    struct sxl_text text = {0};
    for (int64_t i = 0; i < refusals->count; ++i) {
      describe(&refusals->items[i], &text);
    }
    status = SXL_FAIL_WITH(&text, SXL_ERROR_UNSUPPORTED, "the line uses what is not supported:");
  }
  free(refusals->items);
  return status;
}
