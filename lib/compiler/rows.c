/* The method is byte-pair encoding. The line is a string of symbols, at
 * first one for each op. The pair of neighbours that saves the most cycles for the code that it
 * takes then becomes a new symbol, again and again. */
#include "compiler/rows.h"

#include "base/memory.h"
#include "compiler/ops/cost.h"

#include <string.h>

/* Costs are in fp64 instructions for one particle. More code than TOTAL_COST would miss a GPU's
 * instruction cache, which loses more than the longer rows gain, and would take longer to build. */
enum {
  TOTAL_COST = 600,
  MOST_OPS_SEARCHED = 16384,
  LEAST_OPS = 64, /* Shorter lines gain little, and without rows they share their kernels. */
  MOST_SYMBOLS = 192,
  MOST_OP_SYMBOLS = 96,
  ROW_COST = 6,      /* The instructions that join a row to the next. */
  LEAST_GAIN = 500,  /* In cycles on each turn. */
  SLICE_CYCLES = 30, /* For each count of a counted op. */
  NO_SYMBOL = 0      /* It stands for an op that no row can hold, and for no second symbol. */
};

#define LIST_OP(kind, map) [OP_##kind] = true,
static const bool is_counted[OP_KINDS] = {SXL_COUNTED_OPS(LIST_OP)};
static const bool is_light[OP_KINDS] = {SXL_COUNTED_OPS(LIST_OP) SXL_LIGHT_OPS(LIST_OP)};

/* Of the long ops, these are the ones that a ring has by the hundred. */
static bool fits_in_row(int kind) {
  return is_light[kind] || kind == OP_MATRIX || kind == OP_SPACE_CHARGE || kind == OP_BEAM_BEAM;
}

int sxl_cycles_to_interpret(const union sxl_word *op) {
  return 2 * SXL_ROW_CYCLES + (is_counted[op->op.kind] ? SLICE_CYCLES * op->op.count : 0);
}

struct symbol {
  struct sxl_row row;
  int cost, uses;
  bool has_code;
};

struct search {
  uint8_t string[MOST_OPS_SEARCHED + 1]; /* It ends with NO_SYMBOL. */
  int length;
  struct symbol symbols[MOST_SYMBOLS];
  int symbol_count;
  uint16_t pairs[MOST_SYMBOLS][MOST_SYMBOLS]; /* All are 0 between the rounds. */
};

/* Straight code for a pair of symbols, or for the first alone. */
struct candidate {
  int first, second;
  double merit;
};

static int symbol_of_op(struct search *search, const union sxl_word *op) {
  if (!fits_in_row(op->op.kind)) {
    return NO_SYMBOL;
  }
  for (int i = 1; i < search->symbol_count; ++i) {
    if (sxl_ops_are_alike(search->symbols[i].row.heads, op)) {
      return i;
    }
  }
  if (search->symbol_count == MOST_OP_SYMBOLS) {
    return NO_SYMBOL;
  }
  search->symbols[search->symbol_count] = (struct symbol){{1, {*op}}, sxl_op_cost(op), 0, false};
  return search->symbol_count++;
}

static void spell_code(struct search *search, const struct sxl_code *code) {
  union sxl_word *stream = code->stream.host;
  search->symbol_count = 1;
  for (union sxl_word *run = stream; run - stream < code->fused_words; run = sxl_run_after(run)) {
    for (const union sxl_word *op = run + 1; search->length < MOST_OPS_SEARCHED;
         op += op->op.words) {
      const int symbol = symbol_of_op(search, op);
      search->string[search->length++] = (uint8_t)symbol;
      ++search->symbols[symbol].uses;
      if (op->op.kind == OP_END) {
        break;
      }
    }
  }
}

static bool is_row(const struct symbol *symbol) {
  return symbol->has_code && symbol->uses > 0;
}

static int cycles_of(const struct symbol *symbol) {
  return symbol->has_code ? SXL_ROW_CYCLES : sxl_cycles_to_interpret(symbol->row.heads);
}

/* The code that is freed if a symbol loses that many uses. */
static int refund_of(const struct symbol *symbol, int uses) {
  return symbol->has_code && symbol->uses == uses ? ROW_COST + symbol->cost : 0;
}

static void weigh(const struct search *search, struct candidate candidate, int uses, int budget,
                  struct candidate *best) {
  const struct symbol *first = &search->symbols[candidate.first];
  const struct symbol *second = &search->symbols[candidate.second];
  const int saved = cycles_of(first) + (candidate.second != NO_SYMBOL ? cycles_of(second) : 0);
  const int64_t gain = (int64_t)uses * (saved - SXL_ROW_CYCLES);
  const int refund = first == second ? refund_of(first, 2 * uses)
                                     : refund_of(first, uses) + refund_of(second, uses);
  const int cost = ROW_COST + first->cost + second->cost - refund;
  candidate.merit = (double)gain / (cost > ROW_COST ? cost : ROW_COST);
  if (gain >= LEAST_GAIN && cost <= budget && candidate.merit > best->merit &&
      first->row.length + second->row.length <= SXL_ROW_OPS) {
    *best = candidate;
  }
}

static struct candidate find_best(struct search *search, int budget) {
  const uint8_t *string = search->string;
  bool overlaps = false;
  for (int i = 0; i < search->length; ++i) {
    search->pairs[string[i]][string[i + 1]] += !overlaps;
    overlaps = !overlaps && i + 2 <= search->length && string[i] == string[i + 1] &&
               string[i] == string[i + 2];
  }
  struct candidate best = {0};
  for (int i = 0; i < search->length; ++i) {
    uint16_t *uses = &search->pairs[string[i]][string[i + 1]];
    if (*uses > 0 && string[i] != NO_SYMBOL && string[i + 1] != NO_SYMBOL) {
      weigh(search, (struct candidate){string[i], string[i + 1], 0.0}, *uses, budget, &best);
    }
    *uses = 0;
  }
  for (int i = 1; i < search->symbol_count; ++i) {
    weigh(search, (struct candidate){i, NO_SYMBOL, 0.0}, search->symbols[i].uses, budget, &best);
  }
  return best;
}

static bool rows_are_alike(const struct sxl_row *a, const struct sxl_row *b) {
  int i = 0;
  while (i < a->length && sxl_ops_are_alike(&a->heads[i], &b->heads[i])) {
    ++i;
  }
  return i == a->length && i == b->length;
}

/* Different pairs can spell the same row, which then keeps its symbol. */
static int symbol_of_pair(struct search *search, struct candidate pair) {
  const struct symbol *second = &search->symbols[pair.second];
  struct symbol joined = search->symbols[pair.first];
  memcpy(joined.row.heads + joined.row.length, second->row.heads,
         (size_t)second->row.length * sizeof *second->row.heads);
  joined.row.length += second->row.length;
  joined.cost += second->cost;
  joined.uses = 0;
  for (int i = 1; i < search->symbol_count; ++i) {
    if (rows_are_alike(&search->symbols[i].row, &joined.row)) {
      return i;
    }
  }
  search->symbols[search->symbol_count] = joined;
  return search->symbol_count++;
}

static void take(struct search *search, struct candidate pair) {
  const int joined = symbol_of_pair(search, pair);
  search->symbols[joined].has_code = true;
  if (pair.second == NO_SYMBOL) {
    return;
  }
  uint8_t *string = search->string;
  int length = 0;
  for (int i = 0; i < search->length; ++i) {
    if (string[i] == pair.first && string[i + 1] == pair.second) {
      string[++i] = (uint8_t)joined;
      --search->symbols[pair.first].uses;
      --search->symbols[pair.second].uses;
      ++search->symbols[joined].uses;
    }
    string[length++] = string[i];
  }
  string[length] = NO_SYMBOL;
  search->length = length;
}

/* Returns false if nothing more is worth its code, or there is no room for it. */
static bool add_row(struct search *search) {
  int budget = TOTAL_COST;
  int rows = 0;
  for (int i = 1; i < search->symbol_count; ++i) {
    if (is_row(&search->symbols[i])) {
      ++rows;
      budget -= ROW_COST + search->symbols[i].cost;
    }
  }
  const struct candidate best = find_best(search, budget);
  if (best.first == NO_SYMBOL || rows == SXL_MOST_ROWS || search->symbol_count == MOST_SYMBOLS) {
    return false;
  }
  take(search, best);
  return true;
}

static struct symbol *most_used_row(struct search *search) {
  struct symbol *found = NULL;
  for (int i = 1; i < search->symbol_count; ++i) {
    struct symbol *symbol = &search->symbols[i];
    found = is_row(symbol) && (found == NULL || symbol->uses > found->uses) ? symbol : found;
  }
  return found;
}

int32_t sxl_choose_rows(const struct sxl_code *code, struct sxl_rows *rows) {
  struct search *search = NULL;
  SXL_NEW(search, 1);
  spell_code(search, code);
  bool goes_on = search->length - search->symbols[NO_SYMBOL].uses >= LEAST_OPS;
  while (goes_on) {
    goes_on = add_row(search);
  }
  rows->count = 0;
  for (struct symbol *symbol = NULL; (symbol = most_used_row(search)) != NULL; symbol->uses = 0) {
    rows->items[rows->count++] = symbol->row;
  }
  free(search);
  return SXL_OK;
}
