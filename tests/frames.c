#include "support/support.h"

DEVICE_TEST(a_shift_moves_the_frame) {
  point expected = generic_point;
  expected.x -= 1e-3;
  expected.y += 2e-3;
  EXPECT_POINT(map(line_of("XYShift dx=1e-3 dy=-2e-3"), PROTONS, generic_point), expected, 0);
}

DEVICE_TEST(a_rotation_turns_the_frame) {
  static const double angles[] = {1e-9, 30, -100, 180, 725};
  const point in = generic_point;
  for (int i = 0; i < COUNT_OF(angles); ++i) {
    context("%g degrees", angles[i]);
    const long double c = cosl(angles[i] * PI / 180);
    const long double s = sinl(angles[i] * PI / 180);
    const point expected = {{(double)(c * in.x + s * in.y), (double)(c * in.px + s * in.py),
                             (double)(c * in.y - s * in.x), (double)(c * in.py - s * in.px),
                             in.zeta, in.delta}};
    EXPECT_POINT(map(line_of("SRotation angle=%a", angles[i]), PROTONS, in), expected, 1e-17);
  }
}

DEVICE_TEST(a_quarter_turn_is_exact) {
  const point in = {{1e-3, 2e-3, 3e-3, 4e-3, 0, 0}};
  const point expected = {{3e-3, 4e-3, -1e-3, -2e-3, 0, 0}};
  EXPECT_POINT(map(line_of("SRotation angle=90"), PROTONS, in), expected, 0);
}

DEVICE_TEST(changes_of_frame_obey_the_laws) {
  sxl_elements *line = line_of("XYShift dx=1e-3 dy=-2e-3; SRotation angle=33");
  EXPECT_SYMPLECTIC(line);
  EXPECT_REVERSED(line, line_of("SRotation angle=-33; XYShift dx=-1e-3 dy=2e-3"));
  EXPECT_RIGIDITY_DECIDES(line);
}
