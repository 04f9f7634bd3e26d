/* The stored fields of a particle, in the order of storage. This order is private and may change;
 * lib/particles/fields.c has the public rows, which do not. */
#ifndef SXL_KERNELS_INTERFACE_FIELDS_H
#define SXL_KERNELS_INTERFACE_FIELDS_H

#include "kernels/interface/stream.h"

/* F(NAME, name). The coordinates come first, so that kernels can loop over them. */
#define SXL_REAL_FIELD_LIST(F) \
  F(X, x) \
  F(PX, px) \
  F(Y, y) \
  F(PY, py) \
  F(ZETA, zeta) \
  F(DELTA, delta) \
  F(P0C, p0c) \
  F(MASS_RATIO, mass_ratio) \
  F(CHARGE_RATIO, charge_ratio) \
  F(WEIGHT, weight)

#define SXL_INTEGER_FIELD_LIST(F) \
  F(STATE, state) \
  F(AT_TURN, at_turn) \
  F(AT_ELEMENT, at_element) \
  F(PARTICLE_ID, particle_id) \
  F(VARIANT, variant) \
  F(PARENT_ID, parent_id) \
  F(LINEAGE, lineage)

#define SXL_FIELD_ID(NAME, name) FIELD_##NAME,
/* clang-format off */
enum sxl_field {
  SXL_REAL_FIELD_LIST(SXL_FIELD_ID)
  SXL_INTEGER_FIELD_LIST(SXL_FIELD_ID)
  SXL_FIELDS,
  SXL_PHASE_SPACE = FIELD_P0C,
  SXL_COORDINATES = FIELD_MASS_RATIO,
  SXL_REAL_FIELDS = FIELD_STATE
};
/* clang-format on */

/* A set of fields is an unsigned integer with a bit for each. */
#define FIELD_BIT(field) (1U << (field))
#define ALL_FIELDS (FIELD_BIT(SXL_FIELDS) - 1)
#define POSITION_FIELDS \
  (FIELD_BIT(FIELD_STATE) | FIELD_BIT(FIELD_AT_TURN) | FIELD_BIT(FIELD_AT_ELEMENT))

/* The fields that tracking writes. */
#define TRACKED_FIELDS ((FIELD_BIT(SXL_COORDINATES) - 1) | POSITION_FIELDS)

/* A particle set has no array for one of these until something needs it. Until then every particle
 * has the field's default, and a kernel gets a null pointer. A set of slots has them all. */
#define OPTIONAL_FIELDS \
  (FIELD_BIT(FIELD_VARIANT) | FIELD_BIT(FIELD_PARENT_ID) | FIELD_BIT(FIELD_LINEAGE))

/* A particle outside any set, such as one that waits for a slot. */
struct sxl_track {
  union sxl_word fields[SXL_FIELDS];
};

#endif
