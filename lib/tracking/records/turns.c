/* The samples of a range of turns, from many monitors at once. */
#include "base/memory.h"
#include "base/memory_limit.h"
#include "tracking/records/columns.h"

#include <math.h>

static int64_t turn_of_sample(const struct sxl_sampler *sampler, int64_t sample) {
  return sampler->start + sample / sampler->window * sampler->period + sample % sampler->window;
}

static void write_particles(const struct sxl_sample_columns *out, int64_t row,
                            const struct sxl_sampler *sampler, const double *samples, int64_t turn,
                            const struct sxl_fate *fates) {
  const int64_t plane = sampler->rows * sampler->columns;
  for (int64_t column = 0; column < sampler->columns; ++column) {
    const int64_t to = row * sampler->columns + column;
    const bool taken = samples[SXL_COORDINATES * plane + column] == (double)turn;
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      out->reals[field][to] = taken ? samples[field * plane + column] : NAN;
    }
    const bool is_lost = fates[column].state <= 0 && turn >= fates[column].turn;
    out->turns[to] = taken ? turn : SXL_NONE;
    out->states[to] = taken ? SXL_STATE_ALIVE : is_lost ? fates[column].state : SXL_STATE_ABSENT;
  }
}

/* Writes one monitor's samples from `row` on, and returns the row after them. */
static int64_t write_record(const struct sxl_sample_columns *out, int64_t row,
                            const struct sxl_records *records, const struct sxl_record *record,
                            struct sxl_turn_range turns, const struct sxl_fate *fates) {
  static const struct sxl_moments absent = {.turn = SXL_NONE};
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  const int64_t end = sxl_samples_before(sampler, turns.end);
  for (int64_t sample = sxl_samples_before(sampler, turns.begin); sample < end; ++sample, ++row) {
    const int64_t turn = turn_of_sample(sampler, sample);
    const int64_t stored = sample % sampler->rows;
    if (record->moments != NULL) {
      const struct sxl_moments *moments = &record->moments[stored];
      sxl_write_moments(out, row, moments->turn == turn ? moments : &absent);
    } else {
      const double *samples = records->samples.host;
      write_particles(out, row, sampler, samples + sampler->offset + stored * sampler->columns,
                      turn, fates);
    }
  }
  return row;
}

static int32_t count_rows(const struct sxl_records *records, int64_t count, const int64_t *numbers,
                          struct sxl_turn_range turns, int64_t *rows) {
  const struct sxl_sampling *first = &records->items[numbers[0]].monitor.sampling;
  double total = 0.0;
  for (int64_t i = 0; i < count; ++i) {
    const struct sxl_record *record = &records->items[numbers[i]];
    const struct sxl_sampling *own = &record->monitor.sampling;
    const struct sxl_sampler *sampler = &own->sampler;
    SXL_CHECK(!own->binned, SXL_ERROR_ARGUMENT,
              "the monitor '%s' sums particles in bins, so it has only a whole record",
              record->monitor.element->name);
    SXL_CHECK(!own->by_variant, SXL_ERROR_ARGUMENT,
              "the monitor '%s' samples the variants apart, so it has only a whole record",
              record->monitor.element->name);
    SXL_CHECK(record->collective == SXL_NONE && own->moments == first->moments &&
                  (own->moments || (sampler->first_id == first->sampler.first_id &&
                                    sampler->columns == first->sampler.columns)),
              SXL_ERROR_ARGUMENT,
              "element '%s' is no monitor, or does not record what the first of them does",
              record->monitor.element->name);
    total +=
        (double)(sxl_samples_before(sampler, turns.end) - sxl_samples_before(sampler, turns.begin));
  }
  const double row_bytes = first->moments ? sizeof(struct sxl_moments)
                                          : (1.0 + (double)first->sampler.columns) *
                                                (SXL_RECORD_PLANES + 1) * sizeof(double);
  SXL_TRY(sxl_check_memory("the table of samples", total * row_bytes, sxl_host_memory()));
  *rows = (int64_t)total;
  return SXL_OK;
}

int32_t sxl_records_tabulate_turns(struct sxl_records *records, int64_t count,
                                   const int64_t *numbers, struct sxl_turn_range turns,
                                   sxl_particles *particles, sxl_table **table) {
  const struct sxl_sampling *first = &records->items[numbers[0]].monitor.sampling;
  int64_t rows = 0;
  SXL_TRY(count_rows(records, count, numbers, turns, &rows));
  struct sxl_table_builder builder = {0};
  struct sxl_sample_columns out;
  struct sxl_fate *fates = NULL;
  if (first->moments) {
    sxl_add_moment_columns(&builder, rows, &out);
  } else {
    SXL_TRY(sxl_mirror_fetch(&records->samples, NULL));
    SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_PARTICLE_ID) | POSITION_FIELDS, NULL));
    SXL_NEW(fates, first->sampler.columns);
    sxl_find_fates(&first->sampler, particles, fates);
    sxl_add_sample_columns(&builder, rows, first->sampler.columns, &out);
    for (int64_t column = 0; builder.status == SXL_OK && column < first->sampler.columns;
         ++column) {
      out.ids[column] = fates[column].id;
    }
  }
  for (int64_t i = 0, row = 0; builder.status == SXL_OK && i < count; ++i) {
    row = write_record(&out, row, records, &records->items[numbers[i]], turns, fates);
  }
  free(fates);
  return sxl_table_finish(&builder, table);
}
