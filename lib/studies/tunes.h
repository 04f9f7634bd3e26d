/* The tunes of tracked particles, found on the device that holds their record. */
#ifndef SXL_STUDIES_TUNES_H
#define SXL_STUDIES_TUNES_H

#include "kernels/auxiliary/naff.h"
#include "optics/matrix.h"
#include "sixlane.h"

struct sxl_tune_search {
  struct sxl_matrix normalizer; /* From coordinates to normalised ones. */
  double linear_tunes[NAFF_MODES];
  double cycles_per_zeta[NAFF_MODES], drift; /* As in struct sxl_naff_pass. */
  bool has_sidebands;
  int window_order;     /* The power of the Hann window. */
  int64_t first, count; /* The particles. */
};

/* The bytes that one particle's record and its analysis take. */
double sxl_tune_search_bytes(int64_t turns);

/* Analyses the two halves of the first record of an idle job's set 0, which must have a column for
 * each particle. A particle gets NAFF_TUNES_EACH fractional tunes: x and y of the first half, and
 * then of the second. A tune is NaN if samples are missing or the mode does not oscillate. */
int32_t sxl_find_tunes(sxl_job *job, const struct sxl_tune_search *search, double *tunes);

#endif
