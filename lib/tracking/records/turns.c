/* The samples of a range of turns, from many monitors at once. */
#include "base/memory.h"
#include "base/memory_limit.h"
#include "tracking/records/columns.h"

#include <math.h>

static int64_t turn_of_sample(const struct sxl_probe *probe, int64_t sample) {
  return probe->start + sample / probe->window * probe->period + sample % probe->window;
}

static void write_particles(const struct sxl_sample_columns *out, int64_t row,
                            const struct sxl_probe *probe, const double *samples, int64_t turn,
                            const struct sxl_fate *fates) {
  const int64_t plane = probe->rows * probe->columns;
  for (int64_t column = 0; column < probe->columns; ++column) {
    const int64_t to = row * probe->columns + column;
    const bool taken = samples[SXL_COORDINATES * plane + column] == (double)turn;
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      out->reals[field][to] = taken ? samples[field * plane + column] : NAN;
    }
    const bool is_lost = fates[column].state <= 0 && turn >= fates[column].turn;
    out->turns[to] = taken ? turn : SXL_NONE;
    out->states[to] = taken ? SXL_STATE_ALIVE : is_lost ? fates[column].state : SXL_STATE_ABSENT;
  }
}

/* Returns the row after its last. */
static int64_t write_record(const struct sxl_sample_columns *out, int64_t row,
                            const struct sxl_records *records, const struct sxl_record *record,
                            struct sxl_turn_range turns, const struct sxl_fate *fates) {
  static const struct sxl_moments absent = {.turn = SXL_NONE};
  const struct sxl_probe *probe = &record->monitor.sampling.probe;
  const int64_t end = sxl_samples_before(probe, turns.end);
  for (int64_t sample = sxl_samples_before(probe, turns.begin); sample < end; ++sample, ++row) {
    const int64_t turn = turn_of_sample(probe, sample);
    const int64_t stored = sample % probe->rows;
    if (record->moments != NULL) {
      const struct sxl_moments *moments = &record->moments[stored];
      sxl_write_moments(out, row, moments->turn == turn ? moments : &absent);
    } else {
      const double *samples = records->samples.host;
      write_particles(out, row, probe, samples + probe->offset + stored * probe->columns, turn,
                      fates);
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
    const struct sxl_probe *probe = &own->probe;
    SXL_CHECK(record->report == NULL && own->moments == first->moments &&
                  (own->moments || (probe->first_id == first->probe.first_id &&
                                    probe->columns == first->probe.columns)),
              SXL_ERROR_ARGUMENT,
              "element '%s' is no monitor, or does not record what the first of them does",
              record->monitor.element->name);
    total +=
        (double)(sxl_samples_before(probe, turns.end) - sxl_samples_before(probe, turns.begin));
  }
  const double row_bytes = first->moments ? sizeof(struct sxl_moments)
                                          : (1.0 + (double)first->probe.columns) *
                                                (SXL_RECORD_PLANES + 1) * sizeof(double);
  SXL_TRY(sxl_check_room("the table of samples", total * row_bytes, sxl_host_memory()));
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
    SXL_NEW(fates, first->probe.columns);
    sxl_find_fates(&first->probe, particles, fates);
    sxl_add_sample_columns(&builder, rows, first->probe.columns, &out);
    for (int64_t column = 0; builder.status == SXL_OK && column < first->probe.columns; ++column) {
      out.ids[column] = fates[column].id;
    }
  }
  for (int64_t i = 0, row = 0; builder.status == SXL_OK && i < count; ++i) {
    row = write_record(&out, row, records, &records->items[numbers[i]], turns, fates);
  }
  free(fates);
  return sxl_table_finish(&builder, table);
}
