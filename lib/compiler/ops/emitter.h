/* The emitter writes ops. It merges drifts, fuses each with the op after it, and cuts steps into
 * runs. */
#ifndef SXL_COMPILER_OPS_EMITTER_H
#define SXL_COMPILER_OPS_EMITTER_H

#include "base/error.h"
#include "compiler/ops/collectives.h"
#include "compiler/ops/op_set.h"
#include "kernels/interface/launch.h"

#include <stdbool.h>

/* What a monitor asks for. The job fills in the sampler's offset, and its columns if the monitor
 * records every particle. */
struct sxl_sampling {
  struct sxl_sampler sampler;
  bool moments, by_variant;
  bool binned;      /* It sums particles in bins: see compiler/elements/binning.h. */
  bool ends_newest; /* A rolling record's last row is each particle's last sample. */
  /* A MultiElementMonitor's count of locations, and that of this place or SXL_NONE. */
  bool has_locations;
  int64_t locations, location;
  bool calls; /* The element is a Callback, and records nothing. */
  sxl_element_callback callback;
  void *user;
  struct sxl_collective collective;
};

/* Whether all particles must stand at the monitor together, between launches. */
static inline bool sxl_is_barrier(const struct sxl_sampling *sampling) {
  return sampling->moments || sampling->binned || sampling->calls ||
         sampling->collective.kind != NOT_COLLECTIVE;
}

/* An operand that is `gain` times the turn value with this index; or a constant, if the index is
 * SXL_NONE. */
struct sxl_dependence {
  int64_t turn_value;
  double gain;
};

struct sxl_numbers {
  double *values;
  int64_t count, capacity;
};

/* A record of one lowering: the operands that the lowering functions gave, and as `shape` all else
 * that was written. Only those operands are the same whether an element is lowered alone or in a
 * segment. */
struct sxl_tape {
  struct sxl_numbers operands, shape;
};

/* An emitter starts zeroed. After a failure, emitting does nothing. */
struct sxl_emitter {
  union sxl_word *words;
  int64_t count, capacity;
  int32_t status;
  struct sxl_op_set used_ops;
  double instructions; /* Of all the ops written. */

  /* The step being written. */
  int64_t step_start, run_start, ops;
  int64_t last_op;       /* The head of the last op, or SXL_NONE. */
  bool last_is_constant; /* No operand of the last op follows the turn. */
  int64_t first_bend;    /* The head of the first bend in the present row of bends. */
  double unsettled_length, unsettled_shift;
  double deflection, displacement; /* Sums of the sizes of dipole kicks, and of shifts. */
  enum sxl_op_kind drift_kind;
  double drift_length;
  union sxl_word *patches; /* Of the run being written. */
  int64_t patch_words, patch_capacity;

  /* The element being lowered, and its surroundings. */
  int64_t place;
  double position, circumference;
  bool exact_drifts;
  bool keeps_frames; /* Changes of frame are emitted even if they change nothing. */
  const sxl_elements *line;
  int radiation;               /* The element's model: none, mean or quantum. */
  bool restores_mean_loss;     /* The mean loss of its photons is given back. */
  double taper;                /* The factor on its fields. */
  const struct sxl_wall *wall; /* See compiler/elements/wall.h. May be NULL. */
  int64_t draws;               /* The blocks of random numbers that its ops have used. */
  const struct sxl_users *users;
  struct sxl_shared_tables *tables;
  struct sxl_sampling sampling;
  const struct sxl_dependence *dependences; /* One for each operand to come, or NULL. */
  struct sxl_tape *tape;                    /* If not NULL, ops go here and not to the stream. */
};

void sxl_emitter_free(struct sxl_emitter *out);

enum { SXL_MOST_STREAM_MIB = 512 };

static inline int32_t sxl_check_stream_bytes(int64_t bytes) {
  SXL_CHECK(bytes <= (int64_t)SXL_MOST_STREAM_MIB << 20, SXL_ERROR_UNSUPPORTED,
            "the compiled line would take more than %d MiB; ask for fewer kicks",
            SXL_MOST_STREAM_MIB);
  return SXL_OK;
}

struct sxl_operands {
  const double *values;
  int count;
};

/* A list of operands, as in OPERANDS([SHIFT_DX] = dx, [SHIFT_DY] = dy). It ends with the last one
 * that is given, so that one must be given even if it is 0. */
#define OPERANDS(...) \
  ((struct sxl_operands){(const double[]){__VA_ARGS__}, \
                         (int)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double))})

void sxl_begin_step(struct sxl_emitter *out);

/* Returns the step's offset, or SXL_NONE if it does nothing. */
int32_t sxl_end_step(struct sxl_emitter *out);

/* `kind` is OP_DRIFT or OP_EXACT_DRIFT. */
void sxl_emit_drift(struct sxl_emitter *out, enum sxl_op_kind kind, double length);

/* Emits an op whose first operand, not given here, is the length of a leading drift. */
void sxl_emit_fused(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                    struct sxl_operands operands);

/* As sxl_emit_fused(), for an op of kernels/maps/slices.h. The slice joins the previous op if their
 * kinds and operands are equal. */
void sxl_emit_slice(struct sxl_emitter *out, enum sxl_op_kind kind, struct sxl_operands operands);

/* Emits a canonical op. Its first two operands are not given here. */
void sxl_emit_canonical(struct sxl_emitter *out, enum sxl_op_kind kind,
                        struct sxl_operands operands);

/* Emits an op whose first operand, not given here, is the reference's length through it. */
void sxl_emit_body(struct sxl_emitter *out, enum sxl_op_kind kind, int count, double length,
                   struct sxl_operands operands);

/* Makes the element a barrier on every turn. sxl_is_collective() must be true of the element. */
static inline void sxl_emit_collective(struct sxl_emitter *out, struct sxl_collective collective) {
  out->sampling = (struct sxl_sampling){
      .sampler = {.window = 1, .period = 1, .rows = 1, .rolling = 1}, .collective = collective};
}

/* Adds to zeta when the ray is next settled, which needs no op of its own. */
static inline void sxl_shift_zeta(struct sxl_emitter *out, double shift) {
  out->unsettled_shift += shift;
}

/* Emits any other op. */
void sxl_emit(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
              struct sxl_operands operands);

static inline double sxl_loss_code(const struct sxl_emitter *out, int cause) {
  return (double)(out->place * SXL_CAUSES + cause);
}

#endif
