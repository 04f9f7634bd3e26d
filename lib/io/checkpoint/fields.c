#include "io/checkpoint/fields.h"

#include "particles/fields.h"

/* The rows from here on may be newer than the file, and then keep their defaults. */
enum { ROWS_IN_EVERY_FILE = 16 };

int32_t sxl_walk_fields(struct sxl_container *file, void *const *fields, int64_t count,
                        size_t stride) {
  for (int row = 0; row < SXL_FIELDS; ++row) {
    const int field = sxl_field_in_row[row];
    const char *name = sxl_fields[field].name;
    union sxl_word default_value = sxl_fields[field].default_value;
    if (row < ROWS_IN_EVERY_FILE || !sxl_container_is_reading(file) ||
        sxl_container_has(file, name)) {
      sxl_container_words(file, name, field < SXL_REAL_FIELDS ? SXL_REAL : SXL_INTEGER,
                          fields[field] != NULL ? fields[field] : &default_value, count,
                          fields[field] != NULL ? stride : 0);
    }
  }
  return sxl_container_status(file);
}
