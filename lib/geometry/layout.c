#include "geometry/layout.h"

#include "base/memory.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/misalignment.h"
#include "compiler/elements/parts.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

bool sxl_is_drift(const struct sxl_element *element) {
  const struct sxl_element *whole = sxl_whole(element);
  const int method = sxl_choice(whole, ATTR_AT_METHOD);
  return whole->type->id == TYPE_Drift || whole->type->id == TYPE_DriftExact ||
         method == AT_Drift || method == AT_ExactDrift;
}

static const struct sxl_type *thick_type_of(const struct sxl_element *element) {
  const struct sxl_element *whole = sxl_whole(element);
  if (sxl_has_trait(element, SLICE)) {
    return sxl_resolve(element)->type;
  }
  const struct sxl_type *of_drift = sxl_slice_type("", whole, "Slice");
  return of_drift != NULL ? of_drift : sxl_slice_type("ThickSlice", whole, "");
}

const char *sxl_obstacle_to_slicing(const struct sxl_element *element, bool thin) {
  const struct sxl_element *whole = sxl_whole(element);
  if (thick_type_of(element) == NULL) {
    return "its type has no slices";
  }
  if (thin && sxl_slice_type("ThinSlice", whole, "") == NULL) {
    return "its type has only thick slices";
  }
  if (whole->type->id == TYPE_ATElement && !sxl_at_can_be_sliced(whole)) {
    return "its pass method has no slices";
  }
  struct sxl_misalignment m = {0};
  (void)sxl_find_misalignment(whole, &m);
  if (thin && m.moved && (sxl_is_straightened(whole) || sxl_number(whole, ATTR_HXL) != 0.0)) {
    return "a misaligned magnet that bends in a straight body has only thick slices";
  }
  if (thin && m.curvature != 0.0 && (m.yaw != 0.0 || m.pitch != 0.0 || m.roll != 0.0)) {
    return "a bend with rot_x_rad, rot_y_rad or rot_s_rad_no_frame has only thick slices";
  }
  return NULL;
}

int32_t sxl_check_slicing(const struct sxl_element *element, bool thin) {
  const char *obstacle = sxl_obstacle_to_slicing(element, thin);
  SXL_CHECK(obstacle == NULL, SXL_ERROR_UNSUPPORTED, "element '%s' (%s) cannot be sliced: %s",
            element->name, element->type->name, obstacle);
  return SXL_OK;
}

int32_t sxl_check_length_of_line(double places) {
  SXL_CHECK(places <= SXL_MAX_PLACES, SXL_ERROR_UNSUPPORTED, "a line holds at most %d elements",
            SXL_MAX_PLACES);
  return SXL_OK;
}

int32_t sxl_layout_begin(struct sxl_layout *layout) {
  const sxl_elements *line = layout->line;
  layout->defined_count = line->defined_count;
  for (int64_t place = 0; place < line->count; ++place) {
    SXL_TRY(sxl_check_parent(line->places[place]));
  }
  SXL_NEW(layout->new_places, line->count);
  SXL_NEW(layout->slices, 2 * line->defined_count);
  return SXL_OK;
}

int32_t sxl_layout_append(struct sxl_layout *layout, struct sxl_element *element) {
  SXL_TRY(sxl_check_length_of_line((double)layout->count + 1.0));
  SXL_RESERVE(layout->places, layout->capacity, layout->count + 1);
  layout->places[layout->count++] = element;
  return SXL_OK;
}

struct piece {
  const struct sxl_type *type;
  const char *edge;    /* The end of the name of an edge's slice, and otherwise NULL. */
  double begin, share; /* Fractions of the element that is divided. */
};

/* The names are Xsuite's: NAME..0, drift_NAME..0 and NAME..entry_map. */
static int32_t make_name(struct sxl_layout *layout, const struct sxl_element *named,
                         struct piece piece) {
  const bool is_drift = piece.type->traits & UNMOVED;
  int64_t *number = &layout->slices[2 * named->number + is_drift];
  struct sxl_text *name = &layout->name;
  bool is_first_edge = piece.edge != NULL;
  do {
    name->length = 0;
    sxl_text_append(name, "%s%s..%s", is_drift ? "drift_" : "", named->name,
                    piece.edge != NULL ? piece.edge : "");
    if (!is_first_edge) {
      sxl_text_append(name, "%s%" PRId64, piece.edge != NULL ? "_" : "", *number);
      *number += piece.edge == NULL || sxl_element_named(layout->line, sxl_text_string(name));
    }
    is_first_edge = false;
  } while (name->status == SXL_OK && sxl_element_named(layout->line, name->data) != NULL);
  return name->status;
}

/* A slice passes on its model. Xsuite's own magnets get expanded drifts, as they do there. */
static bool gives_exact_drifts(const struct sxl_element *divided) {
  if (divided->type->traits & UNMOVED) {
    return sxl_choice(divided, ATTR_DRIFT_MODEL) == DRIFT_EXACT;
  }
  const struct sxl_element *whole = sxl_whole(divided);
  if (sxl_type_has(whole->type, ATTR_RF_MODEL)) {
    return sxl_choice(whole, ATTR_RF_MODEL) == MODEL_EXACT_DRIFTS;
  }
  const int model = sxl_choice(whole, sxl_model_attribute(whole));
  return sxl_converges(whole) && model != MODEL_EXPANDED_DRIFTS && model != MODEL_MAT_KICK_MAT;
}

static int32_t add_piece(struct sxl_layout *layout, const struct sxl_element *element,
                         struct piece piece) {
  if (piece.type == NULL) {
    return SXL_OK;
  }
  const struct sxl_element *divided = sxl_resolve(element);
  const bool is_slice = divided->type->traits & SLICE;
  struct sxl_element *parent = layout->line->defined[sxl_whole(element)->number];
  struct sxl_element *slice = NULL;
  SXL_TRY(make_name(layout, is_slice ? parent : element, piece));
  SXL_TRY(sxl_element_define(layout->line, piece.type, layout->name.data, &slice));
  SXL_TRY(sxl_element_set_link(slice, ATTR_PARENT_NAME, parent));
  const double weight = is_slice ? sxl_number(divided, ATTR_WEIGHT) : 1.0;
  const double offset =
      sxl_number(divided, ATTR_SLICE_OFFSET) + piece.begin * sxl_element_length(divided);
  SXL_TRY(sxl_element_set_number(slice, ATTR_WEIGHT, weight * piece.share));
  SXL_TRY(sxl_element_set_number(slice, ATTR_SLICE_OFFSET, offset));
  static const enum sxl_attribute_id inherited[] = {ATTR_SLICE_RADIATION_FLAG, ATTR_DELTA_TAPER};
  for (int i = 0; i < SXL_COUNT_OF(inherited); ++i) {
    if (sxl_is_set(divided, inherited[i]) && !(piece.type->traits & UNMOVED)) {
      SXL_TRY(sxl_element_set_number(slice, inherited[i], sxl_number(divided, inherited[i])));
    }
  }
  if ((piece.type->traits & UNMOVED) && gives_exact_drifts(divided)) {
    SXL_TRY(sxl_element_set_number(slice, ATTR_DRIFT_MODEL, DRIFT_EXACT));
  }
  return sxl_layout_append(layout, slice);
}

static int32_t add_edge(struct sxl_layout *layout, const struct sxl_element *element,
                        enum sxl_side side) {
  const struct sxl_element *whole = sxl_whole(element);
  /* The ends of one of AT's drifts do nothing, unless it has apertures or is displaced. */
  bool acts = !sxl_is_drift(whole);
  for (enum sxl_attribute_id id = ATTR_AT_T1; id <= ATTR_AT_ELLIPSE; ++id) {
    acts |= sxl_array(whole, id).count > 0;
  }
  const bool exit = side == SIDE_EXIT;
  const struct piece piece = {sxl_slice_type("ThinSlice", whole, exit ? "Exit" : "Entry"),
                              exit ? "exit_map" : "entry_map", exit, 0.0};
  return acts && !sxl_has_trait(element, SLICE) ? add_piece(layout, element, piece) : SXL_OK;
}

int32_t sxl_layout_divide(struct sxl_layout *layout, int64_t place, const double *fractions,
                          int64_t count, bool thin) {
  struct sxl_element *element = layout->line->places[place];
  layout->new_places[place] = layout->count;
  if (count == 0) {
    return sxl_layout_append(layout, element);
  }
  const struct sxl_element *whole = sxl_whole(element);
  const struct sxl_type *body =
      thin ? sxl_slice_type("DriftSlice", whole, "") : thick_type_of(element);
  const struct sxl_type *kick = thin ? sxl_slice_type("ThinSlice", whole, "") : NULL;
  SXL_TRY(add_edge(layout, element, SIDE_ENTRY));
  for (int64_t i = 0; i <= count; ++i) {
    const double begin = i > 0 ? fractions[i - 1] : 0.0;
    const double end = i < count ? fractions[i] : 1.0;
    SXL_TRY(add_piece(layout, element, (struct piece){body, NULL, begin, end - begin}));
    /* A kick of a bend is displaced as the arc that it stands for, from that arc's entrance. */
    const double at = sxl_curvature(whole) != 0.0 ? (double)i / (double)count : end;
    SXL_TRY(add_piece(layout, element,
                      (struct piece){i < count ? kick : NULL, NULL, at, 1.0 / (double)count}));
  }
  return add_edge(layout, element, SIDE_EXIT);
}

/* A MultiElementMonitor lists its locations by place. `moved` gets each one's new list. */
static int32_t move_locations(const struct sxl_layout *layout, struct sxl_element *moved) {
  const sxl_elements *line = layout->line;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *monitor = sxl_resolve(line->places[place]);
    const struct sxl_array old = sxl_array(monitor, ATTR_AT_ELEMENT_MAPPING);
    struct sxl_element *copy = &moved[monitor->number];
    if (place < old.count && copy->value_count == 0) {
      SXL_TRY(sxl_element_set_entry(copy, ATTR_AT_ELEMENT_MAPPING, layout->count, -1.0));
      double *locations = sxl_element_storage(copy, ATTR_AT_ELEMENT_MAPPING);
      for (int64_t i = 0; i < layout->count; ++i) {
        locations[i] = -1.0;
      }
    }
    if (place < old.count) {
      sxl_element_storage(copy, ATTR_AT_ELEMENT_MAPPING)[layout->new_places[place]] =
          old.values[place];
    }
  }
  return SXL_OK;
}

static int32_t replace_places(struct sxl_layout *layout) {
  sxl_elements *line = layout->line;
  struct sxl_element *moved = NULL;
  SXL_NEW(moved, layout->defined_count);
  int32_t status = move_locations(layout, moved);
  if (status == SXL_OK) {
    status = sxl_replace_places(line, layout->places, layout->count);
    layout->places = NULL;
  }
  for (int64_t i = 0; i < layout->defined_count; ++i) {
    struct sxl_element *monitor = line->defined[i];
    for (int64_t j = 0; status == SXL_OK && j < moved[i].value_count * monitor->value_count; ++j) {
      if (monitor->values[j].id == ATTR_AT_ELEMENT_MAPPING) {
        const struct sxl_value old = monitor->values[j];
        monitor->values[j] = moved[i].values[0];
        moved[i].values[0] = old;
        monitor->revision = line->revision;
      }
    }
    sxl_element_clear(&moved[i]);
  }
  free(moved);
  return status;
}

int32_t sxl_layout_finish(struct sxl_layout *layout, int32_t status) {
  status = status == SXL_OK && layout->count > 0 ? replace_places(layout) : status;
  if (status != SXL_OK) {
    sxl_forget_definitions(layout->line, layout->defined_count);
  }
  free(layout->places);
  free(layout->new_places);
  free(layout->slices);
  free(layout->name.data);
  return status;
}
