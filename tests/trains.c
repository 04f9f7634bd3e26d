/* Trains of bunches from a source, and the injection of given particles. */
#include "support/support.h"

#define TRAIN "bunches=5 bunches_per_train=2 train_gap=3 bunch_spacing_zeta=7"

static sxl_particles *generate(const struct backend *which, sxl_source *source, int64_t count) {
  sxl_particles *beam = NULL;
  OK(sxl_source_generate(source, which->controller, 0, count, &beam));
  return KEEP(beam);
}

DEVICE_TEST(each_bunch_of_a_train_has_its_slot_and_the_whole_grid) {
  static const int slots[] = {0, 1, 5, 6, 10};
  sxl_source *source = source_of(PROTONS, "cartesian nemitt_x=1e-6 x_max=2 x_count=5 " TRAIN);
  sxl_particles *beam = generate(backend, source, 25);
  for (int id = 0; id < 25; ++id) {
    const int column = id / 5;
    EXPECT_NEAR(real_of(beam, "zeta", id), -7.0 * slots[id % 5], 0);
    EXPECT_NEAR(real_of(beam, "x", id), column * real_of(beam, "x", 5), 1e-18);
  }
  EXPECT_SAME_BEAM(beam, generate(reference_backend(), source, 25));
}

static sxl_particles *finished_of(sxl_job *job) {
  sxl_particles *finished = NULL;
  OK(sxl_job_finish(job, 4));
  OK(sxl_job_get_finished(job, 0, &finished));
  return KEEP(finished);
}

/* The slots are too few, so the checkpoint finds an injection that is partly used up. */
DEVICE_TEST(given_particles_are_injected_as_their_source_is) {
  sxl_elements *line = line_of("Drift length=1; Multipole knl=0,0.1; Drift length=2");
  sxl_source *source = source_of(PROTONS, "gaussian nemitt_x=1e-6 sigma_delta=1e-3 weight=3 "
                                          "at_element=1 " TRAIN);
  sxl_job *reference = job_on(reference_backend(), line, slots_of(PROTONS, 100));
  OK(sxl_job_inject(reference, 0, source, 0, 30, 1));
  OK(sxl_job_inject(reference, 0, source, 30, 40, 2));

  sxl_particles *given = generate(backend, source, 31);
  set_integer(given, "state", 30, SXL_STATE_APERTURE);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, slots_of(PROTONS, 13), &job));
  KEEP(job);
  OK(sxl_job_inject(job, 0, source, 30, 40, 2));
  OK(sxl_job_inject_particles(job, 0, given, 0, 1, 1));
  set_real(given, "x", 20, 1);
  EXPECT_ERROR(sxl_job_inject_particles(job, 0, given, 39, 0, 0), SXL_ERROR_ARGUMENT,
               "already injected");
  EXPECT_ERROR(sxl_job_inject_particles(job, 0, given, -1, 0, 0), SXL_ERROR_ARGUMENT,
               "ids from -1");
  OK(sxl_job_track(job, 2));
  OK(sxl_job_save(job, path_for("job"), NULL));
  sxl_job *resumed = NULL;
  OK(sxl_job_load(backend->controller, path_for("job"), &resumed, NULL));
  sxl_particles *expected = finished_of(reference);
  EXPECT_EQUAL(particles_in(expected), 40);
  EXPECT_SAME_BEAM(finished_of(KEEP(resumed)), expected);
  EXPECT_SAME_BEAM(finished_of(job), expected);
}
