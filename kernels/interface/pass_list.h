/* The passes that exist. pass.h says how one is written. */
#ifndef SXL_KERNELS_INTERFACE_PASS_LIST_H
#define SXL_KERNELS_INTERFACE_PASS_LIST_H

/* clang-format off */
/* X(kind, name) */
#define SXL_PASSES(X) \
  X(CLEAR, clear) \
  X(POPULATION, population) \
  X(MOMENTS, moments) \
  X(COULOMB, coulomb) \
  X(REST_FRAME, rest_frame) \
  X(DIRECT_KICK, direct_kick) \
  X(FIELD_LINES, field_lines) \
  X(GREEN, green) \
  X(GRID, grid) \
  X(PIC, pic) \
  X(WINDOW, window) \
  X(PRIMARIES, primaries) \
  X(SLOTS, slots) \
  X(ADAPTIVE, adaptive) \
  X(NAFF, naff) \
  /* End of the list. */
/* clang-format on */

enum { SXL_PASS_ARRAYS = 24, SXL_PASS_SETTINGS_BYTES = 768 };

#endif
