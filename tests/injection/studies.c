/* Faults in each kind of study. */
#include "injection/paths.h"

static void run_study(sxl_controller *controller, sxl_study *study, const char *checkpoint) {
  ATTEMPT_TABLE(sxl_study_run(study, controller, checkpoint, NULL, NULL, &table));
}

static void dynamic_aperture(sxl_controller *controller) {
  sxl_elements *ring = linear_ring();
  sxl_study *study = study_of(ring, "da r_max=0.02 turns=2 angles=1 steps=3");
  ATTEMPT(sxl_study_add_variant(study, ring, NULL));
  run_study(controller, study, NULL);
}

static void frequency_map(sxl_controller *controller) {
  run_study(controller,
            study_of(linear_ring(), "fma x_max=1e-3 y_max=1e-3 x_steps=1 y_steps=1 turns=32"),
            NULL);
}

static void acceptance(sxl_controller *controller) {
  run_study(controller, study_of(linear_ring(), "acceptance turns=2 steps=2 rounds=2"), NULL);
}

static void loss_map(sxl_controller *controller) {
  sxl_elements *ring = linear_ring();
  sxl_particles *beam = BEAM(PROTONS, {.x = 0.02}, {.x = 0.0});
  sxl_source *source = source_of(PROTONS, "kv nemitt_x=1e-4");
  sxl_study *study = NULL;
  ATTEMPT(sxl_study_create("lossmap", ring, &study));
  OK(sxl_study_set_option(KEEP(study), "turns", 2));
  ATTEMPT(sxl_study_set_source(study, source, 0, 3));
  run_study(controller, study, NULL);
  ATTEMPT(sxl_study_set_particles(study, beam));
  run_study(controller, study, path_for("study"));
  run_study(controller, study, path_for("study"));
}

static void instability(sxl_controller *controller) {
  sxl_elements *ring = line_of("LineSegmentMap length=100 qx=0.27 qy=0.2 qs=0.05 bets=10;"
                               "WakeResonator kind=dipolar_x r=1e6 q=1 f_r=1e9 num_slices=4");
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  sxl_study *study = study_of(
      ring, "instability turns=16 points=2 threshold_points=0 population=1e9 chromaticity_max=1");
  sxl_particles *beam = BEAM(PROTONS, {.x = 1e-3, .zeta = 0.1}, {.zeta = -0.1});
  ATTEMPT(sxl_study_set_particles(study, beam));
  run_study(controller, study, NULL);
}

MEMORY_TEST(instability)
MEMORY_TEST(dynamic_aperture)
MEMORY_TEST(frequency_map)
MEMORY_TEST(acceptance)
MEMORY_TEST(loss_map)

DISK_TEST(loss_map)

SLOW_DEVICE_FAULT_TEST(dynamic_aperture)
