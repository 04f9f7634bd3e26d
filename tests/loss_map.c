/* Loss maps. Their agreement with plain tracking, and with exact sums, is tested in Python. */
#include "support/support.h"

static sxl_table *map_of(const struct backend *which, sxl_elements *line, sxl_particles *beam,
                         const char *options) {
  sxl_study *study = study_of(line, "lossmap %s", options);
  OK(sxl_study_set_particles(study, beam));
  return result_on(which, study);
}

HOST_TEST(a_loss_map_adds_the_weights_at_each_place_without_rounding) {
  sxl_elements *line = line_of("Drift length=2; LimitRect wide max_x=0.02; Drift length=3; "
                               "LimitRect unused; LimitRect narrow max_x=0.01");
  sxl_particles *beam = BEAM(PROTONS, {.x = 0.015}, {.x = 0.015}, {.px = 9e-4}, {.x = 0.03},
                             {.x = 0.0}, {.x = 0.03}, {.px = 1e-4});
  static const double weights[] = {0x1p53, 1, 1, 0x1p-900, 5, 7, 9};
  for (int i = 0; i < COUNT_OF(weights); ++i) {
    set_real(beam, "weight", i, weights[i]);
    set_integer(beam, "at_turn", i, 1000);
  }
  set_integer(beam, "state", 5, SXL_STATE_APERTURE);

  const sxl_table *map = map_of(reference_backend(), line, beam, "turns=3");
  EXPECT_EQUAL(extent_of(map, "name", 0), 2);
  ck_assert_str_eq(text_in(map, "name", 1), "narrow");
  EXPECT_EQUAL(integers_in(map, "at_element")[1], 4);
  EXPECT_NEAR(reals_in(map, "s")[1], 5, 0);
  EXPECT_EQUAL(integers_in(map, "count")[1], 3);
  EXPECT_NEAR(reals_in(map, "weight")[0], 0x1p-900, 0);
  EXPECT_NEAR(reals_in(map, "weight")[1], 0x1p53 + 2, 0);
  EXPECT_EQUAL(integers_in(map, "beam_count")[0], 6);
  EXPECT_NEAR(reals_in(map, "beam_weight")[0], 0x1p53 + 16, 0);
  EXPECT_EQUAL(integers_in(map, "lost_count")[0], 4);
  EXPECT_EQUAL(integer_of(beam, "at_turn", 0), 1000);
}

DEVICE_TEST(a_loss_map_of_a_source_is_that_of_its_particles_in_any_pieces) {
  sxl_elements *line = line_of("LimitRect max_x=0.02; Drift length=2; LimitRect max_y=0.01");
  sxl_source *source = source_of(PROTONS, "gaussian nemitt_x=1e-6 nemitt_y=1e-6 weight=0.1 seed=3");
  sxl_particles *beam = NULL;
  OK(sxl_source_generate(source, reference_backend()->controller, 50, 350, &beam));
  const sxl_table *expected = map_of(reference_backend(), line, KEEP(beam), "turns=9");
  EXPECT_EQUAL(extent_of(expected, "name", 0), 2);

  sxl_study *study = study_of(line, "lossmap turns=9 memory=40000");
  OK(sxl_study_set_source(study, source, 50, 350));
  EXPECT_SAME_TABLE(result_on(backend, study), expected);
}

HOST_TEST(a_loss_map_needs_a_beam_and_takes_no_variants) {
  sxl_elements *line = line_of("Drift");
  sxl_study *study = study_of(line, "lossmap");
  EXPECT_ERROR(try_study(study, NULL), SXL_ERROR_ARGUMENT, "needs particles");
  EXPECT_ERROR(sxl_study_add_variant(study, line, NULL), SXL_ERROR_ARGUMENT, "no variants");
  EXPECT_ERROR(sxl_study_set_source(study, source_of(PROTONS, "kv"), 0, 0), SXL_ERROR_ARGUMENT,
               "count");
  sxl_particles *beam = beam_of(PROTONS, 1, NULL);
  EXPECT_ERROR(sxl_study_set_particles(study_of(line, "da"), beam), SXL_ERROR_ARGUMENT, "its own");
  set_real(beam, "weight", 0, -1);
  EXPECT_ERROR(sxl_study_set_particles(study, beam), SXL_ERROR_ARGUMENT, "weight");
  set_integer(beam, "state", 0, SXL_STATE_APERTURE);
  OK(sxl_study_set_particles(study, beam));
  EXPECT_ERROR(try_study(study, NULL), SXL_ERROR_ARGUMENT, "alive");
}
