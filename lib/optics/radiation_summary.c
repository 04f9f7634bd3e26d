#include "optics/radiation_summary.h"

#include "kernels/maps/synchrotron.h"
#include "optics/bucket.h"
#include "optics/bunch.h"
#include "optics/lattice_functions.h"
#include "optics/normal_form.h"
#include "optics/radiation_integrals.h"

static void add_integrals(struct sxl_table_builder *table,
                          const struct sxl_radiation_integrals *sums) {
  sxl_table_add_real(table, "rad_int_i1x", sums->i1[PLANE_X]);
  sxl_table_add_real(table, "rad_int_i1y", sums->i1[PLANE_Y]);
  sxl_table_add_real(table, "rad_int_i2", sums->i2);
  sxl_table_add_real(table, "rad_int_i3", sums->i3);
  sxl_table_add_real(table, "rad_int_i4", sums->i4[PLANE_X] + sums->i4[PLANE_Y]);
  sxl_table_add_real(table, "rad_int_i4x", sums->i4[PLANE_X]);
  sxl_table_add_real(table, "rad_int_i4y", sums->i4[PLANE_Y]);
  sxl_table_add_real(table, "rad_int_i5x", sums->i5[PLANE_X]);
  sxl_table_add_real(table, "rad_int_i5y", sums->i5[PLANE_Y]);
}

/* The values are NaN if the RF holds no bucket against the loss, and are left out with no RF. */
static int32_t add_bunch(const struct sxl_optics_work *work, const sxl_elements *original,
                         double loss, double spread) {
  if (sxl_find_rf_systems(work->passage->line).voltage == 0.0) {
    return SXL_OK;
  }
  struct sxl_ring_bucket bucket = {0};
  SXL_TRY(sxl_find_bucket(original, work->compiled->use, loss, &bucket));
  const struct sxl_matrix *normalizer = &bucket.orbit.normalizer;
  const struct sxl_block rotation = sxl_block_of_mode(&bucket.orbit.turn, normalizer, PLANE_ZETA);
  sxl_table_add_real(work->table, "rad_int_qs",
                     bucket.has_orbit ? fabs(sxl_atan2(rotation.b, rotation.a)) / TWO_PI : NAN);
  sxl_table_add_real(work->table, "rad_int_bucket_height",
                     bucket.has_well ? sxl_bucket_height(&bucket.well) : NAN);
  sxl_table_add_real(work->table, "rad_int_sigma_zeta",
                     bucket.has_well && isfinite(spread)
                         ? sxl_bunch_length(&bucket.well, normalizer, spread)
                         : NAN);
  return SXL_OK;
}

int32_t sxl_add_radiation_summary(const struct sxl_optics_work *work,
                                  const sxl_elements *original) {
  static const char *const names[SXL_PLANES][3] = {
      {"rad_int_partition_number_x", "rad_int_damping_constant_x_s", "rad_int_eq_gemitt_x"},
      {"rad_int_partition_number_y", "rad_int_damping_constant_y_s", "rad_int_eq_gemitt_y"},
      {"rad_int_partition_number_zeta", "rad_int_damping_constant_zeta_s", "rad_int_sigma_delta"}};
  const struct sxl_passage *passage = work->passage;
  struct sxl_radiation_integrals sums;
  SXL_TRY(sxl_integrate_radiation(passage, work->rows, &sums));
  add_integrals(work->table, &sums);
  if (work->request->is_open) {
    return work->table->status;
  }
  const struct sxl_reference reference = passage->line->reference;
  const double momentum = passage->p0c * (1.0 + sxl_mean_delta(work->rows));
  const double mass = radiating_mass(reference.mass0);
  const double gamma = momentum / mass;
  const double loss = 2.0 / 3.0 * COULOMB_CONSTANT * reference.q0 * reference.q0 / mass * gamma *
                      gamma * gamma * sums.i2;
  /* This is C_q gamma^2. */
  const double excitation = 55.0 / (32.0 * sqrt(3.0)) * HBAR_C / mass * gamma * gamma;
  const double period = sxl_length_of_rows(work->rows) /
                        (sxl_kinematics_in(passage->line, 0.0).beta0 * SPEED_OF_LIGHT);
  sxl_table_add_real(work->table, "rad_int_energy_loss", loss * momentum);
  double spread = NAN;
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const bool is_transverse = mode < PLANE_ZETA;
    const double damping = is_transverse ? sums.i2 - sums.i4[mode]
                                         : 2.0 * sums.i2 + sums.i4[PLANE_X] + sums.i4[PLANE_Y];
    const double balance = excitation * (is_transverse ? sums.i5[mode] : sums.i3) / damping;
    const double equilibrium = damping < 0.0 ? INFINITY : balance;
    spread = sqrt(equilibrium) * momentum / passage->p0c;
    sxl_table_add_real(work->table, names[mode][0], damping / sums.i2);
    sxl_table_add_real(work->table, names[mode][1], 0.5 * damping / sums.i2 * loss / period);
    sxl_table_add_real(work->table, names[mode][2], is_transverse ? equilibrium : spread);
  }
  SXL_TRY(passage->count == passage->line->count ? add_bunch(work, original, loss, spread)
                                                 : SXL_OK);
  return work->table->status;
}
