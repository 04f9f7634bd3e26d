/* A table in text of reals under names that the caller chooses, such as one of point charges. */
#include "base/table.h"
#include "io/tables/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TABLE_BYTES (INT64_C(1) << 27)

enum { LONGEST_NAME = 63 };

struct loading {
  int count;
  struct column {
    const char *name;
    char spelling[LONGEST_NAME + 1];
    double *values;
  } columns[SXL_MOST_COLUMNS];
  struct sxl_table_builder table;
};

/* Takes a name off the front of a list. `*list` becomes NULL after the last. */
static int32_t take_name(const char **list, char *name) {
  const size_t length = strspn(*list, "abcdefghijklmnopqrstuvwxyz0123456789_");
  const char end = (*list)[length];
  SXL_CHECK(length > 0 && length <= LONGEST_NAME && (end == ',' || end == '\0'), SXL_ERROR_ARGUMENT,
            "a column's name is 1 to %d small letters, digits or underscores, unlike '%.*s'",
            LONGEST_NAME, (int)strcspn(*list, ","), *list);
  memcpy(name, *list, length);
  name[length] = '\0';
  *list = end == ',' ? *list + length + 1 : NULL;
  return SXL_OK;
}

static struct sxl_name_list names_of(const struct loading *loading) {
  return SXL_NAMES_OF(loading->columns, loading->count);
}

static int32_t add_columns(const char *list, struct loading *loading) {
  while (list != NULL) {
    SXL_CHECK(loading->count < SXL_MOST_COLUMNS, SXL_ERROR_ARGUMENT,
              "there are more than %d columns", SXL_MOST_COLUMNS);
    struct column *column = &loading->columns[loading->count];
    SXL_TRY(take_name(&list, column->spelling));
    column->name = column->spelling;
    SXL_CHECK(sxl_index_of(names_of(loading), column->name) == loading->count, SXL_ERROR_ARGUMENT,
              "the column '%s' is asked for twice", column->name);
    ++loading->count;
  }
  return SXL_OK;
}

static int32_t find_required(const char *optional, struct sxl_schema *schema) {
  schema->required = UINT64_MAX >> (SXL_MOST_COLUMNS - schema->names.count);
  for (const char *list = *optional != '\0' ? optional : NULL; list != NULL;) {
    char name[LONGEST_NAME + 1];
    SXL_TRY(take_name(&list, name));
    const int64_t index = sxl_index_of(schema->names, name);
    if (index == schema->names.count && strcmp(name, "header") == 0) {
      schema->may_lack_header = true;
      continue;
    }
    SXL_CHECK_LISTING(index < schema->names.count, schema->names, SXL_ERROR_ARGUMENT,
                      "'%s' is optional, but is none of the columns ", name);
    schema->required &= ~(UINT64_C(1) << index);
  }
  return SXL_OK;
}

static int32_t create_columns(void *context, int64_t rows) {
  struct loading *loading = context;
  for (int i = 0; i < loading->count; ++i) {
    struct column *column = &loading->columns[i];
    column->values = sxl_table_add_reals(&loading->table, column->name, SXL_SHAPE(rows));
  }
  return loading->table.status;
}

static int32_t store_row(void *context, const struct sxl_row *row) {
  const struct loading *loading = context;
  for (int i = 0; i < row->rows->column_count; ++i) {
    const struct column *column = &loading->columns[row->rows->columns[i].name];
    SXL_CHECK(isfinite(row->numerals[i].real), SXL_ERROR_FORMAT, "%s is not finite", column->name);
    column->values[row->index] = row->numerals[i].real;
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_load_csv(const char *path, const char *columns, const char *optional,
                                      sxl_table **table) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(columns);
  SXL_CHECK_POINTER(optional);
  SXL_CHECK_POINTER(table);
  struct loading loading = {0};
  SXL_TRY(add_columns(columns, &loading));
  struct sxl_table_reader reader = {.schema.names = names_of(&loading),
                                    .most_bytes = MOST_TABLE_BYTES,
                                    .allocate = create_columns,
                                    .store = store_row};
  SXL_TRY(find_required(optional, &reader.schema));
  struct sxl_text rule = {0};
  sxl_text_append(&rule, "the header must be %s", columns);
  if (*optional != '\0') {
    sxl_text_append(&rule, "; %s %s optional", optional, strchr(optional, ',') ? "are" : "is");
  }
  reader.schema.header_rule = rule.data;
  const int32_t status =
      rule.status == SXL_OK ? sxl_read_table(path, &reader, &loading) : rule.status;
  free(rule.data);
  loading.table.status = status;
  return sxl_table_finish(&loading.table, table);
}
