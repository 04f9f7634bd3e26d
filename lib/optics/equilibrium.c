/* Chao's method (J. Appl. Phys. 50 (1979) 2595). Each random kick is taken back to the start of the
 * line and split among the modes, whose actions it raises until damping removes as much. The kicks
 * lie inside elements, so an observer is shown the map to each. */
#include "optics/equilibrium.h"

#include "base/memory.h"
#include "compiler/elements/radiation.h"
#include "optics/normal_form.h"

enum { N = SXL_PHASE_SPACE };

/* The observer's own element shows it this, which is no kind of observation. */
#define OWN_PLACE (-1.0)

struct observer {
  const sxl_elements *line;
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
                        const struct particle *here, const double *parameters) {
  static const double nodes[] = {0.1127016653792583, 0.5, 0.8872983346207417};
  static const double weights[] = {5.0 / 18.0, 8.0 / 18.0, 5.0 / 18.0};
  const struct particle *before = &observer->last;
  const double mean = (before->now[FIELD_DELTA] - here->now[FIELD_DELTA]) / before->momentum;
  const struct radiation_scales emitter =
      radiation_scales_of(before, observer->line->reference.mass0, observer->line->reference.q0,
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

/* The matrix of `map` takes normalised coordinates at the start to offsets here. */
static void observe(void *context, const struct sxl_transfer *map, const double *parameters) {
  struct observer *observer = context;
  if (parameters[0] == OWN_PLACE) {
    return;
  }
  observer->sums->exists = true;
  struct particle here =
      sxl_kinematics(map->point.at[FIELD_DELTA], map->p0c, observer->line->reference.mass0);
  here.chi = here.mass_ratio = 1.0;
  for (int i = 0; i < FIELD_DELTA; ++i) {
    here.now[i] = map->point.at[i];
  }
  const enum sxl_observation kind = (int)parameters[0];
  const struct sxl_matrix inverse = sxl_inverse(map->matrix);
  if (kind == OBSERVE_LUMP || kind == OBSERVE_PHOTONS) {
    add_loss(observer, &here);
  }
  if (kind == OBSERVE_PHOTONS) {
    add_photons(observer, &inverse, &here, parameters);
  }
  for (int j = 0; kind == OBSERVE_NOISE && j < N; ++j) {
    struct sxl_vector kick;
    for (int i = 0; i < N; ++i) {
      kick.at[i] = parameters[1 + i * N + j];
    }
    excite(observer, &inverse, kick, 1.0);
  }
  observer->last = here;
}

/* The observer's element needs a function, although jets call observe() in its place. */
static void do_nothing(void *user, int64_t count, double **variables, const double *constants,
                       int64_t parameter_count, const double *parameters, int64_t table_count,
                       const double *table) {
  (void)user, (void)count, (void)variables, (void)constants;
  (void)parameter_count, (void)parameters, (void)table_count, (void)table;
}

static int32_t observe_copy(struct sxl_passage passage, sxl_elements *copy, struct sxl_code *code,
                            const struct sxl_closed_orbit *orbit, struct sxl_equilibrium *sums) {
  copy->noiseless = true;
  SXL_TRY(sxl_elements_append(copy, "UserElement", NULL, NULL));
  struct sxl_element *element = copy->places[copy->count - 1];
  SXL_TRY(sxl_element_set_entry(element, ATTR_PARAMETERS, 0, OWN_PLACE));
  element->function = do_nothing;
  copy->observer = element;
  SXL_TRY(sxl_code_update(code, copy));
  passage.count += sxl_ends_passed(&passage);
  passage.line = copy;
  passage.code = code;
  struct observer observer = {.line = copy, .sums = sums};
  return sxl_observe_passage(&passage, orbit->start, &orbit->normalizer, observe, &observer);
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

int32_t sxl_find_equilibrium(const struct sxl_passage *passage,
                             const struct sxl_closed_orbit *orbit,
                             const double partition[SXL_PLANES],
                             struct sxl_equilibrium *equilibrium) {
  *equilibrium = (struct sxl_equilibrium){0};
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(passage->line, &copy));
  struct sxl_code code = {0};
  const int32_t status = observe_copy(*passage, copy, &code, orbit, equilibrium);
  sxl_code_free(&code);
  sxl_elements_release(copy);
  if (status == SXL_OK && equilibrium->exists) {
    balance(orbit, partition, equilibrium);
  }
  return status;
}
