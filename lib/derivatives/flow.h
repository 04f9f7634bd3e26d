/* A compiled line, as the reference species passes it on one turn. Random numbers are those of
 * particle 0 with the seed 0. */
#ifndef SXL_DERIVATIVES_FLOW_H
#define SXL_DERIVATIVES_FLOW_H

#include "compiler/code.h"
#include "derivatives/compiled_maps.h"

struct sxl_flow {
  const sxl_elements *line;    /* It gives the mass, the charge and the elements' names. */
  const struct sxl_code *code; /* Up to date with the line, in which nothing follows the turn. */
  int64_t turn;
  bool coasting;             /* RF changes no particle's energy. */
  bool portable;             /* Uses no vector instructions, which changes no bit. */
  sxl_jet_observer *observe; /* If not NULL, jets call it in place of the line's observer. */
  void *context;
};

/* What the maps need of a code, on turn 0. */
static inline struct sxl_conditions sxl_code_conditions(const struct sxl_code *code, double mass0,
                                                        double q0) {
  return (struct sxl_conditions){.tables = code->tables.numbers.host,
                                 .functions = code->users.functions,
                                 .mass0 = mass0,
                                 .q0 = q0,
                                 .frozen = code->frozen,
                                 .speed_of_light = code->speed_of_light,
                                 .observer = SXL_NONE};
}

/* Gives what the maps need of the flow. Fails if they cannot run its line. */
int32_t sxl_flow_conditions(const struct sxl_flow *flow, struct sxl_conditions *conditions);

/* The longest step that starts at a place and ends no later than `limit`. */
struct sxl_stride {
  const union sxl_word *run; /* NULL if the step does nothing. */
  int64_t end;
  bool is_fused;
};

static inline struct sxl_stride sxl_stride_at(const struct sxl_code *code, int64_t place,
                                              int64_t limit, bool fuses) {
  const struct sxl_step step = ((const struct sxl_step *)code->steps.host)[place];
  const bool is_fused = fuses && step.fused_end != 0 && step.fused_end <= limit;
  const int32_t offset = is_fused ? step.fused : step.single;
  const union sxl_word *stream = code->stream.host;
  return (struct sxl_stride){offset != SXL_NONE ? stream + offset : NULL,
                             is_fused ? step.fused_end : place + 1, is_fused};
}

#endif
