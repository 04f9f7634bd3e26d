/* Users' arrays on a device as the fields of a set. */
#include "cuda/loader.h"

enum { COUNT = 5, BYTES = COUNT * sizeof(double) };

static sxl_job *job_at(const char *device, sxl_particles *beam) {
  return job_on(&(struct backend){.controller = controller_for(device)}, line_of("Drift length=1"),
                beam);
}

static int64_t bytes_moved(sxl_job *job) {
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  return *integers_in(KEEP(profile), "particle_bytes_to_device") +
         *integers_in(profile, "particle_bytes_to_host");
}

HOST_TEST(any_controller_of_the_device_tracks_the_array_itself) {
  reset_cuda();
  double *x = cuda_mock_allocate(1, BYTES);
  x[4] = 0.25;
  sxl_particles *beam = beam_of(PROTONS, COUNT, NULL);
  OK(sxl_particles_wrap_device(beam, "x", x));
  EXPECT_EQUAL(cuda_mock.bytes_to_device + cuda_mock.bytes_to_host, 0);
  sxl_job *jobs[] = {job_at("cuda:1", beam), job_at("cuda:1", beam)};
  OK(sxl_job_track(jobs[0], 1));
  EXPECT_EQUAL(bytes_moved(jobs[0]), 13 * (int64_t)BYTES);
  for (int call = 0; call < 4; ++call) {
    cuda_mock.has_users_work = true;
    OK(sxl_job_track(jobs[call / 2], 1));
    ck_assert(cuda_mock.first_argument == x);
    ck_assert(!cuda_mock.has_users_work && !cuda_mock.has_our_work);
    /* Another job reads the three fields that say where the particles are. */
    EXPECT_EQUAL(bytes_moved(jobs[0]), (call < 2 ? 13 : 16) * (int64_t)BYTES);
  }
  x[4] = 0.5;
  cuda_mock.has_users_work = true;
  EXPECT_NEAR(real_of(beam, "x", 4), 0.5, 0);
  EXPECT_EQUAL(cuda_mock.races, 0);
  release_kept();
  EXPECT_EQUAL(cuda_mock.live_objects, 0);
  cuda_mock_free(x); /* It aborts if the library has freed the array. */
}

HOST_TEST(a_wrapped_array_binds_the_set_until_another_takes_its_place) {
  reset_cuda();
  double *on_device = cuda_mock_allocate(0, BYTES);
  double on_host[COUNT] = {0.5};
  on_device[0] = 0.25;
  sxl_particles *beam = beam_of(PROTONS, COUNT, NULL);
  OK(sxl_particles_wrap(beam, "x", on_host));
  OK(sxl_particles_wrap_device(beam, "x", on_device));
  OK(sxl_particles_wrap_device(beam, "x", on_device));
  EXPECT_NEAR(real_of(beam, "x", 0), 0.25, 0);
  EXPECT_NEAR(on_host[0], 0.5, 0);
  static const char *const others[] = {"cpu", "cuda:1", "cuda:0,cpu"};
  for (int i = 0; i < COUNT_OF(others); ++i) {
    EXPECT_ERROR(sxl_job_track(job_at(others[i], beam), 1), SXL_ERROR_BUSY, "'x'", "on cuda:0");
  }
  double *view = NULL;
  EXPECT_ERROR(sxl_particles_view_reals(beam, "x", SXL_WRITE, &view), SXL_ERROR_BUSY, "wrapped");
  EXPECT_ERROR(sxl_particles_end_view(beam, "x", SXL_DEVICE_WRITE), SXL_ERROR_ARGUMENT, "no such");
  OK(sxl_particles_view_reals(beam, "x", SXL_READ, &view));
  EXPECT_ERROR(sxl_particles_wrap(beam, "x", on_host), SXL_ERROR_BUSY, "viewed");
  OK(sxl_particles_end_view(beam, "x", SXL_READ));
  OK(sxl_particles_wrap(beam, "x", on_host));
  cuda_mock_free(on_device);
  OK(sxl_job_track(job_at("cuda:1", beam), 1));
  EXPECT_NEAR(real_of(beam, "x", 0), 0.5, 0);
  release_kept();
}

HOST_TEST(an_unfit_array_is_refused) {
  reset_cuda();
  double *x = cuda_mock_allocate(0, 3 * (size_t)BYTES);
  double *elsewhere = cuda_mock_allocate(1, BYTES);
  double *px = x + 2 * (size_t)COUNT;
  double on_host[COUNT];
  sxl_particles *beam = beam_of(PROTONS, COUNT, NULL);
  OK(sxl_particles_wrap_device(beam, "x", x));
  void *own = NULL;
  int64_t offset = 0;
  OK(sxl_particles_view_device(beam, controller_for("cuda:0"), "y", SXL_DEVICE_READ, &own,
                               &offset));
  const struct {
    void *address;
    const char *words;
  } cases[] = {{NULL, "NULL"},
               {on_host, "not in the memory of a CUDA device"},
               {elsewhere, "on cuda:1, but that for 'x' is on cuda:0"},
               {px + 1, "room for 4 values, but the set has 5"},
               {(char *)px - 4, "not aligned"},
               {x + COUNT - 1, "overlaps the field 'x'"},
               {own, "overlaps the field 'y'"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    EXPECT_ERROR(sxl_particles_wrap_device(beam, "px", cases[i].address), SXL_ERROR_ARGUMENT,
                 cases[i].words);
  }
  EXPECT_ERROR(sxl_particles_wrap_device(beam, "y", px), SXL_ERROR_BUSY, "viewed");
  EXPECT_ERROR(sxl_particles_wrap_device(beam, NULL, px), SXL_ERROR_ARGUMENT, "field");
  EXPECT_ERROR(sxl_particles_wrap_device(NULL, "px", px), SXL_ERROR_ARGUMENT, "particles");
  EXPECT_ERROR(sxl_particles_wrap_device(beam, "chi", px), SXL_ERROR_NOT_FOUND, "chi");
  cuda_mock.has_other_context = true;
  EXPECT_ERROR(sxl_particles_wrap_device(beam, "px", px), SXL_ERROR_ARGUMENT, "primary context");
  cuda_mock.has_other_context = false;
  cuda_mock.devices = 0;
  EXPECT_ERROR(sxl_particles_wrap_device(beam, "px", px), SXL_ERROR_NOT_FOUND, "driver");
  OK(sxl_particles_end_view(beam, "y", SXL_DEVICE_READ));
  release_kept();
  cuda_mock_free(x);
  cuda_mock_free(elsewhere);
}

HOST_TEST(a_failed_call_of_the_driver_leaves_the_field_as_it_was) {
  double *x = cuda_mock_allocate(0, BYTES);
  int32_t status = SXL_ERROR_DEVICE;
  for (int call = 1; status != SXL_OK || cuda_mock.failed_name != NULL; ++call) {
    reset_cuda();
    sxl_particles *beam = BEAM(PROTONS, {.x = 0.25});
    cuda_mock.failing_call = call;
    cuda_mock.failing_code = 999;
    status = sxl_particles_wrap_device(beam, "x", x);
    cuda_mock.failing_call = 0;
    EXPECT_NEAR(real_of(beam, "x", 0), status == SXL_OK ? 0.0 : 0.25, 0);
    release_kept();
    EXPECT_EQUAL(cuda_mock.live_objects, 0);
  }
  cuda_mock_free(x);
}
