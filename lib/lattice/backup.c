#include "lattice/backup.h"

#include "base/memory.h"

#include <string.h>

struct sxl_backup {
  struct sxl_element *element;
  struct sxl_value *values; /* In the element's order. Only short arrays are owned. */
  int64_t count;
};

static bool is_kept(const struct sxl_value *value) {
  return value->text == NULL && value->element == NULL &&
         value->array.count <= SXL_LONGEST_ADDRESSED_ARRAY;
}

static void drop_last(struct sxl_backups *backups) {
  const struct sxl_backup *backup = &backups->items[--backups->count];
  for (int64_t i = 0; i < backup->count; ++i) {
    if (is_kept(&backup->values[i])) {
      free((void *)backup->values[i].array.values);
    }
  }
  free(backup->values);
}

int32_t sxl_backups_add(struct sxl_backups *backups, struct sxl_element *element) {
  SXL_RESERVE(backups->items, backups->capacity, backups->count + 1);
  struct sxl_backup *backup = &backups->items[backups->count];
  *backup = (struct sxl_backup){element, NULL, 0};
  SXL_NEW(backup->values, element->value_count);
  ++backups->count;
  for (; backup->count < element->value_count; ++backup->count) {
    struct sxl_value value = element->values[backup->count];
    if (is_kept(&value) && value.array.count > 0) {
      double *copy = sxl_allocate(value.array.count, sizeof *copy);
      if (copy == NULL) {
        drop_last(backups);
        return SXL_ERROR_MEMORY;
      }
      value.array.values =
          memcpy(copy, value.array.values, (size_t)value.array.count * sizeof *copy);
    }
    backup->values[backup->count] = value;
  }
  return SXL_OK;
}

/* An element's values keep their order, and new ones come last. */
static void restore(const struct sxl_backup *backup, sxl_elements *line) {
  struct sxl_element *element = backup->element;
  int64_t left = 0;
  for (int64_t i = 0; i < element->value_count; ++i) {
    struct sxl_value value = element->values[i];
    const bool is_old = i < backup->count && backup->values[i].id == value.id;
    if (!is_kept(&value) || (is_old && !is_kept(&backup->values[i]))) {
      element->values[left++] = value;
      continue;
    }
    if (is_old) {
      element->values[left++] = backup->values[i];
      backup->values[i] = value;
    } else {
      free((void *)value.array.values);
    }
    if (line != NULL && (value.id != ATTR_RADIATION_FLAG || !is_old ||
                         value.number != element->values[left - 1].number)) {
      sxl_note_change(line, element, value.id, false);
    }
  }
  element->value_count = left;
}

void sxl_backups_restore(struct sxl_backups *backups, sxl_elements *line) {
  for (int64_t i = backups->count; i-- > 0;) {
    restore(&backups->items[i], line);
  }
  sxl_backups_free(backups);
}

void sxl_backups_free(struct sxl_backups *backups) {
  while (backups->count > 0) {
    drop_last(backups);
  }
  free(backups->items);
  *backups = (struct sxl_backups){0};
}
