/* An insertion device given by tables of its kicks (Elleaume, EPAC 1992, p. 661). The kicks are
 * interpolated bilinearly, and shared equally among the slices. */
#ifndef SXL_KERNELS_MAPS_KICK_MAP_H
#define SXL_KERNELS_MAPS_KICK_MAP_H

#include "kernels/maps/thin.h"

/* The operands after the length. */
enum {
  KICK_MAP_SLICES,
  KICK_MAP_LOSS_CODE,
  KICK_MAP_TABLE,
  KICK_MAP_COLUMNS,
  KICK_MAP_ROWS,
  KICK_MAP_HAS_FIRST_ORDER,
  KICK_MAP_FIRST_FACTOR, /* On the tables of each order, for one slice. */
  KICK_MAP_SECOND_FACTOR
};

/* The table holds x of each column, y of each row, and then these for each node, row by row. */
enum { SECOND_ORDER_X, SECOND_ORDER_Y, FIRST_ORDER_X, FIRST_ORDER_Y, KICKS_PER_NODE };

struct kick_axis {
  GLOBAL const double *nodes;
  double first, last, cells, cells_per_metre;
};

INLINE struct kick_axis kick_axis_at(GLOBAL const double *nodes, double count) {
  const double first = nodes[0];
  const double last = nodes[(int64_t)count - 1];
  const struct kick_axis axis = {nodes, first, last, count - 1.0, (count - 1.0) / (last - first)};
  return axis;
}

INLINE mask is_off_axis_range(const struct kick_axis *axis, real coordinate) {
  return LESS(coordinate, axis->first) | LESS(axis->last, coordinate);
}

struct kick_cell {
  real index, fraction;
};

/* The first guess is right for evenly spaced nodes. Any cell that exists will do for NaN, and for a
 * particle outside. */
INLINE struct kick_cell find_kick_cell(const struct kick_axis *axis, real coordinate) {
  const double top = axis->cells - 1.0;
  const real guess = nearest(FMA(coordinate - axis->first, axis->cells_per_metre, -0.5));
  union lanes index;
  index.all = VALUE_OF(CHOOSE(LESS(0.0, guess), CHOOSE(LESS(guess, top), guess, top), 0.0));
  for (;;) {
    union lanes start;
    union lanes end;
    UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
      start.lane[lane] = axis->nodes[(int64_t)index.lane[lane]];
      end.lane[lane] = axis->nodes[(int64_t)index.lane[lane] + 1];
    }
    const mask down = LESS(coordinate, start.all) & LESS(0.0, index.all);
    const mask up = LESS(end.all, coordinate) & LESS(index.all, top);
    if (!ANY_LANE(down | up)) {
      const struct kick_cell cell = {index.all, (coordinate - start.all) / (end.all - start.all)};
      return cell;
    }
    index.all += VALUE_OF(CHOOSE(down, -1.0, CHOOSE(up, 1.0, 0.0)));
  }
}

struct kick_corners {
  GLOBAL const double *first[SXL_LANES];
  int64_t row;
  real along_x, along_y;
};

INLINE real kick_along_row(const struct kick_corners *at, int64_t offset) {
  union lanes start;
  union lanes end;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    start.lane[lane] = at->first[lane][offset];
    end.lane[lane] = at->first[lane][offset + KICKS_PER_NODE];
  }
  return FMA(at->along_x, end.all, (1.0 - at->along_x) * start.all);
}

INLINE real kick_in_cell(const struct kick_corners *at, int which) {
  return FMA(at->along_y, kick_along_row(at, at->row + which),
             (1.0 - at->along_y) * kick_along_row(at, which));
}

struct kicked_slopes {
  real u, v;
};

INLINE struct kicked_slopes kick_from(real x, real y, const struct ray *r,
                                      const struct kick_axis *x_axis,
                                      const struct kick_axis *y_axis, op_pointer k) {
  const struct kick_cell column = find_kick_cell(x_axis, x);
  const struct kick_cell row = find_kick_cell(y_axis, y);
  const double columns = (double)k[KICK_MAP_COLUMNS].number;
  GLOBAL const double *kicks = y_axis->nodes + (int64_t)k[KICK_MAP_ROWS].number;
  union lanes node;
  node.all = VALUE_OF(FMA(row.index, columns, column.index));
  struct kick_corners at;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    at.first[lane] = kicks + KICKS_PER_NODE * (int64_t)node.lane[lane];
  }
  at.row = KICKS_PER_NODE * (int64_t)columns;
  at.along_x = column.fraction;
  at.along_y = row.fraction;

  const real second = k[KICK_MAP_SECOND_FACTOR].number * (r->response * r->response);
  real u = FMA(second, kick_in_cell(&at, SECOND_ORDER_X), r->u);
  real v = FMA(second, kick_in_cell(&at, SECOND_ORDER_Y), r->v);
  if (k[KICK_MAP_HAS_FIRST_ORDER].number != 0.0) {
    const real first = k[KICK_MAP_FIRST_FACTOR].number * r->response;
    u = FMA(first, kick_in_cell(&at, FIRST_ORDER_X), u);
    v = FMA(first, kick_in_cell(&at, FIRST_ORDER_Y), v);
  }
  const struct kicked_slopes slopes = {u, v};
  return slopes;
}

/* A particle outside the table is lost, and is not kicked. */
INLINE void kick_by_table(struct ray *r, real *loss_code, const struct kick_axis *x_axis,
                          const struct kick_axis *y_axis, op_pointer k) {
  const mask outside = is_off_axis_range(x_axis, r->x) | is_off_axis_range(y_axis, r->y);
  mark_lost(loss_code, outside, k[KICK_MAP_LOSS_CODE].number);
  const struct kicked_slopes slopes = kick_from(r->x, r->y, r, x_axis, y_axis, k);
#ifdef SXL_DERIVATIVES
  const double dx = NODE_WIDTH / x_axis->cells_per_metre;
  const double dy = NODE_WIDTH / y_axis->cells_per_metre;
  const struct kicked_slopes below = kick_from(r->x - dx, r->y - dy, r, x_axis, y_axis, k);
  const struct kicked_slopes above = kick_from(r->x + dx, r->y + dy, r, x_axis, y_axis, k);
#endif
  r->u = CHOOSE(outside, r->u, DIFFERENTIATED_AS(slopes.u, 0.5 * (below.u + above.u)));
  r->v = CHOOSE(outside, r->v, DIFFERENTIATED_AS(slopes.v, 0.5 * (below.v + above.v)));
}

/* The length, and the operands above. */
INLINE void op_kick_map(struct ray *rays, struct batch *batch, op_pointer op) {
  const op_pointer k = op + 2;
  const double columns = (double)k[KICK_MAP_COLUMNS].number;
  GLOBAL const double *table = batch->tables + (int64_t)k[KICK_MAP_TABLE].number;
  const struct kick_axis x_axis = kick_axis_at(table, columns);
  const struct kick_axis y_axis =
      kick_axis_at(table + (int64_t)columns, (double)k[KICK_MAP_ROWS].number);
  EACH_WAY (w) {
    mark_lost(&batch->loss_codes[w],
              is_off_axis_range(&x_axis, rays[w].x) | is_off_axis_range(&y_axis, rays[w].y),
              k[KICK_MAP_LOSS_CODE].number);
  }
  const scalar slice = op[1].number / k[KICK_MAP_SLICES].number;
  drift(rays, 0.5 * slice);
  for (int64_t left = (int64_t)k[KICK_MAP_SLICES].number; left > 0; --left) {
    EACH_WAY (w) {
      kick_by_table(&rays[w], &batch->loss_codes[w], &x_axis, &y_axis, k);
    }
    drift(rays, left > 1 ? slice : 0.5 * slice);
  }
}

#endif
