/* Convolutions by Fourier transforms, against direct sums. */
#include "backends/common/controller.h"
#include "fourier/convolution.h"
#include "support/support.h"

/* Enough to meet every lane and thread, and few enough for the longest direct sums. */
enum { CHECKED_POINTS = 150 };

struct problem {
  int32_t points[3];
  int axes;
};

static int64_t count_of(const struct problem *problem) {
  return (int64_t)problem->points[0] * problem->points[1] * problem->points[2];
}

static double sample_at(int64_t node) {
  return rint(1e6 * noise(2 * (uint64_t)node));
}

static double half_kernel_at(int64_t node) {
  return noise(2 * (uint64_t)node + 1);
}

static long double direct_sum(const struct problem *problem, int64_t node) {
  long double sum = 0;
  for (int64_t other = 0; other < count_of(problem); ++other) {
    int64_t apart = 0;
    int64_t stride = 1;
    int images = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t size = problem->points[axis];
      const int64_t distance = llabs(node / stride % size - other / stride % size);
      images *= (distance == 0) + (axis < problem->axes);
      apart += distance * stride;
      stride *= size;
    }
    sum += images > 0 ? (long double)images * half_kernel_at(apart) * sample_at(other) : 0;
  }
  return sum;
}

/* Returns the result without gaps. */
static double *convolve_on(const struct backend *which, const struct problem *problem,
                           bool integers) {
  const int64_t count = count_of(problem);
  const int32_t *points = problem->points;
  struct sxl_device *device = which->controller->devices[0];
  struct sxl_engine *engine = NULL;
  OK(device->backend->create_engine(device, &engine));
  struct sxl_convolution convolution = sxl_convolution_for(device, engine, points, problem->axes);
  OK(sxl_convolution_open(&convolution));
  struct sxl_mirror half = {0};
  struct sxl_mirror samples = {0};
  struct sxl_mirror spectrum = {0};
  OK(sxl_mirror_reserve(&half, count, sizeof(double)));
  OK(sxl_mirror_reserve(&samples, count, sizeof(double)));
  for (int64_t i = 0; i < count; ++i) {
    ((double *)half.host)[i] = half_kernel_at(i);
    if (integers) {
      ((int64_t *)samples.host)[i] = 4 * (int64_t)sample_at(i);
    } else {
      ((double *)samples.host)[i] = 4 * sample_at(i);
    }
  }
  sxl_mirror_wrote(&half, NULL);
  sxl_mirror_wrote(&samples, NULL);
  OK(sxl_find_even_spectrum(&convolution, &half, &spectrum));
  OK(sxl_convolve(&convolution, (struct sxl_samples){&samples, integers, 0.25}, &spectrum));
  OK(sxl_mirror_fetch(&convolution.work, NULL));
  double *result = scratch(count, sizeof *result);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = i / points[0];
    result[i] =
        ((double *)convolution.work.host)[i % points[0] + row % points[1] * convolution.strides[1] +
                                          row / points[1] * convolution.strides[2]];
  }
  sxl_mirror_free(&half);
  sxl_mirror_free(&samples);
  sxl_mirror_free(&spectrum);
  sxl_convolution_close(&convolution);
  device->backend->destroy_engine(engine);
  return result;
}

/* Rounding errors are proportional to the root of the sum of the terms' squares. */
static void expect_direct_sums(const struct problem *problem) {
  const double *result = convolve_on(reference_backend(), problem, false);
  int64_t terms = 1;
  for (int axis = 0; axis < problem->axes; ++axis) {
    terms *= problem->points[axis];
  }
  const int64_t count = count_of(problem);
  for (int64_t node = count - 1; node >= 0; node -= 1 + count / CHECKED_POINTS) {
    EXPECT_NEAR(result[node], direct_sum(problem, node), 3e-15 * 1e6 * sqrt((double)terms));
  }
}

static void expect_reference_bits(const struct problem *problem) {
  const double *expected = convolve_on(reference_backend(), problem, false);
  ck_assert_mem_eq(convolve_on(backend, problem, true), expected,
                   (size_t)count_of(problem) * sizeof *expected);
}

static void for_each_problem(void (*check)(const struct problem *problem)) {
  int lengths = 0;
  for (int32_t points = 1; points <= LONGEST_TRANSFORM; ++points, ++lengths) {
    points = sxl_plan_transform(points, 0).length;
    context("length %d", points);
    check(&(struct problem){{points, 3, 1}, 1});
  }
  EXPECT_EQUAL(lengths, 86); /* The products of 2, 3 and 5 from 2 to 1,024. */
  static const int32_t shapes[][3] = {{1, 1, 1},   {2, 3, 5},   {7, 11, 13}, {16, 8, 32},
                                      {64, 17, 3}, {3, 2, 997}, {5, 601, 2}, {33, 1, 49}};
  for (int i = 0; i < COUNT_OF(shapes); ++i) {
    for (int axes = 1; axes <= 3; ++axes) {
      context("shape %d with %d axes", i, axes);
      check(&(struct problem){{shapes[i][0], shapes[i][1], shapes[i][2]}, axes});
    }
  }
}

HOST_TEST(every_length_and_odd_shapes_give_the_direct_sum) {
  for_each_problem(expect_direct_sums);
}

DEVICE_TEST(every_length_and_odd_shapes_give_the_same_bits_on_every_device) {
  for_each_problem(expect_reference_bits);
}
