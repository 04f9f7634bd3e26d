#include "taylor/normal_form/ring_form.h"

#include "base/memory.h"
#include "optics/optics.h"
#include "taylor/expansion/energy.h"

enum { N = SXL_PHASE_SPACE };

static int32_t read_names(struct sxl_ring_form *ring, struct sxl_name_array names, int *order,
                          bool *needs_third_plane) {
  SXL_NEW(ring->results, names.count);
  ring->count = names.count;
  for (int64_t i = 0; i < names.count; ++i) {
    struct sxl_result *result = &ring->results[i];
    SXL_CHECK(sxl_parse_result(names.items[i], result), SXL_ERROR_NOT_FOUND,
              "a normal form has no '%.100s'; it has driving terms of the third order and above, "
              "such as f3000 and h20001, and values such as det_xx",
              names.items[i]);
    *order = sxl_order_of_result(result) > *order ? sxl_order_of_result(result) : *order;
    *needs_third_plane |= sxl_needs_third_plane(result);
  }
  return SXL_OK;
}

static int32_t prepare(struct sxl_ring_form *ring, const struct sxl_optics_order *order,
                       struct sxl_name_array knobs) {
  struct sxl_parameter parameters[SXL_MOST_MAP_KNOBS];
  for (int64_t i = 0; i < knobs.count; ++i) {
    parameters[i] =
        (struct sxl_parameter){.name = (char *)knobs.items[i], .variable = i, .sign = 1.0};
  }
  struct sxl_monomials monomials;
  int32_t status = sxl_monomials_build(&monomials, (int)knobs.count, knobs.count > 0 ? 1 : 0);
  status = status == SXL_OK
               ? sxl_prepare_expansion(order, (struct sxl_parameter_array){knobs.count, parameters},
                                       &monomials, &ring->preparation)
               : status;
  sxl_monomials_free(&monomials);
  return status;
}

static struct sxl_ring_start start_of(const struct sxl_solution *solution) {
  const struct sxl_passage *passage = &solution->passage;
  struct sxl_ring_start start = {
      solution->orbit.start,
      sxl_kinematics(0.0, passage->p0c, sxl_kinematic_mass(passage->line)).beta0,
      solution->rows->s[passage->count] - solution->rows->s[0]};
  start.origin.at[FIELD_DELTA] = sxl_pzeta_of(start.origin.at[FIELD_DELTA], start.beta0);
  return start;
}

int32_t sxl_ring_form_start(const struct sxl_ring_form *ring, struct sxl_row_expander *rows,
                            const struct sxl_series *map) {
  const struct sxl_algebra *algebra = &ring->form.basis.algebra;
  const struct sxl_solution *solution = &ring->preparation.solution;
  sxl_canonical_offsets(&ring->form, ring->offsets, map);
  for (int i = 0; i < N; ++i) {
    sxl_series_combine(algebra, &ring->offsets[i], 1.0, &ring->offsets[i], 1.0, &ring->centre[i]);
  }
  return sxl_row_expander_open(rows, &solution->passage, algebra, solution->orbit.start,
                               ring->offsets, &ring->preparation.variations);
}

static int32_t expand_turn(struct sxl_ring_form *ring, bool is_centred) {
  struct sxl_normalization *form = &ring->form;
  struct sxl_row_expander rows = {0};
  sxl_set_identity(&form->basis, &form->basis.algebra, form->exit);
  int32_t status = sxl_ring_form_start(ring, &rows, form->exit);
  status =
      status == SXL_OK
          ? sxl_row_expander_advance(&rows, ring->preparation.solution.passage.count, form->exit)
          : status;
  sxl_row_expander_close(&rows);
  SXL_TRY(status);
  /* The optics have closed the longitudinal plane, with steps that this pass leaves out. */
  SXL_TRY(sxl_check_closed(form, PLANE_ZETA));
  for (int i = 0; !is_centred && i < 2 * form->basis.planes; ++i) {
    sxl_series_combine(&form->basis.algebra, &form->exit[i], 1.0, &form->exit[i], -1.0,
                       &ring->centre[i]);
  }
  return sxl_normalize_linear(form, is_centred);
}

int32_t sxl_ring_form_allocate(struct sxl_ring_form *ring) {
  SXL_TRY(sxl_series_create(&ring->form.basis.algebra, N, &ring->centre));
  return sxl_series_create(&ring->form.basis.algebra, N, &ring->offsets);
}

/* Adds the linear form's orbit to the centre, and tells whether that follows the knobs. */
static bool move_centre(const struct sxl_ring_form *ring) {
  const struct sxl_basis *basis = &ring->form.basis;
  bool moves = false;
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_convert(&basis->algebra, ring->offsets, &basis->linear, &ring->form.linear.orbit[i]);
    sxl_series_combine(&basis->algebra, &ring->centre[i], 1.0, &ring->centre[i], 1.0,
                       ring->offsets);
    moves |= ring->centre[i].has_knobs;
  }
  return moves;
}

int32_t sxl_ring_form_follow_knobs(struct sxl_ring_form *ring) {
  const struct sxl_basis *basis = &ring->form.basis;
  if (!move_centre(ring)) {
    return SXL_OK;
  }
  /* A map fixes the orbit up to its own order in the knobs, and each pass gains at least one. */
  for (int fixed = basis->order; fixed < basis->knobs->order; ++fixed) {
    SXL_TRY(expand_turn(ring, false));
    move_centre(ring);
  }
  return expand_turn(ring, true);
}

int32_t sxl_ring_form_open(struct sxl_ring_form *ring, const sxl_optics *optics,
                           struct sxl_name_array results, struct sxl_name_array knobs) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_CHECK(!order.request.is_open, SXL_ERROR_ARGUMENT,
            "an open line has no normal form, so give no initial values");
  order.converges = false; /* The results are those of the Taylor map, and so of tracking. */
  struct sxl_orders orders = {N, 1, (int)knobs.count, 1};
  bool needs_third_plane = false;
  SXL_TRY(read_names(ring, results, &orders.order, &needs_third_plane));
  if (order.is_method_open) {
    order.request.synchrotron_motion = needs_third_plane;
  }
  SXL_TRY(sxl_check_map_orders(orders, SXL_NORMAL_FORM_SERIES));
  SXL_TRY(prepare(ring, &order, knobs));
  const struct sxl_solution *solution = &ring->preparation.solution;
  SXL_TRY(
      sxl_normalization_open(&ring->form, solution->passage.planes, orders, start_of(solution)));
  SXL_TRY(sxl_ring_form_allocate(ring));
  SXL_TRY(expand_turn(ring, false));
  SXL_TRY(sxl_ring_form_follow_knobs(ring));
  SXL_TRY(sxl_normalize(&ring->form));
  for (int64_t i = 0; i < results.count; ++i) {
    SXL_TRY(sxl_check_result(&ring->form, &ring->results[i], results.items[i]));
  }
  return SXL_OK;
}

void sxl_ring_form_close(struct sxl_ring_form *ring) {
  sxl_normalization_close(&ring->form);
  sxl_preparation_free(&ring->preparation);
  free(ring->results);
  free(ring->centre);
  free(ring->offsets);
}
