#include "support/support.h"

static long double speed_ratio(const struct species *species, double delta) {
  return beta_of(species, 0) / beta_of(species, delta);
}

static point expanded_drift(const struct species *species, point p, long double length) {
  const long double u = p.px / (1.0L + p.delta);
  const long double v = p.py / (1.0L + p.delta);
  p.x = (double)(p.x + length * u);
  p.y = (double)(p.y + length * v);
  p.zeta =
      (double)(p.zeta + length * (1 - speed_ratio(species, p.delta) * (1 + (u * u + v * v) / 2)));
  return p;
}

static point exact_drift(const struct species *species, point p, long double length) {
  const long double momentum = 1.0L + p.delta;
  const long double pz = sqrtl(momentum * momentum - powl(p.px, 2) - powl(p.py, 2));
  p.x = (double)(p.x + length * p.px / pz);
  p.y = (double)(p.y + length * p.py / pz);
  p.zeta = (double)(p.zeta + length * (1 - speed_ratio(species, p.delta) * momentum / pz));
  return p;
}

DEVICE_TEST(a_marker_changes_no_bit) {
  EXPECT_POINT(map(line_of("Marker"), PROTONS, generic_point), generic_point, 0);
}

DEVICE_TEST(expanded_drifts_follow_their_closed_form) {
  EACH_SPECIES (species) {
    context("%s", species->name);
    const point expected = expanded_drift(species, generic_point, 2.5);
    EXPECT_POINT(map(line_of("Drift length=2.5 model=expanded"), species, generic_point), expected,
                 3e-17);
    EXPECT_POINT(
        map(line_of("Drift length=3 model=expanded; Marker; Drift length=-0.5 model=expanded"),
            species, generic_point),
        expected, 3e-17);
  }
}

DEVICE_TEST(exact_drifts_follow_their_closed_form_however_they_are_asked_for) {
  const point steep = {{0.01, 0.3, -0.02, -0.2, 0.1, -0.25}};
  sxl_elements *lines[] = {line_of("Drift length=1.5 model=exact"),
                           line_of("DriftExact length=1; DriftExact length=0.5"),
                           line_of("Drift length=1.5 model=expanded")};
  OK(sxl_elements_set_option(lines[2], "exact_drifts", 1));
  EACH_SPECIES (species) {
    for (int i = 0; i < COUNT_OF(lines); ++i) {
      context("%s, line %d", species->name, i);
      EXPECT_POINT(map(lines[i], species, steep), exact_drift(species, steep, 1.5), 5e-16);
    }
  }
}

DEVICE_TEST(drifts_of_different_models_are_not_merged) {
  const point steep = {.px = 0.1, .py = 0.05};
  const point expected =
      expanded_drift(PROTONS, exact_drift(PROTONS, expanded_drift(PROTONS, steep, 1), 2), 3);
  EXPECT_POINT(
      map(line_of(
              "Drift length=1 model=expanded; DriftExact length=2; Drift length=3 model=expanded"),
          PROTONS, steep),
      expected, 5e-16);
}

/* Written as 1 - beta0 / beta, this would have no correct digit. */
DEVICE_TEST(a_tiny_slip_keeps_its_digits) {
  const struct species *fast = &all_species[1];
  const long double gamma0_squared = 1 + powl((long double)fast->p0c / fast->mass0, 2);
  const long double expected = 1000 * 1e-12 / gamma0_squared;
  const point out = map(line_of("Drift length=1000"), fast, (point){.delta = 1e-12});
  EXPECT_NEAR(out.zeta, expected, 1e-11 * expected);
}

DEVICE_TEST(drifts_are_symplectic_and_reversible) {
  EXPECT_SYMPLECTIC(line_of("Drift length=3"));
  EXPECT_SYMPLECTIC(line_of("DriftExact length=3"));
  EXPECT_REVERSED(line_of("Drift length=3"), line_of("Drift length=-3"));
  EXPECT_REVERSED(line_of("DriftExact length=3"), line_of("DriftExact length=-3"));
}
