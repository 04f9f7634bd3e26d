/* NVRTC, the library that compiles CUDA C++. It is apart from the driver, and opened at run time.
 */
#ifndef SXL_BACKENDS_CUDA_NVRTC_H
#define SXL_BACKENDS_CUDA_NVRTC_H

#include "backends/gpu/gpu.h"
#include "base/text.h"

typedef struct nvrtc_program *nvrtc_program;

/* X(name, parameters). Each returns 0, or the code of an error. */
#define SXL_NVRTC_FUNCTIONS(X) \
  X(nvrtcCompileProgram, nvrtc_program, int, const char *const *) \
  X(nvrtcCreateProgram, nvrtc_program *, const char *, const char *, int, const char *const *, \
    const char *const *) \
  X(nvrtcDestroyProgram, nvrtc_program *) \
  X(nvrtcGetCUBIN, nvrtc_program, char *) \
  X(nvrtcGetCUBINSize, nvrtc_program, size_t *) \
  X(nvrtcGetNumSupportedArchs, int *) \
  X(nvrtcGetPTX, nvrtc_program, char *) \
  X(nvrtcGetPTXSize, nvrtc_program, size_t *) \
  X(nvrtcGetProgramLog, nvrtc_program, char *) \
  X(nvrtcGetProgramLogSize, nvrtc_program, size_t *) \
  X(nvrtcGetSupportedArchs, int *) \
  X(nvrtcVersion, int *, int *)

/* One release of NVRTC, as it compiles for one GPU. */
struct sxl_nvrtc {
#define SXL_NVRTC_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
  SXL_NVRTC_FUNCTIONS(SXL_NVRTC_MEMBER)
  const char *(*nvrtcGetErrorString)(int);
  int major, minor;
  int architecture; /* A compute capability, such as 90 for 9.0. */
  bool gives_ptx;   /* The GPU is newer than NVRTC, so the driver must finish the compiling. */
};

/* All that NVRTC is given. Spaces separate the options. */
struct sxl_nvrtc_input {
  struct sxl_text source, options;
};

/* What the driver loads: machine code, or PTX with its closing zero. The owner frees `data`. */
struct sxl_cu_image {
  char *data;
  size_t bytes;
};

/* Opens the newest NVRTC that suits a driver and a GPU. Returns NULL, or why there is none. */
const char *sxl_nvrtc_open(int driver_version, int capability, struct sxl_nvrtc *nvrtc);

/* The caller frees both texts, even after a failure. */
int32_t sxl_nvrtc_compose(const struct sxl_nvrtc *nvrtc, const struct sxl_gpu_recipe *recipe,
                          struct sxl_nvrtc_input *input);

/* The caller frees the image, even after a failure. */
int32_t sxl_nvrtc_compile(const struct sxl_nvrtc *nvrtc, const struct sxl_nvrtc_input *input,
                          struct sxl_cu_image *image);

/* The text of kernels/dialect/cuda.cu, a line to each string. */
extern const char *const sxl_cuda_dialect[];
extern const unsigned sxl_cuda_dialect_lines;

#endif
