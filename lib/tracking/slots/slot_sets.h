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
  struct sxl_mirror chunks, vacancies, buckets, summaries;
  struct sxl_mirror ratios, listed; /* Of the primaries that were made last. */
  int64_t turn;                     /* The goal of the last track call. */
  int64_t reached;                  /* The goal of the last call that succeeded. */
  bool finishing; /* In the last call, a track that reaches the goal is finished. */
};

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

/* The number of chunks that a set's slots are divided into. */
int64_t sxl_chunk_count(const sxl_particles *particles);

/* Queues one stage of the pass in kernels/auxiliary/slots.h. */
int32_t sxl_run_slots_stage(sxl_job *job, struct sxl_beam *beam, enum sxl_slots_stage stage,
                            int64_t items);

#endif
