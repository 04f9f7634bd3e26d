/* The types of element and their attributes, as data. See types.def and attributes.def. */
#ifndef SXL_LATTICE_CATALOGUE_H
#define SXL_LATTICE_CATALOGUE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Multipole orders 0 to 170: the next factorial overflows a double. */
enum { SXL_MAX_TERMS = 171 };
/* A SplineBoris has five values for each quartic, and fields up to the 14-pole. */
enum { SXL_SPLINE_VALUES = 5, SXL_SPLINE_ORDERS = 7 };
enum { SXL_MAX_PARAMETERS = 256 };
enum { SXL_MAX_NODES = 1024 }; /* Along each axis of a Poisson solver's grid. */
enum { SXL_MAX_CHARGE_STATES = 128 };

/* The values of choices are the codes that Xsuite's older files hold in place of names. */
enum sxl_drift_model { DRIFT_ADAPTIVE, DRIFT_EXPANDED, DRIFT_EXACT };
enum sxl_edge_model {
  EDGE_SUPPRESSED = -1,
  EDGE_LINEAR,
  EDGE_FULL,
  EDGE_DIPOLE_ONLY,
  /* Xsuite has none of these. */
  EDGE_SECOND_ORDER = 100,
  EDGE_CHROMATIC,
  EDGE_SLOPES,
  EDGE_SLOPES_SECOND_ORDER
};
enum sxl_discretisation_rule { DISCRETISATION_XSUITE, DISCRETISATION_CONVERGED };
enum sxl_solver_kind { SOLVER_SLICES, SOLVER_3D, SOLVER_AVERAGED };
enum sxl_wake_method { WAKE_METHOD_ADAPTIVE, WAKE_METHOD_SAMPLED, WAKE_METHOD_INTEGRATED };
enum sxl_wake_units { WAKE_UNITS_UNSTATED, WAKE_UNITS_SI, WAKE_UNITS_HEADTAIL };
enum sxl_radiation_model {
  RADIATION_NONE,
  RADIATION_MEAN,
  RADIATION_QUANTUM,
  RADIATION_QUANTUM_KICK, /* Xsuite's other way to draw from the same distribution. */
  RADIATION_EXCITATION,   /* Photons less their mean loss, as elegant's ISR alone gives. */
  RADIATION_OF_PARENT = 10
};
enum sxl_side { SIDE_ENTRY, SIDE_EXIT };
enum sxl_rbend_model { RBEND_ADAPTIVE, RBEND_CURVED, RBEND_STRAIGHT };
enum sxl_straight_edge_model { STRAIGHT_EDGE_INTEGRALS, STRAIGHT_EDGE_SLOPES };
enum sxl_offset_fit { FIT_SAGITTA, FIT_EXIT, FIT_NONE };
enum sxl_line_profile { PROFILE_BUNCHED, PROFILE_COASTING, PROFILE_TABULATED };
enum sxl_density_interpolation { DENSITY_LINEAR, DENSITY_CUBIC };
enum sxl_body_model {
  MODEL_SOLENOID = -2,
  MODEL_THIN,
  MODEL_ADAPTIVE,
  MODEL_FULL,
  MODEL_BEND_KICK_BEND,
  MODEL_ROT_KICK_ROT,
  MODEL_MAT_KICK_MAT,
  MODEL_EXACT_DRIFTS,
  MODEL_EXPANDED_DRIFTS,
  MODEL_ROT_LOW_ORDER,
  MODEL_ROT_HIGH_ORDER,
  MODEL_MAT_KICK_MAT_EXACT,
  MODEL_ROT_CURVED_FIELD = 100 /* Xsuite has no such model. */
};
enum sxl_integrator {
  INTEGRATOR_ADAPTIVE,
  INTEGRATOR_TEAPOT,
  INTEGRATOR_YOSHIDA_6,
  INTEGRATOR_UNIFORM,
  INTEGRATOR_YOSHIDA_4,
  INTEGRATOR_YOSHIDA_8
};
enum sxl_longitudinal_mode {
  LONGITUDINAL_ADAPTIVE = -1,
  LONGITUDINAL_FROZEN,
  LONGITUDINAL_FIXED_TUNE,
  LONGITUDINAL_NONLINEAR,
  LONGITUDINAL_FIXED_RF
};
enum sxl_drive_mode { DRIVE_ADD, DRIVE_RELATIVE, DRIVE_SET };
enum sxl_kick_plane { KICK_NOWHERE, KICK_HORIZONTAL, KICK_VERTICAL };

/* The Accelerator Toolbox's pass methods, less the suffix "Pass". */
/* clang-format off */
#define SXL_AT_METHODS(X) \
  X(Identity) X(Drift) X(ExactDrift) X(Corrector) X(ThinMPole) X(Matrix66) X(MatrixTijk) \
  X(StrMPoleSymplectic4) X(BndMPoleSymplectic4) X(BndMPoleSymplectic4E2) \
  X(BndStrMPoleSymplectic4) X(QuadLinear) X(BendLinear) X(SolenoidLinear) X(WiggLinear) \
  X(ExactMultipole) X(ExactSectorBend) X(ExactRectBend) X(ExactRectangularBend) \
  X(EnergyLoss) X(SimpleRadiation) X(QuantDiff) \
  X(QuadLinearF) X(Matrix66Rad) X(DeltaQ) X(DeltaQRad) X(CrabCavity) X(VariableThinMPole)
#define SXL_AT_METHOD_ID(name) AT_##name,
enum sxl_at_method { SXL_AT_METHODS(SXL_AT_METHOD_ID) AT_METHODS };
/* clang-format on */

enum sxl_attribute_id {
  ATTR_END,
#define REAL(id, ...) ATTR_##id,
#define INTEGER REAL
#define FLAG REAL
#define ARRAY REAL
#define TENSOR REAL
#define CHOICE REAL
#define NAME REAL
#define TEXT REAL
#include "lattice/attributes.def"
#undef REAL
#undef INTEGER
#undef FLAG
#undef ARRAY
#undef TENSOR
#undef CHOICE
#undef NAME
#undef TEXT
  ATTR_COUNT
};

enum sxl_type_id {
#define TYPE(name, ...) TYPE_##name,
#include "lattice/types.def"
#undef TYPE
  TYPE_COUNT
};

enum sxl_kind { KIND_REAL, KIND_INTEGER, KIND_FLAG, KIND_ARRAY, KIND_CHOICE, KIND_NAME, KIND_TEXT };

struct sxl_choice {
  const char *name; /* NULL ends a list. A repeated code marks an older spelling. */
  int code;
};

/* A new element has the first choice. A file that leaves the attribute out means Xsuite's default,
 * which for these attributes is the second. */
static inline bool sxl_default_differs_in_files(enum sxl_attribute_id id) {
  return id == ATTR_DISCRETISATION || id == ATTR_EDGE_ENTRY_MODEL || id == ATTR_EDGE_EXIT_MODEL ||
         id == ATTR_DRIFT_MODEL || id == ATTR_RF_MODEL;
}

struct sxl_attribute {
  const char *name, *unit, *summary;
  enum sxl_kind kind;
  double initial, minimum, maximum;
  int64_t longest;
  const struct sxl_choice *choices;
  int rank; /* Of an array with 6 entries along each axis; otherwise 0. */
};

enum sxl_trait {
  THICK = 1,    /* It has a length, and the global limit is tested after it. */
  MONITOR = 2,  /* It stands in a segment of its own. */
  OURS = 4,     /* Xsuite lacks it, and it does not affect tracking: it is saved inside a Marker. */
  APERTURE = 8, /* It only stops or scatters particles, so the optics ignore it. */
  SHARED = 1024,  /* It is a table that others name: see compiler/ops/shared_tables.h. */
  SLICE = 16,     /* It is part of its parent, and shares its misalignment. */
  UNMOVED = 32,   /* It is a slice that does not share its parent's misalignment. */
  COLLECTIVE = 64 /* It stands in a segment of its own, and acts on a whole set. */
};

struct sxl_type {
  enum sxl_type_id id;
  const char *name, *summary;
  int traits;
  const enum sxl_attribute_id *attributes; /* Ends with ATTR_END. */
};

extern const struct sxl_attribute sxl_attributes[ATTR_COUNT];

/* The part that an attribute plays in an ATElement; see at_attributes.def. */
struct sxl_at_role {
  uint64_t idle_methods;        /* A bit for each pass method that does not read it. */
  enum sxl_attribute_id stored; /* What it is an alias of, or ATTR_END. */
};

extern const struct sxl_at_role sxl_at_roles[ATTR_COUNT];

/* These look-ups give NULL, or ATTR_END, for an unknown name. */
const struct sxl_type *sxl_type_named(const char *name);
enum sxl_attribute_id sxl_attribute_named(const struct sxl_type *type, const char *name);

/* These look-ups fail for an unknown name, with a message that lists the known names. */
int32_t sxl_type_find(const char *name, const struct sxl_type **type);
int32_t sxl_attribute_find(const struct sxl_type *type, const char *name,
                           enum sxl_attribute_id *id);
int32_t sxl_choice_find(enum sxl_attribute_id id, const char *name, int *code);

bool sxl_type_has(const struct sxl_type *type, enum sxl_attribute_id id);

/* NULL if no choice has the code. */
const char *sxl_choice_name(enum sxl_attribute_id id, double code);

const char *sxl_kind_name(enum sxl_kind kind);

#endif
