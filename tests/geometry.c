/* The Python tests hold the laws and the comparisons with other codes. */
#include "support/support.h"

static const char *const cell =
    "Bend length=2 angle=0.2 edge_entry_angle=0.1 shift_x=1e-3 edge_entry_model=linear "
    "edge_exit_model=linear; Drift length=1; Quadrupole length=1 k1=0.3 rot_y_rad=1e-3";

HOST_TEST(a_survey_follows_the_arc) {
  sxl_table *survey = NULL;
  OK(sxl_elements_survey(line_of("%s", cell), 0, 0, 0, 5, 0, 0, 0, &survey));
  const double *z = NULL;
  int64_t rows = 0;
  OK(sxl_table_get_reals(KEEP(survey), "Z", &z, &rows));
  EXPECT_EQUAL(rows, 4);
  EXPECT_NEAR(z[3], 5 + 10 * sin(0.2) + 2 * cos(0.2), 1e-14);
}

CPU_TEST(a_particle_retraces_a_line_that_was_cut_and_cycled) {
  sxl_elements *line = line_of("%s", cell);
  sxl_elements *cycled = NULL;
  sxl_elements *reversed = NULL;
  int64_t place = 0;
  OK(sxl_elements_define(line, "Marker", "m"));
  OK(sxl_elements_place_at(line, 0.5, "m", &place));
  OK(sxl_elements_cut(line, 2, (const double[]){3.5, 2.5}));
  OK(sxl_elements_slice(line, NULL, "teapot", 2, INFINITY));
  OK(sxl_elements_cycle(line, place, &cycled));
  OK(sxl_elements_reverse(KEEP(cycled), 1, &reversed));
  const point out = map(cycled, PROTONS, generic_point);
  const point back =
      map(KEEP(reversed), PROTONS, (point){{out.x, -out.px, out.y, -out.py, -out.zeta, out.delta}});
  const point start = {{back.x, -back.px, back.y, -back.py, -back.zeta, back.delta}};
  EXPECT_POINT(start, generic_point, 1e-14);
}
