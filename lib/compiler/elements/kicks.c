#include "compiler/elements/kicks.h"

#include "compiler/elements/lowering.h"
#include "kernels/maps/thin.h"

#include <math.h>

void sxl_add_strength(struct sxl_strengths *strengths, int order, double normal, double skew) {
  if (normal == 0.0 && skew == 0.0) {
    return;
  }
  for (; strengths->terms <= order; ++strengths->terms) {
    strengths->normal[strengths->terms] = strengths->skew[strengths->terms] = 0.0;
  }
  strengths->normal[order] += normal;
  strengths->skew[order] += skew;
}

void sxl_add_strengths(struct sxl_strengths *strengths, struct sxl_array normal,
                       struct sxl_array skew, double factor) {
  for (int order = 0; order < normal.count || order < skew.count; ++order) {
    sxl_add_strength(strengths, order, factor * sxl_entry(normal, order),
                     factor * sxl_entry(skew, order));
  }
}

static bool is_normal(const struct sxl_strengths *strengths) {
  bool normal = true;
  for (int n = 0; normal && n < strengths->terms; ++n) {
    normal = strengths->skew[n] == 0.0;
  }
  return normal;
}

static bool is_lone_normal(const struct sxl_strengths *strengths) {
  bool lone = is_normal(strengths);
  for (int n = 0; lone && n < strengths->terms - 1; ++n) {
    lone = strengths->normal[n] == 0.0;
  }
  return lone;
}

int sxl_write_polynomial(double *operands, const struct sxl_strengths *strengths, double weight) {
  int count = 0;
  for (int order = strengths->terms - 1; order >= 0; --order) {
    const double factorial = sxl_factorial(order);
    operands[count++] = weight * strengths->normal[order] / factorial;
    operands[count++] = weight * strengths->skew[order] / factorial;
  }
  return count;
}

/* `operands` already holds `count` values. */
static void emit_polynomial(struct sxl_emitter *out, enum sxl_op_kind kind, double *operands,
                            int count, const struct sxl_strengths *strengths, double weight) {
  count += sxl_write_polynomial(operands + count, strengths, weight);
  sxl_emit_fused(out, kind, strengths->terms, (struct sxl_operands){operands, count});
}

static void emit_bend(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                      struct sxl_curving curving, double weight) {
  double operands[BEND_TERMS + 2 * SXL_MAX_TERMS];
  operands[BEND_ANGLE] = weight * curving.angle;
  operands[BEND_TWICE_ANGLE] = 2.0 * operands[BEND_ANGLE];
  operands[BEND_WEAK_FOCUSING] = weight * curving.weak_focusing;
  if (strengths->terms <= 1 && is_normal(strengths)) {
    operands[BEND_TERMS] = weight * sxl_normal(strengths, 0);
    sxl_emit_slice(out, OP_THIN_BEND, (struct sxl_operands){operands, BEND_TERMS + 1});
  } else {
    emit_polynomial(out, OP_CURVED_MULTIPOLE, operands, BEND_TERMS, strengths, weight);
  }
}

static void emit_straight(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                          double weight) {
  static const enum sxl_op_kind lone_kinds[] = {OP_THIN_QUADRUPOLE, OP_THIN_SEXTUPOLE,
                                                OP_THIN_OCTUPOLE, OP_THIN_DECAPOLE};
  const int order = strengths->terms - 1;
  if (order >= 1 && order <= 4 && is_lone_normal(strengths)) {
    sxl_emit_slice(out, lone_kinds[order - 1],
                   OPERANDS(weight * strengths->normal[order] / sxl_factorial(order)));
  } else if (order >= 0) {
    double operands[2 * SXL_MAX_TERMS];
    emit_polynomial(out, OP_MULTIPOLE, operands, 0, strengths, weight);
  }
}

/* `k` holds k0l, k1l and k2l. */
static void emit_curved_kick(struct sxl_emitter *out, const double *k, struct sxl_curving curving,
                             double weight) {
  const double mixed = weight * (k[2] + curving.gradient);
  sxl_emit(
      out, OP_CURVED_KICK, 0,
      OPERANDS(
          [CURVED_PX_1] = weight * k[0], [CURVED_PX_X] = weight * (k[1] + curving.weak_focusing),
          [CURVED_PX_XX] = weight * (0.5 * k[2] + curving.gradient), [CURVED_PX_YY] = -0.5 * mixed,
          [CURVED_PY_Y] = weight * k[1], [CURVED_PY_XY] = mixed));
}

void sxl_emit_kick(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                   struct sxl_curving curving, double weight) {
  const bool flow_turns =
      curving.angle == 0.0 && (curving.weak_focusing != 0.0 || curving.gradient != 0.0);
  if (!flow_turns) {
    const double skew = strengths->terms > 0 ? strengths->skew[0] : 0.0;
    out->deflection += fabs(weight) * (fabs(sxl_normal(strengths, 0) - curving.angle) + fabs(skew));
  }
  if (flow_turns && strengths->terms <= 3 && is_normal(strengths)) {
    const double k[] = {sxl_normal(strengths, 0), sxl_normal(strengths, 1),
                        sxl_normal(strengths, 2)};
    emit_curved_kick(out, k, curving, weight);
    return;
  }
  if (curving.angle != 0.0 || curving.weak_focusing != 0.0) {
    emit_bend(out, strengths, curving, weight);
  } else {
    emit_straight(out, strengths, weight);
  }
  if (curving.gradient != 0.0) {
    emit_curved_kick(out, (const double[3]){0}, (struct sxl_curving){.gradient = curving.gradient},
                     weight);
  }
}

void sxl_emit_lone_kick(struct sxl_emitter *out, int order, double normal, double skew,
                        struct sxl_curving curving) {
  struct sxl_strengths strengths;
  strengths.terms = 0;
  sxl_add_strength(&strengths, order, normal, skew);
  sxl_emit_kick(out, &strengths, curving, 1.0);
}

int32_t sxl_lower_simple_bend(struct sxl_emitter *out, const struct sxl_element *element) {
  const double k0l = sxl_entry(sxl_array(element, ATTR_KNL), 0);
  const double angle = sxl_number(element, ATTR_HXL);
  const double length = sxl_number(element, ATTR_LENGTH);
  const double h = length != 0.0 ? angle / length : 0.0;
  sxl_emit_lone_kick(out, 0, k0l, 0.0, (struct sxl_curving){angle, h * k0l, 0.0});
  return SXL_OK;
}

int32_t sxl_lower_simple_quadrupole(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_lone_kick(out, 1, sxl_entry(sxl_array(element, ATTR_KNL), 1), 0.0,
                     (struct sxl_curving){0});
  return SXL_OK;
}
