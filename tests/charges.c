/* Point charges: their field, and its lines. */
#include "support/support.h"

#include <float.h>

static const double box[6] = {-4, -4, -4, 4, 4, 4};

struct cloud {
  int64_t count;
  const double *positions, *values;
};

static const double *noises(int64_t count, uint64_t key, double offset) {
  double *values = scratch(count, sizeof *values);
  for (int64_t i = 0; i < count; ++i) {
    values[i] = offset + noise(key * 1000003 + (uint64_t)i);
  }
  return values;
}

static struct cloud random_cloud(int64_t count) {
  return (struct cloud){count, noises(3 * count, 1, 0), noises(count, 2, 0.2)};
}

static sxl_charges *charges_on(const struct backend *which, struct cloud cloud) {
  sxl_charges *charges = NULL;
  OK(sxl_charges_create(which->controller, cloud.count, cloud.positions, cloud.values, &charges));
  return KEEP(charges);
}

static sxl_table *field_of(sxl_charges *charges, int64_t count, const double *places) {
  sxl_table *field = NULL;
  OK(sxl_charges_compute_field(charges, count, places, &field));
  return KEEP(field);
}

static sxl_table *lines_of(sxl_charges *charges, int64_t count, const double *seeds) {
  sxl_table *lines = NULL;
  OK(sxl_charges_trace_lines(charges, count, seeds, box, &lines));
  return KEEP(lines);
}

/* The tolerance is a fraction of the sum of the terms' sizes. */
static void expect_field(const sxl_table *table, struct cloud cloud, const double *places,
                         long double softening, long double tolerance) {
  for (int64_t i = 0; i < extent_of(table, "potential", 0); ++i) {
    long double sums[4] = {0};
    long double sizes[2] = {0};
    for (int64_t j = 0; j < cloud.count; ++j) {
      long double offset[3];
      long double square = softening * softening;
      for (int a = 0; a < 3; ++a) {
        offset[a] = (long double)places[3 * i + a] - cloud.positions[3 * j + a];
        square += offset[a] * offset[a];
      }
      if (square > 0) {
        const long double potential = COULOMB * cloud.values[j] / sqrtl(square);
        for (int a = 0; a < 3; ++a) {
          sums[a] += potential * offset[a] / square;
        }
        sums[3] += potential;
        sizes[0] += fabsl(potential) / sqrtl(square);
        sizes[1] += fabsl(potential);
      }
    }
    for (int a = 0; a < 3; ++a) {
      EXPECT_NEAR(reals_in(table, "field")[3 * i + a], sums[a], tolerance * sizes[0]);
    }
    EXPECT_NEAR(reals_in(table, "potential")[i], sums[3], tolerance * sizes[1]);
  }
}

DEVICE_TEST(one_charge_gives_coulombs_law_at_any_distance) {
  enum { PLACES = 2000 };
  const struct cloud one = {1, (const double[]){0, 0, 0}, (const double[]){-3}};
  double *places = scratch(PLACES, 3 * sizeof *places);
  for (int i = 0; i < 3 * PLACES; ++i) {
    places[i] = ldexp(noise(i), i / 3 % 500 - 250);
  }
  expect_field(field_of(charges_on(backend, one), PLACES, places), one, places, 0, 5 * DBL_EPSILON);
}

DEVICE_TEST(the_field_is_the_sum_over_all_charges_but_those_at_the_place) {
  const struct cloud cloud = random_cloud(2051);
  sxl_charges *charges = charges_on(backend, cloud);
  expect_field(field_of(charges, 37, cloud.positions), cloud, cloud.positions, 0, 8 * DBL_EPSILON);
  OK(sxl_charges_set_option(charges, "softening", 0.125));
  expect_field(field_of(charges, 37, cloud.positions), cloud, cloud.positions, 0.125,
               8 * DBL_EPSILON);
}

DEVICE_TEST(single_precision_holds_for_a_tiny_cloud_far_from_the_origin) {
  struct cloud cloud = random_cloud(1030);
  double *positions = scratch(cloud.count, 3 * sizeof *positions);
  for (int i = 0; i < 3 * cloud.count; ++i) {
    positions[i] = 1e-15 * (1e5 + cloud.positions[i]);
  }
  cloud.positions = positions;
  sxl_charges *charges = charges_on(backend, cloud);
  const sxl_table *exact = field_of(charges, 21, positions);
  OK(sxl_charges_set_option(charges, "single_precision", 1));
  const sxl_table *rough = field_of(charges, 21, positions);
  expect_field(rough, cloud, positions, 0, 16 * FLT_EPSILON);
  ck_assert(*reals_in(rough, "potential") != *reals_in(exact, "potential"));
}

DEVICE_TEST(no_device_block_width_or_launch_changes_a_bit_of_the_field) {
  enum { PLACES = 141 };
  const struct cloud cloud = random_cloud(10243);
  const double *places = noises(3L * PLACES, 3, 0);
  const sxl_table *expected = field_of(charges_on(reference_backend(), cloud), PLACES, places);
  sxl_charges *charges = charges_on(backend, cloud);
  EXPECT_SAME_TABLE(field_of(charges, PLACES, places), expected);
  set_backend_option("launch_seconds", 0);
  OK(sxl_charges_set_option(charges, "block_size", 16));
  OK(sxl_charges_set_option(charges, "vector_width", 2));
  EXPECT_SAME_TABLE(field_of(charges, PLACES, places), expected);
}

DEVICE_TEST(no_charges_give_no_field_and_no_places_an_empty_table) {
  sxl_charges *none = charges_on(backend, (struct cloud){0, NULL, NULL});
  ck_assert(reals_in(field_of(none, 1, box), "field")[2] == 0);
  ck_assert_str_eq(text_in(lines_of(none, 1, box), "end", 0), "null");
  sxl_charges *some = charges_on(backend, random_cloud(3));
  EXPECT_EQUAL(extent_of(field_of(some, 0, NULL), "field", 0), 0);
  EXPECT_EQUAL(extent_of(lines_of(some, 0, NULL), "points", 0), 0);
}

/* Charges on the z axis. The one of zero must go unnoticed. */
static struct cloud pair_with(double second) {
  static const double positions[] = {0, 0, 0, 0, 0, 1, 0, 0, -1};
  double *values = scratch(3, sizeof *values);
  values[1] = 1;
  values[2] = second;
  return (struct cloud){3, positions, values};
}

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

HOST_TEST(bad_charges_places_and_options_are_named) {
  sxl_controller *controller = reference_backend()->controller;
  const double bad[] = {0, 0, 0, 0, NAN, 0};
  sxl_charges *charges = NULL;
  sxl_table *table = NULL;
  EXPECT_ERROR(sxl_charges_create(controller, -1, box, box, &charges), SXL_ERROR_ARGUMENT,
               "count is -1");
  EXPECT_ERROR(sxl_charges_create(controller, 2, bad, box, &charges), SXL_ERROR_ARGUMENT,
               "y of positions[1] is NaN");
  EXPECT_ERROR(sxl_charges_create(controller, 2, box, NULL, &charges), SXL_ERROR_ARGUMENT,
               "`values` is NULL");
  charges = charges_on(reference_backend(), pair_with(1));
  EXPECT_ERROR(sxl_charges_compute_field(charges, 1, (const double[]){INFINITY, 0, 0}, &table),
               SXL_ERROR_ARGUMENT, "x of places[0]", "finite");
  EXPECT_ERROR(sxl_charges_trace_lines(charges, 1, (const double[]){0, 5, 0}, box, &table),
               SXL_ERROR_ARGUMENT, "seed 0 lies outside");
  EXPECT_ERROR(sxl_charges_trace_lines(charges, 1, bad, (const double[]){0, 0, 0, 1, 1, 0}, &table),
               SXL_ERROR_ARGUMENT, "bounds in z");
  EXPECT_ERROR(sxl_charges_set_option(charges, "softening", -1), SXL_ERROR_ARGUMENT, "at least 0");
  EXPECT_ERROR(sxl_charges_set_option(charges, "block_size", 96), SXL_ERROR_ARGUMENT,
               "power of two");
}
