#include "compile/emitter.h"

#include "base/memory.h"
#include "compile/cost.h"

#include <math.h>

_Static_assert(OP_KINDS <= 64, "used_ops has one bit for each kind of op");

static const struct sxl_operands none = {NULL, 0};

static int32_t reserve(struct sxl_emitter *out, int64_t words) {
  SXL_CHECK(out->count + words <= INT32_MAX, SXL_ERROR_UNSUPPORTED,
            "the line's op stream would be longer than 16 GiB");
  SXL_RESERVE(out->words, out->capacity, out->count + words);
  return SXL_OK;
}

/* Needs room for one word. */
static void end_run(struct sxl_emitter *out, bool continues) {
  out->words[out->count++] = (union sxl_word){.op = {OP_END, 0}};
  out->words[out->run_start] =
      (union sxl_word){.run = {(int32_t)(out->count - out->run_start), continues}};
  out->run_start = SXL_NONE;
}

static int32_t write_op(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                        struct sxl_operands leading, struct sxl_operands operands) {
  const int words = 1 + leading.count + operands.count;
  /* The extra words end the last run, and begin and end this one. */
  SXL_TRY(reserve(out, words + 3));
  if (out->run_start != SXL_NONE && out->count - out->run_start + words >= SXL_RUN_WORDS) {
    end_run(out, true);
  }
  if (out->run_start == SXL_NONE) {
    out->run_start = out->count++;
  }
  out->words[out->count++] = (union sxl_word){.op = {kind, count}};
  for (int i = 0; i < leading.count; ++i) {
    out->words[out->count++].number = leading.values[i];
  }
  for (int i = 0; i < operands.count; ++i) {
    SXL_CHECK(!isnan(operands.values[i]), SXL_ERROR_ARGUMENT,
              "its attributes together give a map that is not finite");
    out->words[out->count++].number = operands.values[i];
  }
  out->used_ops |= UINT64_C(1) << kind;
  ++out->ops;
  out->instructions += sxl_op_cost(kind, count);
  return SXL_OK;
}

static void emit(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                 struct sxl_operands leading, struct sxl_operands operands) {
  if (out->status == SXL_OK) {
    out->status = write_op(out, kind, count, leading, operands);
  }
}

static void flush_drift(struct sxl_emitter *out) {
  if (out->drift_length != 0.0) {
    emit(out, out->drift_kind, 0, none, OPERANDS(out->drift_length));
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

void sxl_emit_fused(struct sxl_emitter *out, enum sxl_op_kind kind, int count,
                    struct sxl_operands operands) {
  if (out->drift_kind != OP_DRIFT) {
    flush_drift(out);
  }
  emit(out, kind, count, OPERANDS(out->drift_length), operands);
  out->drift_length = 0.0;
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
  out->run_start = SXL_NONE;
  out->ops = 0;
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
