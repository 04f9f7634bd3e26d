/* The exciter and the AC dipole. */
#include "kernels/maps/exciters.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"
#include "compiler/ops/shared_tables.h"
#include "kernels/maps/thin.h"

#include <math.h>
#include <string.h>

/* Xsuite's unit of an AC dipole's strength, as a kick times p0c in eV. */
#define AC_DIPOLE_UNIT 0.3e9

static int32_t measure_samples(const struct sxl_element *element, int64_t *count) {
  *count = sxl_array(element, ATTR_WAVEFORM).count;
  return SXL_OK;
}

static int32_t fill_samples(const struct sxl_element *element, double *numbers) {
  const struct sxl_array samples = sxl_array(element, ATTR_WAVEFORM);
  memcpy(numbers, samples.values, (size_t)samples.count * sizeof *numbers);
  return SXL_OK;
}

static int32_t set_clock(const struct sxl_emitter *out, const struct sxl_element *element,
                         double *operands) {
  const bool absolute = sxl_number(element, ATTR_ABSOLUTE_TIME) != 0.0;
  const double frev = sxl_number(element, ATTR_FREV);
  const double start = sxl_number(element, ATTR_START_TURN);
  SXL_CHECK(frev > 0.0 || (absolute && start == 0.0), SXL_ERROR_ARGUMENT,
            "frev must be set, to turn a number of turns into a time");
  operands[EXCITER_RATE] = sxl_number(element, ATTR_SAMPLING_FREQUENCY);
  operands[EXCITER_START_TURN] = start;
  operands[EXCITER_TURN_RATE] = absolute ? INFINITY : frev;
  operands[EXCITER_START_TIME] = absolute && start != 0.0 ? start / frev : 0.0;
  operands[EXCITER_POSITION] = absolute ? out->position : 0.0;
  operands[EXCITER_CIRCUMFERENCE] = absolute ? out->circumference : 0.0;
  return SXL_OK;
}

int32_t sxl_lower_exciter(struct sxl_emitter *out, const struct sxl_element *element) {
  static const struct sxl_table_format format = {measure_samples, fill_samples};
  const double samples = (double)sxl_array(element, ATTR_WAVEFORM).count;
  struct sxl_strengths strengths;
  strengths.terms = 0;
  sxl_add_strengths(&strengths, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL), 1.0);
  if (samples == 0.0 || strengths.terms == 0) {
    return SXL_OK;
  }
  double operands[EXCITER_TERMS + 2 * SXL_MAX_TERMS];
  SXL_TRY(set_clock(out, element, operands));
  SXL_TRY(sxl_hold_table(out->tables, element, &format, &operands[EXCITER_TABLE]));
  const double duration = sxl_number(element, ATTR_NDURATION);
  operands[EXCITER_SAMPLES] = samples;
  operands[EXCITER_DURATION] = duration > 0.0 ? duration : samples;
  int count = EXCITER_TERMS;
  for (int order = strengths.terms - 1; order >= 0; --order) {
    operands[count++] = strengths.normal[order] / sxl_factorial(order);
    operands[count++] = strengths.skew[order] / sxl_factorial(order);
  }
  sxl_emit_canonical(out, OP_EXCITER, (struct sxl_operands){operands, count});
  return SXL_OK;
}

int32_t sxl_lower_ac_dipole(struct sxl_emitter *out, const struct sxl_element *element) {
  const int plane = sxl_choice(element, ATTR_KICK_PLANE);
  const bool optical = sxl_number(element, ATTR_TWISS_MODE) != 0.0;
  const double strength = optical ? sxl_number(element, ATTR_EFF_GRAD)
                                  : AC_DIPOLE_UNIT * sxl_number(element, ATTR_VOLT);
  const double in_x = plane == KICK_HORIZONTAL ? strength : 0.0;
  const double in_y = plane == KICK_VERTICAL ? strength : 0.0;
  const struct sxl_array ramp = sxl_array(element, ATTR_RAMP);
  SXL_CHECK(ramp.count == 0 || ramp.count == 4, SXL_ERROR_ARGUMENT,
            "ramp has %" PRId64 " entries, but must have 4", ramp.count);
  if (in_x == 0.0 && in_y == 0.0) {
    return SXL_OK;
  }
  if (optical) {
    sxl_emit_fused(out, OP_LINEAR_EDGE, 0,
                   OPERANDS([LINEAR_EDGE_R21] = in_x, [LINEAR_EDGE_R43] = in_y));
  } else if (ramp.count > 0) {
    sxl_emit_canonical(
        out, OP_AC_DIPOLE,
        OPERANDS([AC_DIPOLE_KICK_X] = in_x, [AC_DIPOLE_KICK_Y] = in_y,
                 [AC_DIPOLE_TUNE] = sxl_number(element, ATTR_FREQ),
                 [AC_DIPOLE_LAG] = sxl_number(element, ATTR_LAG_CYCLES),
                 [AC_DIPOLE_RAMP] = ramp.values[0], [AC_DIPOLE_RAMP + 1] = ramp.values[1],
                 [AC_DIPOLE_RAMP + 2] = ramp.values[2], [AC_DIPOLE_RAMP + 3] = ramp.values[3]));
  }
  return SXL_OK;
}
