/* Threads that stand for the ranks of a run. */
#ifndef SXL_TESTS_RANK_GROUP_H
#define SXL_TESTS_RANK_GROUP_H

#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_MEMBERS = 3 };

struct member {
  struct rank_group *group;
  int rank;
  sxl_controller *controller;

  /* For the test's own use. */
  sxl_particles *beam;
  sxl_job *job;
  sxl_table *result;

  /* The outcome of the last run. */
  int32_t status;
  char message[512];

  /* The terms of the sum under way. */
  const int64_t *values;
  int64_t count;
};

struct rank_group {
  int size;
  struct member members[MOST_MEMBERS];
  int32_t (*work)(struct member *member);
  pthread_mutex_t mutex;
  pthread_cond_t released;
  int64_t arrivals;
};

/* Each member has a controller of its own on that back end. */
struct rank_group *group_of(const struct backend *which, int size);

/* Has all members work at once. They must call nothing of the tests' support. */
void run_group(struct rank_group *group, int32_t (*work)(struct member *member));

/* Each member's work ended with the status, and with a message that holds the text. */
#define EXPECT_OUTCOME(group, status, text) expect_outcome(HERE, group, status, text)
void expect_outcome(struct site site, const struct rank_group *group, int32_t status,
                    const char *text);

#endif
