/* The body of narrow.c and wide.c, which are compiled once for each instruction set. */
#include "backends/cpu/binding.h"
#include "backends/cpu/kernel.h"
#include "kernels/tracker/track.h"

static void track_one_team(const struct sxl_launch *launch, int32_t team) {
  const struct memory memory = memory_of(launch);
  union sxl_word stage[SXL_RUN_WORDS];
  const struct thread thread = {team, 0, 1, stage};
  track_team(&launch->settings, &memory, &thread);
}
