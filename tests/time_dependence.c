/* Drives and ramps. The host's tests run on the reference back end. */
#include "support/support.h"

static const point start = {{1e-3, 2e-4, -2e-3, 1e-4, 0.1, 1e-3}};

static sxl_job *job_of(sxl_elements *line, sxl_particles *beam) {
  return job_on(reference_backend(), line, beam);
}

/* A particle at rest on the axis passes once on each turn from `first` on, all in one call. */
static sxl_particles *pass_on_turns(sxl_elements *line, int64_t first, int count) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int i = 0; i < count; ++i) {
    set_integer(beam, "at_turn", i, first + i);
  }
  return track_for_reference(line, beam, 1);
}

/* The signal of a Drive with these attributes, as the kick that it gives. */
static const double *signal_of(const char *attributes, int64_t first, int count) {
  sxl_particles *beam = pass_on_turns(
      line_of("Multipole m; Drive targets=m attribute=ksl[0] %s", attributes), first, count);
  double *signal = scratch(count, sizeof *signal);
  for (int i = 0; i < count; ++i) {
    signal[i] = real_of(beam, "py", i);
  }
  return signal;
}

HOST_TEST(a_table_is_linear_between_its_turns_and_level_beyond) {
  static const struct {
    const char *attributes;
    double values[8];
  } cases[] = {{"values=3,1,4", {3, 1, 4, 4, 4, 4, 4, 4}},
               {"values=3,1,4 period=4", {3, 1, 4, 4, 3, 1, 4, 4}},
               {"values=2,10 turns=1,5", {2, 2, 4, 6, 8, 10, 10, 10}},
               {"values=0,2,7,7 turns=0,2,2,4 period=5", {0, 1, 7, 7, 7, 0, 1, 7}},
               {"values=1,2 weights=-3", {-3, -6, -6, -6, -6, -6, -6, -6}}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    const double *signal = signal_of(cases[i].attributes, 0, 8);
    for (int turn = 0; turn < 8; ++turn) {
      context("%s, turn %d", cases[i].attributes, turn);
      EXPECT_NEAR(signal[turn], cases[i].values[turn], 0);
    }
  }
}

HOST_TEST(sinusoids_add_to_the_table_and_keep_their_phase_for_ever) {
  /* The second tune is 1 + 2^-30 eighths, whose product with the turn needs 71 bits. */
  const int64_t first = INT64_C(1) << 40;
  const double *signal =
      signal_of("values=0.5 amplitudes=2,3 tunes=0.3125,0x1.00000004p-3 phases=0,1", first, 16);
  for (int n = 0; n < 16; ++n) {
    EXPECT_NEAR(signal[n],
                0.5L + 2 * sinl(2 * PI * 0.3125L * n) + 3 * sinl(2 * PI * 0x1.00000004p-3L * n + 1),
                4e-15);
  }
}

HOST_TEST(noise_is_white_and_gaussian_and_follows_its_seed) {
  enum { TURNS = 20000 }; /* More than one launch spans. */
  const double *signal = signal_of("noise=2 seed=7", 0, TURNS);
  const double *other = signal_of("noise=2 seed=8", 0, TURNS);
  double mean = 0.0;
  double square = 0.0;
  double fourth = 0.0;
  double lagged = 0.0;
  double crossed = 0.0;
  for (int n = 0; n < TURNS; ++n) {
    const double unit = signal[n] / 2.0;
    mean += unit / TURNS;
    square += unit * unit / TURNS;
    fourth += pow(unit, 4) / TURNS;
    lagged += unit * signal[(n + 1) % TURNS] / 2.0 / TURNS;
    crossed += unit * other[n] / 2.0 / TURNS;
  }
  const double four_sigma = 4.0 / sqrt(TURNS);
  EXPECT_NEAR(mean, 0, four_sigma);
  EXPECT_NEAR(square, 1, sqrt(2) * four_sigma);
  EXPECT_NEAR(fourth, 3, sqrt(96) * four_sigma);
  EXPECT_NEAR(lagged, 0, four_sigma);
  EXPECT_NEAR(crossed, 0, four_sigma);

  const double *held = signal_of("noise=2 seed=7 noise_turns=3", 30, 9);
  for (int n = 0; n < 9; ++n) {
    EXPECT_NEAR(held[n], signal[10 + n / 3], 0);
  }
}

HOST_TEST(drives_act_in_the_order_of_the_line_and_once_each) {
  sxl_elements *line = line_of("Drive first targets=a,b attribute=ksl[0] values=1 weights=1,3;"
                               "Multipole a ksl=4; Multipole b ksl=5;"
                               "Drive targets=a attribute=ksl[0] mode=relative values=0.5");
  OK(sxl_elements_repeat(line, 4, "first"));
  EXPECT_NEAR(real_of(pass_on_turns(line, 0, 1), "py", 0), (4 + 1) * 1.5 + (5 + 3), 0);
}

HOST_TEST(any_attribute_acts_as_if_it_were_set_by_hand) {
  static const char slices[] = "; ThinSliceBendEntry parent_name=m;"
                               "ThinSliceBend parent_name=m weight=0.3;"
                               "DriftSliceBend parent_name=m weight=0.3;"
                               "ThickSliceBend parent_name=m weight=0.7; Replica parent_name=m";
  static const struct {
    const char *element, *more, *attribute, *by_hand;
    double size;
  } cases[] = {
      {"Multipole m knl=1e-4", "", "knl[3]", "knl=1e-4,0,0,", 30},
      {"Multipole m knl=1e-3 hxl=1e-3 length=1", "", "knl[0]", "knl=", 2e-3},
      {"Multipole m knl=0,0.1 knl_rel=0,0,3 main_order=1", "", "knl[1]", "knl=0,", 0.2},
      {"Multipole m knl=0,0.1", "", "shift_x", "shift_x=", 1e-3},
      {"Multipole m knl=0,0.1", "", "rot_s_rad", "rot_s_rad=", 0.1},
      {"Quadrupole m length=1 edge_entry_active=1", "", "k1", "k1=", 0.4},
      /* On one turn the two gradients cancel, and leave a lone sextupole. */
      {"Sextupole m length=1 k2=1 knl=0,-0.25 knl_rel=0,0 num_multipole_kicks=2", "", "knl_rel[1]",
       "knl_rel=0,", 0.25},
      {"Sextupole m length=0.3 num_multipole_kicks=7 integrator=yoshida-6", "", "k2s", "k2s=", 5},
      {"Bend m length=1 angle=2e-3 edge_entry_angle=0.1 edge_entry_fint=0.5 edge_entry_hgap=0.05",
       slices, "k0", "k0=", 2e-3},
      {"Bend m length=1 angle=2e-3 edge_entry_angle=0.1 num_multipole_kicks=7", slices, "k1",
       "k1=", 0.3},
      {"UniformSolenoid m length=1", "", "ks", "ks=", 0.5},
      {"Cavity m frequency=4e8 lag=30 length=1", "", "voltage", "voltage=", 1e5},
      {"Cavity m frequency=4e8 voltage=1e5", "", "phase", "phase=", 2},
      {"Cavity m voltage=1e5 absolute_time=1", "; Drift length=1", "frequency", "frequency=", 4e8},
      {"CrabCavity m frequency=4e8", "", "crab_voltage", "crab_voltage=", 1e5},
      {"RFMultipole m frequency=4e8 knl=1e-4", "", "pn[0]", "pn=", 70},
      {"LineSegmentMap m qy=0.2", "", "qx", "qx=", 0.8},
      {"ACDipole m freq=0.1 lag=0.2 ramp=0,0,9,9 plane=v", "", "volt", "volt=", 1e-3},
      {"ATElement m PassMethod=StrMPoleSymplectic4Pass length=1", "", "PolynomB[1]", "PolynomB=0,",
       0.3}};
  static const double factors[] = {0, 1, -0.7, 0, 1.3};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("%s of %s", cases[i].attribute, cases[i].element);
    sxl_elements *line = line_of("Drift length=1; %s%s", cases[i].element, cases[i].more);
    sxl_elements *driven = copy_of_line(line);
    add(driven, "Drive targets=m attribute=%s mode=set values=%s weights=%a", cases[i].attribute,
        list_of(factors, COUNT_OF(factors)), cases[i].size);
    sxl_particles *expected = beam_of(PROTONS, 1, &start);
    sxl_job *job = job_of(line, expected);
    for (int turn = 0; turn < COUNT_OF(factors); ++turn) {
      change(line, "m %s%a", cases[i].by_hand, cases[i].size * factors[turn]);
      OK(sxl_job_track(job, 1));
    }
    sxl_particles *beam = track_for_reference(driven, beam_of(PROTONS, 1, &start), 5);
    EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 5, 0);
    EXPECT_POINT(point_of(beam, 0), point_of(expected, 0), 1e-14);
  }
}

/* ---- A ring that uses it all ---------------------------------------------------------------- */

enum { TURNS = 6, STAGGER = 3, DRIVEN_CELLS = 600 };

static double gradient_on(int turn) {
  return 2e-6 * (1.5 + noise(turn));
}

static sxl_elements *steady_ring(void) {
  sxl_elements *ring = busy_ring();
  clear_absolute_time(ring, 0);
  add(ring, "Multipole q; Cavity rf voltage=2e4 frequency=2e7; ReferenceEnergyChange ramp p0c=1e9;"
            "Exciter knl=1e-5,1e-4 samples=1,-2,3 sampling_frequency=1e9 frev=3e5 nduration=20000;"
            "ACDipole volt=1e-4 freq=0.27 ramp=0,2,4,7 plane=h");
  for (int64_t cell = 0; cell < DRIVEN_CELLS; ++cell) {
    OK(sxl_elements_repeat(ring, 8 * cell, "q"));
  }
  return ring;
}

static sxl_elements *driven_ring(void) {
  double gradients[TURNS + STAGGER];
  for (int turn = 0; turn < COUNT_OF(gradients); ++turn) {
    gradients[turn] = gradient_on(turn);
  }
  sxl_elements *ring = steady_ring();
  add(ring,
      "Drive ripple targets=q attribute=knl[1] values=%s;"
      "Drive targets=rf attribute=lag values=0,160 turns=0,16;"
      "Drive targets=ramp attribute=p0c values=0,16000 turns=0,16",
      list_of(gradients, COUNT_OF(gradients)));
  return ring;
}

static sxl_particles *staggered_beam(void) {
  sxl_particles *beam = busy_beam(40, NULL);
  for (int i = 0; i < 40; ++i) {
    set_integer(beam, "at_turn", i, i % STAGGER);
  }
  return beam;
}

/* The ring's values are ones that a Drive gives exactly, so the bits are those of plain tracking.
 */
DEVICE_TEST(a_driven_ring_has_the_bits_of_one_changed_by_hand) {
  sxl_elements *plain = steady_ring();
  add(plain, "Marker; Marker; Marker");
  sxl_particles *expected = staggered_beam();
  sxl_job *by_hand = job_of(plain, expected);
  for (int turn = 0; turn <= TURNS; ++turn) {
    change(plain, "q knl=0,%a; rf lag=%d; ramp p0c=%a", gradient_on(turn), 10 * turn,
           1e9 + 1000 * turn);
    OK(turn < TURNS ? sxl_job_track_until(by_hand, turn + 1) : sxl_job_trace(by_hand, 0, 2000, 0));
  }
  int alive = 0;
  int lost_late = 0;
  for (int i = 0; i < 40; ++i) {
    alive += integer_of(expected, "state", i) > 0;
    lost_late += integer_of(expected, "state", i) <= 0 && integer_of(expected, "at_turn", i) > 1;
  }
  ck_assert(alive > 3 && lost_late > 3);

  for (int cut = 0; cut < TURNS; cut += 4) {
    context("cut at turn %d", cut);
    sxl_particles *beam = staggered_beam();
    sxl_job *job = job_for(driven_ring(), beam);
    OK(sxl_job_track_until(job, cut));
    OK(sxl_job_track_until(job, TURNS));
    OK(sxl_job_trace(job, 0, 2000, 0));
    EXPECT_SAME_BEAM(beam, expected);
    EXPECT_SAME_TABLE(trace_of(job, 0), trace_of(by_hand, 0));
  }
}

HOST_TEST(a_driven_job_takes_up_changes_and_a_file_keeps_them) {
  static const char *const changes[] = {"q knl=0,1e-6",       "ripple noise=1e-6",
                                        "rf voltage=0",       "other knl=0,2e-3",
                                        "other knl=0,2e-3,1", "shaker samples=2,1"};
  sxl_elements *line =
      line_of("Multipole q; Drift length=1; Multipole other knl=0,1e-3; Cavity rf voltage=1e3 "
              "frequency=1e8;"
              "Exciter shaker knl=1e-5 samples=1,2 sampling_frequency=1 frev=1 nduration=99;"
              "ACDipole volt=1e-4 freq=0.27 ramp=0,2,40,70 plane=v;"
              "Drive ripple targets=q,shaker attribute=knl[1] amplitudes=1e-3 tunes=0.1 seed=3;"
              "Drive targets=rf attribute=phase values=0,1 turns=0,100");
  sxl_particles *beam = beam_of(PROTONS, 1, &start);
  sxl_job *job = job_of(line, beam);
  for (int i = 0; i < COUNT_OF(changes); ++i) {
    context("after %s", changes[i]);
    change(line, "%s", changes[i]);
    sxl_elements *loaded = NULL;
    OK(sxl_elements_save(line, path_for("line.json")));
    OK(sxl_elements_load(path_for("line.json"), NULL, &loaded));
    sxl_particles *expected = track_for_reference(KEEP(loaded), copy_of_beam(beam), 3);
    OK(sxl_job_track(job, 3));
    EXPECT_SAME_BEAM(beam, expected);
  }
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, INT64_C(3) * COUNT_OF(changes), 0);
}

static void add_parameter(void *user, int64_t count, double **variables, const double *constants,
                          int64_t parameter_count, const double *parameters, int64_t table_count,
                          const double *table) {
  (void)user, (void)constants, (void)parameter_count, (void)table_count;
  for (int64_t i = 0; i < count; ++i) {
    variables[SXL_VARIABLE_PX][i] += table[0] * parameters[1];
  }
}

HOST_TEST(a_users_parameter_is_driven_between_barriers) {
  sxl_elements *line = line_of("UserElement u parameter_names=a,k table=2;"
                               "Monitor moments=1 samples=6;"
                               "Drive targets=u attribute=k values=0,8 turns=0,8");
  OK(sxl_elements_set_function(line, "u", add_parameter, NULL));
  sxl_job *job = job_of(line, beam_of(PROTONS, 1, NULL));
  OK(sxl_job_track(job, 3));
  change(line, "u table=-1");
  OK(sxl_job_track(job, 3));
  static const double sums[] = {0, 2, 6, 3, -1, -6};
  const double *means = reals_in(record_of(job, 0, 1), "mean");
  for (int turn = 0; turn < 6; ++turn) {
    EXPECT_NEAR(means[6 * turn + 1], sums[turn], 0);
  }
}

HOST_TEST(many_turns_share_a_launch) {
  sxl_elements *line = line_of("Multipole m; Drive targets=m attribute=ksl[0] values=0,1 period=2");
  sxl_particles *beam = beam_of(PROTONS, 1, NULL);
  sxl_job *job = job_of(line, beam);
  OK(sxl_job_track(job, 100001));
  EXPECT_NEAR(real_of(beam, "py", 0), 50000, 0);
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  ck_assert(*integers_in(KEEP(profile), "launches") < 1000);
}

HOST_TEST(a_bad_drive_is_refused_by_name) {
  static const struct {
    const char *attributes;
    int32_t status;
    const char *cause;
  } cases[] = {
      {"attribute=k1", SXL_ERROR_ARGUMENT, "targets names no element"},
      {"targets=q,nobody attribute=k1", SXL_ERROR_NOT_FOUND, "'nobody'"},
      {"targets=spare attribute=k1", SXL_ERROR_ARGUMENT, "'spare' is not in the line"},
      {"targets=q attribute=k2", SXL_ERROR_NOT_FOUND, "k2"},
      {"targets=q attribute=knl", SXL_ERROR_ARGUMENT, "knl[0] to knl[170]"},
      {"targets=q attribute=knl[171]", SXL_ERROR_ARGUMENT, "knl[0] to knl[170]"},
      {"targets=q attribute=knl[-1]", SXL_ERROR_ARGUMENT, "knl[0] to knl[170]"},
      {"targets=q attribute=model", SXL_ERROR_ARGUMENT, "model cannot be driven"},
      {"targets=map attribute=betx[0]", SXL_ERROR_ARGUMENT, "must be set before"},
      {"targets=q attribute=length", SXL_ERROR_UNSUPPORTED, "changes its length"},
      {"targets=gap attribute=length", SXL_ERROR_UNSUPPORTED, "changes its length"},
      {"targets=d attribute=noise", SXL_ERROR_UNSUPPORTED, "is a Drive"},
      {"targets=q attribute=k1 weights=1,2", SXL_ERROR_ARGUMENT, "weights has 2 entries"},
      {"targets=q attribute=k1 values=1 turns=1,2", SXL_ERROR_ARGUMENT, "turns has 2 entries"},
      {"targets=q attribute=k1 values=1,2 turns=2,1", SXL_ERROR_ARGUMENT, "must not decrease"},
      {"targets=q attribute=k1 amplitudes=1", SXL_ERROR_ARGUMENT, "tunes has 0 entries"},
      {"targets=jaw attribute=a values=0,0,-2", SXL_ERROR_ARGUMENT, "on turn 2, a is -1"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("%s", cases[i].attributes);
    sxl_elements *line = line_of("Quadrupole q length=1 k1=0.1; Drift gap length=1;"
                                 "LineSegmentMap map; LimitEllipse jaw a=1");
    OK(sxl_elements_define(line, "Quadrupole", "spare"));
    sxl_job *job = job_of(line, beam_of(PROTONS, 1, NULL));
    add(line, "Drive d %s", cases[i].attributes);
    EXPECT_ERROR(sxl_job_track(job, 3), cases[i].status, "element '", cases[i].cause);
  }
}

/* ---- Physics -------------------------------------------------------------------------------- */

static double optics_on(sxl_elements *line, int turn, const char *column) {
  return *reals_in(optics_with(line, "turn", turn), column);
}

HOST_TEST(the_optics_are_those_of_one_turn) {
  sxl_elements *line =
      line_of("ReferenceEnergyChange ramp p0c=1e9; LineSegmentMap qx=0.3 qy=0.2 betx=4;"
              "Multipole q; ACDipole volt=1 lag=0.25 ramp=0,0,9,9 plane=h;"
              "Exciter knl=1e-3 samples=1,2 sampling_frequency=1 frev=1;"
              "Drive targets=q attribute=knl[1] values=0,0.1 turns=0,10;"
              "Drive targets=ramp attribute=p0c values=0,1e9 turns=0,10");
  OK(sxl_elements_set_reference(line, 1e9, PROTONS->mass0, 1));
  for (int turn = 0; turn <= 5; turn += 5) {
    const long double advance = 2 * PI * 0.3;
    EXPECT_NEAR(optics_on(line, turn, "qx"),
                acosl(cosl(advance) - 4 * 0.01L * turn / 2 * sinl(advance)) / (2 * PI), 1e-11);
    EXPECT_NEAR(optics_on(line, turn, "turn"), turn, 0);
    EXPECT_NEAR(optics_on(line, turn, "p0c"), 1e9 + 1e8 * turn, 0);
    EXPECT_NEAR(optics_on(line, turn, "x"), 0, 1e-15);
  }
}

HOST_TEST(a_ramp_keeps_the_normalised_action) {
  enum { RAMP_TURNS = 4000 };
  /* The synchronous particle gains 1 MeV a turn, with a slope that focuses above transition. */
  const double mass0 = PROTONS->mass0;
  double *momenta = scratch(RAMP_TURNS, sizeof *momenta);
  for (int turn = 0; turn < RAMP_TURNS; ++turn) {
    momenta[turn] = sqrt(pow(hypot(4e9, mass0) + 1e6 * (turn + 1), 2) - mass0 * mass0);
  }
  sxl_elements *ring =
      line_of("Cavity voltage=2e6 frequency=1e7 lag=150; ReferenceEnergyChange ramp;"
              "LineSegmentMap length=100 qx=0.31 qy=0.22 momentum_compaction_factor=0.1 "
              "longitudinal_mode=nonlinear; Drive targets=ramp attribute=p0c mode=set values=%s",
              list_of(momenta, RAMP_TURNS));
  const struct species protons = {"protons", 4e9, mass0, 1, 1, 1};
  sxl_particles *beam = track_for_reference(ring, BEAM(&protons, {.x = 1e-3}), RAMP_TURNS);
  const point out = point_of(beam, 0);
  EXPECT_NEAR(real_of(beam, "p0c", 0), momenta[RAMP_TURNS - 1], 0);
  EXPECT_NEAR(out.delta, 0, 1e-12);
  EXPECT_NEAR((out.x * out.x + out.px * out.px) * momenta[RAMP_TURNS - 1] / (1e-6 * 4e9), 1, 1e-3);
}

HOST_TEST(a_driven_ramp_refuses_a_clock_in_absolute_time) {
  static const char *const ramps[][2] = {{"ReferenceEnergyChange", "p0c"},
                                         {"ReferenceEnergyIncrease", "Delta_p0c"},
                                         {"LineSegmentMap", "energy_ref_increment"}};
  for (int i = 0; i < COUNT_OF(ramps); ++i) {
    sxl_elements *line = line_of("Cavity rf voltage=1e3 frequency=1e7; Drift length=1; %s ramp;"
                                 "Drive targets=ramp attribute=%s mode=set values=1e9,2e9",
                                 ramps[i][0], ramps[i][1]);
    sxl_job *job = job_on(reference_backend(), line, beam_of(PROTONS, 1, NULL));
    OK(sxl_job_track(job, 2));
    change(line, "rf absolute_time=1");
    EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_UNSUPPORTED, "'rf'", "absolute_time", "ramp");
  }
}
