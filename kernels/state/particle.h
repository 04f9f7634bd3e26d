/* Particles as a launch holds them, and the conversions between their two forms.
 *
 * The stored form is Xsuite's. Inside a step, a particle is a ray: its momenta are divided by its
 * own total momentum. Static magnets then depend on energy and species only through one factor, and
 * the time of flight accumulates as a path length until an op reads zeta. */
#ifndef SXL_KERNELS_STATE_PARTICLE_H
#define SXL_KERNELS_STATE_PARTICLE_H

#include "kernels/interface/launch.h"
#include "kernels/math/random.h"

struct ray {
  real x, u, y, v;  /* u = px / (1 + delta), v = py / (1 + delta) */
  real excess_path; /* 2 (path length - reference's path length), since the last settling. */
  real response;    /* chi / (1 + delta) */
};

struct particle {
  real now[SXL_COORDINATES];    /* As of the last settling. */
  real origin[SXL_COORDINATES]; /* At the start of this step. */
  real settled_u, settled_v;
  real chi, mass_ratio, charge_ratio, beta0, inverse_gamma0_squared;
  real momentum; /* 1 + delta */
  real inverse_momentum;
  real energy;   /* In units of the reference's, at equal mass. */
  real slowness; /* beta0 / beta */
  real slip;     /* 1 - slowness, without the cancellation */
  real scratch;  /* Carries a partial result from one op to the next. */
};

struct memory;
struct lane_map;

/* The particles that one thread tracks. The loss code is infinite for a live particle that has
 * passed every test. In an idle lane it is NaN, as is the ray, so that no test can fail there. */
struct batch {
  struct ray rays[SXL_WAYS];
  real loss_codes[SXL_WAYS];
  struct particle particles[SXL_WAYS];
  double mass0, q0, turn;
  int frozen, coasting, emitting, speed_of_light;
  GLOBAL const double *tables;
  struct random_key random_key[SXL_WAYS];
  const struct memory *memory;
  const struct lane_map *lane_map;
#ifndef __OPENCL_VERSION__
  const struct sxl_user_function *functions;
#endif
};

typedef STREAM const OP_WORD *op_pointer;

/* A counted op is given its count as `known` where that is a constant, and otherwise 0. */
INLINE int count_of(op_pointer op, int known) {
  return known ? known : op->op.count;
}

/* NaN payloads differ between devices, even that of NAN, so one is chosen for storing. */
INLINE double canonical(double value) {
  union sxl_word quiet;
  quiet.integer = 0x7ff8000000000000L;
  return value == value ? value : quiet.number;
}

INLINE void mark_lost(real *loss_code, mask failed, scalar new_loss_code) {
  /* In a GPU's small jobs, a branch takes longer than the choice. */
  if ((SXL_STAGED && SXL_WAYS == 1) || ANY_LANE(failed)) {
    *loss_code = CHOOSE(failed & LESS(new_loss_code, *loss_code), new_loss_code, *loss_code);
  }
}

/* Recomputes the members that depend on delta. */
INLINE void derive_energy(struct particle *p) {
  const real delta = p->now[FIELD_DELTA];
  const real excess = delta * (2.0 + delta);
  p->momentum = CHOOSE(LESS(-1.0, delta), 1.0 + delta, (double)NAN);
  p->energy = root(FMA(p->beta0 * p->beta0, excess, 1.0));
  p->inverse_momentum = 1.0 / p->momentum;
  p->slowness = p->energy / p->momentum;
  p->slip = p->inverse_gamma0_squared * excess / (p->momentum * (p->momentum + p->energy));
}

/* Recomputes the members that depend on p0c and delta. */
INLINE void derive_reference(struct particle *p, double mass0) {
  const real p0c = p->now[FIELD_P0C];
  const real energy0_squared = FMA(p0c, p0c, mass0 * mass0);
  p->beta0 = p0c / root(energy0_squared);
  p->inverse_gamma0_squared = mass0 * mass0 / energy0_squared;
  derive_energy(p);
}

/* The mass that sets the reference's speed. */
INLINE double kinematic_mass(const struct batch *batch) {
  return batch->speed_of_light ? 0.0 : batch->mass0;
}

/* The energy, in eV, that a kick of ptau is measured in. */
INLINE real energy_unit(const struct particle *p, const struct batch *batch) {
  const real p0c = p->now[FIELD_P0C];
  return batch->speed_of_light ? root(FMA(p0c, p0c, batch->mass0 * batch->mass0)) : p0c;
}

INLINE real ptau_of(const struct particle *p) {
  const real delta = p->now[FIELD_DELTA];
  return p->beta0 * (delta * (2.0 + delta)) / (1.0 + p->energy);
}

/* Computes the increment of delta, so that rounding errors scale with the kick and not with
 * delta. */
INLINE void add_ptau(struct particle *p, real kick) {
  const real total = p->energy / p->beta0;
  const real gain = CHOOSE(LESS(-kick, total), kick * FMA(2.0, total, kick), (double)NAN);
  p->now[FIELD_DELTA] += gain / (p->momentum + root(FMA(p->momentum, p->momentum, gain)));
  derive_energy(p);
}

/* Converts the stored form to a ray. */
INLINE void resume(struct ray *ray, struct particle *p) {
  ray->x = p->now[FIELD_X];
  ray->y = p->now[FIELD_Y];
  ray->u = p->settled_u = p->now[FIELD_PX] / p->momentum;
  ray->v = p->settled_v = p->now[FIELD_PY] / p->momentum;
  ray->excess_path = SPLAT(0.0);
  ray->response = p->chi / p->momentum;
}

/* Since the last resume(), the reference has gone operands[0], and zeta has been shifted by
 * operands[1]. */
INLINE real zeta_of(const struct ray *ray, const struct particle *p, op_pointer operands,
                    int frozen) {
  if (frozen & FROZEN_ZETA) {
    return p->now[FIELD_ZETA];
  }
  const real shift = FMA(-0.5 * p->slowness, ray->excess_path, operands[1].number);
  return p->now[FIELD_ZETA] + FMA(operands[0].number, p->slip, shift);
}

/* Converts a ray to the stored form, with the operands of zeta_of(). A momentum that nothing has
 * kicked keeps its bits. */
INLINE void settle(const struct ray *ray, struct particle *p, op_pointer operands, int frozen) {
  p->now[FIELD_X] = ray->x;
  p->now[FIELD_Y] = ray->y;
  const real px = ray->u * p->momentum;
  const real py = ray->v * p->momentum;
  p->now[FIELD_PX] =
      DIFFERENTIATED_AS(CHOOSE(EQUAL(ray->u, p->settled_u), p->now[FIELD_PX], px), px);
  p->now[FIELD_PY] =
      DIFFERENTIATED_AS(CHOOSE(EQUAL(ray->v, p->settled_v), p->now[FIELD_PY], py), py);
  p->now[FIELD_ZETA] = zeta_of(ray, p, operands, frozen);
}

/* Ends every step. The operands are those of zeta_of(). */
OUTLINE void op_settle(struct batch *batch, op_pointer op) {
  EACH_WAY (w) {
    settle(&batch->rays[w], &batch->particles[w], op + 1, batch->frozen);
  }
}

/* What the map of a canonical op is given, besides the particle. */
struct call {
  op_pointer operands;
  int count;
  double mass0, q0, turn;
  int coasting;
  real *loss_code;
  const struct random_key *random_key;
  GLOBAL const double *tables;
  const struct batch *batch;
  int way;
};

#endif
