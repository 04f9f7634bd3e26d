/* IntrabeamScattering. tests/python compares its physics with the rates. */
#include "support/rank_group.h"

enum { COUNT = 701, TURNS = 12, KICK = 2 };

static void take_optics(sxl_elements *line, const char *name, int32_t *status) {
  sxl_optics *optics = NULL;
  OK(sxl_optics_create(line, &optics));
  *status = sxl_elements_take_optics(line, name, optics);
  sxl_optics_release(optics);
}

static sxl_elements *bare_ring(void) {
  sxl_elements *line = line_of("LineSegmentMap length=50 qx=0.31 qy=0.22 betx=9 bety=7 alfx=0.5 "
                               "dx=2 dpy=0.01 qs=0.02 bets=-300; LimitRect max_x=9e-3;"
                               "IntrabeamScattering ibs scale_strength=2e7");
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return line;
}

static sxl_elements *scattering_ring(void) {
  sxl_elements *line = bare_ring();
  int32_t status = 0;
  take_optics(line, "ibs", &status);
  OK(status);
  return line;
}

static sxl_particles *share_of(int64_t begin, int64_t end) {
  sxl_source *source = source_of(PROTONS, "gaussian nemitt_x=2e-6 nemitt_y=1e-6 betx=9 bety=7 "
                                          "sigma_zeta=0.03 sigma_delta=1e-4 weight=1e8");
  sxl_particles *beam = NULL;
  OK(sxl_source_generate(source, reference_backend()->controller, begin, end, &beam));
  return KEEP(beam);
}

DEVICE_TEST(scattering_has_the_same_bits_however_the_run_is_cut) {
  sxl_elements *line = scattering_ring();
  sxl_particles *expected = share_of(0, COUNT);
  sxl_job *reference = job_on(reference_backend(), line, expected);
  OK(sxl_job_track(reference, TURNS));
  ck_assert(*reals_in(record_of(reference, 0, KICK), "sigma_delta") > 1.2e-4);
  ck_assert_int_lt(*integers_in(record_of(reference, 0, KICK), "count"), COUNT);

  sxl_job *job = job_for(line, share_of(0, COUNT));
  OK(sxl_job_track(job, 2));
  OK(sxl_job_clear_records(job));
  OK(sxl_job_track(job, 3));
  OK(sxl_job_save(job, path_for("job"), NULL));
  sxl_job *resumed = NULL;
  OK(sxl_job_load(backend->controller, path_for("job"), &resumed, NULL));
  OK(sxl_job_track_until(KEEP(resumed), TURNS));
  sxl_particles *beam = NULL;
  OK(sxl_job_get_particles(resumed, 0, &beam));
  EXPECT_SAME_BEAM(KEEP(beam), expected);
}

static int32_t track_member(struct member *member) {
  return sxl_job_track(member->job, TURNS);
}

HOST_TEST(scattering_spans_the_ranks) {
  static const int64_t cuts[] = {0, 0, 300, COUNT};
  sxl_elements *line = scattering_ring();
  sxl_particles *all = track_for_reference(line, share_of(0, COUNT), TURNS);
  struct rank_group *group = group_of(reference_backend(), 3);
  for (int rank = 0; rank < COUNT_OF(cuts) - 1; ++rank) {
    struct member *member = &group->members[rank];
    member->beam = share_of(cuts[rank], cuts[rank + 1]);
    OK(sxl_job_create(member->controller, line, member->beam, &member->job));
    KEEP(member->job);
  }
  run_group(group, track_member);
  EXPECT_OUTCOME(group, SXL_OK, "");
  for (int rank = 0; rank < group->size; ++rank) {
    EXPECT_PART_OF(group->members[rank].beam, all);
  }
}

HOST_TEST(scattering_leaves_a_frozen_delta_and_a_lone_particle) {
  sxl_elements *line = scattering_ring();
  sxl_particles *beam = share_of(0, COUNT);
  sxl_job *job = job_on(reference_backend(), line, beam);
  OK(sxl_job_set_option(job, "freeze_longitudinal", 1));
  OK(sxl_job_track(job, 2));
  EXPECT_NEAR(real_of(beam, "delta", 5), real_of(share_of(0, COUNT), "delta", 5), 0);
  sxl_particles *lone = track_for_reference(line, share_of(0, 1), 2);
  change(line, "ibs scale_strength=0");
  EXPECT_SAME_BEAM(lone, track_for_reference(line, share_of(0, 1), 2));
}

static int32_t try_turn(sxl_elements *line, sxl_particles *beam) {
  return sxl_job_track(job_on(reference_backend(), line, beam), 1);
}

HOST_TEST(scattering_refuses_what_it_cannot_do) {
  EXPECT_ERROR(try_turn(bare_ring(), share_of(0, 9)), SXL_ERROR_ARGUMENT, "'ibs'", "take_optics");
  sxl_elements *line = scattering_ring();
  EXPECT_ERROR(try_turn(line, beam_of(PROTONS, 3, NULL)), SXL_ERROR_ARGUMENT,
               "horizontal emittance is 0");
  sxl_particles *mixed = share_of(0, 9);
  set_real(mixed, "mass_ratio", 1, 2);
  EXPECT_ERROR(try_turn(line, mixed), SXL_ERROR_UNSUPPORTED, "only the reference species");
  change(line, "ibs slice_width=1e-12");
  EXPECT_ERROR(try_turn(line, share_of(0, 9)), SXL_ERROR_UNSUPPORTED, "a larger slice_width");
  add(line, "IntrabeamScattering second");
  int32_t status = 0;
  take_optics(line, "second", &status);
  EXPECT_ERROR(status, SXL_ERROR_ARGUMENT, "at the indices 2 and 3");
}
