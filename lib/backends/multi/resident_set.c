#include "backends/multi/resident_set.h"

#include "backends/multi/division.h"
#include "backends/multi/journal.h"
#include "backends/multi/share_records.h"
#include "base/arithmetic.h"
#include "base/memory.h"

/* Measured speeds waver, so particles move only for a lasting gain of more than this part. */
static const double least_saving = 0.03;

/* They move once the imbalance has cost as much time as moving them will. */
static const double seconds_per_move = 1e-3;
static const double seconds_per_moved_particle = 1e-7;

struct resident_set {
  struct sxl_space space;
  struct sxl_multi_engine *engine;
  struct sxl_division division;
  struct sxl_journal journal;
  int64_t done;          /* The entries of the journal that the shares have been through. */
  double wasted_seconds; /* By imbalance, since the particles last moved. */
};

/* What the devices do side by side. */
struct task {
  struct resident_set *set;
  const struct sxl_launch *launch; /* Or NULL. */
  struct sxl_workload workload;
  bool is_redone;  /* The launch's records and losses have been delivered before. */
  unsigned merged; /* The fields that are then copied to the set's arrays. */
};

static int32_t stage_share(void *context, int64_t member, int64_t begin, int64_t end) {
  (void)begin, (void)end;
  const struct task *task = context;
  struct sxl_multi_engine *engine = task->set->engine;
  return sxl_sublaunch_stage(&engine->sublaunches[member], task->launch, task->workload,
                             &task->set->division.shares[member],
                             &engine->balancer.members[member]);
}

static int32_t run_share(void *context, int64_t member, int64_t begin, int64_t end) {
  (void)begin, (void)end;
  const struct task *task = context;
  struct sxl_multi_engine *engine = task->set->engine;
  struct sxl_share *share = &task->set->division.shares[member];
  if (task->launch != NULL) {
    SXL_TRY(sxl_sublaunch_run(&engine->sublaunches[member], &engine->balancer.members[member]));
  }
  return task->merged != 0 ? sxl_share_fetch(share, 0) : SXL_OK;
}

static void commit_share(void *context, int64_t member) {
  const struct task *task = context;
  struct sxl_division *division = &task->set->division;
  sxl_share_scatter(&division->shares[member], division->fields, task->merged);
  division->shares[member].is_ahead &= task->merged == 0;
  if (task->launch != NULL && !task->is_redone) {
    sxl_share_merge_records(&task->set->engine->sublaunches[member], task->launch);
  }
}

static void append_share(void *context, int64_t member) {
  const struct task *task = context;
  if (task->launch != NULL && !task->is_redone) {
    sxl_sublaunch_append(&task->set->engine->sublaunches[member], task->launch);
  }
}

static void drop_shares(struct resident_set *set) {
  sxl_division_clear(&set->division);
  set->done = 0;
}

/* Takes the status of work that a failure leaves half done. */
static int32_t drop_shares_if_failed(struct resident_set *set, int32_t status) {
  if (status != SXL_OK) {
    drop_shares(set);
  }
  return status;
}

/* All allocations precede the first kernel, so that a lack of memory spoils no share. */
static int32_t run_task(struct task *task) {
  const struct sxl_launch *launch = task->launch;
  struct sxl_balancer *balancer = &task->set->engine->balancer;
  for (int64_t member = 0; member < balancer->count; ++member) {
    const struct sxl_share *share = &task->set->division.shares[member];
    balancer->members[member].begin = 0;
    balancer->members[member].end =
        launch != NULL ? share->lists[sxl_list_of(launch)].count : share->is_ahead;
  }
  SXL_TRY(launch != NULL ? sxl_balancer_run_all(
                               balancer, &(struct sxl_work){.run = stage_share, .context = task})
                         : SXL_OK);
  const bool is_timed =
      launch != NULL && !task->is_redone && !launch->settings.replay && launch->teams > 0;
  const double cost = is_timed ? launch->instructions / (double)launch->teams : 0.0;
  const struct sxl_work work = {run_share, commit_share, append_share, task, cost};
  return drop_shares_if_failed(task->set, sxl_balancer_run_all(balancer, &work));
}

/* ---- Recovery ------------------------------------------------------------------------------- */

static int32_t divide(struct resident_set *set, const struct sxl_launch *launch) {
  set->wasted_seconds = 0.0;
  SXL_TRY(drop_shares_if_failed(set, sxl_divide(&set->division, launch)));
  return sxl_division_fill(&set->division, launch);
}

/* Every particle of a later entry was alive at the first, so all have a share. */
static int32_t redo(struct resident_set *set, const struct sxl_journal_entry *entry) {
  SXL_TRY(set->done == 0 ? divide(set, &entry->launch) : SXL_OK);
  bool fits = true;
  SXL_TRY(sxl_division_list(&set->division, &entry->launch, &fits));
  return run_task(&(struct task){set, &entry->launch, sxl_journal_workload(entry), true, 0});
}

/* Brings the shares to the end of the journal, on the devices that are left. */
static int32_t catch_up(struct resident_set *set) {
  const struct sxl_balancer *balancer = &set->engine->balancer;
  for (int64_t member = 0; member < balancer->count; ++member) {
    if (balancer->members[member].failed && set->division.shares[member].count > 0) {
      drop_shares(set);
    }
  }
  for (; set->done < set->journal.count; ++set->done) {
    SXL_TRY(redo(set, &set->journal.entries[set->done]));
  }
  return SXL_OK;
}

static int64_t count_failures(const struct sxl_balancer *balancer) {
  int64_t failures = 0;
  for (int64_t member = 0; member < balancer->count; ++member) {
    failures += balancer->members[member].failed;
  }
  return failures;
}

/* Where the other devices can take over from one that has failed, there is another attempt. */
static int32_t persist(int32_t (*attempt)(struct resident_set *, const struct sxl_launch *),
                       struct resident_set *set, const struct sxl_launch *launch) {
  struct sxl_multi_engine *engine = set->engine;
  pthread_mutex_lock(&engine->mutex);
  int32_t status = SXL_OK;
  int64_t failures = 0;
  do {
    failures = count_failures(&engine->balancer);
    status = catch_up(set);
    status = status == SXL_OK ? attempt(set, launch) : status;
    if (status == SXL_ERROR_DEVICE) {
      drop_shares(set);
    }
  } while (status != SXL_OK && count_failures(&engine->balancer) > failures);
  pthread_mutex_unlock(&engine->mutex);
  return status;
}

/* ---- Merging and launching ------------------------------------------------------------------ */

static unsigned stale_fields(const struct resident_set *set) {
  unsigned fields = 0;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    const struct sxl_mirror *mirror = &set->division.fields[field];
    fields |= mirror->space == &set->space && mirror->host_stale ? FIELD_BIT(field) : 0;
  }
  return fields;
}

static int32_t merge(struct resident_set *set, const struct sxl_launch *unused) {
  (void)unused;
  if (set->journal.count == 0) {
    return SXL_OK;
  }
  const unsigned stale = stale_fields(set);
  SXL_TRY(run_task(&(struct task){.set = set, .merged = stale & TRACKED_FIELDS}));
  for (int field = 0; field < SXL_FIELDS; ++field) {
    set->division.fields[field].host_stale &= !(stale & FIELD_BIT(field));
  }
  sxl_journal_clear(&set->journal);
  set->done = 0;
  return SXL_OK;
}

/* Redoing a launch needs the fields as they were, even those that it only reads. Marking them all
 * stale makes a merge precede any change. No launch that can be redone reads the variant. */
static void mark_fields_stale(struct resident_set *set, const struct sxl_launch *launch) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (launch->buffers[field] != NULL && field != FIELD_VARIANT) {
      sxl_mirror_wrote(launch->buffers[field], &set->space);
    }
  }
}

static bool pays_to_balance(const struct resident_set *set) {
  const struct sxl_imbalance imbalance = sxl_division_imbalance(&set->division);
  return imbalance.saving > least_saving &&
         set->wasted_seconds >
             seconds_per_move + seconds_per_moved_particle * (double)imbalance.particles;
}

/* Leaves each particle of the launch in a share, and listed. */
static int32_t place_particles(struct resident_set *set, const struct sxl_launch *launch) {
  struct sxl_division *division = &set->division;
  bool fits = false;
  SXL_TRY(sxl_division_list(division, launch, &fits));
  SXL_TRY(fits ? sxl_division_fill(division, launch) : SXL_OK);
  if (fits && !launch->settings.replay && pays_to_balance(set)) {
    set->wasted_seconds = 0.0;
    SXL_TRY(sxl_division_balance(division, launch, &fits));
  }
  if (!fits) {
    SXL_TRY(merge(set, NULL));
    SXL_TRY(divide(set, launch));
    SXL_TRY(sxl_division_list(division, launch, &fits));
  }
  return SXL_OK;
}

static int32_t track(struct resident_set *set, const struct sxl_launch *launch) {
  const struct sxl_workload *workload = &set->engine->workload;
  struct sxl_journal *journal = &set->journal;
  const bool keeps = launch->keeps_fields && sxl_can_journal(launch, workload);
  const bool is_edited = (sxl_fields_of(launch) & ~set->division.held) != 0;
  if (!keeps || is_edited || sxl_journal_is_full(journal, set->division.particles)) {
    SXL_TRY(merge(set, NULL));
  }
  SXL_TRY(place_particles(set, launch));
  SXL_TRY(keeps ? sxl_journal_draft(journal, launch, workload) : SXL_OK);
  const double start = sxl_now();
  SXL_TRY(run_task(&(struct task){set, launch, *workload, false, keeps ? 0 : TRACKED_FIELDS}));
  const double seconds = sxl_now() - start;
  if (keeps) {
    set->done = ++journal->count;
    journal->seconds += seconds;
    mark_fields_stale(set, launch);
  }
  if (!launch->settings.replay) {
    const double saving = sxl_division_imbalance(&set->division).saving;
    set->wasted_seconds = saving > least_saving ? set->wasted_seconds + saving * seconds : 0.0;
  }
  return SXL_OK;
}

/* ---- The space ------------------------------------------------------------------------------ */

/* The set's counter gets the shares' copies, since the space's own copy nothing. */
static void count_traffic(struct resident_set *set, bool is_timed) {
  for (int64_t member = 0; member < set->engine->balancer.count; ++member) {
    struct sxl_traffic *traffic = &set->division.shares[member].traffic;
    if (is_timed) {
      traffic->to_device.seconds = traffic->to_host.seconds = 0.0;
    }
    sxl_traffic_add(set->division.fields->traffic, traffic, 1);
    *traffic = (struct sxl_traffic){0};
  }
}

static int32_t push(struct sxl_space *space, const struct sxl_mirror *mirror, size_t offset,
                    size_t bytes) {
  (void)offset, (void)bytes;
  struct sxl_division *division = &((struct resident_set *)space)->division;
  division->held &= ~FIELD_BIT(mirror - division->fields);
  return SXL_OK;
}

static int32_t pull(struct sxl_space *space, const struct sxl_mirror *mirror, size_t offset,
                    size_t bytes) {
  (void)mirror, (void)offset, (void)bytes;
  struct resident_set *set = (struct resident_set *)space;
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = persist(merge, set, NULL);
  sxl_arithmetic_leave(&callers);
  count_traffic(set, true);
  return status;
}

static int32_t attach(struct sxl_space *space, struct sxl_mirror *mirror) {
  mirror->in_place = true;
  return push(space, mirror, 0, mirror->bytes);
}

static void detach(struct sxl_space *space, struct sxl_mirror *mirror) {
  (void)space;
  mirror->in_place = false;
}

static void finalize(struct sxl_object *object) {
  struct resident_set *set = (struct resident_set *)object;
  sxl_division_clear(&set->division);
  free(set->division.shares);
  sxl_journal_free(&set->journal);
  sxl_object_release(set->engine, set->engine->object.class);
}

static const struct sxl_class class = {"resident set", finalize};

static int32_t set_up(struct resident_set *set, struct sxl_mirror *fields) {
  set->space.attach = attach;
  set->space.detach = detach;
  set->space.push = push;
  set->space.pull = pull;
  set->division = (struct sxl_division){.fields = fields,
                                        .particles = (int64_t)(fields->bytes / sizeof(double)),
                                        .balancer = &set->engine->balancer};
  SXL_NEW(set->division.shares, set->engine->balancer.count);
  return sxl_mirror_fetch(fields, &set->space);
}

/* The fields hold the references, and are one array that begins with x. */
static int32_t move_in(struct sxl_multi_engine *engine, struct sxl_mirror *fields) {
  struct resident_set *set = sxl_object_create(&class, sizeof *set);
  if (set == NULL) {
    return SXL_ERROR_MEMORY;
  }
  set->engine = sxl_object_retain(engine, engine->object.class);
  const int32_t status = set_up(set, fields);
  sxl_object_release(set, &class);
  return status;
}

int32_t sxl_track_resident_set(struct sxl_multi_engine *engine, const struct sxl_launch *launch) {
  struct sxl_mirror *fields = launch->buffers[FIELD_X];
  if (!sxl_object_is(fields->space, &class) ||
      ((struct resident_set *)fields->space)->engine != engine) {
    SXL_TRY(move_in(engine, fields));
  }
  struct resident_set *set = (struct resident_set *)fields->space;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    SXL_TRY(launch->buffers[field] != NULL ? sxl_mirror_fetch(&fields[field], &set->space)
                                           : SXL_OK);
  }
  const int32_t status = persist(track, set, launch);
  count_traffic(set, false);
  return status;
}
