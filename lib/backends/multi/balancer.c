#include "backends/multi/balancer.h"

#include "backends/cpu/threads.h"
#include "base/memory.h"

#include <math.h>

static struct sxl_device *retain(struct sxl_device *device) {
  return sxl_object_retain(device, device->own_space.object.class);
}

static void release(struct sxl_device *device) {
  sxl_object_release(device, device->own_space.object.class);
}

int32_t sxl_balancer_open(struct sxl_balancer *balancer, struct sxl_device *reporter,
                          struct sxl_device *const *devices, int64_t count) {
  SXL_NEW(balancer->members, count);
  balancer->reporter = retain(reporter);
  for (; balancer->count < count; ++balancer->count) {
    struct sxl_balancer_member *member = &balancer->members[balancer->count];
    member->device = devices[balancer->count];
    SXL_TRY(member->device->backend->create_engine(member->device, &member->engine));
    retain(member->device);
  }
  return SXL_OK;
}

void sxl_balancer_close(struct sxl_balancer *balancer) {
  for (int64_t i = 0; i < balancer->count; ++i) {
    balancer->members[i].device->backend->destroy_engine(balancer->members[i].engine);
    release(balancer->members[i].device);
    free(balancer->members[i].message);
  }
  if (balancer->reporter != NULL) {
    release(balancer->reporter);
  }
  free(balancer->members);
}

double sxl_balancer_part(const struct sxl_balancer *balancer, int64_t member) {
  double speeds = 0.0;
  double working = 0.0;
  bool measured = true;
  for (const struct sxl_balancer_member *each = balancer->members;
       each < balancer->members + balancer->count; ++each) {
    speeds += each->failed ? 0.0 : each->speed;
    working += !each->failed;
    measured &= each->failed || each->speed > 0.0;
  }
  if (balancer->members[member].failed) {
    return 0.0;
  }
  return measured ? balancer->members[member].speed / speeds : 1.0 / working;
}

/* The items of the members before `member`. The last working member takes what rounding leaves. */
static int64_t items_before(const struct sxl_balancer *balancer, int64_t member, int64_t count) {
  double assigned = 0.0;
  bool has_more = false;
  for (int64_t i = 0; i < balancer->count; ++i) {
    assigned += i < member ? sxl_balancer_part(balancer, i) : 0.0;
    has_more |= i >= member && !balancer->members[i].failed;
  }
  return has_more ? (int64_t)rint(fmin(assigned, 1.0) * (double)count) : count;
}

struct sxl_range sxl_balancer_cut(const struct sxl_balancer *balancer, int64_t member,
                                  int64_t count) {
  return (struct sxl_range){items_before(balancer, member, count),
                            items_before(balancer, member + 1, count)};
}

int32_t sxl_balancer_tolerate(struct sxl_balancer *balancer, int64_t member, int32_t status) {
  bool has_others = false;
  for (int64_t i = 0; i < balancer->count; ++i) {
    has_others |= i != member && !balancer->members[i].failed;
  }
  if (status != SXL_ERROR_DEVICE || !has_others) {
    return status;
  }
  const struct sxl_device_info *info = &balancer->members[member].device->info;
  balancer->members[member].failed = true;
  sxl_error_prefix("%s (%s) has failed, and the other devices take over its share: ", info->id,
                   info->name);
  sxl_device_report(balancer->reporter, sxl_error_message());
  return SXL_OK;
}

int32_t sxl_balancer_blame(struct sxl_balancer *balancer, int64_t member, int32_t status) {
  (void)sxl_balancer_tolerate(balancer, member, status);
  return status;
}

struct assignment {
  struct sxl_balancer *balancer;
  const struct sxl_work *work;
};

static void run_share(const void *context, int64_t index) {
  const struct assignment *assignment = context;
  struct sxl_balancer_member *member = &assignment->balancer->members[index];
  member->status = SXL_OK;
  if (member->begin == member->end) {
    return;
  }
  struct sxl_traffic *outer = sxl_count_copies_in(&member->traffic);
  const double start = sxl_now();
  member->status =
      assignment->work->run(assignment->work->context, index, member->begin, member->end);
  member->seconds = sxl_now() - start;
  sxl_count_copies_in(outer);
  if (member->status != SXL_OK) {
    free(member->message);
    member->message = sxl_duplicate(sxl_error_message());
  }
}

static bool has_run(const struct sxl_balancer_member *member) {
  return member->status == SXL_OK && member->begin < member->end;
}

static void commit_share(const void *context, int64_t index) {
  const struct assignment *assignment = context;
  if (has_run(&assignment->balancer->members[index])) {
    assignment->work->commit(assignment->work->context, index);
  }
}

/* A device's first share also pays for building kernels, so it is not timed. */
static void measure(struct sxl_balancer_member *member, double cost) {
  struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
  if (traffic != NULL) {
    sxl_traffic_add(traffic, &member->traffic, 1);
  }
  sxl_count_copies_in(traffic);
  member->traffic = (struct sxl_traffic){0};
  if (cost > 0.0 && member->runs++ > 0 && member->seconds > 0.0) {
    const double speed = cost * (double)(member->end - member->begin) / member->seconds;
    member->speed = member->speed > 0.0 ? 0.5 * (member->speed + speed) : speed;
  }
}

/* Gives this thread the message of a member that has failed. */
static int32_t status_of(const struct sxl_balancer_member *member) {
  if (member->status != SXL_OK) {
    sxl_error_set("%s", member->message != NULL ? member->message : "out of memory");
  }
  return member->status;
}

static void merge_results(const struct assignment *assignment) {
  struct sxl_balancer *balancer = assignment->balancer;
  if (assignment->work->commit != NULL) {
    sxl_run_in_parallel(commit_share, assignment, balancer->count, balancer->count);
  }
  for (int64_t i = 0; i < balancer->count; ++i) {
    if (has_run(&balancer->members[i])) {
      measure(&balancer->members[i], assignment->work->cost);
      if (assignment->work->collect != NULL) {
        assignment->work->collect(assignment->work->context, i);
      }
    }
  }
}

int32_t sxl_balancer_run_all(struct sxl_balancer *balancer, const struct sxl_work *work) {
  const struct assignment assignment = {balancer, work};
  sxl_run_in_parallel(run_share, &assignment, balancer->count, balancer->count);
  int32_t status = SXL_OK;
  for (int64_t i = 0; i < balancer->count; ++i) {
    const int32_t own = sxl_balancer_blame(balancer, i, status_of(&balancer->members[i]));
    status = own != SXL_OK ? own : status;
  }
  SXL_TRY(status);
  merge_results(&assignment);
  return SXL_OK;
}

/* Runs one range, and appends the shares of the devices that failed to `left`. */
static int32_t run_once(const struct assignment *assignment, struct sxl_range range,
                        struct sxl_range *left, int64_t *count) {
  struct sxl_balancer *balancer = assignment->balancer;
  for (int64_t i = 0; i < balancer->count; ++i) {
    const struct sxl_range part = sxl_balancer_cut(balancer, i, range.end - range.begin);
    balancer->members[i].begin = range.begin + part.begin;
    balancer->members[i].end = range.begin + part.end;
  }
  sxl_run_in_parallel(run_share, assignment, balancer->count, balancer->count);
  for (int64_t i = 0; i < balancer->count; ++i) {
    struct sxl_balancer_member *member = &balancer->members[i];
    if (member->status != SXL_OK) {
      SXL_TRY(sxl_balancer_tolerate(balancer, i, status_of(member)));
      left[(*count)++] = (struct sxl_range){member->begin, member->end};
    }
  }
  merge_results(assignment);
  return SXL_OK;
}

int32_t sxl_balancer_run(struct sxl_balancer *balancer, const struct sxl_work *work, int64_t begin,
                         int64_t end) {
  /* Each member fails at most once. */
  struct sxl_range *left = NULL;
  SXL_NEW(left, balancer->count);
  const struct assignment assignment = {balancer, work};
  int64_t count = 0;
  int32_t status = run_once(&assignment, (struct sxl_range){begin, end}, left, &count);
  while (status == SXL_OK && count > 0) {
    const struct sxl_range range = left[--count];
    /* If no device can take over a share, the result is the original device's failure. */
    status = run_once(&assignment, range, left, &count) == SXL_OK ? SXL_OK : SXL_ERROR_DEVICE;
  }
  free(left);
  return status;
}
