/* The tangents of tracking, on random lines over every type of element. */
#include "support/support.h"

#include "support/random_lines.h"

#include <math.h>
#include <string.h>

enum { TURNS = 2, PARTICLES = 19, SEEDS = 2 * SEEDS_FOR_ALL_TYPES };

static bool is_left_out(const sxl_elements *line, const char *name, const char *type) {
  static const char *const types[] = {"UserElement", "Callback",           "Foil",
                                      "Centring",    "SpaceChargeDirect",  "SpaceCharge3D",
                                      "HaloCut",     "IntrabeamScattering"};
  bool found =
      strcmp(type, "SpaceChargeBiGaussian") == 0 && number_of(line, name, "update_on_track") != 0.0;
  double outside = 0.0;
  found |= sxl_elements_get_number(line, name, "max_outside", &outside) == SXL_OK;
  for (int i = 0; i < COUNT_OF(types); ++i) {
    found |= strcmp(type, types[i]) == 0;
  }
  return found;
}

/* Makes quantum radiation mean, in an element or in the parent of a slice. */
static void calm(sxl_elements *line, const char *name) {
  const char *parent = NULL;
  if (sxl_elements_get_text(line, name, "parent_name", &parent) == SXL_OK) {
    calm(line, text_of("%s", parent));
  }
  double flag = 0.0;
  if (sxl_elements_get_number(line, name, "radiation_flag", &flag) == SXL_OK && flag == 2.0) {
    change(line, "%s radiation_flag=1", name);
  }
}

static struct draft smooth_line(uint64_t seed) {
  const struct draft draft = random_line(seed, 0);
  for (int64_t place = places_in(draft.line) - 1; place >= 0; --place) {
    const char *name = NULL;
    const char *type = NULL;
    OK(sxl_elements_identify(draft.line, place, &name, &type));
    calm(draft.line, name);
    if (is_left_out(draft.line, name, type)) {
      OK(sxl_elements_remove(draft.line, place, place + 1));
    }
  }
  return draft;
}

static sxl_table *tangents_on(const struct backend *which, const struct draft *draft) {
  sxl_job *job = job_on(which, draft->line, random_beam(draft->species, PARTICLES));
  sxl_table *tangents = NULL;
  OK(sxl_job_track_tangents(job, 0, TURNS, "", &tangents));
  return KEEP(tangents);
}

static sxl_particles *track_moved(const struct draft *draft, int axis, double step) {
  sxl_particles *beam = random_beam(draft->species, PARTICLES);
  for (int64_t i = 0; i < PARTICLES; ++i) {
    set_real(beam, axis_names[axis], i, real_of(beam, axis_names[axis], i) + step);
  }
  return track_for_reference(draft->line, beam, TURNS);
}

/* Returns the number of survivors. */
static int64_t compare_with_differences(const struct draft *draft) {
  const double step = 0x1p-24;
  const sxl_table *tangents = tangents_on(reference_backend(), draft);
  const double *jacobian = reals_in(tangents, "jacobian");
  int64_t survivors = 0;
  for (int axis = 0; axis < 6; ++axis) {
    sxl_particles *high = track_moved(draft, axis, step);
    sxl_particles *low = track_moved(draft, axis, -step);
    for (int64_t i = 0; i < PARTICLES; ++i) {
      const bool is_alive = integers_in(tangents, "state")[i] > 0;
      survivors += is_alive && axis == 0;
      for (int row = 0; is_alive && row < 6; ++row) {
        const double slope =
            (point_of(high, i).axis[row] - point_of(low, i).axis[row]) / (2.0 * step);
        EXPECT_NEAR(jacobian[(i * 6 + row) * 6 + axis], slope, 1e-6 * fmax(fabs(slope), 1.0));
      }
    }
  }
  return survivors;
}

HOST_TEST(jacobians_of_random_lines_agree_with_differences) {
  int64_t survivors = 0;
  for (uint64_t seed = 0; seed < SEEDS; ++seed) {
    context("seed %" PRIu64, seed);
    const struct draft draft = smooth_line(seed);
    survivors += compare_with_differences(&draft);
    release_kept();
  }
  ck_assert_int_gt(survivors, SEEDS * PARTICLES / 4);
}

CPU_TEST(jacobians_of_random_lines_have_the_same_bits) {
  for (uint64_t seed = 0; seed < SEEDS; ++seed) {
    context("seed %" PRIu64, seed);
    const struct draft draft = smooth_line(seed);
    EXPECT_SAME_TABLE(tangents_on(backend, &draft), tangents_on(reference_backend(), &draft));
    release_kept();
  }
}

HOST_TEST(a_set_of_slots_has_no_tangents) {
  sxl_job *job = job_on(reference_backend(), line_of("Drift length=1"), slots_of(PROTONS, 2));
  sxl_table *tangents = NULL;
  EXPECT_ERROR(sxl_job_track_tangents(job, 0, 1, "", &tangents), SXL_ERROR_UNSUPPORTED, "slots");
}
