#include "support/grids.h"

/* Where the coordinate of each axis of space, and the momentum that its field changes, lie. */
#define PLACE(at, space) (at).axis[2 * (ptrdiff_t)(space)]
#define MOMENTUM(at, space) (at).axis[2 * (ptrdiff_t)(space) + 1]

static long double gamma_of(const struct species *species) {
  return hypotl(species->p0c, species->mass0) / species->mass0;
}

/* The kick over 1 m from a Gaussian bunch of one particle: its field at rest, as an integral over
 * confocal ellipsoids, and then Lorentz's transformation. */
static long double gaussian_kick(const struct species *species, const double sigma[3], point at,
                                 int axis) {
  const double gamma = (double)gamma_of(species);
  const double stretch[3] = {1, 1, gamma};
  double integral = 0;
  for (int step = -200; step < 200; ++step) {
    const double t = sigma[0] * sigma[0] * exp(step / 5.0);
    double term = t / 5;
    for (int a = 0; a < 3; ++a) {
      const double variance = pow(stretch[a] * sigma[a], 2) + t;
      term *= exp(-pow(stretch[a] * PLACE(at, a), 2) / (2 * variance)) / sqrt(variance);
      term *= a == axis ? stretch[a] * PLACE(at, a) / variance : 1;
    }
    integral += term;
  }
  const long double field = VOLT_METRES * species->q0 * integral / sqrtl(2 * PI);
  return species->q0 * field / (axis < 2 ? gamma : 1) / (species->p0c * beta_of(species, 0));
}

enum { TEST_CHARGES = 60 };

/* The worst error of a kick, over the largest along its axis. Weighted particles on a lattice make
 * a bunch that is free of noise, and weightless ones sample its field. */
static double gaussian_error(const char *solver, const double sigma[3], int cells, int axes) {
  const double reach = 4.5;
  const int64_t count = TEST_CHARGES + (int64_t)cells * cells * cells;
  point *points = scratch(count, sizeof *points);
  double *weights = scratch(count, sizeof *weights);
  for (int64_t i = 0; i < count; ++i) {
    weights[i] = i < TEST_CHARGES ? 0 : 1e9;
    for (int64_t axis = 0, rest = i - TEST_CHARGES; axis < 3; ++axis, rest /= cells) {
      const double step = 2 * reach / cells;
      const double sigmas = i < TEST_CHARGES ? (double)(1 + i % 3) * noise((uint64_t)(3 * i + axis))
                                             : ((double)(rest % cells) + 0.5) * step - reach;
      PLACE(points[i], axis) = sigmas * sigma[axis];
      weights[i] *= step * exp(-sigmas * sigmas / 2) / sqrt(2 * (double)PI);
    }
  }
  sxl_particles *beam = beam_of(PROTONS, count, points);
  set_reals(beam, "weight", weights);
  track_for_reference(line_of("SpaceCharge3D length=1 solver=%s nx=%d ny=%d nz=%d x_range=%a,%a "
                              "y_range=%a,%a z_range=%a,%a",
                              solver, cells + 1, cells + 1, cells + 1, -reach * sigma[0],
                              reach * sigma[0], -reach * sigma[1], reach * sigma[1],
                              -reach * sigma[2], reach * sigma[2]),
                      beam, 1);
  double worst = 0;
  for (int axis = 0; axis < axes; ++axis) {
    double largest = 0;
    double error = 0;
    for (int i = 0; i < TEST_CHARGES; ++i) {
      const double expected = (double)(1e9 * gaussian_kick(PROTONS, sigma, points[i], axis));
      largest = fmax(largest, fabs(expected));
      error = fmax(error, fabs(MOMENTUM(point_of(beam, i), axis) - expected));
    }
    worst = fmax(worst, error / largest);
  }
  return worst;
}

static void expect_convergence(const char *solver, const double sigma[3], int axes) {
  const double coarse = gaussian_error(solver, sigma, 23, axes);
  const double medium = gaussian_error(solver, sigma, 47, axes);
  const double fine = gaussian_error(solver, sigma, 95, axes);
  context("the errors are %.4f, %.4f and %.4f", coarse, medium, fine);
  EXPECT_NEAR(fine, 0, 0.01);
  EXPECT_NEAR(coarse / medium, 4, 1);
  EXPECT_NEAR(medium / fine, 4, 1);
}

HOST_TEST(the_3d_kick_converges_on_that_of_a_gaussian_bunch) {
  expect_convergence("FFTSolver3D", (const double[]){2e-3, 1e-3, 3e-3}, 3);
}

HOST_TEST(the_2p5d_kick_converges_on_that_of_a_long_gaussian_bunch) {
  expect_convergence("FFTSolver2p5D", (const double[]){2e-3, 1e-3, 0.3}, 2);
}

/* Softening the direct sum by about a cell stands for the smoothing of the grid. */
HOST_TEST(the_kick_agrees_with_the_direct_sum) {
  enum { COUNT = 100000 };
  const double gamma = (double)gamma_of(PROTONS);
  point *points = scratch(COUNT, sizeof *points);
  double *at_rest = scratch(3 * (int64_t)COUNT, sizeof *at_rest);
  double *weights = scratch(COUNT, sizeof *weights);
  for (int i = 0; i < COUNT; ++i) {
    /* A lopsided bunch, from a sequence of low discrepancy. */
    static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    weights[i] = i < TEST_CHARGES ? 0 : 1e4;
    for (int axis = 0; axis < 3; ++axis) {
      const double u = 2 * fmod(steps[axis] * (i + 1), 1) - 1;
      PLACE(points[i], axis) = 1e-3 * u;
      at_rest[3 * i + axis] = 1e-3 * u * (axis < 2 ? 1 : gamma);
      weights[i] *= (1 - u * u) * (1 + 0.3 * axis * u);
    }
  }
  sxl_particles *beam = beam_of(PROTONS, COUNT, points);
  set_reals(beam, "weight", weights);
  track_for_reference(line_of("SpaceCharge3D length=1 solver=FFTSolver3D x_range=-1.1e-3,1.1e-3 "
                              "y_range=-1.1e-3,1.1e-3 z_range=-1.1e-3,1.1e-3"),
                      beam, 1);
  sxl_charges *charges = NULL;
  sxl_table *direct = NULL;
  OK(sxl_charges_create(reference_backend()->controller, COUNT, at_rest, weights, &charges));
  OK(sxl_charges_set_option(KEEP(charges), "softening", 3e-5));
  OK(sxl_charges_compute_field(charges, TEST_CHARGES, at_rest, &direct));
  const double *field = reals_in(KEEP(direct), "field");
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = (double)((axis < 2 ? gamma : 1) * PROTONS->p0c * beta_of(PROTONS, 0));
    double largest = 0;
    for (int i = 0; i < TEST_CHARGES; ++i) {
      largest = fmax(largest, fabs(field[3 * i + axis]));
    }
    for (int i = 0; i < TEST_CHARGES; ++i) {
      EXPECT_NEAR(scale * MOMENTUM(point_of(beam, i), axis), field[3 * i + axis], 0.01 * largest);
    }
  }
}

static double spread_of(sxl_particles *beam, int axis) {
  double squares = 0;
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    squares += pow(real_of(beam, axis_names[2 * (ptrdiff_t)axis], i), 2);
  }
  return sqrt(squares / (double)particles_in(beam));
}

/* In its rest frame, a sphere of radius R grows to g R in the time
 * sqrt(R^3 / 2 k) (sqrt(g (g - 1)) + acosh(sqrt(g))), where k = N e^2 / (4 pi epsilon_0 m). */
HOST_TEST(a_cold_uniform_sphere_doubles_its_radius_on_time) {
  enum { ACROSS = 40, STEPS = 16 };
  const double radius = 1e-3;
  const double charges = 1e7;
  const double gamma = (double)gamma_of(PROTONS);
  point *points = scratch((int64_t)ACROSS * ACROSS * ACROSS, sizeof *points);
  int64_t count = 0;
  for (int i = 0; i < ACROSS * ACROSS * ACROSS; ++i) {
    double square = 0;
    for (int axis = 0, rest = i; axis < 3; ++axis, rest /= ACROSS) {
      const double place = radius * ((2.0 * (rest % ACROSS) + 1) / ACROSS - 1);
      square += place * place;
      PLACE(points[count], axis) = axis < 2 ? place : place / gamma;
    }
    count += square < radius * radius;
  }
  sxl_particles *beam = beam_of(PROTONS, count, points);
  double *weights = scratch(count, sizeof *weights);
  for (int64_t i = 0; i < count; ++i) {
    weights[i] = charges / (double)count;
  }
  set_reals(beam, "weight", weights);
  const double before[3] = {spread_of(beam, 0), spread_of(beam, 1), spread_of(beam, 2)};

  const double k = (double)(charges * VOLT_METRES / PROTONS->mass0);
  const double light_time = sqrt(pow(radius, 3) / (2 * k)) * (sqrt(2) + acosh(sqrt(2)));
  const double step = light_time * PROTONS->p0c / PROTONS->mass0 / STEPS;
  const double edge = 2.1 * radius;
  sxl_job *job = job_on(reference_backend(),
                        line_of("Drift length=%a; SpaceCharge3D length=%a solver=FFTSolver3D "
                                "x_range=%a,%a y_range=%a,%a z_range=%a,%a; Drift length=%a",
                                step / 2, step, -edge, edge, -edge, edge, -edge / gamma,
                                edge / gamma, step / 2),
                        beam);
  OK(sxl_job_track(job, STEPS));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "total_outside"), 0);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(spread_of(beam, axis) / before[axis], 2, 0.02);
  }
}

static sxl_elements *channel(const char *solver) {
  sxl_elements *line = line_of(USUAL_GRID "; Drift length=0.5; LimitRect max_x=2.01e-3");
  change(line, "sc solver=%s", solver);
  return line;
}

static const char *const solvers[] = {"FFTSolver2p5D", "FFTSolver2p5DAveraged", "FFTSolver3D"};

DEVICE_TEST(a_run_has_the_same_bits_in_any_order_and_on_any_device) {
  enum { COUNT = 20000 };
  int64_t *ids = scratch(COUNT, sizeof *ids);
  for (int i = 0; i < COUNT; ++i) {
    ids[i] = i * 7919 % COUNT;
  }
  for (int solver = 0; solver < COUNT_OF(solvers); ++solver) {
    context("%s", solvers[solver]);
    sxl_elements *line = channel(solvers[solver]);
    set_backend_option("threads", 1);
    sxl_particles *whole = track(line, cloud_of(COUNT, NULL), 4);
    set_backend_option("threads", 3);
    sxl_particles *shuffled = cloud_of(COUNT, ids);
    sxl_job *job = job_for(line, shuffled);
    OK(sxl_job_track(job, 1));
    OK(sxl_job_track(job, 3));
    EXPECT_PART_OF(shuffled, whole);

    sxl_particles *expected = track_for_reference(line, cloud_of(COUNT, NULL), 4);
    EXPECT_SAME_BEAM(whole, expected);
    int64_t lost = 0;
    for (int i = 0; i < COUNT; i += 7) {
      lost += integer_of(whole, "state", i) <= 0;
    }
    ck_assert_int_gt(lost, 0);
  }
}

DEVICE_TEST(particles_outside_the_grid_are_counted_and_left_out) {
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3}, {.x = 4e-3, .y = -4e-3, .zeta = 8e-3},
                             {.x = 4.001e-3}, {.y = -0.5}, {.zeta = 1e300});
  sxl_particles *inside = BEAM(PROTONS, {.x = 1e-3}, {.x = 4e-3, .y = -4e-3, .zeta = 8e-3});
  for (int i = 2; i < 5; ++i) {
    set_real(beam, "weight", i, 0.006);
  }
  sxl_job *job = job_for(line_of(USUAL_GRID), beam);
  OK(sxl_job_add_particles(job, inside, NULL));
  OK(sxl_job_track(job, 3));
  const double kick = -point_of(inside, 0).px;
  ck_assert(kick > 0);
  for (int i = 0; i < 5; ++i) {
    EXPECT_FATE(beam, i, SXL_STATE_ALIVE, 3, 0);
    EXPECT_NEAR(point_of(beam, i).px, i < 2 ? point_of(inside, i).px : 0, 1e-12 * kick);
  }
  const sxl_table *record = record_of(job, 0, 0);
  EXPECT_EQUAL(*integers_in(record, "count"), 5);
  EXPECT_EQUAL(*integers_in(record, "outside"), 3);
  EXPECT_EQUAL(*integers_in(record, "total_outside"), 9);
}

DEVICE_TEST(more_than_a_hundredth_of_the_charge_outside_is_an_error) {
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3}, {.y = -0.5});
  set_real(beam, "weight", 1, 0.011);
  EXPECT_ERROR(sxl_job_track(job_for(line_of(USUAL_GRID), beam), 1), SXL_ERROR_ARGUMENT,
               "widen y_range");
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 0, 0);
}

/* One particle strays, and must not stretch the cells. */
DEVICE_TEST(a_fitted_grid_kicks_as_a_given_one) {
  enum { COUNT = 20000 };
  sxl_particles *beams[2] = {cloud_of(COUNT, NULL), cloud_of(COUNT, NULL)};
  const char *const lines[2] = {USUAL_GRID,
                                "SpaceCharge3D length=1 solver=FFTSolver3D " USUAL_NODES};
  for (int i = 0; i < 2; ++i) {
    set_real(beams[i], "x", 0, 0.7);
    OK(sxl_job_track(job_for(line_of("%s", lines[i]), beams[i]), 1));
  }
  sxl_particles *before = cloud_of(COUNT, NULL);
  double square = 0.0;
  double error = 0.0;
  for (int i = 0; i < COUNT; ++i) {
    const double given = real_of(beams[0], "px", i);
    square += pow(given - real_of(before, "px", i), 2);
    error += pow(given - real_of(beams[1], "px", i), 2);
  }
  ck_assert_double_lt(sqrt(error / square), 0.08);
}

/* Two rods of even density round a ring repel by 2 lambda / d, wherever zeta has slipped to. */
DEVICE_TEST(a_coasting_beam_wraps_round_the_ring) {
  enum { PER_ROD = 4 * NZ, COUNT = 2 * PER_ROD };
  const double length = 54.0;
  point points[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    const double slipped = length * (i % 7 - 3);
    points[i] =
        (point){.x = i % 2 == 0 ? -2.4e-3 : 2.4e-3, .zeta = slipped + length * (i - i % 2) / COUNT};
  }
  sxl_particles *beam = beam_of(PROTONS, COUNT, points);
  sxl_job *job = job_for(line_of("SpaceCharge3D length=1 solver=FFTSolver3D " USUAL_NODES
                                 " x_range=-4e-3,4e-3 y_range=-4e-3,4e-3 z_range=-27,27;"
                                 "Drift length=54"),
                         beam);
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 0), "outside"), 0);
  const double gamma = hypot(PROTONS->p0c, PROTONS->mass0) / PROTONS->mass0;
  const double beta = sqrt(1 - 1 / (gamma * gamma));
  const double kick =
      (double)VOLT_METRES * 2 * PER_ROD / length / 4.8e-3 / (beta * gamma * gamma * PROTONS->p0c);
  for (int i = 0; i < COUNT; ++i) {
    EXPECT_NEAR(point_of(beam, i).px, i % 2 == 0 ? -kick : kick, 3e-3 * kick);
    EXPECT_NEAR(point_of(beam, i).delta, 0, 1e-9 * kick);
  }
}

/* The negative charge also needs the carries of a device that lacks 64-bit atomics. */
DEVICE_TEST(other_species_make_and_feel_the_field_by_their_charge) {
  sxl_job *job = job_for(line_of("SpaceCharge3D length=2 " USUAL_NODES " x_range=-4e-3,4e-3 "
                                 "y_range=-4e-3,4e-3 z_range=-13,13 apply_z_kick=0"),
                         cloud_of(1, NULL));
  EACH_SPECIES (species) {
    context("%s", species->name);
    sxl_particles *beam = BEAM(species, {.x = -3e-3}, {.x = 3e-3});
    set_real(beam, "weight", 0, 1e3);
    set_real(beam, "charge_ratio", 0, -2);
    set_real(beam, "weight", 1, 0);
    OK(sxl_job_add_particles(job, beam, NULL));
    OK(sxl_job_track_until(job, 1));
    const long double field = 2 * VOLT_METRES * -2e3 * species->q0 / 6e-3;
    const long double expected = 2 * field * species->q0 * chi_of(species) /
                                 (species->p0c * beta_of(species, 0) * powl(gamma_of(species), 2));
    EXPECT_NEAR(point_of(beam, 1).px, expected, 3e-3 * fabsl(expected));
    EXPECT_NEAR(point_of(beam, 1).delta, 0, 0);
  }
}

GPU_TEST(the_grid_and_the_particles_stay_on_the_device) {
  sxl_job *job = job_for(line_of(USUAL_GRID), cloud_of(5000, NULL));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_clear_profile(job));
  OK(sxl_job_track(job, 1));
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  ck_assert_int_lt(*integers_in(KEEP(profile), "to_host_bytes"), 4096);
  ck_assert_int_lt(*integers_in(profile, "to_device_bytes"), 4096);
}

HOST_TEST(green_functions_follow_the_grid_and_the_energy) {
  const char *const parts[] = {
      USUAL_GRID,
      "SpaceCharge3D length=1 solver=FFTSolver3D " USUAL_NODES
      " x_range=-5e-3,5e-3 y_range=-4e-3,4e-3 z_range=-8e-3,8e-3",
      "SpaceCharge3D length=1 nx=8 ny=9 nz=5 x_range=-1,1 y_range=-1,1 z_range=-1,1",
      "ReferenceEnergyIncrease Delta_p0c=1e7"};
  sxl_elements *line = line_of("%s; %s; %s; %s", parts[0], parts[1], parts[2], parts[3]);
  sxl_particles *beam = cloud_of(100, NULL);
  sxl_particles *expected = cloud_of(100, NULL);
  sxl_job *job = job_on(reference_backend(), line, beam);
  for (int turn = 0; turn < 4; ++turn) {
    if (turn == 3) {
      change(line, "sc nx=20");
    }
    OK(sxl_job_track(job, 1));
    for (int place = 0; place < 4; ++place) {
      OK(sxl_job_track_range(job_on(reference_backend(), line, expected), place, place + 1,
                             place == 3));
    }
    EXPECT_SAME_BEAM(beam, expected);
  }
}

static void track_a_turn(void *job) {
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 0), "kicks"), 2);
}

HOST_TEST(threaded_transforms_survive_fork) {
  struct backend threaded = {.controller = NULL};
  OK(sxl_controller_create("cpu", &threaded.controller));
  OK(sxl_controller_set_option(KEEP(threaded.controller), "threads", 4));
  sxl_job *job = job_on(&threaded, line_of(USUAL_GRID), cloud_of(100, NULL));
  OK(sxl_job_track(job, 1));
  run_in_child(track_a_turn, job);
}

HOST_TEST(bad_grids_are_refused_before_any_particle_moves) {
  static const struct {
    const char *change, *message;
    int32_t status;
  } cases[] = {{"x_range=1,1", "x_range is [1, 1]", SXL_ERROR_ARGUMENT},
               {"z_range=1,-1", "z_range is [1, -1]", SXL_ERROR_ARGUMENT},
               {"y_range=1", "y_range must give", SXL_ERROR_ARGUMENT},
               {"gamma0=0.5", "gamma0 is 0.5", SXL_ERROR_ARGUMENT},
               {"nx=1024 ny=1024 nz=1024", "1024 by 1024", SXL_ERROR_MEMORY}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    sxl_elements *line = line_of("Drift length=1;" USUAL_GRID);
    sxl_particles *beam = cloud_of(3, NULL);
    sxl_job *job = job_on(reference_backend(), line, beam);
    change(line, "sc %s", cases[i].change);
    EXPECT_ERROR(sxl_job_track(job, 1), cases[i].status, "'sc'", cases[i].message);
    EXPECT_SAME_BEAM(beam, cloud_of(3, NULL));
    EXPECT_ERROR(sxl_elements_set_number(line, "sc", "nx", 0), SXL_ERROR_ARGUMENT, "nx");
  }
}
