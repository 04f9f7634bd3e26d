/* Faults while the fields of charges are found. */
#include "injection/paths.h"
#include "support/grids.h"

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

HOST_GRID_TEST(any_allocation_may_fail_in_poisson) {
  SWEEP_UNSPOILED(poisson, MEMORY, controller_for("cpu", 1));
}

DEVICE_FAULT_TEST_IF(wants_slow_sweeps() && can_transform(backend), poisson)
