/* A GPU predicts no branch, and a switch becomes a tree of them, each as slow as ten instructions.
 * So each row reads the number of the next while it computes, and jumps straight to that row if it
 * is a usual successor. Otherwise the number goes to a tree in which frequent rows lie near the
 * root. Number 0 stands for an op outside any row, which the caller interprets.
 *
 * A job that fills the GPU has several ways, and other threads hide its branches. It takes only the
 * tree, since with the jumps NVIDIA's compiler keeps `op` in each thread's registers. */
#include "compiler/row_source.h"

enum {
  NUMBERS = SXL_MOST_ROWS + 1,
  MOST_JUMPS = 2, /* From one row. */
  LEAST_USES = 3, /* Of a jump, on each turn. */
  LEAST_ODDS = 5  /* A jump is taken at least once in so many times that it is tested. */
};

struct jump {
  int from, to;
};

struct flow {
  int numbers;
  int64_t dispatches[NUMBERS][NUMBERS]; /* How often one follows another by way of the tree. */
  int targets[NUMBERS][MOST_JUMPS], jump_count[NUMBERS];
  bool leads_to[NUMBERS][NUMBERS]; /* By one jump or several. */
};

/* ---- Choosing the jumps --------------------------------------------------------------------- */

static void count_dispatches(struct flow *flow, const struct sxl_rows *rows,
                             const struct sxl_code *code) {
  union sxl_word *stream = code->stream.host;
  for (union sxl_word *run = stream; run - stream < code->fused_words; run = sxl_run_after(run)) {
    int last = 0;
    for (const union sxl_word *op = run + 1; op->op.kind != OP_END;) {
      const int number = op->op.superinstruction;
      ++flow->dispatches[last][number];
      last = number;
      for (int left = number > 0 ? rows->items[number - 1].length : 1; left > 0; --left) {
        op += op->op.words;
      }
    }
  }
}

/* Jumps form no circle through several rows. That would be a loop with several entrances, which
 * OpenCL's compilers need not accept. */
static bool is_worth_adding(const struct flow *flow, struct jump jump) {
  int64_t tests = 0;
  for (int to = 0; to < flow->numbers; ++to) {
    tests += flow->dispatches[jump.from][to];
  }
  const int64_t uses = flow->dispatches[jump.from][jump.to];
  return flow->jump_count[jump.from] < MOST_JUMPS && uses >= LEAST_USES &&
         uses * LEAST_ODDS >= tests &&
         (jump.from == jump.to || !flow->leads_to[jump.to][jump.from]);
}

static bool find_jump(const struct flow *flow, struct jump *best) {
  int64_t most = 0;
  for (int from = 1; from < flow->numbers; ++from) {
    for (int to = 1; to < flow->numbers; ++to) {
      if (flow->dispatches[from][to] > most && is_worth_adding(flow, (struct jump){from, to})) {
        *best = (struct jump){from, to};
        most = flow->dispatches[from][to];
      }
    }
  }
  return most > 0;
}

static void add_jump(struct flow *flow, struct jump jump) {
  flow->targets[jump.from][flow->jump_count[jump.from]++] = jump.to;
  flow->dispatches[jump.from][jump.to] = 0;
  for (int from = 1; from < flow->numbers; ++from) {
    for (int to = 1; to < flow->numbers; ++to) {
      flow->leads_to[from][to] |= (from == jump.from || flow->leads_to[from][jump.from]) &&
                                  (to == jump.to || flow->leads_to[jump.to][to]);
    }
  }
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* The 1 keeps the tree of unused numbers balanced. */
static int64_t weight_of(const struct flow *flow, int low, int high) {
  int64_t weight = 0;
  for (int to = low; to < high; ++to) {
    ++weight;
    for (int from = 0; from < flow->numbers; ++from) {
      weight += flow->dispatches[from][to];
    }
  }
  return weight;
}

/* The depth is less than NUMBERS. NOLINTNEXTLINE(misc-no-recursion) */
static void write_tree(const struct flow *flow, int low, int high, struct sxl_text *source) {
  if (high - low == 1) {
    sxl_text_append(source, "goto row%d;\n", low);
    return;
  }
  int middle = low + 1;
  while (weight_of(flow, low, middle) < weight_of(flow, middle + 1, high)) {
    ++middle;
  }
  sxl_text_append(source, "if (next < %d) {\n", middle);
  write_tree(flow, low, middle, source);
  sxl_text_append(source, "} else {\n");
  write_tree(flow, middle, high, source);
  sxl_text_append(source, "}\n");
}

#define COUNTED_CALL(kind, map) [OP_##kind] = "RUN_COUNTED(" #map,
#define LIGHT_CALL(kind, map) [OP_##kind] = "RUN_LIGHT(" #map,
#define BEAM_CALL(kind, map) [OP_##kind] = "RUN_BEAM(" #map,
static const char *const calls[OP_KINDS] = {SXL_COUNTED_OPS(COUNTED_CALL) SXL_LIGHT_OPS(LIGHT_CALL)
                                                SXL_THICK_OPS(LIGHT_CALL) SXL_BEAM_OPS(BEAM_CALL)};

static void write_row(const struct sxl_row *row, struct sxl_text *source) {
  int words = 0;
  for (int i = 0; i < row->length; ++i) {
    words += row->heads[i].op.words;
  }
  sxl_text_append(source, "next = op[%d].op.superinstruction;\n", words);
  for (int i = 0, offset = 0; i < row->length; offset += row->heads[i++].op.words) {
    const union sxl_word head = row->heads[i];
    sxl_text_append(source, "%s, op + %d, %d);\n", calls[head.op.kind], offset, head.op.count);
  }
  sxl_text_append(source, "op += %d;\ndone += %d;\n", words, words);
}

/* CUDA would carry a second, wide address through every row if `op` were returned. */
void sxl_write_row_source(const struct sxl_rows *rows, const struct sxl_code *code,
                          struct sxl_text *source) {
  struct flow flow = {.numbers = rows->count + 1};
  count_dispatches(&flow, rows, code);
  for (struct jump jump = {0}; find_jump(&flow, &jump);) {
    add_jump(&flow, jump);
  }
  sxl_text_append(source, "INLINE int run_superinstructions(struct ray *rays, real *loss_codes, "
                          "struct batch *batch, op_pointer op) {\n"
                          "int done = 0;\nint next = op->op.superinstruction;\ndispatch:\n");
  write_tree(&flow, 0, flow.numbers, source);
  for (int number = 1; number < flow.numbers; ++number) {
    sxl_text_append(source, "row%d:\n", number);
    write_row(&rows->items[number - 1], source);
    sxl_text_append(source, "#if SXL_WAYS == 1\n");
    for (int i = 0; i < flow.jump_count[number]; ++i) {
      const int target = flow.targets[number][i];
      sxl_text_append(source, "if (next == %d) goto row%d;\n", target, target);
    }
    sxl_text_append(source, "#endif\ngoto dispatch;\n");
  }
  sxl_text_append(source, "row0:\nreturn done;\n}\n");
}
