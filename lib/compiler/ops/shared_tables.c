#include "compiler/ops/shared_tables.h"

#include "base/memory.h"

#include <string.h>

/* Spare numbers, which let small tables come and grow without moving a large one. */
enum { SPARE_NUMBERS = 4096, SPARE_FRACTION = 8 };

void sxl_shared_tables_free(struct sxl_shared_tables *tables) {
  sxl_mirror_free(&tables->numbers);
  free(tables->held);
  *tables = (struct sxl_shared_tables){0};
}

static int32_t grow(struct sxl_shared_tables *tables, int64_t end) {
  struct sxl_mirror larger = {0};
  const size_t kept = (size_t)tables->end * sizeof(double);
  SXL_TRY(sxl_mirror_peek(&tables->numbers, kept));
  SXL_TRY(sxl_mirror_reserve(&larger, end + end / SPARE_FRACTION + SPARE_NUMBERS, sizeof(double)));
  memcpy(larger.host, tables->numbers.host, kept);
  memset((char *)larger.host + kept, 0, larger.bytes - kept);
  sxl_mirror_wrote(&larger, NULL);
  sxl_mirror_free(&tables->numbers);
  tables->numbers = larger;
  return SXL_OK;
}

static int32_t fill(struct sxl_shared_tables *tables, struct sxl_held_table *held) {
  int64_t count = 0;
  held->revision = 0;
  SXL_TRY(held->format->measure(held->element, &count));
  if (count > held->reserved) {
    if ((size_t)(tables->end + count) > tables->numbers.bytes / sizeof(double)) {
      SXL_TRY(grow(tables, tables->end + count));
    }
    held->offset = tables->end;
    held->reserved = count;
    tables->end += count;
  }
  if (count > 0) {
    SXL_TRY(held->format->fill(held->element, (double *)tables->numbers.host + held->offset));
    SXL_TRY(sxl_mirror_wrote_part(&tables->numbers, (size_t)held->offset * sizeof(double),
                                  (size_t)count * sizeof(double)));
  }
  held->revision = held->element->table_revision;
  return SXL_OK;
}

int32_t sxl_hold_table(struct sxl_shared_tables *tables, const struct sxl_element *table,
                       const struct sxl_table_format *format, double *offset) {
  if (tables->is_borrowed) {
    SXL_CHECK(table->number < tables->count && tables->held[table->number].used,
              SXL_ERROR_UNSUPPORTED, "it would need the table of '%s'", table->name);
    *offset = (double)tables->held[table->number].offset;
    return SXL_OK;
  }
  SXL_RESERVE(tables->held, tables->capacity, table->number + 1);
  while (tables->count <= table->number) {
    tables->held[tables->count++] = (struct sxl_held_table){0};
  }
  struct sxl_held_table *held = &tables->held[table->number];
  held->element = table;
  held->format = format;
  held->used = true;
  if (held->revision != table->table_revision) {
    SXL_TRY(sxl_element_prefix_error(table, fill(tables, held)));
  }
  *offset = (double)held->offset;
  return SXL_OK;
}

int32_t sxl_shared_tables_begin(struct sxl_shared_tables *tables) {
  int64_t used = 0;
  for (int64_t i = 0; i < tables->count; ++i) {
    used += tables->held[i].used ? tables->held[i].reserved : 0;
    tables->held[i].used = false;
  }
  /* Tables that have moved or left leave gaps. */
  if (tables->end > 2 * used + SPARE_NUMBERS) {
    sxl_shared_tables_free(tables);
  }
  return sxl_mirror_reserve(&tables->numbers, 0, sizeof(double));
}

bool sxl_shared_tables_refresh(struct sxl_shared_tables *tables) {
  for (int64_t i = 0; i < tables->count; ++i) {
    struct sxl_held_table *held = &tables->held[i];
    const int64_t offset = held->offset;
    if (held->used && held->revision != held->element->table_revision &&
        (fill(tables, held) != SXL_OK || held->offset != offset)) {
      return false;
    }
  }
  return true;
}
