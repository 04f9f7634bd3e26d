/* A wiggler of Halbach's harmonics, by the integrator of Wu, Forest and Robin (Phys. Rev. E 68,
 * 046502).
 *
 * With no longitudinal vector potential, H = ((px - ax)^2 + (py - ay)^2) / (2 (1 + delta)). At a
 * fixed s each of the two terms is solved exactly: the first keeps px - ax, moves x, and adds to py
 * the integral of d ax / dy over x. A move is half of the vertical term, the horizontal one, and
 * the other half, all with the potential at the middle of the move.
 *
 * A harmonic deflects along the coordinate t, and grows across its gap, in g. With
 * S = sin(kt t) / kt, its potential is
 *
 *   a_t = A(s) cos(kt t) cosh(kg g),   a_g = A(s) (kt^2 / kg) S sinh(kg g).
 *
 * A(s) is the same for all particles, so the op lists it for each stage. */
#ifndef SXL_KERNELS_MAPS_WIGGLER_H
#define SXL_KERNELS_MAPS_WIGGLER_H

#include "kernels/maps/at_radiation.h"

/* The operands, which go on with each harmonic, and then with each stage. */
enum {
  WIGGLER_REPEATS, /* Of the whole list of stages. */
  WIGGLER_STAGES,
  WIGGLER_HARMONICS,
  WIGGLER_IS_PLANAR, /* Every harmonic deflects in x, and has kt = 0. */
  WIGGLER_LENGTH,
  WIGGLER_HAS_PHOTONS,
  WIGGLER_IS_AT, /* It radiates as in the Accelerator Toolbox. */
  WIGGLER_PLACE,
  WIGGLER_FIRST_DRAW,
  WIGGLER_WORDS
};
enum {
  HARMONIC_IS_VERTICAL, /* t is y. */
  HARMONIC_KT,
  HARMONIC_KG,
  HARMONIC_INVERSE_KT,
  HARMONIC_KT2_OVER_KG,
  HARMONIC_KT2_OVER_KG2,
  HARMONIC_WORDS
};
/* A stage goes on with the amplitudes of each harmonic. */
enum { STAGE_KIND, STAGE_LENGTH, STAGE_AMPLITUDES };
enum { AMPLITUDE_VALUE, AMPLITUDE_RATE, AMPLITUDE_WORDS }; /* A, and dA / ds. */

enum sxl_wiggler_stage {
  STAGE_MOVE,
  STAGE_RADIATE,
  STAGE_ADD_POTENTIAL /* To the momenta, times the stage's length, which is 1 or -1. */
};

/* Taylor's series of sinh(t) / t and of cosh(t), in t^2. They are exact to rounding up to 2. */
CONSTANT double sinh_series[] = {1.0 / 25852016738884976640000.0,
                                 1.0 / 51090942171709440000.0,
                                 1.0 / 121645100408832000.0,
                                 1.0 / 355687428096000.0,
                                 1.0 / 1307674368000.0,
                                 1.0 / 6227020800.0,
                                 1.0 / 39916800.0,
                                 1.0 / 362880.0,
                                 1.0 / 5040.0,
                                 1.0 / 120.0,
                                 1.0 / 6.0,
                                 1.0};
CONSTANT double cosh_series[] = {1.0 / 1124000727777607680000.0,
                                 1.0 / 2432902008176640000.0,
                                 1.0 / 6402373705728000.0,
                                 1.0 / 20922789888000.0,
                                 1.0 / 87178291200.0,
                                 1.0 / 479001600.0,
                                 1.0 / 3628800.0,
                                 1.0 / 40320.0,
                                 1.0 / 720.0,
                                 1.0 / 24.0,
                                 0.5,
                                 1.0};

struct growth {
  real even, odd; /* cosh and sinh */
};

INLINE struct growth growth_at(real t) {
  const real square = t * t;
  struct growth growth = {
      SERIES_OF(POLYNOMIAL(square, cosh_series), exact_stumpff(0, -square)),
      t * SERIES_OF(POLYNOMIAL(square, sinh_series), exact_stumpff(1, -square))};
  const mask far = LESS(4.0, square);
  if (ANY_LANE(far)) {
    const real rising = 0.5 * sxl_exp(t);
    const real falling = 0.25 / rising;
    growth.even = CHOOSE(far, rising + falling, growth.even);
    growth.odd = CHOOSE(far, rising - falling, growth.odd);
  }
  return growth;
}

INLINE op_pointer first_stage_of(op_pointer k) {
  return k + WIGGLER_WORDS + HARMONIC_WORDS * (int64_t)k[WIGGLER_HARMONICS].number;
}

INLINE op_pointer stage_after(op_pointer stage, op_pointer k) {
  return stage + STAGE_AMPLITUDES + AMPLITUDE_WORDS * (int64_t)k[WIGGLER_HARMONICS].number;
}

/* Here ay is 0 and ax depends on y alone, so one value of the potential serves the whole move. */
INLINE void move_in_planar_wiggler(struct ray *rays, op_pointer k, op_pointer stage) {
  const scalar length = stage[STAGE_LENGTH].number;
  real potential[SXL_WAYS];
  real gradient[SXL_WAYS];
  EACH_WAY (w) {
    rays[w].y = FMA(0.5 * length, rays[w].v, rays[w].y);
    potential[w] = gradient[w] = SPLAT(0.0);
  }
  for (int i = 0; i < (int)k[WIGGLER_HARMONICS].number; ++i) {
    const scalar kg = k[WIGGLER_WORDS + i * HARMONIC_WORDS + HARMONIC_KG].number;
    const scalar amplitude = stage[STAGE_AMPLITUDES + i * AMPLITUDE_WORDS + AMPLITUDE_VALUE].number;
    EACH_WAY (w) {
      const struct growth growth = growth_at(kg * rays[w].y);
      potential[w] = FMA(amplitude, growth.even, potential[w]);
      gradient[w] = FMA(amplitude * kg, growth.odd, gradient[w]);
    }
  }
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real slope = FMA(-r->response, potential[w], r->u);
    const real step = length * slope;
    const real v = FMA(r->response * gradient[w], step, r->v);
    r->excess_path = FMA(0.5 * length, FMA(v, v, r->v * r->v), FMA(step, slope, r->excess_path));
    r->x += step;
    r->y = FMA(0.5 * length, v, r->y);
    r->v = v;
  }
}

/* The potential at a point, by plane, over the reference's rigidity. */
struct wiggler_field {
  real potential[2];
  real cross[2]; /* The integral, along this plane, of its potential's gradient in the other. */
  real rate[2];  /* d / ds of the potential. */
  real curl;     /* d ay / dx - d ax / dy */
};

/* `along` is the plane of t. */
INLINE void add_harmonic(struct wiggler_field *field, real t, real g, int along,
                         op_pointer harmonic, op_pointer amplitudes, int radiates) {
  const scalar kg = harmonic[HARMONIC_KG].number;
  const scalar sideways = harmonic[HARMONIC_KT2_OVER_KG].number;
  const scalar value = amplitudes[AMPLITUDE_VALUE].number;
  const struct growth growth = growth_at(kg * g);
  struct phasor wave = {SPLAT(1.0), SPLAT(0.0)};
  real sine = t;
  if (harmonic[HARMONIC_KT].number != 0.0) {
    wave = sxl_phasor(harmonic[HARMONIC_KT].number * t);
    sine = wave.sin * harmonic[HARMONIC_INVERSE_KT].number;
  }
  const real even = wave.cos * growth.even;
  const real odd = sine * growth.odd;
  field->potential[along] = FMA(value, even, field->potential[along]);
  field->potential[1 - along] = FMA(value * sideways, odd, field->potential[1 - along]);
  if (radiates) {
    const scalar rate = amplitudes[AMPLITUDE_RATE].number;
    field->rate[along] = FMA(rate, even, field->rate[along]);
    field->rate[1 - along] = FMA(rate * sideways, odd, field->rate[1 - along]);
    field->curl =
        FMA((along == 0 ? value : -value) * (sideways - kg), wave.cos * growth.odd, field->curl);
  } else {
    field->cross[along] = FMA(value * kg, odd, field->cross[along]);
    field->cross[1 - along] =
        FMA(value * harmonic[HARMONIC_KT2_OVER_KG2].number, even, field->cross[1 - along]);
  }
}

/* Gives the rates and the curl if it `radiates`, and otherwise the integrals. */
INLINE struct wiggler_field wiggler_field_at(real x, real y, op_pointer k, op_pointer stage,
                                             int radiates) {
  const real zero = SPLAT(0.0);
  struct wiggler_field field = {{zero, zero}, {zero, zero}, {zero, zero}, zero};
  op_pointer harmonic = k + WIGGLER_WORDS;
  op_pointer amplitudes = stage + STAGE_AMPLITUDES;
  for (int left = (int)k[WIGGLER_HARMONICS].number; left > 0; --left) {
    if (harmonic[HARMONIC_IS_VERTICAL].number != 0.0) {
      add_harmonic(&field, y, x, 1, harmonic, amplitudes, radiates);
    } else {
      add_harmonic(&field, x, y, 0, harmonic, amplitudes, radiates);
    }
    harmonic += HARMONIC_WORDS;
    amplitudes += AMPLITUDE_WORDS;
  }
  return field;
}

/* The ways are in a loop, which keeps the code short and still lets them overlap. */
LONG_MAP void find_potentials(const struct ray *rays, op_pointer k, op_pointer stage,
                              struct wiggler_field *fields) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    fields[w] = wiggler_field_at(rays[w].x, rays[w].y, k, stage, 0);
  }
}

/* Solves the term of one plane. `fields` are those at the rays, before and after. */
INLINE void move_in_plane(struct ray *rays, int plane, scalar length, op_pointer k,
                          op_pointer stage, struct wiggler_field *fields) {
  real slopes[SXL_WAYS];
  real before[SXL_WAYS];
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    if (plane == 0) {
      slopes[w] = FMA(-r->response, fields[w].potential[0], r->u);
      r->x = FMA(length, slopes[w], r->x);
    } else {
      slopes[w] = FMA(-r->response, fields[w].potential[1], r->v);
      r->y = FMA(length, slopes[w], r->y);
    }
    before[w] = fields[w].cross[plane];
    r->excess_path = FMA(length * slopes[w], slopes[w], r->excess_path);
  }
  find_potentials(rays, k, stage, fields);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real own = FMA(r->response, fields[w].potential[plane], slopes[w]);
    const real gain = fields[w].cross[plane] - before[w];
    if (plane == 0) {
      r->u = own;
      r->v = FMA(r->response, gain, r->v);
    } else {
      r->u = FMA(r->response, gain, r->u);
      r->v = own;
    }
  }
}

LONG_MAP void move_in_wiggler(struct ray *rays, op_pointer k, op_pointer stage) {
  if (k[WIGGLER_IS_PLANAR].number != 0.0) {
    move_in_planar_wiggler(rays, k, stage);
    return;
  }
  const scalar length = stage[STAGE_LENGTH].number;
  struct wiggler_field fields[SXL_WAYS];
  find_potentials(rays, k, stage, fields);
  move_in_plane(rays, 1, 0.5 * length, k, stage, fields);
  move_in_plane(rays, 0, length, k, stage, fields);
  move_in_plane(rays, 1, 0.5 * length, k, stage, fields);
}

/* The length, and the operands above. Every stage is a move. */
INLINE void op_wiggler(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  for (int64_t repeats = (int64_t)k[WIGGLER_REPEATS].number; repeats > 0; --repeats) {
    op_pointer stage = first_stage_of(k);
    for (int left = (int)k[WIGGLER_STAGES].number; left > 0; --left) {
      move_in_wiggler(rays, k, stage);
      stage = stage_after(stage, k);
    }
  }
}

/* The square of the field across the velocity, and the path that a stage stands for. The
 * Accelerator Toolbox takes both as for a particle that moves along s. */
INLINE struct bending bending_in_wiggler(const struct wiggler_field *field, real u, real v,
                                         op_pointer k, scalar length) {
  const real *rate = field->rate;
  struct bending bending = {FMA(rate[0], rate[0], rate[1] * rate[1]), SPLAT(length)};
  if (k[WIGGLER_IS_AT].number == 0.0) {
    const real slopes = FMA(u, u, v * v);
    const real in_x = FMA(-v, field->curl, rate[0]);
    const real in_y = FMA(u, field->curl, rate[1]);
    const real in_s = FMA(u, rate[0], v * rate[1]);
    bending.curvature_squared = FMA(in_x, in_x, FMA(in_y, in_y, in_s * in_s)) / (1.0 + slopes);
    bending.path = length * FMA(0.5, slopes, 1.0);
  }
  return bending;
}

/* Light leaves along the velocity, so the slopes less the potential are kept. The reference has
 * gone the distance `gone` since the ray was settled. */
INLINE void radiate_in_wiggler(struct batch *batch, int way, struct radiating *s, op_pointer k,
                               op_pointer stage, scalar gone, int64_t draw) {
  struct ray *r = &batch->rays[way];
  const struct particle *p = &batch->particles[way];
  const struct wiggler_field field = wiggler_field_at(r->x, r->y, k, stage, 1);
  const real u = FMA(-r->response, field.potential[0], r->u);
  const real v = FMA(-r->response, field.potential[1], r->v);
  const struct bending bending = bending_in_wiggler(&field, u, v, k, stage[STAGE_LENGTH].number);
  const real momentum = s->momentum;
  const real inverse = s->inverse_momentum;
  const real power = FMA(s->rising, momentum * momentum, s->falling) * bending.path;
  real loss = power * bending.curvature_squared;
  if (k[WIGGLER_HAS_PHOTONS].number != 0.0) {
    /* The loss of delta to a photon of the critical energy is `critical` times the field. */
    const real change = momentum * p->inverse_momentum;
    const real critical = radiation_scales_of(p, batch->mass0, batch->q0, 1.0).critical *
                          (change * change) * magnitude(p->chi);
    const real strength = root(bending.curvature_squared);
    const real expected =
        CHOOSE(EQUAL(power, 0.0), 0.0, power * strength / (MEAN_PHOTON * critical));
    loss = critical * strength *
           emit_photons(&batch->random_key[way], expected, (int64_t)batch->turn,
                        (int64_t)k[WIGGLER_PLACE].number, draw)
               .energy;
  }
  s->delta -= loss;
  s->momentum = CHOOSE(LESS(-1.0, s->delta), 1.0 + s->delta, (double)NAN);
  s->inverse_momentum = 1.0 / s->momentum;
  s->lag = FMA(s->inverse_momentum - inverse,
               (s->inverse_momentum + inverse) * FMA(0.5, r->excess_path, gone), s->lag);

  /* The Accelerator Toolbox takes from the momenta the fraction by which delta falls. */
  real kept = SPLAT(1.0);
  if (k[WIGGLER_IS_AT].number != 0.0) {
    kept = (1.0 - loss) * momentum * s->inverse_momentum;
  }
  r->response = p->chi * s->inverse_momentum;
  r->u = FMA(r->response, field.potential[0], kept * u);
  r->v = FMA(r->response, field.potential[1], kept * v);
}

INLINE void add_wiggler_potential(struct ray *rays, op_pointer k, op_pointer stage) {
  struct wiggler_field fields[SXL_WAYS];
  find_potentials(rays, k, stage, fields);
  EACH_WAY (w) {
    const real weight = stage[STAGE_LENGTH].number * rays[w].response;
    rays[w].u = FMA(weight, fields[w].potential[0], rays[w].u);
    rays[w].v = FMA(weight, fields[w].potential[1], rays[w].v);
  }
}

/* The operands of SETTLE, which reach to the end of the op, and those above. */
OUTLINE void op_radiating_wiggler(struct batch *batch, op_pointer op) {
  const op_pointer k = op + 3;
  struct radiating states[SXL_WAYS];
  EACH_WAY (w) {
    states[w] = begin_radiating(batch, w, 1.0);
  }
  scalar gone = op[1].number - k[WIGGLER_LENGTH].number;
  int64_t draw = (int64_t)k[WIGGLER_FIRST_DRAW].number;
  for (int64_t repeats = (int64_t)k[WIGGLER_REPEATS].number; repeats > 0; --repeats) {
    op_pointer stage = first_stage_of(k);
    for (int left = (int)k[WIGGLER_STAGES].number; left > 0; --left) {
      if (stage[STAGE_KIND].number == STAGE_MOVE) {
        move_in_wiggler(batch->rays, k, stage);
        gone += stage[STAGE_LENGTH].number;
      } else if (stage[STAGE_KIND].number == STAGE_RADIATE) {
        for (int w = 0; w < SXL_WAYS; ++w) {
          radiate_in_wiggler(batch, w, &states[w], k, stage, gone, draw);
        }
        draw += DRAWS_PER_SLICE;
      } else {
        add_wiggler_potential(batch->rays, k, stage);
      }
      stage = stage_after(stage, k);
    }
  }
  EACH_WAY (w) {
    end_radiating(batch, w, states[w].delta, states[w].lag, op);
  }
}

#endif
