/* One job on several devices. A failing device is in mock/controller.c. */
#include "support/support.h"

/* The back end under test and another, with launches so short that the load balancer shares them
 * out many times. */
static const struct backend *pair(void) {
  struct backend *both = scratch(1, sizeof *both);
  const int length = (int)strcspn(backend->name, "+");
  const bool plain = strcmp(backend->name, "cpu:portable") == 0;
  if (sxl_controller_create(
          text_of("%s,%.*s", plain ? "cpu" : "cpu:portable", length, backend->name),
          &both->controller) != SXL_OK) {
    EXPECT_CONTAINS(sxl_error_message(), "selected twice");
    return backend;
  }
  KEEP(both->controller);
  OK(sxl_controller_set_option(both->controller, "emulate_gpu", backend->name[length] == '+'));
  OK(sxl_controller_set_option(both->controller, "launch_seconds", 0.01));
  both->builds_kernels = backend->builds_kernels;
  both->is_opencl = backend->is_opencl;
  return both;
}

DEVICE_TEST(several_devices_give_the_bits_and_records_of_one) {
  enum { COUNT = 150, MONITORS = 4 };
  sxl_elements *ring = busy_ring();
  const int64_t first = places_in(ring);
  add(ring, "Monitor samples=30 start=2; Monitor samples=3 rolling=1; Monitor samples=2 stride=3 "
            "first_id=60 id_count=30;"
            "Monitor moments=1 samples=3 stride=8");
  sxl_particles *beams[2];
  sxl_job *jobs[2];
  for (int i = 0; i < 2; ++i) {
    beams[i] = busy_beam(COUNT, NULL);
    set_integer(beams[i], "at_turn", 5, 3);
    set_integer(beams[i], "at_element", 90, 17);
    jobs[i] = job_on(i == 0 ? reference_backend() : pair(), ring, beams[i]);
    OK(sxl_job_track_until(jobs[i], 12));
    OK(sxl_job_track_until(jobs[i], 20));
    OK(sxl_job_trace(jobs[i], 3, 40, 0));
  }
  EXPECT_SAME_BEAM(beams[1], beams[0]);
  EXPECT_SAME_TABLE(trace_of(jobs[1], 0), trace_of(jobs[0], 0));
  for (int64_t place = first; place < first + MONITORS; ++place) {
    context("monitor %" PRId64, place - first);
    EXPECT_SAME_TABLE(record_of(jobs[1], 0, place), record_of(jobs[0], 0, place));
  }
}

DEVICE_TEST(every_device_takes_up_a_change) {
  sxl_elements *line = line_of("Multipole q knl=0,0.5");
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3}, {.x = 1e-3}, {.x = 1e-3}, {.x = 1e-3});
  sxl_job *job = job_on(pair(), line, beam);
  OK(sxl_job_track(job, 1));
  change(line, "q knl=0,0.25");
  OK(sxl_job_track(job, 1));
  for (int64_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(real_of(beam, "px", i), -0.75e-3, 1e-18);
  }
}

static sxl_table *lines_on(const struct backend *which) {
  enum { SEEDS = 70 };
  double seeds[3 * SEEDS];
  for (int i = 0; i < 3 * SEEDS; ++i) {
    seeds[i] = noise((uint64_t)i);
  }
  sxl_charges *charges = NULL;
  sxl_table *lines = NULL;
  OK(sxl_charges_create(which->controller, 2, (const double[]){0, 0, 0.5, 0, 0, -0.5},
                        (const double[]){1, -1}, &charges));
  OK(sxl_charges_trace_lines(charges, SEEDS, seeds, (const double[]){-2, -2, -2, 2, 2, 2}, &lines));
  sxl_charges_release(charges);
  return KEEP(lines);
}

DEVICE_TEST(several_devices_trace_the_same_field_lines) {
  EXPECT_SAME_TABLE(lines_on(pair()), lines_on(reference_backend()));
}
