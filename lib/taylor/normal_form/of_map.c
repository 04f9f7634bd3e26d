/* The normal form of an sxl_taylor_map. */
#include "base/arithmetic.h"
#include "optics/kinematics.h"
#include "taylor/maps/map.h"
#include "taylor/normal_form/ring_form.h"
#include "taylor/normal_form/table.h"
#include "taylor/series/substitution.h"

static int32_t normalize_about_moving_orbit(struct sxl_ring_form *ring, const sxl_taylor_map *map) {
  struct sxl_normalization *form = &ring->form;
  SXL_TRY(sxl_prepare_expansion(&map->source, sxl_map_parameters(map), form->basis.knobs,
                                &ring->preparation));
  SXL_TRY(sxl_ring_form_allocate(ring));
  SXL_TRY(sxl_ring_form_follow_knobs(ring));
  SXL_TRY(sxl_normalize(form));
  for (int i = 0; i < 2 * form->basis.planes; ++i) {
    struct sxl_series *coordinate = &form->transformation[i];
    sxl_series_combine(&form->basis.algebra, coordinate, 1.0, coordinate, 1.0, &ring->centre[i]);
  }
  return SXL_OK;
}

static int32_t normalize(struct sxl_ring_form *ring, const sxl_taylor_map *map) {
  struct sxl_normalization *form = &ring->form;
  const struct sxl_map_frame *frame = &map->frame;
  const struct sxl_ring_start start = {
      frame->origin, sxl_kinematics(0.0, frame->entrance_p0c, frame->kinematic_mass).beta0,
      frame->length};
  SXL_TRY(sxl_normalization_open(form, frame->planes, sxl_map_orders(map), start));
  const struct sxl_algebra *algebra = &form->basis.algebra;
  /* The transformation is not known yet, so its series serve as the arguments. */
  struct sxl_series *offsets = form->transformation;
  sxl_set_identity(&form->basis, algebra, offsets);
  sxl_canonical_offsets(form, offsets, offsets);
  SXL_TRY(sxl_series_substitute(&map->algebra, SXL_PHASE_SPACE, map->coordinates, algebra, offsets,
                                form->exit));
  SXL_TRY(sxl_check_closed(form, frame->planes));
  SXL_TRY(sxl_normalize_linear(form, false));
  return map->has_own_line ? normalize_about_moving_orbit(ring, map) : sxl_normalize(form);
}

SXL_EXPORT int32_t sxl_taylor_map_compute_normal_form(const sxl_taylor_map *map,
                                                      sxl_table **normal_form) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(normal_form);
  const fenv_t callers = sxl_arithmetic_enter();
  struct sxl_ring_form ring = {0};
  int32_t status = normalize(&ring, map);
  status = status == SXL_OK ? sxl_tabulate_normal_form(&ring.form, normal_form) : status;
  sxl_ring_form_close(&ring);
  sxl_arithmetic_leave(&callers);
  return status;
}
