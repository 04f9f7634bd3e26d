/* A user's kernel, and its arguments. */
#ifndef SXL_PROGRAMS_KERNEL_H
#define SXL_PROGRAMS_KERNEL_H

#include "particles/particles.h"
#include "programs/exclusion.h"
#include "programs/program.h"
#include "programs/usage.h"

enum { AXES = 3 };

/* Every argument is passed to the driver when it is set, except a particle field, whose memory is
 * known only at a launch. */
struct sxl_argument {
  bool is_set;
  sxl_buffer *buffer;
  sxl_particles *particles;
  enum sxl_field field;
  uint64_t local_bytes;
};

struct sxl_kernel_limits {
  size_t required_group[AXES]; /* Zeros, unless the source requires a size. */
  size_t largest_extent[AXES];
  size_t largest_group, multiple;
  cl_ulong local_bytes; /* What the kernel's own variables leave for its arguments. */
  cl_ulong constant_bytes;
};

struct sxl_kernel {
  struct sxl_object object;
  sxl_program *program;
  const struct sxl_signature *signature;
  cl_kernel handle;
  struct sxl_kernel_limits limits;

  atomic_bool busy; /* Guards the members below, and the handle's arguments. */
  struct sxl_argument *arguments;
  size_t group[AXES]; /* Zeros if the driver chooses. */
  struct sxl_usage usage;
};

extern const struct sxl_class sxl_kernel_class;

static inline void sxl_argument_release(const struct sxl_argument *argument) {
  sxl_buffer_release(argument->buffer);
  sxl_particles_release(argument->particles);
}

/* Checks a grid or a work-group, and pads it with ones. */
int32_t sxl_read_extents(const char *what, int32_t dimensions, const int64_t *sizes, int64_t least,
                         size_t extents[AXES]);

#endif
