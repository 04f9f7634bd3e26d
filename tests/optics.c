/* The optics, against closed forms and laws. */
#include "support/optics.h"

#include <fenv.h>

/* ---- Calls ---------------------------------------------------------------------------------- */

static const sxl_table *twiss_6d(sxl_elements *line) {
  return twiss_for(line, (struct request){.six_d = true});
}

#define EXPECT_NO_SOLUTION(line, is_six_d, ...) \
  EXPECT_ERROR(compute(line, (struct request){.six_d = (is_six_d)}, &(sxl_table *){NULL}), \
               SXL_ERROR_NO_SOLUTION, __VA_ARGS__)

static double last(const sxl_table *twiss, const char *name) {
  return reals_in(twiss, name)[extent_of(twiss, name, 0) - 1];
}

/* ---- Rings ---------------------------------------------------------------------------------- */

/* The strength of both lenses that gives both planes a tune. */
static double strength_for(long double tune) {
  return (double)(2 * sinl(PI * tune / CELLS) / HALF_CELL);
}

/* Of the plane in which the first lens has the strength `one`, and the second `-other`. */
static long double fodo_tune(long double one, long double other) {
  const long double cosine =
      1 + HALF_CELL * (other - one) - HALF_CELL * HALF_CELL * one * other / 2;
  return CELLS * acosl(cosine) / (2 * PI);
}

/* ---- Closed forms --------------------------------------------------------------------------- */

HOST_TEST(a_fodo_ring_follows_its_closed_forms) {
  const long double tune = 1.83L;
  const long double half_advance = PI * tune / CELLS;
  const long double sine = sinl(half_advance);
  const double angle = 0.01;
  const double strength = strength_for(tune);
  const sxl_table *straight = twiss_4d(fodo(strength, strength, 0));
  EXPECT_NEAR(first(straight, "qx"), tune, 1e-13);
  EXPECT_NEAR(first(straight, "qy"), tune, 1e-13);
  EXPECT_NEAR(first(straight, "betx"), 2 * HALF_CELL * (1 + sine) / sinl(2 * half_advance), 1e-12);
  EXPECT_NEAR(first(straight, "bety"), 2 * HALF_CELL * (1 - sine) / sinl(2 * half_advance), 1e-12);
  EXPECT_NEAR(first(straight, "alfx"), 0, 1e-13);
  EXPECT_NEAR(reals_in(straight, "alfx")[2], first(straight, "betx") * strength / 2, 1e-13);
  EXPECT_NEAR(reals_in(straight, "mux")[3], tune / (2 * CELLS), 1e-14);
  EXPECT_NEAR(first(straight, "dqx"), -CELLS * tanl(half_advance) / PI, 1e-8);
  EXPECT_NEAR(first(straight, "dqy"), -CELLS * tanl(half_advance) / PI, 1e-8);
  EXPECT_NEAR(first(straight, "momentum_compaction_factor"), 0, 1e-12);
  EXPECT_NEAR(first(straight, "length"), CIRCUMFERENCE, 0);

  const sxl_table *bent = twiss_4d(fodo(strength, strength, angle));
  const long double mean_dispersion = HALF_CELL * angle / (sine * sine);
  const long double compaction = mean_dispersion * angle / HALF_CELL;
  EXPECT_NEAR(first(bent, "dx"), mean_dispersion * (1 + sine / 2), 1e-11);
  EXPECT_NEAR(reals_in(bent, "dx")[3], mean_dispersion * (1 - sine / 2), 1e-11);
  EXPECT_NEAR(first(bent, "momentum_compaction_factor"), compaction, 1e-12);
  EXPECT_NEAR(first(bent, "slip_factor"), compaction - 1 + powl(beta_of(PROTONS, 0), 2), 1e-12);
}

HOST_TEST(off_momentum_the_lenses_are_weaker) {
  const double delta = 0.03;
  const sxl_table *twiss = twiss_for(fodo(0.3, 0.27, 0), (struct request){.delta = delta});
  const long double step = 1e-6L;
  const long double above = fodo_tune(0.3 / (1 + delta + step), 0.27 / (1 + delta + step));
  const long double below = fodo_tune(0.3 / (1 + delta - step), 0.27 / (1 + delta - step));
  EXPECT_NEAR(first(twiss, "qx"), (above + below) / 2, 1e-11);
  EXPECT_NEAR(first(twiss, "dqx"), (above - below) / (2 * step), 1e-8);
  EXPECT_NEAR(last(twiss, "delta"), delta, 0);
  EXPECT_NEAR(last(twiss, "ptau"), ptau_from_delta(PROTONS, delta), 1e-17);
}

HOST_TEST(one_kick_makes_the_known_orbit) {
  const double kick = 1e-3;
  sxl_elements *line = fodo(0.3, 0.27, 0);
  add(line, "Multipole knl=%a", -kick);
  const sxl_table *twiss = twiss_4d(line);
  const long double half_turn = PI * fodo_tune(0.3, 0.27);
  for (int64_t row = 0; row <= places_in(line); ++row) {
    const long double size = sqrtl(first(twiss, "betx") * reals_in(twiss, "betx")[row]);
    const long double phase = 2 * PI * reals_in(twiss, "mux")[row];
    EXPECT_NEAR(reals_in(twiss, "x")[row],
                kick * size * cosl(phase - half_turn) / (2 * sinl(half_turn)), 1e-12);
  }
}

HOST_TEST(a_skew_lens_splits_the_tunes) {
  const long double x = 2 * PI * fodo_tune(0.3, 0.295);
  const long double y = 2 * PI * fodo_tune(0.295, 0.3);
  const sxl_table *plain = twiss_4d(fodo(0.3, 0.295, 0));
  const long double betas = first(plain, "betx") * first(plain, "bety");
  static const double skews[] = {1e-5, 1e-3, 0.03};
  for (int i = 0; i < COUNT_OF(skews); ++i) {
    context("skew %g", skews[i]);
    sxl_elements *line = fodo(0.3, 0.295, 0);
    add(line, "Multipole ksl=0,%a", skews[i]);
    const sxl_table *twiss = twiss_4d(line);
    const long double gap = cosl(x) - cosl(y);
    const long double split =
        copysignl(sqrtl(gap * gap + skews[i] * skews[i] * betas * sinl(x) * sinl(y)), gap);
    EXPECT_NEAR(cosl(2 * PI * first(twiss, "qx")), (cosl(x) + cosl(y) + split) / 2, 1e-12);
    EXPECT_NEAR(cosl(2 * PI * first(twiss, "qy")), (cosl(x) + cosl(y) - split) / 2, 1e-12);
    EXPECT_NEAR(first(twiss, "qx"), x / (2 * PI), 0.02);
    /* This holds to first order in the coupling, and in the distance from the resonance. */
    const long double approach = skews[i] * sqrtl(betas) / (2 * PI);
    if (approach < 0.01) {
      EXPECT_NEAR(first(twiss, "c_minus"), approach, 0.01 * approach);
    }
  }
}

HOST_TEST(a_rolled_ring_shares_each_mode_between_the_planes) {
  /* With equal tunes M + M^-1 is diagonal in any frame, and so shows no coupling. */
  static const double defocusings[] = {0.27, 0.3};
  for (int i = 0; i < COUNT_OF(defocusings); ++i) {
    context("defocusing %g", defocusings[i]);
    const sxl_table *upright = twiss_4d(fodo(0.3, defocusings[i], 0));
    sxl_elements *line = line_of("SRotation angle=30");
    add_cells(line, 0.3, defocusings[i], 0);
    add(line, "SRotation angle=-30");
    const sxl_table *twiss = twiss_4d(line);
    const long double betx = first(upright, "betx");
    const long double bety = first(upright, "bety");
    EXPECT_NEAR(first(twiss, "qx"), first(upright, "qx"), 1e-12);
    EXPECT_NEAR(first(twiss, "qy"), first(upright, "qy"), 1e-12);
    EXPECT_NEAR(first(twiss, "betx") + first(twiss, "betx2"), 0.75L * betx + 0.25L * bety, 1e-11);
    EXPECT_NEAR(first(twiss, "bety") + first(twiss, "bety1"), 0.75L * bety + 0.25L * betx, 1e-11);
    if (defocusings[i] != 0.3) {
      EXPECT_NEAR(first(twiss, "bety1"), 0.25L * betx, 1e-11);
      EXPECT_NEAR(first(twiss, "betx_edw_teng"), betx, 1e-11);
    }
  }
}

HOST_TEST(the_synchrotron_tune_is_right_however_small) {
  const long double beta0 = beta_of(PROTONS, 0);
  const long double wavenumber = 2 * PI * 3e7 / (beta0 * LIGHT_SPEED);
  const long double slip = CIRCUMFERENCE * (1 - beta0 * beta0);
  static const double voltages[] = {3e7, 1e5, 1, 1e-6};
  for (int i = 0; i < COUNT_OF(voltages); ++i) {
    context("%g V", voltages[i]);
    sxl_elements *line = fodo(0.3, 0.27, 0);
    add(line, "Cavity voltage=%a frequency=3e7", voltages[i]);
    const long double focusing = wavenumber * voltages[i] / (beta0 * PROTONS->p0c);
    const long double tune = asinl(sqrtl(focusing * slip) / 2) / PI;
    EXPECT_NEAR(first(twiss_6d(line), "qs"), tune, 1e-10 * tune);
    EXPECT_NEAR(first(twiss_4d(line), "qs"), 0, 0);
  }
}

HOST_TEST(the_orbit_finds_the_nearest_synchronous_phase) {
  static const double lags[] = {-60, 5, 89.5};
  for (int i = 0; i < COUNT_OF(lags); ++i) {
    context("%g degrees", lags[i]);
    sxl_elements *line = fodo(0.3, 0.27, 0.05);
    add(line, "Cavity voltage=1e5 frequency=3e7 lag=%a", lags[i]);
    EXPECT_NEAR(first(twiss_6d(line), "zeta"),
                lags[i] / 360 * beta_of(PROTONS, 0) * LIGHT_SPEED / 3e7, 1e-12);
    EXPECT_NEAR(last(twiss_4d(line), "delta"), 0, 0);
  }
}

/* ---- Hard cases ----------------------------------------------------------------------------- */

HOST_TEST(equal_tunes_keep_their_planes) {
  static const double differences[] = {0, 1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-6};
  for (int i = 0; i < COUNT_OF(differences); ++i) {
    context("lenses differ by %g", differences[i]);
    const double defocusing = 0.3 + differences[i];
    const sxl_table *twiss = twiss_4d(fodo(0.3, defocusing, 0.05));
    EXPECT_NEAR(first(twiss, "qx"), fodo_tune(0.3, defocusing), 1e-13);
    EXPECT_NEAR(first(twiss, "qy"), fodo_tune(defocusing, 0.3), 1e-13);
    EXPECT_NEAR(first(twiss, "betx2") + first(twiss, "bety1"), 0, 0);
  }
}

HOST_TEST(tunes_may_lie_beside_a_resonance) {
  static const long double tunes[] = {1e-4L, 1 - 1e-6L, 1 + 1e-6L, 1.5L - 1e-6L, 1.5L + 1e-6L};
  for (int i = 0; i < COUNT_OF(tunes); ++i) {
    context("tune %.9Lg", tunes[i]);
    const long double half_advance = PI * tunes[i] / CELLS;
    const long double beta = 2 * HALF_CELL * (1 + sinl(half_advance)) / sinl(2 * half_advance);
    const sxl_table *twiss = twiss_4d(fodo(strength_for(tunes[i]), strength_for(tunes[i]), 0));
    EXPECT_NEAR(first(twiss, "qx"), tunes[i], 1e-13);
    EXPECT_NEAR(first(twiss, "betx"), beta, 1e-8 * beta);
    EXPECT_NEAR(first(twiss, "dqx"), -CELLS * tanl(half_advance) / PI, 1e-8);
  }
}

HOST_TEST(a_drift_may_advance_the_phase_by_almost_half_a_turn_either_way) {
  static const double lengths[] = {3.99, -3.99};
  for (int i = 0; i < COUNT_OF(lengths); ++i) {
    context("length %g", lengths[i]);
    sxl_elements *line = line_of("Marker");
    for (int cell = 0; cell < 5; ++cell) {
      add(line, "Drift length=%a; SecondOrderTaylorMap R=%s", lengths[i],
          list_of((const double[36]){[0] = 1,
                                     [6] = -copysign(1, lengths[i]),
                                     [7] = 1,
                                     [14] = 1,
                                     [20] = -copysign(1, lengths[i]),
                                     [21] = 1,
                                     [28] = 1,
                                     [35] = 1},
                  36));
    }
    const long double tune = 5 * acosl(1 - fabs(lengths[i]) / 2) / (2 * PI);
    EXPECT_NEAR(first(twiss_4d(line), "qy"), copysignl(tune, lengths[i]), 1e-12);
  }
}

HOST_TEST(a_step_back_and_forth_changes_nothing) {
  sxl_elements *line = fodo(0.3, 0.27, 0);
  add(line, "Drift length=-500; Drift length=1e-13; Drift length=1000; Drift length=-500");
  EXPECT_NEAR(first(twiss_4d(line), "qx"), fodo_tune(0.3, 0.27), 1e-11);
}

HOST_TEST(one_magnet_may_hold_most_of_a_turn) {
  /* A weak-focusing ring of radius 1 m. */
  const double index = 0.1;
  const sxl_table *twiss = twiss_4d(line_of("Bend length=%a angle=%a k1=%a model=mat-kick-mat",
                                            (double)(2 * PI), (double)(2 * PI), -index));
  EXPECT_NEAR(first(twiss, "qx"), sqrtl(1 - index), 1e-10);
  EXPECT_NEAR(first(twiss, "qy"), sqrtl(index), 1e-10);
  EXPECT_NEAR(first(twiss, "dx"), 1 / (1 - index), 1e-9);
}

HOST_TEST(a_segment_map_gives_back_its_optics_even_with_damping) {
  static const char *const dampings[] = {"", "uncorrelated_rad_damping=1 damping_factors="};
  double factors[36] = {[0] = 1, [7] = 1, [14] = 1, [21] = 1, [28] = 1, [35] = 1};
  for (int damped = 0; damped < COUNT_OF(dampings); ++damped) {
    for (int i = 0; damped && i < 36; ++i) {
      factors[i] *= i < 14 ? 0.99 : 0.98;
    }
    const sxl_table *twiss = twiss_6d(
        line_of("LineSegmentMap qx=62.31 qy=60.82 dqx=3 betx=0.15 bety=2000 alfx=1.5 qs=0.002 "
                "bets=700 longitudinal_mode=linear_fixed_qs %s%s",
                dampings[damped], damped ? list_of(factors, 36) : ""));
    EXPECT_NEAR(first(twiss, "qx"), 62.31, 1e-12);
    EXPECT_NEAR(first(twiss, "qy"), 60.82, 1e-12);
    EXPECT_NEAR(first(twiss, "qs"), 0.002, 1e-12);
    EXPECT_NEAR(first(twiss, "dqx"), 3, 1e-7);
    EXPECT_NEAR(first(twiss, "betx"), 0.15, 1e-12);
    EXPECT_NEAR(first(twiss, "alfx"), 1.5, 1e-12);
    EXPECT_NEAR(last(twiss, "bety"), 2000, 1e-9);
    ck_assert(isnan(first(twiss, "slip_factor")));
  }
}

HOST_TEST(the_reference_energy_may_change_and_return) {
  const double rise = 0.25;
  sxl_elements *plain = fodo(0.3, 0.27, 0.05);
  sxl_elements *line = copy_of_line(plain);
  add(line,
      "ReferenceEnergyIncrease Delta_p0c=%a; Drift inside length=0.5;"
      "ReferenceEnergyIncrease Delta_p0c=%a; Cavity voltage=1e5 frequency=3e7",
      rise * PROTONS->p0c, -rise * PROTONS->p0c);

  /* In 4-D, delta is held as in tracking. The slopes are smaller inside, as in a shorter drift. */
  add(plain, "Drift length=%a; Cavity voltage=1e5 frequency=3e7", 0.5 / (1 + rise));
  const sxl_table *expected = twiss_4d(plain);
  const sxl_table *twiss = twiss_4d(line);
  const int64_t inside = row_of(twiss, "name", "inside");
  EXPECT_NEAR(first(twiss, "qx"), first(expected, "qx"), 1e-12);
  EXPECT_NEAR(first(twiss, "dqx"), first(expected, "dqx"), 1e-7);
  EXPECT_NEAR(last(twiss, "betx"), first(expected, "betx"), 1e-10);
  EXPECT_NEAR(reals_in(twiss, "local_p0c")[inside], (1 + rise) * PROTONS->p0c, 0);
  EXPECT_NEAR(reals_in(twiss, "delta")[inside], 0, 0);
  EXPECT_NEAR(reals_in(twiss, "betx")[inside], (1 + rise) * reals_in(expected, "betx")[inside - 1],
              1e-10);

  const sxl_table *bunched = twiss_6d(line);
  EXPECT_NEAR(reals_in(bunched, "delta")[inside], (1 + first(bunched, "delta")) / (1 + rise) - 1,
              1e-12);
  EXPECT_NEAR(last(bunched, "zeta"), first(bunched, "zeta"), 1e-11);
  EXPECT_NEAR(last(bunched, "betx"), first(bunched, "betx"), 1e-8);

  add(line, "ReferenceEnergyIncrease Delta_p0c=1e3");
  EXPECT_NO_SOLUTION(line, false, "reference momentum", "1000001000");
}

/* ---- Laws ----------------------------------------------------------------------------------- */

HOST_TEST(the_closed_orbit_closes_and_its_normalizers_are_symplectic) {
  sxl_elements *line = rough_ring();
  const sxl_table *twiss = twiss_6d(line);
  point start;
  for (int axis = 0; axis < 6; ++axis) {
    start.axis[axis] = first(twiss, axis_names[axis]);
  }
  ck_assert(fabs(start.x) > 1e-4 && fabs(start.y) > 1e-4 && fabs(start.zeta) > 0.1);
  EXPECT_POINT(point_of(track_for_reference(line, BEAM(PROTONS, start), 1), 0), start, 1e-15);
  const double *w = reals_in(twiss, "W_matrix");
  for (int64_t row = 0; row <= places_in(line); ++row, w += 36) {
    for (int i = 0; i < 6; ++i) {
      for (int j = i + 1; j < 6; ++j) {
        double area = 0;
        for (int k = 0; k < 36; k += 12) {
          area += w[k + i] * w[k + 6 + j] - w[k + 6 + i] * w[k + j];
        }
        EXPECT_NEAR(area, i / 2 == j / 2, 1e-9);
      }
    }
  }
}

/* ---- What must not matter ------------------------------------------------------------------- */

HOST_TEST(apertures_monitors_and_the_global_limit_change_no_bit) {
  sxl_elements *open = rough_ring();
  sxl_elements *tight = rough_ring();
  OK(sxl_elements_set_option(tight, "global_limit", 1e-9));
  add(open, "Marker; Marker; Marker; Marker; Marker; Marker; Marker; Marker");
  add(tight, "LimitRect max_x=-1; LimitEllipse a=1e-9 b=1e-9 rot_s_rad=0.3;"
             "LimitRectEllipse max_x=0; LimitRacetrack max_x=-1; LongitudinalLimitRect max_zeta=-9;"
             "LimitPolygon x_vertices=1,2,2 y_vertices=1,1,2; Monitor samples=1e15;"
             "ParticlesMonitor stop_at_turn=1e9 part_id_end=1e9");
  const sxl_table *expected = twiss_6d(open);
  const sxl_table *twiss = twiss_6d(tight);
  EXPECT_NEAR(first(twiss, "dqx"), first(expected, "dqx"), 0);
  for (int64_t i = 0; i < 36 * (places_in(open) + 1); ++i) {
    EXPECT_NEAR(reals_in(twiss, "W_matrix")[i], reals_in(expected, "W_matrix")[i], 0);
  }
  ck_assert_str_eq(text_in(twiss, "type", places_in(open) - 2), "Monitor");
}

DEVICE_TEST(optics_leave_a_record_alone) {
  sxl_elements *line = line_of("Monitor samples=10");
  add_cells(line, 0.3, 0.27, 0.05);
  sxl_job *unbroken = job_for(line, BEAM(PROTONS, {.x = 1e-3}, {.y = 2e-3}));
  sxl_job *broken = job_for(line, BEAM(PROTONS, {.x = 1e-3}, {.y = 2e-3}));
  OK(sxl_job_track(unbroken, 10));
  const sxl_table *expected = record_of(unbroken, 0, 0);
  OK(sxl_job_track(broken, 5));
  twiss_4d(line);
  OK(sxl_job_track(broken, 5));
  EXPECT_SAME_TABLE(record_of(broken, 0, 0), expected);
}

HOST_TEST(the_rounding_mode_changes_no_bit) {
  sxl_elements *line = rough_ring();
  const sxl_table *expected = twiss_6d(line);
  sxl_table *twiss = NULL;
  fesetround(FE_UPWARD);
  const int32_t status = compute(line, (struct request){.six_d = true}, &twiss);
  const int mode = fegetround();
  fesetround(FE_TONEAREST);
  OK(status);
  EXPECT_EQUAL(mode, FE_UPWARD);
  EXPECT_SAME_TABLE(KEEP(twiss), expected);
}

HOST_TEST(every_length_of_line_has_all_its_rows) {
  sxl_elements *line = fodo(0.3, 0.27, 0);
  while (places_in(line) < 260) {
    add(line, "Drift length=1e-3");
    const sxl_table *twiss = twiss_4d(line);
    EXPECT_EQUAL(row_of(twiss, "name", "_end_point"), places_in(line));
    EXPECT_NEAR(last(twiss, "s"), CIRCUMFERENCE + 1e-3 * (double)(places_in(line) - 50), 1e-12);
    EXPECT_NEAR(last(twiss, "betx"), first(twiss, "betx"), 1e-11);
  }
}

/* ---- Failures ------------------------------------------------------------------------------- */

static void expect_blameless(const char *plane) {
  if (strstr(sxl_error_message(), plane) != NULL) {
    FAIL("'%s' blames the %s plane", sxl_error_message(), plane);
  }
}

HOST_TEST(an_unstable_ring_names_the_plane) {
  EXPECT_NO_SOLUTION(fodo(0.1, 0.2, 0), false, "unstable", "horizontal");
  expect_blameless("vertical");
  EXPECT_NO_SOLUTION(fodo(0.2, 0.1, 0), false, "unstable", "vertical");
  expect_blameless("horizontal");
  EXPECT_NO_SOLUTION(fodo(0.501, 0.501, 0), false, "horizontal", "vertical");
  EXPECT_NO_SOLUTION(line_of("Drift length=1"), false, "horizontal", "an integer");
  EXPECT_NO_SOLUTION(fodo(strength_for(1.5), strength_for(1.5), 0), false, "a half-integer");

  sxl_elements *line = fodo(0.3, 0.27, 0.05);
  add(line, "Cavity voltage=1e5 frequency=3e7 lag=180");
  EXPECT_NO_SOLUTION(line, true, "unstable", "longitudinal");
  expect_blameless("horizontal");

  EXPECT_NO_SOLUTION(line_of("LineSegmentMap qx=0.3 qy=0.701; Multipole ksl=0,0.05"), false,
                     "unstable", "horizontal and vertical planes");

  const double growth[36] = {[0] = 1, [7] = 1, [14] = 1.25, [21] = 1.25, [28] = 1, [35] = 1};
  EXPECT_NO_SOLUTION(
      line_of("LineSegmentMap qx=0.3 qy=0.2; SecondOrderTaylorMap R=%s", list_of(growth, 36)),
      false, "vertical", "factor of 1.25 ");
}

HOST_TEST(a_ring_that_loses_the_probes_still_names_the_plane) {
  sxl_elements *line = line_of("Multipole ksl=1e-6");
  for (int cell = 0; cell < 100; ++cell) {
    add(line, "Multipole knl=0,1,3; Drift length=1");
  }
  EXPECT_NO_SOLUTION(line, false, "unstable in the vertical plane", "lost in element");
  expect_blameless("horizontal");
}

HOST_TEST(a_missing_orbit_is_explained) {
  /* No offset in this sextupole can answer the kick. */
  EXPECT_NO_SOLUTION(line_of("LineSegmentMap qx=0.2 qy=0.3; Multipole knl=0.1,0,100"), false,
                     "no closed orbit", "horizontal");
  sxl_elements *line = fodo(0.3, 0.27, 0.05);
  EXPECT_NO_SOLUTION(line, true, "longitudinal", "no RF");
  add(line, "Cavity voltage=1e3 frequency=3e7; Cavity voltage=2e3 lag=-90");
  EXPECT_NO_SOLUTION(line, true, "the cavities have 1000 V", "more than 2000 V");
  add(line, "Multipole knl=2; DriftExact trap length=1");
  EXPECT_NO_SOLUTION(line, false, "probe particle was lost", "'trap'");
}

HOST_TEST(optics_check_their_arguments_and_follow_their_line) {
  sxl_elements *line = fodo(0.3, 0.27, 0);
  sxl_optics *optics = NULL;
  sxl_table *twiss = NULL;
  double value = 1;
  EXPECT_ERROR(sxl_optics_create(NULL, &optics), SXL_ERROR_ARGUMENT, "elements");
  EXPECT_ERROR(sxl_optics_compute((sxl_optics *)line, &twiss), SXL_ERROR_ARGUMENT, "sxl_optics");
  OK(sxl_optics_create(line, &optics));
  EXPECT_ERROR(sxl_optics_compute(optics, &twiss), SXL_ERROR_NOT_FOUND, "reference particle");
  EXPECT_ERROR(sxl_optics_set_option(optics, "delta", -1), SXL_ERROR_ARGUMENT, "delta");
  EXPECT_ERROR(sxl_optics_set_option(optics, "method", 6), SXL_ERROR_NOT_FOUND, "synchrotron");
  OK(sxl_optics_get_option(optics, "delta", &value));
  EXPECT_NEAR(value, 0, 0);
  ck_assert_ptr_null(twiss);

  OK(sxl_elements_set_reference(line, 1e9, 1e9, 1));
  add(line, "Drift length=-1");
  sxl_optics_retain(optics);
  sxl_optics_release(optics);
  OK(sxl_optics_compute(optics, &twiss));
  sxl_optics_release(optics);
  EXPECT_NEAR(first(KEEP(twiss), "length"), CIRCUMFERENCE - 1, 0);
}
