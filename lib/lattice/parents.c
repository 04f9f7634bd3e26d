#include "lattice/parents.h"

#include "lattice/elements.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_CHAIN = 64 };

const struct sxl_element *sxl_resolve(const struct sxl_element *element) {
  for (int depth = 0; element->type->id == TYPE_Replica && depth < LONGEST_CHAIN; ++depth) {
    const struct sxl_element *parent = sxl_linked(element, ATTR_PARENT_NAME);
    element = parent != NULL ? parent : element;
  }
  return element;
}

/* The parent's type follows "Slice" in the name, as in ThinSliceBendExit, or else precedes it. */
static bool names_parent(const char *slice, const char *parent) {
  const char *middle = strstr(slice, "Slice");
  const char *after = middle + strlen("Slice");
  const size_t length = strlen(parent);
  if (*after == '\0') {
    return slice + length == middle && strncmp(slice, parent, length) == 0;
  }
  return strncmp(after, parent, length) == 0 &&
         (after[length] == '\0' || strcmp(after + length, "Entry") == 0 ||
          strcmp(after + length, "Exit") == 0);
}

const struct sxl_element *sxl_parent(const struct sxl_element *slice) {
  const struct sxl_element *parent = sxl_linked(slice, ATTR_PARENT_NAME);
  parent = parent != NULL ? sxl_resolve(parent) : NULL;
  return parent != NULL && names_parent(slice->type->name, parent->type->name) ? parent : NULL;
}

static int32_t check_resolved(const struct sxl_element *element) {
  SXL_CHECK(element->type->id != TYPE_Replica, SXL_ERROR_ARGUMENT,
            "parent_name is not set, or leads in a circle");
  SXL_CHECK(!(element->type->traits & SLICE) || sxl_parent(element) != NULL, SXL_ERROR_ARGUMENT,
            "parent_name does not name an element of the type that this one is a slice of");
  return SXL_OK;
}

int32_t sxl_check_parent(const struct sxl_element *element) {
  element = sxl_resolve(element);
  return sxl_element_prefix_error(element, check_resolved(element));
}

const struct sxl_element *sxl_whole(const struct sxl_element *element) {
  element = sxl_resolve(element);
  const struct sxl_element *parent = element->type->traits & SLICE ? sxl_parent(element) : NULL;
  return parent != NULL ? parent : element;
}

bool sxl_is_edge_slice(const struct sxl_element *element, enum sxl_side side) {
  return (element->type->traits & SLICE) &&
         strstr(element->type->name, side == SIDE_ENTRY ? "Entry" : "Exit") != NULL;
}

const struct sxl_type *sxl_slice_type(const char *prefix, const struct sxl_element *parent,
                                      const char *suffix) {
  char name[80];
  (void)snprintf(name, sizeof name, "%s%s%s", prefix, parent->type->name, suffix);
  return sxl_type_named(name);
}

bool sxl_can_radiate(const struct sxl_element *element) {
  return element->type->traits & SLICE
             ? !(element->type->traits & UNMOVED) && sxl_parent(element) != NULL &&
                   sxl_type_has(sxl_parent(element)->type, ATTR_RADIATION_FLAG)
             : sxl_type_has(element->type, ATTR_RADIATION_FLAG);
}

int sxl_radiation_model(const struct sxl_element *element) {
  if (!(element->type->traits & SLICE)) {
    return (int)sxl_number(element, ATTR_RADIATION_FLAG);
  }
  const int own = (int)sxl_number(element, ATTR_SLICE_RADIATION_FLAG);
  if (own != RADIATION_OF_PARENT) {
    return own;
  }
  const struct sxl_element *parent = sxl_parent(element);
  return parent != NULL ? (int)sxl_number(parent, ATTR_RADIATION_FLAG) : RADIATION_NONE;
}

bool sxl_takes_taper(const struct sxl_element *element) {
  if (sxl_whole(element)->type->id == TYPE_ATElement && element->type->id != TYPE_Replica) {
    const int method = sxl_choice(sxl_whole(element), ATTR_AT_METHOD);
    return method == AT_Corrector || method == AT_ThinMPole || method == AT_QuadLinearF ||
           (method >= AT_StrMPoleSymplectic4 && method <= AT_ExactRectangularBend);
  }
  return sxl_type_has(element->type, ATTR_DELTA_TAPER) && !(element->type->traits & UNMOVED) &&
         (element->type->id == TYPE_DipoleEdge || sxl_radiation_model(element) != RADIATION_NONE);
}

int64_t sxl_last_change(const struct sxl_element *element) {
  int64_t revision = 0;
  for (int depth = 0; element != NULL && depth <= 2 * LONGEST_CHAIN + 1; ++depth) {
    revision = element->revision > revision ? element->revision : revision;
    const bool has_parent = (element->type->traits & SLICE) || element->type->id == TYPE_Replica;
    element = has_parent ? sxl_linked(element, ATTR_PARENT_NAME) : NULL;
  }
  return revision;
}

bool sxl_advance_cursor(const sxl_elements *line, struct sxl_line_cursor *cursor) {
  const bool goes_up = cursor->element != NULL && ++cursor->depth <= 2 * LONGEST_CHAIN + 1;
  cursor->element = goes_up ? sxl_linked(cursor->element, ATTR_PARENT_NAME) : NULL;
  if (cursor->element == NULL && cursor->next_place < line->count) {
    cursor->element = line->places[cursor->next_place++];
    cursor->depth = 0;
  }
  return cursor->element != NULL;
}

int64_t sxl_most_secondaries(const struct sxl_element *element) {
  element = sxl_resolve(element);
  switch (element->type->id) {
  case TYPE_Decay:
    return 2;
  case TYPE_Foil:
    return sxl_array(element, ATTR_FOIL_CHARGES).count > 0;
  case TYPE_UserElement:
    return (int64_t)sxl_number(element, ATTR_MAX_SECONDARIES);
  default:
    return 0;
  }
}
