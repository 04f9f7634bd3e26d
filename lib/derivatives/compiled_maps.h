/* The maps, as compiled for each kind of number. */
#ifndef SXL_DERIVATIVES_COMPILED_MAPS_H
#define SXL_DERIVATIVES_COMPILED_MAPS_H

#include "derivatives/jet.h"
#include "derivatives/tape.h"
#include "kernels/interface/launch.h"

#include <stddef.h>

/* What a launch would give the maps. */
struct sxl_conditions {
  const double *tables;
  const struct sxl_user_function *functions;
  double mass0, q0, turn;
  int frozen, coasting, speed_of_light;
  uint64_t random_key[2];
  int64_t observer; /* The index of the function that `observe` stands in for, or SXL_NONE. */
  sxl_jet_observer *observe;
  void *context;
};

/* The outcome of a step is one of these, or the state of a lost particle. Near the limit, a fused
 * step cannot tell whether the particle has passed it. A singular step has a derivative that is not
 * finite. */
enum { STEP_PASSED = 1, STEP_NEAR_LIMIT = 2, STEP_SINGULAR = 3 };

/* The jet as the maps hold it, which spares them loading it for each step. */
struct sxl_held_jet {
  bool is_current; /* The caller clears this whenever the jet is not the one of the last step. */
  double room[2048] __attribute__((aligned(64)));
};

/* Takes a jet through the step that begins with `run`, and returns the outcome. The jet changes
 * only if that is STEP_PASSED or STEP_NEAR_LIMIT. */
typedef int sxl_jet_step(const struct sxl_conditions *conditions, const union sxl_word *run,
                         struct sxl_jet *jet, struct sxl_held_jet *held);

/* By the number of terms. */
sxl_jet_step sxl_portable_jet_step_1, sxl_portable_jet_step_3;
sxl_jet_step sxl_vector_jet_step_1, sxl_vector_jet_step_3;

/* The step's run after this one, or NULL. */
static inline const union sxl_word *sxl_next_run(const union sxl_word *run) {
  return run->run.continues ? run + run->run.words + (int64_t)run->run.patches * SXL_PATCH_WORDS
                            : NULL;
}

/* Particles at one place, each with a tangent vector. The lanes from `count` on must hold NaN. */
enum { SXL_TANGENT_LANES = 16 };
struct sxl_tangent_block {
  double values[SXL_COORDINATES][SXL_TANGENT_LANES] __attribute__((aligned(64)));
  double slopes[SXL_COORDINATES][SXL_TANGENT_LANES];
  double mass_ratio[SXL_TANGENT_LANES], charge_ratio[SXL_TANGENT_LANES];
  uint64_t random_key[2][SXL_TANGENT_LANES];
  double loss_codes[SXL_TANGENT_LANES]; /* As the last step left them. */
  int count;
};

/* Takes a block through the step that begins with `run`. `numbers` are the turn values. For a
 * varied step, which has no patches, they are the derivative of each word from `run` on. */
typedef void sxl_tangent_step(const struct sxl_conditions *conditions, const union sxl_word *run,
                              const double *numbers, struct sxl_tangent_block *block);

sxl_tangent_step sxl_portable_tangent_step, sxl_vector_tangent_step, sxl_avx512_tangent_step;
sxl_tangent_step sxl_portable_varied_step, sxl_vector_varied_step;

/* A step for a tape that already has its inputs. */
struct sxl_taped_step {
  const union sxl_word *run;     /* It may be NULL. */
  const int32_t *operands;       /* NULL; or for each word from `run` on, its node or SXL_NONE. */
  unsigned constants;            /* FIELD_BIT() of the coordinates that are not read from inputs. */
  double point[SXL_COORDINATES]; /* It is moved through the step. */
  bool varies_reference;         /* Set if p0c has come to depend on an input. */
  /* The runs of later steps, which may follow while the tape is short. The count becomes that of
   * those which did. */
  const union sxl_word *const *later_runs;
  int later_count;
};

/* Appends the step's nodes, sets the outputs, and returns the outcome. */
int sxl_tape_step(const struct sxl_conditions *conditions, struct sxl_taped_step *step,
                  struct sxl_step_tape *on);

#endif
