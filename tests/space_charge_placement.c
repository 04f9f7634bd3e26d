/* Spreading frozen space charge around a ring. */
#include "support/bare_ring.h"

CPU_TEST(kicks_are_evenly_spaced_and_sized_by_the_optics) {
  enum { KICKS = 47 };
  sxl_elements *ring = bare_ring();
  add(ring, "Multipole knl=0.0501 hxl=0.05 ksl=1e-4,0.01; Quadrupole thick length=3 k1=0.01");
  change(ring, "sc number_of_particles=0");
  const sxl_table *before = optics_of(ring, PROTONS);
  OK(sxl_elements_place_space_charge(ring, "sc", KICKS, 3e-6, 1e-6, 2e-3));
  const sxl_table *after = optics_of(ring, PROTONS);
  EXPECT_NEAR(*reals_in(after, "length"), 83, 1e-12);
  EXPECT_NEAR(*reals_in(after, "qx"), *reals_in(before, "qx"), 1e-11);
  const double beta_gamma = PROTONS->p0c / PROTONS->mass0;
  for (int kick = 0; kick < KICKS; ++kick) {
    const char *name = text_of("sc.%d", kick);
    const int64_t row = row_of(after, "name", name);
#define AT(column) reals_in(after, column)[row]
    context("%s", name);
    const double ideal = (kick + 0.5) * 83 / KICKS;
    EXPECT_NEAR(AT("s"), ideal < 80 ? ideal : 80 + 3 * (ideal > 81.5), 1e-12);
    EXPECT_NEAR(number_of(ring, name, "length"), 83.0 / KICKS, 1e-14);
    /* Inside an exact drift, the optics are carried on to first order in the slopes. */
    EXPECT_NEAR(number_of(ring, name, "mean_x"), AT("x"), 1e-8);
    EXPECT_NEAR(number_of(ring, name, "mean_y"), AT("y"), 1e-8);
    EXPECT_NEAR(number_of(ring, name, "sigma_x"),
                hypot(sqrt((3e-6 * AT("betx") + 1e-6 * AT("betx2")) / beta_gamma), 2e-3 * AT("dx")),
                1e-8);
    EXPECT_NEAR(number_of(ring, name, "sigma_y"),
                hypot(sqrt((3e-6 * AT("bety1") + 1e-6 * AT("bety")) / beta_gamma), 2e-3 * AT("dy")),
                1e-8);
  }
}

CPU_TEST(placing_kicks_refuses_what_it_cannot_do) {
  sxl_elements *ring = bare_ring();
  add(ring, "Marker sc.3");
  const int64_t places = places_in(ring);
#define PLACE(...) sxl_elements_place_space_charge(ring, __VA_ARGS__)
  EXPECT_ERROR(PLACE("sc", 0, 1e-6, 1e-6, 0), SXL_ERROR_ARGUMENT, "count");
  EXPECT_ERROR(PLACE("sc", 2, 1e-6, 0, 0), SXL_ERROR_ARGUMENT, "nemitt_y");
  EXPECT_ERROR(PLACE("sc", 2, 1e-6, 1e-6, NAN), SXL_ERROR_ARGUMENT, "sigma_delta");
  EXPECT_ERROR(PLACE("start", 2, 1e-6, 1e-6, 0), SXL_ERROR_ARGUMENT, "'start'", "Marker");
  EXPECT_ERROR(PLACE("none", 2, 1e-6, 1e-6, 0), SXL_ERROR_NOT_FOUND, "'none'");
  EXPECT_ERROR(PLACE("sc", 5, 1e-6, 1e-6, 0), SXL_ERROR_ARGUMENT, "'sc.3'", "in use");
  add(ring, "Multipole knl=0,30");
  EXPECT_ERROR(PLACE("sc", 2, 1e-6, 1e-6, 0), SXL_ERROR_NO_SOLUTION, "unstable");
  EXPECT_EQUAL(places_in(ring), places + 1);
}
