/* The body of narrow.c and wide.c, which are compiled once for each instruction set. */
#include "cpu/binding.h"
#include "cpu/kernel.h"
#include "track.h"

#if defined(SXL_AVX512)
#define FOR_THIS_SET(name) name##_avx512
#elif defined(SXL_AVX2)
#define FOR_THIS_SET(name) name##_avx2
#elif defined(SXL_NEON)
#define FOR_THIS_SET(name) name##_neon
#else
#define FOR_THIS_SET(name) name##_portable
#endif

static void track_one_team(const struct sxl_launch *launch, int32_t team) {
  const struct memory memory = memory_of(launch);
  const struct seat seat = {team, 0, 1, NULL};
  track_team(&launch->settings, &memory, &seat);
}
