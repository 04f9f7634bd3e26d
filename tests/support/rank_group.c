#include "support/rank_group.h"

#include <stdio.h>

static void wait_for_all(struct rank_group *group) {
  pthread_mutex_lock(&group->mutex);
  const int64_t awaited = (group->arrivals++ / group->size + 1) * group->size;
  pthread_cond_broadcast(&group->released);
  while (group->arrivals < awaited) {
    pthread_cond_wait(&group->released, &group->mutex);
  }
  pthread_mutex_unlock(&group->mutex);
}

/* The sum allocates nothing, so that an injected fault falls in the library. */
static int32_t sum_over_group(void *user, int64_t count, int64_t *values) {
  struct member *member = user;
  struct rank_group *group = member->group;
  member->values = values;
  member->count = count;
  wait_for_all(group);
  bool failed = false;
  for (int rank = 1; rank < group->size; ++rank) {
    failed |= group->members[rank].count != group->members[0].count;
    for (int64_t i = 0; member->rank == 0 && !failed && i < count; ++i) {
      values[i] += group->members[rank].values[i];
    }
  }
  wait_for_all(group);
  if (member->rank > 0 && !failed) {
    memcpy(values, group->members[0].values, (size_t)count * sizeof *values);
  }
  wait_for_all(group);
  return failed;
}

struct rank_group *group_of(const struct backend *which, int size) {
  struct rank_group *group = scratch(1, sizeof *group);
  group->size = size;
  double emulated = 0;
  OK(sxl_controller_get_option(which->controller, "emulate_gpu", &emulated));
  const char *device = text_of("%.*s", (int)strcspn(which->name, "+"), which->name);
  for (int rank = 0; rank < size; ++rank) {
    struct member *member = &group->members[rank];
    *member = (struct member){.group = group, .rank = rank};
    OK(sxl_controller_create(device, &member->controller));
    OK(sxl_controller_set_option(KEEP(member->controller), "emulate_gpu", emulated));
    OK(sxl_controller_set_ranks(member->controller, rank, size, sum_over_group, member));
  }
  return group;
}

static void *run_member(void *pointer) {
  struct member *member = pointer;
  member->status = member->group->work(member);
  (void)snprintf(member->message, sizeof member->message, "%s", sxl_error_message());
  return NULL;
}

void run_group(struct rank_group *group, int32_t (*work)(struct member *member)) {
  pthread_t threads[MOST_MEMBERS];
  const int size = group->size;
  group->work = work;
  pthread_mutex_init(&group->mutex, NULL);
  pthread_cond_init(&group->released, NULL);
  for (int rank = 0; rank < size; ++rank) {
    EXPECT_EQUAL(pthread_create(&threads[rank], NULL, run_member, &group->members[rank]), 0);
  }
  for (int rank = 0; rank < size; ++rank) {
    pthread_join(threads[rank], NULL);
  }
  pthread_cond_destroy(&group->released);
  pthread_mutex_destroy(&group->mutex);
}

void expect_outcome(struct site site, const struct rank_group *group, int32_t status,
                    const char *text) {
  for (int rank = 0; rank < group->size; ++rank) {
    const struct member *member = &group->members[rank];
    context("rank %d: %s", rank, member->message);
    expect_equal(site, "its status", member->status, status);
    expect_contains(site, member->message, (const char *const[]){text, NULL});
  }
}
