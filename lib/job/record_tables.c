/* Turns raw records into the tables that users get. */
#include "base/memory.h"
#include "base/table.h"
#include "job/collectives.h"
#include "sampling.h"

struct sample_columns {
  double *coordinates[SXL_COORDINATES];
  int64_t *id, *turn, *state;
};

/* A rolling record's oldest sample is the one with the lowest turn. Absent ones are NaN. */
static int64_t oldest_row(const double *turns, int64_t rows, int64_t stride) {
  int64_t oldest = 0;
  for (int64_t row = 1; row < rows; ++row) {
    if (!isnan(turns[row * stride]) && !(turns[oldest * stride] < turns[row * stride])) {
      oldest = row;
    }
  }
  return oldest;
}

/* A particle's state and turn, as they are now. */
struct fate {
  int64_t state, turn;
};

/* The rows of a trace, which has no window, and of a rolling record belong to no fixed turn. */
static bool is_before_turn(const struct sxl_probe *probe, int64_t row, int64_t turn) {
  if (probe->window == 0 || probe->rolling) {
    return false;
  }
  const int64_t periods = row / probe->window;
  return (double)periods * (double)probe->period + (double)(probe->start + row % probe->window) <
         (double)turn;
}

/* A loss explains only the samples that come after it. */
static void fill_column(const struct sample_columns *out, const double *samples,
                        const struct sxl_probe *probe, int64_t column, struct fate fate) {
  const int64_t plane = probe->rows * probe->columns;
  const double *turns = samples + SXL_COORDINATES * plane;
  const int64_t oldest =
      probe->rolling ? oldest_row(turns + column, probe->rows, probe->columns) : 0;
  int64_t cause = fate.state <= 0 ? fate.state : SXL_STATE_ABSENT;
  for (int64_t row = probe->rows - 1; row >= 0; --row) {
    const int64_t from = (row + oldest) % probe->rows * probe->columns + column;
    const int64_t to = row * probe->columns + column;
    const bool taken = !isnan(turns[from]);
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      out->coordinates[field][to] = samples[field * plane + from];
    }
    out->turn[to] = taken ? (int64_t)turns[from] : SXL_NONE;
    if (cause != SXL_STATE_ABSENT && (taken || is_before_turn(probe, row, fate.turn))) {
      cause = SXL_STATE_ABSENT;
    }
    out->state[to] = taken ? SXL_STATE_ALIVE : cause;
  }
}

static int32_t add_samples(struct sxl_table_builder *table, struct sxl_mirror *buffer,
                           const struct sxl_probe *probe, sxl_particles *particles) {
  SXL_TRY(sxl_mirror_fetch(buffer, NULL));
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_PARTICLE_ID) | POSITION_FIELDS, NULL));
  const struct sxl_shape shape = SXL_SHAPE(probe->rows, probe->columns);
  struct sample_columns out;
  out.id = sxl_table_add_integers(table, "particle_id", SXL_SHAPE(probe->columns));
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    out.coordinates[field] = sxl_table_add_reals(table, sxl_fields[field].name, shape);
  }
  out.turn = sxl_table_add_integers(table, "at_turn", shape);
  out.state = sxl_table_add_integers(table, "state", shape);
  SXL_TRY(table->status);

  const double *samples = (const double *)buffer->host + probe->offset;
  const int64_t *ids = sxl_integers(particles, FIELD_PARTICLE_ID);
  const bool by_id = probe->first_id != SXL_NONE;
  for (int64_t column = 0; by_id && column < probe->columns; ++column) {
    out.id[column] = probe->first_id + column;
    fill_column(&out, samples, probe, column, (struct fate){SXL_STATE_ALIVE, 0});
  }
  for (int64_t i = 0; i < particles->count; ++i) {
    if (!by_id || is_in_subset(ids[i], probe->first_id, probe->columns)) {
      const int64_t column = by_id ? ids[i] - probe->first_id : i;
      out.id[column] = ids[i];
      const struct fate fate = {sxl_integers(particles, FIELD_STATE)[i],
                                sxl_integers(particles, FIELD_AT_TURN)[i]};
      fill_column(&out, samples, probe, column, fate);
    }
  }
  return SXL_OK;
}

static int32_t add_moments(struct sxl_table_builder *table, const struct sxl_record *record) {
  enum { N = SXL_PHASE_SPACE };
  const struct sxl_probe *probe = &record->monitor.sampling.probe;
  int64_t *turns = sxl_table_add_integers(table, "at_turn", SXL_SHAPE(probe->rows));
  int64_t *counts = sxl_table_add_integers(table, "count", SXL_SHAPE(probe->rows));
  double *weights = sxl_table_add_reals(table, "weight", SXL_SHAPE(probe->rows));
  double *means = sxl_table_add_reals(table, "mean", SXL_SHAPE(probe->rows, N));
  double *covariances = sxl_table_add_reals(table, "covariance", SXL_SHAPE(probe->rows, N, N));
  SXL_TRY(table->status);

  int64_t oldest = 0;
  for (int64_t row = 1; probe->rolling && row < probe->rows; ++row) {
    /* As unsigned, SXL_NONE is the latest of all. */
    if ((uint64_t)record->moments[row].turn < (uint64_t)record->moments[oldest].turn) {
      oldest = row;
    }
  }
  for (int64_t row = 0; row < probe->rows; ++row) {
    const struct sxl_moments *sample = &record->moments[(row + oldest) % probe->rows];
    const bool taken = sample->turn != SXL_NONE;
    turns[row] = sample->turn;
    counts[row] = taken ? sample->count : 0;
    weights[row] = taken ? sample->weight : NAN;
    for (int a = 0; a < N; ++a) {
      *means++ = taken ? sample->mean[a] : NAN;
      for (int b = 0; b < N; ++b) {
        *covariances++ = taken ? sample->covariance[a][b] : NAN;
      }
    }
  }
  return SXL_OK;
}

static void add_report(struct sxl_table_builder *table, const struct sxl_record *record) {
  const struct sxl_collective_kind *kind =
      sxl_collective_kinds[record->monitor.sampling.collective.kind];
  const struct sxl_report *report = record->report;
  sxl_table_add_integer(table, "kicks", report->kicks);
  sxl_table_add_integer(table, "at_turn", report->turn);
  sxl_table_add_integer(table, "count", report->count);
  for (int i = 0; i < SXL_REPORT_VALUES && kind->integers[i] != NULL; ++i) {
    sxl_table_add_integer(table, kind->integers[i], report->integers[i]);
  }
  for (int i = 0; i < SXL_REPORT_VALUES && kind->reals[i] != NULL; ++i) {
    sxl_table_add_real(table, kind->reals[i], report->kicks > 0 ? report->reals[i] : NAN);
  }
}

int32_t sxl_records_tabulate(struct sxl_records *records, const struct sxl_record *record,
                             sxl_particles *particles, sxl_table **table) {
  struct sxl_table_builder builder = {0};
  if (record->report != NULL) {
    add_report(&builder, record);
  } else if (record->moments != NULL) {
    builder.status = add_moments(&builder, record);
  } else {
    builder.status =
        add_samples(&builder, &records->samples, &record->monitor.sampling.probe, particles);
  }
  return sxl_table_finish(&builder, table);
}

int32_t sxl_records_tabulate_trace(struct sxl_records *records, sxl_particles *particles,
                                   sxl_table **table) {
  const struct sxl_probe *probe = &records->trace_probe;
  SXL_CHECK(probe->rows > 0, SXL_ERROR_NOT_FOUND, "this set has not been traced");
  struct sxl_table_builder builder = {0};
  builder.status = add_samples(&builder, &records->trace, probe, particles);
  int64_t *elements = sxl_table_add_integers(&builder, "at_element", SXL_SHAPE(probe->rows));
  for (int64_t row = 0; builder.status == SXL_OK && row < probe->rows; ++row) {
    elements[row] = records->trace_begin + row;
  }
  return sxl_table_finish(&builder, table);
}
