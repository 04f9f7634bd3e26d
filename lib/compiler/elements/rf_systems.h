/* The accelerating waves of a ring, whatever elements hold them. */
#ifndef SXL_COMPILER_ELEMENTS_RF_SYSTEMS_H
#define SXL_COMPILER_ELEMENTS_RF_SYSTEMS_H

#include "lattice/elements.h"

struct sxl_rf_systems {
  double voltage;           /* The sum of the peak voltages. If 0, all members are 0. */
  double longest, shortest; /* Wavelengths, in metres of zeta. */

  /* The wave with the most voltage in one element. */
  const struct sxl_element *main;
  double frequency, harmonic; /* `harmonic` is per reference turn, and need not be whole. */

  /* The change of zeta in a turn on the orbit that is synchronous with the main wave. It is 0
   * unless the wave's phase runs on from turn to turn. */
  double drift;
  const struct sxl_element *stray; /* An element whose wave slips against the main one, or NULL. */
};

struct sxl_rf_systems sxl_find_rf_systems(const sxl_elements *line);

static inline bool sxl_has_harmonics(const struct sxl_rf_systems *rf) {
  return rf->longest > 1.001 * rf->shortest;
}

/* The multiple of an RF wavelength that is nearest to a spacing of bunches. A rounded spacing, such
 * as that of 25 ns, would take a long train out of its buckets. Gives whether it is near enough to
 * be meant. */
bool sxl_round_to_buckets(double spacing, double wavelength, double *rounded);

/* A particle gains q voltage sin(phase - 2 pi zeta / wavelength). */
struct sxl_ring_wave {
  double voltage, frequency, wavelength, phase;
  bool counts_position; /* Its phase also has 2 pi s / wavelength, for the s of its place. */
};

/* Calls `visit` for each wave that has a voltage, in the order of the line. */
typedef void sxl_wave_visitor(void *context, int64_t place, const struct sxl_ring_wave *wave);
void sxl_visit_waves(const sxl_elements *line, sxl_wave_visitor *visit, void *context);

/* The cavity that the element is, or is a slice of; otherwise NULL. */
const struct sxl_element *sxl_cavity_of(const struct sxl_element *element, double *weight);

/* Of the frequencies of those waves that have a voltage. */
uint64_t sxl_digest_frequencies(const sxl_elements *line);

/* Changes a private line. */
int32_t sxl_remove_voltages(sxl_elements *line);

#endif
