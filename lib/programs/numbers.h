/* OpenCL's types of number, and values in them. */
#ifndef SXL_PROGRAMS_NUMBERS_H
#define SXL_PROGRAMS_NUMBERS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct sxl_number_type {
  const char *name;
  size_t bytes;
  int64_t minimum, maximum; /* Of an integer type, as far as an int64_t reaches. */
  int digits, top_exponent; /* Of a real type: bits of precision, and its last finite binade. */
};

union sxl_number {
  uint8_t bits8;
  uint16_t bits16;
  uint32_t bits32;
  uint64_t bits64;
};

static inline bool sxl_number_is_real(const struct sxl_number_type *type) {
  return type->digits > 0;
}

/* The type named by the first `length` characters, or NULL. */
const struct sxl_number_type *sxl_number_type_named(const char *name, size_t length);

/* Finds the type of a whole name. The error lists the types. */
int32_t sxl_number_type_find(const char *name, const struct sxl_number_type **type);

int32_t sxl_number_from_integer(const struct sxl_number_type *type, int64_t value,
                                union sxl_number *number);
int32_t sxl_number_from_real(const struct sxl_number_type *type, double value,
                             union sxl_number *number);

#endif
