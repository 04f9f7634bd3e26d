/* Callback elements. */
#include "support/support.h"

struct visits {
  int64_t turns[8];
  int count, stop_at;
};

/* Kicks particle 0 by its own x, and loses particle 1 on turn 3. */
static int32_t visit(void *user, sxl_particles *beam, int64_t turn) {
  struct visits *visits = user;
  visits->turns[visits->count++] = turn;
  set_real(beam, "py", 0, real_of(beam, "py", 0) + real_of(beam, "x", 0));
  if (turn == 3) {
    set_integer(beam, "state", 1, -9);
  }
  return visits->count == visits->stop_at;
}

DEVICE_TEST(a_callback_sees_and_changes_the_beam_at_its_place) {
  sxl_elements *line = line_of(
      "Drift length=1 model=expanded; Callback c start=1 stride=2; Drift length=1 model=expanded");
  struct visits visits = {.stop_at = 3};
  sxl_particles *beam = BEAM(PROTONS, {.px = 0x1p-10}, {.px = 0x1p-10});
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, beam, &job));
  EXPECT_ERROR(sxl_job_track(KEEP(job), 1), SXL_ERROR_ARGUMENT, "'c'", "no function");
  OK(sxl_elements_set_callback(line, "c", visit, &visits));
  job = job_for(line, beam);
  EXPECT_ERROR(sxl_job_track(job, 100), SXL_CANCELLED, "'c'", "turn 5");
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 5, 2);
  EXPECT_FATE(beam, 1, -9, 3, 1);
  EXPECT_NEAR(real_of(beam, "x", 1), 7 * 0x1p-10, 0);
  OK(sxl_job_track_until(job, 8));
  EXPECT_EQUAL(visits.count, 4);
  EXPECT_EQUAL(visits.turns[3], 7);
  EXPECT_NEAR(real_of(beam, "py", 0), (3 + 7 + 11 + 15) * 0x1p-10, 0);
}

static int32_t count_visits(void *user, sxl_particles *beam, int64_t turn) {
  (void)beam, (void)turn;
  ++*(int *)user;
  return 0;
}

static int32_t revive(void *user, sxl_particles *beam, int64_t turn) {
  (void)user, (void)turn;
  set_integer(beam, "state", 1, SXL_STATE_ALIVE);
  return 0;
}

HOST_TEST(callbacks_end_with_the_beam_and_revive_nothing) {
  sxl_elements *line = line_of("Callback c; Drift length=1; LimitRect max_x=0.0105");
  int visits = 0;
  OK(sxl_elements_set_callback(line, "c", count_visits, &visits));
  track_for_reference(line, BEAM(PROTONS, {.px = 1e-3}), 5000);
  EXPECT_EQUAL(visits, 11);
  OK(sxl_elements_set_callback(line, "c", revive, NULL));
  sxl_job *job = job_on(reference_backend(), line, BEAM(PROTONS, {.x = 0}, {.x = 0.5}));
  EXPECT_ERROR(sxl_job_track(job, 5), SXL_ERROR_ARGUMENT, "revive");
}
