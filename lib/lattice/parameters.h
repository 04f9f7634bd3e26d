/* The named parameters of a UserElement. */
#ifndef SXL_LATTICE_PARAMETERS_H
#define SXL_LATTICE_PARAMETERS_H

#include "lattice/element.h"
#include "lattice/parameter_names.h"

int sxl_count_parameters(const struct sxl_element *element);

/* A parameter's index in the attribute `parameters`, or -1. */
int sxl_parameter_named(const struct sxl_element *element, const char *name);

int32_t sxl_element_set_parameter(struct sxl_element *element, int index, const char *name,
                                  double value);

#endif
