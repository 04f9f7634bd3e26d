/* The load balancer divides independent items among a controller's devices, by their measured
 * speed. */
#ifndef SXL_BACKENDS_MULTI_BALANCER_H
#define SXL_BACKENDS_MULTI_BALANCER_H

#include "backends/common/controller.h"

struct sxl_balancer_member {
  struct sxl_device *device;
  struct sxl_engine *engine;
  double speed; /* In any unit that all members share. */
  int64_t runs; /* The shares with a cost that the device has finished. */
  bool failed;
  int64_t begin, end; /* The items of its last share. */
  double seconds;
  struct sxl_traffic traffic;
  int32_t status;
  char *message;
};

/* A zeroed balancer can be closed. */
struct sxl_balancer {
  struct sxl_device *reporter;
  struct sxl_balancer_member *members;
  int64_t count;
};

struct sxl_work {
  /* Works on a share of the items, on a thread of its own. A failure must change nothing. */
  int32_t (*run)(void *context, int64_t member, int64_t begin, int64_t end);
  /* Once all shares have run, these merge each share's results: `commit` on a thread for each
   * member, and then `collect` on the caller's thread. Either may be NULL. */
  void (*commit)(void *context, int64_t member);
  void (*collect)(void *context, int64_t member);
  void *context;
  double cost; /* Of an item; 0 if this work says nothing of the members' speeds. */
};

/* Retains the devices, and gives each an engine. */
int32_t sxl_balancer_open(struct sxl_balancer *balancer, struct sxl_device *reporter,
                          struct sxl_device *const *devices, int64_t count);
void sxl_balancer_close(struct sxl_balancer *balancer);

/* The part of all work that a member is given. */
double sxl_balancer_part(const struct sxl_balancer *balancer, int64_t member);

struct sxl_range {
  int64_t begin, end;
};

/* A member's part of the items [0, count). */
struct sxl_range sxl_balancer_cut(const struct sxl_balancer *balancer, int64_t member,
                                  int64_t count);

/* Passes on a member's status. If the member's device has failed and another is left, it warns
 * instead, and uses that member no more. */
int32_t sxl_balancer_tolerate(struct sxl_balancer *balancer, int64_t member, int32_t status);

/* As sxl_balancer_tolerate(), but it passes on any failure, for the caller to try again. */
int32_t sxl_balancer_blame(struct sxl_balancer *balancer, int64_t member, int32_t status);

/* Runs the items that the caller has given each member. If any member fails, it is blamed, and no
 * results are merged. */
int32_t sxl_balancer_run_all(struct sxl_balancer *balancer, const struct sxl_work *work);

/* Runs the items [begin, end). The other members take over the share of one whose failure is
 * tolerated. After any failure but SXL_ERROR_DEVICE, no share's results have been merged. */
int32_t sxl_balancer_run(struct sxl_balancer *balancer, const struct sxl_work *work, int64_t begin,
                         int64_t end);

#endif
