/* Convolutions with FFTW. They are made of one-dimensional transforms, so that rows of zeros are
 * skipped and each piece stays in the cache. The threads are ours, which survive fork(), and every
 * piece has the same plan whichever thread takes it. */
#include "config.h"

#include "backends/common/convolution.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/threads.h"
#include "base/locks.h"
#include "base/memory.h"

#ifdef HAVE_FFTW
#include <fftw3.h>
#include <string.h>

enum { FORWARD, BACKWARD, DIRECTIONS };
enum { INSTRUCTIONS_PER_MODE = 100 };

/* FFTW aborts if an allocation fails, so memory is tested first. These sizes exceed what FFTW needs
 * for planning, and on each thread. */
enum { PLANNING_BYTES = 4 << 20, THREAD_BYTES = 1 << 20 };

struct sxl_transform_plan {
  fftw_plan along[3][DIRECTIONS];
  struct sxl_mirror sheets; /* For each thread, all the modes of x and z at one mode of y. */
};

/* FFTW's planner is not safe for threads. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static int64_t sheet_modes(const struct sxl_mesh *mesh) {
  return (int64_t)modes_in_row(mesh) * planes_of(mesh);
}

/* FFTW_ESTIMATE times nothing, so it makes the same plan in every run, and touches no array. */
static bool make_plans(const struct sxl_mesh *mesh, double *work, fftw_plan along[3][DIRECTIONS]) {
  fftw_complex *modes = (fftw_complex *)work;
  const int row = modes_in_row(mesh);
  const int width = 2 * mesh->corner[0];
  along[0][FORWARD] = fftw_plan_many_dft_r2c(1, &width, mesh->corner[1], work, NULL, 1, 2 * row,
                                             modes, NULL, 1, row, FFTW_ESTIMATE);
  along[0][BACKWARD] = fftw_plan_many_dft_c2r(1, &width, mesh->corner[1], modes, NULL, 1, row, work,
                                              NULL, 1, 2 * row, FFTW_ESTIMATE);
  bool complete = along[0][FORWARD] != NULL && along[0][BACKWARD] != NULL;
  for (int axis = 1; axis < mesh->axes; ++axis) {
    const int period = 2 * mesh->corner[axis];
    for (int direction = 0; direction < DIRECTIONS; ++direction) {
      along[axis][direction] =
          fftw_plan_many_dft(1, &period, row, modes, NULL, row, 1, modes, NULL, row, 1,
                             direction == FORWARD ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
      complete &= along[axis][direction] != NULL;
    }
  }
  return complete;
}

static int32_t create(struct sxl_convolution *convolution) {
  const struct sxl_mesh *mesh = &convolution->mesh;
  SXL_NEW(convolution->plan, 1);
  /* The empty planes exist only in the sheets. */
  SXL_TRY(sxl_mirror_reserve(&convolution->work, work_index(mesh, 0, 0, mesh->corner[2]),
                             sizeof(double)));
  SXL_TRY(sxl_try_memory(PLANNING_BYTES));
  sxl_lock(&planner);
  const bool planned = make_plans(mesh, convolution->work.host, convolution->plan->along);
  sxl_unlock(&planner);
  SXL_CHECK(planned, SXL_ERROR_DEVICE, "FFTW has no plan for this grid");
  return SXL_OK;
}

static void destroy(struct sxl_transform_plan *plan) {
  sxl_lock(&planner);
  for (int axis = 0; axis < 3; ++axis) {
    for (int direction = 0; direction < DIRECTIONS; ++direction) {
      if (plan->along[axis][direction] != NULL) {
        fftw_destroy_plan(plan->along[axis][direction]);
      }
    }
  }
  sxl_unlock(&planner);
  sxl_mirror_free(&plan->sheets);
  free(plan);
}

/* Complex numbers are pairs of doubles here. */
struct task {
  const struct sxl_mesh *mesh;
  const struct sxl_transform_plan *plan;
  double *work, *spectrum;
  int64_t threads;
};

static double *row_of(const struct task *task, int32_t y, int64_t z) {
  return task->work + work_index(task->mesh, 0, y, (int32_t)z);
}

static size_t bytes_of_rows(const struct sxl_mesh *mesh, int64_t rows) {
  return (size_t)(rows * modes_in_row(mesh)) * sizeof(fftw_complex);
}

static void transform(const struct task *task, int axis, int direction, double *data) {
  fftw_execute_dft(task->plan->along[axis][direction], (fftw_complex *)data, (fftw_complex *)data);
}

static void transform_plane(const void *context, int64_t z) {
  const struct task *task = context;
  const int32_t *corner = task->mesh->corner;
  for (int32_t y = 0; y < corner[1]; ++y) {
    memset(row_of(task, y, z) + corner[0], 0, (size_t)corner[0] * sizeof(double));
  }
  double *plane = row_of(task, 0, z);
  fftw_execute_dft_r2c(task->plan->along[0][FORWARD], plane, (fftw_complex *)plane);
  memset(row_of(task, corner[1], z), 0, bytes_of_rows(task->mesh, corner[1]));
  transform(task, 1, FORWARD, plane);
}

static void restore_plane(const void *context, int64_t z) {
  const struct task *task = context;
  double *plane = row_of(task, 0, z);
  transform(task, 1, BACKWARD, plane);
  fftw_execute_dft_c2r(task->plan->along[0][BACKWARD], (fftw_complex *)plane, plane);
}

static void multiply_row(const struct task *task, double *row, int32_t y, int32_t z) {
  const double *factors = task->spectrum + spectrum_index(task->mesh, 0, y, z);
  for (int64_t x = 0; x < modes_in_row(task->mesh); ++x) {
    row[2 * x] *= factors[x];
    row[2 * x + 1] *= factors[x];
  }
}

static void convolve_plane(const void *context, int64_t z) {
  const struct task *task = context;
  transform_plane(task, z);
  for (int32_t y = 0; y < 2 * task->mesh->corner[1]; ++y) {
    multiply_row(task, row_of(task, y, z), y, 0);
  }
  restore_plane(task, z);
}

static double *sheet_row(const struct task *task, int64_t thread, int32_t z) {
  return (double *)task->plan->sheets.host +
         2 * (thread * sheet_modes(task->mesh) + (int64_t)z * modes_in_row(task->mesh));
}

static void transform_sheet(const struct task *task, int64_t thread) {
  const int32_t depth = task->mesh->corner[2];
  memset(sheet_row(task, thread, depth), 0, bytes_of_rows(task->mesh, depth));
  transform(task, 2, FORWARD, sheet_row(task, thread, 0));
}

static void convolve_sheets(const void *context, int64_t thread) {
  const struct task *task = context;
  const struct sxl_mesh *mesh = task->mesh;
  for (int32_t y = (int32_t)thread; y < 2 * mesh->corner[1]; y += (int32_t)task->threads) {
    for (int32_t z = 0; z < mesh->corner[2]; ++z) {
      memcpy(sheet_row(task, thread, z), row_of(task, y, z), bytes_of_rows(mesh, 1));
    }
    transform_sheet(task, thread);
    for (int32_t z = 0; z < planes_of(mesh); ++z) {
      multiply_row(task, sheet_row(task, thread, z), y, z);
    }
    transform(task, 2, BACKWARD, sheet_row(task, thread, 0));
    for (int32_t z = 0; z < mesh->corner[2]; ++z) {
      memcpy(row_of(task, y, z), sheet_row(task, thread, z), bytes_of_rows(mesh, 1));
    }
  }
}

/* The real part of the mean of the modes y and -y is the sum with cosines in x and y. */
static void fold_sheets(const void *context, int64_t thread) {
  const struct task *task = context;
  const struct sxl_mesh *mesh = task->mesh;
  const bool deep = mesh->axes == 3;
  for (int32_t y = (int32_t)thread; y <= mesh->corner[1]; y += (int32_t)task->threads) {
    for (int32_t z = 0; z < (deep ? mesh->corner[2] : 1); ++z) {
      const double *up = row_of(task, y, z);
      const double *down = row_of(task, y > 0 ? 2 * mesh->corner[1] - y : 0, z);
      double *row = sheet_row(task, thread, z);
      for (int64_t x = 0; x < modes_in_row(mesh); ++x) {
        row[2 * x] = 0.5 * (up[2 * x] + down[2 * x]);
        row[2 * x + 1] = 0.0;
      }
    }
    if (deep) {
      transform_sheet(task, thread);
    }
    for (int32_t z = 0; z <= (deep ? mesh->corner[2] : 0); ++z) {
      for (int64_t x = 0; x < modes_in_row(mesh); ++x) {
        task->spectrum[spectrum_index(mesh, 0, y, z) + x] = sheet_row(task, thread, z)[2 * x];
      }
    }
  }
}

static int32_t begin(struct sxl_convolution *convolution, struct sxl_mirror *spectrum,
                     struct task *task) {
  const struct sxl_mesh *mesh = &convolution->mesh;
  const int64_t sheets = 2 * (int64_t)mesh->corner[1];
  const int64_t threads = sxl_cpu_threads_for(
      convolution->device, (double)(sheets * sheet_modes(mesh)) * INSTRUCTIONS_PER_MODE);
  *task = (struct task){mesh, convolution->plan, convolution->work.host, spectrum->host,
                        threads < sheets ? threads : sheets};
  SXL_TRY(sxl_mirror_reserve(&convolution->plan->sheets, task->threads * sheet_modes(mesh),
                             sizeof(fftw_complex)));
  return sxl_try_memory(task->threads * THREAD_BYTES);
}

static int32_t find_spectrum(struct sxl_convolution *convolution, struct sxl_mirror *spectrum) {
  struct task task;
  SXL_TRY(begin(convolution, spectrum, &task));
  sxl_run_in_parallel(transform_plane, &task, task.mesh->axes == 3 ? task.mesh->corner[2] : 1,
                      task.threads);
  sxl_run_in_parallel(fold_sheets, &task, task.threads, task.threads);
  return SXL_OK;
}

static int32_t convolve(struct sxl_convolution *convolution, struct sxl_mirror *spectrum) {
  struct task task;
  SXL_TRY(begin(convolution, spectrum, &task));
  const int64_t planes = task.mesh->corner[2];
  if (task.mesh->axes == 2) {
    sxl_run_in_parallel(convolve_plane, &task, planes, task.threads);
    return SXL_OK;
  }
  sxl_run_in_parallel(transform_plane, &task, planes, task.threads);
  sxl_run_in_parallel(convolve_sheets, &task, task.threads, task.threads);
  sxl_run_in_parallel(restore_plane, &task, planes, task.threads);
  return SXL_OK;
}

const struct sxl_convolver sxl_cpu_convolver = {create, destroy, find_spectrum, convolve};

#else
static int32_t refuse(struct sxl_convolution *convolution) {
  (void)convolution;
  return SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                  "the CPU back end needs FFTW for this, and sixlane was built without it; use an "
                  "OpenCL device, or configure with --with-fftw");
}

const struct sxl_convolver sxl_cpu_convolver = {.create = refuse};
#endif
