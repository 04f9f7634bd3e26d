#include "support/fixtures.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
  void *object;
  enum kept kind;
  struct entry *next;
};

static struct entry *kept;

void require_success(const char *file, int line, const char *call, int32_t status) {
  if (status != SXL_OK) {
    fail_at(file, line, "%s gave %s: %s", call, sxl_status_name(status), sxl_error_message());
  }
}

void *keep(void *object, enum kept kind) {
  struct entry *entry = malloc(sizeof *entry);
  if (entry == NULL) {
    abort();
  }
  *entry = (struct entry){object, kind, kept};
  kept = entry;
  return object;
}

static void release(const struct entry *entry) {
  switch (entry->kind) {
  case KEPT_MEMORY:
    free(entry->object);
    break;
  case KEPT_TABLE:
    sxl_table_release(entry->object);
    break;
  case KEPT_ELEMENTS:
    sxl_elements_release(entry->object);
    break;
  case KEPT_PARTICLES:
    sxl_particles_release(entry->object);
    break;
  case KEPT_SOURCE:
    sxl_source_release(entry->object);
    break;
  case KEPT_JOB:
    sxl_job_release(entry->object);
    break;
  case KEPT_STUDY:
    sxl_study_release(entry->object);
    break;
  case KEPT_CONTROLLER:
    sxl_controller_release(entry->object);
    break;
  case KEPT_PROGRAM:
    sxl_program_release(entry->object);
    break;
  case KEPT_CHARGES:
    sxl_charges_release(entry->object);
    break;
  case KEPT_KERNEL:
    sxl_kernel_release(entry->object);
    break;
  case KEPT_BUFFER:
    sxl_buffer_release(entry->object);
    break;
  }
}

void release_kept(void) {
  while (kept != NULL) {
    struct entry *entry = kept;
    kept = entry->next;
    release(entry);
    free(entry);
  }
}

void *scratch(int64_t count, size_t item_size) {
  void *memory = calloc((size_t)count + 1, item_size);
  if (memory == NULL) {
    abort();
  }
  return keep(memory, KEPT_MEMORY);
}

char *vtext_of(const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *text = scratch(length + 1, 1);
  (void)vsnprintf(text, (size_t)length + 1, format, arguments);
  return text;
}

char *text_of(const char *format, ...) {
  char *text = NULL;
  FORMAT_INTO(text, format);
  return text;
}
