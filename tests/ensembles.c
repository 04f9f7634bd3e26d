/* Variants of a line in one job. Each particle must end as it would in a job of its own line. */
#include "support/support.h"

enum { VARIANTS = 3 };

struct ensemble {
  sxl_elements *lines[VARIANTS];
  sxl_particles *beam, *beams_alone[VARIANTS];
  sxl_job *job, *jobs_alone[VARIANTS];
};

/* Uneven shares, with no order in the arrays. */
static int64_t variant_of(int64_t index) {
  return (int64_t)(fabs(noise(7777 + (uint64_t)index)) * 2.5);
}

/* Each line also tracks the whole beam alone, on the plainest back end. */
static void begin(struct ensemble *e, sxl_particles *beam) {
  for (int v = 0; v < VARIANTS; ++v) {
    e->beams_alone[v] = copy_of_beam(beam);
    e->jobs_alone[v] = job_on(reference_backend(), e->lines[v], e->beams_alone[v]);
  }
  e->beam = beam;
  e->job = job_for(e->lines[0], beam);
  for (int v = 1; v < VARIANTS; ++v) {
    int64_t number = 0;
    OK(sxl_job_add_variant(e->job, e->lines[v], &number));
    EXPECT_EQUAL(number, v);
  }
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    set_integer(beam, "variant", i, variant_of(i));
  }
}

static void expect_as_alone(const struct ensemble *e) {
  const struct snapshot mixed = snapshot_of(e->beam);
  for (int v = 0; v < VARIANTS; ++v) {
    const struct snapshot alone = snapshot_of(e->beams_alone[v]);
    for (int field = 0; field < mixed.fields; ++field) {
      const bool is_variant = strcmp(mixed.field[field].name, "variant") == 0;
      for (int64_t i = 0; i < mixed.particles; ++i) {
        const uint64_t expected = is_variant ? (uint64_t)v : alone.field[field].bits[i];
        if (variant_of(i) == v && mixed.field[field].bits[i] != expected) {
          FAIL("%s of particle %" PRId64 " differs from that of variant %d alone",
               mixed.field[field].name, i, v);
        }
      }
    }
  }
}

/* Calls a function on every job, and compares the particles. */
#define TRACK_ALL(e, function, ...) \
  do { \
    OK(function((e)->job, __VA_ARGS__)); \
    for (int v = 0; v < VARIANTS; ++v) { \
      OK(function((e)->jobs_alone[v], __VA_ARGS__)); \
    } \
    expect_as_alone(e); \
  } while (0)

static void expect_samples_as_alone(const sxl_table *mixed, const sxl_table *alone, int variant) {
  const int64_t columns = extent_of(mixed, "px", 1);
  const int64_t *bits = (const void *)reals_in(mixed, "px");
  const int64_t *expected = (const void *)reals_in(alone, "px");
  for (int64_t i = 0; i < extent_of(mixed, "px", 0) * columns; ++i) {
    if (variant_of(i % columns) == variant) {
      EXPECT_EQUAL(bits[i], expected[i]);
      EXPECT_EQUAL(integers_in(mixed, "state")[i], integers_in(alone, "state")[i]);
    }
  }
}

static int64_t summary_of(const sxl_elements *line, const char *column) {
  sxl_table *summary = NULL;
  OK(sxl_elements_summarize(line, &summary));
  return integers_in(KEEP(summary), column)[0];
}

/* Markers in one variant are kicks in another, so their segments end at different places. */
static void make_rings(struct ensemble *e) {
  static const char *const errors[VARIANTS] = {"Marker error", "Multipole error knl=1e-6",
                                               "Multipole error ksl=0,1e-5,0,1 shift_x=1e-3"};
  sxl_elements *ring = busy_ring();
  OK(sxl_elements_insert(ring, 0, "Monitor", "watch"));
  change(ring, "watch samples=4");
  for (int v = 0; v < VARIANTS; ++v) {
    e->lines[v] = copy_of_line(ring);
    add(e->lines[v], "%s", errors[v]);
    for (int64_t place = 5; place < places_in(ring); place += 20) {
      OK(sxl_elements_repeat(e->lines[v], place, "error"));
    }
  }
  ck_assert_int_ne(summary_of(e->lines[0], "ops"), summary_of(e->lines[1], "ops"));
}

DEVICE_TEST(each_particle_has_the_bits_of_its_variant_alone) {
  enum { COUNT = 150 };
  struct ensemble e;
  make_rings(&e);
  sxl_particles *beam = busy_beam(COUNT, NULL);
  for (int64_t i = 0; i < COUNT; ++i) {
    set_integer(beam, "at_turn", i, i % 7 == 0);
    set_integer(beam, "at_element", i, i % 5 == 0 ? 777 : 0);
  }
  begin(&e, beam);
  TRACK_ALL(&e, sxl_job_track_until, 3);
  int lost[VARIANTS] = {0};
  for (int64_t i = 0; i < COUNT; ++i) {
    lost[variant_of(i)] += integer_of(beam, "state", i) <= 0;
  }
  ck_assert(lost[0] > 0 && lost[1] > 0 && lost[2] > 0 && lost[0] + lost[1] + lost[2] < COUNT);
  TRACK_ALL(&e, sxl_job_track_range, 0, 2500, 0);
  TRACK_ALL(&e, sxl_job_track_range, SXL_OWN_ELEMENT, places_in(e.lines[0]) - 9, 0);
  TRACK_ALL(&e, sxl_job_trace, SXL_OWN_ELEMENT, places_in(e.lines[0]) - 8, 0);
  TRACK_ALL(&e, sxl_job_trace, places_in(e.lines[0]) - 8, places_in(e.lines[0]), 1);
  for (int v = 0; v < VARIANTS; ++v) {
    expect_samples_as_alone(record_of(e.job, 0, 0), record_of(e.jobs_alone[v], 0, 0), v);
    expect_samples_as_alone(trace_of(e.job, 0), trace_of(e.jobs_alone[v], 0), v);
  }
}

static int64_t in_profile(sxl_job *job, const char *column) {
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  return integers_in(KEEP(profile), column)[0];
}

static void make_cells(struct ensemble *e) {
  for (int v = 0; v < VARIANTS; ++v) {
    e->lines[v] = line_of("Multipole q knl=0,%a; Drift d length=1; Multipole m", 0.1 * (v + 1));
  }
}

DEVICE_TEST(one_launch_moves_all_variants_and_takes_up_their_changes) {
  struct ensemble e;
  make_cells(&e);
  begin(&e, BEAM(PROTONS, {.x = 1e-3}, {.x = 2e-3}, {.x = 3e-3}, {.x = 4e-3}, {.x = 5e-3},
                 {.x = 6e-3}, {.x = 7e-3}, {.x = 8e-3}, {.x = 9e-3}, {.x = 1e-2}));
  OK(sxl_job_clear_profile(e.job));
  TRACK_ALL(&e, sxl_job_track, 1);
  EXPECT_EQUAL(in_profile(e.job, "launches"), 1);
  for (int changed = 0; changed < VARIANTS; ++changed) {
    context("variant %d", changed);
    const double before = real_of(e.beams_alone[changed], "px", 0);
    change(e.lines[changed], "q knl=0,0.05");
    TRACK_ALL(&e, sxl_job_track, 2);
    change(e.lines[changed], "m knl=0,0,3; d length=2");
    TRACK_ALL(&e, sxl_job_track, 2);
    ck_assert(real_of(e.beams_alone[changed], "px", 0) != before);
  }
}

DEVICE_TEST(each_variant_has_its_own_drives_and_tables) {
  static const char *const heads[VARIANTS] = {
      "Marker; Marker", "Drive targets=m attribute=knl[0] values=1e-4,-2e-4,3e-4; Marker",
      "Drive targets=m attribute=ksl[0] noise=1e-4; Drive targets=m attribute=knl[1] noise=1e-2"};
  struct ensemble e;
  for (int v = 0; v < VARIANTS; ++v) {
    e.lines[v] = line_of("%s; Multipole m knl=0,0.1; Drift length=1; Exciter shaker knl=1e-5 "
                         "samples=%d,-2,3 sampling_frequency=1e6 frev=1e6 nduration=20000",
                         heads[v], v + 1);
  }
  sxl_particles *beam = beam_of(PROTONS, 20, NULL);
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    set_integer(beam, "at_turn", i, i % 3);
  }
  begin(&e, beam);
  TRACK_ALL(&e, sxl_job_track, 40);
  change(e.lines[1], "shaker samples=5,6,7");
  TRACK_ALL(&e, sxl_job_track, 5);
}

static void kick(void *user, int64_t count, double **variables, const double *constants,
                 int64_t parameter_count, const double *parameters, int64_t table_count,
                 const double *table) {
  (void)constants, (void)parameters, (void)parameter_count, (void)table, (void)table_count;
  for (int64_t i = 0; i < count; ++i) {
    variables[SXL_VARIABLE_PX][i] += *(const double *)user;
  }
}

HOST_TEST(each_variant_calls_its_own_functions) {
  static double kicks[VARIANTS] = {1e-3, 2e-3, 3e-3};
  struct ensemble e;
  for (int v = 0; v < VARIANTS; ++v) {
    e.lines[v] = line_of("UserElement u");
    OK(sxl_elements_set_function(e.lines[v], "u", kick, &kicks[v]));
  }
  begin(&e, beam_of(PROTONS, 20, NULL));
  TRACK_ALL(&e, sxl_job_track, 1);
}

static sxl_particles *cascade(sxl_job *job, int variant) {
  sxl_particles *finished = NULL;
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv variant=%d", variant), 60, 120, 0));
  OK(sxl_job_finish(job, 3));
  OK(sxl_job_get_finished(job, 0, &finished));
  return KEEP(finished);
}

CPU_TEST(a_source_sets_the_variant_and_secondaries_inherit_it) {
  sxl_elements *plain = line_of("Marker; Multipole knl=1e-3; Drift length=1");
  sxl_elements *stripping =
      line_of("Foil areal_density=1e-3 incoming_charge=1 charges=2 fractions=0.5;"
              "Multipole knl=2e-3; Drift length=1");
  sxl_job *job = job_for(plain, slots_of(PROTONS, 16));
  OK(sxl_job_add_variant(job, stripping, NULL));
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv"), 0, 60, 0));
  sxl_particles *mixed = cascade(job, 1);
  sxl_particles *alone = cascade(job_for(stripping, slots_of(PROTONS, 500)), 0);
  ck_assert_int_gt(particles_in(alone), 60);
  EXPECT_EQUAL(particles_in(mixed), 60 + particles_in(alone));
  for (int64_t i = 0; i < particles_in(mixed); ++i) {
    EXPECT_EQUAL(integer_of(mixed, "variant", i), i >= 60);
    EXPECT_NEAR(real_of(mixed, "px", i), i < 60 ? -3e-3 : real_of(alone, "px", i - 60),
                i < 60 ? 1e-18 : 0.0);
  }
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv variant=2"), 200, 201, 0));
  EXPECT_ERROR(sxl_job_finish(job, 3), SXL_ERROR_ARGUMENT, "id 200", "no variant 2");
  job = job_for(plain, beam_of(PROTONS, 1, NULL));
  OK(sxl_job_add_variant(job, stripping, NULL));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "Foil", "set of slots");
}

HOST_TEST(moments_are_those_of_the_whole_set) {
  sxl_particles *beam = beam_of(PROTONS, 4, NULL);
  sxl_job *job = job_for(line_of("Multipole ksl=1e-3; Monitor samples=1 moments=1"), beam);
  OK(sxl_job_add_variant(job, line_of("Multipole ksl=5e-3; Monitor samples=1 moments=1"), NULL));
  set_integer(beam, "variant", 2, 1);
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(reals_in(record_of(job, 0, 1), "mean")[3], 2e-3, 1e-15);
}

HOST_TEST(variants_that_cannot_share_a_launch_are_refused_by_name) {
  static const struct {
    const char *line, *cause;
    int32_t status;
  } cases[] = {{"Monitor m samples=2", "1 places", SXL_ERROR_ARGUMENT},
               {"Marker; Marker", "this one has none like 'first' at index 0", SXL_ERROR_ARGUMENT},
               {"Monitor m samples=3; Marker", "'m' at index 0", SXL_ERROR_ARGUMENT},
               {"Monitor samples=2; Monitor n", "'n' at index 1", SXL_ERROR_ARGUMENT},
               {"Monitor samples=2; Callback c", "'c' (Callback)", SXL_ERROR_UNSUPPORTED},
               {"Monitor samples=2; SpaceChargeDirect s", "'s' at index 1", SXL_ERROR_ARGUMENT},
               {"Monitor samples=2; Monitor n first_id=1", "id_count", SXL_ERROR_ARGUMENT}};
  sxl_elements *line = line_of("Monitor first samples=2; Marker");
  sxl_particles *beam = beam_of(PROTONS, 3, NULL);
  sxl_job *job = job_for(line, beam);
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    EXPECT_ERROR(sxl_job_add_variant(job, line_of("%s", cases[i].line), NULL), cases[i].status,
                 "variant 1: ", cases[i].cause);
  }
  sxl_elements *coded = line_of("Monitor samples=2; UserElement u");
  OK(sxl_elements_set_text(coded, "u", "source", "px += 1e-3;"));
  EXPECT_ERROR(sxl_job_add_variant(job, coded, NULL), SXL_ERROR_UNSUPPORTED, "(u)", "one kernel");
  EXPECT_ERROR(sxl_job_add_variant(job_for(line_of("Callback c"), NULL), line_of("Marker"), NULL),
               SXL_ERROR_UNSUPPORTED, "'c' (Callback)");

  set_integer(beam, "variant", 2, 1);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "particle 2", "no variant 1");
  sxl_elements *copy = copy_of_line(line);
  OK(sxl_job_add_variant(job, copy, NULL));
  set_integer(beam, "variant", 0, -1);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "particle 0", "no variant -1");
  set_integer(beam, "state", 0, 0);
  add(line, "Marker");
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "variant 1: ", "2 places", "has 3");
  add(copy, "Marker");
  OK(sxl_job_track(job, 1));
  EXPECT_FATE(beam, 2, SXL_STATE_ALIVE, 1, 0);
}
