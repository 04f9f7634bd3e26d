#include "support/support.h"

#include <stdio.h>

enum { MOST_BACKENDS = 32 };

static const char as_gpu[] = "+emulate_gpu";

const struct backend *backend;

static struct backend backends[MOST_BACKENDS];
static int backend_count;
static struct backend reference;

static struct backend open_backend(const char *selection, bool emulates) {
  struct backend opened = {.controller = NULL};
  sxl_table *devices = NULL;
  OK(sxl_controller_create(selection, &opened.controller));
  OK(sxl_controller_set_option(opened.controller, "emulate_gpu", emulates));
  OK(sxl_controller_describe(opened.controller, &devices));
  const char *id = text_in(KEEP(devices), "id", 0);
  (void)snprintf(opened.name, sizeof opened.name, "%s%s", id, emulates ? as_gpu : "");
  opened.is_opencl = strncmp(id, "opencl", strlen("opencl")) == 0;
  opened.builds_kernels = strncmp(id, "cpu", strlen("cpu")) != 0;
  if (opened.builds_kernels && !opened.is_opencl) {
    use_temporary_cache();
  }
  return opened;
}

static void add_backend(const char *selection, bool emulates) {
  if (backend_count == MOST_BACKENDS) {
    FAIL("there are more than %d back ends", MOST_BACKENDS);
  }
  backends[backend_count++] = open_backend(selection, emulates);
}

static void add_named(char *names) {
  while (names != NULL) {
    char *name = strsep(&names, ",");
    char *suffix = strrchr(name, '+');
    const bool emulates = suffix != NULL && strcmp(suffix, as_gpu) == 0;
    if (emulates) {
      *suffix = '\0';
    }
    add_backend(name, emulates);
  }
}

static void add_usable(void) {
  sxl_table *devices = NULL;
  OK(sxl_devices_list(&devices));
  KEEP(devices);
  for (int64_t row = 0; row < extent_of(devices, "id", 0); ++row) {
    const char *id = text_in(devices, "id", row);
    if (*text_in(devices, "problem", row) != '\0') {
      printf("SKIP %s: %s\n", id, text_in(devices, "problem", row));
      continue;
    }
    add_backend(id, false);
    if (backends[backend_count - 1].is_opencl &&
        strcmp(text_in(devices, "kind", row), "cpu") == 0) {
      add_backend(id, true);
    }
  }
  if (!backends[backend_count - 1].builds_kernels) {
    printf("SKIP opencl and cuda: no usable device was found\n");
  }
}

int open_backends(const struct backend **list) {
  /* No other thread runs yet. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *names = getenv("SIXLANE_TEST_DEVICES");
  if (names != NULL && *names != '\0') {
    add_named(text_of("%s", names));
  } else {
    add_usable();
  }
  *list = backends;
  return backend_count;
}

const struct backend *reference_backend(void) {
  if (reference.controller == NULL) {
    reference = open_backend("cpu:portable", false);
    OK(sxl_controller_set_option(reference.controller, "threads", 1));
  }
  return &reference;
}

void reset_backend(const struct backend *which) {
  OK(sxl_controller_set_option(which->controller, "threads", 0));
  OK(sxl_controller_set_option(which->controller, "launch_seconds", 0.2));
  OK(sxl_controller_set_option(which->controller, "particles_per_thread", 0));
  OK(sxl_controller_set_option(which->controller, "emulate_gpu",
                               strstr(which->name, as_gpu) != NULL));
}

void close_backends(void) {
  while (backend_count > 0) {
    sxl_controller_release(backends[--backend_count].controller);
  }
  sxl_controller_release(reference.controller);
  remove_temporary_cache();
}

void set_backend_option(const char *name, double value) {
  OK(sxl_controller_set_option(backend->controller, name, value));
}

void show_common_ops(sxl_job *job, sxl_elements *line) {
  const int64_t places = places_in(line);
  add_common_ops(line);
  clear_absolute_time(line, places);
  OK(sxl_job_track_range(job, SXL_OWN_ELEMENT, 0, 0));
  OK(sxl_elements_remove(line, places, places_in(line)));
}

sxl_job *job_on(const struct backend *which, sxl_elements *line, sxl_particles *beam) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, line, beam, &job));
  KEEP(job);
  if (which->builds_kernels) {
    show_common_ops(job, line);
  }
  return job;
}

sxl_job *job_for(sxl_elements *line, sxl_particles *beam) {
  return job_on(backend != NULL ? backend : reference_backend(), line, beam);
}

sxl_particles *track(sxl_elements *line, sxl_particles *beam, int64_t turns) {
  OK(sxl_job_track(job_for(line, beam), turns));
  return beam;
}

sxl_particles *track_for_reference(sxl_elements *line, sxl_particles *beam, int64_t turns) {
  OK(sxl_job_track(job_on(reference_backend(), line, beam), turns));
  return beam;
}

point map(sxl_elements *line, const struct species *species, point in) {
  sxl_particles *beam = track(line, beam_of(species, 1, &in), 1);
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 1, 0);
  return point_of(beam, 0);
}

sxl_table *record_of(sxl_job *job, int64_t set, int64_t place) {
  sxl_table *record = NULL;
  OK(sxl_job_get_record(job, set, place, &record));
  return KEEP(record);
}

sxl_table *trace_of(sxl_job *job, int64_t set) {
  sxl_table *trace = NULL;
  OK(sxl_job_get_trace(job, set, &trace));
  return KEEP(trace);
}
