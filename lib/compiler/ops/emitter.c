#include "compiler/ops/emitter.h"

#include "base/memory.h"
#include "compiler/ops/cost.h"

#include <math.h>
#include <string.h>

static const struct sxl_operands none = {NULL, 0};

void sxl_emitter_free(struct sxl_emitter *out) {
  free(out->words);
  free(out->patches);
}

static int32_t reserve(struct sxl_emitter *out, int64_t words) {
  SXL_TRY(sxl_check_stream_bytes((out->count + words) * (int64_t)sizeof *out->words));
  SXL_RESERVE(out->words, out->capacity, out->count + words);
  return SXL_OK;
}

/* The caller must have reserved one word, and the words of the patches. */
static void end_run(struct sxl_emitter *out, bool continues) {
  out->words[out->count++] = (union sxl_word){.op = {.kind = OP_END}};
  out->words[out->run_start] =
      (union sxl_word){.run = {(int32_t)(out->count - out->run_start), continues,
                               (short)(out->patch_words / SXL_PATCH_WORDS)}};
  for (int64_t i = 0; i < out->patch_words; ++i) {
    out->words[out->count++] = out->patches[i];
  }
  out->patch_words = 0;
  out->run_start = SXL_NONE;
}

/* Lists the patches of the last `count` words written. */
static int32_t add_patches(struct sxl_emitter *out, int count) {
  SXL_RESERVE(out->patches, out->patch_capacity,
              out->patch_words + (int64_t)SXL_PATCH_WORDS * count);
  for (int64_t word = out->count - count; word < out->count; ++word) {
    const struct sxl_dependence dependence = *out->dependences++;
    if (dependence.turn_value != SXL_NONE) {
      out->patches[out->patch_words++] = (union sxl_word){
          .patch = {(int32_t)(word - out->run_start), (int32_t)dependence.turn_value}};
      out->patches[out->patch_words++].number = dependence.gain;
      out->used_ops.has_patches = true;
    }
  }
  return reserve(out, 1 + out->patch_words);
}

static int32_t check_numbers(struct sxl_operands operands) {
  for (int i = 0; i < operands.count; ++i) {
    SXL_CHECK(!isnan(operands.values[i]), SXL_ERROR_ARGUMENT,
              "its attributes together give a map that is not finite");
  }
  return SXL_OK;
}

static int32_t append(struct sxl_numbers *numbers, struct sxl_operands more) {
  if (numbers->count + more.count > numbers->capacity) {
    SXL_TRY(sxl_check_stream_bytes(numbers->count * (int64_t)sizeof *numbers->values));
    SXL_RESERVE(numbers->values, numbers->capacity, numbers->count + more.count);
  }
  for (int i = 0; i < more.count; ++i) {
    numbers->values[numbers->count++] = more.values[i];
  }
  return SXL_OK;
}

static bool fits_in_run(const struct sxl_emitter *out, int words) {
  return out->count - out->run_start + words < SXL_RUN_WORDS;
}

static int32_t write_op(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                        struct sxl_operands leading, struct sxl_operands operands) {
  SXL_TRY(check_numbers(leading));
  SXL_TRY(check_numbers(operands));
  if (out->tape != NULL) {
    SXL_TRY(append(&out->tape->shape, OPERANDS(kind, count, operands.count)));
    SXL_TRY(append(&out->tape->shape, leading));
    return append(&out->tape->operands, operands);
  }
  const int words = 1 + leading.count + operands.count;
  /* The extra words end the last run, and begin and end this one. */
  SXL_TRY(reserve(out, words + 3 + out->patch_words));
  if (out->run_start != SXL_NONE && !fits_in_run(out, words)) {
    end_run(out, true);
  }
  if (out->run_start == SXL_NONE) {
    out->run_start = out->count++;
  }
  out->last_op = out->count;
  out->last_is_constant = out->dependences == NULL;
  out->words[out->count++] = (union sxl_word){.op = {(short)kind, (short)count, (short)words, 0}};
  for (int i = 0; i < leading.count; ++i) {
    out->words[out->count++].number = leading.values[i];
  }
  for (int i = 0; i < operands.count; ++i) {
    out->words[out->count++].number = operands.values[i];
  }
  sxl_op_set_insert(&out->used_ops, kind);
  ++out->ops;
  out->instructions += sxl_op_cost(&out->words[out->last_op]);
  return out->dependences != NULL && operands.count > 0 ? add_patches(out, operands.count) : SXL_OK;
}

static void emit(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                 struct sxl_operands leading, struct sxl_operands operands) {
  if (out->status == SXL_OK) {
    out->status = write_op(out, kind, count, leading, operands);
  }
}

static void flush_drift(struct sxl_emitter *out) {
  if (out->drift_length != 0.0) {
    emit(out, out->drift_kind, 0, OPERANDS(out->drift_length), none);
    out->drift_length = 0.0;
  }
}

void sxl_emit_drift(struct sxl_emitter *out, enum sxl_op_kind kind, double length) {
  if (length == 0.0) {
    return;
  }
  if (kind != out->drift_kind) {
    flush_drift(out);
  }
  out->drift_kind = kind;
  out->drift_length += length;
  out->unsettled_length += length;
  out->position += length;
}

/* The length of the expanded drift that the next op is to begin with. */
static double take_drift(struct sxl_emitter *out) {
  if (out->drift_kind != OP_DRIFT) {
    flush_drift(out);
  }
  const double length = out->drift_length;
  out->drift_length = 0.0;
  return length;
}

void sxl_emit_fused(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                    struct sxl_operands operands) {
  emit(out, kind, count, OPERANDS(take_drift(out)), operands);
}

static bool last_op_is(const struct sxl_emitter *out, enum sxl_op_kind kind) {
  return out->last_op != SXL_NONE && out->words[out->last_op].op.kind == (short)kind;
}

static bool can_join(const struct sxl_emitter *out, enum sxl_op_kind kind, int leading,
                     struct sxl_operands operands) {
  return last_op_is(out, kind) && out->last_is_constant && out->dependences == NULL &&
         fits_in_run(out, 1) &&
         memcmp(&out->words[out->last_op + 1 + leading], operands.values,
                (size_t)operands.count * sizeof *operands.values) == 0;
}

static int32_t join_slice(struct sxl_emitter *out, double length) {
  SXL_TRY(check_numbers(OPERANDS(length)));
  SXL_TRY(reserve(out, 2 + out->patch_words));
  union sxl_word *op = &out->words[out->last_op];
  out->words[out->count++].number = length;
  out->instructions -= sxl_op_cost(op);
  ++op->op.count;
  ++op->op.words;
  out->instructions += sxl_op_cost(op);
  ++out->ops; /* Each slice counts, so joining moves no test and no segment's end. */
  return SXL_OK;
}

void sxl_emit_slice(struct sxl_emitter *out, enum sxl_op_kind kind, struct sxl_operands operands) {
  double lengths[] = {take_drift(out), 0.0}; /* A bend has a vertical length too. */
  const struct sxl_operands leading = {lengths, kind == OP_THIN_BEND ? 2 : 1};
  const bool follows_bend = kind == OP_THIN_BEND && last_op_is(out, OP_THIN_BEND);
  if (follows_bend) {
    out->words[out->first_bend + 2].number += lengths[0];
  } else {
    lengths[1] = lengths[0];
  }
  if (out->status == SXL_OK && can_join(out, kind, leading.count, operands)) {
    out->status = join_slice(out, lengths[0]);
  } else {
    emit(out, kind, 1, leading, operands);
  }
  out->first_bend = follows_bend ? out->first_bend : out->last_op;
}

void sxl_emit_canonical(struct sxl_emitter *out, enum sxl_op_kind kind,
                        struct sxl_operands operands) {
  flush_drift(out);
  emit(out, kind, operands.count, OPERANDS(out->unsettled_length, out->unsettled_shift), operands);
  out->unsettled_length = out->unsettled_shift = 0.0;
}

void sxl_emit_body(struct sxl_emitter *out, enum sxl_op_kind kind, int count, double length,
                   struct sxl_operands operands) {
  flush_drift(out);
  emit(out, kind, count, OPERANDS(length), operands);
  out->unsettled_length += length;
  out->position += length;
}

void sxl_emit(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
              struct sxl_operands operands) {
  flush_drift(out);
  emit(out, kind, count, none, operands);
}

void sxl_begin_step(struct sxl_emitter *out) {
  out->step_start = out->count;
  out->run_start = out->last_op = SXL_NONE;
  out->ops = out->patch_words = 0;
  out->unsettled_length = out->unsettled_shift = out->drift_length = 0.0;
}

int32_t sxl_end_step(struct sxl_emitter *out) {
  flush_drift(out);
  if (out->ops > 0 || out->unsettled_length != 0.0 || out->unsettled_shift != 0.0) {
    sxl_emit_canonical(out, OP_SETTLE, none);
  }
  if (out->ops == 0 || out->status != SXL_OK) {
    return SXL_NONE;
  }
  end_run(out, false);
  return (int32_t)out->step_start;
}
