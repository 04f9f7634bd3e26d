/* The thin RF kick. */
#ifndef SXL_COMPILER_ELEMENTS_RF_H
#define SXL_COMPILER_ELEMENTS_RF_H

#include "compiler/ops/emitter.h"
#include "lattice/element.h"

struct sxl_wave {
  double voltage, crab_voltage, frequency, harmonic;
  double phase, lag; /* The two add; `phase` is in radians and `lag` in degrees. */
  bool absolute_time;
  const struct sxl_element *multipoles; /* An element with knl, ksl and their phases, or NULL. */
};

/* The waves of one of Xsuite's cavities and of an ATCavity, with their tapers or without. */
struct sxl_wave sxl_cavity_wave(const struct sxl_element *element, bool tapered);
struct sxl_wave sxl_at_cavity_wave(const struct sxl_element *element, bool tapered);

/* Emits the fraction `weight` of the kick. A harmonic needs the line to have a length. */
void sxl_emit_wave(struct sxl_emitter *out, const struct sxl_wave *wave, double weight);

#endif
