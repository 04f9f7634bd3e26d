/* Synchrotron radiation and noise. The comparisons with other codes are among the Python tests. */
#include "support/support.h"

#define ELECTRON_MASS 510998.95069L
#define FINE_STRUCTURE 7.2973525643e-3L
#define HBAR_C 197.3269804593025e-9L

static const struct species electrons = {"electrons", 5e9, (double)ELECTRON_MASS, -1, 1, 1};

static sxl_elements *radiating(sxl_elements *line, const char *model) {
  OK(sxl_elements_configure_radiation(line, model));
  return line;
}

/* Eight cells in which a particle loses 0.4% of its energy a turn. */
static sxl_elements *small_ring(const char *model, double voltage) {
  sxl_elements *ring = line_of("Cavity rf voltage=%a harmonic=40 lag=180", voltage);
  for (int half_cell = 0; half_cell < 16; ++half_cell) {
    add(ring, "Multipole knl=0,%a; Drift length=0.3", half_cell % 2 ? -0.55 : 0.8);
    add(ring,
        "Bend length=1.2 angle=%a model=bend-kick-bend integrator=uniform "
        "num_multipole_kicks=6; Drift length=0.3",
        (double)(PI / 8));
  }
  OK(sxl_elements_set_reference(ring, electrons.p0c, electrons.mass0, electrons.q0));
  return radiating(ring, model);
}

static sxl_table *optics_of(sxl_elements *ring, bool in_6d) {
  return optics_with(ring, "synchrotron_motion", in_6d);
}

/* Lienard's power, as the fraction of the momentum that a path of this curvature takes. */
static long double lienard(const struct species *s, long double curvature, long double path) {
  const long double mass = s->mass0 * s->mass_ratio;
  const long double charge = s->q0 * s->charge_ratio;
  const long double beta = beta_of(s, 0);
  const long double gamma = s->p0c / s->mass0 / beta;
  const long double energy = 2.0L / 3 * FINE_STRUCTURE * HBAR_C * charge * charge * powl(beta, 3) *
                             powl(gamma, 4) * curvature * curvature * path;
  return energy / (beta * beta * gamma * mass);
}

HOST_TEST(every_species_loses_what_lienard_says) {
  sxl_elements *line = radiating(line_of("Multipole knl=0.03 ksl=0.04 length=0.5"), "mean");
  EACH_SPECIES (s) {
    context("%s", s->name);
    /* The slopes midway are half the kick, and across the field. */
    const long double expected = lienard(s, 0.1L * chi_of(s), 0.5L);
    const point out = point_of(track_for_reference(line, beam_of(s, 1, NULL), 1), 0);
    EXPECT_NEAR(-out.delta / expected, 1, 1e-9);
  }
}

HOST_TEST(a_solenoid_radiates_by_the_transverse_velocity) {
  sxl_elements *line =
      radiating(line_of("UniformSolenoid ks=2 length=0.01 x0=0.1 num_multipole_kicks=100"), "mean");
  const point in = {.x = 0.1, .px = 0.03, .py = 0.04};
  const point out = point_of(track_for_reference(line, beam_of(&electrons, 1, &in), 1), 0);
  const long double expected = lienard(&electrons, 2 * 0.05L, 0.01L / sqrtl(1 - 0.05L * 0.05L));
  EXPECT_NEAR(-out.delta / expected, 1, 1e-7 + expected);
  const double slope = hypot(out.px + out.y, out.py - (out.x - 0.1)) / (1 + out.delta);
  EXPECT_NEAR(slope, 0.05, 1e-15);
}

struct slopes {
  long double x, u, y, v, zeta, delta;
};

static void advance(const struct species *s, struct slopes *p, long double length,
                    long double path) {
  p->x += length * p->u;
  p->y += length * p->v;
  path += length * (1 + (p->u * p->u + p->v * p->v) / 2);
  p->zeta += length - path * beta_of(s, 0) / beta_of(s, p->delta);
}

/* One of AT's kicks, in a bend of curvature h and gradient k. */
static void radiate_and_kick(const struct species *s, struct slopes *p, long double length,
                             long double h, long double k) {
  const long double before = 1 + p->delta;
  const long double bx = chi_of(s) * k * p->y;
  const long double by = chi_of(s) * (h + k * p->x);
  const long double stretch = 1 + h * p->x;
  const long double slopes = p->u * p->u + p->v * p->v;
  const long double along = (bx * p->u + by * p->v) / sqrtl(stretch * stretch + slopes);
  struct species own = *s;
  own.p0c *= (double)before;
  p->delta -= before * lienard(&own, sqrtl(bx * bx + by * by - along * along) / before,
                               length * (stretch + slopes / 2));
  p->u += length * (h * before - by - chi_of(s) * h * h * p->x) / (1 + p->delta);
  p->v += length * bx / (1 + p->delta);
  advance(s, p, 0, h * length * p->x);
}

/* The long drift shows whether the time before a loss is taken at the speed that held there. */
HOST_TEST(a_radiating_at_bend_is_its_drifts_losses_and_kicks) {
  static const struct species beams[] = {{"electrons", 1e9, (double)ELECTRON_MASS, -1, 1, 1},
                                         {"heavier electrons", 4e9, (double)ELECTRON_MASS, 1, 2, 1},
                                         {"slow protons", 3e8, 938272088.16, 1, 1, 1}};
  sxl_elements *line = radiating(
      line_of(
          "Drift length=100 model=expanded; ATElement PassMethod=BndMPoleSymplectic4Pass length=1 "
          "BendingAngle=0.5 PolynomB=0,0.8 MaxOrder=1 NumIntSteps=2"),
      "mean");
  const long double outer = 1 / (2 - cbrtl(2));
  const long double kicks[] = {outer / 2, (1 - 2 * outer) / 2, outer / 2};
  const point in = {.x = 1e-3, .px = 2e-5, .y = 2e-3, .py = 3e-5, .delta = 1e-3};
  for (const struct species *s = beams; s < beams + COUNT_OF(beams); ++s) {
    context("%s", s->name);
    struct slopes p = {in.x,    in.px / (1.0L + in.delta), in.y, in.py / (1.0L + in.delta), 0,
                       in.delta};
    advance(s, &p, 100, 0);
    for (int i = 0; i < 6; ++i) {
      advance(s, &p, kicks[i % 3] / 2, 0);
      radiate_and_kick(s, &p, kicks[i % 3], 0.5L, 0.8L);
      advance(s, &p, kicks[i % 3] / 2, 0);
    }
    const point out = point_of(track_for_reference(line, beam_of(s, 1, &in), 1), 0);
    const long double momentum = 1 + p.delta;
    const long double expected[] = {p.x, p.u * momentum, p.y, p.v * momentum, p.zeta, p.delta};
    for (int axis = 0; axis < 6; ++axis) {
      EXPECT_NEAR(out.axis[axis], expected[axis], 1e-14);
    }
  }
}

/* The cumulants of a sum of photons are their number times the moments of one. */
HOST_TEST(photons_have_the_number_and_the_spectrum_of_theory) {
  enum { COUNT = 200000 };
  const long double gamma = electrons.p0c / ELECTRON_MASS;
  const long double photons = 5 / (2 * sqrtl(3)) * FINE_STRUCTURE * gamma * 0.02L;
  const long double critical = 1.5L * HBAR_C / ELECTRON_MASS * gamma * gamma * 0.02L;
  sxl_elements *line = radiating(line_of("Multipole knl=0.02 hxl=0.02 length=1"), "quantum");
  sxl_particles *beam = track_for_reference(line, beam_of(&electrons, COUNT, NULL), 1);
  const long double mean = photons * 8 / (15 * sqrtl(3));
  long double sums[4] = {0};
  for (int i = 0; i < COUNT; ++i) {
    const long double loss = -real_of(beam, "delta", i) / critical;
    sums[0] += (loss == 0) / (long double)COUNT;
    for (int power = 1; power < 4; ++power) {
      sums[power] += powl(loss - mean, power) / COUNT;
    }
  }
  /* Each tolerance is four standard errors. */
  EXPECT_NEAR(sums[0], expl(-photons), 3e-3);
  EXPECT_NEAR(sums[1], 0, 8e-3);
  EXPECT_NEAR(sums[2], photons * 11 / 27, 0.025);
  EXPECT_NEAR(sums[3], photons * 224 / (135 * sqrtl(3)), 0.14);
}

static sxl_elements *noisy_ring(void) {
  sxl_elements *ring = small_ring("quantum", 6e7);
  OK(sxl_elements_taper(ring));
  const double noise[36] = {[0] = 1e-5, [6] = 1e-6, [7] = 1e-6, [21] = 1e-5, [35] = 1e-5};
  add(ring, "LineSegmentMap correlated_gauss_noise=1 gauss_noise_matrix=%s", list_of(noise, 36));
  add(ring, "UniformSolenoid ks=0.01 length=0.01 radiation_flag=1");
  add(ring, "VariableSolenoid ks_profile=0.01,0.03 length=0.01 radiation_flag=1;"
            "SplineBoris length=0.01 n_steps=2 by=0,100,0,100,0 radiation_flag=2");
  add(ring, "ATElement PassMethod=StrMPoleSymplectic4Pass length=0.01 PolynomB=0,1 NumIntSteps=1 "
            "radiation_flag=1; LimitRect max_x=6e-3; Drift length=0.01");
  return ring;
}

DEVICE_TEST(photons_and_noise_depend_on_the_particle_alone) {
  enum { COUNT = 150, TURNS = 12 };
  sxl_elements *ring = noisy_ring();
  sxl_particles *expected = track_for_reference(ring, beam_of(&electrons, COUNT, NULL), TURNS);
  int lost = 0;
  for (int i = 0; i < COUNT; ++i) {
    lost += integer_of(expected, "state", i) == SXL_STATE_APERTURE;
  }
  ck_assert_msg(lost > 5 && lost < COUNT - 5, "%d are lost", lost);

  sxl_particles *whole = beam_of(&electrons, COUNT, NULL);
  EXPECT_SAME_BEAM(track(ring, whole, TURNS), expected);
  sxl_particles *few = beam_of(&electrons, 11, NULL);
  for (int i = 0; i < 11; ++i) {
    set_integer(few, "particle_id", i, COUNT - 1 - 13 * i);
  }
  EXPECT_PART_OF(track(ring, track(ring, few, 5), TURNS - 5), expected);
}

HOST_TEST(a_replay_draws_the_photons_that_the_fused_step_drew) {
  enum { COUNT = 40 };
  sxl_elements *ring = small_ring("quantum", 6e7);
  sxl_particles *fused = track_for_reference(ring, beam_of(&electrons, COUNT, NULL), 1);
  add(ring, "LimitRect min_x=0.5; Drift length=1e-30");
  sxl_particles *replayed = track_for_reference(ring, beam_of(&electrons, COUNT, NULL), 1);
  for (int i = 0; i < COUNT; ++i) {
    EXPECT_FATE(replayed, i, SXL_STATE_APERTURE, 0, places_in(ring) - 2);
    EXPECT_POINT(point_of(replayed, i), point_of(fused, i), 1e-13);
  }
  ck_assert(fabs(real_of(fused, "delta", 0) - real_of(fused, "delta", 1)) > 1e-6);
}

HOST_TEST(a_particle_that_radiates_all_it_has_is_lost) {
  static const char *const models[] = {"mean", "quantum"};
  for (int i = 0; i < COUNT_OF(models); ++i) {
    sxl_elements *line = radiating(line_of("Multipole knl=0,0,0,1e9 length=1"), models[i]);
    sxl_particles *beam = track_for_reference(line, BEAM(&electrons, {.x = 0.5}, {.x = 0}), 1);
    EXPECT_FATE(beam, 0, SXL_STATE_UNPHYSICAL, 0, 0);
    EXPECT_FATE(beam, 1, SXL_STATE_ALIVE, 1, 0);
  }
}

HOST_TEST(switching_radiation_off_gives_the_old_bits_back) {
  sxl_elements *ring = small_ring("mean", 6e7);
  OK(sxl_elements_taper(ring));
  sxl_elements *plain = small_ring("none", 6e7);
  EXPECT_SAME_TABLE(optics_of(ring, false), optics_of(plain, false));
  EXPECT_SAME_BEAM(
      track_for_reference(radiating(ring, "none"), beam_of(&electrons, 1, &generic_point), 3),
      track_for_reference(plain, beam_of(&electrons, 1, &generic_point), 3));
}

static double largest_in(const sxl_table *twiss, const char *column) {
  double largest = 0;
  for (int64_t row = 0; row < extent_of(twiss, column, 0); ++row) {
    largest = fmax(largest, fabs(reals_in(twiss, column)[row]));
  }
  return largest;
}

HOST_TEST(tapering_takes_the_sawtooth_out_of_the_orbit) {
  sxl_elements *ring = small_ring("mean", 6e7);
  const double before = largest_in(optics_of(ring, true), "x");
  OK(sxl_elements_taper(ring));
  sxl_table *twiss = optics_of(ring, true);
  ck_assert(largest_in(twiss, "x") < 0.01 * before);
  const double loss = *reals_in(twiss, "energy_loss") / electrons.p0c;
  EXPECT_NEAR(loss / lienard(&electrons, PI / 8 / 1.2L, 16 * 1.2L), 1, 1e-4);
  EXPECT_NEAR(largest_in(twiss, "delta") / loss, 0.5, 5e-3);
  /* Robinson's theorem. */
  EXPECT_NEAR(*reals_in(twiss, "partition_number_x") + *reals_in(twiss, "partition_number_y") +
                  *reals_in(twiss, "partition_number_zeta"),
              4, 1e-3);
}

HOST_TEST(a_saved_ring_radiates_as_it_did) {
  sxl_elements *ring = noisy_ring();
  sxl_elements *loaded = NULL;
  OK(sxl_elements_save(ring, path_for("ring.json")));
  OK(sxl_elements_load(path_for("ring.json"), NULL, &loaded));
  EXPECT_SAME_BEAM(track_for_reference(KEEP(loaded), beam_of(&electrons, 4, NULL), 2),
                   track_for_reference(ring, beam_of(&electrons, 4, NULL), 2));
}

HOST_TEST(what_cannot_radiate_or_be_tapered_is_an_error) {
  EXPECT_ERROR(sxl_elements_configure_radiation(line_of("Marker"), "loud"), SXL_ERROR_ARGUMENT,
               "'loud'", "quantum");
  EXPECT_ERROR(sxl_elements_configure_radiation(line_of("SimpleThinBend b"), "mean"),
               SXL_ERROR_UNSUPPORTED, "'b'");
  EXPECT_ERROR(sxl_elements_taper(small_ring("none", 6e7)), SXL_ERROR_ARGUMENT, "does not radiate");
  EXPECT_ERROR(sxl_elements_taper(small_ring("mean", 0)), SXL_ERROR_NO_SOLUTION, "no cavity");
  EXPECT_ERROR(sxl_elements_taper(small_ring("mean", 1e6)), SXL_ERROR_NO_SOLUTION, "1e+06 V");
  sxl_elements *ring = small_ring("mean", 6e7);
  add(ring, "Multipole twice radiation_flag=1; Replica parent_name=twice");
  EXPECT_ERROR(sxl_elements_taper(ring), SXL_ERROR_ARGUMENT, "'twice'", "more than one place");
  EXPECT_NEAR(number_of(ring, "rf", "phase_taper"), 0, 0);
}

static const char *model_of(sxl_elements *line, const char *part) {
  const char *value = NULL;
  OK(sxl_elements_get_model(line, part, &value));
  return value;
}

HOST_TEST(a_taper_brings_radiation_and_separates_repeated_magnets) {
  sxl_elements *ring = small_ring("none", 6e7);
  add(ring, "Multipole twice; Marker twice:2; Replica parent_name=twice");
  OK(sxl_elements_set_model(ring, "taper", "on"));
  ck_assert_str_eq(model_of(ring, "radiation"), "mean");
  ck_assert_str_eq(model_of(ring, "taper"), "on");
  ck_assert(number_of(ring, "twice:3", "delta_taper") != 0.0);
  OK(sxl_elements_set_model(ring, "taper", "off"));
  EXPECT_NEAR(number_of(ring, "rf", "phase_taper"), 0, 0);
  ck_assert_str_eq(model_of(ring, "taper"), "off");
}

HOST_TEST(only_electrons_with_rf_radiate_by_nature) {
  sxl_elements *rings[] = {small_ring("none", 6e7), small_ring("none", 0), small_ring("none", 6e7)};
  OK(sxl_elements_set_reference(rings[2], 1e12, 938e6, 1));
  for (int i = 0; i < COUNT_OF(rings); ++i) {
    OK(sxl_elements_set_model(rings[i], "radiation", "natural"));
    ck_assert_str_eq(model_of(rings[i], "radiation"), i == 0 ? "mean" : "off");
    ck_assert_str_eq(model_of(rings[i], "taper"), i == 0 ? "on" : "off");
  }
}

HOST_TEST(rf_that_is_off_changes_no_energy) {
  static const char *const lines[] = {
      "Cavity voltage=1e6 frequency=1e8 lag=30", "ATCavity Voltage=1e6 Frequency=1e8 PhaseLag=1",
      "Cavity c frequency=1e8 lag=30; Drive targets=c attribute=voltage values=1e6,1e6",
      "LineSegmentMap qs=0.1 bets=2", "LineSegmentMap length=1 voltage_rf=1e6 frequency_rf=1e8"};
  for (int i = 0; i < COUNT_OF(lines); ++i) {
    context("%s", lines[i]);
    sxl_elements *line = line_of("%s", lines[i]);
    ck_assert_str_eq(model_of(line, "rf"), "on");
    ck_assert(map(line, PROTONS, (point){.zeta = 0.1}).delta != 0.0);
    OK(sxl_elements_set_model(line, "rf", "off"));
    EXPECT_NEAR(map(line, PROTONS, (point){.zeta = 0.1}).delta, 0, 0);
    EXPECT_ERROR(sxl_elements_set_model(line, "rf", "on"), SXL_ERROR_ARGUMENT, "lattice");
  }
  EXPECT_ERROR(sxl_elements_set_model(line_of("Marker"), "rf", "mean"), SXL_ERROR_ARGUMENT, "off");
  EXPECT_ERROR(sxl_elements_set_model(line_of("Marker"), "spin", "on"), SXL_ERROR_NOT_FOUND, "rf");
}
