/* The table of the kinds of collective element, and the calls that a job makes through it. */
#ifndef SXL_COLLECTIVE_KINDS_H
#define SXL_COLLECTIVE_KINDS_H

#include "collective/kind.h"

extern const struct sxl_collective_kind *const sxl_collective_kinds[COLLECTIVE_KINDS];

int32_t sxl_prepare_collectives(sxl_job *job);
int32_t sxl_run_collective(const struct sxl_barrier *barrier, const struct sxl_record *record);
void sxl_release_collectives(sxl_job *job);

/* Gives a collective element's report as the table that sixlane.h describes. */
int32_t sxl_tabulate_report(const struct sxl_records *records, const struct sxl_record *record,
                            sxl_table **table);

#endif
