#include "collective/kinds.h"

#include "base/memory.h"
#include "base/table.h"

#define LIST_KIND(kind, name) [COLLECTIVE_##kind] = &sxl_##name##_kind,
const struct sxl_collective_kind *const sxl_collective_kinds[COLLECTIVE_KINDS] = {
    NULL, SXL_COLLECTIVES(LIST_KIND)};

static int32_t prepare(sxl_job *job, const struct sxl_collective *element) {
  const struct sxl_collective_kind *kind = sxl_collective_kinds[element->kind];
  void **workspace = &job->workspaces[element->kind];
  *workspace = *workspace != NULL ? *workspace : sxl_allocate(1, kind->workspace_bytes);
  if (*workspace == NULL) {
    return SXL_ERROR_MEMORY;
  }
  return kind->prepare != NULL ? kind->prepare(job, element, *workspace) : SXL_OK;
}

static int32_t prepare_line(sxl_job *job, const struct sxl_code *code) {
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    const struct sxl_monitor *monitor = &code->monitors[i];
    const struct sxl_collective *element = &monitor->sampling.collective;
    if (element->kind != NOT_COLLECTIVE && monitor->place < job->line_end) {
      SXL_TRY(sxl_element_prefix_error(monitor->element, prepare(job, element)));
    }
  }
  return SXL_OK;
}

int32_t sxl_prepare_collectives(sxl_job *job) {
  if (job->code.collective == NULL) {
    return SXL_OK;
  }
  const double start = sxl_now();
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    SXL_TRY(
        sxl_variant_prefix_error(job, variant, prepare_line(job, sxl_variant_code(job, variant))));
  }
  /* A rank with no particles makes no launch, but its passes read the tables too. */
  SXL_TRY(sxl_ensemble_refresh_tables(job));
  job->profile.compile_seconds += sxl_now() - start;
  return SXL_OK;
}

/* All variants list their monitors alike. */
static const struct sxl_collective *element_of(sxl_job *job, const struct sxl_beam *beam,
                                               const struct sxl_record *record, int64_t variant) {
  return &sxl_variant_code(job, variant)
              ->monitors[record - beam->records.items]
              .sampling.collective;
}

static struct sxl_report next_report(const struct sxl_report *last, int64_t turn,
                                     const int64_t *totals) {
  struct sxl_report next = *last;
  ++next.kicks;
  next.turn = turn;
  next.count = totals[POPULATION_COUNT];
  return next;
}

static int32_t conclude(const struct sxl_pending *pending, sxl_job *job,
                        const struct sxl_beam *beam, const int64_t *totals) {
  const struct sxl_collective *element = element_of(job, beam, pending->record, pending->variant);
  struct sxl_report *report =
      &sxl_collective_record_of(&beam->records, pending->record, pending->variant)->report;
  SXL_TRY(sxl_check_population(totals));
  if (totals[POPULATION_COUNT] > 0) {
    struct sxl_report next = next_report(report, pending->at.turn, totals);
    SXL_TRY(sxl_collective_kinds[element->kind]->conclude(element, totals, &next));
    *report = next;
  }
  return SXL_OK;
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                   struct sxl_report *report, const int64_t *totals) {
  SXL_TRY(sxl_check_population(totals));
  if (totals[POPULATION_COUNT] > 0) {
    const struct sxl_population population = population_in(totals, barrier->beam->particles->mass0);
    struct sxl_report next = next_report(report, barrier->at.turn, totals);
    SXL_TRY(sxl_collective_kinds[element->kind]->act(
        barrier, &population, element, barrier->job->workspaces[element->kind], &next));
    *report = next;
  }
  return SXL_OK;
}

/* Measures the beam, and queues the kick too unless the host must steer it. */
static int32_t queue(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                     struct sxl_element_memory *memory, int32_t *first) {
  const struct sxl_collective_kind *kind = sxl_collective_kinds[element->kind];
  void *workspace = barrier->job->workspaces[element->kind];
  if (kind->measure_and_queue != NULL) {
    return kind->measure_and_queue(barrier, element, memory, workspace, first);
  }
  SXL_TRY(sxl_barrier_measure(barrier, kind->measure, NULL, first));
  return kind->queue != NULL ? kind->queue(barrier, element, workspace, *first) : SXL_OK;
}

/* A fault that the drain finds belongs to an earlier element or variant, and names it. */
static int32_t run(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  sxl_job *job = barrier->job;
  const int64_t variant = barrier->variant;
  const struct sxl_collective *element = element_of(job, barrier->beam, record, variant);
  struct sxl_collective_record *own =
      sxl_collective_record_of(&barrier->beam->records, record, variant);
  int32_t first = 0;
  SXL_TRY(sxl_blame_barrier(job, record, variant, barrier->at,
                            queue(barrier, element, &own->memory, &first)));
  if (sxl_collective_kinds[element->kind]->act == NULL) {
    sxl_backlog_add(&job->backlog,
                    (struct sxl_pending){conclude, record, barrier->at, variant, first, 0, 0});
    return SXL_OK;
  }
  SXL_TRY(sxl_drain(job, barrier->beam));
  return sxl_blame_barrier(job, record, variant, barrier->at,
                           act(barrier, element, &own->report, sxl_barrier_totals(barrier, first)));
}

int32_t sxl_run_collective(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  struct sxl_profile *profile = &barrier->job->profile;
  /* The time of any drain is part of this. */
  const double start = sxl_now() - profile->run_seconds;
  const int32_t status = sxl_barrier_each_variant(barrier, record, run);
  profile->run_seconds = sxl_now() - start;
  return status;
}

void sxl_release_collectives(sxl_job *job) {
  for (int kind = NOT_COLLECTIVE + 1; kind < COLLECTIVE_KINDS; ++kind) {
    if (job->workspaces[kind] != NULL && sxl_collective_kinds[kind]->release != NULL) {
      sxl_collective_kinds[kind]->release(job->workspaces[kind]);
    }
    free(job->workspaces[kind]);
  }
}

int32_t sxl_tabulate_report(const struct sxl_records *records, const struct sxl_record *record,
                            sxl_table **table) {
  struct sxl_table_builder builder = {0};
  const struct sxl_collective_kind *kind =
      sxl_collective_kinds[record->monitor.sampling.collective.kind];
  const struct sxl_shape shape = records->variants > 1 ? SXL_SHAPE(records->variants) : SXL_SINGLE;
  int64_t *kicks = sxl_table_add_integers(&builder, "kicks", shape);
  int64_t *turns = sxl_table_add_integers(&builder, "at_turn", shape);
  int64_t *counts = sxl_table_add_integers(&builder, "count", shape);
  int64_t *tallies[SXL_REPORT_VALUES] = {0};
  double *reals[SXL_REPORT_VALUES] = {0};
  for (int i = 0; i < SXL_REPORT_VALUES && kind->integers[i] != NULL; ++i) {
    tallies[i] = sxl_table_add_integers(&builder, kind->integers[i], shape);
  }
  for (int i = 0; i < SXL_REPORT_VALUES && kind->reals[i] != NULL; ++i) {
    reals[i] = sxl_table_add_reals(&builder, kind->reals[i], shape);
  }
  for (int64_t variant = 0; builder.status == SXL_OK && variant < records->variants; ++variant) {
    const struct sxl_report *report = &sxl_collective_record_of(records, record, variant)->report;
    kicks[variant] = report->kicks;
    turns[variant] = report->turn;
    counts[variant] = report->count;
    for (int i = 0; i < SXL_REPORT_VALUES && tallies[i] != NULL; ++i) {
      tallies[i][variant] = report->integers[i];
    }
    for (int i = 0; i < SXL_REPORT_VALUES && reals[i] != NULL; ++i) {
      reals[i][variant] = report->kicks > 0 ? report->reals[i] : NAN;
    }
  }
  return sxl_table_finish(&builder, table);
}
