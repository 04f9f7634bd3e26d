#include "config.h"

#include "derivatives/tangents.h"

#include "kernels/maps/wiggler.h"
#include "lattice/parents.h"

#include <string.h>

/* ---- What has no tangent map ---------------------------------------------------------------- */

static const char *obstacle_of_op(const union sxl_word *op) {
  static const char photons[] = "emits photons at random; choose mean radiation";
  switch (op->op.kind) {
  case OP_USER_KICK:
  case OP_USER_MAP:
    return "runs a user's code";
  case OP_FOIL:
    return "scatters at random";
  case OP_QUANTUM_RADIATION:
    return photons;
  case OP_RADIATING_WIGGLER:
    return op[3 + WIGGLER_HAS_PHOTONS].number != 0.0 ? photons : NULL;
  default:
    return NULL;
  }
}

static const char *obstacle_of_step(const union sxl_word *run) {
  const char *obstacle = NULL;
  while (run != NULL) {
    for (const union sxl_word *op = run + 1; obstacle == NULL && op->op.kind != OP_END;
         op += op->op.words) {
      obstacle = obstacle_of_op(op);
    }
    run = sxl_next_run(run);
  }
  return obstacle;
}

static const char *obstacle_at(const struct sxl_code *code, const struct sxl_element *element,
                               int64_t place) {
  if (element->type->id == TYPE_Callback) {
    return "runs a user's code";
  }
  /* A HaloCut only stops particles. */
  if (sxl_is_collective(element) && element->type->id != TYPE_HaloCut) {
    return "depends on the whole beam";
  }
  return obstacle_of_step(sxl_stride_at(code, place, place + 1, false).run);
}

int32_t sxl_check_tangent_maps(const sxl_elements *line, const struct sxl_code *code) {
  for (int64_t place = 0; place < code->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    const char *obstacle = obstacle_at(code, element, place);
    SXL_CHECK(obstacle == NULL, SXL_ERROR_UNSUPPORTED,
              "the %s '%.200s' has no tangent map, since it %s", element->type->name,
              line->places[place]->name, obstacle);
  }
  return SXL_OK;
}

/* ---- Steps ---------------------------------------------------------------------------------- */

struct walker {
  const struct sxl_tangent_walk *walk;
  sxl_tangent_step *step, *varied_step;
  struct sxl_conditions conditions;
  const double *turn_values;
};

static void choose_steps(struct walker *walker, int lanes) {
  walker->step = sxl_portable_tangent_step;
  walker->varied_step = sxl_portable_varied_step;
#if defined(HAVE_X86_KERNELS) || defined(HAVE_NEON_KERNELS)
  walker->step = lanes > 1 ? sxl_vector_tangent_step : walker->step;
  walker->varied_step = lanes > 1 ? sxl_vector_varied_step : walker->varied_step;
#endif
#ifdef HAVE_X86_KERNELS
  walker->step = lanes > 4 ? sxl_avx512_tangent_step : walker->step;
#endif
  (void)lanes;
}

/* Takes a block with vectors of 0 through a knob's pieces, which gives the derivative of the step
 * by the knob. */
static void differentiate_step(const struct walker *walker, int64_t begin, int64_t end,
                               struct sxl_tangent_block *block) {
  const struct sxl_knob_code *knob = walker->walk->knob;
  memset(block->slopes, 0, sizeof block->slopes);
  for (int64_t place = begin; place < end; place = knob->pieces[place].end) {
    const int32_t offset = knob->pieces[place].offset;
    if (offset != SXL_NONE && sxl_knob_reaches(knob, place, place + 1)) {
      walker->varied_step(&walker->conditions, knob->varied.words + offset,
                          knob->varied.slopes + offset, block);
    } else if (offset != SXL_NONE) {
      walker->step(&walker->conditions, knob->fixed + offset, walker->turn_values, block);
    }
  }
}

/* Returns whether any lane may still be alive. */
static bool drop_losses(struct sxl_tangent_block *block, int64_t end) {
  bool is_alive = false;
  for (int lane = 0; lane < block->count; ++lane) {
    if (block->loss_codes[lane] < (double)end * SXL_CAUSES) {
      for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        block->values[field][lane] = NAN;
      }
    }
    is_alive |= !isnan(block->values[FIELD_X][lane]);
  }
  return is_alive;
}

/* The pieces round otherwise than tracking does, and a chaotic orbit would soon show that. So the
 * line's own step moves the values and the vectors, and the pieces only add the knob's term. */
static bool take_step(const struct walker *walker, int64_t begin, struct sxl_stride stride,
                      struct sxl_tangent_block *block) {
  const struct sxl_knob_code *knob = walker->walk->knob;
  const bool is_varied = knob != NULL && sxl_knob_reaches(knob, begin, stride.end);
  struct sxl_tangent_block term;
  if (is_varied) {
    term = *block;
    differentiate_step(walker, begin, stride.end, &term);
  }
  if (stride.run != NULL) {
    walker->step(&walker->conditions, stride.run, walker->turn_values, block);
  }
  for (int field = 0; is_varied && field < SXL_COORDINATES; ++field) {
    for (int lane = 0; lane < SXL_TANGENT_LANES; ++lane) {
      block->slopes[field][lane] += term.slopes[field][lane];
    }
  }
  return stride.run == NULL || drop_losses(block, stride.end);
}

/* ---- Growth --------------------------------------------------------------------------------- */

/* A vector is scaled by a power of 2, which changes no other bit. */
enum { HALVINGS = 64 };
#define SHRINKING 0x1p-64

static void measure(const struct sxl_norm *norm, struct sxl_tangent_block *block,
                    struct sxl_growth *growth) {
  double squares[SXL_TANGENT_LANES] = {0};
  for (int row = 0; row < SXL_NORM_ROWS; ++row) {
    for (int lane = 0; lane < SXL_TANGENT_LANES; ++lane) {
      double sum = 0.0;
      UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        sum += norm->at[row][field] * block->slopes[field][lane];
      }
      squares[lane] += sum * sum;
    }
  }
  for (int lane = 0; lane < block->count; ++lane) {
    /* A vector that is NaN must not leave the peak at its last good value. */
    growth[lane].peak = squares[lane] <= growth[lane].peak ? growth[lane].peak : squares[lane];
    if (squares[lane] * (SHRINKING * SHRINKING) > 1.0) {
      for (int field = 0; field < SXL_COORDINATES; ++field) {
        block->slopes[field][lane] *= SHRINKING;
      }
      growth[lane].peak *= SHRINKING * SHRINKING;
      growth[lane].halvings += HALVINGS;
    }
  }
}

double sxl_log_of_peak(struct sxl_growth growth) {
  return isfinite(growth.peak) ? 0.5 * sxl_log(growth.peak) + LOG_TWO * growth.halvings : NAN;
}

/* ---- Turns ---------------------------------------------------------------------------------- */

void sxl_carry_tangents(const struct sxl_tangent_walk *walk, struct sxl_tangent_block *block,
                        struct sxl_growth *growth) {
  const struct sxl_schedule *schedule = &walk->code->schedule;
  struct walker walker = {.walk = walk, .conditions = walk->conditions};
  choose_steps(&walker, walk->lanes);
  int64_t place = walk->start.element;
  for (int64_t turn = walk->start.turn; turn <= walk->stop.turn; ++turn, place = 0) {
    const int64_t limit = turn < walk->stop.turn ? walk->code->count : walk->stop.element;
    walker.conditions.turn = (double)turn;
    if (schedule->values_per_turn > 0 && place < limit) {
      walker.turn_values = (const double *)schedule->turn_values.host +
                           (turn - schedule->first_turn) * schedule->values_per_turn;
    }
    while (place < limit) {
      const struct sxl_stride stride = sxl_stride_at(walk->code, place, limit, true);
      if (!take_step(&walker, place, stride, block)) {
        return;
      }
      place = stride.end;
    }
    if (walk->norm != NULL && turn < walk->stop.turn) {
      measure(walk->norm, block, growth);
    }
  }
}
