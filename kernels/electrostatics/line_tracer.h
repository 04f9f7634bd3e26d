/* Traces lines of the field of point charges: dr/ds = E / |E|, by the classical Runge-Kutta rule.
 *
 * A step is as long as lets the line turn by a given angle, and is tried again if it turns further.
 * A line's state is all that its future depends on, so lines may be shared out in any way. */
#ifndef SXL_KERNELS_ELECTROSTATICS_LINE_TRACER_H
#define SXL_KERNELS_ELECTROSTATICS_LINE_TRACER_H

#include "kernels/electrostatics/coulomb.h"

enum sxl_line_end { LINE_GOES_ON, LINE_AT_CHARGE, LINE_AT_BOUNDARY, LINE_AT_NULL, LINE_TOO_LONG };

/* A new line has its seed as its position, and is otherwise zero. */
struct sxl_field_line {
  double position[SXL_AXES], tangent[SXL_AXES];
  double distance; /* To the nearest charge, softened. */
  double step;
  int64_t seed;
  int32_t points, fresh_points; /* In all, and in this launch's trail. */
  int32_t end, charge;
};

/* The trails can hold `attempts` points of each line. */
enum { LINES_STATES = CHARGES_ARRAYS, LINES_TRAILS };

struct sxl_field_lines_pass {
  struct sxl_charge_range charge_range;
  double low[SXL_AXES], high[SXL_AXES];
  double sense;            /* 1 along the field, -1 against it. */
  double capture_distance; /* Softened. */
  double angle, least_step, longest_step;
  int32_t most_points, attempts;
  int64_t count;
};

enum { RUNGE_KUTTA_STAGES = 4, BISECTIONS = 53 };

/* One try at a step. Its last evaluation is at its end, and so also starts the next. */
struct attempt {
  double point[SXL_AXES], tangent[SXL_AXES];
  double weighted[SXL_AXES]; /* The sum of the stages' tangents. */
  double distance, turn_squared;
};

INLINE double shorter(double a, double b) {
  return a < b ? a : b;
}

INLINE double longer(double a, double b) {
  return a < b ? b : a;
}

INLINE double squared_gap(const double *a, const double *b) {
  double square = 0.0;
  EACH_AXIS (axis) {
    square += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  }
  return square;
}

/* Moves the attempt to the point of its next evaluation. */
INLINE void aim(struct attempt *attempt, const struct sxl_field_line *line, int stage) {
  const double step = stage < 2 ? 0.5 * line->step : line->step;
  EACH_AXIS (a) {
    const double tangent = attempt->tangent[a];
    attempt->weighted[a] += stage == 1 || stage == 2 ? 2.0 * tangent : tangent;
    const double slope = stage == RUNGE_KUTTA_STAGES - 1 ? attempt->weighted[a] / 6.0 : tangent;
    attempt->point[a] = line->position[a] + step * slope;
  }
}

/* The direction of a field that vanishes is zero. Dividing first keeps the squares in range. */
INLINE void find_direction(const struct field *field, double sense, union lanes *direction) {
  const real largest = larger(magnitude(field->along[0]),
                              larger(magnitude(field->along[1]), magnitude(field->along[2])));
  real square = SPLAT(0.0);
  EACH_AXIS (a) {
    direction[a].all = field->along[a] / largest;
    square = FMA(direction[a].all, direction[a].all, square);
  }
  const real factor = sense / root(square);
  EACH_AXIS (a) {
    direction[a].all = CHOOSE(LESS(0.0, square), direction[a].all * factor, 0.0);
  }
}

INLINE void attempt_steps(const struct sxl_field_lines_pass *pass, const struct worker *worker,
                          const struct sxl_field_line *lines, struct attempt *attempts) {
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const double *tangent = lines[lane].tangent;
    const struct attempt start = {.tangent = {tangent[0], tangent[1], tangent[2]}};
    attempts[lane] = start;
  }
  for (int stage = 0; stage < RUNGE_KUTTA_STAGES; ++stage) {
    union lanes points[SXL_AXES];
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      aim(&attempts[lane], &lines[lane], stage);
      EACH_AXIS (a) {
        points[a].lane[lane] = attempts[lane].point[a];
      }
    }
    const real place[SXL_AXES] = {points[0].all, points[1].all, points[2].all};
    struct field field = empty_field();
    add_field(&field, &pass->charge_range, worker, place);
    union lanes direction[SXL_AXES];
    union lanes distance;
    find_direction(&field, pass->sense, direction);
    distance.all = root(field.least_square);
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      struct attempt *attempt = &attempts[lane];
      EACH_AXIS (a) {
        attempt->tangent[a] = direction[a].lane[lane];
      }
      attempt->distance = distance.lane[lane];
      attempt->turn_squared =
          longer(squared_gap(attempt->tangent, lines[lane].tangent), attempt->turn_squared);
    }
  }
}

INLINE int is_in_box(const struct sxl_field_lines_pass *pass, const double *point) {
  int inside = 1;
  EACH_AXIS (a) {
    inside &= pass->low[a] <= point[a] && point[a] <= pass->high[a];
  }
  return inside;
}

/* Ends a step where it leaves the box, on the cubic that has its ends and their tangents. */
INLINE void cut_at_boundary(const struct sxl_field_lines_pass *pass,
                            const struct sxl_field_line *line, struct attempt *attempt) {
  double outside[SXL_AXES] = {attempt->point[0], attempt->point[1], attempt->point[2]};
  double inside = 0.0;
  double width = 1.0;
  for (int i = 0; i < BISECTIONS; ++i) {
    width *= 0.5;
    const double t = inside + width;
    double point[SXL_AXES];
    EACH_AXIS (a) {
      const double bend = (1.0 - t) * line->tangent[a] - t * attempt->tangent[a];
      const double rise = attempt->point[a] - line->position[a];
      point[a] =
          line->position[a] + t * (t * (3.0 - 2.0 * t) * rise + (1.0 - t) * line->step * bend);
    }
    const int fits = is_in_box(pass, point);
    inside = fits ? t : inside;
    EACH_AXIS (a) {
      outside[a] = fits ? outside[a] : point[a];
    }
  }
  EACH_AXIS (a) {
    attempt->point[a] = shorter(longer(outside[a], pass->low[a]), pass->high[a]);
  }
}

/* The first of the charges that are nearest. */
INLINE int32_t nearest_charge(const struct sxl_charge_range *charge_range,
                              const struct worker *worker, const double *point) {
  GLOBAL const double *charge = (GLOBAL const double *)worker->arrays[CHARGES_DOUBLE];
  int32_t found = 0;
  double least = (double)INFINITY;
  for (int32_t i = 0; i < charge_range->end * SXL_QUARTET; ++i, charge += SXL_AXES + 1) {
    const double position[SXL_AXES] = {charge[0], charge[1], charge[2]};
    const double square = squared_gap(point, position);
    found = square < least ? i : found;
    least = shorter(square, least);
  }
  return found;
}

/* The next step aims a little below the angle, so that few are refused. */
INLINE double step_factor(const struct sxl_field_lines_pass *pass, double turn_squared) {
  const double turn = first_lane(root(SPLAT(turn_squared)));
  return longer(0.2, shorter(0.8 * pass->angle / turn, 2.0));
}

/* Takes or refuses an attempt. A new line's first attempt is a step of no length, which finds its
 * tangent. */
INLINE void advance_line(const struct sxl_field_lines_pass *pass, struct sxl_field_line *line,
                         struct attempt *attempt, GLOBAL double *trail) {
  const int is_new = line->points == 0;
  const double step =
      is_new ? pass->longest_step : line->step * step_factor(pass, attempt->turn_squared);
  if (!is_new && attempt->turn_squared > pass->angle * pass->angle) {
    line->step = step;
    line->end = step < pass->least_step ? LINE_AT_NULL : LINE_GOES_ON;
    return;
  }
  const int leaves = !is_in_box(pass, attempt->point);
  if (leaves) {
    cut_at_boundary(pass, line, attempt);
  }
  /* A line may start close to the charge that it leaves. */
  const int is_captured =
      attempt->distance < pass->least_step ||
      (attempt->distance <= pass->capture_distance && attempt->distance < line->distance);
  EACH_AXIS (a) {
    trail[line->fresh_points * SXL_AXES + a] = line->position[a] = attempt->point[a];
    line->tangent[a] = attempt->tangent[a];
  }
  ++line->fresh_points;
  ++line->points;
  line->distance = attempt->distance;
  /* The field changes over the distance to a charge, even where the line is straight. */
  const double reach = shorter(2.5 * pass->angle, 0.5) * attempt->distance;
  line->step = shorter(shorter(step, pass->longest_step), reach);
  const double zero[SXL_AXES] = {0.0, 0.0, 0.0};
  line->end = leaves                                    ? LINE_AT_BOUNDARY
              : is_captured                             ? LINE_AT_CHARGE
              : squared_gap(line->tangent, zero) == 0.0 ? LINE_AT_NULL
              : line->points == pass->most_points       ? LINE_TOO_LONG
                                                        : LINE_GOES_ON;
}

INLINE void pass_field_lines(const struct sxl_field_lines_pass *pass, const struct worker *worker) {
  GLOBAL struct sxl_field_line *states =
      (GLOBAL struct sxl_field_line *)worker->arrays[LINES_STATES];
  GLOBAL double *trails = (GLOBAL double *)worker->arrays[LINES_TRAILS];
  EACH_VECTOR (first, worker, pass->count) {
    struct sxl_field_line lines[SXL_LANES];
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const struct sxl_field_line idle = {.end = LINE_AT_NULL};
      lines[lane] = idle;
      if (first + lane < pass->count) {
        lines[lane] = states[first + lane];
      }
      lines[lane].fresh_points = 0;
    }
    /* A GPU's thread must keep step with its team, even when its own lines have ended. */
    for (int i = 0, busy = 1; i < pass->attempts && (SXL_STAGED || busy); ++i) {
      struct attempt attempts[SXL_LANES];
      attempt_steps(pass, worker, lines, attempts);
      busy = 0;
      for (int lane = 0; lane < SXL_LANES; ++lane) {
        if (lines[lane].end == LINE_GOES_ON) {
          advance_line(pass, &lines[lane], &attempts[lane],
                       trails + (first + lane) * pass->attempts * SXL_AXES);
          busy = 1;
        }
      }
    }
    for (int lane = 0; lane < SXL_LANES && first + lane < pass->count; ++lane) {
      if (lines[lane].end == LINE_AT_CHARGE) {
        lines[lane].charge = nearest_charge(&pass->charge_range, worker, lines[lane].position);
      }
      states[first + lane] = lines[lane];
    }
  }
}

#endif
