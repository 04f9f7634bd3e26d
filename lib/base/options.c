#include "base/options.h"

#include "base/name_list.h"
#include "base/text.h"

#include <float.h>
#include <math.h>

int32_t sxl_option_find(const struct sxl_option *options, const char *name, int *index) {
  SXL_CHECK_POINTER(name);
  struct sxl_name_list names = SXL_NAMES_OF(options, 0);
  while (options[names.count].name != NULL) {
    ++names.count;
  }
  *index = (int)sxl_index_of(names, name);
  SXL_CHECK_LISTING(*index < names.count, names, SXL_ERROR_NOT_FOUND,
                    "there is no option '%s'; the options are ", name);
  return SXL_OK;
}

int32_t sxl_check_range(const char *name, double value, double minimum, double maximum,
                        bool whole) {
  const char *rule = NULL;
  struct sxl_digits bound = {""};
  if (isnan(value)) {
    return SXL_FAIL(SXL_ERROR_ARGUMENT, "%s is NaN, but must be a number", name);
  }
  if (isinf(value) && (value < minimum || value > maximum)) {
    rule = "finite";
  } else if (value < minimum && minimum == DBL_MIN) {
    rule = "positive";
  } else if (value < minimum) {
    rule = "at least ";
    bound = sxl_format_real(minimum);
  } else if (value > maximum) {
    rule = "at most ";
    bound = sxl_format_real(maximum);
  } else if (whole && value != floor(value)) {
    rule = "a whole number";
  }
  SXL_CHECK(rule == NULL, SXL_ERROR_ARGUMENT, "%s is %s, but must be %s%s", name,
            sxl_format_real(value).text, rule, bound.text);
  return SXL_OK;
}

int32_t sxl_option_accept(const struct sxl_option *options, const char *name, double value,
                          int *index) {
  SXL_TRY(sxl_option_find(options, name, index));
  const struct sxl_option *option = &options[*index];
  return sxl_check_range(name, value, option->minimum, option->maximum, option->whole);
}
