/* Lines of the field of point charges. */
#include "support/charges.h"

enum { FAN = 19 };

/* Around the upper charge, from straight down to straight up, in a plane that winds about z. */
static const double *fan(void) {
  double *seeds = scratch(FAN, 3 * sizeof *seeds);
  for (int64_t i = 0; i < FAN; ++i) {
    const double angle = (double)PI * (double)i / (FAN - 1);
    seeds[3 * i] = 1e-4 * sin(angle) * cos((double)i);
    seeds[3 * i + 1] = 1e-4 * sin(angle) * sin((double)i);
    seeds[3 * i + 2] = 1 - 1e-4 * cos(angle);
  }
  return seeds;
}

/* By Gauss's law, the flux through a circle about the axis is the same all along a line. */
static double flux_at(const double *r) {
  const double radius = hypot(r[0], r[1]);
  return (r[2] - 1) / hypot(radius, r[2] - 1) - (r[2] + 1) / hypot(radius, r[2] + 1);
}

static double largest_drift(const sxl_table *lines) {
  const double *points = reals_in(lines, "points");
  const int64_t *first = integers_in(lines, "first");
  double largest = 0;
  for (int i = 0; i < FAN; ++i) {
    for (int64_t row = first[i]; row < first[i + 1]; ++row) {
      const double drift = fabs(flux_at(points + 3 * row) - flux_at(points + 3 * first[i]));
      largest = drift <= largest ? largest : drift;
    }
  }
  return largest;
}

static const double *last_point(const sxl_table *lines, int line) {
  return reals_in(lines, "points") + 3 * (integers_in(lines, "first")[line + 1] - 1);
}

DEVICE_TEST(a_dipoles_lines_keep_their_flux_and_end_at_the_other_charge_or_the_box) {
  sxl_charges *dipole = charges_on(backend, pair_with(-1));
  OK(sxl_charges_set_option(dipole, "charge_radius", 1e-3));
  const sxl_table *lines = lines_of(dipole, FAN, fan());
  EXPECT_NEAR(largest_drift(lines), 0, 1e-6);
  for (int i = 0; i < FAN; ++i) {
    context("line %d", i);
    const double *end = last_point(lines, i);
    /* The line at 120 degrees crosses the equator at a radius of sqrt(15), just inside the box. */
    const bool closes = i <= 12;
    if (closes || i > 13) {
      ck_assert_str_eq(text_in(lines, "end", i), closes ? "charge" : "boundary");
      EXPECT_EQUAL(integers_in(lines, "charge")[i], closes ? 2 : -1);
      ck_assert(closes ? hypot(hypot(end[0], end[1]), end[2] + 1) <= 1e-3
                       : fmax(fmax(fabs(end[0]), fabs(end[1])), fabs(end[2])) == 4);
    }
  }
}

HOST_TEST(lines_converge_at_fourth_order_and_can_be_traced_back) {
  sxl_charges *dipole = charges_on(reference_backend(), pair_with(-1));
  OK(sxl_charges_set_option(dipole, "max_step", 100));
  const double coarse = largest_drift(lines_of(dipole, FAN, fan()));
  OK(sxl_charges_set_option(dipole, "max_angle", 0.0125));
  const sxl_table *fine = lines_of(dipole, FAN, fan());
  ck_assert_double_lt(largest_drift(fine), coarse / 128);
  OK(sxl_charges_set_option(dipole, "backward", 1));
  EXPECT_EQUAL(*integers_in(lines_of(dipole, 1, last_point(fine, 15)), "charge"), 1);
  OK(sxl_charges_set_option(dipole, "backward", 0));
  OK(sxl_charges_set_option(dipole, "single_precision", 1));
  OK(sxl_charges_set_option(dipole, "charge_radius", 0.1));
  const double *seeds = noises(3L * FAN, 4, 1.5);
  EXPECT_NEAR(largest_drift(lines_of(dipole, FAN, seeds)), 0, 16 * FLT_EPSILON);
}

DEVICE_TEST(a_line_ends_where_the_field_vanishes_or_its_points_run_out) {
  sxl_charges *pair = charges_on(backend, pair_with(4));
  OK(sxl_charges_set_option(pair, "max_points", 70));
  const sxl_table *lines = lines_of(pair, 3, (const double[]){0, 0, 0.7, 0, 0, 1, 1e-6, 0, -1});
  ck_assert_str_eq(text_in(lines, "end", 0), "null");
  EXPECT_NEAR(last_point(lines, 0)[2], 1.0L / 3, 1e-8);
  ck_assert_str_eq(text_in(lines, "end", 1), "charge");
  EXPECT_EQUAL(integers_in(lines, "charge")[1], 1);
  ck_assert_str_eq(text_in(lines, "end", 2), "max_points");
}

DEVICE_TEST(a_line_has_the_same_bits_anywhere_and_in_any_company) {
  enum { SEEDS = 11 };
  const struct cloud cloud = random_cloud(133);
  const double *seeds = noises(3L * SEEDS, 5, 0);
  const sxl_table *all = lines_of(charges_on(reference_backend(), cloud), SEEDS, seeds);
  sxl_charges *charges = charges_on(backend, cloud);
  EXPECT_SAME_TABLE(lines_of(charges, SEEDS, seeds), all);
  set_backend_option("launch_seconds", 0);
  const sxl_table *alone = lines_of(charges, 1, seeds + 3L * 9);
  const int64_t *first = integers_in(all, "first") + 9;
  EXPECT_EQUAL(extent_of(alone, "points", 0), first[1] - first[0]);
  ck_assert_mem_eq(reals_in(alone, "points"), reals_in(all, "points") + 3 * first[0],
                   (size_t)(first[1] - first[0]) * 3 * sizeof(double));
}
