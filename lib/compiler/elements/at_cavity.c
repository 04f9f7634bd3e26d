/* The Accelerator Toolbox's cavity. */
#include "compiler/elements/lowering.h"
#include "compiler/elements/rf.h"
#include "kernels/math/maths.h"
#include "lattice/idle_cavities.h"

struct sxl_wave sxl_at_cavity_wave(const struct sxl_element *element, bool tapered) {
  const double taper = tapered ? sxl_number(element, ATTR_PHASE_TAPER) : 0.0;
  const double frequency = sxl_number(element, ATTR_AT_FREQUENCY);
  const double delay = frequency * sxl_number(element, ATTR_AT_TIME_LAG) / SPEED_OF_LIGHT;
  return (struct sxl_wave){.voltage = sxl_number(element, ATTR_AT_VOLTAGE),
                           .frequency = frequency,
                           .phase = taper - sxl_number(element, ATTR_AT_PHASE_LAG),
                           .lag = 180.0 - 360.0 * delay,
                           .absolute_time = true};
}

int32_t sxl_lower_at_cavity(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_is_idle_cavity(element)) {
    return sxl_lower_at_element(out, element);
  }
  const double half = 0.5 * sxl_number(element, ATTR_LENGTH);
  const struct sxl_wave wave = sxl_at_cavity_wave(element, sxl_radiates(out->line));
  sxl_emit_drift(out, OP_DRIFT, half);
  /* AT counts the phase from when the reference passes the cavity on turn 0, wherever the cavity
   * stands. */
  const double position = out->position;
  out->position = 0.0;
  sxl_emit_wave(out, &wave, 1.0);
  out->position = position;
  sxl_emit_drift(out, OP_DRIFT, half);
  return SXL_OK;
}
