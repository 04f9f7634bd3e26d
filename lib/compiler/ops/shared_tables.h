/* The launch's `tables`: numbers that ops look up, held once however many elements use them.
 *
 * A table is an element with the trait SHARED. It needs no place: other elements name it, and their
 * lowering asks sxl_hold_table() for its offset in batch->tables. A table outlives any new lowering
 * of the line, and a change to it copies that table alone to the device.
 *
 * Setting one of its arrays to as many new entries lowers nothing. So a lowering function may read
 * a table's other attributes and the lengths of its arrays, but never their entries. */
#ifndef SXL_COMPILER_OPS_SHARED_TABLES_H
#define SXL_COMPILER_OPS_SHARED_TABLES_H

#include "base/mirror.h"
#include "lattice/element.h"

/* How one type of element becomes the numbers that a kernel reads. */
struct sxl_table_format {
  /* Checks the attributes, and says how many numbers they need. */
  int32_t (*measure)(const struct sxl_element *table, int64_t *count);
  int32_t (*fill)(const struct sxl_element *table, double *numbers);
};

struct sxl_held_table {
  const struct sxl_element *element;
  const struct sxl_table_format *format;
  int64_t offset, reserved;
  int64_t revision; /* The element's table_revision when it was filled, or 0. */
  bool used;        /* By the present ops. */
};

/* Zeroed tables are empty. */
struct sxl_shared_tables {
  struct sxl_mirror numbers;
  int64_t end;
  struct sxl_held_table *held; /* By the number of the element. */
  int64_t count, capacity;
  bool is_borrowed; /* This is a shallow copy, which only looks up the tables that are held. */
};

/* Brings a table up to date, and gives its offset as an operand. A failure names the table. */
int32_t sxl_hold_table(struct sxl_shared_tables *tables, const struct sxl_element *table,
                       const struct sxl_table_format *format, double *offset);

/* Is called before the whole line is lowered. */
int32_t sxl_shared_tables_begin(struct sxl_shared_tables *tables);

/* Applies the changes to the tables in use. Gives false if a table has moved, or is invalid. */
bool sxl_shared_tables_refresh(struct sxl_shared_tables *tables);

void sxl_shared_tables_free(struct sxl_shared_tables *tables);

#endif
