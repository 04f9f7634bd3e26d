/* Elements that are given as maps. */
#include "kernels/maps/transfer.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/radiation.h"
#include "compiler/elements/rf.h"
#include "kernels/maps/energy.h"

#include <math.h>

enum { N = SXL_PHASE_SPACE };

static const struct sxl_array empty = {NULL, 0};

struct taylor {
  bool in_tau, diagonal;
  struct sxl_array constants, matrix, tensor;
};

static void emit_series(struct sxl_emitter *out, enum sxl_op_kind kind, struct taylor map) {
  double operands[TAYLOR_WORDS] = {[TAYLOR_IN_TAU] = map.in_tau};
  for (int i = 0; i < N; ++i) {
    operands[TAYLOR_CONSTANTS + i] = sxl_entry(map.constants, i);
  }
  for (int i = 0; i < N * N; ++i) {
    const bool on_diagonal = i / N == i % N;
    const bool given = map.matrix.count > 0 && (on_diagonal || !map.diagonal);
    operands[TAYLOR_MATRIX + i] = given ? map.matrix.values[i] : on_diagonal;
  }
  for (int i = 0; i < map.tensor.count; ++i) {
    operands[TAYLOR_TENSOR + i] = map.tensor.values[i];
  }
  sxl_emit_canonical(out, kind,
                     (struct sxl_operands){operands, TAYLOR_TENSOR + (int)map.tensor.count});
}

static void emit_taylor(struct sxl_emitter *out, struct taylor map) {
  emit_series(out, OP_TAYLOR, map);
}

int32_t sxl_lower_first_order_map(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_taylor(out, (struct taylor){true, false, sxl_array(element, ATTR_M0),
                                   sxl_array(element, ATTR_M1), empty});
  return SXL_OK;
}

int32_t sxl_lower_second_order_map(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_taylor(out, (struct taylor){false, false, sxl_array(element, ATTR_TAYLOR_K),
                                   sxl_array(element, ATTR_TAYLOR_R),
                                   sxl_array(element, ATTR_TAYLOR_T)});
  return SXL_OK;
}

int32_t sxl_lower_slope_map(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_series(out, OP_SLOPE_TAYLOR,
              (struct taylor){false, false, sxl_array(element, ATTR_SLOPE_C),
                              sxl_array(element, ATTR_TAYLOR_R),
                              sxl_array(element, ATTR_TAYLOR_T)});
  /* The map gives only the excess over this length, along which speeds differ too. */
  out->unsettled_length += sxl_number(element, ATTR_LENGTH);
  return SXL_OK;
}

int32_t sxl_lower_slope_coordinates(struct sxl_emitter *out, const struct sxl_element *element) {
  const bool restores = sxl_number(element, ATTR_RESTORES_MOMENTA) != 0.0;
  sxl_emit_canonical(out, OP_SLOPES, OPERANDS(restores ? -1.0 : 1.0));
  return SXL_OK;
}

static double at_end(const struct sxl_element *element, enum sxl_attribute_id id,
                     enum sxl_side side, double otherwise) {
  const struct sxl_array values = sxl_array(element, id);
  return values.count > 0 ? values.values[values.count > 1 ? side : 0] : otherwise;
}

/* Takes the orbit and the dispersion off at the entrance, and puts them on at the exit. */
static void emit_dispersion(struct sxl_emitter *out, const struct sxl_element *element,
                            enum sxl_side side) {
  static const enum sxl_attribute_id orbit[] = {ATTR_X_REF, ATTR_PX_REF, ATTR_Y_REF, ATTR_PY_REF};
  static const enum sxl_attribute_id dispersion[] = {ATTR_DISPERSION_X, ATTR_DISPERSION_PX,
                                                     ATTR_DISPERSION_Y, ATTR_DISPERSION_PY};
  const double sign = side == SIDE_ENTRY ? -1.0 : 1.0;
  double operands[DISPERSION_WORDS] = {0};
  bool needed = false;
  for (int i = 0; i < 4; ++i) {
    const double offset = sign * at_end(element, orbit[i], side, 0.0);
    operands[(side == SIDE_ENTRY ? DISPERSION_OFFSET_BEFORE : DISPERSION_OFFSET_AFTER) + i] =
        offset;
    operands[DISPERSION_SLOPE + i] = sign * at_end(element, dispersion[i], side, 0.0);
    needed |= offset != 0.0 || operands[DISPERSION_SLOPE + i] != 0.0;
  }
  if (needed) {
    sxl_emit_canonical(out, OP_DISPERSION, (struct sxl_operands){operands, DISPERSION_WORDS});
  }
}

static int32_t emit_betatron(struct sxl_emitter *out, const struct sxl_element *element) {
  static const struct plane {
    enum sxl_attribute_id alpha, beta, detuning_x, detuning_y, tune, first, second, series;
  } planes[] = {{ATTR_ALFX, ATTR_BETX, ATTR_DET_XX, ATTR_DET_XY, ATTR_QX, ATTR_DQX, ATTR_DDQX,
                 ATTR_COEFFS_DQX},
                {ATTR_ALFY, ATTR_BETY, ATTR_DET_YX, ATTR_DET_YY, ATTR_QY, ATTR_DQY, ATTR_DDQY,
                 ATTR_COEFFS_DQY}};
  int64_t terms = 3;
  for (int i = 0; i < 2; ++i) {
    const int64_t given = sxl_array(element, planes[i].series).count;
    terms = given > terms ? given : terms;
  }
  double operands[2 * (BETATRON_TUNE + SXL_MAX_TERMS)];
  double *words = operands;
  for (const struct plane *plane = planes; plane < planes + 2; ++plane) {
    for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
      const double beta = at_end(element, plane->beta, side, 1.0);
      SXL_CHECK(beta > 0.0, SXL_ERROR_ARGUMENT, "%s is %g, but must be positive",
                sxl_attributes[plane->beta].name, beta);
      words[BETATRON_ALPHA_IN + side] = at_end(element, plane->alpha, side, 0.0);
      words[BETATRON_ROOT_BETA_IN + side] = sqrt(beta);
    }
    words[BETATRON_DETUNING_X] = sxl_number(element, plane->detuning_x);
    words[BETATRON_DETUNING_Y] = sxl_number(element, plane->detuning_y);
    words += BETATRON_TUNE;
    for (int64_t power = terms - 1; power > 0; --power) {
      *words++ = sxl_entry(sxl_array(element, plane->series), power);
    }
    words[-2] += 0.5 * sxl_number(element, plane->second);
    words[-1] += sxl_number(element, plane->first);
    const double tune = sxl_number(element, plane->tune);
    *words++ = tune - rint(tune);
  }
  sxl_emit_canonical(out, OP_BETATRON, (struct sxl_operands){operands, (int)(words - operands)});
  return SXL_OK;
}

static void emit_rf_systems(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct sxl_array frequencies = sxl_array(element, ATTR_FREQUENCY_RF);
  out->position += 0.5 * sxl_number(element, ATTR_LENGTH);
  for (int64_t i = 0; i < frequencies.count; ++i) {
    const struct sxl_wave wave = {.voltage = sxl_entry(sxl_array(element, ATTR_VOLTAGE_RF), i),
                                  .frequency = frequencies.values[i],
                                  .phase = sxl_entry(sxl_array(element, ATTR_PHASE_RF), i),
                                  .lag = sxl_entry(sxl_array(element, ATTR_LAG_RF), i),
                                  .absolute_time = sxl_number(element, ATTR_ABSOLUTE_TIME) != 0.0};
    if (wave.frequency != 0.0) {
      sxl_emit_wave(out, &wave, 1.0);
    }
  }
}

static int32_t emit_synchrotron(struct sxl_emitter *out, const struct sxl_element *element) {
  const double tune = sxl_number(element, ATTR_QS);
  const double frequency = sxl_entry(sxl_array(element, ATTR_FREQUENCY_RF), 0);
  const double voltage = sxl_entry(sxl_array(element, ATTR_VOLTAGE_RF), 0);
  const double compaction = sxl_number(element, ATTR_MOMENTUM_COMPACTION);
  const double slippage = sxl_number(element, ATTR_SLIPPAGE_LENGTH);
  const double length = slippage != 0.0 ? slippage : sxl_number(element, ATTR_LENGTH);
  int mode = sxl_choice(element, ATTR_LONGITUDINAL_MODE);
  if (mode == LONGITUDINAL_ADAPTIVE) {
    mode = frequency != 0.0 ? LONGITUDINAL_NONLINEAR : LONGITUDINAL_FROZEN;
    mode = tune != 0.0 ? LONGITUDINAL_FIXED_TUNE : mode;
  }
  if (mode == LONGITUDINAL_FIXED_TUNE) {
    const double beta = sxl_number(element, ATTR_BETS);
    SXL_CHECK(beta != 0.0, SXL_ERROR_ARGUMENT, "the mode linear_fixed_qs needs bets");
    sxl_emit_canonical(out, OP_SYNCHROTRON,
                       OPERANDS([SYNCHROTRON_BUCKET] = sxl_number(element, ATTR_BUCKET_LENGTH),
                                [SYNCHROTRON_TUNE] = tune, [SYNCHROTRON_BETA] = beta));
  } else if (mode == LONGITUDINAL_FIXED_RF) {
    SXL_CHECK(frequency * voltage * length != 0.0, SXL_ERROR_ARGUMENT,
              "the mode linear_fixed_rf needs frequency_rf, voltage_rf and a length");
    sxl_emit_canonical(
        out, OP_SYNCHROTRON,
        OPERANDS([SYNCHROTRON_BUCKET] = 1.0 / frequency, [SYNCHROTRON_COMPACTION] = compaction,
                 [SYNCHROTRON_LENGTH] = length, [SYNCHROTRON_RF_SLOPE] = voltage * frequency));
  } else if (mode == LONGITUDINAL_NONLINEAR) {
    sxl_emit_canonical(out, OP_SLIP,
                       OPERANDS([SLIP_COMPACTION] = compaction, [SLIP_LENGTH] = 0.5 * length));
    emit_rf_systems(out, element);
    sxl_emit_canonical(out, OP_SLIP,
                       OPERANDS([SLIP_COMPACTION] = compaction, [SLIP_LENGTH] = 0.5 * length));
  }
  return SXL_OK;
}

static void emit_noise(struct sxl_emitter *out, const struct sxl_element *element, bool diagonal) {
  double matrix[N * N];
  for (int i = 0; i < N * N; ++i) {
    const bool read = !diagonal || i / N == i % N;
    matrix[i] = read ? sxl_entry(sxl_array(element, ATTR_GAUSS_NOISE_MATRIX), i) : 0.0;
  }
  sxl_emit_noise(out, matrix);
}

int32_t sxl_lower_segment_map(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_dispersion(out, element, SIDE_ENTRY);
  SXL_TRY(emit_betatron(out, element));
  SXL_TRY(emit_synchrotron(out, element));
  const double gain = sxl_number(element, ATTR_ENERGY_INCREMENT);
  if (gain != 0.0) {
    sxl_emit_canonical(out, OP_ENERGY_KICK, OPERANDS(gain));
  }
  const double reference_gain = sxl_number(element, ATTR_ENERGY_REF_INCREMENT);
  if (reference_gain != 0.0) {
    sxl_emit_canonical(out, OP_REFERENCE,
                       OPERANDS([REFERENCE_FACTOR] = 1.0, [REFERENCE_P0C] = 0.0,
                                [REFERENCE_ENERGY_GAIN] = reference_gain));
  }
  const struct sxl_array damping = sxl_array(element, ATTR_DAMPING_FACTORS);
  if (sxl_number(element, ATTR_UNCORRELATED_RAD_DAMPING) != 0.0) {
    emit_taylor(out, (struct taylor){false, true, empty, damping, empty});
  }
  if (sxl_number(element, ATTR_CORRELATED_RAD_DAMPING) != 0.0) {
    emit_taylor(out, (struct taylor){false, false, empty, damping, empty});
  }
  if (sxl_number(element, ATTR_UNCORRELATED_GAUSS_NOISE) != 0.0) {
    emit_noise(out, element, true);
  }
  if (sxl_number(element, ATTR_CORRELATED_GAUSS_NOISE) != 0.0) {
    emit_noise(out, element, false);
  }
  emit_dispersion(out, element, SIDE_EXIT);
  return SXL_OK;
}
