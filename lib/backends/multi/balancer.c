#include "backends/multi/balancer.h"

#include "backends/cpu/threads.h"
#include "base/memory.h"

#include <math.h>

int32_t sxl_balancer_open(struct sxl_balancer *balancer, struct sxl_device *reporter,
                          struct sxl_device *const *devices, int64_t count) {
  SXL_NEW(balancer->members, count);
  balancer->reporter = reporter;
  for (; balancer->count < count; ++balancer->count) {
    struct sxl_member *member = &balancer->members[balancer->count];
    member->device = devices[balancer->count];
    SXL_TRY(member->device->backend->create_engine(member->device, &member->engine));
  }
  return SXL_OK;
}

void sxl_balancer_close(struct sxl_balancer *balancer) {
  for (int64_t i = 0; i < balancer->count; ++i) {
    balancer->members[i].device->backend->destroy_engine(balancer->members[i].engine);
    free(balancer->members[i].message);
  }
  free(balancer->members);
}

double sxl_balancer_part(const struct sxl_balancer *balancer, int64_t member) {
  double speeds = 0.0;
  double working = 0.0;
  bool measured = true;
  for (const struct sxl_member *each = balancer->members;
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

struct assignment {
  struct sxl_balancer *balancer;
  const struct sxl_work *work;
};

static void run_share(const void *context, int64_t index) {
  const struct assignment *assignment = context;
  struct sxl_member *member = &assignment->balancer->members[index];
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

static bool has_run(const struct sxl_member *member) {
  return member->status == SXL_OK && member->begin < member->end;
}

static void commit_share(const void *context, int64_t index) {
  const struct assignment *assignment = context;
  if (has_run(&assignment->balancer->members[index])) {
    assignment->work->commit(assignment->work->context, index);
  }
}

static void cut_shares(struct sxl_balancer *balancer, int64_t begin, int64_t end) {
  double assigned = 0.0;
  int64_t next = begin;
  struct sxl_member *last = balancer->members;
  for (int64_t i = 0; i < balancer->count; ++i) {
    struct sxl_member *member = &balancer->members[i];
    assigned += sxl_balancer_part(balancer, i);
    member->begin = next;
    member->end = next = begin + (int64_t)rint(fmin(assigned, 1.0) * (double)(end - begin));
    member->status = SXL_OK;
    last = member->failed ? last : member;
  }
  last->end += end - next;
}

/* A device's first share also pays for building kernels, so it is not timed. */
static void measure(struct sxl_member *member, double cost) {
  struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
  if (traffic != NULL) {
    sxl_traffic_add(traffic, &member->traffic, 1);
  }
  sxl_count_copies_in(traffic);
  member->traffic = (struct sxl_traffic){0};
  if (member->runs++ > 0 && cost > 0.0 && member->seconds > 0.0) {
    const double speed = cost * (double)(member->end - member->begin) / member->seconds;
    member->speed = member->speed > 0.0 ? 0.5 * (member->speed + speed) : speed;
  }
}

struct range {
  int64_t begin, end;
};

/* Runs one range, and appends the shares of the devices that failed to `left`. */
static int32_t run_once(const struct assignment *assignment, struct range range, struct range *left,
                        int64_t *count) {
  struct sxl_balancer *balancer = assignment->balancer;
  cut_shares(balancer, range.begin, range.end);
  sxl_run_in_parallel(run_share, assignment, balancer->count, balancer->count);
  for (int64_t i = 0; i < balancer->count; ++i) {
    struct sxl_member *member = &balancer->members[i];
    if (member->status != SXL_OK) {
      sxl_error_set("%s", member->message != NULL ? member->message : "out of memory");
      SXL_TRY(sxl_balancer_tolerate(balancer, i, member->status));
      left[(*count)++] = (struct range){member->begin, member->end};
    }
  }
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
  return SXL_OK;
}

int32_t sxl_balancer_run(struct sxl_balancer *balancer, const struct sxl_work *work, int64_t begin,
                         int64_t end) {
  /* Each member fails at most once. */
  struct range *left = NULL;
  SXL_NEW(left, balancer->count);
  const struct assignment assignment = {balancer, work};
  int64_t count = 0;
  int32_t status = run_once(&assignment, (struct range){begin, end}, left, &count);
  while (status == SXL_OK && count > 0) {
    const struct range range = left[--count];
    /* If no device can take over a share, the result is the original device's failure. */
    status = run_once(&assignment, range, left, &count) == SXL_OK ? SXL_OK : SXL_ERROR_DEVICE;
  }
  free(left);
  return status;
}
