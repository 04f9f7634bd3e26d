#include "backends/cuda/nvrtc.h"

#include "backends/cuda/api.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 256, NVRTC_OUT_OF_MEMORY = 1 };

#define REMEDY \
  "install the Python extra sixlane[cuda], or put the folder of libnvrtc.so.12 on LD_LIBRARY_PATH"

/* ---- Finding it ----------------------------------------------------------------------------- */

/* The library is never closed, so that opening it again costs nothing. */
static bool load(const char *file, struct sxl_nvrtc *nvrtc) {
  void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  bool complete = library != NULL;
#define BIND(name, ...) complete = complete && sxl_cu_bind(library, #name, &nvrtc->name);
  SXL_NVRTC_FUNCTIONS(BIND)
  BIND(nvrtcGetErrorString, int)
  return complete && nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor) == 0;
}

static bool choose_architecture(struct sxl_nvrtc *nvrtc, int capability) {
  int known[MOST_ARCHITECTURES];
  int count = 0;
  if (nvrtc->nvrtcGetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
      nvrtc->nvrtcGetSupportedArchs(known) != 0) {
    return false;
  }
  nvrtc->architecture = 0;
  for (int i = 0; i < count; ++i) {
    if (known[i] <= capability && known[i] > nvrtc->architecture) {
      nvrtc->architecture = known[i];
    }
  }
  nvrtc->gives_ptx = nvrtc->architecture != capability;
  return nvrtc->architecture != 0;
}

const char *sxl_nvrtc_open(int driver_version, int capability, struct sxl_nvrtc *nvrtc) {
  static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
  const char *problem = "NVRTC, which compiles its kernels, was not found; " REMEDY;
  for (int64_t i = 0; i < SXL_COUNT_OF(files); ++i) {
    if (!load(files[i], nvrtc)) {
      continue;
    }
    /* A driver runs the code of any NVRTC up to its own major release. */
    if (nvrtc->major > driver_version / 1000) {
      problem = "its driver is too old for the NVRTC that was found; update the driver, " REMEDY;
    } else if (!choose_architecture(nvrtc, capability)) {
      problem = "the NVRTC that was found does not compile for it; " REMEDY;
    } else {
      return NULL;
    }
  }
  return problem;
}

/* ---- Compiling ------------------------------------------------------------------------------ */

static void append_lines(struct sxl_text *text, const char *const *lines, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    sxl_text_append_bytes(text, lines[i], strlen(lines[i]));
  }
}

int32_t sxl_nvrtc_compose(const struct sxl_nvrtc *nvrtc, const struct sxl_gpu_recipe *recipe,
                          struct sxl_nvrtc_input *input) {
  append_lines(&input->source, sxl_cuda_dialect, sxl_cuda_dialect_lines);
  append_lines(&input->source, &recipe->preamble, 1);
  append_lines(&input->source, sxl_kernel_source, sxl_kernel_source_lines);
  append_lines(&input->source, &recipe->appendix, 1);
  SXL_TRY(input->source.status);

  /* From 12.9 on, NVRTC would keep a second copy of what we cache. */
  const bool has_cache = nvrtc->major > 12 || nvrtc->minor >= 9;
  sxl_text_append(&input->options,
                  "--gpu-architecture=%s_%d --std=c++20 --device-as-default-execution-space "
                  "--fmad=false --ftz=false --prec-div=true --prec-sqrt=true%s %s",
                  nvrtc->gives_ptx ? "compute" : "sm", nvrtc->architecture,
                  has_cache ? " --no-cache" : "", recipe->options);
  return input->options.status;
}

static int32_t status_of(const struct sxl_nvrtc *nvrtc, int code, const char *call) {
  SXL_CHECK(code == 0, code == NVRTC_OUT_OF_MEMORY ? SXL_ERROR_MEMORY : SXL_ERROR_DEVICE,
            "%s failed with %s (%d)", call, nvrtc->nvrtcGetErrorString(code), code);
  return SXL_OK;
}

#define NVRTC_CALL(name, ...) status_of(nvrtc, nvrtc->name(__VA_ARGS__), #name)

static void append_log(const struct sxl_nvrtc *nvrtc, nvrtc_program program) {
  size_t bytes = 0;
  char *log = nvrtc->nvrtcGetProgramLogSize(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
  if (log != NULL && nvrtc->nvrtcGetProgramLog(program, log) == 0 && *log != '\0') {
    sxl_error_append("; the build log is:\n");
    sxl_error_append(log);
  }
  free(log);
}

/* Cuts `options` up in place. */
static int32_t compile(const struct sxl_nvrtc *nvrtc, nvrtc_program program, char *options) {
  const char **words = NULL;
  SXL_NEW(words, (int64_t)strlen(options));
  int count = 0;
  for (char *at = options; *at != '\0'; ++at) {
    if (*at == ' ') {
      *at = '\0';
    } else if (at == options || at[-1] == '\0') {
      words[count++] = at;
    }
  }
  const int32_t status = NVRTC_CALL(nvrtcCompileProgram, program, count, words);
  free(words);
  if (status != SXL_OK) {
    append_log(nvrtc, program);
  }
  return status;
}

static int32_t fetch_image(const struct sxl_nvrtc *nvrtc, nvrtc_program program,
                           struct sxl_cu_image *image) {
  SXL_TRY(nvrtc->gives_ptx ? NVRTC_CALL(nvrtcGetPTXSize, program, &image->bytes)
                           : NVRTC_CALL(nvrtcGetCUBINSize, program, &image->bytes));
  SXL_NEW(image->data, (int64_t)image->bytes);
  return nvrtc->gives_ptx ? NVRTC_CALL(nvrtcGetPTX, program, image->data)
                          : NVRTC_CALL(nvrtcGetCUBIN, program, image->data);
}

int32_t sxl_nvrtc_compile(const struct sxl_nvrtc *nvrtc, const struct sxl_nvrtc_input *input,
                          struct sxl_cu_image *image) {
  nvrtc_program program = NULL;
  SXL_TRY(NVRTC_CALL(nvrtcCreateProgram, &program, input->source.data, "sixlane", 0, NULL, NULL));
  char *options = sxl_duplicate(input->options.data);
  int32_t status = options != NULL ? compile(nvrtc, program, options) : SXL_ERROR_MEMORY;
  free(options);
  if (status == SXL_OK) {
    status = fetch_image(nvrtc, program, image);
  }
  (void)nvrtc->nvrtcDestroyProgram(&program);
  return status;
}
