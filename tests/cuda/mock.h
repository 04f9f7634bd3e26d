/* Stand-ins for CUDA's driver and NVRTC. They hold memory, run no kernel, and fail when told to.
 * They abort at a call that the real ones would not survive. The GPUs are "Mock G100" and, as
 * cuda:1, "Mock Z9". */
#ifndef SXL_TESTS_CUDA_MOCK_H
#define SXL_TESTS_CUDA_MOCK_H

#include "backends/cuda/api.h"
#include "backends/cuda/nvrtc.h"

#define MOCK_LOG "line 7: the compiler is only a mock"

struct cuda_mock {
  /* What the test asks of the mock. */
  int driver_version, devices, capability, compute_mode;
  int nvrtc_major, nvrtc_minor;
  size_t memory;
  int failing_call; /* Counted from 1. */
  int failing_code;
  bool refuses_next_image;
  bool has_other_context; /* All memory seems to belong to a context that is no primary one. */
  void (*inspect_image)(const char *image);

  /* The test sets this as if it had queued work. Waiting for the context clears it. */
  bool has_users_work;

  /* Observations. */
  const char *failed_name;
  int calls, starts, builds, launches, live_objects, entered_contexts, context_waits, stream_waits;
  int races; /* The launches, copies and releases of memory that overtook the user's work. */
  bool has_our_work;
  size_t used_memory, bytes_to_device, bytes_to_host;
  void *first_argument;  /* Of the last launch. For tracking, that is the field x. */
  char architecture[32]; /* Of the last build. */
};

extern struct cuda_mock cuda_mock;
extern const struct cuda_mock usual_cuda_mock;

/* A user's zeroed array on a device. The mock's memory is the host's, so the test can read it. */
void *cuda_mock_allocate(int device, size_t bytes);
void cuda_mock_free(void *address);

/* For the languages that cannot read the struct. */
void *cuda_mock_first_argument(void);

#define DECLARE(name, ...) int name(__VA_ARGS__);
SXL_CU_FUNCTIONS(DECLARE)
SXL_NVRTC_FUNCTIONS(DECLARE)
const char *nvrtcGetErrorString(int code);

#endif
