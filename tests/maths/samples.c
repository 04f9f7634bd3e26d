#include "maths/samples.h"

#include "support/fixtures.h"

static uint64_t draws;

static double between(double low, double high) {
  return low + (high - low) * (0.5 + 0.5 * noise(draws++));
}

/* Even in the exponent. */
static double of_any_size(int lowest, int highest) {
  const double mantissa = between(1.0, 2.0);
  return ldexp(mantissa, (int)floor(between(lowest, highest)));
}

static double of_any_sign(double value) {
  return noise(draws++) < 0.0 ? -value : value;
}

/* From a few ulp to a part in a thousand away, and often the value itself. */
static double next_to(double value) {
  return value * (1.0 + of_any_sign(of_any_size(-60, -10)));
}

static double whole(double most) {
  return rint(between(-most, most));
}

static double angle(int kind) {
  switch (kind) {
  case 0:
    return between(-7.0, 7.0);
  case 1:
    return between(-1e9, 1e9);
  case 2:
    return of_any_sign(of_any_size(-1074, 29));
  default: {
    /* The zeros, and the points where the reduction switches. */
    const double eighths = whole(of_any_size(0, 30));
    return next_to(fma(eighths, 0.5 * HALF_PI, eighths * 0.5 * HALF_PI_TAIL));
  }
  }
}

static double cycles(int kind) {
  switch (kind) {
  case 0:
    return between(-1.0, 1.0);
  case 1:
    return of_any_sign(of_any_size(0, 60));
  case 2:
    return of_any_sign(of_any_size(-1074, 1023));
  default:
    return next_to(whole(40) / 8.0);
  }
}

static double exponent(int kind) {
  switch (kind) {
  case 0:
    return between(-708.0, 709.0);
  case 1:
    return between(-2.0, 2.0);
  case 2:
    return of_any_sign(of_any_size(-1074, 9));
  default:
    return next_to(0.5 * LOG_TWO * whole(2030));
  }
}

static double positive(int kind) {
  switch (kind) {
  case 0:
    return of_any_size(-1022, 1024);
  case 1:
    return between(0.3, 3.0);
  case 2:
    return next_to(1.0);
  default: {
    const double switch_point = next_to(sqrt(2.0));
    return ldexp(switch_point, (int)whole(4));
  }
  }
}

static double slope(int kind) {
  static const double switch_points[] = {0.4375, 0.5, 0.72, 1.0};
  switch (kind) {
  case 0:
    return between(0.0, 1.0);
  case 1:
    return between(0.4, 0.8);
  case 2:
    return of_any_size(-60, 0);
  default:
    return next_to(switch_points[(int)between(0.0, 3.99)]);
  }
}

static void draw_point(int i, double *y, double *x) {
  const double run = of_any_size(-430, 497);
  const double rise = i % 5 == 0 ? of_any_size(-498, 498) : run * slope(i % 4);
  *y = of_any_sign(i % 3 == 0 ? run : rise);
  *x = of_any_sign(i % 3 == 0 ? rise : run);
}

enum { EDGES = 6 };

/* 29 pi / 2 and 204551 pi / 2 are unusually close to doubles. */
static const double edges[FUNCTIONS][EDGES][2] = {
    [SIN] = {{0.0}, {1e9}, {-1e9}, {0x1p-1074}, {0x1.6c6cbc45dc8dep+6}, {0x1.39c6fd67805a7p+19}},
    [COS] = {{0.0}, {1e9}, {-1e9}, {0x1p-1074}, {0x1.6c6cbc45dc8dep+5}, {0x1.39c6fd67805a7p+18}},
    [SIN_OF_CYCLES] = {{0.0}, {0.5}, {-0.25}, {0x1p-1074}, {DBL_MAX}, {0x1p51 + 0.5}},
    [COS_OF_CYCLES] = {{0.0}, {0.5}, {-0.25}, {0x1p-1074}, {DBL_MAX}, {0x1p51 + 0.5}},
    [EXP] = {{0.0}, {-708.0}, {709.0}, {0x1p-1074}, {1.0}, {-1.0}},
    [LOG] = {{1.0}, {DBL_MIN}, {DBL_MAX}, {1.0 + 0x1p-52}, {1.0 - 0x1p-53}, {2.0}},
    [ATAN2] = {{0, 1}, {0, -1}, {-1, 0}, {1e-150, 1e150}, {1e150, -1e-150}, {-1e-150, -1e150}}};

const struct samples *samples_for(enum function function) {
  static double (*const draw[FUNCTIONS])(int kind) = {
      [SIN] = angle,    [COS] = angle,   [SIN_OF_CYCLES] = cycles, [COS_OF_CYCLES] = cycles,
      [EXP] = exponent, [LOG] = positive};
  struct samples *samples = scratch(1, sizeof *samples);
  draws = (uint64_t)function << 32;
  for (int i = 0; i < SAMPLES; ++i) {
    if (i < EDGES) {
      samples->a[i] = edges[function][i][0];
      samples->b[i] = edges[function][i][1];
    } else if (function == ATAN2) {
      draw_point(i, &samples->a[i], &samples->b[i]);
    } else {
      samples->a[i] = draw[function](i % 4);
    }
  }
  return samples;
}
