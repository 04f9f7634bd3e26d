/* The sxl_match handle. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "matching/run.h"
#include "optics/optics.h"

#include <string.h>

enum { MATCH_MAX_TRIALS, MATCH_BEST_FIT, MATCH_OPTIONS };

static const struct sxl_option match_options[] = {
    [MATCH_MAX_TRIALS] = {"max_trials", 500, 0, 1e9, true},
    [MATCH_BEST_FIT] = {"best_fit", 0, 0, 1, true},
    [MATCH_OPTIONS] = {0}};

struct sxl_match {
  struct sxl_object object;
  atomic_bool is_busy;
  struct sxl_match_request request;
  int64_t line_capacity, variation_capacity, target_capacity;
  _Atomic double options[MATCH_OPTIONS];
};

static void finalize(struct sxl_object *object) {
  const struct sxl_match_request *request = &((sxl_match *)object)->request;
  for (int64_t i = 0; i < request->lines.count; ++i) {
    free(request->lines.items[i].name);
    sxl_optics_release((sxl_optics *)request->lines.items[i].optics);
  }
  for (int64_t i = 0; i < request->variation_count; ++i) {
    free(request->variations[i].text);
  }
  for (int64_t i = 0; i < request->target_count; ++i) {
    free(request->targets[i].text);
  }
  free(request->lines.items);
  free(request->variations);
  free(request->targets);
}

static const struct sxl_class match_class = {"sxl_match", finalize};

SXL_EXPORT int32_t sxl_match_create(sxl_match **match) {
  SXL_CHECK_POINTER(match);
  sxl_match *created = sxl_object_create(&match_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  SXL_RESET_OPTIONS(created->options, match_options);
  *match = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_match_retain(sxl_match *match) {
  sxl_object_retain(match, &match_class);
}

SXL_EXPORT void sxl_match_release(sxl_match *match) {
  sxl_object_release(match, &match_class);
}

SXL_EXPORT int32_t sxl_match_set_option(sxl_match *match, const char *name, double value) {
  SXL_CHECK_HANDLE(match, match_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(match_options, name, value, &option));
  match->options[option] = value;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_match_get_option(const sxl_match *match, const char *name, double *value) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(match_options, name, &option));
  *value = match->options[option];
  return SXL_OK;
}

/* Occupies the match until leave(). */
static int32_t enter(sxl_match *match, fenv_t *callers) {
  SXL_CHECK(!atomic_exchange(&match->is_busy, true), SXL_ERROR_BUSY, "the match is in use");
  *callers = sxl_arithmetic_enter();
  return SXL_OK;
}

static int32_t leave(sxl_match *match, const fenv_t *callers, int32_t status) {
  sxl_arithmetic_leave(callers);
  match->is_busy = false;
  return status;
}

static int32_t add_line(sxl_match *match, sxl_optics *optics, const char *name) {
  struct sxl_lines *lines = &match->request.lines;
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_CHECK(strpbrk(name, ":@=<>,()[]{} \t\r\n") == NULL, SXL_ERROR_ARGUMENT,
            "the name of a line, '%.100s', may hold no blank, no bracket and none of :@=<>,", name);
  SXL_CHECK(lines->count == 0 || (*name != '\0' && *lines->items[0].name != '\0'),
            SXL_ERROR_ARGUMENT, "each of several lines needs a name");
  SXL_CHECK(sxl_index_of(SXL_NAMES_OF(lines->items, lines->count), name) == lines->count,
            SXL_ERROR_ARGUMENT, "the match has a line '%.100s' already", name);
  SXL_RESERVE(lines->items, match->line_capacity, lines->count + 1);
  char *copy = sxl_duplicate(name);
  if (copy == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_optics_retain(optics);
  lines->items[lines->count++] = (struct sxl_named_line){copy, optics, (sxl_elements *)order.line};
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_match_add_line(sxl_match *match, sxl_optics *optics, const char *name) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(name);
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers, add_line(match, optics, name));
}

static int32_t add_variable(sxl_match *match, const char *text) {
  struct sxl_match_request *request = &match->request;
  SXL_RESERVE(request->variations, match->variation_capacity, request->variation_count + 1);
  SXL_TRY(sxl_parse_variation(text, &request->variations[request->variation_count]));
  ++request->variation_count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_match_add_variable(sxl_match *match, const char *variable) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(variable);
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers, add_variable(match, variable));
}

static int32_t add_target(sxl_match *match, const char *text) {
  struct sxl_match_request *request = &match->request;
  SXL_RESERVE(request->targets, match->target_capacity, request->target_count + 1);
  SXL_TRY(sxl_parse_target(text, &request->targets[request->target_count]));
  ++request->target_count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_match_add_target(sxl_match *match, const char *target) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(target);
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers, add_target(match, target));
}

static int32_t solve(sxl_match *match, struct sxl_new_knob knob, sxl_progress_callback progress,
                     void *user, sxl_table **result) {
  const struct sxl_match_run run = {(int64_t)match->options[MATCH_MAX_TRIALS],
                                    match->options[MATCH_BEST_FIT] != 0.0, knob, progress, user};
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers, sxl_solve_match(&match->request, &run, result));
}

SXL_EXPORT int32_t sxl_match_solve(sxl_match *match, sxl_progress_callback progress, void *user,
                                   sxl_table **result) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(result);
  return solve(match, (struct sxl_new_knob){0}, progress, user, result);
}

SXL_EXPORT int32_t sxl_match_make_knob(sxl_match *match, const char *name, double before,
                                       double after, sxl_progress_callback progress, void *user,
                                       sxl_table **result) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(result);
  return solve(match, (struct sxl_new_knob){name, before, after}, progress, user, result);
}

SXL_EXPORT int32_t sxl_match_evaluate(sxl_match *match, int64_t count, const double *values,
                                      int32_t with_jacobian, sxl_table **result) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK(count == 0 || values != NULL, SXL_ERROR_ARGUMENT, "%s: `values` is NULL", __func__);
  SXL_CHECK_POINTER(result);
  SXL_TRY(sxl_check_range("with_jacobian", with_jacobian, 0, 1, true));
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers,
               sxl_evaluate_match(&match->request, count, values, with_jacobian != 0, result));
}

SXL_EXPORT int32_t sxl_match_apply(sxl_match *match, int64_t count, const double *values) {
  SXL_CHECK_HANDLE(match, match_class);
  SXL_CHECK_POINTER(values);
  fenv_t callers;
  SXL_TRY(enter(match, &callers));
  return leave(match, &callers, sxl_apply_match(&match->request, count, values));
}
