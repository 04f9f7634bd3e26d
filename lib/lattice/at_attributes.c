#include "lattice/at_attributes.h"

bool sxl_at_reads(const struct sxl_element *element, enum sxl_attribute_id id) {
  /* An element of another type has the code of IdentityPass. */
  return (sxl_at_roles[id].idle_methods >> sxl_choice(element, ATTR_AT_METHOD) & 1U) == 0;
}

bool sxl_is_at_map(const struct sxl_element *element) {
  return sxl_is_set(element, ATTR_AT_M66) || sxl_is_set(element, ATTR_AT_M66_RAD) ||
         sxl_at_reads(element, ATTR_AT_DETUNING);
}

bool sxl_is_at_gradient(const struct sxl_element *element, enum sxl_attribute_id id) {
  return id == ATTR_AT_K && sxl_at_reads(element, ATTR_AT_POLYNOM_B);
}

static const char *remedy_for(const struct sxl_element *element, enum sxl_attribute_id id) {
  const bool is_integrated = id == ATTR_AT_KNL || id == ATTR_AT_KSL;
  const bool is_per_metre = id >= ATTR_AT_K0 && id <= ATTR_AT_K3S;
  if (is_integrated && sxl_at_reads(element, ATTR_AT_K1)) {
    return "take k1 and its like, or PolynomB and PolynomA";
  }
  if (is_per_metre && sxl_at_reads(element, ATTR_AT_KNL)) {
    return "take knl and ksl";
  }
  return sxl_is_at_gradient(element, id) ? "take PolynomB[1]" : "set PassMethod first";
}

int32_t sxl_check_at_reads(const struct sxl_element *element, enum sxl_attribute_id id) {
  SXL_CHECK(!sxl_is_set(element, ATTR_AT_METHOD) || sxl_at_reads(element, id), SXL_ERROR_ARGUMENT,
            "%s would have no effect, since %s does not read it; %s", sxl_attributes[id].name,
            sxl_choice_name(ATTR_AT_METHOD, sxl_number(element, ATTR_AT_METHOD)),
            remedy_for(element, id));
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
