/* Faults that the users of other trackers have reported, each under its report's number. */
#include "support/support.h"

/* sixtracklib 128 */
DEVICE_TEST(a_lost_particle_does_not_come_back) {
  sxl_particles *beam = BEAM(PROTONS, {.x = 5e-3}, {.x = 20e-3, .px = -0.02});
  sxl_job *job = job_for(line_of("LimitEllipse a=0.01 b=0.01; Drift length=1"), beam);
  for (int turn = 1; turn <= 3; ++turn) {
    OK(sxl_job_track_range(job, 0, 1, 0));
    OK(sxl_job_track_range(job, 1, 2, 1));
    EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, turn, 0);
    EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 0, 0);
    EXPECT_POINT(point_of(beam, 1), ((point){.x = 20e-3, .px = -0.02}), 0);
  }
}

/* SixTrack 1067 */
DEVICE_TEST(there_is_no_silent_nan) {
  const point impossible = {.px = 0.8, .py = 0.7};
  sxl_particles *beam =
      track(line_of("DriftExact length=1"), BEAM(PROTONS, impossible, {.px = 0.6}), 1);
  EXPECT_FATE(beam, 0, SXL_STATE_UNPHYSICAL, 0, 0);
  EXPECT_POINT(point_of(beam, 0), impossible, 0);
  EXPECT_FATE(beam, 1, SXL_STATE_ALIVE, 1, 0);
  EXPECT_NEAR(real_of(beam, "x", 1), 0.75, 2e-16);
}

/* MAD-X 962 */
DEVICE_TEST(records_are_not_swapped_after_a_loss) {
  enum { SAMPLES = 8, COUNT = 5 };
  const point points[COUNT] = {
      {.px = 1e-4}, {.px = 6e-3}, {.px = 3e-4}, {.px = 2.2e-3}, {.px = 5e-4}};
  sxl_elements *line = line_of("Monitor samples=%d; Drift length=1; LimitRect max_x=0.01", SAMPLES);
  set_backend_option("launch_seconds", 0);
  sxl_particles *beam = beam_of(PROTONS, COUNT, points);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, SAMPLES));
  EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 1, 2);
  EXPECT_FATE(beam, 3, SXL_STATE_APERTURE, 4, 2);
  const sxl_table *together = record_of(job, 0, 0);
  for (int i = 0; i < COUNT; ++i) {
    sxl_job *alone = job_for(line, beam_of(PROTONS, 1, &points[i]));
    OK(sxl_job_track(alone, SAMPLES));
    const sxl_table *record = record_of(alone, 0, 0);
    for (int row = 0; row < SAMPLES; ++row) {
      context("particle %d, sample %d", i, row);
      ck_assert_mem_eq(&reals_in(together, "x")[row * COUNT + i], &reals_in(record, "x")[row],
                       sizeof(double));
      EXPECT_EQUAL(integers_in(together, "state")[row * COUNT + i],
                   integers_in(record, "state")[row]);
    }
  }
}

/* xtrack 718 */
DEVICE_TEST(the_place_of_a_loss_is_not_counted_from_the_start_element) {
  sxl_elements *line = line_of("Marker; Marker; Marker; Marker; Marker; Marker; Drift length=1;"
                               "LimitRect max_x=0.01; Marker; Marker");
  sxl_particles *beam = BEAM(PROTONS, {.x = 0.02}, {.px = 4e-3});
  sxl_job *job = job_for(line, beam);
  set_integer(beam, "at_element", 0, 5);
  set_integer(beam, "at_element", 1, 5);
  OK(sxl_job_track(job, 5));
  EXPECT_FATE(beam, 0, SXL_STATE_APERTURE, 0, 7);
  EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 2, 7);
}

/* xsuite 643 */
DEVICE_TEST(a_monitor_agrees_about_a_loss) {
  static const int64_t states[4][3] = {{1, 1, 1}, {1, 1, 1}, {-1, 1, 1}, {-1, 0, 1}};
  sxl_particles *beam = BEAM(PROTONS, {.py = 0.6}, {.px = 4e-3}, {.px = 1e-3});
  sxl_job *job = job_for(line_of("Monitor samples=4; Drift length=1; LimitRect max_x=0.01"), beam);
  OK(sxl_job_track(job, 4));
  EXPECT_FATE(beam, 0, SXL_STATE_GLOBAL_LIMIT, 1, 1);
  EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 2, 2);
  const sxl_table *record = record_of(job, 0, 0);
  for (int i = 0; i < 12; ++i) {
    context("entry %d", i);
    const bool taken = states[i / 3][i % 3] == SXL_STATE_ALIVE;
    EXPECT_EQUAL(integers_in(record, "state")[i], states[i / 3][i % 3]);
    EXPECT_EQUAL(integers_in(record, "at_turn")[i], taken ? i / 3 : -1);
    EXPECT_EQUAL(isnan(reals_in(record, "x")[i]) != 0, !taken);
  }
}

/* xsuite 291. Optics track their probes through the line in a job of their own. */
DEVICE_TEST(other_work_on_the_line_does_not_overwrite_a_monitor) {
  sxl_elements *line = line_of("Monitor samples=10; Drift length=1; Multipole knl=0,0.1");
  sxl_job *unbroken = job_for(line, beam_of(PROTONS, 1, &generic_point));
  sxl_job *job = job_for(line, beam_of(PROTONS, 1, &generic_point));
  OK(sxl_job_track(unbroken, 10));
  OK(sxl_job_track(job, 5));
  track(line, BEAM(PROTONS, {.x = 1e-6}, {.px = 1e-6}), 7);
  OK(sxl_job_track(job, 5));
  EXPECT_SAME_TABLE(record_of(job, 0, 0), record_of(unbroken, 0, 0));
}

/* at 376 */
DEVICE_TEST(cutting_a_run_changes_nothing_with_rf_off_its_harmonic) {
  for (int absolute = 0; absolute < 2; ++absolute) {
    sxl_elements *line =
        line_of("Drift length=30; Cavity voltage=1e5 frequency=7.31e6 absolute_time=%d;"
                "Multipole knl=0,0.02; Drift length=30; Multipole knl=0,-0.02",
                absolute);
    sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
    sxl_job *job = job_for(line, beam);
    for (int turn = 0; turn < 100; ++turn) {
      OK(sxl_job_track(job, 1));
    }
    EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 100, 0);
    EXPECT_SAME_BEAM(beam, track(line, beam_of(PROTONS, 1, &generic_point), 100));
  }
}

/* sixtracklib 122 */
DEVICE_TEST(energy_errors_do_not_build_up) {
  sxl_elements *up = line_of("Cavity voltage=1e6 lag=90");
  sxl_elements *down = line_of("Cavity voltage=-1e6 lag=90");
  const point high = map(up, PROTONS, (point){.x = 0});
  EXPECT_NEAR(high.delta, 1.37082061641835e-3, 1e-17);
  EXPECT_NEAR(map(down, PROTONS, high).delta, 0, 1e-18);
  add(up, "Cavity voltage=-1e6 lag=90");
  EXPECT_NEAR(real_of(track(up, beam_of(PROTONS, 1, NULL), 10000), "delta", 0), 0, 1e-14);
}

/* xsuite 446 and 717. Each element's own suite repeats this for that element alone. */
DEVICE_TEST(other_species_follow_their_rigidity) {
  EXPECT_RIGIDITY_DECIDES(line_of(
      "DipoleEdge k=0.1 e1=0.2 hgap=0.03 fint=0.5; Drift length=1;"
      "Multipole knl=0.05,0.1,3 ksl=0,0.1 hxl=0.05 length=0.5; DriftExact length=1;"
      "DipoleEdge k=0.1 e1=0.2 side=exit; Multipole knl=0,0.4 shift_x=1e-3; Drift length=2"));
}

/* MAD-X 204 */
DEVICE_TEST(cavities_run_at_their_own_harmonics) {
  sxl_elements *line = line_of("Cavity voltage=100 harmonic=4; Cavity voltage=30 harmonic=8;"
                               "Drift length=50");
  EACH_SPECIES (species) {
    context("%s", species->name);
    const long double unit = fabs(species->q0) * chi_of(species) / species->p0c;
    const long double phase = -2 * PI * 0.7 / 50;
    EXPECT_NEAR(ptau_from_delta(species, map(line, species, (point){.zeta = 0.7}).delta),
                unit * (100 * sinl(4 * phase) + 30 * sinl(8 * phase)), 1e-13 * fabsl(unit));
  }
}

/* xtrack 314 */
DEVICE_TEST(a_racetrack_has_its_corners_inside_its_rectangle) {
  sxl_particles *beam =
      BEAM(PROTONS, {.x = 0.025, .y = 0.025}, {.x = 0.029, .y = 0.029}, {.x = 0.031});
  track(line_of("LimitRacetrack min_x=-0.03 max_x=0.03 min_y=-0.03 max_y=0.03 a=0.01 b=0.01"), beam,
        1);
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 1, 0);
  EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 0, 0);
  EXPECT_FATE(beam, 2, SXL_STATE_APERTURE, 0, 0);
}
