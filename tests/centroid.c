/* HaloCut and Centring. */
#include "support/support.h"

DEVICE_TEST(a_halo_is_cut_about_the_centroid_and_the_rest_is_centred) {
  /* The mean of x is 5 mm, and its standard deviation is sqrt(6.3) mm. */
  const point far = {.x = 10e-3, .px = 1e-4};
  sxl_particles *beam =
      BEAM(PROTONS, far, {.x = 3.5e-3}, {.x = 3.5e-3}, {.x = 4e-3, .px = 4e-4}, {.x = 4e-3});
  track(line_of("HaloCut x_limit=1.9; Centring centres_px=0"), beam, 1);
  EXPECT_FATE(beam, 0, SXL_STATE_APERTURE, 0, 0);
  EXPECT_NEAR(point_of(beam, 0).x, far.x, 0);
  EXPECT_NEAR(point_of(beam, 1).x, -0.25e-3, 1e-18);
  EXPECT_NEAR(point_of(beam, 3).x, 0.25e-3, 1e-18);
  EXPECT_NEAR(point_of(beam, 3).px, 4e-4, 0);
}
