/* Changes to a line that a job is using. */
#include "support/support.h"

static const char *name_at(const sxl_elements *line, int64_t place) {
  const char *name = NULL;
  const char *type = NULL;
  OK(sxl_elements_identify(line, place, &name, &type));
  return name;
}

/* Tracks a turn, and compares it with a fresh job's. A range takes the single steps. */
static void expect_as_if_fresh(sxl_job *job, sxl_elements *line, sxl_particles *beam) {
  sxl_particles *expected = copy_of_beam(beam);
  sxl_job *fresh = job_on(reference_backend(), copy_of_line(line), expected);
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(fresh, 1));
  OK(sxl_job_trace(job, 0, places_in(line), 1));
  OK(sxl_job_trace(fresh, 0, places_in(line), 1));
  EXPECT_SAME_BEAM(beam, expected);
}

DEVICE_TEST(a_changed_job_gives_the_bits_of_a_fresh_one) {
  static const char *const changes[] = {
      "q knl=0,0.002",       /* The same op. */
      "q knl=0,0,0.002",     /* Another of the same size. */
      "q knl=0,0.002,0.1,3", /* A longer one. */
      "q knl=",              /* None. */
      "q knl=0,0.001 shift_x=1e-3",
      "d length=0.3", /* It reaches the cavity, through the circumference. */
      "d model=exact",
      "rf voltage=0",
      "rf voltage=2e3 lag=3",
      "twice ksl=0,1e-3",
      "jaw max_x=0.012"};
  sxl_elements *line = busy_ring();
  add(line, "Multipole q knl=0,0.001; Drift d length=0.1 model=expanded; Cavity rf voltage=1e3 "
            "harmonic=7;"
            "Multipole twice ksl=0,1e-4; LimitRect jaw");
  OK(sxl_elements_repeat(line, 1, "twice"));
  sxl_particles *beam = busy_beam(9, NULL);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  for (int i = 0; i < COUNT_OF(changes); ++i) {
    context("after %s", changes[i]);
    change(line, "%s", changes[i]);
    expect_as_if_fresh(job, line, beam);
  }
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 1 + 2 * COUNT_OF(changes), 0);

  context("after a change in the first segment");
  change(line, "%s knl=0,-0.301", name_at(line, 2));
  expect_as_if_fresh(job, line, beam);
  context("after changes of the layout");
  OK(sxl_elements_remove(line, 6, 7));
  OK(sxl_elements_insert(line, 3000, "XYShift", "shift"));
  change(line, "shift dx=1e-4");
  OK(sxl_elements_set_option(line, "exact_drifts", 1));
  expect_as_if_fresh(job, line, beam);
}

DEVICE_TEST(each_job_on_a_line_takes_up_a_change) {
  sxl_elements *line = line_of("Multipole kick knl=0.25");
  sxl_particles *beams[] = {beam_of(PROTONS, 1, NULL), beam_of(PROTONS, 1, NULL)};
  sxl_job *jobs[] = {job_for(line, beams[0]), job_for(line, beams[1])};
  OK(sxl_job_track(jobs[0], 1));
  change(line, "kick knl=0.125");
  OK(sxl_job_track(jobs[0], 1));
  OK(sxl_job_track(jobs[1], 1));
  EXPECT_NEAR(real_of(beams[0], "px", 0), -0.375, 0);
  EXPECT_NEAR(real_of(beams[1], "px", 0), -0.125, 0);
}

DEVICE_TEST(a_job_recovers_from_a_line_that_was_invalid_for_a_while) {
  sxl_elements *line = line_of("Multipole q knl=0,0.1; Monitor samples=2; Drift length=1;"
                               "Cavity rf voltage=1e3 frequency=1e6");
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  change(line, "q knl=0,0.2; rf harmonic=3");
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "'rf'", "frequency and harmonic");
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "'rf'");
  change(line, "rf frequency=0");
  expect_as_if_fresh(job, line, beam);
  EXPECT_NEAR(*reals_in(record_of(job, 0, 1), "x"), generic_point.x, 0);
}

DEVICE_TEST(a_particle_past_the_end_of_a_shortened_line_is_refused) {
  sxl_elements *line = line_of("Drift length=1; Drift length=1; Drift length=1");
  sxl_job *job = job_for(line, beam_of(PROTONS, 1, NULL));
  OK(sxl_job_track_range(job, 0, 2, 0));
  OK(sxl_elements_remove(line, 0, 2));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "at_element is 2", "1 elements");
}

DEVICE_TEST(markers_change_no_bit) {
  sxl_elements *line = busy_ring();
  sxl_particles *expected = track(line, busy_beam(1, NULL), 2);
  for (int64_t place = places_in(line); place >= 0; place -= 7) {
    OK(sxl_elements_insert(line, place, "Marker", NULL));
  }
  EXPECT_SAME_BEAM(track(line, busy_beam(1, NULL), 2), expected);
}
