/* A user's program. */
#ifndef SXL_PROGRAMS_PROGRAM_H
#define SXL_PROGRAMS_PROGRAM_H

#include "backends/common/controller.h"
#include "backends/opencl/device.h"
#include "base/text.h"
#include "programs/signatures.h"

/* What building or loading makes. Starts zeroed. */
struct sxl_executable {
  cl_program handle;
  struct sxl_signatures signatures;
  char *options;
  uint64_t recipe; /* A hash of the source, defines and options. */
  double seconds;
};

struct sxl_program {
  struct sxl_object object;
  sxl_controller *controller;
  struct sxl_cl_device *device;
  char *source; /* May be NULL. */
  char *options;
  struct sxl_text defines; /* As lines of source, each after a line break. */
  struct sxl_text log;
  struct sxl_executable executable;
  atomic_bool busy;
  atomic_bool built; /* Once it is built, a program does not change. */
};

extern const struct sxl_class sxl_program_class;

int32_t sxl_program_check_built(const sxl_program *program);
int32_t sxl_program_check_unbuilt(const sxl_program *program);

void sxl_program_discard_executable(sxl_program *program);

/* Builds the executable's handle with its options, and appends to the program's log. If the driver
 * rejects the code or the options, the status is `refusal`. */
int32_t sxl_program_compile(sxl_program *program, int32_t refusal);

/* The hash that an executable built from this program's source has. */
uint64_t sxl_program_recipe(const sxl_program *program);

#endif
