/* Runs maths/entry.cl. Like the library, this opens the loader only when it is needed. */
#include "support/support.h"

#include "backends/opencl/device.h"
#include "maths/samples.h"

#include <dlfcn.h>

static struct sxl_cl_api cl;

#define CALL(name, ...) ck_assert_int_eq(cl.name(__VA_ARGS__), CL_SUCCESS)
#define CREATE(result, name, ...) \
  do { \
    cl_int code = CL_SUCCESS; \
    (result) = cl.name(__VA_ARGS__, &code); \
    ck_assert_int_eq(code, CL_SUCCESS); \
  } while (0)

static void bind_function(void *library, const char *name, void *pointer) {
  void *symbol = dlsym(library, name);
  ck_assert_ptr_nonnull(symbol);
  memcpy(pointer, (void *)&symbol, sizeof symbol);
}

static cl_device_id find_device(void) {
  enum { MOST = 256 };
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
#define BIND(name) bind_function(library, #name, (void *)&cl.name);
  SXL_CL_FUNCTIONS(BIND)
  char *dot = NULL;
  const long platform = strtol(backend->name + strlen("opencl:"), &dot, 10);
  cl_platform_id platforms[MOST];
  cl_device_id devices[MOST];
  CALL(clGetPlatformIDs, MOST, platforms, NULL);
  CALL(clGetDeviceIDs, platforms[platform], CL_DEVICE_TYPE_ALL, MOST, devices, NULL);
  return devices[strtol(dot + 1, NULL, 10)];
}

/* What is built for one back end serves all its calls. */
static struct {
  const struct backend *owner;
  size_t lanes;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
} built;

static void build(void) {
  if (built.owner != NULL) {
    CALL(clReleaseProgram, built.program);
    CALL(clReleaseCommandQueue, built.queue);
    CALL(clReleaseContext, built.context);
    built.owner = NULL;
  }
  cl_device_id device = find_device();
  cl_device_type type = 0;
  CALL(clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  built.lanes = (type & CL_DEVICE_TYPE_GPU) || strchr(backend->name, '+') != NULL ? 1 : 4;
  CREATE(built.context, clCreateContext, NULL, 1, &device, NULL, NULL);
  CREATE(built.queue, clCreateCommandQueue, built.context, device, 0);
  CREATE(built.program, clCreateProgramWithSource, built.context, sxl_kernel_source_lines,
         (const char **)sxl_kernel_source, NULL);
  CALL(clBuildProgram, built.program, 1, &device,
       text_of("-w -DSXL_LANES=%zu -DSXL_STAGED=0", built.lanes), NULL, NULL);
  built.owner = backend;
}

void evaluate_opencl(int function, const struct samples *samples, double *results) {
  if (built.owner != backend) {
    build();
  }
  cl_kernel kernel = NULL;
  cl_mem buffers[2];
  CREATE(kernel, clCreateKernel, built.program, "evaluate_all");
  for (cl_uint i = 0; i < 2; ++i) {
    CREATE(buffers[i], clCreateBuffer, built.context, CL_MEM_COPY_HOST_PTR, sizeof samples->a,
           (void *)(i == 0 ? samples->a : samples->b));
    CALL(clSetKernelArg, kernel, i, sizeof(cl_mem), (void *)&buffers[i]);
  }
  const size_t global = SAMPLES / built.lanes;
  CALL(clSetKernelArg, kernel, 2, sizeof function, &function);
  CALL(clEnqueueNDRangeKernel, built.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
  CALL(clEnqueueReadBuffer, built.queue, buffers[0], CL_TRUE, 0, sizeof samples->a, results, 0,
       NULL, NULL);
  CALL(clReleaseMemObject, buffers[0]);
  CALL(clReleaseMemObject, buffers[1]);
  CALL(clReleaseKernel, kernel);
}
