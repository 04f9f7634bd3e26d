#include "injection/paths.h"

#include "injection/layer.h"

#include <stdio.h>

sxl_elements *for_protons(sxl_elements *line) {
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return line;
}

sxl_elements *linear_ring(void) {
  return for_protons(line_of("LimitRect min_x=-0.01 max_x=0.01; Multipole m knl=1e-5;"
                             "LineSegmentMap length=100 qx=0.31 qy=0.22 betx=8 bety=3 dx=1 "
                             "momentum_compaction_factor=0.01 voltage_rf=1e4 frequency_rf=2e7"));
}

void expect_line(const sxl_elements *line) {
  OK(sxl_elements_save(line, path_for("seen.json")));
  expect_text(read_file(path_for("seen.json")));
}

/* One turn to a launch makes the same calls each time. */
sxl_controller *controller_for(const char *selection, int threads) {
  static sxl_controller *controller;
  sxl_controller_release(controller);
  OK(sxl_controller_create(selection, &controller));
  OK(sxl_controller_set_option(controller, "launch_seconds", 0));
  OK(sxl_controller_set_option(controller, "threads", threads));
  return controller;
}

sxl_controller *pair_of_devices(void) {
  sxl_table *fastest = NULL;
  OK(sxl_controller_describe(controller_for("cpu", 1), &fastest));
  if (strcmp(text_in(KEEP(fastest), "id", 0), "cpu:portable") == 0) {
    printf("SKIP several devices: the CPU has one instruction set\n");
    return NULL;
  }
  return controller_for("cpu,cpu:portable", 1);
}

/* A CPU that shares the host's memory makes the same calls, and would hide a missing copy. */
bool can_fail_calls(void) {
  sxl_table *device = NULL;
  OK(sxl_controller_describe(backend->controller, &device));
  const bool shares =
      strcmp(text_in(KEEP(device), "kind", 0), "cpu") == 0 && strchr(backend->name, '+') == NULL;
  if (shares || !layer.is_loaded) {
    printf("SKIP faults: %s\n",
           shares ? "they are tried with emulate_gpu" : "the OpenCL loader takes no layer");
  }
  set_backend_option("launch_seconds", 0);
  return !shares && layer.is_loaded;
}

bool wants_slow_sweeps(void) {
  /* No test changes the environment. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const bool wants = getenv("SIXLANE_TEST_SLOW") != NULL;
  if (!wants) {
    printf("SKIP a slow sweep: SIXLANE_TEST_SLOW is not set\n");
  }
  return wants;
}
