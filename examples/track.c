/* Tracks a few particles through a lattice. Usage: track LATTICE DEVICE */
#include <sixlane.h>

#include <stdio.h>

enum { COUNT = 5, TURNS = 1000 };

struct run {
  sxl_elements *ring;
  sxl_particles *beam;
  sxl_controller *controller;
  sxl_job *job;
};

#define TRY(call) \
  if ((call) != SXL_OK) { \
    return 1; \
  }

static int track(struct run *run, const char *lattice, const char *device) {
  double p0c = 0.0;
  double mass0 = 0.0;
  double q0 = 0.0;
  TRY(sxl_elements_load(lattice, NULL, &run->ring))
  TRY(sxl_elements_get_reference(run->ring, &p0c, &mass0, &q0))
  TRY(sxl_particles_create(COUNT, p0c, mass0, q0, &run->beam))
  TRY(sxl_controller_create(device, &run->controller))
  TRY(sxl_job_create(run->controller, run->ring, run->beam, &run->job))

  /* A writable view stays current across track calls. */
  double *x = NULL;
  TRY(sxl_particles_view_reals(run->beam, "x", SXL_WRITE, &x))
  for (int i = 0; i < COUNT; ++i) {
    x[i] = 1e-3 * i;
  }
  const int32_t status = sxl_job_track(run->job, TURNS);
  for (int i = 0; status == SXL_OK && i < COUNT; ++i) {
    printf("%.17g\n", x[i]);
  }
  TRY(sxl_particles_end_view(run->beam, "x", SXL_WRITE))
  return status != SXL_OK;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    (void)fprintf(stderr, "usage: track LATTICE DEVICE\n");
    return 2;
  }
  struct run run = {0};
  const int failed = track(&run, argv[1], argv[2]);
  if (failed) {
    (void)fprintf(stderr, "%s\n", sxl_error_message());
  }
  sxl_job_release(run.job);
  sxl_controller_release(run.controller);
  sxl_particles_release(run.beam);
  sxl_elements_release(run.ring);
  return failed;
}
