#include "io/checkpoint/line_file.h"

#include "base/arithmetic.h"
#include "io/checkpoint/line.h"

#include <string.h>

#define KIND_OF_FILE "line"
#define SUFFIX ".sxl"

bool sxl_names_line_file(const char *path) {
  const size_t length = strlen(path);
  return length >= strlen(SUFFIX) && sxl_text_contains(path + length - strlen(SUFFIX), SUFFIX);
}

static int32_t walk(struct sxl_container *file, void *elements) {
  sxl_container_enter(file, "line", 0);
  SXL_TRY(sxl_walk_line(file, elements, NULL));
  sxl_container_leave(file);
  return SXL_OK;
}

int32_t sxl_save_line_file(const sxl_elements *elements, const char *path) {
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements,
                             sxl_container_write(path, KIND_OF_FILE, walk, (void *)elements));
}

int32_t sxl_load_line_file(const char *path, sxl_elements **elements) {
  sxl_elements *created = NULL;
  SXL_TRY(sxl_elements_create(&created));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_container_read(path, KIND_OF_FILE, walk, created);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(sxl_release_if_failed(created, status));
  *elements = created;
  return SXL_OK;
}
