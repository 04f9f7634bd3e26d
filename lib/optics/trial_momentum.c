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

/* The factor on an attribute that keeps its element's kick. It is the attribute that has the
 * dimension, so any type that has it follows. */
static double factor_on(const struct sxl_element *element, enum sxl_attribute_id id,
                        const struct change *change) {
  const double factor = change->factor;
  const double electric = factor * change->after.beta0 / change->before.beta0;
  switch (id) {
  case ATTR_VOLT:
  case ATTR_SCALE_B:
  case ATTR_CRAB_VOLTAGE:
  case ATTR_AT_VOLTAGES:
  case ATTR_STRONG_PARTICLES:
  case ATTR_P0C:
  case ATTR_DELTA_P0C:
    return factor;
  case ATTR_EX_L:
  case ATTR_EY_L:
  case ATTR_ENERGY_INCREMENT:
  case ATTR_ENERGY_REF_INCREMENT:
    return electric;
  case ATTR_CURRENT:
    return sxl_type_has(element->type, ATTR_ELENS_VOLTAGE)
               ? factor_of_beam(change, speed_of_electrons(element), 0.0)
               : factor;
  case ATTR_OTHER_BEAM_PARTICLES: {
    const double speed = sxl_number(element, ATTR_OTHER_BEAM_BETA0);
    return factor_of_beam(change, speed, speed);
  }
  case ATTR_NUMBER_OF_PARTICLES: {
    /* The kick is proportional to 1 / (p beta gamma^2), and is 0 at the speed of light. */
    const double after = change->after.inverse_gamma0_squared;
    return after > 0.0 ? electric * change->before.inverse_gamma0_squared / after : 1.0;
  }
  case ATTR_AT_ENERGY_LOSS:
    /* A lumped loss follows the energy as that of a magnet does. */
    return factor * factor * factor * factor;
  default:
    return 1.0;
  }
}

static int32_t scale_element(struct sxl_element *element, const struct change *change) {
  for (const enum sxl_attribute_id *id = element->type->attributes; *id != ATTR_END; ++id) {
    const double factor = factor_on(element, *id, change);
    if (factor != 1.0) {
      SXL_TRY(sxl_attributes[*id].kind == KIND_ARRAY ? scale_array(element, *id, factor)
                                                     : scale_number(element, *id, factor));
    }
  }
  return SXL_OK;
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
