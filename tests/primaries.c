/* Sources: that they are reproducible, and what they refuse. Their statistics are tested in Python.
 */
#include "support/support.h"

static sxl_particles *generate(const struct backend *which, sxl_source *source, int64_t begin,
                               int64_t end) {
  sxl_particles *beam = NULL;
  OK(sxl_source_generate(source, which->controller, begin, end, &beam));
  return KEEP(beam);
}

static sxl_source *matched(sxl_source *source, int synchrotron_motion) {
  sxl_elements *ring = line_of("LineSegmentMap length=100 qx=0.31 qy=0.22 betx=8 bety=3 dx=1 "
                               "momentum_compaction_factor=0.01 voltage_rf=1e4 frequency_rf=2e7");
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  sxl_optics *optics = NULL;
  OK(sxl_optics_create(ring, &optics));
  OK(sxl_optics_set_option(optics, "synchrotron_motion", synchrotron_motion));
  OK(sxl_source_match(source, optics, 0));
  sxl_optics_release(optics);
  return source;
}

DEVICE_TEST(a_primary_depends_only_on_its_source_and_id) {
  static const char *const shapes[] = {
      "gaussian sigma_delta=1e-3 length=2 betx=5 alfx=-1 dx=2",
      "waterbag delta=0.01",
      "kv",
      "halo x_min=3 x_max=4",
      "pencil y_min=-6 y_max=-5.5",
      "polar r_min=1 r_max=5 r_count=7 angle_max=1.5 angle_count=4",
      "cartesian x_min=-2 x_max=2 x_count=5 y_max=3 y_count=3",
      "gaussian sigma_zeta=1.5"};
  for (int i = 0; i < COUNT_OF(shapes); ++i) {
    context("%s", shapes[i]);
    sxl_source *source = source_of(PROTONS, "%s seed=5 nemitt_x=2e-6 nemitt_y=1e-6", shapes[i]);
    if (i == COUNT_OF(shapes) - 1) {
      matched(source, 1);
    }
    sxl_particles *all = generate(reference_backend(), source, 0, 300);
    EXPECT_SAME_BEAM(generate(backend, source, 0, 300), all);
    EXPECT_PART_OF(generate(backend, source, 131, 168), all);
  }
}

HOST_TEST(the_seed_and_the_whole_id_count) {
  sxl_source *source = source_of(PROTONS, "gaussian nemitt_x=1e-6");
  const struct backend *cpu = reference_backend();
  const int64_t far = INT64_C(1) << 61;
  const double x = real_of(generate(cpu, source, 0, 1), "x", 0);
  sxl_particles *distant = generate(cpu, source, far, far + 1);
  EXPECT_EQUAL(integer_of(distant, "particle_id", 0), far);
  EXPECT_EQUAL(integer_of(distant, "parent_id", 0), -1);
  ck_assert(real_of(distant, "x", 0) != x);
  OK(sxl_source_set_option(source, "seed", 0x1p40));
  ck_assert(real_of(generate(cpu, source, 0, 1), "x", 0) != x);
  EXPECT_EQUAL(particles_in(generate(cpu, source, 4, 4)), 0);
}

/* With the seed 0, this is the first id that is drawn so far out. */
DEVICE_TEST(a_primary_with_less_than_the_energy_at_rest_is_lost_at_once) {
  enum { UNLUCKY = 1394720 };
  sxl_particles *beam =
      generate(backend, source_of(PROTONS, "kv sigma_delta=0.118"), UNLUCKY - 1, UNLUCKY + 1);
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 0, 0);
  EXPECT_FATE(beam, 1, SXL_STATE_UNPHYSICAL, 0, 0);
}

static int32_t try_to_generate(sxl_source *source, int64_t begin, int64_t end) {
  sxl_particles *beam = NULL;
  return sxl_source_generate(source, reference_backend()->controller, begin, end, &beam);
}

HOST_TEST(a_source_names_what_is_wrong) {
  sxl_source *source = NULL;
  EXPECT_ERROR(sxl_source_create("flat", 1e9, 1e9, 1, &source), SXL_ERROR_NOT_FOUND, "flat",
               "waterbag");
  source = source_of(PROTONS, "kv");
  EXPECT_ERROR(sxl_source_set_option(source, "nemitt_x", -1), SXL_ERROR_ARGUMENT, "nemitt_x");
  EXPECT_ERROR(sxl_source_set_option(source, "r_max", 1), SXL_ERROR_ARGUMENT, "kv", "r_max");
  EXPECT_ERROR(try_to_generate(source, 3, 2), SXL_ERROR_ARGUMENT, "[3, 2)");
  EXPECT_ERROR(try_to_generate(source, 0, 3000000000), SXL_ERROR_ARGUMENT, "number of particles");
  EXPECT_ERROR(try_to_generate(source_of(PROTONS, "halo y_min=2 y_max=1"), 0, 1),
               SXL_ERROR_ARGUMENT, "y_min is 2");
  EXPECT_ERROR(try_to_generate(source_of(PROTONS, "pencil x_min=-1 x_max=1"), 0, 1),
               SXL_ERROR_ARGUMENT, "one sign");
  EXPECT_ERROR(try_to_generate(source_of(PROTONS, "kv sigma_delta=0.9"), 0, 1), SXL_ERROR_ARGUMENT,
               "sigma_delta is 0.9", "at rest");
  EXPECT_ERROR(try_to_generate(matched(source_of(PROTONS, "kv betx=3"), 0), 0, 1),
               SXL_ERROR_ARGUMENT, "betx");
  EXPECT_ERROR(try_to_generate(matched(source_of(PROTONS, "kv sigma_zeta=9"), 1), 0, 1),
               SXL_ERROR_ARGUMENT, "sigma_zeta is 9", "at most");
}
