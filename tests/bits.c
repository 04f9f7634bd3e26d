/* The same bits everywhere. Each test compares with one run of portable C on one thread. */
#include "support/support.h"

#include <fenv.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum { TURNS = 4, MANY = 10001, SOME = 301 };

/* These two outlive the tests, since they take long to make. */
static sxl_elements *shared_ring;
static sxl_particles *shared_answer;

static sxl_elements *ring(void) {
  if (shared_ring == NULL) {
    shared_ring = busy_ring();
    sxl_elements_retain(shared_ring);
  }
  return shared_ring;
}

static sxl_particles *answer(void) {
  if (shared_answer == NULL) {
    shared_answer = track_for_reference(ring(), busy_beam(MANY, NULL), TURNS);
    sxl_particles_retain(shared_answer);
  }
  return shared_answer;
}

HOST_TEST(the_workload_has_several_segments_and_every_cause_of_loss) {
  sxl_table *summary = NULL;
  OK(sxl_elements_summarize(ring(), &summary));
  ck_assert_int_ge(*integers_in(KEEP(summary), "segments"), 3);

  static const int64_t states[] = {SXL_STATE_ALIVE, SXL_STATE_APERTURE, SXL_STATE_GLOBAL_LIMIT,
                                   SXL_STATE_UNPHYSICAL};
  for (int s = 0; s < COUNT_OF(states); ++s) {
    int after_the_first_turn = 0;
    for (int i = 0; i < SOME; ++i) {
      after_the_first_turn +=
          integer_of(answer(), "state", i) == states[s] && integer_of(answer(), "at_turn", i) > 0;
    }
    ck_assert_msg(after_the_first_turn > 0, "no particle ends in state %" PRId64, states[s]);
  }
}

DEVICE_TEST(the_number_of_particles_changes_no_bit) {
  static const int counts[] = {1, 3, 37, MANY};
  for (int i = 0; i < COUNT_OF(counts); ++i) {
    context("%d particles", counts[i]);
    EXPECT_PART_OF(track(ring(), busy_beam(counts[i], NULL), TURNS), answer());
  }
}

/* One turn of these is several times the work for which a thread is started. */
DEVICE_TEST(the_number_of_threads_changes_no_bit) {
  static const int threads[] = {1, 2, 5};
  for (int i = 0; i < (backend->builds_kernels ? 1 : COUNT_OF(threads)); ++i) {
    context("%d threads", threads[i]);
    set_backend_option("threads", threads[i]);
    EXPECT_PART_OF(track(ring(), busy_beam(1001, NULL), TURNS), answer());
  }
}

DEVICE_TEST(the_particles_per_thread_change_no_bit) {
  for (int ways = 1; ways <= 4; ways *= 2) {
    context("%d particles per thread", ways);
    set_backend_option("particles_per_thread", ways);
    EXPECT_PART_OF(track(ring(), busy_beam(601, NULL), TURNS), answer());
  }
}

DEVICE_TEST(the_order_of_the_particles_changes_no_bit) {
  int64_t ids[SOME];
  for (int64_t i = 0; i < SOME; ++i) {
    ids[i] = (i * 7919 + 13) % MANY;
  }
  sxl_particles *beam = track(ring(), busy_beam(SOME, ids), TURNS);
  EXPECT_PART_OF(beam, answer());
  for (int i = 0; i < SOME; ++i) {
    EXPECT_EQUAL(integer_of(beam, "particle_id", i), ids[i]);
  }
}

DEVICE_TEST(cutting_the_run_changes_no_bit) {
  sxl_particles *beam = busy_beam(SOME, NULL);
  sxl_job *job = job_for(ring(), beam);
  OK(sxl_job_track(job, 1));
  OK(sxl_job_track_range(job, 0, places_in(ring()), 1));
  beam = track(ring(), copy_of_beam(beam), 1);
  OK(sxl_job_track_until(job_for(ring(), beam), TURNS));
  EXPECT_PART_OF(beam, answer());
}

DEVICE_TEST(the_length_of_a_launch_changes_no_bit) {
  for (int seconds = 0; seconds <= 3600; seconds += 3600) {
    set_backend_option("launch_seconds", seconds);
    EXPECT_PART_OF(track(ring(), busy_beam(SOME, NULL), TURNS), answer());
  }
}

DEVICE_TEST(recording_at_the_end_of_the_turn_changes_no_bit) {
  sxl_elements *line = copy_of_line(ring());
  add(line, "Monitor samples=%d; Monitor samples=%d moments=1", TURNS, TURNS);
  sxl_particles *beam = busy_beam(SOME, NULL);
  sxl_job *job = job_for(line, beam);
  sxl_job *reference = job_on(reference_backend(), line, busy_beam(SOME, NULL));
  OK(sxl_job_track(job, TURNS));
  OK(sxl_job_track(reference, TURNS));
  EXPECT_PART_OF(beam, answer());
  for (int64_t place = places_in(ring()); place < places_in(line); ++place) {
    EXPECT_SAME_TABLE(record_of(job, 0, place), record_of(reference, 0, place));
  }
}

DEVICE_TEST(a_set_moves_between_devices) {
  sxl_particles *beam = busy_beam(SOME, NULL);
  sxl_job *jobs[] = {job_for(ring(), beam), job_on(reference_backend(), ring(), beam)};
  for (int turn = 0; turn < TURNS; ++turn) {
    OK(sxl_job_track(jobs[turn % 2], 1));
  }
  EXPECT_PART_OF(beam, answer());
}

/* Gives the modes as one number, after setting flush-to-zero if asked to and able to. */
static uint64_t control_register(bool flush) {
#if defined(__SSE2__)
  enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40, FLAGS = 0x3f };
  _mm_setcsr(_mm_getcsr() | (flush ? FLUSH_TO_ZERO | DENORMALS_ARE_ZERO : 0));
  return _mm_getcsr() & ~(unsigned)FLAGS;
#elif defined(__aarch64__)
  uint64_t control = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  control |= (uint64_t)flush << 24;
  __asm__ volatile("msr fpcr, %0" : : "r"(control));
  return control;
#else
  (void)flush;
  return (uint64_t)fegetround();
#endif
}

/* The line is compiled, too, under the caller's modes. */
static void track_in_odd_modes(sxl_elements *line, sxl_particles *beam, int rounding) {
  sxl_job *job = job_for(line, beam);
  OK(sxl_elements_set_option(line, "exact_drifts", 0));
  fenv_t usual;
  fegetenv(&usual);
  fesetround(rounding);
  const uint64_t before = control_register(true);
  const int32_t status = sxl_job_track(job, TURNS);
  const uint64_t after = control_register(false);
  fesetenv(&usual);
  OK(status);
  ck_assert_uint_eq(after, before);
}

DEVICE_TEST(the_callers_floating_point_modes_change_no_bit_and_are_kept) {
  static const int roundings[] = {FE_UPWARD, FE_TOWARDZERO};
  set_backend_option("threads", 2);
  for (int i = 0; i < COUNT_OF(roundings); ++i) {
    sxl_particles *beam = busy_beam(SOME, NULL);
    track_in_odd_modes(ring(), beam, roundings[i]);
    EXPECT_PART_OF(beam, answer());
  }
  sxl_particles *tiny = BEAM(PROTONS, {.px = 0x1p-1060});
  track_in_odd_modes(line_of("Drift length=0.25 model=expanded"), tiny, FE_TONEAREST);
  EXPECT_NEAR(real_of(tiny, "x", 0), 0x1p-1060, 0);
}

/* The other tests use the kernel that has all the common ops. */
DEVICE_TEST(a_kernel_with_only_the_ops_in_use_changes_no_bit) {
  sxl_elements *line = line_of("Drift length=2; Multipole knl=0,0.1; LimitRect max_x=0.02");
  sxl_particles *beam = busy_beam(37, NULL);
  sxl_particles *expected = track_for_reference(line, copy_of_beam(beam), 2);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, beam, &job));
  OK(sxl_job_track(KEEP(job), 2));
  EXPECT_SAME_BEAM(beam, expected);
  add_common_ops(line);
  OK(sxl_job_track(job, 2));
  EXPECT_SAME_BEAM(beam, track_for_reference(line, expected, 2));
}
