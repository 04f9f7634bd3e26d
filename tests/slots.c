/* Tracks that stream through slots. */
#include "support/support.h"

enum { PRIMARIES = 1500, TURNS = 12 };

static const struct species kaons = {"kaons", 2e9, 493677000.0, 1, 1, 1};

/* Kaons to two pions, pions to muons, and H- through a foil that the circulating beam hits again.
 * One line serves both, so that OpenCL builds one kernel. */
static sxl_elements *ring(void) {
  return line_of(
      "Drift length=2; Multipole knl=0,0.3;"
      "Decay length=4 mass=493677000 lifetime=1.2e-8 first_mass=139570390 second_mass=134976800;"
      "Drift length=2; Multipole knl=0,-0.3; Decay length=30;"
      "Foil areal_density=0.02 charges=0,1 fractions=0.2,0.7 min_x=-0.002;"
      "Foil areal_density=0.02 incoming_charge=0 charges=1 fractions=0.5 min_x=0;"
      "LimitEllipse a=0.6 b=0.6");
}

static sxl_job *job_with_slots(const struct backend *which, sxl_elements *line,
                               const struct species *species, int64_t capacity) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, line, slots_of(species, capacity), &job));
  OK(sxl_job_set_option(job, "seed", 11));
  return KEEP(job);
}

static sxl_job *cascade(const struct backend *which, sxl_elements *line, int64_t capacity) {
  sxl_job *job = job_with_slots(which, line, &kaons, capacity);
  OK(sxl_job_inject(job, 0, source_of(&kaons, "gaussian nemitt_x=1e-6 nemitt_y=1e-6 betx=9 bety=9"),
                    0, PRIMARIES, 0));
  return job;
}

static sxl_job *injection(const struct backend *which, sxl_elements *line, int64_t capacity) {
  enum { PULSES = 5, EACH = PRIMARIES / PULSES };
  sxl_job *job = job_with_slots(which, line, PROTONS, capacity);
  for (int64_t pulse = PULSES - 1; pulse >= 0; --pulse) {
    sxl_source *source = source_of(PROTONS,
                                   "waterbag nemitt_x=1e-7 nemitt_y=1e-7 betx=9 bety=9 x=%g "
                                   "at_element=6 charge_ratio=-1 mass_ratio=1.001089",
                                   1e-3 * (double)pulse);
    OK(sxl_job_inject(job, 0, source, pulse * EACH, (pulse + 1) * EACH, 2 * pulse));
  }
  return job;
}

struct census {
  int64_t born, alive, finished, queued, spilled;
};

static struct census census_of(sxl_job *job) {
  sxl_table *table = NULL;
  OK(sxl_job_get_census(job, 0, &table));
  KEEP(table);
  const struct census census = {*integers_in(table, "born"), *integers_in(table, "alive"),
                                *integers_in(table, "finished"), *integers_in(table, "queued"),
                                *integers_in(table, "spilled")};
  EXPECT_EQUAL(census.born, census.alive + census.finished + census.queued);
  return census;
}

static sxl_particles *finish(sxl_job *job) {
  OK(sxl_job_finish(job, TURNS));
  sxl_particles *finished = NULL;
  OK(sxl_job_get_finished(job, 0, &finished));
  EXPECT_EQUAL(census_of(job).born, particles_in(finished));
  return KEEP(finished);
}

static sxl_table *histogram_of(sxl_job *job) {
  sxl_table *histogram = NULL;
  OK(sxl_job_get_histogram(job, 0, &histogram));
  return KEEP(histogram);
}

static int64_t count_state(sxl_particles *beam, int64_t state) {
  int64_t count = 0;
  for (int64_t i = 0; i < particles_in(beam); ++i) {
    count += integer_of(beam, "state", i) == state;
  }
  return count;
}

DEVICE_TEST(tracks_are_the_same_for_any_capacity) {
  static const int64_t capacities[] = {64, 1000, 100000};
  sxl_elements *line = ring();
  sxl_particles *decays = finish(cascade(reference_backend(), line, 10000));
  sxl_particles *ions = finish(injection(reference_backend(), line, 10000));
  ck_assert(count_state(decays, SXL_STATE_DECAYED) > PRIMARIES);
  ck_assert(count_state(decays, SXL_STATE_MASSLESS) > 100 && count_state(decays, 1) > 100);
  ck_assert(count_state(ions, SXL_STATE_STRIPPED) > PRIMARIES);
  set_backend_option("particles_per_thread", backend->builds_kernels ? 2 : 0);
  for (int i = 0; i < 2 * COUNT_OF(capacities); i += 1 + backend->builds_kernels) {
    context("%" PRId64 " slots, %d threads", capacities[i / 2], 1 + i % 2);
    set_backend_option("threads", 1 + i % 2);
    EXPECT_SAME_BEAM(finish(cascade(backend, line, capacities[i / 2])), decays);
    EXPECT_SAME_BEAM(finish(injection(backend, line, capacities[i / 2])), ions);
  }
}

static int64_t in_profile(sxl_job *job, const char *name) {
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  return *integers_in(KEEP(profile), name);
}

/* The log of losses and the replays' lists are all that grows with the tracks, and nothing grows
 * with the slots. */
GPU_TEST(only_the_tracks_that_are_kept_cross_the_bus) {
  enum { BYTES_PER_TRACK = 17 * 8 };
  for (int run = 0; run < 4; ++run) {
    const int keeps = run % 2;
    sxl_job *job = (run < 2 ? cascade : injection)(backend, ring(), 20000);
    OK(sxl_job_set_option(job, "keep_finished", keeps));
    OK(sxl_job_track(job, 0));
    OK(sxl_job_clear_profile(job));
    OK(sxl_job_finish(job, TURNS));
    EXPECT_EQUAL(in_profile(job, "particle_bytes_to_host"), 0);
    EXPECT_EQUAL(in_profile(job, "particle_bytes_to_device"), 0);
    const int64_t bytes = in_profile(job, "to_host_bytes");
    const int64_t born = census_of(job).born;
    ck_assert_int_lt(bytes, born * (keeps * BYTES_PER_TRACK + 32));
  }
}

GPU_TEST(tracks_may_stand_at_more_positions_than_a_device_sorts) {
  enum { COUNT = 140000 };
  sxl_particles *slots[2];
  for (int i = 0; i < 2; ++i) {
    sxl_particles *first = beam_of(PROTONS, COUNT, NULL);
    int64_t *turns = NULL;
    OK(sxl_particles_view_integers(first, "at_turn", SXL_WRITE, &turns));
    for (int64_t k = 0; k < COUNT; ++k) {
      turns[k] = COUNT - 1 - k;
    }
    OK(sxl_particles_end_view(first, "at_turn", SXL_WRITE));
    OK(sxl_particles_create_slots(first, COUNT, &slots[i]));
    sxl_job *job = NULL;
    OK(sxl_job_create((i == 0 ? reference_backend() : backend)->controller, ring(), KEEP(slots[i]),
                      &job));
    OK(sxl_job_track_until(KEEP(job), 5));
    EXPECT_EQUAL(integer_of(slots[i], "at_turn", COUNT - 1), 5);
  }
  EXPECT_SAME_BEAM(slots[1], slots[0]);
}

static int32_t refuse(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  (void)user, (void)alive;
  return turns_done <= turns;
}

HOST_TEST(the_census_adds_up_after_every_round) {
  sxl_elements *line = ring();
  sxl_job *job = cascade(reference_backend(), line, 64);
  EXPECT_EQUAL(census_of(job).queued, PRIMARIES);
  OK(sxl_job_set_progress_callback(job, refuse, NULL));
  int rounds = 0;
  while (sxl_job_finish(job, TURNS) == SXL_CANCELLED) {
    ck_assert(census_of(job).alive <= 64);
    ++rounds;
  }
  ck_assert(rounds > PRIMARIES / 64);
  EXPECT_SAME_BEAM(finish(job), finish(cascade(reference_backend(), line, 10000)));
}

HOST_TEST(a_run_in_pieces_leaves_live_tracks_in_their_slots) {
  sxl_elements *line = ring();
  sxl_job *job = injection(reference_backend(), line, 2000);
  OK(sxl_job_track(job, 2));
  EXPECT_EQUAL(census_of(job).queued, PRIMARIES * 4 / 5);
  EXPECT_EQUAL(census_of(job).alive, PRIMARIES / 5);
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(census_of(job).alive, PRIMARIES * 2 / 5);
  EXPECT_SAME_BEAM(finish(job), finish(injection(reference_backend(), line, 64)));
}

DEVICE_TEST(a_full_queue_spills_up_to_a_limit_and_drops_nothing) {
  sxl_elements *line = ring();
  /* Everything splits again and again, so that the cascade outgrows its queue. */
  for (int generation = 0; generation < 3; ++generation) {
    const double mass = 134976800.0 / pow(2.01, generation);
    add(line, "Decay length=1e4 mass=%a first_mass=%a second_mass=%a first_charge=0", mass,
        mass / 2.01, mass / 2.01);
  }
  sxl_job *job = cascade(backend, line, 100);
  set_backend_option("particles_per_thread", 2);
  OK(sxl_job_set_option(job, "keep_finished", 0));
  OK(sxl_job_set_option(job, "host_limit", 128));
  OK(sxl_job_add_histogram_axis(job, 0, "state", -7.5, 1.5, 9));
  OK(sxl_job_add_histogram_axis(job, 0, "at_turn", 0, TURNS, 2));
  EXPECT_ERROR(sxl_job_finish(job, TURNS), SXL_ERROR_MEMORY, "host_limit is 128",
               "no track is lost");
  ck_assert(strstr(sxl_error_message(), "undefined") == NULL);
  ck_assert(census_of(job).alive > 0);
  OK(sxl_job_set_option(job, "host_limit", 1e6));
  OK(sxl_job_set_progress_callback(job, refuse, NULL));
  int64_t spilled = 0;
  while (sxl_job_finish(job, TURNS) == SXL_CANCELLED) {
    spilled += census_of(job).spilled;
  }
  ck_assert(spilled > 0);

  sxl_particles *all = finish(cascade(reference_backend(), line, 10000));
  EXPECT_EQUAL(census_of(job).finished, particles_in(all));
  int64_t expected[9][2] = {{0}};
  for (int64_t i = 0; i < particles_in(all); ++i) {
    const int64_t turn = integer_of(all, "at_turn", i);
    if (turn < TURNS) {
      ++expected[7 + integer_of(all, "state", i)][turn >= TURNS / 2];
    }
  }
  const sxl_table *histogram = histogram_of(job);
  ck_assert_mem_eq(integers_in(histogram, "counts"), expected, sizeof expected);
  EXPECT_EQUAL(*integers_in(histogram, "outside"), count_state(all, 1));
}

/* The moments' count is checked against the starts and ends of tracks that the record shows. */
HOST_TEST(a_barrier_waits_for_every_live_track) {
  enum { MONITOR = 9 };
  sxl_elements *line = ring();
  add(line, "Monitor m moments=1 samples=%d", TURNS);
  sxl_job *job = cascade(reference_backend(), line, 4000);
  OK(sxl_job_inject(job, 0, source_of(&kaons, "kv at_element=4"), 5000, 5100, 7));
  sxl_particles *all = finish(job);
  int64_t expected[TURNS] = {0};
  for (int64_t i = 0; i < particles_in(all); ++i) {
    const int64_t id = integer_of(all, "particle_id", i);
    const int64_t parent = integer_of(all, "parent_id", i);
    int64_t first_turn = id >= 5000 ? 7 : 0;
    for (int64_t low = 0, high = particles_in(all); parent >= 0 && low < high;) {
      const int64_t middle = (low + high) / 2;
      *(integer_of(all, "particle_id", middle) < parent ? &low : &high) =
          middle + (integer_of(all, "particle_id", middle) < parent);
      first_turn = low == high ? integer_of(all, "at_turn", low) : first_turn;
    }
    for (int64_t turn = first_turn; turn < integer_of(all, "at_turn", i); ++turn) {
      ++expected[turn];
    }
  }
  ck_assert_mem_eq(integers_in(record_of(job, 0, MONITOR), "count"), expected, sizeof expected);

  EXPECT_ERROR(sxl_job_finish(cascade(reference_backend(), line, 1000), TURNS),
               SXL_ERROR_UNSUPPORTED, "'m'", "capacity is 1000", "500 more");
  EXPECT_ERROR(sxl_job_finish(cascade(reference_backend(), line, PRIMARIES), TURNS),
               SXL_ERROR_UNSUPPORTED, "every live track");
}

HOST_TEST(primaries_for_a_past_turn_stop_at_every_barrier_on_their_way) {
  sxl_elements *line = line_of("Drift length=1; Monitor moments=1 samples=8; Drift length=1");
  sxl_job *job = job_with_slots(reference_backend(), line, PROTONS, 10);
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv"), 0, 1, 0));
  OK(sxl_job_track(job, 6));
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv at_element=2"), 1, 3, 1));
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv"), 3, 7, 4));
  OK(sxl_job_track(job, 2));
  static const int64_t expected[] = {1, 1, 3, 3, 7, 7, 7, 7};
  ck_assert_mem_eq(integers_in(record_of(job, 0, 1), "count"), expected, sizeof expected);
}

/* In any order of plain additions, the lightest would be rounded away. */
DEVICE_TEST(a_histogram_adds_weights_exactly) {
  enum { LIGHT = 64 };
  static const int64_t capacities[] = {1, 7, 100};
  for (int i = 0; i < COUNT_OF(capacities); ++i) {
    context("%" PRId64 " slots", capacities[i]);
    sxl_job *job = job_with_slots(backend, ring(), PROTONS, capacities[i]);
    OK(sxl_job_add_histogram_axis(job, 0, "y", 0, 0.3, 3));
    static const struct {
      double y, weight;
      int64_t count;
    } parts[] = {
        {0.05, 0x1p60, 1}, {0.05, 4, LIGHT}, {0.25, 0.1, 10}, {0.25, 0, 2}, {0.4, 1e-9, 3}};
    int64_t id = 0;
    for (int part = 0; part < COUNT_OF(parts); id += parts[part++].count) {
      sxl_source *source =
          source_of(PROTONS, "kv at_element=8 y=%a weight=%a", parts[part].y, parts[part].weight);
      OK(sxl_job_inject(job, 0, source, id, id + parts[part].count, 0));
    }
    OK(sxl_job_finish(job, 1));
    const sxl_table *histogram = histogram_of(job);
    const double expected[] = {0x1p60 + 4 * LIGHT, 0, 1};
    ck_assert_mem_eq(reals_in(histogram, "weights"), expected, sizeof expected);
    EXPECT_NEAR(*reals_in(histogram, "outside_weight"), 3 * 1e-9, 0);
    EXPECT_EQUAL(integers_in(histogram, "counts")[2], 12);
    OK(sxl_job_clear_records(job));
    EXPECT_NEAR(*reals_in(histogram_of(job), "weights"), 0, 0);
  }
}

HOST_TEST(a_users_own_particles_can_start_in_the_slots) {
  sxl_particles *slots = NULL;
  OK(sxl_particles_create_slots(BEAM(PROTONS, {.x = 0.5}, {.x = 1e-3}), 3, &slots));
  EXPECT_EQUAL(integer_of(KEEP(slots), "state", 2), SXL_STATE_ABSENT);
  sxl_job *job = job_on(reference_backend(), line_of("LimitRect max_x=0.1"), slots);
  OK(sxl_job_track(job, 3));
  EXPECT_EQUAL(census_of(job).finished, 1);
  set_integer(slots, "state", 2, 1);
  set_integer(slots, "particle_id", 2, 9);
  EXPECT_EQUAL(census_of(job).born, 3);
  sxl_particles *all = finish(job);
  EXPECT_FATE(all, 0, SXL_STATE_APERTURE, 0, 0);
  EXPECT_FATE(all, 2, SXL_STATE_ALIVE, TURNS, 0);
  OK(sxl_job_clear_records(job));
  OK(sxl_job_get_finished(job, 0, &all));
  EXPECT_EQUAL(particles_in(KEEP(all)), 0);
}

HOST_TEST(slots_name_what_is_wrong) {
  const struct backend *cpu = reference_backend();
  sxl_source *source = source_of(&kaons, "kv");
  sxl_job *plain = job_on(cpu, ring(), beam_of(&kaons, 1, NULL));
  EXPECT_ERROR(sxl_job_track(plain, 1), SXL_ERROR_ARGUMENT, "(Decay)", "capacity");
  EXPECT_ERROR(sxl_job_inject(plain, 0, source, 0, 1, 0), SXL_ERROR_ARGUMENT, "not a set of slots");
  sxl_particles *slots = NULL;
  EXPECT_ERROR(sxl_particles_create_slots(beam_of(&kaons, 5, NULL), 4, &slots), SXL_ERROR_ARGUMENT,
               "capacity is 4");

  sxl_job *job = cascade(cpu, ring(), 8);
  EXPECT_ERROR(sxl_job_inject(job, 0, source, 10, 9000, 0), SXL_ERROR_ARGUMENT, "already injected");
  EXPECT_ERROR(sxl_job_inject(job, 0, source, 8000, 9000, -1), SXL_ERROR_ARGUMENT, "turn");
  EXPECT_ERROR(sxl_job_inject(job, 0, source_of(PROTONS, "kv"), 8000, 9000, 0), SXL_ERROR_ARGUMENT,
               "mass0");
  EXPECT_ERROR(sxl_job_track_range(job, 0, 2, 0), SXL_ERROR_UNSUPPORTED, "whole turns");
  EXPECT_ERROR(sxl_job_add_histogram_axis(job, 0, "x", 1, 1, 5), SXL_ERROR_ARGUMENT, "[1, 1)");
  OK(sxl_job_inject(job, 0, source_of(&kaons, "kv at_element=99"), 8000, 9000, 0));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "at_element is 99");
  job = job_with_slots(cpu, line_of("Drift"), PROTONS, 1);
  OK(sxl_job_get_particles(job, 0, &slots));
  set_integer(KEEP(slots), "state", 0, SXL_STATE_APERTURE);
  set_real(slots, "weight", 0, -1);
  OK(sxl_job_add_histogram_axis(job, 0, "x", 0, 1, 5));
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "weight of a finished track is -1");
  EXPECT_ERROR(sxl_job_track(cascade(cpu, line_of("Monitor m samples=1"), 8), 1),
               SXL_ERROR_ARGUMENT, "'m'", "id_count");
}
