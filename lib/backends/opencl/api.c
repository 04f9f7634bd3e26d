#include "backends/opencl/api.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

struct sxl_cl_api sxl_cl;

/* The process that opened the loader, or 0. */
static _Atomic pid_t owner;

static bool bind(void *library, const char *name, void *pointer) {
  void *symbol = dlsym(library, name);
  memcpy(pointer, &symbol, sizeof symbol);
  return symbol != NULL;
}

static void load(void) {
  /* The loader is never closed, since drivers leave threads and exit handlers behind. */
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  bool complete = library != NULL;
#define BIND(name) complete = complete && bind(library, #name, &sxl_cl.name);
  SXL_CL_FUNCTIONS(BIND)
  owner = complete ? getpid() : 0;
}

bool sxl_cl_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return owner != 0;
}

bool sxl_cl_is_forked(void) {
  return owner != 0 && owner != getpid();
}

int32_t sxl_cl_check_process(void) {
  SXL_CHECK(!sxl_cl_is_forked(), SXL_ERROR_DEVICE,
            "OpenCL cannot be used in a process that was forked after its parent used it; "
            "start workers with spawn instead of fork");
  return SXL_OK;
}
