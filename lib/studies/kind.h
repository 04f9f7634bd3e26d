/* The interface between a kind of study and the study runner (studies/run.h).
 *
 * A study is a list of independent items, the same for each variant of the line. The runner divides
 * them into pieces that fit the memory budget, and tracks each piece in one or more rounds. All
 * that a kind keeps of a round lies in 64-bit words, which the runner saves, restores and
 * merges. */
#ifndef SXL_STUDIES_KIND_H
#define SXL_STUDIES_KIND_H

#include "backends/common/controller.h"
#include "base/options.h"
#include "base/table.h"
#include "beams/source.h"
#include "io/checkpoint/container.h"
#include "lattice/elements.h"
#include "optics/rf_potential.h"
#include "particles/particles.h"
#include "tracking/slots/generation.h"

#include <float.h>
#include <math.h>

/* Every kind's options begin with these. No result depends on those before STUDY_TURNS. */
enum sxl_study_option {
  STUDY_MEMORY,
  STUDY_CHECKPOINT_SECONDS,
  STUDY_SAME_LATTICE,
  STUDY_TURNS,
  STUDY_SEED,
  STUDY_FREEZE_LONGITUDINAL,
  STUDY_IGNORE_APERTURES,
  STUDY_OPTIONS,
  MOST_STUDY_OPTIONS = 32
};

/* clang-format off */
#define SXL_STUDY_OPTIONS(turns) \
  {"memory", 0x1p30, 1, 0x1p53, true}, \
  {"checkpoint_seconds", 300, 0, INFINITY, false}, \
  {"same_lattice", 0, 0, 1, true}, \
  {"turns", turns, 1, 1e12, true}, \
  {"seed", 0, 0, 0x1p53, true}, \
  {"freeze_longitudinal", 0, 0, 1, true}, \
  {"ignore_apertures", 0, 0, 1, true}
/* clang-format on */

/* The size of a study. Planning starts from one particle, one round, and the option "turns". */
struct sxl_study_plan {
  int64_t items;              /* The number of items in each variant. */
  int64_t particles_per_item; /* A study of one item may make fewer. */
  int64_t item_words;
  int64_t shared_words; /* Integers that any item may add to. */
  bool adds_to_words;   /* If true, all words are integers from 0 to 2^62. */
  int64_t rounds;
  int64_t last_turn;     /* The turn until which a round tracks. */
  double bytes_per_item; /* What a round needs beside the particles, as for records. */
  /* If true, a part's particles for collecting are all its finished tracks. */
  bool follows_secondaries;
};

/* What the user gave to track. */
struct sxl_study_beam {
  int64_t count;
  sxl_particles *particles; /* Current on the host, and never changed; or NULL, for primaries. */
  struct sxl_primaries primaries;
  struct sxl_beam_description source; /* The source of the primaries. */
};

/* One run of a study. Its inputs are its own copies. */
struct sxl_study_run {
  const struct sxl_study_kind *kind;
  double options[MOST_STUDY_OPTIONS]; /* Planning fills in those that it chooses. */
  bool is_set[MOST_STUDY_OPTIONS];    /* Whether the caller or the checkpoint set the option. */
  /* The run resumes a checkpoint of release 0.1, whose words follow that release's plan. */
  bool is_of_0_1;
  sxl_controller *controller;
  sxl_elements **lines; /* One for each variant, without monitors. Planning may edit them. */
  int64_t variants;
  struct sxl_study_beam beam;

  struct sxl_study_plan plan;
  union sxl_word *words; /* The shared words, then each item's. All start as zeros. */
  int64_t word_count;
  void *state; /* The kind's own data, which planning allocates and free() releases. */

  /* The cached optics; see studies/orbit.h. */
  sxl_table *twiss;
  struct sxl_well well;
  int64_t twiss_variant;
  bool synchrotron_motion;
};

/* The items [begin, end) of one variant, in one round. */
struct sxl_study_part {
  int64_t variant, begin, end, round;

  /* For collecting. The part's particles are the `count` from `first` on, current on the host. They
   * are set 0 of the job, which has the records. */
  sxl_job *job;
  sxl_particles *particles;
  int64_t first, count;
};

/* The functions are called in the default floating-point modes. An item's words must not depend on
 * which other items share its part. */
struct sxl_study_kind {
  const char *name;
  const struct sxl_option *options;
  bool takes_beam; /* The study takes a beam, and no variants. */

  /* Checks the options against each other, and fills in run->plan. */
  int32_t (*plan)(struct sxl_study_run *run);

  /* Writes run->state to a checkpoint, or reads it before planning. NULL if the options tell all.
   */
  int32_t (*walk_state)(struct sxl_container *file, struct sxl_study_run *run);

  /* Makes a part's particles, item by item. The runner releases them, even after a failure. This
   * function may read the words of earlier rounds, but must write none: a resumed round is made
   * again. */
  int32_t (*make)(struct sxl_study_run *run, const struct sxl_study_part *part,
                  sxl_particles **particles);

  /* Prepares the part's job, where its line is `job_variant`. It is called after make(), and may be
   * NULL. */
  int32_t (*equip)(struct sxl_study_run *run, const struct sxl_study_part *part,
                   int64_t job_variant);

  /* Is called when a collective element has refused a beam, as job->fault says. If it succeeds, the
   * round goes on. Only a kind that has it may track collective elements, and each of its items
   * must then be whole beams. */
  int32_t (*recover)(struct sxl_study_run *run, int64_t round, sxl_job *job, int32_t status);

  /* Records the outcome of the tracked particles in the words. */
  int32_t (*collect)(struct sxl_study_run *run, const struct sxl_study_part *part);

  /* Adds the columns of the result, from the words of all items. */
  int32_t (*tabulate)(struct sxl_study_run *run, struct sxl_table_builder *table);
};

extern const struct sxl_study_kind sxl_dynamic_aperture;
extern const struct sxl_study_kind sxl_frequency_map;
extern const struct sxl_study_kind sxl_instability;
extern const struct sxl_study_kind sxl_loss_map;
extern const struct sxl_study_kind sxl_momentum_acceptance;

static inline union sxl_word *sxl_item_words(const struct sxl_study_run *run, int64_t variant,
                                             int64_t item) {
  const struct sxl_study_plan *plan = &run->plan;
  return run->words + plan->shared_words + (variant * plan->items + item) * plan->item_words;
}

/* A part's particles on the reference orbit, numbered through their variant. */
int32_t sxl_study_create_particles(const struct sxl_study_run *run,
                                   const struct sxl_study_part *part, sxl_particles **particles);

int32_t sxl_set_job_options(const struct sxl_study_run *run, sxl_job *job);

/* Says which variant failed, where there are several, and passes `status` on. */
static inline int32_t sxl_blame_variant(const struct sxl_study_run *run, int64_t variant,
                                        int32_t status) {
  if (status != SXL_OK && run->variants > 1) {
    sxl_error_prefix("variant %" PRId64 ": ", variant);
  }
  return status;
}

#endif
