/* Cavities and oscillating multipoles. */
#include "compiler/elements/rf.h"

#include "compiler/elements/integrators.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/parts.h"
#include "kernels/maps/rf.h"
#include "kernels/math/maths.h"
#include "lattice/elements.h"

enum { MOST_WORDS = RF_TERMS + RF_TERM_WORDS * SXL_MAX_TERMS };
_Static_assert(MOST_WORDS + 5 <= SXL_RUN_WORDS, "the longest op must fit in a run");

/* Working in cycles makes a phase of 180 degrees, or of the double nearest to pi, exact. */
static struct phasor phase_of(double radians, double degrees) {
  return sxl_phasor_of_cycles(radians / TWO_PI + degrees / 360.0);
}

static double *add_term(double *term, int order, double normal, struct phasor normal_phase,
                        double skew, struct phasor skew_phase) {
  const double factorial = sxl_factorial(order);
  term[RF_TERM_NORMAL_COS] = normal / factorial * normal_phase.cos;
  term[RF_TERM_SKEW_COS] = skew / factorial * skew_phase.cos;
  term[RF_TERM_NORMAL_SIN] = normal / factorial * normal_phase.sin;
  term[RF_TERM_SKEW_SIN] = skew / factorial * skew_phase.sin;
  term[RF_TERM_INTEGRAL] = 1.0 / (order + 1);
  return term + RF_TERM_WORDS;
}

static double *add_multipoles(double *term, const struct sxl_element *element, double weight) {
  struct sxl_strengths strengths;
  strengths.terms = 0;
  sxl_add_strengths(&strengths, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL), weight);
  for (int n = strengths.terms - 1; n >= 0; --n) {
    term = add_term(term, n, strengths.normal[n],
                    phase_of(sxl_entry(sxl_array(element, ATTR_PHASE_N), n),
                             sxl_entry(sxl_array(element, ATTR_PN), n)),
                    strengths.skew[n],
                    phase_of(sxl_entry(sxl_array(element, ATTR_PHASE_S), n),
                             sxl_entry(sxl_array(element, ATTR_PS), n)));
  }
  return term;
}

void sxl_emit_wave(struct sxl_emitter *out, const struct sxl_wave *wave, double weight) {
  double words[MOST_WORDS];
  double *end = words + RF_TERMS;
  if (wave->crab_voltage != 0.0) {
    const struct phasor phase = phase_of(wave->phase, wave->lag + 90.0);
    end = add_term(end, 0, weight * wave->crab_voltage, phase, 0.0, phase);
  } else if (wave->multipoles != NULL) {
    end = add_multipoles(end, wave->multipoles, weight);
  }
  if (end == words + RF_TERMS && wave->voltage == 0.0) {
    return;
  }
  const struct phasor phase = phase_of(wave->phase, wave->lag);
  words[RF_WAVENUMBER] = wave->frequency / SPEED_OF_LIGHT;
  words[RF_HARMONIC] = wave->harmonic != 0.0 ? wave->harmonic / out->circumference : 0.0;
  words[RF_POSITION] = wave->absolute_time ? out->position : 0.0;
  words[RF_CIRCUMFERENCE] = wave->absolute_time ? out->circumference : 0.0;
  words[RF_VOLTAGE_SIN] = weight * wave->voltage * phase.sin;
  words[RF_VOLTAGE_COS] = weight * wave->voltage * phase.cos;
  words[RF_TERMS_IN_VOLTS] = wave->crab_voltage != 0.0;
  sxl_emit_canonical(out, OP_RF, (struct sxl_operands){words, (int)(end - words)});
}

struct sxl_wave sxl_cavity_wave(const struct sxl_element *element, bool tapered) {
  struct sxl_wave wave = {sxl_number(element, ATTR_VOLTAGE),
                          sxl_number(element, ATTR_CRAB_VOLTAGE),
                          sxl_number(element, ATTR_FREQUENCY),
                          sxl_number(element, ATTR_HARMONIC),
                          sxl_number(element, ATTR_PHASE),
                          sxl_number(element, ATTR_LAG),
                          sxl_number(element, ATTR_ABSOLUTE_TIME) != 0.0,
                          element};
  if (tapered) {
    wave.phase += sxl_number(element, ATTR_PHASE_TAPER);
    wave.lag += sxl_number(element, ATTR_LAG_TAPER);
  }
  return wave;
}

struct cavity {
  struct sxl_wave wave;
  double weight;
  enum sxl_op_kind drift;
};

static void flow(struct sxl_emitter *out, const void *context, double length) {
  sxl_emit_drift(out, ((const struct cavity *)context)->drift, length);
}

static void kick(struct sxl_emitter *out, const void *context, double weight) {
  const struct cavity *cavity = context;
  sxl_emit_wave(out, &cavity->wave, cavity->weight * weight);
}

int32_t sxl_emit_cavity_part(struct sxl_emitter *out, const struct sxl_element *element,
                             double weight, bool thin) {
  const int model = sxl_choice(element, ATTR_RF_MODEL);
  const struct cavity cavity = {
      sxl_cavity_wave(element, sxl_radiates(out->line)), weight,
      model == MODEL_ADAPTIVE || model == MODEL_EXPANDED_DRIFTS ? OP_DRIFT : OP_EXACT_DRIFT};
  const struct sxl_wave *wave = &cavity.wave;
  SXL_CHECK(wave->frequency == 0.0 || wave->harmonic == 0.0, SXL_ERROR_ARGUMENT,
            "frequency and harmonic are both set; one of them must be 0");
  SXL_CHECK(wave->harmonic == 0.0 || wave->voltage == 0.0 || out->circumference != 0.0,
            SXL_ERROR_ARGUMENT,
            "harmonic is set, but the line has no length and so no revolution frequency");
  if (thin) {
    kick(out, &cavity, 1.0);
    return SXL_OK;
  }
  const int integrator = sxl_choice(element, ATTR_INTEGRATOR);
  const int64_t kicks = sxl_share_of_kicks(sxl_number(element, ATTR_NUM_KICKS), weight);
  const struct sxl_splitting splitting = {&cavity, flow, kick, true};
  sxl_integrate(out, &splitting,
                integrator == INTEGRATOR_ADAPTIVE ? INTEGRATOR_UNIFORM : integrator,
                kicks > 0 ? kicks : 1, weight * sxl_number(element, ATTR_LENGTH));
  return SXL_OK;
}

int32_t sxl_lower_cavity(struct sxl_emitter *out, const struct sxl_element *element) {
  return sxl_emit_cavity_part(out, element, 1.0, false);
}
