/* The sxl_taylor_map handle. A map never changes once it is made. */
#ifndef SXL_TAYLOR_MAPS_MAP_H
#define SXL_TAYLOR_MAPS_MAP_H

#include "base/object.h"
#include "lattice/variables.h"
#include "optics/kinematics.h"
#include "optics/request.h"
#include "taylor/series/series.h"

enum { SXL_MOST_MAP_KNOBS = 100 };

/* How far apart two points may be that count as one, in metres and radians. */
#define SXL_MOST_GAP 1e-8

/* All that a map holds besides its series and its knobs. */
struct sxl_map_frame {
  struct sxl_vector origin; /* x, px, y, py, zeta and pzeta at the entrance. */
  double entrance_p0c, exit_p0c;
  double mass0, q0;
  double kinematic_mass; /* As sxl_kinematic_mass() gives it. */
  double length;
  int planes; /* 2 for a coasting beam, or 3. */
};

struct sxl_taylor_map {
  struct sxl_object object;
  /* It has six coordinates. Threads share a map, so whatever needs the spare series (functions.h)
   * opens an algebra of its own, with sxl_map_orders(). */
  struct sxl_algebra algebra;
  /* x, px, y, py, zeta and pzeta at the exit, as series in the offsets from the origin and from the
   * knobs' values. */
  struct sxl_series *coordinates;
  struct sxl_map_frame frame;
  char **knobs;
  double *knob_values;

  /* What it was computed from, with a reference to the line. The line is NULL for a map that was
   * composed, inverted or loaded. */
  struct sxl_optics_order source;
  struct sxl_variables variables;
  /* The line is the map's own copy, which the normal form expands again about the closed orbit that
   * follows the knobs. */
  bool has_own_line;
};

extern const struct sxl_class sxl_taylor_map_class;
extern const char *const sxl_map_coordinates[SXL_PHASE_SPACE];

static inline struct sxl_orders sxl_map_orders(const sxl_taylor_map *map) {
  const struct sxl_algebra *algebra = &map->algebra;
  return (struct sxl_orders){SXL_PHASE_SPACE, algebra->coordinates.order, algebra->knobs.variables,
                             algebra->knobs.order};
}

/* What the knobs stand for in the line of a map that has one. */
static inline struct sxl_parameter_array sxl_map_parameters(const sxl_taylor_map *map) {
  return (struct sxl_parameter_array){map->variables.lines->count,
                                      map->variables.lines->parameters};
}

/* Fails for orders out of range, and if `series` of them would not fit in memory. */
int32_t sxl_check_map_orders(struct sxl_orders orders, double series);

/* Makes a map whose series, frame and knobs' values are 0. */
int32_t sxl_map_create(struct sxl_orders orders, const char *const *knobs, sxl_taylor_map **map);

/* Gives a map that was made to the caller or, after a failure, releases it. It may be NULL. */
int32_t sxl_map_finish(sxl_taylor_map *made, int32_t status, sxl_taylor_map **map);

int32_t sxl_check_map_finite(const sxl_taylor_map *map, int32_t failure);

static inline double sxl_map_beta0(const sxl_taylor_map *map, double p0c) {
  return sxl_kinematics(0.0, p0c, map->frame.kinematic_mass).beta0;
}

/* Whether two masses or momenta differ by no more than their digits in a file would. */
static inline bool sxl_is_same_value(double a, double b) {
  return fabs(a - b) <= 1e-9 * fabs(b);
}

#endif
