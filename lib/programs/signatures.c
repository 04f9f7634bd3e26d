#include "config.h"

#include "programs/signatures.h"

#include "base/memory.h"
#include "base/name_list.h"

#include <string.h>

/* Long enough for any name; a driver fails rather than cut one short. */
enum { NAME_BYTES = 4096 };

static const char digits[] = "0123456789";

const char *const sxl_address_space_names[ADDRESS_SPACES] = {"private", "global", "constant",
                                                             "local"};

/* PoCL's macros put a prefix on every name that a built-in function has, such as step or length. */
static const char *name_in_source(const char *symbol) {
  static const char prefix[] = "_cl_";
  return strncmp(symbol, prefix, strlen(prefix)) == 0 ? symbol + strlen(prefix) : symbol;
}

int32_t sxl_signatures_add_kernel(struct sxl_signatures *signatures, const char *symbol) {
  SXL_RESERVE(signatures->kernels, signatures->capacity, signatures->count + 1);
  char *copy = sxl_duplicate(symbol);
  if (copy == NULL) {
    return SXL_ERROR_MEMORY;
  }
  signatures->kernels[signatures->count++] =
      (struct sxl_signature){.symbol = copy, .name = name_in_source(copy)};
  return SXL_OK;
}

/* Reads a type's name as drivers give it, such as "uint", "float4*" or "struct cell*". */
static void classify(struct sxl_parameter *parameter) {
  static const struct {
    const char *suffix;
    size_t lanes;
  } vectors[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};
  const char *name = parameter->type_name;
  parameter->is_resource = parameter->space == SPACE_PRIVATE
                               ? strcmp(name, "sampler_t") == 0 || strcmp(name, "queue_t") == 0
                               : strncmp(name, "image", 5) == 0 && strchr(name, '*') == NULL;
  parameter->lanes = 1;
  const size_t stem = strcspn(name, "0123456789 *");
  const size_t width = strspn(name + stem, digits);
  const char *rest = name + stem + width;
  for (int64_t i = 0; i < SXL_COUNT_OF(vectors); ++i) {
    if (strlen(vectors[i].suffix) == width && strncmp(vectors[i].suffix, name + stem, width) == 0 &&
        rest[strspn(rest, " *")] == '\0') {
      parameter->type = sxl_number_type_named(name, stem);
      parameter->lanes = vectors[i].lanes;
    }
  }
}

int32_t sxl_signatures_add_parameter(struct sxl_signatures *signatures, const char *name,
                                     const char *type_name, enum sxl_address_space space,
                                     bool read_only) {
  struct sxl_signature *kernel = &signatures->kernels[signatures->count - 1];
  SXL_RESERVE(kernel->parameters, kernel->capacity, kernel->count + 1);
  struct sxl_parameter *parameter = &kernel->parameters[kernel->count++];
  *parameter = (struct sxl_parameter){.name = sxl_duplicate(name),
                                      .type_name = sxl_duplicate(type_name),
                                      .space = space,
                                      .read_only = read_only};
  if (parameter->name == NULL || parameter->type_name == NULL) {
    return SXL_ERROR_MEMORY;
  }
  classify(parameter);
  return SXL_OK;
}

static enum sxl_address_space space_of(cl_kernel_arg_address_qualifier qualifier) {
  switch (qualifier) {
  case CL_KERNEL_ARG_ADDRESS_GLOBAL:
    return SPACE_GLOBAL;
  case CL_KERNEL_ARG_ADDRESS_CONSTANT:
    return SPACE_CONSTANT;
  case CL_KERNEL_ARG_ADDRESS_LOCAL:
    return SPACE_LOCAL;
  default:
    return SPACE_PRIVATE;
  }
}

static int32_t query_parameters(struct sxl_signatures *signatures, cl_kernel kernel) {
  cl_uint count = 0;
  CL_TRY(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  for (cl_uint i = 0; i < count; ++i) {
    char name[NAME_BYTES] = "";
    char type[NAME_BYTES] = "";
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    CL_TRY(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME, sizeof name - 1, name, NULL);
    CL_TRY(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL);
    CL_TRY(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address,
           NULL);
    CL_TRY(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
           &qualifiers, NULL);
    const enum sxl_address_space space = space_of(address);
    const bool read_only = space == SPACE_PRIVATE || space == SPACE_CONSTANT ||
                           (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    SXL_TRY(sxl_signatures_add_parameter(signatures, name_in_source(name), type, space, read_only));
  }
  return SXL_OK;
}

static int32_t query_kernels(struct sxl_signatures *signatures, cl_program program, char *names,
                             size_t bytes) {
  CL_TRY(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL);
  char *rest = NULL;
  for (char *name = strtok_r(names, ";", &rest); name != NULL; name = strtok_r(NULL, ";", &rest)) {
    SXL_TRY(sxl_signatures_add_kernel(signatures, name));
    cl_kernel kernel = NULL;
    CL_CREATE(kernel, clCreateKernel, program, name);
    const int32_t status = query_parameters(signatures, kernel);
    sxl_cl.clReleaseKernel(kernel);
    SXL_TRY(status);
  }
  return SXL_OK;
}

int32_t sxl_signatures_query(struct sxl_signatures *signatures, cl_program program) {
  size_t bytes = 0;
  CL_TRY(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes);
  char *names = NULL;
  SXL_NEW(names, (int64_t)bytes + 1);
  const int32_t status = query_kernels(signatures, program, names, bytes + 1);
  free(names);
  return status;
}

void sxl_signatures_free(struct sxl_signatures *signatures) {
  for (int64_t k = 0; k < signatures->count; ++k) {
    const struct sxl_signature *kernel = &signatures->kernels[k];
    for (int64_t i = 0; i < kernel->count; ++i) {
      free(kernel->parameters[i].name);
      free(kernel->parameters[i].type_name);
    }
    free(kernel->parameters);
    free(kernel->symbol);
  }
  free(signatures->kernels);
  *signatures = (struct sxl_signatures){0};
}

int32_t sxl_signatures_find(const struct sxl_signatures *signatures, const char *name,
                            const struct sxl_signature **signature) {
  const struct sxl_name_list names = SXL_NAMES_OF(signatures->kernels, signatures->count);
  const int64_t index = sxl_index_of(names, name);
  SXL_CHECK_LISTING(index < names.count, names, SXL_ERROR_NOT_FOUND,
                    "the program has no kernel '%s'; it has ", name);
  *signature = &signatures->kernels[index];
  return SXL_OK;
}

int32_t sxl_signature_find_parameter(const struct sxl_signature *signature, const char *parameter,
                                     int64_t *index) {
  const bool is_position = *parameter != '\0' && parameter[strspn(parameter, digits)] == '\0';
  const struct sxl_name_list names = SXL_NAMES_OF(signature->parameters, signature->count);
  *index = is_position ? strtoll(parameter, NULL, 10) : sxl_index_of(names, parameter);
  SXL_CHECK_LISTING(*index < names.count, names, SXL_ERROR_NOT_FOUND,
                    "the kernel '%s' has no parameter '%s'; it has ", signature->name, parameter);
  return SXL_OK;
}
