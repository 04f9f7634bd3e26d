#include "support/support.h"

#include <complex.h>

/* Of the wave that a particle meets, less the element's own phase. */
static long double phase_at(const struct species *species, double frequency, double zeta) {
  return -2 * PI * frequency * zeta / (beta_of(species, 0) * LIGHT_SPEED);
}

static point with_ptau_added(const struct species *species, point p, long double kick) {
  p.delta = (double)delta_from_ptau(species, ptau_from_delta(species, p.delta) + kick);
  return p;
}

/* As in Xsuite, a positive voltage accelerates the reference species whatever its sign. */
static long double gain_of(const struct species *species, long double volts) {
  return fabs(species->q0) * chi_of(species) * volts / species->p0c;
}

DEVICE_TEST(a_cavity_follows_its_closed_form) {
  EACH_SPECIES (species) {
    context("%s", species->name);
    const long double phase = 0.4 + 20 * PI / 180 + phase_at(species, 2e7, generic_point.zeta);
    EXPECT_POINT(
        map(line_of("Cavity voltage=5e3 frequency=2e7 phase=0.4 lag=20"), species, generic_point),
        with_ptau_added(species, generic_point, gain_of(species, 5e3 * sinl(phase))), 5e-17);
  }
}

DEVICE_TEST(the_synchronous_particle_stays_exactly_where_it_is) {
  sxl_elements *line = line_of("Drift length=10; Cavity voltage=1e6 frequency=4e8 lag=180;"
                               "Cavity voltage=1e6 frequency=4e8 phase=%a",
                               (double)PI);
  EXPECT_POINT(point_of(track(line, beam_of(PROTONS, 1, NULL), 10), 0), (point){.x = 0}, 0);
}

DEVICE_TEST(a_cavity_sees_the_path_before_it) {
  sxl_elements *drift = line_of("Drift length=20; Multipole hxl=0.1");
  sxl_elements *cavity = line_of("Cavity voltage=1e5 frequency=4e8");
  sxl_elements *all =
      line_of("Drift length=20; Multipole hxl=0.1; Cavity voltage=1e5 frequency=4e8;"
              "Drift length=2");
  const point kicked = map(cavity, PROTONS, map(drift, PROTONS, generic_point));
  EXPECT_POINT(map(all, PROTONS, generic_point), map(line_of("Drift length=2"), PROTONS, kicked),
               1e-16);
}

DEVICE_TEST(a_phase_in_absolute_time_runs_on) {
  sxl_elements *line =
      line_of("Drift length=3; Cavity voltage=1e3 frequency=1.3e7 absolute_time=1; Drift length=7");
  EACH_SPECIES (species) {
    for (int turn = 0; turn < 100; turn += 33) {
      context("%s, turn %d", species->name, turn);
      sxl_particles *beam = beam_of(species, 1, NULL);
      set_integer(beam, "at_turn", 0, turn);
      const long double gain = gain_of(species, 1e3);
      const long double phase = phase_at(species, 1.3e7, -(3.0 + 10.0 * turn));
      EXPECT_NEAR(ptau_from_delta(species, real_of(track(line, beam, 1), "delta", 0)),
                  gain * sinl(phase), 1e-15 * fabsl(gain) * (1 + phase));
    }
  }
}

DEVICE_TEST(a_cavity_that_stops_a_particle_loses_it) {
  /* The kinetic energy is 433 MeV, and the total 1371 MeV. */
  static const double voltages[] = {5e8, 2e9, 1e10};
  for (int i = 0; i < COUNT_OF(voltages); ++i) {
    context("%g V", voltages[i]);
    sxl_elements *line = line_of("Marker; Cavity voltage=%a lag=-90; Drift length=1", voltages[i]);
    sxl_particles *beam = track(line, beam_of(PROTONS, 1, &generic_point), 2);
    EXPECT_FATE(beam, 0, SXL_STATE_UNPHYSICAL, 0, 1);
    EXPECT_POINT(point_of(beam, 0), generic_point, 0);
  }
}

static const double knl[] = {2e-4, 0.05, 8, 0};
static const double ksl[] = {-1e-4, 0, 5, 2e3};

static sxl_elements *rf_multipole(double sign) {
  return line_of("RFMultipole voltage=%a frequency=3e7 lag=40 knl=%a,%a,%a ksl=%a,0,%a,%a "
                 "pn=10,20,30 ps=-15,-30,-45,-60 phase_n=0.5,0.5,0.5 phase_s=1,1,1,1",
                 sign * 2e3, sign * knl[0], sign * knl[1], sign * knl[2], sign * ksl[0],
                 sign * ksl[2], sign * ksl[3]);
}

/* All three kicks derive from H = chi Re sum (knl cos + i ksl cos) z^(n + 1) / (n + 1)!. */
DEVICE_TEST(an_rf_multipole_follows_its_closed_form) {
  const long double complex z = generic_point.x + I * generic_point.y;
  EACH_SPECIES (species) {
    context("%s", species->name);
    const long double wave = phase_at(species, 3e7, generic_point.zeta);
    long double complex field = 0;
    long double complex potential_rate = 0;
    long double complex power = 1;
    for (int n = 0; n < COUNT_OF(knl); ++n) {
      const long double normal = wave + 0.5 + 10 * (n + 1) * PI / 180;
      const long double skew = wave + 1 - 15 * (n + 1) * PI / 180;
      field += (knl[n] * cosl(normal) + I * ksl[n] * cosl(skew)) * power;
      power *= z / (n + 1);
      potential_rate += (knl[n] * sinl(normal) + I * ksl[n] * sinl(skew)) * power;
    }
    const long double chi = chi_of(species);
    point expected = with_ptau_added(species, generic_point,
                                     gain_of(species, 2e3 * sinl(wave + 40 * PI / 180)) -
                                         chi * 2 * PI * 3e7 / LIGHT_SPEED * creall(potential_rate));
    expected.px = (double)(expected.px - chi * creall(field));
    expected.py = (double)(expected.py + chi * cimagl(field));
    EXPECT_POINT(map(rf_multipole(1), species, generic_point), expected, 5e-17);
  }
}

DEVICE_TEST(an_rf_multipole_at_zero_frequency_is_a_multipole) {
  EXPECT_POINT(map(line_of("RFMultipole knl=1e-3,0.2,30 ksl=0,0.1"), PROTONS, generic_point),
               map(line_of("Multipole knl=1e-3,0.2,30 ksl=0,0.1"), PROTONS, generic_point), 2e-18);
}

DEVICE_TEST(rf_elements_obey_the_laws) {
  sxl_elements *cavity = line_of("Cavity voltage=5e3 frequency=2e7 lag=20");
  EXPECT_SYMPLECTIC(cavity);
  EXPECT_REVERSED(cavity, line_of("Cavity voltage=5e3 frequency=2e7 lag=200"));
  EXPECT_SYMPLECTIC(rf_multipole(1));
  EXPECT_REVERSED(rf_multipole(1), rf_multipole(-1));
}

DEVICE_TEST(a_line_of_many_kinds_is_symplectic) {
  sxl_elements *line = line_of("Drift length=1");
  add_common_ops(line);
  EXPECT_SYMPLECTIC(line);
}
