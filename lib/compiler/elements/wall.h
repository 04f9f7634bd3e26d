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
#include "compiler/elements/lowering.h"

/* An aperture's origin and roll, in the frame of the magnet's body. */
struct sxl_wall_end {
  double x, y, roll;
};

struct sxl_wall {
  const struct sxl_element *aperture;
  struct sxl_wall_end ends[2]; /* At the entrance and the exit of this place. */
  int pieces;
  int tests;                /* Behind the first pieces. The exit has an aperture of its own. */
  struct sxl_window window; /* If not empty, it is tested in place of the pieces. */
};

/* Finds the places of the apertures around a magnet that has aperture_along, or around the slices
 * of one. */
bool sxl_find_wall_apertures(const sxl_elements *line, int64_t place, int64_t apertures[2]);

/* Gives false if the place needs no test, or if the apertures differ in shape. */
bool sxl_plan_wall(struct sxl_line_context line, int64_t place, const int64_t apertures[2],
                   bool is_fused, struct sxl_wall *wall);

static inline bool sxl_has_window(const struct sxl_wall *wall) {
  return wall->window.a > 0.0 && wall->window.b > 0.0;
}

/* These two test the emitter's wall: its window, if it has one, and the end of a piece. */
void sxl_emit_wall_window(struct sxl_emitter *out);
int32_t sxl_emit_wall_test(struct sxl_emitter *out, int piece);

#endif
