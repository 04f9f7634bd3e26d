/* What a job asks of a back end. Back ends know ops, and nothing of elements. */
#ifndef SXL_JOB_BACKEND_H
#define SXL_JOB_BACKEND_H

#include "base/mirror.h"
#include "launch.h"

#include <pthread.h>

enum sxl_device_option {
  OPTION_THREADS,
  OPTION_LAUNCH_SECONDS,
  OPTION_PARTICLES_PER_THREAD,
  OPTION_EMULATE_GPU,
  DEVICE_OPTIONS
};

enum { SXL_INFO_BYTES = 256 };

struct sxl_device_info {
  char id[32];
  const char *kind;
  char name[SXL_INFO_BYTES], platform[SXL_INFO_BYTES], version[SXL_INFO_BYTES];
  const char *problem; /* NULL if it can be used. */
  int64_t compute_units, memory;
  int platform_number, device_number; /* For its back end to open it by. */
};

struct sxl_device_list {
  struct sxl_device_info *items;
  int64_t count, capacity;
};

/* The head of every back end's device. Buffers retain it, through its space. */
struct sxl_device {
  struct sxl_space own_space;
  struct sxl_space *space; /* NULL if the device works in the host's memory. */
  const struct sxl_backend *backend;
  struct sxl_device_info info;
  _Atomic double options[DEVICE_OPTIONS];
  pthread_mutex_t callback_mutex;
  sxl_error_callback callback;
  void *callback_user;
};

/* The buffers of a launch, after the particles' fields, in the order of the kernels' parameters. */
enum sxl_launch_buffer {
  BUFFER_ORDER = SXL_FIELDS,
  BUFFER_GROUPS,
  BUFFER_STREAM,
  BUFFER_STEPS,
  BUFFER_PROBES,
  BUFFER_RECORDS,
  BUFFER_TRACE,
  BUFFER_LOSSES,
  BUFFER_LOSS_COUNT,
  BUFFER_TABLES,
  LAUNCH_BUFFERS
};

/* Every buffer is current in the device's space. */
struct sxl_launch {
  struct sxl_mirror *buffers[LAUNCH_BUFFERS];
  struct sxl_settings settings;
  const struct sxl_user_function *functions;
  int64_t teams;
  int64_t teams_per_slice; /* The most that may be handed to the device at once. */
  double instructions;     /* As the fused steps count them, if no particle is lost. */
};

struct sxl_workload {
  uint64_t used_ops;
  int64_t particles, particles_per_group;
  bool brief; /* Too short to be worth building another kernel. */
  /* Users' code. Each of the names is that of an element which lacks one form of it, or NULL. */
  const char *source, *lacks_source, *lacks_function;
  const char *untrusted; /* An element whose source may not be run, or NULL. */
  int64_t revision;      /* While it stays the same, so does the source. */
};

/* An engine is one job's share of a device. Calls return when the device has finished. */
struct sxl_engine;

struct sxl_backend {
  int32_t (*create_engine)(struct sxl_device *device, struct sxl_engine **engine);
  void (*destroy_engine)(struct sxl_engine *engine);

  /* Chooses the kernel for the next launch, and says how many particles one team takes. */
  int32_t (*prepare)(struct sxl_engine *engine, struct sxl_workload workload, int32_t *team_size);
  int32_t (*track)(struct sxl_engine *engine, const struct sxl_launch *launch);

  /* Runs a pass on at most pass->workers, sets how many it used, and leaves their results in
   * `partials`. Of the launch, it reads only the fields and the index list. */
  int32_t (*reduce)(struct sxl_engine *engine, const struct sxl_launch *launch,
                    struct sxl_moment_pass *pass, struct sxl_mirror *partials);
};

/* A zeroed device of `bytes` with its head filled in, or NULL. Its class's finalizer must end with
 * sxl_device_finalize(). */
void *sxl_device_create(const struct sxl_class *class, size_t bytes,
                        const struct sxl_backend *backend, const struct sxl_device_info *info);
void sxl_device_finalize(struct sxl_object *object);

/* Passes a driver's message on to the user's callback, if there is one. */
void sxl_device_report(struct sxl_device *device, const char *message);

/* Appends a zeroed entry. */
int32_t sxl_device_list_add(struct sxl_device_list *list, struct sxl_device_info **info);

#endif
