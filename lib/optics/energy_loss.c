#include "optics/energy_loss.h"

#include "compiler/elements/insertion_devices.h"
#include "kernels/maps/synchrotron.h"
#include "lattice/geometry.h"
#include "lattice/lumps.h"
#include "lattice/parents.h"
#include "optics/static_line.h"
#include "optics/trial_momentum.h"

/* The relative loss in a turn at the scaled momentum. */
#define SMALL_LOSS 1e-4

/* The squared deflection in a straight magnet, by its dipole fields or as a tilted solenoid. */
static double squared_deflection(const struct sxl_element *magnet, double length) {
  const double k0 = sxl_number(magnet, ATTR_K0_FROM_H) != 0.0 ? 0.0 : sxl_number(magnet, ATTR_K0);
  const double roll = sxl_number(magnet, ATTR_KS) * length;
  const double x = k0 * length + sxl_entry(sxl_array(magnet, ATTR_KNL), 0) +
                   roll * sxl_number(magnet, ATTR_ROT_X_RAD);
  const double y = sxl_number(magnet, ATTR_K0S) * length +
                   sxl_entry(sxl_array(magnet, ATTR_KSL), 0) +
                   roll * sxl_number(magnet, ATTR_ROT_Y_RAD);
  return x * x + y * y;
}

/* The integral of the squared curvature along an element. */
static double second_integral(const sxl_elements *line, const struct sxl_element *element) {
  if (element->type->id == TYPE_Wiggler) {
    return sxl_wiggler_second_integral(element);
  }
  if (element->type->id == TYPE_SplineBoris) {
    const double per_tesla = SPEED_OF_LIGHT * line->reference.q0 / line->reference.p0c;
    return per_tesla * per_tesla * sxl_spline_squared_field(element);
  }
  const double angle = sxl_bending_angle(element);
  if (angle == 0.0 && !sxl_can_radiate(element)) {
    return 0.0;
  }
  const bool is_slice = element->type->traits & SLICE;
  const struct sxl_element *magnet = is_slice ? sxl_parent(element) : element;
  const double length = sxl_body_length(magnet);
  if (length == 0.0) {
    return 0.0;
  }
  if (sxl_bending_angle(magnet) != 0.0) {
    return angle * sxl_bending_angle(magnet) / length;
  }
  const double weight = is_slice ? sxl_number(element, ATTR_WEIGHT) : 1.0;
  return weight * squared_deflection(magnet, length) / length;
}

/* U / E = 2/3 r gamma^3 times the integral of the squared curvature. */
double sxl_relative_loss(const sxl_elements *line) {
  const bool is_lumped = sxl_has_lumped_radiation(line);
  double integral = 0.0;
  double in_lumps = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    in_lumps += sxl_lumped_loss(line, element);
    const int model = sxl_radiation_model(element);
    if (!is_lumped || (model != RADIATION_NONE && model != RADIATION_EXCITATION)) {
      integral += second_integral(line, element);
    }
  }
  const double mass = radiating_mass(line->reference.mass0);
  const double gamma = line->reference.p0c / mass;
  const double charge = line->reference.q0;
  return 2.0 / 3.0 * COULOMB_CONSTANT * charge * charge / mass * gamma * gamma * gamma * integral +
         in_lumps;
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
