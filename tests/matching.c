/* Matching and response matrices. tests/python/test_matching.py has the comparisons with peers. */
#include "support/support.h"

#define HALF_CELL 4.0

/* One thin FODO cell, whose phase advance has sin(mu / 2) = k L / 2. */
static sxl_elements *cell_with_knob(void) {
  sxl_elements *cell = line_of("Multipole qf knl=0,0; Drift length=%a; Multipole qd knl=0,0;"
                               "Drift length=%a",
                               HALF_CELL, HALF_CELL);
  OK(sxl_elements_set_reference(cell, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  OK(sxl_elements_define_knob(cell, "k", "0.1"));
  OK(sxl_elements_set_expression(cell, "qf.knl[1]", "k"));
  OK(sxl_elements_set_expression(cell, "qd.knl[1]", "-k"));
  return cell;
}

static sxl_match *match_of(sxl_elements *line, const char *variable, const char *target) {
  sxl_optics *optics = NULL;
  sxl_match *match = NULL;
  OK(sxl_optics_create(line, &optics));
  OK(sxl_match_create(&match));
  OK(sxl_match_add_line(match, optics, ""));
  sxl_optics_release(optics);
  OK(sxl_match_add_variable(match, variable));
  OK(sxl_match_add_target(match, target));
  return match;
}

static double knob_of(const sxl_elements *line, const char *name) {
  double value = NAN;
  OK(sxl_elements_get_knob(line, name, &value));
  return value;
}

HOST_TEST(a_cell_is_matched_to_its_closed_form) {
  sxl_elements *cell = cell_with_knob();
  sxl_match *match = match_of(cell, "k,min=0", "qx=0.25,tol=1e-12");
  sxl_table *result = NULL;
  OK(sxl_match_solve(match, NULL, NULL, &result));
  sxl_match_release(match);
  EXPECT_NEAR(knob_of(cell, "k"), 2 * sinl(PI / 4) / HALF_CELL, 1e-11);
  EXPECT_NEAR(reals_in(KEEP(result), "value")[0], knob_of(cell, "k"), 0);
  EXPECT_CONTAINS(text_in(result, "report", 0), "Matched", "qx", "0.25");
}

HOST_TEST(the_response_of_a_tune_is_that_of_the_closed_form) {
  sxl_optics *optics = NULL;
  sxl_table *response = NULL;
  OK(sxl_optics_create(cell_with_knob(), &optics));
  OK(sxl_optics_compute_response(optics, "qx, mux@#s/#e", "k, qf.hkick", &response));
  sxl_optics_release(optics);
  const double *matrix = reals_in(KEEP(response), "matrix");
  const long double sine = 0.1L * HALF_CELL / 2;
  EXPECT_NEAR(matrix[0], HALF_CELL / (2 * PI * sqrtl(1 - sine * sine)), 1e-8);
  EXPECT_NEAR(matrix[1], 0, 1e-8);
  EXPECT_NEAR(matrix[2], matrix[0], 1e-12);
}

struct interruption {
  sxl_match *match;
  int64_t at_trial;
};

static int32_t interrupt(void *user, int64_t trials, int64_t max_trials, int64_t missed) {
  const struct interruption *interruption = user;
  EXPECT_EQUAL(max_trials, 500);
  EXPECT_EQUAL(missed, 1);
  EXPECT_ERROR(sxl_match_add_target(interruption->match, "qy=1"), SXL_ERROR_BUSY, "in use");
  return trials == interruption->at_trial;
}

HOST_TEST(a_cancelled_match_changes_nothing) {
  sxl_elements *cell = cell_with_knob();
  struct interruption interruption = {match_of(cell, "qf.knl[1]", "qx=0.1"), 2};
  sxl_table *result = NULL;
  EXPECT_ERROR(sxl_match_solve(interruption.match, interrupt, &interruption, &result),
               SXL_CANCELLED, "changed nothing");
  sxl_match_release(interruption.match);
  ck_assert_ptr_null(result);
  EXPECT_NEAR(knob_of(cell, "qf.knl[1]"), 0.1, 0);
  OK(sxl_elements_set_knob(cell, "k", 0.2));
  EXPECT_NEAR(knob_of(cell, "qf.knl[1]"), 0.2, 0);
}
