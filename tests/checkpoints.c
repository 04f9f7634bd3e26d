/* Jobs that are saved and loaded. Python's tests take the format apart. */
#include "support/support.h"

static sxl_job *reloaded(sxl_job *job, const struct backend *which) {
  sxl_job *loaded = NULL;
  OK(sxl_job_save(job, path_for("job"), NULL));
  OK(sxl_job_load(which->controller, path_for("job"), &loaded, NULL));
  return KEEP(loaded);
}

static sxl_particles *set_of(sxl_job *job, int64_t set) {
  sxl_particles *particles = NULL;
  OK(sxl_job_get_particles(job, set, &particles));
  return KEEP(particles);
}

static sxl_elements *line_in(sxl_job *job, int64_t variant) {
  sxl_elements *line = NULL;
  OK(sxl_job_get_elements(job, variant, &line));
  return KEEP(line);
}

static sxl_job *plain_job(const struct backend *which, sxl_elements *line, sxl_particles *beam) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, line, beam, &job));
  OK(sxl_job_set_option(job, "seed", 11));
  return KEEP(job);
}

enum { MONITORS = 4 };

static sxl_job *watched(const struct backend *which) {
  sxl_elements *line = line_of("Monitor samples=3 rolling=1; Monitor samples=9 moments=1;"
                               "ParticlesMonitor stop_at_turn=8 part_id_start=2 part_id_end=9;"
                               "Monitor samples=2 stride=2 moments=1 rolling=1;"
                               "Multipole q knl=0,0.1; Drift length=1");
  add_common_ops(line);
  OK(sxl_elements_set_option(line, "global_limit", 0.03));
  sxl_job *job = plain_job(which, line, busy_beam(40, NULL));
  OK(sxl_job_add_particles(job, busy_beam(3, (const int64_t[]){8, 4, 0}), NULL));
  OK(sxl_job_track(job, 4));
  OK(sxl_job_trace(job, 0, 6, 0));
  return job;
}

static void expect_same_ending(sxl_job *job, sxl_job *unbroken) {
  OK(sxl_job_track_until(job, 9));
  for (int64_t set = 0; set < 2; ++set) {
    EXPECT_SAME_BEAM(set_of(job, set), set_of(unbroken, set));
    EXPECT_SAME_TABLE(trace_of(job, set), trace_of(unbroken, set));
    for (int64_t place = 0; place < MONITORS; ++place) {
      EXPECT_SAME_TABLE(record_of(job, set, place), record_of(unbroken, set, place));
    }
  }
}

DEVICE_TEST(a_job_moves_between_devices_with_its_records) {
  sxl_job *unbroken = watched(reference_backend());
  sxl_job *arrived = reloaded(unbroken, backend);
  OK(sxl_job_track_until(unbroken, 9));
  OK(sxl_job_track_until(arrived, 6));
  expect_same_ending(reloaded(arrived, reference_backend()), unbroken);
  expect_same_ending(arrived, unbroken);
}

HOST_TEST(every_kind_of_attribute_and_each_variant_is_kept) {
  sxl_elements *line =
      line_of("Bend b length=1 angle=0.01 k0=0.02; Bend c length=1 angle=0.01 k0=1;"
              "Multipole m; Replica parent_name=m; Drift length=1;"
              "Drive targets=m attribute=knl[1] noise=1e-3");
  change(line, "c k0_from_h=1");
  add_beam_field_ops(line);
  add(line, "TriCubicInterpolatedFieldMap map nx=2 x_min=-1 dx=2 y_min=-1 dy=2 z_min=-20 dz=40 "
            "phi=0,1,5,2,2,7,1,3; ElectronCloud fieldmap=map length=1e-5");
  OK(sxl_elements_set_option(line, "exact_drifts", 1));
  OK(sxl_elements_set_reference(line, 2e9, 1e9, -1));
  sxl_elements *other = copy_of_line(line);
  change(other, "b k0=0.015; even density=0,2,1,0");
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-4}, {.x = 1e-4});
  set_integer(beam, "variant", 1, 1);
  sxl_job *job = plain_job(reference_backend(), line, beam);
  OK(sxl_job_add_variant(job, other, NULL));
  OK(sxl_job_set_option(job, "coasting", 1));
  OK(sxl_job_track(job, 1));

  sxl_job *loaded = reloaded(job, reference_backend());
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(loaded, 1));
  EXPECT_FATE(beam, 1, SXL_STATE_ALIVE, 2, 0);
  EXPECT_SAME_BEAM(set_of(loaded, 0), beam);
  OK(sxl_elements_save(other, path_for("before.json")));
  OK(sxl_elements_save(line_in(loaded, 1), path_for("after.json")));
  ck_assert_str_eq(read_file(path_for("after.json")), read_file(path_for("before.json")));
  EXPECT_ERROR(sxl_job_get_elements(loaded, 2, &other), SXL_ERROR_ARGUMENT, "no variant 2");
}

HOST_TEST(a_collective_element_goes_on_from_its_report) {
  sxl_elements *line = line_of("SpaceChargeDirect length=1; Drift length=1");
  sxl_job *job = plain_job(reference_backend(), line, busy_beam(4, NULL));
  OK(sxl_job_track(job, 2));
  sxl_job *loaded = reloaded(job, reference_backend());
  EXPECT_SAME_TABLE(record_of(loaded, 0, 0), record_of(job, 0, 0));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track(loaded, 1));
  EXPECT_EQUAL(*integers_in(record_of(loaded, 0, 0), "kicks"), 3);
  EXPECT_SAME_BEAM(set_of(loaded, 0), set_of(job, 0));
}

static int32_t stop_at_once(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  (void)user, (void)turns_done, (void)turns, (void)alive;
  return 1;
}

static sxl_job *cascade(const struct backend *which) {
  static const struct species kaons = {"kaons", 2e9, 493677000.0, 1, 1, 1};
  sxl_elements *line = line_of(
      "Drift length=2; Multipole knl=0,0.3;"
      "Decay length=40 mass=493677000 lifetime=1.2e-8 first_mass=139570390 second_mass=134976800;"
      "Drift length=2; Multipole knl=0,-0.3; Decay length=30; Foil areal_density=0.02;"
      "LimitEllipse a=0.6 b=0.6");
  sxl_job *job = plain_job(which, line, slots_of(&kaons, 16));
  OK(sxl_job_inject(job, 0, source_of(&kaons, "gaussian nemitt_x=1e-6 betx=9 seed=3"), 0, 50, 0));
  OK(sxl_job_inject(job, 0, source_of(&kaons, "cartesian x_max=2 x_count=3 nemitt_x=1e-6 weight=2"),
                    50, 70, 2));
  OK(sxl_job_add_histogram_axis(job, 0, "at_turn", 0, 6, 6));
  OK(sxl_job_add_histogram_axis(job, 0, "x", -0.1, 0.1, 4));
  return job;
}

static sxl_table *table_of(int32_t (*get)(sxl_job *, int64_t, sxl_table **), sxl_job *job) {
  sxl_table *table = NULL;
  OK(get(job, 0, &table));
  return KEEP(table);
}

static sxl_particles *finished_in(sxl_job *job) {
  sxl_particles *finished = NULL;
  OK(sxl_job_get_finished(job, 0, &finished));
  return KEEP(finished);
}

DEVICE_TEST(slots_keep_their_queue_their_record_and_their_histogram) {
  sxl_job *unbroken = cascade(reference_backend());
  OK(sxl_job_finish(unbroken, 5));

  sxl_job *job = cascade(backend);
  int64_t most_spilled = 0;
  int32_t status = SXL_CANCELLED;
  for (int stop = 0; status == SXL_CANCELLED; ++stop) {
    OK(sxl_job_set_progress_callback(job, stop_at_once, NULL));
    status = sxl_job_finish(job, 5);
    const sxl_table *census = table_of(sxl_job_get_census, job);
    most_spilled += *integers_in(census, "spilled");
    job = reloaded(job, stop < 2 ? backend : reference_backend());
    EXPECT_SAME_TABLE(table_of(sxl_job_get_census, job), census);
  }
  OK(status);
  ck_assert_int_gt(most_spilled, 0);
  EXPECT_SAME_BEAM(finished_in(job), finished_in(unbroken));
  EXPECT_SAME_TABLE(table_of(sxl_job_get_census, job), table_of(sxl_job_get_census, unbroken));
  EXPECT_SAME_TABLE(table_of(sxl_job_get_histogram, job),
                    table_of(sxl_job_get_histogram, unbroken));
  EXPECT_ERROR(sxl_job_inject(job, 0,
                              source_of(&(struct species){"", 2e9, 493677000.0, 1, 1, 1}, "kv"), 60,
                              61, 9),
               SXL_ERROR_ARGUMENT, "already injected");
}

static int32_t count_calls(void *calls, sxl_particles *particles, int64_t turn) {
  (void)particles, (void)turn;
  return ++*(int *)calls == 2;
}

HOST_TEST(a_callback_is_given_again) {
  int calls = 0;
  sxl_elements *line = line_of("Monitor samples=3; Callback c; Multipole knl=-1e-3");
  OK(sxl_elements_set_callback(line, "c", count_calls, &calls));
  sxl_job *job = plain_job(reference_backend(), line, beam_of(PROTONS, 1, NULL));
  EXPECT_ERROR(sxl_job_track(job, 3), SXL_CANCELLED, "turn 1");
  sxl_job *loaded = reloaded(job, reference_backend());
  EXPECT_ERROR(sxl_job_track_until(loaded, 3), SXL_ERROR_ARGUMENT, "'c'", "no function");
  OK(sxl_elements_set_callback(line_in(loaded, 0), "c", count_calls, &calls));
  OK(sxl_job_track_until(loaded, 3));
  EXPECT_EQUAL(calls, 3);
  EXPECT_NEAR(reals_in(record_of(loaded, 0, 0), "px")[1], 1e-3, 0);
}

HOST_TEST(the_contents_are_told_and_bad_paths_are_named) {
  sxl_controller *controller = reference_backend()->controller;
  sxl_job *job = plain_job(reference_backend(), line_of("Marker"), NULL);
  sxl_job *loaded = NULL;
  sxl_table *contents = NULL;
  OK(sxl_job_save(job, path_for("job.gz"), "half way"));
  OK(sxl_job_load(controller, path_for("job.gz"), &loaded, &contents));
  KEEP(loaded);
  ck_assert_str_eq(text_in(KEEP(contents), "note", 0), "half way");
  ck_assert_str_eq(text_in(contents, "release", 0), sxl_version());
  EXPECT_EQUAL(*integers_in(contents, "sets"), 0);
  EXPECT_EQUAL(*integers_in(contents, "variants"), 1);
  EXPECT_ERROR(sxl_job_save(job, path_for("no/job"), NULL), SXL_ERROR_FILE, "no/job");
  EXPECT_ERROR(sxl_job_load(controller, path_for("none"), &loaded, NULL), SXL_ERROR_FILE, "none");
  EXPECT_ERROR(sxl_job_load(controller, path_for(""), &loaded, NULL), SXL_ERROR_FILE, "regular");
  EXPECT_ERROR(sxl_job_load(controller, write_file("text", "x,px\n0,1\n"), &loaded, NULL),
               SXL_ERROR_FORMAT, "not a checkpoint");
}
