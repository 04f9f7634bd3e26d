/* Faults while the fields of charges are found. */
#include "injection/paths.h"

static void point_charges(sxl_controller *controller) {
  static const double points[] = {-1, -1, -1, 1, 1, 1, 0.5, 0, 0};
  sxl_charges *charges = NULL;
  ATTEMPT(sxl_charges_create(controller, 2, points, points + 2, &charges));
  OK(sxl_charges_set_option(KEEP(charges), "max_points", 2));
  ATTEMPT_TABLE(sxl_charges_compute_field(charges, 3, points, &table));
  ATTEMPT_TABLE(sxl_charges_trace_lines(charges, 1, points + 6, points, &table));
}

static void poisson(sxl_controller *controller) {
  const double charges[8] = {1, 2, 3};
  sxl_poisson *solver = NULL;
  ATTEMPT(sxl_poisson_create(controller, 3, 2, 2, 2, &solver));
  ATTEMPT_TABLE(sxl_poisson_solve(solver, 1, 2, 3, 8, charges, &table));
  sxl_poisson_release(solver);
}

MEMORY_TEST(point_charges)
SEVERAL_DEVICES_TEST(point_charges)
DEVICE_FAULT_TEST(point_charges)

MEMORY_TEST(poisson)
SLOW_DEVICE_FAULT_TEST(poisson)
