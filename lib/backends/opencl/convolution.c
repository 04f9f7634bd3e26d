/* Convolutions with VkFFT. The queue is in order, so the pass after a transform waits for it. */
#include "config.h"

#include "backends/opencl/device.h"
#include "backends/opencl/vkfft.h"

#ifdef HAVE_VKFFT
static int64_t work_doubles(const struct sxl_mesh *mesh) {
  return work_index(mesh, 0, 0, planes_of(mesh));
}

static int32_t create(struct sxl_convolution *convolution) {
  struct sxl_mirror *work = &convolution->work;
  SXL_TRY(sxl_mirror_reserve(work, work_doubles(&convolution->mesh), sizeof(double)));
  SXL_TRY(sxl_mirror_fetch(work, convolution->device->space));
  return sxl_vkfft_create((const struct sxl_cl_device *)convolution->device, &convolution->mesh,
                          work, &convolution->plan);
}

static int32_t transform_and(struct sxl_convolution *convolution, enum sxl_grid_step step,
                             int64_t items, struct sxl_mirror *spectrum) {
  SXL_TRY(sxl_vkfft_enqueue(convolution->plan, false));
  return sxl_run_grid_step(convolution, (struct sxl_grid_pass){.step = step, .items = items},
                           spectrum);
}

static int32_t find_spectrum(struct sxl_convolution *convolution, struct sxl_mirror *spectrum) {
  return transform_and(convolution, GRID_FOLD, spectrum_size(&convolution->mesh), spectrum);
}

static int32_t convolve(struct sxl_convolution *convolution, struct sxl_mirror *spectrum) {
  SXL_TRY(
      transform_and(convolution, GRID_MULTIPLY, work_doubles(&convolution->mesh) / 2, spectrum));
  return sxl_vkfft_enqueue(convolution->plan, true);
}

const struct sxl_convolver sxl_cl_convolver = {create, sxl_vkfft_destroy, find_spectrum, convolve};

#else
static int32_t refuse(struct sxl_convolution *convolution) {
  (void)convolution;
  return SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                  "an OpenCL device needs VkFFT for this, and sixlane was built without it; "
                  "configure with --with-vkfft");
}

const struct sxl_convolver sxl_cl_convolver = {.create = refuse};
#endif
