/* Apertures, and the cut in zeta and pzeta. */
#include "compiler/elements/apertures.h"

#include "compiler/elements/lowering.h"
#include "kernels/maps/apertures.h"

#include <float.h>
#include <math.h>

struct rectangle {
  double min_x, max_x, min_y, max_y;
};

static struct rectangle rectangle_of(const struct sxl_element *element) {
  return (struct rectangle){sxl_number(element, ATTR_MIN_X), sxl_number(element, ATTR_MAX_X),
                            sxl_number(element, ATTR_MIN_Y), sxl_number(element, ATTR_MAX_Y)};
}

static void emit_rectangle(struct sxl_emitter *out, struct rectangle r, double loss_code) {
  sxl_emit_fused(out, OP_RECTANGLE, 0,
                 OPERANDS([RECTANGLE_LOSS_CODE] = loss_code, [RECTANGLE_MIN_X] = r.min_x,
                          [RECTANGLE_MAX_X] = r.max_x, [RECTANGLE_MIN_Y] = r.min_y,
                          [RECTANGLE_MAX_Y] = r.max_y));
}

void sxl_emit_window(struct sxl_emitter *out, struct sxl_window window, double loss_code) {
  const double a = window.a;
  const double b = window.b;
  if (window.is_ellipse) {
    sxl_emit_fused(out, OP_ELLIPSE, 0,
                   OPERANDS([ELLIPSE_LOSS_CODE] = loss_code, [ELLIPSE_SHAPE + SHAPE_AA] = a * a,
                            [ELLIPSE_SHAPE + SHAPE_BB] = b * b,
                            [ELLIPSE_SHAPE + SHAPE_AABB] = (a * a) * (b * b)));
  } else {
    emit_rectangle(out, (struct rectangle){-a, a, -b, b}, loss_code);
  }
}

static struct sxl_window ellipse_of(const struct sxl_element *element) {
  return (struct sxl_window){true, sxl_number(element, ATTR_SEMI_AXIS_A),
                             sxl_number(element, ATTR_SEMI_AXIS_B)};
}

static struct sxl_window sides_of(const struct sxl_element *element) {
  return (struct sxl_window){false, sxl_number(element, ATTR_HALF_WIDTH),
                             sxl_number(element, ATTR_HALF_HEIGHT)};
}

int32_t sxl_lower_limit_rect(struct sxl_emitter *out, const struct sxl_element *element) {
  emit_rectangle(out, rectangle_of(element), sxl_loss_code(out, CAUSE_APERTURE));
  return SXL_OK;
}

int32_t sxl_lower_limit_ellipse(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_window(out, ellipse_of(element), sxl_loss_code(out, CAUSE_APERTURE));
  return SXL_OK;
}

int32_t sxl_lower_limit_rect_ellipse(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_window(out, sides_of(element), sxl_loss_code(out, CAUSE_APERTURE));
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
  emit_rectangle(out, r, sxl_loss_code(out, CAUSE_APERTURE));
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

/* An edge of a polygon, from the vertex a to the vertex b. */
struct edge {
  double ax, ay, bx, by;
  double slope; /* dx / dy, or 0 if the edge is horizontal. */
};

/* `stretch` is a factor on y. */
static struct edge edge_of(struct sxl_array xs, struct sxl_array ys, double stretch,
                           int64_t vertex) {
  const int64_t next = (vertex + 1) % xs.count;
  struct edge e = {xs.values[vertex], stretch * ys.values[vertex], xs.values[next],
                   stretch * ys.values[next], 0.0};
  e.slope = e.by != e.ay ? (e.bx - e.ax) / (e.by - e.ay) : 0.0;
  return e;
}

static int quadrant_of(double x, double y) {
  return y >= 0.0 ? (x >= 0.0 ? 0 : 1) : (x >= 0.0 ? 3 : 2);
}

/* The quadrants that an edge advances by, anticlockwise about the origin. Between opposite
 * quadrants, the sign of a x b tells on which side the edge passes the origin. */
static int quadrants_swept(struct edge e) {
  const int advance = (quadrant_of(e.bx, e.by) - quadrant_of(e.ax, e.ay) + 4) % 4;
  const bool clockwise = advance == 3 || (advance == 2 && e.ax * e.by < e.ay * e.bx);
  return clockwise ? advance - 4 : advance;
}

/* The distance from the origin to an edge, less a bound on the rounding here and in op_polygon().
 * With the unit tangent t, the distance is |a x t| if a.t < 0 < b.t, and otherwise min(|a|, |b|).
 * The result is not positive where squares or the slope would leave the range of a double. */
static double clearance_of(struct edge e) {
  const double size = fabs(e.ax) + fabs(e.ay) + fabs(e.bx) + fabs(e.by);
  if (size > 1e150 || !isfinite(e.slope)) {
    return 0.0;
  }
  double distance = sqrt(fmin(e.ax * e.ax + e.ay * e.ay, e.bx * e.bx + e.by * e.by));
  const double length = sqrt((e.bx - e.ax) * (e.bx - e.ax) + (e.by - e.ay) * (e.by - e.ay));
  if (length > 0.0) {
    const double tx = (e.bx - e.ax) / length;
    const double ty = (e.by - e.ay) / length;
    if (e.ax * tx + e.ay * ty < 0.0 && e.bx * tx + e.by * ty > 0.0) {
      distance = fmin(distance, fabs(e.ax * ty - e.ay * tx));
    }
  }
  return distance - (16.0 * DBL_EPSILON * size + 1e-150);
}

/* The squared radius of a circle about the origin that lies inside the polygon, or -1 if there is
 * none. Most particles are within that circle, and op_polygon() skips the edges for them.
 *
 * A polygon winds equally often about all points of a disc that no edge enters. Each crossing of an
 * edge changes the winding number by 1, and it is 0 far away, so the even-odd rule holds a point to
 * be inside if its winding number is odd. That of the origin is a quarter of the quadrants swept.
 */
static double inner_radius_squared(struct sxl_array xs, struct sxl_array ys, double stretch) {
  double radius = INFINITY;
  int64_t quadrants = 0;
  for (int64_t vertex = 0; vertex < xs.count; ++vertex) {
    const struct edge e = edge_of(xs, ys, stretch, vertex);
    radius = fmin(radius, clearance_of(e));
    quadrants += quadrants_swept(e);
  }
  const int64_t winding_number = quadrants / 4;
  return radius > 0.0 && winding_number % 2 != 0 ? radius * radius : -1.0;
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
  words[POLYGON_INNER_RADIUS_SQUARED] = inner_radius_squared(xs, ys, 1.0);
  for (int64_t vertex = 0; vertex < xs.count;) {
    words[POLYGON_IS_FIRST] = vertex == 0;
    int edges = 0;
    int count = POLYGON_EDGES;
    for (; edges < EDGES_PER_OP && vertex < xs.count;
         ++edges, ++vertex, count += POLYGON_EDGE_WORDS) {
      const struct edge e = edge_of(xs, ys, 1.0, vertex);
      words[count + POLYGON_EDGE_X] = e.ax;
      words[count + POLYGON_EDGE_Y] = e.ay;
      words[count + POLYGON_EDGE_END_Y] = e.by;
      words[count + POLYGON_EDGE_SLOPE] = e.slope;
    }
    words[POLYGON_LOSS_CODE] = vertex == xs.count ? sxl_loss_code(out, CAUSE_APERTURE) : INFINITY;
    sxl_emit(out, OP_POLYGON, edges, (struct sxl_operands){words, count});
  }
  return SXL_OK;
}

static sxl_lowering *const transverse[TYPE_COUNT] = {
    [TYPE_LimitRect] = sxl_lower_limit_rect,
    [TYPE_LimitEllipse] = sxl_lower_limit_ellipse,
    [TYPE_LimitRectEllipse] = sxl_lower_limit_rect_ellipse,
    [TYPE_LimitRacetrack] = sxl_lower_limit_racetrack,
    [TYPE_LimitPolygon] = sxl_lower_limit_polygon};

bool sxl_is_transverse_aperture(const struct sxl_element *element) {
  return transverse[element->type->id] != NULL;
}

int32_t sxl_emit_aperture(struct sxl_emitter *out, const struct sxl_element *aperture) {
  return transverse[aperture->type->id](out, aperture);
}

static double largest_of(struct sxl_array array) {
  double largest = 0.0;
  for (int64_t i = 0; i < array.count; ++i) {
    largest = fmax(largest, fabs(array.values[i]));
  }
  return largest;
}

static struct sxl_window window_in_polygon(const struct sxl_element *polygon) {
  const struct sxl_array xs = sxl_array(polygon, ATTR_X_VERTICES);
  const struct sxl_array ys = sxl_array(polygon, ATTR_Y_VERTICES);
  const double stretch = largest_of(xs) / largest_of(ys);
  if (xs.count != ys.count || !isnormal(stretch)) {
    return (struct sxl_window){0};
  }
  const double radius = sqrt(fmax(inner_radius_squared(xs, ys, stretch), 0.0));
  return (struct sxl_window){true, radius, radius / stretch};
}

struct sxl_window sxl_inner_window(const struct sxl_element *aperture) {
  const struct rectangle r = rectangle_of(aperture);
  const struct sxl_window ellipse = ellipse_of(aperture);
  const struct sxl_window sides = sides_of(aperture);
  switch (aperture->type->id) {
  case TYPE_LimitEllipse:
    return ellipse;
  case TYPE_LimitRectEllipse: {
    const double x = sides.a / ellipse.a;
    const double y = sides.b / ellipse.b;
    return x * x + y * y <= 1.0
               ? sides
               : (struct sxl_window){true, fmin(sides.a, ellipse.a), fmin(sides.b, ellipse.b)};
  }
  case TYPE_LimitPolygon:
    return window_in_polygon(aperture);
  default: {
    /* The ellipse that touches a racetrack's sides is inside it, if its corners are no larger. */
    const struct sxl_window window = {aperture->type->id == TYPE_LimitRacetrack,
                                      fmin(-r.min_x, r.max_x), fmin(-r.min_y, r.max_y)};
    const bool fits = sxl_number(aperture, ATTR_CORNER_A) <= window.a &&
                      sxl_number(aperture, ATTR_CORNER_B) <= window.b;
    return fits || !window.is_ellipse ? window : (struct sxl_window){0};
  }
  }
}

double sxl_outer_radius(const struct sxl_element *aperture) {
  const struct rectangle r = rectangle_of(aperture);
  const struct sxl_window ellipse = ellipse_of(aperture);
  double x = fmax(-r.min_x, r.max_x);
  double y = fmax(-r.min_y, r.max_y);
  if (aperture->type->id == TYPE_LimitEllipse) {
    return fmax(ellipse.a, ellipse.b);
  }
  if (aperture->type->id == TYPE_LimitRectEllipse) {
    const struct sxl_window sides = sides_of(aperture);
    return fmin(fmax(ellipse.a, ellipse.b), sqrt(sides.a * sides.a + sides.b * sides.b));
  }
  if (aperture->type->id == TYPE_LimitPolygon) {
    x = largest_of(sxl_array(aperture, ATTR_X_VERTICES));
    y = largest_of(sxl_array(aperture, ATTR_Y_VERTICES));
  }
  return sqrt(x * x + y * y);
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
