#include "derivatives/differences.h"

/* Three sizes of step cancel the errors of the second and the fourth order. */
enum { SIZES = 3, MOST_POINTS = SIZES << SXL_DIFFERENCED_ORDER };
static const double size_weights[SIZES] = {1.5, -0.6, 0.1};

/* By the degree. The first is small beside a beam's size. The others are as small as rounding
 * allows, for an orbit of millimetres. Functions vary more slowly with zeta and delta. */
static const double transverse_steps[SXL_DIFFERENCED_ORDER] = {0x1p-21, 0x1p-18, 0x1p-16};
#define LONGITUDINAL_FACTOR 32.0

bool sxl_next_monomial(struct sxl_monomial *monomial, int order) {
  int last = monomial->degree - 1;
  while (last >= 0 && monomial->factors[last] == SXL_PHASE_SPACE - 1) {
    --last;
  }
  if (last < 0) {
    *monomial = (struct sxl_monomial){.degree = monomial->degree + 1};
    return monomial->degree <= order;
  }
  const int factor = monomial->factors[last] + 1;
  while (last < monomial->degree) {
    monomial->factors[last++] = factor;
  }
  return true;
}

static double median(const struct sxl_user_call *call, int64_t index, int64_t draw) {
  (void)call;
  (void)index;
  (void)draw;
  return 0.5;
}

static void emit_nothing(const struct sxl_user_call *call, int64_t index, const double *given) {
  (void)call;
  (void)index;
  (void)given;
}

struct points {
  double variables[USER_VARIABLES][MOST_POINTS];
};

static void fill_points(const struct sxl_user_arguments *user, struct points *points) {
  for (int v = 0; v < USER_VARIABLES; ++v) {
    for (int i = 0; i < MOST_POINTS; ++i) {
      points->variables[v][i] = user->variables[v];
    }
  }
}

static void call_on(const struct sxl_user_arguments *user, struct points *points, int count) {
  struct sxl_user_call call = {.count = count, .random = median, .emit = emit_nothing};
  for (int v = 0; v < USER_VARIABLES; ++v) {
    call.variables[v] = points->variables[v];
  }
  user->code->function(user->code->user, count, call.variables, user->constants,
                       user->parameter_count, user->parameters, user->table_count, user->table);
}

void sxl_call_user(const struct sxl_user_arguments *user, double variables[USER_VARIABLES]) {
  struct points points;
  fill_points(user, &points);
  call_on(user, &points, 1);
  for (int v = 0; v < USER_VARIABLES; ++v) {
    variables[v] = points.variables[v][0];
  }
}

/* A derivative is the product of one central difference for each factor, so its points are the
 * corners of a box. */
void sxl_difference_user(const struct sxl_user_arguments *user, const struct sxl_monomial *monomial,
                         double coefficients[SXL_PHASE_SPACE]) {
  const int degree = monomial->degree;
  const int count = SIZES << degree;
  struct points before;
  double weights[MOST_POINTS];
  fill_points(user, &before);
  for (int point = 0; point < count; ++point) {
    const int size = point >> degree;
    weights[point] = size_weights[size];
    for (int i = 0, repeats = 0; i < degree; ++i) {
      const int field = monomial->factors[i];
      const double step = (point >> i & 1 ? -1 - size : 1 + size) * transverse_steps[degree - 1] *
                          (field < FIELD_ZETA ? 1.0 : LONGITUDINAL_FACTOR);
      repeats = i > 0 && field == monomial->factors[i - 1] ? repeats + 1 : 1;
      before.variables[field][point] += step;
      weights[point] /= 2.0 * step * repeats;
    }
  }
  struct points after = before;
  call_on(user, &after, count);
  /* Only changes are differenced, so what the function leaves alone is exact. */
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    const double *from = before.variables[field];
    const double *to = after.variables[field];
    double sum = 0.0;
    for (int point = 0; point < count; point += 2) {
      sum += weights[point] * ((to[point] - from[point]) - (to[point + 1] - from[point + 1]));
    }
    coefficients[field] = sum + (degree == 1 && monomial->factors[0] == field);
  }
}
