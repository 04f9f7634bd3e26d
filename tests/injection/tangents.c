/* Faults in the tangents of tracking. */
#include "injection/paths.h"

/* The rotation is fitted twice, since an operand that chooses a branch has a kink at 0. */
static void tangents(sxl_controller *controller) {
  sxl_elements *line =
      for_protons(line_of("Multipole m knl=0,0,1; Drift length=1; Multipole r knl=0,1"));
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line, BEAM(PROTONS, {.x = 1e-3}, {.y = 2e-3}), &job));
  KEEP(job);
  ATTEMPT_TABLE(sxl_job_track_tangents(job, 0, 1, "m.knl[1],r.rot_y_rad", &table));
}

static void lyapunov_indicator(sxl_controller *controller) {
  sxl_study *study =
      study_of(linear_ring(), "fma x_max=1e-3 y_max=1e-3 x_steps=1 y_steps=1 turns=32 fli=1");
  ATTEMPT_TABLE(sxl_study_run(study, controller, NULL, NULL, NULL, &table));
}

MEMORY_TEST(tangents)
MEMORY_TEST(lyapunov_indicator)
