/* Compiles every kernel with the real NVRTC, for the mock of a GPU. Where the loader finds both
 * releases, each is tried. SIXLANE_TEST_NVRTC names the one to try, which must then be there. */
#include "config.h"

#include "backends/common/controller.h"
#include "cuda/loader.h"
#include "tracking/job/job.h"

#include <stdio.h>

static int images;

/* Without a rounding, the driver may fuse an addition with a multiplication. */
static void expect_exact_arithmetic(const char *ptx) {
  static const char *const inexact[] = {"add.f64", "sub.f64", "mul.f64", "approx.f64", "ftz.f64"};
  EXPECT_CONTAINS(ptx, ".entry");
  for (int i = 0; i < COUNT_OF(inexact); ++i) {
    if (strstr(ptx, inexact[i]) != NULL) {
      FAIL("the kernel has the instruction %s", inexact[i]);
    }
  }
  ++images;
}

static void expect_machine_code(const char *cubin) {
  ck_assert_mem_eq(cubin, "\177ELF", 4);
  ++images;
}

/* NULL, with a skip reported, if that release is not there. */
static sxl_controller *with_real_nvrtc(int release, int capability) {
  reset_cuda();
  loader.has_real_nvrtc = true;
  cuda_mock.driver_version = 1000 * release;
  cuda_mock.capability = capability;
  images = 0;
  sxl_controller *controller = NULL;
  /* No other thread runs. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *needed = getenv("SIXLANE_TEST_NVRTC");
  if ((needed != NULL && strtol(needed, NULL, 10) != release) || skips_under_sanitizer("NVRTC")) {
    return NULL;
  }
  const int32_t status = sxl_controller_create("cuda", &controller);
  if (status == SXL_OK &&
      strstr(KEEP(controller)->devices[0]->info.version, text_of("NVRTC %d.", release)) != NULL) {
    return controller;
  }
  ck_assert(status == SXL_OK || status == SXL_ERROR_UNSUPPORTED);
  ck_assert_msg(needed == NULL, "the loader does not find NVRTC %d", release);
  printf("SKIP NVRTC %d: the loader does not find it\n", release);
  return NULL;
}

static void compile(sxl_controller *controller, const char *options, const char *name) {
  const struct sxl_gpu_recipe recipe = {
      text_of("-w -DSXL_LANES=1 -DSXL_THREADS=128 -DSXL_STAGED=1 %s", options), "", ""};
  void *kernel = NULL;
  context("%s", options);
  OK(sxl_gpu_create_kernel((struct sxl_gpu *)controller->devices[0], &recipe, name, &kernel));
}

/* No NVRTC knows the compute capability 9.1, so it gives PTX, which can be read. */
HOST_TEST(every_op_and_pass_compiles_to_exact_arithmetic) {
#define PASS_NAME(kind, name) #name,
  static const char *const passes[] = {SXL_PASSES(PASS_NAME)};
  for (int release = 12; release <= 13; ++release) {
    sxl_controller *controller = with_real_nvrtc(release, 91);
    if (controller != NULL) {
      cuda_mock.inspect_image = expect_exact_arithmetic;
      compile(controller, "-DSXL_PATCHED=1", "track");
      for (int i = 0; i < COUNT_OF(passes); ++i) {
        compile(controller, text_of("-DSXL_STAGE_WORDS=512 -DSXL_PASS=%s", passes[i]), "run_pass");
      }
      compile(controller, "-DSXL_SHORT_LAUNCHES -DSXL_JOINED_PASS=moments -DIS_USED(kind)=(kind<9)",
              "track");
      EXPECT_EQUAL(images, 2 + COUNT_OF(passes));
    }
    release_kept();
  }
}

HOST_TEST(superinstructions_and_users_elements_compile_to_machine_code) {
  for (int release = 12; release <= 13; ++release) {
    sxl_controller *controller = with_real_nvrtc(release, 90);
    if (controller != NULL) {
      cuda_mock.inspect_image = expect_machine_code;
      sxl_elements *line = line_of("UserElement u");
      for (int i = 0; i < 150; ++i) {
        add(line, "Drift length=0.01 model=expanded; Multipole knl=0,1e-3,%d", i + 1);
      }
      OK(sxl_elements_set_text(line, "u", "source",
                               "double new = clamp(sxl_math_sin(x) + random(0), 0.0, M_PI);\n"
                               "if (new > 1) return;\n"
                               "emit(px, py, delta, 1, 1);"));
      sxl_job *job = job_with(controller, line);
      OK(sxl_job_track(job, 1));
      ck_assert(images > 0 && job->ensemble.superinstructions.source.length > 0);
      OK(sxl_elements_set_text(line, "u", "source", "px += 1;\npy += nonsense;"));
      EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_DEVICE, "u(2)", "nonsense");
    }
    release_kept();
  }
}
