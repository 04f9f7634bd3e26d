/* Spreads kicks of space charge around a ring. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "lattice/elements.h"
#include "lattice/knobs.h"
#include "lattice/parents.h"
#include "optics/solution.h"
#include "optics/twiss.h"

#include <math.h>

/* A kick this close to the end of a drift, in units of the spacing, stands at that end. */
#define SNAP 1e-6

/* A grid reaches this far on each side of the orbit, in the beam's sigmas. */
#define GRID_SIGMAS 6.0

enum { ORBIT, SLOPE, DISPERSION, DISPERSION_SLOPE, MODES, PLANE_COLUMNS = MODES + 2 * 3 };

static const char *const column_names[2][PLANE_COLUMNS] = {
    {"x", "px", "dx", "dpx", "betx", "alfx", "gamx", "betx2", "alfx2", "gamx2"},
    {"y", "py", "dy", "dpy", "bety1", "alfy1", "gamy1", "bety", "alfy", "gamy"}};

struct plan {
  sxl_elements *line;
  const struct sxl_element *model;
  bool is_on_grid; /* The model is a SpaceCharge3D. */
  int64_t kicks;
  double emittances[2], sigma_delta;
  const double *columns[2][PLANE_COLUMNS], *s, *p0c;
  double spacing;

  /* The new line so far. It covers the old places before `next`, and `cut` metres of place
   * `next`. */
  struct sxl_element **places;
  int64_t count, next;
  double cut;
  struct sxl_text name;
};

/* The point `offset` metres into the old place `row`. */
struct site {
  int64_t row;
  double offset;
};

static int32_t read_columns(struct plan *plan, const sxl_table *twiss) {
  for (int plane = 0; plane < 2; ++plane) {
    SXL_TRY(sxl_read_columns(twiss, column_names[plane], PLANE_COLUMNS, plan->columns[plane]));
  }
  struct sxl_twiss optics;
  SXL_TRY(sxl_read_twiss(twiss, &optics));
  plan->s = optics.s;
  plan->p0c = optics.orbit[FIELD_P0C];
  const double length = optics.s[optics.rows - 1];
  plan->spacing = length / (double)plan->kicks;
  SXL_CHECK(plan->spacing > 0.0, SXL_ERROR_ARGUMENT, "the ring's length is %g", length);
  return SXL_OK;
}

/* The Drift or DriftExact that an element is, or is a part of; otherwise NULL. */
static const struct sxl_element *drift_of(const struct sxl_element *element) {
  element = sxl_resolve(element);
  element = element->type->traits & SLICE ? sxl_parent(element) : element;
  return element->type->id == TYPE_Drift || element->type->id == TYPE_DriftExact ? element : NULL;
}

static struct site find_site(const struct plan *plan, int64_t kick, int64_t *row) {
  const double target = ((double)kick + 0.5) * plan->spacing;
  while (plan->s[*row + 1] <= target) {
    ++*row;
  }
  const double before = target - plan->s[*row];
  const double after = plan->s[*row + 1] - target;
  if (drift_of(plan->line->places[*row]) != NULL && fmin(before, after) > SNAP * plan->spacing) {
    return (struct site){*row, before};
  }
  return (struct site){*row + (after < before), 0.0};
}

static int32_t make_name(struct plan *plan, int64_t kick, const char *suffix) {
  plan->name.length = 0;
  sxl_text_append(&plan->name, "%s.%" PRId64 "%s", plan->model->name, kick, suffix);
  return plan->name.status;
}

static int32_t check_names(struct plan *plan) {
  static const char *const suffixes[] = {"", ".before", ".after"};
  for (int64_t i = 0; i < plan->kicks * SXL_COUNT_OF(suffixes); ++i) {
    SXL_TRY(make_name(plan, i / SXL_COUNT_OF(suffixes), suffixes[i % SXL_COUNT_OF(suffixes)]));
    const struct sxl_element *holder = sxl_element_named(plan->line, plan->name.data);
    SXL_CHECK(holder == NULL || holder->uses == 0, SXL_ERROR_ARGUMENT, "the name '%s' is in use",
              plan->name.data);
  }
  return SXL_OK;
}

static int32_t add_element(struct plan *plan, const struct sxl_type *type, int64_t kick,
                           const char *suffix, struct sxl_element **element) {
  SXL_TRY(make_name(plan, kick, suffix));
  SXL_TRY(sxl_element_define(plan->line, type, plan->name.data, element));
  plan->places[plan->count++] = *element;
  return SXL_OK;
}

/* Takes the next old place, a drift, as far as `offset`. */
static int32_t add_piece(struct plan *plan, double offset, int64_t kick, const char *suffix) {
  struct sxl_element *parent =
      plan->line->defined[drift_of(plan->line->places[plan->next])->number];
  const char *type = parent->type->id == TYPE_Drift ? "DriftSlice" : "DriftExactSlice";
  struct sxl_element *piece = NULL;
  SXL_TRY(add_element(plan, sxl_type_named(type), kick, suffix, &piece));
  SXL_TRY(sxl_element_set_link(piece, ATTR_PARENT_NAME, parent));
  const double weight = (offset - plan->cut) / sxl_number(parent, ATTR_LENGTH);
  plan->cut = offset;
  return sxl_element_set_number(piece, ATTR_WEIGHT, weight);
}

static int32_t advance_to(struct plan *plan, struct site site, int64_t kick) {
  for (; plan->next < site.row; ++plan->next) {
    if (plan->cut > 0.0) {
      SXL_TRY(add_piece(plan, plan->s[plan->next + 1] - plan->s[plan->next], kick - 1, ".after"));
      plan->cut = 0.0;
    } else {
      plan->places[plan->count++] = plan->line->places[plan->next];
    }
  }
  return site.offset > 0.0 ? add_piece(plan, site.offset, kick, ".before") : SXL_OK;
}

static int32_t set_plane(const struct plan *plan, int plane, struct site site,
                         struct sxl_element *kick) {
  double at[PLANE_COLUMNS];
  for (int i = 0; i < PLANE_COLUMNS; ++i) {
    at[i] = plan->columns[plane][i][site.row];
  }
  const double s = site.offset;
  const double spread =
      plan->sigma_delta * (at[DISPERSION] + s * (at[DISPERSION_SLOPE] - at[SLOPE]));
  const double beta_gamma = plan->p0c[site.row] / plan->line->reference.mass0;
  double variance = spread * spread;
  for (int64_t mode = 0; mode < 2; ++mode) {
    const double *twiss = at + MODES + 3 * mode;
    variance +=
        plan->emittances[mode] / beta_gamma * (twiss[0] + s * (s * twiss[2] - 2.0 * twiss[1]));
  }
  const double centre = at[ORBIT] + s * at[SLOPE];
  if (plan->is_on_grid) {
    const enum sxl_attribute_id id = plane ? ATTR_PIC_Y_RANGE : ATTR_PIC_X_RANGE;
    const double reach = GRID_SIGMAS * sqrt(variance);
    const double range[] = {centre - reach, centre + reach};
    return sxl_array(kick, id).count > 0
               ? SXL_OK
               : sxl_element_set_array(kick, id, (struct sxl_array){range, 2});
  }
  SXL_TRY(sxl_element_set_number(kick, plane ? ATTR_SIGMA_Y : ATTR_SIGMA_X, sqrt(variance)));
  return sxl_element_set_number(kick, plane ? ATTR_MEAN_Y : ATTR_MEAN_X, centre);
}

static int32_t add_kick(struct plan *plan, struct site site, int64_t number) {
  struct sxl_element *kick = NULL;
  SXL_TRY(add_element(plan, plan->model->type, number, "", &kick));
  SXL_TRY(sxl_element_copy(plan->model, kick));
  SXL_TRY(sxl_knobs_copy_element(plan->line, plan->model, kick));
  kick->from_file = false;
  struct sxl_element *density = sxl_linked(plan->model, ATTR_DENSITY_NAME);
  if (density != NULL) {
    SXL_TRY(sxl_element_set_link(kick, ATTR_DENSITY_NAME, density));
  }
  SXL_TRY(sxl_element_set_number(kick, plan->is_on_grid ? ATTR_PIC_LENGTH : ATTR_KICK_LENGTH,
                                 plan->spacing));
  SXL_TRY(set_plane(plan, 0, site, kick));
  return set_plane(plan, 1, site, kick);
}

static int32_t carry_out(struct plan *plan) {
  sxl_elements *line = plan->line;
  const int64_t capacity = line->count + 2 * plan->kicks;
  SXL_CHECK(capacity <= SXL_MAX_PLACES, SXL_ERROR_UNSUPPORTED, "a line holds at most %d elements",
            SXL_MAX_PLACES);
  SXL_TRY(check_names(plan));
  SXL_NEW(plan->places, capacity);
  for (int64_t kick = 0, row = 0; kick < plan->kicks; ++kick) {
    const struct site site = find_site(plan, kick, &row);
    SXL_TRY(advance_to(plan, site, kick));
    SXL_TRY(add_kick(plan, site, kick));
  }
  SXL_TRY(advance_to(plan, (struct site){line->count, 0.0}, plan->kicks));
  /* The plan keeps its own list, to undo a failure. */
  struct sxl_element **places = NULL;
  SXL_NEW(places, plan->count);
  for (int64_t i = 0; i < plan->count; ++i) {
    places[i] = plan->places[i];
  }
  return sxl_replace_places(line, places, plan->count);
}

static int32_t find_model(struct plan *plan, const char *name) {
  struct sxl_element *model = NULL;
  SXL_TRY(sxl_element_find(plan->line, name, &model));
  plan->is_on_grid = model->type->id == TYPE_SpaceCharge3D;
  SXL_CHECK(plan->is_on_grid || model->type->id == TYPE_SpaceChargeBiGaussian, SXL_ERROR_ARGUMENT,
            "the model '%s' is a %s, but must be a SpaceChargeBiGaussian or a SpaceCharge3D", name,
            model->type->name);
  plan->model = model;
  return SXL_OK;
}

static int32_t place_by_optics(struct plan *plan, const sxl_table *twiss, int64_t revision) {
  SXL_CHECK(plan->line->revision == revision, SXL_ERROR_BUSY,
            "the line changed while its optics were computed");
  SXL_TRY(read_columns(plan, twiss));
  const int32_t status = carry_out(plan);
  /* Definitions cannot be removed, so unfinished ones are cleared of their links. */
  for (int64_t i = 0; status != SXL_OK && i < plan->count; ++i) {
    if (plan->places[i]->uses == 0) {
      sxl_element_clear(plan->places[i]);
    }
  }
  return status;
}

SXL_EXPORT int32_t sxl_elements_place_space_charge(sxl_elements *elements, const char *model,
                                                   int64_t count, double nemitt_x, double nemitt_y,
                                                   double sigma_delta) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(model);
  SXL_TRY(sxl_check_range("count", (double)count, 1.0, SXL_MAX_PLACES, true));
  SXL_TRY(sxl_check_range("nemitt_x", nemitt_x, 1e-30, 1.0, false));
  SXL_TRY(sxl_check_range("nemitt_y", nemitt_y, 1e-30, 1.0, false));
  SXL_TRY(sxl_check_range("sigma_delta", sigma_delta, 0.0, 1.0, false));
  struct plan plan = {.line = elements,
                      .kicks = count,
                      .emittances = {nemitt_x, nemitt_y},
                      .sigma_delta = sigma_delta};
  sxl_elements_lock(elements);
  const int64_t revision = elements->revision;
  SXL_TRY(sxl_elements_unlock(elements, find_model(&plan, model)));

  sxl_table *twiss = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = sxl_solve_optics(elements, &(struct sxl_optics_request){0}, &twiss, NULL);
  if (status == SXL_OK) {
    sxl_elements_lock(elements);
    status = sxl_elements_unlock(elements, place_by_optics(&plan, twiss, revision));
  }
  sxl_arithmetic_leave(&callers);
  sxl_table_release(twiss);
  free(plan.places);
  free(plan.name.data);
  return status;
}
