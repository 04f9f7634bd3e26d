/* Makes primaries. Each is a pure function of the beam's description, the seed and its id. */
#ifndef SXL_KERNELS_AUXILIARY_PRIMARIES_H
#define SXL_KERNELS_AUXILIARY_PRIMARIES_H

#include "kernels/auxiliary/pass.h"
#include "kernels/state/particle.h"

enum sxl_beam_shape {
  SHAPE_GAUSSIAN,
  SHAPE_WATERBAG,
  SHAPE_KV,
  SHAPE_HALO,
  SHAPE_PENCIL,
  SHAPE_POLAR,
  SHAPE_CARTESIAN,
  SXL_BEAM_SHAPES
};

/* An RF bucket's potential is u(zeta) = ratio(zeta) zeta^2 / 2, with the ratio tabulated at equal
 * steps on each side of the centre. */
enum { BUCKET_CELLS = 128, BUCKET_NODES = 2 * BUCKET_CELLS + 1 };

/* Lengths are in the sigmas of the linear match, and energies in their squares. */
struct sxl_bucket {
  double left, right; /* The table's extent on each side, or 0 if there is no bucket. */
  double separatrix;

  /* The width of a Gaussian that is nowhere steeper than exp(-u). If the value is not positive,
   * zeta is drawn uniformly instead, and the value is the least u. */
  double envelope;
};

struct sxl_span {
  double least, greatest;
  int64_t count;
};

/* Successive ids go to successive bunches. After each `per_train` bunches, `gap` slots stay empty.
 * A single bunch has all 0. */
struct sxl_filling {
  int64_t bunches, per_train, gap;
  double spacing;
};

struct sxl_primaries_pass {
  /* From sigmas to offsets from the centre, with pzeta in place of delta. */
  double matrix[SXL_PHASE_SPACE][SXL_PHASE_SPACE];
  double centre[SXL_REAL_FIELDS];
  double mass0;
  double length;            /* The full width of a uniform spread in zeta. */
  struct sxl_span spans[2]; /* For each plane, or for a polar grid's radius and angle. */
  struct sxl_bucket bucket;
  struct sxl_position position;
  int64_t seed, first_id, count;
  /* The first entry of the vacancies to fill; SXL_NONE fills slots from 0. */
  int64_t first_vacancy;
  int64_t shape, variant;
  struct sxl_filling filling;
  int64_t is_listed; /* The array PRIMARIES_TABLE holds each primary's real fields. */
};

/* The arrays that follow the fields. The table is otherwise that of the bucket's ratios. */
enum { PRIMARIES_TABLE = SXL_FIELDS, PRIMARIES_VACANCIES };

/* The numbers of the random draws. A draw that is rejected is repeated with the next `attempt`. */
enum { DRAW_X, DRAW_Y, DRAW_LENGTH, DRAW_ZETA, DRAWS_PER_TRY };

/* No valid source needs this many attempts. With the limit, a damaged description gives NaN and
 * does not hang the device. */
enum { MOST_ATTEMPTS = 65536 };

INLINE int needs_attempt(int64_t attempt, struct pair found) {
  return attempt < MOST_ATTEMPTS && ANY_LANE(opposite(is_finite(found.first)));
}

INLINE struct block draw_for_primary(struct random_key random_key, int draw, int64_t attempt) {
  return random_block(random_key, attempt, PLACE_OF_PRIMARIES, draw);
}

/* The potential is infinite outside the table. */
INLINE double bucket_potential(const struct sxl_bucket *bucket, GLOBAL const double *ratios,
                               double zeta) {
  const double node = BUCKET_CELLS * (1.0 + zeta / (zeta < 0.0 ? bucket->left : bucket->right));
  if (!(node >= 0.0 && node < BUCKET_NODES - 1)) {
    return (double)INFINITY;
  }
  const int cell = (int)node;
  return 0.5 * zeta * zeta * (ratios[cell] + (node - cell) * (ratios[cell + 1] - ratios[cell]));
}

/* Samples the density exp(-H) - exp(-H_separatrix) by rejection. The density depends on H alone, so
 * it is stationary. It falls to 0 at the separatrix, so no particle starts where it would leave at
 * once. */
OUTLINE struct pair bunch_in_bucket(const struct sxl_bucket *bucket, GLOBAL const double *ratios,
                                    struct random_key random_key) {
  struct pair found = {SPLAT((double)NAN), SPLAT((double)NAN)};
  for (int64_t attempt = 0; needs_attempt(attempt, found); ++attempt) {
    const struct pair normal = gaussian_pair(draw_for_primary(random_key, DRAW_ZETA, attempt));
    const struct block block = draw_for_primary(random_key, DRAWS_PER_TRY, attempt);
    const real chance = uniform(block.low);
    union lanes zeta;
    union lanes potential;
    real ceiling = SPLAT(bucket->envelope);
    zeta.all = FMA(bucket->left + bucket->right, uniform(block.high), -bucket->left);
    if (bucket->envelope > 0.0) {
      zeta.all = bucket->envelope * normal.first;
      ceiling = 0.5 * normal.first * normal.first;
    }
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      potential.lane[lane] = bucket_potential(bucket, ratios, zeta.lane[lane]);
    }
    const real headroom =
        bucket->separatrix - FMA(0.5 * normal.second, normal.second, potential.all);
    const real wanted = sxl_exp(ceiling - potential.all) * (1.0 - sxl_exp(-headroom));
    const mask taken = LESS(chance, wanted) & opposite(is_finite(found.first));
    found.first = CHOOSE(taken, zeta.all, found.first);
    found.second = CHOOSE(taken, normal.second, found.second);
  }
  return found;
}

OUTLINE struct pair at_random_phase(real squared_amplitude, real_bits bits) {
  const real amplitude = root(squared_amplitude);
  const struct phasor phasor = sxl_phasor_of_cycles(uniform(bits));
  const struct pair pair = {amplitude * phasor.cos, amplitude * phasor.sin};
  return pair;
}

/* Uniform over the part of the disc of radius `greatest` that lies beyond the position `least`. */
OUTLINE struct pair pencil(const struct sxl_span *span, struct random_key random_key, int draw) {
  const double squared_radius = span->greatest * span->greatest;
  const real height = root(SPLAT(squared_radius - span->least * span->least));
  struct pair found = {SPLAT((double)NAN), SPLAT((double)NAN)};
  for (int64_t attempt = 0; needs_attempt(attempt, found); ++attempt) {
    const struct block block = draw_for_primary(random_key, draw, attempt);
    const real position = FMA(uniform(block.low), span->greatest - span->least, span->least);
    const real momentum = FMA(2.0, uniform(block.high), -1.0) * height;
    const mask taken =
        opposite(LESS(squared_radius, FMA(position, position, momentum * momentum))) &
        opposite(is_finite(found.first));
    found.first = CHOOSE(taken, position, found.first);
    found.second = CHOOSE(taken, momentum, found.second);
  }
  return found;
}

/* Draws one plane, for the shapes whose planes are independent. A plane with no span is
 * Gaussian. */
OUTLINE struct pair one_plane(const struct sxl_primaries_pass *pass, struct random_key random_key,
                              int plane) {
  const struct sxl_span span = pass->spans[plane];
  const int spanned = span.least != 0.0 || span.greatest != 0.0;
  if (spanned && pass->shape == SHAPE_PENCIL) {
    return pencil(&span, random_key, DRAW_X + plane);
  }
  const struct block block = draw_for_primary(random_key, DRAW_X + plane, 0);
  if (!spanned) {
    return gaussian_pair(block);
  }
  const double inner = span.least * span.least;
  return at_random_phase(FMA(uniform(block.low), span.greatest * span.greatest - inner, inner),
                         block.high);
}

/* The first axis runs fastest, and the grid repeats once it is full. Each bunch has its own. */
INLINE real grid_value(const struct sxl_primaries_pass *pass, real_bits ids, int axis) {
  const struct sxl_span span = pass->spans[axis];
  union bit_lanes id;
  union lanes value;
  id.all = ids;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const int64_t in_bunch =
        id.lane[lane] / (pass->filling.bunches > 0 ? pass->filling.bunches : 1);
    const int64_t step = in_bunch / (axis == 0 ? 1 : pass->spans[0].count) % span.count;
    const double part = span.count > 1 ? (double)step / (double)(span.count - 1) : 0.0;
    value.lane[lane] = (1.0 - part) * span.least + part * span.greatest;
  }
  return value.all;
}

INLINE void transverse_sigmas(const struct sxl_primaries_pass *pass, real_bits ids,
                              struct random_key random_key, struct pair *planes) {
  if (pass->shape == SHAPE_POLAR || pass->shape == SHAPE_CARTESIAN) {
    const real first = grid_value(pass, ids, 0);
    const real second = grid_value(pass, ids, 1);
    const struct phasor phasor = sxl_phasor(second);
    planes[0].first = pass->shape == SHAPE_POLAR ? first * phasor.cos : first;
    planes[1].first = pass->shape == SHAPE_POLAR ? first * phasor.sin : second;
    planes[0].second = planes[1].second = SPLAT(0.0);
  } else if (pass->shape == SHAPE_KV || pass->shape == SHAPE_WATERBAG) {
    /* On a sphere in four dimensions, one plane's part of the squared radius is uniform. The radii,
     * 2 for the shell and sqrt(6) for the ball, make each rms 1. */
    const struct block first = draw_for_primary(random_key, DRAW_X, 0);
    const struct block second = draw_for_primary(random_key, DRAW_Y, 0);
    const real square = pass->shape == SHAPE_KV ? SPLAT(4.0) : 6.0 * root(uniform(second.low));
    planes[0] = at_random_phase(square * uniform(first.low), first.high);
    planes[1] = at_random_phase(square * (1.0 - uniform(first.low)), second.high);
  } else {
    planes[0] = one_plane(pass, random_key, 0);
    planes[1] = one_plane(pass, random_key, 1);
  }
}

/* Later slots lie at lower zeta. */
INLINE real zeta_of_slots(const struct sxl_filling *filling, real_bits ids) {
  union bit_lanes id;
  union lanes slot;
  id.all = ids;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const int64_t bunch = id.lane[lane] % filling->bunches;
    const int64_t gaps = bunch / filling->per_train;
    slot.lane[lane] = (double)(bunch + gaps * filling->gap);
  }
  return -filling->spacing * slot.all;
}

INLINE void make_primaries(const struct sxl_primaries_pass *pass, GLOBAL const double *ratios,
                           real_bits ids, union lanes *coordinates) {
  const struct random_key random_key = random_key_of(pass->seed, ids, spread_bits(0));
  struct pair planes[3];
  transverse_sigmas(pass, ids, random_key, planes);
  const struct sxl_bucket bucket = pass->bucket;
  planes[2] = bucket.left > 0.0 ? bunch_in_bucket(&bucket, ratios, random_key)
                                : gaussian_pair(draw_for_primary(random_key, DRAW_ZETA, 0));
  real pzeta = SPLAT(0.0);
  UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    real offset = SPLAT(0.0);
    UNROLLED for (int column = 0; column < SXL_PHASE_SPACE; ++column) {
      const real sigmas = column % 2 == 0 ? planes[column / 2].first : planes[column / 2].second;
      offset = FMA(pass->matrix[field][column], sigmas, offset);
    }
    coordinates[field].all = pass->centre[field] + offset;
    pzeta = offset;
  }
  if (pass->length > 0.0) {
    const real part = uniform(draw_for_primary(random_key, DRAW_LENGTH, 0).low) - 0.5;
    coordinates[FIELD_ZETA].all = FMA(pass->length, part, coordinates[FIELD_ZETA].all);
  }
  if (pass->filling.bunches > 0) {
    const struct sxl_filling filling = pass->filling;
    coordinates[FIELD_ZETA].all = coordinates[FIELD_ZETA].all + zeta_of_slots(&filling, ids);
  }
  struct particle p;
  p.now[FIELD_DELTA] = SPLAT(pass->centre[FIELD_DELTA]);
  p.now[FIELD_P0C] = SPLAT(pass->centre[FIELD_P0C]);
  derive_reference(&p, pass->mass0);
  add_ptau(&p, p.beta0 * pzeta);
  coordinates[FIELD_DELTA].all = p.now[FIELD_DELTA];
}

INLINE void pass_primaries(const struct sxl_primaries_pass *pass, const struct worker *worker) {
  GLOBAL const int32_t *vacancies = (GLOBAL const int32_t *)worker->arrays[PRIMARIES_VACANCIES];
  GLOBAL const double *table = (GLOBAL const double *)worker->arrays[PRIMARIES_TABLE];
  const struct share share = share_of(worker, (pass->count + SXL_LANES - 1) / SXL_LANES);
  EACH_ITEM (item, share) {
    union bit_lanes ids;
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      ids.lane[lane] = pass->first_id + item * SXL_LANES + lane;
    }
    union lanes coordinates[SXL_PHASE_SPACE];
    if (!pass->is_listed) {
      make_primaries(pass, table, ids.all, coordinates);
    }
    for (int lane = 0; lane < SXL_LANES && item * SXL_LANES + lane < pass->count; ++lane) {
      const int64_t rank = item * SXL_LANES + lane;
      const int64_t slot =
          pass->first_vacancy == SXL_NONE ? rank : vacancies[pass->first_vacancy + rank];
      UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        real_field(worker, field)[slot] = pass->is_listed
                                              ? table[rank * SXL_REAL_FIELDS + field]
                                              : canonical(coordinates[field].lane[lane]);
      }
      UNROLLED for (int field = SXL_PHASE_SPACE; field < SXL_REAL_FIELDS; ++field) {
        real_field(worker, field)[slot] =
            pass->is_listed ? table[rank * SXL_REAL_FIELDS + field] : pass->centre[field];
      }
      integer_field(worker, FIELD_PARTICLE_ID)[slot] = ids.lane[lane];
      /* A draw far in the tail may give an energy below the rest energy. */
      integer_field(worker, FIELD_STATE)[slot] =
          real_field(worker, FIELD_DELTA)[slot] > -1.0 ? 1 : -CAUSE_UNPHYSICAL;
      integer_field(worker, FIELD_AT_TURN)[slot] = pass->position.turn;
      integer_field(worker, FIELD_AT_ELEMENT)[slot] = pass->position.element;
      set_optional_integer(worker, FIELD_PARENT_ID, slot, SXL_NONE);
      set_optional_integer(worker, FIELD_LINEAGE, slot, 0);
      set_optional_integer(worker, FIELD_VARIANT, slot, pass->variant);
    }
  }
}

#endif
