#include "matching/places.h"

#include "base/memory.h"
#include "base/near_names.h"
#include "base/pattern.h"
#include "lattice/kinds.h"

#include <string.h>

/* #s and #e are the first and the last row, as in MAD-X, and #N is row N. */
static int32_t find_numbered(struct sxl_row_names table, const char *place,
                             struct sxl_row_list *rows) {
  const char *number = place + 1;
  const bool is_number = *number != '\0' && number[strspn(number, "0123456789")] == '\0';
  const int64_t row = strcmp(number, "s") == 0   ? 0
                      : strcmp(number, "e") == 0 ? table.count - 1
                      : is_number                ? strtoll(number, NULL, 10)
                                                 : -1;
  SXL_CHECK(row >= 0 && row < table.count, SXL_ERROR_NOT_FOUND,
            "there is no row %.100s; the rows are #0 or #s, up to #%" PRId64 " or #e", place,
            table.count - 1);
  rows->items[rows->count++] = row;
  return SXL_OK;
}

/* Finds each place of an element, or else of a family. */
static void find_named(struct sxl_row_names table, const char *name, struct sxl_row_list *rows) {
  const size_t length = strlen(name);
  for (int by_family = 0; by_family < 2 && rows->count == 0; ++by_family) {
    for (int64_t row = 0; row < table.count; ++row) {
      const char *other = table.names[row];
      if (strncmp(other, name, length) == 0 &&
          (by_family ? sxl_family_length(other) == length : other[length] == '\0')) {
        rows->items[rows->count++] = row;
      }
    }
  }
}

static int32_t find_matching(struct sxl_row_names table, const char *text,
                             struct sxl_row_list *rows) {
  struct sxl_pattern pattern = {0};
  const int32_t status = sxl_pattern_compile(&pattern, text);
  for (int64_t row = 0; status == SXL_OK && row < table.count; ++row) {
    if (sxl_pattern_matches(&pattern, table.names[row], (int64_t)strlen(table.names[row]))) {
      rows->items[rows->count++] = row;
    }
  }
  sxl_pattern_free(&pattern);
  return status;
}

static int32_t find_each(struct sxl_row_names table, const char *place, struct sxl_row_list *rows) {
  rows->count = 0;
  find_named(table, place, rows);
  if (rows->count == 0) {
    SXL_TRY(*place == '#' ? find_numbered(table, place, rows) : find_matching(table, place, rows));
  }
  if (rows->count > 0) {
    return SXL_OK;
  }
  struct sxl_near_names near = sxl_near_names_of(place);
  for (int64_t row = 0; row < table.count; ++row) {
    sxl_consider_element(&near, table.names[row]);
  }
  sxl_error_set("the optics have no element '%.100s'%s", place,
                strchr(place, '*') != NULL ? "; in a pattern, .* stands for any text" : "");
  sxl_suggest_names(&near, "");
  return SXL_ERROR_NOT_FOUND;
}

static int32_t find_end(struct sxl_row_names table, const char *place, struct sxl_row_list *rows,
                        int64_t *row) {
  SXL_TRY(find_each(table, place, rows));
  SXL_CHECK(rows->count == 1, SXL_ERROR_ARGUMENT,
            "'%.100s' has %" PRId64 " places, but a range ends at one; its first is #%" PRId64,
            place, rows->count, rows->items[0]);
  *row = rows->items[0];
  return SXL_OK;
}

static int32_t find_range(struct sxl_row_names table, char *place, struct sxl_row_list *rows) {
  char *slash = strchr(place, '/');
  *slash = '\0';
  int64_t first = 0;
  int64_t last = 0;
  SXL_TRY(find_end(table, place, rows, &first));
  SXL_TRY(find_end(table, slash + 1, rows, &last));
  rows->is_range = true;
  rows->count = (last - first + table.count) % table.count + 1;
  for (int64_t i = 0; i < rows->count; ++i) {
    rows->items[i] = (first + i) % table.count;
  }
  return SXL_OK;
}

int32_t sxl_find_rows(struct sxl_row_names table, const char *place, struct sxl_row_list *rows) {
  *rows = (struct sxl_row_list){.items = rows->items};
  if (strchr(place, '/') == NULL) {
    return find_each(table, place, rows);
  }
  find_named(table, place, rows);
  if (rows->count > 0) {
    return SXL_OK;
  }
  char *copy = sxl_duplicate(place);
  const int32_t status = copy != NULL ? find_range(table, copy, rows) : SXL_ERROR_MEMORY;
  free(copy);
  return status;
}
