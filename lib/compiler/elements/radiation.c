#include "compiler/elements/radiation.h"

#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/users.h"
#include "kernels/maps/varying_fields.h"
#include "lattice/parents.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* A DipoleEdge has no radiation_flag, and follows the nearest magnet. */
static int model_near(const sxl_elements *line, int64_t place) {
  enum { REACH = 32 };
  for (int step = 0; step < 2 * REACH; ++step) {
    const int64_t other = step % 2 == 0 ? place + 1 + step / 2 : place - 1 - step / 2;
    if (other >= 0 && other < line->count) {
      const struct sxl_element *element = sxl_resolve(line->places[other]);
      if (sxl_can_radiate(element)) {
        return sxl_radiation_model(element);
      }
    }
  }
  return RADIATION_NONE;
}

/* These radiate in a transverse field that emit_excitation() can evaluate. */
static bool can_restore_mean_loss(const struct sxl_element *element) {
  const enum sxl_type_id type = element->type->id;
  return sxl_type_has(element->type, ATTR_STRAIGHT_MODEL) || sxl_has_pole_faces(element) ||
         type == TYPE_CartesianBend || type == TYPE_DipoleEdge;
}

int32_t sxl_prepare_radiation(struct sxl_emitter *out, const struct sxl_element *element) {
  out->radiation = RADIATION_NONE;
  out->restores_mean_loss = false;
  out->taper = 1.0;
  out->draws = 0;
  if (!sxl_radiates(out->line)) {
    return SXL_OK;
  }
  const enum sxl_type_id type = element->type->id;
  const int model =
      type == TYPE_DipoleEdge ? model_near(out->line, out->place) : sxl_radiation_model(element);
  SXL_CHECK(model <= RADIATION_EXCITATION, SXL_ERROR_ARGUMENT,
            "radiation_flag is %d, but must be 0 to 4, or 10", model);
  out->restores_mean_loss = model == RADIATION_EXCITATION;
  SXL_CHECK(!out->restores_mean_loss || can_restore_mean_loss(sxl_whole(element)),
            SXL_ERROR_UNSUPPORTED,
            "radiation_flag is 4, which only dipoles and multipoles can have");
  const bool random = model >= RADIATION_QUANTUM;
  const int mean = out->restores_mean_loss ? RADIATION_NONE : RADIATION_MEAN;
  out->radiation = !random ? model : out->line->noiseless ? mean : RADIATION_QUANTUM;
  /* Xsuite's magnets are tapered only while they radiate. */
  if (model != RADIATION_NONE || type == TYPE_DipoleEdge ||
      sxl_whole(element)->type->id == TYPE_ATElement) {
    out->taper += sxl_number(element, ATTR_DELTA_TAPER);
  }
  return SXL_OK;
}

void sxl_emit_observation(struct sxl_emitter *out, struct sxl_operands parameters) {
  if (out->line->observer != NULL && out->status == SXL_OK) {
    const int32_t status = sxl_emit_user_code(
        out, out->line->observer, (struct sxl_array){parameters.values, parameters.count});
    out->status = status != SXL_OK ? status : out->status;
  }
}

const struct sxl_radiator *sxl_begin_radiation(struct sxl_emitter *out,
                                               const struct sxl_radiator *radiator) {
  const bool has_field =
      radiator->field.terms > 0 || radiator->ks != 0.0 || radiator->form == FORM_GIVEN;
  if (out->radiation == RADIATION_NONE || !has_field) {
    return NULL;
  }
  if (is_slice(radiator->form)) {
    sxl_emit_canonical(out, OP_RESTART, (struct sxl_operands){NULL, 0});
  }
  sxl_emit_observation(out, OPERANDS(OBSERVE_START));
  return radiator;
}

/* |k1 + i k1s|^2 / 12, from the gradient on the axis. */
static double field_variance_of(const struct sxl_strengths *field) {
  return field->terms > 1
             ? (field->normal[1] * field->normal[1] + field->skew[1] * field->skew[1]) / 12.0
             : 0.0;
}

/* One op's share of a radiator. */
struct stretch {
  double length, entry_face, exit_face;
};

static double depth_of(const struct sxl_radiator *radiator, double length) {
  return is_slice(radiator->form) && !radiator->is_thin ? length : 0.0;
}

static void emit_loss(struct sxl_emitter *out, enum sxl_op_kind kind,
                      const struct sxl_radiator *radiator, struct stretch stretch) {
  double words[RADIATION_TERMS + 2 * SXL_MAX_TERMS] = {
      [RADIATION_FORM] = radiator->form,
      [RADIATION_LENGTH] = stretch.length,
      [RADIATION_ENERGY_FACTOR] = radiator->energy_factor,
      [RADIATION_CURVATURE] = radiator->curvature,
      [RADIATION_TURN] = radiator->turning * stretch.length,
      [RADIATION_DEPTH] = depth_of(radiator, stretch.length),
      [RADIATION_VARIANCE] =
          radiator->form == FORM_CONTINUOUS ? field_variance_of(&radiator->field) : 0.0,
      [RADIATION_ENTRY_FACE] = stretch.entry_face,
      [RADIATION_EXIT_FACE] = stretch.exit_face,
      [RADIATION_SOLENOID] = 0.5 * radiator->ks,
      [RADIATION_X0] = radiator->x0,
      [RADIATION_Y0] = radiator->y0,
      [RADIATION_PLACE] = (double)out->place,
      [RADIATION_FIRST_DRAW] = (double)out->draws};
  out->draws += DRAWS_PER_SLICE;
  const int count = sxl_write_polynomial(words + RADIATION_TERMS, &radiator->field, 1.0);
  sxl_emit_canonical(out, kind,
                     (struct sxl_operands){words, RADIATION_TERMS + (count > 0 ? count : 2)});
}

static void emit_ramp_curvature(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                                bool is_first) {
  double words[RAMP_TERMS + 2 * SXL_MAX_TERMS] = {
      [RAMP_START] = 0.5 * (is_first ? radiator->ks_entry : radiator->ks),
      [RAMP_MEAN] = 0.5 * radiator->ks,
      [RAMP_SLOPE] = 0.5 * radiator->ks_slope,
      [RAMP_X0] = radiator->x0,
      [RAMP_Y0] = radiator->y0};
  const int count = sxl_write_polynomial(words + RAMP_TERMS, &radiator->field, 1.0);
  const int terms = count > 0 ? count / 2 : 1;
  sxl_emit(out, OP_RAMP_CURVATURE, terms, (struct sxl_operands){words, RAMP_TERMS + 2 * terms});
}

/* In this form the photons' mean loss is at the end of the slice, where a negative length gives it
 * back. The path of a kick has the frame's curvature, without which the beam would be damped. */
static void emit_excitation(struct sxl_emitter *out, struct sxl_radiator radiator, double length) {
  radiator.form = FORM_SLICE;
  emit_loss(out, OP_QUANTUM_RADIATION, &radiator, (struct stretch){.length = length});
  radiator.form = FORM_EXACT_KICK;
  emit_loss(out, OP_MEAN_RADIATION, &radiator, (struct stretch){.length = -length});
}

void sxl_emit_step_radiation(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                             double length, bool is_first, bool is_last) {
  if (radiator == NULL) {
    return;
  }
  if (out->restores_mean_loss) {
    emit_excitation(out, *radiator, length);
    return;
  }
  if (radiator->ks_slope != 0.0) {
    emit_ramp_curvature(out, radiator, is_first);
  }
  emit_loss(out, out->radiation == RADIATION_MEAN ? OP_MEAN_RADIATION : OP_QUANTUM_RADIATION,
            radiator,
            (struct stretch){length, is_first ? radiator->faces[SIDE_ENTRY] : 0.0,
                             is_last ? radiator->faces[SIDE_EXIT] : 0.0});
  const bool behind = is_slice(radiator->form) && radiator->ks == 0.0;
  const double turn_sign = behind ? 1.0 : radiator->form == FORM_EXPANDED_KICK ? -1.0 : 0.0;
  sxl_emit_observation(out, OPERANDS(OBSERVE_PHOTONS, length, radiator->energy_factor,
                                     depth_of(radiator, length),
                                     turn_sign * radiator->curvature * length, behind));
}

void sxl_emit_radiation(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                        double length) {
  sxl_emit_step_radiation(out, radiator, length, false, false);
}

/* A wedge is so thin that its photons count only by their mean. */
void sxl_emit_wedge_radiation(struct sxl_emitter *out, double k0, double tangent) {
  if (out->radiation == RADIATION_NONE || out->restores_mean_loss || k0 == 0.0 || tangent == 0.0) {
    return;
  }
  struct sxl_radiator wedge = {.form = FORM_SLICE, .energy_factor = 1.0};
  sxl_add_strength(&wedge.field, 0, k0, 0.0);
  emit_loss(out, OP_MEAN_RADIATION, sxl_begin_radiation(out, &wedge),
            (struct stretch){.exit_face = tangent});
  sxl_emit_observation(out, OPERANDS(OBSERVE_LUMP));
}

void sxl_emit_lumped_loss(struct sxl_emitter *out, double energy, bool uniform) {
  static const struct sxl_radiator lump = {.form = FORM_LUMP};
  sxl_emit_observation(out, OPERANDS(OBSERVE_START));
  if (uniform) {
    sxl_emit_canonical(out, OP_ENERGY_KICK, OPERANDS(-energy));
  } else {
    emit_loss(out, OP_MEAN_RADIATION, &lump, (struct stretch){.length = energy});
  }
  sxl_emit_observation(out, OPERANDS(OBSERVE_LUMP));
}

void sxl_emit_noise(struct sxl_emitter *out, const double *matrix) {
  double words[NOISE_MATRIX + N * N] = {
      [NOISE_PLACE] = (double)out->place, [NOISE_FIRST_DRAW] = (double)out->draws};
  memcpy(words + NOISE_MATRIX, matrix, sizeof(double) * N * N);
  out->draws += N / 2;
  if (out->line->noiseless) {
    words[NOISE_MATRIX - 1] = OBSERVE_NOISE;
    sxl_emit_observation(out, (struct sxl_operands){words + NOISE_MATRIX - 1, 1 + N * N});
  } else {
    sxl_emit_canonical(out, OP_NOISE, (struct sxl_operands){words, NOISE_MATRIX + N * N});
  }
}
