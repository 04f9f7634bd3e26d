#include "lattice/at_attributes.h"

#define OF(method) (1U << AT_##method)
#define EXPANDED_BENDS \
  (OF(BndMPoleSymplectic4) | OF(BndMPoleSymplectic4E2) | OF(BndStrMPoleSymplectic4))
#define RECTANGULAR (OF(ExactRectBend) | OF(ExactRectangularBend))
#define EXACT_BENDS (OF(ExactSectorBend) | RECTANGULAR)
#define SOFT_EDGED (OF(StrMPoleSymplectic4) | OF(BndMPoleSymplectic4))
#define THICK_MAGNETS (OF(StrMPoleSymplectic4) | OF(ExactMultipole) | EXPANDED_BENDS | EXACT_BENDS)
#define MULTIPOLES (THICK_MAGNETS | OF(ThinMPole))
#define LINEAR_MAGNETS (OF(QuadLinear) | OF(BendLinear))

/* A bit for each pass method that reads the attribute. */
static unsigned readers_of(enum sxl_attribute_id id) {
  switch (id) {
  case ATTR_AT_POLYNOM_B:
    return MULTIPOLES | LINEAR_MAGNETS;
  case ATTR_AT_POLYNOM_A:
    return MULTIPOLES & ~OF(BndMPoleSymplectic4E2);
  case ATTR_AT_MAX_ORDER:
    return MULTIPOLES;
  case ATTR_AT_STEPS:
    return THICK_MAGNETS;
  case ATTR_AT_KICK_ANGLE:
  case ATTR_AT_SCALING:
    return MULTIPOLES | OF(Corrector);
  case ATTR_AT_ANGLE:
  case ATTR_AT_ENTRY_ANGLE:
  case ATTR_AT_EXIT_ANGLE:
    return EXPANDED_BENDS | EXACT_BENDS | OF(BendLinear);
  case ATTR_AT_ENTRY_BEND_FRINGE:
  case ATTR_AT_EXIT_BEND_FRINGE:
    return OF(BndMPoleSymplectic4) | EXACT_BENDS;
  case ATTR_AT_GAP:
  case ATTR_AT_ENTRY_FINT:
  case ATTR_AT_EXIT_FINT:
    return EXPANDED_BENDS | OF(BendLinear);
  case ATTR_AT_GK:
    return EXACT_BENDS;
  case ATTR_AT_H1:
  case ATTR_AT_H2:
    return OF(BndMPoleSymplectic4E2);
  case ATTR_AT_ENTRY_QUAD_FRINGE:
  case ATTR_AT_EXIT_QUAD_FRINGE:
    return SOFT_EDGED | OF(ExactMultipole) | EXACT_BENDS;
  case ATTR_AT_INNER_INTEGRALS:
  case ATTR_AT_OUTER_INTEGRALS:
    return SOFT_EDGED;
  case ATTR_AT_X0REF:
  case ATTR_AT_REF_DZ:
    return OF(BndStrMPoleSymplectic4) | RECTANGULAR;
  case ATTR_AT_BY_ERROR:
    return OF(BendLinear);
  case ATTR_AT_K:
    return OF(SolenoidLinear);
  case ATTR_AT_INV_RHO:
  case ATTR_AT_KX_KZ:
    return OF(WiggLinear);
  case ATTR_AT_M66:
    return OF(Matrix66) | OF(MatrixTijk) | OF(SimpleRadiation);
  case ATTR_AT_TIJK:
    return OF(MatrixTijk);
  case ATTR_AT_ENERGY_LOSS:
    return OF(EnergyLoss) | OF(SimpleRadiation);
  case ATTR_AT_LMATP:
    return OF(QuantDiff);
  default:
    return ~0U;
  }
}

bool sxl_at_reads(const struct sxl_element *element, enum sxl_attribute_id id) {
  return (readers_of(id) >> sxl_choice(element, ATTR_AT_METHOD) & 1U) != 0;
}

bool sxl_is_at_gradient(const struct sxl_element *element, enum sxl_attribute_id id) {
  return id == ATTR_AT_K && sxl_at_reads(element, ATTR_AT_POLYNOM_B);
}

int32_t sxl_check_at_reads(const struct sxl_element *element, enum sxl_attribute_id id) {
  SXL_CHECK(!sxl_is_set(element, ATTR_AT_METHOD) || sxl_at_reads(element, id), SXL_ERROR_ARGUMENT,
            "%s would have no effect, since %s does not read it; %s", sxl_attributes[id].name,
            sxl_choice_name(ATTR_AT_METHOD, sxl_number(element, ATTR_AT_METHOD)),
            sxl_is_at_gradient(element, id) ? "take PolynomB[1]" : "set PassMethod first");
  return SXL_OK;
}

int32_t sxl_admit_at_order(struct sxl_element *element, enum sxl_attribute_id id, int64_t order) {
  if ((id != ATTR_AT_POLYNOM_B && id != ATTR_AT_POLYNOM_A) ||
      !sxl_is_set(element, ATTR_AT_METHOD)) {
    return SXL_OK;
  }
  if (!sxl_at_reads(element, ATTR_AT_MAX_ORDER)) {
    SXL_CHECK(order == 1, SXL_ERROR_ARGUMENT,
              "%s[%" PRId64
              "] would have no effect, since a linear pass method has only a gradient",
              sxl_attributes[id].name, order);
    return SXL_OK;
  }
  const int64_t highest = (int64_t)sxl_number(element, ATTR_AT_MAX_ORDER);
  for (int64_t n = highest + 1; n <= order; ++n) {
    const enum sxl_attribute_id other =
        id == ATTR_AT_POLYNOM_B ? ATTR_AT_POLYNOM_A : ATTR_AT_POLYNOM_B;
    SXL_CHECK(sxl_entry(sxl_array(element, other), n) == 0.0 &&
                  (n == order || sxl_entry(sxl_array(element, id), n) == 0.0),
              SXL_ERROR_ARGUMENT,
              "%s[%" PRId64 "] would have no effect, since MaxOrder is %" PRId64
              "; raising that would also switch on the order %" PRId64,
              sxl_attributes[id].name, order, highest, n);
  }
  return order > highest ? sxl_element_set_number(element, ATTR_AT_MAX_ORDER, (double)order)
                         : SXL_OK;
}
