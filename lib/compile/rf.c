/* Cavities and oscillating multipoles. */
#include "compile/kicks.h"
#include "compile/lowering.h"
#include "maths.h"

_Static_assert(RF_TERMS + SXL_RF_TERM_WORDS * SXL_MAX_TERMS + 2 <= SXL_RUN_WORDS,
               "the longest op must fit in a run");

/* Working in cycles makes a phase of 180 degrees, or of the double nearest to pi, exact. */
static struct phasor phase_of(double radians, double degrees) {
  return sxl_phasor_of_cycles(radians / TWO_PI + degrees / 360.0);
}

static int count_terms(struct sxl_array normal, struct sxl_array skew) {
  int terms = (int)(normal.count > skew.count ? normal.count : skew.count);
  while (terms > 0 && sxl_entry(normal, terms - 1) == 0.0 && sxl_entry(skew, terms - 1) == 0.0) {
    --terms;
  }
  return terms;
}

int32_t sxl_lower_rf_multipole(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct sxl_array knl = sxl_array(element, ATTR_KNL);
  const struct sxl_array ksl = sxl_array(element, ATTR_KSL);
  const int terms = count_terms(knl, ksl);
  const double voltage = sxl_number(element, ATTR_VOLTAGE);
  if (terms == 0 && voltage == 0.0) {
    return SXL_OK;
  }
  const double harmonic = sxl_number(element, ATTR_HARMONIC);
  SXL_CHECK(harmonic == 0.0 || out->circumference != 0.0, SXL_ERROR_ARGUMENT,
            "harmonic is set, but the line has no length and so no revolution frequency");

  double words[RF_TERMS + SXL_RF_TERM_WORDS * SXL_MAX_TERMS];
  const bool absolute = sxl_number(element, ATTR_ABSOLUTE_TIME) != 0.0;
  const struct phasor phase =
      phase_of(sxl_number(element, ATTR_PHASE), sxl_number(element, ATTR_LAG));
  words[RF_WAVENUMBER] = sxl_number(element, ATTR_FREQUENCY) / SPEED_OF_LIGHT;
  words[RF_HARMONIC] = harmonic != 0.0 ? harmonic / out->circumference : 0.0;
  words[RF_POSITION] = absolute ? out->position : 0.0;
  words[RF_CIRCUMFERENCE] = absolute ? out->circumference : 0.0;
  words[RF_VOLTAGE_SIN] = voltage * phase.sin;
  words[RF_VOLTAGE_COS] = voltage * phase.cos;

  int count = RF_TERMS;
  for (int order = terms - 1; order >= 0; --order) {
    const double normal = sxl_entry(knl, order) / sxl_factorial(order);
    const double skew = sxl_entry(ksl, order) / sxl_factorial(order);
    const struct phasor normal_phase = phase_of(sxl_entry(sxl_array(element, ATTR_PHASE_N), order),
                                                sxl_entry(sxl_array(element, ATTR_PN), order));
    const struct phasor skew_phase = phase_of(sxl_entry(sxl_array(element, ATTR_PHASE_S), order),
                                              sxl_entry(sxl_array(element, ATTR_PS), order));
    words[count++] = normal * normal_phase.cos;
    words[count++] = skew * skew_phase.cos;
    words[count++] = normal * normal_phase.sin;
    words[count++] = skew * skew_phase.sin;
    words[count++] = 1.0 / (order + 1);
  }
  sxl_emit_settling(out, OP_RF, terms,
                    (struct sxl_operands){words + RF_WAVENUMBER, count - RF_WAVENUMBER});
  return SXL_OK;
}

int32_t sxl_lower_cavity(struct sxl_emitter *out, const struct sxl_element *element) {
  SXL_CHECK(sxl_number(element, ATTR_FREQUENCY) == 0.0 || sxl_number(element, ATTR_HARMONIC) == 0.0,
            SXL_ERROR_ARGUMENT, "frequency and harmonic are both set; one of them must be 0");
  return sxl_lower_rf_multipole(out, element);
}
