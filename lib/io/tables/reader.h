/* Reads a table of numbers from a file of text. Each kind of table stores the rows in its own way.
 */
#ifndef SXL_IO_TABLES_READER_H
#define SXL_IO_TABLES_READER_H

#include "io/tables/cells.h"

/* One row, with an entry for each of `rows->columns`. */
struct sxl_row {
  const struct sxl_rows *rows;
  int64_t index;
  struct sxl_substring cells[SXL_MOST_COLUMNS];
  struct sxl_numeral numerals[SXL_MOST_COLUMNS];
};

struct sxl_table_reader {
  struct sxl_schema schema;
  int64_t most_bytes;
  int32_t (*allocate)(void *context, int64_t row_count);
  int32_t (*store)(void *context, const struct sxl_row *row);
};

/* Calls `allocate` once, and then `store` for each row. An error names the file and the line. The
 * caller frees what `allocate` made, even after a failure. */
int32_t sxl_read_table(const char *path, const struct sxl_table_reader *reader, void *context);

/* The same for a text in memory, whatever `most_bytes` is. An error names only the line. */
int32_t sxl_read_table_text(const char *text, const struct sxl_table_reader *reader, void *context);

#endif
