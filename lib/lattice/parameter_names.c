#include "lattice/parameter_names.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

/* The names that users' source already has. */
static const char variables[] = "x px y py zeta delta p0c chi beta0 state mass0 q0 turn "
                                "table_count name mass_ratio random emit";

bool sxl_next_parameter(const char **names, struct sxl_parameter_name *name) {
  static const char separators[] = ", \t\r\n";
  name->text = *names + strspn(*names, separators);
  name->length = (int)strcspn(name->text, separators);
  *names = name->text + name->length;
  return name->length > 0;
}

int sxl_parameter_index(const char *names, const char *wanted) {
  struct sxl_parameter_name name;
  for (int index = 0; sxl_next_parameter(&names, &name); ++index) {
    if (strncmp(name.text, wanted, (size_t)name.length) == 0 && wanted[name.length] == '\0') {
      return index;
    }
  }
  return -1;
}

static bool is_identifier(struct sxl_parameter_name name) {
  bool plain = name.length <= LONGEST_NAME && name.text[0] > '9' && name.text[0] != '_' &&
               name.text[name.length - 1] != '_';
  for (int i = 0; plain && i < name.length; ++i) {
    plain = sxl_is_word_letter(name.text[i]);
  }
  return plain;
}

int32_t sxl_check_parameter_names(const struct sxl_type *type, const char *names) {
  struct sxl_parameter_name name;
  const char *rest = names;
  for (int index = 0; sxl_next_parameter(&rest, &name); ++index) {
    SXL_CHECK(index < SXL_MAX_PARAMETERS, SXL_ERROR_ARGUMENT,
              "parameter_names holds more than %d names", SXL_MAX_PARAMETERS);
    SXL_CHECK(is_identifier(name), SXL_ERROR_ARGUMENT,
              "parameter_names holds '%.*s', but a name is at most %d letters, digits and inner "
              "underscores, a letter first",
              name.length, name.text, LONGEST_NAME);
    char word[LONGEST_NAME + 1];
    (void)snprintf(word, sizeof word, "%.*s", name.length, name.text);
    SXL_CHECK(sxl_parameter_index(names, word) == index &&
                  sxl_parameter_index(variables, word) < 0 &&
                  sxl_attribute_named(type, word) == ATTR_END,
              SXL_ERROR_ARGUMENT, "parameter_names holds '%s', but that name is taken", word);
  }
  return SXL_OK;
}
