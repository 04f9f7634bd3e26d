/* Particle sets. */
#include "support/support.h"

#include <float.h>

HOST_TEST(a_new_set_is_on_the_reference_orbit) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_create(3, 2e9, 5e5, -1, &beam));
  double mass0 = 0.0;
  double q0 = 0.0;
  OK(sxl_particles_get_species(KEEP(beam), &mass0, &q0));
  ck_assert(mass0 == 5e5 && q0 == -1 && real_of(beam, "p0c", 2) == 2e9);
  ck_assert(real_of(beam, "weight", 2) == 1 && real_of(beam, "mass_ratio", 2) == 1 &&
            real_of(beam, "charge_ratio", 2) == 1);
  EXPECT_POINT(point_of(beam, 2), (point){.x = 0}, 0);
  EXPECT_FATE(beam, 2, SXL_STATE_ALIVE, 0, 0);
  EXPECT_EQUAL(integer_of(beam, "particle_id", 2), 2);
  set_real(copy_of_beam(beam), "x", 2, 1);
  EXPECT_NEAR(real_of(beam, "x", 2), 0, 0);
}

HOST_TEST(an_impossible_set_is_refused) {
  sxl_particles *beam = NULL;
  EXPECT_ERROR(sxl_particles_create(-1, 1, 1, 1, &beam), SXL_ERROR_ARGUMENT, "number", "-1");
  EXPECT_ERROR(sxl_particles_create(INT64_MAX, 1, 1, 1, &beam), SXL_ERROR_ARGUMENT, "at most");
  EXPECT_ERROR(sxl_particles_create(1, 0, 1, 1, &beam), SXL_ERROR_ARGUMENT, "p0c");
  EXPECT_ERROR(sxl_particles_create(1, 1, -1, 1, &beam), SXL_ERROR_ARGUMENT, "mass0");
  EXPECT_ERROR(sxl_particles_create(1, 1, 1, NAN, &beam), SXL_ERROR_ARGUMENT, "q0");
  ck_assert_ptr_null(beam);
}

HOST_TEST(derived_fields_follow_their_definitions) {
  const double delta = generic_point.delta;
  EACH_SPECIES (s) {
    sxl_particles *beam = beam_of(s, 1, &generic_point);
    const struct {
      const char *name;
      long double value;
    } fields[] = {{"chi", chi_of(s)},
                  {"beta0", beta_of(s, 0)},
                  {"gamma0", hypotl(s->p0c, s->mass0) / s->mass0},
                  {"ptau", ptau_from_delta(s, delta)},
                  {"pzeta", ptau_from_delta(s, delta) / beta_of(s, 0)},
                  {"rpp", 1 / (1.0L + delta)},
                  {"rvv", beta_of(s, delta) / beta_of(s, 0)},
                  {"energy", s->mass_ratio * hypotl(s->p0c * (1.0L + delta), s->mass0)}};
    for (int i = 0; i < COUNT_OF(fields); ++i) {
      context("%s of %s", fields[i].name, s->name);
      double value = 0.0;
      OK(sxl_particles_derive(beam, fields[i].name, 1, &value));
      EXPECT_NEAR(value, fields[i].value, 4 * DBL_EPSILON * fabsl(fields[i].value));
    }
    double values[2];
    EXPECT_ERROR(sxl_particles_derive(beam, "chi", 2, values), SXL_ERROR_ARGUMENT, "room for 2");
    EXPECT_ERROR(sxl_particles_derive(beam, "x", 1, values), SXL_ERROR_NOT_FOUND, "'x'", "ptau");
  }
}
