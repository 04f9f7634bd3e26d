#include "support/support.h"

const point generic_point = {{3e-3, -2e-3, -4e-3, 1.5e-3, 0.02, 0.01}};

long double chi_of(const struct species *species) {
  return (long double)species->charge_ratio / species->mass_ratio;
}

/* In units of p0c, and at the reference's mass. */
static long double energy_of(const struct species *species, long double delta) {
  return hypotl(1 + delta, (long double)species->mass0 / species->p0c);
}

long double beta_of(const struct species *species, long double delta) {
  return (1 + delta) / energy_of(species, delta);
}

long double ptau_from_delta(const struct species *species, long double delta) {
  return delta * (2 + delta) / (energy_of(species, delta) + energy_of(species, 0));
}

long double delta_from_ptau(const struct species *species, long double ptau) {
  return sqrtl(1 + ptau * (ptau + 2 * energy_of(species, 0))) - 1;
}

/* A central difference of sixth order. */
static const struct {
  int steps;
  double weight;
} stencil[] = {{-3, -1}, {-2, 9}, {-1, -45}, {1, 45}, {2, -9}, {3, 1}};
enum { TAPS = COUNT_OF(stencil), STENCIL_DIVISOR = 60 };

static void find_jacobian(sxl_elements *line, const struct species *species,
                          long double jacobian[6][6]) {
  const double step = 0x1p-13;
  const long double beta0 = beta_of(species, 0);
  point points[6 * TAPS];
  for (int i = 0; i < 6 * TAPS; ++i) {
    point *p = &points[i];
    *p = generic_point;
    p->axis[i / TAPS] += stencil[i % TAPS].steps * step;
    p->delta = (double)delta_from_ptau(species, beta0 * p->delta);
  }
  sxl_particles *beam = track(line, beam_of(species, COUNT_OF(points), points), 1);
  memset(jacobian, 0, 6 * sizeof *jacobian);
  for (int i = 0; i < 6 * TAPS; ++i) {
    EXPECT_FATE(beam, i, SXL_STATE_ALIVE, 1, 0);
    const point out = point_of(beam, i);
    for (int row = 0; row < 6; ++row) {
      const long double value =
          row < 5 ? out.axis[row] : ptau_from_delta(species, out.delta) / beta0;
      jacobian[row][i / TAPS] += value * stencil[i % TAPS].weight / (STENCIL_DIVISOR * step);
    }
  }
}

void expect_symplectic(struct site site, sxl_elements *line) {
  EACH_SPECIES (species) {
    long double j[6][6];
    context("%s", species->name);
    find_jacobian(line, species, j);
    for (int a = 0; a < 6; ++a) {
      for (int b = a + 1; b < 6; ++b) {
        long double bracket = 0;
        for (int q = 0; q < 6; q += 2) {
          bracket += j[q][a] * j[q + 1][b] - j[q + 1][a] * j[q][b];
        }
        expect_near(site, text_of("the bracket of %s and %s", axis_names[a], axis_names[b]),
                    bracket, a % 2 == 0 && b == a + 1, 1e-9);
      }
    }
  }
}

void expect_reversed(struct site site, sxl_elements *line, sxl_elements *inverse) {
  EACH_SPECIES (species) {
    context("%s", species->name);
    const point there = map(line, species, generic_point);
    double distance = 0.0;
    for (int axis = 0; axis < 6; ++axis) {
      distance += fabs(there.axis[axis] - generic_point.axis[axis]);
    }
    if (distance < 1e-12) {
      fail_at(site.file, site.line, "the line does nothing that could be reversed");
    }
    expect_point(site, map(inverse, species, there), generic_point, 1e-16);
  }
}

void expect_rigidity_decides(struct site site, sxl_elements *line) {
  EACH_SPECIES (species) {
    context("%s", species->name);
    struct species same = *species;
    same.mass_ratio = same.charge_ratio = 1.0;
    struct species other = same;
    other.charge_ratio = 0.999;
    const point start = {.x = generic_point.x, .y = generic_point.y};
    point stiffer = start;
    stiffer.delta = 1.0 / 0.999 - 1.0;
    const point a = map(line, &other, start);
    const point b = map(line, &same, stiffer);
    expect_near(site, "x", a.x, b.x, 1e-15);
    expect_near(site, "y", a.y, b.y, 1e-15);
    expect_near(site, "the slope in x", a.px, b.px / (1.0 + b.delta), 1e-15);
    expect_near(site, "the slope in y", a.py, b.py / (1.0 + b.delta), 1e-15);
  }
}
