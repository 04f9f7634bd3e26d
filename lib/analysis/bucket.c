#include "analysis/bucket.h"

#include "analysis/probes.h"
#include "particles/particles.h"

/* The edges are looked for on a ladder from 1 um to 30 km, and then placed between two rungs. */
#define FIRST_RUNG 1e-6
#define RUNG_RATIO 1.2
enum { RUNGS = 132, SAMPLES = 2 * RUNGS + 1 };
_Static_assert((int)SAMPLES >= BUCKET_NODES, "one array serves the ladder and the table");

/* Random numbers reach 8.5 sigma, and an envelope is at most about 1.6 times as wide. */
#define REACH 14.0

enum { POSITION_STEPS = 256, MOMENTUM_STEPS = 48, BISECTIONS = 50 };

static int32_t track_offsets(sxl_job *job, sxl_particles *beam, struct sxl_vector orbit,
                             const double *offsets, double *kicks) {
  for (int64_t i = 0; i < beam->count; ++i) {
    for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      sxl_reals(beam, field)[i] = orbit.at[field] + (field == FIELD_ZETA ? offsets[i] : 0.0);
    }
  }
  SXL_TRY(sxl_job_track(job, 1));
  const double *delta = sxl_reals(beam, FIELD_DELTA);
  for (int64_t i = 0; i < beam->count; ++i) {
    kicks[i] = sxl_integers(beam, FIELD_STATE)[i] > 0 ? delta[i] - delta[beam->count / 2] : NAN;
  }
  return SXL_OK;
}

/* One turn's change of delta at each offset in zeta. The middle offset is 0. */
static int32_t find_kicks(const struct sxl_probes *probes, struct sxl_vector orbit, int count,
                          const double *offsets, double *kicks) {
  const struct sxl_reference reference = probes->line->reference;
  sxl_particles *beam = NULL;
  SXL_TRY(sxl_particles_create(count, reference.p0c, reference.mass0, reference.q0, &beam));
  int32_t status = sxl_job_add_particles(probes->job, beam, NULL);
  if (status == SXL_OK) {
    status = track_offsets(probes->job, beam, orbit, offsets, kicks);
  }
  sxl_particles_release(beam);
  return status;
}

/* The distance at which the force on one side stops restoring, or 0. */
static double find_edge(const double *offsets, const double *kicks, int direction) {
  const double inward = kicks[RUNGS + direction];
  for (int rung = 2; rung <= RUNGS; ++rung) {
    const int outer = RUNGS + direction * rung;
    const int inner = outer - direction;
    if (!(kicks[outer] * inward > 0.0)) {
      const double part = isnan(kicks[outer]) ? 0.0 : kicks[inner] / (kicks[inner] - kicks[outer]);
      return fabs(offsets[inner] + part * (offsets[outer] - offsets[inner]));
    }
  }
  return 0.0;
}

/* Integrates the force outwards on one side, and returns the potential's greatest value. */
static double integrate_side(const double *offsets, const double *kicks, double slope,
                             int direction, double *ratios) {
  double potential = 0.0;
  double greatest = 0.0;
  for (int cell = 1; cell <= BUCKET_CELLS; ++cell) {
    const int node = BUCKET_CELLS + direction * cell;
    const int inner = node - direction;
    potential += 0.5 * (kicks[node] + kicks[inner]) / slope * (offsets[node] - offsets[inner]);
    ratios[node] = 2.0 * potential / (offsets[node] * offsets[node]);
    greatest = potential > greatest ? potential : greatest;
  }
  return greatest;
}

static int32_t probe_well(const struct sxl_probes *probes, struct sxl_vector orbit,
                          struct sxl_well *well) {
  double offsets[SAMPLES] = {0};
  double kicks[SAMPLES] = {0};
  for (int rung = 1; rung <= RUNGS; ++rung) {
    offsets[RUNGS + rung] = rung == 1 ? FIRST_RUNG : RUNG_RATIO * offsets[RUNGS + rung - 1];
    offsets[RUNGS - rung] = -offsets[RUNGS + rung];
  }
  SXL_TRY(find_kicks(probes, orbit, SAMPLES, offsets, kicks));
  *well = (struct sxl_well){find_edge(offsets, kicks, -1), find_edge(offsets, kicks, 1), 0.0, {0}};
  if (well->left == 0.0 || well->right == 0.0) {
    well->left = 0.0;
    return SXL_OK;
  }
  for (int node = 0; node < BUCKET_NODES; ++node) {
    const double reach = node < BUCKET_CELLS ? well->left : well->right;
    offsets[node] = reach * (node - BUCKET_CELLS) / BUCKET_CELLS;
  }
  SXL_TRY(find_kicks(probes, orbit, BUCKET_NODES, offsets, kicks));
  const double slope = (kicks[BUCKET_CELLS + 1] - kicks[BUCKET_CELLS - 1]) /
                       (offsets[BUCKET_CELLS + 1] - offsets[BUCKET_CELLS - 1]);
  well->ratios[BUCKET_CELLS] = 1.0;
  well->separatrix = fmin(integrate_side(offsets, kicks, slope, -1, well->ratios),
                          integrate_side(offsets, kicks, slope, 1, well->ratios));
  bool sound = well->separatrix > 0.0;
  for (int node = 0; node < BUCKET_NODES; ++node) {
    sound &= well->ratios[node] > 0.0;
  }
  SXL_CHECK(sound, SXL_ERROR_NO_SOLUTION,
            "the RF bucket cannot be traced: particles inside it are lost within a turn");
  return SXL_OK;
}

int32_t sxl_find_well(sxl_elements *copy, struct sxl_vector orbit, struct sxl_well *well) {
  struct sxl_probes probes = {0};
  int32_t status = sxl_probes_open(&probes, copy, SXL_PLANES);
  if (status == SXL_OK) {
    status = probe_well(&probes, orbit, well);
  }
  sxl_probes_close(&probes);
  return status;
}

struct bunch_sums {
  double weight, position, squared_position, squared_momentum;
};

static void add_slice(struct bunch_sums *sums, double zeta, double potential, double separatrix) {
  const double step = fmin(sqrt(2.0 * (separatrix - potential)), REACH) / MOMENTUM_STEPS;
  const double at_edge = sxl_exp(-separatrix);
  for (int i = 0; i < MOMENTUM_STEPS; ++i) {
    const double p = (i + 0.5) * step;
    const double weight = (sxl_exp(-potential - 0.5 * p * p) - at_edge) * step;
    sums->weight += weight;
    sums->position += weight * zeta;
    sums->squared_position += weight * zeta * zeta;
    sums->squared_momentum += weight * p * p;
  }
}

/* Describes the bunch with the given unit, and returns its measure. */
static double measure_bunch(const struct sxl_well *well, struct sxl_bunch_measure measure,
                            double sigma, struct sxl_bucket *bucket) {
  *bucket = (struct sxl_bucket){well->left / sigma, well->right / sigma,
                                well->separatrix / (sigma * sigma), 1.0};
  const double begin = -fmin(bucket->left, REACH);
  const double step = (fmin(bucket->right, REACH) - begin) / POSITION_STEPS;
  struct bunch_sums sums = {0};
  for (int i = 0; i < POSITION_STEPS; ++i) {
    const double zeta = begin + (i + 0.5) * step;
    const double potential = bucket_potential(bucket, well->ratios, zeta);
    if (potential < bucket->separatrix && potential > 0.0) {
      add_slice(&sums, zeta, potential, bucket->separatrix);
      bucket->envelope = fmax(bucket->envelope, fabs(zeta) / sqrt(2.0 * potential));
    }
  }
  const double mean = sums.position / sums.weight;
  return sigma * sqrt(measure.position * (sums.squared_position / sums.weight - mean * mean) +
                      measure.momentum * sums.squared_momentum / sums.weight);
}

int32_t sxl_fit_bunch(const struct sxl_well *well, struct sxl_bunch_measure measure, double wanted,
                      double *sigma, struct sxl_bucket *bucket) {
  const double linear = wanted / sqrt(measure.position + measure.momentum);
  if (well->left == 0.0) {
    *sigma = linear;
    return SXL_OK;
  }
  /* Beyond this the bunch hardly grows, and nearly every random draw would be rejected. */
  double high = sqrt(well->separatrix);
  const double greatest = measure_bunch(well, measure, high, bucket);
  SXL_CHECK(wanted <= greatest, SXL_ERROR_ARGUMENT,
            "%s is %g, but the RF bucket holds at most %.3g", measure.name, wanted, greatest);
  double low = fmin(0.25 * linear, high);
  for (int i = 0; i < BISECTIONS; ++i) {
    *sigma = sqrt(low * high);
    *(measure_bunch(well, measure, *sigma, bucket) < wanted ? &low : &high) = *sigma;
  }
  return SXL_OK;
}
