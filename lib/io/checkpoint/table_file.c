/* A whole table as a file of sections, with every bit of every column. */
#include "base/memory.h"
#include "base/table.h"
#include "io/checkpoint/container.h"

#include <string.h>

#define KIND_OF_FILE "table"

static int32_t put_texts(struct sxl_container *file, const sxl_table *table, const char *name,
                         int64_t rows) {
  struct sxl_text texts = {0};
  for (int64_t row = 0; row < rows; ++row) {
    const char *text = "";
    (void)sxl_table_get_text(table, name, row, &text);
    sxl_text_append_bytes(&texts, text, strlen(text) + 1);
  }
  const int32_t status =
      texts.status == SXL_OK ? sxl_container_text(file, "values", &texts) : texts.status;
  free(texts.data);
  return status;
}

static int32_t put_column(struct sxl_container *file, const sxl_table *table, int64_t column) {
  const char *name = NULL;
  int32_t type = 0;
  int32_t rank = 0;
  const int64_t *shape = NULL;
  SXL_TRY(sxl_table_identify(table, column, &name, &type, &rank, &shape));
  sxl_container_put_string(file, "name", name);
  sxl_container_integers(file, "type", &(int64_t){type}, 1);
  sxl_container_integers(file, "shape", (int64_t *)shape, rank);
  if (type == SXL_TEXT) {
    return put_texts(file, table, name, shape[0]);
  }
  const double *reals = NULL;
  const int64_t *integers = NULL;
  int64_t count = 0;
  SXL_TRY(type == SXL_REAL ? sxl_table_get_reals(table, name, &reals, &count)
                           : sxl_table_get_integers(table, name, &integers, &count));
  return sxl_container_words(file, "values", type,
                             type == SXL_REAL ? (void *)reals : (void *)integers, count,
                             sizeof *reals);
}

static int32_t put_columns(struct sxl_container *file, const sxl_table *table) {
  int64_t count = 0;
  SXL_TRY(sxl_table_count(table, &count));
  sxl_container_integers(file, "columns", &count, 1);
  for (int64_t column = 0; column < count; ++column) {
    sxl_container_enter(file, "column", column);
    SXL_TRY(put_column(file, table, column));
    sxl_container_leave(file);
  }
  return sxl_container_status(file);
}

static int32_t put_table(struct sxl_container *file, void *table) {
  SXL_TRY(put_columns(file, table));
  if (sxl_table_original(table) == table) {
    return SXL_OK;
  }
  sxl_container_enter(file, "original", -1);
  SXL_TRY(put_columns(file, sxl_table_original(table)));
  sxl_container_leave(file);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_save(const sxl_table *table, const char *path) {
  SXL_TRY(sxl_table_count(table, &(int64_t){0}));
  SXL_CHECK_POINTER(path);
  return sxl_container_write(path, KIND_OF_FILE, put_table, (void *)table);
}

static int32_t take_texts(struct sxl_container *file, struct sxl_table_builder *builder,
                          const char *name, int64_t rows) {
  struct sxl_text texts = {0};
  int32_t status = sxl_container_text(file, "values", &texts);
  const int64_t column = status == SXL_OK ? sxl_table_add_texts(builder, name, rows) : 0;
  int64_t taken = 0;
  for (int64_t row = 0; status == SXL_OK && row < rows; ++row) {
    sxl_table_set_text(builder, column, row, texts.data + taken);
    taken += (int64_t)strlen(texts.data + taken) + 1;
    if (taken > texts.length) {
      status = SXL_FAIL(SXL_ERROR_FORMAT, "the column '%s' has too few texts", name);
    }
  }
  free(texts.data);
  return status == SXL_OK ? builder->status : status;
}

static int32_t take_shape(struct sxl_container *file, int64_t type, struct sxl_shape *shape) {
  int64_t rank = 0;
  int64_t stored = 0;
  sxl_container_count(file, "shape", &rank);
  SXL_TRY(sxl_container_count(file, "values", &stored));
  SXL_CHECK(type == SXL_TEXT ? rank == 1 : rank <= SXL_MAX_RANK, SXL_ERROR_FORMAT,
            "a column has the rank %" PRId64, rank);
  shape->rank = (int32_t)rank;
  SXL_TRY(sxl_container_tallies(file, "shape", shape->extents, rank));
  double count = 1.0;
  double bound = 1.0; /* An extent of 0 must not hide others whose product overflows. */
  for (int axis = 0; axis < rank; ++axis) {
    count *= (double)shape->extents[axis];
    bound *= (double)shape->extents[axis] + 1.0;
  }
  SXL_CHECK(bound < 0x1p53 &&
                (type == SXL_TEXT ? count <= (double)stored : count == (double)stored),
            SXL_ERROR_FORMAT, "a column's shape does not fit its %" PRId64 " values", stored);
  return SXL_OK;
}

static int32_t take_column(struct sxl_container *file, struct sxl_table_builder *builder,
                           struct sxl_text *name) {
  int64_t type = 0;
  int64_t count = 0;
  struct sxl_shape shape = {0};
  sxl_container_text(file, "name", name);
  SXL_TRY(sxl_container_integer(file, "type", &type, SXL_REAL, SXL_TEXT));
  SXL_TRY(take_shape(file, type, &shape));
  if (type == SXL_TEXT) {
    return take_texts(file, builder, sxl_text_string(name), shape.extents[0]);
  }
  void *values = type == SXL_REAL
                     ? (void *)sxl_table_add_reals(builder, sxl_text_string(name), shape)
                     : (void *)sxl_table_add_integers(builder, sxl_text_string(name), shape);
  SXL_TRY(builder->status);
  SXL_TRY(sxl_container_count(file, "values", &count));
  return sxl_container_words(file, "values", (int32_t)type, values, count, sizeof(double));
}

static int32_t take_columns(struct sxl_container *file, struct sxl_table_builder *builder) {
  int64_t count = 0;
  int32_t status = sxl_container_integer(file, "columns", &count, 1, INT32_MAX);
  for (int64_t column = 0; status == SXL_OK && column < count; ++column) {
    struct sxl_text name = {0};
    sxl_container_enter(file, "column", column);
    status = take_column(file, builder, &name);
    sxl_container_leave(file);
    free(name.data);
  }
  return builder->status = status;
}

static int32_t take_table(struct sxl_container *file, void *builder) {
  SXL_TRY(take_columns(file, builder));
  if (!sxl_container_has(file, "original")) {
    return sxl_container_status(file);
  }
  struct sxl_table_builder inner = {0};
  sxl_table *original = NULL;
  sxl_container_enter(file, "original", -1);
  (void)take_columns(file, &inner);
  sxl_container_leave(file);
  SXL_TRY(sxl_table_finish(&inner, &original));
  sxl_table_set_original(builder, original);
  sxl_table_release(original);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_table_load(const char *path, sxl_table **table) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(table);
  struct sxl_table_builder builder = {0};
  const int32_t status = sxl_container_read(path, KIND_OF_FILE, take_table, &builder);
  builder.status = status;
  return sxl_table_finish(&builder, table);
}
