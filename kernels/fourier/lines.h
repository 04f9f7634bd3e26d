/* The pass that transforms the lines along one axis of an array. It loads a line, transforms it
 * forward or backward, or both with a product between, and stores it. */
#ifndef SXL_KERNELS_FOURIER_LINES_H
#define SXL_KERNELS_FOURIER_LINES_H

#include "kernels/auxiliary/pass.h"
#include "kernels/fourier/transform.h"

enum { FOURIER_SOURCE, FOURIER_TARGET, FOURIER_SPECTRUM, FOURIER_TWIDDLES };

/* Where an array of fewer than 2^31 numbers has its lines, which two indices count. */
struct sxl_line_layout {
  int32_t step; /* Along a line. */
  int32_t strides[2];
};

/* The source and the target may be the same lines. */
struct sxl_fourier_pass {
  double scale; /* Of the spectrum. */
  struct sxl_transform transform;
  struct sxl_line_layout source, target, spectrum;
  int32_t counts[2];  /* Of lines, for each index. */
  int32_t periods[2]; /* From there on, an index takes the spectrum's lines a second time. */
  int32_t loaded;     /* The numbers that a line has in the source. The others are 0. */
  int32_t stored;     /* The numbers that a line gives to the target. */
  int32_t forward, backward;
  int32_t integers;   /* The source holds int64_t. */
  int32_t team_lines; /* A power of two, of lines that fit in a GPU's stage. */
  int32_t padding;
};

/* A GPU's thread starts this many loads before it waits for one. */
enum { LOADS_AT_ONCE = SXL_STAGED ? 8 : 1 };

/* Where each lane's line starts in an array. */
struct starts {
  int32_t lane[PACKED_LANES];
  int32_t are_adjacent;
};

/* Lanes beyond the last line repeat it. */
INLINE struct starts starts_of(const struct sxl_fourier_pass *pass,
                               const struct sxl_line_layout *layout, const int32_t *periods,
                               int32_t first_line) {
  const int32_t last = pass->counts[0] * pass->counts[1] - 1;
  const int32_t line = first_line < last ? first_line : last;
  int32_t outer = line / pass->counts[0];
  int32_t inner = line - outer * pass->counts[0];
  struct starts starts;
  starts.are_adjacent = 1;
  for (int lane = 0; lane < PACKED_LANES; ++lane) {
    starts.lane[lane] = (inner < periods[0] ? inner : inner - periods[0]) * layout->strides[0] +
                        (outer < periods[1] ? outer : outer - periods[1]) * layout->strides[1];
    starts.are_adjacent &= starts.lane[lane] - lane == starts.lane[0];
    if (line + lane < last && ++inner == pass->counts[0]) {
      inner = 0;
      ++outer;
    }
  }
  return starts;
}

#ifndef __OPENCL_VERSION__
/* A CPU cannot foresee the next lines' numbers, which are as scattered as a line's points. */
enum { PREFETCH_DISTANCE = 16 };
#endif

INLINE packed_real load_lanes(GLOBAL const double *array, const struct starts *starts,
                              int32_t offset, int are_integers) {
#ifndef __OPENCL_VERSION__
  if (starts->are_adjacent && !are_integers) {
    __builtin_prefetch(array + starts->lane[0] + offset + PREFETCH_DISTANCE, 0, 2);
    packed_real whole;
    __builtin_memcpy(&whole, array + starts->lane[0] + offset, sizeof whole);
    return whole;
  }
#endif
  union packed_lanes value;
  UNROLLED for (int lane = 0; lane < PACKED_LANES; ++lane) {
    const int32_t at = starts->lane[lane] + offset;
    value.lane[lane] = are_integers ? (double)((GLOBAL const int64_t *)array)[at] : array[at];
  }
  return value.all;
}

INLINE void store_lanes(GLOBAL double *array, const struct starts *starts, int32_t offset,
                        packed_real value) {
#ifndef __OPENCL_VERSION__
  if (starts->are_adjacent) {
    __builtin_prefetch(array + starts->lane[0] + offset + PREFETCH_DISTANCE, 1, 2);
    __builtin_memcpy(array + starts->lane[0] + offset, &value, sizeof value);
    return;
  }
#endif
  union packed_lanes lanes;
  lanes.all = value;
  UNROLLED for (int lane = 0; lane < PACKED_LANES; ++lane) {
    array[starts->lane[lane] + offset] = lanes.lane[lane];
  }
}

INLINE void load_line(const struct sxl_fourier_pass *pass, GLOBAL const double *source,
                      int are_integers, int32_t first_line, const struct line *line) {
  const struct starts starts = starts_of(pass, &pass->source, pass->counts, first_line);
  const int32_t loaded = pass->loaded;
  const int32_t step = pass->source.step;
  ROLLED for (int32_t first = line->thread; first < loaded;
              first += LOADS_AT_ONCE * line->threads) {
    packed_real values[LOADS_AT_ONCE];
    UNROLLED for (int i = 0; i < LOADS_AT_ONCE; ++i) {
      const int32_t at = first + i * line->threads;
      values[i] = load_lanes(source, &starts, (at < loaded ? at : first) * step, are_integers);
    }
    UNROLLED for (int i = 0; i < LOADS_AT_ONCE; ++i) {
      const int32_t at = first + i * line->threads;
      if (at < loaded) {
        line->numbers[(int32_t)(at * line->pitch)] = values[i];
      }
    }
  }
  ROLLED for (int32_t at = loaded + line->thread; at < pass->transform.length;
              at += line->threads) {
    line->numbers[(int32_t)(at * line->pitch)] = packed_zero();
  }
}

INLINE void multiply_line(const struct sxl_fourier_pass *pass, GLOBAL const double *spectrum,
                          int32_t first_line, const struct line *line) {
  const struct starts starts = starts_of(pass, &pass->spectrum, pass->periods, first_line);
  const int32_t length = pass->transform.length;
  const int32_t step = pass->spectrum.step;
  const double scale = pass->scale;
  ROLLED for (int32_t first = line->thread; first < length;
              first += LOADS_AT_ONCE * line->threads) {
    packed_real factors[LOADS_AT_ONCE];
    UNROLLED for (int i = 0; i < LOADS_AT_ONCE; ++i) {
      const int32_t at = first + i * line->threads;
      factors[i] = scale * load_lanes(spectrum, &starts, (at < length ? at : first) * step, 0);
    }
    UNROLLED for (int i = 0; i < LOADS_AT_ONCE; ++i) {
      const int32_t at = first + i * line->threads;
      if (at < length) {
        line->numbers[(int32_t)(at * line->pitch)] *= factors[i];
        line->numbers[(int32_t)((at + length) * line->pitch)] *= factors[i];
      }
    }
  }
}

INLINE void store_line(const struct sxl_fourier_pass *pass, GLOBAL double *target,
                       int32_t first_line, const struct line *line) {
  const struct starts starts = starts_of(pass, &pass->target, pass->counts, first_line);
  const int32_t stored = first_line < pass->counts[0] * pass->counts[1] ? pass->stored : 0;
  const int32_t step = pass->target.step;
  for (int32_t at = line->thread; at < stored; at += line->threads) {
    store_lanes(target, &starts, at * step, line->numbers[(int32_t)(at * line->pitch)]);
  }
}

INLINE void process_line(const struct sxl_fourier_pass *pass, const struct worker *worker,
                         int32_t first_line, const struct line *line) {
  GLOBAL const double *source = (GLOBAL const double *)worker->arrays[FOURIER_SOURCE];
  GLOBAL const double *twiddles = (GLOBAL const double *)worker->arrays[FOURIER_TWIDDLES];
  if (pass->integers) {
    load_line(pass, source, 1, first_line, line);
  } else {
    load_line(pass, source, 0, first_line, line);
  }
  wait_for_team();
  if (pass->forward) {
    transform_line(&pass->transform, FORWARD, line, twiddles);
  }
  if (pass->forward && pass->backward) {
    multiply_line(pass, (GLOBAL const double *)worker->arrays[FOURIER_SPECTRUM], first_line, line);
  }
  wait_for_team();
  if (pass->backward) {
    transform_line(&pass->transform, BACKWARD, line, twiddles);
  }
  store_line(pass, (GLOBAL double *)worker->arrays[FOURIER_TARGET], first_line, line);
  wait_for_team();
}

/* A tile is the lines that a team has at once. Neighbouring threads, like neighbouring lanes, take
 * neighbouring lines. Even in a small team, such as a simulator's, threads share each line. */
INLINE void pass_fourier(const struct sxl_fourier_pass *pass, const struct worker *worker) {
#if SXL_STAGED
  const int32_t most = (SXL_THREADS + 1) / 2;
  const int32_t width = pass->team_lines < most ? pass->team_lines : most;
  const int32_t column = worker->thread % width;
  const struct line line = {(TILE packed_real *)worker->stage + column, width,
                            worker->thread / width, SXL_THREADS / width};
  const int64_t team = get_group_id(0);
#else
  const int32_t width = PACKED_LANES;
  const int32_t column = 0;
  packed_real numbers[2 * LONGEST_TRANSFORM];
  const struct line line = {numbers, 1, 0, 1};
  const int64_t team = worker->index;
#endif
  const int32_t tiles = (pass->counts[0] * pass->counts[1] + width - 1) / width;
  const struct share share = part_of(team, worker->count / worker->threads, tiles);
  EACH_ITEM (tile, share) {
    process_line(pass, worker, (int32_t)tile * width + column, &line);
  }
}

#endif
