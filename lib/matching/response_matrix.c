/* Response matrices: any values by any parameters. */
#include "base/arithmetic.h"
#include "base/lists.h"
#include "base/memory.h"
#include "base/table.h"
#include "matching/values.h"
#include "optics/optics.h"

struct response {
  struct sxl_lines lines;
  char *value_list, *parameter_list;
  struct sxl_variables variables;
  struct sxl_values values;
};

static int32_t find_names(struct response *response) {
  SXL_TRY(sxl_variables_open(&response->variables, response->lines));
  char *list = response->parameter_list;
  for (char *item = sxl_next_item(&list); item != NULL; item = sxl_next_item(&list)) {
    SXL_CHECK(*item != '\0', SXL_ERROR_ARGUMENT, "the list of parameters has an empty name");
    SXL_TRY(sxl_variables_add(&response->variables, response->lines,
                              &(struct sxl_variation){.name = item}));
  }
  SXL_TRY(sxl_values_open(&response->values, response->lines));
  list = response->value_list;
  for (char *item = sxl_next_item(&list); item != NULL; item = sxl_next_item(&list)) {
    struct sxl_value_name name;
    SXL_TRY(sxl_parse_value_name(item, &name));
    SXL_CHECK(name.line == NULL, SXL_ERROR_ARGUMENT,
              "a response is that of one line, but a value names the line '%.100s'", name.line);
    SXL_TRY(sxl_values_add(&response->values, 0, name));
  }
  return SXL_OK;
}

static int32_t tabulate(struct sxl_table_builder *table, const struct response *response) {
  const struct sxl_values *values = &response->values;
  const struct sxl_variables *variables = &response->variables;
  sxl_add_value_names(table, "name", values);
  double *numbers = sxl_table_add_reals(table, "value", SXL_SHAPE(values->count));
  double *matrix = sxl_table_add_reals(table, "matrix", SXL_SHAPE(values->count, variables->count));
  const int64_t parameters = sxl_table_add_texts(table, "parameter", variables->count);
  for (int64_t j = 0; j < variables->count; ++j) {
    sxl_table_set_text(table, parameters, j, variables->items[j].name);
  }
  SXL_TRY(table->status);
  SXL_TRY(sxl_values_read(values, numbers));
  return sxl_values_differentiate(values, variables, matrix);
}

SXL_EXPORT int32_t sxl_optics_compute_response(const sxl_optics *optics, const char *values,
                                               const char *parameters, sxl_table **response) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_CHECK_POINTER(values);
  SXL_CHECK_POINTER(parameters);
  SXL_CHECK_POINTER(response);
  struct sxl_named_line line = {(char[]){""}, optics, (sxl_elements *)order.line};
  struct response work = {.lines = {&line, 1},
                          .value_list = sxl_duplicate(values),
                          .parameter_list = sxl_duplicate(parameters)};
  const fenv_t callers = sxl_arithmetic_enter();
  struct sxl_table_builder table = {0};
  table.status =
      work.value_list != NULL && work.parameter_list != NULL ? find_names(&work) : SXL_ERROR_MEMORY;
  table.status = table.status == SXL_OK ? tabulate(&table, &work) : table.status;
  sxl_arithmetic_leave(&callers);
  sxl_values_free(&work.values);
  sxl_variables_free(&work.variables);
  free(work.value_list);
  free(work.parameter_list);
  return sxl_table_finish(&table, response);
}
