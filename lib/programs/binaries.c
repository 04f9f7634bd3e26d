/* Saved programs. A file is lines of text, each a key and a value:
 *
 *   sixlane-program 1
 *   checksum HASH     of all that follows
 *   device TEXT       the device and its driver
 *   recipe HASH       of the source, defines and options
 *   options TEXT
 *   kernel NAME       for each kernel, since a driver need not know a binary's parameters;
 *   parameter NAME      then these four for each of its parameters
 *   type TEXT
 *   space NAME
 *   access read|write
 *   binary HEX
 */
#include "programs/binaries.h"

#include "base/hash.h"
#include "base/memory.h"
#include "io/files.h"

#include <string.h>

#define MAGIC "sixlane-program"
#define FORMAT_VERSION "1"
#define HASH_FORMAT "%016" PRIx64

enum { MOST_DEVICES = 256, DRIVER_BYTES = 1024 };

static const char hex_digits[] = "0123456789abcdef";

static int32_t append_identity(struct sxl_text *text, const struct sxl_cl_device *device) {
  char driver[DRIVER_BYTES] = "";
  CL_TRY(clGetDeviceInfo, device->id, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
  const struct sxl_device_info *info = &device->gpu.head.info;
  sxl_text_append(text, "%s (%s, %s, driver %.*s)", info->name, info->platform, info->version,
                  (int)strcspn(driver, "\r\n"), driver);
  return text->status;
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* The driver lists a binary for each device of the context, whether or not it was built. */
static int32_t append_binary(struct sxl_text *text, const sxl_program *program) {
  cl_program handle = program->executable.handle;
  cl_device_id devices[MOST_DEVICES] = {0};
  size_t sizes[MOST_DEVICES] = {0};
  unsigned char *binaries[MOST_DEVICES] = {0};
  cl_uint count = 0;
  CL_TRY(clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
  CL_TRY(clGetProgramInfo, handle, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
  CL_TRY(clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
  cl_uint ours = 0;
  while (ours + 1 < count && devices[ours] != program->device->id) {
    ++ours;
  }
  SXL_CHECK(sizes[ours] > 0, SXL_ERROR_UNSUPPORTED, "the driver gives no binary of the program");
  SXL_NEW(binaries[ours], (int64_t)sizes[ours]);
  const cl_int code = sxl_cl.clGetProgramInfo(handle, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                                              binaries, NULL);
  for (size_t i = 0; i < sizes[ours]; ++i) {
    const char pair[] = {hex_digits[binaries[ours][i] >> 4], hex_digits[binaries[ours][i] & 15]};
    sxl_text_append_bytes(text, pair, sizeof pair);
  }
  free(binaries[ours]);
  return sxl_cl_status(code, "clGetProgramInfo");
}

static int32_t compose_body(struct sxl_text *body, const sxl_program *program) {
  const struct sxl_executable *executable = &program->executable;
  sxl_text_append(body, "device ");
  SXL_TRY(append_identity(body, program->device));
  sxl_text_append(body, "\nrecipe " HASH_FORMAT "\noptions %s\n", executable->recipe,
                  executable->options);
  for (int64_t k = 0; k < executable->signatures.count; ++k) {
    const struct sxl_signature *kernel = &executable->signatures.kernels[k];
    sxl_text_append(body, "kernel %s\n", kernel->symbol);
    for (int64_t i = 0; i < kernel->count; ++i) {
      const struct sxl_parameter *parameter = &kernel->parameters[i];
      sxl_text_append(body, "parameter %s\ntype %s\nspace %s\naccess %s\n", parameter->name,
                      parameter->type_name, sxl_address_space_names[parameter->space],
                      parameter->read_only ? "read" : "write");
    }
  }
  sxl_text_append(body, "binary ");
  SXL_TRY(append_binary(body, program));
  sxl_text_append(body, "\n");
  return body->status;
}

static int32_t write_with_checksum(struct sxl_output *output, void *context) {
  const struct sxl_text *body = context;
  struct sxl_text head = {0};
  sxl_text_append(&head, MAGIC " " FORMAT_VERSION "\nchecksum " HASH_FORMAT "\n",
                  sxl_hash_text(SXL_EMPTY_HASH, body->data));
  const int32_t status =
      head.status != SXL_OK ? head.status : sxl_write(output, head.data, (size_t)head.length);
  free(head.data);
  return status != SXL_OK ? status : sxl_write(output, body->data, (size_t)body->length);
}

SXL_EXPORT int32_t sxl_program_save(const sxl_program *program, const char *path) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(path);
  SXL_TRY(sxl_program_check_built(program));
  SXL_TRY(sxl_cl_check_process());
  struct sxl_text body = {0};
  int32_t status = compose_body(&body, program);
  if (status == SXL_OK) {
    status = sxl_blame_file(path, sxl_write_file(path, "bin", write_with_checksum, &body));
  }
  free(body.data);
  return status;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* If the line at the cursor has this key, terminates the line, moves the cursor past it, and
 * returns its value. Otherwise returns NULL. */
static char *take(char **cursor, const char *key) {
  const size_t length = strlen(key);
  char *end = strchr(*cursor, '\n');
  if (end == NULL || strncmp(*cursor, key, length) != 0 || (*cursor)[length] != ' ') {
    return NULL;
  }
  char *value = *cursor + length + 1;
  *end = '\0';
  *cursor = end + 1;
  return value;
}

static int32_t require(char **cursor, const char *key, char **value) {
  *value = take(cursor, key);
  SXL_CHECK(*value != NULL, SXL_ERROR_FORMAT, "it is damaged: a line '%s' is missing", key);
  return SXL_OK;
}

static int32_t check_header(char **cursor) {
  char *value = take(cursor, MAGIC);
  SXL_CHECK(value != NULL, SXL_ERROR_FORMAT, "it is not a program that sixlane saved");
  SXL_CHECK(strcmp(value, FORMAT_VERSION) == 0, SXL_ERROR_UNSUPPORTED,
            "it has version %.20s of the format, but this release reads version " FORMAT_VERSION,
            value);
  SXL_TRY(require(cursor, "checksum", &value));
  SXL_CHECK(strtoull(value, NULL, 16) == sxl_hash_text(SXL_EMPTY_HASH, *cursor), SXL_ERROR_FORMAT,
            "it is damaged or truncated: its checksum is wrong");
  return SXL_OK;
}

static int32_t check_device(const char *saved, const struct sxl_cl_device *device) {
  struct sxl_text ours = {0};
  int32_t status = append_identity(&ours, device);
  if (status == SXL_OK && strcmp(saved, ours.data) != 0) {
    status = SXL_FAIL(SXL_ERROR_UNSUPPORTED, "it was built for %s, but the device is %s", saved,
                      ours.data);
  }
  free(ours.data);
  return status;
}

static bool includes_files(const sxl_program *program) {
  for (const char *mark = strchr(program->source, '#'); mark != NULL;
       mark = strchr(mark + 1, '#')) {
    if (strncmp(mark + 1 + strspn(mark + 1, " \t"), "include", strlen("include")) == 0) {
      return true;
    }
  }
  return false;
}

static int32_t check_recipe(const sxl_program *program) {
  if (program->source != NULL) {
    SXL_CHECK(program->executable.recipe == sxl_program_recipe(program), SXL_ERROR_UNSUPPORTED,
              "it is stale: it came from other source, defines or options");
    SXL_CHECK(!includes_files(program), SXL_ERROR_UNSUPPORTED,
              "it may be stale: the source includes files, which may have changed");
  }
  return SXL_OK;
}

static int32_t read_parameter(char **cursor, const char *name, struct sxl_signatures *signatures) {
  char *type = NULL;
  char *space_name = NULL;
  char *access = NULL;
  SXL_TRY(require(cursor, "type", &type));
  SXL_TRY(require(cursor, "space", &space_name));
  SXL_TRY(require(cursor, "access", &access));
  for (int space = 0; space < ADDRESS_SPACES; ++space) {
    if (strcmp(space_name, sxl_address_space_names[space]) == 0) {
      return sxl_signatures_add_parameter(signatures, name, type, space,
                                          strcmp(access, "read") == 0);
    }
  }
  return SXL_FAIL(SXL_ERROR_FORMAT, "it is damaged: '%s' is not an address space", space_name);
}

static int32_t read_signatures(char **cursor, struct sxl_signatures *signatures) {
  for (char *kernel = take(cursor, "kernel"); kernel != NULL; kernel = take(cursor, "kernel")) {
    SXL_TRY(sxl_signatures_add_kernel(signatures, kernel));
    for (char *name = take(cursor, "parameter"); name != NULL; name = take(cursor, "parameter")) {
      SXL_TRY(read_parameter(cursor, name, signatures));
    }
  }
  return SXL_OK;
}

/* Decodes the digits in place. */
static int32_t build_binary(sxl_program *program, char *hex) {
  const size_t bytes = strspn(hex, hex_digits) / 2;
  SXL_CHECK(bytes > 0 && hex[2 * bytes] == '\0', SXL_ERROR_FORMAT,
            "it is damaged: its binary is not pairs of hexadecimal digits");
  for (size_t i = 0; i < bytes; ++i) {
    hex[i] = (char)(16 * (strchr(hex_digits, hex[2 * i]) - hex_digits) +
                    (strchr(hex_digits, hex[2 * i + 1]) - hex_digits));
  }
  const unsigned char *binary = (const unsigned char *)hex;
  cl_int code = CL_SUCCESS;
  program->executable.handle = sxl_cl.clCreateProgramWithBinary(
      program->device->context, 1, &program->device->id, &bytes, &binary, NULL, &code);
  SXL_CHECK(code != CL_INVALID_BINARY, SXL_ERROR_UNSUPPORTED, "the driver refuses its binary");
  SXL_TRY(sxl_cl_status(code, "clCreateProgramWithBinary"));
  return sxl_program_compile(program, SXL_ERROR_UNSUPPORTED);
}

static int32_t parse(sxl_program *program, char *cursor) {
  struct sxl_executable *executable = &program->executable;
  char *value = NULL;
  SXL_TRY(check_header(&cursor));
  SXL_TRY(require(&cursor, "device", &value));
  SXL_TRY(check_device(value, program->device));
  SXL_TRY(require(&cursor, "recipe", &value));
  executable->recipe = strtoull(value, NULL, 16);
  SXL_TRY(check_recipe(program));
  SXL_TRY(require(&cursor, "options", &value));
  executable->options = sxl_duplicate(value);
  if (executable->options == NULL) {
    return SXL_ERROR_MEMORY;
  }
  SXL_TRY(read_signatures(&cursor, &executable->signatures));
  SXL_TRY(require(&cursor, "binary", &value));
  return build_binary(program, value);
}

int32_t sxl_program_read_binary(sxl_program *program, const char *path) {
  struct sxl_text text = {0};
  int32_t status = sxl_read_file(path, INT32_MAX, &text);
  if (status == SXL_OK) {
    status = parse(program, text.data);
  }
  free(text.data);
  return status;
}
