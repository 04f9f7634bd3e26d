/* Reads particles from Xsuite's JSON, and leaves any other text to the reader of tables. */
#include "base/arithmetic.h"
#include "base/text.h"
#include "io/files.h"
#include "io/tables/particle_table.h"
#include "io/xsuite/json_syntax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TABLE_BYTES (INT64_C(1) << 36)

/* The quantities that a description gives. A single value holds for every particle. */
struct columns {
  const char *names[QUANTITIES];
  json_object *values[QUANTITIES];
  int64_t count;
};

/* Comments may come first. A table's title may begin with a brace too, but hardly with a quoted
 * key. */
static bool is_json(const char *text) {
  static const char blanks[] = " \t\r\n";
  text += strspn(text, blanks);
  while (text[0] == '/' && (text[1] == '/' || text[1] == '*')) {
    const char *end = text[1] == '*' ? strstr(text + 2, "*/") : NULL;
    text = end != NULL ? end + 2 : text + strcspn(text, text[1] == '/' ? "\r\n" : "");
    text += strspn(text, blanks);
  }
  return *text == '{' && strchr("\"'}/", text[1 + strspn(text + 1, blanks)]) != NULL;
}

static int32_t find_description(json_object *root, json_object **description) {
  static const char *const keys[] = {"particle", "particles"};
  const bool is_environment = sxl_json_get(root, "lines") != NULL;
  for (size_t i = 0; !is_environment && i < sizeof keys / sizeof *keys; ++i) {
    *description = sxl_json_get_typed(root, keys[i], json_type_object);
    if (*description != NULL) {
      return SXL_OK;
    }
  }
  SXL_CHECK(!is_environment && !sxl_json_get(root, "line") && !sxl_json_get(root, "element_names"),
            SXL_ERROR_FORMAT,
            "it holds a lattice, but no particles under the key \"particle\" or \"particles\"");
  *description = root;
  return SXL_OK;
}

static int64_t length_of(json_object *value) {
  return json_object_is_type(value, json_type_array) ? (int64_t)json_object_array_length(value) : 1;
}

static int32_t find_columns(json_object *description, struct columns *columns) {
  const struct sxl_name_list names = sxl_list_quantities(columns->names);
  const char *longest = NULL;
  bool any = false;
  columns->count = 1;
  json_object_object_foreach (description, key, value) {
    if (value == NULL || strcmp(key, "name") == 0 ||
        (strcmp(key, "__class__") == 0 && sxl_json_is_text(value, "Particles"))) {
      continue;
    }
    const int64_t quantity = sxl_index_of(names, key);
    SXL_CHECK_LISTING(quantity < QUANTITIES, names, SXL_ERROR_FORMAT,
                      "'%.60s' is no quantity of a particle; those are ", key);
    columns->values[quantity] = value;
    any = true;
    if (length_of(value) != 1) {
      SXL_CHECK(longest == NULL || length_of(value) == columns->count, SXL_ERROR_FORMAT,
                "%s has %" PRId64 " values, but %s has %" PRId64, key, length_of(value), longest,
                columns->count);
      longest = key;
      columns->count = length_of(value);
    }
  }
  SXL_CHECK(any, SXL_ERROR_FORMAT, "it gives no quantity of a particle");
  return SXL_OK;
}

/* A double cannot hold every id. */
static int32_t read_integer(json_object *value, const char *name, int64_t *integer) {
  double number = 0.0;
  SXL_TRY(sxl_json_number(value, name, &number));
  SXL_CHECK(number == floor(number) && fabs(number) < 0x1p63, SXL_ERROR_FORMAT,
            "%s is %g, which is not a 64-bit integer", name, number);
  *integer =
      json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : (int64_t)number;
  return SXL_OK;
}

static int32_t read_particle(const struct columns *columns, int64_t index,
                             struct sxl_particle_loading *loading) {
  struct sxl_particle_row row = {0};
  for (int quantity = 0; quantity < QUANTITY_RPP; ++quantity) {
    json_object *value = columns->values[quantity];
    if (value == NULL) {
      continue;
    }
    if (json_object_is_type(value, json_type_array)) {
      value = json_object_array_get_idx(value, length_of(value) > 1 ? (size_t)index : 0);
    }
    const char *name = columns->names[quantity];
    row.given |= QUANTITY_BIT(quantity);
    SXL_TRY(sxl_is_integer_quantity(quantity)
                ? read_integer(value, name, &row.values[quantity].integer)
                : sxl_json_number(value, name, &row.values[quantity].number));
  }
  return sxl_store_particle(loading, &row);
}

static int32_t read_description(json_object *root, struct sxl_particle_loading *loading) {
  json_object *description = NULL;
  struct columns columns = {0};
  SXL_TRY(find_description(root, &description));
  SXL_TRY(find_columns(description, &columns));
  loading->is_xsuites = true;
  SXL_TRY(sxl_begin_particles(loading, columns.count));
  for (int64_t index = 0; index < columns.count; ++index) {
    const int32_t status = read_particle(&columns, index, loading);
    if (status != SXL_OK) {
      sxl_error_prefix("particle %" PRId64 ": ", index);
      return sxl_as_format_error(status);
    }
  }
  return SXL_OK;
}

static int32_t read_text(const struct sxl_text *text, struct sxl_particle_loading *loading) {
  if (!is_json(text->data)) {
    return sxl_read_particle_table(text->data, loading);
  }
  SXL_CHECK(text->length <= SXL_MOST_JSON_BYTES, SXL_ERROR_UNSUPPORTED,
            "JSON is read up to 2 GiB; save so many particles as a table");
  json_object *root = NULL;
  int32_t status = sxl_json_parse(text->data, &root);
  status = status == SXL_OK ? read_description(root, loading) : status;
  json_object_put(root);
  return status;
}

SXL_EXPORT int32_t sxl_particles_load(const char *path, double p0c, double mass0, double q0,
                                      sxl_particles **particles) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(particles);
  struct sxl_particle_loading loading = {.reference = {p0c, mass0, q0}};
  SXL_TRY(sxl_check_reference(loading.reference));
  struct sxl_text text = {0};
  int32_t status = sxl_read_file(path, MOST_TABLE_BYTES, &text);
  if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    status = read_text(&text, &loading);
    sxl_arithmetic_leave(&callers);
  }
  free(text.data);
  status = status == SXL_OK ? sxl_end_particles(&loading) : status;
  if (status == SXL_OK) {
    *particles = loading.particles;
  } else {
    sxl_particles_release(loading.particles);
  }
  return sxl_blame_file(path, status);
}
