/* Emittances scale as E^2, and the momentum spread as E. So they are found at an energy whose loss
 * needs no tapering, and scaled back. A ring whose radiation is lumped keeps its energy. */
#include "optics/natural_beam.h"

#include "base/table.h"
#include "lattice/lumps.h"
#include "optics/energy_loss.h"
#include "optics/solution.h"
#include "optics/twiss.h"

#include <math.h>

static double finite_or_zero(double value) {
  return isfinite(value) && value > 0.0 ? value : 0.0;
}

static int32_t read_beam(const sxl_table *twiss, double scale, struct sxl_natural_beam *beam) {
  static const char *const names[] = {"eq_gemitt_x", "eq_gemitt_y", "eq_sigma_delta"};
  const double *columns[3];
  SXL_TRY(sxl_read_columns(twiss, names, 3, columns));
  *beam = (struct sxl_natural_beam){{finite_or_zero(*columns[0] / (scale * scale)),
                                     finite_or_zero(*columns[1] / (scale * scale))},
                                    finite_or_zero(*columns[2] / scale)};
  return SXL_OK;
}

static int32_t find_at_scale(sxl_elements *copy, struct sxl_natural_beam *beam) {
  copy->options[LINE_FREEZE_ZETA] = copy->options[LINE_FREEZE_ENERGY] = 0.0;
  SXL_TRY(sxl_elements_configure_radiation(copy, "mean"));
  double scale = 1.0;
  if (!sxl_has_lumped_radiation(copy)) {
    /* The photons of the magnets take the place of a lump of diffusion. */
    SXL_TRY(sxl_switch_diffusion(copy, false));
    SXL_TRY(sxl_scale_to_small_loss(copy, &scale));
  }
  if (scale == 0.0) {
    return SXL_OK;
  }
  const struct sxl_optics_request request = {.synchrotron_motion = true, .ideal_rf = true};
  sxl_table *twiss = NULL;
  SXL_TRY(sxl_solve_optics(copy, &request, &twiss, NULL));
  const bool exists = sxl_table_has(twiss, "eq_gemitt_x");
  const int32_t status = exists ? read_beam(twiss, scale, beam) : SXL_OK;
  sxl_table_release(twiss);
  return status;
}

int32_t sxl_find_natural_beam(const sxl_elements *line, const sxl_table *twiss,
                              struct sxl_natural_beam *beam) {
  *beam = (struct sxl_natural_beam){0};
  if (sxl_table_has(twiss, "eq_gemitt_x")) {
    return read_beam(twiss, 1.0, beam);
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  const int32_t status =
      copy->reference.mass0 < SXL_HEAVIEST_ELECTRON ? find_at_scale(copy, beam) : SXL_OK;
  sxl_elements_release(copy);
  /* These statuses mean that the magnets cannot radiate, or that the ring is not damped. */
  return status == SXL_ERROR_NO_SOLUTION || status == SXL_ERROR_UNSUPPORTED ? SXL_OK : status;
}
