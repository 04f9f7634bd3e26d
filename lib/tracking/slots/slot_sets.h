/* A set of slots, as one job sees it. Tracks wait for a slot in the queue (queue.h), and leave it
 * as finished tracks (finished.h). exchange.h moves them between the three. */
#ifndef SXL_TRACKING_SLOTS_SLOT_SETS_H
#define SXL_TRACKING_SLOTS_SLOT_SETS_H

#include "tracking/job/job.h"
#include "tracking/slots/histogram.h"
#include "tracking/slots/injections.h"

/* Tracks in the host's memory. */
struct sxl_track_list {
  struct sxl_track *items;
  int64_t count, capacity;
};

struct sxl_queue {
  struct sxl_mirror tracks; /* A stack, so that a cascade is tracked depth first. */
  int64_t count;
  struct sxl_track_list spilled;
  struct sxl_injections injections;
};

struct sxl_finished {
  struct sxl_mirror tracks; /* The tracks from one step of an exchange. */
  int64_t count;            /* All tracks that have ever finished. */
  struct sxl_track_list kept;
  struct sxl_histogram histogram;
};

struct sxl_slots {
  struct sxl_queue queue;
  struct sxl_finished finished;
  int64_t born, occupied;
  bool
      /* A failed call left suspended particles, whose emitter may have left the line since. */
      found_suspended;
  struct sxl_mirror chunks, vacancies;
  int64_t turn;    /* The goal of the last track call. */
  int64_t reached; /* The goal of the last call that succeeded. */
  bool finishing;  /* In the last call, a track that reaches the goal is finished. */
};

/* ---- slot_sets.c ---- */

void sxl_slots_free(struct sxl_slots *slots);

/* Finds a set by number, and fails unless it is a set of slots. */
int32_t sxl_find_slots(sxl_job *job, int64_t set, struct sxl_beam **beam);

/* The tracks in the slots. Suspended ones count as alive. */
struct sxl_occupancy {
  int64_t alive, lost;
  bool any_suspended;
};

int32_t sxl_count_occupants(sxl_particles *particles, struct sxl_occupancy *occupancy);

/* Counts the particles that the user has put into a claimed set's slots, or taken out. */
int32_t sxl_slots_recount(struct sxl_beam *beam);

/* Reserves `more` tracks in one of the lists, within the job's limit. A failure changes nothing. */
int32_t sxl_slots_reserve(const sxl_job *job, struct sxl_slots *slots, struct sxl_track_list *list,
                          int64_t more);

/* Runs one stage of the pass in kernels/auxiliary/slots.h. */
int32_t sxl_run_slots_stage(sxl_job *job, struct sxl_beam *beam, enum sxl_slots_stage stage,
                            int64_t items);

/* ---- queue.c ---- */

int32_t sxl_queue_primaries(sxl_job *job, int64_t set, const struct sxl_primaries *primaries);

/* The number of queued secondaries, plus the primaries that start before `limit`. */
int64_t sxl_queue_count(const struct sxl_queue *queue, struct sxl_position limit);

/* In a line with barriers, a queued primary that starts before `end` holds the other tracks back:
 * the result is the earlier of its start and `rear`. For any other set it is `rear`. */
struct sxl_position sxl_rear_with_primaries(const struct sxl_beam *beam, struct sxl_position rear,
                                            struct sxl_position end);

/* Reserves capacity for this many more secondaries on the device. */
int32_t sxl_queue_reserve(const sxl_job *job, struct sxl_beam *beam, int64_t secondaries);

/* Fills as many of the listed vacancies as it can. */
int32_t sxl_queue_admit(sxl_job *job, struct sxl_beam *beam, int64_t vacancies,
                        struct sxl_position limit);

/* ---- finished.c ---- */

/* These two are called before and after `count` tracks are written to finished.tracks. */
int32_t sxl_finished_reserve(const sxl_job *job, struct sxl_slots *slots, int64_t count);
int32_t sxl_finished_store(sxl_job *job, struct sxl_beam *beam, int64_t count);

/* Makes a new set of the tracks that were kept, in the order of their ids. */
int32_t sxl_finished_copy(const struct sxl_beam *beam, sxl_particles **particles);

void sxl_finished_clear(struct sxl_finished *finished);

/* ---- exchange.c ---- */

/* Between rounds: emits, collects and refills, and plans the cohorts anew. Unless `forced` is set,
 * it waits until enough tracks have finished. */
int32_t sxl_exchange_tracks(sxl_job *job, struct sxl_beam *beam, bool forced);

/* Whether a set has no track to advance, but tracks to collect or admit. */
bool sxl_awaits_exchange(const struct sxl_beam *beam);

/* After a launch towards a barrier, brings the tracks that have started meanwhile as far as the
 * others, in a round that ends at `target`. */
int32_t sxl_catch_up(sxl_job *job, struct sxl_beam *beam, struct sxl_position target,
                     struct sxl_position barrier);

#endif
