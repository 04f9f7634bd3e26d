/* The dynamic aperture. */
#include "support/study_rings.h"

#define SIGMAS "nemitt_x=2e-6 nemitt_y=1e-6"

/* The aperture is the last point of the grid inside a rectangle about the orbit. */
static void expect_rectangle(const sxl_table *result, double half_width, double half_height) {
  const double step = reals_in(result, "radius")[0];
  for (int64_t ray = 0; ray < extent_of(result, "angle", 0); ++ray) {
    context("ray %" PRId64, ray);
    const double angle = reals_in(result, "angle")[ray];
    const double edge = fmin(half_width / cos(angle), half_height / sin(angle));
    EXPECT_NEAR(final_value(result, "minimum", ray), step * floor(edge / step), 1e-9 * step);
  }
}

HOST_TEST(a_linear_ring_has_the_aperture_of_its_pipe_about_the_closed_orbit) {
  const struct backend *cpu = reference_backend();
  sxl_elements *ring = linear_ring("x_ref=0.012");
  const sxl_table *metres = result_on(cpu, study_of(ring, "da r_max=0.025 steps=47 angles=6"));
  EXPECT_NEAR(reals_in(metres, "angle")[0], PI / 24, 1e-16);
  expect_rectangle(metres, 0.018, 0.01);

  const double beta_gamma = PROTONS->p0c / PROTONS->mass0;
  expect_rectangle(result_on(cpu, study_of(ring, "da r_max=8 steps=47 angles=6 " SIGMAS)),
                   0.018 / sqrt(8 * 2e-6 / beta_gamma), 0.01 / sqrt(3 * 1e-6 / beta_gamma));

  const sxl_table *open = result_on(cpu, study_of(ring, "da r_max=0.5 ignore_apertures=1 turns=9"));
  EXPECT_NEAR(final_value(open, "minimum", 0), 0.5, 0);
}

HOST_TEST(off_momentum_the_grid_is_about_the_dispersive_orbit) {
  static const struct {
    const char *ring, *study;
    int synchrotron_motion;
    double aperture;
  } cases[] = {
      {"", "", 0, 0.025},
      {"qs=0.0137 bets=50", "freeze_longitudinal=1", 0, 0.025},
      /* The orbit swings to the nearer wall. */
      {"qs=0.0137 bets=50", "", 1, 0.015},
  };
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("case %d", i);
    const sxl_table *result = result_on(
        reference_backend(),
        study_of(linear_ring(text_of("dx=5 %s", cases[i].ring)),
                 "da r_max=0.03 steps=61 angles=1 angle_max=0 delta=1e-3 %s", cases[i].study));
    EXPECT_EQUAL(integers_in(result, "synchrotron_motion")[0], cases[i].synchrotron_motion);
    EXPECT_NEAR(final_value(result, "minimum", 0), cases[i].aperture, 0.03 / 61);
  }
}

HOST_TEST(the_aperture_ends_at_the_first_loss_by_each_number_of_turns) {
  enum { RAYS = 5, STEPS = 150, MARKS = 9 };
  static const int64_t marks[MARKS] = {1, 2, 5, 10, 20, 50, 100, 200, 300};
  const sxl_table *result = result_on(
      reference_backend(),
      study_of(sextupole_ring(20), "da r_max=0.1 turns=300 angles=%d steps=%d", RAYS, STEPS));
  EXPECT_EQUAL(extent_of(result, "turn", 0), MARKS);
  int islands = 0;
  for (int cell = 0; cell < MARKS * RAYS; ++cell) {
    EXPECT_EQUAL(integers_in(result, "turn")[cell / RAYS], marks[cell / RAYS]);
    const int64_t *survived = integers_in(result, "survived") + (ptrdiff_t)cell % RAYS * STEPS;
    double aperture = 0.1;
    for (int step = STEPS - 1; step >= 0; --step) {
      const bool lost = survived[step] < marks[cell / RAYS];
      islands += lost && step + 1 < STEPS && survived[step + 1] >= marks[cell / RAYS];
      aperture = lost ? 0.1 * step / STEPS : aperture;
    }
    EXPECT_NEAR(reals_in(result, "aperture")[cell], aperture, 0);
  }
  ck_assert_int_gt(islands, 0);
}
