/* The sxl_program handle, its defines, and the call to the compiler. */
#include "programs/program.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/profile.h"
#include "base/table.h"
#include "programs/exclusion.h"

#include <string.h>

void sxl_program_discard_executable(sxl_program *program) {
  struct sxl_executable *executable = &program->executable;
  if (executable->handle != NULL && !sxl_cl_is_forked()) {
    sxl_cl.clReleaseProgram(executable->handle);
  }
  sxl_signatures_free(&executable->signatures);
  free(executable->options);
  *executable = (struct sxl_executable){0};
}

static void finalize(struct sxl_object *object) {
  sxl_program *program = (sxl_program *)object;
  sxl_program_discard_executable(program);
  free(program->source);
  free(program->options);
  free(program->defines.data);
  free(program->log.data);
  sxl_controller_release(program->controller);
}

const struct sxl_class sxl_program_class = {"sxl_program", finalize};

static bool is_one_line(const char *text) {
  return strpbrk(text, "\r\n") == NULL;
}

SXL_EXPORT int32_t sxl_program_create(sxl_controller *controller, const char *source,
                                      const char *options, sxl_program **program) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(program);
  options = options != NULL ? options : "";
  SXL_CHECK(source != NULL || *options == '\0', SXL_ERROR_ARGUMENT,
            "a program without source takes no options");
  SXL_CHECK(is_one_line(options), SXL_ERROR_ARGUMENT, "the options hold a line break");
  struct sxl_cl_device *device = NULL;
  SXL_TRY(sxl_cl_device_of(controller, &device));
  sxl_program *created = sxl_object_create(&sxl_program_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->controller = sxl_object_retain(controller, &sxl_controller_class);
  created->device = device;
  created->source = source != NULL ? sxl_duplicate(source) : NULL;
  created->options = sxl_duplicate(options);
  if (created->options == NULL || (source != NULL && created->source == NULL)) {
    sxl_program_release(created);
    return SXL_ERROR_MEMORY;
  }
  *program = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_program_retain(sxl_program *program) {
  sxl_object_retain(program, &sxl_program_class);
}

SXL_EXPORT void sxl_program_release(sxl_program *program) {
  sxl_object_release(program, &sxl_program_class);
}

int32_t sxl_program_check_built(const sxl_program *program) {
  SXL_CHECK(program->built, SXL_ERROR_ARGUMENT, "the program has not been built or loaded");
  return SXL_OK;
}

int32_t sxl_program_check_unbuilt(const sxl_program *program) {
  SXL_CHECK(!program->built, SXL_ERROR_ARGUMENT, "the program is already built, and cannot change");
  return SXL_OK;
}

static bool is_identifier(const char *name) {
  static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  return *name != '\0' && !(*name >= '0' && *name <= '9') && name[strspn(name, allowed)] == '\0';
}

static bool is_defined(const sxl_program *program, const char *name) {
  const size_t length = strlen(name);
  for (const char *line = strchr(sxl_text_string(&program->defines), '\n'); line != NULL;
       line = strchr(line + 1, '\n')) {
    const char *defined = line + strlen("\n#define ");
    if (strncmp(defined, name, length) == 0 && defined[length] == ' ') {
      return true;
    }
  }
  return false;
}

/* Drivers split options each in their own way, so a define goes into the source instead. The empty
 * comment keeps a last backslash, or a comment left open, from reaching the next line. */
static int32_t define(sxl_program *program, const char *name, const char *value) {
  SXL_TRY(sxl_program_check_unbuilt(program));
  SXL_CHECK(program->source != NULL, SXL_ERROR_ARGUMENT,
            "a program without source takes no defines");
  SXL_CHECK(is_identifier(name), SXL_ERROR_ARGUMENT, "the define '%s' is not an identifier", name);
  SXL_CHECK(is_one_line(value), SXL_ERROR_ARGUMENT, "the value of %s holds a line break", name);
  SXL_CHECK(!is_defined(program, name), SXL_ERROR_ARGUMENT, "%s is already defined", name);
  sxl_text_append(&program->defines, "\n#define %s %s /**/", name, value);
  const int32_t status = program->defines.status;
  program->defines.status = SXL_OK;
  return status;
}

SXL_EXPORT int32_t sxl_program_define(sxl_program *program, const char *name, const char *value) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(value);
  SXL_TRY(sxl_enter(&program->busy, "program"));
  return sxl_leave(&program->busy, define(program, name, value));
}

uint64_t sxl_program_recipe(const sxl_program *program) {
  const uint64_t hash = sxl_hash_text(SXL_EMPTY_HASH, sxl_text_string(&program->defines));
  return sxl_hash_text(sxl_hash_text(hash, program->source), program->options);
}

int32_t sxl_program_compile(sxl_program *program, int32_t refusal) {
  struct sxl_executable *executable = &program->executable;
  const double start = sxl_now();
  const cl_int code = sxl_cl.clBuildProgram(executable->handle, 1, &program->device->id,
                                            executable->options, NULL, NULL);
  executable->seconds = sxl_now() - start;
  char *log = sxl_cl_build_log(program->device, executable->handle);
  sxl_text_append(&program->log, "%s", log != NULL ? log : "");
  free(log);
  int32_t status = sxl_cl_status(code, "clBuildProgram");
  if (code == CL_INVALID_BUILD_OPTIONS) {
    status = SXL_FAIL(refusal, "the compiler refuses the options '%s'", program->options);
  } else if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY) {
    status = SXL_FAIL(refusal, "the program does not compile");
  }
  if (status != SXL_OK) {
    sxl_cl_append_build_log(program->device, executable->handle);
    return status;
  }
  return program->log.status;
}

SXL_EXPORT int32_t sxl_program_get_log(sxl_program *program, const char **log) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(log);
  const bool may_change = !program->built;
  SXL_TRY(may_change ? sxl_enter(&program->busy, "program") : SXL_OK);
  *log = sxl_text_string(&program->log);
  return may_change ? sxl_leave(&program->busy, SXL_OK) : SXL_OK;
}

SXL_EXPORT int32_t sxl_program_describe(const sxl_program *program, sxl_table **kernels) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(kernels);
  SXL_TRY(sxl_program_check_built(program));
  const struct sxl_signatures *signatures = &program->executable.signatures;
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", signatures->count);
  for (int64_t row = 0; row < signatures->count; ++row) {
    sxl_table_set_text(&table, names, row, signatures->kernels[row].name);
  }
  return sxl_table_finish(&table, kernels);
}
