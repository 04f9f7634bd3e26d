#include "support/support.h"

#include <float.h>

static sxl_elements *ring_with(const char *monitor) {
  sxl_elements *line = line_of("Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3;"
                               "Drift length=2; LimitEllipse a=0.04 b=0.04");
  add(line, "%s; Drift length=0.1", monitor);
  return line;
}

enum { PLACE = 5 };

/* Compares a sample with sums in long double over a row of a record of all the particles. */
static void expect_moments(const sxl_table *moments, int64_t sample, const sxl_table *particles,
                           int64_t row, sxl_particles *beam) {
  const int64_t count = particles_in(beam);
  const int64_t *state = integers_in(particles, "state") + row * count;
  const double *values[6];
  long double *weights = scratch(count, sizeof *weights);
  long double weight = 0;
  long double mean[6] = {0};
  int64_t alive = 0;
  for (int64_t i = 0; i < count; ++i) {
    alive += state[i] > 0;
    weights[i] = state[i] > 0 ? real_of(beam, "weight", i) : 0;
    weight += weights[i];
  }
  for (int a = 0; a < 6; ++a) {
    values[a] = reals_in(particles, axis_names[a]) + row * count;
    for (int64_t i = 0; i < count; ++i) {
      mean[a] += state[i] > 0 ? weights[i] * values[a][i] : 0;
    }
    mean[a] /= weight;
  }
  long double covariance[6][6] = {{0}};
  for (int pair = 0; pair < 36; ++pair) {
    const int a = pair / 6;
    const int b = pair % 6;
    for (int64_t i = 0; i < count; ++i) {
      covariance[a][b] +=
          state[i] > 0 ? weights[i] * (values[a][i] - mean[a]) * (values[b][i] - mean[b]) : 0;
    }
    covariance[a][b] /= weight;
  }
  const long double ulps = 4 * DBL_EPSILON;
  EXPECT_EQUAL(integers_in(moments, "at_turn")[sample], row);
  EXPECT_EQUAL(integers_in(moments, "count")[sample], alive);
  EXPECT_NEAR(reals_in(moments, "weight")[sample], weight, ulps * weight);
  for (int a = 0; a < 6; ++a) {
    EXPECT_NEAR(reals_in(moments, "mean")[6 * sample + a], mean[a],
                ulps * (fabsl(mean[a]) + sqrtl(covariance[a][a])));
    for (int b = 0; b < 6; ++b) {
      EXPECT_NEAR(reals_in(moments, "covariance")[(6 * sample + a) * 6 + b], covariance[a][b],
                  ulps * sqrtl(covariance[a][a] * covariance[b][b]));
    }
  }
}

DEVICE_TEST(moments_are_those_of_the_weighted_live_particles) {
  static const int counts[] = {3, 600, 9000};
  for (int i = 0; i < COUNT_OF(counts); ++i) {
    context("%d particles", counts[i]);
    set_backend_option("particles_per_thread", 1);
    sxl_particles *beam = busy_beam(counts[i], NULL);
    sxl_job *job =
        job_for(ring_with("Monitor moments=1 start=1 stride=2 samples=3; Monitor samples=6"), beam);
    OK(sxl_job_track(job, 9));
    for (int sample = 0; sample < 3; ++sample) {
      expect_moments(record_of(job, 0, PLACE), sample, record_of(job, 0, PLACE + 1), 1 + 2 * sample,
                     beam);
    }
  }
}

DEVICE_TEST(a_narrow_beam_far_off_the_axis_keeps_its_size) {
  sxl_particles *beam = beam_of(PROTONS, 200, NULL);
  for (int i = 0; i < 200; ++i) {
    set_real(beam, "x", i, 0.5 + 1e-9 * noise(i));
    set_real(beam, "py", i, 1e-100 * noise(200 + i));
    set_real(beam, "zeta", i, -1e4 + 1e-3 * noise(400 + i));
    set_real(beam, "weight", i, 1e11 * (1.0 + noise(600 + i)));
  }
  sxl_job *job = job_for(line_of("Monitor moments=1; Monitor"), beam);
  OK(sxl_job_track(job, 1));
  expect_moments(record_of(job, 0, 0), 0, record_of(job, 0, 1), 0, beam);
}

DEVICE_TEST(moments_depend_on_neither_order_nor_device) {
  enum { COUNT = 601 };
  int64_t ids[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    ids[i] = i * 257 % COUNT;
  }
  sxl_elements *line = ring_with("Monitor moments=1 samples=5");
  sxl_job *job = job_for(line, busy_beam(COUNT, ids));
  sxl_job *reference = job_on(reference_backend(), line, busy_beam(COUNT, NULL));
  OK(sxl_job_track(job, 2));
  OK(sxl_job_track(job, 3));
  OK(sxl_job_track(reference, 5));
  EXPECT_SAME_TABLE(record_of(job, 0, PLACE), record_of(reference, 0, PLACE));
}

DEVICE_TEST(the_moments_of_a_subset_are_those_of_its_particles_alone) {
  static const int64_t ids[] = {20, 21, 22, 23, 24, 25, 26};
  sxl_job *job =
      job_for(ring_with("Monitor moments=1 samples=3 first_id=20 id_count=7"), busy_beam(50, NULL));
  sxl_job *alone = job_for(ring_with("Monitor moments=1 samples=3"), busy_beam(7, ids));
  OK(sxl_job_track(job, 3));
  OK(sxl_job_track(alone, 3));
  ck_assert_int_gt(*integers_in(record_of(alone, 0, PLACE), "count"), 1);
  EXPECT_SAME_TABLE(record_of(job, 0, PLACE), record_of(alone, 0, PLACE));
}

DEVICE_TEST(particles_on_different_turns_add_up_in_the_sample_of_each_turn) {
  for (int until = 0; until < 2; ++until) {
    sxl_particles *beam = busy_beam(90, NULL);
    sxl_job *job = job_for(ring_with("Monitor moments=1 samples=7; Monitor samples=7"), beam);
    for (int i = 0; i < 90; ++i) {
      set_integer(beam, "at_turn", i, i % 3);
      set_integer(beam, "at_element", i, i % 10 > PLACE ? PLACE + 2 : i % 10);
    }
    OK(until ? sxl_job_track_until(job, 7) : sxl_job_track(job, 5));
    for (int turn = 0; turn < 7; ++turn) {
      context("turn %d", turn);
      expect_moments(record_of(job, 0, PLACE), turn, record_of(job, 0, PLACE + 1), turn, beam);
    }
  }
}

DEVICE_TEST(rolling_moments_keep_the_last_samples) {
  sxl_particles *beam = busy_beam(40, NULL);
  sxl_job *job =
      job_for(ring_with("Monitor moments=1 samples=3 rolling=1; Monitor samples=8"), beam);
  OK(sxl_job_track(job, 2));
  const sxl_table *early = record_of(job, 0, PLACE);
  EXPECT_EQUAL(integers_in(early, "at_turn")[2], -1);
  EXPECT_EQUAL(integers_in(early, "count")[2], 0);
  ck_assert(isnan(reals_in(early, "mean")[12]) && isnan(reals_in(early, "covariance")[72]));
  OK(sxl_job_track(job, 6));
  for (int sample = 0; sample < 3; ++sample) {
    expect_moments(record_of(job, 0, PLACE), sample, record_of(job, 0, PLACE + 1), 5 + sample,
                   beam);
  }
  OK(sxl_job_clear_records(job));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, PLACE), "at_turn"), -1);
}

DEVICE_TEST(a_beam_without_weight_has_a_count_and_no_moments) {
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3});
  set_real(beam, "weight", 0, 0);
  sxl_job *job = job_for(line_of("Monitor moments=1"), beam);
  OK(sxl_job_track(job, 1));
  const sxl_table *record = record_of(job, 0, 0);
  EXPECT_EQUAL(*integers_in(record, "count"), 1);
  EXPECT_NEAR(*reals_in(record, "weight"), 0, 0);
  ck_assert(isnan(*reals_in(record, "mean")));
}

DEVICE_TEST(a_range_samples_only_the_monitors_in_it) {
  sxl_job *job = job_for(line_of("Monitor moments=1; Monitor moments=1; Monitor moments=1"),
                         beam_of(PROTONS, 2, NULL));
  OK(sxl_job_track_range(job, 1, 2, 1));
  for (int place = 0; place < 3; ++place) {
    EXPECT_EQUAL(*integers_in(record_of(job, 0, place), "count"), place == 1 ? 2 : 0);
  }
}
