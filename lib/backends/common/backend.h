/* What a job asks of a back end. Back ends know ops, and nothing of elements. */
#ifndef SXL_BACKENDS_COMMON_BACKEND_H
#define SXL_BACKENDS_COMMON_BACKEND_H

#include "backends/common/launch.h"
#include "base/options.h"
#include "compiler/ops/op_set.h"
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
  const struct sxl_backend *backend;
  char id[32];
  const char *kind;
  char name[SXL_INFO_BYTES], platform[SXL_INFO_BYTES], version[SXL_INFO_BYTES];
  const char *problem; /* NULL if the device can be used. */
  int32_t failure;     /* If its driver failed, the status; `version` then holds the message. */
  int64_t compute_units, memory;
  int platform_number, device_number; /* The back end opens the device by these. */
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

/* The teams in one slice of a launch: `teams`, but at least enough to fill the device. */
static inline int64_t sxl_slice_for(const struct sxl_device *device, int64_t teams) {
  const int64_t filling = 64 * device->info.compute_units;
  return teams > filling ? teams : filling;
}

#define SXL_PASS_KIND(kind, name) SXL_PASS_##kind,
enum sxl_pass_kind { SXL_PASSES(SXL_PASS_KIND) SXL_PASS_KINDS };

struct sxl_workload {
  const struct sxl_op_set *used_ops;
  int64_t particles, particles_per_group, particles_per_variant;
  bool brief; /* The launch is too short to be worth building another kernel. */
  double turn_instructions, barriers_per_turn;
  enum sxl_pass_kind joining; /* The pass that usually follows and `can_join`, or SXL_PASS_KINDS. */
  /* The source code of users' elements; then the name of an element that has no source code, and of
   * one that has no function. Each name may be NULL. */
  const char *source, *lacks_source, *lacks_function;
  const char *untrusted;         /* An element whose source may not be run, or NULL. */
  int64_t revision;              /* While the revision stays the same, so does the source code. */
  const char *superinstructions; /* Their source code, or "". Once set, it stays the same. */
};

/* The same workload, for fewer particles. */
static inline struct sxl_workload sxl_workload_part(struct sxl_workload workload,
                                                    int64_t particles) {
  workload.particles = particles;
  workload.particles_per_variant =
      workload.particles_per_variant < particles ? workload.particles_per_variant : particles;
  workload.particles_per_group =
      workload.particles_per_group < particles ? workload.particles_per_group : particles;
  return workload;
}

_Static_assert(SXL_PASS_ARRAYS <= 32, "a set of arrays is an unsigned integer");

/* One run of a pass. Members that are left at zero take a default. */
struct sxl_pass {
  enum sxl_pass_kind kind;
  const void *settings;
  size_t settings_bytes;
  struct sxl_mirror *arrays[SXL_PASS_ARRAYS];
  unsigned written; /* A bit for each array that the pass changes. */
  bool is_followed; /* A later pass or copy will wait for it, so a GPU need not finish it now. */
  /* It finds the extents of all the particles that the last launch has moved, as in
   * kernels/collective/moments.h. So that launch's own kernel may do it. */
  bool can_join;

  /* There are no more workers than `items` fill with lanes, nor than `most_workers`, except to make
   * up whole teams. `cost`, the instructions of an item, says how many threads are worth starting.
   */
  int64_t items, most_workers;
  double cost;
  int64_t workers, teams; /* Results: the numbers that ran the pass. */

  /* The array that the pass only adds to with add_to_deposit(), or NULL. */
  struct sxl_mirror *deposit;
  int64_t deposit_words;

  /* How a GPU back end builds the pass: SXL_THREADS for a team, which is a power of two and may
   * come out smaller; SXL_LANES; the size of the stage; and more options, such as "-DNAME=1". */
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

/* An engine is one job's state on a device. Calls return when the device has finished, unless their
 * work `is_followed`. */
struct sxl_engine;

/* A back end is a row of the table in backends/table.c. */
struct sxl_backend {
  /* The device string that selects its best device. The ids of its devices are "NAME:...". */
  const char *name;

  /* The kind of driver that it loads, as messages call it, or NULL if it needs none. Such devices
   * are listed only on request, and "NAME:TEXT" finds one by a part of its name. */
  const char *driver;
  const char *absence; /* What a message says if such a back end has no device. */

  /* Appends all the back end's devices, usable or not. */
  int32_t (*list)(struct sxl_device_list *list);
  int32_t (*open)(const struct sxl_device_info *info, struct sxl_device **device);

  int32_t (*create_engine)(struct sxl_device *device, struct sxl_engine **engine);
  void (*destroy_engine)(struct sxl_engine *engine);

  /* Lets the engine's threads last between launches and passes, or ends them; or is NULL. */
  void (*keep_threads)(struct sxl_engine *engine, bool keeps);

  /* Chooses the kernel for the next launch, and says how many particles one team takes. */
  int32_t (*prepare)(struct sxl_engine *engine, struct sxl_workload workload, int32_t *team_size);
  int32_t (*track)(struct sxl_engine *engine, const struct sxl_launch *launch);

  /* Every array is current in the device's space. */
  int32_t (*run_pass)(struct sxl_engine *engine, struct sxl_pass *pass);

  /* Waits for all work. It is NULL if the back end queues none. */
  int32_t (*finish)(struct sxl_engine *engine);

  bool builds_kernels; /* It builds them at run time, so they can have superinstructions. */
  bool keeps_fields;   /* It has no space, but can keep a set's fields from launch to launch. */
};

/* Call this with `keeps` before a series of launches and passes, again whenever the user's code has
 * run, and without `keeps` before the public call returns. */
static inline void sxl_keep_threads(const struct sxl_device *device, struct sxl_engine *engine,
                                    bool keeps) {
  if (device->backend->keep_threads != NULL) {
    device->backend->keep_threads(engine, keeps);
  }
}

/* A zeroed device of `bytes` with its head filled in, or NULL. Its class's finalizer must end with
 * sxl_device_finalize(). */
void *sxl_device_create(const struct sxl_class *class, size_t bytes,
                        const struct sxl_device_info *info);
void sxl_device_finalize(struct sxl_object *object);

/* Passes a driver's message on to the user's callback, if there is one. */
void sxl_device_report(struct sxl_device *device, const char *message);

/* Appends the devices of one back end. */
int32_t sxl_device_list_extend(struct sxl_device_list *list, const struct sxl_backend *backend);

/* Appends a zeroed entry, for a back end to fill in. */
int32_t sxl_device_list_add(struct sxl_device_list *list, struct sxl_device_info **info);

#endif
