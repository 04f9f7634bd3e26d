#include "lattice/parameters.h"

#include "base/options.h"

#include <float.h>

int sxl_count_parameters(const struct sxl_element *element) {
  const char *names = sxl_text_of(element, ATTR_PARAMETER_NAMES);
  struct sxl_parameter_name name;
  int count = 0;
  while (sxl_next_parameter(&names, &name)) {
    ++count;
  }
  return count;
}

int sxl_parameter_named(const struct sxl_element *element, const char *name) {
  return sxl_parameter_index(sxl_text_of(element, ATTR_PARAMETER_NAMES), name);
}

int32_t sxl_element_set_parameter(struct sxl_element *element, int index, const char *name,
                                  double value) {
  SXL_TRY(sxl_check_range(name, value, -DBL_MAX, DBL_MAX, false));
  return sxl_element_set_entry(element, ATTR_PARAMETERS, index, value);
}
