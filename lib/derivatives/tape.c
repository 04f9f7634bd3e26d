#include "derivatives/tape.h"

#include "base/memory.h"

/* A tape of this many nodes takes 3 GiB. */
enum { MOST_NODES = 1 << 26 };

void sxl_step_tape_free(struct sxl_step_tape *tape) {
  free(tape->nodes);
  *tape = (struct sxl_step_tape){0};
}

static int32_t grow(struct sxl_step_tape *tape) {
  SXL_CHECK(tape->count < MOST_NODES, SXL_ERROR_UNSUPPORTED,
            "its map takes more than %d operations, which is too many to expand", MOST_NODES);
  SXL_RESERVE(tape->nodes, tape->capacity, tape->count + 1);
  return SXL_OK;
}

bool sxl_grow_tape(struct sxl_step_tape *tape) {
  if (tape->status == SXL_OK) {
    tape->status = grow(tape);
  }
  return tape->status == SXL_OK;
}

static inline void note_use(struct sxl_node *nodes, int32_t argument, int32_t reader) {
  if (nodes[argument].uses++ == 0) {
    nodes[argument].last_use = reader;
  }
}

/* Going backwards, the first reader of a node is its last. Few nodes are needless, so closing their
 * gaps would cost more than passing over them. */
void sxl_prune_tape(struct sxl_step_tape *tape) {
  struct sxl_node *nodes = tape->nodes;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    note_use(nodes, tape->outputs[field], (int32_t)tape->count);
  }
  for (int32_t i = (int32_t)tape->count - 1, inputs = tape->inputs; i >= inputs; --i) {
    struct sxl_node *node = &nodes[i];
    if (node->kind == NODE_CONSTANT) {
      continue;
    }
    if (node->uses == 0) {
      node->kind = NODE_CONSTANT;
      node->arguments[0] = node->arguments[1] = node->arguments[2] = SXL_NONE;
      continue;
    }
    note_use(nodes, node->arguments[0], i);
    if (node->arguments[1] != SXL_NONE) {
      note_use(nodes, node->arguments[1], i);
    }
    if (node->arguments[2] != SXL_NONE) {
      note_use(nodes, node->arguments[2], i);
    }
  }
}
