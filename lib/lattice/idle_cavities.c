#include "lattice/idle_cavities.h"

#include "lattice/parents.h"

static bool could_work(const struct sxl_element *element) {
  return sxl_is_idle_cavity(element) && sxl_number(element, ATTR_AT_VOLTAGE) != 0.0 &&
         sxl_number(element, ATTR_AT_FREQUENCY) != 0.0;
}

bool sxl_has_idle_rf(const sxl_elements *line) {
  bool found = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const struct sxl_element *element = cursor.element;
    if (!sxl_is_idle_cavity(element) &&
        (sxl_number(element, ATTR_VOLTAGE) != 0.0 || sxl_number(element, ATTR_AT_VOLTAGE) != 0.0)) {
      return false;
    }
    found |= could_work(element);
  }
  return found;
}

int32_t sxl_activate_cavities(sxl_elements *line) {
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    SXL_TRY(could_work(cursor.element) ? sxl_element_set_number(cursor.element, ATTR_AT_ACTIVE, 1.0)
                                       : SXL_OK);
  }
  return SXL_OK;
}
