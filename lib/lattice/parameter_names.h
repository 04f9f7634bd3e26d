/* The syntax of a UserElement's attribute parameter_names. */
#ifndef SXL_LATTICE_PARAMETER_NAMES_H
#define SXL_LATTICE_PARAMETER_NAMES_H

#include "lattice/catalogue.h"

struct sxl_parameter_name {
  const char *text; /* Not terminated. */
  int length;
};

static inline bool sxl_is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

/* Takes the next name from a list that commas or blanks separate. Gives false at its end. */
bool sxl_next_parameter(const char **names, struct sxl_parameter_name *name);

/* The index of `wanted` in a list of names, or -1. */
int sxl_parameter_index(const char *names, const char *wanted);

/* Checks that a list holds distinct identifiers that mean nothing else to the element. */
int32_t sxl_check_parameter_names(const struct sxl_type *type, const char *names);

#endif
