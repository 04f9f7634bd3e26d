/* The sxl_optics handle. */
#include "optics/optics.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "compiler/elements/discretisation.h"
#include "optics/reversal.h"

enum { N = SXL_PHASE_SPACE };

/* The start of the search comes first, in the order of the fields. */
enum {
  OPTICS_SYNCHROTRON_MOTION = N,
  OPTICS_TURN,
  OPTICS_NUM_TURNS,
  OPTICS_REVERSE,
  OPTICS_OPTIONS
};

static const struct sxl_option optics_options[] = {
    [FIELD_X] = {"x", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PX] = {"px", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_Y] = {"y", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PY] = {"py", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_ZETA] = {"zeta", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_DELTA] = {"delta", 0, -0.999, DBL_MAX, false},
    [OPTICS_SYNCHROTRON_MOTION] = {"synchrotron_motion", 0, 0, 1, true},
    [OPTICS_TURN] = {"turn", 0, 0, 1e15, true},
    [OPTICS_NUM_TURNS] = {"num_turns", 1, 1, 1000, true},
    [OPTICS_REVERSE] = {"reverse", 0, 0, 1, true},
    [OPTICS_OPTIONS] = {0}};

struct sxl_optics {
  struct sxl_object object;
  sxl_elements *elements;
  _Atomic double options[OPTICS_OPTIONS];
  atomic_bool is_set[OPTICS_OPTIONS]; /* Whether the caller has set the option. */
};

static void finalize(struct sxl_object *object) {
  sxl_elements_release(((sxl_optics *)object)->elements);
}

static const struct sxl_class optics_class = {"sxl_optics", finalize};

SXL_EXPORT int32_t sxl_optics_create(sxl_elements *elements, sxl_optics **optics) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(optics);
  sxl_optics *created = sxl_object_create(&optics_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->elements = sxl_object_retain(elements, &sxl_elements_class);
  SXL_RESET_OPTIONS(created->options, optics_options);
  sxl_elements_lock(elements);
  for (int field = 0; field < N; ++field) {
    created->options[field] = elements->presets.orbit[field];
  }
  created->options[OPTICS_SYNCHROTRON_MOTION] = (double)elements->presets.synchrotron_motion;
  created->options[OPTICS_REVERSE] = (double)elements->presets.reverse;
  sxl_elements_unlock(elements, SXL_OK);
  *optics = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_optics_retain(sxl_optics *optics) {
  sxl_object_retain(optics, &optics_class);
}

SXL_EXPORT void sxl_optics_release(sxl_optics *optics) {
  sxl_object_release(optics, &optics_class);
}

SXL_EXPORT int32_t sxl_optics_set_option(sxl_optics *optics, const char *name, double value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(optics_options, name, value, &option));
  optics->options[option] = value;
  optics->is_set[option] = true;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_get_option(const sxl_optics *optics, const char *name,
                                         double *value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(optics_options, name, &option));
  *value = optics->options[option];
  return SXL_OK;
}

int32_t sxl_optics_describe(const sxl_optics *optics, struct sxl_optics_order *order) {
  SXL_CHECK_HANDLE(optics, optics_class);
  const _Atomic double *options = optics->options;
  *order = (struct sxl_optics_order){
      .line = optics->elements,
      .request = {.synchrotron_motion = options[OPTICS_SYNCHROTRON_MOTION] != 0.0,
                  .turn = (int64_t)options[OPTICS_TURN],
                  .num_turns =
                      optics->is_set[OPTICS_NUM_TURNS] ? (int64_t)options[OPTICS_NUM_TURNS] : 0},
      .is_method_open = !optics->is_set[OPTICS_SYNCHROTRON_MOTION] && options[FIELD_ZETA] == 0.0 &&
                        options[FIELD_DELTA] == 0.0};
  for (int field = 0; field < N; ++field) {
    order->request.guess.at[field] = options[field];
  }
  return SXL_OK;
}

static int32_t converge_steps(sxl_elements *line) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *magnet = line->defined[i];
    if (sxl_type_has(magnet->type, ATTR_NUM_MULTIPOLE_KICKS) && !sxl_chooses_kicks(magnet)) {
      SXL_TRY(sxl_element_set_number(magnet, ATTR_DISCRETISATION, DISCRETISATION_CONVERGED));
      SXL_TRY(sxl_element_set_number(magnet, ATTR_INTEGRATOR, INTEGRATOR_ADAPTIVE));
      SXL_TRY(sxl_element_set_number(magnet, ATTR_NUM_MULTIPOLE_KICKS, 0.0));
    }
  }
  return SXL_OK;
}

/* Only the optics that the user asks for follow the line's option. Studies and sources need those
 * of the very maps that they track with. */
static int32_t solve(const struct sxl_optics_order *order, sxl_table **twiss) {
  double converges = 0.0;
  SXL_TRY(sxl_elements_get_option(order->line, "converged_optics", &converges));
  if (converges == 0.0) {
    return sxl_solve_optics(order->line, &order->request, twiss, NULL);
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(order->line, &copy));
  int32_t status = converge_steps(copy);
  status = status == SXL_OK ? sxl_solve_optics(copy, &order->request, twiss, NULL) : status;
  sxl_elements_release(copy);
  return status;
}

SXL_EXPORT int32_t sxl_optics_compute(const sxl_optics *optics, sxl_table **twiss) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_CHECK_POINTER(twiss);
  const bool reverse = optics->options[OPTICS_REVERSE] != 0.0;
  sxl_table *proper = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = solve(&order, reverse ? &proper : twiss);
  status = status == SXL_OK && reverse ? sxl_reverse_optics(proper, twiss) : status;
  sxl_arithmetic_leave(&callers);
  sxl_table_release(proper);
  return status;
}
