#include "lattice/catalogue.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "base/table.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct sxl_choice drift_models[] = {
    {"exact", DRIFT_EXACT}, {"adaptive", DRIFT_ADAPTIVE}, {"expanded", DRIFT_EXPANDED}, {0}};
static const struct sxl_choice dipole_edge_models[] = {
    {"linear", EDGE_LINEAR}, {"full", EDGE_FULL}, {"suppressed", EDGE_SUPPRESSED}, {0}};
static const struct sxl_choice edge_models[] = {{"full", EDGE_FULL},
                                                {"linear", EDGE_LINEAR},
                                                {"dipole-only", EDGE_DIPOLE_ONLY},
                                                {"suppressed", EDGE_SUPPRESSED},
                                                {"second-order", EDGE_SECOND_ORDER},
                                                {"chromatic", EDGE_CHROMATIC},
                                                {"slopes", EDGE_SLOPES},
                                                {"slopes-second-order", EDGE_SLOPES_SECOND_ORDER},
                                                {0}};
static const struct sxl_choice magnet_edge_models[] = {{"linear", EDGE_LINEAR},
                                                       {"full", EDGE_FULL},
                                                       {"dipole-only", EDGE_DIPOLE_ONLY},
                                                       {"suppressed", EDGE_SUPPRESSED},
                                                       {0}};
static const struct sxl_choice discretisation_rules[] = {
    {"converged", DISCRETISATION_CONVERGED}, {"xsuite", DISCRETISATION_XSUITE}, {0}};
static const struct sxl_choice straight_edge_models[] = {
    {"integrals", STRAIGHT_EDGE_INTEGRALS}, {"slopes", STRAIGHT_EDGE_SLOPES}, {0}};
static const struct sxl_choice offset_fits[] = {
    {"sagitta", FIT_SAGITTA}, {"exit", FIT_EXIT}, {"none", FIT_NONE}, {0}};
static const struct sxl_choice rbend_models[] = {{"adaptive", RBEND_ADAPTIVE},
                                                 {"curved-body", RBEND_CURVED},
                                                 {"straight-body", RBEND_STRAIGHT},
                                                 {0}};

/* clang-format off */
#define DRIFTING_MODELS \
  {"adaptive", MODEL_ADAPTIVE}, \
  {"drift-kick-drift-expanded", MODEL_EXPANDED_DRIFTS}, \
  {"drift-kick-drift-exact", MODEL_EXACT_DRIFTS}, \
  {"rot-kick-rot-low-order", MODEL_ROT_LOW_ORDER}, \
  {"rot-kick-rot-high-order", MODEL_ROT_HIGH_ORDER}
/* clang-format on */
static const struct sxl_choice rf_models[] = {{"drift-kick-drift-exact", MODEL_EXACT_DRIFTS},
                                              {"adaptive", MODEL_ADAPTIVE},
                                              {"drift-kick-drift-expanded", MODEL_EXPANDED_DRIFTS},
                                              {"rot-kick-rot-low-order", MODEL_ROT_LOW_ORDER},
                                              {"rot-kick-rot-high-order", MODEL_ROT_HIGH_ORDER},
                                              {0}};
static const struct sxl_choice straight_models[] = {
    DRIFTING_MODELS,
    {"mat-kick-mat", MODEL_MAT_KICK_MAT},
    {"mat-kick-mat-exact", MODEL_MAT_KICK_MAT_EXACT},
    {"full", MODEL_FULL},
    {0}};
static const struct sxl_choice curved_models[] = {
    DRIFTING_MODELS,
    {"rot-kick-rot", MODEL_ROT_KICK_ROT},
    {"rot-kick-rot-curved-field", MODEL_ROT_CURVED_FIELD},
    {"bend-kick-bend", MODEL_BEND_KICK_BEND},
    {"mat-kick-mat", MODEL_MAT_KICK_MAT},
    {"full", MODEL_FULL},
    {"expanded", MODEL_MAT_KICK_MAT},
    {0}};

/* Xsuite's "yoshida4" has always been of the sixth order. */
static const struct sxl_choice integrators[] = {
    {"adaptive", INTEGRATOR_ADAPTIVE},   {"uniform", INTEGRATOR_UNIFORM},
    {"teapot", INTEGRATOR_TEAPOT},       {"yoshida-4", INTEGRATOR_YOSHIDA_4},
    {"yoshida-6", INTEGRATOR_YOSHIDA_6}, {"yoshida-8", INTEGRATOR_YOSHIDA_8},
    {"yoshida4", INTEGRATOR_YOSHIDA_6},  {0}};
static const struct sxl_choice longitudinal_modes[] = {
    {"adaptive", LONGITUDINAL_ADAPTIVE},          {"frozen", LONGITUDINAL_FROZEN},
    {"linear_fixed_qs", LONGITUDINAL_FIXED_TUNE}, {"nonlinear", LONGITUDINAL_NONLINEAR},
    {"linear_fixed_rf", LONGITUDINAL_FIXED_RF},   {0}};
static const struct sxl_choice drive_modes[] = {
    {"add", DRIVE_ADD}, {"relative", DRIVE_RELATIVE}, {"set", DRIVE_SET}, {0}};
static const struct sxl_choice kick_planes[] = {{"none", KICK_NOWHERE}, {"h", KICK_HORIZONTAL},
                                                {"v", KICK_VERTICAL},   {"x", KICK_HORIZONTAL},
                                                {"y", KICK_VERTICAL},   {0}};
static const struct sxl_choice line_profiles[] = {{"bunched", PROFILE_BUNCHED},
                                                  {"coasting", PROFILE_COASTING},
                                                  {"tabulated", PROFILE_TABULATED},
                                                  {0}};
static const struct sxl_choice density_interpolations[] = {
    {"linear", DENSITY_LINEAR}, {"cubic", DENSITY_CUBIC}, {0}};
static const struct sxl_choice axis_orders[] = {{"yxs", 0}, {"ysx", 1}, {"xys", 2}, {"xsy", 3},
                                                {"sxy", 4}, {"syx", 5}, {0}};
static const struct sxl_choice solvers[] = {{"FFTSolver2p5D", SOLVER_SLICES},
                                            {"FFTSolver3D", SOLVER_3D},
                                            {"FFTSolver2p5DAveraged", SOLVER_AVERAGED},
                                            {0}};
static const struct sxl_choice wake_methods[] = {{"adaptive", WAKE_METHOD_ADAPTIVE},
                                                 {"sampled", WAKE_METHOD_SAMPLED},
                                                 {"integrated", WAKE_METHOD_INTEGRATED},
                                                 {"interpolated", WAKE_METHOD_SAMPLED},
                                                 {0}};
static const struct sxl_choice wake_units[] = {{"unstated", WAKE_UNITS_UNSTATED},
                                               {"SI", WAKE_UNITS_SI},
                                               {"headtail", WAKE_UNITS_HEADTAIL},
                                               {0}};
static const struct sxl_choice sides[] = {{"entry", SIDE_ENTRY}, {"exit", SIDE_EXIT}, {0}};
#define AT_METHOD(name) {#name "Pass", AT_##name},
static const struct sxl_choice at_methods[] = {SXL_AT_METHODS(AT_METHOD){0}};

/* ANY is small enough that a product of a few attributes stays finite. */
#define ANY 1e60
#define WINDING 1e6
#define COUNT 1e15
#define KICKS 1e6
/* Xsuite's default for a side of an aperture. */
#define UNLIMITED 1e10

const struct sxl_attribute sxl_attributes[ATTR_COUNT] = {
#define ROW(id, ...) [ATTR_##id] = {__VA_ARGS__},
#define REAL(id, name, unit, initial, minimum, maximum, summary) \
  ROW(id, name, unit, summary, KIND_REAL, initial, minimum, maximum, 0, NULL, 0)
#define INTEGER(id, name, initial, minimum, maximum, summary) \
  ROW(id, name, "", summary, KIND_INTEGER, initial, minimum, maximum, 0, NULL, 0)
#define FLAG(id, name, initial, summary) \
  ROW(id, name, "", summary, KIND_FLAG, initial, 0, 1, 0, NULL, 0)
#define ARRAY(id, name, unit, longest, summary) \
  ROW(id, name, unit, summary, KIND_ARRAY, 0, -DBL_MAX, DBL_MAX, longest, NULL, 0)
#define TENSOR(id, name, rank, summary) \
  ROW(id, name, "", summary, KIND_ARRAY, 0, -DBL_MAX, DBL_MAX, \
      (int64_t)((rank) > 1 ? 36 : 6) * ((rank) > 2 ? 6 : 1), NULL, rank)
#define CHOICE(id, name, choices, summary) \
  ROW(id, name, "", summary, KIND_CHOICE, 0, 0, 0, 0, choices, 0)
#define NAME(id, name, summary) ROW(id, name, "", summary, KIND_NAME, 0, 0, 0, 0, NULL, 0)
#define TEXT(id, name, summary) ROW(id, name, "", summary, KIND_TEXT, 0, 0, 0, 0, NULL, 0)
#include "lattice/attributes.def"
};

const struct sxl_at_role sxl_at_roles[ATTR_COUNT] = {
#define ALIAS(id, stored, methods) [ATTR_##id] = {~(methods), ATTR_##stored},
#define READ_BY(id, methods) ALIAS(id, END, methods)
#include "lattice/at_attributes.def"
};

static const struct sxl_type types[TYPE_COUNT] = {
#define TYPE(name, lowering, traits, summary, ...) \
  {TYPE_##name, #name, summary, traits, (const enum sxl_attribute_id[]){__VA_ARGS__, ATTR_END}},
#include "lattice/types.def"
};

const struct sxl_type *sxl_type_named(const char *name) {
  const int64_t index = sxl_index_of(SXL_NAMES_OF(types, TYPE_COUNT), name);
  return index < TYPE_COUNT ? &types[index] : NULL;
}

enum sxl_attribute_id sxl_attribute_named(const struct sxl_type *type, const char *name) {
  const enum sxl_attribute_id *id = type->attributes;
  while (*id != ATTR_END && strcmp(sxl_attributes[*id].name, name) != 0) {
    ++id;
  }
  return *id;
}

bool sxl_type_has(const struct sxl_type *type, enum sxl_attribute_id id) {
  const enum sxl_attribute_id *listed = type->attributes;
  while (*listed != ATTR_END && *listed != id) {
    ++listed;
  }
  return *listed != ATTR_END;
}

int32_t sxl_type_find(const char *name, const struct sxl_type **type) {
  *type = sxl_type_named(name);
  SXL_CHECK_LISTING(*type != NULL, SXL_NAMES_OF(types, TYPE_COUNT), SXL_ERROR_NOT_FOUND,
                    "there is no element type '%s'; the types are ", name);
  return SXL_OK;
}

int32_t sxl_attribute_find(const struct sxl_type *type, const char *name,
                           enum sxl_attribute_id *id) {
  *id = sxl_attribute_named(type, name);
  if (*id != ATTR_END) {
    return SXL_OK;
  }
  struct sxl_text known = {0};
  for (const enum sxl_attribute_id *listed = type->attributes; *listed != ATTR_END; ++listed) {
    sxl_text_list(&known, sxl_attributes[*listed].name);
  }
  const char *none = known.length == 0 ? "none" : "";
  return SXL_FAIL_WITH(&known, SXL_ERROR_NOT_FOUND, "there is no attribute '%s'; %s has %s", name,
                       type->name, none);
}

const char *sxl_choice_name(enum sxl_attribute_id id, double code) {
  const struct sxl_choice *choice = sxl_attributes[id].choices;
  while (choice->name != NULL && choice->code != code) {
    ++choice;
  }
  return choice->name;
}

static void list_choices(enum sxl_attribute_id id, const char *separator, struct sxl_text *text) {
  for (const struct sxl_choice *choice = sxl_attributes[id].choices; choice && choice->name;
       ++choice) {
    if (sxl_choice_name(id, choice->code) == choice->name) {
      sxl_text_append(text, "%s%s", text->length > 0 ? separator : "", choice->name);
    }
  }
}

int32_t sxl_choice_find(enum sxl_attribute_id id, const char *name, int *code) {
  for (const struct sxl_choice *choice = sxl_attributes[id].choices; choice->name; ++choice) {
    if (strcmp(choice->name, name) == 0) {
      *code = choice->code;
      return SXL_OK;
    }
  }
  struct sxl_text known = {0};
  list_choices(id, ", ", &known);
  return SXL_FAIL_WITH(&known, SXL_ERROR_ARGUMENT, "%s is '%s', but must be one of ",
                       sxl_attributes[id].name, name);
}

const char *sxl_kind_name(enum sxl_kind kind) {
  static const char *const names[] = {"real", "integer", "flag", "array", "choice", "name", "text"};
  return names[kind];
}

SXL_EXPORT int32_t sxl_types_list(sxl_table **list) {
  SXL_CHECK_POINTER(list);
  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", TYPE_COUNT);
  const int64_t summaries = sxl_table_add_texts(&table, "summary", TYPE_COUNT);
  for (int row = 0; row < TYPE_COUNT; ++row) {
    sxl_table_set_text(&table, names, row, types[row].name);
    sxl_table_set_text(&table, summaries, row, types[row].summary);
  }
  return sxl_table_finish(&table, list);
}

static void add_roles(struct sxl_table_builder *table, const struct sxl_type *type, int64_t rows) {
  const int64_t aliases = sxl_table_add_texts(table, "alias_of", rows);
  const int64_t methods = sxl_table_add_texts(table, "pass_methods", rows);
  for (int64_t row = 0; table->status == SXL_OK && row < rows; ++row) {
    const struct sxl_at_role role = sxl_at_roles[type->attributes[row]];
    struct sxl_text list = {0};
    for (int method = 0; type->id == TYPE_ATElement && method < AT_METHODS; ++method) {
      if ((role.idle_methods >> method & 1U) == 0) {
        sxl_text_append(&list, "%s%s", list.length > 0 ? "," : "", at_methods[method].name);
      }
    }
    table->status = list.status;
    sxl_table_set_text(table, methods, row, sxl_text_string(&list));
    free(list.data);
    sxl_table_set_text(table, aliases, row,
                       role.stored != ATTR_END ? sxl_attributes[role.stored].name : "");
  }
}

SXL_EXPORT int32_t sxl_types_describe(const char *type, sxl_table **attributes) {
  SXL_CHECK_POINTER(type);
  SXL_CHECK_POINTER(attributes);
  const struct sxl_type *found = NULL;
  SXL_TRY(sxl_type_find(type, &found));
  int64_t rows = 0;
  while (found->attributes[rows] != ATTR_END) {
    ++rows;
  }

  struct sxl_table_builder table = {0};
  const int64_t names = sxl_table_add_texts(&table, "name", rows);
  const int64_t kinds = sxl_table_add_texts(&table, "kind", rows);
  const int64_t units = sxl_table_add_texts(&table, "unit", rows);
  const int64_t summaries = sxl_table_add_texts(&table, "summary", rows);
  const int64_t choices = sxl_table_add_texts(&table, "choices", rows);
  double *defaults = sxl_table_add_reals(&table, "default", SXL_SHAPE(rows));
  double *minima = sxl_table_add_reals(&table, "minimum", SXL_SHAPE(rows));
  double *maxima = sxl_table_add_reals(&table, "maximum", SXL_SHAPE(rows));
  for (int64_t row = 0; table.status == SXL_OK && row < rows; ++row) {
    const struct sxl_attribute *attribute = &sxl_attributes[found->attributes[row]];
    defaults[row] = attribute->initial;
    minima[row] = attribute->minimum;
    maxima[row] = attribute->maximum;
    struct sxl_text list = {0};
    list_choices(found->attributes[row], ",", &list);
    table.status = list.status;
    sxl_table_set_text(&table, choices, row, sxl_text_string(&list));
    free(list.data);
    sxl_table_set_text(&table, names, row, attribute->name);
    sxl_table_set_text(&table, kinds, row, sxl_kind_name(attribute->kind));
    sxl_table_set_text(&table, units, row, attribute->unit);
    sxl_table_set_text(&table, summaries, row, attribute->summary);
  }
  add_roles(&table, found, rows);
  return sxl_table_finish(&table, attributes);
}
