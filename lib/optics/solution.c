#include "optics/solution.h"

#include "kernels/math/maths.h"
#include "lattice/frozen.h"
#include "lattice/geometry.h"
#include "optics/advice.h"
#include "optics/beam_sizes.h"
#include "optics/interior.h"
#include "optics/lattice_functions.h"
#include "optics/open_line.h"
#include "optics/radiation_summary.h"
#include "optics/range.h"
#include "optics/ring_optics.h"
#include "optics/scattering.h"

static void add_reference(struct sxl_table_builder *table, const struct sxl_passage *passage) {
  const struct sxl_reference reference = passage->line->reference;
  const double p0c = passage->p0c;
  sxl_table_add_real(table, "p0c", p0c);
  sxl_table_add_real(table, "mass0", reference.mass0);
  sxl_table_add_real(table, "q0", reference.q0);
  sxl_table_add_real(table, "beta0",
                     sxl_kinematics(0.0, p0c, sxl_kinematic_mass(passage->line)).beta0);
  sxl_table_add_real(table, "gamma0",
                     p0c / (sxl_kinematics(0.0, p0c, reference.mass0).beta0 * reference.mass0));
}

static int32_t open_range(struct sxl_solution *solution, const struct sxl_optics_request *request) {
  struct sxl_passage *passage = &solution->passage;
  *passage = sxl_whole_passage(solution->compiled);
  passage->seeks_bucket = request->seeks_bucket;
  passage->has_ideal_rf = request->ideal_rf;
  return sxl_choose_range(passage, request);
}

static int32_t add_optics(struct sxl_table_builder *table, struct sxl_solution *solution,
                          const struct sxl_optics_order *order, struct sxl_well *well) {
  const struct sxl_optics_request *request = &order->request;
  struct sxl_passage *passage = &solution->passage;
  const struct sxl_row_layout layout = {.count = passage->count + 1,
                                        .has_places = passage->first != 0 ||
                                                      passage->count != passage->line->count,
                                        .has_end = true,
                                        .has_modes = !request->only_orbit};
  SXL_TRY(sxl_add_rows(table, solution->compiled, layout, &solution->rows));
  sxl_table_add_real(table, "turn", (double)request->turn);
  solution->is_open = request->is_open;
  const struct sxl_optics_work work = {table,   request,        solution->compiled,
                                       passage, solution->rows, &solution->orbit};
  SXL_TRY(request->is_open ? sxl_add_open_line(&work, &solution->initial_row)
                           : sxl_add_ring(&work, well));
  add_reference(table, passage);
  sxl_table_set_advice(table, sxl_advise_on_optics);
  if (request->only_orbit) {
    return table->status;
  }
  sxl_add_interior(table, solution->rows);
  SXL_TRY(table->status);
  const bool integrates = request->radiation_integrals || sxl_sizes_need_integrals(&work);
  SXL_TRY(integrates ? sxl_add_radiation_summary(&work, order->line) : SXL_OK);
  if (request->beam_sizes) {
    double sizes[SXL_PLANES];
    SXL_TRY(sxl_complete_sizes(&work, solution->initial_row, sizes));
    SXL_TRY(request->scattering.population > 0.0 ? sxl_add_scattering(&work, order->line, sizes)
                                                 : SXL_OK);
    sxl_set_emittances(solution->rows, solution->initial_row, sizes);
  }
  sxl_add_beam_sizes(table, solution->rows);
  return table->status;
}

static int32_t solve(const struct sxl_optics_order *order, struct sxl_solution *solution,
                     struct sxl_well *well) {
  const struct sxl_optics_request *request = &order->request;
  const struct sxl_line_use use = {request->synchrotron_motion ? SXL_PLANES : PLANE_ZETA,
                                   request->turn, request->ideal_rf, order->converges};
  SXL_TRY(sxl_take_compiled_line(order->line, use, &solution->compiled));
  SXL_TRY(open_range(solution, request));
  struct sxl_table_builder table = {0};
  table.status = add_optics(&table, solution, order, well);
  return sxl_table_finish(&table, &solution->table);
}

int32_t sxl_solve(const struct sxl_optics_order *order, struct sxl_solution *solution) {
  solution->keeper = order->request.ideal_rf ? NULL : order->line;
  const int32_t status = solve(order, solution, NULL);
  if (status == SXL_ERROR_NO_SOLUTION && !order->request.is_open && order->request.end.is_given) {
    sxl_error_prefix("the range is taken as a ring of its own, and has no periodic optics: ");
  }
  if (status == SXL_ERROR_NO_SOLUTION && !order->request.is_open && solution->compiled != NULL &&
      !sxl_is_ring(solution->compiled->line)) {
    sxl_error_append(". The line does not close: if it is an open line, give initial values, such "
                     "as betx and bety");
  }
  return status;
}

void sxl_solution_free(struct sxl_solution *solution) {
  sxl_release_rows(solution->rows);
  sxl_table_release(solution->table);
  if (solution->keeper != NULL && solution->compiled != NULL) {
    sxl_keep_compiled_line(solution->keeper, solution->compiled);
  } else {
    sxl_release_compiled_line(solution->compiled);
  }
  *solution = (struct sxl_solution){0};
}

int32_t sxl_solve_optics(const sxl_elements *line, const struct sxl_optics_request *request,
                         sxl_table **twiss, struct sxl_well *well) {
  struct sxl_solution solution = {0};
  const int32_t status =
      solve(&(struct sxl_optics_order){.line = line, .request = *request}, &solution, well);
  if (status == SXL_OK) {
    sxl_table_retain(*twiss = solution.table);
  }
  sxl_solution_free(&solution);
  return status;
}

static int32_t seek_rf(struct sxl_code *code, sxl_elements *copy, int64_t turn, bool *has_rf) {
  if (sxl_frozen_in(copy) != 0) {
    *has_rf = false;
    return SXL_OK;
  }
  SXL_TRY(sxl_make_static(copy, turn));
  SXL_TRY(sxl_prepare_for_optics(copy, SXL_PLANES));
  SXL_TRY(sxl_code_prepare(code, copy));
  const struct sxl_passage passage = sxl_one_turn(copy, code, SXL_PLANES);
  struct sxl_transfer map;
  const int32_t status = sxl_pass(&passage, (struct sxl_vector){{0}}, &map);
  *has_rf = passage.rf.voltage > 0.0 ||
            (status == SXL_OK && map.matrix.at[FIELD_DELTA][FIELD_ZETA] != 0.0);
  /* Solving the optics gives a better message for such a ring. */
  return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
}

int32_t sxl_has_rf(const sxl_elements *line, int64_t turn, bool *has_rf) {
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  struct sxl_code code = {0};
  const int32_t status = seek_rf(&code, copy, turn, has_rf);
  sxl_code_free(&code);
  sxl_elements_release(copy);
  return status;
}
