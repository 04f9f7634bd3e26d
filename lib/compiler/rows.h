/* Chooses the rows of ops that are worth straight code in a GPU's kernel. */
#ifndef SXL_COMPILER_ROWS_H
#define SXL_COMPILER_ROWS_H

#include "compiler/code.h"

enum { SXL_MOST_ROWS = 31, SXL_ROW_OPS = 32 };

/* The kinds and counts of ops that follow each other. It has no operands. */
struct sxl_row {
  int length;
  union sxl_word heads[SXL_ROW_OPS];
};

/* The most frequent row comes first. */
struct sxl_rows {
  int count;
  struct sxl_row items[SXL_MOST_ROWS];
};

/* A GPU takes about this many cycles to go from one row to the next. */
enum { SXL_ROW_CYCLES = 100 };

/* The same for an op outside any row, whose count the kernel has to read. */
int sxl_cycles_to_interpret(const union sxl_word *op);

/* Chooses rows from the fused steps of a code. */
int32_t sxl_choose_rows(const struct sxl_code *code, struct sxl_rows *rows);

static inline bool sxl_ops_are_alike(const union sxl_word *a, const union sxl_word *b) {
  return a->op.kind == b->op.kind && a->op.count == b->op.count && a->op.words == b->op.words;
}

/* No row contains an END, so the comparison stays within the run. */
static inline bool sxl_row_starts_at(const struct sxl_row *row, const union sxl_word *op) {
  int i = 0;
  for (; i < row->length && sxl_ops_are_alike(op, &row->heads[i]); ++i) {
    op += op->op.words;
  }
  return i == row->length;
}

static inline union sxl_word *sxl_run_after(union sxl_word *run) {
  return run + run->run.words + (ptrdiff_t)run->run.patches * SXL_PATCH_WORDS;
}

#endif
