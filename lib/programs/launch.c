/* One launch of a user's kernel. */
#include "programs/kernel.h"

struct grid {
  cl_uint dimensions;
  size_t extents[AXES];
};

static int32_t check_arguments(const sxl_kernel *kernel) {
  struct sxl_text unset = {0};
  bool complete = true;
  for (int64_t i = 0; i < kernel->signature->count; ++i) {
    if (!kernel->arguments[i].is_set) {
      complete = false;
      sxl_text_list(&unset, kernel->signature->parameters[i].name);
    }
  }
  return complete ? SXL_OK
                  : SXL_FAIL_WITH(&unset, SXL_ERROR_ARGUMENT,
                                  "the kernel '%s' has no argument for ", kernel->signature->name);
}

/* Drivers count work-groups in 32 bits, and some abort past that. If the driver chooses the size,
 * each item may be a work-group. */
static int32_t check_group_count(const sxl_kernel *kernel, const struct grid *grid) {
  double groups = 1.0;
  for (int axis = 0; axis < AXES; ++axis) {
    groups *=
        (double)grid->extents[axis] / (kernel->group[0] != 0 ? (double)kernel->group[axis] : 1.0);
  }
  SXL_CHECK(groups <= INT32_MAX, SXL_ERROR_ARGUMENT,
            "the grid of '%s' makes up to %.0f work-groups, but the limit is %d; set a larger "
            "work-group, or launch it in parts",
            kernel->signature->name, groups, INT32_MAX);
  return SXL_OK;
}

static int32_t check_grid(const sxl_kernel *kernel, const struct grid *grid) {
  for (int axis = 0; kernel->group[0] != 0 && axis < AXES; ++axis) {
    SXL_CHECK(
        grid->extents[axis] % kernel->group[axis] == 0, SXL_ERROR_ARGUMENT,
        "in dimension %d, the work-group of '%s' is %zu, which does not divide the grid's %zu",
        axis, kernel->signature->name, kernel->group[axis], grid->extents[axis]);
  }
  return check_group_count(kernel, grid);
}

/* The particle set of an argument; NULL if it has none, or if an earlier argument has the same. */
static sxl_particles *new_set_at(const sxl_kernel *kernel, int64_t index) {
  for (int64_t i = 0; i < index; ++i) {
    if (kernel->arguments[i].particles == kernel->arguments[index].particles) {
      return NULL;
    }
  }
  return kernel->arguments[index].particles;
}

/* Makes fields of a claimed set current in `space`, and counts the copies as the kernel's. */
static int32_t fetch(sxl_kernel *kernel, sxl_particles *particles, unsigned fields,
                     struct sxl_space *space) {
  struct sxl_traffic before = particles->traffic;
  const int32_t status = sxl_particles_fetch(particles, fields, space);
  struct sxl_traffic caused = particles->traffic;
  sxl_traffic_add(&caused, &before, -1);
  sxl_traffic_add(&kernel->usage.traffic, &caused, 1);
  return status;
}

static int32_t run_claimed(sxl_kernel *kernel, const struct grid *grid) {
  const struct sxl_cl_device *device = kernel->program->device;
  struct sxl_space *space = device->gpu.head.space;
  const struct sxl_signature *signature = kernel->signature;
  for (int64_t i = 0; i < signature->count; ++i) {
    const struct sxl_argument *argument = &kernel->arguments[i];
    if (argument->particles != NULL) {
      SXL_TRY(fetch(kernel, argument->particles, FIELD_BIT(argument->field), space));
      CL_TRY(clSetKernelArg, kernel->handle, (cl_uint)i, sizeof(cl_mem),
             &argument->particles->fields[argument->field].handle);
    }
  }
  const double start = sxl_now();
  CL_TRY(clEnqueueNDRangeKernel, device->queue, kernel->handle, grid->dimensions, NULL,
         grid->extents, kernel->group[0] != 0 ? kernel->group : NULL, 0, NULL, NULL);
  for (int64_t i = 0; i < signature->count; ++i) {
    const struct sxl_argument *argument = &kernel->arguments[i];
    if (argument->particles != NULL && !signature->parameters[i].read_only) {
      sxl_particles_note_edit(argument->particles, argument->field, space);
    }
  }
  CL_TRY(clFinish, device->queue);
  kernel->usage.run_seconds += sxl_now() - start;
  ++kernel->usage.launches;
  return SXL_OK;
}

static int32_t run(sxl_kernel *kernel, const struct grid *grid) {
  int32_t status = SXL_OK;
  int64_t claimed = 0;
  while (status == SXL_OK && claimed < kernel->signature->count) {
    sxl_particles *particles = new_set_at(kernel, claimed);
    status = particles != NULL ? sxl_particles_claim(particles) : SXL_OK;
    claimed += status == SXL_OK;
  }
  if (status == SXL_OK) {
    status = run_claimed(kernel, grid);
  }
  for (int64_t i = 0; i < claimed; ++i) {
    sxl_particles *particles = new_set_at(kernel, i);
    if (particles != NULL) {
      /* Ending the claim would refresh the views too, but without counting the copies. */
      status = status == SXL_OK ? fetch(kernel, particles, particles->shared, NULL) : status;
      status = sxl_particles_unclaim(particles, status);
    }
  }
  return status;
}

static int32_t launch(sxl_kernel *kernel, const struct grid *grid) {
  SXL_TRY(check_arguments(kernel));
  SXL_TRY(check_grid(kernel, grid));
  const bool is_empty = grid->extents[0] == 0 || grid->extents[1] == 0 || grid->extents[2] == 0;
  return is_empty ? SXL_OK : run(kernel, grid);
}

SXL_EXPORT int32_t sxl_kernel_launch(sxl_kernel *kernel, int32_t dimensions, const int64_t *sizes) {
  SXL_CHECK_HANDLE(kernel, sxl_kernel_class);
  SXL_CHECK_POINTER(sizes);
  struct grid grid = {.dimensions = (cl_uint)dimensions};
  SXL_TRY(sxl_read_extents("grid", dimensions, sizes, 0, grid.extents));
  SXL_TRY(sxl_cl_check_process());
  SXL_TRY(sxl_enter(&kernel->busy, "kernel"));
  return sxl_leave(&kernel->busy, launch(kernel, &grid));
}
