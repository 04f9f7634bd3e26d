#include "studies/tunes.h"

#include "backends/common/pass.h"
#include "tracking/job/job.h"

#include <string.h>

/* A rough count, for choosing the number of threads. */
enum { INSTRUCTIONS_PER_TURN = 300 };

struct arrays {
  struct sxl_mirror tables, scratch, tunes;
};

static int64_t bins_for(int64_t length) {
  int64_t bins = 2;
  while (bins < length) {
    bins *= 2;
  }
  return bins;
}

double sxl_tune_search_bytes(int64_t turns) {
  const int64_t scratch = naff_scratch(turns / 2, bins_for(turns / 2));
  return (double)(SXL_RECORD_PLANES * turns + scratch + NAFF_TUNES_EACH) * sizeof(double);
}

static void fill_window(double *weights, int64_t length, int order) {
  double sum = 0.0;
  for (int64_t n = 0; n < length; ++n) {
    const double sine = sxl_phasor_of_cycles(0.5 * ((double)n + 0.5) / (double)length).sin;
    weights[n] = 1.0;
    for (int power = 0; power < order; ++power) {
      weights[n] *= sine * sine;
    }
    sum += weights[n];
  }
  for (int64_t n = 0; n < length; ++n) {
    weights[n] /= sum;
  }
}

static void fill_circle(double *circle, int64_t bins) {
  for (int64_t k = 0; k < bins / 2; ++k) {
    const struct phasor phasor = sxl_phasor_of_cycles((double)k / (double)bins);
    circle[2 * k] = phasor.cos;
    circle[2 * k + 1] = phasor.sin;
  }
}

static int32_t analyse(sxl_job *job, const struct sxl_tune_search *search, struct arrays *arrays) {
  struct sxl_records *records = &job->beams[0].records;
  struct sxl_naff_pass settings = {.sampler = records->items[0].monitor.sampling.sampler,
                                   .first = search->first,
                                   .count = search->count,
                                   .drift = search->drift,
                                   .has_sidebands = search->has_sidebands};
  memcpy(settings.linear_tunes, search->linear_tunes, sizeof settings.linear_tunes);
  memcpy(settings.cycles_per_zeta, search->cycles_per_zeta, sizeof settings.cycles_per_zeta);
  memcpy(settings.normalizer, search->normalizer.at, sizeof settings.normalizer);
  const int64_t length = settings.length = settings.sampler.rows / 2;
  const int64_t bins = settings.bins = bins_for(length);

  SXL_TRY(sxl_mirror_reserve(&arrays->tables, length + bins, sizeof(double)));
  SXL_TRY(sxl_mirror_reserve(&arrays->scratch, search->count + NAFF_PADDING,
                             (size_t)naff_scratch(length, bins) * sizeof(double)));
  SXL_TRY(sxl_mirror_reserve(&arrays->tunes, search->count, NAFF_TUNES_EACH * sizeof(double)));
  fill_window(arrays->tables.host, length, search->window_order);
  fill_circle((double *)arrays->tables.host + length, bins);
  sxl_mirror_wrote(&arrays->tables, NULL);

  struct sxl_pass pass = {.kind = SXL_PASS_NAFF,
                          SXL_SETTINGS(settings),
                          .arrays = {[NAFF_RECORD] = &records->samples,
                                     [NAFF_TABLES] = &arrays->tables,
                                     [NAFF_SCRATCH] = &arrays->scratch,
                                     [NAFF_TUNES] = &arrays->tunes},
                          .written = ARRAY_BIT(NAFF_SCRATCH) | ARRAY_BIT(NAFF_TUNES),
                          .items = search->count,
                          .cost = (double)settings.sampler.rows * INSTRUCTIONS_PER_TURN};
  SXL_TRY(sxl_run_pass(job->device, job->engine, &pass));
  return sxl_mirror_fetch(&arrays->tunes, NULL);
}

int32_t sxl_find_tunes(sxl_job *job, const struct sxl_tune_search *search, double *tunes) {
  struct arrays arrays = {0};
  const int32_t status = analyse(job, search, &arrays);
  if (status == SXL_OK) {
    memcpy(tunes, arrays.tunes.host, (size_t)search->count * NAFF_TUNES_EACH * sizeof *tunes);
  }
  sxl_mirror_free(&arrays.tables);
  sxl_mirror_free(&arrays.scratch);
  sxl_mirror_free(&arrays.tunes);
  return status;
}
