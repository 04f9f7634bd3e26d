#include "support/grids.h"

enum { NODES = NX * NY * NZ };

static int node_at(int x, int y, int z) {
  return x + NX * (y + NY * z);
}

static sxl_table *solve(const struct backend *which, int dimensions, const double spacing[3],
                        const double *charges) {
  sxl_poisson *solver = NULL;
  sxl_table *solution = NULL;
  OK(sxl_poisson_create(which->controller, dimensions, NX, NY, NZ, &solver));
  const int32_t status =
      sxl_poisson_solve(solver, spacing[0], spacing[1], spacing[2], NODES, charges, &solution);
  sxl_poisson_release(solver);
  OK(status);
  return KEEP(solution);
}

/* The potential of one elementary charge in a cell, from `cells` away, by Gauss and Legendre. */
static long double cell_potential(int dimensions, const double spacing[3], const int cells[3]) {
  static const long double abscissae[] = {-0.906179845938664L, -0.538469310105683L, 0,
                                          0.538469310105683L, 0.906179845938664L};
  static const long double weights[] = {0.236926885056189L, 0.478628670499366L, 128 / 225.0L,
                                        0.478628670499366L, 0.236926885056189L};
  long double sum = 0;
  for (int sample = 0; sample < 125; ++sample) {
    const int at[3] = {sample % 5, sample / 5 % 5, sample / 25};
    long double square = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const long double distance = (cells[axis] + abscissae[at[axis]] / 2) * spacing[axis];
      square += distance * distance;
    }
    sum += weights[at[0]] * weights[at[1]] * weights[at[2]] / 8 *
           (dimensions == 3 ? 1 / sqrtl(square) : -logl(square) / spacing[2]);
  }
  return VOLT_METRES * sum;
}

/* A periodic image of a charge in a corner would stand just beside the opposite one. */
DEVICE_TEST(a_charge_in_a_corner_has_the_field_of_free_space) {
  const double spacing[3] = {1e-3, 1.5e-3, 2e-3};
  double *charges = scratch(NODES, sizeof *charges);
  charges[node_at(NX - 1, 0, NZ - 1)] = -3e9;
  for (int dimensions = 2; dimensions <= 3; ++dimensions) {
    const sxl_table *solution = solve(backend, dimensions, spacing, charges);
    EXPECT_EQUAL(extent_of(solution, "ez", 0), NZ);
    EXPECT_EQUAL(extent_of(solution, "ez", 2), NX);
    const double *potential = reals_in(solution, "potential");
    for (int node = NODES - 1; node >= 0; node -= 37) {
      const int cells[3] = {node % NX - (NX - 1), node / NX % NY, node / NX / NY - (NZ - 1)};
      context("%d dimensions, node %d", dimensions, node);
      if (dimensions == 2 && cells[2] != 0) {
        EXPECT_NEAR(potential[node], 0, 0);
      } else if (abs(cells[0]) + cells[1] > 8) {
        const long double expected = -3e9 * cell_potential(dimensions, spacing, cells);
        EXPECT_NEAR(potential[node], expected, 1e-9 * fabsl(expected));
      }
    }
    const int far = node_at(0, NY - 1, dimensions == 3 ? 0 : NZ - 1);
    const double offset[3] = {-(NX - 1) * spacing[0], (NY - 1) * spacing[1],
                              dimensions == 3 ? -(NZ - 1) * spacing[2] : 0};
    const long double distance = hypot(hypot(offset[0], offset[1]), offset[2]);
    const long double field =
        -3e9 * VOLT_METRES / distance * (dimensions == 3 ? 1 / distance : 2 / spacing[2]);
    for (int axis = 0; axis < dimensions; ++axis) {
      EXPECT_NEAR(reals_in(solution, text_of("e%c", "xyz"[axis]))[far],
                  field * offset[axis] / distance, 2e-3 * fabsl(field));
    }
  }
}

HOST_TEST(a_cube_and_a_square_have_their_known_potentials_at_the_centre) {
  const double spacing[3] = {1, 1, 1};
  double *charges = scratch(NODES, sizeof *charges);
  const int node = node_at(4, 5, 6);
  charges[node] = 1;
  EXPECT_NEAR(reals_in(solve(reference_backend(), 3, spacing, charges), "potential")[node],
              VOLT_METRES * (3 * logl(2 + sqrtl(3)) - PI / 2), 1e-11 * VOLT_METRES);
  EXPECT_NEAR(reals_in(solve(reference_backend(), 2, spacing, charges), "potential")[node],
              VOLT_METRES * (3 + logl(2) - PI / 2), 1e-11 * VOLT_METRES);
}

/* At 7 TeV, cells are a million times longer than wide in the rest frame. */
HOST_TEST(very_long_cells_have_the_transverse_field_of_lines) {
  const double spacing[3] = {1e-5, 2e-5, 1e3};
  double *charges = scratch(NODES, sizeof *charges);
  for (int node = 0; node < NODES; ++node) {
    charges[node] = 1e15 * (1 + noise((uint64_t)node));
  }
  const double *deep = reals_in(solve(reference_backend(), 3, spacing, charges), "ex");
  const double *flat = reals_in(solve(reference_backend(), 2, spacing, charges), "ex");
  for (int node = 0; node < NODES; ++node) {
    EXPECT_NEAR(deep[node], flat[node], 1e-9 * fabs(flat[0]));
  }
}

static sxl_table *solve_noise(const struct backend *which, int dimensions, const int64_t sizes[3]) {
  const int64_t count = sizes[0] * sizes[1] * sizes[2];
  double *charges = scratch(count, sizeof *charges);
  for (int64_t node = 0; node < count; ++node) {
    charges[node] = noise((uint64_t)node);
  }
  sxl_poisson *solver = NULL;
  sxl_table *solution = NULL;
  OK(sxl_poisson_create(which->controller, dimensions, sizes[0], sizes[1], sizes[2], &solver));
  const int32_t status = sxl_poisson_solve(solver, 1e-3, 2e-3, 7e-3, count, charges, &solution);
  sxl_poisson_release(solver);
  OK(status);
  return KEEP(solution);
}

DEVICE_TEST(the_solution_has_the_same_bits_on_every_device) {
  static const int64_t shapes[][3] = {{2, 2, 2},    {49, 33, 29}, {64, 16, 32},
                                      {1024, 3, 5}, {2, 721, 6},  {9, 2, 500}};
  for (int i = 0; i < COUNT_OF(shapes); ++i) {
    for (int dimensions = 2; dimensions <= 3; ++dimensions) {
      context("shape %d in %d dimensions", i, dimensions);
      const sxl_table *expected = solve_noise(reference_backend(), dimensions, shapes[i]);
      for (int threads = 1; threads <= 3; threads += 2) {
        set_backend_option("threads", threads);
        EXPECT_SAME_TABLE(solve_noise(backend, dimensions, shapes[i]), expected);
      }
    }
  }
}

HOST_TEST(the_solver_refuses_bad_grids) {
  sxl_controller *cpu = reference_backend()->controller;
  sxl_poisson *solver = NULL;
  sxl_table *solution = NULL;
  EXPECT_ERROR(sxl_poisson_create(cpu, 1, 4, 4, 4, &solver), SXL_ERROR_ARGUMENT, "dimensions");
  EXPECT_ERROR(sxl_poisson_create(cpu, 3, 0, 4, 4, &solver), SXL_ERROR_ARGUMENT, "nx", "0");
  EXPECT_ERROR(sxl_poisson_create(cpu, 3, 4, -4, 4, &solver), SXL_ERROR_ARGUMENT, "ny", "-4");
  EXPECT_ERROR(sxl_poisson_create(cpu, 3, 4, 4, 1, &solver), SXL_ERROR_ARGUMENT, "nz");
  EXPECT_ERROR(sxl_poisson_create(cpu, 3, 1024, 1024, 1024, &solver), SXL_ERROR_MEMORY, "1024");
  OK(sxl_poisson_create(cpu, 2, 2, 2, 1, &solver));
  double charges[4] = {1, 0, NAN, 0};
  EXPECT_ERROR(sxl_poisson_solve(solver, 1, 0, 1, 4, charges, &solution), SXL_ERROR_ARGUMENT, "dy");
  EXPECT_ERROR(sxl_poisson_solve(solver, 1, 1, 1, 3, charges, &solution), SXL_ERROR_ARGUMENT,
               "3 charges", "4 nodes");
  EXPECT_ERROR(sxl_poisson_solve(solver, 1, 1, 1, 4, charges, &solution), SXL_ERROR_ARGUMENT,
               "charge 2");
  charges[2] = 0;
  OK(sxl_poisson_solve(solver, 1, 1, 1, 4, charges, &solution));
  sxl_poisson_release(solver);
  const double *potential = reals_in(KEEP(solution), "potential");
  EXPECT_NEAR(reals_in(solution, "ex")[1], potential[0] - potential[1], 0);
  EXPECT_NEAR(reals_in(solution, "ez")[1], 0, 0);
}
