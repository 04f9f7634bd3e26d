/* Emittances grow as the square of the energy, and the spread as the energy. So they are found at
 * an energy whose loss is too small to need tapering, and large enough to show above rounding. */
#include "optics/natural_beam.h"

#include "base/table.h"
#include "kernels/maps/synchrotron.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "model/model.h"
#include "optics/ring_optics.h"
#include "optics/static_line.h"
#include "optics/twiss.h"

/* The part of its energy that a particle then loses in a turn. */
#define LOSS 1e-4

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

/* U / E = 2/3 r gamma^3 sum(angle^2 / length). */
double sxl_relative_loss(const sxl_elements *line) {
  double integral = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    const double angle = sxl_bending_angle(element);
    if (angle != 0.0) {
      const struct sxl_element *magnet =
          element->type->traits & SLICE ? sxl_parent(element) : element;
      const double length = sxl_body_length(magnet);
      integral += length != 0.0 ? angle * sxl_bending_angle(magnet) / length : 0.0;
    }
  }
  const double mass = radiating_mass(line->reference.mass0);
  const double gamma = line->reference.p0c / mass;
  const double charge = line->reference.q0;
  return 2.0 / 3.0 * COULOMB_CONSTANT * charge * charge / mass * gamma * gamma * gamma * integral;
}

/* Leaves `twiss` NULL if nothing bends. */
static int32_t solve_at_scale(sxl_elements *copy, double *scale, sxl_table **twiss) {
  SXL_TRY(sxl_make_static(copy, 0));
  const double loss = sxl_relative_loss(copy);
  if (!(loss > 0.0 && isfinite(loss))) {
    return SXL_OK;
  }
  *scale = sxl_exp(sxl_log(LOSS / loss) / 3.0);
  copy->reference.p0c *= *scale;
  for (int64_t i = 0; i < copy->defined_count; ++i) {
    if (sxl_is_set(copy->defined[i], ATTR_DELTA_TAPER)) {
      SXL_TRY(sxl_element_set_number(copy->defined[i], ATTR_DELTA_TAPER, 0.0));
    }
  }
  const struct sxl_optics_request request = {.synchrotron_motion = true, .ideal_rf = true};
  return sxl_solve_optics(copy, &request, twiss, NULL);
}

static int32_t find_at_scale(sxl_elements *copy, struct sxl_natural_beam *beam) {
  SXL_TRY(sxl_elements_configure_radiation(copy, "mean"));
  double scale = 1.0;
  sxl_table *twiss = NULL;
  SXL_TRY(solve_at_scale(copy, &scale, &twiss));
  const bool exists = twiss != NULL && sxl_table_has(twiss, "eq_gemitt_x");
  const int32_t status = exists ? read_beam(twiss, scale, beam) : SXL_OK;
  sxl_table_release(twiss);
  return status;
}

int32_t sxl_find_partition(const sxl_elements *line, double *numbers) {
  static const char *const names[] = {"partition_number_x", "partition_number_y",
                                      "partition_number_zeta"};
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  double scale = 1.0;
  sxl_table *twiss = NULL;
  const int32_t status = solve_at_scale(copy, &scale, &twiss);
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double *number = NULL;
    const bool exists =
        twiss != NULL && sxl_read_columns(twiss, &names[mode], 1, &number) == SXL_OK;
    numbers[mode] = exists ? *number : NAN;
  }
  sxl_table_release(twiss);
  sxl_elements_release(copy);
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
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
  /* Such a ring has magnets that cannot radiate, or is not damped. */
  return status == SXL_ERROR_NO_SOLUTION || status == SXL_ERROR_UNSUPPORTED ? SXL_OK : status;
}
