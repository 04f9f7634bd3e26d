/* Device strings. They choose among the CPU and the devices of tests/mock. */
#include "fuzz/fuzz.h"
#include "mock/mock.h"

static bool read_devices(struct bytes input) {
  mock = (struct mock){.platforms = 3};
  char *selection = memcpy(scratch((int64_t)input.size, 1), input.data, input.size);
  sxl_controller *controller = NULL;
  if (!succeeded(sxl_controller_create(selection, &controller))) {
    EXPECT_EQUAL(mock.live_objects, 0);
    return false;
  }
  sxl_table *devices[2] = {NULL, NULL};
  OK(sxl_controller_describe(controller, &devices[0]));
  const char *ids = text_in(KEEP(devices[0]), "id", 0);
  for (int64_t row = 1; row < extent_of(devices[0], "id", 0); ++row) {
    ids = text_of("%s,%s", ids, text_in(devices[0], "id", row));
  }
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line_of("Drift length=1"), random_beam(PROTONS, 1), &job));
  if (strstr(ids, "opencl") == NULL) { /* The mock runs no kernel. */
    OK(sxl_job_track(job, 1));
  }
  sxl_job_release(job);
  sxl_controller_release(controller);

  OK(sxl_controller_create(ids, &controller));
  OK(sxl_controller_describe(controller, &devices[1]));
  sxl_controller_release(controller);
  EXPECT_SAME_TABLE(KEEP(devices[1]), devices[0]);
  EXPECT_EQUAL(mock.live_objects, 0);
  return true;
}

static void make_selections(seed_sink sink) {
  static const char *const selections[] = {"cpu",        "cpu:portable",  "opencl",           "gpu",
                                           "opencl:0.1", "opencl:zENITH", " cpu , opencl:2.0"};
  for (int i = 0; i < COUNT_OF(selections); ++i) {
    sink(bytes_of(selections[i]));
  }
}

static void list_devices(word_sink sink) {
  mock = (struct mock){.platforms = 3};
  sxl_table *devices = NULL;
  OK(sxl_devices_list(&devices));
  list_column(KEEP(devices), "id", sink);
  list_column(devices, "name", sink);
  list_column(devices, "platform", sink);
}

const struct reader device_reader = {"device", read_devices, make_selections, list_devices, NULL};
