#include "support/support.h"

static double *view(sxl_particles *beam, const char *field, int32_t access) {
  double *values = NULL;
  OK(sxl_particles_view_reals(beam, field, access, &values));
  return values;
}

DEVICE_TEST(what_is_written_between_calls_is_tracked) {
  sxl_particles *beam = BEAM(PROTONS, {.px = 0.125}, {.px = 0.125});
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), beam);
  OK(sxl_job_track(job, 1));
  set_real(beam, "x", 0, -0.5);
  set_real(beam, "delta", 1, 1.0);
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(real_of(beam, "x", 0), -0.375, 0);
  EXPECT_NEAR(real_of(beam, "x", 1), 0.1875, 0);
}

DEVICE_TEST(a_living_writable_view_is_taken_up_and_kept_current) {
  sxl_particles *beam = BEAM(PROTONS, {.px = 0.125}, {.px = 0.125});
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), beam);
  double *x = view(beam, "x", SXL_WRITE);
  int64_t *state = NULL;
  OK(sxl_particles_view_integers(beam, "state", SXL_WRITE, &state));
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(x[0], 0.125, 0);
  x[0] = 0.5;
  state[1] = -9;
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(x[0], 0.625, 0);
  EXPECT_NEAR(x[1], 0.125, 0);
  state[1] = SXL_STATE_ALIVE;
  OK(sxl_job_track(job, 4));
  EXPECT_EQUAL(state[0], SXL_STATE_GLOBAL_LIMIT);
  x[1] += 0.125;
  OK(sxl_particles_end_view(beam, "x", SXL_WRITE));
  OK(sxl_particles_end_view(beam, "state", SXL_WRITE));
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(real_of(beam, "x", 1), 0.875, 0);
}

DEVICE_TEST(a_stale_view_does_not_overwrite_results) {
  sxl_particles *beam = BEAM(PROTONS, {.px = 0.125});
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), beam);
  const double *x = view(beam, "x", SXL_READ);
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(job, 1));
  OK(sxl_particles_end_view(beam, "x", SXL_READ));
  ck_assert_ptr_eq(view(beam, "x", SXL_WRITE), x);
  EXPECT_NEAR(*x, 0.25, 0);
  OK(sxl_particles_end_view(beam, "x", SXL_WRITE));
}

DEVICE_TEST(copies_files_and_derived_fields_see_the_devices_results) {
  sxl_elements *line = line_of("Cavity voltage=1e6 lag=90");
  double energy = 0.0;
  OK(sxl_particles_derive(track(line, beam_of(PROTONS, 1, NULL), 2), "energy", 1, &energy));
  EXPECT_NEAR(energy, hypotl(PROTONS->p0c, PROTONS->mass0) + 2e6, 1e-6);

  sxl_particles *expected = track_for_reference(line, beam_of(PROTONS, 1, NULL), 2);
  EXPECT_SAME_BEAM(copy_of_beam(track(line, beam_of(PROTONS, 1, NULL), 2)), expected);
  sxl_particles *loaded = NULL;
  OK(sxl_particles_save(track(line, beam_of(PROTONS, 1, NULL), 2), path_for("beam.csv")));
  OK(sxl_particles_load(path_for("beam.csv"), 1, PROTONS->mass0, 1, &loaded));
  EXPECT_SAME_BEAM(KEEP(loaded), expected);
}

HOST_TEST(a_view_keeps_its_set_alive) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_create(3, 1e9, 1e9, 1, &beam));
  const double *weight = view(beam, "weight", SXL_READ);
  sxl_particles_release(beam);
  EXPECT_NEAR(weight[2], 1, 0);
  EXPECT_EQUAL(particles_in(beam), 3);
  OK(sxl_particles_end_view(beam, "weight", SXL_READ));
}

HOST_TEST(a_wrong_view_is_refused) {
  sxl_particles *beam = beam_of(PROTONS, 1, NULL);
  double *reals = NULL;
  int64_t *integers = NULL;
  EXPECT_ERROR(sxl_particles_view_reals(beam, "ptau", SXL_READ, &reals), SXL_ERROR_NOT_FOUND,
               "'ptau'", "delta");
  EXPECT_ERROR(sxl_particles_view_reals(beam, "state", SXL_READ, &reals), SXL_ERROR_ARGUMENT,
               "'state' holds integers");
  EXPECT_ERROR(sxl_particles_view_integers(beam, "x", SXL_READ, &integers), SXL_ERROR_ARGUMENT,
               "'x' holds reals");
  EXPECT_ERROR(sxl_particles_view_reals(beam, "x", 0, &reals), SXL_ERROR_ARGUMENT, "access is 0");
  EXPECT_ERROR(sxl_particles_end_view(beam, "x", SXL_READ), SXL_ERROR_ARGUMENT, "no such view");
  ck_assert(reals == NULL && integers == NULL);
}
