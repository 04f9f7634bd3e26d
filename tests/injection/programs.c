/* Faults while OpenCL programs are built and run, and share the particles' memory. */
#include "injection/paths.h"

static void sharing(sxl_controller *controller) {
  sxl_particles *beam = busy_beam(2, NULL);
  sxl_controller *adopted = NULL;
  void *handles[3] = {NULL};
  void *memory = NULL;
  int64_t offset = 0;
  OK(sxl_controller_get_opencl(controller, &handles[0], &handles[1], &handles[2]));
  ATTEMPT(sxl_controller_adopt_opencl(handles[0], handles[2], &adopted));
  OK(sxl_controller_set_option(KEEP(adopted), "emulate_gpu", 1));
  ATTEMPT(sxl_particles_view_device(beam, adopted, "x", SXL_DEVICE_WRITE, &memory, &offset));
  OK(sxl_particles_end_view(beam, "x", SXL_DEVICE_WRITE));
  ATTEMPT(sxl_particles_collect(beam, NULL));
  ATTEMPT(sxl_particles_push(beam, "x"));
  ATTEMPT(sxl_particles_map(beam, SXL_WRITE, 1, &memory));
  ATTEMPT(sxl_particles_unmap(beam));
  sxl_particles_retain(beam);
  expect_beam(beam);
}

/* A controller keeps the kernels that it has built, so only a new one builds them again. */
static void first_build(sxl_controller *controller) {
  sxl_table *device = NULL;
  sxl_controller *fresh = NULL;
  sxl_particles *beam = NULL;
  sxl_source *source = source_of(PROTONS, "kv nemitt_x=1e-6");
  OK(sxl_controller_describe(controller, &device));
  const char *id = text_in(KEEP(device), "id", 0);
  /* A driver that fails is listed as unusable, so the list may differ. */
  ATTEMPT_PROFILE(sxl_devices_list(&table));
  ATTEMPT(sxl_controller_create(id, &fresh));
  OK(sxl_controller_set_option(KEEP(fresh), "emulate_gpu", 1));
  ATTEMPT(sxl_source_generate(source, fresh, 0, 3, &beam));
  expect_beam(beam);
}

static const char program_source[] =
    "kernel void put(global double *px, global const double *in, double k) { px[0] = k * in[AT]; }";

static sxl_program *program_of(sxl_controller *controller, const char *source) {
  sxl_program *program = NULL;
  ATTEMPT(sxl_program_create(controller, source, NULL, &program));

  return KEEP(program);
}

static void building_programs(sxl_controller *controller) {
  sxl_program *program = program_of(controller, program_source);
  ATTEMPT(sxl_program_define(program, "AT", "1"));
  ATTEMPT(sxl_program_build(program));
  ATTEMPT_TABLE(sxl_program_describe(program, &table));
}

/* Building takes long, so the paths after that one share a program. */
static sxl_program *built_program;

static void program_files(sxl_controller *controller) {
  const char *path = path_for("program");
  ATTEMPT_SAVE(path, sxl_program_save(built_program, path));
  sxl_program *program = program_of(controller, NULL);
  ATTEMPT(sxl_program_load(program, path, NULL));
  ATTEMPT_TABLE(sxl_program_describe(program, &table));
}

static void kernels(sxl_controller *controller) {
  double numbers[] = {3, 5};
  sxl_particles *beam = busy_beam(2, NULL);
  sxl_kernel *kernel = NULL;
  sxl_buffer *buffer = NULL;
  ATTEMPT(sxl_buffer_create(controller, "double", 3, &buffer));
  KEEP(buffer);
  ATTEMPT(sxl_buffer_write(buffer, 0, 2, numbers));
  ATTEMPT(sxl_buffer_fill(buffer, 2, 3, numbers));
  ATTEMPT(sxl_buffer_copy(buffer, 2, 3, buffer, 1));
  ATTEMPT(sxl_buffer_read(buffer, 1, 3, numbers));
  expect_text(list_of(numbers, 2));
  ATTEMPT(sxl_kernel_create(built_program, "put", &kernel));
  KEEP(kernel);
  ATTEMPT_TABLE(sxl_kernel_describe(kernel, &table));
  ATTEMPT(sxl_kernel_set_field(kernel, "px", beam, "px"));
  ATTEMPT(sxl_kernel_set_buffer(kernel, "in", buffer));
  ATTEMPT(sxl_kernel_set_real(kernel, "k", 2));
  ATTEMPT(sxl_kernel_set_work_group(kernel, 1, (const int64_t[]){1}));
  ATTEMPT(sxl_kernel_launch(kernel, 1, (const int64_t[]){1}));
  ATTEMPT_PROFILE(sxl_kernel_get_profile(kernel, &table));
  ATTEMPT_PROFILE(sxl_buffer_get_profile(buffer, &table));
  sxl_particles_retain(beam);
  expect_beam(beam);
}

DEVICE_FAULT_TEST(sharing)
SLOW_DEVICE_FAULT_TEST(building_programs)
SLOW_DEVICE_FAULT_TEST(first_build)

OPENCL_TEST(any_call_may_fail_with_a_built_program) {
  if (!can_fail_calls()) {
    return;
  }
  OK(sxl_program_create(backend->controller, program_source, "-DAT=1", &built_program));
  OK(sxl_program_build(built_program));
  for (enum resource resource = MEMORY; resource <= DISK; ++resource) {
    SWEEP(program_files, resource, backend->controller);
  }
  SWEEP(kernels, MEMORY, backend->controller);
  SWEEP(kernels, DEVICE, backend->controller);
  sxl_program_release(built_program);
}
