#include "support/support.h"

#include <complex.h>

enum { MOST_TERMS = 41 };

struct magnet {
  double knl[MOST_TERMS], ksl[MOST_TERMS], hxl, length;
};

static sxl_elements *line_with(const struct magnet *m, const char *more) {
  return line_of("Multipole knl=%s ksl=%s hxl=%a length=%a %s", list_of(m->knl, MOST_TERMS),
                 list_of(m->ksl, MOST_TERMS), m->hxl, m->length, more);
}

/* The field's series term by term, and the terms that Hamilton's equations gain in a curved frame:
 * H = -hxl x (1 + delta) + chi h (k0l x^2 / 2 + k1l (x^3 / 3 - x y^2 / 2)). */
static point kick(const struct magnet *m, const struct species *species, point p) {
  const long double x = p.x;
  const long double y = p.y;
  long double complex field = 0;
  long double complex power = 1;
  for (int n = 0; n < MOST_TERMS; ++n) {
    field += (m->knl[n] + I * m->ksl[n]) * power;
    power *= (x + I * y) / (n + 1);
  }
  const long double chi = chi_of(species);
  const long double h = m->length != 0.0 ? (long double)m->hxl / m->length : 0;
  p.px = (double)(p.px - chi * creall(field) + m->hxl * (1.0L + p.delta) -
                  chi * h * (m->knl[0] * x + m->knl[1] * (x * x - y * y / 2)));
  p.py = (double)(p.py + chi * cimagl(field) + chi * h * m->knl[1] * x * y);
  p.zeta = (double)(p.zeta - m->hxl * x * beta_of(species, 0) / beta_of(species, p.delta));
  return p;
}

/* One for each op that a multipole can become. */
static const struct magnet magnets[] = {
    {.knl = {0.01}},
    {.ksl = {0.01}},
    {.knl = {0, 0.7}},
    {.ksl = {0, 0.7}},
    {.knl = {0, 0, 40}},
    {.knl = {0, 0, 0, 4e3}},
    {.knl = {0, 0, 0, 0, 1e6}},
    {.knl = {0, 0.7, 40}},
    {.knl = {1e-3, 0.2, -30, 4e3, 1e6}, .ksl = {-2e-3, 0.1, 20, 0, -2e6, 1e9}},
    {.hxl = 0.02},
    {.knl = {0.02}, .hxl = 0.02},
    {.knl = {0.021}, .hxl = 0.02, .length = 0.5},
    {.knl = {0, 0.3}, .hxl = -0.02, .length = 0.5},
    {.knl = {0.021, 0.3, 20}, .ksl = {1e-3, -0.1}, .hxl = 0.02, .length = 0.5}};

DEVICE_TEST(multipoles_follow_their_closed_form) {
  for (int i = 0; i < COUNT_OF(magnets); ++i) {
    sxl_elements *line = line_with(&magnets[i], "");
    EACH_SPECIES (species) {
      context("magnet %d, %s", i, species->name);
      EXPECT_POINT(map(line, species, generic_point), kick(&magnets[i], species, generic_point),
                   2e-17);
    }
  }
}

DEVICE_TEST(every_order_up_to_forty_counts) {
  /* Each order alone kicks by about 1e-4. */
  struct magnet magnet = {.hxl = 0};
  double strength = 1e-4;
  for (int n = 0; n < MOST_TERMS; ++n) {
    magnet.knl[n] = strength * noise(n);
    magnet.ksl[n] = strength * noise(100 + n);
    strength *= (n + 1) / hypot(generic_point.x, generic_point.y);
  }
  EXPECT_POINT(map(line_with(&magnet, ""), PROTONS, generic_point),
               kick(&magnet, PROTONS, generic_point), 1e-17);
}

DEVICE_TEST(the_highest_order_is_170) {
  double knl[172] = {[170] = 1e-3 * (double)tgammal(171)};
  sxl_elements *line = line_of("Multipole m knl=%s", list_of(knl, 171));
  EXPECT_NEAR(map(line, PROTONS, (point){.x = 0.99}).px, -1e-3 * powl(0.99, 170), 1e-18);
  EXPECT_ERROR(sxl_elements_set_array(line, "m", "knl", 172, knl), SXL_ERROR_ARGUMENT, "knl",
               "171");
}

DEVICE_TEST(relative_errors_scale_with_the_main_strength) {
  const struct magnet normal = {.knl = {0, 0.5, 0.5 * 8}, .ksl = {0.5 * 1e-3}};
  const struct magnet skew = {.knl = {0, 0, 0.5 * 8}, .ksl = {0, 0.5}};
  EXPECT_POINT(map(line_of("Multipole knl=0,0.5 knl_rel=0,0,8 ksl_rel=1e-3 main_order=1"), PROTONS,
                   generic_point),
               kick(&normal, PROTONS, generic_point), 1e-17);
  EXPECT_POINT(map(line_of("Multipole ksl=0,0.5 knl_rel=0,0,8 main_order=1 main_is_skew=1"),
                   PROTONS, generic_point),
               kick(&skew, PROTONS, generic_point), 1e-17);
}

DEVICE_TEST(a_neutral_particle_feels_no_field) {
  struct species neutron = *PROTONS;
  neutron.charge_ratio = 0.0;
  sxl_elements *line = line_of("Multipole knl=0.1,2,30 ksl=0.1; DipoleEdge k=0.1 e1=0.3;"
                               "Cavity voltage=1e6 lag=90; RFMultipole knl=0.1 frequency=1e8");
  EXPECT_POINT(map(line, &neutron, generic_point), generic_point, 0);
}

DEVICE_TEST(a_misaligned_multipole_acts_about_its_own_axes) {
  const struct magnet sextupole = {.knl = {0, 0, 40}};
  point relative = generic_point;
  relative.x -= 1e-3;
  relative.y += 2e-3;
  point expected = kick(&sextupole, PROTONS, relative);
  expected.x = generic_point.x;
  expected.y = generic_point.y;
  EXPECT_POINT(map(line_with(&sextupole, "shift_x=1e-3 shift_y=-2e-3"), PROTONS, generic_point),
               expected, 1e-17);

  /* A roll of -45 degrees makes a normal quadrupole a skew one. */
  const struct magnet normal = {.knl = {0, 0.7}};
  const struct magnet skew = {.ksl = {0, 0.7}};
  EXPECT_POINT(
      map(line_with(&normal, text_of("rot_s_rad=%a", (double)(-PI / 4))), PROTONS, generic_point),
      kick(&skew, PROTONS, generic_point), 1e-17);
}

DEVICE_TEST(a_fodo_cell_has_its_phase_advance) {
  /* sin(mu / 2) = L / (2 f), so this one advances by 60 degrees and six of them change nothing. */
  sxl_elements *cell =
      line_of("Multipole knl=0,0.25; Drift length=4 model=expanded; Multipole knl=0,-0.25;"
              "Drift length=4 model=expanded");
  point in = generic_point;
  in.delta = 0.0;
  sxl_particles *beam = beam_of(PROTONS, 1, &in);
  for (int sign = -1; sign <= 1; sign += 2) {
    const point out = point_of(track(cell, beam, 3), 0);
    for (int axis = 0; axis < 4; ++axis) {
      EXPECT_NEAR(out.axis[axis], sign * in.axis[axis], 1e-16);
    }
  }
}

DEVICE_TEST(multipoles_obey_the_laws) {
  for (int i = 0; i < COUNT_OF(magnets); ++i) {
    struct magnet inverse = magnets[i];
    for (int n = 0; n < MOST_TERMS; ++n) {
      inverse.knl[n] = -inverse.knl[n];
      inverse.ksl[n] = -inverse.ksl[n];
    }
    inverse.hxl = -inverse.hxl;
    inverse.length = -inverse.length;
    const char *misalignment = i % 2 ? "shift_x=1e-3 shift_y=2e-3 rot_s_rad=0.3" : "";
    sxl_elements *line = line_with(&magnets[i], misalignment);
    EXPECT_SYMPLECTIC(line);
    EXPECT_REVERSED(line, line_with(&inverse, misalignment));
    add(line, "Drift length=2");
    EXPECT_RIGIDITY_DECIDES(line);
  }
}
