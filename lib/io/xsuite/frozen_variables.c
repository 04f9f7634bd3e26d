#include "io/xsuite/frozen_variables.h"

#include "base/name_list.h"

#include <string.h>

#define PREFIX "FREEZE_VAR_"

/* Xsuite stores the energy four times over. Older releases had ptau in the place of pzeta. */
enum { ZETA, DELTA, RPP, RVV, PZETA, PTAU, VARIABLES };

static const char *const keys[VARIABLES] = {PREFIX "zeta", PREFIX "delta", PREFIX "rpp",
                                            PREFIX "rvv",  PREFIX "pzeta", PREFIX "ptau"};

static bool is_frozen(json_object *config, int variable) {
  return !sxl_json_is_zero(sxl_json_get(config, keys[variable]));
}

int32_t sxl_read_frozen_variables(struct sxl_reader *reader, json_object *config) {
  const bool energy = is_frozen(config, DELTA) && is_frozen(config, RPP) &&
                      is_frozen(config, RVV) &&
                      (is_frozen(config, PZETA) || is_frozen(config, PTAU));
  reader->elements->options[LINE_FREEZE_ZETA] = is_frozen(config, ZETA);
  reader->elements->options[LINE_FREEZE_ENERGY] = energy;
  json_object_object_foreach (config, key, value) {
    if (strncmp(key, PREFIX, strlen(PREFIX)) != 0 || sxl_json_is_zero(value)) {
      continue;
    }
    const int64_t variable = sxl_index_of(SXL_STRINGS(keys, VARIABLES), key);
    if (variable == VARIABLES) {
      SXL_TRY(sxl_refuse(&reader->refusals, "setting", key, NULL));
    } else if (variable != ZETA && !energy) {
      SXL_TRY(sxl_refuse(&reader->refusals,
                         "freezing of only some of delta, pzeta, rpp and rvv, by", key, NULL));
    }
  }
  return SXL_OK;
}

int32_t sxl_write_frozen_variables(json_object *config, const sxl_elements *elements) {
  for (int variable = 0; variable < VARIABLES; ++variable) {
    if (elements->options[variable == ZETA ? LINE_FREEZE_ZETA : LINE_FREEZE_ENERGY] == 0.0) {
      if (is_frozen(config, variable)) {
        json_object_object_del(config, keys[variable]);
      }
    } else if (variable != PTAU) {
      SXL_TRY(sxl_json_set(config, keys[variable], json_object_new_boolean(true)));
    }
  }
  return SXL_OK;
}
