/* Computes the Taylor map of a line. */
#include "base/lists.h"
#include "base/memory.h"
#include "optics/optics.h"
#include "taylor/expansion/energy.h"
#include "taylor/maps/stretches.h"

#include <string.h>

/* The series that a computation holds at once. The widest step, a collision in 6-D, takes most. */
enum { WORKING_SERIES = 100 };

/* Looks up each name, family or pattern of a list, as matching does. */
static int32_t find_knobs(const sxl_elements *line, char *list, struct sxl_variables *variables) {
  char no_name[] = "";
  const struct sxl_lines lines = {&(struct sxl_named_line){no_name, NULL, (sxl_elements *)line}, 1};
  SXL_TRY(sxl_variables_open(variables, lines));
  list = *sxl_trimmed(list) != '\0' ? list : NULL;
  for (char *name = sxl_next_item(&list); name != NULL; name = sxl_next_item(&list)) {
    SXL_CHECK(*name != '\0', SXL_ERROR_ARGUMENT, "the list of knobs has an empty name");
    SXL_TRY(sxl_variables_add(variables, lines, &(struct sxl_variation){.name = name}));
    SXL_CHECK(variables->count <= SXL_MOST_MAP_KNOBS, SXL_ERROR_ARGUMENT,
              "a Taylor map may have at most %d knobs", SXL_MOST_MAP_KNOBS);
  }
  return SXL_OK;
}

static double length_of(const struct sxl_passage *passage) {
  const double *positions = passage->code->positions;
  return passage->count > 0
             ? (double)sxl_ends_passed(passage) * positions[passage->line->count] +
                   positions[sxl_place_of_row(passage, passage->count)] - positions[passage->first]
             : 0.0;
}

/* Whether the map returns to its origin, and a knob moves it from there. */
static bool knobs_move_closed_orbit(const sxl_taylor_map *map) {
  bool is_closed = true;
  bool moves = false;
  for (int field = 0; field < 2 * map->frame.planes; ++field) {
    const struct sxl_series *series = &map->coordinates[field];
    is_closed &= fabs(series->terms[0] - map->frame.origin.at[field]) <= SXL_MOST_GAP;
    for (int32_t k = 1; k < map->algebra.knobs.count; ++k) {
      moves |= sxl_series_term(&map->algebra, series, 0, k) != 0.0;
    }
  }
  return is_closed && moves;
}

static int32_t copy_unchanged(const sxl_elements *line, int64_t revision, sxl_elements *copy) {
  SXL_CHECK(line->revision == revision, SXL_ERROR_BUSY,
            "another thread changed the line while its Taylor map was computed");
  return sxl_copy_contents(line, copy);
}

static int32_t keep_line(sxl_taylor_map *map, const struct sxl_optics_order *order,
                         int64_t revision) {
  map->has_own_line = knobs_move_closed_orbit(map);
  if (!map->has_own_line) {
    map->source = *order;
    sxl_elements_retain((sxl_elements *)order->line);
    return SXL_OK;
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_create(&copy));
  map->source = *order;
  map->source.line = copy;
  sxl_elements_lock(order->line);
  return sxl_elements_unlock(order->line, copy_unchanged(order->line, revision, copy));
}

static int32_t fill(sxl_taylor_map *map, const struct sxl_optics_order *order,
                    struct sxl_preparation *preparation, struct sxl_watch *watch) {
  SXL_TRY(sxl_prepare_expansion(order, sxl_map_parameters(map), &map->algebra.knobs, preparation));
  const struct sxl_passage *passage = &preparation->solution.passage;
  struct sxl_map_frame *frame = &map->frame;
  *frame = (struct sxl_map_frame){.origin = preparation->solution.orbit.start,
                                  .entrance_p0c = passage->p0c,
                                  .mass0 = passage->line->reference.mass0,
                                  .q0 = passage->line->reference.q0,
                                  .kinematic_mass = sxl_kinematic_mass(passage->line),
                                  .length = length_of(passage),
                                  .planes = passage->planes};
  double *energy = &frame->origin.at[FIELD_DELTA];
  *energy = sxl_pzeta_of(*energy, sxl_map_beta0(map, passage->p0c));
  for (int knob = 0; knob < map->algebra.knobs.variables; ++knob) {
    map->knob_values[knob] = map->variables.items[knob].start + preparation->knob_shifts[knob];
  }

  watch->total = passage->count;
  map->algebra.watch = watch;
  const int32_t status =
      sxl_expand_passage(preparation, &map->algebra, map->coordinates, &frame->exit_p0c);
  map->algebra.watch = NULL;
  SXL_TRY(status);
  SXL_TRY(sxl_check_map_finite(map, SXL_ERROR_NO_SOLUTION));
  SXL_TRY(keep_line(map, order, preparation->solution.compiled->revision));
  return sxl_watch_report(watch);
}

/* The map takes over `variables`. */
static int32_t compute(const struct sxl_optics_order *order, struct sxl_orders orders,
                       struct sxl_variables *variables, struct sxl_watch *watch,
                       sxl_taylor_map **map) {
  const char *knobs[SXL_MOST_MAP_KNOBS] = {NULL};
  for (int knob = 0; knob < orders.knobs; ++knob) {
    knobs[knob] = variables->items[knob].name;
  }
  SXL_TRY(sxl_check_map_orders(orders, WORKING_SERIES));
  sxl_taylor_map *made = NULL;
  SXL_TRY(sxl_map_create(orders, knobs, &made));
  made->variables = *variables;
  *variables = (struct sxl_variables){0};
  struct sxl_preparation preparation = {0};
  const int32_t status = fill(made, order, &preparation, watch);
  sxl_preparation_free(&preparation);
  return sxl_map_finish(made, status, map);
}

SXL_EXPORT int32_t sxl_taylor_map_compute(const sxl_optics *optics, int32_t order,
                                          const char *knobs, int32_t knob_order,
                                          sxl_progress_callback progress, void *user,
                                          sxl_taylor_map **map) {
  struct sxl_optics_order source;
  SXL_TRY(sxl_optics_describe(optics, &source));
  SXL_CHECK_POINTER(knobs);
  SXL_CHECK_POINTER(map);
  source.converges = false; /* The map is that of tracking, with the magnets' own steps. */
  const fenv_t callers = sxl_arithmetic_enter();
  struct sxl_variables variables = {0};
  char *list = sxl_duplicate(knobs);
  int32_t status = list != NULL ? find_knobs(source.line, list, &variables) : SXL_ERROR_MEMORY;
  if (status == SXL_OK) {
    status = compute(&source,
                     (struct sxl_orders){SXL_PHASE_SPACE, order, (int)variables.count, knob_order},
                     &variables, &(struct sxl_watch){.progress = progress, .user = user}, map);
  }
  sxl_variables_free(&variables);
  free(list);
  sxl_arithmetic_leave(&callers);
  return status;
}
