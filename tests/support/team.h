/* Threads that stand for the ranks of a run. */
#ifndef SXL_TESTS_TEAM_H
#define SXL_TESTS_TEAM_H

#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_MEMBERS = 3 };

struct member {
  struct team *team;
  int rank;
  sxl_controller *controller;

  /* For the test's own use. */
  sxl_particles *beam;
  sxl_job *job;
  sxl_table *result;

  /* Of the last run. */
  int32_t status;
  char message[512];

  /* Of the sum under way. */
  const int64_t *values;
  int64_t count;
};

struct team {
  int size;
  struct member members[MOST_MEMBERS];
  int32_t (*work)(struct member *member);
  pthread_mutex_t mutex;
  pthread_cond_t released;
  int64_t arrivals;
};

/* Each member has a controller of its own on that back end. */
struct team *team_of(const struct backend *which, int size);

/* Has all members work at once. They must call nothing of the tests' support. */
void run_team(struct team *team, int32_t (*work)(struct member *member));

/* Each member's work ended with the status, and with a message that holds the text. */
#define EXPECT_OUTCOME(team, status, text) expect_outcome(HERE, team, status, text)
void expect_outcome(struct site site, const struct team *team, int32_t status, const char *text);

#endif
