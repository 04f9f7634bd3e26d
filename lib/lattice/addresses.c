#include "lattice/addresses.h"

#include "base/arithmetic.h"
#include "base/near_names.h"
#include "lattice/at_aliases.h"
#include "lattice/at_alignment.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Whole attributes ----------------------------------------------------------------------- */

int32_t sxl_set_visible_number(struct sxl_element *element, enum sxl_attribute_id id,
                               double value) {
  if (sxl_is_at_alias(id)) {
    const fenv_t callers = sxl_arithmetic_enter();
    const int32_t status = sxl_set_at_alias_number(element, id, value);
    sxl_arithmetic_leave(&callers);
    return status;
  }
  if (sxl_is_at_gradient(element, id)) {
    SXL_TRY(sxl_check_range("K", value, -1e60, 1e60, false));
    SXL_TRY(sxl_admit_at_order(element, ATTR_AT_POLYNOM_B, 1));
    return sxl_element_set_entry(element, ATTR_AT_POLYNOM_B, 1, value);
  }
  SXL_TRY(value != sxl_number(element, id) ? sxl_check_at_reads(element, id) : SXL_OK);
  return sxl_element_set_number(element, id, value);
}

static double number_of(const struct sxl_element *element, enum sxl_attribute_id id) {
  if (sxl_is_at_alias(id)) {
    return sxl_at_alias_number(element, id);
  }
  if (sxl_is_at_gradient(element, id)) {
    return sxl_entry(sxl_array(element, ATTR_AT_POLYNOM_B), 1);
  }
  return id == ATTR_K0 ? sxl_dipole_strength(element) : sxl_number(element, id);
}

int32_t sxl_set_visible_array(struct sxl_element *element, enum sxl_attribute_id id,
                              struct sxl_array array) {
  if (sxl_is_at_alias(id)) {
    const fenv_t callers = sxl_arithmetic_enter();
    const int32_t status = sxl_set_at_alias_array(element, id, array);
    sxl_arithmetic_leave(&callers);
    return status;
  }
  const bool may_be_idle =
      element->type->id == TYPE_ATElement && array.count <= sxl_attributes[id].longest;
  for (int64_t i = 0; may_be_idle && i < array.count; ++i) {
    if (array.values[i] != sxl_entry(sxl_array(element, id), i)) {
      SXL_TRY(sxl_check_at_reads(element, id));
      SXL_TRY(array.values[i] != 0.0 ? sxl_admit_at_order(element, id, i) : SXL_OK);
    }
  }
  return sxl_element_set_array(element, id, array);
}

struct sxl_array sxl_visible_array(const struct sxl_element *element, enum sxl_attribute_id id,
                                   double *computed) {
  return sxl_is_at_alias(id) ? sxl_at_alias_array(element, id, computed) : sxl_array(element, id);
}

void sxl_note_change(sxl_elements *line, struct sxl_element *element, enum sxl_attribute_id id,
                     bool keeps_shape) {
  const int64_t revision = element->revision = ++line->revision;
  const bool shared = element->type->traits & SHARED;
  const bool is_signal = id >= ATTR_AT_FUNC_B && id <= ATTR_AT_TIMES_A;
  if (shared || (element->type->traits & COLLECTIVE) || is_signal || id == ATTR_TABLE ||
      id == ATTR_WAVEFORM || id == ATTR_RING_OPTICS) {
    element->table_revision = revision;
  }
  /* Edges follow the radiation of the magnets beside them. */
  if ((shared && !keeps_shape) || id == ATTR_RADIATION_FLAG) {
    line->layout_revision = revision;
  }
}

/* ---- Single numbers ------------------------------------------------------------------------- */

static int32_t check_entry(struct sxl_address address) {
  const struct sxl_attribute *attribute = &sxl_attributes[address.id];
  const int64_t count = sxl_array(address.element, address.id).count;
  SXL_CHECK(count <= SXL_LONGEST_ADDRESSED_ARRAY, SXL_ERROR_UNSUPPORTED,
            "%s has over %d entries, so it is set only as a whole", attribute->name,
            SXL_LONGEST_ADDRESSED_ARRAY);
  /* Where an array is short, its missing entries are not always zeros. */
  const bool is_padded = address.id == ATTR_AT_KICK_ANGLE ||
                         (attribute->longest >= SXL_MAX_TERMS && attribute->rank == 0 &&
                          attribute->longest <= SXL_LONGEST_ADDRESSED_ARRAY);
  const int64_t end = is_padded ? attribute->longest : count;
  SXL_CHECK(address.entry < end, SXL_ERROR_ARGUMENT,
            "%s has no entry %" PRId64 ", since it %s %" PRId64, attribute->name, address.entry,
            is_padded ? "may have only" : "has", end);
  return SXL_OK;
}

int32_t sxl_address_make(struct sxl_element *element, enum sxl_attribute_id id, int64_t entry,
                         struct sxl_address *address) {
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  *address = (struct sxl_address){element, id, entry < 0 ? 0 : entry};
  SXL_CHECK(attribute->kind <= KIND_ARRAY, SXL_ERROR_ARGUMENT, "%s is not a number",
            attribute->name);
  if (attribute->kind != KIND_ARRAY) {
    SXL_CHECK(entry < 0, SXL_ERROR_ARGUMENT, "%s is not an array", attribute->name);
    return SXL_OK;
  }
  SXL_CHECK(entry >= 0, SXL_ERROR_ARGUMENT, "%s is an array, so name an entry, such as %s[0]",
            attribute->name, attribute->name);
  return check_entry(*address);
}

int32_t sxl_parse_entry(const char *text, enum sxl_attribute_id id, int64_t *entry) {
  *entry = *text == '\0' ? -1 : 0;
  const char *at = text;
  int indices = 0;
  bool fits = *text == '\0' || text[strlen(text) - 1] == ']';
  while (fits && *(at += strspn(at, "[](), ")) != '\0') {
    const size_t digits = strspn(at, "0123456789");
    const int64_t index = digits > 0 && digits < 10 ? strtoll(at, NULL, 10) : -1;
    fits = index >= 0 && ++indices <= 3 && (indices == 1 || index < 6);
    *entry = 6 * *entry + index;
    at += digits;
  }
  SXL_CHECK(fits && (*text == '\0' || indices == 1 ||
                     (indices > 1 && indices == sxl_attributes[id].rank)),
            SXL_ERROR_ARGUMENT, "%.40s is not an index of %s", text, sxl_attributes[id].name);
  return SXL_OK;
}

/* The attribute of that name, or else the only one whose name differs just by its case. */
static int32_t find_in_either_case(const struct sxl_type *type, const char *name,
                                   enum sxl_attribute_id *id) {
  int found = 0;
  for (const enum sxl_attribute_id *each = type->attributes; *each != ATTR_END; ++each) {
    const char *own = sxl_attributes[*each].name;
    if (sxl_is_same_word(name, own, strlen(own))) {
      *id = *each;
      ++found;
    }
  }
  return found == 1 ? SXL_OK : sxl_attribute_find(type, name, id);
}

/* In a line from elegant, capitals name that code's parameters, which may mean other numbers. */
static int32_t find_in_own_case(const struct sxl_type *type, const char *name,
                                enum sxl_attribute_id *id) {
  const int32_t status = sxl_attribute_find(type, name, id);
  if (status != SXL_OK && *name >= 'A' && *name <= 'Z') {
    sxl_error_prefix("elegant's %s is no knob here, so only --set NAME.%s=NUMBER on the .lte file "
                     "changes it; ",
                     name, name);
  }
  return status;
}

int32_t sxl_address_parse(const sxl_elements *line, struct sxl_element *element, const char *text,
                          struct sxl_address *address) {
  int64_t entry = sxl_parameter_named(element, text);
  if (entry >= 0) {
    return sxl_address_make(element, ATTR_PARAMETERS, entry, address);
  }
  char name[64];
  const size_t length = strcspn(text, "[");
  (void)snprintf(name, sizeof name, "%.*s", (int)(length < sizeof name ? length : sizeof name),
                 text);
  enum sxl_attribute_id id = ATTR_END;
  const bool matches_case = line->knobs.graph != NULL && line->knobs.graph->matches_case;
  SXL_TRY(matches_case ? find_in_own_case(element->type, name, &id)
                       : find_in_either_case(element->type, name, &id));
  SXL_TRY(sxl_parse_entry(text + length, id, &entry));
  return sxl_address_make(element, id, entry, address);
}

struct sxl_member sxl_address_member(struct sxl_address address) {
  const struct sxl_attribute *attribute = &sxl_attributes[address.id];
  const char *name = attribute->name;
  const int n = (int)address.entry;
  struct sxl_member member;
  if (attribute->kind != KIND_ARRAY) {
    (void)snprintf(member.text, sizeof member.text, "%s", name);
  } else if (attribute->rank <= 1) {
    (void)snprintf(member.text, sizeof member.text, "%s[%d]", name, n);
  } else if (attribute->rank == 2) {
    (void)snprintf(member.text, sizeof member.text, "%s[%d, %d]", name, n / 6, n % 6);
  } else {
    (void)snprintf(member.text, sizeof member.text, "%s[%d, %d, %d]", name, n / 36, n / 6 % 6,
                   n % 6);
  }
  return member;
}

double sxl_address_get(struct sxl_address address) {
  double computed[SXL_MAX_TERMS];
  return sxl_attributes[address.id].kind == KIND_ARRAY
             ? sxl_entry(sxl_visible_array(address.element, address.id, computed), address.entry)
             : number_of(address.element, address.id);
}

int32_t sxl_address_set(struct sxl_address address, double value) {
  if (sxl_attributes[address.id].kind != KIND_ARRAY) {
    return sxl_set_visible_number(address.element, address.id, value);
  }
  SXL_TRY(check_entry(address));
  double computed[SXL_MAX_TERMS];
  double values[SXL_LONGEST_ADDRESSED_ARRAY];
  const struct sxl_array old = sxl_visible_array(address.element, address.id, computed);
  /* pyAT takes only both angles of a kick. */
  const int64_t least = address.id == ATTR_AT_KICK_ANGLE ? 2 : address.entry + 1;
  const int64_t count = old.count > least ? old.count : least;
  for (int64_t i = 0; i < count; ++i) {
    values[i] = i == address.entry ? value : sxl_entry(old, i);
  }
  return sxl_set_visible_array(address.element, address.id, (struct sxl_array){values, count});
}

struct sxl_address sxl_address_stored(struct sxl_address address) {
  if (sxl_is_at_gradient(address.element, address.id)) {
    return (struct sxl_address){address.element, ATTR_AT_POLYNOM_B, 1};
  }
  if (!sxl_is_at_alias(address.id) || sxl_is_at_alignment(address.id)) {
    return address;
  }
  const int order = sxl_at_order_of(address.id);
  return (struct sxl_address){address.element, sxl_at_roles[address.id].stored,
                              order >= 0 ? order : address.entry};
}

static bool is_at_frame(enum sxl_attribute_id id) {
  return id == ATTR_AT_T1 || id == ATTR_AT_T2 || id == ATTR_AT_R1 || id == ATTR_AT_R2;
}

static bool is_at_steering(struct sxl_address address) {
  return (address.id == ATTR_AT_KNL || address.id == ATTR_AT_KSL) && address.entry == 0;
}

bool sxl_address_follows(struct sxl_address computed, struct sxl_address source) {
  const enum sxl_attribute_id id = sxl_address_stored(source).id;
  if (computed.id == ATTR_K0) {
    return sxl_number(computed.element, ATTR_K0_FROM_H) != 0.0 &&
           sxl_type_has(computed.element->type, ATTR_K0_FROM_H) &&
           (id == ATTR_ANGLE || id == ATTR_LENGTH || id == ATTR_LENGTH_STRAIGHT ||
            id == ATTR_RBEND_ANGLE_DIFF);
  }
  if (computed.id == ATTR_AT_K0) {
    return id == ATTR_AT_ANGLE || id == ATTR_LENGTH;
  }
  if (computed.id == ATTR_AT_KICK_ANGLE) {
    return is_at_steering(source) && computed.entry == (source.id == ATTR_AT_KSL);
  }
  if (id == ATTR_AT_KICK_ANGLE) {
    return is_at_steering(computed) && source.entry == (computed.id == ATTR_AT_KSL);
  }
  return (sxl_is_at_alignment(computed.id) && is_at_frame(id)) ||
         (is_at_frame(computed.id) && sxl_is_at_alignment(id));
}
