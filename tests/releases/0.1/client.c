/* Run in its own folder, this prints some rows of expected.txt. It includes the header beside it,
 * so it calls a later library as a program that was built for this release does. */
#include "sixlane.h"

#include <stdio.h>

#define TRY(call) \
  if ((call) != SXL_OK) { \
    return 1; \
  }

static void show(const char *name, int64_t count, const double *values) {
  printf("%s [", name);
  for (int64_t i = 0; i < count; ++i) {
    printf("%s%.17g", i > 0 ? ", " : "", values[i]);
  }
  printf("]\n");
}

static int show_x(const char *name, sxl_particles *beam) {
  int64_t count = 0;
  double *x = NULL;
  TRY(sxl_particles_count(beam, &count))
  TRY(sxl_particles_view_reals(beam, "x", SXL_READ, &x))
  show(name, count, x);
  return sxl_particles_end_view(beam, "x", SXL_READ);
}

/* A thin quadrupole. */
static void lens(void *user, int64_t count, double **variables, const double *constants,
                 int64_t parameter_count, const double *parameters, int64_t table_count,
                 const double *table) {
  (void)user, (void)constants, (void)parameter_count, (void)parameters;
  for (int64_t i = 0; i < count; ++i) {
    variables[SXL_VARIABLE_PX][i] -= table[table_count - 1] * variables[SXL_VARIABLE_X][i];
    variables[SXL_VARIABLE_PY][i] += table[table_count - 1] * variables[SXL_VARIABLE_Y][i];
  }
}

static int show_tune(sxl_elements *ring) {
  sxl_optics *optics = NULL;
  sxl_table *twiss = NULL;
  const double *qx = NULL;
  int64_t count = 0;
  TRY(sxl_optics_create(ring, &optics))
  TRY(sxl_optics_compute(optics, &twiss))
  TRY(sxl_table_get_reals(twiss, "qx", &qx, &count))
  show("tracked/ring/qx", count, qx);
  sxl_table_release(twiss);
  sxl_optics_release(optics);
  return 0;
}

static int load_ring(sxl_elements **ring) {
  TRY(sxl_elements_load("ring.json", NULL, ring))
  TRY(sxl_elements_insert(*ring, 0, "UserElement", "lens"))
  TRY(sxl_elements_set_array(*ring, "lens", "table", 2, (const double[]){0, 0.01}))
  return sxl_elements_set_function(*ring, "lens", lens, NULL);
}

static int show_ring(sxl_controller *cpu, sxl_elements *ring) {
  sxl_particles *beam = NULL;
  sxl_job *job = NULL;
  double reference[3];
  TRY(sxl_elements_get_reference(ring, &reference[0], &reference[1], &reference[2]))
  TRY(sxl_particles_load("particles.csv", reference[0], reference[1], reference[2], &beam))
  TRY(show_x("stored/particles/x", beam))
  TRY(sxl_job_create(cpu, ring, beam, &job))
  TRY(sxl_job_track(job, 20))
  TRY(show_x("tracked/ring/x", beam))
  sxl_job_release(job);
  sxl_particles_release(beam);
  return show_tune(ring);
}

static int show_job(sxl_controller *cpu) {
  sxl_job *job = NULL;
  sxl_particles *beam = NULL;
  TRY(sxl_job_load(cpu, "job.checkpoint", &job, NULL))
  TRY(sxl_job_get_particles(job, 0, &beam))
  TRY(show_x("stored/job/x", beam))
  TRY(sxl_job_finish(job, 4))
  TRY(show_x("tracked/job/x", beam))
  sxl_particles_release(beam);
  sxl_job_release(job);
  return 0;
}

int main(void) {
  sxl_controller *cpu = NULL;
  sxl_elements *ring = NULL;
  const int failed = sxl_controller_create("cpu", &cpu) || load_ring(&ring) ||
                     show_ring(cpu, ring) || show_job(cpu);
  if (failed) {
    (void)fprintf(stderr, "failed: %s\n", sxl_error_message());
  }
  sxl_elements_release(ring);
  sxl_controller_release(cpu);
  return failed;
}
