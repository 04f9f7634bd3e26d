/* The numbers that elements had, to be put back after a change that fails or is given up. */
#ifndef SXL_LATTICE_BACKUP_H
#define SXL_LATTICE_BACKUP_H

#include "lattice/addresses.h"

/* It is empty when zeroed. */
struct sxl_backups {
  struct sxl_backup *items;
  int64_t count, capacity;
};

/* Keeps all but the element's texts, links and tables. An element may be added more than once. */
int32_t sxl_backups_add(struct sxl_backups *backups, struct sxl_element *element);

/* Puts the numbers back, and frees the backups. With a line, it also tells that line's jobs. */
void sxl_backups_restore(struct sxl_backups *backups, sxl_elements *line);

void sxl_backups_free(struct sxl_backups *backups);

#endif
