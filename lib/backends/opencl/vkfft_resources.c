#include "backends/opencl/vkfft_resources.h"

#include "base/memory.h"

struct sxl_resource {
  enum sxl_resource_kind kind;
  void *object;
};

static _Thread_local struct sxl_resources *open_resources;

void sxl_resources_open(struct sxl_resources *resources) {
  open_resources = resources;
  resources->status = SXL_OK;
}

static cl_int release(struct sxl_resource entry) {
  switch (entry.kind) {
  case HELD_BUFFER:
    return sxl_cl.clReleaseMemObject(entry.object);
  case HELD_KERNEL:
    return sxl_cl.clReleaseKernel(entry.object);
  case HELD_PROGRAM:
    return sxl_cl.clReleaseProgram(entry.object);
  case HELD_QUEUE:
    return sxl_cl.clReleaseCommandQueue(entry.object);
  case HELD_MEMORY:
    free(entry.object);
  }
  return CL_SUCCESS;
}

static int32_t append(struct sxl_resource entry) {
  SXL_RESERVE(open_resources->entries, open_resources->capacity, open_resources->count + 1);
  open_resources->entries[open_resources->count++] = entry;
  return SXL_OK;
}

/* Adds an object to the list and returns it. Returns NULL if the object is NULL or the list cannot
 * grow. */
static void *hold(struct sxl_resource entry) {
  if (entry.object != NULL && append(entry) == SXL_OK) {
    return entry.object;
  }
  if (entry.object != NULL) {
    release(entry);
  }
  open_resources->status = SXL_ERROR_MEMORY;
  return NULL;
}

void *sxl_resources_allocate(size_t count, size_t item_size) {
  return hold((struct sxl_resource){HELD_MEMORY, sxl_allocate((int64_t)count, item_size)});
}

cl_int sxl_resources_note(cl_int code, const char *call) {
  if (open_resources->status == SXL_OK) {
    open_resources->status = sxl_cl_status(code, call);
  }
  return code;
}

void *sxl_resources_add(enum sxl_resource_kind kind, void *object, cl_int *code, const char *call) {
  if (sxl_resources_note(*code, call) != CL_SUCCESS) {
    return NULL;
  }
  void *held = hold((struct sxl_resource){kind, object});
  *code = held != NULL ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
  return held;
}

cl_int sxl_resources_release(void *object) {
  for (int64_t i = 0; i < open_resources->count; ++i) {
    const struct sxl_resource entry = open_resources->entries[i];
    if (entry.object == object) {
      open_resources->entries[i] = open_resources->entries[--open_resources->count];
      return release(entry);
    }
  }
  return CL_SUCCESS;
}

void sxl_resources_release_all(void) {
  while (open_resources->count > 0) {
    const struct sxl_resource entry = open_resources->entries[--open_resources->count];
    if (entry.kind == HELD_MEMORY || !sxl_cl_is_forked()) {
      release(entry);
    }
  }
  free(open_resources->entries);
  open_resources = NULL;
}
