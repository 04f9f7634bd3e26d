#include "backends/multi/share_records.h"

#include "kernels/state/sampling.h"

static int64_t turns_spanned(const struct sxl_sublaunch *sublaunch) {
  const struct sxl_group *groups = sublaunch->buffers[BUFFER_GROUPS].host;
  int64_t first = INT64_MAX;
  int64_t last = 0;
  for (int32_t i = 0; i < sublaunch->launch.settings.group_count; ++i) {
    first = groups[i].start.turn < first ? groups[i].start.turn : first;
    last = groups[i].stop.turn > last ? groups[i].stop.turn : last;
  }
  return last - first + 1;
}

static int64_t plane_of(const struct sxl_sampler *sampler) {
  return sampler->rows * sampler->columns;
}

/* A sample whose turn is NaN was not taken. */
static int32_t make_empty(struct sxl_mirror *records, int64_t numbers) {
  SXL_TRY(sxl_mirror_reserve(records, numbers, sizeof(double)));
  for (int64_t i = 0; i < numbers; ++i) {
    ((double *)records->host)[i] = NAN;
  }
  sxl_mirror_wrote(records, NULL);
  return SXL_OK;
}

int32_t sxl_share_begin_records(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole) {
  SXL_TRY(sxl_mirror_reserve(&sublaunch->buffers[BUFFER_SAMPLERS], whole->sampler_count,
                             sizeof(struct sxl_sampler)));
  struct sxl_sampler *samplers = sublaunch->buffers[BUFFER_SAMPLERS].host;
  const int64_t turns = whole->settings.replay ? 0 : turns_spanned(sublaunch);
  int64_t numbers = 0;
  for (int64_t i = 0; i < whole->sampler_count; ++i) {
    struct sxl_sampler *sampler = &samplers[i];
    *sampler = ((const struct sxl_sampler *)whole->buffers[BUFFER_SAMPLERS]->host)[i];
    sampler->rolling |= sampler->rows > turns;
    sampler->rows = sampler->rows > turns ? turns : sampler->rows;
    sampler->columns = sampler->first_id == SXL_NONE ? sublaunch->share->count : sampler->columns;
    sampler->offset = numbers;
    numbers += plane_of(sampler) * SXL_RECORD_PLANES;
  }
  sxl_mirror_wrote(&sublaunch->buffers[BUFFER_SAMPLERS], NULL);
  struct sxl_sampler *trace = &sublaunch->launch.settings.trace;
  trace->columns = whole->settings.trace_begin != SXL_NONE ? sublaunch->share->count : 0;
  SXL_TRY(make_empty(&sublaunch->buffers[BUFFER_TRACE], plane_of(trace) * SXL_RECORD_PLANES));
  return make_empty(&sublaunch->buffers[BUFFER_RECORDS], numbers);
}

static void merge(const struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole, int buffer,
                  const struct sxl_sampler *own, const struct sxl_sampler *original) {
  const double *from = (const double *)sublaunch->buffers[buffer].host + own->offset;
  for (int64_t sample = 0; sample < plane_of(own); ++sample) {
    const double turn = from[SXL_COORDINATES * plane_of(own) + sample];
    if (isnan(turn)) {
      continue;
    }
    const int64_t row =
        buffer == BUFFER_TRACE ? sample / own->columns : sample_row(original, (int64_t)turn);
    const int64_t column = own->first_id == SXL_NONE
                               ? sublaunch->share->indices[sample % own->columns]
                               : sample % own->columns;
    for (int plane = 0; row != SXL_NONE && plane < SXL_RECORD_PLANES; ++plane) {
      double *to =
          (double *)whole->buffers[buffer]->host + original->offset + plane * plane_of(original);
      to[row * original->columns + column] = from[plane * plane_of(own) + sample];
    }
  }
}

void sxl_share_merge_records(const struct sxl_sublaunch *sublaunch,
                             const struct sxl_launch *whole) {
  const struct sxl_sampler *own = sublaunch->buffers[BUFFER_SAMPLERS].host;
  const struct sxl_sampler *originals = whole->buffers[BUFFER_SAMPLERS]->host;
  for (int64_t i = 0; i < whole->sampler_count; ++i) {
    merge(sublaunch, whole, BUFFER_RECORDS, &own[i], &originals[i]);
  }
  merge(sublaunch, whole, BUFFER_TRACE, &sublaunch->launch.settings.trace, &whole->settings.trace);
}
