/* Faults in matching and in response matrices. */
#include "injection/paths.h"

static sxl_optics *optics_with_knob(sxl_elements **ring) {
  *ring = for_protons(line_of("Multipole m knl=0,0; LineSegmentMap map qx=0.31 qy=0.22"));
  OK(sxl_elements_define_knob(*ring, "k", "1e-3"));
  OK(sxl_elements_set_expression(*ring, "m.knl[1]", "2 * k"));
  sxl_optics *optics = NULL;
  OK(sxl_optics_create(*ring, &optics));
  return optics;
}

static sxl_match *match_of(sxl_elements **ring, const char *variable) {
  sxl_optics *optics = optics_with_knob(ring);
  sxl_match *match = NULL;
  ATTEMPT(sxl_match_create(&match));
  ATTEMPT(sxl_match_add_line(match, optics, "ring"));
  sxl_optics_release(optics);
  ATTEMPT(sxl_match_add_variable(match, variable));
  /* The goal counts from the present, so a failure that changed the line would show. */
  ATTEMPT(sxl_match_add_target(match, "mux@m/#e+=1e-4,tol=1e-6"));
  return match;
}

static void matching(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = NULL;
  sxl_match *match = match_of(&ring, "m|n.knl[1]");
  ATTEMPT_TABLE(sxl_match_solve(match, NULL, NULL, &table));
  sxl_match_release(match);
  expect_line(ring);
}

static void matching_a_knob(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = NULL;
  sxl_match *match = match_of(&ring, "k.*");
  ATTEMPT_TABLE(sxl_match_make_knob(match, "trim", 1, 2, NULL, NULL, &table));
  sxl_match_release(match);
  expect_line(ring);
}

static void residuals(sxl_controller *controller) {
  (void)controller;
  const double values[] = {3e-3};
  sxl_elements *ring = NULL;
  sxl_match *match = match_of(&ring, "m.knl[1]");
  ATTEMPT_TABLE(sxl_match_evaluate(match, 1, values, 1, &table));
  ATTEMPT(sxl_match_apply(match, 1, values));
  sxl_match_release(match);
  expect_line(ring);
}

static void response_matrix(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = NULL;
  sxl_optics *optics = optics_with_knob(&ring);
  ATTEMPT_TABLE(sxl_optics_compute_response(optics, "x@m.*", "m.hkick", &table));
  sxl_optics_release(optics);
}

MEMORY_TEST(matching)
MEMORY_TEST(matching_a_knob)
MEMORY_TEST(residuals)
MEMORY_TEST(response_matrix)
