/* What the collective elements of one variant have done to one particle set, and remember of it. */
#ifndef SXL_TRACKING_RECORDS_COLLECTIVES_H
#define SXL_TRACKING_RECORDS_COLLECTIVES_H

#include "compiler/code.h"

enum { SXL_REPORT_VALUES = 8 };

/* What a collective element has done. Its kind names the values. */
struct sxl_report {
  int64_t kicks;
  int64_t turn, count; /* The turn and the number of particles of the last kick. */
  int64_t integers[SXL_REPORT_VALUES];
  double reals[SXL_REPORT_VALUES];
};

enum { SXL_MEMORY_SHAPE = 6 };

/* What a collective element remembers of earlier turns. Results depend on it, so it outlasts edits
 * of the line and the clearing of records. A zeroed one is empty. */
struct sxl_element_memory {
  int64_t shape[SXL_MEMORY_SHAPE]; /* It tells the element's kind what the numbers mean. */
  int64_t count;
  struct sxl_mirror numbers;
  struct sxl_mirror work; /* No result depends on this. A new build of the line drops it. */
};

struct sxl_collective_record {
  const struct sxl_element *element; /* These three are as in its struct sxl_monitor. */
  int64_t revision, serial;
  struct sxl_report report;
  struct sxl_element_memory memory;
};

/* A zeroed list is empty. */
struct sxl_collective_records {
  struct sxl_collective_record *items; /* In the order of the line. */
  int64_t count;
  int64_t build; /* The build of the variant's code that they follow. */
};

/* Follows a new build. An element keeps its memory, and its report too unless it has changed. */
int32_t sxl_collective_records_update(struct sxl_collective_records *records,
                                      const struct sxl_code *code);

void sxl_collective_records_clear(struct sxl_collective_records *records);
void sxl_collective_records_free(struct sxl_collective_records *records);

#endif
