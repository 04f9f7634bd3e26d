/* Elements that make secondaries: foils and decays. */
#include "compiler/elements/lowering.h"
#include "kernels/maps/decay.h"
#include "kernels/maps/foil.h"

/* 4 pi N_A r_e^2 m_e c^2, in eV m^2 / kg for Z / A in mol / g. */
#define BETHE_CONSTANT 30707.5

int32_t sxl_lower_decay(struct sxl_emitter *out, const struct sxl_element *element) {
  const double mass = sxl_number(element, ATTR_DECAY_MASS);
  const double first = sxl_number(element, ATTR_FIRST_MASS);
  const double second = sxl_number(element, ATTR_SECOND_MASS);
  SXL_CHECK(mass > first + second, SXL_ERROR_ARGUMENT,
            "mass is %g eV, but must exceed that of the products, %g eV", mass, first + second);
  const double sum = first + second;
  const double difference = first - second;
  const double operands[DECAY_OPERANDS] = {
      [DECAY_LOSS_CODE] = sxl_loss_code(out, 0),
      [DECAY_MASS] = mass,
      [DECAY_PROPER_LENGTHS] = sxl_number(element, ATTR_DECAY_LENGTH) /
                               (SPEED_OF_LIGHT * sxl_number(element, ATTR_LIFETIME)),
      [DECAY_MOMENTUM] =
          sqrt((mass - sum) * (mass + sum) * (mass - difference) * (mass + difference)) /
          (2.0 * mass),
      [DECAY_FIRST_CHARGE] = sxl_number(element, ATTR_FIRST_CHARGE),
      [DECAY_MASSES] = first,
      second};
  sxl_emit_canonical(out, OP_DECAY, (struct sxl_operands){operands, DECAY_OPERANDS});
  return SXL_OK;
}

static int32_t list_charge_states(const struct sxl_element *element, double *operands, int *count) {
  const struct sxl_array charges = sxl_array(element, ATTR_FOIL_CHARGES);
  const struct sxl_array fractions = sxl_array(element, ATTR_FOIL_FRACTIONS);
  SXL_CHECK(charges.count == fractions.count, SXL_ERROR_ARGUMENT,
            "charges has %" PRId64 " entries, but fractions has %" PRId64, charges.count,
            fractions.count);
  double sum = 0.0;
  for (int64_t i = 0; i < charges.count; ++i) {
    SXL_CHECK(fractions.values[i] >= 0.0, SXL_ERROR_ARGUMENT, "fractions[%" PRId64 "] is negative",
              i);
    sum += fractions.values[i];
    /* An ion that keeps its charge needs no secondary. */
    if (charges.values[i] == operands[FOIL_INCOMING_CHARGE]) {
      continue;
    }
    const double before = *count > FOIL_STATES ? operands[*count - 1] : 0.0;
    operands[(*count)++] = charges.values[i];
    operands[(*count)++] = before + fractions.values[i];
  }
  SXL_CHECK(sum <= 1.0 + 1e-12, SXL_ERROR_ARGUMENT,
            "the fractions add up to %.15g, which is more than 1", sum);
  return SXL_OK;
}

int32_t sxl_lower_foil(struct sxl_emitter *out, const struct sxl_element *element) {
  const double areal_density = sxl_number(element, ATTR_AREAL_DENSITY);
  double operands[FOIL_STATES + 2 * SXL_MAX_CHARGE_STATES] = {
      [FOIL_LOSS_CODE] = sxl_loss_code(out, 0),
      [FOIL_MIN_X] = sxl_number(element, ATTR_MIN_X),
      [FOIL_MAX_X] = sxl_number(element, ATTR_MAX_X),
      [FOIL_MIN_Y] = sxl_number(element, ATTR_MIN_Y),
      [FOIL_MAX_Y] = sxl_number(element, ATTR_MAX_Y),
      [FOIL_RADIATION_LENGTHS] = areal_density / sxl_number(element, ATTR_RADIATION_LENGTH),
      [FOIL_LOSS] = BETHE_CONSTANT * sxl_number(element, ATTR_Z_OVER_A) * areal_density,
      [FOIL_EXCITATION] = sxl_number(element, ATTR_EXCITATION_ENERGY),
      [FOIL_INCOMING_CHARGE] = sxl_number(element, ATTR_INCOMING_CHARGE)};
  SXL_CHECK(operands[FOIL_MIN_X] <= operands[FOIL_MAX_X] &&
                operands[FOIL_MIN_Y] <= operands[FOIL_MAX_Y],
            SXL_ERROR_ARGUMENT, "min_x is above max_x, or min_y above max_y");
  int count = FOIL_STATES;
  SXL_TRY(list_charge_states(element, operands, &count));
  sxl_emit_canonical(out, OP_FOIL, (struct sxl_operands){operands, count});
  return SXL_OK;
}
