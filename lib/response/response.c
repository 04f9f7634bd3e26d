#include "response/response.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "lattice/knobs.h"
#include "lattice/timed_knobs.h"
#include "optics/optics.h"
#include "response/differences.h"
#include "response/exact.h"
#include "taylor/expansion/variations.h"

#include <string.h>

struct response {
  const sxl_optics *optics;
  struct sxl_optics_order order;
  const sxl_table *twiss;
  int64_t parameter_count, count;
  const struct sxl_quantity *quantities;
  double *jacobian;

  int32_t *nodes;
  bool *is_exact_parameter;
  /* The quantities that have no exact derivative, and their numbers among all. */
  struct sxl_quantity *inexact;
  int64_t *inexact_numbers, inexact_count;
  double *slopes;
  struct sxl_response_terms terms;
  struct sxl_variations variations;
  sxl_elements *copy;
  sxl_optics *optics_of_copy;
};

static int32_t sort_quantities(struct response *response, const struct sxl_solution *solution) {
  /* A flat RF potential gets its third mode from a force that is no part of the line, and rows at
   * positions lie inside elements. */
  const bool has_formulas =
      solution->passage.closure.focusing == 0.0 && !sxl_optics_has_positions(response->optics);
  for (int64_t i = 0; i < response->count; ++i) {
    const int64_t before = response->terms.count;
    SXL_TRY(has_formulas ? sxl_add_response_terms(&response->terms, solution,
                                                  response->order.request.reverse, i,
                                                  response->quantities[i])
                         : SXL_OK);
    if (response->terms.count == before) {
      response->inexact[response->inexact_count] = response->quantities[i];
      response->inexact_numbers[response->inexact_count++] = i;
    }
  }
  return SXL_OK;
}

static int32_t add_exact(struct response *response, struct sxl_solution *solution,
                         const char *const *parameters) {
  /* Only the orbit and the modes are taken from this solution. */
  struct sxl_optics_order order = response->order;
  order.request.skips_chromaticity = true;
  order.request.radiation_integrals = order.request.beam_sizes = false;
  SXL_TRY(sxl_solve(&order, solution));
  SXL_TRY(sort_quantities(response, solution));
  SXL_TRY(sxl_find_variations(order.line, solution->compiled, response->parameter_count, parameters,
                              response->nodes, response->is_exact_parameter,
                              &response->variations));
  return sxl_add_exact_derivatives(solution, &order.request, &response->terms,
                                   response->parameter_count, &response->variations,
                                   response->is_exact_parameter, response->jacobian);
}

static int32_t copy_line(struct response *response) {
  SXL_TRY(sxl_elements_copy(response->order.line, &response->copy));
  /* A parameter that follows the time is varied about its value on the optics' turn. */
  SXL_TRY(sxl_hold_time(response->copy, response->order.request.turn));
  return sxl_optics_for_line(response->optics, response->copy, &response->optics_of_copy);
}

static int32_t add_differences(struct response *response, int64_t parameter) {
  const bool is_exact = response->is_exact_parameter[parameter];
  const int64_t count = is_exact ? response->inexact_count : response->count;
  if (count == 0) {
    return SXL_OK;
  }
  SXL_TRY(response->copy == NULL ? copy_line(response) : SXL_OK);
  SXL_TRY(sxl_difference_optics(
      response->optics_of_copy, response->copy, response->twiss, response->nodes[parameter], count,
      is_exact ? response->inexact : response->quantities, response->slopes));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t quantity = is_exact ? response->inexact_numbers[i] : i;
    response->jacobian[quantity * response->parameter_count + parameter] = response->slopes[i];
  }
  return SXL_OK;
}

static int32_t respond(struct response *response, const char *const *parameters) {
  SXL_NEW(response->nodes, response->parameter_count);
  SXL_NEW(response->is_exact_parameter, response->parameter_count);
  SXL_NEW(response->inexact, response->count);
  SXL_NEW(response->inexact_numbers, response->count);
  SXL_NEW(response->slopes, response->count);
  memset(response->jacobian, 0,
         (size_t)(response->count * response->parameter_count) * sizeof(double));
  struct sxl_solution solution = {0};
  int32_t status = add_exact(response, &solution, parameters);
  sxl_solution_free(&solution);
  for (int64_t p = 0; status == SXL_OK && p < response->parameter_count; ++p) {
    status = add_differences(response, p);
    if (status != SXL_OK) {
      sxl_error_prefix("the derivative by '%s': ", parameters[p]);
    }
  }
  return status;
}

int32_t sxl_differentiate_optics(const sxl_optics *optics, const sxl_table *twiss,
                                 int64_t parameter_count, const char *const *parameters,
                                 int64_t count, const struct sxl_quantity *quantities,
                                 double *jacobian) {
  struct response response = {.optics = optics,
                              .twiss = twiss,
                              .parameter_count = parameter_count,
                              .count = count,
                              .quantities = quantities,
                              .jacobian = jacobian};
  SXL_TRY(sxl_optics_describe(optics, &response.order));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = respond(&response, parameters);
  sxl_arithmetic_leave(&callers);
  sxl_optics_release(response.optics_of_copy);
  sxl_elements_release(response.copy);
  free(response.variations.items);
  free(response.terms.items);
  free(response.slopes);
  free(response.inexact_numbers);
  free(response.inexact);
  free(response.is_exact_parameter);
  free(response.nodes);
  return status;
}
