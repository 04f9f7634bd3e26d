#include "compile/kicks.h"

#include "compile/lowering.h"

double sxl_factorial(int order) {
  double product = 1.0;
  for (int factor = 2; factor <= order; ++factor) {
    product *= factor;
  }
  return product;
}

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

static bool is_lone_normal(const struct sxl_strengths *strengths, int order) {
  bool lone = strengths->terms == order + 1;
  for (int n = 0; lone && n <= order; ++n) {
    lone = strengths->skew[n] == 0.0 && (n == order || strengths->normal[n] == 0.0);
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

void sxl_emit_kick(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                   struct sxl_curving curving, double weight) {
  double operands[3 + 2 * SXL_MAX_TERMS];
  if (curving.angle != 0.0 || curving.weak_focusing != 0.0) {
    operands[0] = weight * curving.angle;
    operands[1] = 2.0 * operands[0];
    operands[2] = weight * curving.weak_focusing;
    if (strengths->terms == 0 || is_lone_normal(strengths, 0)) {
      operands[3] = weight * sxl_normal(strengths, 0);
      sxl_emit_fused(out, OP_THIN_BEND, 0, (struct sxl_operands){operands, 4});
    } else {
      emit_polynomial(out, OP_CURVED_MULTIPOLE, operands, 3, strengths, weight);
    }
  } else if (is_lone_normal(strengths, 1)) {
    sxl_emit_fused(out, OP_THIN_QUADRUPOLE, 0, OPERANDS(weight * strengths->normal[1]));
  } else if (is_lone_normal(strengths, 2)) {
    sxl_emit_fused(out, OP_THIN_SEXTUPOLE, 0, OPERANDS(weight * strengths->normal[2]));
  } else if (strengths->terms > 0) {
    emit_polynomial(out, OP_MULTIPOLE, operands, 0, strengths, weight);
  }
  if (curving.gradient != 0.0) {
    sxl_emit(out, OP_CURVED_GRADIENT, 0, OPERANDS(weight * curving.gradient));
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
