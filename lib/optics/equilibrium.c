/* Chao's method (J. Appl. Phys. 50 (1979) 2595). Each random kick is taken back to the start of the
 * line and split among the modes, whose actions it raises until damping removes as much. The kicks
 * lie inside elements, so an observer samples the probes there, one probe at a time. */
#include "optics/equilibrium.h"

#include "base/memory.h"
#include "compiler/elements/radiation.h"
#include "optics/normal_form.h"

enum { N = SXL_PHASE_SPACE };

/* The offset of a probe in normalised coordinates, in sqrt(m). A central difference of the second
 * order is exact to 1e-10 at this size. */
#define AMPLITUDE 0x1p-24

enum task { COUNT, DIFFERENTIATE, SUM };

struct observer {
  enum task task;
  int64_t seen;
  int column;                   /* The normalised coordinate that this probe is displaced in. */
  double weight;                /* This probe's weight in the difference. */
  struct sxl_matrix *responses; /* d(coordinates) / d(normalised), at each observation. */
  int64_t count;
  struct particle last;
  struct sxl_equilibrium *sums; /* Its emittances sum the actions gained in a turn. */
};

static void excite(struct observer *observer, const struct sxl_matrix *inverse,
                   struct sxl_vector kick, double variance) {
  const struct sxl_vector normalized = sxl_apply(inverse, kick);
  for (int i = 0; i < N; ++i) {
    observer->sums->emittances[i / 2] += 0.5 * variance * normalized.at[i] * normalized.at[i];
  }
}

/* The variance of the relative momentum loss in a slice, given its mean. Both have the sign of the
 * length, which an integrator's step may reverse. */
static double variance_of(struct radiation_scales emitter, double mean, double length) {
  const double curvature = sqrt(fabs(mean / (emitter.power * length)));
  return mean != 0.0 ? mean * emitter.critical * curvature * MEAN_SQUARE_PHOTON / MEAN_PHOTON : 0.0;
}

static void add_loss(struct observer *observer, const struct particle *here) {
  const double loss = ptau_of(&observer->last) - ptau_of(here);
  observer->sums->energy_loss += loss * here->now[FIELD_P0C];
  observer->sums->relative_loss += loss * here->beta0 / observer->last.energy;
}

/* A photon that is emitted with the fraction t of the slice still ahead has made dispersion by the
 * slice's end. Gauss's rule of three points integrates over t exactly. */
static void add_photons(struct observer *observer, const struct sxl_matrix *inverse,
                        const struct particle *here, const double *constants,
                        const double *parameters) {
  static const double nodes[] = {0.1127016653792583, 0.5, 0.8872983346207417};
  static const double weights[] = {5.0 / 18.0, 8.0 / 18.0, 5.0 / 18.0};
  const struct particle *before = &observer->last;
  const double mean = (before->now[FIELD_DELTA] - here->now[FIELD_DELTA]) / before->momentum;
  const struct radiation_scales emitter =
      radiation_scales_of(before, constants[SXL_CONSTANT_MASS0], constants[SXL_CONSTANT_Q0],
                          parameters[PHOTONS_ENERGY_FACTOR]);
  const double variance = variance_of(emitter, mean, parameters[PHOTONS_LENGTH]);
  double bending[PLANE_ZETA] = {parameters[PHOTONS_TURN], 0.0};
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const int field = 2 * plane + 1;
    bending[plane] += parameters[PHOTONS_ARE_BEHIND] *
                      (before->now[field] / before->momentum - here->now[field] / here->momentum);
  }
  for (int node = 0; node < SXL_COUNT_OF(nodes); ++node) {
    const double t = nodes[node];
    struct sxl_vector kick = {{[FIELD_DELTA] = before->momentum / before->slowness}};
    for (int field = 0; field < FIELD_ZETA; field += 2) {
      kick.at[field] = 0.5 * t * t * parameters[PHOTONS_DEPTH] * bending[field / 2];
      kick.at[field + 1] = here->now[field + 1] + t * before->momentum * bending[field / 2];
    }
    excite(observer, inverse, kick, weights[node] * variance);
  }
}

static void add_observation(struct observer *observer, const struct particle *here,
                            const double *constants, const double *parameters) {
  const enum sxl_observation kind = (int)parameters[0];
  const struct sxl_matrix inverse = sxl_inverse(observer->responses[observer->seen]);
  if (kind == OBSERVE_LUMP || kind == OBSERVE_PHOTONS) {
    add_loss(observer, here);
  }
  if (kind == OBSERVE_PHOTONS) {
    add_photons(observer, &inverse, here, constants, parameters);
  }
  for (int j = 0; kind == OBSERVE_NOISE && j < N; ++j) {
    struct sxl_vector kick;
    for (int i = 0; i < N; ++i) {
      kick.at[i] = parameters[1 + i * N + j];
    }
    excite(observer, &inverse, kick, 1.0);
  }
  observer->last = *here;
}

static void observe(void *user, int64_t count, double **variables, const double *constants,
                    int64_t parameter_count, const double *parameters, int64_t table_count,
                    const double *table) {
  (void)count;
  (void)table;
  (void)table_count;
  struct observer *observer = user;
  observer->count += observer->task == COUNT && parameter_count > 0;
  /* The observer is called without parameters at its own place in the line, and the replay of a
   * lost probe repeats the calls. */
  if (observer->task == COUNT || parameter_count == 0 || observer->seen == observer->count) {
    return;
  }
  struct particle here =
      sxl_kinematics(*variables[FIELD_DELTA], *variables[FIELD_P0C], constants[SXL_CONSTANT_MASS0]);
  here.chi = here.mass_ratio = 1.0;
  for (int i = 0; i < FIELD_DELTA; ++i) {
    here.now[i] = *variables[i];
  }
  for (int i = 0; observer->task == DIFFERENTIATE && i < N; ++i) {
    const double value = i == FIELD_DELTA ? ptau_of(&here) / here.beta0 : here.now[i];
    observer->responses[observer->seen].at[i][observer->column] += observer->weight * value;
  }
  if (observer->task == SUM) {
    add_observation(observer, &here, constants, parameters);
  }
  ++observer->seen;
}

static int32_t add_observer(sxl_elements *line, struct observer *observer) {
  SXL_TRY(sxl_elements_append(line, "UserElement", NULL, NULL));
  line->observer = line->places[line->count - 1];
  return sxl_elements_set_function(line, line->observer->name, observe, observer);
}

static int32_t observe_ring(const struct sxl_passage *passage, const struct sxl_closed_orbit *orbit,
                            struct observer *observer) {
  const double rate = sxl_starting_rate(passage, orbit->start.at[FIELD_DELTA]);
  observer->task = DIFFERENTIATE;
  for (int probe = 0; probe < 2 * N; ++probe) {
    const double offset = probe % 2 ? -AMPLITUDE : AMPLITUDE;
    observer->seen = 0;
    observer->column = probe / 2;
    observer->weight = 0.5 / offset;
    struct sxl_vector start = orbit->start;
    for (int i = 0; i < N; ++i) {
      start.at[i] += offset * orbit->normalizer.at[i][probe / 2] / (i == FIELD_DELTA ? rate : 1.0);
    }
    SXL_TRY(sxl_probe_alone(passage, start));
  }
  observer->task = SUM;
  observer->seen = 0;
  return sxl_probe_alone(passage, orbit->start);
}

static void balance(const struct sxl_closed_orbit *orbit, const double *partition,
                    struct sxl_equilibrium *equilibrium) {
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double kept = sxl_determinant(sxl_block_of_mode(&orbit->turn, &orbit->normalizer, mode));
    const double area = fabs(sxl_area_of_mode(&orbit->normalizer, mode, SXL_PLANES));
    const double gain = area * equilibrium->emittances[mode];
    const double by_partition = partition[mode] * equilibrium->relative_loss;
    const double difference = fabs(1.0 - kept - by_partition);
    /* A partition number of the scaled ring is good to 1e-3. Near the bound on the loss the matrix
     * is often better, and is kept if it agrees that well. */
    const bool is_confirmed =
        equilibrium->relative_loss > 0.1 * SXL_WEAK_LOSS && difference < 1e-3 * by_partition;
    /* If the two disagree by more than rounding, something other than the magnets damps. */
    const bool is_weak = !is_confirmed && difference < 0.01 * SXL_WEAK_LOSS;
    const double taken = is_weak ? by_partition : 1.0 - kept;
    equilibrium->decrements[mode] = is_weak ? 0.5 * taken : -0.5 * sxl_log(kept);
    equilibrium->emittances[mode] = taken > 0.0 ? kept * gain / taken : INFINITY;
  }
}

static int32_t find_on_copy(sxl_elements *copy, const struct sxl_passage *passage,
                            const struct sxl_closed_orbit *orbit,
                            const double partition[SXL_PLANES],
                            struct sxl_equilibrium *equilibrium) {
  *equilibrium = (struct sxl_equilibrium){0};
  struct observer observer = {.task = COUNT, .sums = equilibrium};
  SXL_TRY(add_observer(copy, &observer));
  SXL_TRY(sxl_probe_alone(passage, orbit->start));
  equilibrium->exists = observer.count > 0;
  if (!equilibrium->exists) {
    return SXL_OK;
  }
  SXL_NEW(observer.responses, observer.count);
  const int32_t status = observe_ring(passage, orbit, &observer);
  free(observer.responses);
  balance(orbit, partition, equilibrium);
  return status;
}

int32_t sxl_find_equilibrium(const struct sxl_passage *passage,
                             const struct sxl_closed_orbit *orbit,
                             const double partition[SXL_PLANES],
                             struct sxl_equilibrium *equilibrium) {
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(passage->line, &copy));
  copy->noiseless = true;
  struct sxl_passage observed = {0};
  int32_t status = sxl_open_passage(&observed, copy, NULL, SXL_PLANES);
  observed.first = passage->first;
  observed.count = passage->count + sxl_ends_passed(passage);
  observed.p0c = passage->p0c;
  status = status == SXL_OK ? find_on_copy(copy, &observed, orbit, partition, equilibrium) : status;
  sxl_close_passage(&observed);
  sxl_elements_release(copy);
  return status;
}
