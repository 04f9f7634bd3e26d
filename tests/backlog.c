/* A GPU queues many launches and kicks before it waits. No result may show that. */
#include "support/grids.h"

#define KICK "SpaceChargeBiGaussian %s length=2 update_on_track=1 sigma_z=5e-3;"
#define CELL "Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3; Drift length=2;"

static void expect_same_records(sxl_job *job, sxl_job *reference, const int *places, int count) {
  for (int i = 0; i < count; ++i) {
    context("the record of element %d", places[i]);
    EXPECT_SAME_TABLE(record_of(job, 0, places[i]), record_of(reference, 0, places[i]));
  }
}

/* The turns outlast several backlogs. Particles are lost all along, in segments and at barriers. */
DEVICE_TEST(queued_turns_give_the_bits_of_single_ones) {
  enum { COUNT = 700, TURNS = 150 };
  static const int places[] = {5, 6, 7};
  sxl_elements *line = line_of(CELL "LimitRect max_x=2.5e-3;" KICK "HaloCut y_limit=2.4;"
                                    "Monitor moments=1 samples=%d; Multipole m; Drive targets=m "
                                    "attribute=knl[0] values=0,1e-4 turns=0,%d",
                               "sc", TURNS, TURNS);
  sxl_particles *beam = cloud_of(COUNT, NULL);
  sxl_particles *expected = cloud_of(COUNT, NULL);
  sxl_job *job = job_for(line, beam);
  sxl_job *reference = job_on(reference_backend(), line, expected);
  set_backend_option("launch_seconds", 100);
  set_backend_option("particles_per_thread", 1);
  OK(sxl_job_track(job, TURNS));
  for (int turn = 0; turn < TURNS; ++turn) {
    OK(sxl_job_track(reference, 1));
  }
  EXPECT_SAME_BEAM(beam, expected);
  expect_same_records(job, reference, places, COUNT_OF(places));
  int late_losses[2] = {0};
  for (int i = 0; i < COUNT; ++i) {
    if (integer_of(beam, "state", i) <= 0 && integer_of(beam, "at_turn", i) > 2) {
      ++late_losses[integer_of(beam, "at_element", i) == 6];
    }
  }
  ck_assert(late_losses[0] > 0 && late_losses[1] > 0);
}

/* The aperture takes the particles one by one, until the last has no size. */
DEVICE_TEST(a_fault_stops_the_queued_turns_at_its_element) {
  static const int places[] = {2, 3, 5};
  sxl_elements *line =
      line_of("Drift length=1; LimitRect max_x=1e-2; Monitor moments=1 samples=99;" KICK
              "Drift length=1;" KICK,
              "first", "second");
  sxl_particles *beams[2];
  sxl_job *jobs[2];
  for (int i = 0; i < 2; ++i) {
    beams[i] = BEAM(PROTONS, {.y = 1e-3}, {.px = 1e-3, .y = 2e-3}, {.px = 1e-4});
    jobs[i] = job_on(i == 0 ? backend : reference_backend(), line, beams[i]);
    EXPECT_ERROR(sxl_job_track(jobs[i], 99), SXL_ERROR_ARGUMENT, "tracked on: element 'first'",
                 "sigma_x is 0");
    EXPECT_FATE(beams[i], 0, SXL_STATE_ALIVE, 50, 3);
    EXPECT_FATE(beams[i], 1, SXL_STATE_APERTURE, 5, 1);
    EXPECT_FATE(beams[i], 2, SXL_STATE_APERTURE, 50, 1);
    EXPECT_EQUAL(*integers_in(record_of(jobs[i], 0, 3), "kicks"), 50);
  }
  EXPECT_SAME_BEAM(beams[0], beams[1]);
  expect_same_records(jobs[0], jobs[1], places, COUNT_OF(places));
  change(line, "first update_on_track=0; second update_on_track=0");
  OK(sxl_job_track_until(jobs[0], 60));
  EXPECT_FATE(beams[0], 0, SXL_STATE_ALIVE, 60, 0);
}
