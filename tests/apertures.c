/* Apertures and the other causes of loss. */
#include "support/support.h"

enum { SIDE = 61 };

/* Compares a line of one aperture with `is_inside` on an uneven grid of 100 mm square. */
static void expect_shape(sxl_elements *line, bool (*is_inside)(double x, double y)) {
  point *points = scratch((int64_t)SIDE * SIDE, sizeof *points);
  for (int row = 0; row < SIDE; ++row) {
    for (int column = 0; column < SIDE; ++column) {
      const int i = row * SIDE + column;
      points[i].x = 0.1 * (column + 0.5 * noise(i)) / (SIDE - 1) - 0.05;
      points[i].y = 0.1 * (row + 0.5 * noise(~(uint64_t)i)) / (SIDE - 1) - 0.05;
    }
  }
  sxl_particles *beam = track(line, beam_of(PROTONS, (int64_t)SIDE * SIDE, points), 1);
  int survivors = 0;
  for (int i = 0; i < SIDE * SIDE; ++i) {
    context("at (%g, %g)", points[i].x, points[i].y);
    const bool inside = is_inside(points[i].x, points[i].y);
    EXPECT_FATE(beam, i, inside ? SXL_STATE_ALIVE : SXL_STATE_APERTURE, inside, 0);
    EXPECT_POINT(point_of(beam, i), points[i], 5e-17);
    survivors += inside;
  }
  ck_assert(survivors > 100 && survivors < SIDE * SIDE - 100);
}

static bool in_rectangle(double x, double y) {
  return x >= -0.01 && x <= 0.04 && y >= -0.03 && y <= 0.02;
}

DEVICE_TEST(a_rectangle_has_its_shape) {
  expect_shape(line_of("LimitRect min_x=-0.01 max_x=0.04 min_y=-0.03 max_y=0.02"), in_rectangle);
}

static bool in_ellipse(double x, double y) {
  return hypot(x / 0.045, y / 0.025) <= 1.0;
}

DEVICE_TEST(an_ellipse_has_its_shape) {
  expect_shape(line_of("LimitEllipse a=0.045 b=0.025"), in_ellipse);
}

static bool in_rect_ellipse(double x, double y) {
  return in_ellipse(x, y) && fabs(x) <= 0.04 && fabs(y) <= 0.02;
}

DEVICE_TEST(a_rect_ellipse_has_its_shape) {
  expect_shape(line_of("LimitRectEllipse a=0.045 b=0.025 max_x=0.04 max_y=0.02"), in_rect_ellipse);
}

/* The points within an ellipse of some point of a smaller rectangle. */
static bool in_racetrack(double x, double y) {
  const double nearest_x = fmin(fmax(x, 0.01), 0.02);
  const double nearest_y = fmin(fmax(y, -0.02), 0.01);
  return hypot((x - nearest_x) / 0.02, (y - nearest_y) / 0.01) <= 1.0;
}

DEVICE_TEST(a_racetrack_has_its_shape) {
  static const char rectangle[] = "LimitRacetrack min_x=-0.01 max_x=0.04 min_y=-0.03 max_y=0.02";
  expect_shape(line_of("%s a=0.02 b=0.01", rectangle), in_racetrack);
  expect_shape(line_of("%s", rectangle), in_rectangle);
}

DEVICE_TEST(a_polygon_has_its_shape_whichever_way_it_is_wound) {
  expect_shape(line_of("LimitPolygon x_vertices=-0.01,0.04,0.04,-0.01 "
                       "y_vertices=-0.03,-0.03,0.02,0.02"),
               in_rectangle);
  expect_shape(line_of("LimitPolygon x_vertices=-0.01,-0.01,0.04,0.04,-0.01 "
                       "y_vertices=-0.03,0.02,0.02,-0.03,-0.03"),
               in_rectangle);
}

/* The polygon that in_polygon() tests against. One of this size takes several ops and runs. */
enum { MOST_VERTICES = 701 };
static double outline_x[MOST_VERTICES], outline_y[MOST_VERTICES];
static int vertices;

static sxl_elements *line_of_outline(void) {
  return line_of("LimitPolygon x_vertices=%s y_vertices=%s", list_of(outline_x, vertices),
                 list_of(outline_y, vertices));
}

/* `corners` holds x and y of each vertex, in mm. */
static sxl_elements *polygon(const double (*corners)[2], int count) {
  for (vertices = 0; vertices < count; ++vertices) {
    outline_x[vertices] = 1e-3 * corners[vertices][0];
    outline_y[vertices] = 1e-3 * corners[vertices][1];
  }
  return line_of_outline();
}

static sxl_elements *star(double centre, double radius) {
  vertices = MOST_VERTICES;
  for (int i = 0; i < vertices; ++i) {
    const double angle = 2.0 * (double)PI * i / vertices;
    const double reach = radius * (1.0 + 0.4 * sin(9.0 * angle) + 0.05 * noise(i));
    outline_x[i] = centre + reach * cos(angle);
    outline_y[i] = reach * sin(angle);
  }
  return line_of_outline();
}

/* Sums angles to get the winding number, whereas the kernel counts crossings. */
static bool in_polygon(double x, double y) {
  double angle = 0.0;
  for (int i = 0, j = vertices - 1; i < vertices; j = i++) {
    const double ax = outline_x[j] - x;
    const double ay = outline_y[j] - y;
    const double bx = outline_x[i] - x;
    const double by = outline_y[i] - y;
    angle += atan2(ax * by - ay * bx, ax * bx + ay * by);
  }
  return lround(angle / (2.0 * (double)PI)) % 2 != 0;
}

DEVICE_TEST(a_large_concave_polygon_has_its_shape) {
  expect_shape(star(0.0, 0.03), in_polygon);
}

DEVICE_TEST(a_polygon_need_not_hold_the_origin) {
  expect_shape(star(0.028, 0.016), in_polygon);
}

DEVICE_TEST(a_notch_beside_the_origin_is_outside) {
  static const double notched[][2] = {{-40, -40}, {-40, 40}, {40, 40}, {40, 15},
                                      {4, 2},     {40, -15}, {40, -40}};
  expect_shape(polygon(notched, COUNT_OF(notched)), in_polygon);
}

/* Each edge of the triangle passes nearer to the origin than any vertex lies. */
DEVICE_TEST(a_polygon_may_repeat_its_vertices) {
  static const double triangle[][2] = {{45, 5},   {45, 5},   {-30, -40}, {-20, 45},
                                       {-20, 45}, {-20, 45}, {45, 5}};
  expect_shape(polygon(triangle, COUNT_OF(triangle)), in_polygon);
}

DEVICE_TEST(a_polygon_that_crosses_itself_holds_what_it_winds_round_an_odd_number_of_times) {
  static const double twice[][2] = {{0, 48}, {-28, -39}, {46, 15}, {-46, 15}, {28, -39}};
  expect_shape(polygon(twice, COUNT_OF(twice)), in_polygon);
  ck_assert(!in_polygon(0.0, 0.0));
  static const double thrice[][2] = {{0, 48},   {-21, -43}, {38, 30}, {-47, -11},
                                     {47, -11}, {-38, 30},  {21, -43}};
  expect_shape(polygon(thrice, COUNT_OF(thrice)), in_polygon);
  ck_assert(in_polygon(0.0, 0.0));
  static const double bow_tie[][2] = {{-15, -30}, {-15, 30}, {45, -20}, {45, 20}};
  expect_shape(polygon(bow_tie, COUNT_OF(bow_tie)), in_polygon);
}

DEVICE_TEST(the_origin_may_lie_on_the_boundary_of_a_polygon) {
  static const double on_edge[][2] = {{-30, -20}, {45, 30}, {-30, 40}};
  expect_shape(polygon(on_edge, COUNT_OF(on_edge)), in_polygon);
  static const double on_vertex[][2] = {{0, 0}, {45, -30}, {45, 40}};
  expect_shape(polygon(on_vertex, COUNT_OF(on_vertex)), in_polygon);
}

/* The boundary is half-open, so of two polygons that share an edge, exactly one holds its points.
 */
DEVICE_TEST(a_particle_on_the_axis_is_inside_one_of_two_polygons_that_meet_there) {
  static const char *const halves[] = {"x_vertices=0,0,0.25", "x_vertices=0,0,-0.25"};
  for (int i = 0; i < COUNT_OF(halves); ++i) {
    sxl_elements *line = line_of("LimitPolygon %s y_vertices=-0.25,0.25,0", halves[i]);
    EXPECT_EQUAL(integer_of(track(line, BEAM(PROTONS, {.x = 0.0}), 1), "state", 0),
                 i == 0 ? SXL_STATE_ALIVE : SXL_STATE_APERTURE);
  }
}

static bool in_misaligned_rectangle(double x, double y) {
  const double dx = x - 0.01;
  const double dy = y + 0.005;
  return in_rectangle(dx * cos(0.5) + dy * sin(0.5), dy * cos(0.5) - dx * sin(0.5));
}

/* MAD-X 448 */
DEVICE_TEST(a_misaligned_aperture_is_rolled_about_its_shifted_centre) {
  expect_shape(line_of("LimitRect min_x=-0.01 max_x=0.04 min_y=-0.03 max_y=0.02 "
                       "shift_x=0.01 shift_y=-0.005 rot_s_rad=0.5"),
               in_misaligned_rectangle);
}

DEVICE_TEST(the_boundary_survives) {
  static const char *const shapes[] = {
      "LimitRect max_x=0.25 min_y=-0.125", "LimitEllipse a=0.25 b=0.125",
      "LimitRectEllipse max_x=0.25 max_y=0.125",
      "LimitRacetrack min_x=-0.25 max_x=0.25 min_y=-0.125 max_y=0.125 a=0.1 b=0.1"};
  for (int i = 0; i < COUNT_OF(shapes); ++i) {
    context("%s", shapes[i]);
    sxl_particles *beam = BEAM(PROTONS, {.x = 0.25}, {.x = nextafter(0.25, 1)}, {.y = -0.125},
                               {.y = nextafter(-0.125, -1)});
    track(line_of("%s", shapes[i]), beam, 1);
    for (int j = 0; j < 4; ++j) {
      EXPECT_EQUAL(integer_of(beam, "state", j), j % 2 ? SXL_STATE_APERTURE : SXL_STATE_ALIVE);
    }
  }
}

DEVICE_TEST(a_lost_particle_is_left_as_it_met_the_first_aperture) {
  sxl_elements *before = line_of("Drift length=2; Multipole knl=0,0.3 hxl=0.01; Drift length=1");
  sxl_elements *line = copy_of_line(before);
  add(line, "LimitEllipse a=1e-3; LimitRect max_y=-1; Drift length=5 model=expanded; Cavity "
            "voltage=1e6 lag=90");
  sxl_particles *beam = track(line, beam_of(PROTONS, 1, &generic_point), 3);
  EXPECT_FATE(beam, 0, SXL_STATE_APERTURE, 0, 3);
  EXPECT_POINT(point_of(beam, 0), map(before, PROTONS, generic_point), 2e-17);
}

DEVICE_TEST(the_global_limit_names_the_first_drift_past_it) {
  sxl_elements *line = line_of("Marker");
  for (int i = 0; i < 200; ++i) {
    add(line, "Drift length=1 model=expanded; Multipole knl=0,1e-12");
  }
  sxl_particles *beam = BEAM(PROTONS, {.px = 1 / 130.5}, {.py = -1 / 430.5}, {.px = 1e-3});
  track(line, beam, 3);
  EXPECT_FATE(beam, 0, SXL_STATE_GLOBAL_LIMIT, 0, 1 + 2 * 130);
  EXPECT_NEAR(real_of(beam, "x", 0), 131 / 130.5, 1e-7);
  EXPECT_FATE(beam, 1, SXL_STATE_GLOBAL_LIMIT, 2, 1 + 2 * 30);
  EXPECT_FATE(beam, 2, SXL_STATE_ALIVE, 3, 0);
}

/* Beta is 2.7 times as large at the first lens as at the second. The line is long, so its fused
 * steps test the limit only now and then. */
static sxl_elements *long_fodo_line(void) {
  sxl_elements *line = line_of("Marker");
  for (int i = 0; i < 700; ++i) {
    add(line, "Multipole knl=0,0.2; Drift length=4.6; Multipole knl=0,-0.2; Drift length=4.6");
  }
  return line;
}

static sxl_particles *beam_up_to_the_limit(int count) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int i = 0; i < count; ++i) {
    set_real(beam, i % 2 == 0 ? "x" : "py", i, (i % 2 == 0 ? 0.9 : 0.11) * i / count);
  }
  return beam;
}

DEVICE_TEST(particles_near_the_global_limit_have_the_fates_of_a_trace) {
  enum { COUNT = 400 };
  sxl_elements *line = long_fodo_line();
  sxl_particles *tracked = track(line, beam_up_to_the_limit(COUNT), 1);
  sxl_particles *traced = beam_up_to_the_limit(COUNT);
  OK(sxl_job_trace(job_for(line, traced), 0, places_in(line), 1));
  sxl_particles *small = track(line, BEAM(PROTONS, {.x = 0.9 * 2 / COUNT}), 1);
  EXPECT_POINT(point_of(tracked, 2), point_of(small, 0), 0);
  int lost = 0;
  for (int i = 0; i < COUNT; ++i) {
    context("particle %d", i);
    const int64_t state = integer_of(traced, "state", i);
    EXPECT_FATE(tracked, i, state, state > 0, integer_of(traced, "at_element", i));
    lost += state <= 0;
    if (state > 0) {
      EXPECT_POINT(point_of(tracked, i), point_of(traced, i), 1e-10);
    }
  }
  ck_assert(lost > COUNT / 20 && lost < COUNT / 2);
}

DEVICE_TEST(the_global_limit_can_be_lifted) {
  sxl_elements *line = line_of("Drift length=100 model=expanded");
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  EXPECT_NEAR(map(line, PROTONS, (point){.px = 0.5}).x, 50, 0);
}

DEVICE_TEST(what_is_not_a_particle_is_lost_at_once) {
  sxl_particles *beam = BEAM(PROTONS, {.x = NAN}, {.py = INFINITY}, {.zeta = -INFINITY},
                             {.delta = -1.0}, {.delta = -3.0}, {.x = 1e-3});
  track(line_of("Drift length=1; LimitEllipse a=0.1; Drift length=1"), beam, 2);
  for (int i = 0; i < 5; ++i) {
    context("particle %d", i);
    EXPECT_FATE(beam, i, SXL_STATE_UNPHYSICAL, 0, 0);
  }
  EXPECT_FATE(beam, 5, SXL_STATE_ALIVE, 2, 0);
}

DEVICE_TEST(an_overflow_is_a_loss_with_finite_coordinates) {
  sxl_elements *line = line_of("Drift length=1; Multipole knl=0,0,0,0,0,0,1e300; Drift length=1");
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  sxl_particles *beam = track(line, BEAM(PROTONS, {.x = 1e3}), 2);
  EXPECT_FATE(beam, 0, SXL_STATE_UNPHYSICAL, 0, 1);
  EXPECT_POINT(point_of(beam, 0), (point){.x = 1e3}, 0);
}
