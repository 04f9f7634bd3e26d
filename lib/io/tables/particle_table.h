/* Particles as a table in text: ours, or the one that pandas writes of Xsuite's particles. */
#ifndef SXL_IO_TABLES_PARTICLE_TABLE_H
#define SXL_IO_TABLES_PARTICLE_TABLE_H

#include "io/tables/particle_rows.h"

/* Begins the set, and stores each row. An error names the line. */
int32_t sxl_read_particle_table(const char *text, struct sxl_particle_loading *loading);

#endif
