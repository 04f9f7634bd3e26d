/* What a job asks of a back end. Back ends know ops, and nothing of elements. */
#ifndef SXL_BACKENDS_COMMON_BACKEND_H
#define SXL_BACKENDS_COMMON_BACKEND_H

#include "base/mirror.h"
#include "base/options.h"
#include "kernels/interface/launch.h"
#include "kernels/interface/pass_list.h"

#include <pthread.h>

enum sxl_device_option {
  OPTION_THREADS,
  OPTION_LAUNCH_SECONDS,
  OPTION_PARTICLES_PER_THREAD,
  OPTION_EMULATE_GPU,
  DEVICE_OPTIONS
};

extern const struct sxl_option sxl_device_options[];

enum { SXL_INFO_BYTES = 256 };

struct sxl_device_info {
  char id[32];
  const char *kind;
  char name[SXL_INFO_BYTES], platform[SXL_INFO_BYTES], version[SXL_INFO_BYTES];
  const char *problem; /* NULL if it can be used. */
  int32_t failure;     /* If its driver failed, the status; `version` then holds the message. */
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
  BUFFER_SAMPLERS,
  BUFFER_RECORDS,
  BUFFER_TRACE,
  BUFFER_LOSSES,
  BUFFER_COUNTS,
  BUFFER_TABLES,
  BUFFER_TURN_VALUES,
  BUFFER_QUEUE, /* These two are NULL unless the launch is emitting. */
  BUFFER_FINISHED,
  LAUNCH_BUFFERS
};

/* Every buffer is current in the device's space. */
struct sxl_launch {
  struct sxl_mirror *buffers[LAUNCH_BUFFERS];
  struct sxl_settings settings;
  const struct sxl_user_function *functions;
  int64_t sampler_count;
  int64_t teams;
  int64_t teams_per_slice; /* The most that may be handed to the device at once. */
  double instructions;     /* As the fused steps count them, if no particle is lost. */
};

static inline bool sxl_tracking_writes(int field) {
  return field < SXL_COORDINATES || (field >= FIELD_STATE && field <= FIELD_AT_ELEMENT);
}

/* A slice of the wanted number of teams, or else the least that fills the device. */
static inline int64_t sxl_slice_for(const struct sxl_device *device, int64_t teams) {
  const int64_t filling = 64 * device->info.compute_units;
  return teams > filling ? teams : filling;
}

struct sxl_workload {
  uint64_t used_ops;
  int64_t particles, particles_per_group, particles_per_variant;
  bool brief; /* Too short to be worth building another kernel. */
  /* Users' code. Each of the names is that of an element which lacks one form of it, or NULL. */
  const char *source, *lacks_source, *lacks_function;
  const char *untrusted;         /* An element whose source may not be run, or NULL. */
  int64_t revision;              /* While it stays the same, so does the source. */
  const char *superinstructions; /* Their source, or nothing. Once there, it stays the same. */
};

/* The workload of some of its particles. */
static inline struct sxl_workload sxl_workload_part(struct sxl_workload workload,
                                                    int64_t particles) {
  workload.particles = particles;
  workload.particles_per_variant =
      workload.particles_per_variant < particles ? workload.particles_per_variant : particles;
  workload.particles_per_group =
      workload.particles_per_group < particles ? workload.particles_per_group : particles;
  return workload;
}

#define SXL_PASS_KIND(kind, name) SXL_PASS_##kind,
enum sxl_pass_kind { SXL_PASSES(SXL_PASS_KIND) SXL_PASS_KINDS };

/* One run of a pass. What is left at zero takes a default. */
struct sxl_pass {
  enum sxl_pass_kind kind;
  const void *settings;
  size_t settings_bytes;
  struct sxl_mirror *arrays[SXL_PASS_ARRAYS];
  unsigned written; /* A bit for each array that it changes. */
  bool is_followed; /* A later pass or copy will wait for it, so a GPU need not finish it now. */

  /* There are no more workers than `items` fill with lanes, nor than `most_workers`, except to make
   * up whole teams. `cost`, the instructions of an item, says how many threads are worth starting.
   */
  int64_t items, most_workers;
  double cost;
  int64_t workers, teams; /* How many it had. */

  /* How OpenCL builds it: SXL_THREADS for a GPU's team, which is a power of two and may come out
   * smaller; SXL_LANES; the size of the stage; and more options, such as "-DNAME=1". */
  int team, lanes, stage_words;
  const char *defines;
};

/* The workers that a pass can use, from 1 to `most`. */
static inline int64_t sxl_pass_workers(const struct sxl_pass *pass, int lanes, int64_t most) {
  int64_t workers = lanes > 1 ? (pass->items + lanes - 1) / lanes : pass->items;
  workers = workers < most ? workers : most;
  workers = pass->most_workers > 0 && pass->most_workers < workers ? pass->most_workers : workers;
  return workers > 1 ? workers : 1;
}

/* An engine is one job's share of a device. Calls return when the device has finished. */
struct sxl_engine;

struct sxl_backend {
  int32_t (*create_engine)(struct sxl_device *device, struct sxl_engine **engine);
  void (*destroy_engine)(struct sxl_engine *engine);

  /* Chooses the kernel for the next launch, and says how many particles one team takes. */
  int32_t (*prepare)(struct sxl_engine *engine, struct sxl_workload workload, int32_t *team_size);
  int32_t (*track)(struct sxl_engine *engine, const struct sxl_launch *launch);

  /* Every array is current in the device's space. */
  int32_t (*run_pass)(struct sxl_engine *engine, struct sxl_pass *pass);

  const struct sxl_convolver *convolver;
  bool builds_kernels; /* At run time, so that they can have code for the line's phrases. */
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
