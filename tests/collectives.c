/* What all collective elements have in common, tried on particle-in-cell. */
#include "support/grids.h"

DEVICE_TEST(a_trace_shows_the_kick_behind_the_element) {
  sxl_particles *beam = cloud_of(5, NULL);
  sxl_job *job = job_for(line_of("Marker;" USUAL_GRID "; Marker"), beam);
  for (int end = 2; end <= 3; ++end) {
    const double before = point_of(beam, 0).px;
    OK(sxl_job_trace(job, 0, end, 0));
    const double *px = reals_in(trace_of(job, 0), "px");
    ck_assert(point_of(beam, 0).px != before);
    EXPECT_NEAR(px[5], before, 0);
    EXPECT_NEAR(px[10], point_of(beam, 0).px, 0);
    EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "kicks"), end - 1);
  }
}

HOST_TEST(it_acts_once_in_the_range_that_holds_it) {
  sxl_elements *line = line_of("Marker;" USUAL_GRID "; Marker");
  sxl_particles *beam = cloud_of(5, NULL);
  sxl_job *job = job_on(reference_backend(), line, beam);
  for (int place = 0; place < 3; ++place) {
    OK(sxl_job_track_range(job, place, place + 1, place == 2));
    EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "kicks"), place >= 1);
  }
  EXPECT_SAME_BEAM(beam, track_for_reference(line, cloud_of(5, NULL), 1));
  OK(sxl_job_clear_records(job));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "at_turn"), -1);
}

HOST_TEST(only_particles_of_one_turn_share_a_barrier) {
  sxl_elements *line = line_of("Marker; Marker;" USUAL_GRID);
  sxl_particles *all = BEAM(PROTONS, {.x = 1e-3}, {.y = 1e-3}, {.x = -1e-3}, {.y = -2e-3});
  set_integer(all, "at_element", 1, 1);
  set_integer(all, "at_turn", 2, 5);
  set_integer(all, "state", 3, 0);
  sxl_job *job = job_on(reference_backend(), line, all);
  OK(sxl_job_add_particles(job, cloud_of(9, NULL), NULL));
  OK(sxl_job_track(job, 1));
  sxl_particles *pair = track_for_reference(line, BEAM(PROTONS, {.x = 1e-3}, {.y = 1e-3}), 1);
  sxl_particles *alone = track_for_reference(line, BEAM(PROTONS, {.x = -1e-3}), 1);
  EXPECT_POINT(point_of(all, 0), point_of(pair, 0), 0);
  EXPECT_POINT(point_of(all, 1), point_of(pair, 1), 0);
  EXPECT_POINT(point_of(all, 2), point_of(alone, 0), 0);
  EXPECT_POINT(point_of(all, 3), (point){.y = -2e-3}, 0);
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 2), "at_turn"), 5);
  EXPECT_EQUAL(*integers_in(record_of(job, 1, 2), "count"), 9);
}

DEVICE_TEST(an_unphysical_kick_loses_the_particle_as_it_came) {
  sxl_particles *beam = BEAM(PROTONS, {.zeta = 1e-3}, {.zeta = -1e-3});
  set_real(beam, "weight", 0, 1e14);
  set_real(beam, "mass_ratio", 0, 1e30);
  sxl_job *job = job_for(line_of("Marker;" USUAL_GRID), beam);
  OK(sxl_job_track(job, 2));
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 2, 0);
  EXPECT_FATE(beam, 1, SXL_STATE_UNPHYSICAL, 0, 1);
  EXPECT_POINT(point_of(beam, 1), (point){.zeta = -1e-3}, 0);
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "count"), 1);
}

HOST_TEST(frozen_longitudinal_motion_keeps_delta) {
  sxl_particles *beam = cloud_of(5, NULL);
  sxl_job *job = job_on(reference_backend(), line_of(USUAL_GRID), beam);
  OK(sxl_job_set_option(job, "freeze_longitudinal", 1));
  OK(sxl_job_track(job, 1));
  point expected = point_of(track_for_reference(line_of(USUAL_GRID), cloud_of(5, NULL), 1), 0);
  ck_assert(expected.delta != 0);
  expected.delta = 0;
  EXPECT_POINT(point_of(beam, 0), expected, 0);
}

HOST_TEST(particles_must_agree_on_the_reference_momentum) {
  sxl_particles *beam = cloud_of(5, NULL);
  set_real(beam, "p0c", 3, 2e9);
  EXPECT_ERROR(sxl_job_track(job_on(reference_backend(), line_of(USUAL_GRID), beam), 1),
               SXL_ERROR_ARGUMENT, "'sc'", "p0c", "2000000000");
}

HOST_TEST(the_optics_pass_a_collective_element_by) {
  sxl_elements *line = line_of("LineSegmentMap length=1 qx=0.31 qy=0.32;" USUAL_GRID);
  change(line, "sc length=1e12");
  sxl_optics *optics = NULL;
  sxl_table *twiss = NULL;
  OK(sxl_elements_set_reference(line, 1e9, 1e9, 1));
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_compute(optics, &twiss));
  sxl_optics_release(optics);
  EXPECT_NEAR(*reals_in(KEEP(twiss), "qx"), 0.31, 1e-12);
  EXPECT_NEAR(*reals_in(twiss, "length"), 1, 0);
}
