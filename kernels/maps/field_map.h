/* The kick of a potential that is tabulated in three dimensions.
 *
 * The tensor product of cubic Hermite polynomials has a continuous gradient (Lekien and Marsden,
 * Int. J. Numer. Meth. Eng. 63, 455). The kick is its exact gradient, and so is symplectic. */
#ifndef SXL_KERNELS_MAPS_FIELD_MAP_H
#define SXL_KERNELS_MAPS_FIELD_MAP_H

#include "kernels/state/particle.h"

/* The operands of the field map op, which end with MAP_AXIS_WORDS for each of x, y and zeta. */
enum { MAP_LOSS_CODE, MAP_TABLE, MAP_LENGTH, MAP_AXES };
enum {
  MAP_ORIGIN,
  MAP_CELLS_PER_METRE,
  MAP_CELLS,
  MAP_SIGN_BELOW, /* -1 if the map is mirrored about its origin; otherwise 1. */
  MAP_DIPOLAR_KICK,
  MAP_AXIS_WORDS
};

/* The table has the nodes in the order [z][y][x]. The bits of a number's index within its node say
 * along which axes the potential has been differentiated, per cell. */
enum { NODE_ALONG_X = 1, NODE_ALONG_Y = 2, NODE_ALONG_Z = 4, SXL_NODE_NUMBERS = 8 };

/* Where the particles lie along one axis of the grid. */
struct grid_place {
  real cell;
  real cells_per_metre; /* Negative in the mirror image. */
  mask outside;
  /* The weights of the rise across the cell, and of the slopes at its start and its end. */
  real for_value[3], for_slope[3];
};

INLINE struct grid_place place_on_grid(real coordinate, op_pointer axis) {
  const scalar cells = axis[MAP_CELLS].number;
  const real offset = (coordinate - axis[MAP_ORIGIN].number) * axis[MAP_CELLS_PER_METRE].number;
  const real sign = CHOOSE(LESS(offset, 0.0), axis[MAP_SIGN_BELOW].number, 1.0);
  const real position = sign * offset;
  struct grid_place place;
  place.cells_per_metre = sign * axis[MAP_CELLS_PER_METRE].number;
  place.outside = LESS(position, 0.0) | LESS(cells, position);
  /* Any cell that exists will do for NaN, and for a particle outside. */
  const real cell = nearest(position - 0.5);
  place.cell = CHOOSE(LESS(0.0, cell), CHOOSE(LESS(cell, cells), cell, cells - 1.0), 0.0);

  const real t = position - place.cell;
  const real rest = 1.0 - t;
  const real both = t * rest;
  place.for_value[0] = t * t * FMA(2.0, rest, 1.0);
  place.for_value[1] = both * rest;
  place.for_value[2] = -both * t;
  place.for_slope[0] = 6.0 * both;
  place.for_slope[1] = FMA(-3.0, both, rest);
  place.for_slope[2] = FMA(-3.0, both, t);
  return place;
}

/* A function's value, and its slope per cell. */
struct jet {
  real value, slope;
};

INLINE struct jet hermite(const struct grid_place *at, struct jet start, struct jet end) {
  const real rise = end.value - start.value;
  const real from_slopes = FMA(at->for_value[1], start.slope, at->for_value[2] * end.slope);
  struct jet result;
  result.value = start.value + FMA(at->for_value[0], rise, from_slopes);
  result.slope =
      FMA(at->for_slope[0], rise, FMA(at->for_slope[1], start.slope, at->for_slope[2] * end.slope));
  return result;
}

struct map_cell {
  GLOBAL const double *corner[SXL_LANES];
  int64_t row;
  struct grid_place x, y, z;
};

/* A node's numbers come in pairs: a derivative, and that one's derivative along x. */
INLINE struct jet read_pair(const struct map_cell *cell, int64_t offset) {
  union lanes value;
  union lanes slope;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    value.lane[lane] = cell->corner[lane][offset];
    slope.lane[lane] = cell->corner[lane][offset + NODE_ALONG_X];
  }
  const struct jet pair = {value.all, slope.all};
  return pair;
}

INLINE struct jet along_edge(const struct map_cell *cell, int64_t offset) {
  return hermite(&cell->x, read_pair(cell, offset), read_pair(cell, offset + SXL_NODE_NUMBERS));
}

INLINE struct jet jet_from(real value, real slope) {
  const struct jet jet = {value, slope};
  return jet;
}

struct face_jet {
  real value, slope_x, slope_y;
};

INLINE struct face_jet across_face(const struct map_cell *cell, int64_t offset) {
  const struct jet near = along_edge(cell, offset);
  const struct jet near_y = along_edge(cell, offset + NODE_ALONG_Y);
  const struct jet far = along_edge(cell, offset + cell->row);
  const struct jet far_y = along_edge(cell, offset + cell->row + NODE_ALONG_Y);
  const struct jet plain =
      hermite(&cell->y, jet_from(near.value, near_y.value), jet_from(far.value, far_y.value));
  const struct jet sloped =
      hermite(&cell->y, jet_from(near.slope, near_y.slope), jet_from(far.slope, far_y.slope));
  const struct face_jet face = {plain.value, sloped.value, plain.slope};
  return face;
}

struct map_gradient {
  real x, y, z;
  mask outside;
};

INLINE struct map_gradient gradient_in_map(real x, real y, real z, const struct call *call) {
  const op_pointer k = call->operands;
  const op_pointer x_axis = k + MAP_AXES;
  const op_pointer y_axis = x_axis + MAP_AXIS_WORDS;
  const op_pointer z_axis = y_axis + MAP_AXIS_WORDS;
  struct map_cell cell;
  cell.x = place_on_grid(x, x_axis);
  cell.y = place_on_grid(y, y_axis);
  cell.z = place_on_grid(z, z_axis);
  const scalar row = SXL_NODE_NUMBERS * (x_axis[MAP_CELLS].number + 1.0);
  const scalar layer = row * (y_axis[MAP_CELLS].number + 1.0);
  union lanes corners;
  corners.all = VALUE_OF(
      FMA(cell.z.cell, layer,
          FMA(cell.y.cell, row, FMA(cell.x.cell, 1.0 * SXL_NODE_NUMBERS, k[MAP_TABLE].number))));
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    cell.corner[lane] = call->tables + (int64_t)corners.lane[lane];
  }
  cell.row = (int64_t)row;

  const struct face_jet near = across_face(&cell, 0);
  const struct face_jet near_z = across_face(&cell, NODE_ALONG_Z);
  const struct face_jet far = across_face(&cell, (int64_t)layer);
  const struct face_jet far_z = across_face(&cell, (int64_t)layer + NODE_ALONG_Z);
#define THROUGH_CELL(part) \
  hermite(&cell.z, jet_from(near.part, near_z.part), jet_from(far.part, far_z.part))
  struct map_gradient gradient;
  gradient.x = THROUGH_CELL(slope_x).value * cell.x.cells_per_metre;
  gradient.y = THROUGH_CELL(slope_y).value * cell.y.cells_per_metre;
  gradient.z = THROUGH_CELL(value).slope * cell.z.cells_per_metre;
#undef THROUGH_CELL
  gradient.outside = cell.x.outside | cell.y.outside | cell.z.outside;
  return gradient;
}

/* A particle outside the grid is lost, with its coordinates unchanged. */
INLINE void map_field_map(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const op_pointer x_axis = k + MAP_AXES;
  const op_pointer y_axis = x_axis + MAP_AXIS_WORDS;
  const op_pointer z_axis = y_axis + MAP_AXIS_WORDS;
  const real x = p->now[FIELD_X];
  const real y = p->now[FIELD_Y];
  const real z = p->now[FIELD_ZETA];
  const struct map_gradient gradient = gradient_in_map(x, y, z, call);
#ifdef SXL_DERIVATIVES
  const scalar dx = NODE_WIDTH / x_axis[MAP_CELLS_PER_METRE].number;
  const scalar dy = NODE_WIDTH / y_axis[MAP_CELLS_PER_METRE].number;
  const scalar dz = NODE_WIDTH / z_axis[MAP_CELLS_PER_METRE].number;
  const struct map_gradient below = gradient_in_map(x - dx, y - dy, z - dz, call);
  const struct map_gradient above = gradient_in_map(x + dx, y + dy, z + dz, call);
#endif
  const mask outside = gradient.outside;
  mark_lost(call->loss_code, outside, k[MAP_LOSS_CODE].number);
#define KICK(part, axis) \
  CHOOSE(outside, 0.0, \
         -p->chi *FMA(k[MAP_LENGTH].number, \
                      DIFFERENTIATED_AS(gradient.part, 0.5 * (below.part + above.part)), \
                      (axis)[MAP_DIPOLAR_KICK].number))
  p->now[FIELD_PX] += KICK(x, x_axis);
  p->now[FIELD_PY] += KICK(y, y_axis);
  if (!call->coasting) {
    add_ptau(p, p->beta0 * KICK(z, z_axis));
  }
#undef KICK
}

#endif
