/* The named parameters of a UserElement. */
#ifndef SXL_LATTICE_PARAMETERS_H
#define SXL_LATTICE_PARAMETERS_H

#include "lattice/element.h"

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

/* Checks that a list holds distinct identifiers that mean nothing else to the element. */
int32_t sxl_check_parameter_names(const struct sxl_type *type, const char *names);

int sxl_count_parameters(const struct sxl_element *element);

/* Its index in the attribute `parameters`, or -1. */
int sxl_parameter_named(const struct sxl_element *element, const char *name);

int32_t sxl_element_set_parameter(struct sxl_element *element, int index, const char *name,
                                  double value);

#endif
