#include "kernels/maps/apertures.h"
#include "compiler/elements/lowering.h"

#include <math.h>

struct rectangle {
  double min_x, max_x, min_y, max_y;
};

static struct rectangle rectangle_of(const struct sxl_element *element) {
  return (struct rectangle){sxl_number(element, ATTR_MIN_X), sxl_number(element, ATTR_MAX_X),
                            sxl_number(element, ATTR_MIN_Y), sxl_number(element, ATTR_MAX_Y)};
}

static void emit_rectangle(struct sxl_emitter *out, struct rectangle r) {
  sxl_emit_fused(out, OP_RECTANGLE, 0,
                 OPERANDS([RECTANGLE_LOSS_CODE] = sxl_loss_code(out, CAUSE_APERTURE),
                          [RECTANGLE_MIN_X] = r.min_x, [RECTANGLE_MAX_X] = r.max_x,
                          [RECTANGLE_MIN_Y] = r.min_y, [RECTANGLE_MAX_Y] = r.max_y));
}

int32_t sxl_lower_limit_rect(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_rectangle(out, rectangle_of(element));
  return SXL_OK;
}

int32_t sxl_lower_limit_ellipse(struct sxl_emitter *out, const struct sxl_element *element) {
  const double a = sxl_number(element, ATTR_SEMI_AXIS_A);
  const double b = sxl_number(element, ATTR_SEMI_AXIS_B);
  sxl_emit_fused(out, OP_ELLIPSE, 0,
                 OPERANDS([ELLIPSE_LOSS_CODE] = sxl_loss_code(out, CAUSE_APERTURE),
                          [ELLIPSE_SHAPE + SHAPE_AA] = a * a, [ELLIPSE_SHAPE + SHAPE_BB] = b * b,
                          [ELLIPSE_SHAPE + SHAPE_AABB] = (a * a) * (b * b)));
  return SXL_OK;
}

int32_t sxl_lower_limit_rect_ellipse(struct sxl_emitter *out, const struct sxl_element *element) {
  const double width = sxl_number(element, ATTR_HALF_WIDTH);
  const double height = sxl_number(element, ATTR_HALF_HEIGHT);
  emit_rectangle(out, (struct rectangle){-width, width, -height, height});
  return sxl_lower_limit_ellipse(out, element);
}

int32_t sxl_lower_limit_racetrack(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct rectangle r = rectangle_of(element);
  const double a = sxl_number(element, ATTR_CORNER_A);
  const double b = sxl_number(element, ATTR_CORNER_B);
  SXL_CHECK(2.0 * a <= r.max_x - r.min_x, SXL_ERROR_ARGUMENT,
            "a is %g, which is more than half of max_x - min_x", a);
  SXL_CHECK(2.0 * b <= r.max_y - r.min_y, SXL_ERROR_ARGUMENT,
            "b is %g, which is more than half of max_y - min_y", b);
  emit_rectangle(out, r);
  if (a > 0.0 && b > 0.0) {
    sxl_emit(out, OP_CORNERS, 0,
             OPERANDS([CORNERS_LOSS_CODE] = sxl_loss_code(out, CAUSE_APERTURE),
                      [CORNERS_MIN_X] = r.min_x + a, [CORNERS_MAX_X] = r.max_x - a,
                      [CORNERS_MIN_Y] = r.min_y + b, [CORNERS_MAX_Y] = r.max_y - b,
                      [CORNERS_SHAPE + SHAPE_AA] = a * a, [CORNERS_SHAPE + SHAPE_BB] = b * b,
                      [CORNERS_SHAPE + SHAPE_AABB] = (a * a) * (b * b)));
  }
  return SXL_OK;
}

struct edge {
  double x, y, end_y, dx, dy;
};

static struct edge edge_of(struct sxl_array xs, struct sxl_array ys, int64_t vertex) {
  const int64_t next = (vertex + 1) % xs.count;
  return (struct edge){xs.values[vertex], ys.values[vertex], ys.values[next],
                       xs.values[next] - xs.values[vertex], ys.values[next] - ys.values[vertex]};
}

/* The squared radius of a circle about the origin that lies well inside, or -1 if there is none.
 * Most particles are within it, and are spared the edges. */
static double safe_square(struct sxl_array xs, struct sxl_array ys) {
  double least = INFINITY;
  bool inside = false;
  for (int64_t vertex = 0; vertex < xs.count; ++vertex) {
    const struct edge e = edge_of(xs, ys, vertex);
    const double span = e.dx * e.dx + e.dy * e.dy;
    const double along = span > 0.0 ? -(e.x * e.dx + e.y * e.dy) / span : 0.0;
    const double clamped = fmin(fmax(along, 0.0), 1.0);
    const double x = e.x + clamped * e.dx;
    const double y = e.y + clamped * e.dy;
    least = fmin(least, x * x + y * y);
    inside ^= (e.y > 0.0) != (e.end_y > 0.0) && e.x - e.y * e.dx / e.dy > 0.0;
  }
  return inside ? 0.999 * least : -1.0;
}

int32_t sxl_lower_limit_polygon(struct sxl_emitter *out, const struct sxl_element *element) {
  enum { EDGES_PER_OP = 128 };
  const struct sxl_array xs = sxl_array(element, ATTR_X_VERTICES);
  const struct sxl_array ys = sxl_array(element, ATTR_Y_VERTICES);
  SXL_CHECK(xs.count == ys.count && xs.count >= 3, SXL_ERROR_ARGUMENT,
            "x_vertices has %" PRId64 " entries and y_vertices %" PRId64
            ", but they must have the same number, and at least 3",
            xs.count, ys.count);
  double words[POLYGON_EDGES + POLYGON_EDGE_WORDS * EDGES_PER_OP];
  words[POLYGON_SAFE_SQUARE] = safe_square(xs, ys);
  for (int64_t vertex = 0; vertex < xs.count;) {
    words[POLYGON_IS_FIRST] = vertex == 0;
    int edges = 0;
    int count = POLYGON_EDGES;
    for (; edges < EDGES_PER_OP && vertex < xs.count;
         ++edges, ++vertex, count += POLYGON_EDGE_WORDS) {
      const struct edge e = edge_of(xs, ys, vertex);
      words[count + POLYGON_EDGE_X] = e.x;
      words[count + POLYGON_EDGE_Y] = e.y;
      words[count + POLYGON_EDGE_END_Y] = e.end_y;
      words[count + POLYGON_EDGE_SLOPE] = e.dy != 0.0 ? e.dx / e.dy : 0.0;
    }
    words[POLYGON_LOSS_CODE] = vertex == xs.count ? sxl_loss_code(out, CAUSE_APERTURE) : INFINITY;
    sxl_emit(out, OP_POLYGON, edges, (struct sxl_operands){words, count});
  }
  return SXL_OK;
}

int32_t sxl_lower_longitudinal_limit(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_canonical(out, OP_LONGITUDINAL_LIMIT,
                     OPERANDS([CUT_LOSS_CODE] = sxl_loss_code(out, CAUSE_LONGITUDINAL_LIMIT),
                              [CUT_MIN_ZETA] = sxl_number(element, ATTR_MIN_ZETA),
                              [CUT_MAX_ZETA] = sxl_number(element, ATTR_MAX_ZETA),
                              [CUT_MIN_PZETA] = sxl_number(element, ATTR_MIN_PZETA),
                              [CUT_MAX_PZETA] = sxl_number(element, ATTR_MAX_PZETA)));
  return SXL_OK;
}
