/* Users' programs, kernels and buffers. */
#include "support/programs.h"

#include <pthread.h>
#include <stdatomic.h>

static const char source[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void blur(global const double *now, global double *next, int width, double gain) {\n"
    "  const int i = get_global_id(0) + 1 + width * (get_global_id(1) + 1);\n"
    "  next[i] = gain * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);\n"
    "}\n"
    "kernel void kick(global const double *x, global double *px, double k) {\n"
    "  px[get_global_id(0)] -= k * x[get_global_id(0)];\n"
    "}\n"
    "kernel void put(global long *out, long value) { out[get_global_id(0)] = value; }\n"
    "kernel void numbers(global double *out, char c, ushort s, uint u, float f, int2 v) {\n"
    "  out[0] = c, out[1] = s, out[2] = u, out[3] = f, out[4] = v.y;\n"
    "}\n"
    "kernel void places(global long *out) {\n"
    "  out[get_global_id(0) + 2 * get_global_id(1) + 8 * get_global_id(2)] =\n"
    "      get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(2, 1, 1)))\n"
    "void swap(constant long *in, global long *out, local long *held) {\n"
    "  held[get_local_id(0)] = in[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = held[1 - get_local_id(0)];\n"
    "}\n";

static sxl_kernel *kernel_named(const char *name) {
  return kernel_of(built(source, NULL, NULL), name);
}

static sxl_table *profile_of(sxl_kernel *kernel) {
  sxl_table *profile = NULL;
  OK(sxl_kernel_get_profile(kernel, &profile));
  return KEEP(profile);
}

HOST_TEST(the_cpu_back_end_has_no_programs) {
  sxl_controller *cpu = reference_backend()->controller;
  sxl_program *program = NULL;
  sxl_buffer *buffer = NULL;
  EXPECT_ERROR(sxl_program_create(cpu, source, NULL, &program), SXL_ERROR_UNSUPPORTED, "OpenCL",
               "cpu");
  EXPECT_ERROR(sxl_buffer_create(cpu, "int", 1, &buffer), SXL_ERROR_UNSUPPORTED, "OpenCL", "cpu");
}

OPENCL_TEST(a_stencil_matches_a_loop) {
  enum { WIDTH = 10, HEIGHT = 6, CELLS = WIDTH * HEIGHT };
  double now[CELLS];
  double next[CELLS];
  for (int i = 0; i < CELLS; ++i) {
    now[i] = next[i] = noise((uint64_t)i);
  }
  sxl_kernel *blur = kernel_named("blur");
  sxl_buffer *from = buffer_of("double", CELLS);
  sxl_buffer *to = buffer_of("double", CELLS);
  OK(sxl_buffer_write(from, 0, CELLS, now));
  OK(sxl_buffer_copy(from, 0, CELLS, to, 0));
  OK(sxl_kernel_set_buffer(blur, "now", from));
  OK(sxl_kernel_set_buffer(blur, "1", to));
  OK(sxl_kernel_set_integer(blur, "width", WIDTH));
  OK(sxl_kernel_set_real(blur, "gain", 0.3));
  for (int step = 0; step < 5; ++step) {
    OK(sxl_kernel_launch(blur, SIZES(WIDTH - 2, HEIGHT - 2)));
    OK(sxl_buffer_copy(to, 0, CELLS, from, 0));
    for (int i = WIDTH; i < CELLS - WIDTH; ++i) {
      if (i % WIDTH != 0 && i % WIDTH != WIDTH - 1) {
        next[i] = 0.3 * (now[i - 1] + now[i + 1] + now[i - WIDTH] + now[i + WIDTH]);
      }
    }
    memcpy(now, next, sizeof now);
  }
  OK(sxl_buffer_read(from, 0, CELLS, next));
  for (int i = 0; i < CELLS; ++i) {
    EXPECT_NEAR(next[i], now[i], 0);
  }
  OK(sxl_kernel_launch(blur, SIZES(8, 0)));
  EXPECT_EQUAL(*integers_in(profile_of(blur), "launches"), 5);
  ck_assert(*reals_in(profile_of(blur), "compile_seconds") > 0);
  ck_assert(*reals_in(profile_of(blur), "run_seconds") > 0);
}

OPENCL_TEST(the_compiler_is_heard) {
  sxl_program *broken = unbuilt(answer, NULL, "no_such_name");
  sxl_kernel *kernel = NULL;
  EXPECT_ERROR(sxl_program_build(broken), SXL_ERROR_ARGUMENT, "does not compile", "no_such_name");
  /* NVIDIA's compiler ignores #line in its messages, and logs its own warnings but no #warning. */
  const bool nvidia = strstr(log_of(broken), "<kernel>:") != NULL;
  if (!nvidia) {
    EXPECT_CONTAINS(log_of(broken), ":1:");
  }
  EXPECT_CONTAINS(log_of(broken), "no_such_name");
  EXPECT_ERROR(sxl_kernel_create(broken, "answer", &kernel), SXL_ERROR_ARGUMENT, "not been built");
  EXPECT_ERROR(sxl_program_build(unbuilt(answer, "-no-such-option", "1")), SXL_ERROR_ARGUMENT,
               "no-such-option");
  OK(sxl_program_define(broken, "no_such_name", "3"));
  OK(sxl_program_build(broken));
  EXPECT_EQUAL(answer_of(broken), 3);

  /* Drivers' caches drop the log, so the source is one that they have not seen. */
  const char *fresh = text_of("#warning mind the gap\nconstant char id[] = \"%s\";\n%s",
                              path_for("unique"), answer);
  EXPECT_CONTAINS(log_of(built(fresh, NULL, "1")), nvidia ? "Warning" : "mind the gap");
}

OPENCL_TEST(defines_stay_text) {
  sxl_program *program = unbuilt(answer, "-DTWO=2", "TWO * sizeof \"a -DTWO=3\"");
  OK(sxl_program_define(program, "OPEN", "/* left open"));
  OK(sxl_program_define(program, "OPTION", "1 -no-such-option"));
  OK(sxl_program_define(program, "JOINING", "\\"));
  EXPECT_ERROR(sxl_program_define(program, "A -w", "1"), SXL_ERROR_ARGUMENT, "not an identifier");
  EXPECT_ERROR(sxl_program_define(program, "A", "1\n#error"), SXL_ERROR_ARGUMENT, "line break");
  EXPECT_ERROR(sxl_program_define(program, "OPEN", "1"), SXL_ERROR_ARGUMENT, "already defined");
  OK(sxl_program_build(program));
  EXPECT_EQUAL(answer_of(program), 20);
  EXPECT_ERROR(sxl_program_define(program, "LATE", "1"), SXL_ERROR_ARGUMENT, "already built");
}

OPENCL_TEST(kernels_and_parameters_are_listed) {
  sxl_program *program = built(source, NULL, NULL);
  sxl_table *kernels = NULL;
  sxl_table *parameters = NULL;
  sxl_kernel *kernel = NULL;
  OK(sxl_program_describe(program, &kernels));
  EXPECT_EQUAL(extent_of(KEEP(kernels), "name", 0), 6);
  ck_assert(row_of(kernels, "name", "swap") >= 0);
  EXPECT_ERROR(sxl_kernel_create(program, "blurr", &kernel), SXL_ERROR_NOT_FOUND, "'blurr'",
               "kick");
  OK(sxl_kernel_describe(kernel_of(program, "kick"), &parameters));
  ck_assert_str_eq(text_in(KEEP(parameters), "name", 1), "px");
  ck_assert_str_eq(text_in(parameters, "type", 1), "double*");
  ck_assert_str_eq(text_in(parameters, "space", 1), "global");
  EXPECT_EQUAL(integers_in(parameters, "read_only")[0], 1);
  EXPECT_EQUAL(integers_in(parameters, "read_only")[1], 0);
}

OPENCL_TEST(arguments_are_checked) {
  sxl_kernel *kernel = kernel_named("numbers");
  sxl_buffer *out = buffer_of("double", 5);
  const int32_t pair[] = {1, -2};
  OK(sxl_kernel_set_integer(kernel, "c", -128));
  OK(sxl_kernel_set_integer(kernel, "s", 65535));
  OK(sxl_kernel_set_real(kernel, "f", 0.1));
  OK(sxl_kernel_set_bytes(kernel, "v", sizeof pair, pair));
  EXPECT_ERROR(sxl_kernel_launch(kernel, SIZES(1)), SXL_ERROR_ARGUMENT, "no argument for out, u");
  OK(sxl_kernel_set_buffer(kernel, "out", out));
  OK(sxl_kernel_set_integer(kernel, "u", UINT32_MAX));

  EXPECT_ERROR(sxl_kernel_set_integer(kernel, "c", 128), SXL_ERROR_ARGUMENT, "'c'", "char", "127");
  EXPECT_ERROR(sxl_kernel_set_integer(kernel, "u", -1), SXL_ERROR_ARGUMENT, "uint", "-1");
  EXPECT_ERROR(sxl_kernel_set_real(kernel, "s", 1), SXL_ERROR_ARGUMENT, "takes an integer");
  EXPECT_ERROR(sxl_kernel_set_real(kernel, "f", 1e39), SXL_ERROR_ARGUMENT, "too large");
  EXPECT_ERROR(sxl_kernel_set_integer(kernel, "f", (1 << 24) + 1), SXL_ERROR_ARGUMENT, "exactly");
  EXPECT_ERROR(sxl_kernel_set_bytes(kernel, "v", 4, pair), SXL_ERROR_ARGUMENT, "8 bytes, not 4");
  EXPECT_ERROR(sxl_kernel_set_integer(kernel, "out", 0), SXL_ERROR_ARGUMENT, "takes a buffer");
  EXPECT_ERROR(sxl_kernel_set_buffer(kernel, "f", out), SXL_ERROR_ARGUMENT, "not a buffer");
  EXPECT_ERROR(sxl_kernel_set_local(kernel, "out", 8), SXL_ERROR_ARGUMENT, "global double*");
  EXPECT_ERROR(sxl_kernel_set_buffer(kernel, "out", buffer_of("float", 5)), SXL_ERROR_ARGUMENT,
               "holds float");
  EXPECT_ERROR(sxl_kernel_set_integer(kernel, "6", 0), SXL_ERROR_NOT_FOUND, "out, c, s, u, f, v");

  const double expected[] = {-128, 65535, UINT32_MAX, 0.1F, -2};
  double seen[5];
  OK(sxl_kernel_launch(kernel, SIZES(1)));
  OK(sxl_buffer_read(out, 0, 5, seen));
  for (int i = 0; i < 5; ++i) {
    EXPECT_NEAR(seen[i], expected[i], 0);
  }
}

OPENCL_TEST(work_groups_are_set_and_checked) {
  sxl_kernel *kernel = kernel_named("places");
  sxl_buffer *out = buffer_of("long", 32);
  int64_t sizes[3];
  int64_t largest = 0;
  int64_t multiple = 0;
  OK(sxl_kernel_set_buffer(kernel, "out", out));
  OK(sxl_kernel_get_work_group(kernel, sizes, &largest, &multiple));
  EXPECT_EQUAL(sizes[0], 0);
  OK(sxl_kernel_set_work_group(kernel, SIZES(1, 4, 2)));
  EXPECT_ERROR(sxl_kernel_set_work_group(kernel, SIZES(largest, 2)), SXL_ERROR_ARGUMENT,
               "too large", text_of("at most %" PRId64, largest));
  EXPECT_ERROR(sxl_kernel_set_work_group(kernel, SIZES(0)), SXL_ERROR_ARGUMENT, "at least 1");
  EXPECT_ERROR(sxl_kernel_launch(kernel, SIZES(2, 4, 3)), SXL_ERROR_ARGUMENT, "dimension 2",
               "does not divide");
  EXPECT_ERROR(sxl_kernel_launch(kernel, SIZES(1, 1, 1, 1)), SXL_ERROR_ARGUMENT, "1 to 3");
  OK(sxl_kernel_launch(kernel, SIZES(2, 4, 4)));
  for (int i = 0; i < 32; ++i) {
    EXPECT_EQUAL(long_at(out, i), 10 * (i / 2 % 4) + 100 * (i / 8 % 2));
  }
}

OPENCL_TEST(local_and_constant_memory_have_limits) {
  sxl_kernel *swap = kernel_named("swap");
  sxl_buffer *in = buffer_of("long", 4);
  sxl_buffer *out = buffer_of("long", 4);
  OK(sxl_buffer_write(in, 0, 4, (const int64_t[]){1, 2, 3, 4}));
  OK(sxl_kernel_set_buffer(swap, "in", in));
  OK(sxl_kernel_set_buffer(swap, "out", out));
  OK(sxl_kernel_set_local(swap, "held", 16));
  EXPECT_ERROR(sxl_kernel_set_local(swap, "held", INT64_MAX), SXL_ERROR_ARGUMENT, "local memory");
  EXPECT_ERROR(sxl_kernel_set_buffer(swap, "in", buffer_of("long", 1 << 22)), SXL_ERROR_ARGUMENT,
               "constant memory");
  EXPECT_ERROR(sxl_kernel_set_work_group(swap, SIZES(4)), SXL_ERROR_ARGUMENT, "2 x 1 x 1");
  OK(sxl_kernel_launch(swap, SIZES(4)));
  EXPECT_EQUAL(long_at(out, 0), 2);
  EXPECT_EQUAL(long_at(out, 3), 3);
}

OPENCL_TEST(buffers_keep_within_bounds) {
  sxl_buffer *buffer = buffer_of("short", 6);
  sxl_buffer *other = NULL;
  sxl_table *profile = NULL;
  int16_t seen[6];
  OK(sxl_buffer_fill(buffer, 1, 3, &(int16_t){-7}));
  OK(sxl_buffer_write(buffer, 2, 3, &(int16_t){9}));
  OK(sxl_buffer_copy(buffer, 1, 3, buffer, 3));
  OK(sxl_buffer_fill(buffer, 6, 6, seen));
  EXPECT_ERROR(sxl_buffer_read(buffer, 0, 7, seen), SXL_ERROR_ARGUMENT, "[0, 7)", "6 items");
  EXPECT_ERROR(sxl_buffer_write(buffer, -1, 1, seen), SXL_ERROR_ARGUMENT, "[-1, 1)");
  EXPECT_ERROR(sxl_buffer_fill(buffer, 2, 1, seen), SXL_ERROR_ARGUMENT, "[2, 1)");
  EXPECT_ERROR(sxl_buffer_copy(buffer, 0, 2, buffer, 5), SXL_ERROR_ARGUMENT, "do not fit");
  EXPECT_ERROR(sxl_buffer_copy(buffer, 0, 2, buffer, 1), SXL_ERROR_ARGUMENT, "overlap");
  EXPECT_ERROR(sxl_buffer_copy(buffer, 0, 1, buffer_of("int", 1), 0), SXL_ERROR_ARGUMENT, "int");
  EXPECT_ERROR(sxl_buffer_create(backend->controller, "real", 1, &other), SXL_ERROR_NOT_FOUND,
               "'real'", "double");
  EXPECT_ERROR(sxl_buffer_create(backend->controller, "long", INT64_MAX, &other), SXL_ERROR_MEMORY,
               "too large");
  OK(sxl_buffer_read(buffer, 0, 6, seen));
  const int16_t expected[] = {0, -7, 9, -7, 9, 0};
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQUAL(seen[i], expected[i]);
  }
  OK(sxl_buffer_get_profile(buffer, &profile));
  EXPECT_EQUAL(*integers_in(KEEP(profile), "to_device_bytes"), 2);
  EXPECT_EQUAL(*integers_in(profile, "to_host_bytes"), 12);
}

OPENCL_TEST(buffers_stay_with_their_controller) {
  sxl_controller *second = NULL;
  sxl_buffer *foreign = NULL;
  OK(sxl_controller_create(text_of("%.*s", (int)strcspn(backend->name, "+"), backend->name),
                           &second));
  OK(sxl_buffer_create(KEEP(second), "long", 1, &foreign));
  EXPECT_ERROR(sxl_kernel_set_buffer(kernel_named("put"), "out", KEEP(foreign)), SXL_ERROR_ARGUMENT,
               "another controller");
  EXPECT_ERROR(sxl_buffer_copy(foreign, 0, 1, buffer_of("long", 1), 0), SXL_ERROR_ARGUMENT,
               "different controllers");
}

/* ---- Particles ------------------------------------------------------------------------------ */

static sxl_kernel *kick_for(sxl_particles *beam) {
  sxl_kernel *kick = kernel_named("kick");
  OK(sxl_kernel_set_field(kick, "x", beam, "x"));
  OK(sxl_kernel_set_field(kick, "px", beam, "px"));
  OK(sxl_kernel_set_real(kick, "k", 0.5));
  return kick;
}

OPENCL_TEST(particles_stay_on_the_device_between_turns_and_kicks) {
  sxl_elements *line = line_of("Drift length=1");
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3}, {.px = 2e-3}, {.x = -3e-3});
  sxl_particles *expected = copy_of_beam(beam);
  sxl_job *job = job_for(line, beam);
  sxl_kernel *kick = kick_for(beam);
  for (int turn = 0; turn < 3; ++turn) {
    OK(sxl_job_track(job, 1));
    OK(sxl_kernel_launch(kick, SIZES(3)));
    track_for_reference(line, expected, 1);
    for (int i = 0; i < 3; ++i) {
      set_real(expected, "px", i, real_of(expected, "px", i) - 0.5 * real_of(expected, "x", i));
    }
  }
  EXPECT_EQUAL(*integers_in(profile_of(kick), "to_device_bytes"), 0);
  EXPECT_EQUAL(*integers_in(profile_of(kick), "to_host_bytes"), 0);
  EXPECT_SAME_BEAM(beam, expected);
}

OPENCL_TEST(views_follow_a_kernel_and_const_fields_do_not_come_back) {
  set_backend_option("emulate_gpu", 1);
  sxl_particles *beam = BEAM(PROTONS, {.x = 0});
  sxl_kernel *kick = kick_for(beam);
  double *x = NULL;
  double *px = NULL;
  OK(sxl_particles_view_reals(beam, "x", SXL_WRITE, &x));
  OK(sxl_particles_view_reals(beam, "px", SXL_WRITE, &px));
  *x = 0.25;
  OK(sxl_kernel_launch(kick, SIZES(1)));
  EXPECT_NEAR(*px, -0.125, 0);
  OK(sxl_particles_end_view(beam, "x", SXL_WRITE));
  OK(sxl_particles_end_view(beam, "px", SXL_WRITE));
  EXPECT_EQUAL(*integers_in(profile_of(kick), "to_device_bytes"), 16);
  EXPECT_EQUAL(*integers_in(profile_of(kick), "to_host_bytes"), 8);
}

OPENCL_TEST(a_job_sees_what_a_kernel_wrote) {
  sxl_particles *beam = beam_of(PROTONS, 2, NULL);
  sxl_job *job = job_for(line_of("Drift length=1"), beam);
  sxl_kernel *put = kernel_named("put");
  EXPECT_ERROR(sxl_kernel_set_field(put, "out", beam, "x"), SXL_ERROR_ARGUMENT, "needs double*");
  EXPECT_ERROR(sxl_kernel_set_field(put, "out", beam, "chi"), SXL_ERROR_NOT_FOUND, "not a stored");
  OK(sxl_job_track(job, 1));
  OK(sxl_kernel_set_field(put, "out", beam, "state"));
  OK(sxl_kernel_set_integer(put, "value", -5));
  OK(sxl_kernel_launch(put, SIZES(1)));
  OK(sxl_job_track(job, 1));
  EXPECT_FATE(beam, 0, -5, 1, 0);
  EXPECT_FATE(beam, 1, 1, 2, 0);
  OK(sxl_kernel_set_field(put, "out", beam, "at_turn"));
  OK(sxl_kernel_launch(put, SIZES(2)));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "particle 1", "at_turn");
}

/* ---- Lifetimes, threads and processes ------------------------------------------------------- */

OPENCL_TEST(a_kernel_keeps_what_it_uses) {
  sxl_program *program = NULL;
  sxl_buffer *x = NULL;
  sxl_particles *beam = BEAM(PROTONS, {.px = 1});
  OK(sxl_program_create(backend->controller, source, NULL, &program));
  OK(sxl_program_build(program));
  OK(sxl_buffer_create(backend->controller, "double", 1, &x));
  OK(sxl_buffer_fill(x, 0, 1, &(double){0.25}));
  sxl_kernel *kick = kernel_of(program, "kick");
  OK(sxl_kernel_set_buffer(kick, "x", x));
  sxl_program_release(program);
  sxl_buffer_release(x);
  OK(sxl_kernel_set_field(kick, "px", beam, "px"));
  OK(sxl_kernel_set_real(kick, "k", 2));
  OK(sxl_kernel_launch(kick, SIZES(1)));
  EXPECT_NEAR(real_of(beam, "px", 0), 0.5, 0);
}

struct race {
  sxl_kernel *kernel;
  atomic_int refusal;
  atomic_long launches;
};

static void *launch_until_refused(void *argument) {
  struct race *race = argument;
  while (race->refusal == SXL_OK && race->launches < 100000) {
    const int32_t status = sxl_kernel_launch(race->kernel, SIZES(1));
    race->launches += status == SXL_OK;
    atomic_fetch_or(&race->refusal, status);
  }
  return NULL;
}

OPENCL_TEST(a_kernel_serves_one_thread_at_a_time) {
  struct race race = {.kernel = kernel_named("put")};
  OK(sxl_kernel_set_buffer(race.kernel, "out", buffer_of("long", 1)));
  OK(sxl_kernel_set_integer(race.kernel, "value", 1));
  pthread_t thread;
  EXPECT_EQUAL(pthread_create(&thread, NULL, launch_until_refused, &race), 0);
  launch_until_refused(&race);
  pthread_join(thread, NULL);
  EXPECT_EQUAL(race.refusal, SXL_ERROR_BUSY);
  EXPECT_EQUAL(*integers_in(profile_of(race.kernel), "launches"), race.launches);
}

struct inheritance {
  sxl_program *program;
  sxl_kernel *kernel;
  sxl_buffer *buffer;
};

static void use_after_fork(void *argument) {
  const struct inheritance *from = argument;
  sxl_kernel *kernel = NULL;
  int64_t value = 0;
  EXPECT_ERROR(sxl_kernel_launch(from->kernel, SIZES(1)), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_kernel_set_integer(from->kernel, "value", 1), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_kernel_create(from->program, "put", &kernel), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_program_save(from->program, path_for("late")), SXL_ERROR_DEVICE, "spawn");
  EXPECT_ERROR(sxl_buffer_read(from->buffer, 0, 1, &value), SXL_ERROR_DEVICE, "spawn");
  sxl_kernel_release(from->kernel);
  sxl_program_release(from->program);
  sxl_buffer_release(from->buffer);
}

OPENCL_TEST(a_forked_child_is_refused) {
  sxl_program *program = built(source, NULL, NULL);
  run_in_child(use_after_fork,
               &(struct inheritance){program, kernel_of(program, "put"), buffer_of("long", 1)});
}
