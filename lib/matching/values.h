/* A list of values of some lines' optics, which can be read and differentiated. */
#ifndef SXL_MATCHING_VALUES_H
#define SXL_MATCHING_VALUES_H

#include "base/table.h"
#include "base/text.h"
#include "lattice/variables.h"
#include "matching/kinds.h"
#include "matching/notation.h"
#include "matching/places.h"

/* The table of one kind for one line. */
struct sxl_value_table {
  const struct sxl_named_line *line;
  const struct sxl_value_kind *kind;
  bool is_used;
  const char **asked; /* The columns, each borrowed from a name. */
  int64_t asked_count, asked_capacity;
  sxl_table *table;
  sxl_table *named; /* The table that holds `rows`. */
  struct sxl_row_names rows;
};

struct sxl_observable {
  struct sxl_value_table *table;
  const char *column; /* Borrowed from its name. */
  int64_t row;        /* SXL_NONE for a single value. */
  int64_t from;       /* The row at which a phase advance starts, or else SXL_NONE. */
  bool is_entry;      /* `row` counts the entries of a matrix. */
};

/* It starts zeroed. */
struct sxl_values {
  struct sxl_value_table *tables;
  int64_t table_count;
  struct sxl_observable *items;
  int64_t count, capacity;
};

int32_t sxl_values_open(struct sxl_values *values, struct sxl_lines lines);
void sxl_values_free(struct sxl_values *values);

/* Appends all that a name stands for in one line. The first use of a table computes it. */
int32_t sxl_values_add(struct sxl_values *values, int64_t line, struct sxl_value_name name);

/* Computes the tables again, after a change of the lines. */
int32_t sxl_values_compute(struct sxl_values *values);

/* A value that is not finite is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_values_read(const struct sxl_values *values, double *numbers);

/* Fills jacobian[value * variables->count + variable], where the tables were last computed. */
int32_t sxl_values_differentiate(const struct sxl_values *values,
                                 const struct sxl_variables *variables, double *jacobian);

/* Appends the value's name, in the notation. */
void sxl_append_value_name(struct sxl_text *text, const struct sxl_observable *value);

/* Adds a text column of all their names. */
void sxl_add_value_names(struct sxl_table_builder *table, const char *column,
                         const struct sxl_values *values);

#endif
