/* Checks the values that users have written to a set. */
#include "base/memory.h"
#include "base/options.h"
#include "particles/particles.h"

#include <float.h>

/* Coordinates need no rule: a particle whose coordinates are not finite is lost at once. */
static const struct rule {
  enum sxl_field field;
  double minimum, maximum;
} rules[] = {{FIELD_P0C, DBL_MIN, 1e60},
             {FIELD_MASS_RATIO, DBL_MIN, 1e60},
             {FIELD_CHARGE_RATIO, -1e60, 1e60},
             {FIELD_WEIGHT, 0, 1e60},
             {FIELD_AT_TURN, 0, 1e15}};

static int32_t check_rule(const sxl_particles *particles, const struct rule *rule, int64_t index) {
  const double value = (int)rule->field < SXL_REAL_FIELDS
                           ? sxl_reals(particles, rule->field)[index]
                           : (double)sxl_integers(particles, rule->field)[index];
  const int64_t state = sxl_integers(particles, FIELD_STATE)[index];
  if ((value >= rule->minimum && value <= rule->maximum) ||
      (state <= 0 && state != SXL_STATE_EMITTING)) {
    return SXL_OK;
  }
  return sxl_check_range(sxl_fields[rule->field].name, value, rule->minimum, rule->maximum, false);
}

int32_t sxl_particle_validate(const sxl_particles *particles, int64_t index) {
  for (int64_t i = 0; i < SXL_COUNT_OF(rules); ++i) {
    SXL_TRY(check_rule(particles, &rules[i], index));
  }
  return SXL_OK;
}

static int32_t apply_rule(sxl_particles *particles, const struct rule *rule) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(rule->field) | FIELD_BIT(FIELD_STATE), NULL));
  for (int64_t i = 0; i < particles->count; ++i) {
    if (check_rule(particles, rule, i) != SXL_OK) {
      sxl_error_prefix("particle %" PRId64 ": ", i);
      return SXL_ERROR_ARGUMENT;
    }
  }
  return SXL_OK;
}

int32_t sxl_particles_validate(sxl_particles *particles) {
  for (size_t i = 0; i < sizeof rules / sizeof *rules; ++i) {
    if (particles->edited & (FIELD_BIT(rules[i].field) | FIELD_BIT(FIELD_STATE))) {
      SXL_TRY(apply_rule(particles, &rules[i]));
    }
  }
  particles->edited = 0;
  return SXL_OK;
}
