/* Users' elements. */
#include "support/support.h"

/* One text serves every test, so that OpenCL builds it once. */
static const char source[] = "if (job == 0) {\n"
                             "  px -= 0.5 * chi * k * (x * x - y * y);\n"
                             "  py += chi * k * x * y;\n"
                             "  return;\n"
                             "}\n"
                             "px += k * sxl_math_sin(1e3 * x) * table[(int)turn % table_count];\n"
                             "if (y > 0.002) state = -7;\n";
static const char energy_source[] = "delta += k * q0 * mass0 / p0c * sxl_math_exp(-zeta * beta0);";

static void kick(void *user, int64_t count, double **v, const double *constants,
                 int64_t parameter_count, const double *parameters, int64_t table_count,
                 const double *table) {
  (void)user;
  const double k = parameters[parameter_count - 1];
  for (int64_t i = 0; i < count; ++i) {
    const double x = v[SXL_VARIABLE_X][i];
    const double y = v[SXL_VARIABLE_Y][i];
    const double chi = v[SXL_VARIABLE_CHI][i];
    if (!isfinite(x)) {
      abort();
    }
    if (parameters[0] == 0) {
      v[SXL_VARIABLE_PX][i] -= 0.5 * chi * k * (x * x - y * y);
      v[SXL_VARIABLE_PY][i] += chi * k * x * y;
      continue;
    }
    v[SXL_VARIABLE_PX][i] +=
        k * sxl_math_sin(1e3 * x) * table[(int)constants[SXL_CONSTANT_TURN] % table_count];
    v[SXL_VARIABLE_STATE][i] = y > 0.002 ? -7 : 1;
  }
}

static void energy_kick(void *user, int64_t count, double **v, const double *constants,
                        int64_t parameter_count, const double *parameters, int64_t table_count,
                        const double *table) {
  (void)user, (void)parameter_count, (void)table, (void)table_count;
  for (int64_t i = 0; i < count; ++i) {
    v[SXL_VARIABLE_DELTA][i] += parameters[0] * constants[SXL_CONSTANT_Q0] *
                                constants[SXL_CONSTANT_MASS0] / v[SXL_VARIABLE_P0C][i] *
                                sxl_math_exp(-v[SXL_VARIABLE_ZETA][i] * v[SXL_VARIABLE_BETA0][i]);
  }
}

static sxl_elements *users_line(double job, double k, double gain) {
  sxl_elements *line =
      line_of("Drift length=1; UserElement u table=1,-2,0.5; Drift length=1; UserElement e");
  OK(sxl_elements_set_text(line, "u", "source", source));
  OK(sxl_elements_set_text(line, "u", "parameter_names", "job, k"));
  OK(sxl_elements_set_number(line, "u", "job", job));
  OK(sxl_elements_set_number(line, "u", "k", k));
  OK(sxl_elements_set_function(line, "u", kick, NULL));
  OK(sxl_elements_set_text(line, "e", "source", energy_source));
  OK(sxl_elements_set_text(line, "e", "parameter_names", "k"));
  OK(sxl_elements_set_number(line, "e", "k", gain));
  OK(sxl_elements_set_function(line, "e", energy_kick, NULL));
  return line;
}

static sxl_particles *fan(void) {
  sxl_particles *beam = beam_of(PROTONS, 37, NULL);
  for (int i = 0; i < 37; ++i) {
    set_real(beam, "x", i, 1e-3 * noise((uint64_t)i));
    set_real(beam, "py", i, 1e-5 * (i % 19));
    set_real(beam, "zeta", i, 0.01 * i);
  }
  return beam;
}

DEVICE_TEST(a_users_sextupole_is_the_built_in_one) {
  sxl_elements *ours = line_of("Drift length=1; Multipole knl=0,0,40; Drift length=1");
  EACH_SPECIES (species) {
    EXPECT_POINT(map(users_line(0, 40, 0), species, generic_point),
                 map(ours, species, generic_point), 1e-17);
  }
}

DEVICE_TEST(source_and_function_give_the_same_bits_and_losses) {
  sxl_elements *line = users_line(1, 1e-5, 1e-4);
  sxl_particles *beam = track(line, fan(), 10);
  EXPECT_SAME_BEAM(beam, track_for_reference(line, fan(), 10));
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 10, 0);
  EXPECT_FATE(beam, 18, -7, 6, 1);
  EXPECT_NEAR(real_of(beam, "delta", 0), 10 * 1e-4 * PROTONS->mass0 / PROTONS->p0c, 1e-5);
}

DEVICE_TEST(a_job_takes_up_new_parameters_and_tables) {
  sxl_elements *line = users_line(1, 1e-5, 0);
  sxl_particles *beam = fan();
  sxl_job *job = job_for(line, beam);
  for (int entries = 3; entries <= 4; ++entries) {
    OK(sxl_job_track(job, 2));
    OK(sxl_elements_set_number(line, "u", "k", entries * 1e-5));
    OK(sxl_elements_set_array(line, "u", "table", entries, (const double[]){3, 1, 4, 1}));
    sxl_particles *expected = track_for_reference(copy_of_line(line), copy_of_beam(beam), 2);
    OK(sxl_job_track(job, 2));
    EXPECT_SAME_BEAM(beam, expected);
  }
}

static int64_t bytes_sent_for_a_turn(sxl_job *job) {
  sxl_table *profile = NULL;
  OK(sxl_job_clear_profile(job));
  OK(sxl_job_track(job, 1));
  OK(sxl_job_get_profile(job, &profile));
  return *integers_in(KEEP(profile), "to_device_bytes");
}

GPU_TEST(a_large_table_is_copied_only_when_it_changes) {
  enum { ENTRIES = 100000, OTHER_BYTES = 5000 };
  sxl_elements *line = users_line(1, 1e-5, 0);
  double *table = scratch(ENTRIES, sizeof *table);
  OK(sxl_elements_set_array(line, "u", "table", ENTRIES, table));
  sxl_particles *beam = fan();
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  OK(sxl_elements_set_number(line, "u", "k", 2e-5));
  change(line, "e table=1,2,3");
  ck_assert_int_lt(bytes_sent_for_a_turn(job), OTHER_BYTES);
  add(line, "Drift length=1");
  ck_assert_int_lt(bytes_sent_for_a_turn(job), OTHER_BYTES);

  table[3] = 1;
  OK(sxl_elements_set_array(line, "u", "table", ENTRIES, table));
  sxl_particles *expected = track_for_reference(line, copy_of_beam(beam), 1);
  ck_assert_int_lt(bytes_sent_for_a_turn(job), ENTRIES * sizeof *table + OTHER_BYTES);
  EXPECT_SAME_BEAM(beam, expected);
}

/* CUDA gets these from kernels/dialect/cuda.cu, and C++ reserves the names of the variables. */
GPU_TEST(source_has_the_scalar_functions_of_opencl) {
  sxl_elements *line = line_of("UserElement u");
  OK(sxl_elements_set_text(
      line, "u", "source",
      "double new, this = sincos(x * M_PI, &new);\n"
      "const uint class = clamp(convert_int(degrees(M_PI_4) + x), 0, 40);\n"
      "px = 0.25 * this + 0.125 * new;\n"
      "y = mix(x, 1.0, 0.5) * step(0.2, x) + step(0.3, x);\n"
      "py = pown(-x, 3) + powr(x, 1.5) * sign(-x);\n"
      "zeta = mad(x, 2.0, radians((double)class)) + clamp(x, 0.0, 0.125);\n"
      "delta = select(x, M_LN2, (long)(x > 0)) * as_double(as_long(x) + (1L << 52));"));
  const point expected = {{0.25, 0.375 * sqrt(0.5), 0.625, -0.015625 - 0.125,
                           0.625 + (double)(40 * PI / 180), 0.5 * log(2.0)}};
  EXPECT_POINT(map(line, PROTONS, (point){.x = 0.25}), expected, 1e-15);
}

DEVICE_TEST(an_element_without_code_for_the_device_is_named) {
  sxl_elements *line = line_of("UserElement bare");
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, fan(), &job));
  EXPECT_ERROR(sxl_job_track(KEEP(job), 1), SXL_ERROR_UNSUPPORTED, "'bare'",
               backend->builds_kernels ? "source" : "C function");
  if (backend->builds_kernels) {
    OK(sxl_elements_set_text(line, "bare", "source", "px += 1;\npy += nonsense;"));
    EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_DEVICE,
                 backend->is_opencl ? "CL_BUILD_PROGRAM_FAILURE" : "NVRTC_ERROR_COMPILATION",
                 "nonsense", "bare");
  }
}

DEVICE_TEST(source_from_a_file_runs_only_once_it_is_trusted) {
  if (!backend->builds_kernels) {
    return;
  }
  sxl_elements *line = users_line(1, 1e-5, 1e-4);
  sxl_elements *loaded = NULL;
  OK(sxl_elements_save(line, path_for("line.json")));
  OK(sxl_elements_load(path_for("line.json"), NULL, &loaded));
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, KEEP(loaded), fan(), &job));
  EXPECT_ERROR(sxl_job_track(KEEP(job), 1), SXL_ERROR_UNSUPPORTED, "trust_source");
  OK(sxl_elements_set_option(loaded, "trust_source", 1));
  EXPECT_SAME_BEAM(track(loaded, fan(), 3), track(line, fan(), 3));
}

HOST_TEST(a_parameters_name_cannot_be_code) {
  sxl_elements *line = line_of("UserElement u");
  const char *const refused[] = {"a;b", "1a", "a_", "k,k", "px", "table", "a=1"};
  for (int i = 0; i < COUNT_OF(refused); ++i) {
    context("%s", refused[i]);
    EXPECT_ERROR(sxl_elements_set_text(line, "u", "parameter_names", refused[i]),
                 SXL_ERROR_ARGUMENT, "parameter_names");
  }
  EXPECT_ERROR(sxl_elements_set_callback(line, "u", NULL, NULL), SXL_ERROR_ARGUMENT, "Callback");
}

HOST_TEST(an_element_that_has_left_the_line_needs_no_code) {
  sxl_elements *line = line_of("UserElement u; Replica parent_name=u; Drift length=1");
  OK(sxl_elements_remove(line, 0, 2));
  EXPECT_FATE(track_for_reference(line, fan(), 1), 0, SXL_STATE_ALIVE, 1, 0);
}
