/* Ends a launch where its turn values would run out. */
#include "tracking/job/drives.h"
#include "tracking/scheduler/hooks.h"

static void find_stop(struct sxl_advance *advance) {
  const int64_t turns = sxl_most_turns_per_launch(advance->round->job);
  if (turns < INT64_MAX) {
    advance->stop =
        sxl_earlier(advance->stop, (struct sxl_position){advance->start.turn + turns, 0});
  }
}

const struct sxl_hook sxl_drives_hook = {.find_stop = find_stop};
