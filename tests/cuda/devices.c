/* Listing and selecting CUDA devices, and what each missing or failing part gives. */
#include "cuda/loader.h"
#include "mock/mock.h"

static sxl_table *all_devices(void) {
  sxl_table *devices = NULL;
  OK(sxl_devices_list(&devices));
  return KEEP(devices);
}

static const char *selected_by(const char *selection) {
  sxl_table *devices = NULL;
  OK(sxl_controller_describe(controller_for(selection), &devices));
  return text_in(KEEP(devices), "id", 0);
}

static int32_t try_to_select(const char *selection) {
  sxl_controller *controller = NULL;
  const int32_t status = sxl_controller_create(selection, &controller);
  sxl_controller_release(controller);
  return status;
}

static void select_without_a_driver(void *unused) {
  (void)unused;
  loader.lacks_driver = true;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_NOT_FOUND, "cpu:portable", "No CUDA driver");
  EXPECT_EQUAL(row_of(all_devices(), "id", "cuda:0"), -1);
}

static void select_without_opencl(void *unused) {
  (void)unused;
  loader.lacks_opencl = true;
  EXPECT_CONTAINS(selected_by("gpu"), "cuda:0");
}

/* This is the program's first test, since the children must find the drivers unopened. */
HOST_TEST(either_driver_may_be_absent) {
  reset_cuda();
  run_in_child(select_without_a_driver, NULL);
  run_in_child(select_without_opencl, NULL);
}

HOST_TEST(devices_are_listed_and_selected) {
  reset_cuda();
  const sxl_table *devices = all_devices();
  const int64_t row = row_of(devices, "id", "cuda:1");
  EXPECT_EQUAL(row, extent_of(devices, "id", 0) - 1);
  ck_assert_str_eq(text_in(devices, "kind", row), "gpu");
  ck_assert_str_eq(text_in(devices, "name", row), "Mock Z9");
  ck_assert_str_eq(text_in(devices, "version", row),
                   "CUDA 13.0, compute capability 9.0, NVRTC 13.0");
  ck_assert_str_eq(text_in(devices, "problem", row), "");
  EXPECT_EQUAL(integers_in(devices, "compute_units")[row], 132);
  EXPECT_EQUAL(integers_in(devices, "memory")[row], 1 << 30);
  EXPECT_EQUAL(cuda_mock.live_objects, 0);

  ck_assert_str_eq(selected_by("cuda"), "cuda:0");
  ck_assert_str_eq(selected_by("cuda:1"), "cuda:1");
  ck_assert_str_eq(selected_by("cuda:z9"), "cuda:1");
  EXPECT_ERROR(try_to_select("cuda:9"), SXL_ERROR_NOT_FOUND, "cuda:1 (Mock Z9)");
  EXPECT_ERROR(try_to_select("cuda,cuda:0"), SXL_ERROR_ARGUMENT, "twice");
}

/* Of the mock of OpenCL, only the third platform has a usable GPU. */
HOST_TEST(opencl_comes_first_and_leaves_cuda_unstarted) {
  reset_cuda();
  mock = (struct mock){.platforms = 3};
  ck_assert_str_eq(selected_by("gpu"), "opencl:2.0");
  ck_assert_str_eq(selected_by("opencl"), "opencl:2.0");
  (void)selected_by("cpu");
  EXPECT_EQUAL(cuda_mock.calls, 0);
  mock.platforms = 1;
  ck_assert_str_eq(selected_by("gpu"), "cuda:0");
}

HOST_TEST(each_unusable_device_has_its_reason) {
  reset_cuda();
  cuda_mock.devices = 0;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_NOT_FOUND, "sees no GPU");
  reset_cuda();
  cuda_mock.driver_version = 11040;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_UNSUPPORTED, "CUDA 11.4", "too old", "525");
  EXPECT_EQUAL(cuda_mock.starts, 0);
  cuda_mock.driver_version = 12020;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_UNSUPPORTED, "too old for the NVRTC",
               "sixlane[cuda]");
  cuda_mock.nvrtc_major = 12;
  cuda_mock.nvrtc_minor = 9;
  OK(try_to_select("cuda"));
  loader.lacks_nvrtc = true;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_UNSUPPORTED, "Mock G100", "NVRTC", "not found",
               "sixlane[cuda]");
  reset_cuda();
  cuda_mock.capability = 70;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_UNSUPPORTED, "does not compile for it");
  reset_cuda();
  cuda_mock.compute_mode = CU_MODE_PROHIBITED;
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_UNSUPPORTED, "compute mode");
}

HOST_TEST(a_gpu_that_nvrtc_does_not_know_gets_ptx) {
  reset_cuda();
  OK(sxl_job_track(job_with(controller_for("cuda"), line_of("Drift length=1")), 1));
  ck_assert_str_eq(cuda_mock.architecture, "sm_90");
  cuda_mock.capability = 86;
  OK(sxl_job_track(job_with(controller_for("cuda"), line_of("Drift length=1")), 1));
  ck_assert_str_eq(cuda_mock.architecture, "compute_80");
}

HOST_TEST(a_full_device_is_named_and_the_job_goes_on_later) {
  reset_cuda();
  sxl_job *job = job_with(controller_for("cuda"), line_of("Drift length=1"));
  cuda_mock.memory = 100;
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_MEMORY, "cuda:0 (Mock G100) is out of memory",
               "40 more bytes", "20 of its 100 are free");
  cuda_mock.memory = usual_cuda_mock.memory;
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(cuda_mock.launches, 1);
}

HOST_TEST(what_cuda_cannot_do_is_refused) {
  reset_cuda();
  sxl_controller *controller = controller_for("cuda");
  sxl_program *program = NULL;
  EXPECT_ERROR(sxl_program_create(controller, "", NULL, &program), SXL_ERROR_UNSUPPORTED, "OpenCL",
               "cuda:0");
  EXPECT_ERROR(sxl_job_track(job_with(controller, line_of("UserElement u source=nonsense")), 1),
               SXL_ERROR_DEVICE, "NVRTC_ERROR_COMPILATION", MOCK_LOG);
}

static void use_after_fork(void *job) {
  const int calls = cuda_mock.calls;
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(try_to_select("cuda"), SXL_ERROR_DEVICE, "spawn");
  OK(try_to_select("cpu"));
  release_kept();
  EXPECT_EQUAL(cuda_mock.calls, calls);
}

HOST_TEST(a_forked_child_never_calls_the_driver) {
  reset_cuda();
  sxl_job *job = job_with(controller_for("cuda"), line_of("Drift length=1"));
  OK(sxl_job_track(job, 1));
  run_in_child(use_after_fork, job);
}

static int32_t work(sxl_controller *controller, sxl_particles *beam, int *last_call) {
  sxl_job *job = NULL;
  void *memory = NULL;
  int64_t offset = 0;
  SXL_TRY(sxl_job_create(controller, line_of("Drift length=1; Monitor moments=1"), beam, &job));
  KEEP(job);
  SXL_TRY(sxl_particles_view_device(beam, controller, "x", SXL_DEVICE_WRITE, &memory, &offset));
  const int32_t status = sxl_job_track(job, 1);
  OK(sxl_particles_end_view(beam, "x", SXL_DEVICE_WRITE));
  SXL_TRY(status);
  SXL_TRY(sxl_particles_collect(beam, NULL));
  *last_call = cuda_mock.calls;
  return SXL_OK;
}

/* Only one GPU is listed, so that no failure concerns another. Releases are never failed. */
static int32_t work_with_a_fault(int call, int code, int *last_call) {
  reset_cuda();
  cuda_mock.devices = 1;
  cuda_mock.failing_call = call;
  cuda_mock.failing_code = code;
  sxl_controller *controller = NULL;
  SXL_TRY(sxl_controller_create("cuda", &controller));
  return work(KEEP(controller), beam_of(PROTONS, 5, NULL), last_call);
}

HOST_TEST(each_call_may_fail) {
  enum { UNKNOWN_ERROR = 999 };
  int calls = 0;
  OK(work_with_a_fault(0, 0, &calls));
  release_kept();
  ck_assert_int_gt(calls, 100);
  for (int i = 0; i < 2 * calls; ++i) {
    const int code = i < calls ? UNKNOWN_ERROR : CU_OUT_OF_MEMORY;
    int unused = 0;
    context("call %d, error %d", 1 + i % calls, code);
    const int32_t status = work_with_a_fault(1 + i % calls, code, &unused);
    const char *name = cuda_mock.failed_name;
    ck_assert_ptr_nonnull(name);
    if (code == CU_OUT_OF_MEMORY && name[0] == 'c') {
      EXPECT_ERROR(status, SXL_ERROR_MEMORY, "out of memory");
    } else {
      EXPECT_ERROR(status, SXL_ERROR_DEVICE, text_of("%.*s", (int)strcspn(name, "_"), name));
    }
    release_kept();
    EXPECT_EQUAL(cuda_mock.live_objects, 0);
    EXPECT_EQUAL(cuda_mock.entered_contexts, 0);
  }
}
