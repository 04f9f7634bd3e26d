/* Records of particles. Those of moments are in moments.c. */
#include "support/support.h"

/* On a line with a drift of 1 m, particle i has x = (i + 1) * turn / 4096. */
static sxl_particles *counters(int count) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int i = 0; i < count; ++i) {
    set_real(beam, "px", i, (i + 1) / 4096.0);
  }
  return beam;
}

/* `turns` has one for each sample, and -1 for an absent one. */
static void expect_turns(const sxl_table *record, int column, int particle, const int *turns,
                         int rows) {
  EXPECT_EQUAL(extent_of(record, "x", 0), rows);
  for (int row = 0; row < rows; ++row) {
    context("sample %d of column %d", row, column);
    const int64_t i = row * extent_of(record, "x", 1) + column;
    EXPECT_EQUAL(integers_in(record, "at_turn")[i], turns[row]);
    if (turns[row] >= 0) {
      EXPECT_NEAR(4096 * reals_in(record, "x")[i], (particle + 1) * turns[row], 0);
    } else {
      ck_assert(isnan(reals_in(record, "x")[i]) && isnan(reals_in(record, "p0c")[i]));
    }
  }
}

#define EXPECT_TURNS(record, column, particle, ...) \
  expect_turns(record, column, particle, (const int[]){__VA_ARGS__}, \
               COUNT_OF(((const int[]){__VA_ARGS__})))

DEVICE_TEST(a_sample_holds_every_coordinate) {
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  set_integer(beam, "particle_id", 0, 77);
  sxl_elements *line = line_of("Drift length=1; Multipole knl=0,0.1; Cavity voltage=1e5 lag=90;"
                               "Monitor");
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  const sxl_table *record = record_of(job, 0, 3);
  for (int axis = 0; axis < 6; ++axis) {
    EXPECT_NEAR(*reals_in(record, axis_names[axis]), point_of(beam, 0).axis[axis], 0);
  }
  EXPECT_NEAR(*reals_in(record, "p0c"), PROTONS->p0c, 0);
  EXPECT_EQUAL(*integers_in(record, "particle_id"), 77);
  EXPECT_EQUAL(*integers_in(record, "state"), SXL_STATE_ALIVE);
}

DEVICE_TEST(a_monitor_follows_its_start_stride_and_samples) {
  sxl_job *job = job_for(line_of("Monitor start=2 stride=3 samples=4; Monitor samples=0;"
                                 "Drift length=1 model=expanded"),
                         counters(3));
  EXPECT_TURNS(record_of(job, 0, 0), 0, 0, -1, -1, -1, -1);
  OK(sxl_job_track(job, 6));
  EXPECT_TURNS(record_of(job, 0, 0), 2, 2, 2, 5, -1, -1);
  EXPECT_EQUAL(integers_in(record_of(job, 0, 0), "state")[6], SXL_STATE_ABSENT);
  OK(sxl_job_track(job, 20));
  EXPECT_TURNS(record_of(job, 0, 0), 1, 1, 2, 5, 8, 11);
  EXPECT_EQUAL(extent_of(record_of(job, 0, 1), "x", 0), 0);
  OK(sxl_job_clear_records(job));
  OK(sxl_job_track(job, 1));
  EXPECT_TURNS(record_of(job, 0, 0), 1, 1, -1, -1, -1, -1);
}

DEVICE_TEST(a_subset_is_chosen_by_id) {
  static const int64_t ids[] = {12, 3, 10, 14, INT64_MIN, INT64_MAX};
  sxl_particles *beam = counters(COUNT_OF(ids));
  for (int i = 0; i < COUNT_OF(ids); ++i) {
    set_integer(beam, "particle_id", i, ids[i]);
  }
  sxl_job *job = job_for(
      line_of("Monitor m samples=2 first_id=10 id_count=4; Drift length=1 model=expanded"), beam);
  OK(sxl_job_track(job, 2));
  const sxl_table *record = record_of(job, 0, 0);
  EXPECT_EQUAL(extent_of(record, "x", 1), 4);
  for (int column = 0; column < 4; ++column) {
    EXPECT_EQUAL(integers_in(record, "particle_id")[column], 10 + column);
  }
  EXPECT_TURNS(record, 0, 2, 0, 1);
  EXPECT_TURNS(record, 1, 0, -1, -1);
  EXPECT_TURNS(record, 2, 0, 0, 1);
  set_integer(beam, "particle_id", 1, 12);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "'m'", "two particles have the id 12");
}

DEVICE_TEST(a_rolling_monitor_keeps_each_particles_last_samples) {
  sxl_elements *line =
      line_of("Monitor samples=3 stride=2 rolling=1; Drift length=1 model=expanded;"
              "LimitRect max_x=%a",
              15.5 / 4096);
  sxl_job *job = job_for(line, counters(8));
  OK(sxl_job_track(job, 3));
  EXPECT_TURNS(record_of(job, 0, 0), 0, 0, 0, 2, -1);
  OK(sxl_job_track(job, 11));
  const sxl_table *record = record_of(job, 0, 0);
  EXPECT_TURNS(record, 0, 0, 8, 10, 12);
  EXPECT_TURNS(record, 1, 1, 2, 4, 6);
  EXPECT_TURNS(record, 7, 7, 0, -1, -1);
  EXPECT_EQUAL(integers_in(record, "state")[8 + 7], SXL_STATE_APERTURE);
}

DEVICE_TEST(a_particles_monitor_records_frames) {
  sxl_job *job = job_for(line_of("ParticlesMonitor start_at_turn=1 stop_at_turn=3 n_repetitions=3 "
                                 "repetition_period=5 part_id_start=1 part_id_end=3;"
                                 "ParticlesMonitor stop_at_turn=2 part_id_end=1; ParticlesMonitor;"
                                 "Drift length=1 model=expanded"),
                         counters(4));
  OK(sxl_job_track(job, 20));
  EXPECT_EQUAL(extent_of(record_of(job, 0, 0), "x", 1), 2);
  EXPECT_TURNS(record_of(job, 0, 0), 1, 2, 1, 2, 6, 7, 11, 12);
  EXPECT_TURNS(record_of(job, 0, 1), 0, 0, 0, 1);
  EXPECT_EQUAL(extent_of(record_of(job, 0, 2), "x", 0), 0);
}

DEVICE_TEST(particles_on_different_turns_fill_their_own_rows) {
  sxl_particles *beam = counters(2);
  set_integer(beam, "at_turn", 1, 2);
  set_real(beam, "x", 1, 4.0 / 4096);
  sxl_job *job = job_for(line_of("Monitor samples=5; Drift length=1 model=expanded"), beam);
  OK(sxl_job_track(job, 2));
  EXPECT_TURNS(record_of(job, 0, 0), 0, 0, 0, 1, -1, -1, -1);
  EXPECT_TURNS(record_of(job, 0, 0), 1, 1, -1, -1, 2, 3, -1);
}

DEVICE_TEST(a_loss_explains_no_sample_before_it) {
  static const int64_t states[] = {SXL_STATE_ABSENT, SXL_STATE_ABSENT, 0, 0};
  sxl_particles *beam = counters(1);
  set_integer(beam, "at_turn", 0, 5);
  sxl_job *job = job_for(line_of("LimitRect max_x=-1; Monitor start=1 stride=2 samples=4"), beam);
  OK(sxl_job_track(job, 1));
  for (int row = 0; row < 4; ++row) {
    EXPECT_EQUAL(integers_in(record_of(job, 0, 1), "state")[row], states[row]);
  }
}

DEVICE_TEST(a_monitor_has_a_record_for_each_of_its_places) {
  sxl_elements *line = line_of("Monitor m samples=2; Drift length=1 model=expanded");
  OK(sxl_elements_repeat(line, 2, "m"));
  sxl_job *job = job_for(line, counters(1));
  OK(sxl_job_track(job, 1));
  add(line, "Marker");
  OK(sxl_job_track(job, 1));
  EXPECT_TURNS(record_of(job, 0, 0), 0, 0, 0, 1);
  EXPECT_NEAR(4096 * reals_in(record_of(job, 0, 2), "x")[0], 1, 0);
  EXPECT_NEAR(4096 * reals_in(record_of(job, 0, 2), "x")[1], 2, 0);
}

DEVICE_TEST(records_survive_changes_to_the_rest_of_the_line) {
  sxl_elements *line = line_of("Monitor a samples=4; Monitor b samples=4; Multipole q;"
                               "Monitor c samples=4 moments=1; Drift length=1 model=expanded");
  sxl_job *job = job_for(line, counters(2));
  OK(sxl_job_track(job, 1));
  change(line, "q ksl=1e-9");
  OK(sxl_job_track(job, 1));
  OK(sxl_elements_insert(line, 0, "Monitor", "new"));
  change(line, "new samples=4; b samples=3");
  OK(sxl_job_track(job, 1));
  EXPECT_TURNS(record_of(job, 0, 0), 1, 1, -1, -1, 2, -1);
  EXPECT_TURNS(record_of(job, 0, 1), 1, 1, 0, 1, 2, -1);
  EXPECT_TURNS(record_of(job, 0, 2), 1, 1, -1, -1, 2);
  EXPECT_EQUAL(integers_in(record_of(job, 0, 4), "count")[0], 2);
}

DEVICE_TEST(a_record_that_cannot_be_had_is_refused) {
  sxl_elements *line = line_of("Monitor m samples=2; Drift length=1 model=expanded");
  sxl_job *job = job_for(line, counters(2));
  sxl_table *record = NULL;
  EXPECT_ERROR(sxl_job_get_record(job, 0, 1, &record), SXL_ERROR_NOT_FOUND, "index 1");
  EXPECT_ERROR(sxl_job_get_record(job, 1, 0, &record), SXL_ERROR_ARGUMENT, "no set 1");
  OK(sxl_job_track(job, 1));
  add(line, "Monitor huge samples=1e15");
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_MEMORY, "'huge'", "bytes");
  OK(sxl_elements_remove(line, 2, 3));
  OK(sxl_job_track(job, 1));
  EXPECT_TURNS(record_of(job, 0, 0), 0, 0, 0, 1);
}
