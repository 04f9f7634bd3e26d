/* The field of resonators, by recursion along the slices, the bunches and the turns.
 *
 * In units of 1 / omega, a resonator rings as exp(lambda t), where lambda = -alpha + j,
 * alpha = 1 / (2 Q) and j^2 = -(1 - alpha^2). So j is not the imaginary unit, and the same formulas
 * hold for every Q, also at and below 1/2. A phasor a + j b has the wake (omega R / Q) (a - alpha
 * b) along the beam, and (omega R / Q) b across it. */
#ifndef SXL_KERNELS_WAKES_RESONATORS_H
#define SXL_KERNELS_WAKES_RESONATORS_H

#include "kernels/wakes/plan.h"

/* A row of the memory has a phasor, and how far the place that it holds for is behind the zeta 0 of
 * its turn. A resonator that never forgets has one row, and any other has one for each turn. */
enum { PHASOR_DELAY = ROW_STAMP + 1, PHASOR_A, PHASOR_B, PHASOR_WORDS };

/* The work has, for each resonator and bunch, the phasor that the bunch alone leaves at its last
 * slice, its charge, and the phasor that it meets. */
enum { BUNCH_LEAVES, BUNCH_CHARGE = 2, BUNCH_MEETS, BUNCH_PHASOR_WORDS = BUNCH_MEETS + 2 };

INLINE int64_t phasor_rows(const struct sxl_wake *wake) {
  return wake->phasor_turns == 0 ? 1 : wake->phasor_turns > 1 ? wake->phasor_turns : 0;
}

/* Whether a bunch meets anything but its own wake. */
INLINE int carries_phasors(const struct sxl_wake *wake) {
  return wake->resonators > 0 && (wake->bunches > 1 || wake->phasor_turns != 1);
}

/* ---- Phasors -------------------------------------------------------------------------------- */

struct ringing {
  double a, b;
};

struct resonator {
  double alpha, kappa; /* kappa = -j^2 */
  double amplitude;    /* omega R / Q */
  double per_metre;    /* omega / v */
  int source, column, is_longitudinal;
};

INLINE struct ringing ringing_of(double a, double b) {
  const struct ringing ringing = {a, b};
  return ringing;
}

INLINE struct ringing ringing_sum(struct ringing x, double factor, struct ringing y) {
  return ringing_of(x.a + factor * y.a, x.b + factor * y.b);
}

INLINE struct ringing ringing_product(double kappa, struct ringing x, struct ringing y) {
  return ringing_of(sum_of_products(x.a, y.a, x.b, -kappa * y.b),
                    sum_of_products(x.a, y.b, x.b, y.a));
}

INLINE double wake_of_ringing(const struct resonator *mode, struct ringing x) {
  return mode->amplitude * (mode->is_longitudinal ? x.a - mode->alpha * x.b : x.b);
}

OUTLINE double decay_by(double exponent) {
  return first_lane(sxl_exp(SPLAT(-exponent)));
}

/* exp(lambda t), or 1 if t is negative. */
OUTLINE struct ringing ringing_after(double alpha, double kappa, double t) {
  t = t > 0.0 ? t : 0.0;
  const double square = kappa * t * t;
  if (fabs(square) < 0.01) {
    double even = 1.0;
    double odd = 1.0;
    for (int n = 10; n > 0; n -= 2) {
      even = 1.0 - even * square / (n * (n - 1));
      odd = 1.0 - odd * square / (n * (n + 1));
    }
    const double decay = decay_by(alpha * t);
    return ringing_of(decay * even, decay * odd * t);
  }
  const double rate = sqrt(fabs(kappa));
  if (kappa > 0.0) {
    const double decay = decay_by(alpha * t);
    const struct unit_phasor turned = unit_phasor_of(rate * t / TWO_PI);
    return ringing_of(decay * turned.cos, decay * turned.sin / rate);
  }
  const double slow = decay_by(t / (alpha + rate));
  const double fast = decay_by(t * (alpha + rate));
  return ringing_of(0.5 * (slow + fast), 0.5 * (slow - fast) / rate);
}

INLINE struct ringing ringing_over(const struct resonator *mode, double distance) {
  return ringing_after(mode->alpha, mode->kappa, mode->per_metre * distance);
}

/* phi_k(z) = sum of z^n / (n + k)!, at z = lambda t. So t^k phi_k is the k-fold integral of the
 * ringing. They are found by scaling and doubling, as in Skaflestad and Wright, Appl. Numer. Math.
 * 59, 783 (2009). */
struct ringing_integrals {
  struct ringing first, third;
};

OUTLINE struct ringing_integrals integrate_ringing(double alpha, double kappa, double t) {
  int doublings = 0;
  for (; doublings < 1100 && t * (1.0 + 2.0 * alpha) > 0.25; ++doublings) {
    t *= 0.5;
  }
  const struct ringing z = ringing_of(-alpha * t, t);
  const struct ringing zero = ringing_of(0.0, 0.0);
  const struct ringing one = ringing_of(1.0, 0.0);
  struct ringing third = one;
  ROLLED for (int n = 14; n > 3; --n) {
    third = ringing_sum(one, 1.0 / n, ringing_product(kappa, z, third));
  }
  third = ringing_sum(zero, 1.0 / 6.0, third);
  struct ringing second = ringing_sum(ringing_product(kappa, z, third), 0.5, one);
  struct ringing first = ringing_sum(ringing_product(kappa, z, second), 1.0, one);
  struct ringing plain = ringing_sum(ringing_product(kappa, z, first), 1.0, one);
  for (; doublings > 0; --doublings) {
    const struct ringing more = ringing_sum(plain, 1.0, one);
    third = ringing_sum(ringing_sum(ringing_product(kappa, more, third), 1.0, second), 0.5, first);
    third = ringing_sum(zero, 0.125, third);
    second = ringing_sum(zero, 0.25, ringing_sum(ringing_product(kappa, more, second), 1.0, first));
    first = ringing_sum(zero, 0.5, ringing_product(kappa, more, first));
    plain = ringing_product(kappa, plain, plain);
  }
  const struct ringing_integrals integrals = {first, third};
  return integrals;
}

INLINE struct resonator resonator_in(const struct sxl_wake *wake, const struct wake_plan *plan,
                                     const struct worker *worker, int64_t number) {
  GLOBAL const double *row = wake_table(wake, worker) + number * RESONATOR_WORDS;
  const double alpha = 0.5 / row[RESONATOR_Q];
  const double omega = TWO_PI * row[RESONATOR_FREQUENCY];
  const struct resonator mode = {alpha,
                                 (1.0 - alpha) * (1.0 + alpha),
                                 omega * row[TERM_FACTOR] / row[RESONATOR_Q],
                                 omega / plan->speed,
                                 (int)row[TERM_SOURCE],
                                 (int)row[TERM_OUTPUT],
                                 (int)row[TERM_OUTPUT] == wake->output_columns[WAKE_Z]};
  return mode;
}

/* ---- From slice to slice -------------------------------------------------------------------- */

/* A smooth wake is averaged with a quadratic B-spline, which reaches this far to either side. From
 * there on, it is `form` times the ringing that starts there. */
INLINE double spline_reach(const struct sxl_wake *wake, const struct wake_plan *plan) {
  return wake->is_smooth ? 1.5 * plan->grid.width : 0.0;
}

INLINE struct ringing form_of(const struct sxl_wake *wake, const struct wake_plan *plan,
                              const struct resonator *mode) {
  if (!wake->is_smooth) {
    return ringing_of(1.0, 0.0);
  }
  const struct ringing mean =
      integrate_ringing(mode->alpha, mode->kappa, mode->per_metre * plan->grid.width).first;
  return ringing_product(mode->kappa, mean, ringing_product(mode->kappa, mean, mean));
}

/* The wake in a slice from the next one, from itself and from the one before. */
struct near_wake {
  double next, own, previous;
};

INLINE double third_integral(const struct resonator *mode, double width, double slices) {
  const double t = mode->per_metre * width * slices;
  return slices * slices * slices *
         wake_of_ringing(mode, integrate_ringing(mode->alpha, mode->kappa, t).third);
}

INLINE struct near_wake near_wake_of(const struct sxl_wake *wake, const struct wake_plan *plan,
                                     const struct resonator *mode) {
  const double width = plan->grid.width;
  if (!wake->is_smooth) {
    /* A charge feels half of its own wake, by the fundamental theorem of beam loading. */
    const struct near_wake sampled = {0.0, wake_of_ringing(mode, ringing_of(0.5, 0.0)),
                                      wake_of_ringing(mode, ringing_over(mode, width))};
    return sampled;
  }
  const double first = third_integral(mode, width, 0.5);
  const double second = third_integral(mode, width, 1.5);
  const struct near_wake averaged = {first, second - 3.0 * first,
                                     third_integral(mode, width, 2.5) - 3.0 * (second - first)};
  return averaged;
}

INLINE GLOBAL double *bunch_phasors(const struct sxl_wake_pass *pass, const struct worker *worker,
                                    int64_t number, int64_t bunch) {
  return wake_work(worker) + pass->layout.bunch_phasors +
         (number * pass->wake.bunches + bunch) * BUNCH_PHASOR_WORDS;
}

INLINE void sum_bunch_phasors(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                              const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const struct share share = share_of(worker, (int64_t)wake->resonators * wake->bunches);
  EACH_ITEM (item, share) {
    const int64_t bunch = item % wake->bunches;
    const struct resonator mode = resonator_in(wake, plan, worker, item / wake->bunches);
    const struct ringing step = ringing_over(&mode, plan->grid.width);
    const double unit = source_unit(totals_of(&pass->range, worker), mode.source);
    GLOBAL const int64_t *cell = wake_deposit(worker) + bunch * wake->slices * wake->sources;
    struct ringing sum = ringing_of(0.0, 0.0);
    int64_t charge = 0;
    for (int32_t slice = 0; slice < wake->slices; ++slice, cell += wake->sources) {
      sum = ringing_product(mode.kappa, sum, step);
      sum.a += unit * (double)cell[mode.source];
      charge += cell[0];
    }
    GLOBAL double *own = bunch_phasors(pass, worker, 0, item);
    own[BUNCH_LEAVES] = sum.a;
    own[BUNCH_LEAVES + 1] = sum.b;
    own[BUNCH_CHARGE] = (double)charge;
  }
}

/* ---- From bunch to bunch -------------------------------------------------------------------- */

/* The phase of the RF at a distance behind the zeta 0, for the harmonic nearest to its frequency.
 */
INLINE struct unit_phasor rf_phase_at(const struct sxl_wake *wake, const struct wake_plan *plan,
                                      double delay) {
  const double harmonic = rint(wake->rf_frequency * wake->circumference / plan->speed);
  return unit_phasor_of(harmonic * (delay / wake->circumference));
}

/* Adds a phasor's complex voltage, relative to the RF, to a weighted sum. */
INLINE void add_voltage(const struct resonator *mode, struct ringing phasor,
                        struct unit_phasor phase, double weight, double *sum) {
  const double rate = sqrt(mode->kappa);
  const double re = weight * wake_of_ringing(mode, phasor);
  const double im = weight * mode->amplitude * (rate * phasor.b + mode->alpha * phasor.a / rate);
  sum[0] += sum_of_products(re, phase.cos, im, phase.sin);
  sum[1] += sum_of_products(im, phase.cos, -re, phase.sin);
}

/* Measures the voltage that the beam has induced, as its bunches meet it and leave it on average.
 * The generator then moves towards making up for that. It starts with no error. */
INLINE void regulate_cavity(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                            const struct worker *worker, const struct resonator *mode,
                            int is_first_turn) {
  const struct sxl_wake *wake = &pass->wake;
  const double reach = spline_reach(wake, plan);
  const double length = (wake->slices - 1) * plan->grid.width + reach;
  const struct ringing form = form_of(wake, plan, mode);
  const struct ringing across = ringing_over(mode, length);
  double voltage[2] = {0.0, 0.0};
  double weights = 0.0;
  for (int32_t bunch = 0; bunch < wake->bunches; ++bunch) {
    GLOBAL const double *own = bunch_phasors(pass, worker, 0, bunch);
    const double weight = fabs(own[BUNCH_CHARGE]);
    const double head = delay_of_slice(wake, plan->grid, slot_of_bunch(wake, worker, bunch), 0);
    const struct ringing met = ringing_of(own[BUNCH_MEETS], own[BUNCH_MEETS + 1]);
    const struct ringing left = ringing_sum(ringing_product(mode->kappa, met, across), 1.0,
                                            ringing_of(own[BUNCH_LEAVES], own[BUNCH_LEAVES + 1]));
    add_voltage(mode, ringing_product(mode->kappa, form, met), rf_phase_at(wake, plan, head),
                weight, voltage);
    add_voltage(mode, ringing_product(mode->kappa, form, left),
                rf_phase_at(wake, plan, head + length), weight, voltage);
    weights += 2.0 * weight;
  }
  GLOBAL double *generator = wake_memory(worker) + MEMORY_GENERATOR;
  UNROLLED for (int part = 0; part < 2; ++part) {
    voltage[part] = weights > 0.0 ? voltage[part] / weights : 0.0;
    generator[part] = is_first_turn
                          ? -voltage[part]
                          : generator[part] - wake->gain * (generator[part] + voltage[part]);
  }
  totals_of(&pass->range, worker)[WAKE_VOLTAGE] = word_of_number(
      fabs(pass->q0) * ELEMENTARY_CHARGE * sqrt(voltage[0] * voltage[0] + voltage[1] * voltage[1]));
}

/* The phasors of this turn's bunches and of the earlier turns, at the last slice of a bunch. */
struct train_phasors {
  struct ringing present, earlier;
};

/* Gives each bunch after the first what it meets. `earlier` holds for the first bunch. */
INLINE struct train_phasors pass_along_train(const struct sxl_wake_pass *pass,
                                             const struct wake_plan *plan,
                                             const struct worker *worker,
                                             const struct resonator *mode, int64_t number,
                                             struct ringing earlier) {
  const struct sxl_wake *wake = &pass->wake;
  const double length = (wake->slices - 1) * plan->grid.width + spline_reach(wake, plan);
  GLOBAL double *own = bunch_phasors(pass, worker, number, 0);
  struct train_phasors train = {ringing_of(own[BUNCH_LEAVES], own[BUNCH_LEAVES + 1]), earlier};
  struct ringing to_head = ringing_of(1.0, 0.0);
  struct ringing to_tail = to_head;
  int32_t known_gap = 0;
  for (int32_t bunch = 1; bunch < wake->bunches; ++bunch) {
    own += BUNCH_PHASOR_WORDS;
    const struct ringing left = ringing_of(own[BUNCH_LEAVES], own[BUNCH_LEAVES + 1]);
    const int32_t gap = slot_of_bunch(wake, worker, bunch) - slot_of_bunch(wake, worker, bunch - 1);
    if (gap != known_gap) {
      known_gap = gap;
      to_head = ringing_over(mode, gap * wake->spacing - length);
      to_tail = ringing_over(mode, gap * wake->spacing);
    }
    const struct ringing met =
        ringing_product(mode->kappa, ringing_sum(train.present, 1.0, train.earlier), to_head);
    own[BUNCH_MEETS] = met.a;
    own[BUNCH_MEETS + 1] = met.b;
    train.present = ringing_sum(ringing_product(mode->kappa, train.present, to_tail), 1.0, left);
    train.earlier = ringing_product(mode->kappa, train.earlier, to_tail);
  }
  return train;
}

INLINE void write_phasor(GLOBAL double *row, double stamp, double delay, struct ringing phasor) {
  row[ROW_STAMP] = stamp;
  row[PHASOR_DELAY] = delay;
  row[PHASOR_A] = phasor.a;
  row[PHASOR_B] = phasor.b;
}

/* The sum of a geometric series: what this beam would leave if it had always circulated. */
INLINE struct ringing steady_phasor(const struct resonator *mode, struct ringing each_turn,
                                    double circumference) {
  const struct ringing turn = ringing_over(mode, circumference);
  const double norm = (1.0 - turn.a) * (1.0 - turn.a) + mode->kappa * turn.b * turn.b;
  return ringing_product(mode->kappa, each_turn, ringing_of((1.0 - turn.a) / norm, turn.b / norm));
}

INLINE void carry_phasor(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                         const struct worker *worker, int64_t number) {
  const struct sxl_wake *wake = &pass->wake;
  const struct resonator mode = resonator_in(wake, plan, worker, number);
  const int64_t rows = phasor_rows(wake);
  GLOBAL double *memory = wake_memory(worker) + MEMORY_HEAD + number * rows * PHASOR_WORDS;
  const int32_t last = wake->slices - 1;
  const double first_head = delay_of_slice(wake, plan->grid, wake->first_slot, 0);
  const double first_tail = delay_of_slice(wake, plan->grid, wake->first_slot, last);
  const double last_tail = delay_of_slice(wake, plan->grid, wake->slots - 1, last);
  const double stamp = (double)(pass->turn + 1);

  /* A cavity starts in its steady state. The stamp of the turn before the first is 0. */
  const struct ringing zero = ringing_of(0.0, 0.0);
  const int is_filling = wake->is_loading && !(memory[ROW_STAMP] > 0 && memory[ROW_STAMP] < stamp);
  if (is_filling) {
    const struct ringing each = pass_along_train(pass, plan, worker, &mode, number, zero).present;
    write_phasor(memory, stamp - 1.0, last_tail, steady_phasor(&mode, each, wake->circumference));
  }

  struct ringing met = zero;
  struct ringing earlier = zero;
  for (GLOBAL const double *row = memory; row < memory + rows * PHASOR_WORDS; row += PHASOR_WORDS) {
    const double age = stamp - row[ROW_STAMP];
    if (age > 0.0 && (wake->phasor_turns == 0 || age < wake->phasor_turns)) {
      const struct ringing old = ringing_of(row[PHASOR_A], row[PHASOR_B]);
      const double since = age * wake->circumference - row[PHASOR_DELAY];
      const struct ringing to_head =
          ringing_over(&mode, since + first_head - spline_reach(wake, plan));
      const struct ringing to_tail = ringing_over(&mode, since + first_tail);
      met = ringing_sum(met, 1.0, ringing_product(mode.kappa, old, to_head));
      earlier = ringing_sum(earlier, 1.0, ringing_product(mode.kappa, old, to_tail));
    }
  }
  GLOBAL double *first = bunch_phasors(pass, worker, number, 0);
  first[BUNCH_MEETS] = met.a;
  first[BUNCH_MEETS + 1] = met.b;
  const struct train_phasors train = pass_along_train(pass, plan, worker, &mode, number, earlier);
  if (rows > 0) {
    write_phasor(memory + pass->turn % rows * PHASOR_WORDS, stamp, last_tail,
                 ringing_sum(train.present, wake->phasor_turns == 0 ? 1.0 : 0.0, train.earlier));
  }
  if (wake->is_loading) {
    regulate_cavity(pass, plan, worker, &mode, is_filling);
  }
}

INLINE void carry_phasors(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                          const struct worker *worker) {
  const struct share share = share_of(worker, pass->wake.resonators);
  EACH_ITEM (number, share) {
    carry_phasor(pass, plan, worker, number);
  }
}

/* ---- The field ------------------------------------------------------------------------------ */

/* The slices [begin, end) of one bunch, in one column of the fields. */
struct field_part {
  int32_t bunch, column, begin, end;
};

INLINE struct field_part field_part_of(const struct sxl_wake *wake, int64_t item, int32_t parts) {
  const int64_t part = item % parts;
  const struct field_part own = {
      (int32_t)(item / parts / wake->outputs), (int32_t)(item / parts % wake->outputs),
      (int32_t)(part * wake->slices / parts), (int32_t)((part + 1) * wake->slices / parts)};
  return own;
}

INLINE GLOBAL double *field_in_part(const struct sxl_wake *wake, const struct worker *worker,
                                    struct field_part part, int32_t slice) {
  return wake_work(worker) + WORK_FIELDS +
         ((int64_t)part.bunch * wake->slices + slice) * wake->outputs + part.column;
}

/* Every part starts its recursion at the head of its bunch, so the parts do not show in the bits.
 */
INLINE void add_resonator(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                          const struct worker *worker, int32_t number, int32_t parts) {
  const struct sxl_wake *wake = &pass->wake;
  const struct resonator mode = resonator_in(wake, plan, worker, number);
  const struct near_wake near = near_wake_of(wake, plan, &mode);
  const struct ringing form = form_of(wake, plan, &mode);
  const struct ringing step = ringing_over(&mode, plan->grid.width);
  const struct ringing entry =
      ringing_over(&mode, 2.0 * plan->grid.width - spline_reach(wake, plan));
  const double unit = source_unit(totals_of(&pass->range, worker), mode.source);
  const int64_t stride = wake->sources;
  const struct share share = share_of(worker, (int64_t)wake->bunches * wake->outputs * parts);
  EACH_ITEM (item, share) {
    const struct field_part part = field_part_of(wake, item, parts);
    if (part.column != mode.column) {
      continue;
    }
    GLOBAL const int64_t *source =
        wake_deposit(worker) + (int64_t)part.bunch * wake->slices * stride + mode.source;
    GLOBAL const double *met = bunch_phasors(pass, worker, number, part.bunch) + BUNCH_MEETS;
    struct ringing far = carries_phasors(wake) ? ringing_of(met[0], met[1]) : ringing_of(0.0, 0.0);
    double previous = 0.0;
    for (int32_t slice = 0; slice < part.begin; ++slice) {
      far = ringing_sum(ringing_product(mode.kappa, far, step), previous, entry);
      previous = unit * (double)source[slice * stride];
    }
    for (int32_t slice = part.begin; slice < part.end; ++slice) {
      const double own = unit * (double)source[slice * stride];
      const double next =
          slice + 1 < wake->slices ? unit * (double)source[(slice + 1) * stride] : 0.0;
      *field_in_part(wake, worker, part, slice) +=
          wake_of_ringing(&mode, ringing_product(mode.kappa, far, form)) +
          (near.previous * previous + near.own * own + near.next * next);
      far = ringing_sum(ringing_product(mode.kappa, far, step), previous, entry);
      previous = own;
    }
  }
}

INLINE double generator_field(const struct sxl_wake *wake, const struct wake_plan *plan,
                              const struct worker *worker, int32_t bunch, int32_t slice) {
  GLOBAL const double *generator = wake_memory(worker) + MEMORY_GENERATOR;
  const struct unit_phasor phase = rf_phase_at(
      wake, plan, delay_of_slice(wake, plan->grid, slot_of_bunch(wake, worker, bunch), slice));
  return generator[0] * phase.cos - generator[1] * phase.sin;
}

/* Adds to the field of the curves, if there are any. A GPU's threads would wait for each store of a
 * whole bunch in turn, so those that are spare take parts of it. */
INLINE void add_resonators(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                           const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const int64_t rows = (int64_t)wake->bunches * wake->outputs;
  const int64_t spare = SXL_STAGED && worker->count > rows ? worker->count / rows : 1;
  const int32_t most = wake->slices < 256 ? wake->slices : 256;
  const int32_t parts = spare < most ? (int32_t)spare : most;
  const struct share share = share_of(worker, rows * parts);
  EACH_ITEM (item, share) {
    const struct field_part part = field_part_of(wake, item, parts);
    for (int32_t slice = part.begin; wake->curves == 0 && slice < part.end; ++slice) {
      *field_in_part(wake, worker, part, slice) =
          wake->is_regulated ? generator_field(wake, plan, worker, part.bunch, slice) : 0.0;
    }
  }
  for (int32_t number = 0; share.begin < share.end && number < wake->resonators; ++number) {
    add_resonator(pass, plan, worker, number, parts);
  }
}

#endif
