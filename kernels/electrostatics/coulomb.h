/* The field of point charges, by direct summation, in units of charge over length.
 *
 * A place is a point at which the field is wanted. For each place, the charges of a stretch are
 * summed in order, and then the stretches are summed in order. Tiles, lanes and launches only
 * divide that work, and so change no bit. */
#ifndef SXL_KERNELS_ELECTROSTATICS_COULOMB_H
#define SXL_KERNELS_ELECTROSTATICS_COULOMB_H

#include "kernels/auxiliary/pass.h"
#include "kernels/dialect/single.h"

/* The memory from which a worker reads the charges. */
#if SXL_STAGED
#define SOURCES STREAM
#else
#define SOURCES GLOBAL
#endif

/* Four charges are taken side by side, to hide latency. The last quartet is filled with zeros. */
enum { SXL_QUARTET = 4, SXL_STRETCH_QUARTETS = 256, SXL_AXES = 3 };

/* x, y, z and the charge. */
struct sxl_quartet {
  double charges[SXL_QUARTET][4];
};

struct sxl_single_quartet {
  float charges[SXL_QUARTET][4];
};

/* A charge at less than these squared distances from a place adds nothing there. */
#define SXL_LEAST_SQUARE 1e-200
#define SXL_LEAST_SINGLE_SQUARE 1e-24F

struct sxl_charge_range {
  double softening_squared;
  /* In single precision, a position is (r - centre) * scale, and a charge is in `unit`s. */
  double centre[SXL_AXES], scale, unit;
  int32_t first, end; /* Quartets. The first begins a stretch. */
  int32_t is_single, padding;
};

/* The arrays of every pass over charges begin with these. */
enum { CHARGES_DOUBLE, CHARGES_SINGLE, CHARGES_ARRAYS };

/* OpenCL builds one precision. The CPU's code holds both. */
#ifdef SXL_IS_SINGLE
#define IS_SINGLE(charge_range) SXL_IS_SINGLE
#else
#define IS_SINGLE(charge_range) ((charge_range)->is_single)
#endif

struct field {
  real along[SXL_AXES], potential;
  real least_square; /* Of the softened distances to the charges. */
};

struct single_field {
  single along[SXL_AXES], potential, least_square;
};

/* The macros declare their arguments. NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_AXIS(axis) UNROLLED for (int axis = 0; axis < SXL_AXES; ++axis)
#define EACH_CHARGE(charge) UNROLLED for (int charge = 0; charge < SXL_QUARTET; ++charge)
/* NOLINTEND(bugprone-macro-parentheses) */

/* 1 / sqrt(square) within 1 ulp, in 12 instructions and no branch: fewer than a rounded root and a
 * division take. Halving the exponent's bits gives 3.5%, and each step's series has the order 4. */
INLINE void find_inverse_roots(const real *squares, real *inverses) {
  EACH_CHARGE (c) {
    inverses[c] = from_bits(0x5fe6eb50c7b537a9UL - (to_bits(squares[c]) >> 1));
  }
  UNROLLED for (int step = 0; step < 2; ++step) {
    real errors[SXL_QUARTET];
    EACH_CHARGE (c) {
      errors[c] = FMA(-squares[c] * inverses[c], inverses[c], 1.0);
    }
    EACH_CHARGE (c) {
      const real series = FMA(FMA(errors[c], 0.3125, 0.375), errors[c], 0.5);
      inverses[c] = FMA(inverses[c] * errors[c], series, inverses[c]);
    }
  }
}

INLINE void add_quartet(struct field *sum, const real *place, double softening_squared,
                        SOURCES const struct sxl_quartet *quartet) {
  real offsets[SXL_QUARTET][SXL_AXES];
  real squares[SXL_QUARTET];
  real inverses[SXL_QUARTET];
  EACH_CHARGE (c) {
    squares[c] = SPLAT(softening_squared);
    EACH_AXIS (a) {
      offsets[c][a] = place[a] - quartet->charges[c][a];
      squares[c] = FMA(offsets[c][a], offsets[c][a], squares[c]);
    }
    sum->least_square = CHOOSE(LESS(squares[c], sum->least_square), squares[c], sum->least_square);
  }
  find_inverse_roots(squares, inverses);
  EACH_CHARGE (c) {
    const real inverse = CHOOSE(LESS(squares[c], SXL_LEAST_SQUARE), 0.0, inverses[c]);
    const real potential = quartet->charges[c][SXL_AXES] * inverse;
    const real strength = potential * (inverse * inverse);
    sum->potential += potential;
    EACH_AXIS (a) {
      sum->along[a] = FMA(strength, offsets[c][a], sum->along[a]);
    }
  }
}

INLINE void add_single_quartet(struct single_field *sum, const single *place,
                               float softening_squared,
                               SOURCES const struct sxl_single_quartet *quartet) {
  single offsets[SXL_QUARTET][SXL_AXES];
  single inverses[SXL_QUARTET];
  EACH_CHARGE (c) {
    single square = SINGLE(softening_squared);
    EACH_AXIS (a) {
      offsets[c][a] = place[a] - quartet->charges[c][a];
      square = single_fma(offsets[c][a], offsets[c][a], square);
    }
    sum->least_square = single_smaller(square, sum->least_square);
    inverses[c] = single_inverse_root(square, SXL_LEAST_SINGLE_SQUARE);
  }
  EACH_CHARGE (c) {
    const single inverse = inverses[c];
    const single potential = quartet->charges[c][SXL_AXES] * inverse;
    const single strength = potential * (inverse * inverse);
    sum->potential += potential;
    EACH_AXIS (a) {
      sum->along[a] = single_fma(strength, offsets[c][a], sum->along[a]);
    }
  }
}

/* A GPU's team copies a tile, of one charge for each thread, to its stage. */
#if SXL_STAGED
#define TILE_QUARTETS ((SXL_THREADS + SXL_QUARTET - 1) / SXL_QUARTET)
#else
#define TILE_QUARTETS SXL_STRETCH_QUARTETS
#endif

INLINE SOURCES const void *fetch_tile(const struct worker *worker, int array, int64_t quartet_bytes,
                                      int first, int count) {
  GLOBAL const char *tile = (GLOBAL const char *)worker->arrays[array] + first * quartet_bytes;
#if SXL_STAGED
  const int words = count * (int)(quartet_bytes / sizeof(union sxl_word));
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int word = worker->thread; word < words; word += SXL_THREADS) {
    worker->stage[word].integer = ((GLOBAL const int64_t *)tile)[word];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return worker->stage;
#else
  (void)count;
  return tile;
#endif
}

INLINE int fewer(int a, int b) {
  return a < b ? a : b;
}

INLINE struct field empty_field(void) {
  const struct field field = {
      {SPLAT(0.0), SPLAT(0.0), SPLAT(0.0)}, SPLAT(0.0), SPLAT((double)INFINITY)};
  return field;
}

INLINE struct field sum_stretch(const struct sxl_charge_range *charge_range,
                                const struct worker *worker, const real *place, int first,
                                int end) {
  struct field sum = empty_field();
  for (; first < end; first += TILE_QUARTETS) {
    const int count = fewer(end - first, TILE_QUARTETS);
    SOURCES const struct sxl_quartet *tile = (SOURCES const struct sxl_quartet *)fetch_tile(
        worker, CHARGES_DOUBLE, sizeof(struct sxl_quartet), first, count);
    for (int i = 0; i < count; ++i) {
      add_quartet(&sum, place, charge_range->softening_squared, tile + i);
    }
  }
  return sum;
}

INLINE struct field sum_single_stretch(const struct sxl_charge_range *charge_range,
                                       const struct worker *worker, const real *place, int first,
                                       int end) {
  const double scale = charge_range->scale;
  const float softening_squared = (float)(charge_range->softening_squared * scale * scale);
  single scaled[SXL_AXES];
  EACH_AXIS (a) {
    scaled[a] = narrowed((place[a] - charge_range->centre[a]) * scale);
  }
  struct single_field sum = {
      {SINGLE(0.0F), SINGLE(0.0F), SINGLE(0.0F)}, SINGLE(0.0F), SINGLE(INFINITY)};
  for (; first < end; first += TILE_QUARTETS) {
    const int count = fewer(end - first, TILE_QUARTETS);
    SOURCES const struct sxl_single_quartet *tile =
        (SOURCES const struct sxl_single_quartet *)fetch_tile(
            worker, CHARGES_SINGLE, sizeof(struct sxl_single_quartet), first, count);
    for (int i = 0; i < count; ++i) {
      add_single_quartet(&sum, scaled, softening_squared, tile + i);
    }
  }
  struct field wide;
  EACH_AXIS (a) {
    wide.along[a] = widened(sum.along[a]) * (charge_range->unit * scale) * scale;
  }
  wide.potential = widened(sum.potential) * (charge_range->unit * scale);
  wide.least_square = widened(sum.least_square) / (scale * scale);
  return wide;
}

/* All threads of a team must call this function together. What the caller does not read is not
 * computed. */
INLINE void add_field(struct field *total, const struct sxl_charge_range *charge_range,
                      const struct worker *worker, const real *place) {
  for (int first = charge_range->first; first < charge_range->end; first += SXL_STRETCH_QUARTETS) {
    const int end = fewer(first + SXL_STRETCH_QUARTETS, charge_range->end);
    const struct field sum = IS_SINGLE(charge_range)
                                 ? sum_single_stretch(charge_range, worker, place, first, end)
                                 : sum_stretch(charge_range, worker, place, first, end);
    EACH_AXIS (a) {
      total->along[a] += sum.along[a];
    }
    total->potential += sum.potential;
    total->least_square =
        CHOOSE(LESS(sum.least_square, total->least_square), sum.least_square, total->least_square);
  }
}

/* Gives a worker its vectors of `count` items, each by the item in its lane 0. The threads of a
 * team loop equally often, so some of their lanes may lie past the end.
 * NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_VECTOR(item, worker, items) \
  for (int64_t item = (worker)->index * SXL_LANES; \
       item - (int64_t)(worker)->thread * SXL_LANES < (items); \
       item += (worker)->count * SXL_LANES)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A place is x, y and z. Its sums are the field's three components and the potential. */
enum { COULOMB_PLACES = CHARGES_ARRAYS, COULOMB_SUMS };
enum { SXL_COULOMB_SUMS = SXL_AXES + 1 };

/* Adds the fields of a range of charges to the sums of `count` places from `first`. A range that
 * starts at quartet 0 starts the sums from 0. */
struct sxl_coulomb_pass {
  struct sxl_charge_range charge_range;
  int64_t first, count;
};

INLINE void pass_coulomb(const struct sxl_coulomb_pass *pass, const struct worker *worker) {
  GLOBAL const double *places =
      (GLOBAL const double *)worker->arrays[COULOMB_PLACES] + pass->first * SXL_AXES;
  GLOBAL double *sums =
      (GLOBAL double *)worker->arrays[COULOMB_SUMS] + pass->first * SXL_COULOMB_SUMS;
  EACH_VECTOR (first, worker, pass->count) {
    union lanes given[SXL_AXES];
    union lanes held[SXL_COULOMB_SUMS];
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const int64_t item = first + lane;
      const int exists = item < pass->count;
      EACH_AXIS (a) {
        given[a].lane[lane] = exists ? places[item * SXL_AXES + a] : 0.0;
      }
      UNROLLED for (int s = 0; s < SXL_COULOMB_SUMS; ++s) {
        held[s].lane[lane] =
            exists && pass->charge_range.first > 0 ? sums[item * SXL_COULOMB_SUMS + s] : 0.0;
      }
    }
    const real place[SXL_AXES] = {given[0].all, given[1].all, given[2].all};
    struct field total = {{held[0].all, held[1].all, held[2].all}, held[SXL_AXES].all, SPLAT(0.0)};
    add_field(&total, &pass->charge_range, worker, place);
    EACH_AXIS (a) {
      held[a].all = total.along[a];
    }
    held[SXL_AXES].all = total.potential;
    for (int lane = 0; lane < SXL_LANES && first + lane < pass->count; ++lane) {
      UNROLLED for (int s = 0; s < SXL_COULOMB_SUMS; ++s) {
        sums[(first + lane) * SXL_COULOMB_SUMS + s] = held[s].lane[lane];
      }
    }
  }
}

#endif
