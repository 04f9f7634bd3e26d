#include "compile/radiation.h"

#include "compile/users.h"
#include "elements/family.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

int32_t sxl_prepare_radiation(struct sxl_emitter *out, const struct sxl_element *element) {
  out->radiation = RADIATION_NONE;
  out->taper = 1.0;
  out->draws = 0;
  if (!sxl_radiates(out->line)) {
    return SXL_OK;
  }
  const int model = sxl_radiation_model(element);
  SXL_CHECK(model <= RADIATION_QUANTUM_KICK, SXL_ERROR_ARGUMENT,
            "radiation_flag is %d, but must be 0 to 3, or 10", model);
  const bool random = model >= RADIATION_QUANTUM;
  out->radiation = !random ? model : out->line->noiseless ? RADIATION_MEAN : RADIATION_QUANTUM;
  /* Xsuite's magnets are tapered only while they radiate. */
  const enum sxl_type_id type = element->type->id;
  if (model != RADIATION_NONE || type == TYPE_DipoleEdge || type == TYPE_ATElement) {
    out->taper += sxl_number(element, ATTR_DELTA_TAPER);
  }
  return SXL_OK;
}

static void observe(struct sxl_emitter *out, struct sxl_operands parameters) {
  if (out->line->observer != NULL && out->status == SXL_OK) {
    const int32_t status = sxl_emit_user_code(
        out, out->line->observer, (struct sxl_array){parameters.values, parameters.count});
    out->status = status != SXL_OK ? status : out->status;
  }
}

const struct sxl_radiator *sxl_begin_radiation(struct sxl_emitter *out,
                                               const struct sxl_radiator *radiator) {
  if (out->radiation == RADIATION_NONE || (radiator->field.terms == 0 && radiator->ks == 0.0)) {
    return NULL;
  }
  if (radiator->form == FORM_SLICE) {
    sxl_emit_canonical(out, OP_RESTART, (struct sxl_operands){NULL, 0});
  }
  observe(out, OPERANDS(OBSERVE_START));
  return radiator;
}

static void emit_loss(struct sxl_emitter *out, enum sxl_op_kind kind,
                      const struct sxl_radiator *radiator, double length) {
  double words[RADIATION_TERMS + 2 * SXL_MAX_TERMS] = {
      [RADIATION_FORM] = radiator->form,
      [RADIATION_LENGTH] = length,
      [RADIATION_ENERGY_FACTOR] = radiator->energy_factor,
      [RADIATION_CURVATURE] = radiator->curvature,
      [RADIATION_TURN] = radiator->turning * length,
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

void sxl_emit_radiation(struct sxl_emitter *out, const struct sxl_radiator *radiator,
                        double length) {
  if (radiator != NULL) {
    emit_loss(out, out->radiation == RADIATION_MEAN ? OP_MEAN_RADIATION : OP_QUANTUM_RADIATION,
              radiator, length);
    const double turn = radiator->form == FORM_EXPANDED_KICK ? radiator->curvature * length : 0.0;
    observe(out, OPERANDS(OBSERVE_PHOTONS, length, radiator->energy_factor, turn));
  }
}

void sxl_emit_lumped_loss(struct sxl_emitter *out, double energy, bool uniform) {
  static const struct sxl_radiator lump = {.form = FORM_LUMP};
  observe(out, OPERANDS(OBSERVE_START));
  if (uniform) {
    sxl_emit_canonical(out, OP_ENERGY_KICK, OPERANDS(-energy));
  } else {
    emit_loss(out, OP_MEAN_RADIATION, &lump, energy);
  }
  observe(out, OPERANDS(OBSERVE_LUMP));
}

void sxl_emit_noise(struct sxl_emitter *out, const double *matrix) {
  double words[2 + N * N] = {(double)out->place, (double)out->draws};
  memcpy(words + 2, matrix, sizeof(double) * N * N);
  out->draws += N / 2;
  if (out->line->noiseless) {
    words[1] = OBSERVE_NOISE;
    observe(out, (struct sxl_operands){words + 1, 1 + N * N});
  } else {
    sxl_emit_canonical(out, OP_NOISE, (struct sxl_operands){words, 2 + N * N});
  }
}
