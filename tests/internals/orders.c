/* Tapes to high order, where the maps have fits, short series and singular formulas. */
#include "internals/curves.h"

enum { ORDER = 12 };

static struct expansion expansion_of(const sxl_elements *line, point start, point direction) {
  const struct sxl_flow flow = flow_of(line);
  struct expansion found;
  OK(expand_curve(&flow, (struct curve){.start = start, .direction = direction}, ORDER, &found));
  return found;
}

/* Each term agrees to a part of its own size, or of the first term's. */
static void expect_same_expansion(const struct expansion *a, const struct expansion *b,
                                  double tolerance) {
  for (int k = 1; k <= ORDER; ++k) {
    EXPECT_NEAR(distance(a->terms[k], b->terms[k]), 0.0, tolerance * size_of(b->terms[k]));
  }
}

static long double factorial_of(int64_t n) {
  return n > 1 ? n * factorial_of(n - 1) : 1.0L;
}

HOST_TEST(functions_have_their_taylor_series) {
  const long double at = 0.15L;
  const long double step = 0.03L;
  const long double x = at + step;
  const long double r = sqrtl(x);
  const long double exact[] = {r,
                               expl(x),
                               logl(x),
                               sinl(x),
                               cosl(x),
                               atanl(x),
                               atanl(r) / r,
                               cosl(r),
                               sinl(r) / r,
                               (1 - cosl(r)) / x,
                               (r - sinl(r)) / (r * x)};
  for (int i = 0; i < COUNT_OF(exact); ++i) {
    double coefficients[25];
    sxl_expand_function(NODE_ROOT + i, (double)at, COUNT_OF(coefficients) - 1, coefficients);
    long double sum = 0.0L;
    for (int k = COUNT_OF(coefficients) - 1; k >= 0; --k) {
      sum = sum * step + coefficients[k];
    }
    context("function %d", i);
    EXPECT_NEAR(sum, exact[i], 5e-16);
  }
}

/* With no field, each model is an exact drift in a frame that turns. The polar drift has series of
 * the eighth order, and the sector has the fit of an arc tangent. */
HOST_TEST(the_models_of_a_bend_agree_to_any_order) {
  const point direction = {{0.1, 0.3, -0.1, 0.4, 0.0, 0.1}};
  const struct expansion polar = expansion_of(
      line_of("Bend length=1 angle=0.01 k0=0 model=rot-kick-rot num_multipole_kicks=1"),
      (point){.x = 0}, direction);
  const struct expansion sector = expansion_of(
      line_of("Bend length=1 angle=0.01 k0=0 model=bend-kick-bend"), (point){.x = 0}, direction);
  expect_same_expansion(&polar, &sector, 1e-11);

  const char *edges = "edge_entry_active=0 edge_exit_active=0 model=bend-kick-bend";
  const struct expansion whole =
      expansion_of(line_of("Bend length=1 angle=0.95 %s", edges), generic_point, direction);
  const struct expansion parts = expansion_of(
      line_of("Bend length=0.6 angle=0.57 %s; Bend length=0.4 angle=0.38 %s", edges, edges),
      generic_point, direction);
  expect_same_expansion(&parts, &whole, 1e-10);
}

/* The whole quadrupole doubles its angle, and its parts do not. */
HOST_TEST(a_quadrupole_is_chromatic_to_any_order) {
  const point direction = {.delta = 1.0};
  const struct expansion whole = expansion_of(
      line_of("Quadrupole length=2 k1=0.9 model=mat-kick-mat"), generic_point, direction);
  const struct expansion parts =
      expansion_of(line_of("Quadrupole length=1 k1=0.9 model=mat-kick-mat;"
                           "Quadrupole length=1 k1=0.9 model=mat-kick-mat"),
                   generic_point, direction);
  expect_same_expansion(&parts, &whole, 1e-12);
}

static sxl_elements *gaussian_lens(double sigma_x, double sigma_y) {
  return line_of("BeamBeamBiGaussian2D other_beam_q0=1 other_beam_num_particles=1e12 "
                 "other_beam_Sigma_11=%a other_beam_Sigma_33=%a",
                 sigma_x * sigma_x, sigma_y * sigma_y);
}

/* The field of a round beam goes as (1 - exp(-r^2 / 2)) / r. */
HOST_TEST(a_round_beam_has_its_series_at_the_centre) {
  const struct expansion found =
      expansion_of(gaussian_lens(1e-3, 1e-3), (point){.x = 0}, (point){.x = 0.6e-3, .y = 0.8e-3});
  for (int64_t n = 0; 2 * n + 1 <= ORDER; ++n) {
    const long double expected = found.terms[1].px * powl(-0.5L, n) / factorial_of(n + 1);
    EXPECT_NEAR(found.terms[2 * n + 1].px, expected, 1e-12 * fabsl(expected));
    EXPECT_NEAR(found.terms[2 * n + 1].py, expected * 4 / 3, 1e-12 * fabsl(expected));
    EXPECT_NEAR(found.terms[2 * n].px, 0.0, 0.0);
  }
  ck_assert(found.terms[1].px != 0.0);
}

/* Tracking takes the field from Faddeeva's function, and tapes from an integral. */
HOST_TEST(the_series_of_a_flat_beam_sums_to_its_field) {
  static const double sizes[][2] = {{1e-3, 1e-6}, {1e-4, 1e-3}, {1e-3, 0.999e-3}};
  static const double distances[] = {0.0, 1e-3, 1.0, 4.0, 30.0};
  for (int i = 0; i < COUNT_OF(sizes) * COUNT_OF(distances); ++i) {
    const double *sigma = sizes[i % COUNT_OF(sizes)];
    const double away = distances[i / COUNT_OF(sizes)];
    context("sizes %g and %g, at %g sigma", sigma[0], sigma[1], away);
    const sxl_elements *line = gaussian_lens(sigma[0], sigma[1]);
    const point start = {.x = away * sigma[0], .y = -0.7 * away * sigma[1]};
    const point direction = {.x = 0.12 * sigma[0], .y = 0.16 * sigma[1]};
    const struct expansion found = expansion_of(line, start, direction);
    const struct sxl_flow flow = flow_of(line);
    point end;
    ck_assert(pass(&flow, (point){.x = start.x + direction.x, .y = start.y + direction.y}, &end));
    const double kick = hypot(end.px, end.py);
    for (int k = 0; k <= ORDER; ++k) {
      end.px -= found.terms[k].px;
      end.py -= found.terms[k].py;
    }
    EXPECT_NEAR(hypot(end.px, end.py), 0.0, 1e-11 * kick);
  }
}

/* The horizontal kick is even in y, so on the axis it has no slope in y. */
HOST_TEST(a_table_has_the_mean_slope_on_a_node) {
  const struct sxl_flow flow = flow_of(
      line_of("KickMapTable kicks x=-0.01,0,0.01 y=-0.01,0,0.01 xkick=1,2,5,-1,0,3,1,2,5 "
              "ykick=0,0,0,0,0,0,0,0,0; KickMap table=kicks length=0 rigidity=10 num_slices=1"));
  struct sxl_jet jet = jet_at(&flow, (point){.x = 1e-19, .y = -1e-19});
  OK(sxl_jet_advance(&flow, 0, 2, &jet));
  EXPECT_NEAR(jet.matrix[0][FIELD_PX][FIELD_Y], 0.0, 1e-12);
  EXPECT_NEAR(fabs(jet.matrix[0][FIELD_PX][FIELD_X]), 2.0, 1e-12);
}
