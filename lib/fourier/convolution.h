/* Convolutions of real arrays with open boundaries, by Fourier transforms. They give the same bits
 * on every device. Once a convolution is open, its calls only queue passes. */
#ifndef SXL_FOURIER_CONVOLUTION_H
#define SXL_FOURIER_CONVOLUTION_H

#include "backends/common/pass.h"
#include "fourier/plan.h"

/* Arrays have three axes, and the first runs fastest. The first `axes` of them are convolved, and
 * the others count separate arrays. A convolution borrows its device and engine. */
struct sxl_convolution {
  struct sxl_device *device;
  struct sxl_engine *engine;
  int32_t points[3];
  int axes;
  struct sxl_transform transforms[3];
  struct sxl_mirror twiddles;

  /* The result at (x, y, z) is number x + y strides[1] + z strides[2] of `work`. */
  struct sxl_mirror work;
  int64_t strides[3];
  int64_t work_numbers, spectrum_numbers;
};

/* Finds the sizes, and takes no memory. A convolved axis has up to LONGEST_TRANSFORM points. */
struct sxl_convolution sxl_convolution_for(struct sxl_device *device, struct sxl_engine *engine,
                                           const int32_t points[3], int axes);

/* For fewer than 2^31 `work_numbers`. The convolution must be closed even if this fails. */
int32_t sxl_convolution_open(struct sxl_convolution *convolution);
void sxl_convolution_close(struct sxl_convolution *convolution);

/* Finds the spectrum of a kernel that is even along each axis: the sum of `half` and its mirror
 * images. `half` has a number for each point of the convolved axes. */
int32_t sxl_find_even_spectrum(struct sxl_convolution *convolution, struct sxl_mirror *half,
                               struct sxl_mirror *spectrum);

/* A number for each point, and the unit of those numbers. */
struct sxl_samples {
  struct sxl_mirror *values;
  bool integers; /* They are int64_t, and otherwise doubles. */
  double unit;
};

/* Leaves the sum over j of kernel(i - j) samples(j) in `work`, for each point i. */
int32_t sxl_convolve(struct sxl_convolution *convolution, struct sxl_samples samples,
                     struct sxl_mirror *spectrum);

#endif
