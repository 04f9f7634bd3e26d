/* Weak-strong beam-beam. Its bits on each back end are tested with those of space charge. */
#include "support/gaussian.h"

#define LHC_PROTONS (&all_species[1])
#define LENS "BeamBeamBiGaussian2D bb other_beam_q0=1 other_beam_num_particles=1e11 "
#define COLLISION "BeamBeamBiGaussian3D bb other_beam_q0=1 "
#define S " slices_other_beam_"

static sxl_elements *coupled_collision(void) {
  return line_of(COLLISION "phi=0.05 alpha=0.7 ref_shift_px=1e-3 other_beam_shift_y=1e-3"
                           " post_subtract_px=1e-7" S "num_particles=1e10,2e10,1e10" S
                           "zeta_center=0.1,0,-0.1" S "x_center=1e-3" S "py_center=2e-3" S
                           "Sigma_11=4e-5" S "Sigma_12=-2e-5" S "Sigma_13=1e-5,0,-1e-5" S
                           "Sigma_14=2e-5" S "Sigma_22=1e-3" S "Sigma_23=-1e-5" S "Sigma_24=2e-4" S
                           "Sigma_33=2e-5,4e-5,6e-5" S "Sigma_34=3e-5" S "Sigma_44=2e-3");
}

CPU_TEST(a_lens_kicks_with_the_field_of_a_tilted_beam) {
  const double a = 4e-3;
  const double b = 1e-3;
  for (int step = 0; step < 7; ++step) {
    const double c = cos(0.5 * step);
    const double s = sin(0.5 * step);
    sxl_elements *line = line_of(
        LENS "other_beam_beta0=0.8 scale_strength=0.5 post_subtract_py=1e-9 ref_shift_x=1e-3 "
             "other_beam_shift_x=1e-3 other_beam_shift_y=-2e-3 other_beam_Sigma_11=%a "
             "other_beam_Sigma_13=%a other_beam_Sigma_33=%a",
        pow(a * c, 2) + pow(b * s, 2), (a * a - b * b) * c * s, pow(a * s, 2) + pow(b * c, 2));
    const double x = c * (generic_point.x - 2e-3) + s * (generic_point.y + 2e-3);
    const double y = c * (generic_point.y + 2e-3) - s * (generic_point.x - 2e-3);
    const long double field[2] = {gaussian_field_x(a, b, x, y), gaussian_field_x(b, a, y, x)};
    EACH_SPECIES (species) {
      context("%s, tilt %d", species->name, step);
      const long double beta = beta_of(species, 0);
      const long double strength = 0.5e11 * LINE_VOLTS * chi_of(species) * species->q0 *
                                   (1 + 0.8 * beta) / (species->p0c * (0.8 + beta));
      point expected = generic_point;
      expected.px += (double)(strength * (c * field[0] - s * field[1]));
      expected.py += (double)(strength * (s * field[0] + c * field[1]) - 0.5e-9 * chi_of(species));
      EXPECT_POINT(map(line, species, generic_point), expected, 2e-18 + 4e-10 * fabsl(strength));
    }
  }
}

CPU_TEST(the_tune_shift_is_the_beam_beam_parameter) {
  const double sizes[2] = {2e-5, 1e-5};
  const char *const lenses[] = {LENS "other_beam_Sigma_11=4e-10 other_beam_Sigma_33=1e-10",
                                COLLISION S "num_particles=1e11" S "Sigma_11=4e-10" S
                                            "Sigma_33=1e-10"};
  for (int i = 0; i < COUNT_OF(lenses); ++i) {
    sxl_elements *ring = line_of("%s; LineSegmentMap qx=0.31 qy=0.27 betx=0.4 bety=0.2", lenses[i]);
    const sxl_table *twiss = optics_of(ring, LHC_PROTONS);
    for (int plane = 0; plane < 2; ++plane) {
      const long double parameter = 1e11 * LINE_VOLTS / LHC_PROTONS->p0c * (plane ? 0.2 : 0.4) /
                                    (4 * PI * sizes[plane] * (sizes[0] + sizes[1]));
      const double shift = *reals_in(twiss, plane ? "qy" : "qx") - (plane ? 0.27 : 0.31);
      EXPECT_NEAR(shift / parameter, -1, 0.01);
    }
  }
}

/* A crossing angle makes a short bunch of the same charge look wider, by Piwinski's factor. */
CPU_TEST(a_crossing_angle_widens_the_bunch) {
  enum { SLICES = 151 };
  double zeta[SLICES];
  double particles[SLICES];
  for (int i = 0; i < SLICES; ++i) {
    const double sigmas = 0.1 * (0.5 * (SLICES - 1) - i);
    zeta[i] = 0.05 * sigmas;
    particles[i] = 1e5 * 0.1 * exp(-sigmas * sigmas / 2) / sqrt(2 * (double)PI);
  }
  for (int vertical = 0; vertical < 2; ++vertical) {
    sxl_elements *line =
        line_of(COLLISION "phi=4e-4 alpha=%a" S "Sigma_11=1e-10" S "Sigma_33=1e-10" S
                          "zeta_center=%s" S "num_particles=%s",
                vertical * (double)PI / 2, list_of(zeta, SLICES), list_of(particles, SLICES));
    const point out = map(line, LHC_PROTONS, (point){.x = 1e-5, .y = 1e-5});
    const long double strength = 1e5 * LINE_VOLTS / LHC_PROTONS->p0c;
    const long double wide = hypotl(1e-5, 0.05 * 4e-4);
    EXPECT_NEAR((vertical ? out.py : out.px) / gaussian_field_x(wide, 1e-5, 1e-5, 1e-5) / strength,
                1, 1e-6);
    EXPECT_NEAR((vertical ? out.px : out.py) / gaussian_field_x(1e-5, wide, 1e-5, 1e-5) / strength,
                1, 1e-6);
  }
}

CPU_TEST(a_particle_meets_a_slice_halfway_where_the_hourglass_is_wider) {
  const double s = 0.2;
  sxl_elements *sliced =
      line_of(COLLISION S "num_particles=1e11" S "zeta_center=-0.1" S "Sigma_11=4e-10" S
                          "Sigma_12=1e-10" S "Sigma_22=5e-9" S "Sigma_33=1e-10" S "Sigma_44=2e-9");
  sxl_elements *thin = line_of("Drift length=%a model=expanded;" LENS "other_beam_Sigma_11=%a "
                               "other_beam_Sigma_33=%a; Drift length=%a model=expanded",
                               s, 4e-10 + s * (2e-10 + s * 5e-9), 1e-10 + s * s * 2e-9, -s);
  const point in = {{2e-5, 3e-5, -1e-5, 2e-5, 0.3, 0}};
  const point actual = map(sliced, LHC_PROTONS, in);
  const point expected = map(thin, LHC_PROTONS, in);
  ck_assert(actual.px - in.px > 1e-7 && actual.delta != 0);
  for (int axis = 0; axis < 4; ++axis) {
    EXPECT_NEAR(actual.axis[axis], expected.axis[axis], 1e-17);
  }
}

CPU_TEST(beam_beam_is_symplectic) {
  EXPECT_SYMPLECTIC(line_of(LENS "other_beam_Sigma_11=1e-4 other_beam_Sigma_13=3e-5 "
                                 "other_beam_Sigma_33=2e-4 scale_strength=0.1"));
  EXPECT_SYMPLECTIC(coupled_collision());
  /* Round where the particle meets it, and of another shape on either side. */
  EXPECT_SYMPLECTIC(line_of(COLLISION "min_sigma_diff=0 threshold_singular=0" S
                                      "num_particles=1e10" S "zeta_center=%a" S "Sigma_11=4e-5" S
                                      "Sigma_33=4e-5" S "Sigma_12=1e-4" S "Sigma_14=5e-5",
                            generic_point.zeta));
}

CPU_TEST(nanometre_beams_stay_flat) {
  sxl_elements *line =
      line_of(COLLISION S "num_particles=1e9" S "Sigma_11=9e-16" S "Sigma_33=4e-18");
  const long double strength = 1e9 * LINE_VOLTS / LHC_PROTONS->p0c;
  EXPECT_NEAR(map(line, LHC_PROTONS, (point){.y = 1e-9}).py / strength /
                  gaussian_field_x(2e-9, 3e-8, 1e-9, 0),
              1, 1e-10);
}

CPU_TEST(at_its_centre_a_slice_changes_the_energy_by_its_own_focusing) {
  /* The potential there is log(a + b), and a = sqrt(Sigma_11 + 2 Sigma_12 s). */
  sxl_elements *line = line_of(COLLISION S "num_particles=1e11" S "Sigma_11=4e-10" S
                                           "Sigma_12=1e-9" S "Sigma_33=1e-10" S "Sigma_34=3e-9");
  const long double slope = (1e-9 / 2e-5 + 3e-9 / 1e-5) / 3e-5;
  for (int i = 0; i < 4; ++i) {
    const double offset = 3e-8 * i;
    const point out = map(line, LHC_PROTONS, (point){.x = offset, .y = offset});
    EXPECT_NEAR(out.delta / (0.5e11 * LINE_VOLTS / LHC_PROTONS->p0c * slope), 1,
                1e-14 + 1e-5 * i * i);
  }
}

CPU_TEST(bad_lenses_are_named) {
  static const char *const cases[][2] = {
      {LENS "other_beam_Sigma_11=0", "Sigma_11 is 0"},
      {LENS "other_beam_Sigma_13=1", "Sigma_13"},
      {COLLISION S "num_particles=1,1" S "Sigma_11=1" S "Sigma_33=1,-1", "slice 1"},
      {COLLISION S "num_particles=1,1" S "Sigma_11=1,1,1", "3 entries"},
      {COLLISION S "num_particles=1" S "Sigma_11=1" S "Sigma_11_star=1", "both frames"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    EXPECT_ERROR(compile_line(line_of("%s", cases[i][0])), SXL_ERROR_ARGUMENT, "'bb'", cases[i][1]);
  }
}

CPU_TEST(a_collision_survives_a_file) {
  sxl_elements *line = coupled_collision();
  EXPECT_POINT(map(saved_and_loaded(line), PROTONS, generic_point),
               map(line, PROTONS, generic_point), 0);
}
