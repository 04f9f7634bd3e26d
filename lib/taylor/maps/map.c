#include "taylor/maps/map.h"

#include "base/memory_limit.h"
#include "base/options.h"

#include <math.h>

static void finalize(struct sxl_object *object) {
  sxl_taylor_map *map = (sxl_taylor_map *)object;
  for (int knob = 0; map->knobs != NULL && knob < map->algebra.knobs.variables; ++knob) {
    free(map->knobs[knob]);
  }
  free((void *)map->knobs);
  free(map->knob_values);
  free(map->coordinates);
  sxl_variables_free(&map->variables);
  sxl_algebra_close(&map->algebra);
  sxl_elements_release((sxl_elements *)map->source.line);
}

const struct sxl_class sxl_taylor_map_class = {"sxl_taylor_map", finalize};

SXL_EXPORT void sxl_taylor_map_retain(sxl_taylor_map *map) {
  sxl_object_retain(map, &sxl_taylor_map_class);
}

SXL_EXPORT void sxl_taylor_map_release(sxl_taylor_map *map) {
  sxl_object_release(map, &sxl_taylor_map_class);
}

int32_t sxl_check_map_orders(struct sxl_orders orders, double series) {
  SXL_TRY(sxl_check_range("order", orders.order, 1, SXL_MOST_SERIES_ORDER, true));
  SXL_TRY(sxl_check_range("the number of knobs", orders.knobs, 0, SXL_MOST_MAP_KNOBS, true));
  SXL_TRY(sxl_check_range("knob_order", orders.knob_order, orders.knobs > 0, SXL_MOST_SERIES_ORDER,
                          true));
  /* The work has an algebra of its own, beside the map's. */
  const double bytes = sxl_algebra_bytes(orders, series) + sxl_algebra_bytes(orders, 0.0);
  const int32_t status = sxl_check_memory("it", bytes, sxl_host_memory());
  if (status != SXL_OK && orders.knobs > 0) {
    sxl_error_prefix("a Taylor map of order %d, and of order %d in %d knobs, is too large: ",
                     orders.order, orders.knob_order, orders.knobs);
  } else if (status != SXL_OK) {
    sxl_error_prefix("a Taylor map of order %d is too large: ", orders.order);
  }
  return status;
}

static int32_t set_up(sxl_taylor_map *map, struct sxl_orders orders, const char *const *knobs) {
  SXL_TRY(sxl_algebra_open(&map->algebra, orders));
  SXL_TRY(sxl_series_create(&map->algebra, SXL_PHASE_SPACE, &map->coordinates));
  SXL_NEW(map->knob_values, orders.knobs);
  SXL_NEW(map->knobs, orders.knobs);
  for (int knob = 0; knob < orders.knobs; ++knob) {
    map->knobs[knob] = sxl_duplicate(knobs[knob]);
    if (map->knobs[knob] == NULL) {
      return SXL_ERROR_MEMORY;
    }
  }
  return SXL_OK;
}

int32_t sxl_map_create(struct sxl_orders orders, const char *const *knobs, sxl_taylor_map **map) {
  SXL_TRY(sxl_check_map_orders(orders, SXL_PHASE_SPACE));
  sxl_taylor_map *created = sxl_object_create(&sxl_taylor_map_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  SXL_TRY(sxl_release_if_failed(created, set_up(created, orders, knobs)));
  *map = created;
  return SXL_OK;
}

int32_t sxl_map_finish(sxl_taylor_map *made, int32_t status, sxl_taylor_map **map) {
  if (status == SXL_OK) {
    *map = made;
  } else {
    sxl_taylor_map_release(made);
  }
  return status;
}

int32_t sxl_check_map_finite(const sxl_taylor_map *map, int32_t failure) {
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    const struct sxl_series *series = &map->coordinates[field];
    for (int64_t i = 0; i < (series->has_knobs ? map->algebra.size : map->algebra.plain); ++i) {
      SXL_CHECK(isfinite(series->terms[i]), failure,
                "the Taylor map has terms of %s that are not finite", sxl_map_coordinates[field]);
    }
  }
  return SXL_OK;
}

const char *const sxl_map_coordinates[SXL_PHASE_SPACE] = {"x", "px", "y", "py", "zeta", "pzeta"};
