/* Lays the buffers of all variants end to end, for one launch.
 *
 * A variant's mirror borrows its part of the pool, so a patch lands in place. The pool acts as that
 * mirror's device: `device_stale` says that the part has changed. A mirror that has to grow, or is
 * built anew, takes memory of its own, and then the pool is laid out again. */
#include "tracking/job/job.h"

#include <string.h>

static struct sxl_mirror *part_of(sxl_job *job, int64_t variant, enum sxl_pool pool) {
  struct sxl_code *code = sxl_variant_code(job, variant);
  struct sxl_mirror *const parts[SXL_POOLS] = {[POOL_STREAM] = &code->stream,
                                               [POOL_STEPS] = &code->steps,
                                               [POOL_TABLES] = &code->tables.numbers,
                                               [POOL_TURN_VALUES] = &code->schedule.turn_values};
  return parts[pool];
}

static struct sxl_mirror *whole_of(sxl_job *job, enum sxl_pool pool) {
  return job->ensemble.count > 0 ? &job->ensemble.pools[pool] : part_of(job, 0, pool);
}

static int64_t bytes_before(sxl_job *job, int64_t variant, enum sxl_pool pool) {
  return (char *)part_of(job, variant, pool)->host - (char *)whole_of(job, pool)->host;
}

static int32_t lay_out(sxl_job *job, enum sxl_pool pool) {
  size_t bytes = 0;
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    bytes += part_of(job, variant, pool)->bytes;
  }
  struct sxl_mirror whole = {0};
  SXL_TRY(sxl_mirror_reserve(&whole, (int64_t)bytes, 1));
  char *next = whole.host;
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    struct sxl_mirror *part = part_of(job, variant, pool);
    memcpy(next, part->host, part->bytes);
    sxl_mirror_borrow(part, next);
    next += part->bytes;
  }
  sxl_mirror_wrote(&whole, NULL);
  sxl_mirror_free(&job->ensemble.pools[pool]);
  job->ensemble.pools[pool] = whole;
  return SXL_OK;
}

static int32_t refresh(sxl_job *job, enum sxl_pool pool) {
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    if (!part_of(job, variant, pool)->borrowed) {
      return lay_out(job, pool);
    }
  }
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    struct sxl_mirror *part = part_of(job, variant, pool);
    if (part->device_stale) {
      SXL_TRY(sxl_mirror_wrote_part(whole_of(job, pool), (size_t)bytes_before(job, variant, pool),
                                    part->bytes));
      part->device_stale = false;
    }
  }
  return SXL_OK;
}

int32_t sxl_ensemble_bind(sxl_job *job, struct sxl_launch *launch) {
  static const enum sxl_launch_buffer buffers[SXL_POOLS] = {[POOL_STREAM] = BUFFER_STREAM,
                                                            [POOL_STEPS] = BUFFER_STEPS,
                                                            [POOL_TABLES] = BUFFER_TABLES,
                                                            [POOL_TURN_VALUES] =
                                                                BUFFER_TURN_VALUES};
  const bool several = job->ensemble.count > 0;
  for (enum sxl_pool pool = 0; pool < SXL_POOLS; ++pool) {
    SXL_TRY(several ? refresh(job, pool) : SXL_OK);
    launch->buffers[buffers[pool]] = whole_of(job, pool);
  }
  launch->functions = several ? job->ensemble.functions : job->code.users.functions;
  return SXL_OK;
}

int32_t sxl_ensemble_refresh_tables(sxl_job *job) {
  return job->ensemble.count > 0 ? refresh(job, POOL_TABLES) : SXL_OK;
}

struct sxl_mirror *sxl_ensemble_tables(sxl_job *job, int64_t variant, int64_t *first) {
  *first = bytes_before(job, variant, POOL_TABLES) / (int64_t)sizeof(union sxl_word);
  return whole_of(job, POOL_TABLES);
}

struct sxl_bases sxl_ensemble_locate(sxl_job *job, int64_t variant, int64_t turn) {
  const struct sxl_schedule *schedule = &sxl_variant_code(job, variant)->schedule;
  const int64_t word = sizeof(union sxl_word);
  const int64_t turn_values = turn < schedule->end_turn ? turn - schedule->first_turn : 0;
  return (struct sxl_bases){
      .stream = bytes_before(job, variant, POOL_STREAM) / word,
      .steps = bytes_before(job, variant, POOL_STEPS) / (int64_t)sizeof(struct sxl_step),
      .tables = bytes_before(job, variant, POOL_TABLES) / word,
      .turn_values = bytes_before(job, variant, POOL_TURN_VALUES) / word +
                     turn_values * schedule->values_per_turn,
      .values_per_turn = schedule->values_per_turn,
      .functions = variant > 0 ? job->ensemble.added[variant - 1]->first_function : 0};
}
