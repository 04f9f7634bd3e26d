#include "io/xsuite/choices.h"

#include "base/memory.h"
#include "base/text.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/edges.h"
#include "compiler/elements/misalignment.h"
#include "lattice/drives.h"
#include "lattice/parents.h"

#include <string.h>

/* In a magnet's "extra": the attributes that we set, with their values. */
#define CHOSEN_KEY "sixlane_chose"

/* In the "extra" of a magnet that has aperture_along. */
#define WALL_KEY "sixlane_aperture_along"

/* In the "extra" of a face's term: the name of its magnet. */
static const char *const face_keys[] = {
    [SIDE_ENTRY] = "sixlane_entry_of", [SIDE_EXIT] = "sixlane_exit_of"};

/* Each attribute that may be open, and the value that leaves it so. */
static const struct {
  enum sxl_attribute_id id;
  int open;
} choices[] = {{ATTR_CURVED_MODEL, MODEL_ADAPTIVE},
               {ATTR_INTEGRATOR, INTEGRATOR_ADAPTIVE},
               {ATTR_NUM_MULTIPOLE_KICKS, 0},
               {ATTR_EDGE_ENTRY_MODEL, EDGE_FULL},
               {ATTR_EDGE_EXIT_MODEL, EDGE_FULL}};

/* The models of bends and of straight magnets are two attributes of one name. */
static enum sxl_attribute_id choice_of(const struct sxl_element *magnet, int index) {
  return choices[index].id == ATTR_CURVED_MODEL ? sxl_model_attribute(magnet) : choices[index].id;
}

enum { SIDES = 2, TERMS = 2 };

/* ---- Stating them --------------------------------------------------------------------------- */

/* The terms of a magnet's faces, from the outside in. NULL where a face has none. */
struct faces {
  struct sxl_element *terms[SIDES][TERMS];
};

/* A name that is used in the line gets a suffix. An unused name that an earlier file left is
 * reused. */
static int32_t define_term(sxl_elements *stated, const struct sxl_element *magnet, const char *type,
                           const char *role, struct sxl_element **term) {
  struct sxl_text name = {0};
  sxl_text_append(&name, "%s:%s", magnet->name, role);
  for (const struct sxl_element *other = NULL; name.status == SXL_OK &&
                                               (other = sxl_element_named(stated, name.data)) &&
                                               other->uses > 0;) {
    sxl_text_append(&name, "_");
  }
  const int32_t status = name.status == SXL_OK
                             ? sxl_element_define(stated, sxl_type_named(type), name.data, term)
                             : name.status;
  free(name.data);
  return status;
}

/* Moves a term to where its face lies. */
static int32_t align_term(struct sxl_element *term, const struct sxl_misalignment *m) {
  static const enum sxl_attribute_id ids[] = {
      ATTR_SHIFT_X,   ATTR_SHIFT_Y,   ATTR_SHIFT_S,           ATTR_ROT_S_RAD,
      ATTR_ROT_X_RAD, ATTR_ROT_Y_RAD, ATTR_ROT_S_RAD_NO_FRAME};
  const double values[] = {m->shift[0], m->shift[1], m->shift[2], m->tilt,
                           m->pitch,    m->yaw,      m->roll};
  for (int i = 0; i < SXL_COUNT_OF(ids); ++i) {
    SXL_TRY(values[i] != 0.0 ? sxl_element_set_number(term, ids[i], values[i]) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t state_face(sxl_elements *stated, struct sxl_element *magnet, enum sxl_side side,
                          struct sxl_element **terms) {
  struct sxl_face_terms face;
  if (!sxl_find_face_terms(magnet, side, &face)) {
    return SXL_OK;
  }
  const bool exit = side == SIDE_EXIT;
  const struct sxl_strengths *fringe = &face.multipoles;
  SXL_TRY(define_term(stated, magnet, "Multipole", exit ? "exit_wedge" : "entry_wedge", &terms[0]));
  SXL_TRY(sxl_element_set_array(terms[0], ATTR_KNL,
                                (struct sxl_array){face.wedge.normal, face.wedge.terms}));
  SXL_TRY(sxl_element_set_array(terms[0], ATTR_KSL,
                                (struct sxl_array){face.wedge.skew, face.wedge.terms}));
  SXL_TRY(define_term(stated, magnet, "MultipoleEdge", exit ? "exit_fringe" : "entry_fringe",
                      &terms[1]));
  SXL_TRY(sxl_element_set_array(terms[1], ATTR_EDGE_KN,
                                (struct sxl_array){fringe->normal, fringe->terms}));
  SXL_TRY(sxl_element_set_array(terms[1], ATTR_EDGE_KS,
                                (struct sxl_array){fringe->skew, fringe->terms}));
  SXL_TRY(sxl_element_set_number(terms[1], ATTR_IS_EXIT, exit));
  struct sxl_misalignment whole;
  SXL_TRY(sxl_find_misalignment(magnet, &whole));
  const struct sxl_misalignment at_face = sxl_misalignment_at_end(&whole, side, face.yaw, face.dx);
  for (int i = 0; i < TERMS; ++i) {
    SXL_TRY(align_term(terms[i], &at_face));
  }
  return sxl_element_set_number(magnet, sxl_edge_model_attribute(side), EDGE_DIPOLE_ONLY);
}

/* The terms that stand on one side of a place: those of a whole magnet, or of its edge's slice. */
static struct sxl_element *const *
terms_beside(const struct faces *faces, const struct sxl_element *element, enum sxl_side side) {
  element = sxl_resolve(element);
  if (element->type->traits & SLICE) {
    element = sxl_is_edge_slice(element, side) ? sxl_parent(element) : NULL;
  }
  const bool has_terms = element != NULL && faces[element->number].terms[side][0] != NULL;
  return has_terms ? faces[element->number].terms[side] : NULL;
}

static int32_t place_terms(sxl_elements *stated, const struct faces *faces) {
  struct sxl_element **places = NULL;
  SXL_NEW(places, (1 + SIDES * TERMS) * stated->count);
  int64_t count = 0;
  for (int64_t place = 0; place < stated->count; ++place) {
    struct sxl_element *const *before = terms_beside(faces, stated->places[place], SIDE_ENTRY);
    struct sxl_element *const *after = terms_beside(faces, stated->places[place], SIDE_EXIT);
    for (int i = 0; before != NULL && i < TERMS; ++i) {
      places[count++] = before[i];
    }
    places[count++] = stated->places[place];
    for (int i = TERMS - 1; after != NULL && i >= 0; --i) {
      places[count++] = after[i];
    }
  }
  return sxl_replace_places(stated, places, count);
}

static int32_t state_peaks(sxl_elements *stated, const struct sxl_drives *drives,
                           enum sxl_sampled_by radiation, int64_t last_turn, bool *is_left) {
  sxl_drives_find_peaks(drives, last_turn);
  *is_left = false;
  for (int64_t i = 0; i < drives->timed_count; ++i) {
    struct sxl_element *peak = drives->channels[drives->timed_targets[i].channel].element;
    const enum sxl_attribute_id ids[] = {sxl_model_attribute(peak), ATTR_INTEGRATOR,
                                         ATTR_NUM_MULTIPOLE_KICKS};
    const bool is_open = sxl_chooses_kicks(peak);
    SXL_TRY(is_open ? sxl_fix_at_peak(peak, radiation, last_turn) : SXL_OK);
    *is_left |= sxl_chooses_kicks(peak);
    for (int j = 0; is_open && j < SXL_COUNT_OF(ids); ++j) {
      SXL_TRY(sxl_is_set(peak, ids[j]) ? sxl_element_set_number(stated->defined[peak->number],
                                                                ids[j], sxl_number(peak, ids[j]))
                                       : SXL_OK);
    }
  }
  return SXL_OK;
}

/* A magnet that follows the time is tracked with the kicks that it needs at its peak. A line whose
 * knobs cannot be tracked is still saved. */
static int32_t state_timed_magnets(sxl_elements *stated, enum sxl_sampled_by radiation) {
  struct sxl_drives drives = {0};
  int32_t status = sxl_follows_time(stated) ? sxl_drives_collect(&drives, stated) : SXL_OK;
  if (status == SXL_OK) {
    bool is_left = true;
    for (int64_t last = SXL_FAR_TURN; status == SXL_OK && is_left; last /= 10) {
      status = state_peaks(stated, &drives, radiation, last, &is_left);
    }
  } else if (status != SXL_ERROR_MEMORY) {
    status = SXL_OK;
  }
  sxl_drives_free(&drives);
  return status;
}

static int32_t state_magnets(sxl_elements *stated, struct faces *faces) {
  const enum sxl_sampled_by radiation = sxl_radiates(stated) ? SAMPLED_BY_XSUITE : NOT_SAMPLED;
  const int64_t count = stated->defined_count;
  SXL_TRY(state_timed_magnets(stated, radiation));
  for (int64_t i = 0; i < count; ++i) {
    struct sxl_element *magnet = stated->defined[i];
    SXL_TRY(sxl_chooses_kicks(magnet) ? sxl_fix_discretisation(magnet, radiation)
                                      : sxl_fix_model(magnet));
    for (int side = 0; side < SIDES; ++side) {
      SXL_TRY(state_face(stated, magnet, side, faces[i].terms[side]));
    }
    /* Setting the attribute marks the magnet as edited, so that it is written afresh, without the
     * attribute. */
    if (sxl_is_set(magnet, ATTR_DISCRETISATION)) {
      SXL_TRY(sxl_element_set_number(magnet, ATTR_DISCRETISATION, DISCRETISATION_XSUITE));
    }
    if (sxl_is_set(magnet, ATTR_APERTURE_ALONG)) {
      SXL_TRY(sxl_element_set_number(magnet, ATTR_APERTURE_ALONG, 0.0));
    }
  }
  return place_terms(stated, faces);
}

int32_t sxl_state_choices(const sxl_elements *line, sxl_elements **stated) {
  bool any = false;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    any |= sxl_is_set(line->defined[i], ATTR_DISCRETISATION) ||
           sxl_is_set(line->defined[i], ATTR_APERTURE_ALONG);
  }
  *stated = NULL;
  if (!any) {
    return SXL_OK;
  }
  SXL_TRY(sxl_elements_create(stated));
  SXL_TRY(sxl_copy_contents(line, *stated));
  struct faces *faces = NULL;
  SXL_NEW(faces, line->defined_count);
  const int32_t status = state_magnets(*stated, faces);
  free(faces);
  return status;
}

/* ---- The notes ------------------------------------------------------------------------------ */

static json_object *note_of(const struct sxl_document *document, const struct sxl_element *element,
                            const char *key) {
  return sxl_json_get(sxl_json_get(sxl_json_get(document->elements, element->name), "extra"), key);
}

/* Finds or makes an element's "extra", and moves it to the end, so that a file that is read and
 * saved again stays the same. */
static int32_t find_extra(const struct sxl_document *document, const struct sxl_element *element,
                          json_object **extra) {
  json_object *description = sxl_json_get(document->elements, element->name);
  SXL_TRY(sxl_json_branch(description, "extra", extra));
  json_object_get(*extra);
  json_object_object_del(description, "extra");
  return sxl_json_set(description, "extra", *extra);
}

static int32_t note_magnet(const struct sxl_document *document, const struct sxl_element *own,
                           const struct sxl_element *stated) {
  const bool converges = sxl_converges(own);
  if (!converges && note_of(document, own, CHOSEN_KEY) == NULL) {
    return SXL_OK;
  }
  json_object *note = NULL;
  SXL_TRY(find_extra(document, own, &note));
  json_object_object_del(note, CHOSEN_KEY);
  SXL_TRY(converges ? sxl_json_branch(note, CHOSEN_KEY, &note) : SXL_OK);
  for (int i = 0; converges && i < SXL_COUNT_OF(choices); ++i) {
    const enum sxl_attribute_id id = choice_of(own, i);
    const double value = sxl_number(stated, id);
    if (value != sxl_number(own, id)) {
      SXL_TRY(sxl_json_set(note, sxl_attributes[id].name,
                           sxl_attributes[id].kind == KIND_CHOICE
                               ? json_object_new_string(sxl_choice_name(id, value))
                               : json_object_new_int64((int64_t)value)));
    }
  }
  return SXL_OK;
}

static int32_t note_wall(const struct sxl_document *document, const struct sxl_element *own) {
  const bool has_wall = sxl_number(own, ATTR_APERTURE_ALONG) != 0.0;
  if (!has_wall && note_of(document, own, WALL_KEY) == NULL) {
    return SXL_OK;
  }
  json_object *extra = NULL;
  SXL_TRY(find_extra(document, own, &extra));
  json_object_object_del(extra, WALL_KEY);
  return has_wall ? sxl_json_set(extra, WALL_KEY, json_object_new_boolean(true)) : SXL_OK;
}

/* The places that `stated` has gained are terms, and stand right beside their magnets. */
static int32_t note_terms(const struct sxl_document *document, const sxl_elements *line,
                          const sxl_elements *stated) {
  int64_t next = 0;
  for (int64_t place = 0; place < stated->count; ++place) {
    if (next < line->count && stated->places[place]->number == line->places[next]->number) {
      ++next;
      continue;
    }
    const struct sxl_element *term = stated->places[place];
    const bool exit = strncmp(strrchr(term->name, ':'), ":exit", strlen(":exit")) == 0;
    const struct sxl_element *magnet = sxl_resolve(line->places[exit ? next - 1 : next]);
    magnet = magnet->type->traits & SLICE ? sxl_parent(magnet) : magnet;
    json_object *extra = NULL;
    SXL_TRY(find_extra(document, term, &extra));
    SXL_TRY(sxl_json_set(extra, face_keys[exit ? SIDE_EXIT : SIDE_ENTRY],
                         json_object_new_string(magnet->name)));
  }
  return SXL_OK;
}

int32_t sxl_write_choices(const struct sxl_document *document, const sxl_elements *line,
                          const sxl_elements *stated) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    SXL_TRY(note_magnet(document, line->defined[i], stated->defined[i]));
    SXL_TRY(note_wall(document, line->defined[i]));
  }
  return note_terms(document, line, stated);
}

/* ---- Reading them --------------------------------------------------------------------------- */

static bool has_noted_value(const struct sxl_element *magnet, enum sxl_attribute_id id,
                            json_object *noted) {
  const double value = sxl_number(magnet, id);
  return sxl_attributes[id].kind == KIND_CHOICE
             ? sxl_json_is_text(noted, sxl_choice_name(id, value))
             : json_object_is_type(noted, json_type_int) && json_object_get_double(noted) == value;
}

static int32_t reopen_magnet(struct sxl_element *magnet, json_object *note) {
  bool unchanged = note != NULL && sxl_type_has(magnet->type, ATTR_DISCRETISATION);
  for (int i = 0; unchanged && i < SXL_COUNT_OF(choices); ++i) {
    const enum sxl_attribute_id id = choice_of(magnet, i);
    json_object *noted = sxl_json_get(note, sxl_attributes[id].name);
    unchanged =
        noted == NULL || (sxl_type_has(magnet->type, id) && has_noted_value(magnet, id, noted));
  }
  for (int i = 0; unchanged && i < SXL_COUNT_OF(choices); ++i) {
    if (sxl_json_get(note, sxl_attributes[choices[i].id].name) != NULL) {
      SXL_TRY(sxl_element_set_number(magnet, choice_of(magnet, i), choices[i].open));
    }
  }
  return unchanged ? sxl_element_set_number(magnet, ATTR_DISCRETISATION, DISCRETISATION_CONVERGED)
                   : SXL_OK;
}

static bool is_redundant_term(const struct sxl_document *document, const sxl_elements *line,
                              const struct sxl_element *element) {
  const bool may_be =
      element->type->id == TYPE_Multipole || element->type->id == TYPE_MultipoleEdge;
  for (int side = 0; may_be && side < SIDES; ++side) {
    json_object *name = note_of(document, element, face_keys[side]);
    const struct sxl_element *magnet = json_object_is_type(name, json_type_string)
                                           ? sxl_element_named(line, json_object_get_string(name))
                                           : NULL;
    if (magnet != NULL) {
      return sxl_converges(magnet) &&
             sxl_choice(magnet, sxl_edge_model_attribute(side)) == EDGE_FULL;
    }
  }
  return false;
}

int32_t sxl_reopen_choices(const struct sxl_document *document, sxl_elements *line) {
  bool any = false;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    json_object *note = note_of(document, line->defined[i], CHOSEN_KEY);
    any |= note != NULL;
    SXL_TRY(reopen_magnet(line->defined[i], note));
    if (sxl_type_has(line->defined[i]->type, ATTR_APERTURE_ALONG) &&
        !sxl_json_is_zero(note_of(document, line->defined[i], WALL_KEY))) {
      SXL_TRY(sxl_element_set_number(line->defined[i], ATTR_APERTURE_ALONG, 1.0));
    }
  }
  if (!any) {
    return SXL_OK;
  }
  struct sxl_element **places = NULL;
  SXL_NEW(places, line->count);
  int64_t count = 0;
  for (int64_t place = 0; place < line->count; ++place) {
    if (!is_redundant_term(document, line, line->places[place])) {
      places[count++] = line->places[place];
    }
  }
  return sxl_replace_places(line, places, count);
}
