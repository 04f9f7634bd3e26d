/* A list of the resources that VkFFT acquires. When a call fails, VkFFT drops the cause, and leaks
 * some of its memory and OpenCL objects. These functions act on the list that the thread has
 * open. */
#ifndef SXL_BACKENDS_OPENCL_VKFFT_RESOURCES_H
#define SXL_BACKENDS_OPENCL_VKFFT_RESOURCES_H

#include "backends/opencl/api.h"

enum sxl_resource_kind { HELD_MEMORY, HELD_BUFFER, HELD_KERNEL, HELD_PROGRAM, HELD_QUEUE };

struct sxl_resources {
  struct sxl_resource *entries;
  int64_t count, capacity;
  int32_t status; /* That of the first failure since the list was opened. */
};

void sxl_resources_open(struct sxl_resources *resources);

/* Zeroed memory, or NULL. */
void *sxl_resources_allocate(size_t count, size_t item_size);

/* These pass on the outcome of the OpenCL function `call`. */
cl_int sxl_resources_note(cl_int code, const char *call);
void *sxl_resources_add(enum sxl_resource_kind kind, void *object, cl_int *code, const char *call);

/* Frees or releases an object, if it is still in the list. */
cl_int sxl_resources_release(void *object);

/* Releases all that is still in the list, and the list's own memory. */
void sxl_resources_release_all(void);

#endif
