#include "io/tables/particle_rows.h"

#include <math.h>

/* Tables of physical constants differ by less than this. */
#define SAME_SPECIES 1e-6

/* A spreadsheet may round delta and pzeta differently, but by less than this. */
#define SAME_ENERGY 1e-6

struct sxl_name_list sxl_list_quantities(const char *names[QUANTITIES]) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    names[field] = sxl_fields[field].name;
  }
#define NAME_QUANTITY(NAME, name) names[QUANTITY_##NAME] = name;
  SXL_XSUITE_QUANTITIES(NAME_QUANTITY)
#undef NAME_QUANTITY
  return SXL_STRINGS(names, QUANTITIES);
}

static bool has(const struct sxl_particle_row *row, int quantity) {
  return (row->given & QUANTITY_BIT(quantity)) != 0;
}

static double real_or(const struct sxl_particle_row *row, int quantity, double otherwise) {
  return has(row, quantity) ? row->values[quantity].number : otherwise;
}

static int64_t integer_or(const struct sxl_particle_row *row, int quantity, int64_t otherwise) {
  return has(row, quantity) ? row->values[quantity].integer : otherwise;
}

static void give(struct sxl_particle_row *row, int quantity, union sxl_word value) {
  row->given |= QUANTITY_BIT(quantity);
  row->values[quantity] = value;
}

static void give_real(struct sxl_particle_row *row, int quantity, double value) {
  give(row, quantity, (union sxl_word){.number = value});
}

static bool is_alive(const struct sxl_particle_row *row) {
  return integer_or(row, FIELD_STATE, SXL_STATE_ALIVE) > 0;
}

static int32_t check_species(const char *name, double theirs, double ours) {
  SXL_CHECK(fabs(theirs - ours) <= SAME_SPECIES * fabs(ours), SXL_ERROR_FORMAT,
            "its %s is %.12g, but that of the reference is %.12g", name, theirs, ours);
  return SXL_OK;
}

static int32_t complete_ratios(struct sxl_particle_row *row) {
  if (!has(row, QUANTITY_CHI)) {
    return SXL_OK;
  }
  const double chi = row->values[QUANTITY_CHI].number;
  const double mass = real_or(row, FIELD_MASS_RATIO, 1.0);
  const double charge = real_or(row, FIELD_CHARGE_RATIO, 1.0);
  if (has(row, FIELD_MASS_RATIO) == has(row, FIELD_CHARGE_RATIO)) {
    SXL_CHECK(fabs(chi * mass - charge) <= SAME_SPECIES * fabs(charge) || !is_alive(row),
              SXL_ERROR_FORMAT, "chi is %g, but charge_ratio over mass_ratio is %g", chi,
              charge / mass);
  } else if (has(row, FIELD_MASS_RATIO)) {
    give_real(row, FIELD_CHARGE_RATIO, chi * mass);
  } else if (chi != 0.0 || charge != 0.0) { /* A neutral particle's chi says nothing of its mass. */
    give_real(row, FIELD_MASS_RATIO, charge / chi);
  }
  return SXL_OK;
}

static void complete_p0c(struct sxl_particle_row *row, double mass0) {
  if (has(row, FIELD_P0C)) {
    return;
  }
  if (has(row, QUANTITY_ENERGY0) || has(row, QUANTITY_GAMMA0)) {
    const double energy = real_or(row, QUANTITY_ENERGY0, mass0 * real_or(row, QUANTITY_GAMMA0, 1));
    give_real(row, FIELD_P0C, sqrt((energy - mass0) * (energy + mass0)));
  } else if (has(row, QUANTITY_BETA0)) {
    const double beta = row->values[QUANTITY_BETA0].number;
    give_real(row, FIELD_P0C, mass0 * beta / sqrt((1.0 - beta) * (1.0 + beta)));
  }
}

/* (1 + delta)^2 = 1 + 2 pzeta + (beta0 pzeta)^2, and ptau = beta0 pzeta. */
static int32_t complete_delta(struct sxl_particle_row *row, struct sxl_reference reference) {
  if (!has(row, QUANTITY_PZETA) && !has(row, QUANTITY_PTAU)) {
    return SXL_OK;
  }
  const double p0c = real_or(row, FIELD_P0C, reference.p0c);
  const double beta0 = p0c / sqrt(p0c * p0c + reference.mass0 * reference.mass0);
  const double pzeta = real_or(row, QUANTITY_PZETA, real_or(row, QUANTITY_PTAU, 0.0) / beta0);
  const double excess = pzeta * (2.0 + beta0 * beta0 * pzeta);
  const double implied = excess / (1.0 + sqrt(1.0 + excess));
  const double delta = real_or(row, FIELD_DELTA, implied);
  SXL_CHECK(!(fabs(delta - implied) > SAME_ENERGY * (1.0 + fabs(delta))) || !is_alive(row),
            SXL_ERROR_FORMAT, "delta is %.9g, but %s gives %.9g; leave out the one that is stale",
            delta, has(row, QUANTITY_PZETA) ? "pzeta" : "ptau", implied);
  give_real(row, FIELD_DELTA, delta);
  return SXL_OK;
}

static int32_t complete_row(const struct sxl_particle_loading *loading,
                            struct sxl_particle_row *row) {
  const struct sxl_reference ours = loading->reference;
  SXL_TRY(check_species("mass0", real_or(row, QUANTITY_MASS0, ours.mass0), ours.mass0));
  SXL_TRY(check_species("q0", real_or(row, QUANTITY_Q0, ours.q0), ours.q0));
  SXL_TRY(complete_ratios(row));
  complete_p0c(row, ours.mass0);
  /* In Xsuite a primary is its own parent. */
  const int64_t id = integer_or(row, FIELD_PARTICLE_ID, loading->stored);
  if (integer_or(row, QUANTITY_PARENT, id) != id) {
    give(row, FIELD_PARENT_ID, row->values[QUANTITY_PARENT]);
  }
  if (integer_or(row, QUANTITY_START, SXL_NONE) >= 0 && is_alive(row)) {
    give(row, FIELD_AT_ELEMENT, row->values[QUANTITY_START]);
  }
  return complete_delta(row, ours);
}

static int32_t create(struct sxl_reference reference, int64_t count, sxl_particles **particles) {
  return sxl_particles_create(count, reference.p0c, reference.mass0, reference.q0, particles);
}

int32_t sxl_begin_particles(struct sxl_particle_loading *loading, int64_t count) {
  return create(loading->reference, count, &loading->particles);
}

int32_t sxl_store_particle(struct sxl_particle_loading *loading, struct sxl_particle_row *row) {
  if (loading->is_xsuites) {
    if (integer_or(row, FIELD_STATE, SXL_STATE_ALIVE) == SXL_VACANT) {
      return SXL_OK;
    }
    SXL_TRY(complete_row(loading, row));
  }
  sxl_particles *particles = loading->particles;
  const int64_t index = loading->stored++;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    SXL_TRY(has(row, field) ? sxl_particle_set(particles, field, index, row->values[field])
                            : SXL_OK);
  }
  /* In memory such a particle is merely lost, but in a file it is a mistake. */
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    SXL_CHECK(isfinite(sxl_reals(particles, field)[index]) || !is_alive(row), SXL_ERROR_FORMAT,
              "%s is not finite", sxl_fields[field].name);
  }
  return sxl_particle_validate(particles, index);
}

int32_t sxl_end_particles(struct sxl_particle_loading *loading) {
  if (loading->stored == loading->particles->count) {
    return SXL_OK;
  }
  sxl_particles *all = loading->particles;
  loading->particles = NULL;
  int32_t status = create(loading->reference, loading->stored, &loading->particles);
  if (status == SXL_OK) {
    status = sxl_particles_copy_range(all, 0, loading->stored, loading->particles, 0);
  }
  sxl_particles_release(all);
  return status;
}
