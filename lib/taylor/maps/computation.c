/* Computes the Taylor map of a line. */
#include "base/memory.h"
#include "optics/optics.h"
#include "taylor/expansion/energy.h"
#include "taylor/maps/stretches.h"

#include <string.h>

/* The series that a computation holds at once. The widest step, a collision in 6-D, takes most. */
enum { WORKING_SERIES = 100 };

struct knob_list {
  char *text;
  const char *names[SXL_MOST_MAP_KNOBS];
  int count;
};

static char *trimmed(char *name) {
  name += strspn(name, " \t\r\n");
  for (char *end = name + strlen(name); end > name && strchr(" \t\r\n", end[-1]) != NULL;) {
    *--end = '\0';
  }
  return name;
}

static int32_t split_knobs(const char *knobs, struct knob_list *list) {
  list->text = sxl_duplicate(knobs);
  if (list->text == NULL) {
    return SXL_ERROR_MEMORY;
  }
  for (char *name = *trimmed(list->text) != '\0' ? list->text : NULL; name != NULL;) {
    char *comma = strchr(name, ',');
    if (comma != NULL) {
      *comma++ = '\0';
    }
    SXL_CHECK(list->count < SXL_MOST_MAP_KNOBS, SXL_ERROR_ARGUMENT,
              "a Taylor map may have at most %d knobs", SXL_MOST_MAP_KNOBS);
    list->names[list->count] = trimmed(name);
    SXL_CHECK(*list->names[list->count++] != '\0', SXL_ERROR_ARGUMENT,
              "the list of knobs has an empty name");
    name = comma;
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

static int32_t fill(sxl_taylor_map *map, const struct sxl_optics_order *order,
                    struct sxl_preparation *preparation, struct sxl_watch *watch) {
  SXL_TRY(sxl_prepare_expansion(order, (const char *const *)map->knobs, &map->algebra.knobs,
                                preparation));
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
  memcpy(map->knob_values, preparation->knob_values,
         (size_t)map->algebra.knobs.variables * sizeof *map->knob_values);
  map->source = *order;
  sxl_elements_retain((sxl_elements *)order->line);
  map->revision = preparation->solution.compiled->revision;

  watch->total = passage->count;
  map->algebra.watch = watch;
  const int32_t status =
      sxl_expand_passage(preparation, &map->algebra, map->coordinates, &frame->exit_p0c);
  map->algebra.watch = NULL;
  SXL_TRY(status);
  SXL_TRY(sxl_check_map_finite(map, SXL_ERROR_NO_SOLUTION));
  return sxl_watch_report(watch);
}

static int32_t compute(const struct sxl_optics_order *order, struct sxl_orders orders,
                       const char *const *knobs, struct sxl_watch *watch, sxl_taylor_map **map) {
  SXL_TRY(sxl_check_map_orders(orders, WORKING_SERIES));
  sxl_taylor_map *made = NULL;
  SXL_TRY(sxl_map_create(orders, knobs, &made));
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
  struct knob_list list = {0};
  int32_t status = split_knobs(knobs, &list);
  if (status == SXL_OK) {
    status = compute(&source, (struct sxl_orders){SXL_PHASE_SPACE, order, list.count, knob_order},
                     list.names, &(struct sxl_watch){.progress = progress, .user = user}, map);
  }
  free(list.text);
  sxl_arithmetic_leave(&callers);
  return status;
}
