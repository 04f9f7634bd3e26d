/* Frozen space charge that follows the tracked beam. */
#include "support/gaussian.h"
#include "support/grids.h"

#define KICK "SpaceChargeBiGaussian sc length=2 "
#define ADAPTIVE KICK "update_on_track=1 "

static sxl_particles *offset_cloud(int64_t count, const int64_t *ids) {
  sxl_particles *beam = cloud_of(count, ids);
  OK(sxl_job_track(job_on(reference_backend(), line_of("XYShift dx=3e-3 dy=-1e-3"), beam), 1));
  return beam;
}

static sxl_elements *with_points(sxl_elements *line, const char *zeta, const char *density) {
  OK(sxl_elements_define(line, "LineDensity", "d"));
  change(line, "d zeta=%s density=%s interpolation=linear; sc profile=tabulated density_name=d",
         zeta, density);
  return line;
}

static void expect_same_kicks(sxl_particles *beam, sxl_particles *expected) {
  double largest = 0;
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    largest = fmax(largest, fabs(point_of(expected, i).px));
  }
  ck_assert(largest > 0);
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    EXPECT_POINT(point_of(beam, i), point_of(expected, i), 1e-12 * largest);
  }
}

/* "mean=... sigma=..." of one coordinate of the live particles, in long double. */
static char *moments_of(sxl_particles *beam, const char *field, const char *mean,
                        const char *sigma) {
  long double sums[3] = {0};
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    const long double weight = integer_of(beam, "state", i) > 0 ? real_of(beam, "weight", i) : 0;
    for (int power = 0; power < 3; ++power) {
      sums[power] += weight * powl(real_of(beam, field, i), power);
    }
  }
  const long double centre = sums[1] / sums[0];
  return text_of("%s=%a %s=%a", mean, (double)centre, sigma,
                 (double)sqrtl(sums[2] / sums[0] - centre * centre));
}

static sxl_particles *mixed_cloud(void) {
  sxl_particles *beam = offset_cloud(101, NULL);
  set_integer(beam, "state", 5, 0);
  set_real(beam, "x", 5, 0.5);
  set_real(beam, "charge_ratio", 7, -2);
  set_real(beam, "mass_ratio", 8, 3);
  set_real(beam, "delta", 9, 0.1);
  return beam;
}

HOST_TEST(it_kicks_as_a_frozen_beam_of_the_tracked_moments) {
  sxl_particles *start = mixed_cloud();
  double charge = 0;
  for (int i = 0; i < particles_in(start); ++i) {
    charge += i == 5 ? 0 : real_of(start, "weight", i) * real_of(start, "charge_ratio", i);
  }
  const char *sizes = text_of("%s %s", moments_of(start, "x", "mean_x", "sigma_x"),
                              moments_of(start, "y", "mean_y", "sigma_y"));
  const char *bunch = moments_of(start, "zeta", "z0", "sigma_z");
  const struct {
    const char *given, *modes, *measured, *more;
  } cases[] = {{"sigma_z=5e-3", "update_on_track=1", sizes, ""},
               {"profile=coasting", "update_on_track=1 update_profile=1", sizes, ""},
               {"q_parameter=0.5", "update_on_track=1 update_profile=1", sizes, bunch},
               {"sigma_x=1e-3 sigma_y=2e-3", "update_profile=1", "", bunch}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("%s %s", cases[i].given, cases[i].modes);
    sxl_particles *beam = mixed_cloud();
    sxl_job *job =
        job_on(reference_backend(),
               line_of(KICK "%s %s; Drift length=1", cases[i].given, cases[i].modes), beam);
    OK(sxl_job_track_range(job, 0, 1, 1));
    sxl_elements *frozen = line_of(KICK "%s number_of_particles=%a %s %s; Drift length=1",
                                   cases[i].given, charge, cases[i].measured, cases[i].more);
    sxl_particles *expected = mixed_cloud();
    OK(sxl_job_track_range(job_on(reference_backend(), frozen, expected), 0, 1, 1));
    expect_same_kicks(beam, expected);
    EXPECT_NEAR(*reals_in(record_of(job, 0, 0), "number_of_particles"), charge, 1e-14 * charge);
    if (cases[i].measured == sizes) {
      EXPECT_NEAR(*reals_in(record_of(job, 0, 0), "sigma_y"), number_of(frozen, "sc", "sigma_y"),
                  1e-17);
    }
  }
}

HOST_TEST(a_table_gives_its_points_to_the_tracked_profile) {
  /* The points 0, 1 and 3 get the charges 0.75, 1.75 and 0.5, over widths of 0.5, 1.5 and 1. */
  const point points[] = {{.x = 1e-3, .zeta = 10.25},
                          {.x = -1e-3, .zeta = 11},
                          {.x = 2e-3, .zeta = 12},
                          {.x = 1e-3, .zeta = 9.9}};
  const char *kick = KICK "sigma_x=1e-3 sigma_y=1e-3 z0=10";
  sxl_particles *beam = beam_of(PROTONS, 4, points);
  sxl_job *job = job_on(reference_backend(),
                        with_points(line_of("%s update_profile=1", kick), "0,1,3", "0,0,0"), beam);
  OK(sxl_job_track(job, 1));
  sxl_elements *frozen = with_points(line_of("%s number_of_particles=1", kick), "0,1,3",
                                     list_of((const double[]){1.5, 1.75 / 1.5, 0.5}, 3));
  expect_same_kicks(beam, track_for_reference(frozen, beam_of(PROTONS, 4, points), 1));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 0), "outside"), 1);
}

DEVICE_TEST(adaptive_kicks_have_the_same_bits_everywhere_and_in_any_order) {
  enum { COUNT = 30011 };
  int64_t *ids = scratch(COUNT, sizeof *ids);
  for (int i = 0; i < COUNT; ++i) {
    ids[i] = i * 7919 % COUNT;
  }
  sxl_elements *line = with_points(
      line_of(ADAPTIVE "update_profile=1; Drift length=1; LimitRect min_x=-5.01e-3;"
                       "SpaceChargeBiGaussian length=1 update_on_track=1 update_profile=1"),
      "-3e-3,-1e-3,0,2e-3,5e-3", "0,0,0,0,0");
  sxl_particles *expected = offset_cloud(COUNT, NULL);
  sxl_particles *beam = offset_cloud(COUNT, ids);
  sxl_job *reference = job_on(reference_backend(), line, expected);
  set_backend_option("threads", 3);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(reference, 3));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(job, 2));
  EXPECT_PART_OF(beam, expected);
  EXPECT_SAME_TABLE(record_of(job, 0, 0), record_of(reference, 0, 0));
  ck_assert_int_lt(*integers_in(record_of(job, 0, 3), "count"), COUNT);
}

/* The outlier puts the middle of the beam's extent 16 deviations from its mean. */
DEVICE_TEST(a_kick_measures_a_narrow_beam_far_off_the_axis_with_an_outlier) {
  sxl_particles *beam = cloud_of(1000, NULL);
  for (int i = 0; i < 1000; ++i) {
    set_real(beam, "x", i, 0.5 + (i == 0 ? 1e-6 : 1e-9 * noise(i)));
  }
  sxl_job *job = job_for(line_of("Monitor moments=1;" ADAPTIVE "sigma_z=5e-3"), beam);
  OK(sxl_job_track(job, 1));
  const double sigma = sqrt(*reals_in(record_of(job, 0, 0), "covariance"));
  EXPECT_NEAR(*reals_in(record_of(job, 0, 1), "sigma_x"), sigma, 1e-13 * sigma);
}

DEVICE_TEST(a_kick_measures_the_bits_that_a_monitor_does_in_an_even_beam) {
  static const char *const means[] = {"mean_x", "mean_y", "mean_zeta"};
  static const char *const sigmas[] = {"sigma_x", "sigma_y", "sigma_z"};
  sxl_job *job =
      job_for(line_of("Monitor moments=1 start=1;" ADAPTIVE "sigma_z=5e-3"), mixed_cloud());
  OK(sxl_job_track(job, 1));
  sxl_table *monitor = record_of(job, 0, 0);
  sxl_table *kick = record_of(job, 0, 1);
  for (int64_t axis = 0; axis < 3; ++axis) {
    const int64_t a = 2 * axis;
    EXPECT_NEAR(*reals_in(kick, means[axis]), reals_in(monitor, "mean")[a], 0);
    EXPECT_NEAR(*reals_in(kick, sigmas[axis]), sqrt(reals_in(monitor, "covariance")[6 * a + a]), 0);
  }
}

/* Whole vectors of adjacent particles alternate with gaps, of which some open during the call. */
static sxl_particles *cloud_with_gaps(int64_t count) {
  sxl_particles *beam = offset_cloud(count, NULL);
  for (int64_t i = 0; i < count; ++i) {
    set_integer(beam, "state", i, i % 29 == 28 ? 0 : 1);
    set_real(beam, "charge_ratio", i, i % 5 == 0 ? -2 : 1);
    set_real(beam, "delta", i, -0.0);
  }
  set_real(beam, "y", 2, 0.02);
  return beam;
}

DEVICE_TEST(vectors_give_the_bits_of_single_particles_around_gaps_and_at_the_end) {
  sxl_elements *line =
      line_of(ADAPTIVE "update_profile=1; Drift length=1; LimitRect max_y=0.01; Centring");
  static const int counts[] = {3, 8, 9, 31, 32, 100};
  for (int i = 0; i < COUNT_OF(counts); ++i) {
    context("%d particles", counts[i]);
    sxl_particles *beam = cloud_with_gaps(counts[i]);
    sxl_particles *expected = cloud_with_gaps(counts[i]);
    sxl_job *job = job_for(line, beam);
    sxl_job *reference = job_on(reference_backend(), line, expected);
    OK(sxl_job_track(job, 3));
    OK(sxl_job_track(reference, 3));
    ck_assert_int_le(integer_of(beam, "state", 2), 0);
    EXPECT_SAME_BEAM(beam, expected);
    EXPECT_SAME_TABLE(record_of(job, 0, 0), record_of(reference, 0, 0));
  }
}

DEVICE_TEST(a_kick_that_overflows_loses_one_particle_of_a_vector) {
  sxl_elements *line = line_of(KICK "update_on_track=1 sigma_z=1");
  sxl_particles *beams[2];
  for (int i = 0; i < COUNT_OF(beams); ++i) {
    beams[i] = cloud_of(16, NULL);
    set_real(beams[i], "weight", 0, 1e60);
    set_real(beams[i], "weight", 1, 1e60);
    set_real(beams[i], "mass_ratio", 11, 1e-300);
  }
  OK(sxl_job_track(job_for(line, beams[0]), 1));
  EXPECT_SAME_BEAM(beams[0], track_for_reference(line, beams[1], 1));
  for (int i = 0; i < 16; ++i) {
    EXPECT_EQUAL(integer_of(beams[0], "state", i) > 0, i != 11);
  }
}

HOST_TEST(the_mode_can_be_switched_between_calls_and_the_optics_ignore_it) {
  sxl_elements *line = line_of(KICK "sigma_x=1e-3 sigma_y=1e-3 sigma_z=1; Monitor;"
                                    "LineSegmentMap length=1 qx=0.31 qy=0.32");
  sxl_particles *beam = cloud_of(9, NULL);
  sxl_particles *expected = cloud_of(9, NULL);
  sxl_job *job = job_on(reference_backend(), line, beam);
  for (int turn = 0; turn < 3; ++turn) {
    change(line, "sc update_on_track=%d", turn % 2);
    OK(sxl_job_track(job, 1));
    EXPECT_SAME_BEAM(beam, track_for_reference(line, expected, 1));
  }
  change(line, "sc number_of_particles=1e10");
  const double tune = *reals_in(optics_of(line, PROTONS), "qx");
  ck_assert(tune < 0.3099);
  change(line, "sc update_on_track=1 update_profile=1");
  EXPECT_NEAR(*reals_in(optics_of(line, PROTONS), "qx"), tune, 0);
  EXPECT_EQUAL((int64_t)number_of(saved_and_loaded(line), "sc", "update_profile"), 1);
}

HOST_TEST(what_cannot_follow_a_beam_is_refused) {
  sxl_job *job = job_on(reference_backend(), line_of(ADAPTIVE "sigma_z=1"),
                        BEAM(PROTONS, {.x = 1e-3}, {.x = 2e-3}));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "'sc'", "beam's sigma_y is 0");
  EXPECT_ERROR(compile_line(line_of(ADAPTIVE "sigma_z=1 shift_x=1e-3")), SXL_ERROR_UNSUPPORTED,
               "misaligned");
  EXPECT_ERROR(compile_line(line_of(ADAPTIVE)), SXL_ERROR_ARGUMENT, "sigma_z");
  sxl_elements *line = with_points(line_of(ADAPTIVE "update_profile=1"), "0,1", "1,1");
  change(line, "d interpolation=cubic");
  EXPECT_ERROR(compile_line(line), SXL_ERROR_UNSUPPORTED, "linear");
}
