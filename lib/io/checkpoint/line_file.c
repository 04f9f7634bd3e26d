/* Loads and saves a line: by itself in the format of a checkpoint, which holds all of it, or else
 * as Xsuite's JSON. */
#include "base/arithmetic.h"
#include "io/checkpoint/line.h"
#include "io/xsuite/lattice_file.h"

#include <string.h>

#define KIND_OF_FILE "line"
#define SUFFIX ".sxl"

static bool names_line_file(const char *path) {
  const size_t length = strlen(path);
  return length >= strlen(SUFFIX) && sxl_text_contains(path + length - strlen(SUFFIX), SUFFIX);
}

static int32_t walk(struct sxl_container *file, void *elements) {
  sxl_container_enter(file, "line", 0);
  SXL_TRY(sxl_walk_line(file, elements, NULL));
  sxl_container_leave(file);
  return SXL_OK;
}

static int32_t save_line_file(const sxl_elements *elements, const char *path) {
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements,
                             sxl_container_write(path, KIND_OF_FILE, walk, (void *)elements));
}

static int32_t load_line_file(const char *path, sxl_elements **elements) {
  sxl_elements *created = NULL;
  SXL_TRY(sxl_elements_create(&created));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_container_read(path, KIND_OF_FILE, walk, created);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(sxl_release_if_failed(created, status));
  *elements = created;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_load(const char *path, const char *line, sxl_elements **elements) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(elements);
  if (names_line_file(path)) {
    SXL_CHECK(line == NULL, SXL_ERROR_ARGUMENT, "%s holds one line, so '%s' cannot be picked", path,
              line);
    return load_line_file(path, elements);
  }
  return sxl_load_xsuite_file(path, line, elements);
}

SXL_EXPORT int32_t sxl_elements_save(const sxl_elements *elements, const char *path) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(path);
  if (names_line_file(path)) {
    return save_line_file(elements, path);
  }
  return sxl_save_xsuite_file(elements, path);
}
