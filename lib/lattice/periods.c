#include "lattice/periods.h"

#include "base/memory.h"
#include "lattice/parents.h"
#include "lattice/timed_knobs.h"

#include <math.h>
#include <string.h>

/* Drifts that are differences of positions agree only to the rounding of the positions. */
static bool is_near(double a, double b) {
  return fabs(a - b) <= 1e-9 * fmax(fabs(a), fabs(b));
}

static bool are_alike(const struct sxl_element *a, const struct sxl_element *b, int depth);

static bool agree_in(const struct sxl_element *a, const struct sxl_element *b,
                     enum sxl_attribute_id id, int depth) {
  if (sxl_attributes[id].kind == KIND_NAME) {
    return are_alike(sxl_linked(a, id), sxl_linked(b, id), depth + 1);
  }
  if (sxl_attributes[id].kind == KIND_TEXT) {
    return strcmp(sxl_text_of(a, id), sxl_text_of(b, id)) == 0;
  }
  if (sxl_attributes[id].kind != KIND_ARRAY) {
    return is_near(sxl_number(a, id), sxl_number(b, id));
  }
  const struct sxl_array first = sxl_array(a, id);
  const struct sxl_array second = sxl_array(b, id);
  bool agree = first.count == second.count;
  for (int64_t i = 0; agree && i < first.count; ++i) {
    agree = is_near(first.values[i], second.values[i]);
  }
  return agree;
}

static bool are_alike(const struct sxl_element *a, const struct sxl_element *b, int depth) {
  if (a == b || a == NULL || b == NULL || depth > 2) {
    return a == b;
  }
  bool alike = a->type == b->type && a->function == b->function && a->user == b->user;
  for (int64_t i = 0; alike && i < a->value_count + b->value_count; ++i) {
    alike = agree_in(
        a, b, (i < a->value_count ? a->values + i : b->values + (i - a->value_count))->id, depth);
  }
  return alike;
}

int32_t sxl_count_periods(const sxl_elements *line, int64_t *periods) {
  const struct sxl_element **acting = NULL;
  SXL_NEW(acting, line->count);
  int64_t count = 0;
  /* A Drive tells equal elements apart by their names, and so do knobs that follow the time. */
  bool is_driven = sxl_follows_time(line);
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    is_driven |= element->type->id == TYPE_Drive;
    if (element->type->id != TYPE_Marker && !(element->type->traits & MONITOR)) {
      acting[count++] = element;
    }
  }
  *periods = 1;
  for (int64_t size = 1; !is_driven && *periods == 1 && 2 * size <= count; ++size) {
    int64_t matched = size;
    while (count % size == 0 && matched < count &&
           are_alike(acting[matched], acting[matched - size], 0)) {
      ++matched;
    }
    *periods = matched == count ? count / size : 1;
  }
  free(acting);
  return SXL_OK;
}
