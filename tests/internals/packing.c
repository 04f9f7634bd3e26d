/* Packing an index list, on the host and on devices. */
#include "support/support.h"

#include "tracking/job/packing.h"

static bool has_own_memory(const sxl_job *job) {
  return job->device->space != NULL && !job->beams->particles->fields[FIELD_STATE].in_place;
}

static int64_t profiled(sxl_job *job, const char *column) {
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  return *integers_in(KEEP(profile), column);
}

enum { TURNS_APART = 5 };

/* Particle i is on turn i % TURNS_APART. All on turn 1 are lost, and `part` of the others. */
static void expect_packed(int32_t count, double part) {
  context("%d particles, of which %g are lost", count, part);
  sxl_particles *particles = beam_of(PROTONS, count, NULL);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line_of("Drift length=1"), particles, &job));
  struct sxl_cohorts *cohorts = &KEEP(job)->beams->cohorts;
  int64_t *states = sxl_integers(particles, FIELD_STATE);
  for (int32_t i = 0; i < count; ++i) {
    sxl_integers(particles, FIELD_AT_TURN)[i] = i % TURNS_APART;
  }
  OK(sxl_cohorts_gather(cohorts, particles, SXL_STATE_ALIVE, NULL));
  for (int32_t i = 0; i < count; ++i) {
    states[i] = i % TURNS_APART == 1 || fabs(noise((uint64_t)i)) < part ? -(i % 2) : 1;
  }
  struct sxl_mirror *mirror = &particles->fields[FIELD_STATE];
  sxl_mirror_wrote(mirror, NULL);
  OK(sxl_mirror_fetch(mirror, job->device->space));
  sxl_mirror_wrote(mirror, job->device->space);

  /* The second time starts from the device's list, and finds nothing to drop. */
  for (int again = 0; again < 2; ++again) {
    OK(sxl_pack_beam(job, job->beams));
  }
  EXPECT_EQUAL(mirror->host_stale, has_own_memory(job));
  OK(sxl_mirror_fetch(&cohorts->order, NULL));
  const int32_t *order = cohorts->order.host;
  int64_t entry = 0;
  int64_t cohort = 0;
  for (int32_t turn = 0; turn < TURNS_APART; ++turn) {
    const int64_t first = entry;
    for (int32_t i = turn; i < count; i += TURNS_APART) {
      if (states[i] > 0 && order[entry++] != i) {
        FAIL("entry %" PRId64 " is not particle %d", entry - 1, i);
      }
    }
    if (entry > first) {
      EXPECT_EQUAL(cohorts->items[cohort].at.turn, turn);
      EXPECT_EQUAL(cohorts->items[cohort].first, first);
      EXPECT_EQUAL(cohorts->items[cohort++].count, entry - first);
    }
  }
  EXPECT_EQUAL(cohorts->count, cohort);
  EXPECT_EQUAL(cohorts->listed, entry);
}

DEVICE_TEST(packing_keeps_the_live_particles_in_their_order) {
  static const int32_t counts[] = {1, 2, 16, 80, 2047, 2048, 2049, 10240, 100003};
  for (int i = 0; i < COUNT_OF(counts); ++i) {
    expect_packed(counts[i], 0.4);
  }
  expect_packed(5000, 0.0);
  expect_packed(5000, 0.999);
  expect_packed(5000, 2.0);
}

enum { COUNT = 20000, TURNS = 8 };

/* On the last turn, when the device has packed the list, it loses a particle. */
static int32_t lose_one(void *user, sxl_particles *beam, int64_t turn) {
  (void)user;
  if (turn == TURNS + 1) {
    set_integer(beam, "state", COUNT - 1, -9);
  }
  return 0;
}

GPU_TEST(packing_moves_neither_states_nor_the_index_list_over_the_bus) {
  sxl_elements *line = line_of("Drift length=1; LimitRect max_x=0.01; Callback c");
  OK(sxl_elements_set_callback(line, "c", lose_one, NULL));
  point *points = scratch(COUNT, sizeof *points);
  for (int i = 0; i < COUNT; i += 97) {
    points[i].px = 0.01 / (0.5 + i % (TURNS + 2));
  }
  sxl_particles *beam = beam_of(PROTONS, COUNT, points);
  sxl_particles *expected = track_for_reference(line, copy_of_beam(beam), TURNS + 2);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  OK(sxl_job_clear_profile(job));
  const int64_t listed = job->beams->cohorts.listed;
  OK(sxl_job_track(job, TURNS - 1));
  ck_assert_int_lt(job->beams->cohorts.listed, listed - 100);
  EXPECT_EQUAL(profiled(job, "particle_bytes_to_host"), 0);
  /* All seven turns together copy less than one byte for each particle. */
  ck_assert_int_lt(profiled(job, "to_host_bytes") + profiled(job, "to_device_bytes"), COUNT);
  OK(sxl_job_track(job, 2));
  EXPECT_FATE(beam, COUNT - 1, -9, TURNS + 1, 2);
  EXPECT_SAME_BEAM(beam, expected);
}
