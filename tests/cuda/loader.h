/* Decides what the library finds when it opens CUDA's libraries. The program is linked with the
 * library's own objects, and with dlopen() and dlsym() wrapped. */
#ifndef SXL_TESTS_CUDA_LOADER_H
#define SXL_TESTS_CUDA_LOADER_H

#include "config.h"

#include "cuda/mock.h"
#include "support/support.h"

struct loader {
  /* The library opens each driver once, so only a child process may change these two. */
  bool lacks_driver, lacks_opencl;
  bool lacks_nvrtc, has_real_nvrtc;
};

extern struct loader loader;

/* Resets the mock and the loader, and gives the test an empty cache. */
void reset_cuda(void);

sxl_controller *controller_for(const char *selection);

/* A job for a few protons, and without show_common_ops(). */
sxl_job *job_with(sxl_controller *controller, sxl_elements *line);

#endif
