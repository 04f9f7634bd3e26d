/* An OpenCL layer that never releases a buffer. Oclgrind would give its address to the next one,
 * along with its size and its record of which bytes are initialised. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <string.h>

static cl_int CL_API_CALL keep(cl_mem buffer) {
  (void)buffer;
  return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || capacity < sizeof version || size != NULL) {
    return CL_INVALID_VALUE;
  }
  memcpy(value, &version, sizeof version);
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                               const cl_icd_dispatch **own) {
  static const cl_icd_dispatch dispatch = {.clReleaseMemObject = keep};
  const cl_uint known = sizeof dispatch / sizeof(void *);
  (void)target;
  *own = &dispatch;
  *own_entries = entries < known ? entries : known;
  return CL_SUCCESS;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
