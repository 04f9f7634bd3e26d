/* The sizes of an aperture, in its own frame. */
#ifndef SXL_COMPILER_ELEMENTS_APERTURES_H
#define SXL_COMPILER_ELEMENTS_APERTURES_H

#include "compiler/ops/emitter.h"
#include "lattice/element.h"

/* A rectangle or an ellipse about the origin, with these half-widths. */
struct sxl_window {
  bool is_ellipse;
  double a, b;
};

bool sxl_is_transverse_aperture(const struct sxl_element *element);

/* Tests a transverse aperture, without its misalignment. */
int32_t sxl_emit_aperture(struct sxl_emitter *out, const struct sxl_element *aperture);

/* A window inside the aperture. A half-width is not positive if there is none. */
struct sxl_window sxl_inner_window(const struct sxl_element *aperture);

/* No point inside the aperture is further from its origin. */
double sxl_outer_radius(const struct sxl_element *aperture);

/* Gives the loss code to the particles outside the window. */
void sxl_emit_window(struct sxl_emitter *out, struct sxl_window window, double loss_code);

#endif
