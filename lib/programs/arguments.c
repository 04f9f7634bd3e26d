/* Checks a kernel's arguments against its signature, and sets them. */
#include "programs/buffer.h"
#include "programs/kernel.h"

/* A parameter of a kernel that this thread has entered. */
struct slot {
  sxl_kernel *kernel;
  int64_t index;
  const struct sxl_parameter *parameter;
};

static int32_t open_slot(sxl_kernel *kernel, const char *parameter, struct slot *slot) {
  SXL_TRY(sxl_cl_check_process());
  SXL_TRY(sxl_signature_find_parameter(kernel->signature, parameter, &slot->index));
  slot->kernel = kernel;
  slot->parameter = &kernel->signature->parameters[slot->index];
  return sxl_enter(&kernel->busy, "kernel");
}

/* Passes on `status`, with the parameter named in the message of a failure. */
static int32_t close_slot(const struct slot *slot, int32_t status) {
  const struct sxl_parameter *parameter = slot->parameter;
  if (status != SXL_OK) {
    const bool by_value = parameter->space == SPACE_PRIVATE;
    sxl_error_prefix("the parameter '%s' of '%s' is %s%s%s: ", parameter->name,
                     slot->kernel->signature->name,
                     by_value ? "" : sxl_address_space_names[parameter->space], by_value ? "" : " ",
                     parameter->type_name);
  }
  return sxl_leave(&slot->kernel->busy, status);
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

static void store(const struct slot *slot, struct sxl_argument argument) {
  struct sxl_argument *stored = &slot->kernel->arguments[slot->index];
  sxl_buffer_retain(argument.buffer);
  sxl_particles_retain(argument.particles);
  sxl_argument_release(stored);
  *stored = argument;
  stored->is_set = true;
}

static int32_t pass(const struct slot *slot, size_t bytes, const void *value,
                    struct sxl_argument argument) {
  CL_TRY(clSetKernelArg, slot->kernel->handle, (cl_uint)slot->index, bytes, value);
  store(slot, argument);
  return SXL_OK;
}

/* Takes the one of `integer` and `real` that is not NULL. */
static int32_t set_number(const struct slot *slot, const int64_t *integer, const double *real) {
  const struct sxl_number_type *type = slot->parameter->type;
  SXL_TRY(check_kind(slot->parameter, KIND_VALUE, "a number"));
  SXL_CHECK(type != NULL && slot->parameter->lanes == 1, SXL_ERROR_ARGUMENT,
            "a vector, a struct or a typedef is set by its bytes, not by a number");
  union sxl_number number = {0};
  SXL_TRY(integer != NULL ? sxl_number_from_integer(type, *integer, &number)
                          : sxl_number_from_real(type, *real, &number));
  return pass(slot, type->bytes, &number, (struct sxl_argument){0});
}

SXL_EXPORT int32_t sxl_kernel_set_integer(sxl_kernel *kernel, const char *parameter,
                                          int64_t value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_number(&slot, &value, NULL));
}

SXL_EXPORT int32_t sxl_kernel_set_real(sxl_kernel *kernel, const char *parameter, double value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_number(&slot, NULL, &value));
}

static int32_t set_bytes(const struct slot *slot, const void *value, int64_t bytes) {
  const struct sxl_parameter *parameter = slot->parameter;
  SXL_TRY(check_kind(parameter, KIND_VALUE, "bytes"));
  SXL_CHECK(bytes > 0, SXL_ERROR_ARGUMENT, "it cannot take %" PRId64 " bytes", bytes);
  if (parameter->type != NULL) {
    const size_t expected = parameter->type->bytes * parameter->lanes;
    SXL_CHECK((size_t)bytes == expected, SXL_ERROR_ARGUMENT, "it takes %zu bytes, not %" PRId64,
              expected, bytes);
  }
  return pass(slot, (size_t)bytes, value, (struct sxl_argument){0});
}

SXL_EXPORT int32_t sxl_kernel_set_bytes(sxl_kernel *kernel, const char *parameter, int64_t bytes,
                                        const void *value) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_POINTER(value);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_bytes(&slot, value, bytes));
}

static int32_t check_array_size(const struct slot *slot, int64_t count, size_t item_size) {
  const uint64_t bytes = (uint64_t)count * item_size;
  const uint64_t limit = slot->kernel->limits.constant_bytes;
  SXL_CHECK(slot->parameter->space != SPACE_CONSTANT || bytes <= limit, SXL_ERROR_ARGUMENT,
            "%" PRIu64 " bytes are too many: the device has %" PRIu64 " of constant memory", bytes,
            limit);
  return SXL_OK;
}

static int32_t set_buffer(const struct slot *slot, sxl_buffer *buffer) {
  SXL_TRY(check_kind(slot->parameter, KIND_ARRAY, "a buffer"));
  SXL_CHECK(slot->parameter->type == NULL || slot->parameter->type == buffer->type,
            SXL_ERROR_ARGUMENT, "the buffer holds %s", buffer->type->name);
  SXL_CHECK(buffer->device == slot->kernel->program->device, SXL_ERROR_ARGUMENT,
            "the buffer belongs to another controller");
  SXL_TRY(check_array_size(slot, buffer->count, buffer->type->bytes));
  return pass(slot, sizeof(cl_mem), &buffer->memory, (struct sxl_argument){.buffer = buffer});
}

SXL_EXPORT int32_t sxl_kernel_set_buffer(sxl_kernel *kernel, const char *parameter,
                                         sxl_buffer *buffer) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_buffer(&slot, buffer));
}

static int32_t set_local(const struct slot *slot, int64_t bytes) {
  SXL_TRY(check_kind(slot->parameter, KIND_LOCAL, "a size of local memory"));
  uint64_t left = slot->kernel->limits.local_bytes;
  for (int64_t i = 0; i < slot->kernel->signature->count; ++i) {
    left -= i != slot->index ? slot->kernel->arguments[i].local_bytes : 0;
  }
  SXL_CHECK(bytes > 0 && (uint64_t)bytes <= left, SXL_ERROR_ARGUMENT,
            "it takes from 1 byte to the %" PRIu64 " that are left of local memory, not %" PRId64,
            left, bytes);
  return pass(slot, (size_t)bytes, NULL, (struct sxl_argument){.local_bytes = (uint64_t)bytes});
}

SXL_EXPORT int32_t sxl_kernel_set_local(sxl_kernel *kernel, const char *parameter, int64_t bytes) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_local(&slot, bytes));
}

static int32_t set_field(const struct slot *slot, sxl_particles *particles, const char *name) {
  SXL_TRY(check_kind(slot->parameter, KIND_ARRAY, "a particle field"));
  enum sxl_field field = SXL_FIELDS;
  const struct sxl_number_type *type = NULL;
  SXL_TRY(sxl_field_find(name, &field));
  SXL_TRY(sxl_number_type_find((int)field < SXL_REAL_FIELDS ? "double" : "long", &type));
  SXL_CHECK(slot->parameter->type == type && slot->parameter->lanes == 1, SXL_ERROR_ARGUMENT,
            "the field '%s' needs %s*", name, type->name);
  SXL_TRY(check_array_size(slot, particles->count, type->bytes));
  store(slot, (struct sxl_argument){.particles = particles, .field = field});
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_kernel_set_field(sxl_kernel *kernel, const char *parameter,
                                        sxl_particles *particles, const char *field) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameter);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  struct slot slot = {0};
  SXL_TRY(open_slot(kernel, parameter, &slot));
  return close_slot(&slot, set_field(&slot, particles, field));
}
