/* Particle memory that the user shares, and the profile that shows what it costs. */
#include "support/support.h"

enum { FIELDS = 17, STATE = 11, COUNT = 3 };

static sxl_particles *movers(void) {
  return BEAM(PROTONS, {.px = 0.125}, {.px = 0.25}, {.px = -0.125});
}

static bool has_own_memory(void) {
  sxl_table *device = NULL;
  OK(sxl_controller_describe(backend->controller, &device));
  return strcmp(text_in(KEEP(device), "kind", 0), "cpu") != 0 ||
         strstr(backend->name, "emulate_gpu") != NULL;
}

static int64_t profiled(sxl_job *job, const char *column) {
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  return *integers_in(KEEP(profile), column);
}

DEVICE_TEST(a_mapping_gives_every_field_and_holds_tracking_back) {
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), movers());
  OK(sxl_job_track(job, 2));
  sxl_particles *beam = NULL;
  OK(sxl_job_get_particles(job, 0, &beam));
  void *addresses[FIELDS + 1] = {NULL};
  OK(sxl_particles_map(KEEP(beam), SXL_WRITE, FIELDS + 1, addresses));
  for (int field = 0; field < FIELDS; ++field) {
    ck_assert(addresses[field] != NULL && (uintptr_t)addresses[field] % 4096 == 0);
  }
  ck_assert_ptr_null(addresses[FIELDS]);
  double *x = addresses[0];
  EXPECT_NEAR(x[1], 0.5, 0);
  x[1] = -0.5;
  ((int64_t *)addresses[STATE])[2] = 0;
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_BUSY, "unmap");
  EXPECT_ERROR(sxl_particles_map(beam, SXL_READ, 1, addresses), SXL_ERROR_BUSY, "already");
  OK(sxl_particles_unmap(beam));
  EXPECT_ERROR(sxl_particles_unmap(beam), SXL_ERROR_ARGUMENT, "not mapped");
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(real_of(beam, "x", 1), -0.25, 0);
  EXPECT_FATE(beam, 2, 0, 2, 0);
}

DEVICE_TEST(a_wrapped_array_is_the_field) {
  void *array = NULL;
  OK(sxl_array_allocate(COUNT * sizeof(double), &array));
  double *x = memcpy(array, (const double[]){0.5, 0, 0}, COUNT * sizeof(double));
  sxl_particles *beam = movers();
  OK(sxl_particles_wrap(beam, "x", x));
  EXPECT_ERROR(sxl_particles_wrap(beam, "y", x + 1), SXL_ERROR_ARGUMENT, "overlaps", "'x'");
  EXPECT_ERROR(sxl_particles_end_view(beam, "x", SXL_WRITE), SXL_ERROR_ARGUMENT, "no such view");
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), beam);
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(x[0], 0.625, 0);
  x[0] = 0;
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(x[0], 0.125, 0);
  OK(sxl_particles_wrap(beam, "x", scratch(COUNT, sizeof(double))));
  sxl_array_free(array);
}

DEVICE_TEST(explicit_copies_move_only_what_is_asked_for) {
  sxl_particles *beam = movers();
  sxl_job *job = job_for(line_of("Drift length=1 model=expanded"), beam);
  double *x = NULL;
  OK(sxl_particles_view_reals(beam, "x", SXL_WRITE, &x));
  OK(sxl_job_track(job, 1));
  OK(sxl_particles_set_option(beam, "explicit_copies", 1));
  x[0] = -0.5;
  OK(sxl_particles_push(beam, NULL));
  OK(sxl_job_clear_profile(job));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(profiled(job, "particle_bytes_to_device") + profiled(job, "particle_bytes_to_host"),
               0);
  OK(sxl_particles_collect(beam, "x"));
  EXPECT_NEAR(x[0], -0.25, 0);
  EXPECT_EQUAL(profiled(job, "particle_bytes_to_host"), has_own_memory() ? COUNT * 8 : 0);
  EXPECT_EQUAL(profiled(job, "launches"), 2);
  OK(sxl_particles_end_view(beam, "x", SXL_WRITE));
}

DEVICE_TEST(a_device_view_keeps_to_the_rules) {
  sxl_particles *beam = movers();
  void *memory = NULL;
  int64_t offset = -1;
  if (!backend->builds_kernels) {
    EXPECT_ERROR(sxl_particles_view_device(beam, backend->controller, "x", SXL_DEVICE_READ, &memory,
                                           &offset),
                 SXL_ERROR_UNSUPPORTED, "OpenCL");
    return;
  }
  sxl_elements *line = line_of("Drift length=1 model=expanded");
  double *x = NULL;
  OK(sxl_particles_view_device(beam, backend->controller, "x", SXL_DEVICE_WRITE, &memory, &offset));
  ck_assert(memory != NULL && offset == 0);
  EXPECT_ERROR(sxl_particles_view_reals(beam, "x", SXL_WRITE, &x), SXL_ERROR_BUSY, "'x'", "device");
  EXPECT_ERROR(sxl_job_track(job_on(reference_backend(), line, beam), 1), SXL_ERROR_BUSY, "'x'",
               "another");
  EXPECT_NEAR(real_of(track(line, beam, 2), "x", 1), 0.5, 0);
  OK(sxl_particles_end_view(beam, "x", SXL_DEVICE_WRITE));
  EXPECT_NEAR(real_of(track_for_reference(line, beam, 1), "x", 1), 0.75, 0);
}

DEVICE_TEST(a_controller_adopts_anothers_queue) {
  if (!backend->is_opencl) {
    return;
  }
  void *ours[3];
  void *theirs[3];
  sxl_controller *adopter = NULL;
  OK(sxl_controller_get_opencl(backend->controller, &ours[0], &ours[1], &ours[2]));
  EXPECT_ERROR(sxl_controller_adopt_opencl(ours[1], ours[2], &adopter), SXL_ERROR_ARGUMENT,
               "another context");
  OK(sxl_controller_adopt_opencl(ours[0], ours[2], &adopter));
  OK(sxl_controller_get_opencl(KEEP(adopter), &theirs[0], &theirs[1], &theirs[2]));
  ck_assert_mem_eq(ours, theirs, sizeof ours);
}

DEVICE_TEST(the_profile_counts_the_streams_instructions) {
  sxl_elements *line = line_of(
      "Drift length=0.1 model=expanded; Multipole knl=0,0.1; Drift length=0.1 model=expanded");
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  sxl_table *summary = NULL;
  OK(sxl_elements_summarize(line, &summary));
  sxl_job *job = job_for(line, movers());
  OK(sxl_job_clear_profile(job));
  OK(sxl_job_track(job, 7));
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  /* Two drifts of 5, a kick of 3, and the end of the step. */
  EXPECT_EQUAL(*integers_in(KEEP(summary), "instructions"), 13 + 16);
  EXPECT_NEAR(*reals_in(KEEP(profile), "instructions"), 7 * COUNT * (13 + 16), 0);
  ck_assert(*reals_in(profile, "run_seconds") > 0);
}
