/* SpaceChargeDirect. */
#include "support/support.h"

/* The field of a charge in uniform motion (Heaviside), and the Lorentz force on its companion. */
HOST_TEST(two_particles_kick_each_other_as_moving_charges_do) {
  EACH_SPECIES (species) {
    context("%s", species->name);
    const long double beta = beta_of(species, 0);
    const long double gamma = species->p0c / (beta * species->mass0);
    const point apart = {.x = 2e-3, .y = -1e-3, .zeta = (double)(3e-3 / gamma)};
    sxl_particles *beam = BEAM(species, apart, {.x = 0});
    set_real(beam, "weight", 1, 1e4);
    track(line_of("SpaceChargeDirect length=0.5"), beam, 1);

    const long double across = 5e-6L / (gamma * gamma);
    const long double source = 1e4 * species->q0 * species->charge_ratio * COULOMB;
    const long double field_per_metre =
        source / (gamma * gamma * powl(across + (long double)apart.zeta * apart.zeta, 1.5));
    const long double kick =
        chi_of(species) * species->q0 * field_per_metre * 0.5 / (beta * species->p0c);
    const point out = point_of(beam, 0);
    EXPECT_NEAR(out.px / (kick * apart.x / (gamma * gamma)), 1, 1e-13);
    EXPECT_NEAR(out.py / (kick * apart.y / (gamma * gamma)), 1, 1e-13);
    EXPECT_NEAR(out.delta / (kick * apart.zeta), 1, 1e-13);
    EXPECT_NEAR(point_of(beam, 1).px / out.px, -1e-4, 1e-17);
  }
}

HOST_TEST(softening_weakens_the_kick_and_the_energy_can_be_left_alone) {
  const point start = {.x = 3e-3, .zeta = 1e-20};
  const point bare =
      point_of(track(line_of("SpaceChargeDirect length=1"), BEAM(PROTONS, start, {.x = 0}), 1), 0);
  sxl_elements *line = line_of("SpaceChargeDirect length=1 softening=4e-3 apply_z_kick=0");
  const point soft = point_of(track(line, BEAM(PROTONS, start, {.x = 0}), 1), 0);
  EXPECT_NEAR(soft.px / bare.px, 0.6 * 0.6 * 0.6, 1e-15);
  ck_assert(bare.delta > 0 && soft.delta == 0);
}

/* Pairs of particles share x, and every 16th is lost before the first kick. */
static sxl_particles *bunch_of(int count, int stride, bool with_losses) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t id = i * stride % count;
    const uint64_t key = (uint64_t)id;
    set_integer(beam, "particle_id", i, id);
    set_real(beam, "x", i, id % 16 == 0 ? 0.02 : 1e-3 * noise(key / 2));
    set_real(beam, "y", i, 1e-3 * noise(1000 + key));
    set_real(beam, "zeta", i, 1e-3 * noise(2000 + key));
    set_real(beam, "weight", i, id % 16 == 0 && !with_losses ? 0 : 1e6 * (2 + noise(3000 + key)));
  }
  return beam;
}

DEVICE_TEST(neither_the_device_nor_the_order_nor_lost_particles_change_a_bit) {
  enum { COUNT = 203 };
  sxl_elements *line =
      line_of("LimitEllipse a=0.01 b=0.01; SpaceChargeDirect length=0.1; Drift length=0.1");
  sxl_particles *expected = track_for_reference(line, bunch_of(COUNT, 1, true), 3);
  EXPECT_FATE(expected, 1, SXL_STATE_ALIVE, 3, 0);
  ck_assert(fabs(real_of(expected, "px", 1)) > 1e-7);
  EXPECT_PART_OF(track(line, bunch_of(COUNT, 37, true), 3), expected);
  sxl_particles *weightless = track(line, bunch_of(COUNT, 1, false), 3);
  for (int i = 0; i < COUNT; ++i) {
    EXPECT_POINT(point_of(weightless, i), point_of(expected, i), 0);
  }
}
