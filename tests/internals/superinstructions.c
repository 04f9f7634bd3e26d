/* The choice of superinstructions, their marks in the op stream, and their source code. */
#include "compiler/superinstructions.h"
#include "compiler/ops/cost.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static struct sxl_code code;
static struct sxl_superinstructions set;

__attribute__((destructor)) static void forget(void) {
  sxl_code_free(&code);
  free(set.source.data);
  set = (struct sxl_superinstructions){0};
}

struct tally {
  int ops, dispatches, interpreted;
};

/* Follows the marks as the kernel does, and checks that each row is the ops that it stands for. */
static struct tally mark(sxl_elements *line) {
  OK(sxl_code_update(&code, line));
  OK(sxl_mark_superinstructions(&set, &code));
  struct tally tally = {0};
  union sxl_word *stream = code.stream.host;
  for (union sxl_word *run = stream; run - stream < code.fused_words; run = sxl_run_after(run)) {
    for (const union sxl_word *op = run + 1; op->op.kind != OP_END; ++tally.dispatches) {
      const int number = op->op.superinstruction;
      ck_assert(number >= 0 && number <= set.rows.count);
      const struct sxl_row alone = {1, {*op}};
      const struct sxl_row *row = number > 0 ? &set.rows.items[number - 1] : &alone;
      for (int i = 0; i < row->length; ++i, op += op->op.words) {
        ck_assert(op->op.kind == row->heads[i].op.kind && op->op.count == row->heads[i].op.count);
      }
      tally.ops += row->length;
      tally.interpreted += number == 0;
    }
  }
  return tally;
}

/* Multipoles of 1 to `orders` orders, drawn at random, or else in turn. */
static sxl_elements *multipoles(int count, int orders, bool at_random) {
  forget();
  sxl_elements *line = line_of("Marker");
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  for (int i = 0; i < count; ++i) {
    const int order = (at_random ? (int)(1e6 * fabs(noise(i))) : i) % orders;
    add(line, "Drift length=1 model=expanded; Multipole m%d ksl=1e-9 knl=%.*s1", i, 2 * order,
        "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,");
  }
  return line;
}

HOST_TEST(a_repeated_cell_takes_at_most_one_dispatch) {
  enum { CELLS = 500, OPS = 4 };
  const struct tally tally = mark(multipoles(CELLS * OPS, OPS, false));
  ck_assert_int_ge(tally.ops / OPS, CELLS);
  ck_assert_int_lt(tally.dispatches, CELLS);
}

HOST_TEST(edits_move_the_marks_and_leave_the_source_alone) {
  sxl_elements *line = multipoles(400, 4, false);
  const struct tally before = mark(line);
  const char *source = text_of("%s", set.source.data);
  change(line, "m101 knl=2,3");
  EXPECT_EQUAL(mark(line).dispatches, before.dispatches);
  change(line, "m101 knl=1,1,1,1,1,1,1");
  ck_assert_int_gt(mark(line).interpreted, before.interpreted);
  ck_assert_str_eq(set.source.data, source);
}

HOST_TEST(a_line_without_order_gets_no_more_code_than_a_gpu_caches) {
  const struct tally tally = mark(multipoles(20000, 20, true));
  int cost = 0;
  for (int r = 0; r < set.rows.count; ++r) {
    for (int i = 0; i < set.rows.items[r].length; ++i) {
      const union sxl_word with_drift[] = {set.rows.items[r].heads[i], {.number = 1.0}};
      cost += sxl_op_cost(with_drift);
    }
  }
  ck_assert(cost > 300 && cost <= 600);
  ck_assert_int_lt(tally.interpreted, tally.ops / 2);
}

/* No OpenCL compiler need accept such a circle, though those that we test with do. */
HOST_TEST(jumps_between_rows_form_no_circle) {
  mark(multipoles(3000, 3, true));
  bool leads[SXL_MOST_ROWS + 1][SXL_MOST_ROWS + 1] = {0};
  int jumps = 0;
  long from = 0;
  for (const char *at = set.source.data; (at = strstr(at + 1, "row")) != NULL;) {
    const long number = strtol(at + strlen("row"), NULL, 10);
    if (at[-1] == '\n') {
      from = number;
    } else if (from != 0 && number != from) {
      leads[from][number] = true;
      ++jumps;
    }
  }
  ck_assert_int_gt(jumps, 2);
  for (int by = 1; by <= set.rows.count; ++by) {
    for (int a = 1; a <= set.rows.count; ++a) {
      for (int b = 1; b <= set.rows.count; ++b) {
        leads[a][b] |= leads[a][by] && leads[by][b];
      }
      ck_assert(!leads[a][a]);
    }
  }
}
