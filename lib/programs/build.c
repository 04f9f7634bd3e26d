/* Makes a program's executable, from a saved binary or from source code. */
#include "base/memory.h"
#include "io/files.h"
#include "programs/binaries.h"
#include "programs/exclusion.h"
#include "programs/program.h"

static int32_t build_source(sxl_program *program) {
  SXL_CHECK(program->source != NULL, SXL_ERROR_ARGUMENT, "the program has no source to build");
  struct sxl_executable *executable = &program->executable;
  struct sxl_text options = {0};
  sxl_text_append(&options, "-cl-kernel-arg-info %s", program->options);
  executable->options = options.data;
  SXL_TRY(options.status);
  executable->recipe = sxl_program_recipe(program);
  const char *parts[] = {sxl_text_string(&program->defines), "\n#line 1\n", program->source};
  CL_CREATE(executable->handle, clCreateProgramWithSource, program->device->context,
            SXL_COUNT_OF(parts), parts, NULL);
  SXL_TRY(sxl_program_compile(program, SXL_ERROR_ARGUMENT));
  return sxl_signatures_query(&executable->signatures, executable->handle);
}

static void clear_log(sxl_program *program) {
  free(program->log.data);
  program->log = (struct sxl_text){0};
}

/* Builds from the file at `path` if there is one and it is usable, and otherwise from source
 * code. */
static int32_t make_executable(sxl_program *program, const char *path, bool *from_source) {
  SXL_TRY(sxl_program_check_unbuilt(program));
  SXL_TRY(sxl_cl_check_process());
  clear_log(program);
  int32_t status = SXL_OK;
  *from_source = path == NULL;
  if (path != NULL) {
    status = sxl_blame_file(path, sxl_program_read_binary(program, path));
    *from_source = status != SXL_OK && status != SXL_ERROR_MEMORY && program->source != NULL;
    if (*from_source) {
      sxl_program_discard_executable(program);
      clear_log(program);
      sxl_text_append(&program->log, "%s; building from source\n", sxl_error_message());
    }
  }
  if (*from_source) {
    status = build_source(program);
  }
  if (status != SXL_OK) {
    sxl_program_discard_executable(program);
  }
  program->built = status == SXL_OK;
  return status;
}

SXL_EXPORT int32_t sxl_program_build(sxl_program *program) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_TRY(sxl_enter(&program->busy, "program"));
  bool from_source = false;
  return sxl_leave(&program->busy, make_executable(program, NULL, &from_source));
}

SXL_EXPORT int32_t sxl_program_load(sxl_program *program, const char *path, int32_t *rebuilt) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(path);
  SXL_TRY(sxl_enter(&program->busy, "program"));
  bool from_source = false;
  SXL_TRY(sxl_leave(&program->busy, make_executable(program, path, &from_source)));
  if (rebuilt != NULL) {
    *rebuilt = from_source;
  }
  return SXL_OK;
}
