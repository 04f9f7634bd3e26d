/* A set of slots, as one job sees it: the tracks that wait for a slot (queue.c), those that have
 * left theirs (finished.c), and the exchange between the three (exchange.c). */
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
  struct sxl_mirror tracks; /* A stack, so that a cascade is worked off before it can widen. */
  int64_t count;
  struct sxl_track_list spilled;
  struct sxl_injections injections;
};

struct sxl_finished {
  struct sxl_mirror tracks; /* Those of one step of an exchange. */
  int64_t count;            /* Ever. */
  struct sxl_track_list kept;
  struct sxl_histogram histogram;
};

struct sxl_slots {
  struct sxl_queue queue;
  struct sxl_finished finished;
  int64_t born, occupied;
  bool
      found_suspended; /* A call that failed has left some, whose emitter may have left the line. */
  struct sxl_mirror chunks, vacancies;
  int64_t turn;    /* The goal of the last track call. */
  int64_t reached; /* The goal of the last that succeeded. */
  bool finishing;  /* In that call, a track that reaches it is finished. */
};

/* ---- slot_sets.c ---- */

void sxl_slots_free(struct sxl_slots *slots);

/* Finds a set that is one of slots. */
int32_t sxl_find_slots(sxl_job *job, int64_t set, struct sxl_beam **beam);

/* The tracks in the slots. Suspended ones count as alive. */
struct sxl_occupancy {
  int64_t alive, lost;
  bool any_suspended;
};

int32_t sxl_count_occupants(sxl_particles *particles, struct sxl_occupancy *occupancy);

/* Takes up the particles that the user has put into a claimed set's slots, or taken out. */
int32_t sxl_slots_recount(struct sxl_beam *beam);

/* Makes room for `more` in one of the lists, within the job's limit. A failure changes nothing. */
int32_t sxl_slots_reserve(const sxl_job *job, struct sxl_slots *slots, struct sxl_track_list *list,
                          int64_t more);

/* Runs one stage of the pass. */
int32_t sxl_run_slots_stage(sxl_job *job, struct sxl_beam *beam, enum sxl_slots_stage stage,
                            int64_t items);

/* ---- queue.c ---- */

int32_t sxl_queue_primaries(sxl_job *job, int64_t set, const struct sxl_primaries *primaries);

/* The secondaries, and the primaries that start before `horizon`. */
int64_t sxl_queue_count(const struct sxl_queue *queue, struct sxl_position limit);

/* Where all must meet, the primaries that have yet to start before `end` hold the others back. Any
 * other set keeps its `rear`. */
struct sxl_position sxl_rear_with_primaries(const struct sxl_beam *beam, struct sxl_position rear,
                                            struct sxl_position end);

/* Leaves room for `births` on the device. */
int32_t sxl_queue_reserve(const sxl_job *job, struct sxl_beam *beam, int64_t secondaries);

/* Fills as many of the listed vacancies as it can. */
int32_t sxl_queue_admit(sxl_job *job, struct sxl_beam *beam, int64_t vacancies,
                        struct sxl_position limit);

/* ---- finished.c ---- */

/* Before and after `count` tracks are written to finished.tracks. */
int32_t sxl_finished_reserve(const sxl_job *job, struct sxl_slots *slots, int64_t count);
int32_t sxl_finished_take_up(sxl_job *job, struct sxl_beam *beam, int64_t count);

/* Makes a new set of the tracks that were kept, in the order of their ids. */
int32_t sxl_finished_copy(const struct sxl_beam *beam, sxl_particles **particles);

void sxl_finished_clear(struct sxl_finished *finished);

/* ---- exchange.c ---- */

/* Between rounds: emits, collects and refills, and plans the cohorts anew. Unless it is `forced`,
 * it waits until enough has gathered. */
int32_t sxl_exchange_tracks(sxl_job *job, struct sxl_beam *beam, bool forced);

/* Whether a set has no track to advance, but tracks to collect or admit. */
bool sxl_awaits_exchange(const struct sxl_beam *beam);

/* After a launch towards a meeting: brings those who were born meanwhile as far as the others, in a
 * round that ends at `target`. */
int32_t sxl_catch_up(sxl_job *job, struct sxl_beam *beam, struct sxl_position target,
                     struct sxl_position barrier);

#endif
