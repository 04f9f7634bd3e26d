/* Prints the bits of a run on one device, and of our maths, for comparison between machines. */
#include "maths/samples.h"
#include "support/fixtures.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef __aarch64__
#define EVALUATE evaluate_neon
#else
#define EVALUATE evaluate_portable
#endif

void fail_at(const char *file, int line, const char *format, ...) {
  char *message = NULL;
  FORMAT_INTO(message, format);
  (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
  _Exit(EXIT_FAILURE);
}

/* FNV-1a, a word at a time. */
static uint64_t hash_of(const double *values, int count) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (int i = 0; i < count; ++i) {
    hash = (hash ^ to_bits(values[i])) * 0x100000001b3U;
    hash ^= hash >> 32;
  }
  return hash;
}

static void print_run(sxl_controller *controller, sxl_elements *ring, int ways) {
  enum { TURNS = 3 };
  sxl_particles *beam = busy_beam(101, NULL);
  sxl_job *job = NULL;
  sxl_table *moments = NULL;
  OK(sxl_controller_set_option(controller, "particles_per_thread", ways));
  OK(sxl_job_create(controller, ring, beam, &job));
  OK(sxl_job_track(KEEP(job), TURNS));
  OK(sxl_job_get_record(job, 0, places_in(ring) - 1, &moments));
  printf("moments %016" PRIx64 "\n", hash_of(reals_in(KEEP(moments), "covariance"), TURNS * 36));
  const struct snapshot snapshot = snapshot_of(beam);
  for (int64_t i = 0; i < snapshot.particles; ++i) {
    printf("state %" PRId64, integer_of(beam, "state", i));
    for (int field = 0; field < snapshot.fields; ++field) {
      printf(" %" PRIx64, snapshot.field[field].bits[i]);
    }
    printf("\n");
  }
}

/* The optics show the bits of the derivatives. */
static void print_optics(void) {
  sxl_elements *ring = line_of("Marker");
  for (int cell = 0; cell < 8; ++cell) {
    add(ring,
        "Quadrupole length=0.3 k1=1; Bend length=2 angle=0.4; Sextupole length=0.1 k2=1;"
        "Quadrupole length=0.3 k1=-1; Multipole knl=1e-5 ksl=1e-5; Drift length=2 model=expanded");
  }
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  const sxl_table *optics = optics_with(ring, "delta", 1e-3);
  printf("optics %016" PRIx64 " %a\n", hash_of(reals_in(optics, "betx"), (int)places_in(ring)),
         *reals_in(optics, "dqx"));
}

static void print_tangents(sxl_controller *controller) {
  enum { PARTICLES = 7 };
  sxl_elements *line = line_of("Quadrupole q length=0.3 k1=0.1; Bend length=2 angle=0.04");
  add_beam_field_ops(line);
  sxl_job *job = NULL;
  sxl_table *tangents = NULL;
  OK(sxl_job_create(controller, line, busy_beam(PARTICLES, NULL), &job));
  OK(sxl_job_track_tangents(KEEP(job), 0, 2, "q.k1", &tangents));
  const double *by_knob = reals_in(KEEP(tangents), "knob_jacobian");
  printf("tangents %016" PRIx64 " %016" PRIx64 " %a\n",
         hash_of(reals_in(tangents, "jacobian"), PARTICLES * 36), hash_of(by_knob, PARTICLES * 6),
         by_knob[0]);
}

int main(int argc, char **argv) {
  sxl_controller *controller = NULL;
  OK(sxl_controller_create(argc > 1 ? argv[1] : "cpu", &controller));
  KEEP(controller);
  sxl_elements *ring = busy_ring();
  add(ring, "Monitor moments=1 samples=3");
  print_run(controller, ring, 1);
  print_run(controller, ring, 4);
  sxl_elements *thick = line_of("Marker start");
  add_thick_ops(thick);
  add_beam_field_ops(thick);
  add(thick, "Monitor moments=1 samples=3");
  print_run(controller, thick, 4);
  print_optics();
  print_tangents(controller);
  double *results = scratch(SAMPLES, sizeof *results);
  for (int function = 0; function < FUNCTIONS; ++function) {
    EVALUATE(function, samples_for(function), results);
    printf("function %d %016" PRIx64 "\n", function, hash_of(results, SAMPLES));
  }
  release_kept();
  return EXIT_SUCCESS;
}
