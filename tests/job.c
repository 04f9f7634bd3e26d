/* Where track calls take particles. */
#include "support/support.h"

/* With px = 1/1024, x counts the metres tracked, and so says which drifts were passed. */
static sxl_elements *ruler(void) {
  return line_of("Drift length=1 model=expanded; Drift length=2 model=expanded; Marker; Drift "
                 "length=4 model=expanded; Drift length=8 model=expanded");
}

static sxl_particles *odometers(int count) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int i = 0; i < count; ++i) {
    set_real(beam, "px", i, 1.0 / 1024);
  }
  return beam;
}

#define EXPECT_AT(beam, index, turn, element, metres) \
  do { \
    EXPECT_FATE(beam, index, SXL_STATE_ALIVE, turn, element); \
    EXPECT_NEAR(1024 * real_of(beam, "x", index), metres, 0); \
  } while (0)

DEVICE_TEST(each_particle_goes_its_turns_from_its_own_place) {
  sxl_particles *beam = odometers(4);
  sxl_job *job = job_for(ruler(), beam);
  set_integer(beam, "at_turn", 1, 1000);
  set_integer(beam, "at_element", 2, 3);
  set_integer(beam, "at_element", 3, 5);
  OK(sxl_job_track(job, 0));
  EXPECT_AT(beam, 2, 0, 3, 0);
  OK(sxl_job_track(job, 3));
  EXPECT_AT(beam, 0, 3, 0, 45);
  EXPECT_AT(beam, 1, 1003, 0, 45);
  EXPECT_AT(beam, 2, 3, 0, 42);
  EXPECT_AT(beam, 3, 3, 0, 30);
}

DEVICE_TEST(tracking_until_a_turn_leaves_those_past_it) {
  sxl_particles *beam = odometers(4);
  sxl_job *job = job_for(ruler(), beam);
  set_integer(beam, "at_turn", 1, 3);
  set_integer(beam, "at_element", 1, 1);
  set_integer(beam, "at_turn", 2, 5);
  set_integer(beam, "at_element", 2, 1);
  set_integer(beam, "at_turn", 3, 9);
  OK(sxl_job_track_until(job, 5));
  EXPECT_AT(beam, 0, 5, 0, 75);
  EXPECT_AT(beam, 1, 5, 0, 29);
  EXPECT_AT(beam, 2, 5, 1, 0);
  EXPECT_AT(beam, 3, 9, 0, 0);
  OK(sxl_job_track_until(job, 6));
  EXPECT_AT(beam, 1, 6, 0, 44);
  EXPECT_AT(beam, 2, 6, 0, 14);
}

DEVICE_TEST(a_range_ends_at_its_end_or_finishes_the_turn) {
  sxl_particles *beam = odometers(2);
  sxl_job *job = job_for(ruler(), beam);
  set_integer(beam, "at_turn", 1, 7);
  OK(sxl_job_track_range(job, 1, 4, 0));
  EXPECT_AT(beam, 0, 0, 4, 6);
  OK(sxl_job_track_range(job, 0, 2, 1));
  EXPECT_AT(beam, 0, 1, 0, 9);
  OK(sxl_job_track_range(job, 3, 3, 0));
  EXPECT_AT(beam, 0, 1, 3, 9);
  OK(sxl_job_track_range(job, 0, 5, 0));
  EXPECT_AT(beam, 0, 1, 5, 24);
  OK(sxl_job_track_range(job, 0, 0, 1));
  EXPECT_AT(beam, 0, 2, 0, 24);
  EXPECT_AT(beam, 1, 9, 0, 24);
}

DEVICE_TEST(a_range_may_start_at_each_particles_own_element) {
  static const int metres[] = {7, 6, 4, 4, 0};
  for (int finish = 0; finish < 2; ++finish) {
    sxl_particles *beam = odometers(6);
    sxl_job *job = job_for(ruler(), beam);
    for (int i = 0; i < 6; ++i) {
      set_integer(beam, "at_element", i, i);
    }
    OK(sxl_job_track_range(job, SXL_OWN_ELEMENT, 4, finish));
    for (int i = 0; i < 5; ++i) {
      EXPECT_AT(beam, i, finish, finish ? 0 : 4, metres[i]);
    }
    EXPECT_AT(beam, 5, 0, 5, 0);
  }
}

DEVICE_TEST(a_turn_in_parts_agrees_with_a_whole_one_to_rounding) {
  sxl_elements *ring = busy_ring();
  sxl_particles *whole = track(ring, busy_beam(64, NULL), 1);
  sxl_particles *parts = busy_beam(64, NULL);
  sxl_job *job = job_for(ring, parts);
  OK(sxl_job_track_range(job, 0, 100, 0));
  OK(sxl_job_track_range(job, SXL_OWN_ELEMENT, 3000, 0));
  OK(sxl_job_track(job, 1));
  for (int i = 0; i < 64; i += 8) {
    context("particle %d", i);
    EXPECT_FATE(parts, i, SXL_STATE_ALIVE, 1, 0);
    EXPECT_POINT(point_of(parts, i), point_of(whole, i), 1e-13);
  }
}

DEVICE_TEST(a_trace_has_a_sample_at_each_element) {
  static const int metres[] = {0, 2, 2, 6};
  sxl_particles *beam = odometers(2);
  sxl_job *job = job_for(ruler(), beam);
  sxl_table *none = NULL;
  EXPECT_ERROR(sxl_job_get_trace(job, 0, &none), SXL_ERROR_NOT_FOUND, "not been traced");
  set_integer(beam, "at_turn", 1, 4);
  OK(sxl_job_trace(job, 1, 4, 1));
  EXPECT_AT(beam, 1, 5, 0, 6);
  OK(sxl_job_track(job, 1));
  const sxl_table *trace = trace_of(job, 0);
  EXPECT_EQUAL(extent_of(trace, "x", 0), 4);
  EXPECT_EQUAL(extent_of(trace, "x", 1), 2);
  for (int i = 0; i < 8; ++i) {
    const int row = i / 2;
    EXPECT_EQUAL(integers_in(trace, "at_element")[row], 1 + row);
    EXPECT_NEAR(1024 * reals_in(trace, "x")[i], metres[row], 0);
    EXPECT_EQUAL(integers_in(trace, "at_turn")[i], i % 2 ? 4 : 0);
  }
}

DEVICE_TEST(a_trace_says_why_a_sample_is_missing) {
  enum { ABSENT = SXL_STATE_ABSENT };
  static const int64_t states[4][3] = {{1, 1, ABSENT}, {1, 1, ABSENT}, {1, 0, 1}, {1, 0, 1}};
  sxl_particles *beam = BEAM(PROTONS, {.x = 0}, {.px = 0.1}, {.x = 0.1});
  sxl_job *job = job_for(line_of("Drift length=1; LimitRect max_x=0.01; Monitor moments=1"), beam);
  set_integer(beam, "at_element", 2, 2);
  OK(sxl_job_trace(job, SXL_OWN_ELEMENT, 3, 0));
  EXPECT_FATE(beam, 1, SXL_STATE_APERTURE, 0, 1);
  for (int i = 0; i < 12; ++i) {
    EXPECT_EQUAL(integers_in(trace_of(job, 0), "state")[i], states[i / 3][i % 3]);
  }
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 2), "count"), 2);
}

DEVICE_TEST(in_four_dimensions_zeta_and_delta_act_and_never_change) {
  static const char magnets[] =
      "Drift length=2; Multipole knl=0.01,0.1 hxl=0.01; DriftExact length=1;"
      "RFMultipole knl=1e-4 frequency=4e8 voltage=1e6 lag=30";
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  sxl_job *job = job_for(line_of("%s", magnets), beam);
  OK(sxl_job_set_option(job, "freeze_longitudinal", 1));
  double frozen = 0.0;
  OK(sxl_job_get_option(job, "freeze_longitudinal", &frozen));
  EXPECT_NEAR(frozen, 1, 0);
  OK(sxl_job_track(job, 1));

  point expected =
      map(line_of("Drift length=2; Multipole knl=0.01,0.1 hxl=0.01; DriftExact length=1"), PROTONS,
          generic_point);
  expected.px -= (double)(1e-4 * cosl(2 * PI * 4e8 * generic_point.zeta /
                                      (beta_of(PROTONS, 0) * LIGHT_SPEED)));
  expected.zeta = generic_point.zeta;
  expected.delta = generic_point.delta;
  EXPECT_POINT(point_of(beam, 0), expected, 1e-17);
  EXPECT_NEAR(real_of(beam, "zeta", 0), generic_point.zeta, 0);
  EXPECT_NEAR(real_of(beam, "delta", 0), generic_point.delta, 0);
}

DEVICE_TEST(a_coasting_beam_slips_and_keeps_its_energy) {
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  sxl_job *job = job_for(line_of("Drift length=2; Cavity voltage=1e6 lag=30"), beam);
  OK(sxl_job_set_option(job, "coasting", 1));
  OK(sxl_job_track(job, 1));
  EXPECT_POINT(point_of(beam, 0), map(line_of("Drift length=2"), PROTONS, generic_point), 0);
}

DEVICE_TEST(several_sets_share_a_line_and_keep_their_own_species_and_records) {
  sxl_elements *line = line_of("Monitor samples=3");
  add_common_ops(line);
  sxl_job *job = job_for(line, busy_beam(5, NULL));
  sxl_particles *beams[SPECIES];
  for (int i = 0; i < SPECIES; ++i) {
    int64_t set = 0;
    beams[i] = beam_of(&all_species[i], 1, &generic_point);
    OK(sxl_job_add_particles(job, beams[i], &set));
    EXPECT_EQUAL(set, i + 1);
  }
  EXPECT_ERROR(sxl_job_add_particles(job, beams[1], NULL), SXL_ERROR_ARGUMENT, "already set 2");
  OK(sxl_job_track(job, 3));
  for (int i = 0; i < SPECIES; ++i) {
    sxl_particles *alone = beam_of(&all_species[i], 1, &generic_point);
    sxl_job *own = job_on(reference_backend(), line, alone);
    OK(sxl_job_track(own, 3));
    EXPECT_SAME_BEAM(beams[i], alone);
    EXPECT_SAME_TABLE(record_of(job, i + 1, 0), record_of(own, 0, 0));
  }
}

DEVICE_TEST(an_empty_line_only_counts_turns) {
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  sxl_job *job = job_for(line_of(";"), beam);
  OK(sxl_job_track(job, 1000));
  OK(sxl_job_trace(job, 0, 0, 1));
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 1001, 0);
  EXPECT_POINT(point_of(beam, 0), generic_point, 0);
  EXPECT_NEAR(*reals_in(trace_of(job, 0), "x"), generic_point.x, 0);
}

DEVICE_TEST(an_empty_set_or_none_is_tracked_at_once) {
  sxl_elements *line = line_of("Monitor samples=2; Monitor moments=1; Drift length=1");
  OK(sxl_job_track(job_for(line, NULL), 1000000000000000));
  sxl_job *job = job_for(line, beam_of(PROTONS, 0, NULL));
  OK(sxl_job_track(job, 1000000000000000));
  OK(sxl_job_trace(job, 0, 3, 0));
  EXPECT_EQUAL(extent_of(record_of(job, 0, 0), "x", 1), 0);
  EXPECT_EQUAL(*integers_in(record_of(job, 0, 1), "at_turn"), -1);
  EXPECT_EQUAL(extent_of(trace_of(job, 0), "x", 0), 4);
}

DEVICE_TEST(the_state_decides_who_is_tracked) {
  sxl_particles *beam = odometers(3);
  sxl_job *job = job_for(ruler(), beam);
  set_integer(beam, "state", 0, 7);
  set_integer(beam, "state", 1, -33);
  set_real(beam, "p0c", 1, NAN);
  set_integer(beam, "at_element", 1, -5);
  set_integer(beam, "state", 2, 0);
  OK(sxl_job_track(job, 1));
  EXPECT_FATE(beam, 0, 7, 1, 0);
  EXPECT_FATE(beam, 1, -33, 0, -5);
  EXPECT_FATE(beam, 2, 0, 0, 0);
  set_integer(beam, "state", 2, SXL_STATE_ALIVE);
  OK(sxl_job_track(job, 1));
  EXPECT_AT(beam, 2, 1, 0, 15);
  set_integer(beam, "state", 1, SXL_STATE_ALIVE);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "particle 1", "p0c");
}

DEVICE_TEST(a_refused_call_moves_nothing) {
  sxl_particles *beam = odometers(2);
  sxl_particles *second = odometers(1);
  sxl_job *job = job_for(ruler(), beam);
  OK(sxl_job_add_particles(job, second, NULL));
  EXPECT_ERROR(sxl_job_track(job, -1), SXL_ERROR_ARGUMENT, "turns is -1");
  EXPECT_ERROR(sxl_job_track_until(job, INT64_MAX), SXL_ERROR_ARGUMENT, "1e15");
  EXPECT_ERROR(sxl_job_track_range(job, 3, 2, 0), SXL_ERROR_ARGUMENT, "[3, 2)");
  EXPECT_ERROR(sxl_job_track_range(job, -2, 2, 0), SXL_ERROR_ARGUMENT, "[-2, 2)");
  EXPECT_ERROR(sxl_job_trace(job, 0, 6, 0), SXL_ERROR_ARGUMENT, "[0, 6)", "5 elements");
  EXPECT_ERROR(sxl_job_set_option(job, "freeze", 1), SXL_ERROR_NOT_FOUND, "freeze_longitudinal");

  set_integer(second, "at_element", 0, 6);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "at_element is 6");
  set_integer(second, "at_element", 0, -1);
  EXPECT_ERROR(sxl_job_track(job, 1), SXL_ERROR_ARGUMENT, "at_element is -1");
  set_integer(second, "at_element", 0, 0);
  static const char *const fields[] = {"p0c", "mass_ratio", "weight"};
  for (int i = 0; i < COUNT_OF(fields); ++i) {
    set_real(second, fields[i], 0, -1);
    EXPECT_ERROR(sxl_job_track_range(job, 3, 4, 0), SXL_ERROR_ARGUMENT, "particle 0", fields[i]);
    set_real(second, fields[i], 0, 1);
  }
  EXPECT_AT(beam, 0, 0, 0, 0);
  OK(sxl_job_track(job, 1));
  EXPECT_AT(beam, 0, 1, 0, 15);
}

DEVICE_TEST(a_refused_trace_keeps_the_last_one) {
  sxl_particles *second = odometers(1);
  sxl_job *job = job_for(ruler(), odometers(2));
  OK(sxl_job_add_particles(job, second, NULL));
  OK(sxl_job_trace(job, 0, 5, 1));
  const sxl_table *before = trace_of(job, 0);
  set_real(second, "p0c", 0, -1);
  EXPECT_ERROR(sxl_job_trace(job, 0, 2, 1), SXL_ERROR_ARGUMENT, "p0c");
  EXPECT_SAME_TABLE(trace_of(job, 0), before);
}

DEVICE_TEST(handles_may_be_released_in_any_order) {
  /* A controller of its own would build its kernels again, which is slow. */
  const int orders = backend->builds_kernels ? 1 : 24;
  for (int order = 0; order < orders; ++order) {
    sxl_controller *controller = NULL;
    sxl_elements *line = NULL;
    sxl_particles *beam = NULL;
    sxl_job *job = NULL;
    OK(sxl_controller_create(text_of("%.*s", (int)strcspn(backend->name, "+"), backend->name),
                             &controller));
    OK(sxl_controller_set_option(controller, "emulate_gpu", strchr(backend->name, '+') != NULL));
    OK(sxl_elements_copy(ruler(), &line));
    OK(sxl_particles_copy(odometers(1), &beam));
    OK(sxl_job_create(controller, line, beam, &job));
    show_common_ops(job, line);
    OK(sxl_job_track(job, 1));

    int left[] = {0, 1, 2, 3};
    int turns = 1;
    for (int count = 4, code = order; count > 0; code /= count--) {
      const int next = left[code % count];
      memmove(&left[code % count], &left[code % count + 1],
              (count - 1 - code % count) * sizeof *left);
      if (next == 0) {
        sxl_controller_release(controller);
      } else if (next == 1) {
        sxl_elements_release(line);
      } else if (next == 2) {
        sxl_job_release(job);
        job = NULL;
      } else {
        EXPECT_AT(beam, 0, turns, 0, 15 * turns);
        sxl_particles_release(beam);
      }
      if (job != NULL) {
        OK(sxl_job_track(job, 1));
        ++turns;
      }
    }
  }
}
