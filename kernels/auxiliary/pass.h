/* Passes: every kernel other than tracking.
 *
 * The pass NAME is a struct sxl_NAME_pass of settings, at most SXL_PASS_SETTINGS_BYTES with the
 * same layout in C and OpenCL C, and a function
 *
 *   INLINE void pass_NAME(const struct sxl_NAME_pass *pass, const struct worker *worker)
 *
 * in a header that passes.h includes. It must compile for every SXL_LANES. */
#ifndef SXL_KERNELS_AUXILIARY_PASS_H
#define SXL_KERNELS_AUXILIARY_PASS_H

#include "kernels/dialect/real.h"
#include "kernels/interface/launch.h"
#include "kernels/interface/pass_list.h"

/* One of `count` workers. If SXL_STAGED, teams of `threads` run side by side and share `stage`,
 * which is local memory; otherwise a worker is a team by itself. */
struct worker {
  GLOBAL void *arrays[SXL_PASS_ARRAYS];
  int64_t index, count;
  int32_t thread, threads;
  STREAM union sxl_word *stage;
#ifndef __OPENCL_VERSION__
  int64_t *own_deposit; /* A copy of the pass's deposit that no other worker adds to, or NULL. */
#endif
};

/* The items begin, begin + stride, ... before end. */
struct share {
  int64_t begin, stride, end;
};

/* A GPU's neighbouring threads should touch neighbouring items, and a CPU's should not. */
INLINE struct share part_of(int64_t part, int64_t parts, int64_t items) {
#if SXL_STAGED
  const struct share share = {part, parts, items};
#else
  const int64_t each = (items + parts - 1) / parts;
  const int64_t end = (part + 1) * each;
  const struct share share = {part * each, 1, end < items ? end : items};
#endif
  return share;
}

INLINE struct share share_of(const struct worker *worker, int64_t items) {
  return part_of(worker->index, worker->count, items);
}

/* Declares `item`, and loops over a share. NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_ITEM(item, share) \
  for (int64_t item = (share).begin; item < (share).end; item += (share).stride)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A pass over particles has their fields as its first arrays, in the order of enum sxl_field. */
INLINE GLOBAL double *real_field(const struct worker *worker, int field) {
  return (GLOBAL double *)worker->arrays[field];
}

INLINE GLOBAL int64_t *integer_field(const struct worker *worker, int field) {
  return (GLOBAL int64_t *)worker->arrays[field];
}

/* Where the set lacks the field, the host has made sure that `value` is the field's default. */
INLINE void set_optional_integer(const struct worker *worker, int field, int64_t index,
                                 int64_t value) {
  if (worker->arrays[field]) {
    integer_field(worker, field)[index] = value;
  }
}

#endif
