/* The space charge of a Gaussian beam: frozen, or with sizes that follow the tracked beam. */
#include "kernels/maps/space_charge.h"

#include "compiler/elements/gaussian_beams.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/misalignment.h"
#include "lattice/parents.h"

static int32_t check_size(const struct sxl_element *element, enum sxl_attribute_id id) {
  SXL_CHECK(sxl_number(element, id) >= SMALLEST_BEAM_SIZE, SXL_ERROR_ARGUMENT,
            "%s is %g, but must be positive", sxl_attributes[id].name, sxl_number(element, id));
  return SXL_OK;
}

/* Each of the next three functions describes a line density of unit area, and gives its kind. */
static int32_t describe_coasting(const struct sxl_emitter *out, double *k, int *kind) {
  SXL_CHECK(out->circumference > 0.0, SXL_ERROR_ARGUMENT,
            "a coasting beam fills the line, whose length is %g", out->circumference);
  k[SPACE_CHARGE_STRENGTH] /= out->circumference;
  k[SPACE_CHARGE_MIN_ZETA] = -INFINITY;
  k[SPACE_CHARGE_MAX_ZETA] = INFINITY;
  *kind = DENSITY_CONSTANT;
  return SXL_OK;
}

static int32_t describe_bunch(const struct sxl_element *element, double *k, int *kind) {
  const double q = sxl_number(element, ATTR_Q_PARAMETER);
  if (sxl_number(element, ATTR_UPDATE_PROFILE) == 0.0) {
    SXL_TRY(check_size(element, ATTR_SIGMA_Z));
    write_bunch_length(k, sxl_number(element, ATTR_SIGMA_Z), sxl_bunch_shape_of(q));
  }
  k[SPACE_CHARGE_ONE_LESS_Q] = 1.0 - q;
  *kind = q == 1.0 ? DENSITY_GAUSSIAN : DENSITY_Q_GAUSSIAN;
  return SXL_OK;
}

static int32_t describe_table(struct sxl_emitter *out, const struct sxl_element *element, double *k,
                              int *kind) {
  const struct sxl_element *table = sxl_linked(element, ATTR_DENSITY_NAME);
  SXL_CHECK(table != NULL && sxl_resolve(table)->type->id == TYPE_LineDensity, SXL_ERROR_ARGUMENT,
            "profile is tabulated, so density_name must name a LineDensity");
  *kind = DENSITY_TABLE;
  return sxl_hold_table(out->tables, sxl_resolve(table), &sxl_line_density_format,
                        &k[SPACE_CHARGE_TABLE]);
}

static int32_t describe_profile(struct sxl_emitter *out, const struct sxl_element *element,
                                double *k, int *kind) {
  const int profile = sxl_choice(element, ATTR_PROFILE);
  k[SPACE_CHARGE_CENTRE] = sxl_number(element, ATTR_Z0);
  k[SPACE_CHARGE_MIN_ZETA] = sxl_number(element, ATTR_Z_MIN);
  k[SPACE_CHARGE_MAX_ZETA] = sxl_number(element, ATTR_Z_MAX);
  if (profile == PROFILE_COASTING) {
    return describe_coasting(out, k, kind);
  }
  SXL_CHECK(k[SPACE_CHARGE_MIN_ZETA] <= k[SPACE_CHARGE_MAX_ZETA], SXL_ERROR_ARGUMENT,
            "z_min is greater than z_max");
  return profile == PROFILE_BUNCHED ? describe_bunch(element, k, kind)
                                    : describe_table(out, element, k, kind);
}

static int32_t describe_sizes(const struct sxl_element *element, double *k) {
  SXL_TRY(check_size(element, ATTR_SIGMA_X));
  SXL_TRY(check_size(element, ATTR_SIGMA_Y));
  const double width = sxl_number(element, ATTR_SIGMA_X);
  const double height = sxl_number(element, ATTR_SIGMA_Y);
  write_gaussian(
      k + SPACE_CHARGE_BEAM,
      (struct transverse){sxl_number(element, ATTR_MEAN_X), sxl_number(element, ATTR_MEAN_Y)},
      (struct symmetric){width * width, 0.0, height * height},
      sxl_number(element, ATTR_MIN_SIGMA_DIFF));
  return SXL_OK;
}

_Static_assert((int)SPACE_CHARGE_WORDS == (int)SXL_ADAPTIVE_OPERANDS, "they are the op's");

static int32_t lower_adaptive(struct sxl_emitter *out, const struct sxl_element *element) {
  struct sxl_misalignment misalignment;
  SXL_TRY(sxl_find_misalignment(element, &misalignment));
  SXL_CHECK(!misalignment.moved && misalignment.tilt == 0.0, SXL_ERROR_UNSUPPORTED,
            "a kick that follows the tracked beam cannot be misaligned");
  struct sxl_adaptive adaptive = {.operands[SPACE_CHARGE_STRENGTH] = LINE_CHARGE_VOLTS,
                                  .follows_sizes = sxl_number(element, ATTR_UPDATE_ON_TRACK) != 0.0,
                                  .shape =
                                      sxl_bunch_shape_of(sxl_number(element, ATTR_Q_PARAMETER)),
                                  .round_within = sxl_number(element, ATTR_MIN_SIGMA_DIFF)};
  if (!adaptive.follows_sizes) {
    SXL_TRY(describe_sizes(element, adaptive.operands));
  }
  SXL_TRY(describe_profile(out, element, adaptive.operands, &adaptive.density));
  const bool follows_profile = sxl_number(element, ATTR_UPDATE_PROFILE) != 0.0;
  adaptive.follows_bunch = follows_profile && sxl_choice(element, ATTR_PROFILE) == PROFILE_BUNCHED;
  if (follows_profile && adaptive.density == DENSITY_TABLE) {
    const struct sxl_element *table = sxl_resolve(sxl_linked(element, ATTR_DENSITY_NAME));
    SXL_CHECK(sxl_choice(table, ATTR_DENSITY_INTERPOLATION) != DENSITY_CUBIC, SXL_ERROR_UNSUPPORTED,
              "update_profile bins the beam, so the interpolation of '%s' must be linear",
              table->name);
    adaptive.points = (int32_t)sxl_array(table, ATTR_DENSITY_ZETA).count;
  }
  sxl_emit_collective(out, (struct sxl_collective){.kind = COLLECTIVE_ADAPTIVE,
                                                   .length = sxl_number(element, ATTR_KICK_LENGTH),
                                                   .adaptive = adaptive});
  return SXL_OK;
}

int32_t sxl_lower_space_charge(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_is_collective(element)) {
    return lower_adaptive(out, element);
  }
  double k[SPACE_CHARGE_WORDS] = {[SPACE_CHARGE_SETTLING] = out->unsettled_length,
                                  [SPACE_CHARGE_SETTLING + 1] = out->unsettled_shift};
  k[SPACE_CHARGE_STRENGTH] = LINE_CHARGE_VOLTS * sxl_number(element, ATTR_NUMBER_OF_PARTICLES) *
                             sxl_number(element, ATTR_KICK_LENGTH);
  if (k[SPACE_CHARGE_STRENGTH] == 0.0) {
    return SXL_OK;
  }
  int kind = 0;
  SXL_TRY(describe_sizes(element, k));
  SXL_TRY(describe_profile(out, element, k, &kind));
  sxl_emit_fused(out, OP_SPACE_CHARGE, kind, (struct sxl_operands){k, SPACE_CHARGE_WORDS});
  return SXL_OK;
}
