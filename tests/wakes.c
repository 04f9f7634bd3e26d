/* Wakes and dampers give the same bits everywhere, and their memory is part of the job. Python's
 * tests have their physics. */
#include "support/grids.h"

#define CELL "Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3; Drift length=2;"
#define TRAIN " bunch_spacing_zeta=0.25 filled_slots=2,4,8"

/* Each takes another way to its fields. */
#define ONE_BUNCH \
  "WakeResonator first kind=longitudinal,flat_vertical r=1e3 q=1 f_r=2e10 " \
  "zeta_range=-0.0039,0.005 num_slices=50 max_outside=0.9;" \
  "WakeFromTable time=0,0.01,0.1 dipolar_xy=0,3,0 constant_y=1e-3,0,0 units=headtail;" \
  "WakeFromImpedance kind=longitudinal frequency=1e8,1e10,9e10 real=0,1e3,0 imag=5,0,-1 " \
  "num_slices=21;" \
  "WakeThickResistiveWall kind=longitudinal,circular radius=0.01 resistivity=1e-6;"
#define MANY_BUNCHES \
  "Wake first resonator_kind=longitudinal,dipolar_y resonator_r=1e6,1e9 resonator_q=1e3,0.3 " \
  "resonator_f_r=2e9,1e9 wall_kind=dipolar_x wall_radius=0.01 wall_resistivity=1e-6 " \
  "wall_length=9 num_turns=3 num_slices=700" TRAIN ";" \
  "BeamLoading r=1e6 q=1e3 f_r=1.2e9 gain=0.1 num_slices=9" TRAIN ";" \
  "TransverseDamper gain_x=0.1 delay=2 qx=0.1 noise_y=1e-6" TRAIN ";"

enum { COUNT = 500, TURNS = 12, FIRST = 5 };

static sxl_elements *ring_for(int bunches) {
  return line_of(CELL "LimitRect max_x=2.5e-3; %s", bunches > 1 ? MANY_BUNCHES : ONE_BUNCH);
}

static sxl_particles *train_of(int bunches) {
  static const double slots[] = {2, 4, 8};
  sxl_particles *beam = cloud_of(COUNT, NULL);
  for (int i = 0; bunches > 1 && i < COUNT; ++i) {
    set_real(beam, "zeta", i, real_of(beam, "zeta", i) - 0.25 * slots[i % bunches]);
  }
  return beam;
}

static sxl_job *job_after(const struct backend *which, int bunches, int turns) {
  sxl_job *job = NULL;
  OK(sxl_job_create(which->controller, ring_for(bunches), train_of(bunches), &job));
  OK(sxl_job_track(KEEP(job), turns));
  return job;
}

static sxl_particles *beam_in(sxl_job *job) {
  sxl_particles *particles = NULL;
  OK(sxl_job_get_particles(job, 0, &particles));
  return KEEP(particles);
}

static sxl_elements *line_in(sxl_job *job) {
  sxl_elements *line = NULL;
  OK(sxl_job_get_elements(job, 0, &line));
  return KEEP(line);
}

/* The run is cut by calls, by a checkpoint that moves it to another device, by an edit that changes
 * nothing, and by the clearing of records. */
DEVICE_TEST(a_cut_run_of_wakes_has_the_bits_of_the_reference) {
  for (int bunches = 1; bunches <= 3; bunches += 2) {
    context("%d bunches", bunches);
    sxl_job *unbroken = job_after(reference_backend(), bunches, TURNS);
    sxl_job *job = job_after(backend, bunches, 5);
    OK(sxl_job_track_range(job, 0, FIRST + 1, 0));
    OK(sxl_job_save(job, path_for("job"), NULL));
    change(line_in(job), "first max_outside=0.95");
    OK(sxl_job_clear_records(job));
    OK(sxl_job_track_until(job, TURNS));
    EXPECT_SAME_BEAM(beam_in(job), beam_in(unbroken));

    OK(sxl_job_load(reference_backend()->controller, path_for("job"), &job, NULL));
    OK(sxl_job_track_until(KEEP(job), TURNS));
    EXPECT_SAME_BEAM(beam_in(job), beam_in(unbroken));
    for (int place = FIRST; place < FIRST + 3; ++place) {
      EXPECT_SAME_TABLE(record_of(job, 0, place), record_of(unbroken, 0, place));
    }
  }
}

/* This shows that the test above would notice a memory that was lost. */
HOST_TEST(a_new_job_remembers_nothing) {
  for (int bunches = 1; bunches <= 3; bunches += 2) {
    sxl_particles *continued = beam_in(job_after(reference_backend(), bunches, 5));
    track_for_reference(ring_for(bunches), continued, 1);
    sxl_particles *unbroken = beam_in(job_after(reference_backend(), bunches, 6));
    int differences = 0;
    for (int i = 0; i < COUNT; ++i) {
      differences += real_of(continued, "px", i) != real_of(unbroken, "px", i);
    }
    ck_assert_int_gt(differences, COUNT / 2);
  }
}

HOST_TEST(the_order_of_the_particles_changes_no_kick) {
  int64_t ids[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    ids[i] = (7 * i + 3) % COUNT;
  }
  EXPECT_PART_OF(track_for_reference(ring_for(1), cloud_of(COUNT, ids), TURNS),
                 track_for_reference(ring_for(1), cloud_of(COUNT, NULL), TURNS));
}

/* One particle falls behind by 1 mm on each turn. The turns behind the fault are queued already. */
DEVICE_TEST(a_beam_that_leaves_its_slices_waits_with_its_memory) {
  sxl_particles *beams[2];
  for (int i = 0; i < 2; ++i) {
    sxl_elements *line = line_of("Drift length=20; WakeResonator w kind=longitudinal r=1e3 q=1e5 "
                                 "f_r=1e9 zeta_range=-0.0105,0.0105 num_slices=21 max_outside=%d",
                                 1 - i);
    OK(sxl_elements_set_option(line, "global_limit", 100));
    beams[i] = BEAM(PROTONS, {.px = 1e-2}, {.zeta = 1e-3});
    set_reals(beams[i], "weight", (const double[]){1e9, 1e9});
    sxl_job *job = job_on(i == 0 ? reference_backend() : backend, line, beams[i]);
    if (i > 0) {
      EXPECT_ERROR(sxl_job_track(job, 30), SXL_ERROR_ARGUMENT, "tracked on: element 'w'",
                   "50% of the beam's charge has left zeta_range [-0.0105, 0.0105]");
      EXPECT_FATE(beams[i], 0, SXL_STATE_ALIVE, 10, 1);
      change(line, "w max_outside=1");
    }
    OK(sxl_job_track_until(job, 30));
  }
  EXPECT_SAME_BEAM(beams[1], beams[0]);
}

/* C and Fortran read HEADTAIL's tables in this way. */
HOST_TEST(a_table_may_lack_its_header) {
  static const char *const texts[] = {"0 1.5\n2\t-3e0\n", "# time in ns\r\n\r\n0,1.5\r\n2, -3\r\n",
                                      "0;1,5\n2;-3\n", "0 1,5\n2 -3\n",
                                      "# dipolar_x time\n1.5 0\n-3 2\n"};
  for (int i = 0; i < COUNT_OF(texts); ++i) {
    context("%s", texts[i]);
    sxl_table *table = NULL;
    OK(sxl_table_load_csv(write_file("wake", texts[i]), "time,dipolar_x", "header", &table));
    EXPECT_NEAR(reals_in(KEEP(table), "time")[1], 2, 0);
    EXPECT_NEAR(reals_in(table, "dipolar_x")[0], 1.5, 0);
  }
  sxl_table *table = NULL;
  EXPECT_ERROR(sxl_table_load_csv(write_file("wake", "0 1 2\n"), "time,x", "header", &table),
               SXL_ERROR_FORMAT, "line 1", "3 for 2");
  EXPECT_ERROR(sxl_table_load_csv(write_file("wake", "0 1\n"), "time,x", "", &table),
               SXL_ERROR_FORMAT, "starts with numbers");
}
