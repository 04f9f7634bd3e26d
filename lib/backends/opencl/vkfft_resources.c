#include "backends/opencl/vkfft_resources.h"

#include "base/memory.h"

struct sxl_ledger_entry {
  enum sxl_holding kind;
  void *object;
};

static _Thread_local struct sxl_ledger *open_ledger;

void sxl_ledger_open(struct sxl_ledger *ledger) {
  open_ledger = ledger;
  ledger->status = SXL_OK;
}

static cl_int release(struct sxl_ledger_entry entry) {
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

static int32_t append(struct sxl_ledger_entry entry) {
  SXL_RESERVE(open_ledger->entries, open_ledger->capacity, open_ledger->count + 1);
  open_ledger->entries[open_ledger->count++] = entry;
  return SXL_OK;
}

/* Returns the object; or NULL, if it is that already or there is no room to enter it. */
static void *hold(struct sxl_ledger_entry entry) {
  if (entry.object != NULL && append(entry) == SXL_OK) {
    return entry.object;
  }
  if (entry.object != NULL) {
    release(entry);
  }
  open_ledger->status = SXL_ERROR_MEMORY;
  return NULL;
}

void *sxl_ledger_allocate(size_t count, size_t item_size) {
  return hold((struct sxl_ledger_entry){HELD_MEMORY, sxl_allocate((int64_t)count, item_size)});
}

cl_int sxl_ledger_note(cl_int code, const char *call) {
  if (open_ledger->status == SXL_OK) {
    open_ledger->status = sxl_cl_status(code, call);
  }
  return code;
}

void *sxl_ledger_enter(enum sxl_holding kind, void *object, cl_int *code, const char *call) {
  if (sxl_ledger_note(*code, call) != CL_SUCCESS) {
    return NULL;
  }
  void *held = hold((struct sxl_ledger_entry){kind, object});
  *code = held != NULL ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
  return held;
}

cl_int sxl_ledger_release(void *object) {
  for (int64_t i = 0; i < open_ledger->count; ++i) {
    const struct sxl_ledger_entry entry = open_ledger->entries[i];
    if (entry.object == object) {
      open_ledger->entries[i] = open_ledger->entries[--open_ledger->count];
      return release(entry);
    }
  }
  return CL_SUCCESS;
}

void sxl_ledger_settle(void) {
  while (open_ledger->count > 0) {
    const struct sxl_ledger_entry entry = open_ledger->entries[--open_ledger->count];
    if (entry.kind == HELD_MEMORY || !sxl_cl_is_forked()) {
      release(entry);
    }
  }
  free(open_ledger->entries);
  open_ledger = NULL;
}
