#include "io/checkpoint/sets.h"

#include "collective/kinds.h"
#include "compiler/elements/binning.h"
#include "io/checkpoint/fields.h"
#include "io/checkpoint/line.h"
#include "io/checkpoint/slots.h"

#include <math.h>

/* ---- Particles ------------------------------------------------------------------------------ */

static int32_t walk_species(struct sxl_container *file, double *mass0, double *q0) {
  sxl_container_reals(file, "mass0", mass0, 1);
  return sxl_container_reals(file, "q0", q0, 1);
}

static int32_t check_bins_size(struct sxl_container *file, const struct sxl_monitor *monitor) {
  const struct sxl_monitor_binning *binning = monitor->binning;
  sxl_container_enter(file, "record", monitor->place);
  for (int i = 0; i < binning->array_count; ++i) {
    const struct sxl_bin_array *array = &binning->arrays[i];
    int64_t count = 0;
    SXL_TRY(sxl_container_count(file, array->name, &count));
    SXL_CHECK(count == binning->bins * array->per_bin, SXL_ERROR_FORMAT,
              "the monitor '%s' takes %" PRId64 " values of %s, but its record has %" PRId64,
              monitor->element->name, binning->bins * array->per_bin, array->name, count);
  }
  sxl_container_leave(file);
  return SXL_OK;
}

/* Adding a set makes the job allocate its records, so the file must first show that it holds a
 * record of that size. */
static int32_t check_record_size(struct sxl_container *file, const struct sxl_monitor *monitor,
                                 int64_t particles, int64_t variants) {
  const struct sxl_sampling *sampling = &monitor->sampling;
  if (sampling->calls || sampling->collective.kind != NOT_COLLECTIVE) {
    return SXL_OK;
  }
  if (sampling->binned) {
    return check_bins_size(file, monitor);
  }
  const int64_t columns =
      sampling->sampler.first_id == SXL_NONE ? particles : sampling->sampler.columns;
  const int64_t groups = sampling->by_variant ? variants : 1;
  const double wanted =
      (double)sampling->sampler.rows * (double)(sampling->moments ? groups : columns);
  int64_t count = 0;
  sxl_container_enter(file, "record", monitor->place);
  SXL_TRY(sxl_container_count(file, "at_turn", &count));
  sxl_container_leave(file);
  SXL_CHECK((double)count == wanted, SXL_ERROR_FORMAT,
            "the monitor '%s' takes %.0f samples, but its record has %" PRId64,
            monitor->element->name, wanted, count);
  return SXL_OK;
}

static int32_t add_saved_set(struct sxl_container *file, sxl_job *job) {
  int64_t count = 0;
  double mass0 = 0.0;
  double q0 = 0.0;
  sxl_container_count(file, "particles/x", &count);
  SXL_TRY(walk_species(file, &mass0, &q0));
  for (int64_t i = 0; i < job->code.monitor_count; ++i) {
    SXL_TRY(check_record_size(file, &job->code.monitors[i], count, sxl_variant_count(job)));
  }
  sxl_particles *particles = NULL;
  SXL_TRY(sxl_particles_create(count, mass0, mass0, q0, &particles));
  int32_t status =
      count > 0 && sxl_container_has(file, "slots") ? sxl_particles_make_slots(particles) : SXL_OK;
  if (status == SXL_OK) {
    status = sxl_job_add_particles(job, particles, NULL);
  }
  sxl_particles_release(particles);
  return status;
}

int32_t sxl_add_saved_sets(struct sxl_container *file, sxl_job *job) {
  int64_t count = 0;
  SXL_TRY(sxl_container_integer(file, "sets", &count, 0, INT64_MAX));
  for (int64_t set = 0; set < count; ++set) {
    sxl_container_enter(file, "set", set);
    SXL_TRY(add_saved_set(file, job));
    sxl_container_leave(file);
  }
  return SXL_OK;
}

static int32_t walk_particles(struct sxl_container *file, sxl_particles *particles) {
  const unsigned present = particles->present;
  const unsigned walked = sxl_container_is_reading(file) ? ALL_FIELDS : present;
  SXL_TRY(sxl_particles_fetch(particles, walked, NULL));
  void *fields[SXL_FIELDS];
  for (int field = 0; field < SXL_FIELDS; ++field) {
    fields[field] = particles->fields[field].host;
    if (sxl_container_is_reading(file)) {
      sxl_particles_note_edit(particles, field, NULL);
    }
  }
  walk_species(file, &(double){particles->mass0}, &(double){particles->q0});
  sxl_container_enter(file, "particles", SXL_NONE);
  sxl_walk_fields(file, fields, particles->count, sizeof(double));
  sxl_container_leave(file);
  sxl_particles_drop_defaults(particles, walked & ~present);
  return sxl_container_status(file);
}

/* ---- Records -------------------------------------------------------------------------------- */

/* Samples keep their turn as a real, which is NaN where none was taken. */
static int32_t check_turns(const double *turns, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(isnan(turns[i]) ? SXL_OK
                            : sxl_check_range("a sample's turn", turns[i], 0, 0x1p53, true));
  }
  return SXL_OK;
}

static int32_t walk_samples(struct sxl_container *file, struct sxl_mirror *buffer,
                            const struct sxl_sampler *sampler) {
  SXL_TRY(sxl_mirror_fetch(buffer, NULL));
  const int64_t count = sampler->rows * sampler->columns;
  double *planes = (double *)buffer->host + sampler->offset;
  for (int plane = 0; plane < SXL_RECORD_PLANES; ++plane) {
    const char *name = sxl_fields[plane < SXL_COORDINATES ? plane : FIELD_AT_TURN].name;
    SXL_TRY(sxl_container_reals(file, name, planes + plane * count, count));
  }
  if (!sxl_container_is_reading(file)) {
    return SXL_OK;
  }
  sxl_mirror_wrote(buffer, NULL);
  return check_turns(planes + SXL_COORDINATES * count, count);
}

static int32_t walk_moments(struct sxl_container *file, struct sxl_moments *rows, int64_t count) {
  sxl_container_words(file, "at_turn", SXL_INTEGER, &rows->turn, count, sizeof *rows);
  sxl_container_words(file, "count", SXL_INTEGER, &rows->count, count, sizeof *rows);
  if (!sxl_container_is_reading(file) || sxl_container_has(file, "awaited")) {
    sxl_container_words(file, "awaited", SXL_INTEGER, &rows->awaited, count, sizeof *rows);
  }
  sxl_container_words(file, "weight", SXL_REAL, &rows->weight, count, sizeof *rows);
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    sxl_container_enter(file, sxl_fields[a].name, SXL_NONE);
    sxl_container_words(file, "mean", SXL_REAL, &rows->mean[a], count, sizeof *rows);
    for (int b = 0; b < SXL_PHASE_SPACE; ++b) {
      sxl_container_words(file, sxl_fields[b].name, SXL_REAL, &rows->covariance[a][b], count,
                          sizeof *rows);
    }
    sxl_container_leave(file);
  }
  return sxl_container_status(file);
}

static int32_t walk_report(struct sxl_container *file, const struct sxl_record *record,
                           struct sxl_report *report) {
  const struct sxl_collective_kind *kind =
      sxl_collective_kinds[record->monitor.sampling.collective.kind];
  sxl_container_tallies(file, "kicks", &report->kicks, 1);
  sxl_container_integers(file, "at_turn", &report->turn, 1);
  sxl_container_integers(file, "count", &report->count, 1);
  for (int i = 0; i < SXL_REPORT_VALUES && kind->integers[i] != NULL; ++i) {
    sxl_container_integers(file, kind->integers[i], &report->integers[i], 1);
  }
  for (int i = 0; i < SXL_REPORT_VALUES && kind->reals[i] != NULL; ++i) {
    sxl_container_reals(file, kind->reals[i], &report->reals[i], 1);
  }
  return sxl_container_status(file);
}

/* The element's kind starts afresh if the shape and the count are not its own. */
static int32_t walk_memory(struct sxl_container *file, struct sxl_element_memory *memory) {
  const bool reading = sxl_container_is_reading(file);
  int64_t count = memory->count;
  if (reading ? !sxl_container_has(file, "memory") : count == 0) {
    return SXL_OK;
  }
  if (reading) {
    SXL_TRY(sxl_container_count(file, "memory", &count));
    SXL_TRY(sxl_mirror_reserve(&memory->numbers, count, sizeof(double)));
  }
  SXL_TRY(sxl_mirror_fetch(&memory->numbers, NULL));
  sxl_container_integers(file, "memory_shape", memory->shape, SXL_MEMORY_SHAPE);
  SXL_TRY(sxl_container_reals(file, "memory", memory->numbers.host, count));
  if (reading) {
    sxl_mirror_wrote(&memory->numbers, NULL);
    memory->count = count;
  }
  return SXL_OK;
}

/* Variant 0 has no folder of its own, since a job of one line has none. */
static int32_t walk_collective(struct sxl_container *file, const struct sxl_records *records,
                               const struct sxl_record *record) {
  for (int64_t variant = 0; variant < records->variants; ++variant) {
    struct sxl_collective_record *own = sxl_collective_record_of(records, record, variant);
    if (variant > 0) {
      sxl_container_enter(file, "variant", variant);
    }
    SXL_TRY(walk_report(file, record, &own->report));
    SXL_TRY(walk_memory(file, &own->memory));
    if (variant > 0) {
      sxl_container_leave(file);
    }
  }
  return SXL_OK;
}

static int32_t walk_bins(struct sxl_container *file, const struct sxl_record *record) {
  const struct sxl_monitor_binning *binning = record->monitor.binning;
  for (int i = 0; i < binning->array_count; ++i) {
    const struct sxl_bin_array *array = &binning->arrays[i];
    sxl_container_reals(file, array->name, record->bins->values + array->first * binning->bins,
                        array->per_bin * binning->bins);
  }
  return sxl_container_status(file);
}

static int32_t walk_record(struct sxl_container *file, struct sxl_records *records,
                           const struct sxl_record *record) {
  const struct sxl_sampling *sampling = &record->monitor.sampling;
  if (record->collective != SXL_NONE) {
    return walk_collective(file, records, record);
  }
  if (record->bins != NULL) {
    return walk_bins(file, record);
  }
  if (record->moments != NULL) {
    return walk_moments(file, record->moments, record->groups * sampling->sampler.rows);
  }
  return sampling->calls ? SXL_OK : walk_samples(file, &records->samples, &sampling->sampler);
}

static int32_t walk_trace(struct sxl_container *file, const sxl_job *job, struct sxl_beam *beam) {
  struct sxl_records *records = &beam->records;
  const bool reading = sxl_container_is_reading(file);
  if (reading ? !sxl_container_has(file, "trace") : records->trace_sampler.rows == 0) {
    return SXL_OK;
  }
  sxl_container_enter(file, "trace", SXL_NONE);
  int64_t begin = records->trace_begin;
  int64_t rows = records->trace_sampler.rows;
  int64_t most_rows = SXL_MAX_PLACES + 1;
  if (reading && beam->particles->count > 0) {
    sxl_container_count(file, "x", &most_rows);
    most_rows /= beam->particles->count;
  }
  sxl_container_integer(file, "begin", &begin, 0, SXL_MAX_PLACES);
  SXL_TRY(sxl_container_integer(file, "rows", &rows, 1, most_rows));
  if (reading) {
    SXL_TRY(sxl_records_begin_trace(records, begin, begin + rows - 1, beam->particles->count,
                                    job->device->info.memory));
  }
  SXL_TRY(walk_samples(file, &records->trace, &records->trace_sampler));
  sxl_container_leave(file);
  return SXL_OK;
}

/* ---- Sets ----------------------------------------------------------------------------------- */

static int32_t walk_claimed(struct sxl_container *file, const sxl_job *job, struct sxl_beam *beam) {
  SXL_TRY(walk_particles(file, beam->particles));
  for (int64_t i = 0; i < beam->records.count; ++i) {
    sxl_container_enter(file, "record", beam->records.items[i].monitor.place);
    SXL_TRY(walk_record(file, &beam->records, &beam->records.items[i]));
    sxl_container_leave(file);
  }
  SXL_TRY(walk_trace(file, job, beam));
  return beam->slots != NULL ? sxl_walk_slots(file, beam) : SXL_OK;
}

int32_t sxl_walk_job_state(struct sxl_container *file, sxl_job *job) {
  SXL_TRY(sxl_job_compile(job));
  SXL_TRY(sxl_walk_options(file, sxl_job_options, job->options, 0));
  SXL_TRY(sxl_container_integer(file, "sets", &(int64_t){job->beam_count}, job->beam_count,
                                job->beam_count));
  for (int64_t set = 0; set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    sxl_container_enter(file, "set", set);
    SXL_TRY(sxl_particles_claim(beam->particles));
    SXL_TRY(sxl_particles_unclaim(beam->particles, walk_claimed(file, job, beam)));
    sxl_container_leave(file);
  }
  return sxl_container_status(file);
}
