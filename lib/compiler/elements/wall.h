/* A magnet's wall: the aperture at its two ends, which holds along it too.
 *
 * The magnet's own step takes each particle through the body in pieces, with a test after each,
 * and back again before the true map. A fused step only tests both ends against a window that is
 * smaller than the wall by the most that a path can bulge. A particle outside it is rechecked
 * (kernels/tracker/recheck.h), so the wall changes no bit of a survivor. Where that window would be
 * small, the fused step does as the magnet's own. */
#ifndef SXL_COMPILER_ELEMENTS_WALL_H
#define SXL_COMPILER_ELEMENTS_WALL_H

#include "compiler/elements/apertures.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"

struct sxl_wall {
  const struct sxl_element *element; /* The magnet or its slice, resolved. */
  const struct sxl_element *apertures[2];
  double parts[2]; /* The ends of this place, as parts of the way between the apertures. */
  bool moves;      /* An alignment is driven, so the ops must not depend on its value. */
  int pieces;
  int tests;                /* Behind the first pieces. The exit has an aperture of its own. */
  struct sxl_window window; /* If not empty, it is tested in place of the pieces. */
};

/* Upper bounds on the sizes of all that takes a path towards a wall. They start zeroed. */
struct sxl_wall_bounds {
  double offset, roll; /* Of the apertures against the body. */
  double length, h, k0, h_minus_k0, ks;
  int terms;
  double strengths[SXL_MAX_TERMS]; /* Integrated. That of order 0 is only the skew one. */
};

/* Finds the places of the apertures around a magnet that has aperture_along, or around the slices
 * of one. */
bool sxl_find_wall_apertures(const sxl_elements *line, int64_t place, int64_t apertures[2]);

/* Gives false if the place has no wall, or if the apertures differ in shape. */
bool sxl_begin_wall(struct sxl_line_context line, int64_t place, const int64_t apertures[2],
                    struct sxl_wall *wall);

/* Widens the bounds to hold the values that the wall's elements now have. */
int32_t sxl_bound_wall(const struct sxl_wall *wall, const sxl_elements *line,
                       struct sxl_wall_bounds *bounds);

/* Chooses the pieces, and for a fused step the window. Gives false if no test is needed. */
bool sxl_plan_wall(struct sxl_wall *wall, const struct sxl_wall_bounds *bounds, bool is_fused);

static inline bool sxl_has_window(const struct sxl_wall *wall) {
  return wall->window.a > 0.0 && wall->window.b > 0.0;
}

/* These two test the emitter's wall: its window, if it has one, and the end of a piece. */
void sxl_emit_wall_window(struct sxl_emitter *out);
int32_t sxl_emit_wall_test(struct sxl_emitter *out, int piece);

#endif
