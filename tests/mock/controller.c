/* The controller and the OpenCL back end, against a driver that does as it is told. */
#include "mock/mock.h"
#include "support/support.h"

#include <string.h>

static void reset_mock(void) {
  mock = (struct mock){.platforms = 3};
}

static sxl_controller *controller_for(const char *selection) {
  sxl_controller *controller = NULL;
  OK(sxl_controller_create(selection, &controller));
  return KEEP(controller);
}

static sxl_table *devices_of(const sxl_controller *controller) {
  sxl_table *devices = NULL;
  OK(controller != NULL ? sxl_controller_describe(controller, &devices)
                        : sxl_devices_list(&devices));
  return KEEP(devices);
}

static sxl_job *job_with(sxl_controller *controller, sxl_elements *line, sxl_particles *beam) {
  return job_on(&(struct backend){.controller = controller}, line, beam);
}

HOST_TEST(every_device_is_listed_and_described) {
  reset_mock();
  const sxl_table *devices = devices_of(NULL);
  const int64_t first = row_of(devices, "id", "opencl:0.0");
  EXPECT_EQUAL(row_of(devices, "id", "cpu:portable"), first - 1);
  EXPECT_EQUAL(extent_of(devices, "id", 0), first + 4);
  static const char *const columns[] = {"id", "kind", "name", "platform"};
  static const char *const rows[][4] = {
      {"opencl:0.0", "gpu", "Toy GPU", "Acme Vision"},
      {"opencl:0.1", "cpu", "Plain CPU", "Acme Vision"},
      {"opencl:2.0", "gpu", "Z100 GPU", "Zenith Compute"},
      {"opencl:2.1", "accelerator", "Busy Card", "Zenith Compute"}};
  for (int i = 0; i < 16; ++i) {
    ck_assert_str_eq(text_in(devices, columns[i % 4], first + i / 4), rows[i / 4][i % 4]);
  }
  EXPECT_CONTAINS(text_in(devices, "problem", first), "double precision");
  ck_assert_str_eq(text_in(devices, "problem", first + 2), "");
  EXPECT_CONTAINS(text_in(devices, "problem", first + 3), "not available");
  EXPECT_EQUAL(integers_in(devices, "compute_units")[first], 4);
  EXPECT_EQUAL(integers_in(devices, "memory")[first], 4L * MOCK_LARGEST_BUFFER);
}

HOST_TEST(strings_select_the_devices_that_they_should) {
  static const char *const cases[][2] = {
      {"opencl", "opencl:2.0"},       {"gpu", "opencl:2.0"},
      {"opencl:0.1", "opencl:0.1"},   {"opencl:ZENITH", "opencl:2.0"},
      {"opencl:acme", "opencl:0.1"},  {"opencl:100", "opencl:2.0"},
      {"opencl:n cpu", "opencl:0.1"}, {" cpu:portable ", "cpu:portable"}};
  reset_mock();
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    ck_assert_str_eq(text_in(devices_of(controller_for(cases[i][0])), "id", 0), cases[i][1]);
  }
  const sxl_table *all = devices_of(NULL);
  ck_assert_str_eq(text_in(devices_of(controller_for("cpu")), "id", 0),
                   text_in(all, "id", row_of(all, "problem", "")));
  ck_assert_str_eq(text_in(devices_of(controller_for("cpu, gpu")), "id", 1), "opencl:2.0");
  mock.platforms = 1;
  ck_assert_str_eq(text_in(devices_of(controller_for("opencl")), "id", 0), "opencl:0.1");
}

HOST_TEST(a_driver_that_fails_hides_no_other_device) {
  reset_mock();
  const int64_t rows = extent_of(devices_of(NULL), "id", 0);
  const int calls = mock.calls;
  for (int call = 1; call <= calls; ++call) {
    context("call %d", call);
    mock = (struct mock){.platforms = 3, .failing_call = call, .failing_code = CL_OUT_OF_RESOURCES};
    const sxl_table *devices = devices_of(NULL);
    const int64_t failed = row_of(devices, "kind", "unknown");
    EXPECT_CONTAINS(text_in(devices, "problem", failed), "cannot");
    EXPECT_CONTAINS(text_in(devices, "version", failed), mock.failed_name);
    ck_assert_str_eq(text_in(devices, "problem", row_of(devices, "id", "cpu:portable")), "");
    ck_assert(call == 1 || extent_of(devices, "id", 0) >= rows - 1);
  }
  mock = (struct mock){.platforms = 3, .failing_call = 2, .failing_code = CL_OUT_OF_RESOURCES};
  ck_assert_str_eq(text_in(devices_of(controller_for("gpu")), "id", 0), "opencl:2.0");
}

HOST_TEST(a_device_of_opencl_1_1_is_listed_and_passed_over) {
  mock = (struct mock){.platforms = 3, .gpu_version = "OpenCL 1.1 mock"};
  const sxl_table *devices = devices_of(NULL);
  EXPECT_CONTAINS(text_in(devices, "problem", row_of(devices, "id", "opencl:2.0")), "OpenCL 1.2");
  ck_assert_str_eq(text_in(devices_of(controller_for("opencl")), "id", 0), "opencl:0.1");
  mock = (struct mock){.platforms = 3, .platform_version = "OpenCL 1.1 mock"};
  sxl_controller *controller = NULL;
  EXPECT_ERROR(sxl_controller_create("opencl:0.1", &controller), SXL_ERROR_UNSUPPORTED, "1.2");
}

HOST_TEST(there_is_no_silent_fallback) {
  static const char *const missing[] = {"", "fpga", "opencl:", "opencl:1.0", "opencl:amd", "cpu,"};
  reset_mock();
  sxl_controller *controller = NULL;
  for (int i = 0; i < COUNT_OF(missing); ++i) {
    EXPECT_ERROR(sxl_controller_create(missing[i], &controller), SXL_ERROR_NOT_FOUND,
                 "cpu:portable", "opencl:2.0 (Z100 GPU)");
  }
  EXPECT_ERROR(sxl_controller_create("cpu:mmx", &controller), SXL_ERROR_NOT_FOUND, "'cpu:mmx'");
  EXPECT_ERROR(sxl_controller_create("gpu,opencl:2.0", &controller), SXL_ERROR_ARGUMENT, "twice");
  EXPECT_ERROR(sxl_controller_create("opencl:toy", &controller), SXL_ERROR_UNSUPPORTED, "Toy GPU",
               "cl_khr_fp64");
  mock.platforms = 1;
  EXPECT_ERROR(sxl_controller_create("gpu", &controller), SXL_ERROR_UNSUPPORTED, "cl_khr_fp64");
  mock.platforms = 0;
  EXPECT_ERROR(sxl_controller_create("opencl", &controller), SXL_ERROR_NOT_FOUND,
               "No OpenCL driver");
  ck_assert_int_lt(row_of(devices_of(NULL), "id", "opencl:0.0"), 0);
  ck_assert_ptr_null(controller);
  EXPECT_EQUAL(mock.live_objects, 0);
}

HOST_TEST(options_are_checked_and_kept) {
  sxl_controller *controller = controller_for("cpu");
  double value = 0.0;
  OK(sxl_controller_set_option(controller, "threads", 3));
  EXPECT_ERROR(sxl_controller_set_option(controller, "threads", -1), SXL_ERROR_ARGUMENT, "threads");
  EXPECT_ERROR(sxl_controller_set_option(controller, "particles_per_thread", 5), SXL_ERROR_ARGUMENT,
               "at most 4");
  EXPECT_ERROR(sxl_controller_get_option(controller, "thread", &value), SXL_ERROR_NOT_FOUND,
               "'thread'", "launch_seconds");
  OK(sxl_controller_get_option(controller, "threads", &value));
  EXPECT_NEAR(value, 3, 0);
}

HOST_TEST(work_on_the_cpu_makes_no_opencl_call) {
  reset_mock();
  OK(sxl_job_track(job_with(controller_for("cpu"), line_of("Drift length=1"), busy_beam(3, NULL)),
                   1));
  EXPECT_EQUAL(mock.calls, 0);
}

HOST_TEST(a_failed_build_gives_its_log_and_can_be_tried_again) {
  reset_mock();
  sxl_job *job = job_with(controller_for("gpu"), line_of("Drift length=1"), busy_beam(3, NULL));
  mock.failing_name = "clBuildProgram";
  mock.failing_code = CL_BUILD_PROGRAM_FAILURE;
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_DEVICE, "clBuildProgram",
               "CL_BUILD_PROGRAM_FAILURE", MOCK_BUILD_LOG);
  ck_assert_ptr_null(strstr(sxl_error_message(), "undefined"));
  mock.failing_name = NULL;
  OK(sxl_job_track(job, 1));
  ck_assert(!mock.needed_a_file);
}

static int32_t track_afresh(sxl_controller *controller) {
  return sxl_job_track(job_with(controller, line_of("Drift length=1"), busy_beam(3, NULL)), 1);
}

HOST_TEST(errors_are_named_and_classed) {
  reset_mock();
  sxl_controller *gpu = controller_for("gpu");
  mock.failing_name = "clEnqueueNDRangeKernel";
  mock.failing_code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  EXPECT_ERROR(track_afresh(gpu), SXL_ERROR_MEMORY, "CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)");
  mock.failing_code = -9999;
  EXPECT_ERROR(track_afresh(gpu), SXL_ERROR_DEVICE, "unknown error (-9999)", "undefined");
  for (mock.failing_code = CL_INVALID_VALUE; mock.failing_code >= CL_INVALID_DEVICE_PARTITION_COUNT;
       --mock.failing_code) {
    EXPECT_ERROR(track_afresh(gpu), SXL_ERROR_DEVICE, "clEnqueueNDRangeKernel", "CL_INVALID_");
  }
}

HOST_TEST(a_buffer_that_the_device_cannot_hold_is_refused) {
  reset_mock();
  sxl_elements *line = line_of("Monitor samples=%d", MOCK_LARGEST_BUFFER / 32);
  EXPECT_ERROR(sxl_job_track(job_with(controller_for("gpu"), line, busy_beam(1, NULL)), 1),
               SXL_ERROR_MEMORY, "Z100 GPU allows only");
}

static void expect_refusal_before_any_kernel_runs(sxl_job *job, const char *part) {
  mock.failing_name = "clEnqueueNDRangeKernel";
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_MEMORY, "Z100 GPU", part);
  ck_assert_ptr_null(mock.failed_name);
}

static sxl_particles *beam_at_rest(int64_t count) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_create(count, 1e9, 1e9, 1, &beam));
  return KEEP(beam);
}

HOST_TEST(a_job_that_outgrows_the_device_is_refused_before_it_starts) {
  reset_mock();
  /* Of the device's 67 MB each set takes 40, at 132 bytes a particle. */
  sxl_job *job = job_with(controller_for("gpu"), line_of("Drift length=1"), beam_at_rest(300000));
  OK(sxl_job_add_particles(job, beam_at_rest(300000), NULL));
  expect_refusal_before_any_kernel_runs(job, "the job needs 7920");

  job = job_with(controller_for("gpu"), line_of("Monitor samples=100"), beam_at_rest(1));
  OK(sxl_job_add_particles(job, beam_at_rest(3000), NULL));
  expect_refusal_before_any_kernel_runs(job, "a buffer of 19200000 bytes");
}

static int32_t do_everything(void) {
  sxl_controller *controller = NULL;
  sxl_job *job = NULL;
  sxl_table *record = NULL;
  sxl_particles *copy = NULL;
  sxl_particles *beam = busy_beam(3, NULL);
  int32_t status = sxl_controller_create("gpu", &controller);
  if (status == SXL_OK) {
    status = sxl_job_create(controller, line_of("Monitor; Monitor moments=1; Drift"), beam, &job);
  }
  status = status == SXL_OK ? sxl_job_track(job, 1) : status;
  status = status == SXL_OK ? sxl_job_get_record(job, 0, 0, &record) : status;
  status = status == SXL_OK ? sxl_particles_copy(beam, &copy) : status;
  sxl_controller_release(controller);
  sxl_job_release(job);
  sxl_table_release(record);
  sxl_particles_release(copy);
  release_kept();
  return status;
}

HOST_TEST(any_call_may_fail_and_is_named_and_leaks_nothing) {
  reset_mock();
  OK(do_everything());
  const int calls = mock.calls;
  int failures = 0;
  for (int call = 1; call <= calls; ++call) {
    context("call %d", call);
    reset_mock();
    mock.failing_call = call;
    mock.failing_code = CL_OUT_OF_RESOURCES;
    const int32_t status = do_everything();
    EXPECT_EQUAL(mock.live_objects, 0);
    /* The mock never fails a release. */
    const char *name = mock.failed_name;
    const bool may_be_of_another_device = name != NULL && (strcmp(name, "clGetDeviceIDs") == 0 ||
                                                           strcmp(name, "clGetDeviceInfo") == 0 ||
                                                           strcmp(name, "clGetPlatformInfo") == 0);
    if (name != NULL && (status != SXL_OK || !may_be_of_another_device)) {
      EXPECT_ERROR(status, SXL_ERROR_DEVICE, mock.failed_name, "CL_OUT_OF_RESOURCES");
      ++failures;
    }
  }
  ck_assert_int_gt(failures, 100);
}

static void count_warning(void *warnings, const char *message) {
  EXPECT_CONTAINS(message, "Z100 GPU", "take over", mock.failing_name);
  ++*(int *)warnings;
}

/* The mock runs no kernel, so it has to fail before its first results are taken. */
HOST_TEST(the_other_devices_take_over_from_one_that_fails) {
  static const char *const calls[] = {
      "clBuildProgram",         "clCreateBuffer", "clEnqueueWriteBuffer",
      "clEnqueueNDRangeKernel", "clFinish",       "clEnqueueReadBuffer"};
  sxl_elements *ring = busy_ring();
  sxl_particles *expected = track_for_reference(ring, busy_beam(40, NULL), 3);
  for (int i = 0; i < COUNT_OF(calls); ++i) {
    context("%s", calls[i]);
    reset_mock();
    int warnings = 0;
    sxl_controller *controller = controller_for(i % 2 == 0 ? "gpu,cpu" : "cpu,gpu");
    OK(sxl_controller_set_error_callback(controller, count_warning, &warnings));
    mock.failing_name = calls[i];
    mock.failing_code = CL_OUT_OF_RESOURCES;
    sxl_particles *beam = busy_beam(40, NULL);
    OK(sxl_job_track(job_with(controller, ring, beam), 3));
    EXPECT_SAME_BEAM(beam, expected);
    EXPECT_EQUAL(warnings, 1);
  }
  EXPECT_ERROR(
      sxl_job_track(job_with(controller_for("gpu,opencl:plain"), ring, busy_beam(40, NULL)), 1),
      SXL_ERROR_DEVICE, "clEnqueueReadBuffer");
}

HOST_TEST(only_a_new_kind_of_op_builds_a_kernel) {
  reset_mock();
  sxl_controller *controller = controller_for("gpu");
  sxl_elements *line = line_of("Multipole q knl=0,1; Drift length=1");
  sxl_job *job = job_with(controller, line, busy_beam(3, NULL));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(job_with(controller, line, busy_beam(5, NULL)), 1));
  static const char *const strengths[] = {"0,2", "0", "0,3"};
  for (int i = 0; i < COUNT_OF(strengths); ++i) {
    change(line, "q knl=%s", strengths[i]);
    OK(sxl_job_track(job, 1));
  }
  EXPECT_EQUAL(mock.builds, 1);
  change(line, "q knl=0,0,1");
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(mock.builds, 2);
}

HOST_TEST(a_line_that_repeats_itself_has_superinstructions_and_no_knob_builds_them_again) {
  reset_mock();
  sxl_controller *controller = controller_for("gpu");
  sxl_elements *line = line_of("Marker");
  for (int cell = 0; cell < 200; ++cell) {
    add(line, "Multipole q%d knl=0,1; Drift length=1 model=expanded; Multipole knl=0,0,1", cell);
    if (cell == 2) {
      OK(sxl_job_track(job_with(controller, line, busy_beam(3, NULL)), 1));
      ck_assert(!mock.has_superinstructions);
    }
  }
  sxl_job *job = job_with(controller, line, busy_beam(3, NULL));
  OK(sxl_job_track(job, 1));
  ck_assert(mock.has_superinstructions);
  const int builds = mock.builds;
  for (int cell = 0; cell < 200; ++cell) {
    change(line, "q%d knl=0,0,2", cell);
  }
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(mock.builds, builds);
}

HOST_TEST(particles_stay_on_the_device_until_they_are_looked_at) {
  enum { COUNT = 1000, FIELD_BYTES = COUNT * sizeof(double) };
  reset_mock();
  sxl_particles *beam = beam_of(PROTONS, COUNT, NULL);
  sxl_job *job = job_with(controller_for("gpu"), line_of("Drift length=1"), beam);
  OK(sxl_job_track(job, 1));
  mock.bytes_moved = 0;
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(mock.bytes_moved, 96 + 28); /* One group there, and the counts back. */
  mock.bytes_moved = 0;
  real_of(beam, "x", 0);
  real_of(beam, "x", 1);
  EXPECT_EQUAL(mock.bytes_moved, FIELD_BYTES);
}

static void remember(void *user, const char *message) {
  *(const char **)user = message;
}

HOST_TEST(the_contexts_errors_reach_the_callback_while_the_controller_lives) {
  reset_mock();
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("gpu", &controller));
  const char *heard = NULL;
  mock.notify("unheard", NULL, 0, mock.notify_user);
  OK(sxl_controller_set_error_callback(controller, remember, (void *)&heard));
  mock.notify("out of registers", NULL, 0, mock.notify_user);
  ck_assert_str_eq(heard, "out of registers");

  /* The particles keep the context. */
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line_of("Drift length=1"), busy_beam(1, NULL), &job));
  OK(sxl_job_track(job, 1));
  sxl_job_release(job);
  sxl_controller_release(controller);
  mock.notify("too late", NULL, 0, mock.notify_user);
  ck_assert_str_eq(heard, "out of registers");
}

struct inheritance {
  sxl_job *job;
  sxl_particles *beam;
};

static void use_after_fork(void *argument) {
  const struct inheritance *inherited = argument;
  sxl_controller *controller = NULL;
  sxl_table *devices = NULL;
  double *x = NULL;
  mock.calls = 0;
  EXPECT_ERROR(sxl_devices_list(&devices), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_controller_create("gpu", &controller), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_job_track(inherited->job, 1), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_particles_view_reals(inherited->beam, "x", SXL_READ, &x), SXL_ERROR_DEVICE,
               "spawn");
  OK(sxl_job_track(job_with(controller_for("cpu"), line_of("Drift"), busy_beam(3, NULL)), 1));
  release_kept();
  EXPECT_EQUAL(mock.calls, 0);
}

HOST_TEST(a_forked_child_is_told_to_spawn_and_never_calls_the_driver) {
  reset_mock();
  struct inheritance inherited = {.beam = busy_beam(3, NULL)};
  inherited.job = job_with(controller_for("gpu"), line_of("Drift length=1"), inherited.beam);
  OK(sxl_job_track(inherited.job, 1));
  run_in_child(use_after_fork, &inherited);
  OK(sxl_job_track(inherited.job, 1));
}
