#include "compile/program.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "compile/segments.h"
#include "elements/family.h"
#include "elements/geometry.h"

#include <string.h>

void sxl_program_free(struct sxl_program *program) {
  sxl_buffer_free(&program->stream);
  sxl_buffer_free(&program->steps);
  free(program->positions);
  free(program->monitors);
  *program = (struct sxl_program){0};
}

static int32_t add_monitor(struct sxl_program *program, const struct sxl_element *element,
                           int64_t place, struct sxl_sampling sampling) {
  SXL_RESERVE(program->monitors, program->monitor_capacity, program->monitor_count + 1);
  int64_t occurrence = 0;
  for (int64_t i = 0; i < program->monitor_count; ++i) {
    occurrence += program->monitors[i].element == element;
  }
  program->monitors[program->monitor_count++] =
      (struct sxl_monitor){element, element->revision, occurrence, place, sampling};
  return SXL_OK;
}

static int32_t lower_steps(struct sxl_program *program, struct sxl_layout layout,
                           struct sxl_emitter *out) {
  struct sxl_step *steps = program->steps.host;
  for (int64_t place = 0; place < program->count; ++place) {
    steps[place] = (struct sxl_step){SXL_NONE, SXL_NONE, 0, SXL_NONE};
  }
  for (int64_t begin = 0; begin < program->count; begin = steps[begin].fused_end) {
    SXL_TRY(sxl_lower_segment(out, layout, begin, &steps[begin].fused, &steps[begin].fused_end));
    ++program->segments;
    program->ops += out->ops;
  }
  program->fused_words = out->count;
  for (int64_t place = 0; place < program->count; ++place) {
    const struct sxl_element *element = sxl_resolve(layout.elements->places[place]);
    SXL_TRY(sxl_lower_single(out, layout, place, &steps[place].single));
    if (element->type->traits & MONITOR) {
      steps[place].probe = out->sampling.moments ? SXL_NONE : (int32_t)program->monitor_count;
      SXL_TRY(add_monitor(program, element, place, out->sampling));
    }
  }
  return SXL_OK;
}

static int32_t build(struct sxl_program *program, const sxl_elements *elements,
                     struct sxl_emitter *out) {
  program->count = elements->count;
  SXL_NEW(program->positions, elements->count + 1);
  for (int64_t place = 0; place < elements->count; ++place) {
    program->positions[place + 1] =
        program->positions[place] + sxl_element_length(elements->places[place]);
  }
  SXL_TRY(sxl_buffer_reserve(&program->steps, elements->count, sizeof(struct sxl_step)));
  SXL_TRY(lower_steps(program, (struct sxl_layout){elements, program->positions}, out));
  SXL_TRY(sxl_buffer_reserve(&program->stream, out->count, sizeof(union sxl_word)));
  if (out->count > 0) {
    memcpy(program->stream.host, out->words, (size_t)out->count * sizeof(union sxl_word));
  }
  sxl_buffer_wrote(&program->steps, NULL);
  sxl_buffer_wrote(&program->stream, NULL);
  program->used_ops = out->used_ops;
  program->build = elements->revision;
  return SXL_OK;
}

int32_t sxl_program_update(struct sxl_program *program, const sxl_elements *elements) {
  if (program->revision == elements->revision) {
    return SXL_OK;
  }
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = SXL_OK;
  if (program->revision < elements->layout_revision || !sxl_program_patch(program, elements)) {
    struct sxl_emitter out = {0};
    sxl_program_free(program);
    status = build(program, elements, &out);
    free(out.words);
  }
  sxl_arithmetic_leave(&callers);
  program->revision = status == SXL_OK ? elements->revision : 0;
  return status;
}

static int32_t summarize(const struct sxl_program *program, sxl_table **summary) {
  struct sxl_table_builder table = {0};
  double *length = sxl_table_add_reals(&table, "length", SXL_SINGLE);
  int64_t *segments = sxl_table_add_integers(&table, "segments", SXL_SINGLE);
  int64_t *ops = sxl_table_add_integers(&table, "ops", SXL_SINGLE);
  int64_t *bytes = sxl_table_add_integers(&table, "bytes", SXL_SINGLE);
  if (table.status == SXL_OK) {
    *length = program->positions[program->count];
    *segments = program->segments;
    *ops = program->ops;
    *bytes = program->fused_words * (int64_t)sizeof(union sxl_word);
  }
  return sxl_table_finish(&table, summary);
}

SXL_EXPORT int32_t sxl_elements_summarize(const sxl_elements *elements, sxl_table **summary) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(summary);
  struct sxl_program program = {0};
  sxl_elements_lock(elements);
  int32_t status = sxl_elements_unlock(elements, sxl_program_update(&program, elements));
  if (status == SXL_OK) {
    status = summarize(&program, summary);
  }
  sxl_program_free(&program);
  return status;
}
