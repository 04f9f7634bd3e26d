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
static void mark_needed(struct sxl_step_tape *tape) {
  struct sxl_node *nodes = tape->nodes;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    nodes[tape->outputs[field]].renumbered = true;
  }
  for (int64_t i = tape->count - 1; i >= tape->inputs; --i) {
    const struct sxl_node *node = &nodes[i];
    if (node->renumbered && node->kind != NODE_CONSTANT) {
      const int32_t a = node->arguments[0];
      const int32_t b = node->arguments[1];
      const int32_t c = node->arguments[2];
      nodes[a].renumbered = true;
      nodes[b != SXL_NONE ? b : a].renumbered = true;
      nodes[c != SXL_NONE ? c : a].renumbered = true;
    }
  }
}

static inline int32_t read_by(struct sxl_node *nodes, int32_t argument, int32_t reader) {
  if (argument == SXL_NONE) {
    return SXL_NONE;
  }
  const int32_t moved = nodes[argument].renumbered;
  nodes[moved].last_use = reader;
  return moved;
}

void sxl_prune_tape(struct sxl_step_tape *tape) {
  struct sxl_node *nodes = tape->nodes;
  mark_needed(tape);
  int32_t count = 0;
  for (; count < tape->inputs; ++count) {
    nodes[count].renumbered = count;
  }
  for (struct sxl_node *node = nodes + count, *end = nodes + tape->count; node < end; ++node) {
    if (!node->renumbered) {
      continue;
    }
    struct sxl_node *moved = &nodes[count];
    node->renumbered = count;
    moved->value = node->value;
    moved->kind = node->kind;
    moved->arguments[0] = read_by(nodes, node->arguments[0], count);
    moved->arguments[1] = read_by(nodes, node->arguments[1], count);
    moved->arguments[2] = read_by(nodes, node->arguments[2], count);
    ++count;
  }
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    tape->outputs[field] = nodes[tape->outputs[field]].renumbered;
    nodes[tape->outputs[field]].last_use = count;
  }
  tape->count = count;
}
