/* The weak-strong beam-beam lenses, in 4-D and in 6-D. */
#include "kernels/maps/beam_beam.h"

#include "compiler/elements/gaussian_beams.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"

#include <string.h>

/* This many slices fit in one run. A bunch with more takes several ops. */
enum { SLICES_PER_OP = 64 };

static int32_t check_covariance(struct symmetric covariance) {
  const double least = SMALLEST_BEAM_SIZE * SMALLEST_BEAM_SIZE;
  SXL_CHECK(covariance.xx >= least && covariance.yy >= least, SXL_ERROR_ARGUMENT,
            "Sigma_11 is %g and Sigma_33 is %g, but both must be positive", covariance.xx,
            covariance.yy);
  SXL_CHECK(covariance.xy * covariance.xy < covariance.xx * covariance.yy, SXL_ERROR_ARGUMENT,
            "Sigma_13 is %g, but its square must be less than Sigma_11 times Sigma_33",
            covariance.xy);
  return SXL_OK;
}

static double strength_of(const struct sxl_element *lens, double particles) {
  return LINE_CHARGE_VOLTS * sxl_number(lens, ATTR_SCALE_STRENGTH) *
         sxl_number(lens, ATTR_OTHER_BEAM_Q0) * particles;
}

static double origin_of(const struct sxl_element *lens, int field) {
  return sxl_number(lens, ATTR_REF_SHIFT_X + field) +
         sxl_number(lens, ATTR_OTHER_BEAM_SHIFT_X + field);
}

static double subtracted_from(const struct sxl_element *lens, int field) {
  static const enum sxl_attribute_id ids[SXL_PHASE_SPACE] = {
      ATTR_POST_SUBTRACT_X,  ATTR_POST_SUBTRACT_PX,   ATTR_POST_SUBTRACT_Y,
      ATTR_POST_SUBTRACT_PY, ATTR_POST_SUBTRACT_ZETA, ATTR_POST_SUBTRACT_PZETA};
  return sxl_number(lens, ATTR_SCALE_STRENGTH) * sxl_number(lens, ids[field]);
}

int32_t sxl_lower_beam_beam(struct sxl_emitter *out, const struct sxl_element *element) {
  double k[BEAM_BEAM_WORDS] = {
      [BEAM_BEAM_STRENGTH] = strength_of(element, sxl_number(element, ATTR_OTHER_BEAM_PARTICLES)),
      [BEAM_BEAM_SPEED] = sxl_number(element, ATTR_OTHER_BEAM_BETA0),
      [BEAM_BEAM_SUBTRACT_PX] = subtracted_from(element, FIELD_PX),
      [BEAM_BEAM_SUBTRACT_PY] = subtracted_from(element, FIELD_PY)};
  if (k[BEAM_BEAM_STRENGTH] == 0.0) {
    sxl_emit_lone_kick(out, 0, k[BEAM_BEAM_SUBTRACT_PX], -k[BEAM_BEAM_SUBTRACT_PY],
                       (struct sxl_curving){0});
    return SXL_OK;
  }
  const struct symmetric covariance = {sxl_number(element, ATTR_OTHER_BEAM_SIGMA_11),
                                       sxl_number(element, ATTR_OTHER_BEAM_SIGMA_13),
                                       sxl_number(element, ATTR_OTHER_BEAM_SIGMA_33)};
  SXL_TRY(check_covariance(covariance));
  write_gaussian(k + BEAM_BEAM_BEAM,
                 (struct transverse){origin_of(element, FIELD_X), origin_of(element, FIELD_Y)},
                 covariance, sxl_number(element, ATTR_MIN_SIGMA_DIFF));
  sxl_emit_fused(out, OP_BEAM_BEAM, 0, (struct sxl_operands){k, BEAM_BEAM_WORDS});
  return SXL_OK;
}

static struct crossing crossing_of(const struct sxl_element *lens) {
  const struct phasor angle = sxl_phasor(sxl_number(lens, ATTR_CROSSING_PHI));
  const struct phasor plane = sxl_phasor(sxl_number(lens, ATTR_CROSSING_ALPHA));
  return (struct crossing){angle.cos, angle.sin, 1.0 / angle.cos, plane.cos, plane.sin};
}

/* An empty array leaves `value` as it is, and a single entry serves every slice. */
static int32_t read_entry(const struct sxl_element *lens, enum sxl_attribute_id id, int64_t slice,
                          double *value) {
  const struct sxl_array array = sxl_array(lens, id);
  const int64_t slices = sxl_array(lens, ATTR_STRONG_PARTICLES).count;
  SXL_CHECK(array.count <= 1 || array.count == slices, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but there are %" PRId64 " slices", sxl_attributes[id].name,
            array.count, slices);
  if (array.count > 0) {
    *value = array.values[array.count > 1 ? slice : 0];
  }
  return SXL_OK;
}

int32_t sxl_boosted_slice(const struct sxl_element *lens, int64_t slice, double *values) {
  static const int momenta[STRONG_ARRAYS] = {
      [STRONG_12] = 1, [STRONG_14] = 1, [STRONG_22] = 2, [STRONG_23] = 1,
      [STRONG_24] = 2, [STRONG_34] = 1, [STRONG_44] = 2};
  const struct crossing crossing = crossing_of(lens);
  for (int i = 0; i < STRONG_ARRAYS; ++i) {
    values[i] = 0.0;
    SXL_TRY(read_entry(lens, ATTR_STRONG_X + i, slice, &values[i]));
    for (int power = 0; power < momenta[i]; ++power) {
      values[i] *= crossing.secant;
    }
  }
  boost(values + STRONG_CENTRE, crossing);
  for (int i = 0; i < STRONG_ARRAYS; ++i) {
    SXL_CHECK(sxl_array(lens, ATTR_STRONG_X + i).count == 0 ||
                  sxl_array(lens, ATTR_STRONG_X_STAR + i).count == 0,
              SXL_ERROR_ARGUMENT, "%s is given in both frames; empty it, or the one with _star",
              sxl_attributes[ATTR_STRONG_X + i].name);
    SXL_TRY(read_entry(lens, ATTR_STRONG_X_STAR + i, slice, &values[i]));
  }
  return SXL_OK;
}

static int32_t write_slice(const struct sxl_element *lens, int64_t slice, double strength,
                           double *k) {
  double v[STRONG_ARRAYS];
  SXL_TRY(sxl_boosted_slice(lens, slice, v));
  const int32_t status =
      check_covariance((struct symmetric){v[STRONG_11], v[STRONG_13], v[STRONG_33]});
  if (status != SXL_OK) {
    sxl_error_prefix("slice %" PRId64 ": ", slice);
  }
  const double quadratics[SLICE_WORDS - SLICE_XX] = {
      v[STRONG_11], 2.0 * v[STRONG_12],          v[STRONG_22],
      v[STRONG_13], v[STRONG_14] + v[STRONG_23], v[STRONG_24],
      v[STRONG_33], 2.0 * v[STRONG_34],          v[STRONG_44]};
  memcpy(k + SLICE_CENTRE, v + STRONG_CENTRE, FIELD_DELTA * sizeof *k);
  k[SLICE_STRENGTH] = strength;
  memcpy(k + SLICE_XX, quadratics, sizeof quadratics);
  return status;
}

int32_t sxl_lower_collision(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct crossing crossing = crossing_of(element);
  double k[COLLISION_SLICES + SLICES_PER_OP * SLICE_WORDS] = {
      [COLLISION_COS] = crossing.cos,
      [COLLISION_SIN] = crossing.sin,
      [COLLISION_SECANT] = crossing.secant,
      [COLLISION_PLANE_X] = crossing.plane_x,
      [COLLISION_PLANE_Y] = crossing.plane_y,
      [COLLISION_ROUND_WITHIN] = sxl_number(element, ATTR_MIN_SIGMA_DIFF),
      [COLLISION_SINGULAR] = sxl_number(element, ATTR_THRESHOLD_SINGULAR)};
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    k[COLLISION_ORIGIN + field] = origin_of(element, field);
  }
  const struct sxl_array particles = sxl_array(element, ATTR_STRONG_PARTICLES);
  int words = COLLISION_SLICES;
  for (int64_t slice = 0; slice < particles.count; ++slice) {
    const double strength = strength_of(element, particles.values[slice]);
    if (strength == 0.0) {
      continue;
    }
    if (words == COLLISION_SLICES + SLICES_PER_OP * SLICE_WORDS) {
      sxl_emit_canonical(out, OP_COLLISION, (struct sxl_operands){k, words});
      words = COLLISION_SLICES;
    }
    SXL_TRY(write_slice(element, slice, strength, k + words));
    words += SLICE_WORDS;
  }
  bool acts = words > COLLISION_SLICES;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    k[COLLISION_SUBTRACT + field] = subtracted_from(element, field);
    acts |= k[COLLISION_SUBTRACT + field] != 0.0;
  }
  if (acts) {
    sxl_emit_canonical(out, OP_COLLISION, (struct sxl_operands){k, words});
  }
  return SXL_OK;
}
