#include "io/tables/cells.h"

#include "io/files.h"

#include <string.h>

/* Beside ',', ';' and a tab. Any run of spaces and tabs is one separator. */
enum { BLANKS = ' ', ANY_SEPARATOR = '\0' };

static bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

static bool separates(char letter, char separator) {
  if (separator == ANY_SEPARATOR) {
    return letter == ',' || letter == ';' || is_blank(letter);
  }
  return separator == BLANKS ? is_blank(letter) : letter == separator;
}

static bool holds(struct sxl_substring part, char letter) {
  return memchr(part.begin, letter, sxl_length_of(part)) != NULL;
}

static struct sxl_substring trimmed(struct sxl_substring part) {
  while (part.begin < part.end && is_blank(*part.begin)) {
    ++part.begin;
  }
  while (part.begin < part.end && is_blank(part.end[-1])) {
    --part.end;
  }
  return part;
}

/* Takes a cell off the front, without the blanks and quotes around it. */
static struct sxl_substring take_cell(struct sxl_substring *rest, char separator) {
  const char *begin = separator == '\t' ? rest->begin : trimmed(*rest).begin;
  const char *end = begin;
  for (bool quoted = false; end < rest->end && (quoted || !separates(*end, separator)); ++end) {
    quoted ^= *end == '"' && separator != ANY_SEPARATOR;
  }
  rest->begin = end < rest->end ? end + 1 : end;
  const struct sxl_substring cell = trimmed((struct sxl_substring){begin, end});
  const bool is_quoted = sxl_length_of(cell) >= 2 && *cell.begin == '"' && cell.end[-1] == '"';
  return is_quoted ? trimmed((struct sxl_substring){cell.begin + 1, cell.end - 1}) : cell;
}

/* The same, passing over empty cells. The result is empty if no other is left. */
static struct sxl_substring take_filled_cell(struct sxl_substring *rest, char separator) {
  struct sxl_substring cell = take_cell(rest, separator);
  while (cell.begin == cell.end && rest->begin < rest->end) {
    cell = take_cell(rest, separator);
  }
  return cell;
}

static int64_t count_filled_cells(struct sxl_substring line, char separator) {
  int64_t count = 0;
  while (sxl_length_of(take_filled_cell(&line, separator)) > 0) {
    ++count;
  }
  return count;
}

/* Whether tabs alone cut the line into this many cells. */
static bool is_tabulated(struct sxl_substring line, int64_t cells) {
  for (const char *letter = line.begin; letter < line.end; ++letter) {
    cells -= *letter == '\t';
  }
  return cells == 1;
}

/* ---- Lines ---------------------------------------------------------------------------------- */

int32_t sxl_blame_line(int64_t line, int32_t status) {
  if (status != SXL_OK) {
    sxl_error_prefix("line %" PRId64 ": ", line);
  }
  return sxl_as_format_error(status);
}

struct line {
  struct sxl_substring whole;
  /* Without the mark of a comment, or a comment that follows values. */
  struct sxl_substring content;
  bool is_comment, is_empty;
};

static struct line take_line(struct sxl_rows *rows) {
  const struct sxl_substring whole = {rows->rest, rows->rest + strcspn(rows->rest, "\r\n")};
  rows->rest = whole.end + sxl_line_break_length(whole.end);
  ++rows->line;

  const char *first = whole.begin + strspn(whole.begin, " \t,;\"");
  const size_t marks = strspn(first, "#%!");
  struct line line = {whole, whole, marks > 0 || strncmp(first, "//", 2) == 0, first == whole.end};
  if (line.is_comment) {
    line.content.begin = first + (marks > 0 ? marks : 2);
  }
  for (const char *at = first; at + 1 < whole.end && !line.is_comment; ++at) {
    if (at[1] == '#' && is_blank(*at)) {
      line.content.end = at;
      break;
    }
  }
  return line;
}

/* A row that begins with a spreadsheet's error, such as #DIV/0!, must not pass for a comment. The
 * errors are worded in the user's language, but always in capitals. */
static bool is_spoilt_row(const struct sxl_rows *rows, struct sxl_substring line) {
  struct sxl_substring rest = line;
  const struct sxl_substring cell = take_filled_cell(&rest, rows->separator);
  if (sxl_length_of(cell) < 2 || *cell.begin != '#' ||
      strchr("+-.,0123456789", cell.begin[1]) != NULL) {
    return false;
  }
  for (const char *letter = cell.begin; letter < cell.end; ++letter) {
    if (is_blank(*letter) || (*letter >= 'a' && *letter <= 'z')) {
      return false;
    }
  }
  return count_filled_cells(line, rows->separator) == rows->column_count;
}

bool sxl_rows_next(struct sxl_rows *rows, struct sxl_substring *row) {
  while (*rows->rest != '\0') {
    const struct line line = take_line(rows);
    if (line.is_comment ? is_spoilt_row(rows, line.whole) : !line.is_empty) {
      *row = line.is_comment ? line.whole : line.content;
      return true;
    }
  }
  return false;
}

/* ---- The header ----------------------------------------------------------------------------- */

/* Returns the index of the name that a cell spells in any case, or the count of the names. */
static int name_in(const struct sxl_schema *schema, struct sxl_substring cell) {
  const struct sxl_excerpt spelling = sxl_excerpt_of(cell);
  int index = 0;
  for (; index < schema->names.count; ++index) {
    const char *name = sxl_name_at(schema->names, index);
    if (strlen(name) == sxl_length_of(cell) && sxl_text_contains(spelling.text, name)) {
      break;
    }
  }
  return index;
}

/* From the least like a header to the most. NumPy writes its header as a comment. */
enum likeness { NUMBERS, NOTHING, GARBLED_NUMBERS, WORDS, SOME_NAMES, COMMENTED_NAMES, NAMES };

static enum likeness likeness_of(const struct sxl_schema *schema, struct line line) {
  uint64_t missing = schema->required;
  int64_t cells = 0;
  int64_t names = 0;
  int64_t numbers = 0;
  const bool starts_as_number = strspn(trimmed(line.content).begin, "+-.0123456789") > 0;
  while (line.content.begin < line.content.end) {
    const struct sxl_substring cell = take_filled_cell(&line.content, ANY_SEPARATOR);
    struct sxl_numeral numeral;
    cells += cell.begin < cell.end;
    const int name = name_in(schema, cell);
    if (name < schema->names.count) {
      ++names;
      missing &= ~(UINT64_C(1) << name);
    }
    numbers += sxl_read_numeral(cell, &numeral);
  }
  if (names > 0) {
    return names < cells || missing != 0 ? SOME_NAMES : line.is_comment ? COMMENTED_NAMES : NAMES;
  }
  if (line.is_comment || line.is_empty) {
    return NOTHING;
  }
  return numbers == cells ? NUMBERS : starts_as_number ? GARBLED_NUMBERS : WORDS;
}

/* The header is the line most like one before the numbers begin; whatever is above it is a title.
 * A poor one is taken too, so that the message can say what is wrong with it. */
static int32_t find_header(struct sxl_rows *rows, struct sxl_substring *header) {
  struct sxl_rows search = *rows;
  enum likeness best = NOTHING;
  enum likeness last = NOTHING;
  while (*search.rest != '\0' && last != NUMBERS && last != NAMES) {
    const struct line line = take_line(&search);
    last = likeness_of(rows->schema, line);
    if (last >= best) {
      best = last;
      *header = line.content;
      *rows = search;
    }
  }
  if (best == NOTHING) {
    rows->line = search.line > 0 ? search.line : 1;
    return SXL_FAIL(SXL_ERROR_FORMAT, "%s, but %s",
                    last == NUMBERS ? "the table starts with numbers" : "the table is empty",
                    rows->schema->header_rule);
  }
  return SXL_OK;
}

bool sxl_has_required_names(const char *text, const struct sxl_schema *schema) {
  struct sxl_rows rows = {.schema = schema, .rest = text};
  struct sxl_substring header = {text, text};
  uint64_t missing = schema->required;
  const bool found = find_header(&rows, &header) == SXL_OK;
  while (found && header.begin < header.end) {
    const int name = name_in(schema, take_filled_cell(&header, ANY_SEPARATOR));
    missing &= name < schema->names.count ? ~(UINT64_C(1) << name) : UINT64_MAX;
  }
  return missing == 0;
}

static int32_t refuse_header(const struct sxl_rows *rows, struct sxl_substring header) {
  return SXL_FAIL(SXL_ERROR_FORMAT, "line %" PRId64 " is '%s', but %s", rows->line,
                  sxl_excerpt_of(header).text, rows->schema->header_rule);
}

static int32_t add_column(struct sxl_rows *rows, struct sxl_column column) {
  for (int i = 0; i < rows->column_count; ++i) {
    SXL_CHECK(rows->columns[i].name != column.name, SXL_ERROR_FORMAT,
              "the column '%s' appears twice", sxl_column_name(rows, i));
  }
  rows->columns[rows->column_count++] = column;
  return SXL_OK;
}

static int32_t read_columns(struct sxl_rows *rows, struct sxl_substring header) {
  const struct sxl_schema *schema = rows->schema;
  uint64_t missing = schema->required;
  struct sxl_substring rest = header;
  for (int64_t position = 0; rest.begin < rest.end; ++position) {
    const struct sxl_substring cell = take_cell(&rest, rows->separator);
    if (cell.begin == cell.end) {
      rows->starts_unnamed |= position == 0;
      continue;
    }
    const int name = name_in(schema, cell);
    if (name == schema->names.count) {
      return schema->refuse_name == NULL
                 ? refuse_header(rows, header)
                 : sxl_blame_line(rows->line, schema->refuse_name(sxl_excerpt_of(cell).text));
    }
    SXL_TRY(sxl_blame_line(rows->line, add_column(rows, (struct sxl_column){name, position})));
    missing &= ~(UINT64_C(1) << name);
  }
  return missing == 0 ? SXL_OK : refuse_header(rows, header);
}

/* Succeeds if only comments precede the numbers, and none of them is a header. Commas
 * separate the numbers unless blanks alone part some. */
static bool open_without_header(struct sxl_rows *rows) {
  struct sxl_rows search = *rows;
  struct line line = {0};
  enum likeness last = NOTHING;
  while (*search.rest != '\0' && (last == NOTHING || (last == SOME_NAMES && line.is_comment))) {
    line = take_line(&search);
    last = likeness_of(rows->schema, line);
  }
  if (last != NUMBERS) {
    return false;
  }
  const bool has_commas =
      count_filled_cells(line.content, ',') == count_filled_cells(line.content, ANY_SEPARATOR);
  rows->separator = (char)(holds(line.content, ';') ? ';' : has_commas ? ',' : BLANKS);
  for (; rows->column_count < rows->schema->names.count; ++rows->column_count) {
    rows->columns[rows->column_count] = (struct sxl_column){rows->column_count, rows->column_count};
  }
  return true;
}

int32_t sxl_rows_open(const char *text, const struct sxl_schema *schema, struct sxl_rows *rows) {
  *rows = (struct sxl_rows){.schema = schema, .rest = text};
  if (schema->may_lack_header && open_without_header(rows)) {
    return SXL_OK;
  }
  struct sxl_substring header = {text, text};
  const int32_t found = find_header(rows, &header);
  SXL_TRY(sxl_blame_line(rows->line, found));
  rows->separator = (char)(holds(header, ';') ? ';' : holds(header, ',') ? ',' : BLANKS);
  if (schema->is_from_pandas && rows->separator == BLANKS) {
    /* A run of blanks would hide an empty cell. */
    rows->separator = '\t';
    SXL_TRY(holds(header, '\t') ? SXL_OK : refuse_header(rows, header));
  }
  rows->starts_unnamed = header.begin < header.end && *header.begin == '\t';
  rows->is_tabulated = rows->separator == BLANKS && holds(header, '\t') && !holds(header, ' ') &&
                       is_tabulated(header, count_filled_cells(header, BLANKS));
  return read_columns(rows, header);
}

/* ---- Rows ----------------------------------------------------------------------------------- */

static int32_t fail_to_fit(const struct sxl_rows *rows, struct sxl_substring row) {
  SXL_CHECK(!rows->schema->is_from_pandas, SXL_ERROR_FORMAT,
            "its cells do not line up with the header's %d names", rows->column_count);
  const int64_t count = count_filled_cells(row, rows->separator);
  const char *index = rows->schema->index_name;
  const bool has_more = count > rows->column_count;
  const char *separators = rows->separator == BLANKS ? "blanks"
                           : rows->separator == ','  ? "commas"
                                                     : "semicolons";
  SXL_CHECK(count != rows->column_count, SXL_ERROR_FORMAT,
            "it has a value in a column that the header does not name");
  SXL_CHECK(count != rows->column_count + 1 || !rows->starts_unnamed, SXL_ERROR_FORMAT,
            "its first value has no name in the header; if that is the index that pandas or R "
            "writes, leave it out%s%s",
            index != NULL ? ", or name it " : "", index != NULL ? index : "");
  return SXL_FAIL(SXL_ERROR_FORMAT,
                  "it has %s values than the header has names: %" PRId64 " for %d, between %s%s",
                  has_more ? "more" : "fewer", count, rows->column_count, separators,
                  has_more && rows->separator == ',' ? "; a decimal comma needs another separator"
                                                     : "");
}

int32_t sxl_rows_split(const struct sxl_rows *rows, struct sxl_substring row,
                       struct sxl_substring *cells) {
  struct sxl_substring rest = row;
  int found = 0;
  const bool is_from_pandas = rows->schema->is_from_pandas;
  bool ends_empty = is_from_pandas && row.begin < row.end && row.end[-1] == rows->separator;
  for (int64_t position = 0; rest.begin < rest.end || ends_empty; ++position) {
    ends_empty &= rest.begin < rest.end;
    const struct sxl_substring cell = take_cell(&rest, rows->separator);
    if (found < rows->column_count && rows->columns[found].position == position) {
      cells[found++] = cell;
    } else if (cell.begin < cell.end && !(is_from_pandas && position == 0)) {
      return fail_to_fit(rows, row);
    }
  }
  if (found != rows->column_count) {
    return fail_to_fit(rows, row);
  }
  /* A spreadsheet's "1 500" would make up for an empty cell, and shift the values between them. */
  for (int i = 1; rows->is_tabulated && i < found; ++i) {
    SXL_CHECK(holds((struct sxl_substring){cells[i - 1].end, cells[i].begin}, '\t') ||
                  !is_tabulated(row, found),
              SXL_ERROR_FORMAT, "between its tabs, one cell is empty and another holds a space");
  }
  return SXL_OK;
}
