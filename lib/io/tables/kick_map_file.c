/* Kick maps in the text format of Radia and the ESRF. After the length and the numbers of columns
 * and rows come blocks. Each has a line START, a line of x, and then y and the values of each row.
 * Only the comments say what a block holds, and in which unit. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/tables/cells.h"
#include "io/tables/field_units.h"
#include "lattice/elements.h"

#include <math.h>
#include <string.h>

#define MOST_BYTES (INT64_C(1) << 27)
#define DIGITS "0123456789"
#define BLANKS " \t\f\v"

enum { MOST_BLOCKS = 4, SQUARED_FIELD_BLOCK = 2 };

struct block {
  double *x, *y, *values;
};

/* The digits of a number, or the fewest among several. */
struct form {
  int64_t decimals, exponent_digits;
  bool is_set, decimals_vary;
};

struct reading {
  const char *next_line;
  int64_t line;
  struct sxl_substring rest;    /* Of the present line, up to any comment. */
  struct sxl_substring caption; /* The last comment since the line of data before. */
  int64_t caption_line;
  const char *comments; /* Where the lines after that line of data begin. */
  char separator;
  struct form others; /* Of the block's values so far, except those that are 0. */
  struct sxl_decimal_mark mark;

  double length;
  int64_t columns, rows;
  struct block blocks[MOST_BLOCKS];
  int count;
  bool has_squared_field;
};

/* ---- Lines and words ------------------------------------------------------------------------ */

/* A row has at least three cells, and a decimal comma is alone in its number and has digits after
 * it. */
static char find_separator(const char *text) {
  char separator = ' ';
  int commas = 0;
  for (const char *at = text; *at != '\0'; ++at) {
    at += *at == '#' ? strcspn(at, "\r\n") - 1 : 0;
    if (*at == ';') {
      return ';';
    }
    commas = strchr(BLANKS "\r\n", *at) != NULL ? 0 : commas + (*at == ',');
    if (*at == ',' && (commas > 1 || strchr(BLANKS "\r\n", at[1]) != NULL)) {
      separator = ',';
    }
  }
  return separator;
}

/* Turns a spreadsheet's separators and quotes into blanks. A row with an empty cell is then short
 * of an entry. */
static void blank_separators(char *text, char separator) {
  bool is_quoted = false;
  for (char *at = text; *at != '\0'; ++at) {
    is_quoted = *at != '\r' && *at != '\n' && is_quoted != (*at == '"');
    if (*at == '"' || (*at == separator && !is_quoted)) {
      *at = ' ';
    }
  }
}

/* Goes to the next line that has data. Gives false at the end of the text. */
static bool advance(struct reading *reading) {
  reading->caption = (struct sxl_substring){reading->next_line, reading->next_line};
  reading->comments = reading->next_line;
  while (*reading->next_line != '\0') {
    const char *begin = reading->next_line + strspn(reading->next_line, BLANKS);
    const char *comment = begin + strcspn(begin, "#\r\n");
    const char *end = comment + strcspn(comment, "\r\n");
    reading->next_line = end + sxl_line_break_length(end);
    ++reading->line;
    if (comment > begin) {
      reading->rest = (struct sxl_substring){begin, comment};
      return true;
    }
    if (end > comment + strspn(comment, "#" BLANKS)) {
      reading->caption = (struct sxl_substring){comment, end};
      reading->caption_line = reading->line;
    }
  }
  return false;
}

/* Is empty at the end of the line. */
static struct sxl_substring take_word(struct sxl_substring *rest) {
  const char *begin = rest->begin + strspn(rest->begin, BLANKS);
  rest->begin = begin + strcspn(begin, BLANKS "#\r\n");
  return (struct sxl_substring){begin, rest->begin};
}

static int64_t count_words(struct sxl_substring rest) {
  int64_t count = 0;
  while (sxl_length_of(take_word(&rest)) > 0) {
    ++count;
  }
  return count;
}

/* `word` is in lower case, and the text may be in any. */
static bool mentions(struct sxl_substring text, const char *word) {
  const size_t length = strlen(word);
  for (; sxl_length_of(text) >= length; ++text.begin) {
    size_t same = 0;
    while (same < length && (text.begin[same] == word[same] ||
                             (word[same] >= 'a' && text.begin[same] == word[same] - 'a' + 'A'))) {
      ++same;
    }
    if (same == length) {
      return true;
    }
  }
  return false;
}

static bool is_start(struct sxl_substring line) {
  const struct sxl_substring word = take_word(&line);
  return sxl_length_of(word) == strlen("start") && mentions(word, "start") &&
         count_words(line) == 0;
}

static int32_t take_number(struct reading *reading, const char *what, double *value) {
  const struct sxl_substring word = take_word(&reading->rest);
  struct sxl_numeral numeral;
  SXL_CHECK(sxl_read_numeral(word, &numeral) && isfinite(numeral.real), SXL_ERROR_FORMAT,
            "%s is '%s', which is not a finite number", what, sxl_excerpt_of(word).text);
  *value = numeral.real;
  return sxl_note_decimal_mark(&reading->mark, &numeral, word, reading->line);
}

/* ---- The header ----------------------------------------------------------------------------- */

static int32_t read_single(struct reading *reading, const char *what, double *value) {
  SXL_CHECK(advance(reading), SXL_ERROR_FORMAT, "the file ends before %s", what);
  SXL_TRY(take_number(reading, what, value));
  SXL_CHECK(count_words(reading->rest) == 0, SXL_ERROR_FORMAT, "%s must stand alone on its line",
            what);
  return SXL_OK;
}

static int32_t read_count(struct reading *reading, const char *what, int64_t *count) {
  double value = 0.0;
  SXL_TRY(read_single(reading, what, &value));
  SXL_CHECK(value >= 2.0 && value <= 1e6 && value == (double)(int64_t)value, SXL_ERROR_FORMAT,
            "%s is %g, but must be a whole number from 2 to 1000000", what, value);
  *count = (int64_t)value;
  return SXL_OK;
}

static int32_t read_header(struct reading *reading) {
  SXL_CHECK(strncmp(reading->next_line, "SDDS", strlen("SDDS")) != 0, SXL_ERROR_FORMAT,
            "this is an SDDS file, and not Radia's text; name it in a UKICKMAP of an .lte file, "
            "or give the text that it was converted from");
  SXL_TRY(read_single(reading, "the length", &reading->length));
  static const char *const units[] = {"[mm]", "(mm)", "[cm]", "(cm)"};
  for (int i = 0; i < SXL_COUNT_OF(units); ++i) {
    SXL_CHECK(!mentions(reading->caption, units[i]), SXL_ERROR_FORMAT,
              "the length is said to be in %.2s, but all lengths must be in m", units[i] + 1);
  }
  SXL_CHECK(reading->length >= 0.0 && reading->length <= 1e6, SXL_ERROR_FORMAT,
            "the length is %g, but must be from 0 to 1e6 m", reading->length);
  SXL_TRY(read_count(reading, "the number of horizontal points", &reading->columns));
  SXL_TRY(read_count(reading, "the number of vertical points", &reading->rows));
  SXL_CHECK(reading->columns * reading->rows <= MOST_BYTES / 8, SXL_ERROR_FORMAT,
            "the table has %" PRId64 " nodes, but may have at most %" PRId64,
            reading->columns * reading->rows, MOST_BYTES / 8);
  return SXL_OK;
}

/* ---- Blocks --------------------------------------------------------------------------------- */

/* Refuses a block whose comment says that it is not what its place makes it. */
static int32_t check_caption(struct reading *reading) {
  static const char *const angles[] = {"micro",       "urad",  "mrad", "\xc2\xb5rad",
                                       "\xce\xbcrad", "[rad]", "(rad)"};
  const struct sxl_substring caption = reading->caption;
  if (reading->count == SQUARED_FIELD_BLOCK && mentions(caption, "squared")) {
    reading->has_squared_field = true;
    return SXL_OK;
  }
  const bool is_second = reading->count < 2;
  const bool is_horizontal = reading->count % 2 == 0;
  bool fits = !mentions(caption, is_second ? "1st order" : "2nd order") &&
              !mentions(caption, is_second ? "first order" : "second order") &&
              (mentions(caption, is_horizontal ? "horizontal" : "vertical") ||
               !mentions(caption, is_horizontal ? "vertical" : "horizontal"));
  for (int i = 0; i < SXL_COUNT_OF(angles); ++i) {
    fits &= !mentions(caption, angles[i]);
  }
  reading->line = fits ? reading->line : reading->caption_line;
  SXL_CHECK(
      fits, SXL_ERROR_FORMAT, "block %d must hold the %s kicks of the %s, but its comment is '%s'",
      reading->count + 1, is_horizontal ? "horizontal" : "vertical",
      is_second ? "second order, in T^2 m^2" : "first order, in T m", sxl_excerpt_of(caption).text);
  const struct sxl_substring comments = {reading->comments, reading->next_line};
  const struct sxl_substring unit = sxl_find_other_field_unit(comments, is_second ? 2 : 1);
  SXL_CHECK(sxl_length_of(unit) == 0, SXL_ERROR_FORMAT,
            "block %d is said to be in '%s', but its kicks must be in %s", reading->count + 1,
            sxl_excerpt_of(unit).text, is_second ? "T^2 m^2" : "T m");
  return SXL_OK;
}

static struct form form_of(const char *number) {
  const char *fraction = number + strspn(number, "+-" DIGITS);
  fraction += *fraction == '.' || *fraction == ',';
  const size_t decimals = strspn(fraction, DIGITS);
  const char *exponent = fraction + decimals + strspn(fraction + decimals, "eEdD+-");
  return (struct form){(int64_t)decimals, (int64_t)strspn(exponent, DIGITS), true, false};
}

static void note_form(struct form *all, struct form one) {
  *all = all->is_set ? *all : one;
  all->decimals_vary |= one.decimals != all->decimals;
  if (one.exponent_digits < all->exponent_digits) {
    all->exponent_digits = one.exponent_digits;
  }
}

static int32_t take_value(struct reading *reading, double *value) {
  const char *number = reading->rest.begin + strspn(reading->rest.begin, BLANKS);
  SXL_TRY(take_number(reading, "a value", value));
  const struct form own = form_of(number);
  const struct form *others = &reading->others;
  const bool is_short = own.exponent_digits < others->exponent_digits ||
                        (!others->decimals_vary && own.decimals < others->decimals);
  SXL_CHECK(
      *reading->rest.begin != '\0' || !is_short, SXL_ERROR_FORMAT,
      "the file seems to be cut short, since its last number, '%s', has fewer digits than the "
      "others and no line break after it; add one if the number is complete",
      sxl_excerpt_of((struct sxl_substring){number, reading->rest.begin}).text);
  if (*value != 0.0) {
    note_form(&reading->others, own);
  }
  return SXL_OK;
}

/* Reads the node with this index, which must go on in the direction of the first two. */
static int32_t take_node(struct reading *reading, const char *axis, double *nodes, int64_t index) {
  SXL_TRY(take_number(reading, axis, &nodes[index]));
  SXL_CHECK(index == 0 || (nodes[1] > nodes[0] ? nodes[index] > nodes[index - 1]
                                               : nodes[index] < nodes[index - 1]),
            SXL_ERROR_FORMAT, "%s must rise or fall throughout, but %g follows %g", axis,
            nodes[index], nodes[index - 1]);
  return SXL_OK;
}

static int32_t read_row(struct reading *reading, struct block *block, int64_t row) {
  SXL_CHECK(advance(reading) && !is_start(reading->rest), SXL_ERROR_FORMAT,
            "block %d ends after %" PRId64 " rows, but there are %" PRId64 " vertical points",
            reading->count, row, reading->rows);
  const int64_t words = count_words(reading->rest);
  SXL_CHECK(words == reading->columns + 1, SXL_ERROR_FORMAT,
            "the row has %" PRId64 " entries, but must have y and %" PRId64 " values", words,
            reading->columns);
  SXL_TRY(take_node(reading, "y", block->y, row));
  for (int64_t column = 0; column < reading->columns; ++column) {
    SXL_TRY(take_value(reading, &block->values[row * reading->columns + column]));
  }
  return SXL_OK;
}

static void reverse(double *values, int64_t count, int64_t stride) {
  for (int64_t low = 0, high = (count - 1) * stride; low < high; low += stride, high -= stride) {
    const double held = values[low];
    values[low] = values[high];
    values[high] = held;
  }
}

static void make_nodes_rise(struct block *block, int64_t columns, int64_t rows) {
  if (block->x[1] < block->x[0]) {
    reverse(block->x, columns, 1);
    for (int64_t row = 0; row < rows; ++row) {
      reverse(block->values + row * columns, columns, 1);
    }
  }
  if (block->y[1] < block->y[0]) {
    reverse(block->y, rows, 1);
    for (int64_t column = 0; column < columns; ++column) {
      reverse(block->values + column, rows, columns);
    }
  }
}

static bool are_equal(const double *a, const double *b, int64_t count) {
  bool equal = true;
  for (int64_t i = 0; i < count; ++i) {
    equal &= a[i] == b[i];
  }
  return equal;
}

static int32_t read_block(struct reading *reading) {
  const int64_t columns = reading->columns;
  const int64_t rows = reading->rows;
  const int64_t start = reading->line;
  struct block *block = &reading->blocks[reading->count++];
  reading->others = (struct form){0};
  SXL_CHECK(advance(reading), SXL_ERROR_FORMAT, "the file ends after START");
  const int64_t words = count_words(reading->rest);
  SXL_CHECK(words == columns, SXL_ERROR_FORMAT,
            "the line of x has %" PRId64 " entries, but there are %" PRId64 " horizontal points",
            words, columns);
  SXL_NEW(block->x, columns);
  SXL_NEW(block->y, rows);
  SXL_NEW(block->values, columns * rows);
  for (int64_t column = 0; column < columns; ++column) {
    SXL_TRY(take_node(reading, "x", block->x, column));
  }
  for (int64_t row = 0; row < rows; ++row) {
    SXL_TRY(read_row(reading, block, row));
  }
  make_nodes_rise(block, columns, rows);
  const bool same_x = are_equal(block->x, reading->blocks[0].x, columns);
  const bool same = same_x && are_equal(block->y, reading->blocks[0].y, rows);
  reading->line = same ? reading->line : start;
  SXL_CHECK(same, SXL_ERROR_FORMAT, "block %d has other values of %s than the first",
            reading->count, same_x ? "y" : "x");
  return SXL_OK;
}

static int32_t read_blocks(struct reading *reading) {
  SXL_TRY(read_header(reading));
  while (advance(reading)) {
    SXL_CHECK(is_start(reading->rest), SXL_ERROR_FORMAT, "START must follow %s, not '%s'",
              reading->count > 0 ? "the last of the vertical points" : "the numbers of points",
              sxl_excerpt_of(reading->rest).text);
    SXL_CHECK(reading->count < MOST_BLOCKS && !reading->has_squared_field, SXL_ERROR_FORMAT,
              "there is a block after the %s",
              reading->has_squared_field ? "squared field" : "four of kicks");
    SXL_TRY(check_caption(reading));
    SXL_TRY(read_block(reading));
  }
  reading->count -= reading->has_squared_field;
  SXL_CHECK(reading->count == 2 || reading->count == MOST_BLOCKS, SXL_ERROR_FORMAT,
            "the file ends after %d of its blocks, but needs 2 for the second order, or 4 for both "
            "orders",
            reading->count);
  return SXL_OK;
}

static int32_t read_text(struct reading *reading) {
  const int32_t status = read_blocks(reading);
  SXL_TRY(sxl_blame_line(reading->line > 0 ? reading->line : 1, status));
  return sxl_blame_line(reading->mark.line,
                        sxl_check_decimal_mark(&reading->mark, reading->separator));
}

/* ---- The element ---------------------------------------------------------------------------- */

static int32_t define_table(sxl_elements *elements, const char *name,
                            const struct reading *reading) {
  static const enum sxl_attribute_id kicks[MOST_BLOCKS] = {ATTR_XKICK, ATTR_YKICK, ATTR_XKICK1,
                                                           ATTR_YKICK1};
  struct sxl_element *table = NULL;
  SXL_TRY(sxl_element_create(elements, sxl_type_named("KickMapTable"), name, &table));
  SXL_TRY(sxl_element_set_number(table, ATTR_TABULATED_LENGTH, reading->length));
  for (int i = 0; i < reading->count; ++i) {
    const struct sxl_array values = {reading->blocks[i].values, reading->columns * reading->rows};
    SXL_TRY(sxl_element_set_array(table, kicks[i], values));
  }
  /* The nodes come last, since a table without them cannot be used. */
  SXL_TRY(sxl_element_set_array(table, ATTR_KICK_NODES_X,
                                (struct sxl_array){reading->blocks[0].x, reading->columns}));
  return sxl_element_set_array(table, ATTR_KICK_NODES_Y,
                               (struct sxl_array){reading->blocks[0].y, reading->rows});
}

SXL_EXPORT int32_t sxl_elements_load_kick_map(sxl_elements *elements, const char *path,
                                              const char *name) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(name);
  struct sxl_text text = {0};
  struct reading reading = {0};
  int32_t status = sxl_read_file(path, MOST_BYTES, &text);
  if (status == SXL_OK) {
    reading.separator = find_separator(text.data);
    blank_separators(text.data, reading.separator);
    reading.next_line = text.data;
    const fenv_t callers = sxl_arithmetic_enter();
    status = read_text(&reading);
    sxl_arithmetic_leave(&callers);
  }
  if (sxl_blame_file(path, status) == SXL_OK) {
    sxl_elements_lock(elements);
    status = sxl_elements_unlock(elements, define_table(elements, name, &reading));
  }
  for (int i = 0; i < MOST_BLOCKS; ++i) {
    free(reading.blocks[i].x);
    free(reading.blocks[i].y);
    free(reading.blocks[i].values);
  }
  free(text.data);
  return status;
}
