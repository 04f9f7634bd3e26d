/* Particles to and from normalised coordinates. */
#include "support/optics.h"

static const double emittances[3] = {1e-16, 2e-16, 3e-15};

HOST_TEST(tracking_rotates_normalized_coordinates_by_the_phase_advance) {
  static const char *const phases[] = {"mux", "muy", "muzeta"};
  static const double start[6] = {1, -2, 0.5, 3, -1, 2};
  for (int planes = 2; planes <= 3; ++planes) {
    sxl_elements *line = rough_ring();
    const sxl_table *twiss = twiss_for(line, (struct request){.six_d = planes == 3});
    sxl_particles *beam = beam_of(PROTONS, 1, NULL);
    OK(sxl_particles_denormalize(beam, twiss, emittances, 1, start));
    sxl_job *job = job_on(reference_backend(), line, beam);
    OK(sxl_job_set_option(job, "coasting", planes == 2));
    for (int64_t row = 0; row <= places_in(line); ++row) {
      context("%d planes, row %" PRId64, planes, row);
      double now[6];
      OK(sxl_job_track_range(job, SXL_OWN_ELEMENT, row, 0));
      OK(sxl_particles_normalize(beam, twiss, emittances, 1, now));
      for (int i = 0; i < 2 * planes; i += 2) {
        const long double phase = 2 * PI * reals_in(twiss, phases[i / 2])[row];
        EXPECT_NEAR(now[i], start[i] * cosl(phase) + start[i + 1] * sinl(phase), 1e-5);
        EXPECT_NEAR(now[i + 1], start[i + 1] * cosl(phase) - start[i] * sinl(phase), 1e-5);
      }
    }
  }
}

HOST_TEST(one_sigma_follows_from_the_normalized_emittance) {
  const sxl_table *twiss = twiss_4d(fodo(0.3, 0.27, 0));
  const double beta_gamma = PROTONS->p0c / PROTONS->mass0;
  sxl_particles *beam = BEAM(PROTONS, {.x = 1}, {.x = 1}, {.x = 1});
  set_integer(beam, "at_element", 1, 3);
  set_integer(beam, "state", 2, SXL_STATE_APERTURE);
  const double sizes[3] = {2e-6, 3e-6, beta_gamma};
  double values[6][3] = {[0] = {1, 0, 5}, [2] = {0, 2, 5}, [5] = {0, 0.1, 5}};
  OK(sxl_particles_denormalize(beam, twiss, sizes, 3, &values[0][0]));
  EXPECT_NEAR(point_of(beam, 0).x, sqrt(first(twiss, "betx") * 2e-6 / beta_gamma), 1e-17);
  EXPECT_NEAR(point_of(beam, 1).y, 2 * sqrt(reals_in(twiss, "bety")[3] * 3e-6 / beta_gamma), 1e-17);
  EXPECT_NEAR(point_of(beam, 1).delta, delta_from_ptau(PROTONS, 0.1 * beta_of(PROTONS, 0)), 1e-16);
  EXPECT_NEAR(point_of(beam, 2).x, 1, 0);
  OK(sxl_particles_normalize(beam, twiss, sizes, 3, &values[0][0]));
  EXPECT_NEAR(values[2][1], 2, 1e-15);
  EXPECT_NEAR(values[5][1], 0.1, 1e-16);
  ck_assert(isnan(values[0][2]));
}

HOST_TEST(a_refused_conversion_changes_nothing) {
  sxl_elements *line = fodo(0.3, 0.27, 0);
  const sxl_table *twiss = twiss_4d(line);
  sxl_table *places = NULL;
  OK(sxl_elements_describe(line, &places));
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3}, {.x = 2e-3});
  sxl_particles *before = copy_of_beam(beam);
  double values[12] = {[11] = -1e9};
  EXPECT_ERROR(sxl_particles_denormalize(beam, twiss, emittances, 2, values), SXL_ERROR_ARGUMENT,
               "particle 1", "energy");
  EXPECT_ERROR(sxl_particles_denormalize(beam, twiss, emittances, 1, values), SXL_ERROR_ARGUMENT,
               "the set has 2");
  EXPECT_ERROR(sxl_particles_denormalize(beam, twiss, (const double[]){1, 0, 1}, 2, values),
               SXL_ERROR_ARGUMENT, "nemitt_y");
  EXPECT_ERROR(sxl_particles_denormalize(beam, KEEP(places), emittances, 2, values),
               SXL_ERROR_NOT_FOUND, "W_matrix");
  EXPECT_SAME_BEAM(beam, before);

  set_real(beam, "p0c", 1, 2e9);
  EXPECT_ERROR(sxl_particles_normalize(beam, twiss, emittances, 2, values), SXL_ERROR_ARGUMENT,
               "particle 1", "p0c");
  set_integer(beam, "at_element", 0, places_in(line) + 1);
  EXPECT_ERROR(sxl_particles_normalize(beam, twiss, emittances, 2, values), SXL_ERROR_ARGUMENT,
               "particle 0", "at_element");
  sxl_particles *other = NULL;
  OK(sxl_particles_create(2, PROTONS->p0c, 5e5, -1, &other));
  EXPECT_ERROR(sxl_particles_normalize(KEEP(other), twiss, emittances, 2, values),
               SXL_ERROR_ARGUMENT, "mass0");
  EXPECT_NEAR(values[11], -1e9, 0);
}
