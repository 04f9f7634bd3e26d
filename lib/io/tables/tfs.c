/* Tables in the TFS format of MAD-X. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"

#include <string.h>

enum { CELL_WIDTH = 24 };

struct column {
  const char *name;
  int32_t type, rank;
  const double *reals;
  const int64_t *integers;
};

struct sheet {
  const sxl_table *table;
  const char *title;
  struct column *columns;
  int64_t count, rows;
  struct sxl_text line;
};

static int32_t list_column(struct sheet *sheet, int64_t index) {
  struct column *column = &sheet->columns[index];
  const int64_t *shape = NULL;
  int64_t count = 0;
  SXL_TRY(
      sxl_table_identify(sheet->table, index, &column->name, &column->type, &column->rank, &shape));
  if (column->rank == 1) {
    SXL_CHECK(sheet->rows < 0 || sheet->rows == shape[0], SXL_ERROR_UNSUPPORTED,
              "TFS needs columns of one length, but '%s' has %" PRId64 " rows after %" PRId64,
              column->name, shape[0], sheet->rows);
    sheet->rows = shape[0];
  }
  if (column->type == SXL_REAL) {
    return sxl_table_get_reals(sheet->table, column->name, &column->reals, &count);
  }
  if (column->type == SXL_INTEGER) {
    return sxl_table_get_integers(sheet->table, column->name, &column->integers, &count);
  }
  return SXL_OK;
}

/* TFS has no escapes of its own. MAD-X splits a quoted text at blanks, and takes a row that begins
 * with @ for a header; other readers give meaning to \ and ', and spreadsheets to a leading sign.
 */
static void append_quoted(struct sxl_text *line, const char *text) {
  sxl_text_append_bytes(line, "\"", 1);
  for (const char *start = text; *text != '\0'; ++text) {
    const unsigned char byte = (unsigned char)*text;
    if (byte <= ' ' || byte == 0x7f || strchr("\"'\\@%", byte) != NULL ||
        (text == start && strchr("=+-", byte) != NULL)) {
      sxl_text_append(line, "%%%02X", byte);
    } else {
      sxl_text_append_bytes(line, text, 1);
    }
  }
  sxl_text_append_bytes(line, "\"", 1);
}

static void append_name(struct sxl_text *line, const struct column *column) {
  for (const char *letter = column->name; *letter != '\0'; ++letter) {
    sxl_text_append(line, "%c", *letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter);
  }
}

static void append_format(struct sxl_text *line, const struct column *column) {
  static const char *const formats[] = {
      [SXL_REAL] = "%le", [SXL_INTEGER] = "%d", [SXL_TEXT] = "%s"};
  sxl_text_append(line, "%s", formats[column->type]);
}

static int32_t append_value(struct sheet *sheet, const struct column *column, int64_t row) {
  if (column->type == SXL_REAL) {
    const struct sxl_digits digits = sxl_format_real(column->reals[row]);
    sxl_text_append_bytes(&sheet->line, digits.text, strlen(digits.text));
  } else if (column->type == SXL_INTEGER) {
    sxl_text_append(&sheet->line, "%" PRId64, column->integers[row]);
  } else {
    const char *text = NULL;
    SXL_TRY(sxl_table_get_text(sheet->table, column->name, row, &text));
    append_quoted(&sheet->line, text);
  }
  return SXL_OK;
}

/* Appends at least one blank, and more up to `position`. */
static void pad(struct sxl_text *line, int64_t position) {
  do {
    sxl_text_append_bytes(line, " ", 1);
  } while (line->status == SXL_OK && line->length < position);
}

static int32_t end_line(struct sxl_output *output, struct sxl_text *line) {
  sxl_text_append_bytes(line, "\n", 1);
  SXL_TRY(line->status);
  const size_t length = (size_t)line->length;
  line->length = 0;
  return sxl_write(output, line->data, length);
}

static int32_t write_header(struct sxl_output *output, struct sheet *sheet) {
  static const char *const titles[] = {"NAME", "TYPE"};
  struct sxl_text *line = &sheet->line;
  for (int64_t i = 0; i < SXL_COUNT_OF(titles); ++i) {
    sxl_text_append(line, "@ %s %%s ", titles[i]);
    append_quoted(line, sheet->title);
    SXL_TRY(end_line(output, line));
  }
  for (int64_t i = 0; i < sheet->count; ++i) {
    if (sheet->columns[i].rank == 0) {
      sxl_text_append(line, "@ ");
      append_name(line, &sheet->columns[i]);
      pad(line, 0);
      append_format(line, &sheet->columns[i]);
      pad(line, 0);
      SXL_TRY(append_value(sheet, &sheet->columns[i], 0));
      SXL_TRY(end_line(output, line));
    }
  }
  return SXL_OK;
}

enum { NAMES_ROW = -2, FORMATS_ROW = -1 };

static int32_t write_row(struct sxl_output *output, struct sheet *sheet, int64_t row) {
  struct sxl_text *line = &sheet->line;
  sxl_text_append(line, "%s", row == NAMES_ROW ? "*" : row == FORMATS_ROW ? "$" : " ");
  int64_t position = 0;
  for (int64_t i = 0; i < sheet->count; ++i) {
    const struct column *column = &sheet->columns[i];
    if (column->rank != 1) {
      continue;
    }
    pad(line, position);
    position += CELL_WIDTH;
    if (row == NAMES_ROW) {
      append_name(line, column);
    } else if (row == FORMATS_ROW) {
      append_format(line, column);
    } else {
      SXL_TRY(append_value(sheet, column, row));
    }
  }
  return end_line(output, line);
}

static int32_t write_sheet(struct sxl_output *output, void *context) {
  struct sheet *sheet = context;
  for (int64_t i = 0; i < sheet->count; ++i) {
    SXL_TRY(list_column(sheet, i));
  }
  SXL_TRY(write_header(output, sheet));
  for (int64_t row = NAMES_ROW; sheet->rows >= 0 && row < sheet->rows; ++row) {
    SXL_TRY(write_row(output, sheet, row));
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_save_tfs(const sxl_table *table, const char *path, const char *title) {
  struct sheet sheet = {.table = table, .title = title, .rows = -1};
  SXL_TRY(sxl_table_count(table, &sheet.count));
  SXL_CHECK_POINTER(title);
  SXL_CHECK_POINTER(path);
  SXL_NEW(sheet.columns, sheet.count);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_write_file(path, "tfs", write_sheet, &sheet);
  sxl_arithmetic_leave(&callers);
  free(sheet.line.data);
  free(sheet.columns);
  return sxl_blame_file(path, status);
}
