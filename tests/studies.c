/* The study runner, tried on the dynamic aperture. */
#include "support/study_rings.h"

static sxl_study *study_of_seeds(const char *options) {
  sxl_study *study =
      study_of(sextupole_ring(20), "da r_max=0.1 turns=20 angles=3 steps=23 %s", options);
  OK(sxl_study_add_variant(study, sextupole_ring(45), NULL));
  int64_t variant = 0;
  OK(sxl_study_add_variant(study, sextupole_ring(-30), &variant));
  EXPECT_EQUAL(variant, 2);
  return study;
}

HOST_TEST(each_variant_gives_what_it_would_alone) {
  static const double strengths[] = {20, 45, -30};
  const sxl_table *all = result_on(reference_backend(), study_of_seeds(""));
  double least = 1;
  double sum = 0;
  for (int64_t variant = 0; variant < COUNT_OF(strengths); ++variant) {
    const sxl_table *alone =
        result_on(reference_backend(), study_of(sextupole_ring(strengths[variant]),
                                                "da r_max=0.1 turns=20 angles=3 steps=23"));
    for (int item = 0; item < 3 * 23; ++item) {
      EXPECT_EQUAL(integers_in(all, "survived")[variant * 3 * 23 + item],
                   integers_in(alone, "survived")[item]);
    }
    least = fmin(least, final_value(alone, "aperture", 1));
    sum += final_value(alone, "aperture", 1);
  }
  EXPECT_NEAR(final_value(all, "minimum", 1), least, 0);
  EXPECT_NEAR(final_value(all, "mean", 1), sum / 3, 1e-16);
  ck_assert(least > 0 && least < sum / 3);
}

DEVICE_TEST(neither_the_device_nor_the_size_of_the_pieces_changes_a_study) {
  const sxl_table *expected = result_on(reference_backend(), study_of_seeds(""));
  EXPECT_SAME_TABLE(result_on(backend, study_of_seeds("memory=17000")), expected);
}

struct reports {
  int64_t count, cancel_at, done, expected, most_alive;
};

static int32_t take_report(void *user, int64_t done, int64_t expected, int64_t alive) {
  struct reports *reports = user;
  ck_assert(reports->done <= done && done <= expected);
  reports->most_alive = alive > reports->most_alive ? alive : reports->most_alive;
  reports->done = done;
  reports->expected = expected;
  return ++reports->count == reports->cancel_at;
}

static int32_t run_reporting(sxl_study *study, const char *checkpoint, struct reports *reports,
                             sxl_table **result) {
  return sxl_study_run(study, reference_backend()->controller, checkpoint, take_report, reports,
                       result);
}

HOST_TEST(progress_counts_the_turns_of_all_particles_and_can_cancel) {
  sxl_study *study =
      study_of(linear_ring(""), "da r_max=1e-3 turns=50 angles=4 steps=10 memory=4000");
  struct reports reports = {0};
  sxl_table *result = NULL;
  OK(run_reporting(study, NULL, &reports, &result));
  KEEP(result);
  EXPECT_EQUAL(reports.done, 2000);
  EXPECT_EQUAL(reports.expected, 2000);

  reports = (struct reports){.cancel_at = 3};
  EXPECT_ERROR(run_reporting(study, NULL, &reports, &result), SXL_CANCELLED, "cancelled");
  EXPECT_EQUAL(reports.count, 3);
  EXPECT_NEAR(reports.expected, 2000, 1);
}

HOST_TEST(variants_share_their_launches_if_they_can) {
  sxl_study *study = study_of(linear_ring(""), "da r_max=1e-3 turns=5 angles=2 steps=5");
  OK(sxl_study_add_variant(study, linear_ring("dx=1"), NULL));
  OK(sxl_study_add_variant(study, linear_ring("; Marker"), NULL));
  struct reports reports = {0};
  sxl_table *result = NULL;
  OK(run_reporting(study, NULL, &reports, &result));
  EXPECT_EQUAL(reports.most_alive, 20);
  EXPECT_EQUAL(integers_in(KEEP(result), "survived")[29], 5);
}

/* Stops at each report, and gives the number of runs that it took. */
static int run_haltingly(sxl_study *study, const char *checkpoint, sxl_table **result) {
  struct reports reports = {0};
  for (int runs = 1;; ++runs) {
    reports.cancel_at = reports.count + 1;
    const struct backend *which = runs % 2 == 1 ? backend : reference_backend();
    const int32_t status =
        sxl_study_run(study, which->controller, checkpoint, take_report, &reports, result);
    if (status != SXL_CANCELLED) {
      OK(status);
      return runs;
    }
  }
}

DEVICE_TEST(a_study_resumes_in_mid_piece_on_any_device) {
  const sxl_table *expected = result_on(reference_backend(), study_of_seeds(""));
  sxl_table *result = NULL;
  /* The study has two pieces, and a job's first launch is of one turn. */
  ck_assert_int_gt(run_haltingly(study_of_seeds("memory=40000"), path_for("da"), &result), 30);
  EXPECT_SAME_TABLE(KEEP(result), expected);

  struct reports reports = {0};
  OK(run_reporting(study_of_seeds(""), path_for("da"), &reports, &result));
  EXPECT_SAME_TABLE(KEEP(result), expected);
  EXPECT_EQUAL(reports.count, 0);
}

HOST_TEST(a_checkpoint_of_other_inputs_is_refused_and_kept) {
  const char *path = path_for("da");
  OK(try_study(study_of_seeds(""), path));
  EXPECT_ERROR(try_study(study_of_seeds("turns=21"), path), SXL_ERROR_UNSUPPORTED, path,
               "in turns");
  EXPECT_ERROR(try_study(study_of_seeds("delta=1e-9"), path), SXL_ERROR_UNSUPPORTED, "in delta");
  sxl_study *study = study_of(sextupole_ring(20), "da r_max=0.1 turns=20 angles=3 steps=23");
  OK(sxl_study_add_variant(study, sextupole_ring(45), NULL));
  EXPECT_ERROR(try_study(study, path), SXL_ERROR_UNSUPPORTED, "variants");
  OK(sxl_study_add_variant(study, sextupole_ring(nextafter(-30, 0)), NULL));
  EXPECT_ERROR(try_study(study, path), SXL_ERROR_UNSUPPORTED, "variants");
  OK(try_study(study_of_seeds("memory=1000 checkpoint_seconds=1"), path));

  study = study_of(linear_ring(""), "lossmap");
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3});
  OK(sxl_study_set_particles(study, beam));
  EXPECT_ERROR(try_study(study, path), SXL_ERROR_UNSUPPORTED, "kind of study");
  OK(try_study(study, path_for("set")));
  set_real(beam, "weight", 0, 2);
  OK(sxl_study_set_particles(study, beam));
  EXPECT_ERROR(try_study(study, path_for("set")), SXL_ERROR_UNSUPPORTED, "the beam");
  OK(sxl_study_set_source(study, source_of(PROTONS, "kv seed=1"), 0, 3));
  OK(try_study(study, path_for("source")));
  OK(sxl_study_set_source(study, source_of(PROTONS, "kv seed=2"), 0, 3));
  EXPECT_ERROR(try_study(study, path_for("source")), SXL_ERROR_UNSUPPORTED, "the beam");

  EXPECT_ERROR(try_study(study, write_file("notes", "mine")), SXL_ERROR_FORMAT, "notes");
  ck_assert_str_eq(read_file(path_for("notes")), "mine");
  EXPECT_ERROR(try_study(study, path_for("no/folder")), SXL_ERROR_FILE, "no/folder");
}

HOST_TEST(a_study_ignores_monitors_and_leaves_its_line_alone) {
  sxl_elements *ring = linear_ring("; Monitor watcher samples=1e12");
  result_on(reference_backend(), study_of(ring, "da r_max=1e-3 turns=2 ignore_apertures=1"));
  EXPECT_NEAR(number_of(ring, "watcher", "samples"), 1e12, 0);
  EXPECT_NEAR(number_of(ring, "pipe", "max_x"), 0.03, 0);
}

HOST_TEST(a_study_names_what_is_wrong_with_it) {
  sxl_elements *ring = linear_ring("");
  sxl_study *study = NULL;
  EXPECT_ERROR(sxl_study_create("dna", ring, &study), SXL_ERROR_NOT_FOUND, "'dna'", "da");
  study = study_of(ring, "da");
  EXPECT_ERROR(sxl_study_set_option(study, "rays", 3), SXL_ERROR_NOT_FOUND, "turns", "angles");
  EXPECT_ERROR(sxl_study_set_option(study, "turns", 0), SXL_ERROR_ARGUMENT, "at least 1");
  EXPECT_ERROR(try_study(study_of(ring, "da nemitt_x=1e-6 gemitt_x=1e-6 gemitt_y=1e-6"), NULL),
               SXL_ERROR_ARGUMENT, "twice");
  EXPECT_ERROR(try_study(study_of(ring, "da r_max=1 nemitt_x=1e-6"), NULL), SXL_ERROR_ARGUMENT,
               "nemitt_y");
  EXPECT_ERROR(try_study(study_of(ring, "da r_max=1 memory=10"), NULL), SXL_ERROR_ARGUMENT,
               "memory is 10 bytes");
  EXPECT_ERROR(try_study(study_of(line_of("Drift"), "da r_max=1"), NULL), SXL_ERROR_NOT_FOUND,
               "no reference particle");
  EXPECT_ERROR(try_study(study_of(linear_ring("; Callback mine"), "da r_max=1"), NULL),
               SXL_ERROR_UNSUPPORTED, "'mine'", "pieces");
  sxl_elements *replicated = linear_ring("; Callback mine; Replica parent_name=mine");
  OK(sxl_elements_remove(replicated, places_in(replicated) - 2, places_in(replicated) - 1));
  EXPECT_ERROR(try_study(study_of(replicated, "da r_max=1"), NULL), SXL_ERROR_UNSUPPORTED,
               "'mine'");
  EXPECT_ERROR(try_study(study_of(linear_ring("; SpaceChargeDirect own"), "da r_max=1"), NULL),
               SXL_ERROR_UNSUPPORTED, "'own'", "pieces");

  study = study_of(ring, "da r_max=1e-3 turns=1");
  OK(sxl_study_add_variant(study, linear_ring("; Multipole knl=0,5"), NULL));
  EXPECT_ERROR(try_study(study, NULL), SXL_ERROR_NO_SOLUTION, "variant 1: ", "unstable");
}
