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

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                   struct sxl_report *report) {
  struct sxl_population population;
  SXL_TRY(sxl_barrier_count(barrier, &population));
  if (population.count == 0) {
    return SXL_OK;
  }
  struct sxl_report next = *report;
  ++next.kicks;
  next.turn = barrier->at.turn;
  next.count = population.count;
  SXL_TRY(sxl_collective_kinds[element->kind]->act(barrier, &population, element,
                                                   barrier->job->workspaces[element->kind], &next));
  *report = next;
  return SXL_OK;
}

int32_t sxl_run_collective(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  const double start = sxl_now();
  const int32_t status = act(barrier, &record->monitor.sampling.collective, record->report);
  barrier->job->profile.run_seconds += sxl_now() - start;
  return sxl_element_prefix_error(record->monitor.element, status);
}

void sxl_release_collectives(sxl_job *job) {
  for (int kind = NOT_COLLECTIVE + 1; kind < COLLECTIVE_KINDS; ++kind) {
    if (job->workspaces[kind] != NULL) {
      sxl_collective_kinds[kind]->release(job->workspaces[kind]);
      free(job->workspaces[kind]);
    }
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
