/* Numbers as the text that printf() would give, without its cost where integers can do the work. */
#include "base/text.h"

#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

/* Within these bounds, a mantissa times the power of 5 that it needs fits 128 bits. */
#define LEAST_FAST 2e-15
#define MOST_FAST 1e15

static wide power_of_five(int exponent) {
  wide power = 1;
  for (wide square = 5; exponent > 0; exponent /= 2, square *= square) {
    power *= exponent % 2 != 0 ? square : 1;
  }
  return power;
}

static char *write_unsigned(char *text, uint64_t value) {
  char reversed[20];
  int count = 0;
  do {
    reversed[count++] = (char)('0' + value % 10);
    value /= 10;
  } while (value > 0);
  while (count > 0) {
    *text++ = reversed[--count];
  }
  *text = '\0';
  return text;
}

struct sxl_digits sxl_format_integer(int64_t value) {
  struct sxl_digits digits = {"-"};
  write_unsigned(digits.text + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
  return digits;
}

/* The number digits * 10^-scale, rounded to `precision` digits. */
struct decimal {
  uint64_t digits;
  int scale, precision;
};

/* A value m 2^e times 10^k is m 5^k / 2^shift, and its neighbours lie 5^k / 2^shift away. So both
 * the rounding and the test that the digits read back are exact. */
static struct decimal shortest_of(double value) {
  int binary_exponent = 0;
  const uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * 0x1p53);
  const bool is_power_of_two = mantissa == UINT64_C(1) << 52;
  /* The factor is log10(2). This gives 15 digits, or 16. */
  struct decimal found = {0, 14 - (int)floor((binary_exponent - 1) * 0.30103), 15};
  wide five = power_of_five(found.scale);
  if (mantissa * five >> (53 - binary_exponent - found.scale) >= UINT64_C(1000000000000000)) {
    five = power_of_five(--found.scale);
  }
  for (;; ++found.scale, ++found.precision, five *= 5) {
    const int shift = 53 - binary_exponent - found.scale;
    const wide exact = mantissa * five;
    const wide unit = (wide)1 << shift;
    const wide rest = exact & (unit - 1);
    found.digits = (uint64_t)(exact >> shift);
    const bool rounds_up = 2 * rest > unit || (2 * rest == unit && found.digits % 2 != 0);
    found.digits += rounds_up;
    const wide error = rounds_up ? unit - rest : rest * (is_power_of_two ? 2 : 1);
    if (2 * error < five || found.precision == 17) {
      return found;
    }
  }
}

static void write_decimal(char *text, struct decimal decimal) {
  char digits[24];
  int count = (int)(write_unsigned(digits, decimal.digits) - digits);
  const int exponent = count - 1 - decimal.scale;
  const bool is_plain = exponent >= -4 && exponent < decimal.precision;
  const int whole = is_plain ? exponent + 1 : 1; /* The digits before the point. */
  while (count > 1 && count > whole && digits[count - 1] == '0') {
    --count;
  }
  if (whole <= 0) {
    memcpy(text, "0.000", (size_t)(2 - whole));
    text += 2 - whole;
  }
  for (int i = 0; i < count; ++i) {
    if (i == whole && whole > 0) {
      *text++ = '.';
    }
    *text++ = digits[i];
  }
  if (!is_plain) {
    const int size = exponent < 0 ? -exponent : exponent;
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    *text++ = (char)('0' + size / 10);
    *text++ = (char)('0' + size % 10);
  }
  *text = '\0';
}

struct sxl_digits sxl_format_real(double value) {
  const double size = fabs(value);
  if (size != 0.0 && !(size >= LEAST_FAST && size < MOST_FAST)) {
    return sxl_print_real(value);
  }
  struct sxl_digits digits = {"-"};
  char *text = digits.text + (signbit(value) != 0);
  if (size == floor(size)) {
    write_unsigned(text, (uint64_t)size);
  } else {
    write_decimal(text, shortest_of(size));
  }
  return digits;
}
