/* Several devices keep their particles. The tests set the devices' speeds, and make them fail. */
#include "support/support.h"

#include "backends/gpu/engine.h"
#include "backends/multi/engine.h"
#include "tracking/job/job.h"

enum { COUNT = 4000, WORD = 8, FIELDS = 14, TRACKED = 10 };

/* The back end under test is member 1, beside the CPU. */
struct scene {
  sxl_elements *line;
  sxl_particles *beam;
  sxl_job *job;
  struct sxl_balancer_member *members;
  int warnings;
};

static void count_warning(void *scene, const char *message) {
  EXPECT_CONTAINS(message, "take over");
  ++((struct scene *)scene)->warnings;
}

static struct scene *scene_with(sxl_elements *line, sxl_particles *beam) {
  const int length = (int)strcspn(backend->name, "+");
  sxl_controller *controller = NULL;
  OK(sxl_controller_create(text_of("cpu,%.*s", length, backend->name), &controller));
  OK(sxl_controller_set_option(KEEP(controller), "emulate_gpu", backend->name[length] == '+'));
  struct scene *scene = scratch(1, sizeof *scene);
  OK(sxl_controller_set_error_callback(controller, count_warning, scene));
  *scene = (struct scene){line, beam, NULL, NULL, 0};
  OK(sxl_job_create(controller, line, beam, &scene->job));
  scene->members = ((struct sxl_multi_engine *)scene->job->engine)->balancer.members;
  return scene;
}

/* A member's first share is not timed, so these speeds stand. */
static void track_with_part(const struct scene *scene, double part) {
  scene->members[0].speed = 1.0 - part;
  scene->members[1].speed = part;
  scene->members[0].runs = scene->members[1].runs = 0;
  OK(sxl_job_track(scene->job, 1));
}

static void expect_copies(const struct scene *scene, int64_t to_device, int64_t to_host) {
  const bool has_own_memory = sxl_acts_as_gpu((const struct sxl_gpu *)scene->members[1].device);
  EXPECT_EQUAL(scene->beam->traffic.to_device.bytes, has_own_memory * to_device * WORD);
  EXPECT_EQUAL(scene->beam->traffic.to_host.bytes, has_own_memory * to_host * WORD);
  scene->beam->traffic = (struct sxl_traffic){0};
}

static sxl_particles *quiet_beam(void) {
  point *points = scratch(COUNT, sizeof *points);
  for (int i = 0; i < COUNT; ++i) {
    points[i] = (point){.x = 1e-5 * noise((uint64_t)i), .py = 1e-6 * noise(COUNT + (uint64_t)i)};
  }
  return beam_of(PROTONS, COUNT, points);
}

static sxl_elements *quiet_line(void) {
  return line_of("Drift length=1; Multipole knl=0,0.5; Drift length=1; Multipole knl=0,-0.5;"
                 "LimitEllipse a=0.01 b=0.01");
}

/* Tracks with new speeds until the imbalance has cost enough for particles to move. */
static int64_t rebalance(const struct scene *scene, double part) {
  const int64_t before = scene->members[1].end;
  int64_t turns = 0;
  while (scene->members[1].end == before && ++turns < 1000) {
    track_with_part(scene, part);
  }
  return turns;
}

GPU_TEST(only_reassigned_and_changed_particles_are_copied) {
  const int64_t half = COUNT / 2;
  const int64_t moved = COUNT / 20;
  struct scene *scene = scene_with(quiet_line(), quiet_beam());
  KEEP(scene->job);
  track_with_part(scene, 0.5);
  expect_copies(scene, FIELDS * half, 0);
  for (int turn = 0; turn < 5; ++turn) {
    track_with_part(scene, 0.505);
  }
  expect_copies(scene, 0, 0);
  int64_t turns = 6 + rebalance(scene, 0.55);
  expect_copies(scene, FIELDS * moved, 0);
  turns += rebalance(scene, 0.5);
  expect_copies(scene, 0, TRACKED * moved);

  sxl_particles *expected = track_for_reference(scene->line, quiet_beam(), turns);
  EXPECT_SAME_BEAM(scene->beam, expected);
  expect_copies(scene, 0, TRACKED * half);
  track_with_part(scene, 0.5);
  expect_copies(scene, 3 * half, 0); /* The comparison has given the set its optional fields. */
  set_real(scene->beam, "px", COUNT - 1, 1e-5);
  track_with_part(scene, 0.5);
  expect_copies(scene, half, TRACKED * half);

  /* No share has room for this, so the set is divided anew. */
  set_real(track_for_reference(scene->line, expected, 1), "px", COUNT - 1, 1e-5);
  turns = 1 + rebalance(scene, 0.9);
  EXPECT_EQUAL(scene->members[1].end, COUNT * 9 / 10);
  EXPECT_SAME_BEAM(scene->beam, track_for_reference(scene->line, expected, turns));
}

static int32_t fail_to_track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  (void)engine, (void)launch;
  return SXL_FAIL(SXL_ERROR_DEVICE, "the device has gone");
}

static int32_t fail_to_pull(struct sxl_space *space, const struct sxl_mirror *mirror, size_t offset,
                            size_t bytes) {
  (void)space;
  memset((char *)mirror->host + offset, 0x55, bytes);
  return SXL_FAIL(SXL_ERROR_DEVICE, "the device has gone");
}

/* Particles are lost on each turn, and both the line and a drive change from launch to launch. */
static void track_and_edit(sxl_job *job, sxl_elements *line) {
  for (int call = 1; call <= 4; ++call) {
    change(line, "q knl=0,%g", 0.01 * call);
    OK(sxl_job_track(job, call));
  }
}

static sxl_elements *lossy_line(void) {
  return line_of("Monitor samples=12; Drift length=1; Multipole q knl=0,0.1; Multipole k knl=1e-4;"
                 "LimitEllipse a=0.03 b=0.03; Drive targets=k attribute=knl[0] noise=1e-4");
}

static sxl_particles *spreading_beam(void) {
  sxl_particles *beam = quiet_beam();
  set_real(beam, "px", 7, 0.01);
  set_real(beam, "py", COUNT - 7, 0.007);
  set_real(beam, "py", COUNT - 9, 0.0028);
  return beam;
}

enum failure { IN_A_LAUNCH, IN_A_MERGE, AFTER_THE_JOB_HAS_GONE, BEFORE_AN_ARRAY_IS_WRAPPED };

GPU_TEST(what_a_failed_device_held_is_tracked_again) {
  for (enum failure when = IN_A_LAUNCH; when <= BEFORE_AN_ARRAY_IS_WRAPPED; ++when) {
    context("case %d", when);
    sxl_elements *line = lossy_line();
    sxl_particles *expected = spreading_beam();
    sxl_job *alone = job_on(reference_backend(), line, expected);
    track_and_edit(alone, line);
    struct scene *scene = scene_with(lossy_line(), spreading_beam());
    track_and_edit(scene->job, scene->line);
    ck_assert(scene->beam->fields[FIELD_X].host_stale);

    struct sxl_device *device = scene->members[1].device;
    struct sxl_backend *broken = scratch(1, sizeof *broken);
    const struct sxl_backend *sound = device->backend;
    *broken = *sound;
    broken->track = fail_to_track;
    device->backend = broken;
    device->space->pull = fail_to_pull;
    if (when == IN_A_LAUNCH) {
      OK(sxl_job_track(alone, 2));
      OK(sxl_job_track(scene->job, 2));
    } else if (when == BEFORE_AN_ARRAY_IS_WRAPPED) {
      OK(sxl_particles_wrap(scene->beam, "charge_ratio", scratch(COUNT, WORD)));
      OK(sxl_particles_wrap(expected, "charge_ratio", scratch(COUNT, WORD)));
    }
    EXPECT_SAME_TABLE(record_of(scene->job, 0, 0), record_of(alone, 0, 0));
    if (when == AFTER_THE_JOB_HAS_GONE) {
      sxl_job_release(scene->job);
    } else {
      KEEP(scene->job);
    }
    EXPECT_SAME_BEAM(scene->beam, expected);
    EXPECT_EQUAL(scene->warnings, 1);
    ck_assert(integer_of(expected, "state", 7) <= 0 && integer_of(expected, "state", 8) > 0);
    device->backend = sound;
  }
}

GPU_TEST(a_wake_keeps_its_memory_when_a_device_fails) {
  sxl_elements *line = line_of("Drift length=9; WakeResonator kind=dipolar_x r=1e15 q=1e4 f_r=1e9;"
                               "WakeThickResistiveWall kind=dipolar_x radius=1e-3 resistivity=1");
  sxl_particles *expected = track_for_reference(line, quiet_beam(), 6);
  struct scene *scene = scene_with(line, quiet_beam());
  track_with_part(scene, 0.5);
  track_with_part(scene, 0.5);
  struct sxl_device *device = scene->members[1].device;
  const struct sxl_backend *sound = device->backend;
  struct sxl_backend *broken = scratch(1, sizeof *broken);
  *broken = *sound;
  broken->track = fail_to_track;
  device->backend = broken;
  OK(sxl_job_track(KEEP(scene->job), 4));
  EXPECT_SAME_BEAM(scene->beam, expected);
  EXPECT_EQUAL(scene->warnings, 1);
  ck_assert(real_of(expected, "px", 0) != 0.0);
  device->backend = sound;
}

static int unplanned_workloads;

/* A GPU shapes its kernel by these. */
static int32_t prepare_as_planned(struct sxl_engine *engine, struct sxl_workload workload,
                                  int32_t *team_size) {
  unplanned_workloads += workload.joining != SXL_PASS_KINDS || workload.turn_instructions == 0.0;
  return sxl_gpu_prepare(engine, workload, team_size);
}

GPU_TEST(a_gpu_redoes_the_launches_of_a_failed_device) {
  enum { TURNS = 6 };
  struct scene *scene = scene_with(lossy_line(), spreading_beam());
  KEEP(scene->job);
  for (int turn = 1; turn < TURNS; ++turn) {
    track_with_part(scene, 0.5);
  }
  struct sxl_backend *changed = scratch(2, sizeof *changed);
  const struct sxl_backend *sound[2];
  for (int i = 0; i < 2; ++i) {
    sound[i] = scene->members[i].device->backend;
    changed[i] = *sound[i];
    scene->members[i].device->backend = &changed[i];
  }
  changed[0].track = fail_to_track;
  changed[1].prepare = prepare_as_planned;
  unplanned_workloads = 0;
  track_with_part(scene, 0.5);
  for (int i = 0; i < 2; ++i) {
    scene->members[i].device->backend = sound[i];
  }
  EXPECT_SAME_BEAM(scene->beam, track_for_reference(scene->line, spreading_beam(), TURNS));
  EXPECT_EQUAL(scene->warnings, 1);
  EXPECT_EQUAL(unplanned_workloads, 0);
}

GPU_TEST(another_job_takes_the_particles_over) {
  struct scene *first = scene_with(quiet_line(), spreading_beam());
  struct scene *second = scene_with(first->line, first->beam);
  sxl_job *jobs[] = {KEEP(first->job), KEEP(second->job), job_for(first->line, first->beam),
                     job_on(reference_backend(), first->line, first->beam)};
  static const int sequence[] = {0, 1, 0, 2, 0, 3, 1, 1};
  for (int i = 0; i < COUNT_OF(sequence); ++i) {
    OK(sxl_job_track(jobs[sequence[i]], 1));
  }
  EXPECT_SAME_BEAM(first->beam,
                   track_for_reference(first->line, spreading_beam(), COUNT_OF(sequence)));
}
