/* The elements beyond the thin ones. Their comparisons with Xsuite and with closed forms are among
 * the Python tests; here each back end must give the reference's bits. */
#include "support/support.h"

static sxl_particles *mixed_beam(int count) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int i = 0; i < count; ++i) {
    for (int axis = 0; axis < 6; ++axis) {
      set_real(beam, axis_names[axis], i,
               1e-4 * (i % 90) * noise(6 * (uint64_t)i + (uint64_t)axis));
    }
    /* The light ones need several halvings in the series, and bend through large angles. */
    set_real(beam, "mass_ratio", i, i % 7 == 0 ? 0.1 : 1.0);
  }
  return beam;
}

DEVICE_TEST(thick_elements_give_the_same_bits_everywhere) {
  sxl_elements *line = line_of("Marker start");
  add_thick_ops(line);
  sxl_particles *expected = track_for_reference(line, mixed_beam(301), 12);
  int alive = 0;
  int causes = 0;
  for (int i = 0; i < 301; ++i) {
    const int64_t state = integer_of(expected, "state", i);
    alive += state > 0;
    causes |= state <= 0 ? 1 << -state : 0;
  }
  ck_assert_int_gt(alive, 30);
  ck_assert(causes & (1 << -SXL_STATE_LONGITUDINAL_LIMIT));
  ck_assert(causes & (1 << -SXL_STATE_UNPHYSICAL));
  ck_assert(causes & (1 << -SXL_STATE_OUTSIDE_MAP));
  EXPECT_SAME_BEAM(track(line, mixed_beam(301), 12), expected);

  sxl_particles *in_pieces = mixed_beam(301);
  sxl_job *job = job_for(line, in_pieces);
  OK(sxl_job_track(job, 5));
  OK(sxl_job_track(job, 7));
  EXPECT_SAME_BEAM(in_pieces, expected);
}

HOST_TEST(a_changed_parent_reaches_its_slices_and_replicas) {
  sxl_elements *line = line_of("Quadrupole q length=1 k1=0.2; Replica again parent_name=q;"
                               "ThinSliceQuadrupole parent_name=again weight=0.5; Drift length=1");
  sxl_particles *beam = mixed_beam(5);
  sxl_job *job = job_on(reference_backend(), line, beam);
  OK(sxl_job_track(job, 0));
  change(line, "q k1=0.3");
  OK(sxl_job_track(job, 2));
  EXPECT_SAME_BEAM(beam, track_for_reference(copy_of_line(line), mixed_beam(5), 2));
}

HOST_TEST(setting_k0_ends_its_tie_to_the_curvature) {
  sxl_elements *line = line_of("Bend b length=2 angle=0.5");
  EXPECT_NEAR(number_of(line, "b", "k0"), 0.25, 0);
  change(line, "b k0=0.125 angle=1");
  EXPECT_NEAR(number_of(line, "b", "k0"), 0.125, 0);
  EXPECT_NEAR(number_of(copy_of_line(line), "b", "k0"), 0.125, 0);
  change(line, "b k0_from_h=1");
  EXPECT_NEAR(number_of(copy_of_line(line), "b", "k0"), 0.5, 0);
}
