/* Building an sxl_table. */
#ifndef SXL_BASE_TABLE_H
#define SXL_BASE_TABLE_H

#include "base/error.h"

#include <stdbool.h>

/* Starts zeroed. After a failure, every call does nothing and gives NULL, so that one check of
 * `status`, before the columns are filled, is enough. */
struct sxl_table_builder {
  sxl_table *table;
  int32_t status;
};

enum { SXL_MAX_RANK = 3 };

struct sxl_shape {
  int32_t rank;
  int64_t extents[SXL_MAX_RANK];
};

#define SXL_SINGLE ((struct sxl_shape){0, {0}})
#define SXL_SHAPE(...) \
  ((struct sxl_shape){(int32_t)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})

/* Add a zeroed column and return its values. */
double *sxl_table_add_reals(struct sxl_table_builder *builder, const char *name,
                            struct sxl_shape shape);
int64_t *sxl_table_add_integers(struct sxl_table_builder *builder, const char *name,
                                struct sxl_shape shape);

/* Add a single value. */
void sxl_table_add_real(struct sxl_table_builder *builder, const char *name, double value);
void sxl_table_add_integer(struct sxl_table_builder *builder, const char *name, int64_t value);

/* Adds a column of `rows` empty texts, and returns its number. */
int64_t sxl_table_add_texts(struct sxl_table_builder *builder, const char *name, int64_t rows);
void sxl_table_set_text(struct sxl_table_builder *builder, int64_t column, int64_t row,
                        const char *text);

struct sxl_heading {
  const char *name;
  int32_t type;
  struct sxl_shape shape;
};

int32_t sxl_table_heading(const sxl_table *table, int64_t column, struct sxl_heading *heading);

/* How to compute columns when one of them is first read. `fill` gets the zeroed values of each, and
 * stores a text as a new string. It runs in the default arithmetic, on any thread, under the
 * table's lock: so it must not read that table's other deferred columns, nor call users' code. */
struct sxl_deferral {
  void *source; /* A counted object, which the table retains. */
  int32_t (*fill)(const void *source, int64_t key, void *const *values);
  int64_t key;
};

enum { SXL_MOST_DEFERRED = 16 }; /* Columns that are filled together. */

void sxl_table_defer(struct sxl_table_builder *builder, struct sxl_deferral deferral,
                     const struct sxl_heading *headings, int count);

bool sxl_table_has(const sxl_table *table, const char *name);

/* Says how to get a column that a table lacks, or gives NULL. */
typedef const char *sxl_column_advice(const sxl_table *table, const char *name);

void sxl_table_set_advice(struct sxl_table_builder *builder, sxl_column_advice *advice);

/* Whether the caller holds the only reference, so that it may change the values unseen. */
bool sxl_table_is_unshared(const sxl_table *table);

/* Marks the table as another presentation of `original`, which it retains. */
void sxl_table_set_original(struct sxl_table_builder *builder, sxl_table *original);

/* The table that this one presents, or else itself. A pointer that is no table is returned as it
 * is. */
const sxl_table *sxl_table_original(const sxl_table *table);

/* Gives the table to the caller, or releases it and returns the failure. */
int32_t sxl_table_finish(struct sxl_table_builder *builder, sxl_table **table);

#endif
