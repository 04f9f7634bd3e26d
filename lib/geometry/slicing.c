/* Slices elements evenly. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "geometry/layout.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "lattice/selection.h"

#include <float.h>
#include <math.h>

enum style { STYLE_THICK, STYLE_TEAPOT, STYLE_TEAPOT_ALL, STYLES };

/* A length that is a multiple of max_length but for rounding needs no further slice. */
#define ROUNDING 1e-12

struct request {
  const sxl_table *selection;
  enum style style;
  double count, max_length;
};

struct plan {
  bool *is_selected; /* By the number of the element. NULL takes all. */
  int64_t *cuts;     /* By place. */
  double *fractions;
};

static int32_t mark_selected(const sxl_elements *line, const sxl_table *table, struct plan *plan) {
  SXL_NEW(plan->is_selected, line->defined_count);
  struct sxl_selection selection;
  const int32_t status = sxl_read_selection(line, table, &selection);
  for (int64_t i = 0; i < selection.count; ++i) {
    plan->is_selected[selection.elements[i]->number] = true;
  }
  sxl_selection_free(&selection);
  return status;
}

/* Thin kicks between straight drifts lack the term h x (px^2 + py^2) / 2 of a bend, however many
 * they are, and so get its chromaticity wrong. */
static bool becomes_thin(const struct sxl_element *element, enum style style) {
  const struct sxl_element *whole = sxl_whole(element);
  const bool bends = sxl_number(whole, ATTR_ANGLE) != 0.0 || sxl_number(whole, ATTR_HXL) != 0.0;
  return style == STYLE_TEAPOT_ALL || (style == STYLE_TEAPOT && !bends);
}

/* The cuts between thick slices, or the kicks of thin ones, that an element is asked to have. */
static double cuts_of(const struct sxl_element *element, const struct request *request,
                      const struct plan *plan) {
  const double length = fabs(sxl_element_length(element));
  const bool is_selected = plan->is_selected == NULL || plan->is_selected[element->number] ||
                           plan->is_selected[sxl_whole(element)->number];
  const bool has_no_field = sxl_is_drift(element) || sxl_has_trait(element, UNMOVED) ||
                            sxl_whole(element)->type->id == TYPE_Device;
  if (length == 0.0 || !is_selected || (request->style != STYLE_THICK && has_no_field)) {
    return 0.0;
  }
  const bool thin = becomes_thin(element, request->style);
  return fmax(request->count, ceil(length / request->max_length * (1.0 - ROUNDING))) - !thin;
}

static int32_t count_cuts(const sxl_elements *line, const struct request *request,
                          struct plan *plan) {
  SXL_NEW(plan->cuts, line->count);
  const struct sxl_element *passed_over = NULL;
  double places = (double)line->count;
  double most = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = line->places[place];
    const bool thin = becomes_thin(element, request->style);
    double cuts = cuts_of(element, request, plan);
    if (cuts > 0.0 && sxl_obstacle_to_slicing(element, thin) != NULL) {
      SXL_TRY(plan->is_selected != NULL ? sxl_check_slicing(element, thin) : SXL_OK);
      passed_over = passed_over != NULL ? passed_over : element;
      cuts = 0.0;
    }
    places += (thin ? 2.0 : 1.0) * cuts;
    most = fmax(most, cuts);
    SXL_TRY(sxl_check_length_of_line(places));
    plan->cuts[place] = (int64_t)cuts;
  }
  if (most == 0.0 && passed_over != NULL) {
    SXL_TRY(sxl_check_slicing(passed_over, becomes_thin(passed_over, request->style)));
  }
  SXL_NEW(plan->fractions, (int64_t)most);
  return SXL_OK;
}

/* The teapot's spacing is that of H. Burkhardt and others, IPAC 2013. */
static double fraction_at(bool thin, double cut, double cuts) {
  if (thin && cuts > 1.0) {
    return 0.5 / (cuts + 1.0) + cut * cuts / (cuts * cuts - 1.0);
  }
  return (cut + 1.0) / (cuts + 1.0);
}

static int32_t slice(struct sxl_layout *layout, const struct request *request, struct plan *plan) {
  const sxl_elements *line = layout->line;
  SXL_TRY(sxl_layout_begin(layout));
  SXL_TRY(request->selection != NULL ? mark_selected(line, request->selection, plan) : SXL_OK);
  SXL_TRY(count_cuts(line, request, plan));
  for (int64_t place = 0; place < line->count; ++place) {
    const int64_t cuts = plan->cuts[place];
    const bool thin = becomes_thin(line->places[place], request->style);
    for (int64_t cut = 0; cut < cuts; ++cut) {
      plan->fractions[cut] = fraction_at(thin, (double)cut, (double)cuts);
    }
    SXL_TRY(sxl_layout_divide(layout, place, plan->fractions, cuts, thin));
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_slice(sxl_elements *elements, const sxl_table *selection,
                                      const char *style, int64_t count, double max_length) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(style);
  static const char *const styles[STYLES] = {"thick", "teapot", "teapot_all"};
  const int64_t found = sxl_index_of(SXL_STRINGS(styles, STYLES), style);
  SXL_CHECK_LISTING(found < STYLES, SXL_STRINGS(styles, STYLES), SXL_ERROR_ARGUMENT,
                    "the style '%s' is not one of ", style);
  SXL_TRY(sxl_check_range("count", (double)count, 1.0, SXL_MAX_PLACES, true));
  SXL_TRY(sxl_check_range("max_length", max_length, DBL_MIN, INFINITY, false));
  const struct request request = {selection, (enum style)found, (double)count, max_length};
  struct sxl_layout layout = {.line = elements};
  struct plan plan = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(elements);
  const int32_t status = sxl_layout_finish(&layout, slice(&layout, &request, &plan));
  sxl_arithmetic_leave(&callers);
  free(plan.is_selected);
  free(plan.cuts);
  free(plan.fractions);
  return sxl_elements_unlock(elements, status);
}
