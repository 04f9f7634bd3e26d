/* Moves tracks into and out of a set's slots. A track depends on nothing but its own past, so no
 * result depends on when this happens. */
#ifndef SXL_TRACKING_SLOTS_EXCHANGE_H
#define SXL_TRACKING_SLOTS_EXCHANGE_H

#include "tracking/slots/slot_sets.h"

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
