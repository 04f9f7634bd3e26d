/* Particle sets and their files. */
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
    double room[2];
    EXPECT_ERROR(sxl_particles_derive(beam, "chi", 2, room), SXL_ERROR_ARGUMENT, "room for 2");
    EXPECT_ERROR(sxl_particles_derive(beam, "x", 1, room), SXL_ERROR_NOT_FOUND, "'x'", "ptau");
  }
}

static sxl_particles *load(const char *path) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_load(path, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &beam));
  return KEEP(beam);
}

HOST_TEST(a_saved_set_reads_back_bit_for_bit) {
  sxl_particles *beam = track_for_reference(busy_ring(), busy_beam(50, NULL), 1);
  static const double awkward[] = {-0.0, 0x1p-1074, DBL_MAX, 0.1 + 0.2, NAN, -INFINITY};
  for (int i = 0; i < COUNT_OF(awkward); ++i) {
    set_real(beam, "zeta", i, awkward[i]);
    set_integer(beam, "state", i, isfinite(awkward[i]) ? SXL_STATE_ALIVE : SXL_STATE_UNPHYSICAL);
  }
  set_integer(beam, "particle_id", 0, INT64_MAX);
  set_integer(beam, "particle_id", 1, INT64_MIN);
  OK(sxl_particles_save(beam, path_for("beam.csv")));
  OK(sxl_particles_save(beam, path_for("beam.csv.gz")));
  EXPECT_SAME_BEAM(load(path_for("beam.csv")), beam);
  EXPECT_SAME_BEAM(load(path_for("beam.csv.gz")), beam);
  EXPECT_CONTAINS(read_file(path_for("beam.csv")),
                  "particle_id,x,px,y,py,zeta,delta,state,at_turn,at_element");
  ck_assert_mem_eq(read_file(path_for("beam.csv.gz")), "\x1f\x8b", 2);
}

HOST_TEST(a_table_may_name_any_fields_in_the_ways_that_tools_write_them) {
  sxl_particles *expected = BEAM(PROTONS, {.x = 1e-3, .delta = -0.5}, {.x = 2, .delta = 0.25});
  set_integer(expected, "at_turn", 1, 30);
  EXPECT_SAME_BEAM(load(write_file("beam.csv", "\xef\xbb\xbf# A comment.\r\n"
                                               "\"delta\", x ,at_turn\r\n"
                                               "-.5,1e-3,0\r\n\r\n"
                                               "0.25, +2, 3.0e+01")),
                   expected);
  EXPECT_EQUAL(particles_in(load(write_file("empty.csv", "x,px\n"))), 0);
}

HOST_TEST(a_bad_table_is_refused_with_its_file_line_and_field) {
  static const char *const faults[][3] = {{"", "empty", "header"},
                                          {"x,xp\n1,2\n", "line 1", "'xp'"},
                                          {"x,x\n1,2\n", "line 1", "twice"},
                                          {"x,y\n1,2\n3\n", "line 3", "fewer"},
                                          {"x,y\n1,2,3\n", "line 2", "more"},
                                          {"x,y\n1,two\n", "line 2", "y is 'two'"},
                                          {"x,y\n1,\n", "line 2", "y is ''"},
                                          {"x,py\n\n1,nan\n", "line 3", "py is not finite"},
                                          {"state\n1.5\n", "line 2", "state is '1.5'"},
                                          {"p0c\n1\n-1\n", "particle 1", "p0c"}};
  sxl_particles *beam = NULL;
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    EXPECT_ERROR(sxl_particles_load(write_file("bad.csv", faults[i][0]), 1, 1, 1, &beam),
                 SXL_ERROR_FORMAT, "bad.csv", faults[i][1], faults[i][2]);
  }
  EXPECT_ERROR(sxl_particles_load(path_for("none.csv"), 1, 1, 1, &beam), SXL_ERROR_FILE,
               "none.csv");
  ck_assert_ptr_null(beam);
}
