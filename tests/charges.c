/* Point charges, and their field. */
#include "support/charges.h"

#include <float.h>

static sxl_table *field_of(sxl_charges *charges, int64_t count, const double *places) {
  sxl_table *field = NULL;
  OK(sxl_charges_compute_field(charges, count, places, &field));
  return KEEP(field);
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
