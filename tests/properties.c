/* What holds for every line, tried on random ones. SIXLANE_TEST_SEEDS=BEGIN:END takes other seeds,
 * and a failure names its own. About one seed in 300 leaves a single particle in mid-run at a kick
 * that measures the beam, which rightly refuses it. */
#include "support/support.h"

#include "support/random_lines.h"

enum { TURNS = 3, PARTICLES = 19 };

enum { EVERYTHING = WITH_DECAYS | WITH_SOURCE };

struct seeds {
  uint64_t begin, end;
};

static struct seeds seeds_or(uint64_t count) {
  /* No test changes the environment. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *range = getenv("SIXLANE_TEST_SEEDS");
  if (range == NULL) {
    return (struct seeds){0, count};
  }
  char *colon = NULL;
  const uint64_t begin = strtoull(range, &colon, 10);
  const uint64_t end = *colon == ':' ? strtoull(colon + 1, NULL, 10) : 0;
  ck_assert_msg(begin < end, "SIXLANE_TEST_SEEDS is '%s', not BEGIN:END", range);
  return (struct seeds){begin, end};
}

static void for_each_seed(void (*check)(uint64_t seed), uint64_t rounds) {
  const struct seeds seeds = seeds_or(rounds * SEEDS_FOR_ALL_TYPES);
  for (uint64_t seed = seeds.begin; seed < seeds.end; ++seed) {
    context("seed %" PRIu64, seed);
    check(seed);
    remove_files();
    release_kept();
  }
}

static sxl_table *places_of(const sxl_elements *line) {
  sxl_table *places = NULL;
  OK(sxl_elements_describe(line, &places));
  return KEEP(places);
}

/* ---- Runs ----------------------------------------------------------------------------------- */

/* One set of a job. */
struct run {
  sxl_job *job;
  int64_t set;
  bool in_slots;
};

static struct run add_run(sxl_job *job, const struct draft *draft) {
  struct run run = {job, 0, row_of(places_of(draft->line), "type", "Decay") >= 0};
  sxl_particles *beam = random_beam(draft->species, PARTICLES);
  if (run.in_slots) {
    OK(sxl_particles_create_slots(beam, 2 * (int64_t)PARTICLES, &beam));
    KEEP(beam);
  }
  OK(sxl_job_add_particles(job, beam, &run.set));
  return run;
}

static struct run run_on(const struct backend *which, const struct draft *draft) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, draft->line, NULL, &job));
  return add_run(KEEP(job), draft);
}

/* A set's random numbers follow its index, so the two must have the same. */
static struct run reference_for(struct run other, const struct draft *draft) {
  struct run run = run_on(reference_backend(), draft);
  while (run.set < other.set) {
    run = add_run(run.job, draft);
  }
  return run;
}

static struct run finished(struct run run) {
  OK(sxl_job_finish(run.job, TURNS));
  return run;
}

/* Freezes the space charge of a line that loses all but one particle, which it would refuse. */
static struct draft trackable_line(uint64_t seed, int extras) {
  const struct draft draft = random_line(seed, extras);
  if (sxl_job_finish(run_on(reference_backend(), &draft).job, TURNS) != SXL_OK) {
    EXPECT_CONTAINS(sxl_error_message(), "the tracked beam's sigma");
    const sxl_table *places = places_of(draft.line);
    for (int64_t row = 0; row < places_in(draft.line); ++row) {
      if (strcmp(text_in(places, "type", row), "SpaceChargeBiGaussian") == 0) {
        change(draft.line, "%s update_on_track=0", text_in(places, "name", row));
      }
    }
  }
  return draft;
}

static sxl_particles *beam_in(struct run run) {
  sxl_particles *beam = NULL;
  OK((run.in_slots ? sxl_job_get_finished : sxl_job_get_particles)(run.job, run.set, &beam));
  return KEEP(beam);
}

static sxl_elements *line_in(struct run run) {
  sxl_elements *line = NULL;
  OK(sxl_job_get_elements(run.job, 0, &line));
  return KEEP(line);
}

static void expect_same_results(struct run actual, struct run expected) {
  EXPECT_SAME_BEAM(beam_in(actual), beam_in(expected));
  for (int64_t place = places_in(line_in(expected)) - 1; place >= 0; --place) {
    sxl_table *record = NULL;
    if (sxl_job_get_record(expected.job, expected.set, place, &record) != SXL_ERROR_NOT_FOUND) {
      EXPECT_SAME_TABLE(record_of(actual.job, actual.set, place), KEEP(record));
    }
  }
}

/* The elements' own steps, which whole turns use only to find a loss. */
static void expect_same_traces(struct run actual, struct run expected) {
  if (!expected.in_slots) {
    /* Space charge that follows the beam refuses one of which a single particle is left. */
    const int32_t status = sxl_job_trace(expected.job, 0, places_in(line_in(expected)), 1);
    ck_assert(status == SXL_OK || strstr(sxl_error_message(), "the tracked beam's sigma") != NULL);
    EXPECT_EQUAL(sxl_job_trace(actual.job, 0, places_in(line_in(actual)), 1), status);
    EXPECT_SAME_TABLE(trace_of(actual.job, actual.set), trace_of(expected.job, expected.set));
  }
}

/* ---- The lines themselves ------------------------------------------------------------------- */

HOST_TEST(the_lines_hold_every_type_and_lose_only_a_part_of_their_beams) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  const int64_t count = extent_of(KEEP(types), "name", 0);
  bool *seen = scratch(count, sizeof *seen);
  int64_t alive = 0;
  int64_t all = 0;
  for (uint64_t seed = 0; seed < SEEDS_FOR_ALL_TYPES; ++seed) {
    const struct draft draft = random_line(seed, EVERYTHING);
    const sxl_table *places = places_of(draft.line);
    for (int64_t row = 0; row < count; ++row) {
      seen[row] |= row_of(places, "type", text_in(types, "name", row)) >= 0;
    }
    const struct draft plain = random_line(seed, 0);
    sxl_particles *beam = beam_in(finished(run_on(reference_backend(), &plain)));
    for (int64_t i = 0; i < particles_in(beam); ++i, ++all) {
      alive += integer_of(beam, "state", i) > 0;
    }
  }
  for (int64_t row = 0; row < count; ++row) {
    ck_assert_msg(seen[row], "no line holds a %s", text_in(types, "name", row));
  }
  ck_assert_int_gt(3 * alive, all);
  ck_assert_int_lt(10 * alive, 9 * all);
}

/* ---- Compiling ------------------------------------------------------------------------------ */

/* A set of slots cannot be traced, so these lines have no decays. */
static void compare_with_single_steps(uint64_t seed) {
  static const point tolerance = {{1e-14, 1e-15, 1e-14, 1e-15, 1e-13, 1e-14}};
  const struct draft draft = trackable_line(seed, EVERYTHING & ~WITH_DECAYS);
  sxl_particles *fused = beam_in(finished(run_on(reference_backend(), &draft)));
  const struct run run = run_on(reference_backend(), &draft);
  for (int turn = 0; turn < TURNS; ++turn) {
    OK(sxl_job_trace(run.job, 0, places_in(draft.line), 1));
  }
  sxl_particles *single = beam_in(run);
  for (int64_t i = 0; i < PARTICLES; ++i) {
    context("seed %" PRIu64 ", particle %" PRId64, seed, i);
    EXPECT_FATE(fused, i, integer_of(single, "state", i), integer_of(single, "at_turn", i),
                integer_of(single, "at_element", i));
    for (int axis = 0; axis < 6; ++axis) {
      const char *name = axis_names[axis];
      expect_near(HERE, name, real_of(fused, name, i), real_of(single, name, i),
                  tolerance.axis[axis]);
    }
    EXPECT_NEAR(real_of(fused, "p0c", i) / real_of(single, "p0c", i), 1.0, 1e-15);
  }
}

HOST_TEST(a_compiled_line_equals_its_elements_one_by_one_to_rounding) {
  for_each_seed(compare_with_single_steps, 5);
}

/* A job tracks all its sets, and an older one might dwindle to a single particle. */
static sxl_job *without_survivors(struct run run) {
  sxl_particles *beam = beam_in(run);
  for (int64_t i = 0; !run.in_slots && i < particles_in(beam); ++i) {
    set_integer(beam, "state", i, SXL_STATE_APERTURE);
  }
  return run.job;
}

static void compare_with_fresh_builds(uint64_t seed) {
  struct draft draft = trackable_line(seed, EVERYTHING);
  sxl_job *job = without_survivors(finished(run_on(reference_backend(), &draft)));
  for (int round = 0; round < 4; ++round) {
    const char *changes = "";
    for (int64_t left = 1 + draw_below(&draft, 3); left > 0; --left) {
      changes = text_of("%s; %.60s", changes, change_at_random(&draft));
    }
    context("seed %" PRIu64 ", round %d%s", seed, round, changes);
    struct draft copy = draft;
    copy.line = copy_of_line(draft.line);
    const struct run changed = finished(add_run(job, &draft));
    const struct run fresh = finished(reference_for(changed, &copy));
    expect_same_results(changed, fresh);
    expect_same_traces(changed, fresh);
    without_survivors(changed);
  }
}

HOST_TEST(changing_attributes_equals_building_afresh) {
  for_each_seed(compare_with_fresh_builds, 3);
}

/* ---- Back ends ------------------------------------------------------------------------------ */

static void compare_with_reference(struct run run, const struct draft *draft) {
  const struct run reference = reference_for(run, draft);
  expect_same_results(finished(run), finished(reference));
  expect_same_traces(run, reference);
}

static void compare_instruction_sets(uint64_t seed) {
  const struct draft draft = random_line(seed, EVERYTHING);
  set_backend_option("particles_per_thread", seed / SEEDS_FOR_ALL_TYPES % 2 == 0 ? 4 : 1);
  compare_with_reference(run_on(backend, &draft), &draft);
}

CPU_TEST(every_instruction_set_gives_the_same_bits) {
  for_each_seed(compare_instruction_sets, 2);
}

static void append_stretch(struct draft *draft, uint64_t seed) {
  draft->species = &all_species[seed % SPECIES];
  draft->throws = seed << 32;
  add_random_stretch(draft, seed, 0);
}

/* A kernel takes seconds to build, and a job keeps the kinds of op that it has met. So one job is
 * shown all the lines at once, and then has each in turn. Users' source would be built anew. */
GPU_TEST(a_gpu_gives_the_same_bits) {
  const struct seeds seeds = seeds_or(2 * (uint64_t)SEEDS_FOR_ALL_TYPES);
  struct draft draft = begin_draft(0);
  OK(sxl_elements_set_option(draft.line, "exact_drifts", 0));
  OK(sxl_elements_set_option(draft.line, "radiation", 1));
  for (uint64_t seed = seeds.begin; seed < seeds.end; ++seed) {
    append_stretch(&draft, seed);
  }
  sxl_job *job = run_on(backend, &draft).job;
  OK(sxl_job_track_range(job, 0, 0, 0));
  for (uint64_t seed = seeds.begin; seed < seeds.end; ++seed) {
    context("seed %" PRIu64, seed);
    OK(sxl_elements_remove(draft.line, 1, places_in(draft.line)));
    append_stretch(&draft, seed);
    compare_with_reference(add_run(job, &draft), &draft);
  }
}

/* ---- Files ---------------------------------------------------------------------------------- */

static void compare_with_saved_lattice(struct draft draft, struct run expected) {
  OK(sxl_elements_save(draft.line, path_for("first.json")));
  OK(sxl_elements_load(path_for("first.json"), NULL, &draft.line));
  OK(sxl_elements_save(KEEP(draft.line), path_for("second.json")));
  ck_assert(strcmp(read_file(path_for("second.json")), read_file(path_for("first.json"))) == 0);
  EXPECT_SAME_TABLE(places_of(draft.line), places_of(line_in(expected)));
  give_functions(draft.line);
  expect_same_results(finished(run_on(reference_backend(), &draft)), expected);
}

static void compare_with_saved_table(const struct species *species, sxl_particles *beam) {
  sxl_particles *loaded = NULL;
  OK(sxl_particles_save(beam, path_for("beam.csv")));
  OK(sxl_particles_load(path_for("beam.csv"), 1.0, species->mass0, species->q0, &loaded));
  EXPECT_SAME_BEAM(KEEP(loaded), beam);
}

static void compare_with_checkpoint(struct draft draft, struct run expected) {
  struct run run = run_on(reference_backend(), &draft);
  OK(sxl_job_track(run.job, draw_below(&draft, TURNS)));
  OK(sxl_job_save(run.job, path_for("job"), NULL));
  OK(sxl_job_load(reference_backend()->controller, path_for("job"), &run.job, NULL));
  KEEP(run.job);
  give_functions(line_in(run));
  expect_same_results(finished(run), expected);
}

static void compare_with_files(uint64_t seed) {
  const struct draft draft = random_line(seed, EVERYTHING);
  const struct run expected = finished(run_on(reference_backend(), &draft));
  compare_with_saved_lattice(draft, expected);
  compare_with_saved_table(draft.species, beam_in(expected));
  compare_with_checkpoint(draft, expected);
}

HOST_TEST(saving_and_loading_change_nothing) {
  for_each_seed(compare_with_files, 2);
}
