/* The limits on what a line may ask of the compiler. An element may stand at many places, and ask
 * for many kicks at each, so a short description can stand for any amount of work. */
#ifndef SXL_COMPILER_EXTENT_H
#define SXL_COMPILER_EXTENT_H

#include "lattice/elements.h"

/* Checks what can be counted before anything is lowered. */
int32_t sxl_check_extent(const sxl_elements *elements);

#endif
