/* Lowers one place again and again, at trial values of some attributes. */
#ifndef SXL_DERIVATIVES_TRIALS_H
#define SXL_DERIVATIVES_TRIALS_H

#include "derivatives/flow.h"
#include "derivatives/varied.h"
#include "lattice/addresses.h"

enum { SXL_MOST_VARIED = 64 }; /* At one place. */

struct sxl_trial_number {
  struct sxl_varied varied;
  int32_t input;           /* Its node on the tape. */
  struct sxl_address copy; /* In the private copy of its element. */
  double present;          /* Its value, or the nearest at which lowering drops nothing. */
  double typical;          /* A value nearby that is special in no way. */
  double radius;           /* How far from the present value trials may go. */
  double noise;            /* What operands may be off by, however small they are. */
  double trial;            /* The value that the next lowering takes. */
};

/* Trials start zeroed, and are closed even after a failure. */
struct sxl_trials {
  struct sxl_element element, parent;
  struct sxl_shared_tables tables;
  struct sxl_emitter out; /* Its words are the step of the last trial. */
  double position;
  struct sxl_trial_number numbers[SXL_MOST_VARIED];
  int number_count;
  union sxl_word *present, *typical; /* The steps at those values, which have the same ops. */
  int64_t count;                     /* Of the words of each. */
  int64_t lowerings;
};

/* Takes those of the attributes that the place follows. */
int32_t sxl_trials_open(struct sxl_trials *trials, const struct sxl_flow *flow, int64_t place,
                        const struct sxl_varied *varied, int64_t count);
void sxl_trials_close(struct sxl_trials *trials);

/* Lowers at the trial values, and says whether that gives the typical ops. */
int32_t sxl_run_trial(struct sxl_trials *trials, bool *fits);

#endif
