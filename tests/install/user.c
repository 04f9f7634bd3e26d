/* A user's program: tracks a particle on the device that it is given. */
#include <sixlane.h>

#include <stdio.h>

int main(int argc, char **argv) {
  sxl_controller *controller = NULL;
  sxl_elements *line = NULL;
  sxl_particles *beam = NULL;
  sxl_job *job = NULL;
  double *px = NULL;
  const int failed =
      argc != 2 || sxl_controller_create(argv[1], &controller) || sxl_elements_create(&line) ||
      sxl_elements_append(line, "Multipole", "kicker", NULL) ||
      sxl_elements_set_array(line, "kicker", "knl", 1, (const double[]){0.125}) ||
      sxl_particles_create(1, 1e9, 1e9, 1, &beam) || sxl_job_create(controller, line, beam, &job) ||
      sxl_job_track(job, 3) || sxl_particles_view_reals(beam, "px", SXL_READ, &px);
  if (failed) {
    printf("%s\n", sxl_error_message());
  } else {
    printf("px = %g\n", *px);
    sxl_particles_end_view(beam, "px", SXL_READ);
  }
  sxl_job_release(job);
  sxl_particles_release(beam);
  sxl_elements_release(line);
  sxl_controller_release(controller);
  return failed;
}
