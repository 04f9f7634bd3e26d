/* The momentum acceptance, and the Touschek lifetime. */
#include "support/support.h"

#define BUNCH "population=1e10 gemitt_x=1e-8 gemitt_y=1e-10 sigma_zeta=0.005 sigma_delta=1e-3"

static sxl_elements *for_electrons(sxl_elements *line, double p0c) {
  OK(sxl_elements_set_reference(line, p0c, 510998.95069, -1));
  return line;
}

/* Two arcs, with a dispersion of 2 m at the pipe and of 0.5 m between them. */
static sxl_elements *two_arcs(void) {
  return for_electrons(line_of("LimitRect min_x=-0.02 max_x=0.03;"
                               "LineSegmentMap out length=30 qx=0.1137 qy=0.13 betx=8,2 dx=2,0.5;"
                               "LineSegmentMap back length=70 qx=0.2 qy=0.11 betx=2,8 dx=0.5,2"),
                       3e9);
}

HOST_TEST(a_scattered_particle_swings_about_its_dispersive_orbit) {
  const sxl_table *result = result_on(
      reference_backend(), study_of(two_arcs(), "acceptance turns=3000 offset=0 steps=7 rounds=6"));
  EXPECT_EQUAL(extent_of(result, "s", 0), 2);
  EXPECT_EQUAL(integers_in(result, "at_element")[1], 2);
  EXPECT_NEAR(reals_in(result, "s")[1], 30, 0);
  const double resolution = reals_in(result, "resolution")[0];
  EXPECT_NEAR(resolution, 0.1 / pow(7, 6), 1e-20);
  /* At the pipe, x reaches delta times the dispersion there plus that of the start, magnified. */
  const double reach[] = {2 + 2, 2 + 0.5 * sqrt(8.0 / 2)};
  for (int start = 0; start < 2; ++start) {
    EXPECT_NEAR(reals_in(result, "positive")[start], 0.03 / reach[start], resolution);
    EXPECT_NEAR(reals_in(result, "negative")[start], -0.02 / reach[start], resolution);
  }
}

HOST_TEST(the_search_keeps_to_its_stretch_and_its_range) {
  const sxl_table *result = result_on(
      reference_backend(), study_of(two_arcs(), "acceptance s_min=30 delta_max=0.008 turns=99"));
  EXPECT_EQUAL(extent_of(result, "s", 0), 1);
  EXPECT_NEAR(reals_in(result, "s")[0], 30, 0);
  EXPECT_NEAR(reals_in(result, "positive")[0], 0.008, 0);
  EXPECT_NEAR(reals_in(result, "negative")[0], -0.02 / 3, 2e-5);
}

/* Bruck's function for a flat beam, by the midpoint rule in the logarithm of u. */
static double bruck_function(double zeta) {
  enum { POINTS = 20000 };
  const double step = log(60 / zeta) / POINTS;
  double sum = 0;
  for (int i = 0; i < POINTS; ++i) {
    const double u = zeta * exp((i + 0.5) * step);
    sum += (u / zeta - 1 - 0.5 * log(u / zeta)) * exp(-u) / u * step;
  }
  return pow(zeta, 1.5) * sum;
}

HOST_TEST(a_flat_and_slow_beam_has_the_lifetime_of_brucks_formula) {
  const double gamma = 5e8 / 510998.95069;
  const double sizes[] = {sqrt(10 * 1e-10), sqrt(4 * 1e-17), 0.005};
  sxl_elements *ring =
      for_electrons(line_of("LineSegmentMap length=50 qx=0.31 qy=0.22 betx=10 bety=4"), 5e8);
  for (int i = 0; i < 3; ++i) {
    const double limit = 5e-5 * pow(10, i);
    context("an acceptance of %g", limit);
    const sxl_table *result = result_on(
        reference_backend(),
        study_of(ring, "acceptance turns=1 delta_max=%a " BUNCH " gemitt_x=1e-10 gemitt_y=1e-17",
                 limit));
    const double zeta = pow(limit / (gamma * sizes[0] / 10), 2);
    const double rate =
        pow(2.8179403205e-15, 2) * (double)LIGHT_SPEED * 1e10 * bruck_function(zeta) /
        (8 * (double)PI * sizes[0] * sizes[1] * sizes[2] * gamma * gamma * pow(limit, 3));
    EXPECT_NEAR(reals_in(result, "lifetime")[0] * rate, 1, 2e-3);
    EXPECT_NEAR(reals_in(result, "loss_rate")[0] / rate, 1, 2e-3);
  }
}

DEVICE_TEST(an_acceptance_has_the_same_bits_on_any_device_and_in_any_pieces) {
  sxl_study *study = study_of(two_arcs(), "acceptance turns=40 steps=9 rounds=3 " BUNCH);
  sxl_elements *other = two_arcs();
  change(other, "out dx=2,0.7; back dx=0.7,2");
  OK(sxl_study_add_variant(study, other, NULL));
  const sxl_table *whole = result_on(reference_backend(), study);
  ck_assert(reals_in(whole, "lifetime")[1] != reals_in(whole, "lifetime")[0]);
  EXPECT_SAME_TABLE(result_on(backend, study), whole);
  OK(sxl_study_set_option(study, "memory", 1e4));
  EXPECT_SAME_TABLE(result_on(backend, study), whole);
}

HOST_TEST(an_acceptance_names_what_it_lacks) {
  static const char *const cases[][2] = {
      {"s_min=200", "s_min = 200"},
      {"steps=1000 rounds=6", "6 rounds of 1000 steps"},
      {"sigma_zeta=0.01", "population"},
      {"population=1 gemitt_x=1e-9", "needs gemitt_y"},
  };
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    EXPECT_ERROR(try_study(study_of(two_arcs(), "acceptance %s", cases[i][0]), NULL),
                 SXL_ERROR_ARGUMENT, cases[i][1]);
  }
  sxl_study *study = study_of(two_arcs(), "acceptance");
  sxl_elements *longer = two_arcs();
  add(longer, "Marker");
  OK(sxl_study_add_variant(study, longer, NULL));
  EXPECT_ERROR(try_study(study, NULL), SXL_ERROR_ARGUMENT, "variant 1 has 4 places");
}
