/* Our work and the user's must never overlap on a field that is viewed. */
#include "cuda/loader.h"

struct scene {
  sxl_controller *controller;
  sxl_particles *beam;
  sxl_job *job;
  double *x; /* The mock's memory is the host's. */
};

static struct scene viewed(sxl_elements *line, int32_t access) {
  reset_cuda();
  struct scene scene = {.controller = controller_for("cuda"), .beam = BEAM(PROTONS, {.x = 0.25})};
  scene.job = job_on(&(struct backend){.controller = scene.controller}, line, scene.beam);
  void *memory = NULL;
  int64_t offset = -1;
  OK(sxl_particles_view_device(scene.beam, scene.controller, "x", access, &memory, &offset));
  scene.x = memory;
  EXPECT_EQUAL(offset, 0);
  EXPECT_NEAR(*scene.x, 0.25, 0);
  EXPECT_EQUAL(cuda_mock.has_our_work, false);
  return scene;
}

static void expect_order(void) {
  EXPECT_EQUAL(cuda_mock.has_users_work, false);
  EXPECT_EQUAL(cuda_mock.has_our_work, false);
  EXPECT_EQUAL(cuda_mock.races, 0);
}

HOST_TEST(tracking_waits_for_readers_and_writers) {
  for (int32_t access = SXL_DEVICE_READ; access <= SXL_DEVICE_WRITE; ++access) {
    const struct scene scene = viewed(line_of("Drift length=1 model=expanded"), access);
    for (int turn = 0; turn < 3; ++turn) {
      cuda_mock.has_users_work = true;
      OK(turn == 2 ? sxl_particles_end_view(scene.beam, "x", access) : SXL_OK);
      OK(sxl_job_track(scene.job, 1));
      expect_order();
    }
    const int waits = cuda_mock.context_waits;
    OK(sxl_job_track(scene.job, 1));
    EXPECT_EQUAL(cuda_mock.context_waits, waits);
    release_kept();
  }
}

HOST_TEST(the_host_and_a_release_wait_for_a_writer) {
  const struct scene scene = viewed(line_of("Drift length=1 model=expanded"), SXL_DEVICE_WRITE);
  *scene.x = 0.5;
  cuda_mock.has_users_work = true;
  EXPECT_NEAR(real_of(scene.beam, "x", 0), 0.5, 0);
  expect_order();
  cuda_mock.has_users_work = true;
  OK(sxl_particles_end_view(scene.beam, "x", SXL_DEVICE_WRITE));
  release_kept();
  expect_order();
  EXPECT_EQUAL(cuda_mock.live_objects, 0);
}

static int32_t queue_work(void *calls, sxl_particles *beam, int64_t turn) {
  (void)beam, (void)turn;
  expect_order();
  cuda_mock.has_users_work = true;
  ++*(int *)calls;
  return 0;
}

HOST_TEST(a_callback_may_queue_work) {
  sxl_elements *line =
      line_of("Drift length=1 model=expanded; Callback c; Drift length=1 model=expanded");
  int calls = 0;
  OK(sxl_elements_set_callback(line, "c", queue_work, &calls));
  const struct scene scene = viewed(line, SXL_DEVICE_WRITE);
  OK(sxl_job_track(scene.job, 3));
  EXPECT_EQUAL(calls, 3);
  expect_order();
  OK(sxl_particles_end_view(scene.beam, "x", SXL_DEVICE_WRITE));
}
