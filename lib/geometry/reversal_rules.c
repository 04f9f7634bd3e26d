/* With P the negation of px, py and zeta, an element whose map is M becomes the one whose map is
 * P M^-1 P. A mere mirror image differs from that only in keeping what is odd in time. */
#include "geometry/reversal_rules.h"

#include "base/memory.h"
#include "compiler/elements/cartesian_bend.h"
#include "compiler/elements/straight_fringes.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <math.h>
#include <string.h>

/* A type that is not listed is refused, so that a new one is never reversed wrongly. */
enum reach { NEVER, MIRRORED, RETRACED };

/* clang-format off */
#define BOTH(type) [TYPE_##type] = RETRACED
#define MIRROR(type) [TYPE_##type] = MIRRORED
static const enum reach reaches[TYPE_COUNT] = {
    BOTH(Marker), BOTH(Drift), BOTH(DriftExact), BOTH(Device), BOTH(Replica), BOTH(Multipole),
    BOTH(Bend), BOTH(RBend), BOTH(Quadrupole), BOTH(Sextupole), BOTH(Octupole), BOTH(Magnet),
    BOTH(UniformSolenoid), BOTH(Solenoid), BOTH(VariableSolenoid), BOTH(ThinSolenoid),
    BOTH(SplineBoris), BOTH(SimpleThinBend), BOTH(SimpleThinQuadrupole), BOTH(DipoleEdge),
    BOTH(MultipoleEdge), BOTH(MagnetEdge), BOTH(DipoleFringe), BOTH(Wedge), BOTH(Cavity),
    BOTH(CrabCavity), BOTH(RFMultipole), BOTH(Drive), BOTH(ACDipole), BOTH(Wire), BOTH(Elens),
    BOTH(NonLinearLens), BOTH(ElectrostaticSeparator), BOTH(BeamBeamBiGaussian2D),
    BOTH(Translation), BOTH(Rotation), BOTH(Misalignment), BOTH(TimeDelay), BOTH(XYShift),
    BOTH(XRotation), BOTH(YRotation), BOTH(SRotation), BOTH(ZetaShift), BOTH(Wiggler),
    BOTH(KickMap), BOTH(ReferenceEnergyChange), BOTH(ReferenceEnergyIncrease), BOTH(ATElement),
    BOTH(ATCavity), BOTH(LimitRect), BOTH(LimitEllipse), BOTH(LimitRectEllipse),
    BOTH(LimitRacetrack), BOTH(LimitPolygon), BOTH(LongitudinalLimitRect),
    BOTH(CartesianBend), BOTH(SlopeCoordinates), BOTH(HaloCut), MIRROR(Centring),
    MIRROR(Exciter), MIRROR(SpaceChargeBiGaussian), MIRROR(SpaceCharge3D),
    MIRROR(SpaceChargeDirect), MIRROR(ElectronCloud), MIRROR(Foil), MIRROR(Decay)};
#undef BOTH
#undef MIRROR

/* The two attributes exchange their values, which are then multiplied by the factor. */
static const struct rule {
  enum sxl_attribute_id first, second;
  double factor;
  bool only_to_retrace;
} rules[] = {
#define SWAPPED(first, second) {ATTR_##first, ATTR_##second, 1.0, false}
#define NEGATED(id) {ATTR_##id, ATTR_##id, -1.0, false}
#define ODD_IN_TIME(id) {ATTR_##id, ATTR_##id, -1.0, true}
    SWAPPED(FRINGE_ENTRY_ACTIVE, FRINGE_EXIT_ACTIVE), SWAPPED(EDGE_ENTRY_ACTIVE, EDGE_EXIT_ACTIVE),
    SWAPPED(EDGE_ENTRY_MODEL, EDGE_EXIT_MODEL), SWAPPED(EDGE_ENTRY_ANGLE, EDGE_EXIT_ANGLE),
    SWAPPED(EDGE_ENTRY_ANGLE_FDOWN, EDGE_EXIT_ANGLE_FDOWN),
    SWAPPED(EDGE_ENTRY_FINT, EDGE_EXIT_FINT), SWAPPED(EDGE_ENTRY_HGAP, EDGE_EXIT_HGAP),
    SWAPPED(AT_ENTRY_ANGLE, AT_EXIT_ANGLE), SWAPPED(AT_ENTRY_BEND_FRINGE, AT_EXIT_BEND_FRINGE),
    SWAPPED(AT_ENTRY_FINT, AT_EXIT_FINT), SWAPPED(AT_ENTRY_QUAD_FRINGE, AT_EXIT_QUAD_FRINGE),
    SWAPPED(AT_H1, AT_H2), SWAPPED(AT_I1A, AT_I1B), SWAPPED(ENTRY_INCIDENCE, EXIT_INCIDENCE),
    NEGATED(SHIFT_S), NEGATED(ROT_X_RAD), NEGATED(ROT_Y_RAD), NEGATED(RBEND_ANGLE_DIFF),
    NEGATED(MULT_ROT_X), NEGATED(MULT_ROT_Y), NEGATED(FRAME_SHIFT_X), NEGATED(FRAME_SHIFT_Y),
    NEGATED(FRAME_ROT_S), NEGATED(DX), NEGATED(DY), NEGATED(MISALIGNMENT_DS),
    NEGATED(MISALIGNMENT_THETA), NEGATED(MISALIGNMENT_PHI),
    ODD_IN_TIME(KS), ODD_IN_TIME(KSI), ODD_IN_TIME(SLICED_KS), ODD_IN_TIME(AT_K),
    ODD_IN_TIME(CRAB_VOLTAGE), ODD_IN_TIME(DELTA_P0C), ODD_IN_TIME(AT_TIME_LAG),
    ODD_IN_TIME(AT_PHASE_LAG), {ATTR_MIN_ZETA, ATTR_MAX_ZETA, -1.0, true}};
#undef SWAPPED
#undef NEGATED
#undef ODD_IN_TIME
/* clang-format on */

/* Each of these says which end something is, by 0 or 1. */
static const enum sxl_attribute_id switches[] = {ATTR_SIDE, ATTR_IS_EXIT, ATTR_MISALIGNMENT_IS_EXIT,
                                                 ATTR_WEDGE_QUADRUPOLE_FIRST,
                                                 ATTR_RESTORES_MOMENTA};

enum { N = 6, HARMONIC_KZ = 3, HARMONIC_PHASE, HARMONIC_NUMBERS };

/* Below this error, R1 and R2 count as symplectic. */
#define TOLERANCE 1e-10
/* In metres. The fit of a symmetric CartesianBend gives offsets that differ by less. */
#define SAME_OFFSET 1e-14

bool sxl_is_reversible(const struct sxl_element *element, bool retrace) {
  if (element->type->traits & (SLICE | MONITOR | SHARED)) {
    return true;
  }
  switch (sxl_choice(element, ATTR_AT_METHOD)) {
  case AT_Matrix66:
  case AT_Matrix66Rad:
  case AT_MatrixTijk:
  case AT_DeltaQ:
  case AT_DeltaQRad:
    return false;
  case AT_CrabCavity:
  case AT_VariableThinMPole:
    return !retrace;
  default:
    return reaches[element->type->id] >= (retrace ? RETRACED : MIRRORED);
  }
}

static int32_t exchange(struct sxl_derived_line *derived, struct sxl_element *element,
                        struct sxl_part first, struct sxl_part second, double factor) {
  if (first.id != second.id || first.entry != second.entry) {
    SXL_TRY(sxl_note_derived(derived, (struct sxl_change){element, second, first, factor, 0.0}));
  }
  return sxl_note_derived(derived, (struct sxl_change){element, first, second, factor, 0.0});
}

static int32_t subtract_from(struct sxl_derived_line *derived, struct sxl_element *element,
                             enum sxl_attribute_id id, double whole) {
  return sxl_note_derived(derived, (struct sxl_change){element, {id, 0}, {id, 0}, -1.0, whole});
}

static bool may_act(const struct sxl_derived_line *derived, struct sxl_element *element,
                    enum sxl_attribute_id id) {
  return sxl_number(element, id) != 0.0 || sxl_varies(derived, element, (struct sxl_part){id, 0});
}

/* An anchor that has no effect stays at the entrance, where a later misalignment expects it. */
static int32_t reverse_anchor(struct sxl_derived_line *derived, struct sxl_element *element) {
  bool matters = false;
  for (enum sxl_attribute_id id = ATTR_SHIFT_X; id <= ATTR_ROT_SHIFT_ANCHOR; ++id) {
    const bool is_felt = id == ATTR_ROT_X_RAD || id == ATTR_ROT_Y_RAD ||
                         id == ATTR_ROT_SHIFT_ANCHOR ||
                         (id != ATTR_ROT_S_RAD && sxl_curvature(element) != 0.0);
    matters |= is_felt && may_act(derived, element, id);
  }
  return matters
             ? subtract_from(derived, element, ATTR_ROT_SHIFT_ANCHOR, sxl_element_length(element))
             : SXL_OK;
}

static int32_t reverse_slice(struct sxl_element *slice) {
  const struct sxl_element *parent = sxl_parent(slice);
  const double length = sxl_body_length(parent);
  const bool enters = sxl_is_edge_slice(slice, SIDE_ENTRY);
  const bool is_edge = enters || sxl_is_edge_slice(slice, SIDE_EXIT);
  /* A kick of a bend is displaced as the arc that it stands for. */
  const bool spans = (slice->type->traits & THICK) || (!is_edge && sxl_curvature(parent) != 0.0);
  const double span = spans ? sxl_number(slice, ATTR_WEIGHT) * length : 0.0;
  const double offset = length - span - sxl_number(slice, ATTR_SLICE_OFFSET);
  if (is_edge) {
    slice->type = sxl_slice_type("ThinSlice", parent, enters ? "Exit" : "Entry");
  }
  return sxl_element_set_number(slice, ATTR_SLICE_OFFSET,
                                fabs(offset) > TOLERANCE * fabs(length) ? offset : 0.0);
}

static int32_t reverse_quartics(struct sxl_derived_line *derived, struct sxl_element *element,
                                enum sxl_attribute_id id, double factor) {
  enum { VALUE, SLOPE, EXIT_VALUE, EXIT_SLOPE, MEAN };
  for (int64_t i = 0; i < sxl_array(element, id).count; i += SXL_SPLINE_VALUES) {
    const struct sxl_part mean = {id, i + MEAN};
    SXL_TRY(exchange(derived, element, (struct sxl_part){id, i + VALUE},
                     (struct sxl_part){id, i + EXIT_VALUE}, factor));
    SXL_TRY(exchange(derived, element, (struct sxl_part){id, i + SLOPE},
                     (struct sxl_part){id, i + EXIT_SLOPE}, -factor));
    SXL_TRY(exchange(derived, element, mean, mean, factor));
  }
  return SXL_OK;
}

/* cos(kz (L - s) + phase) = cos(kz s - phase - kz L). */
static int32_t reverse_harmonics(struct sxl_derived_line *derived, struct sxl_element *element,
                                 enum sxl_attribute_id id) {
  const struct sxl_array rows = sxl_array(element, id);
  for (int64_t i = 0; i + HARMONIC_NUMBERS <= rows.count; i += HARMONIC_NUMBERS) {
    const struct sxl_part phase = {id, i + HARMONIC_PHASE};
    SXL_CHECK(rows.values[i + HARMONIC_KZ] == round(rows.values[i + HARMONIC_KZ]),
              SXL_ERROR_UNSUPPORTED, "a harmonic whose kz is not whole cannot be reversed");
    SXL_TRY(exchange(derived, element, phase, phase, -1.0));
  }
  return SXL_OK;
}

/* For a symplectic R, P R^-1 P is R transposed, with each coordinate in its conjugate's place. */
static int32_t reverse_at_matrix(struct sxl_array matrix, double *reversed) {
  for (int i = 0; i < matrix.count; ++i) {
    reversed[i] = matrix.values[((i % N) ^ 1) * N + ((i / N) ^ 1)];
  }
  for (int i = 0; i < matrix.count; ++i) {
    double product = 0.0;
    for (int k = 0; k < N; ++k) {
      product += (k % 2 != 0 ? -1.0 : 1.0) * reversed[i / N * N + k] * matrix.values[k * N + i % N];
    }
    const double expected = i / N != i % N ? 0.0 : i % 2 != 0 ? -1.0 : 1.0;
    SXL_CHECK(fabs(product - expected) < TOLERANCE, SXL_ERROR_UNSUPPORTED,
              "R1 and R2 can be reversed only if they are symplectic");
  }
  return SXL_OK;
}

static int32_t reverse_at_alignment(struct sxl_derived_line *derived, struct sxl_element *element) {
  for (enum sxl_attribute_id id = ATTR_AT_SHIFT_X; id <= ATTR_AT_ROT_S_NO_FRAME; ++id) {
    SXL_CHECK(!sxl_varies(derived, element, (struct sxl_part){id, 0}), SXL_ERROR_UNSUPPORTED,
              "its %s follows an expression, and so cannot be reversed", sxl_attributes[id].name);
  }
  /* In the order of their ids, each of T1, R1, R2 and T2 comes from the one opposite. */
  double values[4][N * N];
  int64_t counts[4];
  for (int i = 0; i < 4; ++i) {
    const struct sxl_array opposite = sxl_array(element, ATTR_AT_T2 - i);
    counts[i] = opposite.count;
    for (int k = 0; k < opposite.count; ++k) {
      SXL_CHECK(!sxl_varies(derived, element, (struct sxl_part){ATTR_AT_T2 - i, k}),
                SXL_ERROR_UNSUPPORTED, "its %s is not constant, and so cannot be reversed",
                sxl_attributes[ATTR_AT_T2 - i].name);
      values[i][k] = k % 2 != 0 ? opposite.values[k] : 0.0 - opposite.values[k];
    }
    SXL_TRY(opposite.count > N ? reverse_at_matrix(opposite, values[i]) : SXL_OK);
  }
  for (int i = 0; i < 4; ++i) {
    if (counts[i] + counts[3 - i] > 0) {
      SXL_TRY(
          sxl_element_set_array(element, ATTR_AT_T1 + i, (struct sxl_array){values[i], counts[i]}));
    }
  }
  return SXL_OK;
}

static int32_t reverse_order_of_rotations(struct sxl_element *element) {
  const char *order = sxl_choice_name(ATTR_SEQ, sxl_number(element, ATTR_SEQ));
  int code = 0;
  SXL_TRY(sxl_choice_find(ATTR_SEQ, (char[]){order[2], order[1], order[0], '\0'}, &code));
  return sxl_element_set_number(element, ATTR_SEQ, code);
}

static double arc_of_stretch(const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_MISALIGNMENT_LENGTH);
  const double h = sxl_number(element, ATTR_MISALIGNMENT_H);
  return length != 0.0 || h == 0.0 ? length : sxl_number(element, ATTR_MISALIGNMENT_ANGLE) / h;
}

static int32_t lengthen(struct sxl_element *element, enum sxl_attribute_id id, int64_t count) {
  const struct sxl_array given = sxl_array(element, id);
  double values[SXL_MAX_TERMS];
  for (int64_t i = 0; i < count; ++i) {
    values[i] = sxl_entry(given, i);
  }
  return given.count < count ? sxl_element_set_array(element, id, (struct sxl_array){values, count})
                             : SXL_OK;
}

static int32_t exchange_arrays(struct sxl_derived_line *derived, struct sxl_element *element,
                               enum sxl_attribute_id first, enum sxl_attribute_id second) {
  SXL_TRY(lengthen(element, first, sxl_array(element, second).count));
  SXL_TRY(lengthen(element, second, sxl_array(element, first).count));
  for (int64_t i = 0; i < sxl_array(element, first).count; ++i) {
    const bool is_odd = first == ATTR_EDGE_ENTRY_INTEGRALS && sxl_is_odd_integral(i);
    SXL_TRY(exchange(derived, element, (struct sxl_part){first, i}, (struct sxl_part){second, i},
                     is_odd ? -1.0 : 1.0));
  }
  return SXL_OK;
}

/* The fit holds only one end of the orbit in place, so from the other end it would find another
 * orbit. An unsymmetric magnet is therefore given the offsets that the fit has found. */
static int32_t reverse_offsets(struct sxl_derived_line *derived, struct sxl_element *element) {
  const struct sxl_part entry = {ATTR_ENTRY_OFFSET, 0};
  const struct sxl_part leaving = {ATTR_EXIT_OFFSET, 0};
  struct sxl_fitted_orbit orbit;
  SXL_TRY(sxl_fit_orbit(element, 1.0, &orbit));
  const double *fitted = orbit.offsets;
  const int fit = sxl_choice(element, ATTR_FIT_OFFSET);
  if (fit == FIT_SAGITTA) {
    if (fabs(fitted[SIDE_ENTRY] - fitted[SIDE_EXIT]) < SAME_OFFSET) {
      return exchange(derived, element, entry, leaving, 1.0);
    }
    SXL_TRY(sxl_element_set_number(element, ATTR_FIT_OFFSET, FIT_EXIT));
  }
  const double at_entry = fitted[SIDE_ENTRY] - sxl_number(element, entry.id);
  const double at_exit = fitted[SIDE_EXIT] - sxl_number(element, leaving.id);
  SXL_TRY(sxl_note_derived(derived, (struct sxl_change){element, leaving, entry, 1.0, at_exit}));
  return sxl_note_derived(derived, (struct sxl_change){element, entry, leaving, 1.0, at_entry});
}

static int32_t reverse_straight_poles(struct sxl_derived_line *derived,
                                      struct sxl_element *element) {
  SXL_TRY(exchange_arrays(derived, element, ATTR_EDGE_ENTRY_INTEGRALS, ATTR_EDGE_EXIT_INTEGRALS));
  SXL_TRY(exchange_arrays(derived, element, ATTR_EDGE_ENTRY_NEIGHBOUR, ATTR_EDGE_EXIT_NEIGHBOUR));
  SXL_TRY(exchange_arrays(derived, element, ATTR_EDGE_ENTRY_KNL, ATTR_EDGE_EXIT_KNL));
  SXL_TRY(exchange_arrays(derived, element, ATTR_EDGE_ENTRY_KSL, ATTR_EDGE_EXIT_KSL));
  return reverse_offsets(derived, element);
}

static int32_t reverse_by_type(struct sxl_derived_line *derived, struct sxl_element *element,
                               double in_time) {
  switch (element->type->id) {
  case TYPE_CartesianBend:
    return reverse_straight_poles(derived, element);
  case TYPE_DipoleFringe:
    return subtract_from(derived, element, ATTR_EDGE_K, 0.0);
  case TYPE_SRotation:
    return subtract_from(derived, element, ATTR_ANGLE_DEGREES, 0.0);
  case TYPE_Rotation:
    return reverse_order_of_rotations(element);
  case TYPE_Misalignment:
    return subtract_from(derived, element, ATTR_MISALIGNMENT_ANCHOR, arc_of_stretch(element));
  case TYPE_VariableSolenoid:
    return exchange(derived, element, (struct sxl_part){ATTR_KS_PROFILE, 0},
                    (struct sxl_part){ATTR_KS_PROFILE, 1}, in_time);
  case TYPE_SplineBoris:
    SXL_TRY(reverse_quartics(derived, element, ATTR_SPLINE_BS, in_time));
    SXL_TRY(reverse_quartics(derived, element, ATTR_SPLINE_BX, 1.0));
    return reverse_quartics(derived, element, ATTR_SPLINE_BY, 1.0);
  case TYPE_Wiggler:
    SXL_TRY(reverse_harmonics(derived, element, ATTR_BY_HARMONICS));
    return reverse_harmonics(derived, element, ATTR_BX_HARMONICS);
  case TYPE_ATElement:
  case TYPE_ATCavity:
    return reverse_at_alignment(derived, element);
  default:
    return element->type->traits & SLICE ? reverse_slice(element) : SXL_OK;
  }
}

/* A choice follows no expression, so it is set at once. */
static int32_t exchange_codes(struct sxl_element *element, const struct rule *rule) {
  const double first = sxl_number(element, rule->first);
  const double second = sxl_number(element, rule->second);
  SXL_TRY(first != second ? sxl_element_set_number(element, rule->first, second) : SXL_OK);
  return first != second ? sxl_element_set_number(element, rule->second, first) : SXL_OK;
}

int32_t sxl_reverse_element(struct sxl_derived_line *derived, struct sxl_element *element,
                            bool retrace) {
  for (const struct rule *rule = rules; rule < rules + SXL_COUNT_OF(rules); ++rule) {
    /* K is the gradient of any of AT's magnets but a solenoid. */
    if (!sxl_type_has(element->type, rule->first) || (rule->only_to_retrace && !retrace) ||
        sxl_is_at_gradient(element, rule->first)) {
      continue;
    }
    SXL_TRY(sxl_attributes[rule->first].kind == KIND_CHOICE
                ? exchange_codes(element, rule)
                : exchange(derived, element, (struct sxl_part){rule->first, 0},
                           (struct sxl_part){rule->second, 0}, rule->factor));
  }
  for (int i = 0; i < SXL_COUNT_OF(switches); ++i) {
    if (sxl_type_has(element->type, switches[i])) {
      SXL_TRY(sxl_element_set_number(element, switches[i], 1.0 - sxl_number(element, switches[i])));
    }
  }
  if (sxl_type_has(element->type, ATTR_ROT_SHIFT_ANCHOR)) {
    SXL_TRY(reverse_anchor(derived, element));
  }
  return reverse_by_type(derived, element, retrace ? -1.0 : 1.0);
}
