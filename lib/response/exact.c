#include "response/exact.h"

#include "base/memory.h"

enum { N = SXL_PHASE_SPACE };

/* A pass takes as many parameters as keep its rows' maps below the first size, and the series of
 * one step in the processor's cache. */
#define MOST_KEPT_BYTES 0x1p28
#define MOST_SERIES_BYTES 0x1p14
enum { LEAST_PARAMETERS = 8 };

struct plan {
  const struct sxl_solution *solution;
  const struct sxl_optics_request *request;
  const struct sxl_response_terms *terms;
  struct sxl_orders orders;
  int delta_order;
  bool *is_wanted;
  int64_t wanted_count;
  bool *is_exact;
  double *jacobian;
  int64_t stride; /* Of the Jacobian. */
};

/* Terms that compare as equal add the same numbers, so the sums do not depend on the sort. */
static int compare_terms(const void *first, const void *second) {
  const struct sxl_response_term *a = first;
  const struct sxl_response_term *b = second;
  if (a->row != b->row) {
    return a->row < b->row ? -1 : 1;
  }
  if (a->formula != b->formula) {
    return a->formula < b->formula ? -1 : 1;
  }
  return (a->factor > b->factor) - (a->factor < b->factor);
}

static int32_t make_plan(struct plan *plan) {
  const struct sxl_solution *solution = plan->solution;
  bool has_zeta = solution->is_open || solution->passage.planes == SXL_PLANES;
  SXL_NEW(plan->is_wanted, solution->passage.count + 1);
  for (int64_t i = 0; i < plan->terms->count; ++i) {
    const struct sxl_response_term *term = &plan->terms->items[i];
    const struct sxl_formula *formula = term->formula;
    const int order = formula->delta_order + (formula->need != NEEDS_ORBIT);
    plan->orders.order = order > plan->orders.order ? order : plan->orders.order;
    plan->delta_order =
        formula->delta_order > plan->delta_order ? formula->delta_order : plan->delta_order;
    has_zeta |= formula->need == NEEDS_ALL_MODES;
    plan->wanted_count += !plan->is_wanted[term->row];
    plan->is_wanted[term->row] = true;
  }
  plan->orders.coordinates = has_zeta ? N : N - 1;
  plan->orders.knob_order = 1;
  return SXL_OK;
}

static int64_t parameters_per_pass(const struct plan *plan) {
  const double each =
      sizeof(double) * sxl_monomials_count(plan->orders.coordinates, plan->orders.order);
  const double most =
      fmin(MOST_SERIES_BYTES, MOST_KEPT_BYTES / (double)(N * plan->wanted_count)) / each;
  return most > LEAST_PARAMETERS ? (int64_t)most : LEAST_PARAMETERS;
}

static int32_t add_terms(const struct plan *plan, const struct sxl_formulas *formulas,
                         double *jacobian) {
  for (int64_t i = 0; i < plan->terms->count; ++i) {
    const struct sxl_response_term *term = &plan->terms->items[i];
    const struct sxl_series *series = NULL;
    SXL_TRY(sxl_evaluate_formula(formulas, term->formula, term->row, &series));
    for (int k = 0; k < plan->orders.knobs; ++k) {
      jacobian[term->quantity * plan->stride + k] +=
          term->factor * sxl_series_term(&formulas->modes->algebra, series, 0, 1 + k);
    }
  }
  return SXL_OK;
}

static int32_t run_pass(const struct plan *plan, const struct sxl_variations *variations,
                        double *jacobian) {
  struct sxl_row_maps maps = {0};
  struct sxl_modes modes = {0};
  struct sxl_formulas formulas = {0};
  int32_t status =
      sxl_row_maps_find(&maps, plan->solution, plan->orders, variations, plan->is_wanted);
  status = status == SXL_OK
               ? sxl_modes_open(&modes, plan->solution, plan->request, &maps, plan->delta_order)
               : status;
  status = status == SXL_OK ? sxl_formulas_open(&formulas, &modes) : status;
  status = status == SXL_OK ? add_terms(plan, &formulas, jacobian) : status;
  sxl_formulas_close(&formulas);
  sxl_modes_close(&modes);
  sxl_row_maps_free(&maps);
  return status;
}

/* Takes the parameters from `first` on that these variations name. One without a derivative shows
 * only in the pass, and is then found by halving. */
static int32_t run_part(struct plan *plan, struct sxl_variations part, int32_t first) {
  const int32_t skipped = part.items[0].knob_monomial - 1;
  for (int64_t i = 0; i < part.count; ++i) {
    plan->orders.knobs = part.items[i].knob_monomial -= skipped;
  }
  const int32_t knobs = plan->orders.knobs;
  int32_t status = SXL_ERROR_UNSUPPORTED;
  if (knobs <= parameters_per_pass(plan)) {
    status = run_pass(plan, &part, plan->jacobian + first + skipped);
  }
  if (status != SXL_ERROR_UNSUPPORTED) {
    return status;
  }
  if (knobs == 1) {
    plan->is_exact[first + skipped] = false;
    return SXL_OK;
  }
  struct sxl_variations half = {.items = part.items};
  while (part.items[half.count].knob_monomial <= knobs / 2) {
    ++half.count;
  }
  SXL_TRY(run_part(plan, half, first + skipped));
  half =
      (struct sxl_variations){.items = part.items + half.count, .count = part.count - half.count};
  return run_part(plan, half, first + skipped);
}

int32_t sxl_add_exact_derivatives(const struct sxl_solution *solution,
                                  const struct sxl_optics_request *request,
                                  struct sxl_response_terms *terms, int64_t parameter_count,
                                  struct sxl_variations *variations, bool *is_exact,
                                  double *jacobian) {
  if (terms->count == 0 || variations->count == 0) {
    return SXL_OK;
  }
  qsort(terms->items, (size_t)terms->count, sizeof *terms->items, compare_terms);
  struct plan plan = {.solution = solution,
                      .request = request,
                      .terms = terms,
                      .is_exact = is_exact,
                      .jacobian = jacobian,
                      .stride = parameter_count};
  int32_t status = make_plan(&plan);
  status = status == SXL_OK ? run_part(&plan, *variations, 0) : status;
  free(plan.is_wanted);
  return status;
}
