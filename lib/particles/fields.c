#include "particles/fields.h"

#include "base/name_list.h"

_Static_assert(SXL_FIELDS < 32, "a set of fields is an unsigned integer");

/* F(NAME, name, unit, summary, default), in the public rows. sixlane.h promises that a field keeps
 * its row, so a new one goes at the end, wherever it is stored. */
#define FIELD_ROWS(F) \
  F(X, "x", "m", "Horizontal position.", 0) \
  F(PX, "px", "", "Horizontal momentum, over p0 and mass_ratio.", 0) \
  F(Y, "y", "m", "Vertical position.", 0) \
  F(PY, "py", "", "Vertical momentum, over p0 and mass_ratio.", 0) \
  F(ZETA, "zeta", "m", "s - beta0 c t: positive ahead of the reference.", 0) \
  F(DELTA, "delta", "", "Total momentum, over p0 and mass_ratio, less 1.", 0) \
  F(P0C, "p0c", "eV", "Reference momentum where the particle is.", 0) \
  F(MASS_RATIO, "mass_ratio", "", "Mass, over mass0.", .number = 1.0) \
  F(CHARGE_RATIO, "charge_ratio", "", "Charge, over q0.", .number = 1.0) \
  F(WEIGHT, "weight", "", "Number of real particles that this one stands for.", .number = 1.0) \
  F(PARTICLE_ID, "particle_id", "", "Identity.", 0) \
  F(STATE, "state", "", "Positive while alive; otherwise the cause of the loss.", \
    .integer = SXL_STATE_ALIVE) \
  F(AT_TURN, "at_turn", "", "Turn that it is on, or was lost on.", 0) \
  F(AT_ELEMENT, "at_element", "", "Element that it enters next, or was lost at.", 0) \
  F(PARENT_ID, "parent_id", "", "Identity of the particle that emitted it; -1 for a primary.", \
    .integer = SXL_NONE) \
  F(LINEAGE, "lineage", "", "With the identity, the key to its random numbers; 0 for a primary.", \
    0) \
  F(VARIANT, "variant", "", "Which of its job's lines it follows; 0 is the job's own.", 0)

#define INFO(NAME, name, unit, summary, value) [FIELD_##NAME] = {name, unit, summary, {value}},
const struct sxl_field_info sxl_fields[SXL_FIELDS] = {FIELD_ROWS(INFO)};

#define FIELD(NAME, ...) FIELD_##NAME,
const enum sxl_field sxl_field_in_row[SXL_FIELDS] = {FIELD_ROWS(FIELD)};

#define ROW(NAME, name, ...) {name},
static const struct { const char *name; } rows[] = {FIELD_ROWS(ROW)};

_Static_assert(sizeof rows / sizeof *rows == SXL_FIELDS, "each stored field needs a row");

enum sxl_field sxl_field_named(const char *name) {
  const int64_t row = sxl_index_of(SXL_NAMES_OF(rows, SXL_FIELDS), name);
  return row < SXL_FIELDS ? sxl_field_in_row[row] : SXL_FIELDS;
}

int32_t sxl_field_find(const char *name, enum sxl_field *field) {
  const enum sxl_field found = sxl_field_named(name);
  SXL_CHECK_LISTING(found != SXL_FIELDS, SXL_NAMES_OF(rows, SXL_FIELDS), SXL_ERROR_NOT_FOUND,
                    "'%s' is not a stored field; those are ", name);
  *field = found;
  return SXL_OK;
}
