#include "io/tables/numerals.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Longer than any double written out in full. */
enum { LONGEST_NUMERAL = 1100 };

static const char digits[] = "0123456789";

/* Copies it with a decimal point, and with a hyphen for the typographic minus sign. */
static void respell(struct sxl_substring text, char *plain, char *mark) {
  static const char minus[] = "\xe2\x88\x92";
  for (const char *letter = text.begin; letter < text.end; ++letter) {
    if (*letter == '.' || *letter == ',') {
      *mark = *letter;
      *plain++ = '.';
    } else if (*letter == minus[0] && strncmp(letter, minus, strlen(minus)) == 0) {
      letter += strlen(minus) - 1;
      *plain++ = '-';
    } else {
      *plain++ = *letter;
    }
  }
  *plain = '\0';
}

/* Fortran writes 1.0D-3, and leaves the letter out before an exponent of three digits: 1.0-100. */
static bool mend_exponent(char *exponent, bool has_mark) {
  if (*exponent == 'D' || *exponent == 'd') {
    *exponent = 'e';
    return true;
  }
  if (has_mark && (*exponent == '+' || *exponent == '-') && strspn(exponent + 1, digits) == 3) {
    memmove(exponent + 1, exponent, strlen(exponent) + 1);
    *exponent = 'e';
    return true;
  }
  return false;
}

static bool may_group_thousands(const char *plain) {
  plain += *plain == '+' || *plain == '-';
  const size_t leading = strspn(plain, digits);
  return *plain != '0' && leading >= 1 && leading <= 3 && plain[leading] == '.' &&
         strspn(plain + leading + 1, digits) == 3 && plain[leading + 4] == '\0';
}

/* NumPy writes integers as reals; those that a real cannot hold must be written plainly. */
static void read_integer(const char *plain, struct sxl_numeral *numeral) {
  char *end = NULL;
  errno = 0;
  numeral->integer = strtoll(plain, &end, 10);
  numeral->is_integer = *end == '\0' && errno == 0;
  if (!numeral->is_integer && numeral->real == floor(numeral->real) &&
      fabs(numeral->real) < 0x1p53) {
    numeral->integer = (int64_t)numeral->real;
    numeral->is_integer = true;
  }
}

bool sxl_read_numeral(struct sxl_substring text, struct sxl_numeral *numeral) {
  *numeral = (struct sxl_numeral){0};
  if (sxl_length_of(text) > LONGEST_NUMERAL) {
    return false;
  }
  char plain[LONGEST_NUMERAL + sizeof "e"];
  respell(text, plain, &numeral->mark);
  char *end = NULL;
  numeral->real = sxl_parse_real(plain, &end);
  if (end != plain && mend_exponent(end, numeral->mark != 0)) {
    numeral->real = sxl_parse_real(plain, &end);
  }
  numeral->is_doubtful = may_group_thousands(plain);
  read_integer(plain, numeral);
  return end != plain && *end == '\0';
}

static const char *name_of(char mark) {
  return mark == ',' ? "comma" : "point";
}

int32_t sxl_note_decimal_mark(struct sxl_decimal_mark *seen, const struct sxl_numeral *numeral,
                              struct sxl_substring text, int64_t line) {
  if (numeral->mark == 0) {
    return SXL_OK;
  }
  if (seen->mark == 0) {
    *seen = (struct sxl_decimal_mark){numeral->mark, false, text, line};
  }
  SXL_CHECK(numeral->mark == seen->mark, SXL_ERROR_FORMAT,
            "'%s' has a %s, but '%s' on line %" PRId64
            " has a %s; use one decimal mark throughout, and none for thousands",
            sxl_excerpt_of(text).text, name_of(numeral->mark), sxl_excerpt_of(seen->first).text,
            seen->line, name_of(seen->mark));
  seen->is_certain |= !numeral->is_doubtful;
  return SXL_OK;
}

int32_t sxl_check_decimal_mark(const struct sxl_decimal_mark *seen, char separator) {
  /* Only where semicolons separate the values do points commonly group thousands. */
  SXL_CHECK(seen->mark == 0 || seen->is_certain || (seen->mark == '.' && separator != ';'),
            SXL_ERROR_FORMAT,
            "'%s' is ambiguous, since its %s may mark decimals or thousands; add a fourth decimal "
            "for the first, or leave the %s out for the second",
            sxl_excerpt_of(seen->first).text, name_of(seen->mark), name_of(seen->mark));
  return SXL_OK;
}
