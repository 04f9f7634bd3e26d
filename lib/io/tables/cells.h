/* The rows and cells of a table in text, as people and their tools save one. */
#ifndef SXL_IO_TABLES_CELLS_H
#define SXL_IO_TABLES_CELLS_H

#include "base/name_list.h"
#include "io/tables/numerals.h"

enum { SXL_MOST_COLUMNS = 64 };

/* The columns that one kind of table may have. */
struct sxl_schema {
  struct sxl_name_list names; /* At most SXL_MOST_COLUMNS. A header may spell them in any case. */
  uint64_t required;          /* A bit for each name that a header must have. */
  const char *header_rule;    /* It ends a message that begins "the table is empty, but ". */
  const char *index_name;     /* The column that can hold the index of pandas or R, or NULL. */
  /* Fails for a name that is not listed. If it is NULL, the message gives the `header_rule`. */
  int32_t (*refuse_name)(const char *name);
  bool may_lack_header; /* Without one, the columns are all the names, in their order. */
  bool is_from_pandas;  /* An unnamed first column is passed over, and an empty cell is NaN. */
};

struct sxl_column {
  int name;         /* Its index among the schema's names. */
  int64_t position; /* Among all the cells of a row, of which some may lie in unnamed columns. */
};

/* A place in a table's text. A copy reads on by itself. */
struct sxl_rows {
  const struct sxl_schema *schema;
  const char *rest;
  int64_t line; /* The number of the last line read. */
  char separator;
  bool starts_unnamed; /* The header's first cell is empty. */
  bool is_tabulated;   /* One tab, and nothing else, separates the header's names. */
  struct sxl_column columns[SXL_MOST_COLUMNS];
  int column_count;
};

static inline const char *sxl_column_name(const struct sxl_rows *rows, int column) {
  return sxl_name_at(rows->schema->names, rows->columns[column].name);
}

/* After a failure, puts the line's number before the message, and returns a format error in place
 * of one about an argument. */
int32_t sxl_blame_line(int64_t line, int32_t status);

/* Whether the text has a header with all the names that the schema requires, among any others. */
bool sxl_has_required_names(const char *text, const struct sxl_schema *schema);

/* Finds and reads the header. An error names the line at fault. */
int32_t sxl_rows_open(const char *text, const struct sxl_schema *schema, struct sxl_rows *rows);

/* Passes over comments and empty rows. Gives false at the end of the text. */
bool sxl_rows_next(struct sxl_rows *rows, struct sxl_substring *row);

/* Gives a cell for each of the columns. */
int32_t sxl_rows_split(const struct sxl_rows *rows, struct sxl_substring row,
                       struct sxl_substring *cells);

#endif
