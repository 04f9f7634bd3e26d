/* Frozen space charge, and its line densities. */
#include "support/bare_ring.h"

#define KICK "SpaceChargeBiGaussian sc length=2 number_of_particles=1e9 "
#define ROUND KICK "sigma_x=1e-3 sigma_y=1e-3 "

/* The kick of KICK, for a field and a density of 1. */
static long double strength_for(const struct species *s) {
  const long double beta = beta_of(s, 0);
  return 2e9 * LINE_VOLTS * chi_of(s) * s->q0 * s->q0 * powl(s->mass0 / s->p0c, 2) * beta / s->p0c;
}

static long double gaussian(long double z, long double sigma) {
  return expl(-z * z / (2 * sigma * sigma)) / (sigma * sqrtl(2 * PI));
}

/* The line density that a ROUND kick acts with. */
static double density_at(sxl_elements *line, double zeta) {
  const point out = map(line, PROTONS, (point){.x = 1e-3, .zeta = zeta});
  return (double)(out.px / (strength_for(PROTONS) * (1 - expl(-0.5L)) / 1e-3));
}

/* Gives the line a LineDensity "d" of a Gaussian, for its element "sc". */
static sxl_elements *with_table(sxl_elements *line, const char *interpolation, double warp) {
  enum { POINTS = 201 };
  double zeta[POINTS];
  double density[POINTS];
  for (int i = 0; i < POINTS; ++i) {
    const double u = 2.0 * i / (POINTS - 1) - 1;
    zeta[i] = 0.6 * u * (1 + warp * u * u);
    density[i] = (double)gaussian(zeta[i], 0.1);
  }
  OK(sxl_elements_define(line, "LineDensity", "d"));
  change(line, "d zeta=%s density=%s interpolation=%s; sc profile=tabulated density_name=d",
         list_of(zeta, POINTS), list_of(density, POINTS), interpolation);
  return line;
}

CPU_TEST(the_field_is_right_for_every_shape_and_place) {
  static const double heights[] = {1e-3, 0.1, 0.7, 0.99, 1 - 1e-6, 1 - 1e-13, 1, 1 + 1e-9, 3, 300};
  static const double sigmas[] = {0, 1e-9, -3e-3, 4.6e-3, -0.05, 0.8, -2.5, 7, 200};
  enum { SIDE = COUNT_OF(sigmas), POINTS = SIDE * SIDE };
  for (int shape = 0; shape < COUNT_OF(heights); ++shape) {
    const double a = 1e-5;
    const double b = a * heights[shape];
    point points[POINTS] = {0};
    for (int i = 0; i < POINTS; ++i) {
      points[i].x = a * sigmas[i % SIDE];
      points[i].y = b * sigmas[i / SIDE];
    }
    sxl_elements *line = line_of(KICK "sigma_z=1 sigma_x=%a sigma_y=%a min_sigma_diff=0", a, b);
    sxl_particles *beam = track(line, beam_of(PROTONS, POINTS, points), 1);
    const long double strength = strength_for(PROTONS) * gaussian(0, 1);
    for (int i = 0; i < POINTS; ++i) {
      const point in = points[i];
      const point out = point_of(beam, i);
      context("sizes %g and %g, at %g, %g", a, b, in.x, in.y);
      const long double field[2] = {gaussian_field_x(a, b, in.x, in.y),
                                    gaussian_field_x(b, a, in.y, in.x)};
      const long double tolerance = fminl(2e-12 / (a + b), 5e-10 * hypotl(field[0], field[1]));
      EXPECT_NEAR(out.px / strength, field[0], in.x == 0 ? 0 : tolerance);
      EXPECT_NEAR(out.py / strength, field[1], in.y == 0 ? 0 : tolerance);
    }
  }
}

CPU_TEST(the_kick_is_odd_and_continuous_near_an_axis) {
  sxl_elements *line = line_of(KICK "sigma_z=1 sigma_x=1e-3 sigma_y=0.99e-3");
  for (int i = 0; i < 60; ++i) {
    const double x = 1e-9 * pow(1.3, i);
    sxl_particles *beam = track(line, BEAM(PROTONS, {.x = x}, {.x = -x}, {.x = x, .y = 1e-12}), 1);
    const double kick = real_of(beam, "px", 0);
    ck_assert(kick > 0 && real_of(beam, "px", 1) == -kick);
    EXPECT_NEAR(real_of(beam, "px", 2), kick, 1e-10 * kick);
  }
}

CPU_TEST(the_kick_follows_the_species_the_centre_and_the_present_zeta) {
  const char *approach = "Drift length=30; TimeDelay shift_zeta=0.01";
  sxl_elements *line = line_of(
      "%s;" KICK "sigma_x=0.05 sigma_y=0.03 mean_x=0.01 mean_y=0.02 sigma_z=0.2 z0=0.05", approach);
  EACH_SPECIES (species) {
    context("%s", species->name);
    point expected = map(line_of("%s", approach), species, generic_point);
    const long double strength = strength_for(species) * gaussian(expected.zeta - 0.05, 0.2);
    const double x = expected.x - 0.01;
    const double y = expected.y - 0.02;
    expected.px += (double)(strength * gaussian_field_x(0.05, 0.03, x, y));
    expected.py += (double)(strength * gaussian_field_x(0.03, 0.05, y, x));
    EXPECT_POINT(map(line, species, generic_point), expected, 2e-18 + 2e-11 * fabsl(strength));
  }
}

CPU_TEST(a_q_gaussian_has_its_shape_and_norm) {
  static const double qs[] = {-2, 0, 0.5, 0.99, 1.01, 1.4, 1.66};
  for (int i = 0; i < COUNT_OF(qs); ++i) {
    const long double q = qs[i];
    const long double m = 1 / fabsl(1 - q);
    const long double decay = 1 / (0.01L * (5 - 3 * q));
    const long double norm = sqrtl(PI * m / decay) * (q < 1 ? tgammal(m + 1) / tgammal(m + 1.5L)
                                                            : tgammal(m - 0.5L) / tgammal(m));
    sxl_elements *line = line_of(ROUND "sigma_z=0.1 z0=0.02 z_min=-0.2 q_parameter=%a", qs[i]);
    for (int step = -3; step <= 4; ++step) {
      const long double z = 0.09 * step;
      const long double base = fmaxl(0, 1 - (1 - q) * decay * z * z);
      context("q = %g, z = %Lg", qs[i], z);
      EXPECT_NEAR(density_at(line, 0.02 + (double)z),
                  step == -3 ? 0 : powl(base, 1 / (1 - q)) / norm, 1e-11);
    }
  }
  EXPECT_NEAR(density_at(line_of(ROUND "sigma_z=0.1 q_parameter=%a", 1 + 1e-14), 0.13),
              gaussian(0.13, 0.1), 1e-12);
}

CPU_TEST(a_tabulated_gaussian_agrees_with_the_bunched_mode) {
  sxl_elements *bunched = line_of(ROUND "sigma_z=0.1 z0=0.03");
  for (int uneven = 0; uneven < 2; ++uneven) {
    sxl_elements *linear = with_table(copy_of_line(bunched), "linear", 0.3 * uneven);
    sxl_elements *cubic = with_table(copy_of_line(bunched), "cubic", 0.3 * uneven);
    for (uint64_t i = 0; i < 40; ++i) {
      /* The bounds are h^2 f'' / 8 and 5 h^4 f'''' / 384. */
      const double zeta = 0.5 * noise(i);
      EXPECT_NEAR(density_at(linear, zeta), density_at(bunched, zeta), 1.9e-3);
      EXPECT_NEAR(density_at(cubic, zeta), density_at(bunched, zeta), 2.1e-6);
    }
  }
}

CPU_TEST(a_table_is_exact_at_its_points_and_0_outside) {
  sxl_elements *line = with_table(line_of(ROUND), "linear", 0);
  change(line, "d zeta=-1,0,1 density=1,3,1");
  static const double cases[][3] = {{-1.001, 0, 0}, {-1, 1, 1}, {-0.5, 2, 2.375},
                                    {0, 3, 3},      {1, 1, 1},  {1e9, 0, 0}};
  for (int cubic = 0; cubic < 2; ++cubic) {
    change(line, "d interpolation=%s", cubic ? "cubic" : "linear");
    for (int i = 0; i < COUNT_OF(cases); ++i) {
      EXPECT_NEAR(density_at(line, cases[i][0]), cases[i][1 + cubic], 1e-13);
    }
  }
}

/* Laslett's shift for equal emittances is -r0 lambda C / (4 pi beta gamma^2 emittance), whatever
 * the lattice, when it is averaged over the planes. By symmetry this ring has it in each. */
CPU_TEST(each_line_density_gives_laslett_s_tune_shift) {
  const sxl_table *bare = optics_of(bare_ring(), PROTONS);
  const long double beta = beta_of(PROTONS, 0);
  const long double radius = LINE_VOLTS / 2 / PROTONS->mass0;
  const long double shift = -radius * 1e8 * 80 * (1 - beta * beta) / (4 * PI * beta * 2e-6);
  const struct {
    sxl_elements *ring;
    const char *settings;
    long double peak;
  } cases[] = {{bare_ring(), "profile=coasting number_of_particles=1e10", 100.0L / 80},
               {bare_ring(), "profile=bunched", gaussian(0, 0.1)},
               {bare_ring(), "q_parameter=0", 0.75 / sqrtl(0.05L)},
               {with_table(bare_ring(), "linear", 0), "", gaussian(0, 0.1)},
               {with_table(bare_ring(), "cubic", 0.2), "", gaussian(0, 0.1)}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("case %d", i);
    change(cases[i].ring, "sc %s", cases[i].settings);
    OK(sxl_elements_place_space_charge(cases[i].ring, "sc", 73, 2e-6, 2e-6, 0));
    const sxl_table *loaded = optics_of(cases[i].ring, PROTONS);
    EXPECT_NEAR((*reals_in(loaded, "qx") - *reals_in(bare, "qx")) / (shift * cases[i].peak), 1,
                0.01);
    EXPECT_NEAR((*reals_in(loaded, "qy") - *reals_in(bare, "qy")) / (shift * cases[i].peak), 1,
                0.01);
  }
}

CPU_TEST(bad_sizes_and_tables_are_named) {
  static const char *const cases[][2] = {{"sc sigma_x=0", "sigma_x is 0"},
                                         {"sc sigma_y=0", "sigma_y is 0"},
                                         {"sc profile=bunched", "sigma_z is 0"},
                                         {"sc profile=coasting", "length is 0"},
                                         {"sc z_min=1 z_max=0", "z_min"},
                                         {"sc density_name=sc", "LineDensity"},
                                         {"d zeta=0,2,1 density=1,1,1", "zeta[2] is 1, after 2"},
                                         {"d zeta=0,1,1 density=1,1,1", "sorted"},
                                         {"d zeta=0,1", "201"},
                                         {"d zeta=0 density=1", "at least 2"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    sxl_elements *line = with_table(line_of(ROUND), "cubic", 0);
    change(line, "%s", cases[i][0]);
    EXPECT_ERROR(compile_line(line), SXL_ERROR_ARGUMENT, "'sc'", cases[i][1]);
  }
  EXPECT_ERROR(sxl_elements_set_number(line_of(ROUND), "sc", "sigma_x", -1e-3), SXL_ERROR_ARGUMENT,
               "sigma_x");
}

CPU_TEST(a_job_takes_up_a_table_between_turns_and_recovers_from_a_bad_one) {
  sxl_elements *line = with_table(line_of(ROUND "; Drift length=1"), "linear", 0);
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3, .zeta = 0.1});
  sxl_job *job = job_for(line, beam);
  static const char *const changes[] = {"zeta=-1,0,1 density=0,1,0", "density=0,2,1",
                                        "interpolation=cubic", "zeta=-1,0.2,1"};
  for (int i = 0; i < COUNT_OF(changes); ++i) {
    OK(sxl_job_track(job, 1));
    if (i == 3) {
      change(line, "d zeta=1,0,2");
      EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "'d'", "sorted");
    }
    change(line, "d %s", changes[i]);
    sxl_particles *expected = track(line, copy_of_beam(beam), 1);
    OK(sxl_job_track(job, 1));
    EXPECT_SAME_BEAM(beam, expected);
  }
}

CPU_TEST(space_charge_survives_a_file) {
  sxl_elements *lines[] = {line_of(ROUND "sigma_z=0.1 q_parameter=0 z0=0.01 mean_y=1e-3"),
                           line_of(ROUND "sigma_z=0.1 q_parameter=1.0000001 z_min=0"),
                           line_of(ROUND "profile=coasting; Drift length=5"),
                           with_table(line_of(ROUND), "cubic", 0.1)};
  for (int i = 0; i < COUNT_OF(lines); ++i) {
    sxl_elements *loaded = saved_and_loaded(lines[i]);
    EXPECT_POINT(map(loaded, PROTONS, generic_point), map(lines[i], PROTONS, generic_point), 0);
    change(loaded, "sc sigma_z=2 sigma_x=2e-3");
    change(lines[i], "sc sigma_z=2 sigma_x=2e-3");
    const point far = {.x = 1e-3, .zeta = 0.4};
    EXPECT_POINT(map(saved_and_loaded(loaded), PROTONS, far), map(lines[i], PROTONS, far), 0);
  }
}

/* One line holds every kind, so that OpenCL builds one kernel. */
DEVICE_TEST(beam_fields_give_the_same_bits_everywhere) {
  sxl_elements *line = line_of("Marker start");
  add_beam_field_ops(line);
  sxl_particles *beams[2] = {busy_beam(75, NULL), busy_beam(75, NULL)};
  for (int i = 0; i < 2; ++i) {
    for (int axis = 0; axis < 4; ++axis) {
      set_real(beams[i], axis_names[axis], 0, 0);
      set_real(beams[i], axis_names[axis], 1, 1e-7);
    }
    set_real(beams[i], "zeta", 2, NAN);
    sxl_elements *own = copy_of_line(line);
    sxl_job *job = job_on(i ? backend : reference_backend(), own, beams[i]);
    OK(sxl_job_track(job, 2));
    change(own, "even density=0,3,1,0");
    OK(sxl_job_track(job, 2));
  }
  EXPECT_FATE(beams[0], 0, SXL_STATE_ALIVE, 4, 0);
  EXPECT_FATE(beams[0], 9, SXL_STATE_ALIVE, 4, 0);
  EXPECT_SAME_BEAM(beams[1], beams[0]);
}
