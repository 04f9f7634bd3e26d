/* One step of a jet. Each column takes a lane, so a jet needs several batches. */
#ifndef SXL_DERIVATIVES_JET_STEP_HPP
#define SXL_DERIVATIVES_JET_STEP_HPP

#include "derivatives/steps.hpp"

#define JOIN(a, b) a##b
#define WITH_TERMS(name, terms) JOIN(name, terms)
#if SXL_LANES == 1
#define JET_STEP WITH_TERMS(sxl_portable_jet_step_, SXL_TERMS)
#else
#define JET_STEP WITH_TERMS(sxl_vector_jet_step_, SXL_TERMS)
#endif

enum { MOST_BATCHES = (SXL_PHASE_SPACE + SXL_LANES - 1) / SXL_LANES };

/* A lane beyond the last column repeats that column. */
OPERATOR void load_columns(struct particle *p, const struct sxl_jet *jet, int first) {
  const int count = jet->columns - first;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    EACH_TERM(k) {
      const double *columns = &jet->matrix[k][field][first];
      union lanes slope;
      UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
        slope.lane[lane] = columns[lane < count ? lane : count - 1];
      }
      p->now[field].value[k] = plain::splat(jet->point[k][field]);
      p->now[field].slope[k] = slope.all;
    }
  }
  p->now[FIELD_P0C] = jet->p0c;
}

INLINE void store_jet(const struct batch *batches, struct sxl_jet *jet) {
  const real *now = batches->particles[0].now;
  UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    EACH_TERM(k) {
      jet->point[k][field] = plain::first_lane(now[field].value[k]);
    }
  }
  jet->p0c = first_lane(now[FIELD_P0C]);
  for (int column = 0; column < jet->columns; ++column) {
    now = batches[column / SXL_LANES].particles[0].now;
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      EACH_TERM(k) {
        jet->matrix[k][field][column] = ((const double *)&now[field].slope[k])[column % SXL_LANES];
      }
    }
  }
}

OPERATOR bool is_singular(const struct particle *p) {
  plain::real sum = plain::splat(0.0);
  UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    sum += p->now[field].value[SXL_TERMS - 1] + p->now[field].slope[SXL_TERMS - 1];
  }
  return ANY_LANE(opposite(plain::is_finite(sum)));
}

OUTLINE void run_batches(struct batch *batches, int count, op_pointer op) {
  for (int i = 0; i < count; ++i) {
    run_ops(&batches[i], op);
  }
}

/* The observer needs all columns at once. So the ops up to it run alone, and end by settling.
 * Returns the op after the run's last observation. */
OUTLINE op_pointer run_observed(struct batch *batches, int count, op_pointer first,
                                const struct sxl_conditions *conditions, struct sxl_jet seen) {
  for (op_pointer op = first; op->op.kind != OP_END; op += op->op.words) {
    if (op->op.kind != OP_USER_MAP ||
        (int64_t)op[3 + USER_FUNCTION].number != conditions->observer) {
      continue;
    }
    union sxl_word part[SXL_RUN_WORDS];
    const op_pointer next = op + op->op.words;
    __builtin_memcpy(part, first, (size_t)(next - first) * sizeof *part);
    part[op - first].op.kind = OP_SETTLE;
    part[next - first].op = {OP_END, 0, 0, 0};
    run_batches(batches, count, part);
    store_jet(batches, &seen);
    conditions->observe(conditions->context, &seen, &op[3 + USER_PARAMETERS].number);
    for (int i = 0; i < count; ++i) {
      resume(&batches[i].rays[0], &batches[i].particles[0]);
    }
    first = next;
  }
  return first;
}

int JET_STEP(const struct sxl_conditions *conditions, const union sxl_word *run,
             struct sxl_jet *jet, struct sxl_held_jet *held) {
  static_assert(MOST_BATCHES * sizeof(struct batch) <= sizeof held->room, "the batches must fit");
  struct batch *batches = (struct batch *)held->room;
  const int count = (jet->columns + SXL_LANES - 1) / SXL_LANES;
  for (int i = 0; i < count; ++i) {
    if (!held->is_current) {
      load_columns(&batches[i].particles[0], jet, i * SXL_LANES);
      begin_batch(&batches[i], conditions);
    }
    begin_step(&batches[i]);
  }
  held->is_current = false;
  for (bool continues = true; continues; run += run->run.words) {
    continues = run->run.continues != 0;
    run_batches(batches, count,
                conditions->observer == SXL_NONE
                    ? run + 1
                    : run_observed(batches, count, run + 1, conditions, *jet));
  }
  const int outcome = outcome_of(batches);
  if (outcome <= 0) {
    return outcome;
  }
  for (int i = 0; i < count; ++i) {
    if (is_singular(&batches[i].particles[0])) {
      return STEP_SINGULAR;
    }
  }
  store_jet(batches, jet);
  held->is_current = true;
  return outcome;
}

#endif
