/* A transform turns a line of n real numbers into 2 n: its sums with cosines, and with sines. The
 * next axis takes all those as real lines again. An even kernel has only sums with cosines, and
 * each of them scales the cosine and the sine of its frequency alike. So no zero of the doubled
 * grid is ever stored, and the last axis goes forward and back without leaving the cache. */
#include "fourier/convolution.h"

#include "kernels/fourier/lines.h"

#include <stdlib.h>
#include <string.h>

/* A GPU's team, and its stage: the 32 KiB that every OpenCL device has. */
enum { TEAM = 128, STAGE_WORDS = 4096 };
enum { CPU_LANES = 8, INSTRUCTIONS_PER_POINT = 10 };

/* Strides of a large power of two would put a whole line in one set of a cache. */
static int64_t staggered(int64_t stride) {
  return stride % 128 == 0 ? stride + 16 : stride;
}

/* The last convolved axis holds its modes only within a pass. */
static int32_t extent_of(const struct sxl_convolution *convolution, int axis) {
  return axis < convolution->axes - 1 ? 2 * convolution->transforms[axis].length
                                      : convolution->points[axis];
}

struct sxl_convolution sxl_convolution_for(struct sxl_device *device, struct sxl_engine *engine,
                                           const int32_t points[3], int axes) {
  struct sxl_convolution convolution = {
      .device = device, .engine = engine, .axes = axes, .work_numbers = 1, .spectrum_numbers = 1};
  int32_t twiddles = 0;
  for (int axis = 0; axis < 3; ++axis) {
    convolution.points[axis] = points[axis];
    if (axis < axes) {
      convolution.transforms[axis] = sxl_plan_transform(points[axis], twiddles);
      twiddles += convolution.transforms[axis].length - 1;
      convolution.spectrum_numbers *= convolution.transforms[axis].length;
    }
    convolution.strides[axis] = staggered(convolution.work_numbers);
    convolution.work_numbers = convolution.strides[axis] * extent_of(&convolution, axis);
  }
  return convolution;
}

int32_t sxl_convolution_open(struct sxl_convolution *convolution) {
  const struct sxl_transform *last = &convolution->transforms[convolution->axes - 1];
  struct sxl_mirror *twiddles = &convolution->twiddles;
  SXL_TRY(sxl_mirror_reserve(twiddles, last->first_twiddle + last->length - 1, 2 * sizeof(double)));
  for (int axis = 0; axis < convolution->axes; ++axis) {
    sxl_find_twiddles(&convolution->transforms[axis], twiddles->host);
  }
  sxl_mirror_wrote(twiddles, NULL);
  SXL_TRY(sxl_mirror_fetch(twiddles, convolution->device->space));
  return sxl_mirror_reserve(&convolution->work, convolution->work_numbers, sizeof(double));
}

void sxl_convolution_close(struct sxl_convolution *convolution) {
  sxl_mirror_free(&convolution->twiddles);
  sxl_mirror_free(&convolution->work);
}

struct array {
  struct sxl_mirror *numbers;
  int64_t strides[3];
};

static struct array dense(struct sxl_mirror *numbers, const int32_t sizes[3]) {
  return (struct array){numbers, {1, sizes[0], (int64_t)sizes[0] * sizes[1]}};
}

/* All the separate arrays have the same spectrum. */
static struct array spectrum_array(const struct sxl_convolution *convolution,
                                   struct sxl_mirror *spectrum) {
  struct array array = {spectrum, {1}};
  for (int axis = 1; axis < convolution->axes; ++axis) {
    array.strides[axis] = array.strides[axis - 1] * convolution->transforms[axis - 1].length;
  }
  return array;
}

/* The axis that one of the two indices of lines counts. */
static int across(int axis, int index) {
  return index < axis ? index : index + 1;
}

static struct sxl_line_layout lines_of(const struct array *array, int axis) {
  const int64_t *strides = array->strides;
  return (struct sxl_line_layout){
      (int32_t)strides[axis],
      {(int32_t)strides[across(axis, 0)], (int32_t)strides[across(axis, 1)]}};
}

/* What is left of an array to be transformed: its place, and its numbers along each axis. */
struct progress {
  struct array array;
  int32_t sizes[3];
};

/* Along the first axis a line is contiguous, so a team loads best with few lines and many threads
 * on each. Along the others, the lines lie side by side. Short lines are taken until the team is
 * busy. */
static int32_t lines_for_team(int32_t length, int axis) {
  const int32_t enough = axis == 0 ? 4 : 32;
  int32_t lines = 1;
  while (lines < TEAM / 2 && 4 * lines * length <= STAGE_WORDS &&
         (lines < enough || lines * length < 4 * TEAM)) {
    lines *= 2;
  }
  return lines;
}

/* Transforms the lines along an axis into the target, where each has `settings.stored` numbers. The
 * caller sets that, the directions and the scale. */
static int32_t run_axis(struct sxl_convolution *convolution, int axis,
                        struct sxl_fourier_pass settings, struct progress *progress,
                        const struct array *target, const struct array *spectrum) {
  settings.transform = convolution->transforms[axis];
  settings.source = lines_of(&progress->array, axis);
  settings.target = lines_of(target, axis);
  settings.spectrum = lines_of(spectrum, axis);
  settings.loaded = progress->sizes[axis];
  settings.team_lines = lines_for_team(settings.transform.length, axis);
  for (int index = 0; index < 2; ++index) {
    settings.counts[index] = progress->sizes[across(axis, index)];
    settings.periods[index] = convolution->transforms[across(axis, index)].length;
  }
  const int64_t lines = (int64_t)settings.counts[0] * settings.counts[1];
  const int64_t teams = (lines + settings.team_lines - 1) / settings.team_lines;
  const struct sxl_device *device = convolution->device;
  const bool has_vectors =
      strcmp(device->info.kind, "cpu") == 0 && device->options[OPTION_EMULATE_GPU] == 0.0;
  struct sxl_pass pass = {.kind = SXL_PASS_FOURIER,
                          SXL_SETTINGS(settings),
                          .arrays = {[FOURIER_SOURCE] = progress->array.numbers,
                                     [FOURIER_TARGET] = target->numbers,
                                     [FOURIER_SPECTRUM] = spectrum->numbers,
                                     [FOURIER_TWIDDLES] = &convolution->twiddles},
                          .written = ARRAY_BIT(FOURIER_TARGET),
                          .is_followed = true,
                          .items = teams * TEAM,
                          .cost = (double)INSTRUCTIONS_PER_POINT * settings.transform.length *
                                  (settings.forward + settings.backward) * settings.team_lines /
                                  TEAM,
                          .team = TEAM,
                          .lanes = has_vectors ? CPU_LANES : 1,
                          .stage_words = STAGE_WORDS};
  progress->array = *target;
  progress->sizes[axis] = settings.stored;
  return sxl_run_pass(convolution->device, convolution->engine, &pass);
}

int32_t sxl_find_even_spectrum(struct sxl_convolution *convolution, struct sxl_mirror *half,
                               struct sxl_mirror *spectrum) {
  SXL_TRY(sxl_mirror_reserve(spectrum, convolution->spectrum_numbers, sizeof(double)));
  const struct array cosines = spectrum_array(convolution, spectrum);
  struct progress progress = {dense(half, convolution->points), {1, 1, 1}};
  memcpy(progress.sizes, convolution->points, (size_t)convolution->axes * sizeof(int32_t));
  for (int axis = 0; axis < convolution->axes; ++axis) {
    const struct sxl_fourier_pass settings = {.forward = 1,
                                              .stored = convolution->transforms[axis].length};
    SXL_TRY(run_axis(convolution, axis, settings, &progress, &cosines, &cosines));
  }
  return SXL_OK;
}

int32_t sxl_convolve(struct sxl_convolution *convolution, struct sxl_samples samples,
                     struct sxl_mirror *spectrum) {
  const int32_t *points = convolution->points;
  const int64_t *strides = convolution->strides;
  const struct array work = {&convolution->work, {strides[0], strides[1], strides[2]}};
  const struct array cosines = spectrum_array(convolution, spectrum);
  struct progress progress = {dense(samples.values, points), {points[0], points[1], points[2]}};
  /* Each mirror image doubles the kernel's sums. */
  const double scale =
      samples.unit * (1 << convolution->axes) / (double)convolution->spectrum_numbers;
  const int last = convolution->axes - 1;
  for (int step = -last; step <= last; ++step) {
    const int axis = last - abs(step);
    const struct sxl_fourier_pass settings = {.scale = scale,
                                              .stored = step < 0 ? extent_of(convolution, axis)
                                                                 : points[axis],
                                              .forward = step <= 0,
                                              .backward = step >= 0,
                                              .integers = step == -last && samples.integers};
    SXL_TRY(run_axis(convolution, axis, settings, &progress, &work, &cosines));
  }
  return SXL_OK;
}
