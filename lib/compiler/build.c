/* Brings a compiled line up to date: by compiler/patch.c where the changes fit in place, and
 * otherwise by lowering the whole line. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "compiler/code.h"
#include "compiler/elements/binning.h"
#include "compiler/elements/rf_systems.h"
#include "compiler/extent.h"
#include "compiler/patch.h"
#include "compiler/segments.h"
#include "lattice/frozen.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <string.h>

static int32_t add_monitor(struct sxl_code *code, const sxl_elements *elements, int64_t place,
                           struct sxl_sampling sampling) {
  SXL_RESERVE(code->monitors, code->monitor_capacity, code->monitor_count + 1);
  const struct sxl_element *element = sxl_resolve(elements->places[place]);
  struct sxl_monitor *monitor = &code->monitors[code->monitor_count++];
  *monitor = (struct sxl_monitor){element, element->revision, elements->serials[place],
                                  place,   sampling,          NULL};
  if (!sampling.binned) {
    return SXL_OK;
  }
  return sxl_element_prefix_error(
      element, sxl_find_binning(element, code->positions[code->count], &monitor->binning));
}

static int32_t lower_steps(struct sxl_code *code, struct sxl_layout layout,
                           struct sxl_emitter *out) {
  struct sxl_step *steps = code->steps.host;
  code->speed_of_light = layout.line.elements->options[LINE_SPEED_OF_LIGHT] != 0.0;
  code->frozen = sxl_frozen_in(layout.line.elements);
  for (int64_t place = 0; place < code->count; ++place) {
    steps[place] = (struct sxl_step){SXL_NONE, SXL_NONE, 0, SXL_NONE};
  }
  for (int64_t begin = 0; !code->is_unfused && begin < code->count;
       begin = steps[begin].fused_end) {
    SXL_TRY(sxl_lower_segment(out, layout, begin, &steps[begin].fused, &steps[begin].fused_end));
    ++code->segments;
    code->ops += out->ops;
  }
  code->fused_words = out->count;
  code->instructions[code->count] = out->instructions;
  for (int64_t place = 0; place < code->count; ++place) {
    const struct sxl_element *element = sxl_resolve(layout.line.elements->places[place]);
    SXL_TRY(sxl_lower_single(out, layout, place, &steps[place].single));
    if (code->collective == NULL && sxl_is_collective(element)) {
      code->collective = element;
    }
    if (sxl_stands_alone(element)) {
      steps[place].sampler =
          sxl_is_barrier(&out->sampling) ? SXL_NONE : (int32_t)code->monitor_count;
      SXL_TRY(add_monitor(code, layout.line.elements, place, out->sampling));
    }
  }
  return SXL_OK;
}

static int32_t build(struct sxl_code *code, const sxl_elements *elements, struct sxl_emitter *out) {
  SXL_TRY(sxl_check_extent(elements));
  code->count = elements->count;
  code->tests_every_exit = sxl_tests_every_exit(elements);
  SXL_NEW(code->positions, elements->count + 1);
  SXL_NEW(code->instructions, elements->count + 1);
  SXL_TRY(sxl_shared_tables_begin(&code->tables));
  SXL_TRY(sxl_users_collect(&code->users, elements));
  for (int64_t place = 0; place < elements->count; ++place) {
    code->positions[place + 1] =
        code->positions[place] + sxl_element_length(elements->places[place]);
  }
  SXL_TRY(sxl_mirror_reserve(&code->steps, elements->count, sizeof(struct sxl_step)));
  const struct sxl_layout layout = {{elements, code->positions, &code->users},
                                    &code->schedule,
                                    code->instructions,
                                    code->tests_every_exit};
  SXL_TRY(sxl_schedule_build(&code->schedule, layout.line, out));
  SXL_TRY(lower_steps(code, layout, out));
  SXL_TRY(sxl_mirror_reserve(&code->stream, out->count, sizeof(union sxl_word)));
  if (out->count > 0) {
    memcpy(code->stream.host, out->words, (size_t)out->count * sizeof(union sxl_word));
  }
  sxl_mirror_wrote(&code->steps, NULL);
  sxl_mirror_wrote(&code->stream, NULL);
  code->words = out->count;
  code->used_ops = out->used_ops;
  code->build = elements->revision;
  return SXL_OK;
}

static void find_secondaries(struct sxl_code *code, const sxl_elements *elements) {
  code->emitting_element = NULL;
  code->most_secondaries = 0;
  for (int64_t place = elements->count - 1; place >= 0; --place) {
    const int64_t most = sxl_most_secondaries(elements->places[place]);
    code->emitting_element = most > 0 ? elements->places[place] : code->emitting_element;
    code->most_secondaries = most > code->most_secondaries ? most : code->most_secondaries;
  }
}

/* Wakes are lowered for the line's RF buckets, so no patch can follow a change of those. */
static uint64_t frequencies_for_wakes(const struct sxl_code *code, const sxl_elements *elements) {
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    if (code->monitors[i].sampling.collective.kind == COLLECTIVE_WAKE) {
      return sxl_digest_frequencies(elements);
    }
  }
  return 0;
}

int32_t sxl_code_update(struct sxl_code *code, const sxl_elements *elements) {
  if (code->positions != NULL && code->revision == elements->revision) {
    return SXL_OK;
  }
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = SXL_OK;
  if (code->positions == NULL || code->revision < elements->layout_revision ||
      code->frequencies != frequencies_for_wakes(code, elements) ||
      !sxl_code_patch(code, elements)) {
    struct sxl_emitter out = {.tables = &code->tables};
    const struct sxl_shared_tables kept = code->tables;
    code->tables = (struct sxl_shared_tables){0};
    const bool is_unfused = code->is_unfused;
    sxl_code_free(code);
    code->tables = kept;
    code->is_unfused = is_unfused;
    status = build(code, elements, &out);
    sxl_emitter_free(&out);
    code->frequencies = frequencies_for_wakes(code, elements);
  }
  sxl_arithmetic_leave(&callers);
  find_secondaries(code, elements);
  code->is_ring = code->collective != NULL && sxl_is_ring(elements);
  code->revision = status == SXL_OK ? elements->revision : 0;
  return status;
}

int32_t sxl_code_prepare(struct sxl_code *code, const sxl_elements *elements) {
  if (code->positions == NULL || code->revision != elements->revision) {
    SXL_TRY(sxl_check_supported(elements, USE_TRACKING));
    SXL_TRY(sxl_check_radiators(elements));
  }
  return sxl_code_update(code, elements);
}

static int32_t summarize(const struct sxl_code *code, sxl_table **summary) {
  struct sxl_table_builder table = {0};
  sxl_table_add_real(&table, "length", code->positions[code->count]);
  sxl_table_add_integer(&table, "segments", code->segments);
  sxl_table_add_integer(&table, "ops", code->ops);
  sxl_table_add_integer(&table, "instructions", (int64_t)code->instructions[code->count]);
  sxl_table_add_integer(&table, "bytes", code->fused_words * (int64_t)sizeof(union sxl_word));
  return sxl_table_finish(&table, summary);
}

SXL_EXPORT int32_t sxl_elements_summarize(const sxl_elements *elements, sxl_table **summary) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(summary);
  struct sxl_code code = {0};
  sxl_elements_lock(elements);
  int32_t status = sxl_elements_unlock(elements, sxl_code_update(&code, elements));
  if (status == SXL_OK) {
    status = summarize(&code, summary);
  }
  sxl_code_free(&code);
  return status;
}
