#include "cuda/loader.h"

struct loader loader;

/* The linker gives these their names.
 * NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__real_dlopen(const char *file, int flags);
void *__real_dlsym(void *library, const char *name);
void *__wrap_dlopen(const char *file, int flags);
void *__wrap_dlsym(void *library, const char *name);

void *__wrap_dlopen(const char *file, int flags) {
  static const char nvrtc[] = "libnvrtc.so.";
  if (strcmp(file, "libcuda.so.1") == 0) {
    return loader.lacks_driver ? NULL : &cuda_mock;
  }
  if (strncmp(file, nvrtc, strlen(nvrtc)) == 0 && !loader.has_real_nvrtc) {
    const bool fits = strtol(file + strlen(nvrtc), NULL, 10) == cuda_mock.nvrtc_major;
    return fits && !loader.lacks_nvrtc ? &cuda_mock : NULL;
  }
  return loader.lacks_opencl && strstr(file, "OpenCL") != NULL ? NULL : __real_dlopen(file, flags);
}

void *__wrap_dlsym(void *library, const char *name) {
#define ROW(function, ...) {#function, __extension__(void *)(function)},
  static const struct {
    const char *name;
    void *address;
  } rows[] = {SXL_CU_FUNCTIONS(ROW) SXL_NVRTC_FUNCTIONS(ROW) ROW(nvrtcGetErrorString, int)};
  for (int i = 0; library == &cuda_mock && i < COUNT_OF(rows); ++i) {
    if (strcmp(name, rows[i].name) == 0) {
      return rows[i].address;
    }
  }
  return __real_dlsym(library, name);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void reset_cuda(void) {
  cuda_mock = usual_cuda_mock;
  loader = (struct loader){0};
  remove_files();
  /* No other thread runs. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  setenv("XDG_CACHE_HOME", path_for("cache"), 1);
}

sxl_controller *controller_for(const char *selection) {
  sxl_controller *controller = NULL;
  OK(sxl_controller_create(selection, &controller));
  return KEEP(controller);
}

sxl_job *job_with(sxl_controller *controller, sxl_elements *line) {
  return job_on(&(struct backend){.controller = controller}, line, beam_of(PROTONS, 5, NULL));
}
