/* The fields that are computed on request, and the list of all fields. */
#include "base/arithmetic.h"
#include "base/name_list.h"
#include "base/table.h"
#include "kernels/state/particle.h"
#include "particles/particles.h"

enum derived { CHI, BETA0, GAMMA0, PTAU, PZETA, RPP, RVV, ENERGY, DERIVED_FIELDS };

static const struct sxl_field_info derived_fields[DERIVED_FIELDS] = {
    [CHI] = {"chi", "", "charge_ratio / mass_ratio.", {0}},
    [BETA0] = {"beta0", "", "Speed of the reference, over c.", {0}},
    [GAMMA0] = {"gamma0", "", "Lorentz factor of the reference.", {0}},
    [PTAU] = {"ptau", "", "Energy over mass_ratio, less the reference's, over p0c.", {0}},
    [PZETA] = {"pzeta", "", "ptau / beta0: the momentum conjugate to zeta.", {0}},
    [RPP] = {"rpp", "", "1 / (1 + delta).", {0}},
    [RVV] = {"rvv", "", "Speed, over the reference's.", {0}},
    [ENERGY] = {"energy", "eV", "Total energy.", {0}}};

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
        stored ? &sxl_fields[sxl_field_in_row[row]] : &derived_fields[row - SXL_FIELDS];
    const char *stored_kind =
        stored && (int)sxl_field_in_row[row] < SXL_REAL_FIELDS ? "real" : "integer";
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
  const int found = (int)sxl_index_of(SXL_NAMES_OF(derived_fields, DERIVED_FIELDS), field);
  SXL_CHECK_LISTING(found < DERIVED_FIELDS, SXL_NAMES_OF(derived_fields, DERIVED_FIELDS),
                    SXL_ERROR_NOT_FOUND, "'%s' is not a derived field; those are ", field);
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
