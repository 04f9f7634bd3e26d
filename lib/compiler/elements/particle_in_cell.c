/* Space charge by particle-in-cell. */
#include "compiler/elements/lowering.h"

int32_t sxl_lower_particle_in_cell(struct sxl_emitter *out, const struct sxl_element *element) {
  static const enum sxl_attribute_id counts[] = {ATTR_PIC_NX, ATTR_PIC_NY, ATTR_PIC_NZ};
  static const enum sxl_attribute_id ranges[] = {ATTR_PIC_X_RANGE, ATTR_PIC_Y_RANGE,
                                                 ATTR_PIC_Z_RANGE};
  struct sxl_pic pic = {.axes = sxl_choice(element, ATTR_PIC_SOLVER) == SOLVER_3D ? 3 : 2,
                        .kicks_delta = sxl_number(element, ATTR_PIC_APPLY_Z_KICK) != 0.0,
                        .averages = sxl_choice(element, ATTR_PIC_SOLVER) == SOLVER_AVERAGED,
                        .gamma0 = sxl_number(element, ATTR_PIC_GAMMA0)};
  SXL_CHECK(pic.gamma0 == 0.0 || pic.gamma0 >= 1.0, SXL_ERROR_ARGUMENT,
            "gamma0 is %g, but must be at least 1, or 0 to follow the beam", pic.gamma0);
  for (int axis = 0; axis < 3; ++axis) {
    const struct sxl_array range = sxl_array(element, ranges[axis]);
    const char *name = sxl_attributes[ranges[axis]].name;
    pic.nodes[axis] = (int32_t)sxl_number(element, counts[axis]);
    pic.fits[axis] = range.count == 0;
    if (pic.fits[axis]) {
      SXL_CHECK(pic.nodes[axis] >= 4, SXL_ERROR_ARGUMENT,
                "%s is %d, but a grid that fits the beam needs 4 nodes or more; or give %s",
                sxl_attributes[counts[axis]].name, pic.nodes[axis], name);
      continue;
    }
    SXL_CHECK(range.count == 2, SXL_ERROR_ARGUMENT, "%s must give the first node and the last",
              name);
    pic.low[axis] = range.values[0];
    pic.high[axis] = range.values[1];
    pic.spacing[axis] = (pic.high[axis] - pic.low[axis]) / (pic.nodes[axis] - 1);
    SXL_CHECK(pic.spacing[axis] >= SXL_LEAST_SPACING &&
                  pic.spacing[axis] <= 1.0 / SXL_LEAST_SPACING,
              SXL_ERROR_ARGUMENT, "%s is [%g, %g], but must rise, by %g to %g m a cell", name,
              pic.low[axis], pic.high[axis], SXL_LEAST_SPACING, 1.0 / SXL_LEAST_SPACING);
  }
  sxl_emit_collective(out, (struct sxl_collective){.kind = COLLECTIVE_PIC,
                                                   .length = sxl_number(element, ATTR_PIC_LENGTH),
                                                   .pic = pic});
  return SXL_OK;
}
