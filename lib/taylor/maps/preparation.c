#include "taylor/maps/preparation.h"

#include "base/memory.h"
#include "lattice/parents.h"
#include "optics/compiled_line.h"
#include "optics/range.h"
#include "taylor/expansion/variations.h"

/* Why a type has no Taylor map, or NULL. What only records or stops particles leaves the others
 * alone, and so does a Decay. */
static const char *obstacle_in(const struct sxl_element *element) {
  switch (element->type->id) {
  case TYPE_UserElement:
  case TYPE_Callback:
    return "runs a user's code";
  case TYPE_Foil:
    return "scatters at random";
  case TYPE_HaloCut:
    return NULL;
  default:
    return element->type->traits & COLLECTIVE ? "depends on the whole beam" : NULL;
  }
}

/* The private line has markers in the place of such elements, so this reads the user's. */
static int32_t check_elements(const sxl_elements *line, const struct sxl_solution *solution) {
  const struct sxl_passage *passage = &solution->passage;
  SXL_CHECK(line->revision == solution->compiled->revision, SXL_ERROR_BUSY,
            "another thread changed the line while its Taylor map was computed");
  bool has_obstacle = false;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    has_obstacle |= obstacle_in(line->defined[i]) != NULL;
  }
  for (int64_t row = 0; has_obstacle && row < passage->count && row < line->count; ++row) {
    const struct sxl_element *placed = line->places[sxl_place_of_row(passage, row)];
    const char *obstacle = obstacle_in(sxl_resolve(placed));
    SXL_CHECK(
        obstacle == NULL, SXL_ERROR_UNSUPPORTED,
        "the %s '%.200s' has no Taylor map, since it %s; remove it, or take a range without it",
        sxl_resolve(placed)->type->name, placed->name, obstacle);
  }
  return SXL_OK;
}

static int32_t open_range(const struct sxl_optics_order *order, struct sxl_solution *solution) {
  const struct sxl_optics_request *request = &order->request;
  const struct sxl_line_use use = {.planes = request->synchrotron_motion ? SXL_PLANES : PLANE_ZETA,
                                   .turn = request->turn,
                                   .converges = order->converges};
  solution->keeper = order->line;
  SXL_TRY(sxl_take_compiled_line(order->line, use, &solution->compiled));
  solution->passage = sxl_whole_passage(solution->compiled);
  SXL_TRY(sxl_choose_range(&solution->passage, request));
  solution->is_open = request->is_open;
  solution->orbit.start = request->guess;
  return request->is_open
             ? sxl_find_initial_row(&solution->passage, request, &solution->initial_row)
             : SXL_OK;
}

/* A part of a ring lies on the closed orbit of the whole, so that the maps of parts compose. */
static int32_t find_start(const struct sxl_optics_order *order, struct sxl_solution *solution) {
  const struct sxl_passage range = solution->passage;
  struct sxl_optics_order brief = *order;
  struct sxl_optics_request *request = &brief.request;
  request->skips_chromaticity = true;
  request->chromatic_functions = request->radiation_integrals = request->beam_sizes = false;
  request->only_orbit |= request->is_open;
  if (!request->is_open && range.count < range.line->count) {
    request->start = (struct sxl_optional_place){true, range.first};
    request->end.is_given = request->reverse = false;
  }
  sxl_solution_free(solution);
  SXL_TRY(sxl_solve(&brief, solution));
  SXL_CHECK(solution->passage.count >= range.count, SXL_ERROR_BUSY,
            "another thread changed the line while its Taylor map was computed");
  solution->passage.count = range.count;
  return SXL_OK;
}

int32_t sxl_prepare_expansion(const struct sxl_optics_order *order,
                              struct sxl_parameter_array parameters,
                              const struct sxl_monomials *monomials,
                              struct sxl_preparation *preparation) {
  struct sxl_solution *solution = &preparation->solution;
  SXL_TRY(open_range(order, solution));
  sxl_elements_lock(order->line);
  SXL_TRY(sxl_elements_unlock(order->line, check_elements(order->line, solution)));
  SXL_TRY(!solution->is_open || solution->initial_row > 0 ? find_start(order, solution) : SXL_OK);
  return monomials->variables > 0
             ? sxl_expand_variations(order->line, solution->compiled, monomials, parameters,
                                     preparation->knob_shifts, &preparation->variations)
             : SXL_OK;
}

void sxl_preparation_free(struct sxl_preparation *preparation) {
  sxl_solution_free(&preparation->solution);
  free(preparation->variations.items);
}
