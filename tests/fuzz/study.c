/* Checkpoints of studies. Each fits only the study that wrote it, so an input is tried on all. */
#include "fuzz/fuzz.h"

static const char *const descriptions[] = {
    "da r_max=0.04 turns=5 angles=2 steps=3 memory=2000",
    "fma x_max=0.01 y_max=0.01 x_steps=2 y_steps=1 turns=32",
    "acceptance delta_max=0.02 turns=4 steps=2 rounds=2 points=1", "lossmap turns=4",
    "lossmap turns=5"};
enum { SET_BEAM = 3, SOURCE_BEAM };

static sxl_study *study_number(int number) {
  sxl_elements *ring = line_of("LimitRect max_x=0.02; Multipole knl=0,0,2;"
                               "LineSegmentMap length=100 qx=0.31 qy=0.22 betx=8 bety=3 dx=2");
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  sxl_study *study = study_of(ring, "%s", descriptions[number]);
  if (number == SET_BEAM) {
    OK(sxl_study_set_particles(study, busy_beam(4, NULL)));
  } else if (number == SOURCE_BEAM) {
    add(ring, "Decay length=1 mass=%a first_mass=9e8", PROTONS->mass0);
    OK(sxl_study_set_source(study, source_of(PROTONS, "gaussian nemitt_x=1e-4"), 0, 5));
  }
  return study;
}

static int32_t run(int number, const char *checkpoint, int calls) {
  sxl_controller *controller = reference_backend()->controller;
  sxl_table *result = NULL;
  OK(sxl_controller_set_option(controller, "launch_seconds", calls < 10 ? 0.0 : 0.2));
  const int32_t status =
      sxl_study_run(study_number(number), controller, checkpoint, count_down, &calls, &result);
  sxl_table_release(result);
  return status;
}

/* Preparing a study takes most of the time, so those of other kinds are passed over. */
static bool names_kind(struct bytes input, const char *description) {
  char section[32] = "study"; /* Its name is padded to 8 bytes. */
  const size_t length = strcspn(description, " ");
  memcpy(section + 8, description, length);
  return memmem(input.data, input.size, section, 8 + length) != NULL;
}

static bool read_study(struct bytes input) {
  const char *path = checksummed_file_of(input);
  for (int number = 0; number < COUNT_OF(descriptions); ++number) {
    if (!names_kind(input, descriptions[number])) {
      continue;
    }
    const int32_t status = run(number, path, 40);
    if (succeeded(status)) {
      succeeded(run(number, path, 40)); /* From what the first run saved. */
      return true;
    }
    if (status != SXL_ERROR_UNSUPPORTED) {
      return false;
    }
  }
  return false;
}

/* At each stop, and at the end. */
static void make_studies(seed_sink sink) {
  for (int number = 0; number < COUNT_OF(descriptions); ++number) {
    const char *path = path_for(text_of("seed%d", number));
    for (int stop = 0; stop < 3 && run(number, path, 2) == SXL_CANCELLED; ++stop) {
      sink(bytes_in(path));
    }
    OK(run(number, path, 1000));
    sink(bytes_in(path));
  }
}

const struct reader study_reader = {"study", read_study, make_studies, list_fields,
                                    mutate_sections};
