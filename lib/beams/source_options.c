#include "beams/source_options.h"

#include <float.h>

#define LARGE 1e30
#define SIGNED(name) \
  { name, 0, -LARGE, LARGE, false }
#define UNSIGNED(name) \
  { name, 0, 0, LARGE, false }
#define TWISS(plane) \
  {"bet" plane, 1, 1 / LARGE, LARGE, false}, SIGNED("alf" plane), SIGNED("d" plane), \
      SIGNED("dp" plane)
#define SPAN(axis) \
  {axis "_min", 0, -1e9, 1e9, false}, {axis "_max", 0, -1e9, 1e9, false}, { \
    axis "_count", 1, 1, 1e9, true \
  }

/* clang-format off */
const struct sxl_option sxl_source_options[SOURCE_OPTIONS + 1] = {
    SIGNED("x"), SIGNED("px"), SIGNED("y"), SIGNED("py"), SIGNED("zeta"),
    {"delta", 0, -0.999999, LARGE, false},
    [SOURCE_MASS_RATIO] = {"mass_ratio", 1, DBL_MIN, LARGE, false},
    [SOURCE_CHARGE_RATIO] = {"charge_ratio", 1, -LARGE, LARGE, false},
    [SOURCE_WEIGHT] = {"weight", 1, 0, LARGE, false},
    [SOURCE_SEED] = {"seed", 0, 0, 0x1p53, true},
    [SOURCE_NEMITT] = UNSIGNED("nemitt_x"), UNSIGNED("nemitt_y"),
    [SOURCE_SIGMA_ZETA] = UNSIGNED("sigma_zeta"),
    [SOURCE_SIGMA_DELTA] = UNSIGNED("sigma_delta"),
    [SOURCE_LENGTH] = UNSIGNED("length"),
    [SOURCE_PLACE] = {"at_element", 0, 0, INT32_MAX, true},
    [SOURCE_VARIANT] = {"variant", 0, 0, INT32_MAX, true},
    [SOURCE_BUNCHES] = {"bunches", 1, 1, 1e6, true},
    [SOURCE_BUNCH_SPACING] = UNSIGNED("bunch_spacing_zeta"),
    [SOURCE_BUNCHES_PER_TRAIN] = {"bunches_per_train", 0, 0, 1e6, true},
    [SOURCE_TRAIN_GAP] = {"train_gap", 0, 0, 1e6, true},
    [SOURCE_INTENSITY] = UNSIGNED("bunch_intensity"),
    [SOURCE_TWISS] = TWISS("x"), TWISS("y"),
    [SOURCE_SPANS] = SPAN("x"), SPAN("y"), SPAN("r"), SPAN("angle")};
/* clang-format on */
