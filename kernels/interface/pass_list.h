/* The list of passes. kernels/auxiliary/pass.h says how to write one. */
#ifndef SXL_KERNELS_INTERFACE_PASS_LIST_H
#define SXL_KERNELS_INTERFACE_PASS_LIST_H

#include "kernels/interface/fields.h"

/* clang-format off */
/* X(kind, name) */
#define SXL_PASSES(X) \
  X(CLEAR, clear) \
  X(POPULATION, population) \
  X(SIZES, sizes) \
  X(VARIANCES, variances) \
  X(MOMENTS, moments) \
  X(BINS, bins) \
  X(CENTROID, centroid) \
  X(SCATTERING, scattering) \
  X(COULOMB, coulomb) \
  X(REST_FRAME, rest_frame) \
  X(DIRECT_KICK, direct_kick) \
  X(FIELD_LINES, field_lines) \
  X(FOURIER, fourier) \
  X(GREEN, green) \
  X(GRID, grid) \
  X(PIC, pic) \
  X(AVERAGE, average) \
  X(WINDOW, window) \
  X(PRIMARIES, primaries) \
  X(SLOTS, slots) \
  X(PACK, pack) \
  X(COHORTS, cohorts) \
  X(ADAPTIVE, adaptive) \
  X(NAFF, naff) \
  X(WAKE_EXTENTS, wake_extents) \
  X(WAKE_DEPOSIT, wake_deposit) \
  X(WAKE_FIELD, wake_field) \
  X(WAKE_KICK, wake_kick) \
  /* End of the list. */
/* clang-format on */

/* The arrays of a pass: one for each field of a particle, and seven more. A pass that takes no
 * particles may use them all as it likes. */
#define SXL_PASS_ARRAY_LIST(F) \
  SXL_REAL_FIELD_LIST(F) \
  SXL_INTEGER_FIELD_LIST(F) \
  F(OWN_0, own_0) \
  F(OWN_1, own_1) F(OWN_2, own_2) F(OWN_3, own_3) F(OWN_4, own_4) F(OWN_5, own_5) F(OWN_6, own_6)

#define SXL_PASS_ARRAY_ID(NAME, name) SXL_PASS_ARRAY_##NAME,
enum { SXL_PASS_ARRAY_LIST(SXL_PASS_ARRAY_ID) SXL_PASS_ARRAYS };

enum { SXL_PASS_SETTINGS_BYTES = 768 };

#endif
