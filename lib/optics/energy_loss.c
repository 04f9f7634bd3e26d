#include "optics/energy_loss.h"

#include "compiler/elements/insertion_devices.h"
#include "kernels/maps/synchrotron.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "optics/static_line.h"

/* The relative loss in a turn at the scaled momentum. */
#define SMALL_LOSS 1e-4

/* U / E = 2/3 r gamma^3 sum(angle^2 / length), with the same integral for wigglers. */
double sxl_relative_loss(const sxl_elements *line) {
  double integral = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    const double angle = sxl_bending_angle(element);
    integral += element->type->id == TYPE_Wiggler ? sxl_wiggler_second_integral(element) : 0.0;
    if (angle != 0.0) {
      const struct sxl_element *magnet =
          element->type->traits & SLICE ? sxl_parent(element) : element;
      const double length = sxl_body_length(magnet);
      integral += length != 0.0 ? angle * sxl_bending_angle(magnet) / length : 0.0;
    }
  }
  const double mass = radiating_mass(line->reference.mass0);
  const double gamma = line->reference.p0c / mass;
  const double charge = line->reference.q0;
  return 2.0 / 3.0 * COULOMB_CONSTANT * charge * charge / mass * gamma * gamma * gamma * integral;
}

int32_t sxl_scale_momentum(sxl_elements *line, double factor) {
  line->reference.p0c *= factor;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    if (element->type->id == TYPE_SplineBoris) {
      const double scale = factor * sxl_number(element, ATTR_SCALE_B);
      SXL_TRY(sxl_element_set_number(element, ATTR_SCALE_B, scale));
    }
  }
  return SXL_OK;
}

int32_t sxl_scale_to_small_loss(sxl_elements *line, double *scale) {
  *scale = 0.0;
  SXL_TRY(sxl_make_static(line, 0));
  const double loss = sxl_relative_loss(line);
  if (!(loss > 0.0 && isfinite(loss))) {
    return SXL_OK;
  }
  *scale = sxl_exp(sxl_log(SMALL_LOSS / loss) / 3.0);
  SXL_TRY(sxl_scale_momentum(line, *scale));
  for (int64_t i = 0; i < line->defined_count; ++i) {
    if (sxl_is_set(line->defined[i], ATTR_DELTA_TAPER)) {
      SXL_TRY(sxl_element_set_number(line->defined[i], ATTR_DELTA_TAPER, 0.0));
    }
  }
  return SXL_OK;
}
