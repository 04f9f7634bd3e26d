#include "support/fixtures.h"

#include <string.h>

const double *reals_in(const sxl_table *table, const char *column) {
  const double *values = NULL;
  int64_t count = 0;
  OK(sxl_table_get_reals(table, column, &values, &count));
  return values;
}

const int64_t *integers_in(const sxl_table *table, const char *column) {
  const int64_t *values = NULL;
  int64_t count = 0;
  OK(sxl_table_get_integers(table, column, &values, &count));
  return values;
}

const char *text_in(const sxl_table *table, const char *column, int64_t row) {
  const char *text = NULL;
  OK(sxl_table_get_text(table, column, row, &text));
  return text;
}

int64_t extent_of(const sxl_table *table, const char *column, int axis) {
  int64_t count = 0;
  OK(sxl_table_count(table, &count));
  for (int64_t i = 0; i < count; ++i) {
    const char *name = NULL;
    int32_t type = 0;
    int32_t rank = 0;
    const int64_t *shape = NULL;
    OK(sxl_table_identify(table, i, &name, &type, &rank, &shape));
    if (strcmp(name, column) == 0 && axis < rank) {
      return shape[axis];
    }
  }
  FAIL("the table has no column %s with an axis %d", column, axis);
}

int64_t row_of(const sxl_table *table, const char *column, const char *text) {
  const int64_t rows = extent_of(table, column, 0);
  for (int64_t row = 0; row < rows; ++row) {
    if (strcmp(text_in(table, column, row), text) == 0) {
      return row;
    }
  }
  return -1;
}

sxl_table *optics_with(sxl_elements *line, const char *option, double value) {
  sxl_optics *optics = NULL;
  sxl_table *twiss = NULL;
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_set_option(optics, option, value));
  const int32_t status = sxl_optics_compute(optics, &twiss);
  sxl_optics_release(optics);
  OK(status);
  return KEEP(twiss);
}
