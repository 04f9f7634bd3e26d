/* The Accelerator Toolbox's cavity. */
#include "compile/lowering.h"
#include "compile/rf.h"
#include "maths.h"

int32_t sxl_lower_at_cavity(struct sxl_emitter *out, const struct sxl_element *element) {
  const double half = 0.5 * sxl_number(element, ATTR_LENGTH);
  const double frequency = sxl_number(element, ATTR_AT_FREQUENCY);
  const double delay = frequency * sxl_number(element, ATTR_AT_TIME_LAG) / SPEED_OF_LIGHT;
  const struct sxl_wave wave = {.voltage = sxl_number(element, ATTR_AT_VOLTAGE),
                                .frequency = frequency,
                                .phase = -sxl_number(element, ATTR_AT_PHASE_LAG),
                                .lag = 180.0 - 360.0 * delay,
                                .absolute_time = true};
  sxl_emit_drift(out, OP_DRIFT, half);
  /* Its clock starts as the reference passes it on turn 0, wherever it stands. */
  const double position = out->position;
  out->position = 0.0;
  sxl_emit_wave(out, &wave, 1.0);
  out->position = position;
  sxl_emit_drift(out, OP_DRIFT, half);
  return SXL_OK;
}
