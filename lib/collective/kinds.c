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

int32_t sxl_prepare_collectives(sxl_job *job) {
  const double start = sxl_now();
  for (int64_t i = 0; i < job->code.monitor_count; ++i) {
    const struct sxl_monitor *monitor = &job->code.monitors[i];
    const struct sxl_collective *element = &monitor->sampling.collective;
    if (element->kind != NOT_COLLECTIVE && monitor->place < job->line_end) {
      SXL_TRY(sxl_element_prefix_error(monitor->element, prepare(job, element)));
    }
  }
  job->profile.compile_seconds += job->code.collective != NULL ? sxl_now() - start : 0.0;
  return SXL_OK;
}

static const struct sxl_collective *element_of(const struct sxl_record *record) {
  return &record->monitor.sampling.collective;
}

static struct sxl_report next_report(const struct sxl_record *record, int64_t turn,
                                     const int64_t *totals) {
  struct sxl_report next = *record->report;
  ++next.kicks;
  next.turn = turn;
  next.count = totals[POPULATION_COUNT];
  return next;
}

static int32_t conclude(const struct sxl_pending *pending, const struct sxl_beam *beam,
                        const int64_t *totals) {
  (void)beam;
  const struct sxl_collective *element = element_of(pending->record);
  SXL_TRY(sxl_check_population(totals));
  if (totals[POPULATION_COUNT] > 0) {
    struct sxl_report next = next_report(pending->record, pending->at.turn, totals);
    SXL_TRY(sxl_collective_kinds[element->kind]->conclude(element, totals, &next));
    *pending->record->report = next;
  }
  return SXL_OK;
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_record *record,
                   const int64_t *totals) {
  const struct sxl_collective *element = element_of(record);
  SXL_TRY(sxl_check_population(totals));
  if (totals[POPULATION_COUNT] > 0) {
    const struct sxl_population population = population_in(totals, barrier->beam->particles->mass0);
    struct sxl_report next = next_report(record, barrier->at.turn, totals);
    SXL_TRY(sxl_collective_kinds[element->kind]->act(
        barrier, &population, element, barrier->job->workspaces[element->kind], &next));
    *record->report = next;
  }
  return SXL_OK;
}

/* A fault that the drain finds belongs to an earlier element, and names it. */
static int32_t run(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  sxl_job *job = barrier->job;
  const struct sxl_collective *element = element_of(record);
  const struct sxl_element *named = record->monitor.element;
  const struct sxl_collective_kind *kind = sxl_collective_kinds[element->kind];
  int32_t first = 0;
  if (kind->measure_and_queue != NULL) {
    SXL_TRY(sxl_element_prefix_error(
        named, kind->measure_and_queue(barrier, element, record->memory,
                                       job->workspaces[element->kind], &first)));
    sxl_backlog_add(&job->backlog,
                    (struct sxl_pending){conclude, record, barrier->at, first, 0, 0});
    return SXL_OK;
  }
  SXL_TRY(
      sxl_element_prefix_error(named, sxl_barrier_measure(barrier, kind->measure, NULL, &first)));
  if (kind->act != NULL) {
    SXL_TRY(sxl_drain(job, barrier->beam));
    return sxl_element_prefix_error(named,
                                    act(barrier, record, sxl_barrier_totals(barrier, first)));
  }
  SXL_TRY(sxl_element_prefix_error(
      named, kind->queue(barrier, element, job->workspaces[element->kind], first)));
  sxl_backlog_add(&job->backlog, (struct sxl_pending){conclude, record, barrier->at, first, 0, 0});
  return SXL_OK;
}

int32_t sxl_run_collective(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  struct sxl_profile *profile = &barrier->job->profile;
  /* The time of any drain is part of this. */
  const double start = sxl_now() - profile->run_seconds;
  const int32_t status = run(barrier, record);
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

int32_t sxl_tabulate_report(const struct sxl_record *record, sxl_table **table) {
  struct sxl_table_builder builder = {0};
  const struct sxl_collective_kind *kind =
      sxl_collective_kinds[record->monitor.sampling.collective.kind];
  const struct sxl_report *report = record->report;
  sxl_table_add_integer(&builder, "kicks", report->kicks);
  sxl_table_add_integer(&builder, "at_turn", report->turn);
  sxl_table_add_integer(&builder, "count", report->count);
  for (int i = 0; i < SXL_REPORT_VALUES && kind->integers[i] != NULL; ++i) {
    sxl_table_add_integer(&builder, kind->integers[i], report->integers[i]);
  }
  for (int i = 0; i < SXL_REPORT_VALUES && kind->reals[i] != NULL; ++i) {
    sxl_table_add_real(&builder, kind->reals[i], report->kicks > 0 ? report->reals[i] : NAN);
  }
  return sxl_table_finish(&builder, table);
}
