/* The Accelerator Toolbox's vectors and matrices: misalignments, and elements given as maps. */
#include "compiler/elements/at_parts.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/radiation.h"
#include "kernels/maps/frames.h"
#include "kernels/maps/transfer.h"
#include "lattice/elements.h"

enum { N = SXL_PHASE_SPACE };

/* Each of our coordinates is one of AT's, times a sign: zeta = -ct. */
static const int at_index[N] = {AT_X, AT_PX, AT_Y, AT_PY, AT_CT, AT_DELTA};
static const double signs[N] = {1, 1, 1, 1, -1, 1};

/* z -> constants + matrix z + tensor z z, in AT's coordinates. A term that is NULL is that of the
 * identity. */
struct map {
  const double *constants, *matrix, *tensor;
};

static const double *values_of(const struct sxl_at_element *at, enum sxl_attribute_id id) {
  const struct sxl_array array = sxl_array(at->element, id);
  return array.count > 0 ? array.values : NULL;
}

static double entry_of(const double *matrix, int row, int column) {
  return matrix != NULL ? matrix[row * N + column] : row == column;
}

static void emit_map(struct sxl_emitter *out, struct map map) {
  double operands[TAYLOR_WORDS] = {0};
  double *constants = operands + TAYLOR_CONSTANTS;
  double *matrix = operands + TAYLOR_MATRIX;
  double *tensor = operands + TAYLOR_TENSOR;
  for (int i = 0; i < N; ++i) {
    constants[i] = map.constants != NULL ? signs[i] * map.constants[at_index[i]] : 0.0;
    for (int j = 0; j < N; ++j) {
      const double sign = signs[i] * signs[j];
      matrix[i * N + j] = sign * entry_of(map.matrix, at_index[i], at_index[j]);
      for (int k = 0; map.tensor != NULL && k < N; ++k) {
        tensor[(i * N + j) * N + k] =
            sign * signs[k] * map.tensor[(at_index[i] * N + at_index[j]) * N + at_index[k]];
      }
    }
  }
  const int count = map.tensor != NULL ? TAYLOR_WORDS : TAYLOR_TENSOR;
  sxl_emit_canonical(out, OP_TAYLOR, (struct sxl_operands){operands, count});
}

/* Inside an element, AT divides px, py and 1 + delta by FieldScaling. */
static double unit_of(const struct sxl_at_element *at, int coordinate) {
  return coordinate == AT_PX || coordinate == AT_PY || coordinate == AT_DELTA ? at->scaling : 1.0;
}

static void emit_inner_map(struct sxl_emitter *out, const struct sxl_at_element *at,
                           const double *inner_constants, const double *inner_matrix) {
  const double inner_delta = (1.0 - at->scaling) / at->scaling;
  double constants[N];
  double matrix[N * N];
  for (int i = 0; i < N; ++i) {
    const double drag = entry_of(inner_matrix, i, AT_DELTA) - (i == AT_DELTA);
    const double constant = inner_constants != NULL ? inner_constants[i] : 0.0;
    constants[i] = unit_of(at, i) * (constant + drag * inner_delta);
    for (int j = 0; j < N; ++j) {
      matrix[i * N + j] = entry_of(inner_matrix, i, j) * (unit_of(at, i) / unit_of(at, j));
    }
  }
  emit_map(out, (struct map){constants, matrix, NULL});
}

/* Whether the matrix is the identity, but for a roll with this cosine and sine. */
static bool is_roll(const double *matrix, double cos, double sin) {
  bool matches = true;
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      const bool transverse = i < AT_DELTA && j < AT_DELTA;
      const double of_roll = cos * (i == j) + sin * ((j == i + 2) - (i == j + 2));
      matches &= entry_of(matrix, i, j) == (transverse ? of_roll : i == j);
    }
  }
  return matches;
}

void sxl_at_emit_linear_map(struct sxl_emitter *out, const struct sxl_at_element *at,
                            const double *matrix) {
  const double cos = entry_of(matrix, AT_X, AT_X);
  const double sin = entry_of(matrix, AT_X, AT_Y);
  if (!is_roll(matrix, cos, sin)) {
    emit_inner_map(out, at, NULL, matrix);
  } else if (cos != 1.0 || sin != 0.0) {
    sxl_emit_fused(out, OP_ROLL, 0, OPERANDS([ROLL_COS] = cos, [ROLL_SIN] = sin));
  }
}

static void emit_offset(struct sxl_emitter *out, const struct sxl_at_element *at,
                        const double *offset) {
  if (offset == NULL) {
    return;
  }
  if (offset[AT_DELTA] != 0.0) {
    emit_inner_map(out, at, offset, NULL);
    return;
  }
  sxl_emit_shift(out, -offset[AT_X], -offset[AT_Y]);
  sxl_emit_lone_kick(out, 0, -at->scaling * offset[AT_PX], at->scaling * offset[AT_PY],
                     (struct sxl_curving){0});
  sxl_shift_zeta(out, -offset[AT_CT]);
}

void sxl_at_emit_misalignment(struct sxl_emitter *out, const struct sxl_at_element *at,
                              enum sxl_side side) {
  if (side == SIDE_ENTRY) {
    emit_offset(out, at, values_of(at, at->is_damped ? ATTR_AT_T1_RAD : ATTR_AT_T1));
    sxl_at_emit_linear_map(out, at, values_of(at, ATTR_AT_R1));
  } else {
    sxl_at_emit_linear_map(out, at, values_of(at, ATTR_AT_R2));
    emit_offset(out, at, values_of(at, at->is_damped ? ATTR_AT_T2_RAD : ATTR_AT_T2));
  }
}

void sxl_at_emit_matrix(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const double *damped = at->is_damped ? values_of(at, ATTR_AT_M66_RAD) : NULL;
  sxl_at_emit_linear_map(out, at, damped != NULL ? damped : values_of(at, ATTR_AT_M66));
  const double *tensor = values_of(at, ATTR_AT_TIJK);
  if (at->method == AT_MatrixTijk && tensor != NULL) {
    emit_map(out, (struct map){NULL, NULL, tensor});
  }
}

static void emit_diffusion(struct sxl_emitter *out, const double *triangle) {
  double matrix[N * N];
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      matrix[i * N + j] = j <= at_index[i] ? signs[i] * triangle[at_index[i] * N + j] : 0.0;
    }
  }
  sxl_emit_noise(out, matrix);
}

/* A lumped element stands for the radiation of a stretch of ring, and acts only while the line
 * radiates. */
void sxl_at_emit_lump(struct sxl_emitter *out, const struct sxl_at_element *at) {
  if (!sxl_radiates(out->line)) {
    return;
  }
  if (at->method != AT_QuantDiff) {
    sxl_emit_lumped_loss(out, sxl_at_number(at, ATTR_AT_ENERGY_LOSS),
                         at->method == AT_SimpleRadiation);
  }
  if (at->method == AT_SimpleRadiation) {
    sxl_at_emit_matrix(out, at);
  }
  const double *triangle = values_of(at, ATTR_AT_LMATP);
  if (at->method == AT_QuantDiff && triangle != NULL) {
    emit_diffusion(out, triangle);
  }
}
