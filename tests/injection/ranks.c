/* Faults on one rank, which must leave no other waiting. */
#include "injection/paths.h"
#include "support/grids.h"
#include "support/rank_group.h"

static int32_t track_with_faults_on_rank_1(struct member *member) {
  watch_this_thread(member->rank == 1);
  const int32_t status = sxl_job_track_until(member->job, 2);
  watch_this_thread(false);
  return status;
}

static void track_on_two_ranks(const char *elements) {
  struct rank_group *group = group_of(reference_backend(), 2);
  sxl_elements *line = line_of("Drift length=1; LimitEllipse a=1.8e-3 b=1; %s", elements);
  for (int rank = 0; rank < group->size; ++rank) {
    struct member *member = &group->members[rank];
    member->beam = cloud_of(3, (const int64_t[]){rank, rank + 2, rank + 4});
    OK(sxl_job_create(member->controller, line, member->beam, &member->job));
    KEEP(member->job);
  }
  run_group(group, track_with_faults_on_rank_1);
  if (group->members[0].status != SXL_OK || group->members[1].status != SXL_OK) {
    EXPECT_OUTCOME(group, SXL_ERROR_MEMORY, "memory");
    /* A rank that has not begun stays sound, but cannot go on alone. */
    is_job_undefined = strstr(group->members[0].message, "undefined") != NULL ||
                       strstr(group->members[1].message, "undefined") != NULL;
    injector.lasts = false;
    run_group(group, track_with_faults_on_rank_1);
    EXPECT_OUTCOME(group, is_job_undefined ? SXL_ERROR_UNSUPPORTED : SXL_OK, "");
  }
  for (int rank = 0; rank < group->size; ++rank) {
    sxl_particles_retain(group->members[rank].beam);
    expect_beam(group->members[rank].beam);
  }
}

static void independent_ranks(sxl_controller *controller) {
  (void)controller;
  track_on_two_ranks("Monitor samples=2 id_count=6");
}

static void ranks_at_a_barrier(sxl_controller *controller) {
  (void)controller;
  track_on_two_ranks("Monitor samples=2 moments=1; BeamSizeMonitor stop_at_turn=2;"
                     "SpaceChargeBiGaussian length=2 update_on_track=1 sigma_z=1");
}

MEMORY_TEST(independent_ranks)

HOST_TEST(ranks_at_a_barrier_are_left_undefined_together) {
  ck_assert_int_gt(SWEEP(ranks_at_a_barrier, MEMORY, NULL).undefined_jobs, 0);
}
