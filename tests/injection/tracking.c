/* Faults while jobs track. */
#include "injection/paths.h"
#include "support/grids.h"

static void expect_particles(sxl_job *job) {
  sxl_particles *beam = NULL;
  sxl_particles *copy = NULL;
  OK(sxl_job_get_particles(job, 0, &beam));
  KEEP(beam);
  ATTEMPT(sxl_particles_copy(beam, &copy));
  expect_beam(copy);
}

static sxl_job *job_of(sxl_controller *controller, sxl_elements *line, sxl_particles *beam) {
  sxl_job *job = NULL;
  ATTEMPT(sxl_job_create(controller, line, beam, &job));
  return KEEP(job);
}

/* After a failure, tracking goes on in the same job, or every other time from a checkpoint of
 * it. */
static sxl_job *advance(sxl_controller *controller, sxl_job *job,
                        int32_t (*track_to)(sxl_job *job, int64_t turn), int64_t turn) {
  static int failures;
  if (!FAILS(track_to(job, turn))) {
    return job;
  }
  if (is_job_undefined) {
    EXPECT_ERROR(sxl_job_save(job, path_for("job"), NULL), SXL_ERROR_UNSUPPORTED, "undefined");
    EXPECT_ERROR(track_to(job, turn), SXL_ERROR_UNSUPPORTED, "undefined");
    return job;
  }
  if (++failures % 2 == 0) {
    OK(sxl_job_save(job, path_for("job"), NULL));
    OK(sxl_job_load(controller, path_for("job"), &job, NULL));
    KEEP(job);
  }
  expect_recovery("track call", track_to(job, turn));
  return job;
}

/* This line loses particles on each turn, in segments that end at the monitor of moments and
 * elsewhere. */
#define LOSSY_LINE \
  "Monitor samples=2 id_count=5; Drift length=2; LimitEllipse a=0.03 b=0.03; Multipole m " \
  "knl=1e-4;" \
  "Monitor samples=2 moments=1; Drift length=2; LimitEllipse a=0.03 b=0.03; Drift length=2"

static void tracking(sxl_controller *controller) {
  sxl_particles *beam = busy_beam(12, NULL);
  sxl_job *job = job_of(controller, line_of(LOSSY_LINE), beam);
  double *x = NULL;
  ATTEMPT(sxl_particles_view_reals(beam, "x", SXL_WRITE, &x));
  job = advance(controller, job, sxl_job_track_until, 1);
  OK(sxl_particles_end_view(beam, "x", SXL_WRITE));
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 0, &table));
  ATTEMPT_PROFILE(sxl_job_get_profile(job, &table));
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 4, &table));
  expect_particles(job);
}

static void ensembles(sxl_controller *controller) {
  sxl_elements *line = line_of(LOSSY_LINE "; Cavity rf voltage=1e3;"
                                          "Drive targets=rf attribute=phase values=0,1,2;"
                                          "Drive targets=m attribute=knl[1] noise=1e-3");
  sxl_elements *other = copy_of_line(line);
  sxl_particles *beam = busy_beam(12, NULL);
  sxl_particles *second = busy_beam(2, NULL);
  sxl_job *job = job_of(controller, line, beam);
  change(other, "m knl=0,0,1");
  ATTEMPT(sxl_job_add_variant(job, other, NULL));
  ATTEMPT(sxl_job_add_particles(job, second, NULL));
  set_integer(beam, "variant", 0, 1);
  set_integer(beam, "variant", 1, 1);
  ATTEMPT(sxl_job_track_until(job, 1));
  change(line, "m knl=2e-4");
  ATTEMPT(sxl_job_track_until(job, 2));
  add(line, "Drift length=1");
  add(other, "Drift length=2");
  job = advance(controller, job, sxl_job_track_until, 3);
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 4, &table));
  ATTEMPT(sxl_job_trace(job, SXL_OWN_ELEMENT, 4, 0));
  ATTEMPT_TABLE(sxl_job_get_trace(job, 1, &table));
  expect_particles(job);
}

static const struct species kaons = {"kaons", 2e9, 493677000.0, 1, 1, 1};

static void stream(sxl_controller *controller, const char *monitor, int64_t capacity,
                   int64_t turns) {
  sxl_elements *line =
      line_of("Decay length=40 mass=493677000 lifetime=1.2e-8 first_mass=139570390 "
              "second_mass=134976800; Drift length=2; LimitEllipse a=0.2 b=0.2; %s",
              monitor);
  sxl_particles *first = beam_of(&kaons, 0, NULL);
  sxl_particles *given = BEAM(&kaons, {.px = 1e-3});
  sxl_particles *beam = NULL;
  sxl_source *source = source_of(&kaons, "gaussian nemitt_x=1e-6 nemitt_y=1e-6");
  ATTEMPT(sxl_particles_create_slots(first, capacity, &beam));
  sxl_job *job = job_of(controller, line, KEEP(beam));
  ATTEMPT(sxl_job_inject(job, 0, source, 0, turns + 1, 0));
  ATTEMPT(sxl_job_inject_particles(job, 0, given, 100, 0, 0));
  ATTEMPT(sxl_job_add_histogram_axis(job, 0, "state", -7.5, 1.5, 9));
  job = advance(controller, job, sxl_job_finish, turns);
  ATTEMPT_TABLE(sxl_job_get_census(job, 0, &table));
  ATTEMPT_TABLE(sxl_job_get_histogram(job, 0, &table));
  beam = NULL;
  ATTEMPT(sxl_job_get_finished(job, 0, &beam));
  expect_beam(beam);
}

static void slots(sxl_controller *controller) {
  stream(controller, "Marker", 8, 1);
}

static void crowded_slots(sxl_controller *controller) {
  stream(controller, "Marker", 2, 4);
}

static void slots_at_a_barrier(sxl_controller *controller) {
  stream(controller, "Monitor moments=1 samples=2", 20, 2);
}

static void kick_with(sxl_controller *controller, const char *element) {
  sxl_elements *line =
      line_of("Drift length=1; LimitEllipse a=1.8e-3 b=1; Drift length=1; %s", element);
  sxl_job *job = job_of(controller, line, cloud_of(20, NULL));
  job = advance(controller, job, sxl_job_track_until, 2);
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 3, &table));
  expect_particles(job);
}

static void scattering_kick(sxl_controller *controller) {
  sxl_elements *line =
      line_of("Drift length=1; IntrabeamScattering ring_optics=1,0,0,0,0,0,1,0,0,0,0,0,0,1,0 "
              "W_matrix=1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1");
  sxl_particles *beam = cloud_of(20, NULL);
  set_real(beam, "delta", 0, 1e-3);
  sxl_job *job = advance(controller, job_of(controller, line, beam), sxl_job_track_until, 2);
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 1, &table));
  expect_particles(job);
}

static void direct_space_charge(sxl_controller *controller) {
  kick_with(controller, "SpaceChargeDirect length=0.1");
}

static void adaptive_space_charge(sxl_controller *controller) {
  kick_with(controller, "SpaceChargeBiGaussian length=2 update_on_track=1 sigma_z=1");
}

static void wakes(sxl_controller *controller) {
  kick_with(controller, "Wake resonator_kind=longitudinal resonator_r=1e6 resonator_q=1e4 "
                        "resonator_f_r=1e9 wall_kind=dipolar_x wall_radius=0.01 wall_length=1 "
                        "wall_resistivity=1e-6 num_slices=4 num_turns=2 circumference=100");
}

static void collective_variants(sxl_controller *controller) {
  sxl_elements *line =
      line_of("Drift length=1; WakeResonator kind=longitudinal r=1e6 q=1e4 f_r=1e9 "
              "num_slices=4; Monitor moments=1 by_variant=1 samples=2");
  sxl_particles *beam = cloud_of(8, NULL);
  set_integer(beam, "variant", 2, 1);
  set_integer(beam, "variant", 5, 1);
  sxl_job *job = job_of(controller, line, beam);
  ATTEMPT(sxl_job_add_variant(job, line, NULL));
  job = advance(controller, job, sxl_job_track_until, 2);
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 1, &table));
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 2, &table));
  expect_particles(job);
}

static void particle_in_cell(sxl_controller *controller) {
  kick_with(controller, "SpaceCharge3D length=1 solver=FFTSolver3D nx=4 ny=4 nz=4 "
                        "x_range=-4e-3,4e-3 y_range=-4e-3,4e-3 z_range=-8e-3,8e-3");
}

static int32_t count_call(void *calls, sxl_particles *particles, int64_t turn) {
  (void)particles;
  ((char *)calls)[turn] += 1;
  return 0;
}

static void callbacks(sxl_controller *controller) {
  char calls[] = "000";
  sxl_elements *line = line_of("Drift length=2; LimitEllipse a=0.03 b=0.03; Callback c");
  ATTEMPT(sxl_elements_set_callback(line, "c", count_call, calls));
  sxl_job *job = job_of(controller, line, busy_beam(12, NULL));
  ATTEMPT(sxl_job_track_until(job, 3));
  expect_text(calls);
  expect_particles(job);
}

static void threads(sxl_controller *controller) {
  sxl_job *job = job_of(controller, line_of("Bend length=1 k1=0.1 num_multipole_kicks=300"),
                        beam_of(PROTONS, 200, NULL));
  job = advance(controller, job, sxl_job_track_until, 1);
  expect_particles(job);
}

MEMORY_TEST(tracking)
MEMORY_TEST(ensembles)
MEMORY_TEST(crowded_slots)
MEMORY_TEST(scattering_kick)
MEMORY_TEST(wakes)
MEMORY_TEST(collective_variants)
MEMORY_TEST(direct_space_charge)
MEMORY_TEST(adaptive_space_charge)
MEMORY_TEST(particle_in_cell)
MEMORY_TEST(callbacks)

SEVERAL_DEVICES_TEST(tracking)
SEVERAL_DEVICES_TEST(slots)
SEVERAL_DEVICES_TEST(wakes)

DEVICE_FAULT_TEST(tracking)
SLOW_DEVICE_FAULT_TEST(ensembles)
SLOW_DEVICE_FAULT_TEST(slots)
SLOW_DEVICE_FAULT_TEST(scattering_kick)
SLOW_DEVICE_FAULT_TEST(wakes)
SLOW_DEVICE_FAULT_TEST(direct_space_charge)
SLOW_DEVICE_FAULT_TEST(adaptive_space_charge)
SLOW_DEVICE_FAULT_TEST(callbacks)

HOST_TEST(slots_at_a_barrier_are_left_undefined_but_safe) {
  ck_assert_int_gt(SWEEP(slots_at_a_barrier, MEMORY, controller_for("cpu", 1)).undefined_jobs, 0);
}

HOST_TEST(the_threads_that_start_do_the_work_of_those_that_cannot) {
  const long alone = SWEEP(threads, MEMORY, controller_for("cpu", 1)).faults;
  ck_assert_int_gt(SWEEP(threads, MEMORY, controller_for("cpu", 4)).faults, alone);
}
