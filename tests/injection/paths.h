/* What the paths share, and the tests that sweep one with each kind of fault. */
#ifndef SXL_TESTS_PATHS_H
#define SXL_TESTS_PATHS_H

#include "injection/sweep.h"

/* For a call that gives `table`. */
#define ATTEMPT_TABLE(call) \
  do { \
    sxl_table *table = NULL; \
    ATTEMPT(call); \
    expect_table(table); \
  } while (0)

/* For one whose values differ each time. */
#define ATTEMPT_PROFILE(call) \
  do { \
    sxl_table *table = NULL; \
    ATTEMPT(call); \
    sxl_table_release(table); \
  } while (0)

sxl_elements *for_protons(sxl_elements *line);
sxl_elements *linear_ring(void);

/* Compares all that the line holds. */
void expect_line(const sxl_elements *line);

/* The controller outlives what the paths keep, until the next one is asked for. */
sxl_controller *controller_for(const char *selection, int threads);

/* Two instruction sets as two devices; or NULL, and a skip is reported. */
sxl_controller *pair_of_devices(void);

/* Readies the OpenCL back end for sweeps, or reports a skip. */
bool can_fail_calls(void);

/* Whether SIXLANE_TEST_SLOW is set. If not, it reports a skip. */
bool wants_slow_sweeps(void);

#define SWEEP_UNSPOILED(path, resource, controller) \
  EXPECT_EQUAL(SWEEP(path, resource, controller).undefined_jobs, 0)

#define MEMORY_TEST(path) \
  HOST_TEST(any_allocation_may_fail_in_##path) { \
    SWEEP_UNSPOILED(path, MEMORY, controller_for("cpu", 1)); \
  }

#define SEVERAL_DEVICES_TEST(path) \
  HOST_TEST(any_allocation_may_fail_on_several_devices_in_##path) { \
    sxl_controller *pair = pair_of_devices(); \
    if (pair != NULL) { \
      SWEEP_UNSPOILED(path, MEMORY, pair); \
    } \
  }

#define DISK_TEST(path) \
  HOST_TEST(any_write_may_fail_in_##path) { \
    SWEEP_UNSPOILED(path, DISK, controller_for("cpu", 1)); \
  }

#define DEVICE_FAULT_TEST(path) DEVICE_FAULT_TEST_IF(true, path)
#define SLOW_DEVICE_FAULT_TEST(path) DEVICE_FAULT_TEST_IF(wants_slow_sweeps(), path)
#define DEVICE_FAULT_TEST_IF(condition, path) \
  OPENCL_TEST(any_call_may_fail_in_##path) { \
    if (can_fail_calls() && (condition)) { \
      SWEEP(path, MEMORY, backend->controller); \
      SWEEP(path, DEVICE, backend->controller); \
    } \
  }

#endif
