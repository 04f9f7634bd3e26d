#include "tracking/records/records.h"

#include "base/memory_limit.h"
#include "compiler/elements/binning.h"
#include "kernels/state/sampling.h"

#include <string.h>

static void free_bins(struct sxl_bins *bins) {
  if (bins != NULL) {
    sxl_mirror_free(&bins->bunch_in_slot);
    sxl_mirror_free(&bins->deposit);
    free(bins);
  }
}

static void free_monitors(struct sxl_records *records) {
  for (int64_t i = 0; i < records->count; ++i) {
    free(records->items[i].moments);
    free_bins(records->items[i].bins);
    sxl_record_drop_tables(&records->items[i]);
  }
  free(records->items);
  sxl_mirror_free(&records->samplers);
  sxl_mirror_free(&records->samples);
}

void sxl_records_free(struct sxl_records *records) {
  free_monitors(records);
  for (int64_t variant = 0; variant < records->variants; ++variant) {
    sxl_collective_records_free(&records->collectives[variant]);
  }
  free(records->collectives);
  sxl_mirror_free(&records->trace);
  *records = (struct sxl_records){0};
}

static void mark_absent(struct sxl_mirror *buffer) {
  double *values = buffer->host;
  for (size_t i = 0; i < buffer->bytes / sizeof *values; ++i) {
    values[i] = NAN;
  }
  sxl_mirror_wrote(buffer, NULL);
}

static void clear_monitors(struct sxl_records *records) {
  mark_absent(&records->samples);
  for (int64_t i = 0; i < records->count; ++i) {
    struct sxl_record *record = &records->items[i];
    sxl_record_drop_tables(record);
    const int64_t rows = record->groups * record->monitor.sampling.sampler.rows;
    for (int64_t row = 0; record->moments && row < rows; ++row) {
      record->moments[row].turn = SXL_NONE;
    }
    if (record->bins != NULL) {
      memset(record->bins->values, 0, (size_t)record->bins->count * sizeof(double));
    }
  }
}

void sxl_records_clear(struct sxl_records *records) {
  clear_monitors(records);
  for (int64_t variant = 0; variant < records->variants; ++variant) {
    sxl_collective_records_clear(&records->collectives[variant]);
  }
}

/* A monitor that samples the variants apart takes this for each, as a collective element does. */
static double bytes_of(const struct sxl_monitor *monitor) {
  const struct sxl_sampling *sampling = &monitor->sampling;
  if (sampling->binned) {
    return (double)(monitor->binning->bins * monitor->binning->rule.values) * sizeof(double);
  }
  if (sampling->collective.kind != NOT_COLLECTIVE) {
    return sizeof(struct sxl_collective_record);
  }
  const double row = sampling->moments
                         ? sizeof(struct sxl_moments)
                         : (double)sampling->sampler.columns * SXL_RECORD_PLANES * sizeof(double);
  return (double)sampling->sampler.rows * row;
}

static int32_t make_bins(struct sxl_record *record) {
  const struct sxl_monitor_binning *binning = record->monitor.binning;
  const int64_t count = binning->bins * binning->rule.values;
  record->bins = sxl_allocate(1, sizeof *record->bins + (size_t)count * sizeof(double));
  if (record->bins == NULL) {
    return SXL_ERROR_MEMORY;
  }
  record->bins->count = count;
  return SXL_OK;
}

static int32_t lay_out(struct sxl_records *records, const struct sxl_code *code, int64_t particles,
                       int64_t memory) {
  SXL_NEW(records->items, code->monitor_count);
  records->count = code->monitor_count;
  SXL_TRY(sxl_mirror_reserve(&records->samplers, records->count, sizeof(struct sxl_sampler)));
  double bytes = 0.0;
  int64_t samples = 0;
  int64_t collectives = 0;
  for (int64_t i = 0; i < records->count; ++i) {
    struct sxl_record *record = &records->items[i];
    record->monitor = code->monitors[i];
    struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
    sampler->columns = sampler->first_id == SXL_NONE ? particles : sampler->columns;
    sampler->offset = samples;
    record->groups =
        record->monitor.sampling.by_variant && records->variants > 0 ? records->variants : 1;
    record->collective = SXL_NONE;
    bytes += (double)record->groups * bytes_of(&record->monitor);
    SXL_TRY(sxl_element_prefix_error(record->monitor.element,
                                     sxl_check_memory("recording", bytes, memory)));
    records->has_barriers |= sxl_is_barrier(&record->monitor.sampling);
    if (record->monitor.sampling.moments) {
      SXL_NEW(record->moments, record->groups * sampler->rows);
    } else if (record->monitor.sampling.binned) {
      SXL_TRY(make_bins(record));
    } else if (record->monitor.sampling.collective.kind != NOT_COLLECTIVE) {
      record->collective = collectives++;
    } else {
      samples += sampler->rows * sampler->columns * SXL_RECORD_PLANES;
    }
    ((struct sxl_sampler *)records->samplers.host)[i] =
        sxl_is_barrier(&record->monitor.sampling) ? (struct sxl_sampler){0} : *sampler;
  }
  sxl_mirror_wrote(&records->samplers, NULL);
  return sxl_mirror_reserve(&records->samples, samples, sizeof(double));
}

static void *data_of(const struct sxl_records *records, const struct sxl_record *record) {
  if (record->bins != NULL) {
    return record->bins->values;
  }
  return record->moments != NULL
             ? (void *)record->moments
             : (double *)records->samples.host + record->monitor.sampling.sampler.offset;
}

static int compare_serials(const void *first, const void *second) {
  const int64_t a = ((const struct sxl_record *)first)->monitor.serial;
  const int64_t b = ((const struct sxl_record *)second)->monitor.serial;
  return (a > b) - (a < b);
}

/* Copies what unchanged monitors have recorded. It reorders the old records, which are about to be
 * freed. */
static void carry_over(const struct sxl_records *from, const struct sxl_records *to) {
  if (from->count == 0) {
    return;
  }
  qsort(from->items, (size_t)from->count, sizeof *from->items, compare_serials);
  for (int64_t i = 0; i < to->count; ++i) {
    const struct sxl_record *now = &to->items[i];
    const struct sxl_record *old =
        bsearch(now, from->items, (size_t)from->count, sizeof *now, compare_serials);
    if (old != NULL && old->monitor.element == now->monitor.element &&
        old->monitor.revision == now->monitor.revision && now->collective == SXL_NONE) {
      memcpy(data_of(to, now), data_of(from, old),
             (size_t)now->groups * (size_t)bytes_of(&now->monitor));
    }
  }
}

int32_t sxl_records_update(struct sxl_records *records, const struct sxl_code *code,
                           int64_t particles, int64_t memory) {
  SXL_TRY(sxl_mirror_fetch(&records->samples, NULL));
  SXL_TRY(sxl_mirror_reserve(&records->trace, 1, sizeof(double)));
  struct sxl_records fresh = {.build = code->build,
                              .collectives = records->collectives,
                              .variants = records->variants,
                              .variant_capacity = records->variant_capacity,
                              .trace = records->trace,
                              .trace_sampler = records->trace_sampler,
                              .trace_begin = records->trace_begin};
  const int32_t status = lay_out(&fresh, code, particles, memory);
  if (status != SXL_OK) {
    free_monitors(&fresh);
    return status;
  }
  clear_monitors(&fresh);
  carry_over(records, &fresh);
  free_monitors(records);
  *records = fresh;
  return SXL_OK;
}

static int32_t add_groups(struct sxl_record *record, int64_t groups) {
  const int64_t rows = record->monitor.sampling.sampler.rows;
  struct sxl_moments *moments = NULL;
  SXL_NEW(moments, groups * rows);
  for (int64_t row = 0; row < groups * rows; ++row) {
    moments[row] =
        row < record->groups * rows ? record->moments[row] : (struct sxl_moments){.turn = SXL_NONE};
  }
  sxl_record_drop_tables(record);
  free(record->moments);
  record->moments = moments;
  record->groups = groups;
  return SXL_OK;
}

int32_t sxl_records_add_variants(struct sxl_records *records, int64_t variants, int64_t memory) {
  SXL_RESERVE(records->collectives, records->variant_capacity, variants);
  double bytes = 0.0;
  for (int64_t i = 0; i < records->count; ++i) {
    struct sxl_record *record = &records->items[i];
    const bool has_groups = record->monitor.sampling.by_variant;
    bytes += (has_groups || record->collective != SXL_NONE ? (double)variants : 1.0) *
             bytes_of(&record->monitor);
    SXL_TRY(sxl_element_prefix_error(record->monitor.element,
                                     sxl_check_memory("recording", bytes, memory)));
    SXL_TRY(has_groups && record->groups < variants ? add_groups(record, variants) : SXL_OK);
  }
  while (records->variants < variants) {
    records->collectives[records->variants++] = (struct sxl_collective_records){0};
  }
  return SXL_OK;
}

static int32_t check_ids(const struct sxl_sampler *sampler, sxl_particles *particles) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_PARTICLE_ID), NULL));
  const int64_t *ids = sxl_integers(particles, FIELD_PARTICLE_ID);
  bool *seen = NULL;
  SXL_NEW(seen, sampler->columns);
  int64_t i = 0;
  for (; i < particles->count; ++i) {
    if (is_in_subset(ids[i], sampler->first_id, sampler->columns)) {
      if (seen[ids[i] - sampler->first_id]) {
        break;
      }
      seen[ids[i] - sampler->first_id] = true;
    }
  }
  free(seen);
  SXL_CHECK(i == particles->count, SXL_ERROR_ARGUMENT,
            "it records by particle_id, but two particles have the id %" PRId64, ids[i]);
  return SXL_OK;
}

int32_t sxl_records_check_ids(const struct sxl_records *records, sxl_particles *particles) {
  for (int64_t i = 0; i < records->count; ++i) {
    const struct sxl_monitor *monitor = &records->items[i].monitor;
    const struct sxl_sampler *sampler = &monitor->sampling.sampler;
    if (!sxl_is_barrier(&monitor->sampling) && sampler->first_id != SXL_NONE && sampler->rows > 0) {
      SXL_TRY(sxl_element_prefix_error(monitor->element, check_ids(sampler, particles)));
    }
  }
  return SXL_OK;
}

int32_t sxl_records_begin_trace(struct sxl_records *records, int64_t begin, int64_t end,
                                int64_t particles, int64_t memory) {
  const struct sxl_sampling sampling = {
      .sampler = {.rows = end - begin + 1, .first_id = SXL_NONE, .columns = particles}};
  SXL_TRY(
      sxl_check_memory("the trace", bytes_of(&(struct sxl_monitor){.sampling = sampling}), memory));
  SXL_TRY(sxl_mirror_reserve(&records->trace, sampling.sampler.rows * particles * SXL_RECORD_PLANES,
                             sizeof(double)));
  mark_absent(&records->trace);
  records->trace_sampler = sampling.sampler;
  records->trace_begin = begin;
  return SXL_OK;
}
