#include "compiler/driven/driven_wall.h"

#include "lattice/geometry.h"

static bool is_of_alignment(enum sxl_attribute_id id) {
  return id == ATTR_SHIFT_X || id == ATTR_SHIFT_Y || id == ATTR_SHIFT_S || id == ATTR_ROT_S_RAD ||
         id == ATTR_ROT_X_RAD || id == ATTR_ROT_Y_RAD || id == ATTR_ROT_S_RAD_NO_FRAME ||
         id == ATTR_ROT_SHIFT_ANCHOR;
}

static double middle_of(struct sxl_interval range) {
  return 0.5 * range.least + 0.5 * range.greatest;
}

/* The bounds are convex in the n values. So it is enough to try the corners of a shape that holds
 * all their ranges: each value in turn at n times its reach from the middle, on either side. */
static int32_t bound_all_turns(const struct sxl_driven *driven, const struct sxl_drives *drives,
                               const struct sxl_interval *ranges, const struct sxl_wall *wall,
                               struct sxl_wall_bounds *bounds) {
  double typical[SXL_MOST_CHANNELS];
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    double *value = drives->channels[driven->channels[i]].value;
    typical[i] = *value;
    *value = middle_of(ranges[driven->channels[i]]);
  }
  int32_t status = SXL_OK;
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    const struct sxl_interval range = ranges[driven->channels[i]];
    const double middle = middle_of(range);
    const double reach = (double)driven->channel_count * (range.greatest - middle);
    double *value = drives->channels[driven->channels[i]].value;
    for (int sign = -1; status == SXL_OK && sign <= 1; sign += 2) {
      *value = middle + sign * reach;
      status = sxl_bound_wall(wall, driven->surroundings.line, bounds);
    }
    *value = middle;
  }
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    *drives->channels[driven->channels[i]].value = typical[i];
  }
  return status;
}

void sxl_plan_driven_wall(struct sxl_driven *driven, const struct sxl_drives *drives,
                          const struct sxl_interval *ranges, struct sxl_wall wall, bool is_fused) {
  for (int64_t i = 0; i < driven->channel_count; ++i) {
    const struct sxl_channel *channel = &drives->channels[driven->channels[i]];
    if (is_of_alignment(channel->id)) {
      wall.moves = true;
    } else if (sxl_is_transverse_aperture(channel->element)) {
      return; /* The two ends need not keep one shape. */
    }
  }
  wall.element = driven->element;
  for (int side = SIDE_ENTRY; side <= SIDE_EXIT; ++side) {
    wall.apertures[side] = drives->snapshot.of[wall.apertures[side]->number];
  }
  struct sxl_wall_bounds bounds = {0};
  if (bound_all_turns(driven, drives, ranges, &wall, &bounds) == SXL_OK &&
      sxl_plan_wall(&wall, &bounds, is_fused)) {
    driven->wall = wall;
  }
}
