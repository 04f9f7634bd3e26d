/* What the compiler and the kernels do only for speed: joined slices, series and
 * superinstructions. */
#include "support/support.h"

/* Each of these lowers to a slice, and equal ones in a row to one op. */
static const char *const slices[] = {"knl=1e-4 hxl=1.1e-4 length=0.2", "knl=0,1e-4", "knl=0,0,0.03",
                                     "knl=0,0,0,5", "knl=0,0,0,0,2e3"};

CPU_TEST(a_row_of_slices_acts_as_its_slices_do_one_by_one) {
  enum { MORE_THAN_A_RUN = 1100, STRENGTH_CHANGES = 7 };
  for (int kind = 0; kind < COUNT_OF(slices); ++kind) {
    context("%s", slices[kind]);
    sxl_elements *row = line_of("Marker");
    sxl_elements *one = line_of("Drift d model=expanded; Multipole m %s", slices[kind]);
    sxl_particles *expected = beam_of(PROTONS, 1, &generic_point);
    sxl_job *job = job_for(one, expected);
    for (int i = 0; i < MORE_THAN_A_RUN; ++i) {
      const double length = i % 5 == 0 ? 0.0 : 1e-3 * (2.0 + noise(i));
      const char *other = i == STRENGTH_CHANGES ? "knl=2e-4 hxl=2e-4" : "";
      add(row, "Drift length=%a model=expanded; Multipole %s %s", length, slices[kind], other);
      change(one, "d length=%a; m hxl=0 %s %s", length, slices[kind], other);
      OK(sxl_job_track(job, 1));
    }
    EXPECT_POINT(map(row, PROTONS, generic_point), point_of(expected, 0), 1e-14);
  }
}

/* A straight line, from the entrance of an arc to the plane of its exit. */
static point past_an_arc(point p, long double length, long double angle) {
  const long double radius = length / angle;
  const long double pz = sqrtl(1.0L - (long double)p.px * p.px - (long double)p.py * p.py);
  const long double px = p.px * cosl(angle) + pz * sinl(angle);
  const long double path = (radius + p.x) * sinl(angle) / (pz * cosl(angle) - p.px * sinl(angle));
  const long double sagitta = 2 * radius * powl(sinl(angle / 2), 2);
  return (point){.x = (double)(p.x * cosl(angle) - sagitta + px * path),
                 .px = (double)px,
                 .y = (double)(p.y + p.py * path),
                 .py = p.py,
                 .zeta = (double)(p.zeta + length - path)};
}

enum { SLOPES = 200 };

/* The series end at a slope of 0.025, and neighbours here lie on either side of that. */
static sxl_particles *fan_of_slopes(void) {
  point *points = scratch(SLOPES, sizeof *points);
  for (int i = 0; i < SLOPES; ++i) {
    const double slope = (i % 3 == 0 ? 0.2 : 0.03) * i / SLOPES;
    points[i] = (point){.x = 1e-3, .px = slope * noise(i), .py = i % 2 == 0 ? 0.0 : slope / 4};
  }
  return beam_of(PROTONS, SLOPES, points);
}

CPU_TEST(a_turning_frame_is_exact_at_every_slope) {
  static const double angles[] = {1e-4, -4e-3, 0.02, 0.3};
  for (int a = 0; a < COUNT_OF(angles); ++a) {
    sxl_elements *line = line_of("Bend length=1 angle=%a k0=0 model=rot-kick-rot-low-order "
                                 "integrator=uniform num_multipole_kicks=1",
                                 angles[a]);
    sxl_particles *start = fan_of_slopes();
    sxl_particles *end = track(line, fan_of_slopes(), 1);
    for (int i = 0; i < SLOPES; ++i) {
      context("angle %g, particle %d", angles[a], i);
      EXPECT_POINT(point_of(end, i), past_an_arc(point_of(start, i), 1, angles[a]), 5e-16);
    }
  }
}

/* The particle enters along the axis, and only the field takes it out of the series' range. */
CPU_TEST(a_particle_that_a_bend_throws_wide_gets_exact_drifts) {
  static const struct species light = {"light", 1e9, 938e6, 1, 0.01, 1};
  const long double chi = 100;
  const long double length = 0.1;
  const long double angle = 2e-3;
  /* Each half of the bend is one step of Yoshida's fourth-order scheme. */
  const long double outer = 1 / (2 - cbrtl(2));
  const long double kicks[] = {outer, 1 - 2 * outer, outer};
  point expected = {0};
  for (int i = 0; i < 2 * COUNT_OF(kicks); ++i) {
    const long double share = kicks[i % COUNT_OF(kicks)] / 2;
    expected = past_an_arc(expected, share * length / 2, share * angle / 2);
    expected.px -= (double)(chi * share * angle);
    expected = past_an_arc(expected, share * length / 2, share * angle / 2);
    if (i == COUNT_OF(kicks) - 1) { /* The weak focusing, between the halves. */
      expected.px -= (double)(chi * angle * angle / length * expected.x);
    }
  }
  ck_assert_double_gt(fabs(expected.px), 0.19);
  sxl_elements *line = line_of("Bend length=0.1 angle=2e-3 model=rot-kick-rot integrator=uniform "
                               "num_multipole_kicks=1");
  EXPECT_POINT(map(line, &light, (point){0}), expected, 5e-16);
}

/* Every light op recurs here often enough to become part of a superinstruction. */
static sxl_elements *repetitive_line(void) {
  sxl_elements *line = line_of("Marker");
  for (int cell = 0; cell < 60; ++cell) {
    for (int i = 0; i < 2 * COUNT_OF(slices); ++i) {
      add(line, "Drift length=0.01 model=expanded; Multipole m%d.%d %s", cell, i, slices[i / 2]);
    }
    add(line, "Multipole knl=1e-6,0,0.1,2 ksl=0,1e-4 shift_x=1e-4 rot_s_rad=0.01;"
              "Multipole knl=1e-4,1e-4 ksl=0,1e-4 hxl=1e-4 length=0.5; DipoleEdge k=0.01 e1=0.01;"
              "Drift length=0.01 model=exact; LimitEllipse a=0.042 b=0.036;"
              "LimitRacetrack min_x=-0.034 max_x=0.038 min_y=-0.04 max_y=0.04 a=0.02 b=0.015;"
              "Bend length=0.02 angle=1e-4 k1=0.01 integrator=uniform num_multipole_kicks=1");
  }
  return line;
}

DEVICE_TEST(superinstructions_and_series_change_no_bit_and_outlive_edits) {
  sxl_elements *line = repetitive_line();
  sxl_particles *beam = fan_of_slopes();
  sxl_particles *expected = track_for_reference(line, fan_of_slopes(), 1);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, beam, &job));
  OK(sxl_job_track(KEEP(job), 1));
  EXPECT_SAME_BEAM(beam, expected);

  change(line, "m3.2 knl=0,2e-4; m7.5 knl=0; m20.0 knl=0,0,0.1 hxl=0; m59.9 ksl=1e-6");
  OK(sxl_job_track(job, 1));
  EXPECT_SAME_BEAM(beam, track_for_reference(line, expected, 1));
  int alive = 0;
  for (int i = 0; i < SLOPES; ++i) {
    alive += integer_of(beam, "state", i) > 0;
  }
  ck_assert(alive > 5 && alive < SLOPES - 5);
}

/* The cells come in no order, so that usual and unusual rows follow each other. A kick map, which
 * no row holds, competes with the apertures for the first loss. */
static sxl_elements *irregular_line(const char *beam_field) {
  const char *const parts[] = {
      "Drift length=0.02 model=expanded; LimitRect min_x=-0.03 max_x=0.03",
      "Drift length=0.01 model=expanded; Multipole knl=0,1e-3; LimitEllipse a=0.032 b=0.02",
      "Quadrupole length=0.01 k1=0.1 model=mat-kick-mat", beam_field};
  sxl_elements *line = line_of("Multipole m; Drive targets=m attribute=knl[1] values=0.1,-0.2");
  OK(sxl_elements_define(line, "KickMapTable", "kicks"));
  change(line, "kicks x=-0.028,0.028 y=-0.1,0.1 xkick=0,1,0,1 ykick=1,0,1,0");
  for (int i = 0; i < 400; ++i) {
    add(line, "%s", parts[(int)(1e6 * fabs(noise(i))) % COUNT_OF(parts)]);
    if (i % 50 == 25) {
      add(line, "KickMap table=kicks length=0.01 rigidity=500; Replica parent_name=m");
    }
  }
  return line;
}

GPU_TEST(superinstructions_in_any_order_change_no_bit_and_no_loss) {
  static const char *const beam_fields[] = {
      "SpaceChargeBiGaussian length=1 number_of_particles=1e9 sigma_x=0.01 sigma_y=0.004 sigma_z=1",
      "BeamBeamBiGaussian2D other_beam_q0=1 other_beam_num_particles=1e9 other_beam_Sigma_11=1e-4 "
      "other_beam_Sigma_33=3e-4"};
  for (int i = 0; i < COUNT_OF(beam_fields); ++i) {
    context("%s", beam_fields[i]);
    set_backend_option("particles_per_thread", 1 + i); /* Only with one do the rows jump. */
    sxl_elements *line = irregular_line(beam_fields[i]);
    sxl_particles *beam = fan_of_slopes();
    sxl_job *job = NULL;
    OK(sxl_job_create(backend->controller, line, beam, &job));
    OK(sxl_job_track(KEEP(job), 2));
    EXPECT_SAME_BEAM(beam, track_for_reference(line, fan_of_slopes(), 2));
    int alive = 0;
    int at_apertures = 0;
    for (int p = 0; p < SLOPES; ++p) {
      alive += integer_of(beam, "state", p) > 0;
      at_apertures += integer_of(beam, "state", p) == 0;
    }
    ck_assert(alive > 5 && at_apertures > 5 && alive + at_apertures < SLOPES);
  }
}
