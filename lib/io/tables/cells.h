/* The rows and cells of a table of particles, as people and their tools save one. */
#ifndef SXL_IO_TABLES_CELLS_H
#define SXL_IO_TABLES_CELLS_H

#include "io/tables/numerals.h"
#include "particles/particles.h"

struct sxl_column {
  enum sxl_field field;
  int64_t position; /* Among all the cells of a row, of which some may lie in unnamed columns. */
};

/* A place in a table's text. A copy reads on by itself. */
struct sxl_rows {
  const char *rest;
  int64_t line; /* The number of the last line read. */
  char separator;
  bool starts_unnamed; /* The header's first cell is empty. */
  bool is_tabulated;   /* One tab, and nothing else, separates the header's names. */
  struct sxl_column columns[SXL_FIELDS];
  int column_count;
};

/* Finds and reads the header. After a failure, `rows->line` is the line at fault. */
int32_t sxl_rows_open(const char *text, struct sxl_rows *rows);

/* Passes over comments and empty rows. Gives false at the end of the text. */
bool sxl_rows_next(struct sxl_rows *rows, struct sxl_substring *row);

/* Gives a cell for each of the columns. */
int32_t sxl_rows_split(const struct sxl_rows *rows, struct sxl_substring row,
                       struct sxl_substring *cells);

#endif
