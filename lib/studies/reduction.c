#include "studies/reduction.h"

#include "base/memory.h"
#include "base/table.h"
#include "beams/taken_optics.h"
#include "lattice/parents.h"
#include "optics/twiss.h"

#include <math.h>
#include <stdio.h>

/* A line of up to this many elements is a model already, and is tracked as it is. */
enum { MOST_MODEL_ELEMENTS = 32, DETUNING_ORDER = 3 };

#define MAP_NAME "instability:one_turn"

bool sxl_is_whole_ring(const sxl_elements *line) {
  int64_t count = 0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    count += element->type->id != TYPE_Marker && !sxl_is_collective(element);
  }
  return count > MOST_MODEL_ELEMENTS;
}

int32_t sxl_append_betatron_map(sxl_elements *line, const char *name, const sxl_table *twiss,
                                int64_t from, int64_t to) {
  static const char *const ends[][2] = {{"betx", "betx_edw_teng"},
                                        {"bety", "bety_edw_teng"},
                                        {"alfx", "alfx_edw_teng"},
                                        {"alfy", "alfy_edw_teng"},
                                        {"dx", "dx"},
                                        {"dpx", "dpx"},
                                        {"dy", "dy"},
                                        {"dpy", "dpy"},
                                        {"x_ref", "x"},
                                        {"px_ref", "px"},
                                        {"y_ref", "y"},
                                        {"py_ref", "py"}};
  static const char *const phases[][2] = {{"qx", "mux"}, {"qy", "muy"}};
  SXL_TRY(sxl_elements_append(line, "LineSegmentMap", name, NULL));
  const double *column = NULL;
  for (int i = 0; i < SXL_COUNT_OF(ends); ++i) {
    SXL_TRY(sxl_read_columns(twiss, &ends[i][1], 1, &column));
    SXL_TRY(
        sxl_elements_set_array(line, name, ends[i][0], 2, (double[]){column[from], column[to]}));
  }
  for (int i = 0; i < SXL_COUNT_OF(phases); ++i) {
    SXL_TRY(sxl_read_columns(twiss, &phases[i][1], 1, &column));
    SXL_TRY(sxl_elements_set_number(line, name, phases[i][0], column[to] - column[from]));
  }
  return SXL_OK;
}

static int32_t find_normal_form(sxl_elements *bare, sxl_table **normal_form) {
  sxl_optics *optics = NULL;
  sxl_taylor_map *map = NULL;
  SXL_TRY(sxl_optics_create(bare, &optics));
  int32_t status = sxl_optics_set_option(optics, "synchrotron_motion", 0);
  if (status == SXL_OK) {
    status = sxl_taylor_map_compute(optics, DETUNING_ORDER, "", 0, NULL, NULL, &map);
  }
  status = status == SXL_OK ? sxl_taylor_map_compute_normal_form(map, normal_form) : status;
  sxl_taylor_map_release(map);
  sxl_optics_release(optics);
  return status;
}

/* Without the detuning, the map would lack the ring's Landau damping. */
static int32_t add_detuning(sxl_elements *line, sxl_elements *bare, double *detuning) {
  static const char *const names[] = {"det_xx", "det_xy", "det_yy"};
  const double *columns[SXL_COUNT_OF(names)];
  sxl_table *normal_form = NULL;
  int32_t status = find_normal_form(bare, &normal_form);
  if (status == SXL_OK) {
    status = sxl_read_columns(normal_form, names, SXL_COUNT_OF(names), columns);
  }
  const bool is_found = status == SXL_OK && isfinite(*columns[0] + *columns[1] + *columns[2]);
  for (int i = 0; i < SXL_COUNT_OF(names); ++i) {
    detuning[i] = is_found ? *columns[i] : NAN;
  }
  sxl_table_release(normal_form);
  if (!is_found) {
    return status == SXL_ERROR_MEMORY ? status : SXL_OK;
  }
  for (int i = 0; i < SXL_COUNT_OF(names); ++i) {
    SXL_TRY(sxl_elements_set_number(line, MAP_NAME, names[i], detuning[i]));
  }
  return sxl_elements_set_number(line, MAP_NAME, "det_yx", detuning[1]);
}

/* The maps lead from one collective element to the next, and then back to the start, so together
 * they do nothing. */
static int32_t append_collectives(sxl_elements *line, int64_t places, const sxl_table *twiss) {
  int64_t from = 0;
  for (int64_t place = 0; place <= places; ++place) {
    if (place < places && !sxl_is_collective(line->places[place])) {
      continue;
    }
    char name[64];
    (void)snprintf(name, sizeof name, "instability:to_%" PRId64, place);
    SXL_TRY(sxl_append_betatron_map(line, name, twiss, from, place < places ? place : 0));
    SXL_TRY(place < places ? sxl_elements_repeat(line, line->count, line->places[place]->name)
                           : SXL_OK);
    from = place;
  }
  return SXL_OK;
}

/* The optics would count an adaptive space charge, which the reduced line keeps as an element. */
static int32_t reduce(sxl_elements *line, sxl_elements *bare, double *detuning, sxl_table **twiss) {
  for (int64_t i = 0; i < bare->defined_count; ++i) {
    if (sxl_is_collective(bare->defined[i])) {
      sxl_element_make_marker(bare->defined[i]);
    }
  }
  const struct sxl_optics_order order = {
      .line = bare, .request = {.synchrotron_motion = true, .seeks_bucket = true}};
  SXL_TRY(sxl_solve_optics(bare, &order.request, twiss, NULL));
  const int64_t places = line->count;
  SXL_TRY(sxl_elements_append(line, "LineSegmentMap", MAP_NAME, NULL));
  SXL_TRY(sxl_make_one_turn_map(line, order, line->places[places]));
  SXL_TRY(add_detuning(line, bare, detuning));
  SXL_TRY(append_collectives(line, places, *twiss));
  return sxl_elements_remove(line, 0, places);
}

int32_t sxl_reduce_ring(sxl_elements *line, double *detuning) {
  sxl_elements *bare = NULL;
  sxl_table *twiss = NULL;
  SXL_TRY(sxl_elements_copy(line, &bare));
  const int32_t status = reduce(line, bare, detuning, &twiss);
  sxl_table_release(twiss);
  sxl_elements_release(bare);
  return status;
}
