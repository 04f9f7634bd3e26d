#include "base/table.h"

#include "base/arithmetic.h"
#include "base/locks.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "base/near_names.h"
#include "base/object.h"

#include <string.h>

struct column {
  char *name;
  int32_t type;
  struct sxl_shape shape;
  int64_t count;
  void *values; /* Of a deferred column: NULL until it is read, and guarded by the table's lock. */
  struct sxl_deferral deferral;
  int64_t first, together; /* The columns that are filled with this one. */
};

struct sxl_table {
  struct sxl_object object;
  struct column *columns;
  int64_t count, capacity;
  sxl_table *original;
  sxl_column_advice *advice;
  pthread_mutex_t mutex;
};

static void free_values(const struct column *column, void *values) {
  for (int64_t row = 0; values != NULL && column->type == SXL_TEXT && row < column->count; ++row) {
    free(((char **)values)[row]);
  }
  free(values);
}

static void finalize(struct sxl_object *object) {
  sxl_table *table = (sxl_table *)object;
  for (int64_t i = 0; i < table->count; ++i) {
    const struct column *column = &table->columns[i];
    struct sxl_object *source = column->deferral.source;
    sxl_object_release(source, source != NULL ? source->class : NULL);
    free_values(column, column->values);
    free(column->name);
  }
  free(table->columns);
  sxl_table_release(table->original);
  pthread_mutex_destroy(&table->mutex);
}

static const struct sxl_class table_class = {"sxl_table", finalize};

bool sxl_table_is_unshared(const sxl_table *table) {
  return atomic_load(&table->object.references) == 1;
}

static int32_t add_column(struct sxl_table_builder *builder, const char *name,
                          struct column column) {
  if (builder->table == NULL) {
    builder->table = sxl_object_create(&table_class, sizeof(sxl_table));
    if (builder->table == NULL) {
      return SXL_ERROR_MEMORY;
    }
    pthread_mutex_init(&builder->table->mutex, NULL);
  }
  sxl_table *table = builder->table;
  SXL_RESERVE(table->columns, table->capacity, table->count + 1);
  column.count = 1;
  for (int axis = 0; axis < column.shape.rank; ++axis) {
    SXL_CHECK(!__builtin_mul_overflow(column.count, column.shape.extents[axis], &column.count),
              SXL_ERROR_MEMORY, "out of memory: the column '%s' is too large", name);
  }
  struct sxl_object *source = column.deferral.source;
  column.values = source == NULL ? sxl_allocate(column.count, sizeof(double)) : NULL;
  column.name = column.values != NULL || source != NULL ? sxl_duplicate(name) : NULL;
  if (column.name == NULL) {
    free(column.values);
    return SXL_ERROR_MEMORY;
  }
  sxl_object_retain(source, source != NULL ? source->class : NULL);
  table->columns[table->count++] = column;
  return SXL_OK;
}

static void *add(struct sxl_table_builder *builder, const char *name, int32_t type,
                 struct sxl_shape shape) {
  if (builder->status == SXL_OK) {
    builder->status = add_column(builder, name, (struct column){.type = type, .shape = shape});
  }
  return builder->status == SXL_OK ? builder->table->columns[builder->table->count - 1].values
                                   : NULL;
}

double *sxl_table_add_reals(struct sxl_table_builder *builder, const char *name,
                            struct sxl_shape shape) {
  return add(builder, name, SXL_REAL, shape);
}

int64_t *sxl_table_add_integers(struct sxl_table_builder *builder, const char *name,
                                struct sxl_shape shape) {
  return add(builder, name, SXL_INTEGER, shape);
}

void sxl_table_add_real(struct sxl_table_builder *builder, const char *name, double value) {
  double *cell = sxl_table_add_reals(builder, name, SXL_SINGLE);
  if (cell != NULL) {
    *cell = value;
  }
}

void sxl_table_add_integer(struct sxl_table_builder *builder, const char *name, int64_t value) {
  int64_t *cell = sxl_table_add_integers(builder, name, SXL_SINGLE);
  if (cell != NULL) {
    *cell = value;
  }
}

int64_t sxl_table_add_texts(struct sxl_table_builder *builder, const char *name, int64_t rows) {
  return add(builder, name, SXL_TEXT, SXL_SHAPE(rows)) != NULL ? builder->table->count - 1 : 0;
}

void sxl_table_set_text(struct sxl_table_builder *builder, int64_t column, int64_t row,
                        const char *text) {
  if (builder->status == SXL_OK) {
    char **texts = builder->table->columns[column].values;
    texts[row] = sxl_duplicate(text);
    builder->status = texts[row] != NULL ? SXL_OK : SXL_ERROR_MEMORY;
  }
}

void sxl_table_defer(struct sxl_table_builder *builder, struct sxl_deferral deferral,
                     const struct sxl_heading *headings, int count) {
  const int64_t first = builder->table != NULL ? builder->table->count : 0;
  for (int i = 0; builder->status == SXL_OK && i < count; ++i) {
    builder->status = add_column(builder, headings[i].name,
                                 (struct column){.type = headings[i].type,
                                                 .shape = headings[i].shape,
                                                 .deferral = deferral,
                                                 .first = first,
                                                 .together = count});
  }
}

/* After a failure the columns stay deferred. */
static int32_t fill_together(struct column *columns) {
  void *values[SXL_MOST_DEFERRED] = {0};
  int32_t status = SXL_OK;
  for (int64_t i = 0; status == SXL_OK && i < columns->together; ++i) {
    values[i] = sxl_allocate(columns[i].count, sizeof(double));
    status = values[i] != NULL ? SXL_OK : SXL_ERROR_MEMORY;
  }
  if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    status = columns->deferral.fill(columns->deferral.source, columns->deferral.key, values);
    sxl_arithmetic_leave(&callers);
  }
  for (int64_t i = 0; i < columns->together; ++i) {
    if (status == SXL_OK) {
      columns[i].values = values[i];
    } else {
      free_values(&columns[i], values[i]);
    }
  }
  return status;
}

static int32_t fill_if_deferred(const sxl_table *table, const struct column *column) {
  if (column->deferral.source == NULL) {
    return SXL_OK;
  }
  sxl_lock(&table->mutex);
  const int32_t status =
      column->values == NULL ? fill_together(&table->columns[column->first]) : SXL_OK;
  sxl_unlock(&table->mutex);
  return status;
}

void sxl_table_set_original(struct sxl_table_builder *builder, sxl_table *original) {
  if (builder->status == SXL_OK) {
    builder->table->original = sxl_object_retain(original, &table_class);
  }
}

void sxl_table_set_advice(struct sxl_table_builder *builder, sxl_column_advice *advice) {
  if (builder->status == SXL_OK) {
    builder->table->advice = advice;
  }
}

const sxl_table *sxl_table_original(const sxl_table *table) {
  const bool presents = sxl_object_is(table, &table_class) && table->original != NULL;
  return presents ? table->original : table;
}

int32_t sxl_table_finish(struct sxl_table_builder *builder, sxl_table **table) {
  if (builder->status == SXL_OK) {
    *table = builder->table;
  } else {
    sxl_table_release(builder->table);
  }
  builder->table = NULL;
  return builder->status;
}

SXL_EXPORT void sxl_table_retain(sxl_table *table) {
  sxl_object_retain(table, &table_class);
}

SXL_EXPORT void sxl_table_release(sxl_table *table) {
  sxl_object_release(table, &table_class);
}

SXL_EXPORT int32_t sxl_table_count(const sxl_table *table, int64_t *count) {
  SXL_CHECK_HANDLE(table, table_class);
  SXL_CHECK_POINTER(count);
  *count = table->count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_identify(const sxl_table *table, int64_t column, const char **name,
                                      int32_t *type, int32_t *rank, const int64_t **shape) {
  SXL_CHECK_HANDLE(table, table_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(type);
  SXL_CHECK_POINTER(rank);
  SXL_CHECK_POINTER(shape);
  SXL_CHECK(column >= 0 && column < table->count, SXL_ERROR_ARGUMENT,
            "column %" PRId64 " is outside the table's %" PRId64 " columns", column, table->count);
  const struct column *found = &table->columns[column];
  *name = found->name;
  *type = found->type;
  *rank = found->shape.rank;
  *shape = found->shape.extents;
  return SXL_OK;
}

int32_t sxl_table_heading(const sxl_table *table, int64_t column, struct sxl_heading *heading) {
  const int64_t *extents = NULL;
  SXL_TRY(sxl_table_identify(table, column, &heading->name, &heading->type, &heading->shape.rank,
                             &extents));
  heading->shape = table->columns[column].shape;
  return SXL_OK;
}

static void explain_missing_column(const sxl_table *table, const char *name) {
  enum { MOST_LISTED = 30 };
  sxl_column_advice *advise = sxl_table_original(table)->advice;
  const char *advice = advise != NULL ? advise(table, name) : NULL;
  if (advice != NULL) {
    sxl_error_set("there is no column '%s': %s", name, advice);
  } else if (table->count <= MOST_LISTED) {
    sxl_error_set("there is no column '%s'; the table has ", name);
    sxl_error_append_names(SXL_NAMES_OF(table->columns, table->count));
  } else {
    struct sxl_near_names near = sxl_near_names_of(name);
    for (int64_t i = 0; i < table->count; ++i) {
      sxl_consider_name(&near, table->columns[i].name);
    }
    sxl_error_set("there is no column '%s' among the table's %" PRId64, name, table->count);
    sxl_suggest_names(&near, "");
  }
}

static int32_t find_column(const sxl_table *table, const char *name, int32_t type,
                           const struct column **column) {
  static const char *const type_names[] = {
      [SXL_REAL] = "reals", [SXL_INTEGER] = "integers", [SXL_TEXT] = "text"};
  const struct sxl_name_list names = SXL_NAMES_OF(table->columns, table->count);
  const int64_t index = sxl_index_of(names, name);
  if (index == table->count) {
    explain_missing_column(table, name);
    return SXL_ERROR_NOT_FOUND;
  }
  *column = &table->columns[index];
  SXL_CHECK((*column)->type == type, SXL_ERROR_ARGUMENT, "the column '%s' holds %s, not %s", name,
            type_names[(*column)->type], type_names[type]);
  return fill_if_deferred(table, *column);
}

SXL_EXPORT int32_t sxl_table_get_reals(const sxl_table *table, const char *name,
                                       const double **values, int64_t *count) {
  SXL_CHECK_HANDLE(table, table_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(values);
  SXL_CHECK_POINTER(count);
  const struct column *column = NULL;
  SXL_TRY(find_column(table, name, SXL_REAL, &column));
  *values = column->values;
  *count = column->count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_get_integers(const sxl_table *table, const char *name,
                                          const int64_t **values, int64_t *count) {
  SXL_CHECK_HANDLE(table, table_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(values);
  SXL_CHECK_POINTER(count);
  const struct column *column = NULL;
  SXL_TRY(find_column(table, name, SXL_INTEGER, &column));
  *values = column->values;
  *count = column->count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_get_text(const sxl_table *table, const char *name, int64_t index,
                                      const char **text) {
  SXL_CHECK_HANDLE(table, table_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(text);
  const struct column *column = NULL;
  SXL_TRY(find_column(table, name, SXL_TEXT, &column));
  SXL_CHECK(index >= 0 && index < column->count, SXL_ERROR_ARGUMENT,
            "row %" PRId64 " is outside the %" PRId64 " rows of '%s'", index, column->count, name);
  const char *found = ((char **)column->values)[index];
  *text = found != NULL ? found : "";
  return SXL_OK;
}

bool sxl_table_has(const sxl_table *table, const char *name) {
  return sxl_index_of(SXL_NAMES_OF(table->columns, table->count), name) < table->count;
}
