/* Faults on one rank, which must leave no other waiting. */
#include "injection/paths.h"
#include "support/grids.h"
#include "support/team.h"

static int32_t track_with_faults_on_rank_1(struct member *member) {
  watch_this_thread(member->rank == 1);
  const int32_t status = sxl_job_track_until(member->job, 2);
  watch_this_thread(false);
  return status;
}

static void track_on_two_ranks(const char *elements) {
  struct team *team = team_of(reference_backend(), 2);
  sxl_elements *line = line_of("Drift length=1; LimitEllipse a=1.8e-3 b=1; %s", elements);
  for (int rank = 0; rank < team->size; ++rank) {
    struct member *member = &team->members[rank];
    member->beam = cloud_of(3, (const int64_t[]){rank, rank + 2, rank + 4});
    OK(sxl_job_create(member->controller, line, member->beam, &member->job));
    KEEP(member->job);
  }
  run_team(team, track_with_faults_on_rank_1);
  if (team->members[0].status != SXL_OK || team->members[1].status != SXL_OK) {
    EXPECT_OUTCOME(team, SXL_ERROR_MEMORY, "memory");
    /* A rank that has not begun stays sound, but cannot go on alone. */
    is_spoiled = strstr(team->members[0].message, "undefined") != NULL ||
                 strstr(team->members[1].message, "undefined") != NULL;
    injector.lasts = false;
    run_team(team, track_with_faults_on_rank_1);
    EXPECT_OUTCOME(team, is_spoiled ? SXL_ERROR_UNSUPPORTED : SXL_OK, "");
  }
  for (int rank = 0; rank < team->size; ++rank) {
    sxl_particles_retain(team->members[rank].beam);
    expect_beam(team->members[rank].beam);
  }
}

static void independent_ranks(sxl_controller *controller) {
  (void)controller;
  track_on_two_ranks("Monitor samples=2 id_count=6");
}

static void ranks_that_meet(sxl_controller *controller) {
  (void)controller;
  track_on_two_ranks("Monitor samples=2 moments=1;"
                     "SpaceChargeBiGaussian length=2 update_on_track=1 sigma_z=1");
}

MEMORY_TEST(independent_ranks)

HOST_TEST(ranks_that_meet_are_left_undefined_together) {
  ck_assert_int_gt(SWEEP(ranks_that_meet, MEMORY, NULL).spoiled, 0);
}
