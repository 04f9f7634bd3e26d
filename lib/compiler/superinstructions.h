/* Finds the rows of ops that a line repeats, so that a kernel can run each with one dispatch. */
#ifndef SXL_COMPILER_SUPERINSTRUCTIONS_H
#define SXL_COMPILER_SUPERINSTRUCTIONS_H

#include "base/text.h"
#include "compiler/code.h"

enum { SXL_MOST_SUPERINSTRUCTIONS = 15, SXL_SUPERINSTRUCTION_OPS = 10 };

struct sxl_superinstruction {
  int length;
  union sxl_word heads[SXL_SUPERINSTRUCTION_OPS];
};

/* Starts zeroed; its owner frees the source's data. */
struct sxl_superinstructions {
  int count;
  struct sxl_superinstruction superinstructions[SXL_MOST_SUPERINSTRUCTIONS];
  struct sxl_text source; /* The definition of run_superinstruction(), or nothing. */
};

/* Marks where the book's phrases start in a code's fused steps, if that has changed. An empty book
 * first learns from the code. It then never changes, so that no knob builds a kernel. */
int32_t sxl_mark_superinstructions(struct sxl_superinstructions *book, struct sxl_code *code);

#endif
