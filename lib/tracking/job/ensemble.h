/* The variants of a job's line. Variant 0 is the job's own `elements` and `code`.
 *
 * Each variant is compiled as if it were alone. A launch has one buffer of each kind, so with
 * several variants their buffers move end to end into a pool, and borrow their memory from it. */
#ifndef SXL_TRACKING_JOB_ENSEMBLE_H
#define SXL_TRACKING_JOB_ENSEMBLE_H

#include "backends/common/backend.h"
#include "compiler/superinstructions.h"
#include "particles/particles.h"

/* A struct sxl_code points into itself, so a variant never moves. */
struct sxl_variant {
  sxl_elements *elements;
  struct sxl_code code;
  int64_t first_function; /* In the ensemble's list. */
};

enum sxl_pool { POOL_STREAM, POOL_STEPS, POOL_TABLES, POOL_TURN_VALUES, SXL_POOLS };

/* What any of the variants needs, as of the last compilation. */
struct sxl_needs {
  struct sxl_op_set used_ops;
  int64_t builds;          /* The sum of the codes' builds, which grows when any is built anew. */
  int64_t values_per_turn; /* The sum over all variants. */
  const struct sxl_element *emitting_element;
  int64_t most_secondaries;
  const char *lacks_source, *lacks_function, *untrusted; /* As in struct sxl_users. */
};

/* A zeroed ensemble has variant 0 alone. */
struct sxl_ensemble {
  struct sxl_variant **added; /* From variant 1 on. */
  int64_t count, capacity;
  struct sxl_needs needs;
  struct sxl_superinstructions superinstructions;
  struct sxl_mirror pools[SXL_POOLS];
  struct sxl_user_function *functions;
  int64_t function_capacity;
};

/* These three include variant 0. */
int64_t sxl_variant_count(const sxl_job *job);
sxl_elements *sxl_variant_elements(const sxl_job *job, int64_t variant);
struct sxl_code *sxl_variant_code(sxl_job *job, int64_t variant);

/* Compiles another variant, and checks it against the job's own line. `number` may be NULL. */
int32_t sxl_ensemble_add(sxl_job *job, sxl_elements *elements, int64_t *number);

/* Puts "variant N: " before the message of a failure, if there are several. Passes `status` on. */
int32_t sxl_variant_prefix_error(const sxl_job *job, int64_t variant, int32_t status);

int32_t sxl_check_variant(const sxl_job *job, int64_t variant);

/* Checks that the job has the variant of each particle of a claimed set that may yet move. */
int32_t sxl_ensemble_check_particles(const sxl_job *job, sxl_particles *particles);

/* The field `variant` of a claimed set, on the host; NULL if the job has only one variant, or the
 * set lacks the field. */
int32_t sxl_ensemble_fetch_variants(const sxl_job *job, sxl_particles *particles,
                                    const int64_t **variants);

/* Gives a launch the buffers and functions of all variants, with their present contents. */
int32_t sxl_ensemble_bind(sxl_job *job, struct sxl_launch *launch);

/* Brings the buffer that holds the tables of all variants up to date, as a launch does. */
int32_t sxl_ensemble_refresh_tables(sxl_job *job);

/* That buffer, for a pass. `first` receives the word at which a variant's tables start. */
struct sxl_mirror *sxl_ensemble_tables(sxl_job *job, int64_t variant, int64_t *first);

/* Where one variant starts in each of those buffers, for a group that starts on `turn`. */
struct sxl_bases sxl_ensemble_locate(sxl_job *job, int64_t variant, int64_t turn);

void sxl_ensemble_free(struct sxl_ensemble *ensemble);

#endif
