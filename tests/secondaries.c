/* Users' elements that emit, and the elements' random numbers. Foils and decays are compared with
 * theory in Python. */
#include "support/support.h"

static const char source[] = "for (int i = 0; i < most && mass_ratio == 1; ++i)\n"
                             "  if (random(i) < 0.4) emit(px + 1e-3 * i, py, -0.5, 0.5 * i, 1);\n"
                             "py += 1e-4;\n"
                             "if (random(9) < 0.1) state = -9;";

static void split(void *user, int64_t count, double **v, const double *constants,
                  int64_t parameter_count, const double *parameters, int64_t table_count,
                  const double *table) {
  (void)user, (void)constants, (void)parameter_count, (void)table, (void)table_count;
  for (int64_t p = 0; p < count; ++p) {
    for (int i = 0; i < parameters[0] && v[SXL_VARIABLE_MASS_RATIO][p] == 1; ++i) {
      if (sxl_element_random(v, p, i) < 0.4) {
        sxl_element_emit(v, p, v[SXL_VARIABLE_PX][p] + 1e-3 * i, v[SXL_VARIABLE_PY][p], -0.5,
                         0.5 * i, 1);
      }
    }
    v[SXL_VARIABLE_PY][p] += 1e-4;
    v[SXL_VARIABLE_STATE][p] = sxl_element_random(v, p, 9) < 0.1 ? -9 : 1;
  }
}

enum { PRIMARIES = 400, TURNS = 3 };

static sxl_job *splitting(const struct backend *which, int64_t capacity, int allowed) {
  sxl_elements *line = line_of("Drift length=1 model=expanded; UserElement u max_secondaries=%d; "
                               "Drift length=1 model=expanded",
                               allowed);
  OK(sxl_elements_set_text(line, "u", "source", source));
  OK(sxl_elements_set_text(line, "u", "parameter_names", "most"));
  OK(sxl_elements_set_number(line, "u", "most", 2));
  OK(sxl_elements_set_function(line, "u", split, NULL));
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, line, slots_of(PROTONS, capacity), &job));
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv px=0.01 weight=3"), 0, PRIMARIES, 0));
  return KEEP(job);
}

static sxl_particles *finish(sxl_job *job) {
  sxl_particles *finished = NULL;
  OK(sxl_job_finish(job, TURNS));
  OK(sxl_job_get_finished(job, 0, &finished));
  return KEEP(finished);
}

DEVICE_TEST(a_users_element_emits_the_same_everywhere) {
  set_backend_option("particles_per_thread", 2);
  EXPECT_SAME_BEAM(finish(splitting(backend, 50, 2)),
                   finish(splitting(reference_backend(), 5000, 2)));
  EXPECT_ERROR(sxl_job_finish(splitting(backend, 50, 1), TURNS), SXL_ERROR_ARGUMENT, "index 1",
               "max_secondaries");
}

HOST_TEST(a_secondary_starts_where_it_was_emitted_and_its_parent_goes_on) {
  sxl_particles *all = finish(splitting(reference_backend(), 50, 2));
  double passages = 0;
  double photons = 0;
  for (int64_t i = 0; i < particles_in(all); ++i) {
    const int64_t state = integer_of(all, "state", i);
    const double turn = (double)integer_of(all, "at_turn", i);
    if (i < PRIMARIES) {
      passages += turn + (state <= 0);
      EXPECT_NEAR(real_of(all, "py", i), 1e-4 * (turn + (state <= 0)), 1e-18);
      continue;
    }
    ck_assert(integer_of(all, "parent_id", i) < PRIMARIES && real_of(all, "weight", i) == 3);
    ck_assert(integer_of(all, "particle_id", i) > integer_of(all, "particle_id", i - 1));
    if (state == SXL_STATE_MASSLESS) {
      ++photons;
      EXPECT_EQUAL(integer_of(all, "at_element", i), 1);
      EXPECT_NEAR(real_of(all, "x", i), 0.01 * (1 + 2 * turn), 1e-16);
    } else if (state > 0) {
      /* The slope is 0.022, from an emission on one of three turns, at 1, 3 or 5 m of the 6. */
      const double emitted_at = (0.022 * 6 - real_of(all, "x", i)) / 0.012;
      EXPECT_NEAR(fabs(fabs(emitted_at - 3) - 1), 1, 1e-12);
    }
  }
  EXPECT_NEAR(photons, 0.4 * passages, 4 * sqrt(0.24 * passages));
}

DEVICE_TEST(a_random_kick_belongs_to_its_particle) {
  enum { COUNT = 1000 };
  sxl_elements *line = line_of("Foil areal_density=1");
  sxl_particles *all = track_for_reference(line, beam_of(PROTONS, COUNT, NULL), 2);
  for (int64_t i = 1; i < COUNT; ++i) {
    ck_assert(real_of(all, "px", i) != real_of(all, "px", i - 1));
  }
  sxl_particles *half_beam = beam_of(PROTONS, COUNT / 2, NULL);
  for (int64_t i = 0; i < COUNT / 2; ++i) {
    set_integer(half_beam, "particle_id", i, COUNT - 1 - 2 * i);
  }
  set_backend_option("threads", 2);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, half_beam, &job));
  OK(sxl_job_track(KEEP(job), 1));
  OK(sxl_job_track(job, 1));
  EXPECT_PART_OF(half_beam, all);
}

HOST_TEST(foils_and_decays_name_what_is_wrong) {
  static const char *const cases[][2] = {{"Foil charges=0,1 fractions=1", "2 entries"},
                                         {"Foil charges=0,1 fractions=0.6,0.5", "1.1"},
                                         {"Foil charges=0 fractions=-0.1", "negative"},
                                         {"Decay second_mass=4e7", "must exceed"},
                                         {"UserElement max_secondaries=1 shift_x=1", "misaligned"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    sxl_table *summary = NULL;
    ck_assert(sxl_elements_summarize(line_of("%s", cases[i][0]), &summary) != SXL_OK);
    EXPECT_CONTAINS(sxl_error_message(), cases[i][1]);
  }
}
