/* Synchrotron radiation, tapering and noise. */
#ifndef SXL_COMPILER_ELEMENTS_RADIATION_H
#define SXL_COMPILER_ELEMENTS_RADIATION_H

#include "compiler/elements/kicks.h"

#include "kernels/maps/synchrotron.h"

/* Sets the emitter's radiation and taper for the element that is about to be lowered. */
int32_t sxl_prepare_radiation(struct sxl_emitter *out, const struct sxl_element *element);

/* The field that a body radiates in. */
struct sxl_radiator {
  enum sxl_radiation_form form;
  struct sxl_strengths field; /* The whole field, for each metre. */
  double energy_factor;
  double curvature; /* Of the frame. */
  bool is_thin;     /* The body's length is not tracked. */
  double faces[2];  /* The tangents of the pole faces at its entrance and its exit. */
  double turning;   /* The curvature that its kicks turn the frame by, with the old momentum. */
  double ks, x0, y0;
  double ks_slope, ks_entry; /* Of a solenoid whose field changes; the form is then FORM_GIVEN. */
};

/* Is called before a body radiates. Gives NULL if the body does not radiate, and otherwise
 * `radiator`. */
const struct sxl_radiator *sxl_begin_radiation(struct sxl_emitter *out,
                                               const struct sxl_radiator *radiator);

/* Radiates over `length`, and begins the next slice. A NULL radiator does nothing. */
void sxl_emit_radiation(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                        double length);

/* As sxl_emit_radiation(), for a step that may lie at the radiator's faces. */
void sxl_emit_step_radiation(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                             double length, bool is_first, bool is_last);

/* The radiation that a face adds or takes away by itself, where it cuts the field `k0`. */
void sxl_emit_wedge_radiation(struct sxl_emitter *out, double k0, double tangent);

/* Takes an energy, in eV, from the reference: from every particle the same if `uniform`, and
 * otherwise as a magnet would. */
void sxl_emit_lumped_loss(struct sxl_emitter *out, double energy, bool uniform);

/* `matrix`, by rows, takes six standard normal numbers to kicks of x, px, y, py, zeta and pzeta. */
void sxl_emit_noise(struct sxl_emitter *out, const double *matrix);

/* A line's observer is called wherever a loss begins or ends, and in place of noise. Its first
 * parameter is one of these. */
enum sxl_observation {
  OBSERVE_START,
  OBSERVE_LUMP,
  OBSERVE_PHOTONS, /* The parameters below follow. */
  OBSERVE_NOISE    /* The matrix follows. */
};

enum {
  PHOTONS_LENGTH = 1,
  PHOTONS_ENERGY_FACTOR,
  PHOTONS_DEPTH,     /* The length that has been tracked since the last observation. */
  PHOTONS_TURN,      /* The frame's angle since then, or minus that of the next kick. */
  PHOTONS_ARE_BEHIND /* 1 in a slice, which has deflected the particle since. */
};

/* Calls the line's observer, if it has one. */
void sxl_emit_observation(struct sxl_emitter *out, struct sxl_operands parameters);

#endif
