#include "compiler/superinstructions.h"

#include "compiler/row_source.h"

#include <stdlib.h>

/* Gives each op the row that starts the fastest way from there to the end of the run. */
static void mark_run(const struct sxl_rows *rows, union sxl_word *run) {
  union sxl_word *ops[SXL_RUN_WORDS];
  int cycles_left[SXL_RUN_WORDS] = {0};
  int count = 0;
  for (union sxl_word *op = run + 1; op->op.kind != OP_END; op += op->op.words) {
    ops[count++] = op;
  }
  for (int i = count - 1; i >= 0; --i) {
    ops[i]->op.superinstruction = 0;
    cycles_left[i] = sxl_cycles_to_interpret(ops[i]) + cycles_left[i + 1];
    for (int number = 1; number <= rows->count; ++number) {
      const struct sxl_row *row = &rows->items[number - 1];
      if (sxl_row_starts_at(row, ops[i]) &&
          SXL_ROW_CYCLES + cycles_left[i + row->length] < cycles_left[i]) {
        cycles_left[i] = SXL_ROW_CYCLES + cycles_left[i + row->length];
        ops[i]->op.superinstruction = (short)number;
      }
    }
  }
}

static void mark_code(const struct sxl_rows *rows, struct sxl_code *code) {
  union sxl_word *stream = code->stream.host;
  for (union sxl_word *run = stream; run - stream < code->fused_words; run = sxl_run_after(run)) {
    mark_run(rows, run);
  }
  sxl_mirror_wrote(&code->stream, NULL);
}

int32_t sxl_mark_superinstructions(struct sxl_superinstructions *set, struct sxl_code *code) {
  if (code->is_marked) {
    return SXL_OK;
  }
  const bool is_new = set->rows.count == 0;
  SXL_TRY(is_new ? sxl_choose_rows(code, &set->rows) : SXL_OK);
  mark_code(&set->rows, code);
  if (is_new && set->rows.count > 0) {
    sxl_write_row_source(&set->rows, code, &set->source);
  }
  const int32_t status = set->source.status;
  if (status != SXL_OK) {
    free(set->source.data);
    *set = (struct sxl_superinstructions){0};
  }
  code->is_marked = status == SXL_OK;
  return status;
}
