#include "compiler/superinstructions.h"

#include "base/memory.h"
#include "compiler/ops/cost.h"

/* Costs are in fp64 instructions for one particle. They bound the kernel's time to build, and keep
 * the kernel in a GPU's instruction cache. Gains are in tenths of a dispatch, on each turn. */
enum {
  TOTAL_COST = 900,
  SUPERINSTRUCTION_COST = 200,
  LEAST_GAIN = 500,
  DISPATCH_GAIN = 10,
  LOOP_GAIN = 1, /* For each count of a counted op. */
  MOST_OPS_SEARCHED = 16384
};

#define LIST_OP(kind, map) [OP_##kind] = true,
static const bool is_counted[OP_KINDS] = {SXL_COUNTED_OPS(LIST_OP)};
static const bool is_light[OP_KINDS] = {SXL_COUNTED_OPS(LIST_OP) SXL_LIGHT_OPS(LIST_OP)};

static bool is_alike(const union sxl_word *a, const union sxl_word *b) {
  return a->op.kind == b->op.kind && a->op.count == b->op.count && a->op.words == b->op.words;
}

/* No superinstruction contains an END, so the comparison stays within the run. */
static bool starts_at(const struct sxl_superinstruction *superinstruction,
                      const union sxl_word *op) {
  int i = 0;
  for (; i < superinstruction->length && is_alike(op, &superinstruction->heads[i]); ++i) {
    op += op->op.words;
  }
  return i == superinstruction->length;
}

static union sxl_word *next_run(union sxl_word *run) {
  return run + run->run.words + (ptrdiff_t)run->run.patches * SXL_PATCH_WORDS;
}

/* ---- Learning ------------------------------------------------------------------------------- */

/* A node of the tree of all rows of ops. Node 0 is the empty row, and as a link means none. */
struct row {
  const union sxl_word *last;
  int64_t child, sibling;
  int64_t occurrences, end; /* Without overlaps; and where the last one ended. */
};

struct search {
  const union sxl_word *ops[MOST_OPS_SEARCHED]; /* NULL for an op that cannot be used. */
  int64_t count;
  struct row *rows;
  int64_t row_count, row_capacity;
};

struct candidate {
  int64_t first, gain;
  int length, cost;
};

static void list_ops(struct search *search, const struct sxl_code *code) {
  union sxl_word *stream = code->stream.host;
  for (union sxl_word *run = stream; run - stream < code->fused_words; run = next_run(run)) {
    for (const union sxl_word *op = run + 1; search->count < MOST_OPS_SEARCHED;
         op += op->op.words) {
      search->ops[search->count++] = is_light[op->op.kind] ? op : NULL;
      if (op->op.kind == OP_END) {
        break;
      }
    }
  }
}

/* The caller must have reserved one more row. */
static int64_t extend_row(struct search *search, int64_t row, const union sxl_word *op) {
  int64_t *link = &search->rows[row].child;
  while (*link != 0 && !is_alike(search->rows[*link].last, op)) {
    link = &search->rows[*link].sibling;
  }
  if (*link == 0) {
    *link = search->row_count++;
    search->rows[*link] = (struct row){.last = op};
  }
  return *link;
}

static void count_rows_from(struct search *search, int64_t first, int budget,
                            struct candidate *best) {
  int64_t node = 0;
  int64_t gain = -DISPATCH_GAIN;
  int cost = 0;
  for (int64_t i = first; i < search->count && i < first + SXL_SUPERINSTRUCTION_OPS; ++i) {
    const union sxl_word *op = search->ops[i];
    cost += op != NULL ? sxl_op_cost(op) : 0;
    if (op == NULL || cost > budget || cost > SUPERINSTRUCTION_COST) {
      return;
    }
    gain += DISPATCH_GAIN + (is_counted[op->op.kind] ? LOOP_GAIN * op->op.count : 0);
    node = extend_row(search, node, op);
    struct row *row = &search->rows[node];
    if (row->end <= first) {
      row->end = i + 1;
      if (++row->occurrences * gain > best->gain) {
        *best = (struct candidate){first, row->occurrences * gain, (int)(i + 1 - first), cost};
      }
    }
  }
}

static int32_t find_best_row(struct search *search, int budget, struct candidate *best) {
  SXL_RESERVE(search->rows, search->row_capacity, 1);
  search->rows[0] = (struct row){0};
  search->row_count = 1;
  for (int64_t first = 0; first < search->count; ++first) {
    SXL_RESERVE(search->rows, search->row_capacity, search->row_count + SXL_SUPERINSTRUCTION_OPS);
    count_rows_from(search, first, budget, best);
  }
  return SXL_OK;
}

/* Makes a superinstruction of the row, and removes all its occurrences from the search. */
static void take_row(struct search *search, struct candidate row,
                     struct sxl_superinstruction *superinstruction) {
  superinstruction->length = row.length;
  for (int i = 0; i < row.length; ++i) {
    superinstruction->heads[i] = *search->ops[row.first + i];
  }
  for (int64_t first = 0; first + row.length <= search->count; ++first) {
    const union sxl_word **ops = &search->ops[first];
    int matched = 0;
    while (matched < row.length && ops[matched] != NULL &&
           is_alike(ops[matched], &superinstruction->heads[matched])) {
      ++matched;
    }
    for (int i = 0; matched == row.length && i < matched; ++i) {
      ops[i] = NULL;
    }
  }
}

static int32_t choose_superinstructions(struct search *search, struct sxl_superinstructions *set) {
  for (int budget = TOTAL_COST; set->count < SXL_MOST_SUPERINSTRUCTIONS;) {
    struct candidate best = {0};
    SXL_TRY(find_best_row(search, budget, &best));
    if (best.gain < LEAST_GAIN) {
      break;
    }
    take_row(search, best, &set->superinstructions[set->count++]);
    budget -= best.cost;
  }
  return SXL_OK;
}

static int32_t write_source(struct sxl_superinstructions *set) {
  struct sxl_text *source = &set->source;
  sxl_text_append(source,
                  "INLINE op_pointer run_superinstruction(struct ray *rays, real *loss_codes, "
                  "op_pointer op) {\nswitch (op->op.superinstruction) {\n");
  for (int number = 1; number <= set->count; ++number) {
    const struct sxl_superinstruction *superinstruction = &set->superinstructions[number - 1];
    sxl_text_append(source, number < set->count ? "case %d:\n" : "default: /* %d */\n", number);
    int offset = 0;
    for (int i = 0; i < superinstruction->length; ++i) {
      sxl_text_append(source, "run_known_op(rays, loss_codes, op + %d, %d, %d);\n", offset,
                      superinstruction->heads[i].op.kind, superinstruction->heads[i].op.count);
      offset += superinstruction->heads[i].op.words;
    }
    sxl_text_append(source, "return op + %d;\n", offset);
  }
  sxl_text_append(source, "}\n}\n");
  return source->status;
}

static int32_t learn(struct sxl_superinstructions *set, const struct sxl_code *code) {
  struct search *search = NULL;
  SXL_NEW(search, 1);
  list_ops(search, code);
  int32_t status = choose_superinstructions(search, set);
  free(search->rows);
  free(search);
  if (status == SXL_OK && set->count > 0) {
    status = write_source(set);
  }
  if (status != SXL_OK) {
    free(set->source.data);
    *set = (struct sxl_superinstructions){0};
  }
  return status;
}

/* ---- Marking -------------------------------------------------------------------------------- */

static short longest_superinstruction_at(const struct sxl_superinstructions *set,
                                         const union sxl_word *op) {
  short found = 0;
  int length = 0;
  for (int i = 0; i < set->count; ++i) {
    if (set->superinstructions[i].length > length && starts_at(&set->superinstructions[i], op)) {
      found = (short)(i + 1);
      length = set->superinstructions[i].length;
    }
  }
  return found;
}

int32_t sxl_mark_superinstructions(struct sxl_superinstructions *set, struct sxl_code *code) {
  if (code->is_marked) {
    return SXL_OK;
  }
  SXL_TRY(set->count == 0 ? learn(set, code) : SXL_OK);
  union sxl_word *stream = code->stream.host;
  for (union sxl_word *run = stream; run - stream < code->fused_words; run = next_run(run)) {
    for (union sxl_word *op = run + 1; op->op.kind != OP_END; op += op->op.words) {
      op->op.superinstruction = longest_superinstruction_at(set, op);
    }
  }
  sxl_mirror_wrote(&code->stream, NULL);
  code->is_marked = true;
  return SXL_OK;
}
