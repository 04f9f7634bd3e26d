#include "programs/numbers.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const struct sxl_number_type types[] = {{"char", 1, INT8_MIN, INT8_MAX, 0, 0},
                                               {"uchar", 1, 0, UINT8_MAX, 0, 0},
                                               {"short", 2, INT16_MIN, INT16_MAX, 0, 0},
                                               {"ushort", 2, 0, UINT16_MAX, 0, 0},
                                               {"int", 4, INT32_MIN, INT32_MAX, 0, 0},
                                               {"uint", 4, 0, UINT32_MAX, 0, 0},
                                               {"long", 8, INT64_MIN, INT64_MAX, 0, 0},
                                               {"ulong", 8, 0, INT64_MAX, 0, 0},
                                               {"half", 2, 0, 0, 11, 15},
                                               {"float", 4, 0, 0, 24, 127},
                                               {"double", 8, 0, 0, 53, 1023}};

const struct sxl_number_type *sxl_number_type_named(const char *name, size_t length) {
  for (int64_t i = 0; i < SXL_COUNT_OF(types); ++i) {
    if (strlen(types[i].name) == length && strncmp(types[i].name, name, length) == 0) {
      return &types[i];
    }
  }
  return NULL;
}

int32_t sxl_number_type_find(const char *name, const struct sxl_number_type **type) {
  *type = sxl_number_type_named(name, strlen(name));
  SXL_CHECK_LISTING(*type != NULL, SXL_NAMES_OF(types, SXL_COUNT_OF(types)), SXL_ERROR_NOT_FOUND,
                    "'%s' is not a type of number; those are ", name);
  return SXL_OK;
}

static void store_bits(const struct sxl_number_type *type, uint64_t bits,
                       union sxl_number *number) {
  switch (type->bytes) {
  case 1:
    number->bits8 = (uint8_t)bits;
    break;
  case 2:
    number->bits16 = (uint16_t)bits;
    break;
  case 4:
    number->bits32 = (uint32_t)bits;
    break;
  default:
    number->bits64 = bits;
  }
}

/* C has no half, so every real type is encoded from IEEE 754's definition. A significand that
 * rounds up carries into the exponent by itself. */
static int32_t encode_real(const struct sxl_number_type *type, double value,
                           union sxl_number *number) {
  const int fraction_bits = type->digits - 1;
  const uint64_t infinity = (uint64_t)(2 * type->top_exponent + 1) << fraction_bits;
  uint64_t bits = infinity | (uint64_t)(isnan(value) != 0) << (fraction_bits - 1);
  if (isfinite(value)) {
    const int lowest = 1 - type->top_exponent;
    const int exponent = fabs(value) < ldexp(1.0, lowest) ? lowest : ilogb(value);
    bits = ((uint64_t)(exponent - lowest) << fraction_bits) +
           (uint64_t)rint(ldexp(fabs(value), fraction_bits - exponent));
    SXL_CHECK(bits < infinity, SXL_ERROR_ARGUMENT, "%s is too large for it",
              sxl_format_real(value).text);
  }
  store_bits(type, bits | (uint64_t)(signbit(value) != 0) << (8 * type->bytes - 1), number);
  return SXL_OK;
}

int32_t sxl_number_from_real(const struct sxl_number_type *type, double value,
                             union sxl_number *number) {
  SXL_CHECK(sxl_number_is_real(type), SXL_ERROR_ARGUMENT, "it takes an integer, not the real %s",
            sxl_format_real(value).text);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = encode_real(type, value, number);
  sxl_arithmetic_leave(&callers);
  return status;
}

int32_t sxl_number_from_integer(const struct sxl_number_type *type, int64_t value,
                                union sxl_number *number) {
  if (sxl_number_is_real(type)) {
    const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    SXL_CHECK(size == 0 || size >> __builtin_ctzll(size) >> type->digits == 0, SXL_ERROR_ARGUMENT,
              "it cannot hold the integer %" PRId64 " exactly; pass a real to have it rounded",
              value);
    return sxl_number_from_real(type, (double)value, number);
  }
  SXL_CHECK(value >= type->minimum, SXL_ERROR_ARGUMENT,
            "%" PRId64 " is below its least value, %" PRId64, value, type->minimum);
  SXL_CHECK(value <= type->maximum, SXL_ERROR_ARGUMENT,
            "%" PRId64 " is above its greatest value, %" PRId64, value, type->maximum);
  store_bits(type, (uint64_t)value, number);
  return SXL_OK;
}
