#include "compiler/extent.h"

#include "compiler/elements/discretisation.h"
#include "compiler/elements/insertion_devices.h"
#include "lattice/parents.h"

#include <math.h>
#include <string.h>

enum { MOST_KICKS = 10000000, MOST_MONITORS = 100000, MOST_SOURCE_MIB = 64 };

/* The kicks, steps or slices of an element. A type has at most one of the attributes that are
 * summed. */
static double kicks_asked_of(const struct sxl_element *element) {
  if (element->type->id == TYPE_Wiggler) {
    return sxl_wiggler_steps(element, sxl_radiation_model(element) != RADIATION_NONE);
  }
  if (element->type->id == TYPE_KickMap) {
    return sxl_kick_map_slices(element);
  }
  if (element->type->id == TYPE_CartesianBend) {
    return sxl_number(element, ATTR_CARTESIAN_SLICES) * sxl_number(element, ATTR_CARTESIAN_ORDER);
  }
  struct sxl_discretisation chosen;
  if (sxl_chooses_kicks(element)) {
    /* A magnet that does not converge is reported later, when it is lowered. */
    const int32_t status = sxl_discretise(element, 1.0, NOT_SAMPLED, &chosen);
    return status == SXL_OK ? (double)chosen.kicks : 0.0;
  }
  return sxl_number(element, ATTR_NUM_MULTIPOLE_KICKS) + sxl_number(element, ATTR_NUM_KICKS) +
         sxl_number(element, ATTR_SOLENOID_KICKS) +
         (double)sxl_array(element, ATTR_STRONG_PARTICLES).count +
         (element->type->id == TYPE_SplineBoris ? sxl_number(element, ATTR_SPLINE_STEPS) : 0.0) +
         (sxl_type_has(element->type, ATTR_AT_STEPS) ? sxl_number(element, ATTR_AT_STEPS) : 0.0);
}

static double kicks_at(const struct sxl_element *element) {
  const struct sxl_element *parent = element->type->traits & SLICE ? sxl_parent(element) : NULL;
  return parent != NULL ? kicks_asked_of(parent) * fabs(sxl_number(element, ATTR_WEIGHT))
                        : kicks_asked_of(element);
}

int32_t sxl_check_extent(const sxl_elements *elements) {
  double kicks = 0.0;
  int64_t monitors = 0;
  size_t source_bytes = 0;
  for (int64_t place = 0; place < elements->count; ++place) {
    const struct sxl_element *element = sxl_resolve(elements->places[place]);
    kicks += kicks_at(element);
    monitors += sxl_stands_alone(element);
    source_bytes += strlen(sxl_text_of(element, ATTR_SOURCE));
    SXL_CHECK(source_bytes <= (size_t)MOST_SOURCE_MIB << 20, SXL_ERROR_UNSUPPORTED,
              "the places of the line hold more than %d MiB of source in all", MOST_SOURCE_MIB);
  }
  SXL_CHECK(kicks <= MOST_KICKS, SXL_ERROR_UNSUPPORTED,
            "the line asks for %.0f kicks, steps and slices in all, but may have at most %d", kicks,
            MOST_KICKS);
  SXL_CHECK(monitors <= MOST_MONITORS, SXL_ERROR_UNSUPPORTED,
            "the line has %" PRId64
            " monitors, callbacks and collective elements, but may have at most %d",
            monitors, MOST_MONITORS);
  return SXL_OK;
}
