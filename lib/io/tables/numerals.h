/* Numbers as people, spreadsheets and Fortran write them. */
#ifndef SXL_IO_TABLES_NUMERALS_H
#define SXL_IO_TABLES_NUMERALS_H

#include "io/substring.h"

struct sxl_numeral {
  double real;
  int64_t integer;
  bool is_integer;  /* Whether `integer` holds it exactly. */
  char mark;        /* '.' or ',', or 0 if it has no decimal mark. */
  bool is_doubtful; /* The mark may as well group thousands, as in 1,234. */
};

/* Gives false if the text is not one number. */
bool sxl_read_numeral(struct sxl_substring text, struct sxl_numeral *numeral);

/* What a table has shown of its decimal mark. Starts zeroed. */
struct sxl_decimal_mark {
  char mark;
  bool is_certain;
  struct sxl_substring first; /* The first number to have it, and that one's line. */
  int64_t line;
};

/* Fails for a number with another mark than those before it. */
int32_t sxl_note_decimal_mark(struct sxl_decimal_mark *seen, const struct sxl_numeral *numeral,
                              struct sxl_substring text, int64_t line);

/* Fails if no number of the whole table has settled what the mark means. */
int32_t sxl_check_decimal_mark(const struct sxl_decimal_mark *seen, char separator);

#endif
