/* A compiled line. */
#ifndef SXL_COMPILER_CODE_H
#define SXL_COMPILER_CODE_H

#include "base/mirror.h"
#include "compiler/driven/schedule.h"
#include "compiler/elements/users.h"
#include "compiler/ops/emitter.h"
#include "compiler/ops/shared_tables.h"
#include "lattice/elements.h"

/* A monitor, a callback or a collective element, at one place. */
struct sxl_monitor {
  /* The element, its revision and the place's serial identify the monitor's record, wherever edits
   * of the line move the monitor. */
  const struct sxl_element *element;
  int64_t revision, serial;
  int64_t place;
  struct sxl_sampling sampling;
  struct sxl_monitor_binning *binning; /* The code owns it. NULL unless the sampling is binned. */
};

/* A zeroed code has compiled nothing. */
struct sxl_code {
  struct sxl_mirror stream; /* The fused steps, and then the single ones. */
  struct sxl_mirror steps;  /* A struct sxl_step for each place; `sampler` indexes `monitors`. */
  int64_t count;
  double *positions;
  double *instructions; /* Per particle, in the fused steps before each place. */
  struct sxl_users users;
  struct sxl_schedule schedule;
  struct sxl_shared_tables tables;
  struct sxl_op_set used_ops;
  struct sxl_monitor *monitors;
  int64_t monitor_count, monitor_capacity;
  const struct sxl_element *collective;       /* The first collective element, or NULL. */
  const struct sxl_element *emitting_element; /* The first element with secondaries, or NULL. */
  int64_t most_secondaries;
  int64_t revision;                          /* The buffer's, at the last build or patch. */
  int64_t build;                             /* The revision of the last whole build. */
  int64_t segments, ops, fused_words, words; /* As of that build. */
  int frozen;                                /* The coordinates that the line's options freeze. */
  bool speed_of_light, tests_every_exit;
  uint64_t frequencies; /* The digest of the RF that its wakes were lowered for. */

  /* The owner may set this before the first build. The code then has no fused steps, so a change
   * lowers only its own elements again. No job can run it. */
  bool is_unfused;
  bool is_ring;   /* Set only if the line has a collective element. */
  bool is_marked; /* Superinstructions have been marked since the last change. */
};

/* Brings the code up to date with a locked buffer. After a failure the code must not be run. */
int32_t sxl_code_update(struct sxl_code *code, const sxl_elements *elements);

/* As sxl_code_update(), for code that is to be run. It also refuses a line that can be loaded, but
 * would track wrongly. */
int32_t sxl_code_prepare(struct sxl_code *code, const sxl_elements *elements);

void sxl_code_free(struct sxl_code *code);

/* Monitors are listed by place. The first function counts those before a place. The second gives
 * the index of the monitor at a place, or SXL_NONE. */
int64_t sxl_monitors_before(const struct sxl_code *code, int64_t place);
int64_t sxl_monitor_at(const struct sxl_code *code, int64_t place);

#endif
