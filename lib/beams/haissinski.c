#include "beams/haissinski.h"

#include "base/memory.h"
#include "compiler/code.h"
#include "kernels/wakes/curves.h"
#include "kernels/wakes/resonators.h"

/* The grid reaches this many natural bunch lengths to either side, unless the bucket ends first. */
#define GRID_REACH 24.0
enum { NODES = 513, LAGS = 2 * NODES - 1, MOST_ITERATIONS = 4000 };

/* A barrier of this many times the bunch's mean energy does not show in its profile. */
#define HIGH_BARRIER 25.0

/* Other bunches are ignored if they move this one by less than this part of its length. */
#define NEGLIGIBLE_SHIFT 0.01

/* Lengths are in units of the bunch, and the nodes rise in zeta. */
struct problem {
  const struct sxl_charged_bunch *bunch;
  double first, step;
  double slope; /* The RF's change of delta over one unit. */

  /* The force of the whole bunch on a particle that is `lag` nodes behind it, at NODES - 1 + lag.
   */
  double wake[LAGS];
  double rf[NODES], density[NODES], potential[NODES];

  /* The nodes of the bottom, and of the barrier on either side; and the height of the lower. */
  int bottom, back, front;
  double barrier;
};

/* ---- The wake ------------------------------------------------------------------------------- */

/* One element, as its passes would see it on the grid. */
struct wake_on_grid {
  struct sxl_wake wake;
  struct wake_plan plan;
  struct worker worker;
  double period; /* From one passage of a bunch to the next, or 0 if the element feels only one. */
  bool is_even;  /* All bunches feel the same from the others. */
};

static int32_t check_negligible(double force) {
  SXL_CHECK(fabs(force) < NEGLIGIBLE_SHIFT, SXL_ERROR_UNSUPPORTED,
            "its wake reaches the next bunch, which bunch_intensity allows only for a resonator "
            "with num_turns=0, and for one bunch or evenly spaced ones all round the ring");
  return SXL_OK;
}

static int32_t add_curve(struct problem *problem, const struct wake_on_grid *source, int number) {
  const struct wake_plan *plan = &source->plan;
  for (int lag = 1 - NODES; lag < NODES; ++lag) {
    const double distance = lag * plan->grid.width;
    problem->wake[NODES - 1 + lag] +=
        plan->kick_per_field * kernel_at(&source->wake, plan, &source->worker, number, distance);
    if (source->period > 0.0 && lag % 32 == 0) {
      SXL_TRY(
          check_negligible(plan->kick_per_field * kernel_at(&source->wake, plan, &source->worker,
                                                            number, source->period + distance)));
    }
  }
  return SXL_OK;
}

/* The line of the beam's spectrum that a generator cancels: 2 Re(Z exp(i omega t)) / period. */
static double regulated_wake(const struct wake_on_grid *source, const struct resonator *mode,
                             double distance) {
  const struct sxl_wake *wake = &source->wake;
  const double harmonic = rint(wake->rf_frequency * wake->circumference / source->plan.speed);
  const double ratio = TWO_PI * harmonic / (wake->circumference * mode->per_metre);
  const double tangent = (ratio - 1.0 / ratio) / (2.0 * mode->alpha);
  const struct unit_phasor phase = rf_phase_at(wake, &source->plan, distance);
  return mode->amplitude / (mode->alpha * mode->per_metre * source->period) *
         (phase.cos + tangent * phase.sin) / (1.0 + tangent * tangent);
}

static int32_t add_ringing(struct problem *problem, const struct wake_on_grid *source,
                           const struct resonator *mode) {
  const struct sxl_wake *wake = &source->wake;
  const struct wake_plan *plan = &source->plan;
  const struct near_wake near = near_wake_of(wake, plan, mode);
  const double nearest_lags[] = {near.next, near.own, near.previous};
  const struct ringing form = form_of(wake, plan, mode);
  const struct ringing steady =
      source->period > 0.0 ? steady_phasor(mode, form, source->period) : ringing_of(0.0, 0.0);
  const bool is_steady = source->is_even && wake->phasor_turns == 0;
  for (int lag = 1 - NODES; lag < NODES; ++lag) {
    const double distance = lag * plan->grid.width;
    const double delay = distance - spline_reach(wake, plan);
    const double own =
        lag > 1
            ? wake_of_ringing(mode, ringing_product(mode->kappa, form, ringing_over(mode, delay)))
        : lag >= -1 ? nearest_lags[lag + 1]
                    : 0.0;
    const double others =
        wake_of_ringing(mode, ringing_product(mode->kappa, steady,
                                              ringing_over(mode, source->period + delay))) -
        (wake->is_regulated ? regulated_wake(source, mode, distance) : 0.0);
    SXL_TRY(is_steady ? SXL_OK : check_negligible(plan->kick_per_field * others));
    problem->wake[NODES - 1 + lag] += plan->kick_per_field * (own + (is_steady ? others : 0.0));
  }
  return SXL_OK;
}

static int32_t add_element(struct problem *problem, const struct sxl_code *code,
                           const struct sxl_wake *wake) {
  const struct sxl_charged_bunch *bunch = problem->bunch;
  const struct sxl_reference reference = bunch->reference;
  const double energy = sqrt(reference.p0c * reference.p0c + reference.mass0 * reference.mass0);
  const double beta = code->speed_of_light ? 1.0 : reference.p0c / energy;
  const double kick =
      -bunch->charge * reference.q0 * reference.q0 * ELEMENTARY_CHARGE / (energy * beta * beta);
  const bool remembers = wake->turns > 1 || wake->phasor_turns != 1;
  const double spacing = bunch->bunches > 1 ? bunch->spacing : wake->circumference;
  const bool fills_ring = !bunch->has_gaps && fabs((double)bunch->bunches * spacing -
                                                   wake->circumference) < 0.5 * spacing;
  struct wake_on_grid source = {.wake = *wake,
                                .plan = {{0.0, problem->step * bunch->unit},
                                         beta * SPEED_OF_LIGHT,
                                         kick / problem->slope,
                                         WAKE_ACTS},
                                .worker = {.arrays = {[WAKE_TABLES] = code->tables.numbers.host}},
                                .period = fills_ring ? wake->circumference / (double)bunch->bunches
                                                     : spacing,
                                .is_even = fills_ring};
  source.period = remembers || bunch->bunches > 1 ? source.period : 0.0;
  source.wake.is_smooth = 1;
  for (int number = 0; number < wake->resonators; ++number) {
    const struct resonator mode = resonator_in(wake, &source.plan, &source.worker, number);
    SXL_TRY(mode.is_longitudinal ? add_ringing(problem, &source, &mode) : SXL_OK);
  }
  for (int number = 0; number < wake->curves; ++number) {
    const int column = (int)curve_in(wake, &source.worker, number)[TERM_OUTPUT];
    SXL_TRY(column == wake->output_columns[WAKE_Z] ? add_curve(problem, &source, number) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t add_wakes(struct problem *problem, const sxl_elements *line) {
  struct sxl_code code = {.is_unfused = true};
  sxl_elements_lock(line);
  int32_t status = sxl_code_update(&code, line);
  for (int64_t i = 0; status == SXL_OK && i < code.monitor_count; ++i) {
    const struct sxl_collective *element = &code.monitors[i].sampling.collective;
    if (element->kind == COLLECTIVE_WAKE) {
      status = sxl_element_prefix_error(code.monitors[i].element,
                                        add_element(problem, &code, &element->wake));
    }
  }
  sxl_code_free(&code);
  return sxl_elements_unlock(line, status);
}

/* ---- The equilibrium ------------------------------------------------------------------------ */

static void lay_grid(struct problem *problem, const struct sxl_well *well) {
  const double unit = problem->bunch->unit;
  const bool is_linear = well->bucket.left == 0.0;
  problem->first = is_linear ? -GRID_REACH : -fmin(GRID_REACH, well->bucket.left / unit);
  const double last = is_linear ? GRID_REACH : fmin(GRID_REACH, well->bucket.right / unit);
  problem->step = (last - problem->first) / (NODES - 1);
  problem->slope = well->slope * unit;
  for (int i = 0; i < NODES; ++i) {
    const double zeta = problem->first + i * problem->step;
    problem->rf[i] =
        is_linear ? 0.5 * zeta * zeta : sxl_potential_at(well, zeta * unit) / (unit * unit);
    problem->bottom = problem->rf[i] < problem->rf[problem->bottom] ? i : problem->bottom;
  }
}

/* The highest node from the bottom to one end. */
static int barrier_towards(const struct problem *problem, int way) {
  int highest = problem->bottom;
  for (int i = problem->bottom; i >= 0 && i < NODES; i += way) {
    highest = problem->potential[i] > problem->potential[highest] ? i : highest;
  }
  return highest;
}

/* The bottom is sought between the last barriers, since the potential may fall again beyond them.
 */
static void find_potential(struct problem *problem) {
  double integral = 0.0;
  double last = 0.0;
  for (int i = 0; i < NODES; ++i) {
    double force = 0.0;
    for (int source = problem->back; source <= problem->front; ++source) {
      force += problem->density[source] * problem->wake[NODES - 1 + source - i];
    }
    integral += 0.5 * problem->step * (last + force);
    last = force;
    problem->potential[i] = problem->rf[i] + integral;
  }
  for (int i = problem->back; i <= problem->front; ++i) {
    problem->bottom =
        problem->potential[i] < problem->potential[problem->bottom] ? i : problem->bottom;
  }
  const double least = problem->potential[problem->bottom];
  for (int i = 0; i < NODES; ++i) {
    problem->potential[i] -= least;
  }
  problem->back = barrier_towards(problem, -1);
  problem->front = barrier_towards(problem, 1);
  problem->barrier = fmin(problem->potential[problem->back], problem->potential[problem->front]);
}

/* The integral over p of exp(-H) - exp(-barrier), as a source samples it, up to a constant factor.
 */
static double projected_density(double potential, double barrier) {
  const double room = barrier - potential;
  if (barrier > HIGH_BARRIER || room <= 0.0) {
    return room > 0.0 ? sxl_exp(-potential) : 0.0;
  }
  double sum = 0.0;
  double term = sqrt(room);
  for (int n = 1; n < 2.0 * room + 30.0; ++n) {
    term *= 2.0 * room / (2 * n + 1);
    sum += term;
  }
  return sum;
}

/* Moves the density by `part` towards that of the potential, and gives the charge that would move.
 */
static double relax(struct problem *problem, double part) {
  double wanted[NODES] = {0.0};
  double total = 0.0;
  for (int i = problem->back; i <= problem->front; ++i) {
    total += wanted[i] = projected_density(problem->potential[i], problem->barrier);
  }
  double change = 0.0;
  for (int i = 0; i < NODES; ++i) {
    const double error = wanted[i] / total - problem->density[i];
    problem->density[i] += part * error;
    change += fabs(error);
  }
  return change;
}

/* A strong wake makes the plain iteration overshoot, so each attempt takes smaller parts. */
static int32_t solve(struct problem *problem) {
  const int bottom = problem->bottom;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double part = 0.2 / (1 << 2 * attempt);
    for (int i = 0; i < NODES; ++i) {
      problem->density[i] = 0.0;
    }
    problem->bottom = problem->back = problem->front = bottom;
    double change = 1.0;
    for (int i = 0; i < MOST_ITERATIONS >> (2 - attempt) && change > 1e-7; ++i) {
      find_potential(problem);
      change = relax(problem, part);
    }
    if (change <= 1e-7) {
      return SXL_OK;
    }
  }
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION, "no bunch of this bunch_intensity is stationary in the "
                                         "ring's RF and wakes; lower it, or raise sigma_delta");
}

/* ---- The new well --------------------------------------------------------------------------- */

/* The cubic through four nodes, at a fractional node. */
static double potential_near(const struct problem *problem, double node) {
  const int i = (int)fmin(fmax(node, 1.0), NODES - 3);
  const double *u = problem->potential + i;
  const double t = node - i;
  return (t - 1.0) * (t - 2.0) * (3.0 * (t + 1.0) * u[0] - t * u[-1]) / 6.0 +
         t * (t + 1.0) * ((t - 1.0) * u[2] - 3.0 * (t - 2.0) * u[1]) / 6.0;
}

static double slope_near(const struct problem *problem, double node) {
  return (potential_near(problem, node + 1e-3) - potential_near(problem, node - 1e-3)) / 2e-3;
}

static double find_centre(const struct problem *problem) {
  double low = problem->bottom - 1.0;
  double high = problem->bottom + 1.0;
  for (int i = 0; i < 40; ++i) {
    const double middle = 0.5 * (low + high);
    *(slope_near(problem, middle) < 0.0 ? &low : &high) = middle;
  }
  return low;
}

static double write_well(const struct problem *problem, struct sxl_well *well) {
  const double unit = problem->bunch->unit;
  const double metres = problem->step * unit;
  const double centre = find_centre(problem);
  const double least = potential_near(problem, centre);
  *well = (struct sxl_well){.bucket = {(centre - problem->back) * metres,
                                       (problem->front - centre) * metres,
                                       (problem->barrier - least) * unit * unit},
                            .beta = well->beta,
                            .slope = well->slope};
  for (int cell = -WELL_CELLS; cell <= WELL_CELLS; ++cell) {
    const double node =
        centre + (cell < 0 ? well->bucket.left : well->bucket.right) / metres * cell / WELL_CELLS;
    well->potential[WELL_CELLS + cell] = (potential_near(problem, node) - least) * unit * unit;
    well->force[WELL_CELLS + cell] = slope_near(problem, node) * unit * unit / metres;
  }
  return (problem->first + centre * problem->step) * unit;
}

static int32_t distort(struct problem *problem, const sxl_elements *line, struct sxl_well *well,
                       double *shift) {
  lay_grid(problem, well);
  SXL_TRY(add_wakes(problem, line));
  SXL_TRY(solve(problem));
  const int lower =
      problem->potential[problem->back] == problem->barrier ? problem->back : problem->front;
  SXL_CHECK(problem->barrier > 0.5 * HIGH_BARRIER ||
                fabs(problem->first + lower * problem->step) < GRID_REACH - problem->step,
            SXL_ERROR_NO_SOLUTION,
            "with this bunch_intensity, the bunch reaches beyond %g times its natural length",
            GRID_REACH);
  *shift = write_well(problem, well);
  return SXL_OK;
}

int32_t sxl_distort_well(const sxl_elements *line, const struct sxl_charged_bunch *bunch,
                         struct sxl_well *well, double *shift) {
  struct problem *problem = NULL;
  SXL_NEW(problem, 1);
  problem->bunch = bunch;
  const int32_t status = distort(problem, line, well, shift);
  free(problem);
  return status;
}
