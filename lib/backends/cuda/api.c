#include "backends/cuda/api.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

struct sxl_cu_api sxl_cu;

static bool has_all_functions;

/* The process that started the driver, or 0. */
static _Atomic pid_t owner;

bool sxl_cu_bind(void *library, const char *name, void *function) {
  void *symbol = dlsym(library, name);
  memcpy(function, &symbol, sizeof symbol);
  return symbol != NULL;
}

static void load(void) {
  /* The driver is never closed, since it leaves threads and exit handlers behind. */
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  has_all_functions = library != NULL;
#define BIND(name, ...) \
  has_all_functions = has_all_functions && sxl_cu_bind(library, #name, &sxl_cu.name);
  SXL_CU_FUNCTIONS(BIND)
}

int32_t sxl_cu_start(int *version, int *devices) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  *version = *devices = 0;
  if (sxl_cu.cuGetErrorString == NULL) {
    return SXL_OK;
  }
  /* The toolkit has a stub to link against, which is no driver. */
  const cu_result asked = sxl_cu.cuDriverGetVersion(version);
  SXL_TRY(asked == CU_STUB_LIBRARY ? SXL_OK : sxl_cu_status(asked, "cuDriverGetVersion"));
  if (asked == CU_STUB_LIBRARY || *version < SXL_CU_OLDEST_DRIVER) {
    return SXL_OK;
  }
  SXL_CHECK(has_all_functions, SXL_ERROR_DEVICE, "libcuda.so.1 lacks some functions of CUDA 12");
  const cu_result started = sxl_cu.cuInit(0);
  if (started == CU_NO_DEVICE || started == CU_STUB_LIBRARY) {
    return SXL_OK;
  }
  SXL_TRY(sxl_cu_status(started, "cuInit"));
  owner = getpid();
  return CU_CALL(cuDeviceGetCount, devices);
}

bool sxl_cu_is_forked(void) {
  return owner != 0 && owner != getpid();
}

int32_t sxl_cu_check_process(void) {
  SXL_CHECK(!sxl_cu_is_forked(), SXL_ERROR_DEVICE,
            "CUDA cannot be used in a process that was forked after its parent used it; "
            "start workers with spawn instead of fork");
  return SXL_OK;
}

int32_t sxl_cu_fail(cu_result code, const char *call) {
  const char *name = NULL;
  const char *meaning = NULL;
  (void)sxl_cu.cuGetErrorName(code, &name);
  (void)sxl_cu.cuGetErrorString(code, &meaning);
  return SXL_FAIL(code == CU_OUT_OF_MEMORY ? SXL_ERROR_MEMORY : SXL_ERROR_DEVICE,
                  "%.*s failed with %s (%d): %s", (int)strcspn(call, "_"), call,
                  name != NULL ? name : "an unknown error", code,
                  meaning != NULL ? meaning : "the driver has no text for it");
}
