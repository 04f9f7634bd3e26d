/* Shapes, builds and launches the tracking kernel. */
#include "backends/gpu/engine.h"
#include "base/memory.h"
#include "base/text.h"
#include "kernels/collective/moments.h"

#include <stdio.h>
#include <string.h>

enum { TEAM_THREADS = 128 };

/* Below these instructions, from one barrier to the next or in a turn, it pays to keep a batch in
 * registers. */
enum { SHORT_STRETCH = 12000, SHORT_TURN = 1500 };

static bool has_short_launches(struct sxl_workload workload) {
  return workload.turn_instructions < SHORT_TURN ||
         workload.turn_instructions < SHORT_STRETCH * workload.barriers_per_turn;
}

static struct sxl_gpu_shape choose_shape(const struct sxl_gpu *gpu, struct sxl_workload workload) {
  struct sxl_gpu_shape shape = {
      1, 1, sxl_gpu_team_threads(gpu, TEAM_THREADS), sxl_acts_as_gpu(gpu), false, SXL_PASS_KINDS};
  while (!shape.staged && shape.lanes < 8 && 2 * shape.lanes <= gpu->vector_width) {
    shape.lanes *= 2;
  }
  /* A second way shares the cost of reading each op; more of them take a GPU's registers. It pays
   * while enough teams remain for every compute unit, and each variant's teams are nearly full. A
   * CPU's compiler is slow, so there one build serves every size. */
  const int64_t teams = workload.particles / shape.threads / gpu->head.info.compute_units;
  const int64_t each = (workload.particles_per_variant + shape.threads - 1) / shape.threads;
  const bool pays = !shape.staged || (teams >= 4 && each != 1 && each != 3);
  const int asked = (int)gpu->head.options[OPTION_PARTICLES_PER_THREAD];
  shape.is_short =
      shape.staged && has_short_launches(workload) && (asked == 1 || (asked == 0 && !gpu->is_cpu));
  shape.joined = shape.is_short ? workload.joining : SXL_PASS_KINDS;
  shape.ways = asked > 0 ? asked : 1 + (pays && !shape.is_short);
  return shape;
}

/* With a constant kind the macro is a constant, so the compiler drops the other ops at once. */
static void define_used_ops(struct sxl_text *preamble, const struct sxl_op_set *ops) {
  sxl_text_append(preamble, "#define SXL_PATCHED %d\n#define IS_USED(kind) (0", ops->has_patches);
  for (int kind = 0; kind < OP_KINDS; ++kind) {
    if (sxl_op_set_has(ops, kind)) {
      sxl_text_append(preamble, " || (kind) == %d", kind);
    }
  }
  sxl_text_append(preamble, ")\n");
}

static int32_t build(struct sxl_engine *engine, struct sxl_gpu_shape shape,
                     const struct sxl_op_set *ops, const char *superinstructions) {
  char options[BUILD_OPTION_BYTES];
  (void)snprintf(options, sizeof options,
                 "-w -DSXL_LANES=%d -DSXL_WAYS=%d -DSXL_THREADS=%d -DSXL_STAGED=%d%s%s",
                 shape.lanes, shape.ways, shape.threads, shape.staged,
                 *engine->user_source != '\0' ? " -DSXL_USER_SOURCE" : "",
                 *superinstructions != '\0' ? " -DSXL_SUPERINSTRUCTIONS" : "");
  struct sxl_text preamble = {0};
  struct sxl_text appendix = {0};
  define_used_ops(&preamble, ops);
  if (shape.is_short) {
    sxl_text_append(&preamble, "#define SXL_SHORT_LAUNCHES\n");
  }
  if (shape.joined != SXL_PASS_KINDS) {
    sxl_text_append(&preamble, "#define SXL_JOINED_PASS %s\n", sxl_pass_names[shape.joined]);
  }
  sxl_text_append(&appendix, "%s%s", superinstructions, engine->user_source);
  void *kernel = NULL;
  int32_t status = preamble.status != SXL_OK ? preamble.status : appendix.status;
  if (status == SXL_OK) {
    const struct sxl_gpu_recipe recipe = {options, sxl_text_string(&preamble),
                                          sxl_text_string(&appendix)};
    status = sxl_gpu_create_kernel(engine->gpu, &recipe, "track", &kernel);
  }
  free(preamble.data);
  free(appendix.data);
  SXL_TRY(status);
  sxl_gpu_replace_kernel(engine->gpu, &engine->track, kernel);
  engine->shape = shape;
  engine->used_ops = *ops;
  engine->has_superinstructions = *superinstructions != '\0';
  return SXL_OK;
}

/* Drops the kernel if the users' source code has changed since it was built. */
static int32_t update_user_source(struct sxl_engine *engine, const struct sxl_workload *workload) {
  SXL_CHECK(workload->lacks_source == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): %s needs its source; C functions run on the CPU back "
            "end",
            workload->lacks_source, engine->gpu->head.backend->driver);
  SXL_CHECK(workload->untrusted == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): its source is code from a file; if you trust the file, "
            "set the line's option trust_source",
            workload->untrusted);
  if (engine->revision != workload->revision &&
      (engine->user_source == NULL || strcmp(engine->user_source, workload->source) != 0)) {
    sxl_gpu_replace_kernel(engine->gpu, &engine->track, NULL);
    free(engine->user_source);
    engine->user_source = sxl_duplicate(workload->source);
    if (engine->user_source == NULL) {
      return SXL_ERROR_MEMORY;
    }
  }
  engine->revision = workload->revision;
  return SXL_OK;
}

int32_t sxl_gpu_prepare(struct sxl_engine *engine, struct sxl_workload workload,
                        int32_t *team_size) {
  SXL_TRY(engine->gpu->driver->check_process());
  SXL_TRY(sxl_gpu_queue_held(engine, NULL));
  SXL_TRY(update_user_source(engine, &workload));
  const struct sxl_gpu_shape shape =
      workload.brief && engine->track != NULL ? engine->shape : choose_shape(engine->gpu, workload);
  const char *superinstructions = shape.staged ? workload.superinstructions : "";
  struct sxl_op_set ops = engine->used_ops;
  const bool has_new_ops = sxl_op_set_add(&ops, workload.used_ops);
  if (engine->track == NULL || has_new_ops || shape.ways != engine->shape.ways ||
      shape.staged != engine->shape.staged || shape.is_short != engine->shape.is_short ||
      shape.joined != engine->shape.joined ||
      (*superinstructions != '\0') != engine->has_superinstructions) {
    SXL_TRY(build(engine, shape, &ops, superinstructions));
  }
  *team_size = shape.lanes * shape.ways * shape.threads;
  return SXL_OK;
}

static int32_t enqueue_slices(const struct sxl_engine *engine, const struct sxl_launch *launch,
                              const struct sxl_pass *joined) {
  static const struct sxl_moments_pass no_pass;
  struct sxl_mirror *buffers[LAUNCH_BUFFERS + 1];
  memcpy(buffers, launch->buffers, sizeof launch->buffers);
  buffers[LAUNCH_BUFFERS] = joined != NULL ? joined->arrays[BARRIER_TOTALS] : NULL;
  const bool can_join = engine->shape.joined != SXL_PASS_KINDS;
  for (int64_t first = 0; first < launch->teams; first += launch->teams_per_slice) {
    const int64_t left = launch->teams - first;
    const int32_t first_team = (int32_t)first;
    const struct sxl_gpu_call call = {
        .kernel = engine->track,
        .buffers = buffers,
        .buffer_count = LAUNCH_BUFFERS + can_join,
        .value_count = 2 + can_join,
        .values = {{&launch->settings, sizeof launch->settings},
                   {&first_team, sizeof first_team},
                   {joined != NULL ? joined->settings : &no_pass, sizeof no_pass}},
        .teams = left < launch->teams_per_slice ? left : launch->teams_per_slice,
        .threads = engine->shape.threads};
    SXL_TRY(engine->gpu->driver->enqueue(engine->gpu, &call));
  }
  return SXL_OK;
}

int32_t sxl_gpu_queue_held(struct sxl_engine *engine, const struct sxl_pass *pass) {
  const int32_t status =
      engine->held.teams > 0 ? enqueue_slices(engine, &engine->held, pass) : SXL_OK;
  engine->held.teams = 0;
  return status;
}

int32_t sxl_gpu_track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  if (launch->is_followed && engine->shape.joined != SXL_PASS_KINDS) {
    engine->held = *launch;
    return SXL_OK;
  }
  const int32_t status = enqueue_slices(engine, launch, NULL);
  if (status == SXL_OK && launch->is_followed && sxl_acts_as_gpu(engine->gpu)) {
    return SXL_OK;
  }
  /* Earlier slices may be running, in the host's memory, even if a later one was refused. */
  SXL_TRY(engine->gpu->driver->finish(engine->gpu));
  return status;
}
