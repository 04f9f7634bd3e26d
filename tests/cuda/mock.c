#include "cuda/mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 4096, INVALID_IMAGE = 200, COMPILATION = 6 };

#define USUAL \
  { .driver_version = 13000, .devices = 2, .capability = 90, .nvrtc_major = 13, .memory = 1 << 30 }
const struct cuda_mock usual_cuda_mock = USUAL;
struct cuda_mock cuda_mock = USUAL;

static const char image_text[] = "the code of a mock";

static struct {
  char *start;
  size_t bytes;
  int device;
} blocks[MOST_BLOCKS];

/* A context is the address of its device's number. */
static int primary_contexts[] = {0, 1};
static _Thread_local int current_device;

static void require(bool condition, const char *call) {
  if (!condition) {
    (void)fprintf(stderr, "%s was misused\n", call);
    abort();
  }
}

/* A release is never failed. */
#define MAY_FAIL() \
  if (++cuda_mock.calls == cuda_mock.failing_call) { \
    cuda_mock.failed_name = __func__; \
    return cuda_mock.failing_code; \
  }
#define NEEDS_CONTEXT() require(cuda_mock.entered_contexts > 0, __func__)

static void *create(void) {
  ++cuda_mock.live_objects;
  return malloc(1);
}

static int destroy(void *object) {
  --cuda_mock.live_objects;
  free(object);
  return CU_OK;
}

/* ---- Devices and contexts ------------------------------------------------------------------- */

int cuGetErrorName(int code, const char **name) {
  *name = code == CU_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN";
  return CU_OK;
}

int cuGetErrorString(int code, const char **meaning) {
  *meaning = code == CU_OUT_OF_MEMORY ? "out of memory" : "unknown error";
  return CU_OK;
}

int cuDriverGetVersion(int *version) {
  MAY_FAIL()
  *version = cuda_mock.driver_version;
  return CU_OK;
}

int cuInit(unsigned flags) {
  require(flags == 0, __func__);
  MAY_FAIL()
  ++cuda_mock.starts;
  return cuda_mock.devices > 0 ? CU_OK : CU_NO_DEVICE;
}

int cuDeviceGetCount(int *count) {
  MAY_FAIL()
  *count = cuda_mock.devices;
  return CU_OK;
}

int cuDeviceGet(cu_device *device, int number) {
  require(number < cuda_mock.devices, __func__);
  MAY_FAIL()
  *device = number;
  return CU_OK;
}

int cuDeviceGetName(char *name, int capacity, cu_device device) {
  MAY_FAIL()
  (void)snprintf(name, (size_t)capacity, "Mock %s", device == 0 ? "G100" : "Z9");
  return CU_OK;
}

int cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
  (void)device;
  MAY_FAIL()
  const int values[] = {[CU_LARGEST_BLOCK] = 1024,
                        [CU_MULTIPROCESSORS] = 132,
                        [CU_COMPUTE_MODE] = cuda_mock.compute_mode,
                        [CU_CAPABILITY_MAJOR] = cuda_mock.capability / 10,
                        [CU_CAPABILITY_MINOR] = cuda_mock.capability % 10};
  *value = values[attribute];
  return CU_OK;
}

int cuDeviceTotalMem_v2(size_t *bytes, cu_device device) {
  (void)device;
  MAY_FAIL()
  *bytes = cuda_mock.memory;
  return CU_OK;
}

int cuDevicePrimaryCtxRetain(cu_context *context, cu_device device) {
  MAY_FAIL()
  ++cuda_mock.live_objects;
  *context = (cu_context)&primary_contexts[device];
  return CU_OK;
}

int cuDevicePrimaryCtxRelease_v2(cu_device device) {
  (void)device;
  return destroy(NULL);
}

int cuCtxPushCurrent_v2(cu_context context) {
  require(context != NULL, __func__);
  MAY_FAIL()
  ++cuda_mock.entered_contexts;
  current_device = *(const int *)context;
  return CU_OK;
}

int cuCtxPopCurrent_v2(cu_context *context) {
  NEEDS_CONTEXT();
  --cuda_mock.entered_contexts;
  *context = (cu_context)&cuda_mock;
  return CU_OK;
}

int cuCtxSynchronize(void) {
  NEEDS_CONTEXT();
  MAY_FAIL()
  ++cuda_mock.context_waits;
  cuda_mock.has_users_work = cuda_mock.has_our_work = false;
  return CU_OK;
}

int cuStreamCreate(cu_stream *stream, unsigned flags) {
  (void)flags;
  NEEDS_CONTEXT();
  MAY_FAIL()
  *stream = create();
  return CU_OK;
}

int cuStreamDestroy_v2(cu_stream stream) {
  NEEDS_CONTEXT();
  return destroy(stream);
}

int cuStreamSynchronize(cu_stream stream) {
  require(stream != NULL, __func__);
  NEEDS_CONTEXT();
  MAY_FAIL()
  ++cuda_mock.stream_waits;
  cuda_mock.has_our_work = false;
  return CU_OK;
}

static int queue_work(cu_stream stream) {
  require(stream != NULL, __func__);
  cuda_mock.races += cuda_mock.has_users_work;
  cuda_mock.has_our_work = true;
  return CU_OK;
}

/* ---- Memory --------------------------------------------------------------------------------- */

/* NULL finds a free entry. */
static int find_block(const char *address, size_t bytes) {
  int block = 0;
  while (block < MOST_BLOCKS &&
         ((uintptr_t)address < (uintptr_t)blocks[block].start ||
          (uintptr_t)address + bytes > (uintptr_t)blocks[block].start + blocks[block].bytes)) {
    ++block;
  }
  return block;
}

static int block_of(const char *address, size_t bytes) {
  const int block = find_block(address, bytes);
  require(block < MOST_BLOCKS, "an address");
  return block;
}

int cuMemAlloc_v2(cu_address *address, size_t bytes) {
  require(bytes > 0, __func__);
  NEEDS_CONTEXT();
  MAY_FAIL()
  if (cuda_mock.used_memory + bytes > cuda_mock.memory) {
    return CU_OUT_OF_MEMORY;
  }
  const int block = block_of(NULL, 0);
  *address = blocks[block].start = calloc(bytes, 1);
  blocks[block].device = current_device;
  cuda_mock.used_memory += blocks[block].bytes = bytes;
  ++cuda_mock.live_objects;
  return CU_OK;
}

int cuMemFree_v2(cu_address address) {
  NEEDS_CONTEXT();
  const int block = block_of(address, 1);
  cuda_mock.races += cuda_mock.has_users_work;
  cuda_mock.used_memory -= blocks[block].bytes;
  blocks[block].start = NULL;
  blocks[block].bytes = 0;
  return destroy(address);
}

void *cuda_mock_allocate(int device, size_t bytes) {
  const int block = block_of(NULL, 0);
  blocks[block].device = device;
  blocks[block].bytes = bytes;
  return blocks[block].start = calloc(bytes, 1);
}

void cuda_mock_free(void *address) {
  const int block = block_of(address, 1);
  blocks[block].start = NULL;
  blocks[block].bytes = 0;
  free(address);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the driver's type. */
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, cu_address address) {
  MAY_FAIL()
  const int block = find_block(address, 1);
  for (unsigned i = 0; block < MOST_BLOCKS && i < count; ++i) {
    switch (attributes[i]) {
    case CU_POINTER_CONTEXT:
      *(void **)values[i] = cuda_mock.has_other_context ? (void *)&cuda_mock
                                                        : &primary_contexts[blocks[block].device];
      break;
    case CU_POINTER_MEMORY_TYPE:
      *(unsigned *)values[i] = CU_MEMORY_OF_DEVICE;
      break;
    case CU_POINTER_DEVICE:
      *(int *)values[i] = blocks[block].device;
      break;
    case CU_POINTER_RANGE_START:
      *(void **)values[i] = blocks[block].start;
      break;
    default:
      require(attributes[i] == CU_POINTER_RANGE_BYTES, __func__);
      *(size_t *)values[i] = blocks[block].bytes;
    }
  }
  return CU_OK;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *all_bytes) {
  NEEDS_CONTEXT();
  *free_bytes = cuda_mock.memory - cuda_mock.used_memory;
  *all_bytes = cuda_mock.memory;
  return CU_OK;
}

int cuMemcpyHtoDAsync_v2(cu_address to, const void *from, size_t bytes, cu_stream stream) {
  NEEDS_CONTEXT();
  MAY_FAIL()
  require(blocks[block_of(to, bytes)].device == current_device, __func__);
  cuda_mock.bytes_to_device += bytes;
  memcpy(to, from, bytes);
  return queue_work(stream);
}

int cuMemcpyDtoHAsync_v2(void *to, cu_address from, size_t bytes, cu_stream stream) {
  NEEDS_CONTEXT();
  MAY_FAIL()
  require(blocks[block_of(from, bytes)].device == current_device, __func__);
  cuda_mock.bytes_to_host += bytes;
  memcpy(to, from, bytes);
  return queue_work(stream);
}

/* ---- Kernels -------------------------------------------------------------------------------- */

int cuModuleLoadData(cu_module *module, const void *image) {
  NEEDS_CONTEXT();
  MAY_FAIL()
  if (cuda_mock.refuses_next_image) {
    cuda_mock.refuses_next_image = false;
    return INVALID_IMAGE;
  }
  if (cuda_mock.inspect_image != NULL) {
    cuda_mock.inspect_image(image);
  } else {
    require(strcmp(image, image_text) == 0 || strncmp(image, "\177ELF", 4) == 0, __func__);
  }
  *module = create();
  return CU_OK;
}

int cuModuleUnload(cu_module module) {
  NEEDS_CONTEXT();
  return destroy(module);
}

int cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
  (void)name;
  NEEDS_CONTEXT();
  MAY_FAIL()
  *function = (cu_function)module;
  return CU_OK;
}

int cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   cu_stream stream, void **arguments, void **extra) {
  require(function != NULL && grid_x > 0 && block_x > 0 && block_x <= 1024 && shared_bytes == 0 &&
              grid_y * grid_z * block_y * block_z == 1 && arguments != NULL && extra == NULL,
          __func__);
  NEEDS_CONTEXT();
  MAY_FAIL()
  ++cuda_mock.launches;
  cuda_mock.first_argument = *(void **)arguments[0];
  return queue_work(stream);
}

void *cuda_mock_first_argument(void) {
  return cuda_mock.first_argument;
}

/* ---- NVRTC ---------------------------------------------------------------------------------- */

const char *nvrtcGetErrorString(int code) {
  return code == COMPILATION ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_UNKNOWN";
}

int nvrtcVersion(int *major, int *minor) {
  *major = cuda_mock.nvrtc_major;
  *minor = cuda_mock.nvrtc_minor;
  return 0;
}

static const int architectures[] = {75, 80, 90};

int nvrtcGetNumSupportedArchs(int *count) {
  *count = sizeof architectures / sizeof *architectures;
  return 0;
}

int nvrtcGetSupportedArchs(int *known) {
  memcpy(known, architectures, sizeof architectures);
  return 0;
}

/* The program is one byte, which says whether its source has a fault. */
int nvrtcCreateProgram(nvrtc_program *program, const char *source, const char *name, int count,
                       const char *const *headers, const char *const *header_names) {
  (void)name, (void)count, (void)headers, (void)header_names;
  MAY_FAIL()
  *program = create();
  *(bool *)*program = strstr(source, "nonsense") != NULL;
  return 0;
}

int nvrtcDestroyProgram(nvrtc_program *program) {
  return destroy(*program);
}

int nvrtcCompileProgram(nvrtc_program program, int count, const char *const *options) {
  require(count > 0, __func__);
  MAY_FAIL()
  ++cuda_mock.builds;
  (void)snprintf(cuda_mock.architecture, sizeof cuda_mock.architecture, "%s",
                 strchr(options[0], '=') + 1);
  return *(bool *)program ? COMPILATION : 0;
}

#define GIVES_TEXT(name, text) \
  int name##Size(nvrtc_program program, size_t *bytes) { \
    (void)program; \
    MAY_FAIL() \
    *bytes = sizeof(text); \
    return 0; \
  } \
  int name(nvrtc_program program, char *bytes) { \
    (void)program; \
    MAY_FAIL() \
    memcpy(bytes, text, sizeof(text)); \
    return 0; \
  }

GIVES_TEXT(nvrtcGetCUBIN, image_text)
GIVES_TEXT(nvrtcGetPTX, image_text)
GIVES_TEXT(nvrtcGetProgramLog, MOCK_LOG)
