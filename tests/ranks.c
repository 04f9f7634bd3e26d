/* Jobs that span ranks, with threads as the ranks. */
#include "support/grids.h"
#include "support/rank_group.h"

enum { COUNT = 300, TURNS = 9 };

/* A few cells, an aperture that loses some on every turn, and then the given elements. */
static sxl_elements *ring_with(const char *elements) {
  return line_of("Drift length=2; Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3;"
                 "LimitEllipse a=2.5e-3 b=2.5e-3; %s",
                 elements);
}

enum { FIRST_ADDED = 5 };

/* The particles with the ids [begin, end). The last few start late, in mid-turn; the first few are
 * lost early. */
static sxl_particles *share_of(int64_t begin, int64_t end) {
  int64_t *ids = scratch(end - begin + 1, sizeof *ids);
  for (int64_t id = begin; id < end; ++id) {
    ids[id - begin] = id;
  }
  sxl_particles *share = cloud_of(end - begin, ids);
  for (int64_t id = begin; id < end; ++id) {
    set_real(share, "weight", id - begin, 3e5 * (1.5 + noise((uint64_t)id)));
    if (id >= COUNT - 5) {
      set_integer(share, "at_turn", id - begin, 3);
      set_integer(share, "at_element", id - begin, 2);
    } else if (id < 4) {
      set_real(share, "px", id - begin, 1e-2);
    }
  }
  return share;
}

static int32_t track_job(struct member *member) {
  return sxl_job_track(member->job, TURNS);
}

static struct rank_group *group_for(const struct backend *which, sxl_elements *line, int size,
                                    const int64_t *cuts) {
  struct rank_group *group = group_of(which, size);
  for (int rank = 0; rank < size; ++rank) {
    struct member *member = &group->members[rank];
    member->beam = share_of(cuts[rank], cuts[rank + 1]);
    OK(sxl_job_create(member->controller, line, member->beam, &member->job));
    KEEP(member->job);
  }
  return group;
}

static const int64_t thirds[] = {0, COUNT / 3, 2 * COUNT / 3, COUNT};

static void expect_bits_of_one_rank(const struct backend *which, const char *elements) {
  static const struct {
    int size;
    int64_t cuts[4];
  } splits[] = {{3, {0, 4, COUNT - 5, COUNT}}, {3, {0, 0, 170, COUNT}}, {2, {0, 150, COUNT}}};
  sxl_elements *line = ring_with(elements);
  sxl_particles *all = share_of(0, COUNT);
  sxl_job *alone = NULL;
  OK(sxl_job_create(which->controller, line, all, &alone));
  OK(sxl_job_track(KEEP(alone), TURNS));
  EXPECT_FATE(all, 0, SXL_STATE_APERTURE, 0, FIRST_ADDED - 1);
  for (int i = 0; i < (which->builds_kernels ? 1 : COUNT_OF(splits)); ++i) {
    struct rank_group *group = group_for(which, line, splits[i].size, splits[i].cuts);
    run_group(group, track_job);
    EXPECT_OUTCOME(group, SXL_OK, "");
    for (int rank = 0; rank < group->size; ++rank) {
      context("split %d, rank %d", i, rank);
      EXPECT_PART_OF(group->members[rank].beam, all);
      EXPECT_SAME_TABLE(record_of(group->members[rank].job, 0, FIRST_ADDED),
                        record_of(alone, 0, FIRST_ADDED));
    }
  }
}

CPU_TEST(moments_span_the_ranks) {
  expect_bits_of_one_rank(backend, "Monitor moments=1 samples=6 start=1 stride=2");
}

DEVICE_TEST(a_grid_spans_the_ranks) {
  expect_bits_of_one_rank(backend, USUAL_GRID);
}

HOST_TEST(an_adaptive_kick_spans_the_ranks) {
  expect_bits_of_one_rank(reference_backend(),
                          "SpaceChargeBiGaussian length=1 update_on_track=1 sigma_z=2e-3");
}

HOST_TEST(wakes_and_a_damper_span_the_ranks) {
  expect_bits_of_one_rank(reference_backend(),
                          "WakeThickResistiveWall kind=circular radius=0.01 resistivity=1e-6;"
                          "WakeResonator kind=longitudinal r=1e6 q=1e4 f_r=1e10;"
                          "TransverseDamper gain_x=0.1 delay=1 qx=0.1 noise_y=1e-6");
}

HOST_TEST(a_direct_sum_spans_the_ranks) {
  expect_bits_of_one_rank(reference_backend(), "SpaceChargeDirect length=1 softening=1e-5");
}

/* Only the last rank has tracks from the start, and the first has none at all. */
static sxl_job *cascade(sxl_controller *controller, sxl_elements *line, int first, int last) {
  static const int64_t turns[] = {20, 5, 0};
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line, slots_of(PROTONS, 400), &job));
  for (int64_t rank = first; rank <= last; ++rank) {
    for (int64_t pulse = 0; pulse < 2; ++pulse) {
      const int64_t id = 100 * rank + 50 * pulse;
      OK(sxl_job_inject(job, 0,
                        source_of(PROTONS, "gaussian nemitt_x=1e-7 nemitt_y=1e-7 betx=9 bety=9 "
                                           "charge_ratio=-1 at_element=1"),
                        id, id + 50, turns[rank] + 2 * pulse));
    }
  }
  return KEEP(job);
}

static int32_t finish_job(struct member *member) {
  return sxl_job_finish(member->job, TURNS);
}

static sxl_particles *finished_of(sxl_job *job) {
  sxl_particles *finished = NULL;
  OK(sxl_job_get_finished(job, 0, &finished));
  return KEEP(finished);
}

HOST_TEST(primaries_and_secondaries_share_a_barrier_across_ranks) {
  sxl_elements *line = ring_with("Monitor moments=1 samples=9; Foil areal_density=0.02 charges=0,1 "
                                 "fractions=0.1,0.3; SpaceChargeDirect length=1e6 softening=1e-5");
  sxl_job *alone = cascade(reference_backend()->controller, line, 0, 2);
  OK(sxl_job_finish(alone, TURNS));
  struct rank_group *group = group_of(reference_backend(), 3);
  for (int rank = 0; rank < 3; ++rank) {
    group->members[rank].job = cascade(group->members[rank].controller, line, rank, rank);
  }
  run_group(group, finish_job);
  EXPECT_OUTCOME(group, SXL_OK, "");
  int64_t finished = 0;
  for (int rank = 0; rank < 3; ++rank) {
    EXPECT_SAME_TABLE(record_of(group->members[rank].job, 0, FIRST_ADDED),
                      record_of(alone, 0, FIRST_ADDED));
    finished += particles_in(finished_of(group->members[rank].job));
  }
  ck_assert(finished > 200);
  EXPECT_EQUAL(finished, particles_in(finished_of(alone)));
}

HOST_TEST(a_new_job_counts_turns_from_the_rearmost_track_of_any_rank) {
  struct rank_group *group = group_of(reference_backend(), 3);
  for (int rank = 0; rank < 3; ++rank) {
    struct member *member = &group->members[rank];
    sxl_particles *first = beam_of(PROTONS, rank > 0, NULL);
    if (rank > 0) {
      set_integer(first, "at_turn", 0, 50 - rank);
    }
    OK(sxl_particles_create_slots(first, 2, &member->beam));
    OK(sxl_job_create(member->controller, ring_with("Marker"), KEEP(member->beam), &member->job));
    KEEP(member->job);
  }
  for (int call = 1; call <= 2; ++call) {
    run_group(group, track_job);
    EXPECT_OUTCOME(group, SXL_OK, "");
    EXPECT_FATE(group->members[1].beam, 0, SXL_STATE_ALIVE, 48 + call * TURNS, 0);
    EXPECT_FATE(group->members[2].beam, 0, SXL_STATE_ALIVE, 48 + call * TURNS, 0);
  }
}

struct watch {
  int64_t stop_after, done, alive;
};

static int32_t watch_progress(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  (void)turns;
  struct watch *watch = user;
  watch->done = turns_done;
  watch->alive = alive;
  return turns_done == watch->stop_after;
}

static int32_t track_until_end(struct member *member) {
  return sxl_job_track_until(member->job, TURNS);
}

HOST_TEST(cancelling_one_rank_stops_all_on_one_turn) {
  sxl_elements *line = ring_with("SpaceChargeDirect length=1 softening=1e-5");
  struct rank_group *group = group_for(reference_backend(), line, 3, thirds);
  struct watch watches[3] = {{.stop_after = -1}, {.stop_after = 4}, {.stop_after = -1}};
  OK(sxl_controller_set_option(group->members[2].controller, "launch_seconds", 0));
  for (int rank = 0; rank < 3; ++rank) {
    OK(sxl_job_set_progress_callback(group->members[rank].job, watch_progress, &watches[rank]));
  }
  run_group(group, track_until_end);
  EXPECT_OUTCOME(group, SXL_CANCELLED, "after 4 of 9 turns");
  watches[1].stop_after = -1;
  run_group(group, track_until_end);
  EXPECT_OUTCOME(group, SXL_OK, "");

  sxl_particles *all = share_of(0, COUNT);
  OK(sxl_job_track_until(job_on(reference_backend(), line, all), TURNS));
  int64_t alive = 0;
  for (int64_t i = 0; i < COUNT; ++i) {
    alive += integer_of(all, "state", i) > 0;
  }
  for (int rank = 0; rank < 3; ++rank) {
    EXPECT_PART_OF(group->members[rank].beam, all);
    EXPECT_EQUAL(watches[rank].alive, alive);
  }
}

/* Counts its calls, and on turn 2 revives the first particle of the rank that has it. */
static int32_t revive(void *user, sxl_particles *particles, int64_t turn) {
  atomic_fetch_add((atomic_int *)user, 1);
  int64_t count = 0;
  int64_t *states = NULL;
  int32_t status = sxl_particles_count(particles, &count);
  if (turn == 2 && count == 4) {
    status |= sxl_particles_view_integers(particles, "state", SXL_WRITE, &states);
    states[0] = SXL_STATE_ALIVE;
    status |= sxl_particles_end_view(particles, "state", SXL_WRITE);
  }
  return status;
}

HOST_TEST(a_failure_in_mid_run_reaches_every_rank) {
  atomic_int calls = 0;
  sxl_elements *line = ring_with("Callback c; Monitor moments=1 samples=9");
  OK(sxl_elements_set_callback(line, "c", revive, &calls));
  struct rank_group *group =
      group_for(reference_backend(), line, 3, (const int64_t[]){0, 0, 4, COUNT});
  run_group(group, track_job);
  EXPECT_OUTCOME(group, SXL_ERROR_ARGUMENT, "not revive");
  EXPECT_CONTAINS(group->members[2].message, "in mid-run", "rank 1: a callback");
  EXPECT_EQUAL(calls, 9);
}

HOST_TEST(a_refusal_on_one_rank_moves_no_particle) {
  struct rank_group *group = group_for(reference_backend(), ring_with("Marker"), 3, thirds);
  set_integer(group->members[2].beam, "at_element", 0, 77);
  run_group(group, track_job);
  EXPECT_OUTCOME(group, SXL_ERROR_ARGUMENT, "at_element is 77");
  EXPECT_CONTAINS(group->members[0].message, "rank 2: ");
  EXPECT_SAME_BEAM(group->members[0].beam, share_of(thirds[0], thirds[1]));
  set_integer(group->members[2].beam, "at_element", 0, 0);
  run_group(group, track_job);
  EXPECT_OUTCOME(group, SXL_OK, "");
}

static int32_t track_own_rank(struct member *member) {
  return sxl_job_track(member->job, member->rank / 2);
}

HOST_TEST(ranks_that_differ_are_refused) {
  struct rank_group *group = group_for(reference_backend(), ring_with("Marker"), 3, thirds);
  run_group(group, track_own_rank);
  EXPECT_OUTCOME(group, SXL_ERROR_ARGUMENT, "ranks 0 and 2 differ in the track call");
  OK(sxl_job_add_particles(group->members[1].job, cloud_of(1, NULL), NULL));
  run_group(group, track_job);
  EXPECT_OUTCOME(group, SXL_ERROR_ARGUMENT, "ranks 0 and 1 differ in the number");
  struct member *last = &group->members[2];
  OK(sxl_job_create(last->controller, ring_with("Monitor moments=1"), last->beam, &last->job));
  KEEP(last->job);
  run_group(group, track_job);
  EXPECT_OUTCOME(group, SXL_ERROR_ARGUMENT, "ranks 0 and 2 differ in their lines");
}

static sxl_study *shared_study;
static const char *checkpoint;
static atomic_int reports_to_cancel;

static int32_t cancel_last_rank(void *user, int64_t done, int64_t expected, int64_t alive) {
  (void)done;
  (void)expected;
  (void)alive;
  const struct member *member = user;
  return member->rank == member->group->size - 1 && atomic_fetch_sub(&reports_to_cancel, 1) == 1;
}

static int32_t run_study(struct member *member) {
  return sxl_study_run(shared_study, member->controller, checkpoint, cancel_last_rank, member,
                       &member->result);
}

HOST_TEST(a_study_spans_the_ranks_and_resumes_after_one_is_cancelled) {
  shared_study = study_of(ring_with("Marker"), "lossmap turns=20");
  OK(sxl_study_set_particles(shared_study, share_of(0, COUNT)));
  sxl_table *expected = result_on(reference_backend(), shared_study);
  struct rank_group *group = group_of(reference_backend(), 3);
  OK(sxl_controller_set_option(group->members[2].controller, "launch_seconds", 0));
  checkpoint = path_for("study");
  reports_to_cancel = 3;
  run_group(group, run_study);
  EXPECT_OUTCOME(group, SXL_CANCELLED, "the study was cancelled");
  run_group(group, run_study);
  EXPECT_OUTCOME(group, SXL_OK, "");
  for (int rank = 0; rank < 3; ++rank) {
    EXPECT_SAME_TABLE(KEEP(group->members[rank].result), expected);
  }
  group = group_of(reference_backend(), 2);
  run_group(group, run_study);
  EXPECT_OUTCOME(group, SXL_ERROR_UNSUPPORTED, "the number of ranks");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an sxl_sum_callback. */
static int32_t answer(void *user, int64_t count, int64_t *values) {
  (void)values;
  (void)count;
  return *(int32_t *)user;
}

HOST_TEST(bad_ranks_and_bad_sums_are_errors) {
  struct member *member = group_for(reference_backend(), ring_with("Marker"), 1, thirds)->members;
  int32_t result = 17;
  EXPECT_ERROR(sxl_controller_set_ranks(member->controller, 2, 2, answer, NULL), SXL_ERROR_ARGUMENT,
               "the rank", "2");
  EXPECT_ERROR(sxl_controller_set_ranks(member->controller, 0, 0, answer, NULL), SXL_ERROR_ARGUMENT,
               "the number of ranks");
  EXPECT_ERROR(sxl_controller_set_ranks(member->controller, 0, 2, NULL, NULL), SXL_ERROR_ARGUMENT,
               "need a function");
  OK(sxl_controller_set_ranks(member->controller, 0, 2, answer, &result));
  EXPECT_ERROR(track_job(member), SXL_ERROR_DEVICE, "sums over ranks", "17");
  result = 0;
  EXPECT_ERROR(track_job(member), SXL_ERROR_ARGUMENT, "ranks 0 and 1 differ");
  OK(sxl_controller_set_ranks(member->controller, 0, 1, NULL, NULL));
  OK(track_job(member));
}
