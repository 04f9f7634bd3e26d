#include "optics/islands.h"

enum { MOST_TURNS = 16 };

/* A guess is at the middle of an island if it is closer than this fraction of its distance from the
 * closed orbit. */
#define NEARNESS 0.1

/* The distance in the normalised transverse coordinates, which `inverse` gives. */
static double distance(const struct sxl_matrix *inverse, struct sxl_vector a, struct sxl_vector b) {
  struct sxl_vector apart = {0};
  for (int i = 0; i < FIELD_ZETA; ++i) {
    apart.at[i] = a.at[i] - b.at[i];
  }
  apart = sxl_apply(inverse, apart);
  double square = 0.0;
  for (int i = 0; i < FIELD_ZETA; ++i) {
    square += apart.at[i] * apart.at[i];
  }
  return sqrt(square);
}

int32_t sxl_check_for_island(struct sxl_passage *passage, struct sxl_vector guess,
                             const struct sxl_closed_orbit *orbit) {
  const struct sxl_matrix inverse = sxl_inverse(orbit->normalizer);
  const double reach = NEARNESS * distance(&inverse, guess, orbit->start);
  struct sxl_transfer turn = {.point = guess};
  for (int64_t turns = 1; turns <= MOST_TURNS; ++turns) {
    int32_t status = sxl_pass(passage, turn.point, &turn);
    if (status != SXL_OK) {
      return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
    }
    if (turns > 1 && distance(&inverse, turn.point, guess) < reach) {
      struct sxl_passage repeated = *passage;
      struct sxl_closed_orbit island;
      repeated.count *= turns;
      status = sxl_find_closed_orbit(&repeated, guess, &island);
      SXL_TRY(status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status);
      SXL_CHECK(status != SXL_OK || distance(&inverse, island.start, guess) > reach,
                SXL_ERROR_NO_SOLUTION,
                "the search starts in an island, whose orbit closes after %" PRId64
                " turns; set num_turns to that for its optics",
                turns);
    }
  }
  return SXL_OK;
}
