/* Starts a ring at another element. */
#include "base/memory.h"
#include "geometry/derived_line.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

static int32_t cycle(struct sxl_derived_line *derived, int64_t first) {
  sxl_elements *line = derived->line;
  SXL_TRY(sxl_check_place(line, first));
  double s = 0.0;
  double p0c = line->reference.p0c;
  for (int64_t place = 0; place < first; ++place) {
    s += sxl_element_length(line->places[place]);
    p0c = sxl_momentum_after(line->places[place], p0c);
  }
  if (line->reference.p0c != 0.0 && p0c != line->reference.p0c) {
    line->reference.p0c = p0c;
    line->reference_edited = true;
    SXL_TRY(sxl_check_reference(line->reference));
  }
  /* The clock of absolute_time now starts when the reference has gone s. */
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    if (element->uses > 0) {
      SXL_TRY(sxl_element_prefix_error(element, sxl_advance_waves(derived, element, 1.0, s)));
    }
  }
  return sxl_reorder_places(line, first, 1);
}

SXL_EXPORT int32_t sxl_elements_cycle(const sxl_elements *elements, int64_t place,
                                      sxl_elements **cycled) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(cycled);
  return sxl_derive_line(elements, cycle, place, cycled);
}
