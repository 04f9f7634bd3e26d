/* All parts stand in one private line, so that they are lowered as any element is. A part is an
 * entrance and a thick slice where its type has those, and otherwise a shortened copy. */
#include "optics/parts.h"

#include "base/memory.h"
#include "compiler/elements/cartesian_bend.h"
#include "lattice/at_alignment.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <stdio.h>

int32_t sxl_add_part(struct sxl_parts *parts, int64_t row, double fraction) {
  SXL_RESERVE(parts->items, parts->capacity, parts->count + 1);
  parts->items[parts->count++] = (struct sxl_part){.row = row, .fraction = fraction};
  return SXL_OK;
}

static int32_t define(sxl_elements *line, const struct sxl_type *type, const char *origin,
                      struct sxl_element **element) {
  char name[128];
  (void)snprintf(name, sizeof name, "part %" PRId64 " of %.80s", line->defined_count, origin);
  return sxl_element_define(line, type, name, element);
}

static int32_t append(sxl_elements *line, struct sxl_element *element) {
  SXL_TRY(sxl_reserve_place(line, line->count));
  sxl_place(line, line->count, element);
  return SXL_OK;
}

static int32_t append_drift(sxl_elements *line, const char *origin, double length) {
  struct sxl_element *drift = NULL;
  SXL_TRY(define(line, sxl_type_named("Drift"), origin, &drift));
  SXL_TRY(sxl_element_set_number(drift, ATTR_LENGTH, length));
  return append(line, drift);
}

/* The copy's links lead to the elements of the optics' line, which it only reads. */
static int32_t copy_of(sxl_elements *line, const struct sxl_element *original,
                       struct sxl_element **copy) {
  SXL_TRY(define(line, original->type, original->name, copy));
  SXL_TRY(sxl_element_copy(original, *copy));
  for (int64_t i = 0; i < original->value_count; ++i) {
    if (original->values[i].element != NULL) {
      SXL_TRY(sxl_element_set_link(*copy, original->values[i].id, original->values[i].element));
    }
  }
  return SXL_OK;
}

static int32_t append_slice(sxl_elements *line, const struct sxl_type *type,
                            struct sxl_element *whole, double weight) {
  struct sxl_element *slice = NULL;
  SXL_TRY(define(line, type, whole->name, &slice));
  SXL_TRY(sxl_element_set_link(slice, ATTR_PARENT_NAME, whole));
  SXL_TRY(sxl_element_set_number(slice, ATTR_WEIGHT, weight));
  SXL_TRY(sxl_element_set_number(slice, ATTR_DELTA_TAPER, sxl_number(whole, ATTR_DELTA_TAPER)));
  return append(line, slice);
}

static int32_t append_slices(const struct sxl_parts *parts, const struct sxl_element *element,
                             double fraction) {
  struct sxl_element *whole = (struct sxl_element *)element;
  if (sxl_choice(element, ATTR_RBEND_MODEL) == RBEND_STRAIGHT && !parts->keeps_straight_frames) {
    SXL_TRY(copy_of(parts->line, element, &whole));
    SXL_TRY(sxl_element_set_number(whole, ATTR_RBEND_MODEL, RBEND_CURVED));
  }
  const struct sxl_type *entry = sxl_slice_type("ThinSlice", element, "Entry");
  SXL_TRY(entry != NULL ? append_slice(parts->line, entry, whole, 0.0) : SXL_OK);
  return append_slice(parts->line, sxl_slice_type("ThickSlice", element, ""), whole, fraction);
}

static int32_t scale(struct sxl_element *element, enum sxl_attribute_id id, double factor) {
  const struct sxl_array array = sxl_array(element, id);
  for (int64_t i = 0; i < array.count; ++i) {
    sxl_element_storage(element, id)[i] *= factor;
  }
  const double value = sxl_attributes[id].kind != KIND_ARRAY ? sxl_number(element, id) : 0.0;
  return value != 0.0 && sxl_type_has(element->type, id)
             ? sxl_element_set_number(element, id, factor * value)
             : SXL_OK;
}

static int32_t shorten(struct sxl_element *copy, double fraction) {
  static const enum sxl_attribute_id integrated[] = {
      ATTR_ANGLE,    ATTR_KNL,           ATTR_KSL,        ATTR_EX_L,      ATTR_EY_L,  ATTR_WEIGHT,
      ATTR_AT_ANGLE, ATTR_AT_KICK_ANGLE, ATTR_AT_VOLTAGE, ATTR_AT_REF_DZ, ATTR_LENGTH};
  static const enum sxl_attribute_id at_exit[] = {
      ATTR_EDGE_EXIT_ACTIVE, ATTR_AT_EXIT_ANGLE, ATTR_AT_EXIT_BEND_FRINGE, ATTR_AT_EXIT_QUAD_FRINGE,
      ATTR_AT_EXIT_FINT,     ATTR_AT_H2,         ATTR_EDGE_EXIT_KNL,       ATTR_EDGE_EXIT_KSL};
  for (int64_t i = 0; i < SXL_COUNT_OF(integrated); ++i) {
    SXL_TRY(scale(copy, integrated[i], fraction));
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(at_exit); ++i) {
    SXL_TRY(scale(copy, at_exit[i], 0.0));
  }
  const struct sxl_array profile = sxl_array(copy, ATTR_KS_PROFILE);
  if (profile.count > 1) {
    const double rise = fraction * (profile.values[1] - profile.values[0]);
    SXL_TRY(sxl_element_set_entry(copy, ATTR_KS_PROFILE, 1, profile.values[0] + rise));
  }
  /* The kicks of a kick map go with the square of its field. */
  SXL_TRY(scale(copy, ATTR_FIELD_FACTOR, sqrt(fraction)));
  /* The frame of a rectangular bend depends on its whole angle. */
  const int method = sxl_choice(copy, ATTR_AT_METHOD);
  const bool is_rectangular = method == AT_BndStrMPoleSymplectic4 || method == AT_ExactRectBend ||
                              method == AT_ExactRectangularBend;
  return is_rectangular ? sxl_element_set_number(copy, ATTR_AT_METHOD, AT_ExactSectorBend) : SXL_OK;
}

static int32_t append_shortened(sxl_elements *line, const struct sxl_element *element,
                                double fraction) {
  struct sxl_element *copy = NULL;
  SXL_TRY(copy_of(line, element, &copy));
  SXL_TRY(shorten(copy, fraction));
  SXL_TRY(element->type->id == TYPE_ATElement ? sxl_align_at_part(copy, element) : SXL_OK);
  return append(line, copy);
}

/* A plane that is square to the orbit leaves a wedge of field, which is a lens in x alone. */
static int32_t append_wedge(sxl_elements *line, const struct sxl_element *bend,
                            const struct sxl_fitted_orbit *orbit) {
  struct sxl_matrix lens = sxl_identity();
  lens.at[FIELD_PX][FIELD_X] =
      orbit->curvature * orbit->sine / sqrt(1.0 - orbit->sine * orbit->sine);
  struct sxl_element *wedge = NULL;
  SXL_TRY(define(line, sxl_type_named("FirstOrderTaylorMap"), bend->name, &wedge));
  const struct sxl_array entries = {lens.at[0], (int64_t)SXL_PHASE_SPACE * SXL_PHASE_SPACE};
  SXL_TRY(sxl_element_set_array(wedge, ATTR_M1, entries));
  SXL_TRY(sxl_element_set_number(wedge, ATTR_ROT_S_RAD, sxl_number(bend, ATTR_ROT_S_RAD)));
  return append(line, wedge);
}

/* The fraction of the depth that a circle has covered at a fraction of its length. */
static double share_of_depth(const struct sxl_element *bend, double fraction) {
  const double angle = sxl_number(bend, ATTR_ANGLE);
  const double heading = 0.5 * angle + sxl_number(bend, ATTR_ENTRY_INCIDENCE);
  const double whole = sxl_phasor(0.5 * angle).sin * sxl_phasor(heading - 0.5 * angle).cos;
  const double half = 0.5 * fraction * angle;
  return whole != 0.0 ? sxl_phasor(half).sin * sxl_phasor(heading - half).cos / whole : fraction;
}

/* A fit of the part alone would find another magnet, so it takes what the whole one's has found. It
 * ends in the frame of the body, or else in that of the fitted orbit. */
static int32_t append_straight_part(const struct sxl_parts *parts, const struct sxl_element *bend,
                                    double fraction) {
  static const enum sxl_attribute_id kept[] = {
      ATTR_K1, ATTR_K2, ATTR_DESIGN_KN, ATTR_DESIGN_KS, ATTR_EDGE_ENTRY_KNL, ATTR_EDGE_ENTRY_KSL};
  const bool follows = !parts->keeps_straight_frames;
  const double share = follows ? share_of_depth(bend, fraction) : fraction;
  struct sxl_fitted_orbit orbit;
  SXL_TRY(sxl_fit_orbit(bend, share, &orbit));
  struct sxl_element *copy = NULL;
  SXL_TRY(copy_of(parts->line, bend, &copy));
  SXL_TRY(shorten(copy, fraction));
  const double half = 0.5 * sxl_number(bend, ATTR_ANGLE);
  const double heading = follows ? sxl_atan2(orbit.sine, sqrt(1.0 - orbit.sine * orbit.sine)) : 0.0;
  const struct {
    enum sxl_attribute_id id;
    double value;
  } values[] = {
      {ATTR_FIT_STRENGTH, 0.0},
      {ATTR_FIT_OFFSET, FIT_NONE},
      {ATTR_FIELD_ERROR, sxl_number(bend, ATTR_FIELD_ERROR) + orbit.change},
      {ATTR_BODY_LENGTH, share * orbit.depth},
      {ATTR_ENTRY_OFFSET, orbit.offsets[SIDE_ENTRY]},
      {ATTR_EXIT_OFFSET, follows ? orbit.x : 0.0},
      {ATTR_ENTRY_INCIDENCE, sxl_number(bend, ATTR_ENTRY_INCIDENCE) + (1.0 - fraction) * half},
      {ATTR_EXIT_INCIDENCE, -heading - fraction * half}};
  for (int64_t i = 0; i < SXL_COUNT_OF(values); ++i) {
    SXL_TRY(sxl_element_set_number(copy, values[i].id, values[i].value));
  }
  const bool keeps = sxl_number(bend, ATTR_FIT_KEEPS_MULTIPOLES) != 0.0;
  for (int64_t i = 0; keeps && i < SXL_COUNT_OF(kept); ++i) {
    SXL_TRY(scale(copy, kept[i], 1.0 / (1.0 + orbit.change)));
  }
  SXL_TRY(append(parts->line, copy));
  return follows ? append_wedge(parts->line, bend, &orbit) : SXL_OK;
}

/* A wiggler has only whole periods, so a drift stands for the rest of one. */
static int32_t append_periods(sxl_elements *line, const struct sxl_element *wiggler,
                              double fraction) {
  const double length = sxl_number(wiggler, ATTR_LENGTH);
  const double period = sxl_number(wiggler, ATTR_WIGGLER_PERIOD);
  const double whole = period > 0.0 ? period * floor(fraction * length / period + 1e-9) : 0.0;
  SXL_TRY(append_shortened(line, wiggler, whole / length));
  return append_drift(line, wiggler->name, fraction * length - whole);
}

static bool has_first_order_kicks(const struct sxl_element *kick_map) {
  const struct sxl_element *table = sxl_linked(kick_map, ATTR_KICK_TABLE);
  return table != NULL &&
         sxl_array(table, ATTR_XKICK1).count + sxl_array(table, ATTR_YKICK1).count > 0;
}

static int32_t append_part(const struct sxl_parts *parts, const struct sxl_element *element,
                           double fraction) {
  switch (element->type->id) {
  case TYPE_FirstOrderTaylorMap:
  case TYPE_SecondOrderTaylorMap:
  case TYPE_SlopeTaylorMap:
  case TYPE_LineSegmentMap:
  case TYPE_SplineBoris:
    return SXL_OK;
  case TYPE_CartesianBend:
    return append_straight_part(parts, element, fraction);
  case TYPE_Wiggler:
    return append_periods(parts->line, element, fraction);
  default:
    if (sxl_is_at_map(element) || has_first_order_kicks(element)) {
      return SXL_OK;
    }
    /* Only some of AT's pass methods have slices, and those end in the displaced frame. */
    return element->type->id != TYPE_ATElement && sxl_slice_type("ThickSlice", element, "") != NULL
               ? append_slices(parts, element, fraction)
               : append_shortened(parts->line, element, fraction);
  }
}

/* A drift before each part puts it at its own position, and a last one gives the line its true
 * length, since the phase of a wave may depend on both. */
int32_t sxl_compile_parts(struct sxl_parts *parts) {
  const sxl_elements *whole = parts->passage->line;
  const double *positions = parts->passage->code->positions;
  SXL_TRY(sxl_elements_create(&parts->line));
  sxl_elements *line = parts->line;
  line->reference = whole->reference;
  line->noiseless = true;
  for (int option = 0; option < LINE_OPTIONS; ++option) {
    line->options[option] = whole->options[option];
  }
  double position = 0.0;
  for (struct sxl_part *part = parts->items; part < parts->items + parts->count; ++part) {
    const int64_t place = sxl_place_at(parts->rows, part->row);
    const struct sxl_element *element = sxl_resolve(whole->places[place]);
    SXL_TRY(append_drift(line, element->name, positions[place] - position));
    position = positions[place];
    part->first = line->count;
    SXL_TRY(append_part(parts, element, part->fraction));
    part->count = line->count - part->first;
    for (int64_t added = part->first; added < line->count; ++added) {
      position += sxl_element_length(line->places[added]);
    }
  }
  SXL_TRY(append_drift(line, "the line", positions[whole->count] - position));
  return sxl_code_update(&parts->code, line);
}

int32_t sxl_pass_part(const struct sxl_parts *parts, int64_t index, struct sxl_transfer *map) {
  const struct sxl_part *part = &parts->items[index];
  const struct sxl_passage passage = {.line = parts->line,
                                      .code = &parts->code,
                                      .planes = parts->passage->planes,
                                      .first = part->first,
                                      .count = part->count,
                                      .p0c = parts->rows->orbit[FIELD_P0C][part->row]};
  SXL_TRY(sxl_pass_to(&passage, part->count, sxl_stored_orbit(parts->rows, part->row), map));
  for (int i = 0; part->count == 0 && i < SXL_PHASE_SPACE; ++i) {
    map->point.at[i] = NAN;
    for (int j = 0; j < SXL_PHASE_SPACE; ++j) {
      map->matrix.at[i][j] = NAN;
    }
  }
  return SXL_OK;
}

void sxl_parts_free(struct sxl_parts *parts) {
  sxl_code_free(&parts->code);
  sxl_elements_release(parts->line);
  free(parts->items);
}
