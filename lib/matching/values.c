#include "matching/values.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "kernels/interface/stream.h"

#include <math.h>
#include <string.h>

enum { MAX_TERMS = 4, MATRIX_SIZE = 6 };

/* A value is the sum of these entries of its column, with alternating signs. */
struct terms {
  int count;
  int64_t rows[MAX_TERMS];
};

static struct terms terms_of(const struct sxl_observable *value) {
  /* A phase advance across the end of the ring gains a whole turn. */
  const int count = value->from == SXL_NONE ? 1 : value->from <= value->row ? 2 : MAX_TERMS;
  return (struct terms){count, {value->row, value->from, value->table->rows.count - 1, 0}};
}

static double sign_of_term(int term) {
  return term % 2 == 0 ? 1.0 : -1.0;
}

int32_t sxl_values_open(struct sxl_values *values, struct sxl_lines lines) {
  SXL_NEW(values->tables, lines.count * SXL_VALUE_KINDS);
  values->table_count = lines.count * SXL_VALUE_KINDS;
  for (int64_t i = 0; i < values->table_count; ++i) {
    values->tables[i].line = &lines.items[i / SXL_VALUE_KINDS];
    values->tables[i].kind = &sxl_value_kinds[i % SXL_VALUE_KINDS];
  }
  return SXL_OK;
}

void sxl_values_free(struct sxl_values *values) {
  for (int64_t i = 0; i < values->table_count; ++i) {
    sxl_table_release(values->tables[i].table);
    sxl_table_release(values->tables[i].named);
    free(values->tables[i].rows.names);
    free(values->tables[i].asked);
  }
  free(values->tables);
  free(values->items);
}

static int32_t compute(struct sxl_value_table *table) {
  sxl_table_release(table->table);
  table->table = NULL;
  table->is_used = true;
  const struct sxl_name_array asked = {table->asked_count, table->asked};
  const int32_t status = table->kind->compute(table->line->optics, asked, &table->table);
  if (status != SXL_OK && *table->line->name != '\0') {
    sxl_error_prefix("the line %s: ", table->line->name);
  }
  return status;
}

int32_t sxl_values_compute(struct sxl_values *values) {
  for (int64_t i = 0; i < values->table_count; ++i) {
    SXL_TRY(values->tables[i].is_used ? compute(&values->tables[i]) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t read_row_names(struct sxl_value_table *table, int64_t count) {
  sxl_table_retain(table->table);
  table->named = table->table;
  SXL_NEW(table->rows.names, count);
  for (int64_t row = 0; row < count; ++row) {
    SXL_TRY(sxl_table_get_text(table->named, "name", row, &table->rows.names[row]));
  }
  table->rows.count = count;
  return SXL_OK;
}

/* Checks that the column is a single value or has one for each row, as its name takes it to. */
static int32_t check_column(const sxl_table *table, struct sxl_value_name name, int64_t *count) {
  const double *numbers = NULL;
  SXL_TRY(sxl_table_get_reals(table, name.column, &numbers, count));
  const char *found = "";
  int32_t type = 0;
  int32_t rank = 0;
  const int64_t *shape = NULL;
  for (int64_t column = 0; strcmp(found, name.column) != 0; ++column) {
    SXL_TRY(sxl_table_identify(table, column, &found, &type, &rank, &shape));
  }
  const bool is_matrix = rank == 2 && shape[0] == MATRIX_SIZE && shape[1] == MATRIX_SIZE;
  SXL_CHECK(is_matrix == name.is_entry, SXL_ERROR_ARGUMENT,
            is_matrix ? "%s needs two indices, such as [0,1]" : "%s takes no indices", found);
  rank = is_matrix ? 0 : rank;
  SXL_CHECK(rank <= 1, SXL_ERROR_UNSUPPORTED, "%s has several numbers at each place", found);
  SXL_CHECK(rank == 1 || name.place == NULL, SXL_ERROR_ARGUMENT,
            "%s belongs to the whole line, and takes no @", found);
  SXL_CHECK(rank == 0 || name.place != NULL, SXL_ERROR_ARGUMENT,
            "%s needs a place: %s@NAME, %s@#e for the end, or %s@FIRST/LAST for a range", found,
            found, found, found);
  return SXL_OK;
}

static bool is_phase(const char *column) {
  static const char *const phases[] = {"mux", "muy", "muzeta", "dmux", "dmuy"};
  return sxl_index_of(SXL_STRINGS(phases, SXL_COUNT_OF(phases)), column) < SXL_COUNT_OF(phases);
}

static int32_t append(struct sxl_values *values, struct sxl_observable value) {
  SXL_RESERVE(values->items, values->capacity, values->count + 1);
  values->items[values->count++] = value;
  return SXL_OK;
}

static int32_t add_rows(struct sxl_values *values, struct sxl_value_table *table,
                        struct sxl_value_name name, struct sxl_row_list *rows) {
  SXL_TRY(sxl_find_rows(table->rows, name.place, rows));
  const int64_t first = rows->items[0];
  const int64_t last = rows->items[rows->count - 1];
  /* Only periodic optics have a synchrotron tune, and only a ring has a normal form. */
  const bool is_ring =
      sxl_table_has(table->table, "qs") || table->kind != &sxl_value_kinds[KIND_OPTICS];
  SXL_CHECK(first <= last || is_ring, SXL_ERROR_ARGUMENT, "%s comes after %s, and the line is open",
            table->rows.names[first], table->rows.names[last]);
  if (rows->is_range && is_phase(name.column)) {
    return append(values, (struct sxl_observable){table, name.column, last, first, false});
  }
  for (int64_t i = 0; i < rows->count; ++i) {
    SXL_TRY(append(values,
                   (struct sxl_observable){table, name.column, rows->items[i], SXL_NONE, false}));
  }
  return SXL_OK;
}

static int32_t ask_for(struct sxl_value_table *table, const char *column) {
  if (sxl_index_of(SXL_STRINGS(table->asked, table->asked_count), column) == table->asked_count) {
    SXL_RESERVE(table->asked, table->asked_capacity, table->asked_count + 1);
    table->asked[table->asked_count++] = column;
  }
  const bool is_whole = table->kind == &sxl_value_kinds[KIND_OPTICS];
  return table->is_used && (is_whole || sxl_table_has(table->table, column)) ? SXL_OK
                                                                             : compute(table);
}

int32_t sxl_values_add(struct sxl_values *values, int64_t line, struct sxl_value_name name) {
  struct sxl_value_table *table = &values->tables[line * SXL_VALUE_KINDS];
  while (!table->kind->has(name.column, name.place != NULL)) {
    ++table;
  }
  SXL_TRY(ask_for(table, name.column));
  int64_t count = 0;
  SXL_TRY(check_column(table->table, name, &count));
  if (name.place == NULL) {
    const int64_t entry =
        name.is_entry ? MATRIX_SIZE * name.indices[0] + name.indices[1] : SXL_NONE;
    return append(values,
                  (struct sxl_observable){table, name.column, entry, SXL_NONE, name.is_entry});
  }
  SXL_TRY(table->named != NULL ? SXL_OK : read_row_names(table, count));
  struct sxl_row_list rows = {0};
  SXL_NEW(rows.items, count);
  const int32_t status = add_rows(values, table, name, &rows);
  free(rows.items);
  return status;
}

void sxl_append_value_name(struct sxl_text *text, const struct sxl_observable *value) {
  const char *line = value->table->line->name;
  const char **names = value->table->rows.names;
  sxl_text_append(text, "%s%s%s", line, *line != '\0' ? ":" : "", value->column);
  if (value->is_entry) {
    sxl_text_append(text, "[%" PRId64 ",%" PRId64 "]", value->row / MATRIX_SIZE,
                    value->row % MATRIX_SIZE);
  } else if (value->from != SXL_NONE) {
    sxl_text_append(text, "@%s/%s", names[value->from], names[value->row]);
  } else if (value->row != SXL_NONE) {
    sxl_text_append(text, "@%s", names[value->row]);
  }
}

void sxl_add_value_names(struct sxl_table_builder *table, const char *column,
                         const struct sxl_values *values) {
  const int64_t names = sxl_table_add_texts(table, column, values->count);
  struct sxl_text name = {0};
  for (int64_t i = 0; table->status == SXL_OK && i < values->count; ++i) {
    name.length = 0;
    sxl_append_value_name(&name, &values->items[i]);
    table->status = name.status;
    sxl_table_set_text(table, names, i, name.data);
  }
  free(name.data);
}

static int32_t refuse_number(const struct sxl_observable *value, const char *what) {
  struct sxl_text name = {0};
  sxl_append_value_name(&name, value);
  return SXL_FAIL_WITH(&name, SXL_ERROR_NO_SOLUTION, "there is no finite %s of ", what);
}

int32_t sxl_values_read(const struct sxl_values *values, double *numbers) {
  for (int64_t i = 0; i < values->count; ++i) {
    const struct sxl_observable *value = &values->items[i];
    const double *column = NULL;
    int64_t count = 0;
    SXL_TRY(sxl_table_get_reals(value->table->table, value->column, &column, &count));
    SXL_CHECK(value->row == SXL_NONE || value->is_entry || count == value->table->rows.count,
              SXL_ERROR_BUSY, "the line was edited during the match");
    const struct terms terms = terms_of(value);
    numbers[i] = 0.0;
    for (int term = 0; term < terms.count; ++term) {
      numbers[i] += sign_of_term(term) * column[value->row == SXL_NONE ? 0 : terms.rows[term]];
    }
    SXL_TRY(isfinite(numbers[i]) ? SXL_OK : refuse_number(value, "value"));
  }
  return SXL_OK;
}

/* Lists the terms of one table's values, if there is room for them, and counts them. */
static int64_t list_terms(const struct sxl_values *values, const struct sxl_value_table *table,
                          struct sxl_quantity *quantities) {
  int64_t count = 0;
  for (const struct sxl_observable *value = values->items; value < values->items + values->count;
       ++value) {
    const struct terms terms = terms_of(value);
    for (int term = 0; value->table == table && term < terms.count; ++term, ++count) {
      if (quantities != NULL) {
        quantities[count] = (struct sxl_quantity){value->column, terms.rows[term]};
      }
    }
  }
  return count;
}

static int32_t add_slopes(const struct sxl_values *values, const struct sxl_value_table *table,
                          const struct sxl_varied_line *varied, const double *slopes,
                          int64_t columns, double *jacobian) {
  for (int64_t i = 0; i < values->count; ++i) {
    const struct terms terms = terms_of(&values->items[i]);
    for (int term = 0; values->items[i].table == table && term < terms.count; ++term) {
      for (int64_t j = 0; j < varied->count; ++j, ++slopes) {
        const struct sxl_parameter *parameter = &varied->parameters[j];
        SXL_TRY(isfinite(*slopes) ? SXL_OK : refuse_number(&values->items[i], "derivative"));
        jacobian[i * columns + parameter->variable] +=
            sign_of_term(term) * parameter->sign * *slopes;
      }
    }
  }
  return SXL_OK;
}

static int32_t differentiate(const struct sxl_values *values, const struct sxl_value_table *table,
                             const struct sxl_variables *variables, double *jacobian) {
  const struct sxl_varied_line *varied = sxl_varied_in(variables, table->line->elements);
  const int64_t count = list_terms(values, table, NULL);
  if (varied->count == 0 || count == 0) {
    return SXL_OK;
  }
  struct sxl_quantity *quantities = sxl_allocate(count, sizeof *quantities);
  const char **names = sxl_allocate(varied->count, sizeof *names);
  double *slopes = sxl_allocate(count * varied->count, sizeof *slopes);
  int32_t status = SXL_ERROR_MEMORY;
  if (quantities != NULL && names != NULL && slopes != NULL) {
    list_terms(values, table, quantities);
    for (int64_t j = 0; j < varied->count; ++j) {
      names[j] = varied->parameters[j].name;
    }
    status = table->kind->differentiate(table->line->optics, table->table, varied->count, names,
                                        count, quantities, slopes);
  }
  if (status == SXL_OK) {
    status = add_slopes(values, table, varied, slopes, variables->count, jacobian);
  }
  free(slopes);
  free(names);
  free(quantities);
  return status;
}

int32_t sxl_values_differentiate(const struct sxl_values *values,
                                 const struct sxl_variables *variables, double *jacobian) {
  memset(jacobian, 0, (size_t)(values->count * variables->count) * sizeof *jacobian);
  for (int64_t i = 0; i < values->table_count; ++i) {
    SXL_TRY(differentiate(values, &values->tables[i], variables, jacobian));
  }
  return SXL_OK;
}
