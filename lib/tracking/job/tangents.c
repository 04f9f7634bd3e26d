#include "tracking/job/tangents.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/threads.h"
#include "base/arithmetic.h"
#include "base/memory.h"
#include "kernels/state/particle.h"

/* The instructions that a vector takes, for each one of tracking. */
enum { RELATIVE_COST = 8 };

/* ---- Planning ------------------------------------------------------------------------------- */

int32_t sxl_add_tangents(sxl_job *job) {
  SXL_NEW(job->tangents, 1);
  return SXL_OK;
}

static void forget_plan(struct sxl_tangents *tangents) {
  while (tangents->knob_code_count > 0) {
    sxl_knob_code_free(&tangents->knob_codes[--tangents->knob_code_count]);
  }
  free(tangents->knob_codes);
  free(tangents->arrivals);
  tangents->knob_codes = NULL;
  tangents->arrivals = NULL;
}

void sxl_drop_tangents(sxl_job *job) {
  if (job->tangents != NULL) {
    forget_plan(job->tangents);
    free(job->tangents->norms);
    free(job->tangents);
    job->tangents = NULL;
  }
}

static int32_t plan_line(struct sxl_tangents *tangents, sxl_elements *line,
                         const struct sxl_code *code) {
  SXL_CHECK(line->revision == code->revision, SXL_ERROR_BUSY,
            "another thread changed the line while its tangents were prepared");
  SXL_TRY(sxl_check_tangent_maps(line, code));
  for (int64_t knob = 0; knob < tangents->knob_count; ++knob) {
    SXL_TRY(sxl_knob_code_build(&tangents->knob_codes[tangents->knob_code_count++], line, code,
                                tangents->knobs[knob]));
  }
  return SXL_OK;
}

int32_t sxl_plan_tangents(sxl_job *job) {
  struct sxl_tangents *tangents = job->tangents;
  if (tangents == NULL) {
    return SXL_OK;
  }
  const struct sxl_beam *beam = &job->beams[tangents->set];
  SXL_CHECK(beam->slots == NULL, SXL_ERROR_UNSUPPORTED,
            "a set of slots has no tangents, since its tracks come and go");
  forget_plan(tangents);
  SXL_NEW(tangents->arrivals, beam->particles->count);
  SXL_NEW(tangents->knob_codes, sxl_variant_count(job) * tangents->knob_count);
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    sxl_elements *line = sxl_variant_elements(job, variant);
    sxl_elements_lock(line);
    const fenv_t callers = sxl_arithmetic_enter();
    const int32_t status = plan_line(tangents, line, sxl_variant_code(job, variant));
    sxl_arithmetic_leave(&callers);
    SXL_TRY(sxl_variant_prefix_error(job, variant, sxl_elements_unlock(line, status)));
  }
  return SXL_OK;
}

/* ---- Launching ------------------------------------------------------------------------------ */

/* The vectors of one cohort. The free ones of a particle lie in neighbouring lanes, so that even
 * one particle fills a vector register. A block of derivatives by a knob has only that knob's. */
struct cohort_work {
  const struct sxl_tangents *tangents;
  const sxl_particles *particles;
  const int32_t *order;
  int64_t count, seed, first_block;
  struct sxl_tangent_walk walk;
  const struct sxl_knob_code *knob_codes;
};

static int64_t blocks_for(int64_t lanes) {
  return (lanes + SXL_TANGENT_LANES - 1) / SXL_TANGENT_LANES;
}

static void load_lane(const struct cohort_work *work, int32_t index,
                      const struct sxl_tangent *vector, struct sxl_tangent_block *block, int lane) {
  const sxl_particles *particles = work->particles;
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    block->values[field][lane] = sxl_reals(particles, field)[index];
    block->slopes[field][lane] = vector->slopes[field];
  }
  block->mass_ratio[lane] = sxl_reals(particles, FIELD_MASS_RATIO)[index];
  block->charge_ratio[lane] = sxl_reals(particles, FIELD_CHARGE_RATIO)[index];
  const struct random_key key =
      random_key_of(work->seed, (uint64_t)sxl_integers(particles, FIELD_PARTICLE_ID)[index],
                    (uint64_t)sxl_particle_get(particles, FIELD_LINEAGE, index).integer);
  block->random_key[0][lane] = key.key;
  block->random_key[1][lane] = key.offset;
}

static void idle_other_lanes(struct sxl_tangent_block *block) {
  for (int lane = block->count; lane < SXL_TANGENT_LANES; ++lane) {
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      block->values[field][lane] = NAN;
    }
  }
}

/* The sign of a zero can depend on the branches that other lanes took, so it is not kept. */
static void store_lane(const struct sxl_tangent_block *block, int lane, struct sxl_growth growth,
                       struct sxl_tangent *vector) {
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    vector->slopes[field] = canonical(block->slopes[field][lane] + 0.0);
  }
  vector->growth = (struct sxl_growth){canonical(growth.peak), growth.halvings};
}

/* Carries the block from the item `first` on, where each particle has `columns` items. */
static void carry_block(const struct cohort_work *work, const struct sxl_tangent_walk *walk,
                        int64_t first, int64_t first_column, int64_t columns) {
  struct sxl_tangent_block block = {0};
  struct sxl_growth growth[SXL_TANGENT_LANES];
  struct sxl_tangent *vectors[SXL_TANGENT_LANES];
  double *arrivals[SXL_TANGENT_LANES];
  int count = 0;
  for (int64_t item = first; item < first + SXL_TANGENT_LANES && item < work->count * columns;
       ++item) {
    const int32_t index = work->order[item / columns];
    const int64_t column = first_column + item % columns;
    if (sxl_integers(work->particles, FIELD_STATE)[index] > 0) {
      struct sxl_tangent *vector = sxl_tangents_of(work->tangents, index) + column;
      vectors[count] = vector;
      growth[count] = vector->growth;
      arrivals[count] = column == 0 ? work->tangents->arrivals[index] : NULL;
      load_lane(work, index, vector, &block, count++);
    }
  }
  block.count = count;
  idle_other_lanes(&block);
  sxl_carry_tangents(walk, &block, growth);
  for (int lane = 0; lane < count; ++lane) {
    store_lane(&block, lane, growth[lane], vectors[lane]);
    for (int field = 0; arrivals[lane] != NULL && field < SXL_PHASE_SPACE; ++field) {
      arrivals[lane][field] = block.values[field][lane];
    }
  }
}

/* The moving cohorts, whose blocks are numbered through. */
struct launch_work {
  struct cohort_work *cohorts;
  int64_t count, blocks;
  double instructions;
  int lanes;
};

static const struct cohort_work *find_cohort(const struct launch_work *launch, int64_t block) {
  const struct cohort_work *work = launch->cohorts;
  for (int64_t count = launch->count; count > 1; count -= count / 2) {
    work += work[count / 2].first_block <= block ? count / 2 : 0;
  }
  return work;
}

/* The knobs' blocks take longest, so they come first. */
static void carry_task(const void *context, int64_t task) {
  const struct launch_work *launch = context;
  const struct cohort_work *work = find_cohort(launch, task);
  const struct sxl_tangents *tangents = work->tangents;
  const int64_t block = task - work->first_block;
  const int64_t each = blocks_for(work->count);
  struct sxl_tangent_walk walk = work->walk;
  walk.lanes = launch->lanes;
  if (block < tangents->knob_count * each) {
    walk.knob = &work->knob_codes[block / each];
    carry_block(work, &walk, block % each * SXL_TANGENT_LANES, tangents->columns + block / each, 1);
  } else {
    carry_block(work, &walk, (block - tangents->knob_count * each) * SXL_TANGENT_LANES, 0,
                tangents->columns);
  }
}

static void add_cohort(sxl_job *job, const struct sxl_beam *beam, const struct sxl_cohort *cohort,
                       struct launch_work *launch) {
  const struct sxl_tangents *tangents = job->tangents;
  const struct sxl_code *code = sxl_variant_code(job, cohort->variant);
  const sxl_particles *particles = beam->particles;
  struct cohort_work *work = &launch->cohorts[launch->count++];
  *work = (struct cohort_work){
      .tangents = tangents,
      .particles = particles,
      .order = (const int32_t *)beam->cohorts.order.host + cohort->first,
      .count = cohort->count,
      .seed = sxl_seed_of(job, beam),
      .first_block = launch->blocks,
      .walk = {.code = code,
               .conditions = sxl_code_conditions(code, particles->mass0, particles->q0),
               .start = cohort->at,
               .stop = cohort->stop,
               .norm = tangents->norms != NULL ? &tangents->norms[cohort->variant] : NULL},
      .knob_codes = tangents->knob_codes + cohort->variant * tangents->knob_count};
  work->walk.conditions.frozen = sxl_job_frozen(job);
  work->walk.conditions.coasting = job->options[JOB_COASTING] != 0.0;
  launch->blocks +=
      tangents->knob_count * blocks_for(work->count) + blocks_for(work->count * tangents->columns);
  const double turns = fmax((double)(cohort->stop.turn - cohort->at.turn), 1.0);
  launch->instructions += RELATIVE_COST * turns * code->instructions[code->count] * cohort->count *
                          (double)(tangents->columns + tangents->knob_count);
}

static bool has_tangents(const sxl_job *job, const struct sxl_beam *beam) {
  return job->tangents != NULL && beam == &job->beams[job->tangents->set];
}

int32_t sxl_launch_tangents(sxl_job *job, struct sxl_beam *beam) {
  if (!has_tangents(job, beam)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_particles_fetch(beam->particles, beam->particles->present, NULL));
  SXL_TRY(sxl_mirror_fetch(&beam->cohorts.order, NULL));
  const double start = sxl_now();
  struct launch_work launch = {0};
  SXL_NEW(launch.cohorts, beam->cohorts.count);
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    if (beam->cohorts.items[i].moving) {
      add_cohort(job, beam, &beam->cohorts.items[i], &launch);
    }
  }
  const struct sxl_host_share host = sxl_host_share_for(job->device, launch.instructions);
  launch.lanes = host.lanes;
  sxl_run_in_parallel(carry_task, &launch, launch.blocks, host.threads);
  free(launch.cohorts);
  job->profile.run_seconds += sxl_now() - start;
  return SXL_OK;
}

/* On a chaotic orbit, a difference in the last bit would make the vectors another orbit's. */
int32_t sxl_check_arrivals(const sxl_job *job, struct sxl_beam *beam) {
  if (!has_tangents(job, beam)) {
    return SXL_OK;
  }
  sxl_particles *particles = beam->particles;
  SXL_TRY(sxl_particles_fetch(particles, TRACKED_FIELDS, NULL));
  const int32_t *order = beam->cohorts.order.host;
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    const struct sxl_cohort *cohort = &beam->cohorts.items[i];
    for (int32_t entry = 0; cohort->moving && entry < cohort->count; ++entry) {
      const int32_t index = order[cohort->first + entry];
      bool agrees = true;
      for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        agrees &= job->tangents->arrivals[index][field] == sxl_reals(particles, field)[index];
      }
      SXL_CHECK(agrees || sxl_integers(particles, FIELD_STATE)[index] <= 0, SXL_ERROR_UNSUPPORTED,
                "the device took particle %d along another orbit than its tangents, before turn "
                "%" PRId64,
                index, cohort->stop.turn);
    }
  }
  return SXL_OK;
}
