/* Wakes, beam loading and dampers: the order of the passes of kernels/wakes, and their arrays. */
#include "base/memory_limit.h"
#include "collective/kind.h"
#include "kernels/wakes/field.h"

#include <string.h>

/* Up to this many slices, a direct sum takes less time than the passes of two transforms. */
enum { MOST_DIRECT_SLICES = 512 };

/* A team of this size has room in its stage for a survey. */
enum { DEPOSIT_TEAM = 256, KICK_WORKERS = 1 << 20 };

enum { INSTRUCTIONS_PER_PARTICLE = 40, INSTRUCTIONS_PER_POINT = 30 };

enum { REPORT_CHARGE, REPORT_LOW, REPORT_HIGH, REPORT_VOLTAGE };

/* ---- The arrays ----------------------------------------------------------------------------- */

struct sizes {
  struct sxl_wake_layout layout;
  int levels; /* The halvings of a transform. */
  double memory_words, work_words;
};

/* Gives where an array starts, and adds its words to the total. That is a double, so that it can be
 * refused however large it is. */
static int64_t allot(double *total, double words) {
  const double start = *total;
  *total += words;
  return start < 0x1p60 ? (int64_t)start : 0;
}

static struct sizes sizes_of(const struct sxl_wake *wake) {
  struct sizes sizes = {.memory_words = MEMORY_HEAD, .work_words = WORK_FIELDS};
  struct sxl_wake_layout *layout = &sizes.layout;
  const double bunches = wake->bunches;
  const double turns = wake->turns;
  allot(&sizes.memory_words, (double)reading_turns(wake) * bunches * READING_WORDS);
  allot(&sizes.memory_words, (double)phasor_rows(wake) * wake->resonators * PHASOR_WORDS);
  layout->history_row = HISTORY_HEAD + cells_of(wake) * convolved_sources(wake);
  layout->history = allot(&sizes.memory_words, turns > 1 ? turns * (double)layout->history_row : 0);

  allot(&sizes.work_words, (double)cells_of(wake) * wake->outputs);
  layout->bunch_phasors = allot(&sizes.work_words, bunches * wake->resonators * BUNCH_PHASOR_WORDS);
  if (wake->curves == 0 || (turns == 1 && bunches == 1 && wake->slices <= MOST_DIRECT_SLICES)) {
    layout->kernels = allot(&sizes.work_words, (double)lags_of(wake) * wake->curves);
    return sizes;
  }
  for (layout->length = 1; layout->length < entries_of(wake); layout->length *= 2) {
    ++sizes.levels;
  }
  const double row = 2.0 * (double)layout->length;
  layout->twiddles = allot(&sizes.work_words, row);
  layout->kernels = allot(&sizes.work_words, row * turns * wake->curves);
  layout->spectra = allot(&sizes.work_words, row * turns * convolved_sources(wake));
  layout->products = allot(&sizes.work_words, row * wake->outputs);
  return sizes;
}

static int32_t prepare(sxl_job *job, const struct sxl_collective *element, void *deposit) {
  const struct sxl_wake *wake = &element->wake;
  const struct sizes sizes = sizes_of(wake);
  const int64_t words = cells_of(wake) * wake->sources;
  const double bytes = sizeof(double) * ((double)words + sizes.memory_words + sizes.work_words);
  const int64_t room = job->device->info.memory;
  const int32_t status =
      sxl_check_memory("it", bytes, room < sxl_host_memory() ? room : sxl_host_memory());
  if (status != SXL_OK) {
    sxl_error_prefix("with num_slices=%d, num_turns=%d and %d bunches, ", wake->slices, wake->turns,
                     wake->bunches);
    return status;
  }
  return sxl_mirror_reserve(deposit, words > SURVEY_WORDS ? words : SURVEY_WORDS, sizeof(int64_t));
}

/* The workspace is the deposit. */
static void release(void *deposit) {
  sxl_mirror_free(deposit);
}

/* An edit of the element keeps its memory, unless it changes what the words mean. */
static int32_t hold_memory(const struct sxl_wake *wake, int64_t words,
                           struct sxl_element_memory *memory) {
  const bool has_history = wake->turns > 1;
  int64_t moments = 0;
  for (int source = wake->first_convolved; has_history && source < wake->sources; ++source) {
    moments |= source > 0 ? FIELD_BIT(wake->source_fields[source]) : FIELD_BIT(FIELD_WEIGHT);
  }
  const int64_t shape[SXL_MEMORY_SHAPE] = {wake->turns,      phasor_rows(wake),
                                           wake->resonators, reading_turns(wake),
                                           moments,          has_history ? wake->slices : 0};
  if (memory->count == words && memcmp(memory->shape, shape, sizeof shape) == 0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_mirror_reserve(&memory->numbers, words, sizeof(double)));
  memset(memory->numbers.host, 0, memory->numbers.bytes);
  sxl_mirror_wrote(&memory->numbers, NULL);
  memcpy(memory->shape, shape, sizeof shape);
  memory->count = words;
  return SXL_OK;
}

/* A key of zeros matches no slices. */
static int32_t hold_work(sxl_job *job, int64_t words, struct sxl_mirror *work) {
  SXL_TRY(sxl_mirror_reserve(work, words, sizeof(double)));
  return work->defined ? SXL_OK : sxl_clear_words(job->device, job->engine, work, WORK_FIELDS);
}

/* ---- The passes ----------------------------------------------------------------------------- */

struct kick {
  const struct sxl_barrier *barrier;
  struct sxl_element_memory *memory;
  struct sxl_mirror *deposit, *tables;
  struct sxl_wake_pass settings;
  int levels;
};

static struct sxl_pass pass_for(struct kick *kick, enum sxl_pass_kind kind) {
  sxl_job *job = kick->barrier->job;
  return (struct sxl_pass){
      .kind = kind,
      SXL_SETTINGS(kick->settings),
      .arrays = {[BARRIER_TOTALS] = &job->backlog.totals, [WAKE_TABLES] = kick->tables},
      .cost = INSTRUCTIONS_PER_PARTICLE};
}

static struct sxl_entry_range *tallying(struct kick *kick, int first, int sums, int maxima) {
  struct sxl_entry_range *range = &kick->settings.range;
  range->tally = first;
  range->sums = sums;
  range->maxima = maxima;
  return range;
}

static int32_t deposit(struct kick *kick, int task) {
  struct sxl_pass pass = pass_for(kick, SXL_PASS_WAKE_DEPOSIT);
  pass.team = DEPOSIT_TEAM;
  pass.most_workers = KICK_WORKERS / 8;
  kick->settings.task = task;
  return sxl_barrier_deposit(
      kick->barrier, &pass, tallying(kick, WAKE_OUTSIDE, task == DEPOSIT_SURVEY ? 0 : WAKE_SUMS, 0),
      deposited_words(&kick->settings), kick->deposit);
}

/* `points` is the work of one item. */
static int32_t run_task(struct kick *kick, enum wake_task task, int64_t items, double points) {
  sxl_job *job = kick->barrier->job;
  struct sxl_pass pass = pass_for(kick, SXL_PASS_WAKE_FIELD);
  pass.arrays[BARRIER_COUNTS] = &job->backlog.counts;
  pass.arrays[BARRIER_DEPOSIT] = kick->deposit;
  pass.arrays[WAKE_MEMORY] = &kick->memory->numbers;
  pass.arrays[WAKE_WORK] = &kick->memory->work;
  pass.written = ARRAY_BIT(BARRIER_COUNTS) | ARRAY_BIT(BARRIER_TOTALS) | ARRAY_BIT(WAKE_MEMORY) |
                 ARRAY_BIT(WAKE_WORK);
  pass.is_followed = true;
  pass.items = items;
  pass.cost = INSTRUCTIONS_PER_POINT * points;
  kick->settings.task = task;
  return sxl_run_pass(job->device, job->engine, &pass);
}

/* The halvings that are left over come first on the way forward, one at a time. */
static int32_t transform(struct kick *kick, enum wake_task task, int64_t rows) {
  struct sxl_wake_pass *settings = &kick->settings;
  const int singles = kick->levels % MOST_HALVINGS;
  const int stages = singles + kick->levels / MOST_HALVINGS;
  for (int done = 0; done < stages; ++done) {
    const int stage = task == TASK_FORWARD ? done : stages - 1 - done;
    settings->level = stage < singles ? stage : singles + (stage - singles) * MOST_HALVINGS;
    settings->levels = stage < singles ? 1 : MOST_HALVINGS;
    SXL_TRY(run_task(kick, task, rows * settings->layout.length >> settings->levels,
                     1 << settings->levels));
  }
  return SXL_OK;
}

static int32_t convolve(struct kick *kick) {
  const struct sxl_wake *wake = &kick->settings.wake;
  const int64_t length = kick->settings.layout.length;
  if (length == 0) {
    SXL_TRY(run_task(kick, TASK_SHORT_KERNELS, wake->curves * lags_of(wake), 1));
    return run_task(kick, TASK_DIRECT_SUMS, (int64_t)wake->slices * wake->outputs,
                    0.1 * wake->slices);
  }
  /* There are workers enough for all rows, but most turns load only their own. */
  kick->settings.levels = kick->levels;
  SXL_TRY(run_task(kick, TASK_LOAD, length * wake->turns * wake->curves, 1.0 / wake->turns));
  SXL_TRY(transform(kick, TASK_FORWARD, convolved_sources(wake)));
  SXL_TRY(run_task(kick, TASK_MULTIPLY, length, 0.3 * wake->turns * wake->curves));
  SXL_TRY(transform(kick, TASK_BACKWARD, wake->outputs));
  return run_task(kick, TASK_GATHER, cells_of(wake), 1);
}

/* Some task must run, since that is where a fault halts the backlog. */
static int32_t find_fields(struct kick *kick) {
  const struct sxl_wake *wake = &kick->settings.wake;
  if (wake->resonators + wake->curves == 0) {
    return run_task(kick, wake->is_damper ? TASK_DAMPER : TASK_NONE, wake->bunches, 10);
  }
  SXL_TRY(wake->curves > 0 ? convolve(kick) : SXL_OK);
  if (carries_phasors(wake)) {
    SXL_TRY(run_task(kick, TASK_BUNCH_PHASORS, (int64_t)wake->resonators * wake->bunches,
                     wake->slices));
    SXL_TRY(run_task(kick, TASK_CARRY_PHASORS, wake->resonators, wake->bunches));
  }
  return wake->resonators > 0 ? run_task(kick, TASK_RESONATORS, cells_of(wake) * wake->outputs,
                                         (double)wake->resonators / wake->outputs)
                              : SXL_OK;
}

/* This changes both the memory and the particles, so it must not stop half way. */
static int32_t act(struct kick *kick) {
  SXL_TRY(find_fields(kick));
  struct sxl_pass pass = pass_for(kick, SXL_PASS_WAKE_KICK);
  pass.arrays[WAKE_WORK] = &kick->memory->work;
  pass.written = KICKED_FIELDS;
  pass.most_workers = KICK_WORKERS;
  return sxl_barrier_sum(kick->barrier, &pass, tallying(kick, 0, 0, 0));
}

static int32_t queue(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                     struct sxl_element_memory *memory, void *workspace, int32_t *first) {
  sxl_job *job = barrier->job;
  const struct sizes sizes = sizes_of(&element->wake);
  SXL_TRY(hold_memory(&element->wake, (int64_t)sizes.memory_words, memory));
  SXL_TRY(hold_work(job, (int64_t)sizes.work_words, &memory->work));
  SXL_TRY(sxl_backlog_reserve(job, WAKE_TOTAL_WORDS, first));
  int64_t tables = 0;
  struct kick kick = {barrier,
                      memory,
                      workspace,
                      sxl_ensemble_tables(job, barrier->variant, &tables),
                      {.range.totals = *first,
                       .wake = element->wake,
                       .layout = sizes.layout,
                       .mass0 = barrier->beam->particles->mass0,
                       .q0 = barrier->beam->particles->q0,
                       .turn = barrier->at.turn,
                       .seed = sxl_seed_of(job, barrier->beam),
                       .speed_of_light = job->code.speed_of_light},
                      sizes.levels};
  kick.settings.wake.table += tables;
  struct sxl_pass measuring = pass_for(&kick, SXL_PASS_WAKE_EXTENTS);
  SXL_TRY(sxl_barrier_sum(barrier, &measuring, tallying(&kick, 0, 1, WAKE_EXTENT_WORDS - 1)));
  if (element->wake.slicing == SLICES_FITTED) {
    SXL_TRY(deposit(&kick, DEPOSIT_SURVEY));
    SXL_TRY(run_task(&kick, TASK_FIT, 1, SURVEY_BINS));
  }
  SXL_TRY(deposit(&kick, DEPOSIT_SOURCES));
  return sxl_guard_update(job, act(&kick));
}

/* ---- The report ----------------------------------------------------------------------------- */

static int32_t fail_outside(const struct sxl_wake *wake, const int64_t *totals) {
  const double part = (double)totals[WAKE_OUTSIDE_MAGNITUDE] / (double)totals[WAKE_MAGNITUDE];
  const char *slots = wake->spacing > 0.0 ? ", or lies in no filled slot" : "";
  if (isfinite(wake->low)) {
    return SXL_FAIL(SXL_ERROR_ARGUMENT,
                    "%.3g%% of the beam's charge has left zeta_range [%g, %g]%s; widen the range, "
                    "leave it out so that it follows the beam, or raise max_outside from %g",
                    100.0 * part, wake->low, wake->high, slots, wake->most_outside);
  }
  return SXL_FAIL(SXL_ERROR_ARGUMENT,
                  "%.3g%% of the beam's charge is far from its bunch%s; slot n is at zeta = -n "
                  "bunch_spacing_zeta, and max_outside is %g",
                  100.0 * part, slots, wake->most_outside);
}

static int32_t conclude(const struct sxl_collective *element, const int64_t *totals,
                        struct sxl_report *report) {
  const struct sxl_wake *wake = &element->wake;
  const int64_t verdict = totals[WAKE_VERDICT];
  const struct slice_grid grid = grid_in(wake, totals);
  const double back = -greatest_number(totals[WAKE_MINUS_BACK]);
  const double front = greatest_number(totals[WAKE_FRONT]);
  SXL_CHECK(verdict != WAKE_LACKS_WEIGHTS, SXL_ERROR_ARGUMENT,
            "the beam has no current, since its particles have the weight 1; give each the number "
            "that it stands for, as particles_from_pyat(reference, r_in, ring) does");
  SXL_CHECK(
      verdict != WAKE_IS_UNRESOLVED || wake->spacing == 0.0, SXL_ERROR_ARGUMENT,
      "within their slots the bunches reach from zeta = %g to %g m, but are too short for slices "
      "that span that; check bunch_spacing_zeta, or give a zeta_range about the bunch of slot 0",
      back, front);
  SXL_CHECK(
      verdict != WAKE_IS_UNRESOLVED, SXL_ERROR_ARGUMENT,
      "the beam reaches from zeta = %g to %g m, but is gathered in parts too short for slices "
      "that follow it; give bunch_spacing_zeta if it has several bunches, or zeta_range if a "
      "few particles are far away, or both zeta_range and num_slices",
      back, front);
  SXL_CHECK(verdict != WAKE_IS_TOO_LONG, SXL_ERROR_ARGUMENT,
            "a bunch reaches from zeta = %g to %g m, which is more than %s", back, front,
            wake->spacing > 0.0
                ? "bunch_spacing_zeta"
                : "a turn; give the circumference, or num_turns=1 unless the beam is coasting");
  SXL_CHECK(verdict != WAKE_LACKS_SPECTRUM, SXL_ERROR_ARGUMENT,
            "the impedance is still large where its table ends, but the spectrum of a bunch within "
            "%g m goes on beyond that; extend the table",
            grid.width * wake->slices);
  SXL_TRY(verdict == WAKE_MISSES_BEAM ? fail_outside(wake, totals) : SXL_OK);
  report->integers[0] = totals[WAKE_OUTSIDE];
  report->reals[REPORT_CHARGE] = (double)totals[WAKE_CHARGE] * source_unit(totals, 0);
  report->reals[REPORT_LOW] = grid.low;
  report->reals[REPORT_HIGH] =
      wake->slicing == SLICES_FITTED ? grid.low + grid.width * wake->slices : wake->high;
  report->reals[REPORT_VOLTAGE] = wake->is_loading ? number_of_word(totals[WAKE_VOLTAGE]) : NAN;
  return SXL_OK;
}

const struct sxl_collective_kind sxl_wake_kind = {
    .workspace_bytes = sizeof(struct sxl_mirror),
    .prepare = prepare,
    .measure = SXL_PASS_KINDS,
    .measure_and_queue = queue,
    .conclude = conclude,
    .release = release,
    .integers = {"outside"},
    .reals = {"number_of_particles", "zeta_min", "zeta_max", "beam_voltage"}};
