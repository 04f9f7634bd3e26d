#include "io/xsuite/spellings.h"

#include <string.h>

/* A row holds for the types that have its attribute, or for all if it names none. */
static const struct row {
  const char *key;
  struct sxl_spelling spelling;
} rows[] = {
    {"_class__", {INERT, ATTR_END}},
    {"extra", {INERT, ATTR_END}},
    {"prototype", {INERT, ATTR_END}},
    {"name_associated_aperture", {INERT, ATTR_END}},
    {"installed_pipe_name", {INERT, ATTR_END}},
    {"dummy", {INERT, ATTR_END}},
    {"internal_record_id", {INERT, ATTR_END}},
    {"tpsa_enabled", {IF_ZERO, ATTR_END}},

    {"order", {INERT, ATTR_KNL}},
    {"inv_factorial_order", {DERIVED, ATTR_KNL}},
    {"hyl", {IF_ZERO, ATTR_HXL}},
    {"radiation_flag", {RADIATION, ATTR_END}},
    {"delta_taper", {RADIATION, ATTR_END}},
    {"lag_taper", {RADIATION, ATTR_END}},
    {"phase_taper", {RADIATION, ATTR_END}},

    {"sin_rot_s", {SINE, ATTR_ROT_S_RAD}},
    {"cos_rot_s", {COSINE, ATTR_ROT_S_RAD}},
    {"sin_z", {SINE, ATTR_ANGLE_DEGREES}},
    {"cos_z", {COSINE, ATTR_ANGLE_DEGREES}},

    {"sin_angle", {SINE, ATTR_ANGLE_DEGREES}},
    {"cos_angle", {COSINE, ATTR_ANGLE_DEGREES}},
    {"tan_angle", {DERIVED, ATTR_ANGLE_DEGREES}},

    {"h", {CURVATURE, ATTR_ANGLE}},
    {"length", {IMPLIED, ATTR_LENGTH_STRAIGHT}},
    {"order", {INERT, ATTR_EDGE_KN}},
    {"k_order", {INERT, ATTR_MAGNET_EDGE_MODEL}},
    {"kl_order", {INERT, ATTR_MAGNET_EDGE_MODEL}},
    {"multipole_order", {DERIVED, ATTR_SPLINE_BS}},
    {"polynomial_order", {DERIVED, ATTR_COEFFICIENTS_POLYNOMIAL}},

    {"ksi", {IF_ZERO, ATTR_KS}},
    {"mult_shift_s",
     {INERT, ATTR_SOLENOID_KICKS}}, /* Xsuite adds it to s, and takes it off again. */

    {"nsamples", {DERIVED, ATTR_WAVEFORM}},

    {"longitudinal_mode_flag", {ATTRIBUTE, ATTR_LONGITUDINAL_MODE}},

    {"h", {ATTRIBUTE, ATTR_EDGE_K}},
    {"r21", {DERIVED, ATTR_EDGE_K}},
    {"r43", {DERIVED, ATTR_EDGE_K}},

    {"fieldmap", {DERIVED, ATTR_SIGMA_X}}, /* These two are read in beam_fields.c. */
    {"longitudinal_profile", {DERIVED, ATTR_PROFILE}},
    {"bunchlength_rms", {DERIVED, ATTR_PROFILE}},
    {"x_co", {DERIVED, ATTR_MEAN_X}},
    {"y_co", {DERIVED, ATTR_MEAN_Y}},
    {"z_kick_num_integ_per_sigma", {IF_ZERO, ATTR_PROFILE}},

    {"sin_phi", {SINE, ATTR_CROSSING_PHI}},
    {"cos_phi", {COSINE, ATTR_CROSSING_PHI}},
    {"tan_phi", {DERIVED, ATTR_CROSSING_PHI}},
    {"sin_alpha", {SINE, ATTR_CROSSING_ALPHA}},
    {"cos_alpha", {COSINE, ATTR_CROSSING_ALPHA}},
    {"num_slices_other_beam", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"flag_beamstrahlung", {IF_ZERO, ATTR_STRONG_PARTICLES}},
    {"flag_bhabha", {IF_ZERO, ATTR_STRONG_PARTICLES}},
    {"flag_luminosity", {IF_ZERO, ATTR_STRONG_PARTICLES}},
    {"compt_x_min", {INERT, ATTR_STRONG_PARTICLES}},
    {"compt_scale", {INERT, ATTR_STRONG_PARTICLES}},
    {"flag_beamsize_effect", {INERT, ATTR_STRONG_PARTICLES}},
    {"other_beam_sigma_55_star_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"slices_other_beam_zeta_bin_width_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"slices_other_beam_zeta_bin_width_star_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"slices_other_beam_sqrtSigma_11_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"slices_other_beam_sqrtSigma_33_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},
    {"slices_other_beam_sqrtSigma_55_beamstrahlung", {DERIVED, ATTR_STRONG_PARTICLES}},

    {"a_squ", {SQUARE, ATTR_SEMI_AXIS_A}},
    {"b_squ", {SQUARE, ATTR_SEMI_AXIS_B}},
    {"a_b_squ", {DERIVED, ATTR_SEMI_AXIS_A}},
    {"x_normal", {DERIVED, ATTR_X_VERTICES}},
    {"y_normal", {DERIVED, ATTR_X_VERTICES}},
    {"svg", {DERIVED, ATTR_X_VERTICES}},
    {"resc_fac", {INERT, ATTR_X_VERTICES}},

    {"n_records", {DERIVED, ATTR_STOP_AT_TURN}},
    {"data", {DERIVED, ATTR_STOP_AT_TURN}},
    {"auto_to_numpy", {INERT, ATTR_STOP_AT_TURN}},
    {"flag_auto_to_numpy", {INERT, ATTR_STOP_AT_TURN}},
    {"ebe_mode", {IF_ZERO, ATTR_STOP_AT_TURN}},
};

struct sxl_spelling sxl_spelling_of(const struct sxl_type *type, const char *key) {
  /* Older releases wrote many keys under their private names. */
  key += *key == '_';
  const enum sxl_attribute_id id = sxl_attribute_named(type, key);
  if (id != ATTR_END) {
    return (struct sxl_spelling){ATTRIBUTE, id};
  }
  for (size_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
    const struct sxl_spelling spelling = rows[i].spelling;
    if (strcmp(rows[i].key, key) == 0 &&
        (spelling.attribute == ATTR_END || sxl_type_has(type, spelling.attribute))) {
      return spelling;
    }
  }
  return (struct sxl_spelling){UNKNOWN, ATTR_END};
}
