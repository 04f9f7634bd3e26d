/* The dynamic aperture. An item is one point of a polar grid. Its word is the turns that it
 * survived, plus STATE_UNIT times 1 - state if it was lost. */
#include "kernels/math/maths.h"
#include "studies/orbit.h"
#include "studies/range.h"

enum { DA_R_MAX = AMPLITUDE_OPTIONS, DA_STEPS, DA_ANGLE_MIN, DA_ANGLE_MAX, DA_ANGLES };

static const struct sxl_option options[] = {
    SXL_STUDY_OPTIONS(1000),
    SXL_AMPLITUDE_OPTIONS,
    [DA_R_MAX] = {"r_max", 0, 0, 1e9, false},
    [DA_STEPS] = {"steps", 100, 1, 1e7, true},
    [DA_ANGLE_MIN] = {"angle_min", 0, -1e3, 1e3, false},
    [DA_ANGLE_MAX] = {"angle_max", HALF_PI, -1e3, 1e3, false},
    [DA_ANGLES] = {"angles", 21, 1, 1e7, true},
    {0}};

/* Enough marks for three in each decade of the option "turns". */
enum { MOST_MARKS = 40 };

#define STATE_UNIT ((int64_t)1 << 48)

/* Checkpoints of release 0.1 hold only the turns. */
enum { UNKNOWN_STATE = -99 };

static int64_t turns_in(union sxl_word word) {
  return word.integer % STATE_UNIT;
}

static int64_t state_in(union sxl_word word, int64_t last_turn) {
  return word.integer < last_turn ? UNKNOWN_STATE : 1 - word.integer / STATE_UNIT;
}

struct grid {
  int64_t variants, angles, steps;
};

static struct grid grid_of(const struct sxl_study_run *run) {
  return (struct grid){run->variants, (int64_t)run->options[DA_ANGLES],
                       (int64_t)run->options[DA_STEPS]};
}

static double radius_after(const struct sxl_study_run *run, double steps) {
  return run->options[DA_R_MAX] * steps / run->options[DA_STEPS];
}

/* Each direction lies in the middle of its sector. Motion that starts in the horizontal plane may
 * stay there, so a direction along an axis would show an aperture that no real beam has. */
static double angle_of(const struct sxl_study_run *run, int64_t direction) {
  const double *option = run->options;
  return option[DA_ANGLE_MIN] + (option[DA_ANGLE_MAX] - option[DA_ANGLE_MIN]) *
                                    ((double)direction + 0.5) / option[DA_ANGLES];
}

static int32_t plan(struct sxl_study_run *run) {
  double *option = run->options;
  SXL_TRY(sxl_plan_amplitudes(run, option[DA_R_MAX] > 0.0));
  if (option[DA_R_MAX] == 0.0) {
    struct sxl_range range;
    SXL_TRY(sxl_find_range(run, angle_of(run, 0), angle_of(run, grid_of(run).angles - 1), &range));
    option[DA_R_MAX] = range.radius;
    /* A flat aperture needs more steps, to resolve its narrow side. */
    if (!run->is_set[DA_STEPS]) {
      option[DA_STEPS] *= fmin(ceil(range.radius / range.least / 3.0), 4.0);
    }
  }
  run->plan.items = grid_of(run).angles * grid_of(run).steps;
  run->plan.item_words = 1;
  return SXL_OK;
}

static int32_t make(struct sxl_study_run *run, const struct sxl_study_part *part,
                    sxl_particles **particles) {
  SXL_TRY(sxl_study_create_particles(run, part, particles));
  const int64_t steps = grid_of(run).steps;
  for (int64_t i = 0; i < part->count; ++i) {
    const int64_t item = part->begin + i;
    const double radius = radius_after(run, (double)(item % steps + 1));
    const struct phasor unit = sxl_phasor(angle_of(run, item / steps));
    sxl_reals(*particles, FIELD_X)[i] = radius * unit.cos;
    sxl_reals(*particles, FIELD_Y)[i] = radius * unit.sin;
  }
  return sxl_place_at_amplitudes(run, part->variant, *particles);
}

static int32_t collect(struct sxl_study_run *run, const struct sxl_study_part *part) {
  union sxl_word *survived = sxl_item_words(run, part->variant, part->begin);
  for (int64_t i = 0; i < part->count; ++i) {
    const int64_t state = sxl_integers(part->particles, FIELD_STATE)[part->first + i];
    survived[i].integer = sxl_integers(part->particles, FIELD_AT_TURN)[part->first + i] +
                          (state > 0 ? 0 : STATE_UNIT * (1 - state));
  }
  return SXL_OK;
}

/* ---- The result ----------------------------------------------------------------------------- */

/* The numbers of turns that the aperture is given for: 1, 2, 5, 10 and so on, and the last. */
struct marks {
  int64_t turns[MOST_MARKS];
  int64_t count;
};

static struct marks marks_until(int64_t last) {
  struct marks marks = {0};
  for (int64_t turns = 1; turns < last; ++marks.count) {
    marks.turns[marks.count] = turns;
    turns = marks.count % 3 == 1 ? turns / 2 * 5 : turns * 2;
  }
  marks.turns[marks.count++] = last;
  return marks;
}

static int32_t add_grid(const struct sxl_study_run *run, const struct marks *marks,
                        struct sxl_table_builder *table) {
  const struct grid grid = grid_of(run);
  double *angles = sxl_table_add_reals(table, "angle", SXL_SHAPE(grid.angles));
  double *radii = sxl_table_add_reals(table, "radius", SXL_SHAPE(grid.steps));
  int64_t *turns = sxl_table_add_integers(table, "turn", SXL_SHAPE(marks->count));
  int64_t *survived =
      sxl_table_add_integers(table, "survived", SXL_SHAPE(grid.variants, grid.angles, grid.steps));
  int64_t *states =
      sxl_table_add_integers(table, "state", SXL_SHAPE(grid.variants, grid.angles, grid.steps));
  SXL_TRY(table->status);
  for (int64_t direction = 0; direction < grid.angles; ++direction) {
    angles[direction] = angle_of(run, direction);
  }
  for (int64_t step = 0; step < grid.steps; ++step) {
    radii[step] = radius_after(run, (double)(step + 1));
  }
  for (int64_t mark = 0; mark < marks->count; ++mark) {
    turns[mark] = marks->turns[mark];
  }
  for (int64_t item = 0; item < run->word_count; ++item) {
    survived[item] = turns_in(run->words[item]);
    states[item] = state_in(run->words[item], run->plan.last_turn);
  }
  return SXL_OK;
}

/* Islands beyond the first loss do not count. */
static int64_t stable_steps(const struct sxl_study_run *run, int64_t variant, int64_t direction,
                            int64_t turns) {
  const int64_t steps = grid_of(run).steps;
  const union sxl_word *survived = sxl_item_words(run, variant, direction * steps);
  int64_t stable = 0;
  while (stable < steps && turns_in(survived[stable]) >= turns) {
    ++stable;
  }
  return stable;
}

static int32_t add_apertures(const struct sxl_study_run *run, const struct marks *marks,
                             struct sxl_table_builder *table) {
  const struct grid grid = grid_of(run);
  const int64_t cells = marks->count * grid.angles;
  double *apertures =
      sxl_table_add_reals(table, "aperture", SXL_SHAPE(grid.variants, marks->count, grid.angles));
  double *minima = sxl_table_add_reals(table, "minimum", SXL_SHAPE(marks->count, grid.angles));
  double *means = sxl_table_add_reals(table, "mean", SXL_SHAPE(marks->count, grid.angles));
  SXL_TRY(table->status);
  for (int64_t cell = 0; cell < cells; ++cell) {
    int64_t least = grid.steps;
    int64_t sum = 0;
    for (int64_t variant = 0; variant < grid.variants; ++variant) {
      const int64_t stable =
          stable_steps(run, variant, cell % grid.angles, marks->turns[cell / grid.angles]);
      apertures[variant * cells + cell] = radius_after(run, (double)stable);
      least = stable < least ? stable : least;
      sum += stable;
    }
    minima[cell] = radius_after(run, (double)least);
    means[cell] = radius_after(run, (double)sum / (double)grid.variants);
  }
  return SXL_OK;
}

static int32_t tabulate(struct sxl_study_run *run, struct sxl_table_builder *table) {
  const struct marks marks = marks_until(run->plan.last_turn);
  sxl_tabulate_amplitudes(run, table);
  SXL_TRY(add_grid(run, &marks, table));
  return add_apertures(run, &marks, table);
}

const struct sxl_study_kind sxl_dynamic_aperture = {.name = "da",
                                                    .options = options,
                                                    .plan = plan,
                                                    .make = make,
                                                    .collect = collect,
                                                    .tabulate = tabulate};
