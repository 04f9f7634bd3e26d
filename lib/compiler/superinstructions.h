/* Finds the rows of ops that a line repeats, so that a kernel can run each with one dispatch. */
#ifndef SXL_COMPILER_SUPERINSTRUCTIONS_H
#define SXL_COMPILER_SUPERINSTRUCTIONS_H

#include "base/text.h"
#include "compiler/rows.h"

/* A set starts zeroed; its owner frees the source's data. */
struct sxl_superinstructions {
  struct sxl_rows rows;   /* The first is superinstruction 1. */
  struct sxl_text source; /* The definition of run_superinstructions(), or nothing. */
};

/* Marks where the set's superinstructions start in a code's fused steps, if the code has changed.
 * An empty set is first chosen from the code. The set then never changes, so that changing an
 * attribute never rebuilds the kernel. */
int32_t sxl_mark_superinstructions(struct sxl_superinstructions *set, struct sxl_code *code);

#endif
