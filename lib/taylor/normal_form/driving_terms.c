#include "taylor/normal_form/driving_terms.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "taylor/normal_form/along_ring.h"

#include <string.h>

/* More knobs take several passes, whose series then stay in the processor's cache. */
enum { KNOBS_PER_PASS = 32 };

enum { MOST_NAMES = 1000 };

struct tabulation {
  struct sxl_ring_form ring;
  struct sxl_name_array names;
  bool has_rows, is_real;
  struct sxl_table_builder table;
  double **columns;
  bool *is_wanted;
};

static bool is_complex(const struct sxl_result *result) {
  return sxl_is_driving_term(result) && result->part == PART_WHOLE;
}

static void take_moduli(const struct sxl_ring_form *ring) {
  for (struct sxl_result *result = ring->results; result < ring->results + ring->count; ++result) {
    result->part = is_complex(result) ? PART_MODULUS : result->part;
  }
}

static void store_value(void *context, int64_t row, int64_t result,
                        const struct sxl_complex *value) {
  const struct tabulation *work = context;
  if (is_complex(&work->ring.results[result])) {
    ((struct sxl_complex *)work->columns[result])[row] = *value;
  } else {
    work->columns[result][row] = value->re;
  }
}

static int32_t add_places(struct sxl_table_builder *table, const struct sxl_solution *solution) {
  const int64_t last = solution->passage.count;
  const int64_t names = sxl_table_add_texts(table, "name", last + 1);
  double *s = sxl_table_add_reals(table, "s", SXL_SHAPE(last + 1));
  for (int64_t row = 0; table->status == SXL_OK && row <= last; ++row) {
    const char *name = NULL;
    SXL_TRY(sxl_table_get_text(solution->table, "name",
                               row < last ? row : solution->rows->count - 1, &name));
    sxl_table_set_text(table, names, row, name);
    s[row] = solution->rows->s[row];
  }
  return table->status;
}

static int32_t fill_table(struct tabulation *work, const sxl_optics *optics) {
  struct sxl_ring_form *ring = &work->ring;
  SXL_TRY(sxl_ring_form_open(ring, optics, work->names, (struct sxl_name_array){0}));
  const int64_t rows = ring->preparation.solution.passage.count + 1;
  if (work->is_real) {
    take_moduli(ring);
  }
  SXL_NEW(work->columns, ring->count);
  SXL_NEW(work->is_wanted, rows);
  SXL_TRY(work->has_rows ? add_places(&work->table, &ring->preparation.solution) : SXL_OK);
  for (int64_t i = 0; i < ring->count; ++i) {
    const struct sxl_result *result = &ring->results[i];
    const struct sxl_shape column = is_complex(result) ? SXL_SHAPE(rows, 2) : SXL_SHAPE(rows);
    work->columns[i] =
        sxl_table_add_reals(&work->table, work->names.items[i],
                            work->has_rows && sxl_is_driving_term(result) ? column : SXL_SINGLE);
  }
  sxl_add_resonances(&work->table, &ring->form.resonances);
  SXL_TRY(work->table.status);
  return sxl_visit_results(ring, work->has_rows ? NULL : work->is_wanted, store_value, work);
}

static int32_t tabulate(struct tabulation *work, const sxl_optics *optics, sxl_table **table) {
  const fenv_t callers = sxl_arithmetic_enter();
  work->table.status = fill_table(work, optics);
  sxl_ring_form_close(&work->ring);
  sxl_arithmetic_leave(&callers);
  free(work->columns);
  free(work->is_wanted);
  return sxl_table_finish(&work->table, table);
}

int32_t sxl_tabulate_results(const sxl_optics *optics, struct sxl_name_array names, bool has_rows,
                             sxl_table **table) {
  struct tabulation work = {.names = names, .has_rows = has_rows, .is_real = true};
  return tabulate(&work, optics, table);
}

/* Cuts the text into names, and keeps each once. */
static int32_t split_names(char *text, const char **items, int64_t *count) {
  static const char separators[] = ", \t\r\n";
  for (char *name = text + strspn(text, separators); *name != '\0';) {
    char *end = name + strcspn(name, separators);
    char *next = end + strspn(end, separators);
    *end = '\0';
    if (sxl_index_of(SXL_STRINGS(items, *count), name) == *count) {
      SXL_CHECK(*count < MOST_NAMES, SXL_ERROR_ARGUMENT, "at most %d terms may be named",
                MOST_NAMES);
      items[(*count)++] = name;
    }
    name = next;
  }
  SXL_CHECK(*count > 0, SXL_ERROR_ARGUMENT, "no driving term is named, such as f3000");
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_compute_driving_terms(const sxl_optics *optics, const char *names,
                                                    sxl_table **terms) {
  SXL_CHECK_POINTER(names);
  SXL_CHECK_POINTER(terms);
  const char *items[MOST_NAMES];
  struct tabulation work = {.names.items = items, .has_rows = true};
  char *text = sxl_duplicate(names);
  int32_t status = text != NULL ? split_names(text, items, &work.names.count) : SXL_ERROR_MEMORY;
  status = status == SXL_OK ? tabulate(&work, optics, terms) : status;
  free(text);
  return status;
}

/* Many values share a name, so each name is a result once, and the values are found by their row.
 */
struct differentiation {
  struct sxl_name_array results, knobs;
  int64_t *result_of;    /* Of each value. */
  int64_t *first, *next; /* Lists of each row's values, counted from 1. */
  bool *is_wanted;
  double *jacobian;
  int64_t stride;
};

static void store_slopes(void *context, int64_t row, int64_t result,
                         const struct sxl_complex *value) {
  const struct differentiation *work = context;
  for (int64_t i = work->first[row] - 1; i >= 0; i = work->next[i] - 1) {
    for (int64_t k = 0; work->result_of[i] == result && k < work->knobs.count; ++k) {
      work->jacobian[i * work->stride + k] = value[1 + k].re;
    }
  }
}

static int32_t run_pass(struct differentiation *work, struct sxl_ring_form *ring, int64_t count,
                        const struct sxl_quantity *quantities) {
  const int64_t last = ring->preparation.solution.passage.count;
  SXL_NEW(work->first, last + 1);
  SXL_NEW(work->is_wanted, last + 1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = quantities[i].row > 0 ? quantities[i].row : 0;
    SXL_CHECK(row <= last, SXL_ERROR_BUSY, "the line was edited while it was differentiated");
    work->is_wanted[row] = true;
    work->next[i] = work->first[row];
    work->first[row] = i + 1;
  }
  take_moduli(ring);
  return sxl_visit_results(ring, work->is_wanted, store_slopes, work);
}

static int32_t list_results(struct differentiation *work, int64_t count,
                            const struct sxl_quantity *quantities, const char ***distinct) {
  SXL_NEW(*distinct, count);
  SXL_NEW(work->result_of, count);
  SXL_NEW(work->next, count);
  work->results.items = *distinct;
  for (int64_t i = 0; i < count; ++i) {
    work->result_of[i] =
        sxl_index_of(SXL_STRINGS(*distinct, work->results.count), quantities[i].name);
    if (work->result_of[i] == work->results.count) {
      (*distinct)[work->results.count++] = quantities[i].name;
    }
  }
  return SXL_OK;
}

int32_t sxl_differentiate_results(const sxl_optics *optics, int64_t count,
                                  const struct sxl_quantity *quantities,
                                  struct sxl_name_array knobs, double *jacobian) {
  struct differentiation work = {.stride = knobs.count};
  const char **distinct = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = list_results(&work, count, quantities, &distinct);
  for (int64_t done = 0; status == SXL_OK && done < knobs.count; done += KNOBS_PER_PASS) {
    const int64_t left = knobs.count - done;
    work.knobs =
        (struct sxl_name_array){left < KNOBS_PER_PASS ? left : KNOBS_PER_PASS, knobs.items + done};
    work.jacobian = jacobian + done;
    work.first = NULL;
    work.is_wanted = NULL;
    struct sxl_ring_form ring = {0};
    status = sxl_ring_form_open(&ring, optics, work.results, work.knobs);
    status = status == SXL_OK ? run_pass(&work, &ring, count, quantities) : status;
    sxl_ring_form_close(&ring);
    free(work.first);
    free(work.is_wanted);
  }
  sxl_arithmetic_leave(&callers);
  free((void *)distinct);
  free(work.result_of);
  free(work.next);
  return status;
}
