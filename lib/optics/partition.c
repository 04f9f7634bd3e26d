#include "optics/partition.h"

#include "lattice/lumps.h"
#include "optics/compiled_line.h"
#include "optics/energy_loss.h"
#include "optics/equilibrium.h"

static int32_t find_at_scale(struct sxl_code *code, sxl_elements *copy,
                             double numbers[SXL_PLANES]) {
  double scale = 0.0;
  SXL_TRY(sxl_scale_to_small_loss(copy, &scale));
  if (scale == 0.0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_remove_voltages(copy));
  SXL_TRY(sxl_prepare_for_optics(copy, SXL_PLANES));
  SXL_TRY(sxl_code_prepare(code, copy));
  struct sxl_passage passage = sxl_one_turn(copy, code, SXL_PLANES);
  passage.has_ideal_rf = true;
  struct sxl_closed_orbit orbit;
  SXL_TRY(sxl_find_closed_orbit(&passage, (struct sxl_vector){{0}}, &orbit));
  struct sxl_equilibrium equilibrium;
  SXL_TRY(sxl_find_equilibrium(&passage, &orbit, (const double[]){NAN, NAN, NAN}, &equilibrium));
  for (int mode = 0; equilibrium.exists && mode < SXL_PLANES; ++mode) {
    numbers[mode] = sxl_partition_number(&equilibrium, mode);
  }
  return SXL_OK;
}

int32_t sxl_find_weak_partition(const struct sxl_passage *passage, double numbers[SXL_PLANES]) {
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    numbers[mode] = NAN;
  }
  const bool is_weak = sxl_radiates(passage->line) && !passage->has_ideal_rf &&
                       sxl_relative_loss(passage->line) < SXL_WEAK_LOSS;
  /* The damping of a lump does not follow the momentum. */
  if (!is_weak || sxl_has_lumped_radiation(passage->line)) {
    return SXL_OK;
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(passage->line, &copy));
  struct sxl_code code = {0};
  const int32_t status = find_at_scale(&code, copy, numbers);
  sxl_code_free(&code);
  sxl_elements_release(copy);
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}
