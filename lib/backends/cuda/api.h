/* The functions of CUDA's driver that we use. The driver is opened at the first need, and its types
 * are declared here, so that the library builds and loads where there is no CUDA. */
#ifndef SXL_BACKENDS_CUDA_API_H
#define SXL_BACKENDS_CUDA_API_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef int cu_result;
typedef int cu_device;
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;

/* The driver's own type is an integer of 64 bits, which is passed as a pointer is. */
typedef void *cu_address;

enum { CU_OK = 0, CU_OUT_OF_MEMORY = 2, CU_STUB_LIBRARY = 34, CU_NO_DEVICE = 100 };

enum {
  CU_LARGEST_BLOCK = 1,
  CU_MULTIPROCESSORS = 16,
  CU_COMPUTE_MODE = 20,
  CU_CAPABILITY_MAJOR = 75,
  CU_CAPABILITY_MINOR = 76
};

enum {
  CU_POINTER_CONTEXT = 1,
  CU_POINTER_MEMORY_TYPE = 2,
  CU_POINTER_DEVICE = 9,
  CU_POINTER_RANGE_START = 11,
  CU_POINTER_RANGE_BYTES = 12
};

enum { CU_MEMORY_OF_DEVICE = 2, CU_MODE_PROHIBITED = 2, CU_STREAM_NON_BLOCKING = 1 };

/* X(name, parameters). Each returns a cu_result. The first three are in every driver. */
#define SXL_CU_FUNCTIONS(X) \
  X(cuDriverGetVersion, int *) \
  X(cuGetErrorName, cu_result, const char **) \
  X(cuGetErrorString, cu_result, const char **) \
  X(cuCtxPopCurrent_v2, cu_context *) \
  X(cuCtxPushCurrent_v2, cu_context) \
  X(cuCtxSynchronize, void) \
  X(cuDeviceGet, cu_device *, int) \
  X(cuDeviceGetAttribute, int *, int, cu_device) \
  X(cuDeviceGetCount, int *) \
  X(cuDeviceGetName, char *, int, cu_device) \
  X(cuDevicePrimaryCtxRelease_v2, cu_device) \
  X(cuDevicePrimaryCtxRetain, cu_context *, cu_device) \
  X(cuDeviceTotalMem_v2, size_t *, cu_device) \
  X(cuInit, unsigned) \
  X(cuLaunchKernel, cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, cu_stream, void **, void **) \
  X(cuMemAlloc_v2, cu_address *, size_t) \
  X(cuMemFree_v2, cu_address) \
  X(cuMemGetInfo_v2, size_t *, size_t *) \
  X(cuMemcpyDtoHAsync_v2, void *, cu_address, size_t, cu_stream) \
  X(cuMemcpyHtoDAsync_v2, cu_address, const void *, size_t, cu_stream) \
  X(cuModuleGetFunction, cu_function *, cu_module, const char *) \
  X(cuModuleLoadData, cu_module *, const void *) \
  X(cuModuleUnload, cu_module) \
  X(cuPointerGetAttributes, unsigned, int *, void **, cu_address) \
  X(cuStreamCreate, cu_stream *, unsigned) \
  X(cuStreamDestroy_v2, cu_stream) \
  X(cuStreamSynchronize, cu_stream)

struct sxl_cu_api {
#define SXL_CU_MEMBER(name, ...) cu_result (*(name))(__VA_ARGS__);
  SXL_CU_FUNCTIONS(SXL_CU_MEMBER)
};

extern struct sxl_cu_api sxl_cu;

/* As the driver counts: 1000 times the major number, and 10 times the minor one. */
enum { SXL_CU_OLDEST_DRIVER = 12000 };

/* Sets `*function` to a symbol of an open library. Returns false if there is none. */
bool sxl_cu_bind(void *library, const char *name, void *function);

/* Opens and starts the driver. Without a driver, `version` is 0. One that is too old is not
 * started, and has no devices. */
int32_t sxl_cu_start(int *version, int *devices);

/* A driver that has been started does not survive fork(). */
bool sxl_cu_is_forked(void);
int32_t sxl_cu_check_process(void);

/* Records the name of a driver's error and of the call that gave it, and returns our status. */
int32_t sxl_cu_fail(cu_result code, const char *call);

static inline int32_t sxl_cu_status(cu_result code, const char *call) {
  return code == CU_OK ? SXL_OK : sxl_cu_fail(code, call);
}

#define CU_CALL(name, ...) sxl_cu_status(sxl_cu.name(__VA_ARGS__), #name)
#define CU_TRY(name, ...) SXL_TRY(CU_CALL(name, __VA_ARGS__))

#endif
