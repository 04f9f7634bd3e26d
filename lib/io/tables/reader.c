#include "io/tables/reader.h"

#include "base/arithmetic.h"
#include "io/files.h"

#include <math.h>
#include <stdlib.h>

static int64_t count_rows(struct sxl_rows rows) {
  int64_t count = 0;
  for (struct sxl_substring row; sxl_rows_next(&rows, &row);) {
    ++count;
  }
  return count;
}

static int32_t read_row(struct sxl_substring text, struct sxl_decimal_mark *mark,
                        struct sxl_row *row) {
  const struct sxl_rows *rows = row->rows;
  SXL_TRY(sxl_rows_split(rows, text, row->cells));
  for (int i = 0; i < rows->column_count; ++i) {
    if (rows->schema->is_from_pandas && sxl_length_of(row->cells[i]) == 0) {
      row->numerals[i] = (struct sxl_numeral){.real = NAN};
      continue;
    }
    SXL_CHECK(sxl_read_numeral(row->cells[i], &row->numerals[i]), SXL_ERROR_FORMAT,
              "%s is '%s', which is not a number", sxl_column_name(rows, i),
              sxl_excerpt_of(row->cells[i]).text);
    SXL_TRY(sxl_note_decimal_mark(mark, &row->numerals[i], row->cells[i], rows->line));
  }
  return SXL_OK;
}

int32_t sxl_read_table_text(const char *text, const struct sxl_table_reader *reader,
                            void *context) {
  struct sxl_rows rows;
  SXL_TRY(sxl_rows_open(text, &reader->schema, &rows));
  SXL_TRY(reader->allocate(context, count_rows(rows)));
  struct sxl_decimal_mark mark = {0};
  struct sxl_row row = {.rows = &rows};
  for (struct sxl_substring line; sxl_rows_next(&rows, &line); ++row.index) {
    SXL_TRY(sxl_blame_line(rows.line, read_row(line, &mark, &row)));
    SXL_TRY(sxl_blame_line(rows.line, reader->store(context, &row)));
  }
  return sxl_blame_line(mark.line, sxl_check_decimal_mark(&mark, rows.separator));
}

int32_t sxl_read_table(const char *path, const struct sxl_table_reader *reader, void *context) {
  struct sxl_text text = {0};
  int32_t status = sxl_read_file(path, reader->most_bytes, &text);
  if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    status = sxl_read_table_text(text.data, reader, context);
    sxl_arithmetic_leave(&callers);
  }
  free(text.data);
  return sxl_blame_file(path, status);
}
