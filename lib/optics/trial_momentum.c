#include "optics/trial_momentum.h"

#include "base/memory.h"
#include "kernels/maps/synchrotron.h"
#include "optics/kinematics.h"

/* The momentum's factor, and the reference particle before and after the change. */
struct change {
  double factor;
  struct particle before, after;
};

static int32_t scale_number(struct sxl_element *element, enum sxl_attribute_id id, double factor) {
  const double value = sxl_number(element, id);
  return value != 0.0 ? sxl_element_set_number(element, id, factor * value) : SXL_OK;
}

static int32_t scale_array(struct sxl_element *element, enum sxl_attribute_id id, double factor) {
  const struct sxl_array old = sxl_array(element, id);
  if (old.count == 0) {
    return SXL_OK;
  }
  double *values = NULL;
  SXL_NEW(values, old.count);
  for (int64_t i = 0; i < old.count; ++i) {
    values[i] = factor * old.values[i];
  }
  const int32_t status = sxl_element_set_array(element, id, (struct sxl_array){values, old.count});
  free(values);
  return status;
}

/* The kick of an opposing beam of speed b is proportional to (1 + b beta) / (p (offset + beta)).
 * The offset is b for a bunch, and 0 for a steady current. */
static double factor_of_beam(const struct change *change, double speed, double offset) {
  const double before = change->before.beta0;
  const double after = change->after.beta0;
  return change->factor * (1.0 + speed * before) / (1.0 + speed * after) * (offset + after) /
         (offset + before);
}

static double speed_of_electrons(const struct sxl_element *lens) {
  const double gamma = 1.0 + sxl_number(lens, ATTR_ELENS_VOLTAGE) / ELECTRON_MASS;
  return sqrt(1.0 - 1.0 / (gamma * gamma));
}

static int32_t scale_element(struct sxl_element *element, const struct change *change) {
  const double factor = change->factor;
  const double electric = factor * change->after.beta0 / change->before.beta0;
  switch (element->type->id) {
  case TYPE_SplineBoris:
    return scale_number(element, ATTR_SCALE_B, factor);
  case TYPE_Wire:
    return scale_number(element, ATTR_CURRENT, factor);
  case TYPE_ACDipole:
    return scale_number(element, ATTR_VOLT, factor);
  case TYPE_CrabCavity:
    return scale_number(element, ATTR_CRAB_VOLTAGE, factor);
  case TYPE_ElectrostaticSeparator:
    SXL_TRY(scale_number(element, ATTR_EX_L, electric));
    return scale_number(element, ATTR_EY_L, electric);
  case TYPE_Elens:
    return scale_number(element, ATTR_CURRENT,
                        factor_of_beam(change, speed_of_electrons(element), 0.0));
  case TYPE_BeamBeamBiGaussian2D: {
    const double speed = sxl_number(element, ATTR_OTHER_BEAM_BETA0);
    return scale_number(element, ATTR_OTHER_BEAM_PARTICLES, factor_of_beam(change, speed, speed));
  }
  case TYPE_BeamBeamBiGaussian3D:
    return scale_array(element, ATTR_STRONG_PARTICLES, factor);
  case TYPE_SpaceChargeBiGaussian: {
    /* The kick is proportional to 1 / (p beta gamma^2), and is 0 at the speed of light. */
    const double after = change->after.inverse_gamma0_squared;
    return scale_number(element, ATTR_NUMBER_OF_PARTICLES,
                        after > 0.0 ? electric * change->before.inverse_gamma0_squared / after
                                    : 1.0);
  }
  case TYPE_ReferenceEnergyChange:
    return scale_number(element, ATTR_P0C, factor);
  case TYPE_ReferenceEnergyIncrease:
    return scale_number(element, ATTR_DELTA_P0C, factor);
  case TYPE_LineSegmentMap:
    SXL_TRY(scale_number(element, ATTR_ENERGY_INCREMENT, electric));
    return scale_number(element, ATTR_ENERGY_REF_INCREMENT, electric);
  case TYPE_ATElement:
    /* A lumped loss follows the energy as that of a magnet does. */
    SXL_TRY(scale_number(element, ATTR_AT_ENERGY_LOSS, factor * factor * factor * factor));
    return scale_array(element, ATTR_AT_VOLTAGES, factor);
  default:
    return SXL_OK;
  }
}

int32_t sxl_scale_momentum(sxl_elements *line, double factor) {
  struct change change = {.factor = factor, .before = sxl_kinematics_in(line, 0.0)};
  line->reference.p0c *= factor;
  change.after = sxl_kinematics_in(line, 0.0);
  for (int64_t i = 0; i < line->defined_count; ++i) {
    SXL_TRY(scale_element(line->defined[i], &change));
  }
  return SXL_OK;
}
