/* The sxl_kernel handle, and its work-group. */
#include "programs/kernel.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_DIMENSIONS = 16 };

static void finalize(struct sxl_object *object) {
  sxl_kernel *kernel = (sxl_kernel *)object;
  if (kernel->handle != NULL && !sxl_cl_is_forked()) {
    sxl_cl.clReleaseKernel(kernel->handle);
  }
  for (int64_t i = 0; kernel->arguments != NULL && i < kernel->signature->count; ++i) {
    sxl_argument_release(&kernel->arguments[i]);
  }
  free(kernel->arguments);
  sxl_program_release(kernel->program);
}

const struct sxl_class sxl_kernel_class = {"sxl_kernel", finalize};

static int32_t query_limits(cl_kernel kernel, cl_device_id device,
                            struct sxl_kernel_limits *limits) {
  size_t extents[MOST_DIMENSIONS] = {0};
  cl_ulong local_bytes = 0;
  cl_ulong own_bytes = 0;
  CL_TRY(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
         sizeof limits->required_group, limits->required_group, NULL);
  CL_TRY(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
         sizeof limits->largest_group, &limits->largest_group, NULL);
  CL_TRY(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
         sizeof limits->multiple, &limits->multiple, NULL);
  CL_TRY(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof own_bytes,
         &own_bytes, NULL);
  CL_TRY(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
  CL_TRY(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
  CL_TRY(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof limits->constant_bytes,
         &limits->constant_bytes, NULL);
  SXL_CHECK(own_bytes <= local_bytes, SXL_ERROR_UNSUPPORTED,
            "the kernel has %" PRIu64 " bytes of local variables, but the device allows %" PRIu64,
            (uint64_t)own_bytes, (uint64_t)local_bytes);
  memcpy(limits->largest_extent, extents, sizeof limits->largest_extent);
  limits->local_bytes = local_bytes - own_bytes;
  return SXL_OK;
}

static int32_t set_up(sxl_kernel *kernel) {
  SXL_NEW(kernel->arguments, kernel->signature->count);
  CL_CREATE(kernel->handle, clCreateKernel, kernel->program->executable.handle,
            kernel->signature->symbol);
  SXL_TRY(query_limits(kernel->handle, kernel->program->device->id, &kernel->limits));
  memcpy(kernel->group, kernel->limits.required_group, sizeof kernel->group);
  kernel->usage.compile_seconds = kernel->program->executable.seconds;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_kernel_create(sxl_program *program, const char *name, sxl_kernel **kernel) {
  SXL_CHECK_HANDLE(program, sxl_program_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(kernel);
  SXL_TRY(sxl_program_check_built(program));
  SXL_TRY(sxl_cl_check_process());
  const struct sxl_signature *signature = NULL;
  SXL_TRY(sxl_signatures_find(&program->executable.signatures, name, &signature));
  sxl_kernel *created = sxl_object_create(&sxl_kernel_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->program = sxl_object_retain(program, &sxl_program_class);
  created->signature = signature;
  SXL_TRY(sxl_release_if_failed(created, set_up(created)));
  *kernel = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_kernel_retain(sxl_kernel *kernel) {
  sxl_object_retain(kernel, &sxl_kernel_class);
}

SXL_EXPORT void sxl_kernel_release(sxl_kernel *kernel) {
  sxl_object_release(kernel, &sxl_kernel_class);
}

SXL_EXPORT int32_t sxl_kernel_describe(const sxl_kernel *kernel, sxl_table **parameters) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(parameters);
  const int64_t rows = kernel->signature->count;
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", rows);
  const int64_t types = sxl_table_add_texts(&table, "type", rows);
  const int64_t spaces = sxl_table_add_texts(&table, "space", rows);
  int64_t *read_only = sxl_table_add_integers(&table, "read_only", SXL_SHAPE(rows));
  for (int64_t row = 0; table.status == SXL_OK && row < rows; ++row) {
    const struct sxl_parameter *parameter = &kernel->signature->parameters[row];
    sxl_table_set_text(&table, names, row, parameter->name);
    sxl_table_set_text(&table, types, row, parameter->type_name);
    sxl_table_set_text(&table, spaces, row, sxl_address_space_names[parameter->space]);
    read_only[row] = parameter->read_only;
  }
  return sxl_table_finish(&table, parameters);
}

SXL_EXPORT int32_t sxl_kernel_get_profile(sxl_kernel *kernel, sxl_table **profile) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(profile);
  SXL_TRY(sxl_enter(&kernel->busy, "kernel"));
  return sxl_leave(&kernel->busy, sxl_usage_report(&kernel->usage, profile));
}

int32_t sxl_read_extents(const char *what, int32_t dimensions, const int64_t *sizes, int64_t least,
                         size_t extents[AXES]) {
  SXL_CHECK(dimensions >= 1 && dimensions <= AXES, SXL_ERROR_ARGUMENT,
            "the %s has %d dimensions, but must have 1 to 3", what, dimensions);
  int64_t items = 1;
  for (int axis = 0; axis < AXES; ++axis) {
    const int64_t size = axis < dimensions ? sizes[axis] : 1;
    SXL_CHECK(size >= least, SXL_ERROR_ARGUMENT,
              "the %s's size in dimension %d is %" PRId64 ", but must be at least %" PRId64, what,
              axis, size, least);
    SXL_CHECK(!__builtin_mul_overflow(items, size, &items), SXL_ERROR_ARGUMENT,
              "the %s is too large: it has 2^63 items or more", what);
    extents[axis] = (size_t)size;
  }
  return SXL_OK;
}

static int32_t check_group(const sxl_kernel *kernel, const size_t group[AXES]) {
  const struct sxl_kernel_limits *limits = &kernel->limits;
  const size_t *required = limits->required_group;
  if (required[0] != 0) {
    SXL_CHECK(memcmp(group, required, sizeof limits->required_group) == 0, SXL_ERROR_ARGUMENT,
              "the source of '%s' requires a work-group of %zu x %zu x %zu",
              kernel->signature->name, required[0], required[1], required[2]);
    return SXL_OK;
  }
  const size_t items = group[0] * group[1] * group[2];
  SXL_CHECK(items <= limits->largest_group, SXL_ERROR_ARGUMENT,
            "a work-group of %zu items is too large: '%s' allows at most %zu on %s", items,
            kernel->signature->name, limits->largest_group,
            kernel->program->device->gpu.head.info.name);
  for (int axis = 0; axis < AXES; ++axis) {
    SXL_CHECK(group[axis] <= limits->largest_extent[axis], SXL_ERROR_ARGUMENT,
              "a work-group of %zu in dimension %d is too large: the device allows at most %zu",
              group[axis], axis, limits->largest_extent[axis]);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_kernel_set_work_group(sxl_kernel *kernel, int32_t dimensions,
                                             const int64_t *sizes) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  size_t group[AXES];
  memcpy(group, kernel->limits.required_group, sizeof group);
  if (dimensions != 0) {
    SXL_CHECK_POINTER(sizes);
    SXL_TRY(sxl_read_extents("work-group", dimensions, sizes, 1, group));
    SXL_TRY(check_group(kernel, group));
  }
  SXL_TRY(sxl_enter(&kernel->busy, "kernel"));
  memcpy(kernel->group, group, sizeof group);
  return sxl_leave(&kernel->busy, SXL_OK);
}

SXL_EXPORT int32_t sxl_kernel_get_work_group(sxl_kernel *kernel, int64_t *sizes, int64_t *largest,
                                             int64_t *multiple) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(sizes);
  SXL_CHECK_POINTER(largest);
  SXL_CHECK_POINTER(multiple);
  SXL_TRY(sxl_enter(&kernel->busy, "kernel"));
  for (int axis = 0; axis < AXES; ++axis) {
    sizes[axis] = (int64_t)kernel->group[axis];
  }
  *largest = (int64_t)kernel->limits.largest_group;
  *multiple = (int64_t)kernel->limits.multiple;
  return sxl_leave(&kernel->busy, SXL_OK);
}
