/* Rings for the tests of studies. */
#ifndef SXL_TESTS_STUDY_RINGS_H
#define SXL_TESTS_STUDY_RINGS_H

#include "support/support.h"

static inline sxl_elements *for_protons(sxl_elements *line) {
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return line;
}

/* Alpha is 0, so every particle comes back to the size that it starts with, and no further. */
static inline sxl_elements *linear_ring(const char *extras) {
  return for_protons(line_of("LimitRect pipe min_x=-0.02 max_x=0.03 min_y=-0.01 max_y=0.01; "
                             "LineSegmentMap length=100 qx=0.3137 qy=0.2291 betx=8 bety=3 %s",
                             extras));
}

static inline sxl_elements *sextupole_ring(double strength) {
  sxl_elements *ring = for_protons(line_of("Multipole knl=1e-4,0,%a", strength));
  add(ring, "Drift length=1 model=expanded; Multipole knl=0,1.1 ; Drift length=1 model=expanded; "
            "Multipole knl=0,-1");
  return ring;
}

static inline double final_value(const sxl_table *result, const char *column, int64_t ray) {
  const int64_t marks = extent_of(result, "turn", 0);
  return reals_in(result, column)[(marks - 1) * extent_of(result, "angle", 0) + ray];
}

#endif
