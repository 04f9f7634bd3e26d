/* The fields of a particle by name, stored and derived. */
#include "base/arithmetic.h"
#include "base/name_list.h"
#include "base/table.h"
#include "kernels/state/particle.h"
#include "particles/particles.h"

const struct sxl_field_info sxl_fields[SXL_FIELDS] = {
    [FIELD_X] = {"x", "m", "Horizontal position."},
    [FIELD_PX] = {"px", "", "Horizontal momentum, over p0 and mass_ratio."},
    [FIELD_Y] = {"y", "m", "Vertical position."},
    [FIELD_PY] = {"py", "", "Vertical momentum, over p0 and mass_ratio."},
    [FIELD_ZETA] = {"zeta", "m", "s - beta0 c t: positive ahead of the reference."},
    [FIELD_DELTA] = {"delta", "", "Total momentum, over p0 and mass_ratio, less 1."},
    [FIELD_P0C] = {"p0c", "eV", "Reference momentum where the particle is."},
    [FIELD_MASS_RATIO] = {"mass_ratio", "", "Mass, over mass0."},
    [FIELD_CHARGE_RATIO] = {"charge_ratio", "", "Charge, over q0."},
    [FIELD_WEIGHT] = {"weight", "", "Number of real particles that this one stands for."},
    [FIELD_PARTICLE_ID] = {"particle_id", "", "Identity."},
    [FIELD_STATE] = {"state", "", "Positive while alive; otherwise the cause of the loss."},
    [FIELD_AT_TURN] = {"at_turn", "", "Turn that it is on, or was lost on."},
    [FIELD_AT_ELEMENT] = {"at_element", "", "Element that it enters next, or was lost at."},
    [FIELD_PARENT_ID] = {"parent_id", "",
                         "Identity of the particle that emitted it; -1 for a primary."},
    [FIELD_LINEAGE] = {"lineage", "",
                       "With the identity, the key to its random numbers; 0 for a primary."},
    [FIELD_VARIANT] = {"variant", "", "Which of its job's lines it follows; 0 is the job's own."}};

enum derived { CHI, BETA0, GAMMA0, PTAU, PZETA, RPP, RVV, ENERGY, DERIVED_FIELDS };

static const struct sxl_field_info derived_fields[DERIVED_FIELDS] = {
    [CHI] = {"chi", "", "charge_ratio / mass_ratio."},
    [BETA0] = {"beta0", "", "Speed of the reference, over c."},
    [GAMMA0] = {"gamma0", "", "Lorentz factor of the reference."},
    [PTAU] = {"ptau", "", "Energy over mass_ratio, less the reference's, over p0c."},
    [PZETA] = {"pzeta", "", "ptau / beta0: the momentum conjugate to zeta."},
    [RPP] = {"rpp", "", "1 / (1 + delta)."},
    [RVV] = {"rvv", "", "Speed, over the reference's."},
    [ENERGY] = {"energy", "eV", "Total energy."}};

static int32_t find(const char *name, const struct sxl_field_info *fields, int count,
                    const char *kind, int *field) {
  *field = (int)sxl_index_of(SXL_NAMES_OF(fields, count), name);
  SXL_CHECK_LISTING(*field < count, SXL_NAMES_OF(fields, count), SXL_ERROR_NOT_FOUND,
                    "'%s' is not a %s field; those are ", name, kind);
  return SXL_OK;
}

enum sxl_field sxl_field_named(const char *name) {
  return (enum sxl_field)sxl_index_of(SXL_NAMES_OF(sxl_fields, SXL_FIELDS), name);
}

int32_t sxl_field_find(const char *name, enum sxl_field *field) {
  int found = 0;
  SXL_TRY(find(name, sxl_fields, SXL_FIELDS, "stored", &found));
  *field = found;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_fields_list(sxl_table **list) {
  SXL_CHECK_POINTER(list);
  const int rows = (int)SXL_FIELDS + DERIVED_FIELDS;
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", rows);
  const int64_t kinds = sxl_table_add_texts(&table, "kind", rows);
  const int64_t units = sxl_table_add_texts(&table, "unit", rows);
  const int64_t summaries = sxl_table_add_texts(&table, "summary", rows);
  for (int row = 0; row < rows; ++row) {
    const bool stored = row < SXL_FIELDS;
    const struct sxl_field_info *info =
        stored ? &sxl_fields[row] : &derived_fields[row - SXL_FIELDS];
    const char *stored_kind = row < SXL_REAL_FIELDS ? "real" : "integer";
    sxl_table_set_text(&table, names, row, info->name);
    sxl_table_set_text(&table, kinds, row, stored ? stored_kind : "derived");
    sxl_table_set_text(&table, units, row, info->unit);
    sxl_table_set_text(&table, summaries, row, info->summary);
  }
  return sxl_table_finish(&table, list);
}

static double derive(const sxl_particles *particles, enum derived field, int64_t index) {
  const double mass_ratio = sxl_reals(particles, FIELD_MASS_RATIO)[index];
  struct particle p;
  p.now[FIELD_DELTA] = sxl_reals(particles, FIELD_DELTA)[index];
  p.now[FIELD_P0C] = sxl_reals(particles, FIELD_P0C)[index];
  derive_reference(&p, particles->mass0);
  const double energy0 = p.now[FIELD_P0C] / p.beta0;
  switch (field) {
  case CHI:
    return sxl_reals(particles, FIELD_CHARGE_RATIO)[index] / mass_ratio;
  case BETA0:
    return p.beta0;
  case GAMMA0:
    return energy0 / particles->mass0;
  case PTAU:
    return ptau_of(&p);
  case PZETA:
    return ptau_of(&p) / p.beta0;
  case RPP:
    return 1.0 / p.momentum;
  case RVV:
    return p.momentum / p.energy;
  default:
    return energy0 * p.energy * mass_ratio;
  }
}

SXL_EXPORT int32_t sxl_particles_derive(sxl_particles *particles, const char *field, int64_t count,
                                        double *values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  int found = 0;
  SXL_TRY(find(field, derived_fields, DERIVED_FIELDS, "derived", &found));
  SXL_CHECK(count == particles->count, SXL_ERROR_ARGUMENT,
            "there is room for %" PRId64 " values, but the set has %" PRId64 " particles", count,
            particles->count);
  SXL_TRY(sxl_particles_claim(particles));
  const unsigned inputs = FIELD_BIT(FIELD_DELTA) | FIELD_BIT(FIELD_P0C) |
                          FIELD_BIT(FIELD_MASS_RATIO) | FIELD_BIT(FIELD_CHARGE_RATIO);
  const int32_t status = sxl_particles_fetch(particles, inputs, NULL);
  const fenv_t callers = sxl_arithmetic_enter();
  for (int64_t i = 0; status == SXL_OK && i < count; ++i) {
    values[i] = derive(particles, found, i);
  }
  sxl_arithmetic_leave(&callers);
  return sxl_particles_unclaim(particles, status);
}
