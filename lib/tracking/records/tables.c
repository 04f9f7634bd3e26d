/* Turns raw records into the tables that users get.
 *
 * A loop that reads a long record after each turn must not pay for all its rows each time. So the
 * record keeps the tables that it has given out, and once the caller has released one, only its
 * changed rows are written again. */
#include "base/memory.h"
#include "base/table.h"
#include "kernels/state/sampling.h"
#include "tracking/records/columns.h"

#include <string.h>

/* A loop holds its last table while it asks for the next. Short records are not worth keeping. */
enum { KEPT_TABLES = 2, FEWEST_KEPT_ROWS = 16 };

struct rows {
  int64_t begin, end;
};

/* A table, and the places of its values. */
struct view {
  sxl_table *table;
  struct sxl_sample_columns out;
  /* The columns' fates when the table was last written, or NULL before that. */
  struct sxl_fate *fates;
  struct rows stale;
};

struct sxl_kept_tables {
  struct view views[KEPT_TABLES];
  int next; /* The view to replace next. */
};

static void free_view(struct view *view) {
  sxl_table_release(view->table);
  free(view->fates);
  *view = (struct view){0};
}

void sxl_record_drop_tables(struct sxl_record *record) {
  for (int i = 0; record->kept != NULL && i < KEPT_TABLES; ++i) {
    free_view(&record->kept->views[i]);
  }
  free(record->kept);
  record->kept = NULL;
  record->was_tabulated = false;
}

void sxl_records_note_turns(struct sxl_records *records, int64_t first, int64_t last) {
  for (int64_t i = 0; records->keeps_tables && i < records->count; ++i) {
    const struct sxl_record *record = &records->items[i];
    for (int k = 0; record->kept != NULL && k < KEPT_TABLES; ++k) {
      struct rows *stale = &record->kept->views[k].stale;
      const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
      const bool wraps = sxl_samples_before(sampler, last + 1) > sampler->rows;
      const int64_t begin = wraps ? 0 : sxl_samples_before(sampler, first);
      /* The first row decides where a rolling record starts. */
      const int64_t end =
          sampler->rolling && begin == 0 ? sampler->rows : sxl_samples_before(sampler, last + 1);
      stale->begin = begin < stale->begin ? begin : stale->begin;
      stale->end = end > stale->end ? end : stale->end;
    }
  }
}

/* ---- Particles ------------------------------------------------------------------------------ */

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

/* The row after a rolling record's newest sample. */
static int64_t row_after_newest(const double *turns, int64_t rows, int64_t stride) {
  int64_t newest = 0;
  for (int64_t row = 1; row < rows; ++row) {
    if (!isnan(turns[row * stride]) && !(turns[newest * stride] > turns[row * stride])) {
      newest = row;
    }
  }
  return newest + 1;
}

/* The rows of a trace, which has no window, and of a rolling record belong to no fixed turn. */
static bool is_before_turn(const struct sxl_sampler *sampler, int64_t row, int64_t turn) {
  if (sampler->window == 0 || sampler->rolling) {
    return false;
  }
  const int64_t periods = row / sampler->window;
  return (double)periods * (double)sampler->period +
             (double)(sampler->start + row % sampler->window) <
         (double)turn;
}

/* A loss explains only the samples that come after it. */
static void fill_column(const struct view *view, const double *samples,
                        const struct sxl_sampling *sampling, int64_t column, struct sxl_fate fate) {
  const struct sxl_sampler *sampler = &sampling->sampler;
  const int64_t plane = sampler->rows * sampler->columns;
  const double *turns = samples + SXL_COORDINATES * plane;
  const bool is_rotated = sampler->rolling && sampler->rows > 0 &&
                          (sampling->ends_newest || turns[column] != (double)sampler->start);
  const int64_t oldest = !is_rotated ? 0
                         : sampling->ends_newest
                             ? row_after_newest(turns + column, sampler->rows, sampler->columns)
                             : oldest_row(turns + column, sampler->rows, sampler->columns);
  const bool is_new =
      is_rotated || view->fates == NULL || memcmp(&view->fates[column], &fate, sizeof fate) != 0;
  const struct rows rows = is_new ? (struct rows){0, sampler->rows} : view->stale;
  /* Later rows still show whether the loss reaches back to these. */
  int64_t cause = fate.state <= 0 ? fate.state : SXL_STATE_ABSENT;
  if (rows.end < sampler->rows && view->out.states[rows.end * sampler->columns + column] != cause) {
    cause = SXL_STATE_ABSENT;
  }
  view->out.ids[column] = fate.id;
  for (int64_t row = rows.end - 1; row >= rows.begin; --row) {
    const int64_t from = (row + oldest) % sampler->rows * sampler->columns + column;
    const int64_t to = row * sampler->columns + column;
    const bool taken = !isnan(turns[from]);
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      view->out.reals[field][to] = samples[field * plane + from];
    }
    view->out.turns[to] = taken ? (int64_t)turns[from] : SXL_NONE;
    if (cause != SXL_STATE_ABSENT && (taken || is_before_turn(sampler, row, fate.turn))) {
      cause = SXL_STATE_ABSENT;
    }
    view->out.states[to] = taken ? SXL_STATE_ALIVE : cause;
  }
}

static int32_t fill_samples(struct view *view, struct sxl_mirror *buffer,
                            const struct sxl_sampling *sampling, sxl_particles *particles) {
  const struct sxl_sampler *sampler = &sampling->sampler;
  SXL_TRY(sxl_mirror_fetch(buffer, NULL));
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_PARTICLE_ID) | POSITION_FIELDS, NULL));
  struct sxl_fate *fates = NULL;
  SXL_NEW(fates, sampler->columns);
  sxl_find_fates(sampler, particles, fates);
  for (int64_t column = 0; column < sampler->columns; ++column) {
    fill_column(view, (const double *)buffer->host + sampler->offset, sampling, column,
                fates[column]);
  }
  free(view->fates);
  view->fates = fates;
  return SXL_OK;
}

/* ---- Moments -------------------------------------------------------------------------------- */

static void fill_moments(const struct view *view, const struct sxl_record *record, int64_t group) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  const struct sxl_moments *moments = record->moments + group * sampler->rows;
  int64_t oldest = 0;
  const bool is_rotated =
      sampler->rolling && sampler->rows > 0 && moments[0].turn != sampler->start;
  const struct rows rows = is_rotated ? (struct rows){0, sampler->rows} : view->stale;
  for (int64_t row = 1; is_rotated && row < sampler->rows; ++row) {
    /* As unsigned, SXL_NONE is the latest of all. */
    if ((uint64_t)moments[row].turn < (uint64_t)moments[oldest].turn) {
      oldest = row;
    }
  }
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    sxl_write_moments(&view->out, group * sampler->rows + row,
                      &moments[(row + oldest) % sampler->rows]);
  }
}

static void add_variant_column(struct sxl_table_builder *builder, const struct sxl_record *record) {
  const int64_t rows = record->monitor.sampling.sampler.rows;
  int64_t *variants = sxl_table_add_integers(builder, "variant", SXL_SHAPE(record->groups * rows));
  for (int64_t row = 0; builder->status == SXL_OK && row < record->groups * rows; ++row) {
    variants[row] = row / rows;
  }
}

/* ---- Whole tables --------------------------------------------------------------------------- */

/* A view without a table gets a new one. */
static int32_t update_view(struct view *view, struct sxl_records *records,
                           const struct sxl_record *record, sxl_particles *particles) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  if (view->table == NULL) {
    struct sxl_table_builder builder = {0};
    if (record->monitor.sampling.by_variant) {
      add_variant_column(&builder, record);
    }
    if (record->moments != NULL) {
      sxl_add_moment_columns(&builder, record->groups * sampler->rows, &view->out);
    } else {
      sxl_add_sample_columns(&builder, sampler->rows, sampler->columns, &view->out);
    }
    SXL_TRY(sxl_table_finish(&builder, &view->table));
    view->stale = (struct rows){0, sampler->rows};
  }
  if (record->moments != NULL) {
    for (int64_t group = 0; group < record->groups; ++group) {
      fill_moments(view, record, group);
    }
  } else {
    SXL_TRY(fill_samples(view, &records->samples, &record->monitor.sampling, particles));
  }
  view->stale = (struct rows){sampler->rows, 0};
  return SXL_OK;
}

static struct view *unshared_view_of(struct sxl_kept_tables *kept) {
  for (int i = 0; i < KEPT_TABLES; ++i) {
    if (kept->views[i].table != NULL && sxl_table_is_unshared(kept->views[i].table)) {
      return &kept->views[i];
    }
  }
  struct view *view = &kept->views[kept->next];
  kept->next = (kept->next + 1) % KEPT_TABLES;
  free_view(view);
  return view;
}

int32_t sxl_records_tabulate(struct sxl_records *records, struct sxl_record *record,
                             sxl_particles *particles, sxl_table **table) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  if (record->was_tabulated && record->kept == NULL && sampler->rows >= FEWEST_KEPT_ROWS) {
    SXL_NEW(record->kept, 1);
    records->keeps_tables = true;
  }
  record->was_tabulated = true;
  struct view once = {0};
  struct view *view = record->kept != NULL ? unshared_view_of(record->kept) : &once;
  const int32_t status = update_view(view, records, record, particles);
  if (status == SXL_OK) {
    sxl_table_retain(*table = view->table);
  }
  free_view(status == SXL_OK ? &once : view);
  return status;
}

int32_t sxl_records_tabulate_trace(struct sxl_records *records, sxl_particles *particles,
                                   sxl_table **table) {
  const struct sxl_sampler *sampler = &records->trace_sampler;
  SXL_CHECK(sampler->rows > 0, SXL_ERROR_NOT_FOUND, "this set has not been traced");
  struct sxl_table_builder builder = {0};
  struct view view = {0};
  sxl_add_sample_columns(&builder, sampler->rows, sampler->columns, &view.out);
  if (builder.status == SXL_OK) {
    builder.status = fill_samples(&view, &records->trace,
                                  &(struct sxl_sampling){.sampler = *sampler}, particles);
  }
  free_view(&view);
  int64_t *elements = sxl_table_add_integers(&builder, "at_element", SXL_SHAPE(sampler->rows));
  for (int64_t row = 0; builder.status == SXL_OK && row < sampler->rows; ++row) {
    elements[row] = records->trace_begin + row;
  }
  return sxl_table_finish(&builder, table);
}
