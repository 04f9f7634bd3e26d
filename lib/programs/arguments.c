/* Checks a kernel's arguments against its signature, and sets them. */
#include "programs/buffer.h"
#include "programs/kernel.h"

/* One parameter of a kernel, while this thread has exclusive use of the kernel. */
struct binding {
  sxl_kernel *kernel;
  int64_t index;
  const struct sxl_parameter *parameter;
};

static int32_t open_binding(sxl_kernel *kernel, const char *parameter, struct binding *binding) {
  SXL_TRY(sxl_cl_check_process());
  SXL_TRY(sxl_signature_find_parameter(kernel->signature, parameter, &binding->index));
  binding->kernel = kernel;
  binding->parameter = &kernel->signature->parameters[binding->index];
  return sxl_enter(&kernel->busy, "kernel");
}

/* Passes on `status`, with the parameter named in the message of a failure. */
static int32_t close_binding(const struct binding *binding, int32_t status) {
  const struct sxl_parameter *parameter = binding->parameter;
  if (status != SXL_OK) {
    const bool by_value = parameter->space == SPACE_PRIVATE;
    sxl_error_prefix("the parameter '%s' of '%s' is %s%s%s: ", parameter->name,
                     binding->kernel->signature->name,
                     by_value ? "" : sxl_address_space_names[parameter->space], by_value ? "" : " ",
                     parameter->type_name);
  }
  return sxl_leave(&binding->kernel->busy, status);
}

enum kind { KIND_VALUE, KIND_ARRAY, KIND_LOCAL };

static int32_t check_kind(const struct sxl_parameter *parameter, enum kind kind,
                          const char *given) {
  static const enum kind kinds[ADDRESS_SPACES] = {[SPACE_PRIVATE] = KIND_VALUE,
                                                  [SPACE_GLOBAL] = KIND_ARRAY,
                                                  [SPACE_CONSTANT] = KIND_ARRAY,
                                                  [SPACE_LOCAL] = KIND_LOCAL};
  static const char *const wanted[] = {[KIND_VALUE] = "a value",
                                       [KIND_ARRAY] = "a buffer or a particle field",
                                       [KIND_LOCAL] = "a size of local memory"};
  SXL_CHECK(!parameter->is_resource, SXL_ERROR_UNSUPPORTED, "sixlane has no object of that type");
  SXL_CHECK(kinds[parameter->space] == kind, SXL_ERROR_ARGUMENT, "it takes %s, not %s",
            wanted[kinds[parameter->space]], given);
  return SXL_OK;
}

static void store(const struct binding *binding, struct sxl_argument argument) {
  struct sxl_argument *stored = &binding->kernel->arguments[binding->index];
  sxl_buffer_retain(argument.buffer);
  sxl_particles_retain(argument.particles);
  sxl_argument_release(stored);
  *stored = argument;
  stored->is_set = true;
}

static int32_t pass(const struct binding *binding, size_t bytes, const void *value,
                    struct sxl_argument argument) {
  CL_TRY(clSetKernelArg, binding->kernel->handle, (cl_uint)binding->index, bytes, value);
  store(binding, argument);
  return SXL_OK;
}

/* Takes the one of `integer` and `real` that is not NULL. */
static int32_t set_number(const struct binding *binding, const int64_t *integer,
                          const double *real) {
  const struct sxl_number_type *type = binding->parameter->type;
  SXL_TRY(check_kind(binding->parameter, KIND_VALUE, "a number"));
  SXL_CHECK(type != NULL && binding->parameter->lanes == 1, SXL_ERROR_ARGUMENT,
            "a vector, a struct or a typedef is set by its bytes, not by a number");
  union sxl_number number = {0};
  SXL_TRY(integer != NULL ? sxl_number_from_integer(type, *integer, &number)
                          : sxl_number_from_real(type, *real, &number));
  return pass(binding, type->bytes, &number, (struct sxl_argument){0});
}

SXL_EXPORT int32_t sxl_kernel_set_integer(sxl_kernel *kernel, const char *parameter,
                                          int64_t value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_number(&binding, &value, NULL));
}

SXL_EXPORT int32_t sxl_kernel_set_real(sxl_kernel *kernel, const char *parameter, double value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_number(&binding, NULL, &value));
}

static int32_t set_bytes(const struct binding *binding, const void *value, int64_t bytes) {
  const struct sxl_parameter *parameter = binding->parameter;
  SXL_TRY(check_kind(parameter, KIND_VALUE, "bytes"));
  SXL_CHECK(bytes > 0, SXL_ERROR_ARGUMENT, "it cannot take %" PRId64 " bytes", bytes);
  if (parameter->type != NULL) {
    const size_t expected = parameter->type->bytes * parameter->lanes;
    SXL_CHECK((size_t)bytes == expected, SXL_ERROR_ARGUMENT, "it takes %zu bytes, not %" PRId64,
              expected, bytes);
  }
  return pass(binding, (size_t)bytes, value, (struct sxl_argument){0});
}

SXL_EXPORT int32_t sxl_kernel_set_bytes(sxl_kernel *kernel, const char *parameter, int64_t bytes,
                                        const void *value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_POINTER(value);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_bytes(&binding, value, bytes));
}

static int32_t check_array_size(const struct binding *binding, int64_t count, size_t item_size) {
  const uint64_t bytes = (uint64_t)count * item_size;
  const uint64_t limit = binding->kernel->limits.constant_bytes;
  SXL_CHECK(binding->parameter->space != SPACE_CONSTANT || bytes <= limit, SXL_ERROR_ARGUMENT,
            "%" PRIu64 " bytes are too many: the device has %" PRIu64 " of constant memory", bytes,
            limit);
  return SXL_OK;
}

static int32_t set_buffer(const struct binding *binding, sxl_buffer *buffer) {
  SXL_TRY(check_kind(binding->parameter, KIND_ARRAY, "a buffer"));
  SXL_CHECK(binding->parameter->type == NULL || binding->parameter->type == buffer->type,
            SXL_ERROR_ARGUMENT, "the buffer holds %s", buffer->type->name);
  SXL_CHECK(buffer->device == binding->kernel->program->device, SXL_ERROR_ARGUMENT,
            "the buffer belongs to another controller");
  SXL_TRY(check_array_size(binding, buffer->count, buffer->type->bytes));
  return pass(binding, sizeof(cl_mem), &buffer->memory, (struct sxl_argument){.buffer = buffer});
}

SXL_EXPORT int32_t sxl_kernel_set_buffer(sxl_kernel *kernel, const char *parameter,
                                         sxl_buffer *buffer) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_buffer(&binding, buffer));
}

static int32_t set_local(const struct binding *binding, int64_t bytes) {
  SXL_TRY(check_kind(binding->parameter, KIND_LOCAL, "a size of local memory"));
  uint64_t left = binding->kernel->limits.local_bytes;
  for (int64_t i = 0; i < binding->kernel->signature->count; ++i) {
    left -= i != binding->index ? binding->kernel->arguments[i].local_bytes : 0;
  }
  SXL_CHECK(bytes > 0 && (uint64_t)bytes <= left, SXL_ERROR_ARGUMENT,
            "it takes from 1 byte to the %" PRIu64 " that are left of local memory, not %" PRId64,
            left, bytes);
  return pass(binding, (size_t)bytes, NULL, (struct sxl_argument){.local_bytes = (uint64_t)bytes});
}

SXL_EXPORT int32_t sxl_kernel_set_local(sxl_kernel *kernel, const char *parameter, int64_t bytes) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_local(&binding, bytes));
}

static int32_t set_field(const struct binding *binding, sxl_particles *particles,
                         const char *name) {
  SXL_TRY(check_kind(binding->parameter, KIND_ARRAY, "a particle field"));
  enum sxl_field field = SXL_FIELDS;
  const struct sxl_number_type *type = NULL;
  SXL_TRY(sxl_field_find(name, &field));
  SXL_TRY(sxl_number_type_find((int)field < SXL_REAL_FIELDS ? "double" : "long", &type));
  SXL_CHECK(binding->parameter->type == type && binding->parameter->lanes == 1, SXL_ERROR_ARGUMENT,
            "the field '%s' needs %s*", name, type->name);
  SXL_TRY(check_array_size(binding, particles->count, type->bytes));
  store(binding, (struct sxl_argument){.particles = particles, .field = field});
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_kernel_set_field(sxl_kernel *kernel, const char *parameter,
                                        sxl_particles *particles, const char *field) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  struct binding binding = {0};
  SXL_TRY(open_binding(kernel, parameter, &binding));
  return close_binding(&binding, set_field(&binding, particles, field));
}
