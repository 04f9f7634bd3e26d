/* Every op and pass, in work that is small enough for a simulated device. Each result must have the
 * reference's bits. check.sh runs this under Oclgrind. */
#include "support/grids.h"

/* Several teams of check.sh's size, the last of them not full. */
enum { FEW = 19, TURNS = 2 };

static sxl_elements *for_protons(sxl_elements *line) {
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return line;
}

static sxl_job *plain_job(const struct backend *which, sxl_elements *line, sxl_particles *beam) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, line, beam, &job));
  return KEEP(job);
}

static int count_alive(sxl_particles *beam) {
  int alive = 0;
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    alive += integer_of(beam, "state", i) > 0;
  }
  return alive;
}

/* The survivors have met every op of the line. */
static void expect_same_tracks(sxl_elements *line, sxl_particles *beam) {
  sxl_particles *expected = track_for_reference(line, copy_of_beam(beam), TURNS);
  ck_assert_int_gt(count_alive(expected), 0);
  OK(sxl_job_track(plain_job(backend, line, beam), TURNS));
  EXPECT_SAME_BEAM(beam, expected);
}

GPU_TEST(thin_elements_in_each_width) {
  sxl_elements *line = line_of("Multipole knl=0,0,0,20; Multipole knl=0,0,0,0,50");
  add_common_ops(line);
  for (int ways = 1; ways <= 4; ways *= 2) {
    set_backend_option("particles_per_thread", ways);
    expect_same_tracks(line, busy_beam(FEW, NULL));
  }
}

GPU_TEST(a_recheck_near_the_global_limit) {
  sxl_elements *line = line_of("Marker start");
  for (int i = 0; i < 70; ++i) {
    add(line, "Drift length=0.01 model=expanded; Multipole knl=0,%de-4", i + 1);
  }
  expect_same_tracks(line, BEAM(PROTONS, {.x = 1e-3}, {.x = 0.5}, {.y = 0.99}));
}

/* The strengths differ, or the slices would join into one op. */
GPU_TEST(a_step_of_several_runs_with_patches_and_superinstructions) {
  sxl_elements *line = line_of("Multipole m; Drive targets=m attribute=knl[1] values=1e-3,2e-3");
  for (int i = 0; i < 150; ++i) {
    add(line, "Drift length=0.01 model=expanded; Multipole knl=0,1e-3,0.1,%d ksl=0,1e-4", i + 1);
  }
  for (int i = 0; i < 12; ++i) {
    add(line, "BeamBeamBiGaussian2D other_beam_q0=1 other_beam_num_particles=1e9 "
              "other_beam_Sigma_11=1e-4 other_beam_Sigma_33=3e-4");
  }
  add(line, "Replica parent_name=m");
  expect_same_tracks(line, cloud_of(5, NULL));
}

GPU_TEST(monitors_with_bins) {
  sxl_elements *line = line_of("BeamSizeMonitor stop_at_turn=2; BeamStatsMonitor stats=betx "
                               "zeta_range=-1,1 num_slices=3 profile_x=-0.01,0.01,4");
  const struct backend *both[] = {backend, reference_backend()};
  sxl_job *jobs[2];
  for (int i = 0; i < 2; ++i) {
    jobs[i] = plain_job(both[i], line, busy_beam(FEW, NULL));
    OK(sxl_job_track(jobs[i], 1));
  }
  EXPECT_SAME_TABLE(record_of(jobs[0], 0, 0), record_of(jobs[1], 0, 0));
  EXPECT_SAME_TABLE(record_of(jobs[0], 0, 1), record_of(jobs[1], 0, 1));
}

GPU_TEST(monitors_losses_traces_and_variants) {
  sxl_elements *line = line_of("Monitor samples=2 id_count=9; Monitor samples=2 moments=1");
  add_common_ops(line);
  sxl_elements *variant = copy_of_line(line);
  OK(sxl_elements_set_option(variant, "global_limit", 0.02));
  const struct backend *both[] = {backend, reference_backend()};
  sxl_particles *beams[2];
  sxl_job *jobs[2];
  for (int i = 0; i < 2; ++i) {
    jobs[i] = plain_job(both[i], line, beams[i] = busy_beam(FEW, NULL));
    OK(sxl_job_add_variant(jobs[i], variant, NULL));
    set_integer(beams[i], "variant", 4, 1);
    OK(sxl_job_track(jobs[i], TURNS));
    OK(sxl_job_trace(jobs[i], 2, 7, 0));
  }
  ck_assert(count_alive(beams[0]) > 0 && count_alive(beams[0]) < FEW);
  EXPECT_SAME_BEAM(beams[0], beams[1]);
  EXPECT_SAME_TABLE(record_of(jobs[0], 0, 0), record_of(jobs[1], 0, 0));
  EXPECT_SAME_TABLE(record_of(jobs[0], 0, 1), record_of(jobs[1], 0, 1));
  EXPECT_SAME_TABLE(trace_of(jobs[0], 0), trace_of(jobs[1], 0));
}

GPU_TEST(packing_of_several_chunks) {
  expect_same_tracks(line_of("Drift length=1; LimitRect max_x=5e-4"), cloud_of(4L * FEW, NULL));
}

GPU_TEST(thick_elements) {
  sxl_elements *line = line_of("Marker start");
  add_thick_ops(line);
  expect_same_tracks(line, cloud_of(5, NULL));
}

GPU_TEST(beam_fields) {
  sxl_elements *line = line_of("Marker start");
  add_beam_field_ops(line);
  expect_same_tracks(line, cloud_of(5, NULL));
}

#define AT_BEND \
  "ATElement length=0.2 BendingAngle=0.01 EntranceAngle=0.1 PolynomB=0,0.1 NumIntSteps=1 "

GPU_TEST(elements_of_the_accelerator_toolbox) {
  expect_same_tracks(
      for_protons(line_of(AT_BEND "PassMethod=BndMPoleSymplectic4Pass FringeBendEntrance=2 "
                                  "FringeQuadEntrance=1;"                 //
                          AT_BEND "PassMethod=BndMPoleSymplectic4E2Pass;" //
                          AT_BEND "PassMethod=BendLinearPass;"            //
                          AT_BEND "PassMethod=ExactSectorBendPass")),
      cloud_of(5, NULL));
}

GPU_TEST(radiation_and_time) {
  static const struct species electrons = {"electrons", 3e9, 510998.95, -1, 1, 1};
  sxl_elements *line = line_of(
      "Multipole knl=0.05 hxl=0.05 length=1 radiation_flag=1;"
      "Bend length=1 angle=0.05 num_multipole_kicks=1 radiation_flag=2;" //
      AT_BEND "PassMethod=BndMPoleSymplectic4Pass radiation_flag=1;"
      "ATElement PassMethod=StrMPoleSymplectic4Pass length=0.1 PolynomB=0,1 NumIntSteps=1 "
      "radiation_flag=1;"
      "Wiggler length=0.1 period=0.1 peak_field=1 rigidity=10 steps_per_period=2 radiation_flag=2 "
      "pyat_radiation=1;"
      "VariableSolenoid length=0.1 ks_profile=0.1,0.3 radiation_flag=1;"
      "SplineBoris length=0.1 n_steps=1 by=0,1,0,1,0.1 radiation_flag=1;"
      "ATElement PassMethod=QuantDiffPass Lmatp=%s radiation_flag=2;"
      "Exciter knl=1e-5,1e-4 samples=1,-2,3 sampling_frequency=1e9 frev=3e5 nduration=20000;"
      "ACDipole volt=1e-4 freq=0.27 ramp=0,0,4,7 plane=h; ZetaShift dzeta=1e-3",
      list_of((const double[36]){1e-7}, 36));
  OK(sxl_elements_set_option(line, "radiation", 1));
  OK(sxl_elements_set_reference(line, electrons.p0c, electrons.mass0, electrons.q0));
  expect_same_tracks(line, beam_of(&electrons, 5, NULL));
}

GPU_TEST(an_energy_program) {
  static const char json[] =
      "{\"element_names\": [\"d\"], \"particle_ref\": {\"p0c\": 1e9, \"mass0\": 938e6, \"q0\": 1},"
      " \"elements\": {\"d\": {\"__class__\": \"Drift\", \"length\": 10},"
      "  \"energy_program\": {\"__class__\": \"EnergyProgram\","
      "   \"p0c_interpolator\": {\"x\": [0, 1e-3], \"y\": [1e9, 2e9]}}},"
      " \"_extra_config\": {\"enable_time_dependent_vars\": true},"
      " \"_var_manager\":"
      "  [[\"element_refs['energy_program'].t_turn_s_line\", \"vars['t_turn_s']\"]]}";
  static const struct species slow = {"slow", 1e9, 938e6, 1, 1, 1};
  sxl_elements *line = NULL;
  OK(sxl_elements_parse(json, NULL, &line));
  expect_same_tracks(KEEP(line), beam_of(&slow, 5, NULL));
}

static void add_users_element(sxl_elements *line, const char *name, const char *source) {
  add(line, "UserElement %s table=1e-4,2e-4", name);
  OK(sxl_elements_set_text(line, name, "source", source));
}

GPU_TEST(users_elements) {
  sxl_elements *line = line_of("Drift length=1");
  add_users_element(line, "kick", "px += table[table_count - 1];");
  add_users_element(line, "map", "delta += table[0];");
  sxl_particles *beam = beam_of(PROTONS, FEW, NULL);
  OK(sxl_job_track(plain_job(backend, line, beam), 1));
  EXPECT_NEAR(real_of(beam, "px", FEW - 1), 2e-4, 0);
  EXPECT_NEAR(real_of(beam, "delta", FEW - 1), 1e-4, 0);
}

GPU_TEST(a_cascade_through_slots) {
  static const struct species kaons = {"kaons", 2e9, 493677000.0, 1, 1, 1};
  sxl_elements *line = line_of(
      "Decay length=9 mass=493677000 lifetime=1.2e-8 first_mass=139570390 second_mass=134976800;"
      "Foil areal_density=0.02 charges=0,1 fractions=0.2,0.7; LimitEllipse a=0.6 b=0.6");
  const struct backend *both[] = {backend, reference_backend()};
  sxl_particles *finished[2];
  sxl_table *histograms[2];
  for (int i = 0; i < 2; ++i) {
    sxl_job *job = plain_job(both[i], line, slots_of(&kaons, 9));
    OK(sxl_job_inject(job, 0, source_of(&kaons, "gaussian nemitt_x=1e-6"), 0, FEW, 0));
    OK(sxl_job_add_histogram_axis(job, 0, "x", -1, 1, 4));
    OK(sxl_job_finish(job, TURNS));
    OK(sxl_job_get_finished(job, 0, &finished[i]));
    OK(sxl_job_get_histogram(job, 0, &histograms[i]));
  }
  EXPECT_SAME_BEAM(KEEP(finished[0]), KEEP(finished[1]));
  EXPECT_SAME_TABLE(KEEP(histograms[0]), KEEP(histograms[1]));
  ck_assert_int_gt(particles_in(finished[0]), FEW);
}

GPU_TEST(collective_space_charge) {
  sxl_elements *line =
      line_of("LineDensity d zeta=-3e-3,0,5e-3 density=0,0,0;"
              "SpaceChargeBiGaussian length=1 update_on_track=1 update_profile=1 "
              "profile=tabulated density_name=d; SpaceChargeDirect length=0.1; Centring");
  expect_same_tracks(line, cloud_of(FEW, NULL));
}

/* The resonator's deposit is staged, and the table is summed directly. */
GPU_TEST(wakes_and_a_damper) {
  sxl_elements *line = line_of(
      "Drift length=1; Wake resonator_kind=longitudinal resonator_r=1e4 resonator_q=1e3 "
      "resonator_f_r=1e9 wall_kind=dipolar_x wall_radius=0.01 wall_resistivity=1e-6 wall_length=1 "
      "num_slices=9 num_turns=2; WakeFromTable time=0,1 quadrupolar_y=1,0 units=headtail "
      "num_turns=1 zeta_range=-1,1 num_slices=5; TransverseDamper gain_x=0.1 delay=1 qx=0.1");
  expect_same_tracks(line, cloud_of(FEW, NULL));
}

GPU_TEST(intrabeam_scattering) {
  sxl_elements *line =
      line_of("Drift length=1; IntrabeamScattering ring_optics=1,0,0,0,0,0,1,0,0,0,0,0,0,1,0 "
              "W_matrix=1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1");
  sxl_particles *beam = cloud_of(FEW, NULL);
  set_real(beam, "delta", 0, 1e-3);
  expect_same_tracks(line, beam);
}

/* These sizes have every radix. */
GPU_TEST(particle_in_cell) {
  static const char *const solvers[] = {"FFTSolver3D", "FFTSolver2p5D", "FFTSolver2p5DAveraged"};
  for (int i = 0; i < COUNT_OF(solvers); ++i) {
    sxl_elements *line = line_of(USUAL_GRID);
    change(line, "sc nx=7 ny=10 nz=11 solver=%s", solvers[i]);
    sxl_particles *expected = track_for_reference(line, cloud_of(FEW, NULL), 1);
    sxl_particles *beam = cloud_of(FEW, NULL);
    OK(sxl_job_track(plain_job(backend, line, beam), 1));
    ck_assert(fabs(real_of(expected, "px", 0)) > 1e-9);
    EXPECT_SAME_BEAM(beam, expected);
  }
}

GPU_TEST(point_charges) {
  enum { PLACES = 5 };
  static const double box[6] = {-2, -2, -2, 2, 2, 2};
  double numbers[4 * FEW];
  for (int i = 0; i < COUNT_OF(numbers); ++i) {
    numbers[i] = noise((uint64_t)i);
  }
  const struct backend *both[] = {backend, reference_backend()};
  for (int single = 0; single < 2; ++single) {
    sxl_table *fields[2];
    sxl_table *lines[2];
    for (int i = 0; i < 2; ++i) {
      sxl_charges *charges = NULL;
      OK(sxl_charges_create(both[i]->controller, FEW, numbers + FEW, numbers, &charges));
      OK(sxl_charges_set_option(KEEP(charges), "single_precision", single));
      OK(sxl_charges_set_option(charges, "max_points", 3));
      OK(sxl_charges_compute_field(charges, PLACES, numbers, &fields[i]));
      OK(sxl_charges_trace_lines(charges, PLACES, numbers, box, &lines[i]));
      KEEP(fields[i]);
      KEEP(lines[i]);
    }
    if (single) {
      EXPECT_NEAR(*reals_in(fields[0], "potential") / *reals_in(fields[1], "potential"), 1, 1e-4);
    } else {
      EXPECT_SAME_TABLE(fields[0], fields[1]);
      EXPECT_SAME_TABLE(lines[0], lines[1]);
    }
  }
}

GPU_TEST(a_frequency_map) {
  sxl_elements *ring = for_protons(line_of("LineSegmentMap length=10 qx=0.2813 qy=0.1921"));
  sxl_study *study = study_of(ring, "fma x_max=0.01 y_max=0.005 x_steps=3 y_steps=1 turns=32");
  EXPECT_SAME_TABLE(result_on(backend, study), result_on(reference_backend(), study));
}
