/* Frozen space charge: the field of a Gaussian beam, times its line density at the particle. */
#ifndef SXL_KERNELS_MAPS_SPACE_CHARGE_H
#define SXL_KERNELS_MAPS_SPACE_CHARGE_H

#include "kernels/interface/collectives.h"
#include "kernels/maps/gaussian_field.h"
#include "kernels/maps/thin.h"

/* The op's `count`. */
enum { DENSITY_CONSTANT, DENSITY_GAUSSIAN, DENSITY_TABLE, DENSITY_Q_GAUSSIAN };

/* The operands, after the length of the leading drift. */
enum {
  SPACE_CHARGE_SETTLING,     /* The two of SETTLE, only to read zeta. */
  SPACE_CHARGE_STRENGTH = 2, /* In volt square metres, for unit charges and a density of 1. */
  SPACE_CHARGE_CENTRE,       /* The next three act on z, which is zeta less this. */
  SPACE_CHARGE_DECAY,        /* A Gaussian is exp(-decay z^2). */
  SPACE_CHARGE_ONE_LESS_Q,
  SPACE_CHARGE_TABLE,
  SPACE_CHARGE_MIN_ZETA, /* The density is 0 outside these. */
  SPACE_CHARGE_MAX_ZETA,
  SPACE_CHARGE_BEAM,
  SPACE_CHARGE_WORDS = SPACE_CHARGE_BEAM + GAUSSIAN_WORDS
};

/* Fourth powers of sizes must not underflow. */
#define SMALLEST_BEAM_SIZE 1e-30

INLINE double bunch_decay(double sigma, struct sxl_bunch_shape shape) {
  return 1.0 / (sigma * sigma * shape.spread);
}

/* Scales the strength among the operands for a q-Gaussian, and sets its decay. */
INLINE void write_bunch_length(double *k, double sigma, struct sxl_bunch_shape shape) {
  k[SPACE_CHARGE_DECAY] = bunch_decay(sigma, shape);
  k[SPACE_CHARGE_STRENGTH] *= sqrt(k[SPACE_CHARGE_DECAY]) / shape.norm;
}

/* A table of line density is this head, and then for each piece its start and its cubic in the
 * distance from there, highest power first. */
enum {
  DENSITY_PIECES,
  DENSITY_END,
  DENSITY_INVERSE_STEP, /* 0 if the pieces differ in length. */
  DENSITY_HEAD,
  DENSITY_PIECE_WORDS = 5
};

/* The piece that holds z, or SXL_NONE. */
INLINE int64_t find_density_piece(GLOBAL const double *table, double z) {
  GLOBAL const double *starts = table + DENSITY_HEAD;
  if (!(z >= starts[0] && z <= table[DENSITY_END])) {
    return SXL_NONE;
  }
  int64_t pieces = (int64_t)table[DENSITY_PIECES];
  if (table[DENSITY_INVERSE_STEP] != 0.0) {
    const int64_t index = (int64_t)((z - starts[0]) * table[DENSITY_INVERSE_STEP]);
    return index < pieces ? index : pieces - 1;
  }
  int64_t index = 0;
  while (pieces > 1) {
    const int64_t skip = pieces / 2;
    index += starts[DENSITY_PIECE_WORDS * (index + skip)] <= z ? skip : 0;
    pieces -= skip;
  }
  return index;
}

OUTLINE real tabulated_density(GLOBAL const double *table, real z) {
  union lanes at;
  union lanes found;
  union lanes piece[DENSITY_PIECE_WORDS];
  at.all = VALUE_OF(z);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const int64_t index = find_density_piece(table, at.lane[lane]);
    found.lane[lane] = (double)index;
    GLOBAL const double *words =
        table + DENSITY_HEAD + DENSITY_PIECE_WORDS * (index == SXL_NONE ? 0 : index);
    UNROLLED for (int i = 0; i < DENSITY_PIECE_WORDS; ++i) {
      piece[i].lane[lane] = words[i];
    }
  }
  z -= piece[0].all;
  const real density =
      FMA(FMA(FMA(piece[1].all, z, piece[2].all), z, piece[3].all), z, piece[4].all);
  return CHOOSE(LESS(found.all, 0.0), 0.0, density);
}

/* (1 + (1 - q) a)^(1 / (1 - q)), or 0 where the base is not positive. What rounding takes from
 * the base is put back, so that q may come close to 1. */
OUTLINE real q_exponential(real a, scalar one_less_q) {
  const real excess = one_less_q * a;
  const real base = 1.0 + excess;
  const real logarithm = sxl_log(base) + (excess - (base - 1.0)) / base;
  return CHOOSE(LESS(0.0, base), sxl_exp(logarithm / one_less_q), 0.0);
}

INLINE real line_density(GLOBAL const double *tables, int kind, op_pointer k, real zeta) {
  const real z = zeta - k[SPACE_CHARGE_CENTRE].number;
  const real exponent = -k[SPACE_CHARGE_DECAY].number * z * z;
  real density = SPLAT(1.0);
  if (kind == DENSITY_GAUSSIAN) {
    density = sxl_exp(exponent);
  } else if (kind == DENSITY_TABLE) {
    density = tabulated_density(tables + (int64_t)k[SPACE_CHARGE_TABLE].number, z);
  } else if (kind == DENSITY_Q_GAUSSIAN) {
    density = q_exponential(exponent, k[SPACE_CHARGE_ONE_LESS_Q].number);
  }
  return CHOOSE(LESS(k[SPACE_CHARGE_MIN_ZETA].number, zeta) &
                    LESS(zeta, k[SPACE_CHARGE_MAX_ZETA].number),
                density, 0.0);
}

INLINE void op_space_charge(struct ray *rays, const struct batch *batch, op_pointer op) {
  const op_pointer k = op + 2;
  const scalar strength = k[SPACE_CHARGE_STRENGTH].number * batch->q0 * batch->q0;
  real strengths[SXL_WAYS];
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    const real zeta = zeta_of(&rays[w], p, k + SPACE_CHARGE_SETTLING, batch->frozen);
    const real peak =
        strength * rays[w].response * p->inverse_gamma0_squared / (p->now[FIELD_P0C] * p->beta0);
    strengths[w] = peak * line_density(batch->tables, op->op.count, k, zeta);
  }
  EACH_WAY (w) {
    gaussian_kick(&rays[w], strengths[w], k + SPACE_CHARGE_BEAM);
  }
}

#endif
