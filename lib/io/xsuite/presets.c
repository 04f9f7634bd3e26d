#include "io/xsuite/presets.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "particles/particles.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

/* Keys of twiss_default that choose further results, or tune how Xsuite finds the same ones. */
/* clang-format off */
static const char *const harmless[] = {
    "nemitt_x", "nemitt_y", "gemitt_x", "gemitt_y", "r_sigma", "step_W_sigma", "delta_disp",
    "delta_chrom", "zeta_disp", "steps_R_matrix", "steps_r_matrix", "co_search_settings",
    "co_search_at", "continue_on_closed_orbit_error", "radiation_method", "radiation_analysis",
    "radiation_integrals", "eneloss_and_damping", "spin", "polarization", "polarization_analysis",
    "skip_global_quantities", "matrix_responsiveness_tol", "matrix_stability_tol", "symplectify",
    "use_full_inverse", "strengths", "hide_thin_groups", "only_markers", "only_orbit",
    "compute_R_element_by_element", "compute_lattice_functions", "compute_chromatic_properties",
    "chrom", "coupling_edw_teng", "disable_apertures", "num_turns_search_t_rev", "with_progress"};
/* clang-format on */

static void note(struct sxl_presets *presets, enum sxl_use use, const char *owner,
                 const char *key) {
  char *list = presets->unsupported[use];
  const size_t length = strlen(list);
  /* A list that is full is cut short. */
  (void)snprintf(list + length, sizeof presets->unsupported[use] - length, "%s%s%.60s",
                 length > 0 ? ", " : "", owner, key);
}

static int32_t read_coordinate(json_object *value, const char *name, int field,
                               struct sxl_presets *presets) {
  SXL_TRY(sxl_json_number(value, name, &presets->orbit[field]));
  return sxl_check_range(name, presets->orbit[field], field == FIELD_DELTA ? -0.999 : -DBL_MAX,
                         DBL_MAX, false);
}

static int32_t read_guess(json_object *guess, struct sxl_presets *presets) {
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    json_object *value = sxl_json_get(guess, sxl_fields[field].name);
    /* In 4-D, delta0 and zeta0 decide these two. */
    if (value != NULL && (field < FIELD_ZETA || presets->synchrotron_motion)) {
      SXL_TRY(read_coordinate(value, "co_guess", field, presets));
    }
  }
  return SXL_OK;
}

static bool is_one(json_object *value) {
  double number = 0.0;
  return sxl_json_number(value, "", &number) == SXL_OK && number == 1.0;
}

static int32_t read_default(const char *key, json_object *value, struct sxl_presets *presets) {
  static const char *const in_6d[] = {"zeta_shift", "search_for_t_rev", "freeze_longitudinal",
                                      "freeze_energy"};
  static const char *const factors[] = {"num_turns", "chi", "mass_ratio", "charge_ratio"};
#define IS_AMONG(names) \
  (sxl_index_of(SXL_STRINGS(names, SXL_COUNT_OF(names)), key) < SXL_COUNT_OF(names))
  if (strcmp(key, "delta0") == 0 || strcmp(key, "zeta0") == 0) {
    return read_coordinate(value, key, *key == 'd' ? FIELD_DELTA : FIELD_ZETA, presets);
  }
  if (strcmp(key, "co_guess") == 0 && json_object_is_type(value, json_type_object)) {
    return read_guess(value, presets);
  }
  if (strcmp(key, "reverse") == 0) {
    presets->reverse = !sxl_json_is_zero(value);
  } else if (strcmp(key, "method") != 0 && !IS_AMONG(harmless) &&
             !(IS_AMONG(factors) ? is_one(value) : sxl_json_is_zero(value))) {
    note(presets, IS_AMONG(in_6d) ? USE_OPTICS_6D : USE_OPTICS, "twiss_default.", key);
  }
#undef IS_AMONG
  return SXL_OK;
}

static int32_t read_defaults(json_object *defaults, struct sxl_presets *presets) {
  presets->synchrotron_motion = sxl_json_is_text(sxl_json_get(defaults, "method"), "6d");
  json_object_object_foreach (defaults, key, value) {
    SXL_TRY(value != NULL ? read_default(key, value, presets) : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_read_presets(json_object *extra, json_object *particle, struct sxl_presets *presets) {
  static const char *const ratios[] = {"mass_ratio", "charge_ratio", "chi"};
  for (int use = USE_TRACKING; use <= USE_OPTICS; ++use) {
    for (int i = 0; i < SXL_COUNT_OF(ratios); ++i) {
      json_object *value = sxl_json_get(particle, ratios[i]);
      if (value != NULL && !is_one(value)) {
        note(presets, use,
             i == 2 ? "particle_ref.chi, which is charge_ratio over " : "particle_ref.",
             ratios[i % 2]);
      }
    }
  }
  json_object *defaults = sxl_json_get_typed(extra, "twiss_default", json_type_object);
  return defaults != NULL ? read_defaults(defaults, presets) : SXL_OK;
}
