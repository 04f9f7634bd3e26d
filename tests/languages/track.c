/* Usage: track LATTICE DEVICE COUNT TURNS, with the files that test_languages.py describes. */
#include <sixlane.h>

#include <stdio.h>
#include <stdlib.h>

enum { COORDINATES = 6, FIELDS = 9 };

static const char *const names[FIELDS] = {"x",     "px",    "y",       "py",        "zeta",
                                          "delta", "state", "at_turn", "at_element"};

#define TRY(call) \
  if ((call) != SXL_OK) { \
    return 1; \
  }

/* Reads the coordinates from one file, or writes every field to the other. */
static int transfer(sxl_particles *beam, size_t count, int32_t access) {
  const int reading = access == SXL_WRITE;
  FILE *file = reading ? fopen("start", "rb") : fopen("end", "wb");
  if (file == NULL) {
    return 1;
  }
  int failed = 0;
  for (int field = 0; !failed && field < (reading ? COORDINATES : FIELDS); ++field) {
    double *reals = NULL;
    int64_t *integers = NULL;
    failed = field < COORDINATES
                 ? sxl_particles_view_reals(beam, names[field], access, &reals)
                 : sxl_particles_view_integers(beam, names[field], access, &integers);
    if (!failed) {
      void *values = field < COORDINATES ? (void *)reals : (void *)integers;
      failed = count != (reading ? fread(values, 8, count, file) : fwrite(values, 8, count, file));
      failed |= sxl_particles_end_view(beam, names[field], access);
    }
  }
  return fclose(file) != 0 || failed;
}

static int track(const char *lattice, const char *device, int64_t count, int64_t turns) {
  sxl_elements *ring = NULL;
  sxl_particles *beam = NULL;
  sxl_controller *controller = NULL;
  sxl_job *job = NULL;
  double reference[3];
  TRY(sxl_elements_load(lattice, NULL, &ring))
  TRY(sxl_elements_get_reference(ring, &reference[0], &reference[1], &reference[2]))
  TRY(sxl_particles_create(count, reference[0], reference[1], reference[2], &beam))
  TRY(transfer(beam, (size_t)count, SXL_WRITE))
  TRY(sxl_controller_create(device, &controller))
  TRY(sxl_job_create(controller, ring, beam, &job))
  TRY(sxl_job_track(job, turns))
  return transfer(beam, (size_t)count, SXL_READ);
}

int main(int argc, char **argv) {
  if (argc != 5 ||
      track(argv[1], argv[2], strtoll(argv[3], NULL, 10), strtoll(argv[4], NULL, 10))) {
    (void)fprintf(stderr, "failed: %s\n", sxl_error_message());
    return 1;
  }
  return 0;
}
