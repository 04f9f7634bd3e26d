/* What monitors and traces have recorded of one particle set. */
#ifndef SXL_TRACKING_RECORDS_RECORDS_H
#define SXL_TRACKING_RECORDS_RECORDS_H

#include "particles/particles.h"
#include "tracking/records/collectives.h"

struct sxl_moments {
  int64_t turn, count; /* The turn is SXL_NONE until a sample is taken. */
  int64_t awaited;     /* The live particles that had yet to pass on that turn. */
  double weight, mean[SXL_PHASE_SPACE], covariance[SXL_PHASE_SPACE][SXL_PHASE_SPACE];
};

/* What a binned monitor has summed, in the arrays of its binning. */
struct sxl_bins {
  struct sxl_mirror bunch_in_slot, deposit; /* For the passes at its barrier. */
  int64_t count;
  double values[];
};

struct sxl_record {
  struct sxl_monitor monitor;  /* Its sampler's columns and offset are filled in. */
  struct sxl_moments *moments; /* The sampler's rows, for each of `groups` in turn. */
  int64_t groups;              /* The number of variants if they are sampled apart, and else 1. */
  int64_t collective;          /* Its number among the collective elements, or SXL_NONE. */
  struct sxl_bins *bins;
  bool was_tabulated;
  struct sxl_kept_tables *kept; /* See tracking/records/tables.c. */
};

struct sxl_turn_range {
  int64_t begin, end;
};

/* A zeroed struct is empty. */
struct sxl_records {
  struct sxl_record *items; /* One for each of the code's monitors, in their order. */
  int64_t count;
  int64_t build;                              /* The build of the code that the records follow. */
  struct sxl_collective_records *collectives; /* For each variant. */
  int64_t variants, variant_capacity;
  bool has_barriers, keeps_tables;
  struct sxl_mirror samplers, samples;
  struct sxl_mirror trace;
  struct sxl_sampler trace_sampler; /* It has no rows if nothing was traced. */
  int64_t trace_begin;
};

/* Lays the records out for the monitors of a new build, keeping what unchanged monitors have
 * recorded. The records may take `memory` bytes. */
int32_t sxl_records_update(struct sxl_records *records, const struct sxl_code *code,
                           int64_t particles, int64_t memory);

/* Makes room for the variants that a job has gained. */
int32_t sxl_records_add_variants(struct sxl_records *records, int64_t variants, int64_t memory);

static inline struct sxl_collective_record *
sxl_collective_record_of(const struct sxl_records *records, const struct sxl_record *record,
                         int64_t variant) {
  return &records->collectives[variant].items[record->collective];
}

/* Checks that no two particles share an id that a monitor records by. */
int32_t sxl_records_check_ids(const struct sxl_records *records, sxl_particles *particles);

/* Makes an empty trace of the elements from `begin` to `end`, both included. */
int32_t sxl_records_begin_trace(struct sxl_records *records, int64_t begin, int64_t end,
                                int64_t particles, int64_t memory);

void sxl_records_clear(struct sxl_records *records);
void sxl_records_free(struct sxl_records *records);

/* The tables of samples that sixlane.h describes. The set must be claimed. */
int32_t sxl_records_tabulate(struct sxl_records *records, struct sxl_record *record,
                             sxl_particles *particles, sxl_table **table);
int32_t sxl_records_tabulate_trace(struct sxl_records *records, sxl_particles *particles,
                                   sxl_table **table);

/* These need the code that the records follow. `positions` holds the s of each place. */
int32_t sxl_record_tabulate_bins(const struct sxl_record *record, sxl_table **table);
int32_t sxl_records_tabulate_locations(struct sxl_records *records, const struct sxl_record *record,
                                       const double *positions, sxl_table **table);

/* The samples of the turns [begin, end), of the records with these numbers. */
int32_t sxl_records_tabulate_turns(struct sxl_records *records, int64_t count,
                                   const int64_t *numbers, struct sxl_turn_range turns,
                                   sxl_particles *particles, sxl_table **table);

/* Marks the kept tables as stale, before a launch that may take samples on the turns from `first`
 * to `last`. */
void sxl_records_note_turns(struct sxl_records *records, int64_t first, int64_t last);

void sxl_record_drop_tables(struct sxl_record *record);

#endif
