/* Synchrotron radiation (Sands, SLAC-121), and Gaussian noise that stands in for it.
 *
 * A slice of a magnet reaches from where the ray was last restarted to the op that radiates. Light
 * leaves along the velocity, so the ray keeps its slopes. But a particle that has lost the fraction
 * f of its momentum, with the fraction t of the slice still to go, is deflected by f t more. */
#ifndef SXL_KERNELS_MAPS_SYNCHROTRON_H
#define SXL_KERNELS_MAPS_SYNCHROTRON_H

#include "kernels/maps/thin.h"

/* Photons have these moments, in units of the critical energy. */
#define MEAN_PHOTON (8.0 / (15.0 * 1.7320508075688772))
#define MEAN_SQUARE_PHOTON (11.0 / 27.0)

/* The operands after those of SETTLE. They are followed by coefficients as in a multipole, of the
 * whole field for each metre. */
enum {
  RADIATION_FORM,
  RADIATION_LENGTH,
  RADIATION_ENERGY_FACTOR, /* On the energy that the particle radiates with. */
  RADIATION_CURVATURE,     /* Of the frame. */
  RADIATION_TURN,          /* The angle by which the kick that follows turns the frame. */
  RADIATION_DEPTH,         /* The length that the slice takes up: 0 if it is thin. */
  RADIATION_VARIANCE,      /* Of the field along a straight path, per squared step across it. */
  RADIATION_ENTRY_FACE,    /* The tangents of the pole faces at the ends of the slice. */
  RADIATION_EXIT_FACE,
  RADIATION_SOLENOID, /* ks / 2, and its axis. */
  RADIATION_X0,
  RADIATION_Y0,
  RADIATION_PLACE,
  RADIATION_FIRST_DRAW,
  RADIATION_TERMS
};

enum sxl_radiation_form {
  FORM_SLICE,      /* As in Xsuite, the mean loss is at the end, by the field between the ends. */
  FORM_CONTINUOUS, /* A slice whose loss is spread along it, by the mean square of the field. */
  FORM_GIVEN,      /* A slice whose squared curvature an earlier op has left in `scratch`. */
  FORM_STEP,       /* A slice whose photons all leave at its end, as in the Accelerator Toolbox. */
  /* The Accelerator Toolbox radiates at each kick, over a path that it estimates in two ways. */
  FORM_EXPANDED_KICK,
  FORM_EXACT_KICK,
  FORM_LUMP /* The length is the energy that the reference loses, and there is no field. */
};

INLINE int is_slice(scalar form) {
  return form <= FORM_STEP;
}

/* A particle that should emit more than MOST_PHOTONS in one slice is lost, which bounds the time
 * that a stray particle takes, and keeps the chance of no photon a normal number. */
enum { MOST_PHOTONS = 600, DRAWS_PER_SLICE = 2048 };

/* A reference of next to no mass stands for an electron that is tracked at the speed of light. */
INLINE double radiating_mass(double mass0) {
  return mass0 < 1.0 ? ELECTRON_MASS : mass0;
}

/* The scales of a particle's radiation, as fractions of its momentum at unit curvature. */
struct radiation_scales {
  real power;    /* The loss per metre. */
  real critical; /* The loss to a photon of the critical energy. */
};

INLINE real classical_radius(const struct particle *p, double mass0, double q0) {
  return q0 * q0 * COULOMB_CONSTANT / radiating_mass(mass0) * (p->chi * p->chi * p->mass_ratio);
}

INLINE struct radiation_scales radiation_scales_of(const struct particle *p, double mass0,
                                                   double q0, scalar factor) {
  const double inverse_mass = 1.0 / radiating_mass(mass0);
  const real beta_gamma = factor * inverse_mass * p->now[FIELD_P0C] * p->momentum;
  const real gamma_squared = FMA(beta_gamma, beta_gamma, 1.0);
  const real radius = classical_radius(p, mass0, q0);
  const struct radiation_scales scales = {(2.0 / 3.0) * radius * beta_gamma * gamma_squared,
                                          1.5 * HBAR_C * inverse_mass * gamma_squared /
                                              p->mass_ratio};
  return scales;
}

/* Settles the ray, which goes on from here as if it had been resumed. */
INLINE void restart(struct ray *r, struct particle *p, op_pointer operands, int frozen) {
  settle(r, p, operands, frozen);
  p->settled_u = r->u;
  p->settled_v = r->v;
  r->excess_path = SPLAT(0.0);
}

/* The operands of SETTLE. Begins a slice. */
OUTLINE void op_restart(struct batch *batch, op_pointer op) {
  EACH_WAY (w) {
    restart(&batch->rays[w], &batch->particles[w], op + 1, batch->frozen);
  }
}

struct bending {
  real curvature_squared, path;
};

/* What the turned faces of a slice add to the path in its field. */
INLINE real path_in_wedges(const struct ray *r, const struct particle *p, op_pointer k) {
  return -FMA(k[RADIATION_ENTRY_FACE].number, p->now[FIELD_X],
              k[RADIATION_EXIT_FACE].number * r->x);
}

/* `r` is the ray midway, but with the excess path of the whole slice. */
INLINE struct bending bending_in_slice(const struct ray *r, real bx, real by, op_pointer k) {
  const scalar half_ks = k[RADIATION_SOLENOID].number;
  const real u = FMA(half_ks * r->response, r->y - k[RADIATION_Y0].number, r->u);
  const real v = FMA(-half_ks * r->response, r->x - k[RADIATION_X0].number, r->v);
  /* The square of the cross product, in a form that does not cancel along a solenoid. */
  const real forward_squared = FMA(-u, u, FMA(-v, v, 1.0));
  const real twist = FMA(u, by, -(v * bx));
  real across = FMA(bx, bx, by * by) * forward_squared;
  if (half_ks != 0.0) {
    const real forward = root(forward_squared);
    const real along_x = FMA(2.0 * half_ks, v, -(forward * by));
    const real along_y = FMA(-2.0 * half_ks, u, forward * bx);
    across = FMA(along_x, along_x, along_y * along_y);
  }
  const struct bending bending = {FMA(twist, twist, across) * (r->response * r->response),
                                  FMA(0.5, r->excess_path, k[RADIATION_LENGTH].number)};
  return bending;
}

INLINE struct bending bending_at_kick(const struct ray *r, real bx, real by, op_pointer k) {
  const real stretch = FMA(k[RADIATION_CURVATURE].number, r->x, 1.0);
  const real slopes = FMA(r->u, r->u, r->v * r->v);
  const real along = FMA(bx, r->u, by * r->v);
  real speed_squared = FMA(stretch, stretch, slopes);
  real path = FMA(0.5, slopes, stretch);
  if (k[RADIATION_FORM].number == FORM_EXACT_KICK) {
    speed_squared = FMA(stretch * stretch, 1.0 - slopes, slopes);
    path = stretch / root(1.0 - slopes);
  }
  const real across = FMA(bx, bx, by * by) - along * along / speed_squared;
  const struct bending bending = {across * (r->response * r->response),
                                  k[RADIATION_LENGTH].number * path};
  return bending;
}

INLINE void find_bending(const struct batch *batch, op_pointer op, struct bending *bendings) {
  const op_pointer k = op + 3;
  if (k[RADIATION_FORM].number == FORM_GIVEN) {
    EACH_WAY (w) {
      bendings[w].curvature_squared = batch->particles[w].scratch;
      bendings[w].path = FMA(0.5, batch->rays[w].excess_path, k[RADIATION_LENGTH].number);
    }
    return;
  }
  const int in_slice = is_slice(k[RADIATION_FORM].number);
  const int has_gradient = k[RADIATION_VARIANCE].number != 0.0;
  struct ray rays[SXL_WAYS];
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    rays[w] = batch->rays[w];
    if (in_slice) {
      rays[w].x = 0.5 * (rays[w].x + p->now[FIELD_X]);
      rays[w].y = 0.5 * (rays[w].y + p->now[FIELD_Y]);
      rays[w].u = 0.5 * (rays[w].u + p->settled_u);
      rays[w].v = 0.5 * (rays[w].v + p->settled_v);
    }
    if (has_gradient) {
      /* The mean position on the cubic that has the slopes of both ends. */
      const scalar bulge = k[RADIATION_DEPTH].number * (1.0 / 12.0);
      rays[w].x = FMA(bulge, p->settled_u - batch->rays[w].u, rays[w].x);
      rays[w].y = FMA(bulge, p->settled_v - batch->rays[w].v, rays[w].y);
    }
  }
  struct complex_lanes field;
  multipole_field(rays, k + RADIATION_TERMS, (op->op.count - RADIATION_TERMS) / 2, 0, &field);
  EACH_WAY (w) {
    if (in_slice) {
      bendings[w] = bending_in_slice(&rays[w], field.im[w], field.re[w], k);
    } else {
      bendings[w] = bending_at_kick(&rays[w], field.im[w], field.re[w], k);
    }
    if (has_gradient) {
      const real dx = batch->rays[w].x - batch->particles[w].now[FIELD_X];
      const real dy = batch->rays[w].y - batch->particles[w].now[FIELD_Y];
      const real variance = k[RADIATION_VARIANCE].number * (rays[w].response * rays[w].response);
      bendings[w].curvature_squared =
          FMA(variance, FMA(dx, dx, dy * dy), bendings[w].curvature_squared);
    }
  }
}

/* Bends the ray further, for losses inside its slice. `first` is the sum of f t over them, and
 * `second` that of f t^2 / 2. In a solenoid the slopes do not show the deflection. */
INLINE void bend_further(struct ray *r, const struct particle *p, real first, real second,
                         op_pointer k) {
  if (k[RADIATION_FORM].number == FORM_STEP || k[RADIATION_SOLENOID].number != 0.0) {
    return;
  }
  const scalar turn = k[RADIATION_CURVATURE].number * k[RADIATION_LENGTH].number;
  const real deflection_u = (r->u - p->settled_u) - turn;
  const real deflection_v = r->v - p->settled_v;
  const real lever = k[RADIATION_DEPTH].number * second;
  r->x = FMA(lever, deflection_u, r->x);
  r->y = FMA(lever, deflection_v, r->y);
  r->u = FMA(first, deflection_u, r->u);
  r->v = FMA(first, deflection_v, r->v);
}

/* Restarts a settled ray whose momentum has changed. */
INLINE void keep_slopes(struct ray *r, struct particle *p) {
  p->now[FIELD_PX] = r->u * p->momentum;
  p->now[FIELD_PY] = r->v * p->momentum;
  p->settled_u = r->u;
  p->settled_v = r->v;
  r->excess_path = SPLAT(0.0);
}

/* Takes a fraction of the momentum, and restarts the ray. */
INLINE void recoil(struct ray *r, struct particle *p, real fraction, op_pointer op) {
  const op_pointer k = op + 3;
  settle(r, p, op + 1, 0);
  const real lost = fraction * p->momentum;
  p->now[FIELD_DELTA] -= lost;
  derive_energy(p);
  r->response = p->chi * p->inverse_momentum;
  if (k[RADIATION_SOLENOID].number != 0.0) {
    /* The vector potential's part of the momentum stays. */
    const real shift = k[RADIATION_SOLENOID].number * r->response * fraction;
    r->u = FMA(-shift, r->y - k[RADIATION_Y0].number, r->u);
    r->v = FMA(shift, r->x - k[RADIATION_X0].number, r->v);
  }
  /* AT's kick turns the frame under the momentum that the particle had before. */
  r->u = FMA(k[RADIATION_TURN].number, lost * p->inverse_momentum, r->u);
  keep_slopes(r, p);
}

/* The operands of SETTLE, and `count` of those above. In 4-D nothing radiates. */
OUTLINE void op_mean_radiation(struct batch *batch, op_pointer op) {
  const op_pointer k = op + 3;
  if (batch->frozen) {
    return;
  }
  struct bending bendings[SXL_WAYS];
  find_bending(batch, op, bendings);
  EACH_WAY (w) {
    struct particle *p = &batch->particles[w];
    const real power =
        radiation_scales_of(p, batch->mass0, batch->q0, k[RADIATION_ENERGY_FACTOR].number).power;
    const real path = bendings[w].path + path_in_wedges(&batch->rays[w], p, k);
    real fraction = power * bendings[w].curvature_squared * path;
    if (k[RADIATION_FORM].number == FORM_LUMP) {
      /* dp / p = E dE / (p c)^2, with the true energy even at the speed of light. */
      const real p0c = p->now[FIELD_P0C];
      const real energy = root(FMA(p0c, p0c, batch->mass0 * batch->mass0));
      fraction = k[RADIATION_LENGTH].number * p->momentum / p0c * (energy / p0c);
    } else if (k[RADIATION_FORM].number == FORM_CONTINUOUS) {
      bend_further(&batch->rays[w], p, 0.5 * fraction, (1.0 / 6.0) * fraction, k);
    }
    recoil(&batch->rays[w], p, fraction, op);
  }
}

/* The spectrum of the photons, the integral of K_5/3 from x on, is that of exp(-x cosh t) cosh(5 t
 * / 3) / cosh t over t. So a photon is an exponential variate times sech t, where t has the density
 * cosh(5 t / 3) / cosh^2 t. This is the quantile of sech t at q, over q^3, in 2 q - 1: a Chebyshev
 * fit to 6e-6, which gives the first two moments to 1e-7. */
CONSTANT double photon_fit[] = {-0.14165506584652185,  -0.1186881427894158,   0.5249364776313027,
                                0.487808860583251,     -0.6648842833209423,   -0.6605516579619107,
                                0.39361391768372195,   0.3918910658458859,    -0.17175917408362293,
                                -0.18481755174759712,  -0.026064587877900516, -0.02742276251486371,
                                -0.0522253463546159,   -0.04380901983273855,  -0.025110664521619336,
                                -0.008979762453554384, 1.3277228554425415};

/* Sums over a slice's photons, in critical energies: of 1, of t and of t^2. */
struct photons {
  real energy, first, second;
};

/* Draws photons from a Poisson process whose mean number is `expected`. Each draw gives the wait
 * for a photon, its energy and its position, so a lane's sums do not depend on the other lanes. */
OUTLINE struct photons emit_photons(const struct random_key *random_key, real expected,
                                    int64_t turn, int64_t place, int64_t first_draw) {
  const mask countable = LESS(expected, (double)MOST_PHOTONS);
  const real chance_of_none = sxl_exp(-expected);
  real product = CHOOSE(countable, 1.0, 0.0); /* Its logarithm is minus the time waited. */
  struct photons sums = {CHOOSE(countable, 0.0, (double)NAN), SPLAT(0.0), SPLAT(0.0)};
  for (int photon = 0; photon < DRAWS_PER_SLICE; ++photon) {
    const struct block block = random_block(*random_key, turn, place, first_draw + photon);
    product *= uniform(block.high & ~LOW_WORD);
    const mask emits = LESS(chance_of_none, product);
    product = CHOOSE(emits, product, 0.0);
    if (!ANY_LANE(emits)) {
      break;
    }
    const real q = uniform(block.high << 32);
    const real scale = q * q * q * POLYNOMIAL(FMA(2.0, q, -1.0), photon_fit);
    const real energy = CHOOSE(emits, -scale * sxl_log(uniform(block.low)), 0.0);
    const real t = uniform(block.low << 52) + 0x1p-13; /* From the 12 bits that are left. */
    sums.energy += energy;
    sums.first = FMA(energy, t, sums.first);
    sums.second = FMA(energy, t * t, sums.second);
  }
  return sums;
}

/* The operands are those of op_mean_radiation(), with the form of a slice. On average the photons
 * give the mean loss, at the same position. They scatter about that loss as they do along the
 * slice, so one slice gives the right emittance. */
OUTLINE void op_quantum_radiation(struct batch *batch, op_pointer op) {
  const op_pointer k = op + 3;
  if (batch->frozen) {
    return;
  }
  struct bending bendings[SXL_WAYS];
  find_bending(batch, op, bendings);
  for (int w = 0; w < SXL_WAYS; ++w) {
    struct ray *r = &batch->rays[w];
    struct particle *p = &batch->particles[w];
    const struct radiation_scales scales =
        radiation_scales_of(p, batch->mass0, batch->q0, k[RADIATION_ENERGY_FACTOR].number);
    /* The root has a kink where there is no field, but no photon leaves near there. */
    const real square = bendings[w].curvature_squared;
    const real curvature =
        DIFFERENTIATED_AS(root(square), CHOOSE(EQUAL(square, 0.0), 0.0,
                                               root(CHOOSE(EQUAL(square, 0.0), 1.0, square))));
    const real expected =
        scales.power * curvature * bendings[w].path / (MEAN_PHOTON * scales.critical);
    const struct photons photons =
        emit_photons(&batch->random_key[w], expected, (int64_t)batch->turn,
                     (int64_t)k[RADIATION_PLACE].number, (int64_t)k[RADIATION_FIRST_DRAW].number);
    const real unit = scales.critical * curvature;
    const real per_metre = scales.power * bendings[w].curvature_squared;
    const real in_wedges = per_metre * path_in_wedges(r, p, k);
    /* What is spread evenly along the slice, beside the photons. */
    const real even =
        k[RADIATION_FORM].number == FORM_CONTINUOUS ? in_wedges : -per_metre * bendings[w].path;
    bend_further(r, p, FMA(unit, photons.first, 0.5 * even),
                 FMA(0.5 * unit, photons.second, (1.0 / 6.0) * even), k);
    recoil(r, p, FMA(unit, photons.energy, in_wedges), op);
  }
}

enum {
  NOISE_PLACE,
  NOISE_FIRST_DRAW, /* Of three. */
  NOISE_MATRIX /* Takes six standard normal numbers to kicks of x, px, y, py, zeta and pzeta. */
};

INLINE void map_noise(struct particle *p, const struct call *call) {
  enum { N = SXL_PHASE_SPACE };
  const op_pointer k = call->operands;
  real kicks[N];
  for (int i = 0; i < N; ++i) {
    kicks[i] = SPLAT(0.0);
  }
  for (int j = 0; j < N; j += 2) {
    const struct pair normal = gaussian_pair(
        random_block(*call->random_key, (int64_t)call->turn, (int64_t)k[NOISE_PLACE].number,
                     (int64_t)k[NOISE_FIRST_DRAW].number + j / 2));
    UNROLLED for (int i = 0; i < N; ++i) {
      const op_pointer row = k + (int)(NOISE_MATRIX + i * N + j);
      kicks[i] = FMA(row[0].number, normal.first, FMA(row[1].number, normal.second, kicks[i]));
    }
  }
  for (int i = 0; i < FIELD_DELTA; ++i) {
    p->now[i] += kicks[i];
  }
  add_ptau(p, p->beta0 * kicks[FIELD_DELTA]);
}

#endif
