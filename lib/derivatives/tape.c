#include "derivatives/tape.h"

#include "base/memory.h"

/* A tape of this many nodes takes 2 GiB. */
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

/* `renumbered` is first a flag for the nodes that are needed, and then their new index. It stays at
 * the old index as a node moves. */
void sxl_prune_tape(struct sxl_step_tape *tape) {
  struct sxl_node *nodes = tape->nodes;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    nodes[tape->outputs[field]].renumbered = true;
  }
  for (int64_t i = tape->count - 1; i >= 0; --i) {
    for (int j = 0; nodes[i].renumbered && j < 3 && nodes[i].arguments[j] != SXL_NONE; ++j) {
      nodes[nodes[i].arguments[j]].renumbered = true;
    }
  }
  int32_t count = 0;
  for (int64_t i = 0; i < tape->count; ++i) {
    if (i >= tape->inputs && !nodes[i].renumbered) {
      continue;
    }
    struct sxl_node *moved = &nodes[count];
    nodes[i].renumbered = count;
    moved->value = nodes[i].value;
    moved->kind = nodes[i].kind;
    moved->last_use = SXL_NONE;
    for (int j = 0; j < 3; ++j) {
      int32_t argument = nodes[i].arguments[j];
      if (argument != SXL_NONE) {
        argument = nodes[argument].renumbered;
        nodes[argument].last_use = count;
      }
      moved->arguments[j] = argument;
    }
    ++count;
  }
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    tape->outputs[field] = nodes[tape->outputs[field]].renumbered;
    nodes[tape->outputs[field]].last_use = count;
  }
  tape->count = count;
}
