/* Frequency map analysis. */
#include "support/support.h"

#define GRID "fma x_max=0.01 y_max=0.005 "

static sxl_elements *ring_of(const char *description) {
  sxl_elements *line = line_of("%s", description);
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return line;
}

static sxl_elements *henon_ring(void) {
  return ring_of("Multipole knl=1e-4,0,150; LineSegmentMap length=10 qx=0.2813 qy=0.1921");
}

static double distance_in_tune(double a, double b) {
  return fabs(remainder(a - b, 1.0));
}

HOST_TEST(tunes_follow_the_detuning_with_amplitude) {
  static const double tunes[][2] = {{0.3137, 0.2291}, {0.7713, 0.4991}, {0.9417, 0.0613}};
  for (int i = 0; i < COUNT_OF(tunes); ++i) {
    sxl_elements *ring =
        ring_of(text_of("LineSegmentMap length=100 qx=%a qy=%a betx=8 bety=3 alfx=1.5 x_ref=1e-4 "
                        "det_xx=900 det_xy=-500 det_yx=-500 det_yy=1400",
                        tunes[i][0], tunes[i][1]));
    const sxl_table *map =
        result_on(reference_backend(), study_of(ring, GRID "x_steps=3 y_steps=2 turns=1401"));
    for (int item = 0; item < 6; ++item) {
      context("ring %d, item %d", i, item);
      const double jx = pow(reals_in(map, "x")[item % 3], 2) * (1 + 1.5 * 1.5) / 8 / 2;
      const double jy = pow(reals_in(map, "y")[item / 3], 2) / 3 / 2;
      const double qx = tunes[i][0] + 900 * jx - 500 * jy;
      const double qy = tunes[i][1] - 500 * jx + 1400 * jy;
      EXPECT_NEAR(distance_in_tune(reals_in(map, "qx")[item], qx), 0, 1e-12);
      EXPECT_NEAR(distance_in_tune(reals_in(map, "qy_late")[item], qy), 0, 1e-12);
      /* The footprint stays in one piece where it crosses a half integer. */
      EXPECT_NEAR(reals_in(map, "qy")[item] - reals_in(map, "linear_qy")[0], qy - tunes[i][1],
                  1e-9);
      ck_assert(reals_in(map, "diffusion")[item] < -12);
    }
  }
}

HOST_TEST(diffusion_is_the_change_of_tune_between_the_halves) {
  sxl_elements *ring = ring_of("LineSegmentMap map length=100 qx=0.31 qy=0.22;"
                               "Drive targets=map attribute=qx values=0,1e-5 turns=0,1000");
  const sxl_table *map =
      result_on(reference_backend(), study_of(ring, GRID "x_steps=1 y_steps=1 turns=1000"));
  /* Each half shows the tune of its middle. */
  EXPECT_NEAR(reals_in(map, "qx_late")[0] - reals_in(map, "qx")[0], 5e-6, 5e-8);
  EXPECT_NEAR(reals_in(map, "diffusion")[0], log10(5e-6), 0.005);
}

HOST_TEST(a_frequency_map_leaves_out_damping) {
  sxl_elements *ring = ring_of("LineSegmentMap length=100 qx=0.31 qy=0.22 det_xx=10 "
                               "uncorrelated_rad_damping=1 damping_factors=0.9999,0,0,0,0,0,"
                               "0,0.9999,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1");
  const sxl_table *map =
      result_on(reference_backend(), study_of(ring, GRID "x_steps=1 y_steps=1 turns=1000"));
  EXPECT_NEAR(reals_in(map, "qx_late")[0], 0.31 + 10 * 0.005 * 0.005 / 2, 1e-10);
  ck_assert(reals_in(map, "diffusion")[0] < -12);
}

HOST_TEST(lost_and_motionless_particles_have_no_tune) {
  sxl_elements *ring = ring_of("LimitRect max_x=0.006; LineSegmentMap length=9 qx=0.31 qy=0.22");
  const sxl_table *map = result_on(
      reference_backend(), study_of(ring, GRID "x_steps=2 y_min=-0.005 y_steps=1 turns=64"));
  EXPECT_EQUAL(integers_in(map, "survived")[0], 64);
  EXPECT_NEAR(reals_in(map, "qx")[0], 0.31, 1e-6);
  ck_assert(isnan(reals_in(map, "qy")[0]) && isnan(reals_in(map, "diffusion")[0]));
  EXPECT_EQUAL(integers_in(map, "survived")[1], 0);
  ck_assert(isnan(reals_in(map, "qx")[1]));
}

DEVICE_TEST(a_frequency_map_has_the_same_bits_on_any_device_and_in_any_pieces) {
  sxl_study *study = study_of(henon_ring(), GRID "x_steps=13 y_steps=5 turns=301");
  sxl_elements *other = henon_ring();
  add(other, "Multipole knl=0,0.01,20");
  OK(sxl_study_add_variant(study, other, NULL));
  const sxl_table *whole = result_on(reference_backend(), study);
  ck_assert(isfinite(reals_in(whole, "diffusion")[0]) && isnan(reals_in(whole, "diffusion")[64]));
  EXPECT_SAME_TABLE(result_on(backend, study), whole);
  OK(sxl_study_set_option(study, "memory", 1e6));
  EXPECT_SAME_TABLE(result_on(backend, study), whole);
}

HOST_TEST(a_frequency_map_names_what_it_lacks) {
  sxl_elements *ring = henon_ring();
  EXPECT_ERROR(try_study(study_of(ring, "fma x_max=1 y_max=-1"), NULL), SXL_ERROR_ARGUMENT,
               "y_max");
  EXPECT_ERROR(try_study(study_of(ring, GRID "turns=31"), NULL), SXL_ERROR_ARGUMENT, "turns is 31");
  EXPECT_ERROR(try_study(study_of(ring, GRID "memory=1e5"), NULL), SXL_ERROR_ARGUMENT, "memory");
  EXPECT_EQUAL(places_in(ring), 2);
}
