/* An OpenCL layer that lets a real device finish so many launches, and then fails every one. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdatomic.h>
#include <string.h>

#ifndef GOOD_LAUNCHES
#define GOOD_LAUNCHES 3
#endif

static cl_icd_dispatch dispatch;
static const cl_icd_dispatch *driver;
static atomic_int launches;

static cl_int CL_API_CALL finish(cl_command_queue queue) {
  const cl_int code = driver->clFinish(queue);
  return ++launches > GOOD_LAUNCHES ? CL_OUT_OF_RESOURCES : code;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || room < sizeof version || size != NULL) {
    return CL_INVALID_VALUE;
  }
  memcpy(value, &version, sizeof version);
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                               const cl_icd_dispatch **own) {
  const cl_uint known = sizeof dispatch / sizeof(void *);
  driver = target;
  dispatch.clFinish = finish;
  *own = &dispatch;
  *own_entries = entries < known ? entries : known;
  return CL_SUCCESS;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
