#include "support/team.h"

#include <stdio.h>

static void wait_for_all(struct team *team) {
  pthread_mutex_lock(&team->mutex);
  const int64_t awaited = (team->arrivals++ / team->size + 1) * team->size;
  pthread_cond_broadcast(&team->released);
  while (team->arrivals < awaited) {
    pthread_cond_wait(&team->released, &team->mutex);
  }
  pthread_mutex_unlock(&team->mutex);
}

/* It allocates nothing, so that an injected fault falls in the library. */
static int32_t sum_over_team(void *user, int64_t count, int64_t *values) {
  struct member *member = user;
  struct team *team = member->team;
  member->values = values;
  member->count = count;
  wait_for_all(team);
  bool failed = false;
  for (int rank = 1; rank < team->size; ++rank) {
    failed |= team->members[rank].count != team->members[0].count;
    for (int64_t i = 0; member->rank == 0 && !failed && i < count; ++i) {
      values[i] += team->members[rank].values[i];
    }
  }
  wait_for_all(team);
  if (member->rank > 0 && !failed) {
    memcpy(values, team->members[0].values, (size_t)count * sizeof *values);
  }
  wait_for_all(team);
  return failed;
}

struct team *team_of(const struct backend *which, int size) {
  struct team *team = scratch(1, sizeof *team);
  team->size = size;
  double emulated = 0;
  OK(sxl_controller_get_option(which->controller, "emulate_gpu", &emulated));
  const char *device = text_of("%.*s", (int)strcspn(which->name, "+"), which->name);
  for (int rank = 0; rank < size; ++rank) {
    struct member *member = &team->members[rank];
    *member = (struct member){.team = team, .rank = rank};
    OK(sxl_controller_create(device, &member->controller));
    OK(sxl_controller_set_option(KEEP(member->controller), "emulate_gpu", emulated));
    OK(sxl_controller_set_ranks(member->controller, rank, size, sum_over_team, member));
  }
  return team;
}

static void *run_member(void *pointer) {
  struct member *member = pointer;
  member->status = member->team->work(member);
  (void)snprintf(member->message, sizeof member->message, "%s", sxl_error_message());
  return NULL;
}

void run_team(struct team *team, int32_t (*work)(struct member *member)) {
  pthread_t threads[MOST_MEMBERS];
  const int size = team->size;
  team->work = work;
  pthread_mutex_init(&team->mutex, NULL);
  pthread_cond_init(&team->released, NULL);
  for (int rank = 0; rank < size; ++rank) {
    EXPECT_EQUAL(pthread_create(&threads[rank], NULL, run_member, &team->members[rank]), 0);
  }
  for (int rank = 0; rank < size; ++rank) {
    pthread_join(threads[rank], NULL);
  }
  pthread_cond_destroy(&team->released);
  pthread_mutex_destroy(&team->mutex);
}

void expect_outcome(struct site site, const struct team *team, int32_t status, const char *text) {
  for (int rank = 0; rank < team->size; ++rank) {
    const struct member *member = &team->members[rank];
    context("rank %d: %s", rank, member->message);
    expect_equal(site, "its status", member->status, status);
    expect_contains(site, member->message, (const char *const[]){text, NULL});
  }
}
