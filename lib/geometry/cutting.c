/* Cuts a line at given positions, and places elements there. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "geometry/layout.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <math.h>
#include <string.h>

/* Positions this close, in metres, are the same. Summing the lengths of a ring rounds by less. */
#define TOLERANCE 1e-8

static int compare(const void *first, const void *second) {
  const double a = *(const double *)first;
  const double b = *(const double *)second;
  return (a > b) - (a < b);
}

/* `s` is sorted, and is used up: the fractions of each element take the room of its positions. */
static int32_t cut(struct sxl_layout *layout, int64_t count, double *s) {
  const sxl_elements *line = layout->line;
  SXL_TRY(sxl_layout_begin(layout));
  const double total = sxl_line_length(line);
  for (int64_t i = 0; i < count; ++i) {
    SXL_CHECK(s[i] >= -TOLERANCE && s[i] <= total + TOLERANCE, SXL_ERROR_ARGUMENT,
              "s = %.12g m is outside the line, which is %.12g m long", s[i], total);
  }
  qsort(s, (size_t)count, sizeof *s, compare);
  double entrance = 0.0;
  for (int64_t place = 0, next = 0; place < line->count; ++place) {
    const double length = sxl_element_length(line->places[place]);
    int64_t cuts = 0;
    for (double last = entrance; next < count && s[next] < entrance + length - TOLERANCE; ++next) {
      if (s[next] > last + TOLERANCE) {
        last = s[next];
        s[cuts++] = (last - entrance) / length;
      }
    }
    SXL_TRY(cuts > 0 ? sxl_check_slicing(line->places[place], false) : SXL_OK);
    SXL_TRY(sxl_layout_divide(layout, place, s, cuts, false));
    entrance += length;
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_cut(sxl_elements *elements, int64_t count, const double *s) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_TRY(sxl_check_range("the number of positions", (double)count, 0.0, SXL_MAX_PLACES, true));
  if (count == 0) {
    return SXL_OK;
  }
  SXL_CHECK_POINTER(s);
  double *sorted = NULL;
  SXL_NEW(sorted, count);
  memcpy(sorted, s, (size_t)count * sizeof *s);
  struct sxl_layout layout = {.line = elements};
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(elements);
  const int32_t status = sxl_layout_finish(&layout, cut(&layout, count, sorted));
  sxl_arithmetic_leave(&callers);
  free(sorted);
  return sxl_elements_unlock(elements, status);
}

/* Finds the places [*begin, *end) of the cut line that a new element between two positions takes.
 * It comes after the thin elements at its entrance, but before the edge of the next magnet. */
static int32_t find_room(const struct sxl_layout *layout, double entrance, double exit,
                         int64_t *begin, int64_t *end) {
  double s = 0.0;
  int64_t place = 0;
  for (; place < layout->count; ++place) {
    const struct sxl_element *element = sxl_resolve(layout->places[place]);
    const double length = sxl_element_length(element);
    const bool begins = length > 0.0 || sxl_is_edge_slice(element, SIDE_ENTRY);
    if (begins && s >= entrance - TOLERANCE) {
      break;
    }
    s += length;
  }
  *begin = place;
  for (; place < layout->count && s < exit - TOLERANCE; ++place) {
    const struct sxl_element *element = layout->places[place];
    SXL_CHECK(sxl_is_drift(element) && sxl_has_trait(element, THICK), SXL_ERROR_ARGUMENT,
              "from s = %.12g to %.12g m it would overlap '%s', which is not a plain drift",
              entrance, exit, sxl_whole(element)->name);
    s += sxl_element_length(element);
  }
  *end = place;
  return SXL_OK;
}

static int32_t place_at(struct sxl_layout *layout, double s, struct sxl_element *element,
                        int64_t *index) {
  const double half = 0.5 * sxl_element_length(element);
  SXL_CHECK(half >= 0.0, SXL_ERROR_ARGUMENT, "its length is negative");
  SXL_TRY(cut(layout, 2, (double[]){s - half, s + half}));
  int64_t end = 0;
  SXL_TRY(find_room(layout, s - half, s + half, index, &end));
  const int64_t after = layout->count - end;
  SXL_TRY(sxl_layout_append(layout, element));
  memmove(layout->places + *index + 1, layout->places + end,
          (size_t)after * sizeof(struct sxl_element *));
  layout->places[*index] = element;
  layout->count = *index + 1 + after;
  for (int64_t old = 0; old < layout->line->count; ++old) {
    layout->new_places[old] += layout->new_places[old] >= end ? *index + 1 - end : 0;
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_place_at(sxl_elements *elements, double s, const char *name,
                                         int64_t *index) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(index);
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(elements);
  struct sxl_layout layout = {.line = elements, .defined_count = elements->defined_count};
  struct sxl_element *element = NULL;
  int64_t place = 0;
  int32_t status = sxl_element_find(elements, name, &element);
  if (status == SXL_OK) {
    status = sxl_element_prefix_error(element, place_at(&layout, s, element, &place));
  }
  status = sxl_layout_finish(&layout, status);
  sxl_arithmetic_leave(&callers);
  if (status == SXL_OK) {
    *index = place;
  }
  return sxl_elements_unlock(elements, status);
}
